"""The folders that the shell has been in, ranked by how often and how lately."""

import contextlib
import os
import time
from pathlib import Path
from typing import NamedTuple

from dwim.services.database import Database
from dwim.services.failure import Failed

_MIGRATIONS = ["CREATE TABLE visits (path BLOB PRIMARY KEY, count INTEGER NOT NULL, time REAL NOT NULL)"]
MOST_RANKED = 1000
_WEEK = 7 * 86400


class Visited(NamedTuple):
    path: Path
    visits: int
    last: float


class Visits:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "visits.db", _MIGRATIONS)

    def add(self, folder: Path) -> None:
        sql = "INSERT INTO visits VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1, time = excluded.time"
        self._database.write(sql, os.fsencode(folder), time.time())

    def ranked(self) -> list[Visited]:
        """Visits count half after a week away, and a third after two."""
        sql = "SELECT path, count, time FROM visits ORDER BY count / (1 + max(0, ? - time) / ?) DESC LIMIT ?"
        rows = self._database.read(sql, time.time(), _WEEK, MOST_RANKED)
        return [Visited(Path(os.fsdecode(path)), count, last) for path, count, last in rows]

    def folders(self) -> list[Path]:
        with contextlib.suppress(Failed):  # a line must be routed even so
            return [visited.path for visited in self.ranked()]
        return []
