"""Moving and copying that never overwrite, and that leave a state `settle` can mend wherever they stop."""

import contextlib
import ctypes
import errno
import fcntl
import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Callable
from pathlib import Path

from dwim.services.effects.stamp import take_stamp
from dwim.services.failure import Failed

Pulse = Callable[[], None]

_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCL = -100, 1, 4
_CHUNK = 4 << 20
_FICLONE = 0x40049409
_OVERLAY_MARKS = ("user.overlay.", "trusted.overlay.", "user.fuseoverlayfs.")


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
        mode = source.lstat().st_mode if error.errno == errno.EACCES else 0
        if stat.S_ISDIR(mode) and not mode & stat.S_IWUSR:  # a new parent is written into the folder itself
            source.chmod(mode | stat.S_IWUSR)
            try:
                move(source, target, pulse)
            finally:
                (source if os.path.lexists(source) else target).chmod(mode)
        elif error.errno == errno.EXDEV:
            _move_across_volumes(source, target, pulse)
        else:
            raise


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


def clone(source: Path, target: Path, status: os.stat_result, pulse: Pulse, room: float = float("inf")) -> int:
    """Anything but a folder, with its attributes, by reflink where the volume has them. Returns the bytes copied."""
    copied = 0
    if stat.S_ISLNK(status.st_mode):
        target.symlink_to(os.readlink(source))
    elif not stat.S_ISREG(status.st_mode):
        os.mknod(target, status.st_mode, status.st_rdev)
    elif not _reflink(source, target):
        if (copied := status.st_size) > room:
            raise OSError(errno.EFBIG, os.strerror(errno.EFBIG), str(source))
        copy_bytes(source, target, pulse, mode=0o600)
    copy_attributes(source, target, status)
    return copied


def copy_attributes(source: Path, target: Path, status: os.stat_result) -> None:
    with contextlib.suppress(OSError):  # only root may give a file away
        os.lchown(target, status.st_uid, status.st_gid)
    with contextlib.suppress(OSError, AttributeError):
        for name in os.listxattr(source, follow_symlinks=False):
            if not name.startswith(_OVERLAY_MARKS):
                os.setxattr(target, name, os.getxattr(source, name, follow_symlinks=False), follow_symlinks=False)
    if not stat.S_ISLNK(status.st_mode):
        target.chmod(stat.S_IMODE(status.st_mode))
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)


def _reflink(source: Path, target: Path) -> bool:
    if sys.platform == "darwin":
        return not _LIBC.clonefile(os.fsencode(source), os.fsencode(target), 0)
    with source.open("rb") as old, open(target, "xb", opener=lambda p, flags: os.open(p, flags, 0o600)) as new:
        try:
            fcntl.ioctl(new, _FICLONE, old.fileno())
        except OSError:
            target.unlink()
            return False
    return True


def same_bytes(one: Path, other: Path, pulse: Pulse) -> bool:
    with one.open("rb") as first, other.open("rb") as second:
        while (chunk := first.read(_CHUNK)) == second.read(_CHUNK):
            pulse()
            if not chunk:
                return True
    return False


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
    descriptor = os.open(folder, os.O_RDONLY | os.O_NONBLOCK)  # by now the name may be a pipe's
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
