"""The English side of a session: the one request that is at work, and the one that waits for an answer."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.intents.exchange import Exchange, Turn
from dwim.intents.route import Route
from dwim.services.capability.context import Caller, Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.failure import cancelled, failure_from
from dwim.shell.background import in_thread
from dwim.shell.backstage import Backstage

if TYPE_CHECKING:
    from dwim.shell.session import Session

_PROGRESS_SECONDS = 0.05


class Requests:
    def __init__(self, session: "Session") -> None:
        self.waiting: Exchange | None = None
        self.working: Exchange | None = None
        self._session = session
        self._caller: Caller | None = None
        self._routed = False
        self.backstage = Backstage(session)
        self.private = False
        """Whether the latest request began with a space."""

    def start(self, exchange: Exchange, route: Route | None) -> None:
        runtime, around = self._session.runtime, self._session.surroundings()

        def handle(caller: Caller) -> Turn:
            runtime.kernel.on_learning = lambda share: caller.report(
                Progress(f"Learning English with this encoder, once: {share:.0%}")
            )
            chosen = route if route and route.kind != "agent" else runtime.kernel.route(exchange.text or "", around)
            caller.pulse()
            self._routed, exchange.understood = True, chosen.understood
            return runtime.conversation.take(chosen, caller)

        self._routed, self.private = False, (exchange.text or "").startswith(" ")
        self._session.recorder.open()
        self._work(exchange, handle)

    def answer(self, number: int) -> None:
        """For the waiting exchange: 0 declines, 1 applies its plan, and n picks its nth option."""
        exchange, self.waiting = self.waiting, None
        if exchange is None or (turn := exchange.turn) is None:
            return
        session, left_out = self._session, exchange.left_out
        conversation, user = session.runtime.conversation, session.caller()
        exchange.waiting, exchange.picked, exchange.left_out = False, None, frozenset()
        if not number and turn.paused and turn.outcome.request:  # "later": it goes on once that is answered
            self.backstage.take(exchange)
            session.tasks.spawn(self.backstage.follow(exchange, turn))
        elif not number:
            exchange.turn = replace(turn, options=(), outcome=replace(turn.outcome, approval=None))
            session.recorder.later(lambda: conversation.answer(turn, 0, user))
        elif left_out:
            self._work(exchange, lambda caller: conversation.leave_out(turn, left_out, caller), then_apply=True)
        else:
            self._work(exchange, lambda caller: conversation.answer(turn, number, caller))
        session.changed()

    def send_backstage(self) -> None:
        """The one at work, if it is an agent's."""
        if (exchange := self.working) and exchange.progress and exchange.progress.said:
            self.working = None
            self.backstage.take(exchange)

    def stop(self) -> None:
        if self.working and self._caller:
            self._caller.cancel.set()
            if not self._routed:  # it only waits for the model, which cannot be hurried
                self._settle(self.working, Turn(Outcome(failure=cancelled().failure)))
        self.answer(0)

    def _work(self, exchange: Exchange, handle: Callable[[Caller], Turn], then_apply: bool = False) -> None:
        session, due = self._session, threading.Event()

        def report(progress: Progress) -> None:
            if self.working is exchange:
                exchange.progress = progress
                if not due.is_set():
                    due.set()
                    session.tasks.from_thread(show)

        def show(shown: Progress | None = None) -> None:
            """At once, and then at a steady rate for as long as there is news."""
            if exchange.progress is shown:
                due.clear()
                return
            if self.working is exchange and (exchange.text or "").rstrip().endswith(" &"):
                self.send_backstage()
            session.changed()
            session.tasks.loop.call_later(_PROGRESS_SECONDS, show, exchange.progress)

        async def run() -> None:
            try:
                turn = await in_thread(lambda: handle(caller))
            except Exception as error:
                turn = Turn(Outcome(failure=failure_from(error)))
            if self.working is exchange:
                self._settle(exchange, turn, then_apply)
            elif exchange in self.backstage.exchanges:
                await self.backstage.follow(exchange, turn)

        caller = session.caller(exchange.text or "")
        caller = self._caller = replace(caller, report=report, blocks=session.remembering.glimpses(caller))
        self.working, exchange.progress = exchange, Progress("")
        session.tasks.spawn(run())

    def _settle(self, exchange: Exchange, turn: Turn, then_apply: bool = False) -> None:
        self.working, exchange.turn = None, turn
        exchange.understood = turn.outcome.understood or exchange.understood
        if turn.outcome.said or not (turn.outcome.failure and turn.outcome.failure.code == "cancelled"):
            exchange.progress = None  # what a stopped scan had found stays in sight
        if turn.waits:
            self.waiting, exchange.waiting = exchange, True
        if turn.waits and then_apply:
            self.answer(1)
        else:
            self._session.answered(exchange, turn)
