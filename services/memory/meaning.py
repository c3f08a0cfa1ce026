"""Search by meaning: sqlite-vec scans one bit a dimension, and the nearest are scored again from a byte each."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import apsw
import numpy as np
import sqlite_vec

from dwim.services.memory import adapter
from dwim.services.memory.adapter import Sort
from dwim.services.memory.book import AMONG, JOINED, Book
from dwim.services.memory.entry import ANYTHING, Scope
from dwim.services.models.encoder import Encoder, Vector

RESCORED, _RESCORED_ONE_IN = 800, 330
"""So many at least; of a large book, that share."""
_SAMPLED = 61
"""One vector in so many is also in `sample`, which tells how far out the nearest reach."""
_MOST_FROM_A_SCAN = 4096
"""sqlite-vec's own limit."""
_BATCH, _LONGEST_EMBEDDED = 64, 600


def embedded_text(text: str, gloss: str) -> str:
    return f"{gloss[:_LONGEST_EMBEDDED]}. {text[:_LONGEST_EMBEDDED]}" if gloss else text[: 2 * _LONGEST_EMBEDDED]


def of_memory(encoder: Encoder, kind: str, text: str, gloss: str) -> Vector:
    sort = Sort.COMMAND if kind in ("command", "lesson") else Sort.NOTE
    return adapter.embed(encoder, embedded_text(text, gloss), sort)


def of_question(encoder: Encoder, text: str) -> Vector:
    return adapter.embed(encoder, text, Sort.QUESTION)


def is_embedded_by(book: Book, encoder: Encoder) -> bool:
    return book.fact("encoder") == adapter.identity(encoder)


def catch_up(book: Book, encoder: Encoder, until: float, pulse: Callable[[], None]) -> int:
    """Embeds what is new, notes first, up to that time by the monotonic clock. Returns how many still wait."""
    if not is_embedded_by(book, encoder):
        start_over(book, adapter.identity(encoder), encoder.embed("").size)
    query = (
        "SELECT id, kind, text, gloss FROM unembedded JOIN memories ON id = memory ORDER BY urgent DESC, memory DESC"
    )
    while time.monotonic() < until and (rows := book.database.read(f"{query} LIMIT ?", _BATCH)):
        pulse()
        in_time = (row for row in rows if time.monotonic() < until)
        made = [(number, of_memory(encoder, *memory)) for number, *memory in in_time]
        if not store(book, adapter.identity(encoder), made):
            break
    return book.count("unembedded")


def start_over(book: Book, identity: str, dimensions: int) -> None:
    with book.database.transaction() as connection:
        if _identity(connection) == identity:
            return
        _load(connection)
        for table in ("bits", "sample"):
            connection.execute(f"DROP TABLE IF EXISTS {table}")
            connection.execute(f"CREATE VIRTUAL TABLE {table} USING vec0(vector bit[{-(-dimensions // 8) * 8}])")
        connection.execute("DELETE FROM embeddings; REPLACE INTO unembedded SELECT id, kind != 'command' FROM memories")
        connection.execute("REPLACE INTO about VALUES ('encoder', ?)", (identity,))


def store(book: Book, identity: str, vectors: Iterable[tuple[int, Vector]]) -> bool:
    """False if the book has gone over to another encoder meanwhile."""
    with book.database.transaction() as connection:
        if _identity(connection) != identity:
            return False
        _load(connection)
        for number, vector in vectors:
            connection.execute("DELETE FROM unembedded WHERE memory = ?", (number,))
            if connection.changes():  # or it has been forgotten, or another dwim was quicker
                scaled = np.round(vector * (127 / np.abs(vector).max())).astype(np.int8)
                connection.execute("INSERT INTO embeddings VALUES (?, ?)", (number, scaled.tobytes()))
                for table in ("bits", "sample")[: 1 + (number % _SAMPLED == 0)]:
                    insert = f"INSERT INTO {table} (rowid, vector) VALUES (?, vec_bit(?))"
                    connection.execute(insert, (number, _bits(vector)))
    return True


def remove_bits(connection: apsw.Connection, rows: Sequence[Any]) -> None:
    _load(connection)
    for table in ("bits", "sample"):
        connection.executemany(f"DELETE FROM {table} WHERE rowid = ?", rows)


def nearest(book: Book, query: Vector, scope: Scope, most: int) -> dict[int, float]:
    return likeness(book, query, _worth_scoring(book, query, scope), most)


def _worth_scoring(book: Book, query: Vector, scope: Scope) -> list[int]:
    if scope == ANYTHING:
        return _scan(book, query) if book.highest() > 2 * RESCORED else book.numbers("1")
    condition, values = scope.condition()
    inside = f"SELECT DISTINCT memory FROM {JOINED} WHERE {condition}"
    if len(few := book.database.read(f"{inside} LIMIT ?", *values, 2 * RESCORED)) < 2 * RESCORED:
        return [row[0] for row in few]
    # Listing all of a wide scope costs more than a scan, and most of the nearest are in it anyway.
    kept = book.database.read(f"{inside} AND memory {AMONG}", *values, json.dumps(_scan(book, query)))
    return [row[0] for row in kept] if len(kept) > RESCORED / 4 else _scan(book, query, inside, values)


def likeness(book: Book, query: Vector, numbers: Sequence[int], most: int | None = None) -> dict[int, float]:
    """The cosine of each that is embedded, the highest first."""
    select = f"SELECT memory, vector FROM embeddings WHERE memory {AMONG}"
    rows = book.database.read(f"{select} AND length(vector) = ?", json.dumps(numbers), query.size)
    vectors = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(-1, query.size).astype(np.float32)
    cosines = np.einsum("ij,j->i", vectors, query) / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return {rows[place][0]: float(cosines[place]) for place in np.argsort(-cosines)[:most]}


def _scan(book: Book, query: Vector, inside: str = "", values: Sequence[object] = ()) -> list[int]:
    """sqlite-vec's cost grows with k, unless a limit of distance leaves it few to choose from."""
    near = "SELECT rowid, distance FROM {} WHERE vector MATCH vec_bit(?) AND k = ?"
    within = f" AND rowid IN ({inside})" * bool(inside)
    with book.database.connected() as connection:
        _load(connection)
    wanted = min(max(RESCORED, book.highest() // _RESCORED_ONE_IN), _MOST_FROM_A_SCAN)
    sampled = book.database.read(near.format("sample") + within, _bits(query), wanted // _SAMPLED, *values)
    reach = sampled[-1][1] if len(sampled) == wanted // _SAMPLED else query.size
    scan = f"{near.format('bits')} AND distance <= ?{within}"
    return [
        row[0]
        for row in book.database.read(scan, _bits(query), min(wanted * 5 // 4, _MOST_FROM_A_SCAN), reach, *values)
    ]


def _bits(vector: Vector) -> bytes:
    return np.packbits(vector > 0).tobytes()


def _identity(connection: apsw.Connection) -> Any:
    return connection.execute("SELECT value FROM about WHERE key = 'encoder'").get


def _load(connection: apsw.Connection) -> None:
    if not connection.execute("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'").get:
        connection.enable_load_extension(True)
        connection.load_extension(sqlite_vec.loadable_path())
        connection.enable_load_extension(False)
