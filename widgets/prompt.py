"""The prompt: a rule, an optional menu, the text being typed, and a hint of what Enter will do."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len
from rich.segment import Segment

from dwim.services.capability.view import printable
from dwim.widgets.editor import Editor
from dwim.widgets.text import ACCENT, BOLD, DIM, GOOD, REVERSE, WARNING, Line, clip, pad, width_of, wrap

MENU_ROWS = 6
_STYLES = {"program": BOLD, "text": GOOD, "variable": WARNING, "comment": DIM, "operator": ACCENT, "cursor": REVERSE}
_STYLES["ghost"] = DIM


@dataclass
class Menu:
    items: Sequence[tuple[str, str]]
    """Each value with a few words about it."""
    chosen: int | None = None


@dataclass(frozen=True)
class PromptState:
    editor: Editor
    sign: str
    hint: str = ""
    menu: Menu | None = None
    ghost: str = ""
    """The rest of an earlier line, offered after the cursor."""
    roles: Sequence[str] = ()
    """Each character's part in the shell's syntax."""


def prompt_rows(state: PromptState, width: int, most: int) -> list[Line]:
    rows = _text_rows(state, width, most)
    label = f"→ {printable(state.hint)}" if state.hint else ""
    rule: Line = [Segment("─" * width, DIM)]
    if label and (room := width - width_of(rows[0]) - cell_len(label) - 1) >= 2:
        rows[0] = [*rows[0], Segment(" " * room), Segment(label, DIM)]
    elif label:
        label = clip(label, width - 4)
        rule = [Segment(f"{'─' * (width - cell_len(label) - 2)} {label}", DIM)]
    return [rule, *(_menu_rows(state.menu, width) if state.menu else ()), *rows]


def _text_rows(state: PromptState, width: int, most: int) -> list[Line]:
    """At most `most` rows, around the cursor. Only that much of a huge paste is ever looked at."""
    editor, margin = state.editor, len(state.sign) + 1
    room, cursor = max(2, width - margin), editor.cursor
    reach = room * most
    start, end = max(0, cursor - reach), min(len(editor.text), cursor + reach)
    start -= (start - editor.text.rfind("\n", 0, start) - 1) % room  # so that rows keep their edges as it scrolls
    ghost = state.ghost[: max(0, room - cell_len(editor.text) % room - 12)]
    text = editor.text[start:end] + ghost
    roles = [*(state.roles[start:end] or [""] * (end - start)), *["ghost"] * len(ghost)]
    at = cursor - start
    if text[at : at + 1] in ("", "\n"):
        text, roles = f"{text[:at]} {text[at:]}", [*roles[:at], "", *roles[at:]]
    under = max(1, editor.right() - cursor)
    roles[at : at + under] = ["cursor"] * under

    lines: list[Line] = [[]]
    for (role, breaks), group in groupby(zip(text, roles, strict=True), lambda pair: (pair[1], pair[0] == "\n")):
        run = "".join(character for character, _ in group)
        if breaks:
            lines += [[] for _ in run]
        else:
            lines[-1].append(Segment(printable(run.replace("\t", "⇥")), _STYLES.get(role)))
    rows = [row for line in lines for row in wrap(line, room)]
    cursor_row = next(index for index, row in enumerate(rows) if any(segment.style is REVERSE for segment in row))
    shown = rows[max(0, cursor_row + 1 - most) :][:most]
    return [[Segment(" " * margin if n else f"{state.sign} ", ACCENT), *row] for n, row in enumerate(shown)]


def _menu_rows(menu: Menu, width: int) -> list[Line]:
    first = max(0, (menu.chosen or 0) - MENU_ROWS + 1)
    items = [(printable(value[:400]), printable(about)) for value, about in menu.items[first : first + MENU_ROWS]]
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
