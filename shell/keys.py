"""Cuts the terminal's input into key presses. Each keeps its own bytes, so a program gets exactly what was typed."""

import re
from dataclasses import dataclass

_SEQUENCE = re.compile(
    r"\x1b\[200~(?P<paste>.*?)\x1b\[201~"
    r"|\x1b\[<(?P<mouse>\d+;\d+;\d+[Mm])"
    r"|(?P<report>\x1b\[[IO]|\x1b\[\?[\d;]*\$?[ycu]|\x1b[\]P](?=\d|[>+])[^\x07\x1b]*(?:\x07|\x1b\\))"
    r"|(?!\x1b\[200~)\x1b\[\[?[\d;:]*[A-Za-z~]|\x1bO[A-Za-z]"
    r"|(?P<unfinished>\x1b(?:\[200~.*|\[[\d;:<?$]*|O)?\Z)"
    r"|\x1b?[^\x1b]|\x1b",
    re.DOTALL,
)
_LETTERS = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end", "Z": "shift+tab", "M": "enter"}
_LETTERS |= {"P": "f1", "Q": "f2", "R": "f3", "S": "f4"}
_NUMBERED = {1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pageup", 6: "pagedown", 7: "home", 8: "end"}
_NUMBERED |= {code: f"f{n}" for n, code in enumerate((11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24), 1)}
_CONTROLS = {"\r": "enter", "\t": "tab", "\x7f": "backspace", "\x08": "backspace", "\x1b": "escape", "\0": "ctrl+space"}
_CURSOR = {name: letter for letter, name in _LETTERS.items() if letter in "ABCDHF"}


@dataclass(frozen=True)
class Press:
    name: str
    """`a`, `ctrl+a`, `alt+enter`, `pageup` …; or `paste`, `mouse`, `report`."""
    raw: str
    text: str = ""
    """What it types, if anything."""


def split(data: str, final: bool = True) -> tuple[list[Press], str]:
    """The presses, and unless `final`, the start of a sequence whose end has not arrived."""
    presses: list[Press] = []
    for match in _SEQUENCE.finditer(data):
        if match["unfinished"] and not final:
            return presses, match[0]
        if match["paste"] is not None or match[0].startswith("\x1b[200~"):
            text = match[0][6:] if match["paste"] is None else match["paste"]
            presses.append(Press("paste", match[0], text.replace("\r\n", "\n").replace("\r", "\n")))
        elif match.lastgroup in ("mouse", "report"):
            presses.append(Press(match.lastgroup, match[0]))
        else:
            presses.append(
                Press(_name(match[0]), match[0], match[0] if match[0][0] >= " " and match[0] != "\x7f" else "")
            )
    return presses, ""


def _name(raw: str) -> str:
    if len(raw) == 1:
        return _CONTROLS.get(raw) or (f"ctrl+{chr(ord(raw) + 64).lower()}" if raw < " " else raw)
    if len(raw) == 2:
        return f"alt+{_name(raw[1])}"
    numbers = [int(number[:9]) for number in re.findall(r"\d+", raw)] or [1]
    if raw.endswith("u") or (numbers[0] == 27 and len(numbers) == 3):  # extended keys, such as Shift+Enter
        key = _name(chr(min(numbers[0] if raw.endswith("u") else numbers[2], 0x10FFFF)))
    else:
        key = _NUMBERED.get(numbers[0], "unknown") if raw.endswith("~") else _LETTERS.get(raw[-1], "unknown")
    bits = numbers[1] - 1 if len(numbers) > 1 else 0
    return "".join(prefix for bit, prefix in ((4, "ctrl+"), (2, "alt+"), (1, "shift+")) if bits & bit) + key


def for_program(press: Press, application_cursor: bool, bracketed_paste: bool) -> bytes:
    """The press as an xterm in the program's modes would send it."""
    raw = press.raw
    if press.name in _CURSOR:
        raw = ("\x1bO" if application_cursor else "\x1b[") + _CURSOR[press.name]
    elif press.name == "paste":
        raw = press.text.replace("\n", "\r")
        raw = f"\x1b[200~{raw}\x1b[201~" if bracketed_paste else raw
    return raw.encode(errors="surrogateescape")
