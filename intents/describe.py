"""Says what was understood, in one short line."""

from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from dwim.intents.binding import Reading
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import short_path
from dwim.services.files.selector import Selector
from dwim.services.system import units


def describe(reading: Reading, around: Surroundings) -> str:
    parts = [reading.capability.title]
    for parameter in reading.capability.parameters:
        value, reader = reading.arguments.get(parameter.name), parameter.slot.reader
        if isinstance(value, Selector):
            parts.append(describe_selector(value, around))
        elif reader == "period" and value:
            parts.append(_period(value[0], value[1], around.now))
        elif value is not None:
            label = "" if reader in ("file", "folder", "names", "program") else parameter.name.replace("_", " ")
            parts.append(
                label * (label not in parts[0]) if value is True else f"{label} {_value(value, around)}".strip()
            )
    if reading.strange and not reading.capability.changes:
        parts.append(f'ignoring "{" ".join(reading.strange)}"')
    return " · ".join(filter(None, parts))


def describe_selector(selector: Selector, around: Surroundings) -> str:
    if selector == Selector():
        return ""
    if selector.paths and selector.exclude and not selector.where:
        exceptions = " and ".join(describe_selector(exception, around) for exception in selector.exclude)
        return f"{describe_selector(replace(selector, exclude=()), around)} except {exceptions}"
    named = [_value(selector.paths, around)] if selector.paths else []
    if selector.paths and not selector.narrows and not selector.where:
        return named[0]
    return (" and " if selector.where else ", among ").join(
        [*named, " ".join(filter(None, _conditions(selector, around)))]
    )


def _conditions(selector: Selector, around: Surroundings) -> Iterator[str]:
    ranked = selector.order not in (None, "name")
    yield f"the {selector.limit}" if selector.limit and selector.limit > 1 else "the" * bool(selector.limit)
    yield str(selector.order) if ranked else ""
    yield "empty" * selector.empty
    yield "executable" * selector.executable
    yield "hidden" * (selector.hidden == "only")
    yield " or ".join(selector.kinds)
    noun = {"folder": "folder", "link": "link"}.get(selector.type or "", "file") + "s" * (selector.limit != 1)
    yield "files and folders" if selector.type == "any" and selector.takes_folders else noun
    if names := [name for name in selector.names if name.removesuffix(".*") == name or name[:-2] not in selector.names]:
        yield f"named {' or '.join(names)}"
    least, most = (None if edge is None else units.size(edge) for edge in (selector.min_size, selector.max_size))
    if least or most:
        yield f"of {least} to {most}" if least and most else f"of {least} or more" if least else f"of {most} or less"
    if selector.after is not None or selector.before is not None:
        yield f"{selector.clock} {_period(selector.after, selector.before, around.now)}"
    yield f'containing "{selector.content}"' if selector.content else ""
    yield f"owned by {selector.owner}" if selector.owner else ""
    yield "" if selector.mode is None else f"with mode {selector.mode:o}"
    yield f"in {_value(selector.where, around)}" if selector.where else ""
    yield {None: "", 0: "at any depth", 1: "at the top level"}.get(selector.depth, f"{selector.depth} levels deep")
    yield "with hidden ones" * (selector.hidden == "include")
    if selector.exclude:
        yield "except " + " and ".join(describe_selector(exception, around) for exception in selector.exclude)


def _period(after: float | None, before: float | None, now: datetime) -> str:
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
    if days == 1 and not start.hour:
        return f"on {moment(start)}"
    return f"from {moment(start)} to {moment(end if end.hour or end.minute else end - timedelta(days=1))}"


def _value(value: Any, around: Surroundings) -> str:
    if isinstance(value, tuple):
        return ", ".join(_value(item, around) for item in value)
    return short_path(str(value), str(around.cwd), str(around.home)) if isinstance(value, Path) else str(value) or "me"


def slot_data(value: Any) -> Any:
    """An argument as JSON, without the fields that the line did not set."""
    if isinstance(value, Selector):
        stated = (field.name for field in fields(value) if getattr(value, field.name) != field.default)
        return {name: slot_data(getattr(value, name)) for name in stated}
    if isinstance(value, tuple):
        return [slot_data(item) for item in value]
    return str(value) if isinstance(value, Path) else value
