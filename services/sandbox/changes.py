"""What a sandbox has changed, as the effects that would make the real files the same."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dwim.services.capability.context import Caller, Context
from dwim.services.config.folders import in_home, xdg_folder
from dwim.services.effects import git_guard, transfer
from dwim.services.effects.effect import Create, Effect, Link, Move, SetMode, SetOwner, SetTime, Trash, Write
from dwim.services.effects.stamp import take_stamp
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.overlay import Entry, Reader, lstat

_BY_PRODUCTS = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache")


@dataclass
class Changes:
    effects: list[Effect] = field(default_factory=list)
    conflicts: list[Path] = field(default_factory=list)
    """What has also changed outside since the sandbox touched it. No effect concerns these."""
    split: list[Path] = field(default_factory=list)
    """Changed files with other hard links, which an overlay leaves as they were."""
    entries: list[Path] = field(default_factory=list)


def changes_of(context: Context, box: Box) -> Changes:
    applied = context.journal.titled(box.offered[0]) if box.offered else None
    if box.offered and applied and applied.state == "applied" and applied.id > box.offered[1]:
        return Changes()  # so a later edit outside is no conflict
    with contextlib.ExitStack() as cleanup:
        changes = _Planner(context, Reader(box, context.pulse, cleanup), box.stamps).plan()
    return _without_by_products(changes, box) if box.ignored else changes


def by_products(caller: Caller, more: Sequence[str] = ()) -> list[str]:
    """For a box's `ignored`."""
    return [
        str(in_home(each, caller.env, caller.cwd).resolve()) if "/" in each else each
        for each in (*_BY_PRODUCTS, str(xdg_folder(caller.env, "CACHE")), *more)
    ]


def _without_by_products(changes: Changes, box: Box) -> Changes:
    """What it deleted or moved there stays in, since that may have been the task."""
    names = {each for each in box.ignored if "/" not in each} - {*Path(box.cwd).parts}
    folders = [each for each in box.ignored if "/" in each and not Path(box.cwd).is_relative_to(each)]

    def is_ignored(path: Path) -> bool:
        return not names.isdisjoint(path.parts) or any(map(path.is_relative_to, folders))

    kept = {parent for effect in changes.effects if isinstance(effect, Move) for parent in effect.to.parents}
    made = {e.makes for e in changes.effects if e.makes and not isinstance(e, Move) and is_ignored(e.makes)} - kept
    effects = [effect for effect in changes.effects if (effect.makes or effect.needs) not in made]
    return replace(changes, effects=effects, conflicts=[path for path in changes.conflicts if not is_ignored(path)])


def settle(context: Context, box: Box) -> None:
    """Before a command: lets go of what has been applied, and notes from when on each other change has stood."""
    changes = changes_of(context, box)
    marker = box.folder / "started"
    marker.touch()
    now = marker.stat().st_ctime_ns
    if changes.effects or changes.conflicts:
        pending = {*changes.conflicts, *(path for e in changes.effects for path in (e.needs, e.makes) if path)}
        pending |= {parent for path in pending for parent in path.parents}
        box.since = {str(p): box.since.get(str(p), box.started) if p in pending else now for p in changes.entries}
    else:
        transfer.erase(box.folder / "layers")
        box.layers, box.since, box.stamps = [], {}, {}
    box.started, box.offered = now, None


