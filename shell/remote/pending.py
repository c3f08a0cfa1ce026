"""The guests' requests that wait for the user, and what came of those that were answered lately."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from dwim.services.capability.context import Progress
from dwim.services.failure import Failed
from dwim.shell.remote.reply import Reply

MOST_KEPT = 1000
Report = Callable[[Progress], None]


@dataclass(frozen=True)
class Line:
    """The way back to a client while its request is at work."""

    cancel: threading.Event = field(default_factory=threading.Event)
    report: Report = lambda progress: None


@dataclass
class _Kept:
    reply: Reply
    go_on: Callable[[Line], Reply]
    cancel: threading.Event = field(default_factory=threading.Event)
    future: Future[Reply] | None = None


class Pending:
    def __init__(self, withdraw: Callable[[int], None]) -> None:
        self._withdraw, self._lock = withdraw, threading.Lock()
        self._kept: dict[tuple[str, int], _Kept] = {}

    def keep(self, reply: Reply, go_on: Callable[[Line], Reply]) -> None:
        assert reply.request
        with self._lock:
            self._kept.setdefault((reply.caller.principal, reply.request.number), _Kept(reply, go_on))
            if len(self._kept) > MOST_KEPT:
                self._kept.pop(next(iter(self._kept))).cancel.set()

    def asked(self, principal: str, number: int) -> Reply:
        """The reply that said it waits."""
        return self._find(principal, number).reply

    def follow(self, principal: str, number: int, report: Report = lambda progress: None) -> Future[Reply]:
        """What comes of it once it is answered, which may be another request.

        All who ask share one future, which cannot be cancelled: leave for a call is spent by making the call.
        """

        def run() -> None:
            try:
                future.set_result(kept.go_on(Line(kept.cancel, report)))
            except Exception as error:
                future.set_exception(error)

        kept = self._find(principal, number)
        with self._lock:
            if kept.future is None:
                future = kept.future = Future()
                future.set_running_or_notify_cancel()
                threading.Thread(target=run, daemon=True).start()
            return kept.future

    def withdraw(self, principal: str, number: int) -> None:
        """Takes it out of the user's queue, or stops the work that its answer began."""
        self._find(principal, number).cancel.set()
        self._withdraw(number)

    def close(self) -> None:
        """The requests stay in the queue: a plan is applied by whoever approves it."""
        with self._lock:
            for kept in self._kept.values():
                kept.cancel.set()

    def _find(self, principal: str, number: int) -> _Kept:
        if kept := self._kept.get((principal, number)):
            return kept
        raise Failed("not_found", f"{principal} has made no request {number} since this dwim started.")
