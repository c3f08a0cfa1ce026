"""Notices, while the shell is idle, what waits for the user, a policy file that has broken, and new daemons."""

import contextlib
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dwim.services.failure import Failed, Failure

if TYPE_CHECKING:
    from dwim.shell.session import Session

POLL_SECONDS, RECOUNT_EVERY = 2, 30


class _Heard(NamedTuple):
    waiting: int = 0
    notices: tuple[str, ...] = ()
    daemons: int = 0
    problem: str = ""


class Doorbell:
    def __init__(self, session: "Session") -> None:
        self.waiting, self.notices, self.daemons, self._problem = _Heard()
        self._session = session
        self._wake, self._closed = threading.Event(), False

    def start(self) -> None:
        """On a thread, since a home on a dead mount would hold the stat."""
        threading.Thread(target=self._watch, daemon=True).start()

    def look_now(self) -> None:
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def _watch(self) -> None:
        from dwim.services.daemons import starting
        from dwim.services.events import notices
        from dwim.services.gate import approvals

        runtime, heard, shown, polls = self._session.runtime, _Heard(), _Heard(), 0
        state, config, rung = runtime.folders.state, runtime.folders.config, dict[Path, int]()
        queue = approvals.Approvals(state)

        def has_rung(bell: Path) -> bool:
            with contextlib.suppress(OSError):
                before, rung[bell] = rung.get(bell), os.stat(bell).st_mtime_ns
                return before != rung[bell]
            return False

        while not self._closed:
            is_time = (polls := polls + 1) % RECOUNT_EVERY == 0  # requests expire, and a process can be killed
            with contextlib.suppress(OSError, Failed):
                if has_rung(state / approvals.BELL) or (heard.waiting and is_time):
                    heard = heard._replace(waiting=len(queue.waiting()))
                if has_rung(state / notices.BELL):
                    heard = heard._replace(notices=tuple(each.text for each in runtime.staff.notices.unseen()))
                if has_rung(config / starting.FOLDER):
                    starting.wake(runtime.user(config))
                if has_rung(starting.lock_in(state)) or (heard.daemons and is_time):
                    heard = heard._replace(daemons=(starting.running(state) or starting.Running()).daemons)
            heard = heard._replace(problem=runtime.policy.current().problem)
            if heard != shown and not self._closed:
                self._session.tasks.from_thread(self._show, shown := heard)
            self._wake.wait(POLL_SECONDS)
            self._wake.clear()

    def _show(self, heard: _Heard) -> None:
        if (problem := heard.problem) != self._problem:
            self._session.tell(Failure("bad_config", "input", problem) if problem else "policy.yaml is in force again.")
        self.waiting, self.notices, self.daemons, self._problem = heard
        self._session.changed()
