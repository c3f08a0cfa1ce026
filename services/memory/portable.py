"""Memory as YAML, out and in. Both stream, so the size of the file does not matter."""

import json
import re
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

import pydantic
import yaml

from dwim.services.failure import Failed
from dwim.services.memory.entry import LONGEST_TEXT, Entry
from dwim.services.memory.library import GENERAL, Library

VERSION = 1
HEAD = f"version: {VERSION}\nmemories:\n".encode()
_DEFAULTS = {field.name: field.default for field in fields(Entry) if field.name != "number"}
_BOOK = re.compile(r"[\w-][\w. ()-]{0,99}")
_NOT_IN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def write(library: Library, into: IO[bytes]) -> None:
    into.write(HEAD)
    for name in library.names():
        library.use(name, lambda book: into.writelines(map(written, book.everything())))


def written(entry: Entry) -> bytes:
    """JSON's values are YAML's too, and are written several times as fast."""
    data = {name: value for name, default in _DEFAULTS.items() if (value := getattr(entry, name)) != default}
    if entry.time:
        data["time"] = datetime.fromtimestamp(entry.time, UTC).isoformat()
    lines = "\n  ".join(f"{name}: {_as_json(value)}" for name, value in data.items())
    return _NOT_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", f"- {lines}\n").encode()


def read(path: Path) -> Iterator[Entry]:
    """Every value is taken as the text that it is, so `text: yes` and `text: 1.10` stay as they are."""
    adapter = pydantic.TypeAdapter(Entry)
    with path.open("rb") as file:
        try:
            for line, data in _items(yaml.parse(file, yaml.CSafeLoader), path):
                yield _entry(adapter, data, f"{path}, line {line}")
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            where = f", line {mark.line + 1}" if mark else ""
            raise Failed("bad_import", f"{path}{where}: this is not valid YAML. Nothing was imported.") from error


def _items(events: Iterator[Any], path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    depth, item, start = 0, dict[str, str](), 0
    key: str | None = None
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.CollectionEndEvent):
            yield from [(start, item)] * (depth == 3)
            depth, key = depth - 1, None
        elif isinstance(event, yaml.SequenceStartEvent) and (depth, key) == (1, "memories"):
            depth, key = 2, None
        elif isinstance(event, yaml.MappingStartEvent) and depth in (0, 2):
            depth, item, start = depth + 1, {}, line
        elif isinstance(event, yaml.ScalarEvent) and depth in (1, 3) and key is None:
            key = event.value.strip().lower()
        elif isinstance(event, yaml.ScalarEvent) and depth == 3 and key is not None:
            item, key = item | ({key: event.value} if event.value or event.style else {}), None
        elif isinstance(event, yaml.ScalarEvent) and key == "version":
            if event.value != str(VERSION):
                message = f"{path} is of version {event.value[:20]}, from a newer dwim. Upgrade dwim to import it."
                raise Failed("newer_format", message, "unavailable")
            key = None
        elif isinstance(event, yaml.ScalarEvent) and (key, event.value) == ("memories", ""):
            key = None
        elif isinstance(event, yaml.NodeEvent):
            shape = "`version: 1`, then `memories:` with a list of `kind`, `text` and so on, as an export has"
            shape = f"a single value for `{key}`, which must be a key that an export has" if depth == 3 else shape
            raise Failed("bad_import", f"{path}, line {line}: expected {shape}. Nothing was imported.")


def _entry(adapter: "pydantic.TypeAdapter[Entry]", data: dict[str, Any], where: str) -> Entry:
    def wrong(key: object, why: str) -> Failed:
        return Failed("bad_import", f"{where}: `{key}`: {why}. Nothing was imported.")

    if unknown := data.keys() - _DEFAULTS.keys():
        raise wrong(min(unknown), f"it is not one of {', '.join(_DEFAULTS)}")
    try:
        when = datetime.fromisoformat(data.pop("time").strip().upper()).timestamp() if "time" in data else 0
        entry = replace(adapter.validate_python(data | {"kind": data.get("kind", "note").strip().lower()}), time=when)
    except pydantic.ValidationError as error:
        raise wrong(error.errors()[0]["loc"][0], error.errors()[0]["msg"]) from error
    except (ValueError, OverflowError) as error:
        raise wrong("time", "write it like 2026-03-14T09:30:00+00:00") from error
    if not 0 < len(entry.text.strip()) <= LONGEST_TEXT:
        raise wrong("text", f"it must have from 1 to {LONGEST_TEXT:,} characters")
    if abs(entry.status or 0) > 2**31:
        raise wrong("status", "no command ends with that")
    if entry.book and not _BOOK.fullmatch(entry.book):
        raise wrong("book", "it must be a plain name")
    return replace(entry, book=entry.book or GENERAL)
