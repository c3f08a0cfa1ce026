"""A row of program output, which holds only text and colour codes, as styled segments."""

import re
from functools import lru_cache

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from dwim.widgets.text import Line

_SGR = re.compile(r"\x1b\[([\d;:]*)m")
_CONTROL = re.compile("[\0-\x08\x0a-\x1f\x7f-\x9f]")
_ON = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 5: "blink", 7: "reverse", 8: "conceal", 9: "strike"}
_OFF = {22: ("bold", "dim"), 23: ("italic",), 24: ("underline",), 25: ("blink",), 27: ("reverse",), 28: ("conceal",)}
_OFF |= {29: ("strike",), 39: ("color",), 49: ("bgcolor",)}

Pen = frozenset[tuple[str, object]]


@lru_cache(maxsize=512)
def segments(row: bytes) -> Line:
    line: Line = []
    pen: Pen = frozenset()
    column = 0
    for index, part in enumerate(_SGR.split(row.decode(errors="replace"))):
        if index % 2:
            pen = _apply(pen, part)
        elif part:
            first, *after_tabs = _CONTROL.sub("", part).split("\t")
            for piece in after_tabs:
                first += " " * (8 - (column + cell_len(first)) % 8) + piece
            column += cell_len(first) if b"\t" in row else 0
            line.append(Segment(first, _style(pen)))
    return line


@lru_cache(maxsize=4096)
def _apply(pen: Pen, parameters: str) -> Pen:
    state = dict(pen)
    codes = iter(int(code.partition(":")[0][:9] or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 0:
            state.clear()
        elif code in _ON:
            state[_ON[code]] = True
        elif code in _OFF:
            state = {name: value for name, value in state.items() if name not in _OFF[code]}
        elif code in (38, 48, 58):
            values = tuple(min(next(codes, 0), 255) for _ in range(3 if next(codes, 0) == 2 else 1))
            if code != 58:
                state["color" if code == 38 else "bgcolor"] = values
        elif code // 10 in (3, 4, 9, 10) and code % 10 < 8:
            state["color" if code // 10 in (3, 9) else "bgcolor"] = (code % 10 + 8 * (code >= 90),)
    return frozenset(state.items())


@lru_cache(maxsize=4096)
def _style(pen: Pen) -> Style | None:
    options = {name: _colour(value) if isinstance(value, tuple) else value for name, value in pen}
    return Style(**options) if pen else None  # type: ignore[arg-type]


def _colour(values: tuple[int, ...]) -> Color:
    return Color.from_rgb(*values) if len(values) == 3 else Color.from_ansi(values[0])
