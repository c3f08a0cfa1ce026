"""A versioned SQLite file that any number of processes and threads share with no server."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

from dwim.services.failure import Failed

BUSY_SECONDS = 10


class Database:
    """Opens on first use. `migrations[n]` takes the file from version n to n + 1; with none, it is taken as it is.

    A `portable` one has no write-ahead log: the file is all of it, and hosts can share it, but readers delay writers.
    """

    def __init__(
        self, path: Path, migrations: Sequence[str] = (), portable: bool = False, patience: float = BUSY_SECONDS
    ) -> None:
        self.path = path
        self._migrations, self._portable, self._patience = migrations, portable, patience
        self._lock = threading.RLock()
        self._connection: apsw.Connection | None = None

    def read(self, sql: str, *values: Any) -> list[Any]:
        if not self.path.exists():
            return []
        with self.connected() as connection:
            return list(connection.execute(sql, values))

    def write(self, sql: str, *values: Any) -> None:
        with self.transaction() as connection:
            connection.execute(sql, values)

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[apsw.Connection]:
        """Any commit survives a killed process; a durable one also survives a power cut."""
        with self.connected() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with _immediate(connection):
                yield connection

    def purge(self) -> None:
        """Writes the file anew, so that no byte of a deleted row is left in it or in its write-ahead log."""
        with self.connected() as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                raise apsw.BusyError

    @contextmanager
    def connected(self) -> Iterator[apsw.Connection]:
        with self._lock:
            try:
                if self._connection is None:
                    self._connection = self._connect()
                yield self._connection
            except apsw.Error as error:
                raise self._explain(error) from error

    def _connect(self) -> apsw.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = apsw.Connection(str(self.path))
        connection.set_busy_timeout(int(self._patience * 1000))
        deadline = time.monotonic() + self._patience
        while not self._portable:
            try:
                connection.execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except apsw.BusyError:  # two first starts at once: this pragma ignores the busy timeout
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        connection.pragma("secure_delete", True)
        if self._migrations and connection.pragma("user_version") != len(self._migrations):
            self._migrate(connection)
        return connection

    def _migrate(self, connection: apsw.Connection) -> None:
        with _immediate(connection):
            version = connection.pragma("user_version")
            if version > len(self._migrations):
                message = f"{self.path} was written by a newer dwim. Upgrade dwim to use it."
                raise Failed("newer_format", message, "unavailable")
            for migration in self._migrations[version:]:
                connection.execute(migration)
            connection.pragma("user_version", len(self._migrations))

    def _explain(self, error: apsw.Error) -> Failed:
        space = os.statvfs(self.path.parent)
        if isinstance(error, apsw.FullError) or space.f_bavail * space.f_frsize < 1 << 16:
            message = f"The disk that holds {self.path} is full. Free some space and try again."
            return Failed("disk_full", message, "system", retryable=True)
        if isinstance(error, apsw.BusyError):
            message = f"Another program has locked {self.path}. Close it and try again."
            return Failed("database_busy", message, "system", retryable=True)
        message = f"dwim cannot use {self.path} ({error}). Check its permissions, or move it aside."
        return Failed("database_error", message, "system")


@contextmanager
def _immediate(connection: apsw.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")
