"""A file's lines in another order, or counted. These only show; "save that to FILE" keeps the result."""

import re
from collections import Counter
from typing import Annotated, Literal

from dwim import Bars, Column, Context, File, Table, Text, Words, capability
from dwim.intents.catalog.tables import Where, as_table, sheet_of
from dwim.intents.lexicon import natural
from dwim.services.capability.slots import Count, choice, flag
from dwim.services.files import sheets, text
from dwim.services.files.search import nearby
from dwim.services.system import units

MOST_COMMON = 20
Reverse = Annotated[
    bool,
    flag(
        r"(?:in )?(?:reversed?|descending)(?: order)?|backwards?|(?:highest|biggest|largest|newest"
        r"|latest) first|(?:from )?(?:the )?(?:high|larg|bigg?|great|new)(?:e|est)? to (?:the )?(?:low|small"
        r"|least|old)(?:est)?|z(?: to |-)a|desc",
        unless=r"\bsort(?:ed)? (?:\S+ )?by (?:the )?\w+(?: column)?$",
    ),
]


@capability("show names.txt in alphabetical order", shell="sort -V[r{reverse=yes}] {file}", never=r"\bin[- ]place\b")
def sort_lines(
    context: Context, file: File, column: Words = "", reverse: Reverse = False, where: Where = ""
) -> Text | Table:
    """Show a file sorted: by its lines, or by a column. Numbers sort by their value."""
    path = nearby(context, file)
    if not (column or where) and path.suffix.lower() not in sheets.SUFFIXES:
        return Text("\n".join(sorted(text.read(path).lines, key=_by_value, reverse=reverse)))
    sheet = sheet_of(context, path, where)
    index = sheet.index_of(column or "1")
    return as_table(sheet, sorted(sheet.rows, key=lambda row: _by_value(row[index]), reverse=reverse))


def _by_value(cell: str) -> tuple[float, object]:
    number = sheets.number_in(cell)
    return (float("inf") if number is None else number), natural(cell.strip())


@capability("show the unique lines of names.txt", shell="awk '!seen[$0]++' {file}", never=r"\bcount of each\b")
def unique_lines(context: Context, file: File) -> Text:
    """Show a file without its repeated lines."""
    lines = text.read(nearby(context, file)).lines
    unique = dict.fromkeys(lines)
    return Text("\n".join(unique), note=f"{len(unique):,} of {units.counted(len(lines), 'line')}")


@capability("show notes.txt from the last line to the first", shell="tac {file}", never=r"\b(?:each|every) line\b")
def reverse_lines(context: Context, file: File) -> Text:
    """Show a file's lines from last to first.

    Use it to print a file backwards, in reverse order. Like tac.
    """
    return Text("\n".join(reversed(text.read(nearby(context, file)).lines)))


@capability(
    "most common lines in app.log",
    shell="sort{unit=lines} {file} | uniq -c | sort -rn | head -n {top}",
    never=r"\btop \d+ \w+s by (?!count|freq|number|occur|how)\w+",
)
def frequent(
    context: Context,
    file: File,
    unit: Annotated[Literal["lines", "words"], choice(words="words?")] = "lines",
    column: Words = "",
    top: Count = MOST_COMMON,
    where: Where = "",
) -> Bars:
    """Show the most common lines or words of a file, or values of a column."""
    path = nearby(context, file)
    if column or where:
        sheet = sheet_of(context, path, where)
        index = sheet.index_of(column or "1")
        counts = Counter(row[index] for row in sheet.rows)
    else:
        document = text.read(path)
        counts = Counter(
            re.findall(r"\w+(?:['’]\w+)*", document.text.lower())
            if unit == "words"
            else filter(str.strip, document.lines)
        )
    most = max(counts.values(), default=1)
    rows = [{"count": count, "value": value, "share": count / most} for value, count in counts.most_common(top)]
    note = f"{len(counts):,} different, of {counts.total():,}"
    return Bars((Column("count", "number", ""), Column("value", label="")), rows, note)
