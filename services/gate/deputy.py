"""Lets a capability work through the gate as an agent or a recipe. It can only step down from its own principal."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dwim.services.capability import fence
from dwim.services.capability.context import USER, Caller, Context, Progress, another
from dwim.services.capability.outcome import Outcome

if TYPE_CHECKING:
    from dwim.services.gate import Gate


class Deputy:
    def __init__(self, gate: "Gate", employer: Caller, name: str) -> None:
        self._gate, self._employer = gate, employer
        is_for_the_user = employer.principal == USER
        principal = another(name if ":" in name else f"agent:{name}") if is_for_the_user else employer.principal
        self.caller = replace(employer, principal=principal, feed=None, off_record=is_for_the_user and employer.private)

    def call(self, name: str, arguments: Mapping[str, Any], **how: Any) -> Outcome:
        """`how` are fields of the caller, such as `feed`."""
        with fence.around(None):  # the call gets one of its own
            return self._gate.call(name, arguments, replace(self.caller, **how), self.caller.dry_run)

    def glance(self, name: str, /, **arguments: object) -> Outcome:
        """For what it can do without: the user is never asked."""
        with fence.around(None):
            return self._gate.call(name, arguments, replace(self.caller, report=lambda progress: None), dry_run=True)

    def wait(self, waiting: Outcome, report: Callable[[Progress], None]) -> Outcome:
        with fence.around(None):
            return self._gate.wait(waiting, replace(self.caller, report=report))

    def hand_in(self, outcome: Outcome) -> Outcome:
        """A request of its own as its employer is to see it."""
        if not (outcome.request and self._employer.principal == USER):
            return outcome
        return self.for_the_employer("review", number=outcome.request.number)

    def for_the_employer(self, name: str, /, **arguments: object) -> Outcome:
        """A plan that comes of it waits for them."""
        return self._gate.call(name, arguments, self._employer, self._employer.dry_run)

    def vouch(self, waiting: Outcome) -> Outcome:
        """Approves what the user has already seen and agreed to. For any other employer, the gate refuses."""
        outcome = self._gate.approve(waiting, self._employer)
        self._gate.oversight.requests.set_back(self.caller.principal)  # one yes is no run of approvals
        return outcome

    @contextlib.contextmanager
    def behind_walls(self, program: str) -> Iterator[Context]:
        """For a program that the user has chosen, to be run in a sandbox that hides what it hides from any agent."""
        oversight = self._gate.oversight
        case = oversight.bare_case("agent", self.caller, program)
        if (decision := oversight.of_call(case)).verdict == "deny":
            oversight.note(case, "call", decision, program)
        with oversight.lent(case) as context, fence.around(None):
            yield replace(context, deadline=self.caller.deadline)
