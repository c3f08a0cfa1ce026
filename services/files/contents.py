"""Scans that read what files hold: matching lines, and duplicates."""

import hashlib
import stat
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from dwim.services.files.matching import mapped_text, text_pattern
from dwim.services.files.selector import Selector
from dwim.services.files.walk import GLIMPSE, Found, walk

_EXCERPT_BEFORE, _EXCERPT_AFTER = 60, 200
_FIRST_LOOK = 1 << 14


class Hit(NamedTuple):
    path: str
    line: int
    text: str


class Twins(NamedTuple):
    size: int
    paths: list[str]


def matching_lines(selector: Selector, text: str, keep: int) -> Iterator[Found[Hit]]:
    found: Found[Hit] = Found()
    for item in walk(selector, found):
        try:
            for hit in _hits(item.path, text) if item else ():
                found.total += 1
                if len(found.rows) < keep:
                    found.rows.append(hit)
        except OSError:
            found.cannot_read(item.path if item else "")
        if found.due():
            yield replace(found, rows=found.rows[:GLIMPSE])
    found.rows.sort()
    yield found


def _hits(path: str, text: str) -> Iterator[Hit]:
    pattern = text_pattern(text)
    with mapped_text(path) as data:
        position, counted, line = 0, 0, 1
        while match := pattern.search(data, position):
            start = data.rfind(b"\n", 0, match.start()) + 1
            end = data.find(b"\n", match.end())
            end = len(data) if end < 0 else end
            for offset in range(counted, start, 1 << 24):
                line += data[offset : min(start, offset + (1 << 24))].count(b"\n")
            excerpt = data[max(start, match.start() - _EXCERPT_BEFORE) : min(end, match.end() + _EXCERPT_AFTER)]
            yield Hit(path, line, excerpt.decode("utf-8-sig", errors="replace").strip())
            position, counted = end + 1, start


def duplicates(selector: Selector) -> Iterator[Found[Twins]]:
    """Groups of equal files, the most wasteful first. Empty files and hard links waste nothing."""
    found: Found[Twins] = Found()
    by_size: dict[int, dict[tuple[int, int], str]] = defaultdict(dict)
    for item in walk(selector, found):
        try:
            if item and stat.S_ISREG((status := item.stat(follow_symlinks=False)).st_mode) and status.st_size:
                by_size[status.st_size].setdefault((status.st_dev, status.st_ino), item.path)
        except OSError:
            found.cannot_read(item.path if item else "")
        if found.due():
            yield found
    for size in sorted(by_size, reverse=True):
        for alike in _grouped(list(by_size[size].values()), found, whole=False):
            for paths in _grouped(alike, found, whole=True) if size > _FIRST_LOOK else [alike]:
                found.rows.append(Twins(size, sorted(paths)))
                found.total += len(paths) - 1
                found.size += size * (len(paths) - 1)
        if found.due():
            yield replace(found, rows=found.rows[:GLIMPSE])
    found.rows.sort(key=lambda twins: -twins.size * (len(twins.paths) - 1))
    yield found


def _grouped(paths: list[str], found: Found[Twins], whole: bool) -> list[list[str]]:
    groups = defaultdict(list)
    for path in paths if len(paths) > 1 else ():
        try:
            with open(path, "rb") as file:
                digest = hashlib.file_digest(file, "sha256") if whole else hashlib.sha256(file.read(_FIRST_LOOK))
            groups[digest.digest()].append(path)
        except OSError:
            found.cannot_read(path)
    return [group for group in groups.values() if len(group) > 1]
