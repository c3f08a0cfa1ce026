"""Where the files that commands destroyed wait for an undo: private, on their own volume, and capped.

Each run puts its files on a shelf, which is one folder for each volume. The journal lists the shelves.
"""

import contextlib
import itertools
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from dwim.services.config.folders import make_private
from dwim.services.config.settings import Settings
from dwim.services.effects import transfer
from dwim.services.effects.journal import Change, Journal, Shelf
from dwim.services.effects.trash import device_of, volume_top
from dwim.services.failure import Failed
from dwim.services.system import units

_DEFAULTS = Settings()
_RESERVE_BYTES = 2 << 20


class UndoStore:
    def __init__(self, journal: Journal, settings: Settings = _DEFAULTS) -> None:
        self.journal, self.home = journal, journal.folder / "undo"
        self.cap, self.days = settings.undo_mb << 20, settings.undo_days
        self._reserve = journal.folder / "reserve"

    def slots(self, run: str) -> "Slots":
        return Slots(self, run)

    def held(self) -> list[tuple[Change, list[Path]]]:
        """Each change that has files here, with its shelves. The first is the next to go."""
        folders: dict[int, list[Path]] = {}
        for shelf in self.journal.shelves():
            if shelf.change and not shelf.expired and _holds_anything(shelf.folder):
                folders.setdefault(shelf.change, []).append(shelf.folder)
        return [(change, folders[change.id]) for change in map(self.journal.change, folders) if change]

    def trim(self) -> str | None:
        """Keeps to the cap and the age limit. Returns what the user should be told."""
        with contextlib.suppress(Failed):  # the change that has just been made stands, whatever happens here
            shelves, oldest = self.journal.shelves(), time.time() - self.days * 86400
            live = {shelf.change: shelf for shelf in shelves if shelf.change and not shelf.expired}
            size, crowded, gone = sum(shelf.saved for shelf in live.values()), [], set[int | None]()
            for change, shelf in live.items():
                is_old = shelf.time < oldest
                why = f"it was older than {self.days} days" if is_old else f"it holds {units.size(self.cap)} at most"
                if (is_old or (size > self.cap and shelf.saved)) and self.journal.expire(change, _let_go(why)):
                    size -= shelf.saved
                    gone.add(change)
                    crowded += [] if is_old else [change]
            self._erase(s for s in shelves if s.expired or s.change in gone or (not s.change and s.time < oldest))
            if size > 10 * _RESERVE_BYTES and not self._reserve.exists():
                with contextlib.suppress(OSError):
                    self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))
            return self._report(crowded)
        return None

    def make_room(self) -> None:
        """On a full disk, the plan that would empty the store could not be written down."""
        with contextlib.suppress(OSError):
            if shutil.disk_usage(self.journal.folder).free < _RESERVE_BYTES:
                self._reserve.unlink()

    def forget(self, erased: Iterable[Path]) -> None:
        if folders := set(filter(is_shelf, erased)):
            for shelf in (shelf for shelf in self.journal.shelves() if shelf.folder in folders and shelf.change):
                self.journal.expire(shelf.change or 0, _let_go("it was emptied"))

    def discard(self, run: str) -> None:
        self._erase(shelf for shelf in self.journal.shelves(run) if not shelf.change)

    def drop_empty(self, run: str) -> None:
        for shelf in self.journal.shelves(run):
            with contextlib.suppress(OSError):
                shelf.folder.rmdir()
                self.journal.remove_shelf(shelf.folder)

    def _erase(self, shelves: Iterable[Shelf]) -> None:
        for shelf in shelves:
            with contextlib.suppress(OSError):  # a volume that is not mounted now is tried again later
                shelf.folder.parent.lstat()
                transfer.erase(shelf.folder)
                self.journal.remove_shelf(shelf.folder)

    def _report(self, numbers: list[int]) -> str | None:
        titles = [f'"{change.title}"' for change in map(self.journal.change, numbers[:3]) if change]
        more = f" and {len(numbers) - 3:,} more" * (len(numbers) > 3)
        return (
            f"To stay under {units.size(self.cap)}, the undo store let go of {', '.join(titles)}{more}."
            if titles
            else None
        )


class Slots:
    """Picks the places for one run's files. They are numbered, so that a `find -name` passes them by."""

    def __init__(self, store: UndoStore, run: str) -> None:
        self._store, self._run = store, run
        self._shelves: dict[int, Path] = {}
        self._devices: dict[str, int] = {}
        self._numbers = itertools.count(1)

    def pick(self, path: Path) -> Path:
        if (folder := os.path.dirname(path)) not in self._devices:
            self._devices[folder] = device_of(path.parent)
        device = self._devices[folder]
        if device not in self._shelves:
            home = self._store.home
            root = home if device == device_of(home) else _root_on(path.parent) or home
            shelf = root / self._run
            self._store.journal.add_shelf(shelf, self._run, time.time())
            for each in (root, shelf):
                each.mkdir(mode=0o700, exist_ok=True)
            self._shelves[device] = shelf
        return self._shelves[device] / str(next(self._numbers))


def is_shelf(path: Path) -> bool:
    return bool(re.search(r"/(?:dwim/[^/]+/undo|\.dwim-undo-\d+)/[0-9a-f]{16}$", str(path)))


def volume_root(folder: Path) -> Path:
    return volume_top(folder) / f".dwim-undo-{os.getuid()}"


def _root_on(folder: Path) -> Path | None:
    root = volume_root(folder)
    return root if make_private(root) else None


def _holds_anything(shelf: Path) -> bool:
    with contextlib.suppress(OSError), os.scandir(shelf) as entries:
        return any(entries)
    return False


def _let_go(why: str) -> str:
    return f"the undo store let its files go, as {why}"
