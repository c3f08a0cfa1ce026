"""One project's memory: a single SQLite file. docs/memory.md describes its tables."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import apsw

from dwim.services.database import BUSY_SECONDS, Database
from dwim.services.memory.entry import ANYTHING, TYPED, Entry, Scope
from dwim.services.memory.gloss import gloss_of

TOKENIZE = "tokenize = 'porter unicode61'"
MIGRATIONS = [
    f"""
    CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE memories (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        text TEXT NOT NULL,
        pinned INTEGER NOT NULL,
        gloss TEXT NOT NULL,
        UNIQUE (text, kind)
    );
    CREATE INDEX memories_by_kind ON memories (kind);
    CREATE INDEX pinned_memories ON memories (pinned) WHERE pinned;
    CREATE TABLE uses (
        memory INTEGER NOT NULL,
        time REAL NOT NULL,
        session TEXT NOT NULL,
        principal TEXT NOT NULL,
        folder TEXT NOT NULL,
        branch TEXT NOT NULL,
        status INTEGER,
        seconds REAL,
        output TEXT NOT NULL,
        error TEXT NOT NULL,
        intent TEXT NOT NULL
    );
    CREATE UNIQUE INDEX uses_by_memory ON uses (memory, time, session);
    CREATE INDEX uses_by_time ON uses (time);
    CREATE INDEX uses_by_session ON uses (session, time);
    CREATE INDEX uses_by_error ON uses (error, time) WHERE error != '';
    CREATE VIRTUAL TABLE words USING fts5(text, gloss, output, content = '', contentless_delete = 1, {TOKENIZE});
    CREATE TABLE embeddings (memory INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE unembedded (memory INTEGER PRIMARY KEY, urgent INTEGER NOT NULL);
    CREATE INDEX unembedded_in_turn ON unembedded (urgent, memory);
    CREATE TABLE sessions (id TEXT PRIMARY KEY, folder TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
    """
]
USE = ("time", "session", "principal", "folder", "branch", "status", "seconds", "output", "error", "intent")
JOINED = "uses JOIN memories ON id = memory"
AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a list as JSON."""
_ENTRY = f"kind, text, {', '.join(USE)}, id, pinned"
_QUOTING = ("output", "error", "folder", "branch")
_PAGE = 2000


class Book:
    def __init__(self, path: Path, patience: float = BUSY_SECONDS) -> None:
        self.name, self.path = path.stem, path
        self.database = Database(path, MIGRATIONS, portable=True, patience=patience)

    def add(self, entries: Iterable[Entry], mark: str = "") -> int:
        """Returns how many were new. They are on the disk by then. With a mark, `unmerge` can take them out again."""
        added, touched = [], set[int]()
        with self.database.transaction(durable=True) as connection:
            for entry in entries:
                touched.add(number := _number_of(connection, entry) or _new_memory(connection, entry))
                values = (number, *(getattr(entry, name) for name in USE))
                connection.execute(f"INSERT OR IGNORE INTO uses VALUES (?{', ?' * len(USE)})", values)
                added += [(number, entry.time, entry.session)] * connection.changes()
                if entry.pinned:
                    connection.execute("UPDATE memories SET pinned = 1 WHERE id = ?", (number,))
            _reindex(connection, touched)
            if mark:
                connection.execute("REPLACE INTO about VALUES (?, ?)", (mark, json.dumps(added)))
        return len(added)

    def unmerge(self, mark: str) -> None:
        """What was added under any mark that starts so."""
        lists = self.database.read("SELECT value FROM about WHERE instr(key, ?) = 1", mark)
        if added := [use for (listed,) in lists for use in json.loads(listed)]:
            with self.database.transaction(durable=True) as connection:
                connection.executemany("DELETE FROM uses WHERE memory = ? AND time = ? AND session = ?", added)
                connection.execute("DELETE FROM about WHERE instr(key, ?) = 1", (mark,))
                _drop_unused(connection, [*{number for number, _, _ in added}])

    def remove(self, numbers: Sequence[int], scope: Scope = ANYTHING) -> None:
        """Their uses within the scope; and each memory that has no other."""
        condition, values = scope.condition()
        listed = json.dumps(numbers)
        with self.database.transaction(durable=True) as connection:
            chosen = f"SELECT uses.rowid FROM {JOINED} WHERE memory {AMONG} AND {condition}"
            connection.execute(f"DELETE FROM uses WHERE rowid IN ({chosen})", (listed, *values))
            _drop_unused(connection, numbers)

    def uses(self, numbers: Sequence[int], scope: Scope) -> list[Entry]:
        condition, values = scope.condition()
        return self._entries(f"FROM {JOINED} WHERE memory {AMONG} AND {condition}", json.dumps(numbers), *values)

    def retract(self, entry: Entry) -> None:
        """That one use. With none to take back, it writes nothing."""
        if numbers := self.numbers("text = ? AND kind = ?", entry.text, entry.kind):
            self.remove(numbers, Scope(entry.time, math.nextafter(entry.time, math.inf), session=entry.session))

    def revise(self, number: int, old: str, text: str, pinned: bool) -> bool:
        """False if its text is not the old one, or another memory has the new."""
        with self.database.transaction(durable=True) as connection:
            if not (found := [entry for entry in self.entries([number]) if entry.text == old]):
                return False
            update = "UPDATE OR IGNORE memories SET text = ?, pinned = ?, gloss = ? WHERE id = ?"
            connection.execute(update, (text, pinned, gloss_of(replace(found[0], text=text)), number))
            if not connection.changes():
                return False
            if text != old:
                _unindex(connection, [(number,)])
                connection.execute("INSERT INTO unembedded VALUES (?, 1)", (number,))
                _reindex(connection, [number])
        return True

    def quoting(self, holds: Callable[..., bool]) -> list[int]:
        """The rows of `uses` that hold something in their output or their names."""
        with self.database.connected() as connection:
            connection.create_scalar_function("holds", lru_cache(1000)(holds), 1)
        query = f"SELECT rowid FROM uses WHERE {' OR '.join(f'holds({name})' for name in _QUOTING)}"
        return [row[0] for row in self.database.read(query)]

    def wipe(self, rows: Sequence[int], holds: Callable[..., bool]) -> None:
        blanks = ", ".join(f"{name} = iif(holds({name}), '', {name})" for name in _QUOTING)
        with self.database.transaction(durable=True) as connection:
            connection.create_scalar_function("holds", holds, 1)
            update = f"UPDATE uses SET {blanks} WHERE rowid {AMONG} RETURNING memory"
            numbers: set[Any] = {row[0] for row in connection.execute(update, (json.dumps(rows),))}
            _reindex(connection, numbers)

    def latest(self, most: int, scope: Scope = ANYTHING) -> list[Entry]:
        """Each use, the latest first."""
        condition, values = scope.condition()
        # Commands are most of any book, so the index of times finds the latest soonest.
        tables = "uses CROSS JOIN memories ON id = memory" if "command" in scope.kinds else JOINED
        return self._entries(
            f"FROM {tables} WHERE {condition} ORDER BY time DESC, uses.rowid DESC LIMIT ?", *values, most
        )

    def entries(self, numbers: Iterable[int], scope: Scope = ANYTHING) -> list[Entry]:
        """Each with its latest use within the scope, if it has one."""
        condition, values = scope.condition()
        latest = f"SELECT rowid FROM uses WHERE memory = id AND {condition} ORDER BY time DESC LIMIT 1"
        tables = f"memories CROSS JOIN uses ON uses.rowid = ({latest})"
        return self._entries(f"FROM {tables} WHERE id {AMONG}", *values, json.dumps([*numbers]))

    def numbers(self, condition: str, *values: object) -> list[int]:
        """Of the memories for which this holds."""
        return [row[0] for row in self.database.read(f"SELECT id FROM memories WHERE {condition}", *values)]

    def everything(self) -> Iterator[Entry]:
        """A page at a time, since a reader keeps writers waiting."""
        for start in range(0, self.database.read("SELECT coalesce(max(rowid), 0) FROM uses")[0][0], _PAGE):
            yield from self._entries(f"FROM {JOINED} WHERE uses.rowid BETWEEN ? AND ?", start + 1, start + _PAGE)

    def last_session(self, start: str, passed_over: str) -> list[tuple[float, str]]:
        """The time and id of the user's latest whose id starts so."""
        chosen = "session != '' AND session != ? AND instr(session, ?) = 1 AND principal = 'user'"
        query = f"SELECT time, session FROM uses CROSS JOIN memories ON id = memory WHERE {chosen} AND kind IN (?, ?)"
        return self.database.read(f"{query} ORDER BY time DESC LIMIT 1", passed_over, start, *TYPED)

    def folder_left_in(self, session: str) -> str:
        return "".join(row[0] for row in self.database.read("SELECT folder FROM sessions WHERE id = ?", session))

    def leave(self, session: str, folder: str) -> None:
        self.database.write("REPLACE INTO sessions VALUES (?, ?)", session, folder)

    def highest(self) -> int:
        """The highest number of a memory. It is about how many there are, and costs nothing."""
        return sum(row[0] or 0 for row in self.database.read("SELECT max(id) FROM memories"))

    def count(self, table: str) -> int:
        return sum(row[0] for row in self.database.read(f"SELECT count(*) FROM {table}"))

    def fact(self, key: str) -> str:
        return "".join(row[0] for row in self.database.read("SELECT value FROM about WHERE key = ?", key))

    def set_fact(self, key: str, value: str) -> None:
        self.database.write("REPLACE INTO about VALUES (?, ?)", key, value)

    def _entries(self, clauses: str, *values: object) -> list[Entry]:
        rows = self.database.read(f"SELECT {_ENTRY} {clauses}", *values)
        return [Entry(*row[:-2], self.name, row[-2], bool(row[-1])) for row in rows]  # type: ignore[call-arg]


def _number_of(connection: apsw.Connection, entry: Entry) -> Any:
    return connection.execute("SELECT id FROM memories WHERE text = ? AND kind = ?", (entry.text, entry.kind)).get


def _new_memory(connection: apsw.Connection, entry: Entry) -> int:
    connection.execute("INSERT INTO memories VALUES (NULL, ?, ?, 0, ?)", (entry.kind, entry.text, gloss_of(entry)))
    number = connection.last_insert_rowid()
    connection.execute("INSERT INTO unembedded VALUES (?, ?)", (number, entry.kind != "command"))
    return number


def _drop_unused(connection: apsw.Connection, numbers: Sequence[int]) -> None:
    unused = f"DELETE FROM memories WHERE id {AMONG} AND NOT EXISTS (SELECT 1 FROM uses WHERE memory = id)"
    _unindex(connection, connection.execute(f"{unused} RETURNING id", (json.dumps(numbers),)).fetchall())
    _reindex(connection, numbers)


def _unindex(connection: apsw.Connection, rows: Sequence[Any]) -> None:
    for table in ("words", "embeddings", "unembedded"):
        connection.executemany(f"DELETE FROM {table} WHERE rowid = ?", rows)
    if rows and connection.table_exists(None, "bits"):
        from dwim.services.memory.meaning import remove_bits

        remove_bits(connection, rows)


def _reindex(connection: apsw.Connection, numbers: Iterable[int]) -> None:
    """A memory is found by its own words, its gloss, its latest output and its recent errors."""
    recent = "SELECT output, error FROM uses WHERE memory = ?1 ORDER BY time DESC"
    printed = f"(SELECT output FROM ({recent} LIMIT 1)), (SELECT group_concat(DISTINCT error) FROM ({recent} LIMIT 20))"
    connection.executemany(
        "REPLACE INTO words (rowid, text, gloss, output) "
        f"SELECT id, text, gloss, concat_ws(' ', {printed}) FROM memories WHERE id = ?1",
        [(number,) for number in sorted(numbers)],
    )
