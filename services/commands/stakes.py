"""Everything that a line has at stake, and why that may not be all."""

import contextlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.commands import finding, glance
from dwim.services.commands.destroyers import DESTROYERS
from dwim.services.commands.git_stakes import git_stakes, inside
from dwim.services.commands.reading import Step, opened
from dwim.services.commands.skeleton import UNKNOWN
from dwim.services.commands.stake import Arguments, AtStake, Places, Stake

OFF = "DWIM_UNDO=off"
_MOVING_IN_GIT = frozenset(
    "am apply checkout cherry-pick commit fetch merge mv pull rebase reset revert stash switch".split()
)
_AFTER_GIT = "an earlier git command changes what is at stake"
_SCRIPT_BYTES = 256 << 10
_DESTRUCTIVE_TEXT = re.compile(
    rb"(?m)^[^#\n]*?(?:(?<![\w.-])(?:rm|mv|shred|truncate) +[^\s=]|sed +-i|-delete\b|git +(?:clean|reset +--hard)"
    rb"|rmtree\(|\bunlink(?:Sync)?\(|os\.remove\(|rmSync\(|rm_rf?\b)"
)


def stakes_of(caller: Caller, steps: list[Step], exempt: Collection[str] = ()) -> AtStake:
    """`exempt` are the programs whose files the user does not want saved."""
    found, past, unseen = AtStake(), _Past(), []
    for step in _flattened(caller, steps, found, past):
        caller.pulse()
        if step.program == "mkdir":
            made = DESTROYERS["mkdir"](step.words[1:], Places(step.cwd, past.folders))
            found.stakes += [stake for stake in made if _is_known(stake.path)]
        elif step.program != ">" and not glance.destroys(step.words):
            found.gaps += [f"{step.program} is a script"] * _runs_a_destructive_script(step)
            is_function = step.program in caller.habits.functions and step.program not in ("cd", "ls", "grep")
            unseen += [f"{step.program} is a function"] * is_function
        elif reason := _why_not(caller, step, exempt):
            found.gaps.append(reason)
        else:
            count = len(found.stakes)
            _add(caller, step, found, past.folders)
            found.stakes += past.through_links(found.stakes[count:])
            found.gaps += [_AFTER_GIT] * (past.git_has_acted and step.program == "git" and len(found.stakes) > count)
            past.moved |= {stake.to for stake in found.stakes[count:] if stake.to}
        past.note(step)
    found.gaps = list(dict.fromkeys(found.gaps + unseen * any(stake.how != "folder" for stake in found.stakes)))
    found.repositories = list(dict.fromkeys(found.repositories))
    return found


@dataclass
class _Past:
    """What earlier steps of the line will have done. Every step is read against the files as they are now."""

    folders: set[Path] = field(default_factory=set)
    moved: set[Path] = field(default_factory=set)
    """Where things will have gone."""
    links: dict[Path, Path] = field(default_factory=dict)
    git_has_acted: bool = False

    def note(self, step: Step) -> None:
        self.git_has_acted |= glance.git_verb(step.words) in _MOVING_IN_GIT and not glance.destroys(step.words)
        if step.program == "ln" and len(operands := (given := Arguments(step.words[1:])).operands) == 2:
            link = Places(step.cwd, set()).entry(operands[1])
            self.links[link] = Places(link.parent if given.has("-s --symbolic") else step.cwd, set()).target(
                operands[0]
            )

    def through_links(self, stakes: list[Stake]) -> list[Stake]:
        pairs = ((stake.path, link) for link in self.links for stake in stakes if stake.path.is_relative_to(link))
        return [Stake(self.links[link] / path.relative_to(link), "write") for path, link in pairs]

    def reached_after_moving(self, step: Step) -> list[Stake]:
        """What is moved and then worked on must be saved whole."""
        if not self.moved or step.program == "mv" or not (step.program == ">" or glance.destroys(step.words)):
            return []
        places = Places(step.cwd, set())
        named = {places.entry(word) for word in step.words[1:1000] if word and not word.startswith("-")}
        above = {parent for path in named for parent in (path, *path.parents)}
        return [Stake(to, "write") for to in self.moved if to in above or not named.isdisjoint(to.parents)]


def _flattened(caller: Caller, steps: list[Step], found: AtStake, past: _Past) -> Iterator[Step]:
    for step in steps:
        found.stakes += past.reached_after_moving(step)
        is_the_users = glance.BECOMING_ROOT.isdisjoint(step.front)
        if step.program in ("find", "xargs") and is_the_users and glance.destroys(step.words):
            for inner in finding.steps_under(caller, step):
                yield from opened(caller, inner)
        else:
            yield step


def _why_not(caller: Caller, step: Step, exempt: Collection[str]) -> str:
    if step.program == "shred":
        return ""  # its files must be known, to be kept out of what other steps save
    if wrapper := next((word for word in step.front if word in glance.BECOMING_ROOT), None):
        return f"it ran under {wrapper}"
    if OFF in step.front or caller.env.get("DWIM_UNDO") == "off":
        return f"{OFF} is set"
    if step.program in exempt or " ".join(step.words[:2]) in exempt:
        return f"{step.program} is in unprotected_commands"
    return "it runs in the background" * step.background


def _add(caller: Caller, step: Step, found: AtStake, coming: set[Path]) -> None:
    has_unknown = any(UNKNOWN in word for word in step.words)
    if step.program == "git":
        of_git = git_stakes(inside(caller, step.cwd, step.front), step.words[1:])
        stakes, found.gaps, found.repositories = (
            of_git.stakes,
            found.gaps + of_git.gaps,
            found.repositories + of_git.repositories,
        )
        has_unknown &= bool(stakes) or "clean" in step.words
    else:
        stakes = list(DESTROYERS[step.program](step.words[1:], Places(step.cwd, coming)))
        if step.program not in ("sed", "perl"):
            has_unknown = not all(_is_known(stake.path) and _is_known(stake.to) for stake in stakes)
        else:  # an unknown script is no matter
            has_unknown = UNKNOWN in step.words[-1]
    found.stakes += [
        stake if _is_known(stake.to) else stake._replace(how="write", to=None)
        for stake in stakes
        if _is_known(stake.path) and not glance.ELSEWHERE.match(str(stake.path))
    ]
    found.gaps += ["shred is never saved"] * (step.program == "shred")
    found.gaps += filter(None, [step.gap or "a substitution names its files" * has_unknown])


def _is_known(path: Path | None) -> bool:
    return UNKNOWN not in str(path)


def _runs_a_destructive_script(step: Step) -> bool:
    if (name := glance.script_of(step.words)) and not name.endswith(("activate", "activate.fish", "rc", "profile")):
        with contextlib.suppress(OSError):
            if (path := step.cwd / name).is_file() and path.stat().st_size < _SCRIPT_BYTES:
                text = path.read_bytes()
                return b"\0" not in text and any(_DESTRUCTIVE_TEXT.match(line[:500]) for line in text.splitlines())
    return False
