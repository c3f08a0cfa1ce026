"""Brings memories in: from an export, from the history of bash, zsh or fish, and from atuin."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import apsw

from dwim.services.capability.context import Caller
from dwim.services.config.folders import xdg_folder
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.memory import erasing
from dwim.services.memory.book import Book
from dwim.services.memory.entry import LONGEST_TEXT, Entry, storable
from dwim.services.memory.library import GENERAL, Library, project_of
from dwim.services.terminal import shell_history

LARGEST_HISTORY = 200 << 20
_BATCH = 500
_SAME_RUN_SECONDS = 2


def sources(env: Mapping[str, str]) -> list[Path]:
    """atuin's first, since it knows the most about each command."""
    atuin = xdg_folder(env, "DATA") / "atuin/history.db"
    return [atuin] * atuin.is_file() + shell_history.files(env)


def read(source: Path) -> Iterator[Entry]:
    with source.open("rb") as file:
        start = file.read(4096)
    if start.startswith(b"SQLite format 3"):
        return _atuin(source)
    if source.suffix.lower() in (".yaml", ".yml") or start.lower().lstrip(b"\xef\xbb\xbf-\r\n ").startswith(
        b"version:"
    ):
        from dwim.services.memory import portable

        return portable.read(source)
    if "hist" not in source.name.lower() and not re.search(rb"(?m)^(?:#\d{9}|: \d{9}|- cmd: )", start):
        advice = 'If it is a list of commands, give it a name with "history" in it.'
        raise Failed("bad_import", f"{source} looks like neither a shell's history nor an export. {advice}")
    if source.stat().st_size > LARGEST_HISTORY:
        raise Failed("too_large", f"{source} is over {LARGEST_HISTORY >> 20} MB. Import its end: tail -c 100M")
    lines = shell_history.entries(source, LARGEST_HISTORY)
    return (Entry("command", line.text, line.time, seconds=line.seconds) for line in lines)


def count(source: Path, caller: Caller) -> int:
    """It raises at the first fault, so a bad file is refused before any of it is taken in."""
    total = 0
    for _ in read(source):
        caller.pulse()
        total += 1
    return total


def take_in(library: Library, source: Path, caller: Caller) -> int:
    """Returns how many were new. It can be stopped, and run again."""
    is_forgotten, added = erasing.buried(library), 0
    name_for = cache(lambda folder: library.name_for(Path(folder)) if folder else GENERAL)
    by_project = {project_of(name): name for name in library.names()} | {name: name for name in library.names()}
    entries = (_clean(e, caller.env) for e in read(source) if e.book or not is_forgotten(e.text))
    while batch := list(itertools.islice(entries, _BATCH)):
        caller.pulse()
        books: dict[str, list[Entry]] = {}
        for entry in _unknown(library, batch):
            books.setdefault(by_project.get(entry.book, entry.book) or name_for(entry.folder), []).append(entry)
        added += sum(library.use(name, lambda book: book.add(books[book.name])) for name in books)  # noqa: B023
    return added


def unread(library: Library, env: Mapping[str, str]) -> list[Path]:
    """The histories that have never been imported. Later lines come in as they are typed."""
    return [path for path in sources(env) if not library.use(GENERAL, lambda book: book.fact(_mark(path)))]  # noqa: B023


def take_in_once(library: Library, caller: Caller) -> None:
    for source in unread(library, caller.env):
        try:
            take_in(library, source, caller)
        except Failed as error:
            if error.failure.category != "input":
                raise
        except PermissionError:
            pass
        library.use(GENERAL, lambda book: book.set_fact(_mark(source), "yes"))  # noqa: B023


def _mark(source: Path) -> str:
    return storable(f"imported {source}")


def _unknown(library: Library, batch: list[Entry]) -> list[Entry]:
    """The hosted shell, atuin and dwim may each have written down the same run."""

    def known(book: Book) -> Iterable[Entry]:
        query = "SELECT 1 FROM memories JOIN uses ON memory = id WHERE text = ?1 AND kind = 'command' "
        query += "AND (?2 = 0 OR time BETWEEN ?2 - ?3 AND ?2 + ?3) LIMIT 1"
        with book.database.connected() as connection:
            return [
                e for e in batch if not e.book and connection.execute(query, (e.text, e.time, _SAME_RUN_SECONDS)).get
            ]

    there = set(library.gather(known))
    return [entry for entry in batch if entry not in there]


def _clean(entry: Entry, env: Mapping[str, str]) -> Entry:
    texts = (entry.text.strip(), entry.output, entry.error)
    text, output, error = (each and redact(storable(each[:LONGEST_TEXT]), env) for each in texts)
    return replace(entry, text=text, output=output, error=error)


def _atuin(source: Path) -> Iterator[Entry]:
    """Times are in nanoseconds, and -1 stands for unknown."""
    try:
        connection = apsw.Connection(str(source), apsw.SQLITE_OPEN_READONLY)
        connection.set_busy_timeout(2000)
        kept = "deleted_at IS NULL" if _has_deletions(connection) else "1"
        query = f"SELECT command, timestamp, cwd, exit, duration FROM history WHERE {kept} ORDER BY timestamp"
        for command, when, folder, status, took in connection.execute(query):
            if command.strip() and not command.startswith(" "):
                entry = Entry("command", command, round(when / 1e9, 3), folder=folder * (folder[:1] == "/"))
                yield replace(entry, status=status if status >= 0 else None, seconds=took / 1e9 if took >= 0 else None)
    except apsw.Error as error:
        advice = "To bring in a .db of dwim's, copy it into the memory folder."
        raise Failed("bad_import", f"{source} cannot be read as atuin's history ({error}). {advice}") from error


def _has_deletions(connection: apsw.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM pragma_table_info('history') WHERE name = 'deleted_at'").get)
