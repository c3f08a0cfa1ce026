"""The pane that F2 opens: a live view beside the transcript, or over it on a narrow screen."""

import asyncio
import contextlib
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

from rich.segment import Segment

from dwim.intents.exchange import Exchange, Turn
from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Picks
from dwim.services.capability.view import View
from dwim.shell.background import in_thread
from dwim.shell.session import Session
from dwim.widgets.text import BOLD, DIM, Line

PANES = ("sandboxes", "undo_store", "approvals", "memory", "gpu", "daemons")
STEPS = {"down": 1, "ctrl+n": 1, "up": -1, "ctrl+p": -1, "pagedown": 10, "pageup": -10}
REFRESH_SECONDS = 1
WIDTH, NARROWEST_BESIDE = 56, 130


class SidePane:
    def __init__(self, session: Session) -> None:
        self.name: str | None = None
        self._session, self._outcome = session, Outcome()
        self._order = list(PANES)
        self._task: asyncio.Task[None] | None = None
        self._arguments: dict[str, str] = {}
        self._stale, self._picked = asyncio.Event(), 0

    @property
    def picked_row(self) -> Mapping[str, Any] | None:
        result = self._outcome.result
        return result.rows[self._picked] if isinstance(result, Picks) and result.rows else None

    def show_next(self) -> None:
        if not self.name:
            self._order = sorted(PANES, key=lambda name: not (name == "approvals" and self._session.doorbell.waiting))
        self.show((*self._order, None)[self._order.index(self.name) + 1 if self.name else 0])

    def show(self, name: str | None) -> None:
        self.close()
        if name:
            self.name, self._task = name, self._session.tasks.spawn(self._follow(name))

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self.name, self._task, self._outcome, self._arguments, self._picked = None, None, Outcome(), {}, 0

    def ask(self, **arguments: str) -> None:
        if arguments != self._arguments:
            self._arguments, self._picked = arguments, 0
            self._stale.set()

    def pick(self, step: int) -> None:
        count = len(self._outcome.result.rows) if isinstance(self._outcome.result, Picks) else 0
        self._picked = max(0, min(count - 1, self._picked + step))

    async def call(self, name: str, /, **arguments: str) -> None:
        """Something that changes what the pane shows, and needs no answer."""
        session, caller = self._session, self._session.caller()
        if failure := (await in_thread(lambda: session.runtime.gate.call(name, arguments, caller))).failure:
            session.tell(failure)
        self._stale.set()

    def lines(self, view: View, height: int) -> list[Line]:
        from dwim.widgets.answer import answer_lines
        from dwim.widgets.picking import picking_lines

        title, result = [Segment((self.name or "").replace("_", " "), BOLD)], self._outcome.result
        if isinstance(result, Picks):
            return [title, *picking_lines(result, self._picked, view, height - 1)]
        return [title, *answer_lines(Exchange("", Turn(self._outcome)), view)]

    def beside(self, rows: list[Line], view: View) -> list[Line]:
        """`view` is that of the rows."""
        own = self.lines(replace(view, width=WIDTH - 3), len(rows))[: len(rows)]
        return [
            [*Segment.adjust_line_length(row, view.width), Segment(" │ ", DIM), *line]
            for row, line in zip_longest(rows, own, fillvalue=list[Segment]())
        ]

    async def _follow(self, name: str) -> None:
        session = self._session

        def read(caller: Caller, arguments: Mapping[str, str]) -> Outcome:
            return session.runtime.gate.read_again(name, caller, **arguments)

        while True:
            began = time.monotonic()
            self._stale.clear()
            outcome = await in_thread(partial(read, session.caller(), self._arguments))
            if outcome != self._outcome:
                held, self._outcome = self._picked and self.picked_row, outcome
                rows = outcome.result.rows if held and isinstance(outcome.result, Picks) else ()
                key = "id" if held and "id" in held else "name"
                self._picked = next((place for place, row in enumerate(rows) if held and row[key] == held[key]), 0)
                session.changed()
            if self._arguments:
                session.upkeep.model_used()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stale.wait(), max(REFRESH_SECONDS, 5 * (time.monotonic() - began)))
