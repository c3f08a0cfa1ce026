"""Lines of styled segments. Outside text only ever becomes a segment, so it is never read as markup."""

from collections.abc import Iterable

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from dwim.services.capability.view import printable

Line = list[Segment]

# The terminal's own sixteen colours, so that dwim suits whatever theme it is in. No meaning rests on one alone.
ACCENT = Style(color="cyan")
DIM = Style(dim=True)
BOLD = Style(bold=True)
GOOD = Style(color="green")
BAD = Style(color="red")
WARNING = Style(color="yellow")
REVERSE = Style(reverse=True)


def width_of(line: Iterable[Segment]) -> int:
    return sum(cell_len(segment.text) for segment in line)


def _start_of(text: str, room: int) -> str:
    """As much as fits in `room` cells, never half of a character."""
    text = text[: 4 * room + 16]
    if cell_len(text) <= room:
        return text
    piece = chop_cells(text, room)[0] if room > 0 else ""
    return piece if cell_len(piece) <= room else ""


def clip(text: str, width: int, keep_end: bool = False) -> str:
    """A path keeps its end, which is the part that tells it from its neighbours."""
    if cell_len(text) <= width:
        return text
    if width < 2:
        return "…"[:width]
    if keep_end:
        return "…" + _start_of(text[-4 * width :][::-1], width - 1)[::-1]
    return _start_of(text, width - 1) + "…"


def pad(text: str, width: int, right: bool = False) -> str:
    space = " " * (width - cell_len(text))
    return space + text if right else text + space


def paragraph(text: str, width: int, style: Style | None = None) -> list[Line]:
    """Wrapped between words."""
    lines = []
    for source in text.split("\n"):
        current = ""
        for word in printable(source).split(" "):
            if current and cell_len(current) + 1 + cell_len(word) > width:
                lines.append(current)
                current = ""
            *full, current = chop_cells(f"{current} {word}" if current else word, max(width, 2)) or [""]
            lines += full
        lines.append(current)
    return [[Segment(line, style)] for line in lines]


def wrap(line: Line, width: int) -> list[Line]:
    """Wrapped at the edge, as a terminal does."""
    if width_of(line) <= width:
        return [line]
    rows: list[Line] = [[]]
    room = width = max(width, 2)
    for text, style, _ in line:
        while text:
            piece = _start_of(text, room) or text[: room == width]
            size = cell_len(piece)
            rows[-1].append(Segment(piece, style))
            text, room = text[len(piece) :], room - size
            if text:
                rows.append([])
                room = width
    return rows


def restyle(line: Line, start: int, end: int, style: Style) -> Line:
    """With the cells from `start` up to `end` in an added style."""
    line = [*line, Segment(" " * max(0, end - width_of(line)))]
    before, inside, after = Segment.divide(line, [start, end, max(end, width_of(line))])
    return [*before, *Segment.apply_style(inside, post_style=style), *after]


def keys_line(*pairs: tuple[str, str]) -> Line:
    """`Enter apply   Esc cancel`."""
    line: Line = []
    for key, action in pairs:
        line += [Segment("   " * bool(line)), Segment(key, ACCENT), Segment(f" {action}", DIM)]
    return line
