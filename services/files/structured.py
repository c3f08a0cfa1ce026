"""Reads JSON, YAML, TOML, CSV and .env files into plain data."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from dwim.services.failure import Failed
from dwim.services.files import sheets, text

SUFFIXES = (".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".toml")
_VARIABLE = re.compile(r"""(?m)^[ \t]*(?:export )?(?P<key>\w+) ?= ?(["']?)(?P<value>.*?)\2(?: #.*)?\r?$""")
MOST_VALUES = 5_000_000
"""YAML's aliases let a few lines stand for far more than this."""


class Invalid(Failed):
    def __init__(self, path: Path, format: str, cause: str, line: int | None) -> None:
        self.line, self.reason = line, f"line {line}: {cause}" if line else cause
        super().__init__("bad_file", f"{path.name} is not valid {format}: {self.reason}. Mend it and try again.")


def load(path: Path) -> Any:
    if path.suffix.lower() in sheets.SUFFIXES:
        sheet = sheets.read(path)
        return [dict(zip(sheet.names, row, strict=True)) for row in sheet.rows]
    return parse(path, text.read(path).text)


def as_sheet(path: Path) -> sheets.Sheet:
    """Text in columns, or a list of records."""
    if path.suffix.lower() not in SUFFIXES:
        return sheets.read(path)
    data = load(path)
    lists = [value for value in data.values() if isinstance(value, list)] if isinstance(data, dict) else [data]
    if len(lists) != 1 or not isinstance(lists[0], list) or {type(record) for record in lists[0]} != {dict}:
        raise Failed("bad_file", f"{path.name} is not one list of records, so it has no columns. Pretty print it.")
    names, *rows = sheets.cells_of(lists[0])
    return sheets.Sheet(names, rows, has_header=True)


def parse(path: Path, source: str) -> Any:
    import yaml

    suffix = path.suffix.lower()
    if ".env" in (suffix, path.name, path.stem):
        return {found["key"]: found["value"] for found in _VARIABLE.finditer(source)}
    format = {".yaml": "YAML", ".yml": "YAML", ".toml": "TOML"}.get(suffix, "JSON")
    try:
        if suffix in (".jsonl", ".ndjson"):
            return [json.loads(line) for line in source.split("\n") if line.strip()]
        if format == "YAML":
            documents = list(
                yaml.load_all(
                    source, getattr(yaml, "CSafeLoader", yaml.SafeLoader) if len(source) > 1 << 16 else yaml.SafeLoader
                )
            )
            return _plain(documents[0] if len(documents) == 1 else documents, [MOST_VALUES])
        return json.loads(source) if format == "JSON" else _plain(tomllib.loads(source), [MOST_VALUES])
    except json.JSONDecodeError as error:
        raise Invalid(path, format, error.msg, None if suffix.endswith(("l", "djson")) else error.lineno) from error
    except yaml.MarkedYAMLError as error:
        raise Invalid(
            path, format, str(error.problem), error.problem_mark.line + 1 if error.problem_mark else None
        ) from error
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error).partition(" (at")[0]
        raise Invalid(path, format, cause, int(line[1]) if line else None) from error


def _plain(value: Any, budget: list[int]) -> Any:
    """Dates and the like become text."""
    budget[0] -= 1
    if budget[0] < 0:
        raise ValueError(f"it has over {MOST_VALUES:,} values")
    if isinstance(value, dict):
        return {str(key): _plain(inner, budget) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner, budget) for inner in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
