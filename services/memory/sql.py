"""`query_memory`: one SELECT over all the books. SQLite's authorizer refuses anything else."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import apsw

from dwim.services.failure import Failed
from dwim.services.memory.book import JOINED, MIGRATIONS, USE
from dwim.services.memory.library import Library

SECONDS, MOST_ROWS, MOST_BYTES, LONGEST_VALUE = 2, 1000, 4 << 20, 100_000
_VIEWS = {
    "memories": "SELECT {name} || ':' || id AS id, {name} AS book, kind, text, pinned, gloss FROM {schema}.memories",
    "history": f"SELECT {{name}} || ':' || id AS id, {{name}} AS book, kind, text, pinned, {', '.join(USE)} FROM "
    + JOINED.replace("uses", "{schema}.uses").replace("memories", "{schema}.memories"),
}
_READING = (apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION, apsw.SQLITE_RECURSIVE)
_ADVICE = f"The view `history` has id, book, kind, text, pinned, {', '.join(USE)}; `memories` has each text once."


class Answer(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str


def query(library: Library, sql: str, pulse: Callable[[], None]) -> Answer:
    connection, note = _joined(library)
    deadline, stopped = time.monotonic() + SECONDS, list[Failed]()

    def is_over() -> bool:
        try:
            pulse()
        except Failed as error:
            stopped.append(error)
        return bool(stopped) or time.monotonic() > deadline

    connection.limit(apsw.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
    connection.limit(apsw.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 500)
    connection.set_progress_handler(is_over, 100)
    connection.authorizer = _authorize
    try:
        columns, rows, is_cut = _run(connection, sql)
    except (apsw.AuthError, apsw.ReadOnlyError) as error:
        raise Failed("read_only", "Memory can only be read this way. Give one SELECT.", "denied") from error
    except apsw.InterruptError as error:
        message = f"The query was stopped after {SECONDS} seconds. Narrow it with WHERE or LIMIT."
        raise (stopped[0] if stopped else Failed("limit_reached", message)) from error
    except (apsw.Error, ValueError) as error:
        raise Failed("bad_query", f"SQLite says: {error}. {_ADVICE}") from error
    finally:
        connection.close(True)
    cut = f"These are only the first {len(rows):,} rows. Narrow it, or go on with OFFSET." * is_cut
    return Answer(columns, rows, " ".join(filter(None, (cut, note))))


def _run(connection: apsw.Connection, sql: str) -> tuple[list[str], list[list[Any]], bool]:
    columns: list[str] = []

    def begin(cursor: apsw.Cursor, *_: object) -> bool:
        if columns and cursor.get_description():
            raise Failed("bad_query", "That is more than one statement. Give one SELECT.")
        for name, _kind in cursor.get_description():
            columns.append(f"{name}:{len(columns) + 1}" if name in columns else name)
        return True

    connection.exec_trace, rows, size = begin, list[list[Any]](), 0
    for row in connection.execute(sql):
        if len(rows) == MOST_ROWS or size > MOST_BYTES:
            return columns, rows, True
        rows.append([_plain(value) for value in row])
        size += sum(len(str(value)) for value in row)
    if not columns:
        raise Failed("bad_query", f"Give one SELECT. {_ADVICE}")
    return columns, rows, False


def _plain(value: object) -> object:
    """What JSON can hold."""
    return value.hex() if isinstance(value, bytes) else str(value) if value in (float("inf"), float("-inf")) else value


def _authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
    is_description = action == apsw.SQLITE_PRAGMA and first in ("table_info", "data_version")
    return apsw.SQLITE_OK if is_description or (action in _READING and second != "load_extension") else apsw.SQLITE_DENY


def _joined(library: Library) -> tuple[apsw.Connection, str]:
    """The main database is an empty book, so that the views have their columns before anything is remembered."""
    connection = apsw.Connection(":memory:", apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI)
    connection.set_busy_timeout(SECONDS * 1000)
    connection.execute(";".join(MIGRATIONS))
    paths = library.gather(lambda book: [book.path] * bool(book.latest(1)))
    paths.sort(key=lambda path: -path.stat().st_mtime)
    most = connection.limit(apsw.SQLITE_LIMIT_ATTACHED)
    schemas = {"main": "''"}
    for number, path in enumerate(paths[:most]):
        connection.execute(f"ATTACH ? AS book{number}", (f"{path.as_uri()}?mode=ro",))
        schemas[f"book{number}"] = apsw.format_sql_value(path.stem)
    for view, select in _VIEWS.items():
        parts = (select.format(name=name, schema=schema) for schema, name in schemas.items())
        connection.execute(f"CREATE TEMP VIEW {view} AS {' UNION ALL '.join(parts)}")
    connection.execute("CREATE TEMP VIEW uses AS SELECT id AS memory, " + ", ".join(USE) + " FROM history")
    return connection, f"It covers the {most} projects that were used last." * (len(paths) > most)
