"""Applies a plan in whole or not at all, and cleans up after a process that died in the middle of one."""

import contextlib
import fcntl
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.effects import actions, git_guard, memory_actions, transfer, trash
from dwim.services.effects.effect import BackUp, Effect, Erase, Forget, Git, Import, Plan, Propose, Trash, Trial
from dwim.services.effects.journal import Journal, Run
from dwim.services.effects.reversal import invert
from dwim.services.effects.sealing import seal, verify
from dwim.services.effects.store import Store
from dwim.services.effects.undo_store import UndoStore
from dwim.services.failure import Failed, failure_from


@dataclass(frozen=True)
class Applied:
    change: int
    notes: tuple[str, ...]
    ran: Trial | None
    """What came of a command that no preview could run."""


class Executor:
    def __init__(self, journal: Journal, store: Store, undo_store: UndoStore) -> None:
        self._journal = journal
        self._store = store
        self._undo_store = undo_store
        self._locks = journal.folder / "locks"

    def apply(self, plan: Plan, caller: Caller, on_step: Callable[[int], None] = lambda step: None) -> Applied:
        identifier = secrets.token_hex(8)
        effects, change = verify(plan.effects, caller.pulse), plan.reverses.change if plan.reverses else None
        with self._lock(identifier):
            with self._turn_at_the_trash(effects):
                effects, notes = self._with_slots(effects, identifier, caller)
                run = Run(identifier, change, plan.title, caller.principal, caller.session, effects)
                self._journal.begin(run, plan)
            step, said = 0, list[str | Trial | None]()
            try:
                git_guard.lock(effects, run.id)
                for step, effect in enumerate(effects):
                    self._journal.reach(run, step)
                    caller.pulse()
                    on_step(step)
                    said.append(actions.perform(effect, self._store, caller))
                memory_actions.forget(effects, caller)
                self._journal.reach(run, len(effects))
                number = self._finish(run, caller.now.timestamp())
            except Exception as error:
                failure = failure_from(error)
                message = f"{failure.message} {self._roll_back(replace(run, step=step))}"
                raise Failed(failure.code, message, failure.category, failure.retryable) from error
        self._undo_store.forget(effect.path for effect in effects if isinstance(effect, Erase))
        told = tuple(each for each in (*notes, *said, self._undo_store.trim()) if each and isinstance(each, str))
        return Applied(number, told, next((each for each in said if isinstance(each, Trial)), None))

    def _with_slots(self, effects: list[Effect], run: str, caller: Caller) -> tuple[list[Effect], list[str | None]]:
        notes: list[str | None] = []
        if sum(e.before.size for e in effects if isinstance(e, Trash) and e.stored and e.before) > self._undo_store.cap:
            effects = [replace(effect, stored=None) for effect in effects]
            notes.append("What it took away is more than the undo store holds, so that is in the trash.")
        is_for_the_trash = any(isinstance(effect, Trash) and not effect.stored for effect in effects)
        in_trash = trash.Slots(caller.env, self._slots_spoken_for() if is_for_the_trash else ())
        in_store = self._undo_store.slots(run)
        return [
            replace(e, slot=(in_store if e.stored else in_trash).pick(e.path)) if isinstance(e, Trash) else e
            for e in effects
        ], notes

    def _slots_spoken_for(self) -> Iterator[Path]:
        """By the plans on their way, which may not have filled them yet."""
        for run in filter(None, map(self._journal.run, self._journal.unfinished())):
            yield from (effect.slot for effect in run.effects if isinstance(effect, Trash) and effect.slot)

    @contextlib.contextmanager
    def _turn_at_the_trash(self, effects: list[Effect]) -> Iterator[None]:
        """Held until the journal has the slots that were picked, so that two plans never pick the same."""
        with contextlib.ExitStack() as held:
            if any(isinstance(effect, Trash) for effect in effects):
                fcntl.flock(held.enter_context((self._journal.folder / "trash.lock").open("a")), fcntl.LOCK_EX)
            yield

    def recover(self) -> list[str]:
        """Finishes or rolls back each plan whose process is gone, and says what it did."""
        reports = []
        for identifier in self._journal.unfinished():
            with contextlib.suppress(BlockingIOError), self._lock(identifier):
                run = self._journal.run(identifier)  # read under the lock: its owner may just have finished
                if run and run.step == len(run.effects):
                    self._finish(run, time.time(), crashed=True)
                    reports.append(f'"{run.title}" was interrupted at its very end, and is now complete.')
                elif run:
                    reports.append(f'"{run.title}" was interrupted. {self._roll_back(run, crashed=True)}')
        self._store.sweep()
        return [*reports, *filter(None, [self._undo_store.trim()])]

    def _finish(self, run: Run, when: float, crashed: bool = False) -> int:
        for folder in {path.parent for effect in run.effects for path in (effect.needs, effect.makes) if path}:
            with contextlib.suppress(OSError):  # the plan may have moved or removed it
                transfer.sync(folder)
        git_guard.unlock(run.effects, run.id)
        reversal: list[Effect] | None = None
        # After a crash, an undo could not tell what git did from what the user has done since.
        if all(effect.reversible and not (crashed and isinstance(effect, Git)) for effect in run.effects):
            reversal = invert(run.effects)
            with contextlib.suppress(Failed, OSError):  # already changed again: the undo will say so
                reversal = seal(reversal)
        return self._journal.finish(run, reversal, when)

    def _roll_back(self, run: Run, crashed: bool = False) -> str:
        touched, stuck = run.effects[: run.step + 1], []
        for step in reversed(range(len(touched))):
            with contextlib.suppress(Failed):  # on a full disk the files matter more than the count
                self._journal.reach(run, step)
            try:
                actions.revert(touched[step], crashed)
            except (OSError, Failed) as error:
                effect = touched[step]
                place = getattr(effect, "slot", None) or effect.makes or getattr(effect, "path", None)
                stuck.append(f"{place} ({failure_from(error).message})")
        git_guard.unlock(run.effects, run.id)
        with contextlib.suppress(Failed):
            if not stuck:
                self._undo_store.drop_empty(run.id)
            self._journal.abandon(run)
        if stuck:
            return f"It was rolled back, except for {'; '.join(stuck[:5])}. No file was lost."
        if any(isinstance(effect, Forget | Import | BackUp | Propose) for effect in touched):
            return "What was done by then stays done. Ask again for the rest."
        if not all(effect.reversible for effect in touched[:-1]):
            return "The steps before that had already been taken, and cannot be undone."
        return "Everything is back as it was."

    @contextlib.contextmanager
    def _lock(self, identifier: str) -> Iterator[None]:
        self._locks.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self._locks / identifier
        with path.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                yield
            finally:
                path.unlink(missing_ok=True)
