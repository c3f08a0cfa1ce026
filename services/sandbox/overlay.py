"""Reads the upper layers of a sandbox, and says how they differ from the real files."""

import contextlib
import os
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dwim.services.effects import transfer
from dwim.services.effects.transfer import Pulse
from dwim.services.failure import Failed
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.view import root_mode


class Entry(NamedTuple):
    path: Path
    upper: Path
    status: os.stat_result
    """Of what the sandbox has there."""
    real: os.stat_result | None
    since: int


@dataclass
class Differences:
    gone: list[Entry] = field(default_factory=list)
    new: list[Entry] = field(default_factory=list)
    """The outermost only. One with a `real` replaces something."""
    kept: list[Entry] = field(default_factory=list)
    """Folders, and files with the same content. Their attributes may differ."""
    shut: set[Path] = field(default_factory=set)
    """What the command left unreadable even to its owner."""


class Reader:
    """What it opens up to read is shut again when `cleanup` closes."""

    def __init__(self, box: Box, pulse: Pulse, cleanup: contextlib.ExitStack) -> None:
        self._box, self._pulse, self._cleanup = box, pulse, cleanup
        self.found = Differences()
        for path in map(Path, box.layers):
            if (upper := box.layer(path) / "upper").exists():
                real = lstat(path)
                if real and root_mode(path) != stat.S_IMODE(real.st_mode):
                    self._compare_folder(Entry(path, upper, real, real, box.started), False)
                else:
                    self._compare(self._entry(path, upper, real), False)

    def children(self, entry: Entry) -> list[Entry]:
        """Of a new folder."""
        inner = (self._entry(entry.path / name, entry.upper / name, None) for name in sorted(os.listdir(entry.upper)))
        return [each for each in inner if not _is_whiteout(each)]

    def is_same_content(self, upper: Path, status: os.stat_result, path: Path, real: os.stat_result) -> bool:
        if stat.S_IFMT(status.st_mode) != stat.S_IFMT(real.st_mode):
            return False
        if stat.S_ISLNK(real.st_mode):
            return os.readlink(upper) == os.readlink(path)
        try:
            is_file = stat.S_ISREG(real.st_mode)
            return not is_file or (status.st_size == real.st_size and transfer.same_bytes(upper, path, self._pulse))
        except PermissionError:
            return status.st_mtime_ns == real.st_mtime_ns

    def _entry(self, path: Path, upper: Path, real: os.stat_result | None) -> Entry:
        self._pulse()
        status = upper.lstat()
        needed = 0o500 if stat.S_ISDIR(status.st_mode) else 0o400 if stat.S_ISREG(status.st_mode) else 0
        if status.st_mode & needed != needed and os.geteuid():
            upper.chmod(status.st_mode | needed)
            self._cleanup.callback(upper.chmod, status.st_mode)
            self.found.shut.add(upper)
        return Entry(path, upper, status, real, self._box.since.get(str(path), self._box.started))

    def _compare(self, entry: Entry, opaque: bool) -> None:
        marks = _marks(entry.upper)
        if marks & {"redirect", "metacopy"}:
            message = "This kernel's overlays use redirect_dir or metacopy, which dwim cannot read. Use bubblewrap."
            raise Failed("no_sandbox", message, "unavailable")
        is_apart = opaque and entry.real and _would_spread(entry.status, entry.real)
        if _is_whiteout(entry):
            self.found.gone += [entry] if entry.real else []
        elif not entry.real or is_apart or not self.is_same_content(entry.upper, entry.status, entry.path, entry.real):
            self.found.new.append(entry)
        else:
            self.found.kept.append(entry)
            if stat.S_ISDIR(entry.status.st_mode):
                self._compare_folder(entry, opaque or "opaque" in marks)

    def _compare_folder(self, folder: Entry, opaque: bool) -> None:
        """An opaque one was removed and made again, so all that it lacks is lost."""
        names = os.listdir(folder.upper)
        opaque = opaque or ".wh..wh..opq" in names
        for name in sorted(names):
            self._compare(self._entry(folder.path / name, folder.upper / name, lstat(folder.path / name)), opaque)
        for name in sorted({*os.listdir(folder.path)} - {*names}) if opaque else ():
            self.found.gone.append(folder._replace(path=folder.path / name, real=lstat(folder.path / name)))


def lstat(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _would_spread(ours: os.stat_result, real: os.stat_result) -> bool:
    """A file that was made anew must not pass its mode or time to the other names of the old one."""
    differs = (ours.st_mode, ours.st_mtime_ns) != (real.st_mode, real.st_mtime_ns)
    return stat.S_ISREG(real.st_mode) and real.st_nlink > 1 and differs


def _is_whiteout(entry: Entry) -> bool:
    is_a_mark = entry.path.name.startswith(".wh..wh.")  # fuse-overlayfs's
    return is_a_mark or (stat.S_ISCHR(entry.status.st_mode) and not entry.status.st_rdev)


def _marks(upper: Path) -> set[str]:
    with contextlib.suppress(OSError):
        names = [name for name in os.listxattr(upper, follow_symlinks=False) if "overlay" in name]
        return {name.rpartition(".")[2] for name in names}
    return set()
