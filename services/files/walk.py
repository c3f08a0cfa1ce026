"""Walks folders for a selector. Links are never followed, and what cannot be read is counted."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

from dwim.services.files.matching import Item, Named, Test, compile_exclusion, compile_selector, compile_sieve, size_of
from dwim.services.files.selector import Selector

REPORT_SECONDS = 0.15
GLIMPSE = 30
_NEVER_ENTERED = {"/proc", "/sys", "/dev"}

Row = TypeVar("Row")


class Entry(NamedTuple):
    path: str
    type: str
    size: int
    modified: float


@dataclass
class Found(Generic[Row]):
    """The answer so far. `total` and `size` count every match, also those past the rows that are kept."""

    rows: list[Row] = field(default_factory=list)
    total: int = 0
    size: int = 0
    scanned: int = 0
    unreadable: int = 0
    first_unreadable: str = ""
    hidden: int = 0
    """Hidden matches, and hidden folders, that were passed over."""
    _reported: float = field(default_factory=time.monotonic)

    def due(self) -> bool:
        """Whether it is time to show progress."""
        if time.monotonic() - self._reported < REPORT_SECONDS:
            return False
        self._reported = time.monotonic()
        return True

    def listing(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                items = list(entries)
        except OSError:
            self.cannot_read(folder)
            return []
        self.scanned += len(items)
        return items

    def cannot_read(self, path: str) -> None:
        self.unreadable += 1
        self.first_unreadable = self.first_unreadable or path


def walk(selector: Selector, found: Found[Any], whole: bool = False) -> Iterator[Item | None]:
    """Yields each match, and None now and then so that progress can be shown.

    With `whole`, a folder that matches is not entered, since a verb will take it with all that it holds.
    """
    matches, sift = compile_selector(selector), compile_sieve(selector)
    # "Folders not owned by root" is about each folder. "Not in build" or "not named x" is about all below it too.
    exceptions = [
        replace(e, type=e.type or ("folder" if selector.type == "folder" and not e.names else None))
        for e in selector.exclude
        if not e.limit
    ]
    exclusions = [compile_exclusion(exception) for exception in exceptions]
    pruning = [test for test, e in zip(exclusions, exceptions, strict=True) if e.paths or e.where or e.names]
    hidden = selector.hidden or ("include" if any(name.startswith(".") for name in selector.names) else "skip")
    unconditional = selector.where or not replace(selector, exclude=(), hidden=None, limit=None).narrows
    for named in (Named(str(path)) for path in selector.paths):
        if (unconditional or matches(named)) and not any(excluded(named) for excluded in exclusions):
            yield from _without(named, exclusions) if whole else (named,)
    roots = [str(root) for root in selector.where]
    if not selector.depth and hidden != "skip":
        roots = [root for root in roots if not root.startswith(tuple(f"{other}/" for other in roots))]
    pending = [(root, 1) for root in reversed(roots)]
    while pending:
        folder, level = pending.pop()
        items = sift(found.listing(folder))
        deeper = not selector.depth or level < selector.depth
        for item in items:
            try:
                if pruning and any(excluded(item) for excluded in pruning):
                    continue
                enter = deeper and item.is_dir(follow_symlinks=False) and item.name != ".git"
                if hidden == "skip" and item.name.startswith("."):
                    found.hidden += bool(enter or (item.name != ".git" and matches(item)))
                    continue
                if (
                    matches(item)
                    and not (whole and item.name == ".git")
                    and not (exclusions and any(excluded(item) for excluded in exclusions))
                ):
                    yield from _without(item, exclusions) if whole else (item,)
                    enter = enter and not whole
                if enter and item.path not in _NEVER_ENTERED and item.path not in roots:
                    pending.append((item.path, level + 1))
            except FileNotFoundError:
                continue
            except OSError:
                found.cannot_read(item.path)
        yield None


def _without(item: Item, exclusions: list[Test]) -> list[Item]:
    """A folder as one piece, unless something in it is excepted: then the largest pieces around that."""
    if not exclusions or not item.is_dir(follow_symlinks=False):
        return [item]
    with os.scandir(item.path) as listing:
        inside: list[Item] = list(listing)
    kept = (inner for inner in inside if not any(excluded(inner) for excluded in exclusions))
    pieces = [piece for inner in kept for piece in _without(inner, exclusions)]
    return [item] if pieces == inside else pieces


_ORDERS: dict[str | None, Callable[[Entry], Any]] = {
    "largest": lambda entry: (-entry.size, entry.path),
    "smallest": lambda entry: (entry.size, entry.path),
    "newest": lambda entry: (-entry.modified, entry.path),
    "oldest": lambda entry: (entry.modified, entry.path),
}


def scan(selector: Selector, keep: int, whole: bool) -> Iterator[Found[Entry]]:
    found: Found[Entry] = Found()
    key = _ORDERS.get(selector.order, lambda entry: entry.path.casefold())
    sized = selector.order in ("largest", "smallest") or selector.min_size or selector.max_size
    keep = min(keep, selector.limit or keep)
    spared = [exception for exception in selector.exclude if exception.limit]  # "except the newest 3"

    def trim() -> None:
        found.rows.sort(key=key)
        if not spared:
            del found.rows[keep:]

    for item in walk(selector, found, whole):
        if item is None:
            if found.due():
                trim()
                yield replace(found, rows=found.rows[:GLIMPSE])
            continue
        try:
            status = item.stat(follow_symlinks=False)
            kind = "folder" if item.is_dir(follow_symlinks=False) else "link" if item.is_symlink() else "file"
            size = status.st_size if kind != "folder" else size_of(item) if sized else 0
        except OSError:
            found.cannot_read(item.path)
            continue
        found.total += 1
        found.size += size
        found.rows.append(Entry(item.path, kind, size, status.st_mtime))
        if len(found.rows) > 2 * keep + 1000 and not spared:
            trim()
    for exception in spared:
        eligible = compile_selector(exception)
        ranked = sorted(found.rows, key=_ORDERS.get(exception.order, key))
        for entry in itertools.islice((row for row in ranked if eligible(Named(row.path))), exception.limit):
            found.rows.remove(entry)
            found.total, found.size = found.total - 1, found.size - entry.size
    trim()
    yield replace(found, rows=found.rows[:keep])
