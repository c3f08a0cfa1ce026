"""Agents that work on while the user does something else."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.intents.exchange import Exchange, Turn
from dwim.services.capability.context import Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.failure import failure_from
from dwim.shell.background import in_thread

if TYPE_CHECKING:
    from dwim.shell.session import Session

_MEANWHILE = Progress("Working in the background; /agent_stop ends it")


class Backstage:
    def __init__(self, session: "Session") -> None:
        self.exchanges: set[Exchange] = set()
        self._session, self._warned_of = session, set[Exchange]()

    def take(self, exchange: Exchange) -> None:
        self.exchanges.add(exchange)
        exchange.progress, exchange.turn, exchange.is_backstage = _MEANWHILE, None, True
        self._session.take_next()
        self._session.changed()

    def warns(self) -> bool:
        """Of leaving: once, as a shell does of its jobs."""
        if must := not self.exchanges <= self._warned_of:
            self._warned_of = {*self.exchanges}
            is_a_recipe = any(run.name.startswith("recipe") for run in [*self._session.runtime.staff.runs.values()])
            who = "A recipe" if is_a_recipe else "An agent"
            self._session.tell(f"{who} is still at work, and would be stopped. To leave even so, exit again.")
        return must

    async def follow(self, exchange: Exchange, turn: Turn) -> None:
        """A request waits in the queue like any other, and the task goes on once it is answered."""
        session = self._session
        conversation = session.runtime.conversation
        while turn.paused and turn.outcome.request:
            session.doorbell.look_now()
            try:
                turn = await in_thread(lambda: conversation.go_on(turn, session.caller()))  # noqa: B023
            except Exception as error:
                turn = Turn(Outcome(failure=failure_from(error)))
        if turn.outcome.approval and not turn.outcome.request:  # a plan of the user's own cannot wait
            await in_thread(lambda: conversation.answer(turn, 0, session.caller()))
        self.exchanges.discard(exchange)
        if exchange in session.blocks:
            session.blocks.remove(exchange)
        exchange.progress, exchange.is_backstage = None, False
        exchange.turn = replace(turn, options=(), outcome=replace(turn.outcome, approval=None))
        session.add(exchange, unasked=True)
        session.upkeep.after_request(turn)
        session.remembering.after_request(turn, exchange.text or "")
        session.viewport.session_rang()
