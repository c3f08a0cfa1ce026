"""The shape of a daemon's file, and the folder of them. One that is wrong is named, and the others go on."""

import contextlib
import os
import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar, Literal

from dwim.services.config.editing import edited, key_in
from dwim.services.config.folders import host_name
from dwim.services.config.yaml_file import load_yaml
from dwim.services.daemons.rules import Condition
from dwim.services.daemons.schedule import Schedule
from dwim.services.daemons.starting import FOLDER, files_in
from dwim.services.failure import Failed, failure_from

SHIPPED = Path(__file__).with_name("shipped")
MOST_DAEMONS, MOST_STEPS = 2000, 50
NAME = re.compile(r"[a-z0-9][\w.-]{0,63}", re.ASCII)
_TO_TELL = dict.fromkeys(
    ("notify", "notice", "notification", "notifications", "alert", "message", "tell"),
    "To be told, write the step `/notice TEXT` under `actions`, or give a rule under `reason` a `say`.",
)


@dataclass(frozen=True)
class Step:
    """Something to observe, or an action."""

    advice: ClassVar[dict[str, str]] = {"command": "Write `run`.", "capability": "Write `do: /NAME`."} | _TO_TELL

    do: str = ""
    run: str = ""
    name: str = ""
    intent: str = ""
    """What `do` must be understood as, so that a later dwim cannot take it for something else."""
    each_repository: bool = False

    @staticmethod
    def shorthand(value: str) -> str:
        return "do"

    def __post_init__(self) -> None:
        if bool(self.do.strip()) == bool(self.run.strip()):
            raise ValueError("do: a step has either `do`, with English or a slash command, or `run`, with a command")

    @property
    def line(self) -> str:
        return (self.do or self.run).strip()

    @property
    def label(self) -> str:
        return self.name or self.line


@dataclass(frozen=True)
class Reason:
    advice: ClassVar[dict[str, str]] = {
        **dict.fromkeys(("if", "condition", "rule"), "Write `when`."),
        "rules": "List the rules right under `reason`.",
        **_TO_TELL,
    }

    when: str = ""
    prompt: str = ""
    of: str = ""
    """The observation that it is about. With none, each."""
    say: str = ""
    then: list[str] | None = None
    """The actions that follow. With none, all."""

    @staticmethod
    def shorthand(value: str) -> str:
        return "prompt" if len(value.split()) > 4 and not re.search(r"[<>=]| contains ", value) else "when"

    def __post_init__(self) -> None:
        if bool(self.when.strip()) == bool(self.prompt.strip()):
            raise ValueError("when: a reason has either `when`, with a rule, or `prompt`, for a language model")
        try:
            _ = self.when and self.condition
        except ValueError as error:
            raise ValueError(f"when: {error}") from None

    @cached_property
    def condition(self) -> Condition:
        return Condition.parse(self.when)


@dataclass(frozen=True, kw_only=True)
class Daemon:
    advice: ClassVar[dict[str, str]] = {
        "rules": "Write `reason`.",
        "steps": "Write `actions`.",
        "cwd": "Write `folder`.",
        **_TO_TELL,
    }

    version: Literal[1] = 1
    name: str = ""
    """Only a title: a daemon is called by its file's name."""
    description: str = ""
    enabled: bool = True
    host: list[str] = field(default_factory=list)
    folder: str = "~"
    schedule: Schedule
    observe: list[Step] = field(default_factory=list)
    reason: list[Reason] = field(default_factory=list)
    actions: list[Step] = field(default_factory=list)
    autonomy: Literal["report", "suggest", "act"] = "report"

    def __post_init__(self) -> None:
        if not (self.observe or self.actions or self.reason):
            raise ValueError("schedule: it has nothing to do. Give it `observe` or `actions`")
        if self.reason and not (self.observe or self.schedule.webhook or self.schedule.watch):
            raise ValueError("reason: there is nothing to reason about. Give it `observe`")
        for key in ("observe", "reason", "actions"):
            if len(getattr(self, key)) > MOST_STEPS:
                raise ValueError(f"{key}: it can have at most {MOST_STEPS}")
        for reason in self.reason:
            for said, steps, key in (
                (reason.then or (), self.actions, "actions"),
                ([reason.of], self.observe, "observe"),
            ):
                if unknown := next((each for each in said if each and not named(steps, [each])), None):
                    raise ValueError(f"reason: nothing under `{key}` is called `{unknown}`. Give it that `name`")

    @property
    def runs_here(self) -> bool:
        return self.enabled and (not self.host or host_name().lower() in (h.lower().split(".")[0] for h in self.host))


def named(steps: list[Step], labels: list[str] | None) -> list[Step]:
    return [step for step in steps if labels is None or step.label.lower() in map(str.lower, labels)]


@dataclass(frozen=True)
class Filed:
    path: Path
    written: float
    daemon: Daemon | None
    problem: str = ""


def load_daemons(config: Path, known: dict[str, Filed] | None = None) -> dict[str, Filed]:
    """By name. Those that are `known` and unchanged are not read again."""
    found: dict[str, Filed] = {}
    for place, path in enumerate(files_in(config)):
        name, written = path.stem.lower(), 0.0
        with contextlib.suppress(OSError):
            written = os.stat(path).st_mtime
        before = (known or {}).get(name)
        try:
            if name in found:
                name = path.name
                raise Failed("bad_config", f"{path} has the name of {found[path.stem.lower()].path.name}. Rename one.")
            if not NAME.fullmatch(name):
                raise Failed("bad_config", f"{path} needs a name of letters, digits and dashes. Rename it.")
            if place >= MOST_DAEMONS:
                raise Failed("too_many", f"There can be {MOST_DAEMONS:,} daemons. Remove some from {path.parent}.")
            is_same = before and before.daemon and (before.path, before.written) == (path, written)
            found[name] = before if before and is_same else Filed(path, written, load_yaml(path, Daemon))
        except (Failed, OSError) as error:
            found[name] = Filed(path, written, None, failure_from(error).message)
    return found


@cache
def load_shipped() -> dict[str, Filed]:
    return {path.stem: Filed(path, 0, load_yaml(path, Daemon)) for path in sorted(SHIPPED.glob("*.yaml"))}


def with_autonomy(path: Path, autonomy: str) -> bytes:
    return edited(path.read_bytes(), lambda root: root.update({key_in(root, "autonomy"): autonomy}))


def path_for(config: Path, name: str) -> Path:
    return config / FOLDER / f"{name}.yaml"


def file_of(config: Path, name: str) -> Path:
    """The user's own, or else the one that comes with dwim."""
    return next((path for path in files_in(config) if path.stem.lower() == name), SHIPPED / f"{name}.yaml")


def only_reports(name: str) -> str:
    return f'it only reports until you say "let the {name} daemon suggest"'
