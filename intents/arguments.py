"""A call's arguments as data: the paths in them, and the same with one path for another."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from datetime import date
from pathlib import Path
from typing import Any

from dwim.services.files.selector import Selector


def stated(selector: Selector) -> dict[str, Any]:
    return {
        field.name: value for field in fields(selector) if (value := getattr(selector, field.name)) != field.default
    }


def slot_data(value: Any) -> Any:
    """An argument as JSON, without the fields that the line did not set."""
    if isinstance(value, Selector):
        return {name: slot_data(inner) for name, inner in stated(value).items()}
    if isinstance(value, tuple):
        return [slot_data(item) for item in value]
    return str(value) if isinstance(value, Path | date) else value


def paths_in(arguments: Mapping[str, Any]) -> Iterator[Path]:
    for value in arguments.values():
        if isinstance(value, Selector):
            yield from (*value.paths, *value.where)
        elif isinstance(value, Path):
            yield value


def with_path(arguments: Mapping[str, Any], old: Path | None, new: Path) -> dict[str, Any]:
    """With no `old`, `new` stands for the whole of a selector."""

    def swap(value: Any) -> Any:
        if isinstance(value, Selector):
            return (
                replace(value, paths=swap(value.paths), where=swap(value.where))
                if old
                else Selector(paths=(new,), listed=True)
            )
        if isinstance(value, tuple):
            return tuple(map(swap, value))
        return new if old and value == old else value

    return {name: swap(value) for name, value in arguments.items()}
