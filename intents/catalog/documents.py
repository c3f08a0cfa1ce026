"""JSON, YAML and TOML."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from dwim import Column, Context, Failed, File, Selector, Table, Text, Words, capability, select
from dwim.intents.catalog.listing import named_or_below, within
from dwim.services.capability.slots import choice
from dwim.services.files import sheets, structured
from dwim.services.files.search import nearby
from dwim.services.system import units

_AS = r"(?:to|as|into|in|^please) "
Format = Annotated[Literal["json", "yaml", "csv"], choice(yaml=f"{_AS}ya?ml", csv=f"{_AS}csv", json=f"{_AS}json")]


@capability("pretty print settings.json", family="show", shell="jq . {file}")
def pretty(context: Context, file: File, key: Words = "") -> Text:
    """Show a JSON, YAML or TOML file neatly, or one key's value."""
    path = nearby(context, file)
    data = structured.load(path)
    found = dict(
        _matches(
            data,
            [part.lower() for part in key.replace("[", ".").replace("]", "").replace(" ", ".").split(".") if part],
            "",
        )
    )
    if not found:
        keys = f" Its keys are {', '.join(map(str, list(data)[:20]))}." if isinstance(data, dict) else ""
        raise Failed("not_found", f"{context.show(path)} has no key {key}.{keys}")
    exact = found.get(key.strip("."), found)
    value = next(iter(found.values())) if len(found) == 1 else exact
    note = next(iter(found)) if len(found) == 1 and key else ""
    return Text(
        value if isinstance(value, str) else _dump(value, "yaml" if path.suffix in (".yaml", ".yml") else "json"),
        value,
        note,
    )


def _matches(data: Any, parts: list[str], at: str, anywhere: bool = True) -> Iterator[tuple[str, Any]]:
    """Every value at that path, which may start at any depth."""
    if not parts:
        yield at, data
        return
    for name, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        inner = f"{at}.{name}".lstrip(".")
        if str(name).lower() == parts[0]:
            yield from _matches(value, parts[1:], inner, anywhere=False)
        elif anywhere:
            yield from _matches(value, parts, inner)


@capability("is settings.json valid", never=r"\bexists?$")
def validate(context: Context, files: Selector) -> Table:
    """Check that files are valid JSON, YAML or TOML."""
    files = within(files)
    files = files if files.paths or files.kinds else replace(files, kinds=("json", "yaml", "toml"))
    rows = []
    for row in select(context, named_or_below(context, files, 0)).rows:
        context.pulse()
        try:
            structured.load(Path(row.path))
            rows.append({"path": row.path, "valid": True, "verdict": "valid"})
        except structured.Invalid as error:
            rows.append({"path": row.path, "valid": False, "verdict": error.reason, "line": error.line})
    wrong = sum(not row["valid"] for row in rows)
    note = f"{wrong:,} of {units.counted(len(rows), 'file')} not valid" if wrong else "" if rows else "Nothing matches"
    return Table(
        (Column("path", "path", ""), Column("verdict", label="")),
        sorted(rows, key=lambda row: bool(row["valid"])),
        note,
    )


@capability("show config.yaml as json")
def convert_data(context: Context, file: File, format: Format = "json") -> Text:
    """Show a JSON, YAML, TOML or CSV file as JSON, YAML or CSV."""
    return Text(_dump(structured.load(nearby(context, file)), format), note='"save that to FILE" keeps it')


def _dump(data: Any, format: str) -> str:
    if format == "json":
        return json.dumps(data, indent=2, ensure_ascii=False)
    if format == "yaml":
        import yaml

        return yaml.safe_dump(data, sort_keys=False, allow_unicode=True).removesuffix("...\n").rstrip("\n")
    rows = data if isinstance(data, list) else [data]
    if not all(isinstance(row, dict) for row in rows):
        raise Failed("bad_argument", "Only a list of records can be a CSV. Ask for JSON or YAML.")
    return sheets.as_csv(sheets.cells_of(rows))
