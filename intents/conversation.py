"""Takes a route to the gate, and a question's answer after it."""

from collections.abc import Collection
from dataclasses import replace

from dwim.intents.exchange import Turn
from dwim.intents.route import Route
from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Outcome
from dwim.services.events.log import EventLog
from dwim.services.gate import Gate


class Conversation:
    def __init__(self, gate: Gate, log: EventLog) -> None:
        self._gate = gate
        self._log = log

    def record(self, route: Route, caller: Caller) -> None:
        facts = {"route": route.kind, "intent": route.intent, "confidence": round(route.confidence, 3)}
        self._log.record(caller, "request", route.text, **facts)

    def take(self, route: Route, caller: Caller, dry_run: bool = False) -> Turn:
        """For every route but the shell's, which is the viewport's own."""
        self.record(route, caller)
        if route.problem or route.intent is None:
            return Turn(Outcome(route.kind, route.intent, failure=route.problem), route.options, route.draft)
        outcome = self._gate.call(route.intent, route.arguments, caller, dry_run)
        return Turn(replace(outcome, route=route.kind, understood=route.understood))

    def answer(self, turn: Turn, number: int, caller: Caller, dry_run: bool = False) -> Turn:
        """Option `number`, counted from 1; for a plan, anything but 0 applies it."""
        if not number:
            if turn.outcome.approval:
                self._gate.decline(turn.outcome, caller)
            return Turn(replace(turn.outcome, approval=None))
        if turn.outcome.approval:
            return Turn(self._gate.approve(turn.outcome, caller))
        option = turn.options[number - 1]
        if option.arguments is None:
            return Turn(turn.outcome, draft=option.text)
        return self.take(Route("intent", option.label, option.intent, option.arguments, option.label), caller, dry_run)

    def leave_out(self, turn: Turn, effects: Collection[int], caller: Caller) -> Turn:
        return Turn(self._gate.amend(turn.outcome, effects, caller))
