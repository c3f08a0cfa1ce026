"""A guest's work, for a viewport that lives on an event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from dwim.shell.background import in_thread
from dwim.shell.remote.pending import Line, Pending, Report
from dwim.shell.remote.reply import Reply

Value = TypeVar("Value")


async def at_work(work: Callable[[Line], Value], report: Report = lambda progress: None) -> Value:
    """To cancel this stops the work. `report` is called from another thread."""
    line = Line(report=report)
    try:
        return await in_thread(lambda: work(line))
    except asyncio.CancelledError:
        line.cancel.set()
        raise


async def answered(
    pending: Pending, principal: str, number: int, seconds: float | None = None, report: Report | None = None
) -> Reply:
    """After so many seconds without an answer, the reply that said it waits."""
    await asyncio.wait([asyncio.wrap_future(pending.follow(principal, number, report))], timeout=seconds)
    return await in_thread(lambda: pending.latest(principal, number))
