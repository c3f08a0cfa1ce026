"""The plain shell command that does what a request does. Where it would leave out any part, there is none."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from dwim.intents.arguments import stated
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import short_path
from dwim.services.capability.declaration import Capability
from dwim.services.files.kinds import extensions_of
from dwim.services.files.selector import Selector

_FIELD = re.compile(r"\{(\w+)(?:=([\w.]+)|\.(\d))?\}")
_OPTIONAL = re.compile(r"\[([^\[\]]*\{\w[^\[\]]*)\]")
_TYPES = {"file": "f", "folder": "d", "link": "l", "socket": "s", "fifo": "p", "block": "b", "character": "c"}
_RANKINGS = {"largest": ("%s", "-rn"), "smallest": ("%s", "-n"), "newest": ("%T+", "-r"), "oldest": ("%T+", "")}
_FOUND = "\0"


def shell_equivalent(capability: Capability, arguments: Mapping[str, Any], around: Surroundings) -> str | None:
    defaults = {p.name: p.default for p in capability.parameters if not p.required}
    values, used = {name: value for name, value in (defaults | dict(arguments)).items() if value is not None}, set()
    files = next((value for value in values.values() if isinstance(value, Selector)), None)
    if files is not None and isinstance(
        usual := next((d for d in defaults.values() if isinstance(d, Selector)), None), Selector
    ):
        files = replace(usual, **stated(files))
    named = bool(files and files.paths and not (files.narrows or files.where))

    def fill(field: re.Match[str]) -> str:
        name, wanted, item = field.groups()
        value = values[name]
        forms = ({True: "yes", False: "no"}.get(value, value), "lowercase" if str(value).islower() else None)
        if wanted and wanted not in forms:
            raise KeyError(name)
        used.add(name)
        if isinstance(value, Selector):
            return _quote(value.paths, around) if named else _FOUND
        return "" if wanted else _quote(value[int(item)] if item else value, around)

    def optional(part: re.Match[str]) -> str:
        try:
            return _FIELD.sub(fill, part[1]).replace("{", "\1")
        except KeyError:
            return ""

    try:
        pieces = _OPTIONAL.sub(optional, capability.shell)
        command = _FIELD.sub(fill, pieces).replace("\1", "{")
    except KeyError:
        return None
    command = re.sub(r"^bsdtar(?= -xf \S+\.(?:tar(?:\.\w+)?|tgz)(?: -C|$))", "tar", command)  # which everyone has
    if not command or any(name not in used and value != defaults.get(name) for name, value in arguments.items()):
        return None
    return (
        _with_find(command, files, capability.changes, around) if files is not None and _FOUND in command else command
    )


def _with_find(command: str, files: Selector, changes: bool, around: Surroundings) -> str | None:
    if files.paths or files.one or any(exception.limit or exception.exclude for exception in files.exclude):
        return None
    depth = [f"-maxdepth {files.depth}"] if files.depth else []
    skipped = files.hidden == "skip" or (files.hidden is None and not any(name.startswith(".") for name in files.names))
    pruned = ["-name '.?*'"] * skipped + [_group(list(_tests(e, around, files))) for e in files.exclude]
    prune = [f"{_group(pruned, '-o')} -prune -o"] if pruned else []
    find = " ".join(
        ["find", _quote(files.where or (around.cwd,), around), "-mindepth 1", *depth, *prune, *_tests(files, around)]
    )
    if command.startswith(_FOUND):  # the list itself
        if files.order not in _RANKINGS:
            return f"{find} -print{command[1:]}" + f" | head -n {files.limit}" * bool(files.limit)
        key, order = _RANKINGS[files.order]
        return (
            f"{find} -printf '{key} %p\\n' | sort {order}".rstrip()
            + f" | head -n {files.limit}" * bool(files.limit)
            + command[1:]
        )
    if files.limit or "|" in command:
        return None
    whole = " -prune" * (changes and files.takes_folders)
    return f"{find}{whole} -exec {command.replace(_FOUND, '{}')} " + ("+" if command.endswith(_FOUND) else r"\;")


def _tests(files: Selector, around: Surroundings, outer: Selector | None = None) -> Iterator[str]:
    if outer and (places := (*files.paths, *files.where)):
        yield _group([f"-samefile {_quote(place, around)}" for place in places], "-o")
    if files.type in _TYPES or files.broken:
        yield "-xtype l" if files.broken else f"-type {_TYPES[files.type or '']}"
    elif not (files.takes_folders or (outer and (files.paths or files.where))):
        yield "-type f"
    endings = [f"*.{extension}" for kind in files.kinds for extension in extensions_of(kind)]
    for patterns in filter(None, (endings, files.names, [".*"] * (files.hidden == "only"))):
        yield _group([f"-iname {shlex.quote(pattern)}" for pattern in patterns], "-o")
    clock = {"modified": "m", "accessed": "a", "changed": "c"}[files.clock]
    for negation, edge in (("", files.after), ("! ", files.before)):
        if edge is not None:
            yield f"{negation}-newer{clock}t '{datetime.fromtimestamp(edge):%Y-%m-%d %H:%M}'".replace(" 00:00", "")
    tests = {
        "-size +{}c": files.min_size and files.min_size - 1,
        "-size -{}c": None if files.max_size is None else files.max_size + 1,
        "-newer {}": files.newer, "! -newer {}": files.older, "-user {}": files.owner, "-group {}": files.group,
        "-perm {}": None if files.mode is None else f"{files.mode:o}",
    }  # fmt: skip
    yield from (test.format(_quote(value, around)) for test, value in tests.items() if value is not None)
    yield from (f"{'! ' * ('-' in clause)}-perm -{clause.replace('-', '+')}" for clause in files.permits)
    yield from ["-perm /111"] * files.executable + ["-empty"] * files.empty
    if files.content:
        yield f"-exec grep -qIF{'i' * files.content.islower()} -e {shlex.quote(files.content)} {{}} \\;"


def _group(tests: list[str], operator: str = "") -> str:
    return tests[0] if len(tests) == 1 else r"\( " + f" {operator} ".replace("  ", " ").join(tests) + r" \)"


def _quote(value: Any, around: Surroundings) -> str:
    if isinstance(value, tuple):
        return " ".join(_quote(item, around) for item in value)
    if not isinstance(value, Path):
        return shlex.quote(str(value))
    if value == around.cwd:
        return "."
    short = short_path(str(value), str(around.cwd), str(around.home))
    if short.startswith("~") and not value.is_relative_to(around.cwd):
        return "~/" + shlex.quote(short[2:]) if short[2:] else "~"
    return shlex.quote(f"./{short}" if short.startswith(("-", "~")) else short)
