"""Finished output: the first of it in memory, and the rest on disk.

The files have no names, and go when dwim does. Output holds secrets, and things that are later forgotten, so they are
enciphered with a key that only this process has.
"""

import bisect
import contextlib
import io
import os
import re
import tempfile
from array import array
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from typing import IO

CHUNK = 1 << 16
_SEGMENTS = 8
_IN_MEMORY, _FIRST_IN_MEMORY = 2 << 20, 1 << 19
_SGR = re.compile(rb"\x1b\[[\d;:]*m")


class Spool:
    """An endless tape of which only the latest `cap` bytes can be read."""

    def __init__(self, folder: Path, cap: int) -> None:
        self._folder = folder
        self._segment_size = max(CHUNK, cap // _SEGMENTS)
        self._segments: list[tuple[int, IO[bytes]]] = []
        self._end, self._key = 0, os.urandom(16)
        self._recent: OrderedDict[int, list[bytes]] = OrderedDict()

    @property
    def start(self) -> int:
        return self._segments[0][0] if self._segments else 0

    def append(self, data: bytes) -> int:
        """Returns the position. On a full disk the latest few megabytes are kept in memory instead."""
        if not self._segments or self._end - self._segments[-1][0] >= self._limit():
            self._add_segment(self._new_file() if self._segments else io.BytesIO())
        file = self._segments[-1][1]
        try:
            file.seek(self._end - self._segments[-1][0])
            written = file.write(self._ciphered(data, self._end, file))
        except OSError:
            written = 0
        if written < len(data):
            self._add_segment(io.BytesIO(data))
        self._end += len(data)
        return self._end - len(data)

    def read(self, position: int, size: int) -> bytes:
        base, file = next((base, file) for base, file in reversed(self._segments) if base <= position)
        file.seek(position - base)
        return self._ciphered(file.read(size), position, file)

    def lines(self, position: int, size: int) -> list[bytes]:
        """One append's lines, each starting with whatever style the line before it left set."""
        if position not in self._recent:
            self._recent[position] = _self_contained(self.read(position, size).split(b"\r\n")[:-1])
            if len(self._recent) > 16:
                self._recent.popitem(last=False)
        self._recent.move_to_end(position)
        return self._recent[position]

    def close(self) -> None:
        for _, file in self._segments:
            file.close()

    def _limit(self) -> int:
        in_memory = _IN_MEMORY if self._segments[-1][0] else min(_FIRST_IN_MEMORY, self._segment_size)
        return in_memory if isinstance(self._segments[-1][1], io.BytesIO) else self._segment_size

    def _ciphered(self, data: bytes, position: int, file: IO[bytes]) -> bytes:
        """Either way. No two appends start at one position, so no key stream is used twice."""
        if isinstance(file, io.BytesIO):
            return data
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        return Cipher(algorithms.AES(self._key), modes.CTR((position << 64).to_bytes(16))).encryptor().update(data)

    def _new_file(self) -> IO[bytes]:
        with contextlib.suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return tempfile.TemporaryFile(dir=self._folder, buffering=0)
        return io.BytesIO()

    def _add_segment(self, file: IO[bytes]) -> None:
        if self._segments and self._segments[-1][0] == self._end:
            self._segments.pop()[1].close()
        self._segments.append((self._end, file))
        if len(self._segments) > _SEGMENTS:
            self._segments.pop(0)[1].close()


def _self_contained(lines: list[bytes]) -> list[bytes]:
    style = b""
    for index, line in enumerate(lines):
        if style or b"\x1b" in line:
            lines[index] = style + line
            for code in _SGR.findall(line):
                style = b"" if code in (b"\x1b[0m", b"\x1b[m", b"\x1b[00m") else style.replace(code, b"")[-400:] + code
    return lines


class Output:
    """One block's lines in the spool. They are numbered from the block's start, also once the first are gone."""

    def __init__(self, spool: Spool) -> None:
        self.count = 0
        self._spool = spool
        self._firsts, self._positions, self._sizes = array("q"), array("q"), array("q")

    @property
    def first(self) -> int:
        """The number of the first line that can still be read."""
        chunk = bisect.bisect_left(self._positions, self._spool.start)
        return self._firsts[chunk] if chunk < len(self._firsts) else self.count

    def add(self, lines: bytes) -> None:
        if lines:
            self._firsts.append(self.count)
            self._positions.append(self._spool.append(lines))
            self._sizes.append(len(lines))
            self.count += lines.count(b"\n")

    def line(self, number: int) -> bytes:
        chunk = bisect.bisect_right(self._firsts, number) - 1
        return self._spool.lines(self._positions[chunk], self._sizes[chunk])[number - self._firsts[chunk]]

    def chunks(self, before: int | None = None) -> Iterator[tuple[int, bytes]]:
        """The text that is still there, without its colours: each piece with its first line's number, last first."""
        for chunk in reversed(range(bisect.bisect_left(self._firsts, self.count if before is None else before))):
            if self._positions[chunk] < self._spool.start:
                return
            yield self._firsts[chunk], _SGR.sub(b"", self._spool.read(self._positions[chunk], self._sizes[chunk]))

    def tail(self, most_bytes: int) -> str:
        pieces: list[bytes] = []
        for _, data in self.chunks():
            pieces.append(data)
            if sum(map(len, pieces)) > most_bytes:
                break
        return b"".join(reversed(pieces))[-most_bytes:].decode(errors="replace").replace("\r\n", "\n")
