"""The system's trash, by the freedesktop.org specification; `~/.Trash` on macOS."""

import contextlib
import itertools
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from dwim.services.config.folders import home_of, xdg_folder

_LONGEST_NAME = 220  # leaves room for a number and ".trashinfo" in 255 bytes


class Slots:
    """Picks a free place in the right trash folder for each path of one plan."""

    def __init__(self, env: Mapping[str, str], taken: Iterable[Path] = ()) -> None:
        self._home = _home_trash(env)
        self._by_device: dict[int, Path] = {device_of(self._home): self._home}
        self._numbers: dict[Path, Iterator[int]] = {}
        self._taken = set(taken)

    def pick(self, path: Path) -> Path:
        device = device_of(path.parent)
        if device not in self._by_device:
            self._by_device[device] = _volume_trash(path.parent) or self._home
        first = slot = self._by_device[device] / os.fsdecode(os.fsencode(path.name)[:_LONGEST_NAME])
        numbers = self._numbers.setdefault(first, itertools.count(2))
        while slot in self._taken or os.path.lexists(slot) or os.path.lexists(_info(slot)):
            slot = first.with_name(f"{first.stem}.{next(numbers)}{first.suffix}")
        self._taken.add(slot)
        return slot


def reserve(slot: Path, original: Path) -> None:
    """Writes the `.trashinfo`, which must come before the file and must not replace another."""
    if slot.parent.name != "files":
        slot.parent.mkdir(mode=0o700, exist_ok=True)
        return
    for folder in (slot.parent.parent, slot.parent, _info(slot).parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _info(slot).open("x") as info:
        when = datetime.now().isoformat(timespec="seconds")
        info.write(f"[Trash Info]\nPath={quote(os.fsencode(original))}\nDeletionDate={when}\n")


def reconcile(slot: Path, original: Path) -> None:
    """Makes the `.trashinfo` exist if, and only if, the file is in the trash."""
    if slot.parent.name != "files":
        return
    if not os.path.lexists(slot):
        _info(slot).unlink(missing_ok=True)
    elif not _info(slot).exists():
        reserve(slot, original)


class Trashed(NamedTuple):
    slot: Path
    original: Path | None
    deleted: float


def contents(env: Mapping[str, str], near: Path) -> list[Trashed]:
    """What is in the home's trash, and in that of the volume that holds `near`. The latest first."""
    top, uid = volume_top(near), os.getuid()
    folders = {_home_trash(env), top / f".Trash-{uid}/files", top / f".Trash/{uid}/files"}
    slots = (folder / name for folder in folders if os.access(folder, os.R_OK) for name in os.listdir(folder))
    return sorted((_trashed(slot, top) for slot in slots), key=lambda item: -item.deleted)


def is_slot(path: Path) -> bool:
    return bool(re.search(r"/(?:Trash/files|\.Trash[-/]\d+/files|\.Trash)$", str(path.parent)))


def _trashed(slot: Path, top: Path) -> Trashed:
    try:
        facts = dict(re.findall(r"^(\w+)=(.*)", _info(slot).read_text(errors="surrogateescape"), re.MULTILINE))
        original = top / os.fsdecode(unquote_to_bytes(os.fsencode(facts["Path"])))
        return Trashed(slot, original, datetime.fromisoformat(facts["DeletionDate"]).timestamp())
    except (OSError, KeyError, ValueError):
        return Trashed(slot, None, slot.lstat().st_ctime)


def _home_trash(env: Mapping[str, str]) -> Path:
    return home_of(env) / ".Trash" if sys.platform == "darwin" else xdg_folder(env, "DATA") / "Trash/files"


def volume_top(folder: Path) -> Path:
    real = _existing(folder).resolve()
    return next(candidate for candidate in (real, *real.parents) if os.path.ismount(candidate))


def _info(slot: Path) -> Path:
    return slot.parent.parent / "info" / f"{slot.name}.trashinfo"


def _existing(path: Path) -> Path:
    return next(candidate for candidate in (path, *path.parents) if os.path.exists(candidate))


def device_of(path: Path) -> int:
    return _existing(path).stat().st_dev


def _volume_trash(folder: Path) -> Path | None:
    if sys.platform == "darwin":
        return None
    top = volume_top(folder)
    candidates = [top / f".Trash-{os.getuid()}"]
    with contextlib.suppress(OSError):
        shared = (top / ".Trash").lstat().st_mode
        if stat.S_ISDIR(shared) and shared & stat.S_ISVTX:
            candidates.insert(0, top / ".Trash" / str(os.getuid()))
    for candidate in candidates:
        with contextlib.suppress(OSError):
            candidate.mkdir(mode=0o700, exist_ok=True)
            status = candidate.lstat()
            if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid():
                return candidate / "files"
    return None
