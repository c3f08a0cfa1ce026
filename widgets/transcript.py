"""The one scrolling view of all the blocks."""

from collections.abc import Sequence
from itertools import islice, takewhile

from dwim.services.terminal.block import CommandBlock
from dwim.widgets.blocks import Block, live_line
from dwim.widgets.layout import Layout, Position
from dwim.widgets.surface import Surface
from dwim.widgets.text import Line, View


class Transcript(Surface):
    DEFAULT_CSS = "Transcript { height: 1fr; }"

    def __init__(self, blocks: Sequence[Block], view: View) -> None:
        super().__init__()
        self.plan = Layout(blocks, view)
        self.bottom: Position | None = None
        """The last row in sight, or none to follow the newest."""
        self.cleared = 0
        """While following, the blocks before this one are out of sight."""
        self.page: list[Line] | None = None
        """Shown in place of the blocks."""
        self.above: list[Line] = []
        """Shown at the top, while the blocks leave room for it."""

    def draw(self, view: View, height: int) -> None:
        self.plan.view, self.plan.height = view, height
        last = self.plan.blocks[-1] if self.plan.blocks else None
        if self.page is not None:
            self.show(self.page[:height])
        elif isinstance(last, CommandBlock) and last.fullscreen:
            self.show([live_line(last.live, last.cursor, y) for y in range(len(last.live))])
        else:
            rows = self._visible(height)
            above = self.above if len(self.above) + len(rows) <= height else []
            self.show(above + [[]] * (height - len(above) - len(rows)) + rows)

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

    def scroll_to_start(self) -> None:
        rows = list(islice(self.plan.downward(Position(0, 0, 0)), self.plan.height + 1))
        self.bottom = rows[-2][0] if len(rows) > self.plan.height else None

    def _visible(self, height: int) -> list[Line]:
        rows = islice(self.plan.upward(self.bottom), height)
        if self.bottom is None:
            blocks = self.plan.blocks
            recent = range(len(blocks) - 1, max(self.cleared, len(blocks) - height) - 1, -1)
            self.cleared = next((index for index in recent if getattr(blocks[index], "clears", False)), self.cleared)
            return [line for _, line in takewhile(lambda placed: placed[0].block >= self.cleared, rows)][::-1]
        return [line for _, line in rows][::-1]
