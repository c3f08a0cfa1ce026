"""Keeps what a command has at stake, within limits of time and size."""

import contextlib
import errno
import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.commands.stake import Stake
from dwim.services.config.folders import in_home
from dwim.services.config.settings import Settings
from dwim.services.effects import transfer
from dwim.services.effects.stamp import take_stamp
from dwim.services.effects.trash import device_of
from dwim.services.effects.undo_store import UndoStore, volume_root
from dwim.services.failure import Failed
from dwim.services.system import units

NEARLY_FULL_SHARE, NEARLY_FULL_BYTES = 0.1, 2 << 30


@dataclass
class Saved:
    """How things stood before a command. It is written down as JSON, in case dwim does not see the command end."""

    began: int
    trees: dict[str, str | None] = field(default_factory=dict)
    """For each path, its place in the undo store; or none, if there was nothing."""
    moves: list[tuple[str, str, str, str]] = field(default_factory=list)
    """From, to, what it will be known by, and its stamp if the line could also change it."""
    folders: dict[str, int | None] = field(default_factory=dict)
    """With their modes."""
    attributes: dict[str, Sequence[int]] = field(default_factory=dict)
    """Mode, user and group."""
    shared: list[str] = field(default_factory=list)
    """Files that may be written to, and have other hard links."""
    copies: list[str] = field(default_factory=list)
    """The files in the undo store that are not hard links."""
    left_out: list[str] = field(default_factory=list)
    """Inside the trees."""
    repositories: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    warning: str = ""
    """To be said before the command runs."""


def identity(path: Path, across_volumes: bool) -> str:
    return take_stamp(path).digest if across_volumes else f"inode {path.lstat().st_ino}"


class Saver:
    def __init__(self, caller: Caller, settings: Settings, store: UndoStore, run: str, saved: Saved) -> None:
        self._caller, self._settings, self._saved = caller, settings, saved
        self._slots, self._state = store.slots(run), Path(os.path.realpath(store.journal.folder))
        self._room = float(min(settings.protect_copy_mb << 20, store.cap))
        self._exempt = {Path(os.path.realpath(in_home(name, caller.env))) for name in settings.unprotected_paths}
        self._spare: dict[int, float] = {}
        self._devices: dict[str, int] = {}
        self._skipped: set[str] = set()

    def save(self, stakes: Sequence[Stake], may_link: bool) -> None:
        """Raises what `caller.pulse` does. What is in `saved` by then is whole."""
        shredded = {stake.path for stake in stakes if stake.how == "shred"}
        self._skipped = {*map(str, self._exempt), *map(str, shredded)}
        trees, moves = _arrange([stake for stake in stakes if not shredded or stake.path not in shredded])
        for stake in stakes:
            if stake.how == "folder" and not _is_under(stake.path, trees):
                self._saved.folders[str(stake.path)] = _mode_of(stake.path)
            elif stake.how.endswith("attributes") and not _is_under(stake.path, trees):
                self._saved.attributes |= self._attributes(stake.path, stake.how == "all attributes")
        only_moves = all(stake.how in ("move", "folder") for stake in stakes)
        for source, target in moves:
            with contextlib.suppress(OSError):
                known_by = identity(source, self._device_for(source) != self._device_for(target))
                digest = "" if only_moves else take_stamp(source, self._caller.pulse).digest
                self._saved.moves.append((str(source), str(target), known_by, digest))
        for path, is_only_unlinked in trees.items():
            self._caller.pulse()
            try:
                status = os.lstat(path)
            except OSError:
                self._saved.trees[str(path)] = None
                continue
            if reason := self._obstacle(path) or self._keep(path, status, is_only_unlinked, may_link):
                self._saved.gaps += [reason] * (reason not in self._saved.gaps)

    def _attributes(self, top: Path, whole: bool) -> dict[str, Sequence[int]]:
        found: dict[str, Sequence[int]] = {}

        def visit(path: str, status: os.stat_result) -> None:
            found[path] = (status.st_mode, status.st_uid, status.st_gid)

        with contextlib.suppress(OSError):
            take_stamp(top, self._caller.pulse, visit) if whole else visit(str(top), top.lstat())
        return found

    def _obstacle(self, path: Path) -> str:
        if self._exempt and not self._exempt.isdisjoint((path, *path.parents)):
            return "its files are in unprotected_paths"
        own, name = f"{self._state}/", f"{path}/"
        if own.startswith(name) or name.startswith(own) or "/.dwim-undo-" in name:
            return "it touches dwim's own records"
        if (device := self._device_for(path)) not in self._spare:
            space = os.statvfs(path.parent)
            kept_free = min(NEARLY_FULL_SHARE * space.f_blocks * space.f_frsize, NEARLY_FULL_BYTES)
            self._spare[device] = space.f_bavail * space.f_frsize - kept_free
            self._skipped.add(str(volume_root(path.parent)))
        if self._spare[device] < 0:
            self._saved.warning = "This volume is nearly full, so dwim keeps nothing of what this command destroys."
            return "the volume is nearly full"
        self._room = min(self._room, self._spare[device])
        return ""

    def _device_for(self, path: Path) -> int:
        if (folder := os.path.dirname(path)) not in self._devices:
            self._devices[folder] = device_of(path.parent)
        return self._devices[folder]

    def _keep(self, path: Path, status: os.stat_result, is_only_unlinked: bool, may_link: bool) -> str:
        if not is_only_unlinked and stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            return ""  # writing to a pipe or a device destroys no file
        slot = None
        try:
            slot = self._slots.pick(path)
            if stat.S_ISDIR(status.st_mode):
                self._keep_folder(str(path), str(slot), is_only_unlinked and may_link)
            else:
                self._keep_file(str(path), str(slot), is_only_unlinked and may_link)
        except (OSError, Failed) as error:
            if slot:
                transfer.erase(slot)
            if isinstance(error, Failed):
                raise
            if error.errno == errno.EFBIG:
                return f"it takes copying over {units.size(self._settings.protect_copy_mb << 20)} (protect_copy_mb)"
            return f"{self._caller.show(error.filename or path)} could not be saved ({error.strerror})"
        self._saved.trees[str(path)] = str(slot)
        self._saved.shared += [str(path)] * (
            not is_only_unlinked and stat.S_ISREG(status.st_mode) and status.st_nlink > 1
        )
        return ""

    def _keep_folder(self, top: str, slot: str, by_link: bool) -> None:
        pending, made = [(top, slot)], []
        while pending:
            folder, twin = pending.pop()
            os.mkdir(twin, 0o700)
            made.append((Path(folder), Path(twin), os.lstat(folder)))
            with os.scandir(folder) as entries, _opened(folder) as source, _opened(twin) as target:
                for count, entry in enumerate(entries):
                    if not count % 256:
                        self._caller.pulse()
                    if entry.path in self._skipped:
                        self._saved.left_out.append(entry.path)
                    elif entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, f"{twin}/{entry.name}"))
                    elif not (by_link and _link(entry.name, entry.name, source, target)):
                        self._keep_file(entry.path, f"{twin}/{entry.name}", False)
        for each in reversed(made):
            transfer.copy_attributes(*each)

    def _keep_file(self, path: str, slot: str, by_link: bool) -> None:
        if not (by_link and _link(path, slot)):
            self._room -= transfer.clone(Path(path), Path(slot), os.lstat(path), self._caller.pulse, self._room)
            self._saved.copies.append(slot)


