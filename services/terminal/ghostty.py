"""The few calls of libghostty-vt that dwim needs, on the library that pyghostty ships.

pyghostty's own binding parses 80 kB of C at import, which takes 0.4 s. A test compares these layouts with it.
"""

import ctypes
import importlib.util
from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_int,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path

OPT_WRITE_PTY, OPT_BELL, OPT_SCROLLBACK_MAX_BYTES, OPT_SCROLLBACK_MAX_LINES = 1, 2, 27, 28
OPT_COLOR_FOREGROUND, OPT_COLOR_BACKGROUND = 11, 12
DATA_CURSOR_X, DATA_CURSOR_Y, DATA_ACTIVE_SCREEN, DATA_CURSOR_VISIBLE, DATA_CURSOR_STYLE = 3, 4, 6, 7, 10
DATA_SCROLLBACK_ROWS, DATA_MODE, DATA_VT_GROUND = 15, 37, 38
POINT_TAG_ACTIVE, POINT_TAG_SCREEN = 0, 2
FORMAT_VT, ROW_DATA_WRAP = 1, 1
CELL_DATA_CONTENT_TAG, CELL_DATA_COLOR_PALETTE, CELL_DATA_COLOR_RGB = 2, 10, 11
CELL_CONTENT_BG_COLOR_PALETTE, CELL_CONTENT_BG_COLOR_RGB = 2, 3


class Point(Structure):
    _fields_ = (("tag", c_int), ("_align", c_int), ("x", c_uint16), ("y", c_uint32), ("_rest", c_uint64))


class GridRef(Structure):
    _fields_ = (("size", c_size_t), ("node", c_void_p), ("x", c_uint16), ("y", c_uint16))


class Selection(Structure):
    _fields_ = (("size", c_size_t), ("start", GridRef), ("end", GridRef), ("rectangle", c_bool))


class FormatterScreenExtra(Structure):
    _fields_ = (("size", c_size_t), ("_flags", c_uint64))


class FormatterTerminalExtra(Structure):
    _fields_ = (("size", c_size_t), ("_flags", c_uint64), ("screen", FormatterScreenExtra))


class FormatterTerminalOptions(Structure):
    _fields_ = (
        ("size", c_size_t), ("emit", c_int), ("unwrap", c_bool), ("trim", c_bool),
        ("extra", FormatterTerminalExtra), ("selection", POINTER(Selection)),
    )  # fmt: skip


class TerminalModeConfig(Structure):
    _fields_ = (("mode", c_uint16), ("value", c_bool))


class Style(Structure):
    _fields_ = (("size", c_size_t), ("_rest", c_uint64 * 8))


WritePty = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, POINTER(c_uint8), c_size_t)
Bell = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)


def _load() -> ctypes.CDLL:
    spec = importlib.util.find_spec("pyghostty")
    assert spec and spec.origin
    library = ctypes.CDLL(str(next(Path(spec.origin).with_name("_lib").glob("libghostty-vt.*"))))
    signatures: dict[str, list[type]] = {
        "terminal_new": [c_void_p, c_void_p, c_uint16, c_uint16],
        "terminal_free": [c_void_p],
        "terminal_reset": [c_void_p],
        "terminal_resize": [c_void_p, c_uint16, c_uint16, c_uint32, c_uint32],
        "terminal_set": [c_void_p, c_int, c_void_p],
        "terminal_get": [c_void_p, c_int, c_void_p],
        "terminal_vt_write": [c_void_p, c_char_p, c_size_t],
        "terminal_grid_ref": [c_void_p, Point, c_void_p],
        "grid_ref_row": [c_void_p, c_void_p],
        "grid_ref_cell": [c_void_p, c_void_p],
        "row_get": [c_uint64, c_int, c_void_p],
        "cell_get": [c_uint64, c_int, c_void_p],
        "style_is_default": [c_void_p],
        "formatter_terminal_new": [c_void_p, c_void_p, c_void_p, FormatterTerminalOptions],
        "formatter_format_alloc": [c_void_p, c_void_p, c_void_p, c_void_p],
        "formatter_free": [c_void_p],
        "free": [c_void_p, c_void_p, c_size_t],
    }
    for name, arguments in signatures.items():
        getattr(library, f"ghostty_{name}").argtypes = arguments
    library.ghostty_style_is_default.restype = c_bool
    return library


lib = _load()