class _Planner:
    def __init__(self, context: Context, reader: Reader, stamps: dict[str, str]) -> None:
        self._stamps = stamps
        self._context, self._reader, self._found = context, reader, reader.found
        self._changes = Changes(entries=[e.path for e in (*reader.found.gone, *reader.found.new, *reader.found.kept)])
        self._made: list[Effect] = []
        self._settings: list[Effect] = []
        self._first_names: dict[int, Path] = {}
        """Of the files that have several, by inode."""
        self._gone: dict[object, list[Path]] = {}
        """By what a moved one would still have."""

    def plan(self) -> Changes:
        found = self._found
        for entry in (entry for entry in found.gone if entry.real and self._is_undisturbed(entry)):
            self._gone.setdefault(_likeness(entry.path, entry.path.lstat()), []).append(entry.path)
        new = [entry for entry in found.new if not entry.real or self._is_undisturbed(entry)]
        for entry in found.kept:
            if self._is_relinked(entry):
                new += [entry] * self._is_undisturbed(entry)
            elif (settings := list(_settings_of(entry))) and self._is_undisturbed(entry, whole=False):
                self._settings += settings
        for entry in new:
            self._make(entry)
        replaced = [entry for entry in new if entry.real]
        self._changes.split = [
            e.path for e in replaced if e.real and stat.S_ISREG(e.real.st_mode) and e.real.st_nlink > 1
        ]
        trashed = sorted([*(path for paths in self._gone.values() for path in paths), *(e.path for e in replaced)])
        effects = self._guarded(_within_shut_folders([*map(Trash, trashed), *self._made], self._settings))
        self._changes.effects = [replace(effect, stored=True) for effect in effects]
        return self._changes

    def _is_undisturbed(self, entry: Entry, whole: bool = True) -> bool:
        latest = entry.real.st_ctime_ns if entry.real else 0

        def visit(path: str, status: os.stat_result) -> None:
            nonlocal latest
            latest = max(latest, status.st_ctime_ns)

        digest = take_stamp(entry.path, self._context.pulse, visit).digest if whole else ""
        stamp = f"{digest} {entry.real and entry.real.st_mode}"
        if latest <= entry.since:
            self._stamps[str(entry.path)] = stamp
        is_disturbed = self._stamps.get(str(entry.path)) != stamp
        self._changes.conflicts += [entry.path] * is_disturbed
        return not is_disturbed

    def _is_relinked(self, entry: Entry) -> bool:
        """Whether it has become another name for a file that it only equalled, as by `ln -f`."""
        if entry.status.st_nlink == 1 or stat.S_ISDIR(entry.status.st_mode):
            return False
        first = self._first_names.setdefault(entry.status.st_ino, entry.path)
        return not os.path.samestat(first.lstat(), entry.path.lstat())

    def _make(self, top: Entry) -> None:
        pending = [top]
        while pending:
            entry = pending.pop()
            path, status, mode = entry.path, entry.status, stat.S_IMODE(entry.status.st_mode)
            is_folder = stat.S_ISDIR(status.st_mode)
            first = path if is_folder or status.st_nlink == 1 else self._first_names.setdefault(status.st_ino, path)
            if first != path:
                self._made.append(Link(path, str(first), hard=True))
            elif origin := self._moved_from(entry):
                self._made.append(Move(origin, path))
            elif is_folder:
                self._made.append(Create(path, mode | 0o700))
                self._settings += [SetOwner(path, _owner(status))] * (not os.geteuid() and _owner(status) != [0, 0])
                self._settings += [SetTime(path, status.st_mtime_ns)] * _has_a_set_time(entry)
                self._settings += [SetMode(path, mode)] * (mode & 0o700 != 0o700)
                pending += reversed(self._reader.children(entry))
            elif stat.S_ISLNK(status.st_mode):
                self._made.append(Link(path, os.readlink(entry.upper)))
            else:
                self._made.append(self._write(entry))

    def _write(self, entry: Entry) -> Write:
        status, mode = entry.status, stat.S_IMODE(entry.status.st_mode)
        if stat.S_ISREG(status.st_mode) and self._is_shut(entry.upper):  # the executor could not read it there
            with entry.upper.open("rb") as file:
                content = self._context.store.add(lambda into: shutil.copyfileobj(file, into))
            return Write(entry.path, *content, mode, status.st_mtime, _owner(status))
        return Write(entry.path, take_stamp(entry.upper).digest, status.st_size, mode, source=entry.upper)

    def _is_shut(self, upper: Path) -> bool:
        return bool(self._found.shut) and not self._found.shut.isdisjoint((upper, *upper.parents))

    def _moved_from(self, entry: Entry) -> Path | None:
        """An overlay records a move as a deletion and a copy."""
        candidates = self._gone.get(_likeness(entry.upper, entry.status), []) if self._gone else []
        namesakes = [path for path in candidates if path.name == entry.path.name]
        for origin in [*namesakes, *candidates][:4]:
            if self._is_same_tree(entry.upper, origin):
                candidates.remove(origin)
                return origin
        return None

    def _is_same_tree(self, upper: Path, real: Path) -> bool:
        pending = [(upper, real)]
        with contextlib.suppress(PermissionError):
            while pending:
                new, old = pending.pop()
                ours, theirs = new.lstat(), old.lstat()
                is_alike = _likeness(new, ours) == _likeness(old, theirs) and _owner(ours) == _owner(theirs)
                if not (is_alike and self._reader.is_same_content(new, ours, old, theirs)):
                    return False
                pending += [(new / n, old / n) for n in os.listdir(new)] if stat.S_ISDIR(ours.st_mode) else []
            return True
        return False

    def _guarded(self, effects: list[Effect]) -> list[Effect]:
        """What happens inside a repository's `.git` is one unit, which is all a conflict if any of it is."""
        paths = [*self._changes.conflicts, *(effect.makes or effect.needs for effect in effects)]
        inside = (path for path in paths if path and ".git" in path.parts[:-1])
        folders = {Path(*path.parts[: path.parts.index(".git") + 1]) for path in inside}
        made = {effect.makes for effect in effects} if folders else set()
        entries = {entry.path: entry for entry in (*self._found.new, *self._found.kept)} if folders else {}
        for folder in sorted(folder for folder in folders if folder.is_dir() and folder not in made):
            guard, index = git_guard.guard_for(folder, self._context.env), entries.get(folder / "index")
            own = [effect for effect in effects if git_guard.covers(guard, effect)]
            others = [effect for effect in effects if not git_guard.covers(guard, effect)]
            disturbed = [path for path in self._changes.conflicts if path.is_relative_to(folder)]
            touched = {*disturbed, *(effect.makes or effect.needs for effect in own)}
            self._changes.conflicts = [path for path in self._changes.conflicts if path not in disturbed]
            staged = index and git_guard.staged(guard, index.upper)
            if index and touched == {index.path} and staged and staged == git_guard.staged(guard, index.path):
                effects = others  # as after `git status`
            elif disturbed or _has_moved(folder, entries[folder].since if folder in entries else 0):
                effects = others
                self._changes.conflicts.append(folder)
            else:
                effects = [*effects, guard]
        return effects


