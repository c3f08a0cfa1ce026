"""One thread that hears of changes to the files that any daemon watches."""

import contextlib
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from dwim.services.config.folders import Folders, in_home
from dwim.services.daemons.daemon import Daemon
from dwim.services.failure import Failed

_SETTLING_MS, _LONGEST_BURST_MS, _MOST_NAMED = 500, 5000, 100


class Watcher:
    def __init__(self, env: Mapping[str, str], poke: Callable[[str, str], None]) -> None:
        self._env, self._poke = env, poke
        self._watched: dict[str, list[Path]] = {}
        self._wanted: dict[str, Sequence[str]] = {}
        self._roots: dict[Path, int] = {}
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def follow(self, daemons: Mapping[str, Daemon]) -> None:
        """Call it often: a folder may have been made, or replaced, since the last time."""
        self._wanted = {name: daemon.schedule.on for name, daemon in daemons.items()}
        self._watched = {
            name: [
                in_home(each, self._env, in_home(daemon.folder, self._env)).resolve() for each in daemon.schedule.watch
            ]
            for name, daemon in daemons.items()
            if daemon.schedule.watch
        }
        paths = {path for each in self._watched.values() for path in each}
        # An editor replaces a file, so its folder is what must be watched; but not all that is below that.
        trees = {path for path in paths if os.path.isdir(path)}
        parents = {path.parent for path in paths - trees if os.path.isdir(path.parent)}
        if (roots := {root: root.stat().st_ino + (root in trees) for root in trees | parents}) != self._roots:
            self._stop.set()
            for thread in self._threads:
                thread.join()
            self._roots, self._stop = roots, threading.Event()
            self._threads = [
                threading.Thread(target=self._watch, args=(folders, folders is trees, self._stop))
                for folders in (trees, parents)
                if folders
            ]
            for thread in self._threads:
                thread.start()

    def _watch(self, folders: set[Path], is_deep: bool, stop: threading.Event) -> None:
        import watchfiles

        own = vars(Folders.of(self._env)).values()  # or each cycle in a watched home would cause the next
        bursts = watchfiles.watch(
            *folders,
            recursive=is_deep,
            step=_SETTLING_MS,
            debounce=_LONGEST_BURST_MS,
            stop_event=stop,
            ignore_permission_denied=True,
        )
        for changes in bursts:
            heard = {(change.name, Path(path)) for change, path in changes}
            fates = {path: fate_of(path, heard) for _, path in heard if not any(map(path.is_relative_to, own))}
            for name, paths in self._watched.items():
                wanted = self._wanted.get(name)
                changed = (path for path, fate in fates.items() if not wanted or fate in wanted)
                if mine := sorted(str(path) for path in changed if any(map(path.is_relative_to, paths))):
                    with contextlib.suppress(Failed):
                        self._poke(name, "\n".join(["files", *mine[:_MOST_NAMED]]).encode(errors="replace").decode())


def fate_of(path: Path, heard: set[tuple[str, Path]]) -> str:
    """What a burst of events, which have no order, comes to. Empty for a file that came and went."""
    was_added = ("added", path) in heard
    if not os.path.lexists(path):
        return "" if was_added else "deleted"
    return "added" if was_added and ("deleted", path) not in heard else "changed"
