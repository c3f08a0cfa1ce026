"""The one scrolling view of all the blocks, with what is found, picked or selected in it."""

from collections.abc import Sequence
from itertools import islice, takewhile

from rich.cells import cell_len
from rich.segment import Segment

from dwim.services.capability.view import View
from dwim.services.terminal.block import CommandBlock
from dwim.widgets.blocks import Block, live_line
from dwim.widgets.layout import Layout, Placed, Position, finder, plain
from dwim.widgets.text import REVERSE, Line, restyle, width_of

Spot = tuple[Position, int]
_FULL_SCREEN = -1


class Transcript:
    def __init__(self, blocks: Sequence[Block], view: View) -> None:
        self.plan = Layout(blocks, view)
        self.bottom: Position | None = None
        """The last row in sight, or none to follow the newest."""
        self.cleared = 0
        """While following, the blocks before this one are out of sight."""
        self.page: list[Line] | None = None
        """Shown in place of the blocks."""
        self.above: list[Line] = []
        """Shown at the top, while the blocks leave room for it."""
        self.picked: int | None = None
        self.sought = ""
        self._placed: list[Placed] = []
        self._selection: tuple[Spot, Spot] | None = None

    def rows(self, view: View, height: int) -> list[Line]:
        self.plan.view, self.plan.height = view, height
        last = self.plan.blocks[-1] if self.plan.blocks else None
        if self.page is not None:
            return (self.page + [[]] * height)[:height]
        if isinstance(last, CommandBlock) and last.fullscreen:
            rows = range(min(height, len(last.live)))
            self._placed = [(Position(_FULL_SCREEN, y, 0), live_line(last.live, last.cursor, y)) for y in rows]
        else:
            self._placed = self._visible(height)
        above = self.above if len(self.above) + len(self._placed) <= height else []
        return above + [[]] * (height - len(above) - len(self._placed)) + [self._marked(*row) for row in self._placed]

    def scroll_pages(self, count: int) -> None:
        self.scroll_rows(count * max(1, self.plan.height - 2))

    def scroll_rows(self, count: int) -> None:
        """Up for a negative count."""
        height = self.plan.height
        if count < 0:
            above = list(islice(self.plan.upward(self.bottom), height - count))
            if len(above) > height or (self.cleared and above):
                self.bottom = above[max(0, len(above) - height)][0]
        elif self.bottom:
            below = list(islice(self.plan.downward(self.bottom), count + 2))
            self.bottom = below[count][0] if len(below) > count + 1 else None

    def reveal(self, position: Position) -> None:
        """Brings a line into the upper part of the view, unless it is in sight."""
        if not any(place[:2] == position[:2] for place, _ in self._visible(self.plan.height)):
            room = self.plan.height - len(list(islice(self.plan.upward(position), self.plan.height // 3)))
            self.bottom = next(reversed(list(islice(self.plan.downward(position), room + 1))), (position,))[0]

    def select(self, x: int, y: int, extending: bool) -> None:
        if extending and self._placed and self._placed[0][0].block != _FULL_SCREEN and not 0 < y < self.plan.height:
            self.scroll_rows(-1 if y <= 0 else 1)
        if self._placed:
            row = max(0, min(len(self._placed) - 1, y - self.plan.height + len(self._placed)))
            spot = (self._placed[row][0], x)
            self._selection = (self._selection[0] if extending and self._selection else spot, spot)

    def take_selection(self) -> str:
        """The selected text, in which a wrapped line is one line again."""
        selection, text = self._selection, ""
        if selection and selection[0] != selection[1]:
            (first, _), (last, _) = sorted(selection)
            rows = self._placed[first.line :] if first.block == _FULL_SCREEN else self.plan.downward(first)
            for position, line in takewhile(lambda placed: placed[0] <= last, rows):
                start, end = self._selected(position, line)
                inside = list(Segment.divide([*line, Segment(" " * end)], [start, end]))[1]
                text = (text if position.row or position == first else text.rstrip(" ") + "\n") + plain(inside)
        self._selection = None
        return text.rstrip(" ")

    def _selected(self, position: Position, line: Line) -> tuple[int, int]:
        if not self._selection or self._selection[0] == self._selection[1]:
            return 0, 0
        (first, start), (last, end) = sorted(self._selection)
        if not first <= position <= last:
            return 0, 0
        end = min(end + 1, width_of(line)) if position == last else width_of(line)
        return min(start, end) if position == first else 0, end

    def _marked(self, position: Position, line: Line) -> Line:
        spans = [self._selected(position, line)]
        if position.block == self.picked and position.line == 1:
            spans.append((0, width_of(line)))
        if self.sought:
            text = plain(line)
            spans += [
                (cell_len(text[: m.start()]), cell_len(text[: m.end()])) for m in finder(self.sought).finditer(text)
            ]
        for start, end in spans:
            line = restyle(line, start, end, REVERSE) if start < end else line
        return line

    def _visible(self, height: int) -> list[Placed]:
        rows = islice(self.plan.upward(self.bottom), height)
        if self.bottom is not None:
            return list(rows)[::-1]
        blocks = self.plan.blocks
        recent = range(len(blocks) - 1, max(self.cleared, len(blocks) - height) - 1, -1)
        self.cleared = next((index for index in recent if getattr(blocks[index], "clears", False)), self.cleared)
        return list(takewhile(lambda placed: placed[0].block >= self.cleared, rows))[::-1]
