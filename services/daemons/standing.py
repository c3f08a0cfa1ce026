"""Where each daemon stands on this host: its last run, whether it is paused or due, and what it has in hand."""

import contextlib
import fcntl
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dwim.services.database import Database

BELL = "daemons.bell"
"""Touched at each change, so that the scheduler has one file to watch."""
FAILING = "failing"
"""What the notice of a failing daemon is about."""
_MIGRATIONS = [
    """
    CREATE TABLE standings (
        name TEXT PRIMARY KEY,
        began REAL NOT NULL DEFAULT 0,
        result TEXT NOT NULL DEFAULT '',     -- empty until the cycle has ended
        failures INTEGER NOT NULL DEFAULT 0, -- in a row
        is_paused INTEGER NOT NULL DEFAULT 0,
        resumed REAL NOT NULL DEFAULT 0,
        poked REAL NOT NULL DEFAULT 0,       -- when a file, a webhook or an approval made it due
        message TEXT NOT NULL DEFAULT '',    -- what came with that
        seen TEXT NOT NULL DEFAULT '{}',     -- a hash of each observation
        errands TEXT NOT NULL DEFAULT '{}'   -- for each step: its request, its change, and until when it is held back
    )
    """,
    "ALTER TABLE standings ADD COLUMN file TEXT NOT NULL DEFAULT ''",
]
_AS_JSON = ("seen", "errands")


@dataclass(frozen=True)
class Standing:
    began: float = 0
    result: str = ""
    failures: int = 0
    is_paused: bool = False
    resumed: float = 0
    poked: float = 0
    message: str = ""
    seen: dict[str, str] = field(default_factory=dict)
    errands: dict[str, dict[str, Any]] = field(default_factory=dict)
    file: str = ""
    """The one from which its last cycle ran."""

    @property
    def requests(self) -> list[int]:
        return [errand["request"] for errand in self.errands.values() if errand["request"]]


class Standings:
    def __init__(self, state: Path) -> None:
        self._database, self._state = Database(state / "daemons.db", _MIGRATIONS), state

    def all(self) -> dict[str, Standing]:
        return {name: _standing(row) for name, *row in self._database.read("SELECT * FROM standings")}

    def of(self, name: str) -> Standing:
        rows = self._database.read("SELECT * FROM standings WHERE name = ?", name)
        return _standing(rows[0][1:]) if rows else Standing()

    def set(self, name: str, **values: object) -> None:
        stored = [json.dumps(value) if key in _AS_JSON else value for key, value in values.items()]
        self._database.write(
            f"INSERT INTO standings (name, {', '.join(values)}) VALUES (?{', ?' * len(values)}) "
            f"ON CONFLICT DO UPDATE SET {', '.join(f'{key} = excluded.{key}' for key in values)}",
            name,
            *stored,
        )
        with contextlib.suppress(OSError):
            (self._state / BELL).touch()

    def add_message(self, name: str, label: str, text: str, most: int) -> bool:
        """Below those that its next cycle has yet to see. False if they would then be too long together."""
        with self._database.transaction() as database:
            database.execute("INSERT OR IGNORE INTO standings (name) VALUES (?)", (name,))
            added = database.execute(
                "UPDATE standings SET poked = ?, message = iif(message = '', ?, message) || char(10) || ? "
                "WHERE name = ? AND length(message) <= ? RETURNING 1",
                (time.time(), label, text, name, most - len(text)),
            ).fetchall()
        with contextlib.suppress(OSError):
            (self._state / BELL).touch()
        return bool(added)

    def begin(self, name: str, file: Path) -> Standing:
        """As it stood. A poke that comes from now on makes another cycle."""
        before = self.of(name)
        self._database.write(
            "UPDATE standings SET poked = 0, message = '' WHERE name = ? AND poked = ?", name, before.poked
        )
        self.set(name, began=time.time(), result="", file=str(file))
        return before

    def lock_of(self, name: str) -> Path:
        return self._state / "daemons" / f"{name}.lock"


def _standing(row: list[Any]) -> Standing:
    *plain, seen, errands, file = row
    return Standing(*[*plain, json.loads(seen), json.loads(errands), file])


def errand_key(role: str, line: str, folder: Path | str) -> str:
    return f"{role}\n{line}\n{folder}"


@contextlib.contextmanager
def holding(lock: Path) -> Iterator[None]:
    """Raises BlockingIOError if another process has it. It tries for a moment, since `is_held` takes it too."""
    lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with lock.open("a") as file:
        for tries_left in reversed(range(10)):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not tries_left:
                    raise
                time.sleep(0.03)
        yield


def is_held(lock: Path) -> bool:
    try:
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
