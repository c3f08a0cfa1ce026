"""The pane that F2 opens: a live view beside the transcript, or over it on a narrow screen."""

import asyncio
import time
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from rich.segment import Segment

from dwim.intents.exchange import Exchange, Turn
from dwim.services.capability.outcome import Outcome
from dwim.shell.background import in_thread
from dwim.shell.session import Session
from dwim.widgets.text import BOLD, DIM, Line, View

PANES = ("sandboxes", "undo_store", "approvals")
REFRESH_SECONDS = 1
WIDTH, NARROWEST_BESIDE = 56, 130


class SidePane:
    def __init__(self, session: Session) -> None:
        self.name: str | None = None
        self._session, self._outcome = session, Outcome()
        self._order = list(PANES)
        self._task: asyncio.Task[None] | None = None

    def show_next(self) -> None:
        if not self.name:
            self._order = sorted(PANES, key=lambda name: not (name == "approvals" and self._session.doorbell.waiting))
        following = (*self._order, None)[self._order.index(self.name) + 1 if self.name else 0]
        self.close()
        if following:
            self.name, self._task = following, self._session.tasks.spawn(self._follow(following))

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self.name, self._task, self._outcome = None, None, Outcome()

    def lines(self, view: View) -> list[Line]:
        from dwim.widgets.answer import answer_lines

        title = [Segment((self.name or "").replace("_", " "), BOLD)]
        return [title, *answer_lines(Exchange("", Turn(self._outcome)), view)]

    def beside(self, rows: list[Line], view: View) -> list[Line]:
        """`view` is that of the rows."""
        own = self.lines(replace(view, width=WIDTH - 3))[: len(rows)]
        return [
            [*Segment.adjust_line_length(row, view.width), Segment(" │ ", DIM), *line]
            for row, line in zip_longest(rows, own, fillvalue=list[Segment]())
        ]

    async def _follow(self, name: str) -> None:
        session = self._session
        while True:
            began = time.monotonic()
            outcome = await in_thread(
                partial(lambda caller: session.runtime.gate.read_again(name, caller), session.caller())
            )
            if outcome != self._outcome:
                self._outcome = outcome
                session.changed()
            await asyncio.sleep(max(REFRESH_SECONDS, 5 * (time.monotonic() - began)))
