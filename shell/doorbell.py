"""Notices, while the shell is idle, a request that waits for the user and a policy file that has broken."""

import contextlib
import os
import threading
from typing import TYPE_CHECKING

from dwim.services.failure import Failed, Failure

if TYPE_CHECKING:
    from dwim.shell.session import Session

POLL_SECONDS, RECOUNT_EVERY = 2, 30


class Doorbell:
    def __init__(self, session: "Session") -> None:
        self.waiting = 0
        self._session, self._problem = session, ""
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
        from dwim.services.gate.approvals import BELL, Approvals

        runtime, rung, count, polls = self._session.runtime, 0, 0, 0
        approvals = Approvals(runtime.folders.state)
        while not self._closed:
            with contextlib.suppress(OSError, Failed):
                now = os.stat(runtime.folders.state / BELL).st_mtime_ns
                if now != rung or (count and (polls := polls + 1) % RECOUNT_EVERY == 0):  # requests expire
                    rung, count = now, len(approvals.waiting())
            problem = runtime.policy.current().problem
            if (count, problem) != (self.waiting, self._problem) and not self._closed:
                self._session.tasks.from_thread(self._show, count, problem)
            self._wake.wait(POLL_SECONDS)
            self._wake.clear()

    def _show(self, count: int, problem: str) -> None:
        if problem != self._problem:
            self._session.tell(Failure("bad_config", "input", problem) if problem else "policy.yaml is in force again.")
        self.waiting, self._problem = count, problem
        self._session.changed()
