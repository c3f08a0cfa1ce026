"""A selector compiled into tests of one directory entry, the cheapest first."""

import fnmatch
import mmap
import os
import pwd
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from dwim.services.failure import Failed
from dwim.services.files.kinds import extensions_of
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


Test = Callable[[Item], object]


def compile_selector(selector: Selector) -> Test:
    tests = list(_tests(selector))

    def matches(item: Item) -> bool:
        for test in tests:  # noqa: SIM110 - three times as fast as all() here
            if not test(item):
                return False
        return True

    return matches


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
        pattern = re.compile("|".join(map(fnmatch.translate, selector.names)), re.IGNORECASE)
        yield lambda item: pattern.match(item.name)
    if selector.hidden == "only":
        yield lambda item: item.name.startswith(".")
    if selector.type == "link":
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
    clock = "st_atime" if selector.clock == "accessed" else "st_mtime"
    if after is not None:
        yield lambda item: getattr(item.stat(follow_symlinks=False), clock) >= after
    if before is not None:
        yield lambda item: getattr(item.stat(follow_symlinks=False), clock) < before
    if selector.owner:
        uid = _uid(selector.owner)
        yield lambda item: item.stat(follow_symlinks=False).st_uid == uid
    if selector.mode is not None:
        yield lambda item: stat.S_IMODE(item.stat(follow_symlinks=False).st_mode) == selector.mode
    if selector.executable:
        yield lambda item: not item.is_symlink() and item.stat(follow_symlinks=False).st_mode & 0o111
    if selector.empty:
        yield _is_empty
    if least is not None:
        yield lambda item: size_of(item) >= least
    if most is not None:
        yield lambda item: size_of(item) <= most


def _uid(owner: str) -> int:
    try:
        return int(owner) if owner.isdigit() else pwd.getpwnam(owner).pw_uid
    except KeyError:
        raise Failed("unknown_user", f"There is no user called {owner} here. Check the name.") from None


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
