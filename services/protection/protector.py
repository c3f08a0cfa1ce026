"""One typed command, from saving what it has at stake to its entry in the journal."""

import contextlib
import fcntl
import json
import os
import secrets
import signal
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from dwim.services.capability.context import Caller
from dwim.services.commands import glance
from dwim.services.commands.reading import Step, read_line
from dwim.services.commands.stakes import stakes_of
from dwim.services.config.settings import Settings
from dwim.services.effects import transfer
from dwim.services.effects.effect import Effect, Restore
from dwim.services.effects.journal import Run
from dwim.services.effects.undo_store import UndoStore
from dwim.services.events.log import EventLog
from dwim.services.events.redact import title_for
from dwim.services.failure import Failed, failure_from
from dwim.services.protection.checking import Check
from dwim.services.protection.saving import Saved, Saver
from dwim.services.protection.verdict import Verdict
from dwim.services.system import units

FORMAT = 1
_LONGEST_TITLE, _MOST_SYNCED_SINGLY = 200, 100
_REFUSING_LINKS = frozenset("gzip gunzip bzip2 bunzip2 xz unxz zstd lz4 compress pigz".split())
_SHOWING_LINKS = frozenset("ls stat du tar cpio rsync cp tee".split())


@dataclass
class Protected:
    """A command on its way."""

    run: Run
    caller: Caller
    saved: Saved
    note: IO[str] | None = None
    """Where `saved` is written down. It stays locked for as long as this process sees to it."""


class Protector:
    def __init__(self, store: UndoStore, settings: Settings, log: EventLog) -> None:
        self._store, self._settings, self._log = store, settings, log
        self._notes = store.journal.folder / "running"

    def before(self, caller: Caller, command: str) -> Protected:
        """It never fails, and gives up at `protect_seconds`. What it could not save is a gap."""
        title = title_for(command, caller)
        run = Run(secrets.token_hex(8), None, title, caller.principal, caller.session, ())
        protected, settings = Protected(run, caller, Saved(time.time_ns())), self._settings
        saved, timer = protected.saved, threading.Timer(settings.protect_seconds, caller.cancel.set)
        timer.start()
        try:
            steps = read_line(caller, command)
            found = stakes_of(caller, steps, settings.unprotected_commands)
            saved.gaps, saved.repositories = found.gaps, list(map(str, found.repositories))
            Saver(caller, settings, self._store, run.id, saved).save(found.stakes, _may_link(steps, command))
        except Exception as error:
            saved.gaps.append(
                self.too_slow if caller.cancel.is_set() or isinstance(error, TimeoutError) else _cause(error)
            )
        finally:
            timer.cancel()
        if any(saved.trees.values()) or saved.moves or saved.attributes:
            with contextlib.suppress(OSError):  # it only matters if dwim is killed
                protected.note = self._write_down(protected)
        return protected

    @property
    def too_slow(self) -> str:
        return f"saving took over {self._settings.protect_seconds:g} s (protect_seconds)"

    def after(self, protected: Protected, status: int | None) -> tuple[Verdict | None, str | None]:
        """No verdict, if it destroyed nothing. With it, what the undo store let go of to make room."""
        try:
            verdict = self._judge(protected, status)
        except Exception as error:
            verdict = Verdict("not protected", "", _cause(error))
        self.abandon(protected)
        if verdict:
            self._log.record(protected.caller, "protection", state=verdict.state, change=verdict.change)
        return verdict, self._store.trim() if verdict else None

    def abandon(self, protected: Protected) -> None:
        """Lets go of whatever no entry of the journal needs."""
        with contextlib.suppress(Failed):
            self._store.discard(protected.run.id)
        if protected.note:
            (self._notes / protected.run.id).unlink(missing_ok=True)
            protected.note.close()

    def recover(self, caller: Caller) -> list[str]:
        """Checks each command whose dwim ended first."""
        reports = []
        for path in self._notes.glob("[0-9a-f]" * 16):
            with contextlib.suppress(OSError, ValueError, KeyError), path.open() as note:
                fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
                data = json.load(note)
                if data["version"] > FORMAT or not path.exists():
                    continue
                run = Run(path.name, None, data["title"], data["principal"], data["session"], ())
                protected = Protected(run, caller, Saved(**data["saved"]), note)
                if any(shelf.change for shelf in self._store.journal.shelves(run.id)):
                    self.abandon(protected)
                    continue
                protected.saved.gaps.append("dwim ended while it ran")
                verdict, _ = self.after(protected, None)
                if verdict and verdict.state != "not protected":
                    back = f'"undo {verdict.change}" takes that back.'
                    reports.append(f'dwim ended during "{run.title}", which {verdict.what}. {back}')
        return reports

    def _write_down(self, protected: Protected) -> IO[str]:
        self._notes.mkdir(mode=0o700, parents=True, exist_ok=True)
        run = protected.run
        note = (part := self._notes / f".{run.id}").open("w")
        fcntl.flock(note, fcntl.LOCK_EX)
        about = {"version": FORMAT, "title": run.title, "principal": run.principal, "session": run.session}
        note.write(json.dumps(about | {"saved": vars(protected.saved)}))
        note.flush()
        part.rename(self._notes / run.id)
        return note

    def _judge(self, protected: Protected, status: int | None) -> Verdict | None:
        check = Check(protected.caller, protected.saved, self._settings.protect_copy_mb << 20)
        reversal, gaps, what = check.reversal(), check.gaps, check.summary()
        gaps += ["it was suspended before it ended"] * (status == 128 + signal.SIGTSTP)
        if sum(stamp.size for stamp in check.stamps.values()) > self._store.cap:
            reversal, gaps = [], [f"it is more than the undo store's {units.size(self._store.cap)} (undo_mb)"]
        if not (reversal or gaps) or (status == 127 and not reversal):
            return None
        is_worthless = bool(gaps) and not what
        sealed = reversal if reversal and not is_worthless else None
        if sealed:
            _make_durable(sealed, protected.saved.copies)
        why = "; ".join(gaps[:2])
        run = protected.run if sealed else replace(protected.run, id="")  # so that its shelves are let go
        change = self._store.journal.finish(run, sealed, time.time(), why)
        if not sealed:
            return Verdict("not protected", what, why, change)
        return Verdict("can be partly undone" if gaps else "can be undone", what, why, change) if what else None


def _may_link(steps: list[Step], command: str) -> bool:
    """An extra hard link must not change what the line does, or let it write into what was saved."""
    last = max((at for at, step in enumerate(steps) if glance.destroys(step.words)), default=0)
    is_refused = any(step.program in _REFUSING_LINKS or "-links" in step.words for step in steps)
    return not (is_refused or ">>" in command or any(step.program in _SHOWING_LINKS for step in steps[:last]))


def _make_durable(reversal: list[Effect], copies: list[str]) -> None:
    """What was saved is on the disk before the journal says that it is. A hard link's data already was."""
    files = [path for path in map(Path, copies) if not path.is_symlink() and path.is_file()]
    if len(files) > _MOST_SYNCED_SINGLY:
        os.sync()
        return
    for path in (*files, *{effect.slot.parent for effect in reversal if isinstance(effect, Restore)}):
        with contextlib.suppress(OSError):
            transfer.sync(path)


def _cause(error: Exception) -> str:
    return failure_from(error).message.partition(". ")[0].rstrip(".")
