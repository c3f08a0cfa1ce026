"""Text in columns: CSV and its dialects, or fields between blanks."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dwim.services.failure import Failed
from dwim.services.files import text

SUFFIXES = (".csv", ".tsv")
_SAMPLED = 10
_DECIMAL_COMMA = re.compile(r"-?[\d. \u00a0\u202f]+,\d+")
_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_COUNTS = "one two three four five six seven eight nine ten".split()
_NUMBER = re.compile(
    r"([-+−]?)[$€£¥]? ?(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+(?:e[-+]?\d{1,2})?) ?[%$€£]?", re.IGNORECASE
)


@dataclass(frozen=True)
class Sheet:
    names: list[str]
    rows: list[list[str]]
    """Each as long as `names`."""
    has_header: bool

    def index_of(self, said: str) -> int:
        """By name in any case, by a part of just one name, by number, or by a spreadsheet's letter."""
        wanted, names = _plain(said), [_plain(name) for name in self.names]
        exact = [
            index for index, name in enumerate(names) if wanted in (name, f"{name}s", f"{name}es", f"{name[:-1]}ies")
        ]
        number = re.fullmatch(r"(\d+)(?:st|nd|rd|th)?", wanted)
        place = (
            int(number[1])
            if number
            else next(
                (
                    words.index(wanted) + 1
                    for words in (_PLACES, _COUNTS, "abcdefghijklmnopqrstuvwxyz")
                    if wanted in list(words)
                ),
                0,
            )
        )
        place = len(names) if wanted == "last" else place
        partly = [index for index, name in enumerate(names) if wanted and wanted in name]
        if exact or 0 < place <= len(names) or len(partly) == 1:
            return exact[0] if exact else place - 1 if 0 < place <= len(names) else partly[0]
        raise Failed("not_found", f"There is no one column with {said}. The columns are {', '.join(self.names)}.")

    def indices_of(self, said: str) -> range:
        first, _, last = said.partition("-") if re.fullmatch(r"\d+-\d+", said) else said.partition(" to ")
        return range(self.index_of(first), self.index_of(last or first) + 1)


def read(path: Path) -> Sheet:
    source = text.read(path).text.lstrip("\r\n")
    declared = re.match(r'"?sep=(.)"?\r?\n', source)  # Excel's
    source = source[declared.end() :] if declared else source
    delimiter = declared[1] if declared else _delimiter(source, path.suffix.lower() in SUFFIXES)
    try:
        stream = io.StringIO(source, newline=None)
        cells = csv.reader(stream, delimiter=delimiter, skipinitialspace=True) if delimiter else map(str.split, stream)
        rows = [[cell.strip() for cell in row] for row in cells if any(map(str.strip, row))]
    except csv.Error as error:
        raise Failed("bad_file", f"{path.name} is not valid CSV ({error}). Check its quotes.") from error
    if not rows:
        raise Failed("bad_file", f"{path.name} is empty, so it has no columns.")
    if delimiter == ";" and any(_DECIMAL_COMMA.fullmatch(cell) for row in rows for cell in row):
        rows = [[_with_a_point(cell) for cell in row] for row in rows]
    filled = [sum(map(bool, row)) for row in rows[:_SAMPLED]]
    start = next((n for n, count in enumerate(filled) if count >= max(filled) and not any(map(number_in, rows[n]))), 0)
    rows = (
        rows[start:] if delimiter and not any(number_in(cell) for row in rows[:start] for cell in row) else rows
    )  # titles go
    width = max(max(index + 1 for index, cell in enumerate(row) if cell) for row in rows)
    rows = [(row + [""] * width)[:width] for row in rows]
    has_header = all(number_in(cell) is None for cell in rows[0]) and bool(delimiter or any(map(number_in, rows[-1])))
    names, seen = [], Counter[str]()
    for number, name in enumerate(rows[0] if has_header else [""] * width, 1):
        seen[name] += 1
        names.append(str(number) if not name else name if seen[name] == 1 else f"{name} {seen[name]}")
    return Sheet(names, rows[has_header:], has_header)


def _delimiter(source: str, is_a_table: bool) -> str:
    """The one that most of the first lines have; or none, where blanks part the fields."""
    lines = re.sub(r'"[^"]*"', "", source[: 1 << 16]).splitlines()[:_SAMPLED]
    best = max("\t;,|" if is_a_table else "\t;,|:", key=lambda each: sum(each in line for line in lines))
    return best if is_a_table or 2 * sum(best in line for line in lines) > len(lines) else ""


def _with_a_point(cell: str) -> str:
    is_a_number = re.fullmatch(r"-?(?:\d+|\d{1,3}(?:[. \u00a0\u202f]\d{3})+)(?:,\d+)?", cell)
    return re.sub(r"[. \u00a0\u202f]", "", cell).replace(",", ".") if is_a_number else cell


def number_in(cell: str) -> float | None:
    match = _NUMBER.fullmatch(cell.strip())
    return match and float(match[2].replace(",", "")) * (1 if match[1] in ("", "+") else -1)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def cells_of(records: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """A header, and then a row for each."""

    def cell(value: Any) -> str:
        is_nested = isinstance(value, dict | list)
        return json.dumps(value, ensure_ascii=False) if is_nested else "" if value is None else str(value)

    names = list(dict.fromkeys(key for record in records for key in record))
    return [names, *([cell(record.get(name)) for name in names] for record in records)]


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    """Text that a spreadsheet would run as a formula stays text."""
    sheet = io.StringIO()
    csv.writer(sheet, lineterminator="\n").writerows(
        [
            "'" * bool(cell.startswith(("=", "+", "-", "@", "\t")) and cell[1:].strip("0123456789.")) + cell
            for cell in row
        ]
        for row in rows
    )
    return sheet.getvalue().rstrip("\n")
