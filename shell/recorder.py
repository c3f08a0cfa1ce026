"""Writes the log and the history on one thread of their own: in order, and never in the way of a key."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from dwim.services.failure import Failure, failure_from


class Recorder:
    def __init__(self, on_trouble: Callable[[Failure], None]) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._on_trouble = on_trouble
        self._reported: set[str] = set()
        self._opened = threading.Event()
        self._thread.submit(self._opened.wait, 5)

    def open(self) -> None:
        """Until this, writes only queue up."""
        self._opened.set()

    def later(self, work: Callable[[], object]) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.report(failure_from(error))

        self._thread.submit(guarded)

    def report(self, failure: Failure, cost: str = "History and the log are not being kept.") -> None:
        """Each kind of trouble is said once."""
        if failure.code not in self._reported:
            self._reported.add(failure.code)
            self._on_trouble(replace(failure, message=f"{cost} {failure.message}".lstrip()))

    def close(self) -> None:
        self.open()
        self._thread.shutdown()
