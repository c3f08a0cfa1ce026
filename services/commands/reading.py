"""The commands that a line would run, with their words as the user's shell would expand them."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.commands import glance
from dwim.services.commands.habits import Habits
from dwim.services.commands.skeleton import UNKNOWN, Skeleton
from dwim.services.terminal.dialect import choose_dialect

SECONDS = 2
_WITHOUT_RC = {
    "bash": ("--norc", "-c", ". /dev/stdin"),
    "zsh": ("-f", "-c", ". /dev/stdin"),
    "fish": ("-N", "-c", "source"),
}
_LOADS_CODE = re.compile(r"BASH_ENV$|BASH_FUNC_|SHELLOPTS$|BASHOPTS$")
_DEEPEST = 4


@dataclass(frozen=True)
class Step:
    words: Sequence[str]
    """Without its wrappers. For a redirection, `>` and the file."""
    cwd: Path
    front: Sequence[str] = ()
    """Its wrappers and assignments."""
    gap: str = ""
    """Why what it does to files may not be what its words say."""
    background: bool = False
    fed_by: "Step | None" = None

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]) if self.words else ""


def read_line(caller: Caller, command: str, depth: int = 0) -> list[Step]:
    """It runs no part of the line. Raises TimeoutError if a glob takes too long."""
    habits = caller.habits
    skeleton = Skeleton(glance.expand_aliases(command, habits.aliases), choose_dialect(habits.program, caller.env).name)
    if not skeleton.is_readable or depth > _DEEPEST:
        return [Step(("rm", UNKNOWN), caller.cwd, gap="dwim cannot read this line")]
    steps: list[Step] = []
    latest: dict[int | None, Step] = {}
    lost: Path | None = None
    for cwd, (number, *words) in _reports(caller, skeleton.script):
        site = skeleton.sites[int(number)]
        if site.kind == "lost":
            lost = Path(os.path.normpath((lost or cwd) / "".join(words)))
            continue
        front, words_ = glance.unwrap(words) if site.kind == "command" else ([], [">", *words])
        gap = "a condition decides where it acts" * site.doubtful
        step = latest[int(number)] = Step(words_, cwd, front, gap, site.background, latest.get(site.piped_from))
        if step.program in skeleton.destructive_functions:
            step = replace(step, words=("rm", UNKNOWN), gap=f"{step.program} is a function")
        # An earlier command may make that folder. If none does, the line goes on where it was.
        for each in (step, *([replace(step, cwd=lost)] if lost else [])):
            steps += opened(caller, each, depth)
    return steps


def opened(caller: Caller, step: Step, depth: int = 0) -> list[Step]:
    """The steps inside `eval` or `sh -c`; any other as it is."""
    if not (step.words and (line := glance.inner_line(step.words))):
        return [step] if step.words else []
    habits = (
        caller.habits
        if step.program == "eval"
        else Habits("bash" if step.program in ("sh", "dash", "su") else step.program)
    )
    env = {**caller.env, **dict(word.split("=", 1) for word in step.front if "=" in word)}
    front = [*step.front, step.program]
    return [
        replace(
            inner,
            front=[*front, *inner.front],
            gap=inner.gap or step.gap,
            background=inner.background or step.background,
        )
        for inner in read_line(replace(caller, cwd=step.cwd, env=env, habits=habits), line, depth + 1)
    ]


def variables_in(caller: Caller, command: str) -> dict[str, str]:
    """The values of those that it names and that the user's shell has not exported."""
    names = sorted({*re.findall(r"\$\{?([A-Za-z]\w*)", command)} - caller.env.keys())
    if not (names and caller.habits.variables):
        return {}
    steps = read_line(caller, "; ".join(f': "${name}"' for name in names))
    values = {name: "".join(step.words[1:]) for name, step in zip(names, steps, strict=False)}
    return {name: value for name, value in values.items() if value and UNKNOWN not in value}


def _reports(caller: Caller, script: str) -> Iterator[tuple[Path, list[str]]]:
    habits, dialect = caller.habits, choose_dialect(caller.habits.program, caller.env)
    needs_variables = re.search(r"\$|~|builtin cd", script.partition("\n")[2].replace("$__w", ""))
    env = {name: value for name, value in caller.env.items() if not _LOADS_CODE.match(name)} | {"PWD": str(caller.cwd)}
    try:
        output = subprocess.run(
            [dialect.program, *_WITHOUT_RC[dialect.name]],
            input=os.fsencode("\n".join((habits.variables if needs_variables else "", habits.options, script))),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=caller.cwd if caller.cwd.is_dir() else "/",
            env=env,
            timeout=SECONDS,
            start_new_session=True,
        ).stdout
    except subprocess.TimeoutExpired as error:
        raise TimeoutError from error
    fields, at = os.fsdecode(output).split("\0"), 0
    while at + 2 < len(fields):
        end = at + 2 + int(fields[at])
        yield Path(fields[at + 1]), fields[at + 2 : end]
        at = end
