"""A selector compiled into tests of one directory entry, the cheapest first."""

import fnmatch
import grp
import mmap
import os
import pwd
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from dwim.services.failure import Failed
from dwim.services.files.kinds import extensions_of
from dwim.services.files.modes import clause_bits
from dwim.services.files.selector import Selector


class Item(Protocol):
    """What `os.DirEntry` and a path named outright have in common."""

    @property
    def name(self) -> str: ...
    @property
    def path(self) -> str: ...
    def is_symlink(self) -> bool: ...
    def is_dir(self, *, follow_symlinks: bool) -> bool: ...
    def stat(self, *, follow_symlinks: bool) -> os.stat_result: ...


class Named:
    def __init__(self, path: str) -> None:
        self.path, self.name = path, os.path.basename(path)
        self._status = os.lstat(path)

    def is_symlink(self) -> bool:
        return stat.S_ISLNK(self._status.st_mode)

    def is_dir(self, *, follow_symlinks: bool) -> bool:
        return stat.S_ISDIR(self._status.st_mode)

    def stat(self, *, follow_symlinks: bool) -> os.stat_result:
        return self._status


_SPECIAL = {"socket": stat.S_IFSOCK, "fifo": stat.S_IFIFO, "block": stat.S_IFBLK, "character": stat.S_IFCHR}

Test = Callable[[Item], object]


def compile_selector(selector: Selector) -> Test:
    tests = list(_tests(selector))

    def matches(item: Item) -> bool:
        for test in tests:  # noqa: SIM110 - three times as fast as all() here
            if not test(item):
                return False
        return True

    return matches


def compile_sieve(selector: Selector) -> Callable[[list[os.DirEntry[str]]], list[os.DirEntry[str]]]:
    """Keeps the folders, and what passes one telling test. Most entries then cost no call at all."""
    endings = tuple(f".{extension}" for kind in selector.kinds for extension in extensions_of(kind))
    if endings:
        finals = {letter for ending in endings for letter in (ending[-1], ending[-1].upper())}
        return lambda items: [
            e
            for e in items
            if (e.name[-1] in finals and e.name.lower().endswith(endings)) or e.is_dir(follow_symlinks=False)
        ]
    if selector.names:
        match = _name_pattern(selector).match
        return lambda items: [e for e in items if match(e.name) or e.is_dir(follow_symlinks=False)]
    test = next(_status_tests(selector), None)

    def sift(items: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
        try:
            return [e for e in items if e.is_dir(follow_symlinks=False) or test(e)] if test else items
        except OSError:  # the walk will meet it again, and count it
            return items

    return sift


def _name_pattern(selector: Selector) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, selector.names)), re.IGNORECASE)


def compile_exclusion(selector: Selector) -> Test:
    """Whether an entry, and everything below it, is excepted."""
    paths = {str(path) for path in selector.paths}
    places = tuple(f"{place}/" for place in selector.where)
    if not selector.narrows and selector.type in (None, "any"):
        return lambda item: item.path in paths or f"{item.path}/".startswith(places)
    matches = compile_selector(selector)
    return lambda item: item.path in paths or ((not places or item.path.startswith(places)) and matches(item))


def _tests(selector: Selector) -> Iterator[Test]:
    if selector.kinds:
        endings = tuple(f".{extension}" for kind in selector.kinds for extension in extensions_of(kind))
        yield lambda item: item.name.lower().endswith(endings)
    if selector.names:
        pattern = _name_pattern(selector)
        yield lambda item: pattern.match(item.name)
    if selector.hidden == "only":
        yield lambda item: item.name.startswith(".")
    if selector.broken:
        yield lambda item: item.is_symlink() and not os.path.exists(item.path)
    if special := _SPECIAL.get(selector.type or ""):
        yield lambda item: stat.S_IFMT(item.stat(follow_symlinks=False).st_mode) == special
    elif selector.type == "link":
        yield lambda item: item.is_symlink()
    elif selector.type == "folder":
        yield lambda item: item.is_dir(follow_symlinks=False)
    elif not selector.takes_folders:
        yield lambda item: not item.is_dir(follow_symlinks=False)
    yield from _status_tests(selector)
    if selector.content:
        wanted = text_pattern(selector.content)
        yield lambda item: _contains(item, wanted)


