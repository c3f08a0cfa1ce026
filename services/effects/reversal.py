"""Undo and redo. Each is a plan like any other: the opposite of what was last done to a change."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.effects import git_actions, git_guard
from dwim.services.effects.effect import (
    PATH_FIELDS,
    Copy,
    Create,
    Effect,
    Git,
    Guard,
    Learn,
    Link,
    Merge,
    Move,
    Remember,
    Remove,
    Restore,
    Retract,
    Revise,
    SetMode,
    SetOwner,
    SetTime,
    Setting,
    Trash,
    Write,
)
from dwim.services.effects.forecast import Forecast
from dwim.services.effects.stamp import take_stamp


def invert(effects: Sequence[Effect]) -> list[Effect]:
    """The effects that lead back, right after `effects` were applied."""
    whole: set[Path] = set()
    if all(isinstance(effect, Create | Write | Link | Copy) for effect in effects):
        # A new folder goes as one piece, so that undoing an extraction leaves one entry in the trash.
        files = [effect.makes for effect in effects if effect.makes and not isinstance(effect, Create)]
        whole = {e.path for e in effects if isinstance(e, Create)} & {p for file in files for p in file.parents}
        effects = [effect for effect in effects if effect.makes and whole.isdisjoint(effect.makes.parents)]
    opposites = (Trash(e.path) if isinstance(e, Create) and e.path in whole else _opposite(e) for e in effects)
    return [replace(back, stored=e.stored) for e, back in zip(effects, opposites, strict=True) if back][::-1]


def _opposite(effect: Effect) -> Effect | None:
    match effect:
        case Create(path):
            return Remove(path)
        case Remove(path, mode):
            return Create(path, mode)
        case Write(path) | Link(path) | Restore(path) | Copy(_, path):
            return Trash(path)
        case Trash(path, Path() as slot):
            return Restore(path, slot)
        case Move(path, to):
            return Move(to, path)
        case SetMode(path, _, int() as was):
            return SetMode(path, was)
        case SetTime(path, _, int() as was):
            return SetTime(path, was)
        case SetOwner(path, _, [_, _] as owner):
            return SetOwner(path, owner)
        case Guard():
            return replace(effect, found=None)
        case Git():
            return git_actions.opposite(effect)
        case Remember(book, entry):
            return Retract(book, entry)
        case Retract(book, entry):
            return Remember(book, entry)
        case Revise(book, number, now, earlier):
            return Revise(book, number, earlier, now)
        case Merge() | Learn():
            return replace(effect, undoes=not effect.undoes)
    return None


class Adaptation:
    """A stored reversal fitted to the files as they are now. Whatever changed since is kept, and named."""

    def __init__(self, stored: Sequence[Effect], pulse: Callable[[], None]) -> None:
        self.effects: list[Effect] = []
        self.surprises: list[str] = []
        self._pulse = pulse
        self._forecast = Forecast()
        self._diverted: dict[Path, Path] = {}
        for guard in [effect for effect in stored if isinstance(effect, Guard) and git_guard.has_moved(effect)]:
            self.surprises.append(f"The repository {guard.path.parent.name} has moved on, so its .git stays as it is.")
            stored = [effect for effect in stored if not git_guard.covers(guard, effect)]
        for effect in stored:
            effect = self._follow_diversions(effect)
            if self._source_allows(effect):
                self._add(effect)

    def _follow_diversions(self, effect: Effect) -> Effect:
        for name in PATH_FIELDS if self._diverted else ():
            path = getattr(effect, name, None)
            for old in (path, *path.parents) if path else ():
                if old in self._diverted:
                    effect = replace(effect, **{name: self._diverted[old] / path.relative_to(old)})  # type: ignore[union-attr]
                    break
        return effect

    def _source_allows(self, effect: Effect) -> bool:
        if isinstance(effect, Git):
            obstacle = git_actions.obstacle(effect)
            self.surprises += filter(None, [obstacle or git_actions.warning(effect)])
            return not obstacle
        if effect.needs is None:
            return True
        node, name = self._forecast.find(effect.needs), effect.needs.name
        if node is None:
            if isinstance(effect, Restore):
                place = "undo store" if effect.stored else "trash"
                self.surprises.append(f"{effect.path.name} is no longer in the {place}, so it cannot come back.")
            elif not isinstance(effect, Remove):
                self.surprises.append(f"{name} is no longer in {effect.needs.parent}, so it is left out.")
            return False
        if isinstance(effect, Remove) and not (node.is_folder and node.is_empty()):
            self.surprises.append(f"{name} has changed since: it holds other files now, so it stays.")
            return False
        if not effect.before or not node.real or node.altered or isinstance(effect, SetMode | SetOwner):
            return True
        if not take_stamp(node.real, self._pulse).matches(effect.before):
            stays = isinstance(effect, Trash | Setting)
            self.surprises.append(f"{name} has changed since, so {'it stays' if stays else 'it goes as it is now'}.")
            return not stays
        return True

    def _add(self, effect: Effect) -> None:
        if path := effect.makes:
            occupant = self._forecast.find(path)
            if occupant and occupant.is_folder and isinstance(effect, Create):
                return
            if occupant:
                beside = self._diverted[path] = self._forecast.free_name(path, "restored")
                self.surprises.append(f"Another {path.name} is there now. Both are kept: see {beside.name}.")
                effect = replace(effect, **{"to" if isinstance(effect, Move) else "path": beside})  # type: ignore[arg-type]
            self.effects += self._forecast.missing_folders(path.parent)
        self._forecast.play(effect)
        self.effects.append(replace(effect, before=None))
