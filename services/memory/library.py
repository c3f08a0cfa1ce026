"""All the books: which one a folder belongs to, and what is done about one that is damaged."""

import contextlib
import hashlib
import os
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import apsw

from dwim.services.database import BUSY_SECONDS
from dwim.services.failure import Failed, Failure
from dwim.services.memory.book import Book
from dwim.services.memory.entry import ANYTHING, Entry, Scope
from dwim.services.system.checkout import checkout_of

GENERAL = "general"
SET_ASIDE = ".damaged-"
Value = TypeVar("Value")


class Library:
    """A book is opened for each use, so one that is copied in or moved away counts at once."""

    def __init__(self, folder: Path, home: Path) -> None:
        self.folder, self._home = folder, home
        self._troubles: list[Failure] = []

    def troubles(self) -> list[Failure]:
        """With the books that were passed over or set aside since the last call."""
        found, self._troubles = self._troubles, []
        return list(dict.fromkeys(found))

    def name_for(self, folder: Path) -> str:
        if not (checkout := checkout_of(folder, self._home)):
            return GENERAL
        name = re.sub(r"[^\w.-]+", "-", checkout.project.name, flags=re.ASCII).strip(".")[:60]
        return f"{name}-{hashlib.sha256(os.fsencode(checkout.project)).hexdigest()[:6]}"

    def path_of(self, name: str) -> Path:
        return self.folder / f"{name}.db"

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.db") if path.is_file())

    def near(self, folder: Path) -> list[str]:
        """This project's books. One from another machine or path is known by the project's name."""
        own = project_of(self.name_for(folder))
        return [name for name in self.names() if project_of(name) == own]

    def use(self, name: str, work: Callable[[Book], Value], patience: float = BUSY_SECONDS) -> Value:
        """A damaged book is set aside, and the work is done on a new one."""
        path = self.path_of(name)
        inode = _inode(path)
        try:
            return work(Book(path, patience))
        except Failed as error:
            if not isinstance(error.__cause__, apsw.CorruptError | apsw.NotADBError):
                raise
        if inode == _inode(path):  # or another dwim has just done it
            self._set_aside(path)
        return work(Book(path, patience))

    def gather(
        self, work: Callable[[Book], Iterable[Value]], names: Iterable[str] | None = None, patience: float = 2
    ) -> list[Value]:
        """From every book that can be read. Raises if there are some, and none can."""
        found: list[Value] = []
        failures, wanted = list[Failed](), self.names() if names is None else list(names)
        for name in wanted:
            try:
                found += self.use(name, lambda book: list(work(book)) if book.path.exists() else [], patience)
            except Failed as error:
                if not error.failure.code.startswith(("database", "newer_format", "disk_full")):
                    raise
                failures.append(error)
        if failures and len(failures) == len(wanted):
            raise failures[0]
        self._troubles += [error.failure for error in failures]
        return found

    def latest(self, most: int, scope: Scope = ANYTHING, names: Iterable[str] | None = None) -> list[Entry]:
        found = self.gather(lambda book: book.latest(most, scope), names)
        return sorted(found, key=lambda entry: -entry.time)[:most]

    def entry(self, identifier: str) -> Entry:
        name, _, number = identifier.rpartition(":")
        is_an_id = name in self.names() and number.isdecimal() and len(number) < 18
        if is_an_id and (found := self.use(name, lambda book: book.entries([int(number)]))):
            return found[0]
        raise Failed("not_found", f"There is no memory {identifier}. `dwim memory recall --json` gives their ids.")

    def _set_aside(self, path: Path) -> None:
        aside = path.with_name(f"{path.name}{SET_ASIDE}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
        for suffix in ("-journal", ""):
            with contextlib.suppress(FileNotFoundError):
                os.rename(f"{path}{suffix}", f"{aside}{suffix}")
        message = f"A file of memories was damaged, and is set aside as {aside}. sqlite3's .recover may save it."
        self._troubles.append(Failure("memory_damaged", "system", message))


def project_of(name: str) -> str:
    return re.sub(r"-[0-9a-f]{6}\b.*", "", name)


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
