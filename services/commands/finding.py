"""The commands that `find` and `xargs` would run, from a `find` that only lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.commands import glance
from dwim.services.commands.reading import Step
from dwim.services.commands.skeleton import UNKNOWN
from dwim.services.system import programs

_PRINTING = {"-print": 0, "-print0": 0, "-ls": 0, "-printf": 1, "-fprint": 1, "-fprint0": 1, "-fls": 1, "-fprintf": 2}
_RUNNING = ("-exec", "-execdir", "-ok", "-okdir")
_XARGS_VALUED = ("-I", "-J", "-n", "-P", "-L", "-d", "-s", "-E", "-a")
MOST_SEPARATE = 50
"""Of the `sh -c` commands that one `find` starts, each of which takes a shell to read."""


def steps_under(caller: Caller, step: Step) -> Iterator[Step]:
    if step.program == "xargs":
        yield from _xargs(caller, step)
        return
    actions, listing, is_exact = _take_apart(step.words[1:])
    names = _listed(caller, step, listing)
    step = step if is_exact else replace(step, gap="another command chooses its files")
    for action, words in actions:
        yield from _filled(step, words, "{}", names, action.endswith("dir"))


def _xargs(caller: Caller, step: Step) -> Iterator[Step]:
    at, words = 1, step.words
    while at < len(words) and words[at].startswith("-"):
        at += 1 + (words[at] in _XARGS_VALUED)
    mark = re.search(r"(?:^| )-[IJ] ?(\S+)", " ".join(words[1:at]))
    command, source = [*words[at:], *["{}"] * (not mark)], step.fed_by
    if (
        source
        and source.program == "find"
        and not {"-printf", "-ls", *_RUNNING} & {*source.words}
        and "-a" not in words[:at]
    ):
        names = _listed(
            caller, source, [word if word != "-print" else "-print0" for word in _printing(source.words[1:])]
        )
        if "-print0" not in source.words and not mark:
            names = [part for name in names for part in name.split()]
    else:
        names, step = [UNKNOWN], replace(step, gap="its files come from a pipe")
    yield from _filled(step, command, mark[1] if mark else "{}", names, False)


def _printing(words: Sequence[str]) -> Sequence[str]:
    if {"-delete", "-fprint", "-fprint0", "-fls", "-fprintf"} & {*words}:
        return _take_apart(words)[1]
    if {"-print", "-print0"} & {*words}:
        return words
    start = next((at for at, word in enumerate(words) if re.match(r"-(?![HLP]$)|[(!]", word)), len(words))
    return [*words[:start], *(["(", *words[start:], ")"] if words[start:] else []), "-print0"]


def _take_apart(words: Sequence[str]) -> tuple[list[tuple[str, list[str]]], list[str], bool]:
    """What it runs that destroys; its arguments with those only listing, and all else that acts taken out."""
    actions, listing, is_exact, rest = [], [], True, iter(words)
    for word in rest:
        if word == "-delete":
            actions.append((word, ["rm", "-d", "--", "{}"]))
            listing += ["-depth", "-print0"]
        elif word in _RUNNING:
            command: list[str] = []
            while (part := next(rest, ";")) != ";" and (part != "+" or command[-1:] != ["{}"]):
                command.append(part)
            destroys = glance.destroys(command)
            actions += [(word, command)] * destroys
            is_exact &= destroys or not {"!", "-not", "-o", "-or"} & {*words}
            listing.append("-print0" if destroys else "-true")
        elif word in _PRINTING:
            for _ in range(_PRINTING[word]):
                next(rest, "")
            listing.append("-true")
        else:
            listing.append(word)
    return actions, listing, is_exact


def _listed(caller: Caller, step: Step, arguments: Sequence[str]) -> list[str]:
    if any(UNKNOWN in word for word in arguments):
        return [UNKNOWN]
    locale = {"LC_ALL": caller.env.get("LC_ALL", "")}  # patterns match by the user's own
    return programs.run(replace(caller, cwd=step.cwd), "find", *arguments, env=locale).output.split("\0")[:-1]


def _filled(step: Step, command: Sequence[str], mark: str, names: Sequence[str], in_folder: bool) -> Iterator[Step]:
    front, words = glance.unwrap(command)
    step = replace(step, front=[*step.front, *front])
    if words and glance.inner_line(words) and len(names) > MOST_SEPARATE:
        yield replace(step, words=("rm", UNKNOWN), gap="it starts a shell for each file")
    elif words and words[-1] == mark and sum(mark in word for word in words) == 1 and not in_folder:
        yield replace(step, words=[*words[:-1], *names])
    else:
        for name in names:
            cwd, name = (step.cwd / Path(name).parent, f"./{Path(name).name}") if in_folder else (step.cwd, name)
            yield replace(step, words=[word.replace(mark, name) for word in words], cwd=cwd)
