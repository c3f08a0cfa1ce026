"""Results as lines: tables, bars, trees, diffs and text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from dwim.services.capability.results import Bars, Column, Diff, Gauges, Launch, Result, Table, Text, Tree, Visit
from dwim.services.capability.view import View, cell_text, printable
from dwim.widgets.text import ACCENT, BAD, BOLD, DIM, GOOD, Line, clip, pad, paragraph, width_of

GAP = 2
_BAR = 20
_NARROWEST = 12


def result_lines(result: Result, view: View, most: int | None = None) -> tuple[list[Line], int]:
    """The lines, and how many rows were folded away to keep to `most`."""
    if isinstance(result, Gauges):
        return [line for title, table in result.below.items() for line in _section(title, table, view)], 0
    if isinstance(result, Table):
        rows = result.rows if most is None or len(result.rows) <= most + 1 else result.rows[:most]
        return _table(result, rows, view), len(result.rows) - len(rows)
    match result:
        case Tree():
            lines = [[Segment(printable(result.name), BOLD)], *_branches(result, "")]
            kept = len(lines) if most is None or len(lines) <= most + 1 else most
            return lines[:kept], len(lines) - kept
        case Diff(text):
            return [_diff_line(line) for line in _split(text) if not line.startswith(("index ", "--- a/", "+++ b/"))], 0
        case Visit(path):
            return [[Segment(view.path(path))]], 0
        case Text(text) | Launch(text):
            return [[Segment(line)] for line in _split(text)], 0
    return [], 0


def _section(title: str, table: Table, view: View) -> list[Line]:
    note = paragraph(table.note, view.width, DIM) if table.note else []
    return [[Segment(clip(printable(title), view.width), BOLD)], *_table(table, table.rows, view), *note]


def _split(text: str) -> list[str]:
    return [printable(line.expandtabs(4)) for line in text.removesuffix("\n").split("\n")] if text else []


def _diff_line(line: str) -> Line:
    if line.startswith("diff --git "):
        return [Segment(line.rpartition(" b/")[2], BOLD)]
    return [Segment(line, {"+": GOOD, "-": BAD, "@": DIM}.get(line[:1]))]


def _branches(tree: Tree, prefix: str) -> Iterator[Line]:
    children = tree.children or ()
    for index, child in enumerate(children):
        last, folder = index == len(children) - 1, child.children is not None
        name = Segment(printable(child.name) + "/" * folder, BOLD if folder else None)
        yield [Segment(prefix + ("└─ " if last else "├─ "), DIM), name]
        yield from _branches(child, prefix + ("   " if last else "│  "))


def _table(table: Table, rows: Sequence[Mapping[str, Any]], view: View) -> list[Line]:
    if not rows:
        return []
    columns = table.columns
    headings = [column.key if column.label is None else column.label for column in columns]
    cells = [headings] * any(headings) + [[cell_text(column, row, view) for column in columns] for row in rows]
    widths = [max(cell_len(row[index]) for row in cells) for index in range(len(columns))]
    widths = [
        min(width, view.width // 2) if c.format == "prose" else width for c, width in zip(columns, widths, strict=True)
    ]
    bar = max(4, min(_BAR, view.width // 4)) if isinstance(table, Bars) else 0
    _squeeze(widths, columns, view.width - GAP * (len(columns) - 1) - (bar and bar + GAP))
    lines = []
    for row, texts in zip([None] * any(headings) + list(rows), cells, strict=True):
        line: Line = []
        below: list[Line] = []
        for column, text, width in zip(columns, texts, widths, strict=True):
            right = column.format in ("size", "number", "percent")
            style: Style | None = DIM if row is None or column.format == "time" else None
            if column.format == "prose":
                indent = " " * (width_of(line) + GAP)
                first, *more = paragraph(text, max(_NARROWEST, view.width - len(indent))) or [[Segment("")]]
                line += [Segment(" " * GAP), *first]
                below = [[Segment(indent), *rest] for rest in more]
            elif column.format == "trend":
                line.append(Segment(" " * GAP + text[-max(1, view.width - width_of(line) - GAP) :], ACCENT))
            elif width:
                text = pad(clip(text, width, keep_end=column.format == "path"), width, right)
                line.append(Segment(" " * GAP * bool(line) + text, style))
            if bar and len(line) == 1:
                line += [Segment(" " * GAP), *(_bar(row["share"], bar) if row else [Segment(" " * bar)])]
        lines.append([*line[:-1], Segment(line[-1].text.rstrip(), line[-1].style)])
        lines += below
    return lines


def _squeeze(widths: list[int], columns: Sequence[Column], room: int) -> None:
    """Narrows the widest text columns first, and gives up the dates before it gives up the names."""
    flexible = [index for index, column in enumerate(columns) if column.format in ("text", "path")]
    for floor in (2 * _NARROWEST, _NARROWEST // 2):
        while sum(widths) > room and flexible and widths[widest := max(flexible, key=widths.__getitem__)] > floor:
            widths[widest] = max(floor, widths[widest] - max(1, (sum(widths) - room) // 2))
        for index, column in enumerate(columns):
            if sum(widths) > room and column.format == "time" and widths[index]:
                widths[index], room = 0, room + GAP


def _bar(share: float, width: int) -> Line:
    filled = min(width, round(share * width))
    return [Segment("■" * filled, ACCENT), Segment("·" * (width - filled), DIM)]
