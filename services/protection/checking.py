"""Sees what a command did to what was saved. Lets go of whatever survived, and plans the way back for the rest."""

import contextlib
import os
import stat
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.effects import git_guard, transfer
from dwim.services.effects.effect import Create, Effect, Move, Remove, Restore, SetMode, SetOwner, Trash
from dwim.services.effects.forecast import Forecast
from dwim.services.effects.sealing import seal
from dwim.services.effects.stamp import Stamp, take_stamp
from dwim.services.protection.saving import Saved, identity
from dwim.services.system import units


class Check:
    def __init__(self, caller: Caller, saved: Saved, room: float) -> None:
        """`room` is how much may be copied, to part saved files from their other hard links."""
        self.gaps = list(saved.gaps)
        self.stamps: dict[Path, Stamp] = {}
        """Of the saved things that are needed, by their place in the store."""
        self._caller, self._saved, self._room, self._ended = caller, saved, room, time.time_ns()
        self._left_out = set(saved.left_out)
        self._new: list[Path] = []
        self._lost: list[Restore] = []
        self._settings: list[Effect] = []
        self._moves = self._find_moves()
        arrived = {str(move.path) for move in self._moves}
        for path, slot in saved.trees.items():
            if slot and path in arrived:
                self._lost.append(Restore(Path(path), Path(slot)))
            elif slot:
                self._compare(Path(path), Path(slot))
            elif os.path.lexists(path):
                self._new.append(Path(path))
        for path, attributes in saved.attributes.items():
            with contextlib.suppress(OSError):  # a folder that has been shut keeps its files from the command too
                self._compare_attributes(Path(path), os.lstat(path), *attributes)
        self._guards = [git_guard.guard_for(Path(folder), caller.env) for folder in saved.repositories]
        self._drop_refreshed_indexes()
        self._vouch_for_the_saved()

    def reversal(self) -> list[Effect]:
        """With what each effect expects to find."""
        folders = {Path(path): mode for path, mode in sorted(self._saved.folders.items())}
        removed = [
            Create(path, mode) for path, mode in folders.items() if mode is not None and not os.path.lexists(path)
        ]
        forecast, effects = Forecast(), list[Effect]()
        for effect in (*self._settings, *map(Trash, self._new), *removed, *self._moves):
            if effect.makes and not forecast.find(effect.makes.parent):
                effects += forecast.missing_folders(effect.makes.parent)
            forecast.play(effect)
            effects.append(effect)
        for path in reversed([path for path, mode in folders.items() if mode is None and (effects or self._lost)]):
            if (node := forecast.find(path)) and node.is_folder and node.is_empty():
                effects.append(Remove(path))
                forecast.play(effects[-1])
        effects += [g for g in self._guards if any(git_guard.covers(g, effect) for effect in (*effects, *self._lost))]
        # These can be thousands, and their stamps are at hand. An undo makes the folders that they lack.
        restores = [Restore(e.path, e.slot, before=self.stamps[e.slot], stored=True) for e in self._lost]
        return [*seal([replace(effect, stored=True) for effect in effects]), *restores]

    def summary(self) -> str:
        """Nothing, if the command only made new things."""
        replaced = {*self._new, *(move.path for move in self._moves)}
        is_own = [not any(git_guard.covers(guard, effect) for guard in self._guards) for effect in self._lost]
        lost = [effect for effect, own in zip(self._lost, is_own, strict=True) if own]
        gone = [
            Path(path) for path, mode in self._saved.folders.items() if mode is not None and not os.path.lexists(path)
        ]
        groups = {
            "deleted": [(e.path, self.stamps[e.slot].files) for e in lost if e.path not in replaced]
            + [(p, 0) for p in gone],
            "overwrote": [(e.path, self.stamps[e.slot].files) for e in lost if e.path in replaced],
            "moved": [(move.to, 1) for move in self._moves],
            "changed": [(path, 1) for path in {effect.needs for effect in self._settings} if path],
        }
        parts = [f"{verb} {self._some(group)}" for verb, group in groups.items() if group]
        return ", ".join(parts) or "changed the repository" * (len(lost) < len(self._lost))

    def _some(self, group: list[tuple[Path, int]]) -> str:
        files = sum(count for _, count in group)
        if len(group) == 1:
            return self._caller.show(group[0][0]) + f" ({units.counted(files, 'file')})" * (files > 1)
        return units.counted(files, "file") if files else units.counted(len(group), "folder")

    def _find_moves(self) -> list[Move]:
        moves = []
        for source, target, known_by, digest in self._saved.moves:
            if os.path.lexists(target) and identity(Path(target), not known_by.startswith("inode")) == known_by:
                if not os.path.lexists(source) or identity(Path(source), not known_by.startswith("inode")) != known_by:
                    moves.append(Move(Path(target), Path(source)))
                    self._new += [Path(source)] * os.path.lexists(source)
                    if digest and take_stamp(Path(target)).digest != digest:
                        self.gaps.append(f"{self._caller.show(target)} was changed after it was moved")
            elif not os.path.lexists(source):
                self.gaps.append(f"{self._caller.show(source)} was moved, and then replaced or deleted")
        return moves

    def _compare(self, path: Path, slot: Path) -> bool:
        """Whether anything of it survived."""
        try:
            now, was = path.lstat(), slot.lstat()
        except (FileNotFoundError, NotADirectoryError):
            self._lost.append(Restore(path, slot))
            return False
        if stat.S_ISDIR(now.st_mode) and stat.S_ISDIR(was.st_mode):
            return self._compare_folder(path, slot, now, was)
        if os.path.samestat(now, was):
            self._require_unwritten(str(path), now)
        elif not self._is_same_file(path, slot, now, was):
            self._new.append(path)
            self._lost.append(Restore(path, slot))
            if str(path) in self._saved.shared and now.st_nlink > 1:
                self.gaps.append(f"{self._caller.show(path)} has other hard links")
            return False
        slot.unlink()
        return True

    def _compare_folder(self, path: Path, slot: Path, now: os.stat_result, was: os.stat_result) -> bool:
        counts, kept = (len(self._new), len(self._lost), len(self._settings)), sorted(os.listdir(slot))
        slot.chmod(0o700)
        survivors = sum(self._compare(path / name, slot / name) for name in kept)
        others = [path / name for name in sorted({*os.listdir(path)} - {*kept})]
        self._new += [other for other in others if str(other) not in self._left_out]
        if kept and others and not (survivors or self._left_out or self._caller.cwd.is_relative_to(path)):
            del self._new[counts[0] :], self._lost[counts[1] :], self._settings[counts[2] :]
            self._new.append(path)  # removed and made anew, so it goes back as one piece
            self._lost.append(Restore(path, slot))
            slot.chmod(stat.S_IMODE(was.st_mode))
            return False
        self._compare_attributes(path, now, was.st_mode, now.st_uid, now.st_gid)
        with contextlib.suppress(OSError):
            slot.rmdir()
            return True
        return survivors > 0

    def _is_same_file(self, path: Path, slot: Path, now: os.stat_result, was: os.stat_result) -> bool:
        if stat.S_ISLNK(now.st_mode) and stat.S_ISLNK(was.st_mode):
            return os.readlink(path) == os.readlink(slot)
        if (now.st_mode, now.st_size, now.st_mtime_ns) != (was.st_mode, was.st_size, was.st_mtime_ns):
            return False
        is_untouched = now.st_ctime_ns < self._saved.began - 10**9
        return is_untouched or not stat.S_ISREG(now.st_mode) or transfer.same_bytes(path, slot, lambda: None)

    def _compare_attributes(self, path: Path, now: os.stat_result, mode: int, *owner: int) -> None:
        if stat.S_IFMT(mode) == stat.S_IFMT(now.st_mode):
            self._settings += [SetOwner(path, list(owner))] * (owner != (now.st_uid, now.st_gid))
            self._settings += [SetMode(path, stat.S_IMODE(mode))] * (mode != now.st_mode)

    def _drop_refreshed_indexes(self) -> None:
        for guard in self._guards:
            index = next((effect for effect in self._lost if effect.path == guard.path / "index"), None)
            if (
                index
                and index.path in self._new
                and git_guard.staged(guard, index.slot) == git_guard.staged(guard, index.path)
            ):
                self._lost.remove(index)
                self._new.remove(index.path)
                index.slot.unlink()

    def _vouch_for_the_saved(self) -> None:
        """A saved file that still has a name elsewhere could be written to through that, so it becomes a copy."""
        linked: list[tuple[str, os.stat_result]] = []

        def visit(path: str, status: os.stat_result) -> None:
            if stat.S_ISREG(status.st_mode):
                if status.st_mtime_ns > self._saved.began:
                    self._require_unwritten("a file", status)
                if status.st_nlink > 1:
                    linked.append((path, status))

        for effect in list(self._lost):
            try:
                self.stamps[effect.slot] = take_stamp(effect.slot, visit=visit)
            except OSError:
                self._lost.remove(effect)
                self.gaps.append("what was saved has been deleted too")
        names = Counter(status.st_ino for _, status in linked)
        for path, status in ((Path(path), status) for path, status in linked if names[status.st_ino] < status.st_nlink):
            try:
                self._room -= transfer.clone(path, transfer.scratch(path), status, lambda: None, self._room)
                transfer.scratch(path).replace(path)
            except OSError:
                transfer.erase(transfer.scratch(path))
                self.gaps.append("its files have other hard links, through which they can still change")
        self.gaps += ["some of it is left out of protection"] * any(
            not os.path.lexists(path) for path in self._left_out
        )
        self.gaps = list(dict.fromkeys(self.gaps))

    def _require_unwritten(self, name: str, status: os.stat_result) -> None:
        if self._saved.began < status.st_mtime_ns <= self._ended:
            self.gaps.append(f"{self._caller.show(name)} was written to first")
