"""Blocking work for a request: off the event loop, and stopped when the client goes away."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request

from dwim.services.failure import Failed
from dwim.shell.remote.pending import Line

Value = TypeVar("Value")


class Workers:
    """A thread for each request at work, so that no quick one queues behind slow ones."""

    def __init__(self, most: int) -> None:
        self.busy, self._most, self._limiter = 0, most, CapacityLimiter(most)

    async def run(self, request: Request, work: Callable[[Line], Value]) -> Value:
        if self.busy >= self._most:
            raise Failed("rate_limited", f"{self._most} requests are at work. Try again in a second.", "denied", True)
        cancel, leaving = threading.Event(), asyncio.ensure_future(gone(request))
        stop: Callable[[object], None] = lambda _: cancel.set()  # noqa: E731
        leaving.add_done_callback(stop)
        self.busy += 1
        try:
            value = await to_thread.run_sync(work, Line(cancel), abandon_on_cancel=True, limiter=self._limiter)
            leaving.remove_done_callback(stop)  # an agent that waits for the user still has this line
            return value
        finally:
            self.busy -= 1
            leaving.cancel()


async def gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
