"""What a call of another principal is given: an environment with no secrets, sandboxes that hide more, and a fence."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dwim.services.capability.context import PRINCIPAL_VARIABLE, Caller
from dwim.services.config.settings import Settings
from dwim.services.failure import Failed, Refused
from dwim.services.policy import acts
from dwim.services.policy.acts import Act
from dwim.services.policy.judging import Judge, denial
from dwim.services.policy.patterns import is_within
from dwim.services.policy.places import search_below
from dwim.services.sandbox.secrets import environment_inside
from dwim.services.system import git

_DROPPED = re.compile(
    r"BASH_(?:ENV|FUNC_.*)|ENV|SHELLOPTS|BASHOPTS|CDPATH|GLOBIGNORE|PS4|POSIXLY_CORRECT|LESSOPEN"
    r"|GIT_CONFIG_(?:COUNT|KEY_.*|VALUE_.*)"
)
_FOR_GIT = {"core.fsmonitor": "false", "safe.bareRepository": "explicit"}


def confined_environment(env: Mapping[str, str], principal: str, settings: Settings) -> dict[str, str]:
    """So that what runs is what was judged: a plain bash, and no program found by a relative path."""
    env = {name: value for name, value in environment_inside(env, settings).items() if not _DROPPED.fullmatch(name)}
    path = os.pathsep.join(filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep))) or os.defpath
    own = {"PATH": path, "PAGER": "cat", "GIT_PAGER": "cat", "GIT_OPTIONAL_LOCKS": "0", PRINCIPAL_VARIABLE: principal}
    return env | own | git.configured({}, _FOR_GIT)


def hidden_from(judge: Judge, caller: Caller, call: Sequence[Act], approved: Sequence[Act]) -> list[str]:
    """What its sandboxes hide beside the usual keys: dwim's own files, what rules keep from it, and nearby secrets."""
    book, name = judge.book, call[0].capability
    if not any(act.kind == "command" or act.contained for act in call):
        return sorted(judge.places.own)
    rules = [
        rule for rule in book.rules_for(judge.principal) if rule.decision != "allow" and rule.access in ("read", None)
    ]
    patterns = [book.path(each) for rule in rules for each in rule.path]
    folders = [judge.project, *(act.subject for act in call if act.whole)]
    nearby = search_below(folders, lambda path: book.is_secret(path) or any(each.covers(path) for each in patterns))
    candidates = {*nearby, *(stem for each in patterns if each.is_plain for stem in each.stems)}
    rulings = {path: judge.ruling(acts.of_path(name, path, "content")) for path in candidates}
    opened = [act.subject for act in approved if act.use]
    kept = [
        path
        for path, ruling in rulings.items()
        if ruling.verdict == "deny"
        or (ruling.verdict == "ask" and not any(is_within(each, path) or is_within(path, each) for each in opened))
    ]
    tracked = _tracked(caller, judge.project, [path for path in kept if rulings[path].rule == "secrets"])
    return sorted({*judge.places.own, *kept} - tracked)


def _tracked(caller: Caller, project: str, paths: Sequence[str]) -> set[str]:
    """A hidden file reads as empty, and git would commit it so. What git tracks, it shows anyway."""
    with contextlib.suppress(Failed):
        if inside := [path for path in paths if is_within(path, project)]:
            names = git.read(replace(caller, cwd=Path(project)), "ls-files", "-z", "--", *inside, check=False)
            return {os.path.join(project, name) for name in names.split("\0")}
    return set()


@dataclass(frozen=True)
class PolicyFence:
    judge: Judge
    capability: str
    passed: frozenset[str]
    """The paths and hosts that the call named, and was allowed."""
    workspace: tuple[str, ...] = ()
    """Folders of dwim's own that the call's code works in. A scan's process has none."""

    def __getstate__(self) -> Mapping[str, object]:
        return vars(self) | {"workspace": ()}

    def check_path(self, path: str, is_folder: bool) -> None:
        if os.path.isabs(path):  # a relative one is below a folder that was opened, and checked
            act = acts.of_path(self.capability, path, "name" if is_folder else "content")
            is_work = any(
                is_within(act.typed, each) and is_within(act.subject, os.path.realpath(each)) for each in self.workspace
            )
            if not is_work:
                self._check(
                    act,
                    any(
                        is_within(act.subject, each)
                        and (each == act.subject or not self.judge.book.is_secret(act.subject))
                        for each in self.passed
                    ),
                )

    def check_host(self, host: str) -> None:
        names = {re.sub(r":\d+$", "", each).strip("[]") for each in self.passed}
        self._check(Act("host", self.capability, host.lower()), bool(names & {host.lower(), "*"}))

    def _check(self, act: Act, was_passed: bool) -> None:
        ruling = self.judge.ruling(act)
        if ruling.verdict == "deny" or (
            ruling.verdict == "ask" and not was_passed and (ruling.rule != "broken-policy" or act.kind == "host")
        ):
            advice = ("name it in the call, so that the user can be asked",)
            raise Refused(denial(replace(ruling, alternatives=ruling.alternatives or advice)).failure)
