"""Scans that read what files hold: matching lines, counts, and duplicates."""

import hashlib
import mmap
import os
import re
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
_CONTINUATIONS = bytes(range(0x80, 0xC0))
"""The bytes of UTF-8 that start no character."""


class Hit(NamedTuple):
    path: str
    line: int
    text: str


class Wanted(NamedTuple):
    text: str
    at: str = "anywhere"
    """Or at the start or the end of a line."""
    invert: bool = False

    def pattern(self) -> re.Pattern[bytes]:
        literal = text_pattern(self.text)
        start, end = {"start": (rb"^(?:\xef\xbb\xbf)?[ \t]*", b""), "end": (b"", rb"[ \t\r]*$")}.get(
            self.at, (b"", b"")
        )
        source = start + literal.pattern + end
        return re.compile(rb"^(?!.*?%s)(?=.|\n)" % source if self.invert else source, literal.flags | re.MULTILINE)


class Counted(NamedTuple):
    path: str
    count_: int


class Twins(NamedTuple):
    size: int
    paths: list[str]
    """The one with the shortest name first."""


def matching_lines(selector: Selector, wanted: Wanted, keep: int) -> Iterator[Found[Hit]]:
    found: Found[Hit] = Found()
    pattern = wanted.pattern()
    for item in walk(selector, found):
        try:
            for hit in _hits(item.path, pattern) if item else ():
                found.total += 1
                if len(found.rows) < keep:
                    found.rows.append(hit)
        except OSError:
            found.cannot_read(item.path if item else "")
        if found.due():
            yield replace(found, rows=found.rows[:GLIMPSE])
    found.rows.sort()
    yield found


def _hits(path: str, pattern: re.Pattern[bytes]) -> Iterator[Hit]:
    with mapped_text(path) as data:
        position, counted, line = 0, 0, 1
        while position < len(data) and (match := pattern.search(data, position)):
            start = data.rfind(b"\n", 0, match.start()) + 1
            end = data.find(b"\n", match.end())
            end = len(data) if end < 0 else end
            for offset in range(counted, start, 1 << 24):
                line += data[offset : min(start, offset + (1 << 24))].count(b"\n")
            excerpt = data[max(start, match.start() - _EXCERPT_BEFORE) : min(end, match.end() + _EXCERPT_AFTER)]
            yield Hit(path, line, excerpt.decode("utf-8-sig", errors="replace").strip())
            position, counted = end + 1, start


def occurrences(selector: Selector, wanted: Wanted) -> Iterator[Found[Counted]]:
    """A row for each file that has it, with its number of such lines. `size` counts every occurrence."""
    found: Found[Counted] = Found()
    pattern = wanted.pattern()
    for path, data in _texts(selector, found):
        if times := sum(1 for _ in pattern.finditer(data)):
            found.total, found.size = found.total + 1, found.size + times
            found.rows.append(Counted(path, sum(1 for _ in _hits(path, pattern))))
        if found.due():
            yield replace(found, rows=[])
    yield found


def count_text(selector: Selector, unit: str, keep: int) -> Iterator[Found[Counted]]:
    """A row for each text file, the greatest first. `size` is the sum."""
    found: Found[Counted] = Found()
    for path, data in _texts(selector, found):
        if data or not os.path.getsize(path):
            found.rows.append(Counted(path, _count(data, unit)))
            found.total, found.size = found.total + 1, found.size + found.rows[-1].count_
        if found.due():
            yield replace(found, rows=[])
    yield replace(found, rows=sorted(found.rows, key=lambda row: (-row.count_, row.path))[:keep])


def _count(data: "bytes | mmap.mmap", unit: str) -> int:
    start = 3 * (data[:3] == b"\xef\xbb\xbf")
    if unit == "words":
        return sum(1 for _ in re.compile(rb"\S+").finditer(data, start))
    chunks = (data[offset : offset + (1 << 24)] for offset in range(start, len(data), 1 << 24))
    if unit == "lines":
        return sum(chunk.count(b"\n") for chunk in chunks) + (data[-1:] not in (b"", b"\n"))
    return sum(len(chunk.translate(None, _CONTINUATIONS)) for chunk in chunks)


def _texts(selector: Selector, found: Found[Counted]) -> "Iterator[tuple[str, bytes | mmap.mmap]]":
    for item in filter(None, walk(selector, found)):
        try:
            with mapped_text(item.path) as data:
                yield item.path, data
        except OSError:
            found.cannot_read(item.path)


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
                found.rows.append(
                    Twins(size, sorted(paths, key=lambda path: (len(os.path.basename(path)), path.count("/"), path)))
                )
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