def _status_tests(selector: Selector) -> Iterator[Test]:
    after, before, least, most = selector.after, selector.before, selector.min_size, selector.max_size
    clock = {"modified": "st_mtime", "accessed": "st_atime", "changed": "st_ctime"}[selector.clock]
    if selector.newer:
        since = selector.newer.stat().st_mtime_ns
        yield lambda item: item.stat(follow_symlinks=False).st_mtime_ns > since
    if selector.older:
        until = selector.older.stat().st_mtime_ns
        yield lambda item: item.stat(follow_symlinks=False).st_mtime_ns < until
    if after is not None:
        yield lambda item: getattr(item.stat(follow_symlinks=False), clock) >= after
    if before is not None:
        yield lambda item: getattr(item.stat(follow_symlinks=False), clock) < before
    if selector.owner:
        uid = _id_of(selector.owner, pwd.getpwnam, "user")
        yield lambda item: item.stat(follow_symlinks=False).st_uid == uid
    if selector.group:
        gid = _id_of(selector.group, grp.getgrnam, "group")
        yield lambda item: item.stat(follow_symlinks=False).st_gid == gid
    if clauses := [clause_bits(clause) for clause in selector.permits]:
        wanted, asked = (sum({bits for sign, bits, _ in clauses if sign in signs}) for signs in ("+", "+-"))
        yield lambda item: not item.is_symlink() and item.stat(follow_symlinks=False).st_mode & asked == wanted
    if selector.mode is not None:
        yield lambda item: stat.S_IMODE(item.stat(follow_symlinks=False).st_mode) == selector.mode
    if selector.executable:
        yield lambda item: not item.is_symlink() and item.stat(follow_symlinks=False).st_mode & 0o111
    if selector.empty:
        yield _is_empty
    if least is not None and not selector.takes_folders:
        yield lambda item: item.stat(follow_symlinks=False).st_size >= least
    elif least is not None:
        yield lambda item: size_of(item) >= least
    if most is not None:
        yield lambda item: size_of(item) <= most


def _id_of(name: str, look_up: Callable[[str], Any], what: str) -> int:
    try:
        return int(name if name.isdigit() else look_up(name)[2])
    except KeyError:
        raise Failed(f"unknown_{what}", f"There is no {what} called {name} here. Check the name.") from None


def _is_empty(item: Item) -> bool:
    if not item.is_dir(follow_symlinks=False):
        status = item.stat(follow_symlinks=False)
        return stat.S_ISREG(status.st_mode) and status.st_size == 0
    with os.scandir(item.path) as listing:
        return next(listing, None) is None


def size_of(item: Item) -> int:
    """For a folder, the sum of everything in it."""
    if not item.is_dir(follow_symlinks=False):
        return item.stat(follow_symlinks=False).st_size
    return sum(os.lstat(f"{folder}/{name}").st_size for folder, _, names in os.walk(item.path) for name in names)


def text_pattern(text: str) -> re.Pattern[bytes]:
    """Literal text. Letter case counts only if the text has a capital."""
    if text != text.lower():
        return re.compile(re.escape(os.fsencode(text)))
    either = (
        re.escape(os.fsencode(c)) if c.isascii() else b"(?:%s|%s)" % (os.fsencode(c), os.fsencode(c.upper()))
        for c in text
    )
    return re.compile(b"".join(either), re.IGNORECASE)


@contextmanager
def mapped_text(path: str) -> Iterator[bytes | mmap.mmap]:
    """The bytes of a text file, or none if it is binary. It never waits on a FIFO or a device."""
    status = os.lstat(path)
    if not stat.S_ISREG(status.st_mode) or status.st_size == 0:
        yield b""
        return
    with open(path, "rb") as file:
        start = file.read(1 << 16)
        if b"\0" in start[:8192]:
            yield b""
        elif len(start) < 1 << 16:
            yield start
        else:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                yield data


def _contains(item: Item, pattern: re.Pattern[bytes]) -> bool:
    with mapped_text(item.path) as data:
        return pattern.search(data) is not None
