"""Preconditions: written into a plan before it is shown, and checked again before it is applied."""

import os
import stat
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.effects import git_actions, git_guard, git_state, trash, undo_store
from dwim.services.effects.effect import (
    Copy,
    Effect,
    Erase,
    Git,
    Guard,
    Move,
    Remove,
    SetMode,
    SetOwner,
    SetTime,
    Setting,
    Trash,
    Write,
)
from dwim.services.effects.forecast import Forecast, Node
from dwim.services.effects.stamp import take_stamp
from dwim.services.failure import Failed

MAX_EFFECTS = 200_000


def seal(effects: Sequence[Effect], pulse: Callable[[], None] = lambda: None) -> list[Effect]:
    """The same effects with what each expects to find. Fails if they cannot all be carried out."""
    if len(effects) > MAX_EFFECTS:
        raise Failed("too_large", f"A plan holds at most {MAX_EFFECTS:,} steps. Name whole folders instead.")
    forecast, sealed, indexes = Forecast(), [], git_guard.indexes(effects)
    for effect in effects:
        pulse()
        for path in filter(None, (effect.needs, effect.makes)):
            if not path.is_absolute() or ".." in path.parts or not path.name:
                raise Failed("bad_path", f"A plan cannot change {path}. Name a file or a folder in full.")
        if effect.makes:
            _require_room(effect.makes, forecast)
        if effect.needs:
            node = forecast.find(effect.needs)
            if node is None:
                raise Failed("not_found", f"{effect.needs} does not exist. Check the name.")
            _require_possible(effect, node, forecast)
            effect = effect if effect.needs in indexes else _stamped(effect, node, pulse)
        forecast.play(effect)
        effect = git_guard.sealed(effect) if isinstance(effect, Guard) else effect
        sealed.append(git_actions.sealed(effect) if isinstance(effect, Git) else effect)
    return sealed


def verify(effects: Sequence[Effect], pulse: Callable[[], None]) -> list[Effect]:
    """Seals again, and fails if anything is not as it was when the plan was shown."""
    try:
        current = seal(effects, pulse)
    except Failed as error:
        if error.failure.category == "cancelled":
            raise
        raise _stale(str(error).partition(". ")[0]) from error
    for planned, now in zip(effects, current, strict=True):
        if planned.before and not (now.before and now.before.matches(planned.before)):
            raise _stale(f"{planned.needs} has changed")
        if isinstance(planned, Setting) and isinstance(now, Setting) and planned.was != now.was:
            raise _stale(f"{planned.path} has changed")
        if isinstance(planned, Write) and planned.source and not _is_as_shown(planned.source, planned.content):
            raise _stale(f"the sandbox's {planned.path.name} has changed")
        if isinstance(planned, Guard) and isinstance(now, Guard) and planned.found != now.found:
            raise git_guard.moved(planned)
        if isinstance(planned, Git) and isinstance(now, Git) and planned.found != now.found:
            raise _stale(git_state.difference(now.found or {}, planned.found or {}))
    return current


def _is_as_shown(source: Path, digest: str) -> bool:
    return os.path.lexists(source) and take_stamp(source).digest == digest


def _stale(cause: str) -> Failed:
    message = f"The plan is out of date: {cause}. Nothing was changed; ask again for a new plan."
    return Failed("stale_plan", message, "conflict", retryable=True)


def _stamped(effect: Effect, node: Node, pulse: Callable[[], None]) -> Effect:
    if isinstance(effect, SetMode) and node.mode is not None:
        return replace(effect, was=node.mode)
    if node.real is None:
        return effect
    status = node.real.lstat()
    match effect:
        case Remove():
            return replace(effect, mode=stat.S_IMODE(status.st_mode) if node.mode is None else node.mode)
        case SetMode():
            effect = replace(effect, was=stat.S_IMODE(status.st_mode))
        case SetTime():
            effect = replace(effect, was=status.st_mtime_ns)
        case SetOwner():
            effect = replace(effect, was=[status.st_uid, status.st_gid])
    if isinstance(effect, Setting) and stat.S_ISDIR(status.st_mode):  # what it holds is not at stake
        return effect
    return effect if node.altered else replace(effect, before=take_stamp(node.real, pulse))


def _require_room(path: Path, forecast: Forecast) -> None:
    if forecast.find(path):
        raise Failed("exists", f"{path} already exists. Choose another name, or trash it first.", "conflict")
    parent = forecast.find(path.parent)
    if parent is None or not parent.is_folder:
        raise Failed("not_found", f"{path.parent} is not a folder. Choose another place.")
    _require_writable(parent)


def _require_possible(effect: Effect, node: Node, forecast: Forecast) -> None:
    if isinstance(effect, Move | Copy):
        source = Path(os.path.realpath(effect.path.parent), effect.path.name)
        if effect.to.is_relative_to(effect.path) or Path(os.path.realpath(effect.to)).is_relative_to(source):
            raise Failed("into_itself", f"{effect.path} cannot go inside itself. Choose another place.")
    if isinstance(effect, Move | Trash | Remove):
        _require_writable(forecast.find(effect.path.parent))
    if isinstance(effect, Remove) and not (node.is_folder and node.is_empty()):
        raise Failed("not_empty", f"{effect.path} is not an empty folder. Trash it instead.", "conflict")
    if isinstance(effect, Erase) and not (trash.is_slot(effect.path) or undo_store.is_shelf(effect.path)):
        raise Failed("bad_path", f"{effect.path} is not in the trash, so it cannot be erased. Trash it instead.")
    if isinstance(effect, SetMode) and node.real and node.real.is_symlink():
        raise Failed("bad_path", f"{effect.path} is a link, which has no mode. Name what it points to.")


def _require_writable(folder: Node | None) -> None:
    opened = folder and folder.mode is not None and folder.mode & 0o300 == 0o300
    if folder and folder.real and not opened and not os.access(folder.real, os.W_OK | os.X_OK):
        message = f"You may not change what is in {folder.real}. Check its owner and mode with ls -ld."
        raise Failed("permission_denied", message, "system")
