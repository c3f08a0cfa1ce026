"""A widget that shows ready-made rows, and sends the terminal only the cells that changed."""

from collections.abc import Mapping

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from dwim.widgets.text import Line, width_of

_PLAIN = Style()


class Surface(Widget):
    DEFAULT_CSS = "Surface { height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Line] = []
        self._theme: Mapping[int, Style] = {}

    def restyle(self, theme: Mapping[int, Style]) -> None:
        if theme != self._theme:
            self._theme = theme
            self.refresh()

    def show(self, rows: list[Line]) -> None:
        old, self.rows = self.rows, rows
        regions = []
        for y in range(max(len(old), len(rows))):
            before, after = (side[y] if y < len(side) else [] for side in (old, rows))
            if before != after:
                start, end = _difference(before, after)
                regions.append(Region(start, y, end - start, 1))
        if regions:
            self.refresh(*regions)

    def render_lines(self, crop: Region) -> list[Strip]:
        # There is no border, padding or tint to add, so Textual's per-line styling is skipped.
        rows = (self.rows[y] if y < len(self.rows) else [] for y in crop.line_range)
        strips = (
            Strip([Segment(text, self._theme.get(id(style), style) or _PLAIN) for text, style, _ in row])
            for row in rows
        )
        strips = (strip.crop_extend(crop.x, crop.right, _PLAIN) for strip in strips)
        for line_filter in self.get_line_filters():
            strips = (strip.apply_filter(line_filter, self.background_colors[1]) for strip in list(strips))
        return list(strips)


def _difference(before: Line, after: Line) -> tuple[int, int]:
    """The columns between which two rows differ."""
    old, new = ([(character, style) for text, style, _ in line for character in text] for line in (before, after))
    same = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    start = cell_len("".join(character for character, _ in new[:same]))
    end = max(width_of(before), width_of(after))
    if width_of(before) == width_of(after):
        pairs = zip(reversed(old[same:]), reversed(new[same:]), strict=False)
        tail = next((i for i, (a, b) in enumerate(pairs) if a != b), 0)
        end -= cell_len("".join(character for character, _ in new[len(new) - tail :]))
    return max(0, start - 2), end + 2  # a mark that combines changes the cell before it
