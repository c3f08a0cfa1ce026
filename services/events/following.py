"""Reads the log forwards while it grows. A reader has only its place in the file, so a slow one costs nothing."""

import bisect
import contextlib
import json
from pathlib import Path
from typing import Any, BinaryIO

_AT_A_TIME = 1 << 16


class Follower:
    def __init__(self, path: Path, after: int | None = None) -> None:
        """It starts after the event of that number; with none, at the end."""
        self._path, self._place, self._file = path, 0, 0
        self.number = after or 0
        """Of the latest event that it has passed."""
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            size, self._file = file.seek(0, 2), path.stat().st_ino
            self._place = max(0, size - _AT_A_TIME)
            if after is not None:
                self._place = max(0, bisect.bisect_right(range(size), after, key=lambda at: _number_at(file, at)) - 1)
        while after is None and self.read():
            pass

    @property
    def has_news(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            status = self._path.stat()
            return (status.st_ino, status.st_size) != (self._file, self._place)
        return False

    def read(self) -> list[dict[str, Any]]:
        """Some of the events that have come since, in order."""
        with contextlib.suppress(FileNotFoundError), self._path.open("rb") as file:
            if (status := self._path.stat()).st_ino != self._file or status.st_size < self._place:
                self._place, self._file, self.number = 0, status.st_ino, 0  # a new log was started
            file.seek(self._place)
            lines = [line for line in file.readlines(_AT_A_TIME) if line.endswith(b"\n")]
            self._place += sum(map(len, lines))
            events = [event for event in map(_parsed, lines) if event and event["n"] > self.number]
            self.number = events[-1]["n"] if events else self.number
            return events
        return []


def _number_at(file: BinaryIO, place: int) -> int:
    """Of the first event that starts there or later."""
    file.seek(max(0, place - 1))
    if place:
        file.readline()
    return next((event["n"] for event in map(_parsed, file) if event), 1 << 63)


def _parsed(line: bytes) -> dict[str, Any] | None:
    """A damaged line is for `dwim audit verify` to report."""
    with contextlib.suppress(ValueError):
        if isinstance(event := json.loads(line), dict) and isinstance(event.get("n"), int):
            return event
    return None
