"""Everything that a line has at stake, and why that may not be all."""

import contextlib
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.commands import finding, glance
from dwim.services.commands.destroyers import DESTROYERS
from dwim.services.commands.git_stakes import git_stakes, inside
from dwim.services.commands.reading import Step, opened
from dwim.services.commands.skeleton import UNKNOWN
from dwim.services.commands.stake import AtStake, Places

OFF = "DWIM_UNDO=off"
_SCRIPT_BYTES = 256 << 10
_DESTRUCTIVE_TEXT = re.compile(
    rb"(?m)^[^#\n]*?(?:(?<![\w.-])(?:rm|mv|shred|truncate) +[^\s=]|sed +-i|-delete\b|git +(?:clean|reset +--hard)"
    rb"|rmtree\(|\bunlink(?:Sync)?\(|os\.remove\(|rmSync\(|rm_rf?\b)"
)


def stakes_of(caller: Caller, steps: list[Step], exempt: Collection[str] = ()) -> AtStake:
    """`exempt` are the programs whose files the user does not want saved."""
    found, coming, unseen = AtStake(), set[Path](), []
    for step in _flattened(caller, steps):
        caller.pulse()
        if step.program == "mkdir":
            found.stakes += [
                s for s in DESTROYERS["mkdir"](step.words[1:], Places(step.cwd, coming)) if _is_known(s.path)
            ]
        elif step.program != ">" and not glance.destroys(step.words):
            found.gaps += [f"{step.program} is a script"] * _runs_a_destructive_script(step)
            is_function = step.program in caller.habits.functions and step.program not in ("cd", "ls", "grep")
            unseen += [f"{step.program} is a function"] * is_function
        elif reason := _why_not(caller, step, exempt):
            found.gaps.append(reason)
        else:
            _add(caller, step, found, coming)
    found.gaps = list(dict.fromkeys(found.gaps + unseen * any(stake.how != "folder" for stake in found.stakes)))
    return found


def _flattened(caller: Caller, steps: list[Step]) -> Iterator[Step]:
    for step in steps:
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
