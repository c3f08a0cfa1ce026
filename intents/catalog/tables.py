"""CSV files, and other text in columns."""

import statistics
from collections.abc import Sequence
from typing import Annotated

from dwim import Column, Context, Failed, File, Table, Text, capability
from dwim.services.capability.slots import asking
from dwim.services.files import sheets
from dwim.services.files.search import MAX_ROWS, nearby
from dwim.services.system import units

_WIDEST = 8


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


@capability("show data.csv as a table", family="show", shell="column -ts, {file}")
def table(context: Context, file: File) -> Table:
    """Show a CSV file as a table."""
    sheet = sheets.read(nearby(context, file))
    return as_table(sheet, sheet.rows)


@capability("show the {price} column of sales.csv")
def columns(
    context: Context, file: File, columns: Annotated[tuple[str, ...], asking("Which columns?", "names")]
) -> Table:
    """Show some of a file's columns, by name or by number.

    Use it to pick, cut or print only certain fields of a CSV.
    """
    sheet = sheets.read(nearby(context, file))
    return as_table(sheet, sheet.rows, [index for name in columns for index in sheet.indices_of(name)])


@capability(
    "sum the {price} column of sales.csv",
    never=r"\b(?:total|sum|average|mean) (?:of )?\w+ (?:for|where|per|by) (?!the |column )\w+(?= in )",
)
def column_stats(context: Context, file: File, column: Annotated[str, asking("Which column?")] = "") -> Text:
    """Show the sum, mean, median, least and greatest of a column."""
    sheet = sheets.read(nearby(context, file))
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
        lines, facts | {"count": len(numbers)}, f"{sheet.names[index]}, {units.counted(len(numbers), 'value')}{skipped}"
    )