def _has_moved(repository: Path, since: int) -> bool:
    tops = [repository / name for name in git_guard.STATE]
    files = (lstat(path) for top in tops for path in (top, *top.rglob("*")))
    return any(status and stat.S_ISREG(status.st_mode) and status.st_ctime_ns > since for status in files)


def _settings_of(entry: Entry) -> Iterator[Effect]:
    path, ours, real = entry.path, entry.status, entry.real
    assert real
    if _owner(ours) != _owner(real) and not os.geteuid():
        yield SetOwner(path, _owner(ours))
    if ours.st_mtime_ns != real.st_mtime_ns and (not stat.S_ISDIR(ours.st_mode) or _has_a_set_time(entry)):
        yield SetTime(path, ours.st_mtime_ns)
    if ours.st_mode != real.st_mode:
        yield SetMode(path, stat.S_IMODE(ours.st_mode))


def _has_a_set_time(folder: Entry) -> bool:
    """A folder's time follows what happens in it, unless it was set, as by `touch -d` or `tar`."""
    was_only_copied = folder.real is not None and folder.real.st_ctime_ns > folder.since
    is_from_another_time = not folder.since <= folder.status.st_mtime_ns <= folder.status.st_ctime_ns
    return is_from_another_time and not was_only_copied


def _within_shut_folders(effects: list[Effect], settings: list[Effect]) -> list[Effect]:
    """A folder that its owner may not write to is opened first. Modes are set last, from the inside out."""
    parents = {path.parent for effect in effects for path in (effect.needs, effect.makes) if path}
    modes = {folder: status for folder in sorted(parents) if (status := lstat(folder)) and stat.S_ISDIR(status.st_mode)}
    shut = {
        f: stat.S_IMODE(s.st_mode) for f, s in modes.items() if s.st_uid == os.geteuid() and not os.access(f, os.W_OK)
    }
    final = {effect.path for effect in settings if isinstance(effect, SetMode)}
    settings = [*settings, *(SetMode(folder, mode) for folder, mode in shut.items() if folder not in final)]
    settings.sort(key=lambda effect: -len(effect.needs.parts if effect.needs else ()))
    return [*(SetMode(folder, mode | 0o700) for folder, mode in shut.items()), *effects, *settings]


def _likeness(path: Path, status: os.stat_result) -> object:
    if not stat.S_ISDIR(status.st_mode):
        return status.st_mode, status.st_size, status.st_mtime_ns
    return status.st_mode, status.st_mtime_ns, frozenset(os.listdir(path) if os.access(path, os.R_OK) else ())


def _owner(status: os.stat_result) -> list[int]:
    return [status.st_uid, status.st_gid]
