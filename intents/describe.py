"""Says what was understood, in one short line."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from dwim.intents.binding import Reading
from dwim.intents.slots.literals import THE_END
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import short_path
from dwim.services.capability.declaration import Capability
from dwim.services.files.selector import Selector
from dwim.services.system import units

_NOUNS = {
    "folder": "folder",
    "link": "link",
    "socket": "socket",
    "fifo": "named pipe",
    "block": "block device",
    "character": "character device",
}
_UNLABELLED = ("file", "folder", "place", "names", "word", "address", "written", "command")


def describe(reading: Reading, around: Surroundings) -> str:
    passed = f' · ignoring "{" ".join(reading.unexplained)}"' if reading.unexplained else ""
    return describe_call(reading.capability, reading.arguments, around) + passed


def describe_call(capability: Capability, arguments: Mapping[str, Any], around: Surroundings) -> str:
    parts = [capability.title]
    for parameter in capability.parameters:
        value, reader = arguments.get(parameter.name), parameter.slot.reader
        if isinstance(value, Selector):
            parts.append(describe_selector(value, around))
        elif reader == "period" and value:
            parts.append(describe_period(value[0], value[1], around.now))
        elif reader == "span" and value:
            parts.append(
                f"the last {units.counted(-value[0], 'line')}"
                if value[0] < 0
                else f"line {value[0]}"
                if value[0] == value[1]
                else f"all but the last {-1 - value[1]} lines"
                if value[1] < 0
                else f"lines {value[0]} to {'the end' if value[1] == THE_END else value[1]}"
            )
        elif value is not None and value is not False and reader not in ("answer", "given", "sentence"):
            label = "" if reader in _UNLABELLED else parameter.name.replace("_", " ")
            shown = f'"{value}"' if reader == "words" else _value(value, around)
            parts.append(label * (label not in parts[0]) if value is True else f"{label} {shown}".strip())
    return " · ".join(filter(None, parts))


def describe_selector(selector: Selector, around: Surroundings) -> str:
    if selector == Selector():
        return ""
    if selector.paths and selector.exclude and not selector.where:
        exceptions = " and ".join(_excepted(exception, around) for exception in selector.exclude)
        return f"{describe_selector(replace(selector, exclude=()), around)} except {exceptions}"
    ranked = selector.order not in (None, "name")
    many = selector.listed and len(selector.paths) > 2
    named = [f"those {len(selector.paths):,}" if many else _value(selector.paths, around)] if selector.paths else []
    if selector.paths and not selector.narrows and not selector.where:
        return named[0] + " and all inside" * (selector.depth == 0) + f", {selector.order} first" * ranked
    conditions = " ".join(filter(None, _conditions(selector, around)))
    return " and ".join([*named, conditions]) if selector.where else ", among ".join([conditions, *named])


def _excepted(exception: Selector, around: Surroundings) -> str:
    """A name or a state leaves out a folder too."""
    said = describe_selector(exception, around)
    if exception.type is None and exception.names and said.startswith("files named"):
        return said.replace("files", "anything", 1)
    if exception.type == "folder" and exception.names:
        return f"{said} and all inside"
    return "empty ones" if exception == Selector(empty=True) else said


def _conditions(selector: Selector, around: Surroundings) -> Iterator[str]:
    ranked = selector.order not in (None, "name")
    yield f"the {selector.limit}" if selector.limit and selector.limit > 1 else "the" * bool(selector.limit)
    yield str(selector.order) if ranked else ""
    yield "empty" * selector.empty
    yield "executable" * selector.executable
    yield "broken" * selector.broken
    yield {"only": "hidden", "skip": "visible"}.get(selector.hidden or "", "")
    yield " or ".join(selector.kinds)
    noun = _NOUNS.get(selector.type or "", "link" if selector.broken else "file") + "s" * (selector.limit != 1)
    yield "files and folders" if selector.type in ("any", "both") and selector.takes_folders else noun
    if names := [name for name in selector.names if name.removesuffix(".*") == name or name[:-2] not in selector.names]:
        yield f"named {' or '.join(names)}"
    least, most = (None if edge is None else units.size(edge) for edge in (selector.min_size, selector.max_size))
    if least and least == most:
        yield f"of {least}"
    elif least or most:
        yield f"of {least} to {most}" if least and most else f"of {least} or more" if least else f"of {most} or less"
    if selector.after is not None or selector.before is not None:
        yield f"{selector.clock} {describe_period(selector.after, selector.before, around.now)}"
    yield f'containing "{selector.content}"' if selector.content else ""
    yield f"owned by {selector.owner}" if selector.owner else ""
    yield f"of group {selector.group}" if selector.group else ""
    yield from (f"{age} than {_value(path, around)}" for age in ("newer", "older") if (path := getattr(selector, age)))
    yield f"with {','.join(selector.permits)}" if selector.permits else ""
    yield "" if selector.mode is None else f"with mode {selector.mode:03o}"
    yield f"in {_value(selector.where, around)}" if selector.where else ""
    yield {None: "", 0: "at any depth", 1: "at the top level"}.get(selector.depth, f"{selector.depth} levels deep")
    yield "with hidden ones" * (selector.hidden == "include")
    if selector.exclude:
        yield "except " + " and ".join(_excepted(exception, around) for exception in selector.exclude)


def describe_period(after: float | None, before: float | None, now: datetime) -> str:
    def moment(when: datetime) -> str:
        if abs(now - when) < timedelta(days=2) and (when.hour or when.minute):
            return f"{when.day} {when:%b %H:%M}"
        return f"{when.day} {when:%b %Y}"

    start, end = (None if edge is None else datetime.fromtimestamp(edge) for edge in (after, before))
    if not (start and end):
        return f"since {moment(start)}" if start else f"before {moment(end or now)}"
    days = (end - start).days
    if start.day == end.day == 1 and days in (28, 29, 30, 31, 365, 366):
        return f"in {start:%B %Y}" if days < 365 else f"in {start.year}"
    if (days == 1 and not start.hour) or moment(start) == moment(end):
        return f"on {moment(start)}"
    return f"from {moment(start)} to {moment(end if end.hour or end.minute else end - timedelta(days=1))}"


def _value(value: Any, around: Surroundings) -> str:
    if isinstance(value, tuple):
        return ", ".join(_value(item, around) for item in value)
    return short_path(str(value), str(around.cwd), str(around.home)) if isinstance(value, Path) else str(value) or "me"
