"""The one background process of a user on a host. It starts each cycle in a child, and ends with the last daemon."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dwim.services.capability.context import PRINCIPAL_VARIABLE, Caller
from dwim.services.config.folders import Folders
from dwim.services.daemons.daemon import Daemon, Filed, load_daemons
from dwim.services.daemons.standing import BELL, FAILING, Standing, Standings, holding, is_held
from dwim.services.daemons.starting import lock_in
from dwim.services.daemons.watching import Watcher
from dwim.services.events.notices import Notices
from dwim.services.failure import Failed
from dwim.services.gate import approvals
from dwim.services.system.zones import local_zone

TICK_SECONDS, FILES_EVERY = 1, 3
"""No wait is longer, since a timer stands still while the machine sleeps. The files are looked at every few ticks."""
MOST_AT_ONCE, LONGEST_CYCLE, _GRACE_SECONDS = 4, 1800, 20
_BROKEN = "broken"


@dataclass
class _Child:
    process: "subprocess.Popen[bytes]"
    errors: IO[bytes]
    began_before: float
    started: float
    """By the monotonic clock."""


class Scheduler:
    def __init__(self, env: Mapping[str, str], clock: Callable[[], float] = time.time) -> None:
        self._env, self._folders, self._clock = env, Folders.of(env), clock
        state = self._folders.state
        self._standings, self._notices, self._approvals = Standings(state), Notices(state), approvals.Approvals(state)
        self._watcher = Watcher(env, self._poke)
        self._filed: dict[str, Filed] = {}
        self._due: dict[str, float] = {}
        self._rung: tuple[int, ...] = ()
        self._answered: set[int] = set()
        self._ticks = self._count = 0
        self.children: dict[str, _Child] = {}

    @property
    def daemons(self) -> dict[str, Daemon]:
        return {name: each.daemon for name, each in self._filed.items() if each.daemon and each.daemon.runs_here}

    def serve(self, stop: threading.Event) -> bool:
        """False if there is one already."""
        with contextlib.suppress(BlockingIOError), holding(lock := lock_in(self._folders.state)):
            held, told = lock.stat(), -1
            try:
                while self.tick() and _is_still(lock, held):
                    if told != self._count:
                        lock.write_text(f"{os.getpid()} {(told := self._count)}")
                    if stop.wait(TICK_SECONDS):
                        break
            finally:
                if _is_still(lock, held):
                    lock.write_text("")
                self.close()
            return True
        return False

    def tick(self) -> bool:
        """Whether there is still anything to schedule. A file that is wrong may be in the middle of an edit."""
        try:
            has_news = self._ticks % FILES_EVERY == 0 and self._read_files()
            self._ticks += 1
            if self._reap() | self._has_rung() | has_news:
                self._plan()
            for name in sorted(
                (name for name, due in self._due.items() if due <= self._clock()), key=self._due.__getitem__
            ):
                if len(self.children) < MOST_AT_ONCE and name not in self.children:
                    self._start(name)
        except (Failed, OSError):  # a full disk, say: nothing starts until it can be planned again
            self._due, self._rung = {}, ()
        return bool(self.children or self.daemons or any(each.problem for each in self._filed.values()))

    def close(self) -> None:
        self._watcher.follow({})
        for child in self.children.values():
            child.process.terminate()  # it stops at its next safe point

    def _read_files(self) -> bool:
        before, self._filed = self._filed, load_daemons(self._folders.config, self._filed)
        self._watcher.follow(self.daemons)
        for name, filed in self._filed.items():
            if filed.problem and filed != before.get(name):
                self._notices.post(self._caller(name), f"It does not run. {filed.problem}", _BROKEN)
            elif name in before and before[name].problem and not filed.problem:
                self._notices.keep_only(f"daemon:{name}", _BROKEN, set())
        for name in before.keys() - self._filed.keys():
            self._notices.clear(f"daemon:{name}")
        return self._filed != before

    def _has_rung(self) -> bool:
        bells = (self._folders.state / name for name in (BELL, approvals.BELL))
        before, self._rung = self._rung, tuple(bell.stat().st_mtime_ns if bell.exists() else 0 for bell in bells)
        return self._rung != before

    def _plan(self) -> None:
        standings, now, zone, self._due = self._standings.all(), self._clock(), local_zone(self._env), {}
        self._count = sum(not standings.get(name, Standing()).is_paused for name in self.daemons)
        for name, daemon in self.daemons.items():
            if not (standing := standings.get(name, Standing())).is_paused:
                if self._was_given_leave(standing):
                    self._poke(name)
                if (due := daemon.schedule.next_run(standing, self._filed[name].written, now, zone)) is not None:
                    self._due[name] = due

    def _was_given_leave(self, standing: Standing) -> bool:
        """For a call that the daemon itself must make, which should not have to wait for its next turn."""
        entries = (self._approvals.entry(number) for number in standing.requests if number not in self._answered)
        answered = [entry for entry in entries if entry and entry.result]
        self._answered |= {entry.number for entry in answered}
        return any(entry.result and entry.result.get("change", 0) is None for entry in answered)

    def _poke(self, name: str, message: str = "") -> None:
        self._standings.set(name, poked=self._clock(), **({"message": message} if message else {}))

    def _start(self, name: str) -> None:
        if not is_held(self._standings.lock_of(name)):  # or the user is running it by hand
            began, errors = self._standings.of(name).began, tempfile.TemporaryFile()  # noqa: SIM115
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "dwim", "daemon", "run", name],
                env={**self._env, PRINCIPAL_VARIABLE: f"daemon:{name}"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,
            )
            self.children[name] = _Child(process, errors, began, time.monotonic())

    def _reap(self) -> bool:
        ended = False
        for name, child in [*self.children.items()]:
            if child.process.poll() is not None:
                del self.children[name]
                with child.errors:
                    self._after(name, child)
                ended = True
            elif (overdue := time.monotonic() - child.started - LONGEST_CYCLE) > 0:
                child.process.send_signal(signal.SIGKILL if overdue > _GRACE_SECONDS else signal.SIGTERM)
        return ended

    def _after(self, name: str, child: _Child) -> None:
        """A cycle writes its own result down, unless it was killed or could not start."""
        standing, daemon = self._standings.of(name), self.daemons.get(name)
        is_written = standing.began != child.began_before and standing.result
        if daemon and not is_written and not is_held(self._standings.lock_of(name)):
            child.errors.seek(0)
            said = child.errors.read(2000).decode(errors="replace").strip().removeprefix("dwim: ")
            cause, failures = said or "Its cycle was killed.", standing.failures + 1
            self._standings.set(name, began=self._clock(), result=cause[:300], failures=failures)
            self._notices.post(self._caller(name), daemon.schedule.failing(failures, cause), FAILING)

    def _caller(self, name: str) -> Caller:
        return Caller(principal=f"daemon:{name}", session="", cwd=Path("/"), env=self._env)


def _is_still(lock: Path, held: os.stat_result) -> bool:
    """If the state was deleted, another may have started."""
    with contextlib.suppress(OSError):
        return os.path.samestat(lock.stat(), held)
    return False
