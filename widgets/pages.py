"""The first screen, and the help."""

from collections.abc import Sequence

from rich.segment import Segment

from dwim.widgets.text import ACCENT, BOLD, DIM, Line, pad, paragraph

_TO_TRY = (
    ("ls -l", "commands run in your own shell"),
    ("what's eating my disk", "English is understood on this machine"),
    ("find the PDF from last month", ""),
    ("organize my downloads", "a change is shown before it happens"),
    ("undo", "and can be taken back"),
)
_ALWAYS = (("→", "take the dim suggestion"), ("Ctrl+D", "leave"))
_PREFIXES = (
    ("!line", "force the shell"),
    ("?line", "force English"),
    ("/name", "a capability by name; /help lists them"),
)


def _two_columns(rows: Sequence[tuple[str, str]], width: int) -> list[Line]:
    column = max(len(left) for left, _ in rows) + 2
    room, lines = width - column - 2, []
    for left, right in rows:
        first, *rest = paragraph(right, room, DIM) if room > 12 else [[]]
        lines += [
            [Segment(f"  {pad(left, column)}", ACCENT), *first],
            *([Segment(" " * (column + 2)), *r] for r in rest),
        ]
    return lines


def welcome(width: int) -> list[Line]:
    return [[], *paragraph("Type a command, or say what you want. Try:", width), [], *_two_columns(_TO_TRY, width)]


def help_page(keys: Sequence[tuple[str, str]], width: int) -> list[Line]:
    intro = "The hint at the right of the prompt says what Enter will do."
    return [*paragraph(intro, width, BOLD), *_two_columns([*_PREFIXES, *keys, *_ALWAYS], width)]
