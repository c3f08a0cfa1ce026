"""How the effects on memory are performed, and taken back."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders
from dwim.services.database import BUSY_SECONDS
from dwim.services.effects.effect import Effect, Forget, Import, Learn, Merge, Remember, Retract, Revise
from dwim.services.failure import Failed
from dwim.services.memory import corrected
from dwim.services.memory.entry import Entry
from dwim.services.memory.library import Library


def perform(effect: Remember | Retract | Revise | Import | Merge | Learn, caller: Caller) -> str | None:
    library = Library(Folders.of(caller.env).memory, caller.home)
    if isinstance(effect, Import):
        from dwim.services.memory.importing import take_in

        known = effect.count - take_in(library, effect.source, caller)
        return f"Already there, or forgotten: {known:,} of {effect.source.name}." * bool(known)
    if isinstance(effect, Revise):
        if not library.use(effect.book.stem, lambda book: book.revise(effect.number, effect.was[0], *effect.now)):
            message = "That memory has changed since, or another has this text. See /memory."
            raise Failed("stale_plan", message, "conflict")
    elif isinstance(effect, Merge):
        from dwim.services.memory import merging

        if effect.undoes:
            library.use(effect.book.stem, lambda book: book.unmerge(effect.mark))
        else:
            merging.merge(library, effect, caller)
    elif isinstance(effect, Learn):
        corrected.set_row(effect.book, effect.entry, not effect.undoes)
    else:
        _set(library, effect, isinstance(effect, Remember))
    return " ".join(trouble.message for trouble in library.troubles())


def revert(effect: Remember | Retract | Revise | Merge | Learn) -> None:
    library = Library(effect.book.parent, Path.home())
    with contextlib.suppress(Failed):  # what stops this has stopped the one transaction that it would take back
        if isinstance(effect, Revise):
            library.use(effect.book.stem, lambda book: book.revise(effect.number, effect.now[0], *effect.was), 1)
        elif isinstance(effect, Merge):
            if not effect.undoes:  # an undo that stops half way is finished by the next
                library.use(effect.book.stem, lambda book: book.unmerge(effect.mark))
        elif isinstance(effect, Learn):
            corrected.set_row(effect.book, effect.entry, effect.undoes)
        else:
            _set(library, effect, isinstance(effect, Retract), 1)


def forget(effects: Sequence[Effect], caller: Caller) -> None:
    if forgotten := [effect for effect in effects if isinstance(effect, Forget)]:
        from dwim.services.memory.erasing import erase

        erase(forgotten, Folders.of(caller.env), caller.home)


def _set(library: Library, effect: Remember | Retract, is_kept: bool, patience: float = BUSY_SECONDS) -> None:
    entry = Entry(**effect.entry)
    library.use(effect.book.stem, lambda book: book.add([entry]) if is_kept else book.retract(entry), patience)
