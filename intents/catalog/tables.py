"""CSV files, and other text in columns."""

import operator
import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from dwim import Column, Context, Failed, File, Table, Text, capability
from dwim.services.capability.slots import asking, written
from dwim.services.files import sheets, structured
from dwim.services.files.search import MAX_ROWS, nearby
from dwim.services.system import units

_WIDEST = 8
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "is not|isn't|!=": operator.ne,
    "(?:is )?(?:at least|>=)": operator.ge,
    "(?:is )?(?:at most|<=)": operator.le,
    "(?:is )?(?:over|above|after|(?:more|greater|bigger|higher) than|>)": operator.gt,
    "(?:is )?(?:under|below|before|(?:less|smaller|lower) than|<)": operator.lt,
    "is|equals|is equal to|==?": operator.eq,
}
_CONDITION = rf"(?P<column>\w+(?: \w+)??) (?P<test>{'|'.join(_TESTS)}) (?P<value>\S+)"


def as_table(sheet: sheets.Sheet, rows: Sequence[Sequence[str]], indices: Sequence[int] = ()) -> Table:
    indices = indices or range(len(sheet.names))
    # A key such as "path" or "pid" would make the rows pass for files or processes.
    keys = {index: sheet.names[index] + " " * (sheet.names[index] in ("path", "pid")) for index in indices}
    shown = [Column(key, label=None if sheet.has_header else "") for key in keys.values()]
    count = f"{MAX_ROWS:,} of " * (len(rows) > MAX_ROWS) + units.counted(len(rows), "row")
    names = f" · {units.counted(len(shown), 'column')}: {', '.join(keys.values())}" if len(shown) > _WIDEST else ""
    return Table(
        shown[:_WIDEST], [{key: row[index] for index, key in keys.items()} for row in rows[:MAX_ROWS]], count + names
    )


def _find_where(line: str, now: datetime) -> tuple[str, int, int] | None:
    found = re.search(rf"\b(?:where|whose) (?:the )?({_CONDITION})(?= (?:in|of|from) \S+$|$)", line)
    return found and (found[1], *found.span())


Where = Annotated[str, written(_find_where)]


def sheet_of(context: Context, file: Path, where: str) -> sheets.Sheet:
    sheet = structured.as_sheet(nearby(context, file))
    return replace(sheet, rows=_rows_where(sheet, where)) if where else sheet


@capability("show data.csv as a table", words="rows", family="show", shell="column -ts, {file}")
def table(context: Context, file: File, where: Where = "") -> Table:
    """Show a CSV file as a table, or its rows where a column has some value."""
    sheet = sheet_of(context, file, where)
    return as_table(sheet, sheet.rows)


def _rows_where(sheet: sheets.Sheet, condition: str) -> list[list[str]]:
    if not (said := re.fullmatch(_CONDITION, condition.lower())):
        raise Failed("bad_argument", 'Give one condition, as in "status is open" or "amount is over 100".')
    index, value = sheet.index_of(said["column"]), said["value"].strip("\"'")
    holds = next(test for words, test in _TESTS.items() if re.fullmatch(words, said["test"]))
    if (number := sheets.number_in(value)) is not None:
        return [row for row in sheet.rows if (n := sheets.number_in(row[index])) is not None and holds(n, number)]
    value = "" if value in ("empty", "blank", "missing") else value.replace("_", " ")
    return [row for row in sheet.rows if holds(row[index].lower().replace("_", " "), value)]


@capability("show the {price} column of sales.csv")
def columns(
    context: Context,
    file: File,
    columns: Annotated[tuple[str, ...], asking("Which columns?", "names")],
    where: Where = "",
) -> Table:
    """Show some of a file's columns, by name or by number.

    Use it to pick, cut or print only certain fields of a CSV.
    """
    sheet = sheet_of(context, file, where)
    names = [part for name in columns for part in ([name] if name in sheet.names else name.split(",")) if part]
    return as_table(sheet, sheet.rows, [index for name in names for index in sheet.indices_of(name)])


@capability(
    "sum the {price} column of sales.csv",
    never=r"\b(?:total|sum|average|mean) (?:of )?\w+ (?:for|per|by) (?!the |column )\w+(?= in )",
)
def column_stats(
    context: Context, file: File, column: Annotated[str, asking("Which column?")] = "", where: Where = ""
) -> Text:
    """Show the sum, mean, median, least and greatest of a column."""
    sheet = sheet_of(context, file, where)
    if where and not sheet.rows:
        raise Failed("nothing_matched", f"There is no row where {where}.")
    index = sheet.index_of(column or ("1" if len(sheet.names) == 1 else "that name"))
    has_total = bool(sheet.rows) and sheet.rows[-1][0].lower().rstrip(":") in ("total", "totals", "sum", "grand total")
    cells = [row[index] for row in sheet.rows[: len(sheet.rows) - has_total] if row[index].strip()]
    numbers = [number for cell in cells if (number := sheets.number_in(cell)) is not None]
    if not numbers:
        raise Failed("bad_argument", f"The column {sheet.names[index]} holds no numbers. Choose another.")
    facts = {
        "sum": sum(numbers),
        "mean": statistics.fmean(numbers),
        "median": statistics.median(numbers),
        "min": min(numbers),
        "max": max(numbers),
    }
    others = [cell for cell in cells if sheets.number_in(cell) is None]
    skipped = f' · {len(others):,} left out that are not numbers, such as "{others[0]}"' if others else ""
    skipped += " · the total in the last row is left out" * has_total
    lines = "\n".join(f"{name:<8}{units.number(value)}" for name, value in facts.items())
    return Text(
        lines,
        facts | {"count": len(numbers)},
        f"{sheet.names[index]}, {units.counted(len(numbers), 'value')}{skipped}" + f" · where {where}" * bool(where),
    )
