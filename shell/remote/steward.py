"""The user at another screen, who may look on and answer for other principals, and nothing else."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.intents.exchange import Turn
from dwim.services.capability.context import USER, Caller
from dwim.services.capability.outcome import Outcome
from dwim.services.failure import Failure
from dwim.shell.remote.reply import Reply
from dwim.shell.wiring import Runtime

VIEWS = frozenset("approvals budget daemons gpu history notices resume sandboxes sessions tasks".split())
"""The reading capabilities that it sees as the user does."""


class Steward:
    """No method raises. Secrets are masked in all that it is told."""

    def __init__(self, runtime: Runtime, principal: str, cwd: Path) -> None:
        self.principal, self._runtime, self._cwd = principal, runtime, cwd
        self._approved: set[int] = set()

    def look(self, view: str, arguments: Mapping[str, Any] | None = None) -> Reply:
        """It is left out of the log, since a dashboard asks all day."""
        if view not in VIEWS:
            return self._refusal(f"{view} is not shown here. These are: {', '.join(sorted(VIEWS))}.")
        caller = self._caller()
        return Reply(Turn(self._runtime.gate.read_again(view, caller, **(arguments or {}))), caller)

    def review(self, number: int) -> Reply:
        """A request's plan. Its `turn.outcome.approval` is what `answer` takes as `shown`."""
        caller = self._caller()
        return Reply(Turn(self._runtime.gate.call("review", {"number": number}, caller)), caller)

    def answer(self, number: int, shown: str, yes: bool) -> Reply:
        """For this once. `shown` binds the answer to what the person saw."""
        reply = self.review(number)
        if not (waiting := reply.turn.outcome).ok:
            return reply
        outcome = self._runtime.gate.approve(replace(waiting, approval=shown), reply.caller, "once" if yes else "no")
        if outcome.change:
            self._approved.add(outcome.change)
        return replace(reply, turn=Turn(outcome))

    def can_undo(self, change: int) -> bool:
        return change in self._approved

    def undo(self, change: int) -> Reply:
        """Of a change that was approved here, if nothing has touched its files since."""
        if not self.can_undo(change):
            return self._refusal(f'Change {change} was not approved here. In the terminal, type "undo {change}".')
        caller, gate = self._caller(), self._runtime.gate
        if not (outcome := gate.call("undo", {"change": change}, caller)).approval:
            return Reply(Turn(outcome), caller)
        gate.decline(outcome, replace(caller, through=""))
        notes = " ".join(outcome.plan.notes if outcome.plan else ())
        return self._refusal(f'{notes} To see what it would do now, type "undo {change}" in the terminal.'.strip())

    def _refusal(self, message: str) -> Reply:
        return Reply(Turn(Outcome(failure=Failure("denied", "denied", message, rule="terminal-only"))), self._caller())

    def _caller(self) -> Caller:
        return Caller(
            principal=USER, through=self.principal, session=self.principal, cwd=self._cwd, env=self._runtime.env
        )
