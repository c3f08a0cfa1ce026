"""Makes a call that can block without end, such as a look-up or a stale mount, one that can be given up."""

import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TYPE_CHECKING, Any, TypeVar

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")
_TICK_SECONDS = 0.02
_loops: "list[asyncio.AbstractEventLoop]" = []
_starting = threading.Lock()


def patiently(caller: Caller, work: Callable[[], T], seconds: float | None, what: str) -> T:
    began = time.monotonic()

    def pulse() -> None:
        caller.pulse()
        if seconds is not None and time.monotonic() - began > seconds:
            message = f"{what} did not answer in {seconds:g} seconds. Try again later."
            raise Failed("timed_out", message, "unavailable", retryable=True)

    caller.pulse()
    return given_up_on(work, pulse)


def given_up_on(work: Callable[[], T], pulse: Callable[[], None]) -> T:
    """Runs `work` on a thread. Once `pulse` raises, that thread is left to end by itself."""
    future: Future[T] = Future()

    def attempt() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(attempt,), daemon=True).start()
    return result_of(future, pulse)


def started(work: Coroutine[Any, Any, T]) -> Future[T]:
    """On the one event loop that serves the connections to models, servers and other agents."""
    import asyncio

    with _starting:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            _loops[0].set_exception_handler(lambda loop, context: None)  # it would print over the screen
            threading.Thread(target=_loops[0].run_forever, daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loops[0])


def awaited(work: Coroutine[Any, Any, T], pulse: Callable[[], None]) -> T:
    """Once `pulse` raises, the work is cancelled."""
    future = started(work)
    try:
        return result_of(future, pulse)
    finally:
        future.cancel()


def result_of(future: Future[T], pulse: Callable[[], None]) -> T:
    while not wait([future], _TICK_SECONDS).done:
        pulse()
    return future.result()
