"""The guests' requests that wait for the user, and what came of those that were answered lately."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from dwim.services.capability.context import Progress
from dwim.services.failure import Failed
from dwim.services.gate.requests import Requests
from dwim.shell.remote.reply import Reply

MOST_KEPT = 1000
_CATCHING_UP_SECONDS = 2
Report = Callable[[Progress], None]


@dataclass(frozen=True)
class Line:
    """The way back to a client while its request is at work."""

    cancel: threading.Event = field(default_factory=threading.Event)
    report: Report = lambda progress: None


@dataclass
class _Kept:
    reply: Reply
    report: Report = lambda progress: None
    cancel: threading.Event = field(default_factory=threading.Event)
    future: Future[Reply] = field(default_factory=Future)


class Pending:
    def __init__(self, requests: Requests, take_up: Callable[[str, int], None]) -> None:
        """`take_up` has a request kept that this process did not make, if it is that principal's."""
        self._requests, self._take_up, self._lock = requests, take_up, threading.Lock()
        self._kept: dict[tuple[str, int], _Kept] = {}

    def keep(self, reply: Reply, go_on: Callable[[Line], Reply]) -> None:
        """The work goes on at the user's yes, whether or not its client still listens."""

        def run() -> None:
            try:
                kept.future.set_result(go_on(Line(kept.cancel, lambda progress: kept.report(progress))))
            except Exception as error:
                kept.future.set_exception(error)

        assert reply.request
        kept = _Kept(reply)
        with self._lock:
            if self._kept.setdefault((reply.caller.principal, reply.request.number), kept) is not kept:
                return
            if len(self._kept) > MOST_KEPT:
                self._kept.pop(next(iter(self._kept))).cancel.set()
        kept.future.set_running_or_notify_cancel()
        threading.Thread(target=run, daemon=True).start()

    def follow(self, principal: str, number: int, report: Report | None = None) -> Future[Reply]:
        """What comes of it once it is answered, which may be another request. It cannot be cancelled."""
        kept = self._find(principal, number)
        kept.report = report or kept.report
        return kept.future

    def latest(self, principal: str, number: int) -> Reply:
        """What came of it, or else the reply that said it waits."""
        kept = self._find(principal, number)
        self.catch_up(principal, number)
        return kept.future.result() if kept.future.done() else kept.reply

    def catch_up(self, principal: str, number: int | None = None) -> None:
        """An answer from another process takes a moment to be noticed, and a client can be quicker."""
        with self._lock:
            own = {n: k.future for (p, n), k in self._kept.items() if p == principal and number in (None, n)}
        if unsettled := {n for n, future in own.items() if not future.done()}:
            answered = unsettled - {entry.number for entry in self._requests.waiting()}
            wait([own[n] for n in answered], _CATCHING_UP_SECONDS)

    def withdraw(self, principal: str, number: int) -> None:
        """Takes it out of the user's queue, or stops the work that its answer began."""
        self._find(principal, number).cancel.set()
        self._requests.withdraw(number)

    def close(self) -> None:
        """The requests stay in the queue: a plan is applied by whoever approves it."""
        with self._lock:
            for kept in self._kept.values():
                kept.cancel.set()

    def _find(self, principal: str, number: int) -> _Kept:
        if (principal, number) not in self._kept:
            self._take_up(principal, number)
        if kept := self._kept.get((principal, number)):
            return kept
        raise Failed("not_found", f"{principal} has made no request {number}.")
