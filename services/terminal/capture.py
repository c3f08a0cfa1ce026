"""Passes one block's bytes through the emulator, and freezes what scrolls off into the spool."""

import re

from dwim.services.terminal.block import CommandBlock
from dwim.services.terminal.emulator import Emulator
from dwim.services.terminal.spool import CHUNK

LONGEST_LINE = 1 << 15
_STEP = 1 << 13
_CLEAR = re.compile(rb"\x1b\[(?:3J|H\x1b\[2J|2J\x1b\[H|H\x1b\[J)|\x1bc")
_WIPE = b"\x1b[1;1H\x1b[J"  # spelt so that _CLEAR does not take it for the program's own
_SGR = re.compile(rb"\x1b\[[\d;]*m")
_NOT_SGR = re.compile(rb"\x1b(?!\[[\d;]*m)")
_PLAIN = bytes([*range(32, 127), *range(128, 256), *b"\t\r\n\x1b"])


class Capture:
    def __init__(self, emulator: Emulator, block: CommandBlock) -> None:
        self.block = block
        self._emulator = emulator
        self._unfinished = b""
        """The start of a wrapped line whose end is still on the screen."""
        self._stale = False
        self.whole_screen = False
        emulator.reset()

    def feed(self, data: bytes) -> None:
        self._stale = True
        if len(data) > 2 * _STEP:
            data = self._pass_plain_lines(data)
        for start in range(0, len(data), _STEP):
            self._emulate(data[start : start + _STEP])

    def resized(self) -> None:
        self._stale = True
        self._freeze(self._emulator.take_history())

    def refresh(self) -> None:
        """Brings the block's live rows up to date. It costs a frame, so it is done only to draw one."""
        if not self._stale:
            return
        self._stale, block, emulator = False, self.block, self._emulator
        rows, (x, y) = emulator.screen(), emulator.cursor
        block.fullscreen = emulator.alternate or self.whole_screen
        if not block.fullscreen:
            used = max(_rows_used(rows), y + 1 if block.command is not None else 0)
            above = [self._unfinished] if self._unfinished else []
            rows, y = above + rows[:used], y + len(above)
        block.live = rows
        block.cursor = (x, y) if emulator.cursor_visible and block.command is not None else None

    def finish(self) -> None:
        emulator = self._emulator
        if emulator.alternate:  # a program that died without leaving it
            emulator.feed(b"\x18\x1b[?1049l")
        self._freeze(emulator.take_history())
        self._freeze(emulator.top_lines(_rows_used(emulator.screen())))
        self._freeze(b"\r\n" if self._unfinished else b"")
        self.block.live, self.block.cursor, self.block.fullscreen = [], None, False

    def _emulate(self, data: bytes) -> None:
        was_alternate = self._emulator.alternate
        self._emulator.feed(data)
        if b"\x1b" in data and not (was_alternate or self._emulator.alternate) and _CLEAR.search(data):
            self.block.clears = self.block.clears or b"\x1b[?1049" not in data
        self._freeze(self._emulator.take_history())

    def _freeze(self, lines: bytes) -> None:
        whole, ending, self._unfinished = (self._unfinished + lines).rpartition(b"\r\n")
        self.block.output.add(whole + ending)
        if len(self._unfinished) > LONGEST_LINE:
            self._freeze(b"\r\n")

    def _pass_plain_lines(self, data: bytes) -> bytes:
        """In a flood of mere text and colour, lines that would scroll straight off need no emulating.

        A screenful before and after them is still emulated. Returns the bytes that are left to emulate.
        """
        emulator = self._emulator
        start, end = 0, len(data)
        for _ in range(emulator.rows + 1):
            start, end = data.find(b"\n", start) + 1, data.rfind(b"\n", 0, max(end, 0))
            if not 0 < start < end:
                return data
        middle = data[start : end + 1]
        if emulator.alternate or not _is_plain(data[data.find(b"\n") + 1 : end + 1]):
            return data
        self._emulate(data[:start])
        if emulator.alternate or emulator.cursor != (0, emulator.rows - 1) or not emulator.at_rest:
            return data[start:]
        self._freeze(emulator.top_lines(emulator.rows - 1))
        style = b""
        while middle:
            cut = middle.find(b"\n", CHUNK) + 1 or len(middle)
            chunk, middle = style + middle[:cut], middle[cut:]
            self._freeze(chunk)
            last_reset = max(chunk.rfind(b"\x1b[0m"), chunk.rfind(b"\x1b[m"), 0)
            codes = _SGR.findall(chunk, last_reset)
            style = b"".join(reversed(dict.fromkeys(reversed(codes[-200:]))))
        return _WIPE + style + data[end + 1 :]


def _is_plain(data: bytes) -> bool:
    if data.translate(None, _PLAIN) or _NOT_SGR.search(data):
        return False
    return data.count(b"\r\n") == data.count(b"\r") == data.count(b"\n")


def _rows_used(rows: list[bytes]) -> int:
    return max((index + 1 for index, row in enumerate(rows) if _SGR.sub(b"", row).strip()), default=0)
