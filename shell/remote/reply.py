"""What came of a guest's or a steward's request, as data and as plain text."""

import json
from dataclasses import dataclass, replace
from typing import Any

from dwim.intents.exchange import Exchange, Turn
from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Outcome, Request
from dwim.services.capability.results import Diff, Table, Text
from dwim.services.failure import Failure
from dwim.services.models.fitting import excerpt

_PEOPLE = ("acp:", "slack:", "web:")
_WIDTH, MOST_ROWS, _A_ROW = 1000, 200, 200


@dataclass(frozen=True)
class Reply:
    turn: Turn
    caller: Caller
    earlier: tuple["Reply", ...] = ()
    """The steps before this one, of "X and then Y"."""

    @property
    def request(self) -> Request | None:
        """What waits for an answer, if anything does."""
        return self.turn.outcome.request if self.turn.outcome.approval else None

    @property
    def outcome(self) -> Outcome:
        """For its asker, a request that waits is a failure, as it is for `dwim do`."""
        outcome, request = self.turn.outcome, self.request
        if not request or request.is_under_review:
            return outcome
        message = f"{request.reason} It waits for the user (dwim approve {request.number})."
        message += f' The next step, "{self.then}", is planned after that.' * bool(self.then)
        message += " Do not ask again." * (not self.caller.principal.startswith(_PEOPLE))
        return replace(outcome, failure=Failure("needs_approval", "input", message, False, ("wait for the answer",)))

    @property
    def then(self) -> str:
        """The step that is still to come."""
        return self.turn.route.then if self.turn.route and self.request else ""

    @property
    def options(self) -> tuple[str, ...]:
        """The answers to a question. The next line picks one by its number, from 1."""
        return () if self.request else tuple(option.label for option in self.turn.options)

    def data(self) -> dict[str, Any]:
        steps = [reply.outcome.data() for reply in (*self.earlier, self)]
        facts = {"session": self.caller.session, "cwd": str(self.caller.cwd), "options": list(self.options)}
        return (
            steps[-1] | facts | ({"then": self.then} if self.then else {}) | ({"steps": steps} if self.earlier else {})
        )

    def excerpt(self) -> dict[str, Any]:
        """The data for a model: of bounded size, and with nothing that strict JSON or protobuf refuses."""
        shorter = [
            replace(each, turn=replace(each.turn, outcome=_cut(each.turn.outcome, MOST_ROWS)))
            for each in (*self.earlier, self)
        ]
        text = json.dumps(replace(shorter[-1], earlier=tuple(shorter[:-1])).data(), ensure_ascii=False, default=str)
        return dict(json.loads(text.encode(errors="replace"), parse_constant=lambda name: None))

    def text(self, width: int = _WIDTH, most: int = MOST_ROWS) -> str:
        """The lines that the terminal would print, with long tables and plans cut to about `most` rows."""
        from dwim.services.capability.view import View
        from dwim.widgets.answer import answer_lines
        from dwim.widgets.results import result_lines

        outcome, caller = self.outcome, self.caller
        view, bare = View(width, str(caller.cwd), str(caller.home), caller.now), _cut(outcome, most)
        shown = (
            [replace(bare, failure=None), Outcome(failure=bare.failure)] if self.request and bare.failure else [bare]
        )
        lines = [
            line
            for each in shown
            for line in answer_lines(Exchange("", replace(self.turn, outcome=each), understood=each.understood), view)
        ]
        if (plan := bare.plan) and plan.trial and (outcome.applied or (outcome.failure and not self.request)):
            lines[:0] = result_lines(Text(plan.trial.output), view)[0]
        own = "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)
        return "\n\n".join([*(reply.text(width, most) for reply in self.earlier), own])


def _cut(outcome: Outcome, most: int) -> Outcome:
    result, plan = outcome.result, outcome.plan
    if isinstance(result, Table) and (more := len(result.rows) - most) > 0:
        result = replace(result, rows=result.rows[:most], note=f"And {more:,} more. {result.note}".strip())
    if isinstance(result, Text | Diff) and len(result.text) > most * _A_ROW:
        result = replace(result, text=excerpt(result.text, most * _A_ROW), data=None)
    if plan:
        trial = plan.trial and replace(plan.trial, output=excerpt(plan.trial.output, most * _A_ROW))
        plan = replace(plan, diff=excerpt(plan.diff, most * _A_ROW), trial=trial)
    if plan and (more := len(plan.effects) - most) > 0:
        plan = replace(plan, effects=plan.effects[:most], notes=[f"And {more:,} more.", *plan.notes])
    return replace(outcome, result=result, plan=plan)
