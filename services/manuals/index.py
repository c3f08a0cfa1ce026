"""A full-text index of every example and option.

It is built in memory and renamed into place, so it is never written where it is read: processes need no
lock, and a cache that cannot be written costs one build for each process.
"""

import hashlib
import os
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from dwim.services.capability.context import Caller, Progress
from dwim.services.manuals import man, options, tldr
from dwim.services.manuals.text import clean

VERSION = 1
FILE = "manuals.sqlite"
MAX_OPTIONS = 300  # of one page
MAX_PAGE_BYTES = 200 << 10

_SCHEMA = """
CREATE VIRTUAL TABLE entries USING fts5(
    name, summary, description, template, source UNINDEXED, platform UNINDEXED, position UNINDEXED,
    program UNINDEXED, tokenize = 'porter unicode61'
);
CREATE TABLE built (stamp TEXT);
"""
_lock = threading.Lock()
_unsaved: dict[str, bytes] = {}


class Entry(NamedTuple):
    name: str
    summary: str
    description: str
    template: str
    source: str
    platform: str  # a tldr platform, or `man`
    position: int  # on its page
    program: str  # what must be installed


class Index:
    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection
        self.size: int = connection.execute("SELECT max(rowid) FROM entries").get or 0

    def matching(self, words: tuple[str, ...], columns: str = "name summary description template") -> set[int]:
        """The entries that hold any form of any of the words."""
        query = f"{{{columns}}}: ({_any(words)})"
        return {row for (row,) in self._connection.execute("SELECT rowid FROM entries(?)", (query,))}

    def best(self, words: tuple[str, ...], limit: int) -> dict[int, Entry]:
        sql = "SELECT rowid FROM entries(?) ORDER BY bm25(entries, 2, 1, 2, 0.5) LIMIT ?"
        rows = self._connection.execute(f"SELECT rowid, * FROM entries WHERE rowid IN ({sql})", (_any(words), limit))
        return {row[0]: Entry(*row[1:]) for row in rows}


@contextmanager
def opened(caller: Caller, archive: Path, cache: Path) -> Iterator[Index]:
    sections = man.folders(caller)
    stamp = _stamp([archive, *sections])
    with _lock:
        connection = _saved(cache / FILE, stamp)
        if connection is None:
            image = _unsaved.pop(stamp, None) or _build(caller, archive, sections, stamp)
            _unsaved.clear()
            if not _save(image, cache):
                _unsaved[stamp] = image
            connection = apsw.Connection(":memory:")
            connection.deserialize("main", image)
    try:
        yield Index(connection)
    finally:
        connection.close()


def discard(cache: Path) -> None:
    with suppress(OSError):
        (cache / FILE).unlink()


def _any(words: tuple[str, ...]) -> str:
    return " OR ".join('"' + word.replace('"', "") + '"' for word in words)


def _stamp(paths: list[Path]) -> str:
    """Installing or removing a page changes its folder's time."""
    facts: list[object] = [VERSION]
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            facts.append((str(path), status.st_size, status.st_mtime_ns))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _saved(path: Path, stamp: str) -> apsw.Connection | None:
    with suppress(apsw.Error, UnicodeError):
        connection = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
        if connection.execute("SELECT stamp FROM built").get == stamp:
            return connection
    return None


def _save(image: bytes, cache: Path) -> bool:
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        for draft in cache.glob(f"{FILE}.*"):  # left by a process that was killed
            with suppress(OSError):
                if draft.stat().st_mtime < time.time() - 3600:
                    draft.unlink()
        descriptor, name = tempfile.mkstemp(prefix=f"{FILE}.", dir=cache)
        try:
            with open(descriptor, "wb") as stream:
                stream.write(image)
            os.replace(name, cache / FILE)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError:
        return False
    return True


def _build(caller: Caller, archive: Path, sections: list[Path], stamp: str) -> bytes:
    caller.report(Progress("Indexing the manuals, once"))
    connection = apsw.Connection(":memory:")
    connection.execute(_SCHEMA)
    with connection:
        for entries in (_examples(caller, archive), _man_entries(caller, sections)):
            connection.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entries)
        connection.execute("INSERT INTO built VALUES (?)", (stamp,))
    return connection.serialize("main") or b""


def _examples(caller: Caller, archive: Path) -> Iterator[Entry]:
    for page in tldr.pages(archive) if os.path.exists(archive) else ():
        caller.pulse()
        for position, example in enumerate(page.examples):
            command = tldr.spelled(example.command)
            # The rest are keys to press inside the program, a pointer to another page, or a lesson in variables.
            if page.name.split()[0] in command and not re.search(r"^<|^tldr (?![-{])|\$\{\{", command):
                said, source = tldr.prose(example.description), f"tldr {page.name}"
                yield Entry(page.name, page.summary, said, command, source, page.platform, position, page.program)


def _man_entries(caller: Caller, sections: list[Path]) -> Iterator[Entry]:
    files = man.files(sections)
    for name in man.worth_listing([name for name in files if re.fullmatch(r"\w[\w.+-]*", name)]):
        caller.pulse()
        if not (page := man.read(name, files[name], MAX_PAGE_BYTES)):
            continue
        operands = "".join(f" {{{{{'' if needed else '?'}{word}}}}}" for word, needed in options.operands(page.usage))
        whole = Entry(page.name, "", page.summary, page.name + operands, f"man {name}", "man", 0, page.name.split()[0])
        yield whole
        flagged = {option.meaning: option for option in options.listed(page.paragraphs) if _offerable(option)}
        for option in list(flagged.values())[:MAX_OPTIONS]:
            flag = option.flags[0]
            argument = option.joint + "{{" + option.argument + "}}" if option.argument else ""
            template = clean(f"{page.name} {flag}{argument}{operands}")
            yield whole._replace(summary=page.summary, description=option.meaning, template=template, position=1)


def _offerable(option: options.Option) -> bool:
    return bool(re.fullmatch(r"-[\w.+-]+", option.flags[0])) and not re.search("-help|-usage", " ".join(option.flags))
