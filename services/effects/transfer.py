"""Moving and copying that never overwrite, and that leave a state `settle` can mend wherever they stop."""

import ctypes
import errno
import hashlib
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from dwim.services.effects.stamp import take_stamp
from dwim.services.failure import Failed

Pulse = Callable[[], None]

_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCL = -100, 1, 4
_CHUNK = 4 << 20


def rename(source: Path, target: Path) -> None:
    """Like os.rename, but fails if the target exists."""
    old, new = os.fsencode(source), os.fsencode(target)
    code = errno.ENOSYS
    if hasattr(_LIBC, "renameat2"):
        code = _LIBC.renameat2(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_NOREPLACE) and ctypes.get_errno()
    elif hasattr(_LIBC, "renamex_np"):
        code = _LIBC.renamex_np(old, new, _RENAME_EXCL) and ctypes.get_errno()
    if code in (errno.ENOSYS, errno.EINVAL, errno.ENOTSUP):  # NFS and FUSE cannot promise it
        if not os.path.lexists(target):
            os.rename(source, target)
            return
        code = errno.EEXIST
    if code:
        raise OSError(code, os.strerror(code), str(target if code == errno.EEXIST else source))


def scratch(path: Path, role: str = "part") -> Path:
    """A hidden name beside `path`. It follows from the path, so recovery finds it with no record."""
    return path.with_name(f".dwim-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.{role}")


def move(source: Path, target: Path, pulse: Pulse) -> None:
    try:
        rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _move_across_volumes(source, target, pulse)


def _move_across_volumes(source: Path, target: Path, pulse: Pulse) -> None:
    before = take_stamp(source, pulse)
    copy_tree(source, scratch(target), pulse, replacing_source=True)
    if not take_stamp(source, pulse).matches(before):
        raise Failed("stale_plan", f"{source} changed while it was being moved. Try again.", "conflict", True)
    rename(source, scratch(source, "old"))
    rename(scratch(target), target)
    sync(target.parent)
    erase(scratch(source, "old"))


def settle(source: Path, target: Path) -> None:
    """Brings an interrupted move to one of its two ends."""
    old = scratch(source, "old")
    if os.path.lexists(old) and os.path.lexists(scratch(target)):
        rename(old, source)
    erase(scratch(target))
    if os.path.lexists(target):
        erase(old)


def copy_tree(source: Path, target: Path, pulse: Pulse, replacing_source: bool = False) -> None:
    """Keeps modes, times and links. In place of the source it also keeps owners and hard links, and syncs."""
    pending, folders = [(source, target)], []
    copied: dict[tuple[int, int], Path] = {}
    while pending:
        pulse()
        old, new = pending.pop()
        status = old.lstat()
        if stat.S_ISDIR(status.st_mode):
            new.mkdir(mode=0o700)
            pending += [(old / name, new / name) for name in os.listdir(old)]
            folders.append((old, new))
            continue
        if replacing_source and (twin := copied.setdefault((status.st_dev, status.st_ino), new)) != new:
            os.link(twin, new, follow_symlinks=False)
        elif stat.S_ISLNK(status.st_mode):
            new.symlink_to(os.readlink(old))
        elif stat.S_ISFIFO(status.st_mode):
            os.mkfifo(new)
        elif stat.S_ISREG(status.st_mode):
            copy_bytes(old, new, pulse, mode=0o600, durable=replacing_source)
        else:
            raise Failed("special_file", f"{old} is a socket or a device, which cannot be copied. Leave it out.")
        _copy_attributes(old, new, replacing_source)
    for old, new in reversed(folders):
        if replacing_source:
            sync(new)
        _copy_attributes(old, new, replacing_source)


def _copy_attributes(old: Path, new: Path, with_owner: bool) -> None:
    if with_owner and os.geteuid() == 0:
        status = old.lstat()
        os.lchown(new, status.st_uid, status.st_gid)
    shutil.copystat(old, new, follow_symlinks=False)


def copy_bytes(source: Path, target: Path, pulse: Pulse, mode: int = 0o666, durable: bool = False) -> None:
    with source.open("rb") as old, open(target, "xb", opener=lambda p, flags: os.open(p, flags, mode)) as new:
        while chunk := old.read(_CHUNK):
            pulse()
            new.write(chunk)
        if durable:
            new.flush()
            os.fsync(new.fileno())


def erase(path: Path) -> None:
    """For scratch names and proven duplicates only. The user's files go to the trash."""
    if path.is_symlink() or not path.is_dir():
        if os.path.lexists(path):
            path.unlink()
        return
    path.chmod(0o700)
    for folder, names, _ in os.walk(path):
        for inner in (Path(folder, name) for name in names):
            if not inner.is_symlink() and not os.access(inner, os.R_OK | os.W_OK | os.X_OK):
                inner.chmod(0o700)
    shutil.rmtree(path)


def sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
