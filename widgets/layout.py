"""Finds the rows that are in sight among any number of blocks.

A position is a block, a line in it and a row of that line, never a count from the top. So nothing out of sight is
ever measured, the thousandth block costs what the first does, and lines wrap anew at any width.
"""

import re
import sys
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dwim.services.capability.view import View
from dwim.services.terminal.block import CommandBlock
from dwim.widgets.blocks import INDENT, Block, Lines, block_heading, command_lines, exchange_lines, heading
from dwim.widgets.text import Line, wrap

_CHROME = 7
"""Rows that an answer needs besides its table."""


class Position(NamedTuple):
    block: int
    line: int
    row: int


Placed = tuple[Position, Line]


class Layout:
    def __init__(self, blocks: Sequence[Block], view: View) -> None:
        self.blocks = blocks
        self.view = view
        self.height = 1
        self._drawn: OrderedDict[int, tuple[object, Lines]] = OrderedDict()
        self._first_views: dict[int, View] = {}

    def lines(self, index: int) -> Lines:
        block = self.blocks[index]
        if isinstance(block, CommandBlock):
            return command_lines(block)
        most = max(5, self.height - _CHROME)
        state = (self.view.width, most, *map(id, (block.turn, block.progress)), block.understood, block.waiting)
        state += (block.expanded, block.picked, block.left_out)
        key = id(block)
        if key not in self._drawn or self._drawn[key][0][0] != state:  # type: ignore[index]
            first = self._first_views.setdefault(key, self.view)  # its paths stay as seen from where it was asked
            lines = exchange_lines(block, replace(first, width=self.view.width - INDENT), most)
            self._drawn[key] = (state, block.turn, block.progress), lines  # held, so that no id is reused
            if len(self._drawn) > 64:
                self._drawn.popitem(last=False)
        self._drawn.move_to_end(key)
        return self._drawn[key][1]

    def upward(self, start: Position | None = None) -> Iterator[Placed]:
        """Rows from `start`, or from the very last, to the first."""
        for index in reversed(range(len(self.blocks) if start is None else start.block + 1)):
            lines = self.lines(index)
            within = start if start and start.block == index else None
            number = min(within.line, lines.count - 1) if within else lines.count - 1
            while number >= 0:
                if number in lines.gap:
                    number = lines.gap.start - 1
                rows = list(enumerate(wrap(lines.get(number), self.view.width)))
                for row, line in reversed(rows[: within.row + 1] if within and within.line == number else rows):
                    yield Position(index, number, row), line
                number -= 1

    def downward(self, start: Position) -> Iterator[Placed]:
        """Rows from `start` to the very last."""
        for index in range(start.block, len(self.blocks)):
            lines = self.lines(index)
            number = start.line if index == start.block else 0
            while (number := lines.gap.stop if number in lines.gap else number) < lines.count:
                for row, line in enumerate(wrap(lines.get(number), self.view.width)):
                    if (position := Position(index, number, row)) >= start:
                        yield position, line
                number += 1

    def search(self, text: str, before: Position | None) -> Iterator[Position | None]:
        """Lines that hold `text`, going back. It yields None now and then, so that the caller can pause."""
        pattern = finder(text)
        for index in reversed(range(before.block + 1 if before else len(self.blocks))):
            block = self.blocks[index]
            limit = before.line if before and before.block == index else sys.maxsize
            head = self.lines(index).count
            if isinstance(block, CommandBlock) and block.seconds is not None:
                head = len(block_heading(block))
                for first, data in block.output.chunks(max(0, limit - head)):
                    decoded = data.decode(errors="replace")
                    numbers = enumerate(decoded.split("\r\n"), head + first) if pattern.search(decoded) else ()
                    for number in reversed([n for n, line in numbers if n < limit and pattern.search(line)]):
                        block.folded = False
                        yield Position(index, number, 0)
                    yield None
            lines = self.lines(index)
            for number in reversed(range(min(limit, head))):
                if pattern.search(plain(lines.get(number))):
                    yield Position(index, number, 0)
            yield None

    def body(self, index: int, most: int) -> str:
        """A block's text without its heading; of a long one, the end."""
        block = self.blocks[index]
        if isinstance(block, CommandBlock):
            return block.output.tail(most).removesuffix("\n")
        whole = exchange_lines(replace(block, expanded=True), replace(self.view, width=10_000), 0)
        return "\n".join(plain(whole.get(n))[INDENT:].rstrip() for n in range(len(heading(block.text)), whole.count))


def finder(text: str) -> re.Pattern[str]:
    """Letter case counts only if the text has a capital."""
    return re.compile(re.escape(text), re.IGNORECASE if text == text.lower() else 0)


def plain(line: Line) -> str:
    return "".join(segment.text for segment in line)
