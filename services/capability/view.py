"""Values as a person reads them, on any screen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from dwim.services.capability.context import short_path
from dwim.services.capability.results import Column
from dwim.services.system import units

_LEVELS = "▁▂▃▄▅▆▇█"
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class View:
    """What it takes to draw data for one reader."""

    width: int
    cwd: str
    home: str
    now: datetime
    lasts: bool = False
    """Whether it will be read later, when "just now" would be wrong."""

    def path(self, path: object) -> str:
        return printable(short_path(str(path), self.cwd, self.home))


def printable(text: str) -> str:
    """With control characters, direction overrides and bytes that are not UTF-8 spelt out."""
    return _UNPRINTABLE.sub(_spell, text)


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(match[0])[1:-1]


def cell_text(column: Column, row: Mapping[str, Any], view: View) -> str:
    value = row.get(column.key)
    if value is None or isinstance(value, bool):
        return "*" if value else ""
    match column.format:
        case "path":
            return view.path(value) + "/" * (row.get("type") == "folder")
        case "size":
            return units.size(value)
        case "time":
            return f"{datetime.fromtimestamp(value):%F %H:%M}" if view.lasts else units.age(value, view.now)
        case "trend":
            return "".join(_LEVELS[min(len(_LEVELS) - 1, int(share * len(_LEVELS)))] for share in value)
        case "percent":
            return f"{value:.0%}"
    return f"{value:.0f}" if isinstance(value, float) else printable(str(value).replace("\t", " "))


def fenced(text: str) -> str:
    """For Markdown, in a fence that nothing inside can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}\n"
