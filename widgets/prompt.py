"""The prompt: a rule, an optional menu, the text being typed, and a hint of what Enter will do."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.segment import Segment

from dwim.widgets.editor import Editor
from dwim.widgets.surface import Surface
from dwim.widgets.text import ACCENT, DIM, REVERSE, Line, clip, pad, printable, width_of, wrap

MENU_ROWS = 6


@dataclass
class Menu:
    items: Sequence[tuple[str, str]]
    """Each value with a few words about it."""
    chosen: int | None = None


class Prompt(Surface):
    DEFAULT_CSS = "Prompt { height: 2; }"

    def draw(self, editor: Editor, hint: str, menu: Menu | None, width: int, most: int) -> None:
        rows = _text_rows(editor, width, most)
        label = f"→ {printable(hint)}" if hint else ""
        rule: Line = [Segment("─" * width, DIM)]
        if label and (room := width - width_of(rows[0]) - cell_len(label) - 1) >= 2:
            rows[0] = [*rows[0], Segment(" " * room), Segment(label, DIM)]
        elif label:
            label = clip(label, width - 4)
            rule = [Segment(f"{'─' * (width - cell_len(label) - 2)} {label}", DIM)]
        rows = [rule, *(_menu_rows(menu, width) if menu else ()), *rows]
        if len(rows) != len(self.rows):
            self.styles.height = len(rows)
        self.show(rows)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "⇥"))


def _text_rows(editor: Editor, width: int, most: int) -> list[Line]:
    """At most `most` rows, around the cursor."""
    text, cursor = editor.text, editor.cursor
    start, end = editor.line_start(), editor.line_end()
    reach = width * most
    under = text[cursor : editor.right()] if cursor < end else ""
    before = [Segment(_shown(text[max(start, cursor - reach) : cursor])), Segment(_shown(under) or " ", REVERSE)]
    current = wrap([*before, Segment(_shown(text[cursor + len(under) : min(end, cursor + reach)]))], width - 2)

    def plain(lines: list[str]) -> list[Line]:
        return [row for line in lines for row in wrap([Segment(_shown(line[:reach]))], width - 2)]

    above = plain(text[:start].rsplit("\n", most + 1)[-most - 1 : -1])
    rows = [*above, *current, *plain(text[end:].split("\n", most + 1)[1 : most + 1])]
    first = max(0, len(above) + len(wrap(before, width - 2)) - most)
    return [[Segment("  " if index else "❯ ", ACCENT), *row] for index, row in enumerate(rows[first : first + most])]


def _menu_rows(menu: Menu, width: int) -> list[Line]:
    first = max(0, (menu.chosen or 0) - MENU_ROWS + 1)
    items = [(printable(value), printable(about)) for value, about in menu.items[first : first + MENU_ROWS]]
    column = min(max(cell_len(value) for value, _ in items), width - 4)
    rows = []
    for index, (value, about) in enumerate(items, first):
        chosen = index == menu.chosen
        name = Segment(pad(clip(value, column), column), REVERSE if chosen else None)
        rows.append(
            [Segment("› " if chosen else "  ", ACCENT), name, Segment(f"  {clip(about, width - column - 4)}", DIM)]
        )
    if more := len(menu.items) - first - len(items):
        rows.append([Segment(f"  … {more:,} more", DIM)])
    return rows