def _arrange(stakes: Sequence[Stake]) -> tuple[dict[Path, bool], list[tuple[Path, Path]]]:
    """The outermost paths to save, each with whether it is only unlinked; and the moves that need nothing saved."""
    stakes = [s for s in dict.fromkeys(stakes) if s.how in ("unlink", "write", "move") and s.path != s.to]
    ends = Counter(str(path) for stake in stakes for path in (stake.path, stake.to) if path)
    above = {parent for folder in {os.path.dirname(path) for path in ends} for parent in _upward(folder)}
    inner = {folder for folder in above if not ends.keys().isdisjoint(_upward(folder))}
    trees: dict[Path, bool] = {}
    moves = []
    for path, how, to in stakes:
        names = (str(path), str(to))
        if to and all(ends[name] == 1 and name not in above and os.path.dirname(name) not in inner for name in names):
            moves.append((path, to))
            trees |= {to: True} if os.path.lexists(to) else {}
            continue
        for each in filter(None, (path, to)):
            if os.path.dirname(each) in inner:
                each = Path([name for name in _upward(str(each)) if name in ends][-1])
            trees[each] = trees.get(each, True) and how == "unlink"
    return trees, moves


def _upward(path: str) -> Iterator[str]:
    while path != (parent := os.path.dirname(path)):
        yield path
        path = parent


def _is_under(path: Path, trees: dict[Path, bool]) -> bool:
    return bool(trees) and not trees.keys().isdisjoint((path, *path.parents))


def _mode_of(path: Path) -> int | None:
    return stat.S_IMODE(path.lstat().st_mode) if os.path.lexists(path) else None


def _link(source: str, target: str, source_folder: int | None = None, target_folder: int | None = None) -> bool:
    try:
        os.link(source, target, src_dir_fd=source_folder, dst_dir_fd=target_folder, follow_symlinks=False)
    except OSError:  # another volume, another's file, or a file system without links
        return False
    return True


@contextlib.contextmanager
def _opened(folder: str) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
