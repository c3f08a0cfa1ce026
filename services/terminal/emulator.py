"""The terminal emulator, behind the one interface that the rest of dwim sees.

Rows come out as UTF-8 with no escape sequences but those for colour and style.
"""

import ctypes
import weakref
from collections.abc import Callable
from ctypes import byref, c_bool, c_int, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p, sizeof
from typing import Any

from dwim.services.terminal import ghostty as g
from dwim.services.terminal.ghostty import lib

APPLICATION_CURSOR, FOCUS_REPORTS, BRACKETED_PASTE, GRAPHEME_CLUSTERS = 1, 1004, 2004, 2027


class Emulator:
    def __init__(
        self,
        columns: int,
        rows: int,
        reply: Callable[[bytes], None] = lambda data: None,
        bell: Callable[[], None] = lambda: None,
    ) -> None:
        self.columns, self.rows = columns, rows
        self._handle = c_void_p()
        if lib.ghostty_terminal_new(None, byref(self._handle), columns, rows):
            raise MemoryError("the terminal emulator could not start")
        weakref.finalize(self, lib.ghostty_terminal_free, self._handle)
        self._callbacks = (
            g.WritePty(lambda _terminal, _user, data, size: reply(ctypes.string_at(data, size))),
            g.Bell(lambda _terminal, _user: bell()),
        )
        lib.ghostty_terminal_set(self._handle, g.OPT_WRITE_PTY, self._callbacks[0])
        lib.ghostty_terminal_set(self._handle, g.OPT_BELL, self._callbacks[1])
        lib.ghostty_terminal_set(self._handle, g.OPT_SCROLLBACK_MAX_LINES, None)
        self.set_light(False)
        self.reset()

    def set_light(self, light: bool) -> None:
        """What programs are told of the colours. Left unanswered, vim waits as it exits, and eats what is typed."""
        for option, white in ((g.OPT_COLOR_FOREGROUND, not light), (g.OPT_COLOR_BACKGROUND, light)):
            lib.ghostty_terminal_set(self._handle, option, (c_uint8 * 3)(*[255 * white] * 3))

    def feed(self, data: bytes) -> None:
        lib.ghostty_terminal_vt_write(self._handle, data, len(data))

    def reset(self) -> None:
        self.feed(b"\x18")  # CAN ends a sequence that a program left open
        lib.ghostty_terminal_reset(self._handle)
        self.feed(b"\x1b[?%dh" % GRAPHEME_CLUSTERS)
        self._forget_history()

    def resize(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        lib.ghostty_terminal_resize(self._handle, columns, rows, 8, 16)

    @property
    def cursor(self) -> tuple[int, int]:
        return self._get(g.DATA_CURSOR_X, c_uint16), self._get(g.DATA_CURSOR_Y, c_uint16)

    @property
    def cursor_visible(self) -> bool:
        return bool(self._get(g.DATA_CURSOR_VISIBLE, c_bool))

    @property
    def alternate(self) -> bool:
        return bool(self._get(g.DATA_ACTIVE_SCREEN, c_int))

    @property
    def at_rest(self) -> bool:
        """Whether no sequence is open and no style is set."""
        style = g.Style(sizeof(g.Style))
        lib.ghostty_terminal_get(self._handle, g.DATA_CURSOR_STYLE, byref(style))
        return bool(self._get(g.DATA_VT_GROUND, c_bool) and lib.ghostty_style_is_default(byref(style)))

    def mode(self, number: int) -> bool:
        config = g.TerminalModeConfig(number)
        lib.ghostty_terminal_get(self._handle, g.DATA_MODE, byref(config))
        return bool(config.value)

    def screen(self) -> list[bytes]:
        """Every row of the screen, as it is wrapped."""
        rows = self._format(g.POINT_TAG_ACTIVE, 0, self.rows - 1, unwrap=False).split(b"\r\n")
        rows += [b""] * (self.rows - len(rows))
        return [row or self._painted_blank(y) for y, row in enumerate(rows)]

    def take_history(self) -> bytes:
        """The lines that have scrolled off, each ended by CRLF unless it goes on. They are then forgotten."""
        count = self._get(g.DATA_SCROLLBACK_ROWS, c_size_t)
        if not count or self.alternate:
            return b""
        lines = self._lines(g.POINT_TAG_SCREEN, count)
        self._forget_history()
        return lines

    def top_lines(self, count: int) -> bytes:
        """The first rows of the screen, in the form of `take_history`."""
        return self._lines(g.POINT_TAG_ACTIVE, count) if count else b""

    def _lines(self, tag: int, count: int) -> bytes:
        text = self._format(tag, 0, count - 1, unwrap=True)
        if not self._format(tag, count - 1, count - 1, unwrap=False):  # the formatter drops blank rows at the end
            kept = self._format(tag, 0, count - 1, unwrap=False).count(b"\n") + bool(text)
            return text + b"\r\n" * (count - kept + bool(text))
        row, wraps = c_uint64(), c_bool()
        lib.ghostty_grid_ref_row(byref(self._ref(tag, 0, count - 1)), byref(row))
        lib.ghostty_row_get(row, g.ROW_DATA_WRAP, byref(wraps))
        return text if wraps else text + b"\r\n"

    def _forget_history(self) -> None:
        # Unlike ESC [ 3 J, this is safe in the middle of a sequence.
        lib.ghostty_terminal_set(self._handle, g.OPT_SCROLLBACK_MAX_BYTES, byref(c_size_t(0)))
        lib.ghostty_terminal_set(self._handle, g.OPT_SCROLLBACK_MAX_BYTES, None)

    def _painted_blank(self, y: int) -> bytes:
        """A row with a background and no text, which the formatter leaves out."""
        cell, tag, colour = c_uint64(), c_int(), (c_uint8 * 3)()
        lib.ghostty_grid_ref_cell(byref(self._ref(g.POINT_TAG_ACTIVE, 0, y)), byref(cell))
        lib.ghostty_cell_get(cell, g.CELL_DATA_CONTENT_TAG, byref(tag))
        if tag.value == g.CELL_CONTENT_BG_COLOR_PALETTE:
            lib.ghostty_cell_get(cell, g.CELL_DATA_COLOR_PALETTE, colour)
            return b"\x1b[48;5;%dm%s\x1b[0m" % (colour[0], b" " * self.columns)
        if tag.value == g.CELL_CONTENT_BG_COLOR_RGB:
            lib.ghostty_cell_get(cell, g.CELL_DATA_COLOR_RGB, colour)
            return b"\x1b[48;2;%d;%d;%dm%s\x1b[0m" % (colour[0], colour[1], colour[2], b" " * self.columns)
        return b""

    def _get(self, key: int, kind: Any) -> int:
        value = kind()
        lib.ghostty_terminal_get(self._handle, key, byref(value))
        return int(value.value)

    def _ref(self, tag: int, x: int, y: int) -> g.GridRef:
        ref = g.GridRef(sizeof(g.GridRef))
        if lib.ghostty_terminal_grid_ref(self._handle, g.Point(tag, 0, x, y), byref(ref)):
            raise IndexError(f"no cell at {x}, {y}")
        return ref

    def _format(self, tag: int, first: int, last: int, unwrap: bool) -> bytes:
        selection = g.Selection(sizeof(g.Selection), self._ref(tag, 0, first), self._ref(tag, self.columns - 1, last))
        screen = g.FormatterScreenExtra(sizeof(g.FormatterScreenExtra))
        extra = g.FormatterTerminalExtra(sizeof(g.FormatterTerminalExtra), 0, screen)
        size = sizeof(g.FormatterTerminalOptions)
        options = g.FormatterTerminalOptions(size, g.FORMAT_VT, unwrap, False, extra, ctypes.pointer(selection))
        formatter, data, length = c_void_p(), c_void_p(), c_size_t()
        lib.ghostty_formatter_terminal_new(None, byref(formatter), self._handle, options)
        lib.ghostty_formatter_format_alloc(formatter, None, byref(data), byref(length))
        text = ctypes.string_at(data, length.value) if length.value else b""
        lib.ghostty_free(None, data, length)
        lib.ghostty_formatter_free(formatter)
        return text
