"""A fingerprint of a file or a whole folder, to tell whether it has changed."""

import hashlib
import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    type: str
    size: int
    files: int
    modified: float
    digest: str

    def matches(self, other: "Stamp") -> bool:
        return (self.type, self.digest) == (other.type, other.digest)


def take_stamp(
    path: Path, pulse: Callable[[], None] = lambda: None, visit: Callable[[str, os.stat_result], None] | None = None
) -> Stamp:
    """From names, sizes and times, so that a move or a faithful copy keeps it.

    `pulse` may raise to stop. `visit` is shown everything on the way.
    """
    status = path.lstat()
    if visit:
        visit(str(path), status)
    if not stat.S_ISDIR(status.st_mode):
        kind = "link" if stat.S_ISLNK(status.st_mode) else "file"
        digest = hashlib.sha256(_describe(path, status)).hexdigest()[:24]
        return Stamp(kind, status.st_size, 1, status.st_mtime, digest)
    hasher, size, files, pending = hashlib.sha256(), 0, 0, [""]
    while pending:
        pulse()
        folder = pending.pop()
        prefix = os.path.join(path, folder)
        for name, inner in _listing(prefix):
            if visit:
                visit(prefix + name, inner)
            hasher.update(os.fsencode(f"{folder}{name}\0"))
            if stat.S_ISDIR(inner.st_mode):
                pending.append(f"{folder}{name}/")
            else:
                hasher.update(_describe(prefix + name, inner))
                size, files = size + inner.st_size, files + 1
    return Stamp("folder", size, files, status.st_mtime, hasher.hexdigest()[:24])


def _listing(folder: str) -> list[tuple[str, os.stat_result]]:
    """Through the open folder, which spares the kernel the whole path for each entry."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return [(name, os.lstat(name, dir_fd=descriptor)) for name in sorted(os.listdir(descriptor))]
        finally:
            os.close(descriptor)
    except OSError:  # unreadable, but it can still be moved as a whole
        return []


def _describe(path: str | Path, status: os.stat_result) -> bytes:
    if stat.S_ISLNK(status.st_mode):
        return b">" + os.fsencode(os.readlink(path)) + b"\0"
    return b"%d %d\0" % (status.st_size, status.st_mtime_ns)
