"""Makes a call that can block without end, such as a look-up or a stale mount, one that can be given up."""

import threading
import time
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed

T = TypeVar("T")


def patiently(caller: Caller, work: Callable[[], T], seconds: float | None, what: str) -> T:
    """Runs `work` on a thread. If the user stops or the time is up, that thread is left to end by itself."""
    values: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            values.append(work())
        except Exception as error:
            errors.append(error)

    caller.pulse()
    thread, started = threading.Thread(target=copy_context().run, args=(attempt,), daemon=True), time.monotonic()
    thread.start()
    while thread.is_alive():
        caller.pulse()
        if seconds is not None and time.monotonic() - started > seconds:
            message = f"{what} did not answer in {seconds:g} seconds. Try again later."
            raise Failed("timed_out", message, "unavailable", retryable=True)
        thread.join(0.05)
    if errors:
        raise errors[0]
    return values[0]
