"""One try at one step. What the user's look at the recipe showed is approved for them; anything else is asked."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.services.capability.context import Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Diff, Result, Table, Text, result_data
from dwim.services.config.folders import xdg_folder
from dwim.services.effects.effect import Call, Plan
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, Failure, failure_of_status
from dwim.services.recipes.desk import Asking, Desk, Pause
from dwim.services.recipes.prospects import Prospect
from dwim.services.recipes.recipe import Step
from dwim.services.recipes.values import Mark
from dwim.services.system import units

if TYPE_CHECKING:
    from dwim.services.gate.deputy import Deputy

TIMED_OUT = 124
"""The status that timeout(1) gives."""
_WALLS = {"network": "Name its hosts under `hosts:`."} | dict.fromkeys(
    ("read-only", "socket", "secret", "processes", "sudo"), "It met its sandbox's walls; `sandbox: false` lifts them."
)


class StepFailed(Failed):
    def __init__(self, failure: Failure, mark: Mark) -> None:
        super().__init__(failure.code, failure.message, failure.category)
        self.failure, self.mark = failure, replace(mark, state="failed", status=mark.status or 1)


class Attempt:
    def __init__(
        self, desk: Desk, step: Step, now: Prospect, seen: Prospect | None, note: Callable[[Mark], None]
    ) -> None:
        """`seen` is the step as the user agreed to it. `note` records how far it has come."""
        self._desk, self._step, self._now, self._seen, self._note = desk, step, now, seen, note
        self._leash = desk.leash(units.seconds_in(step.timeout or "0") or math.inf)
        self._walls: list[str] = []

    def make(self) -> Asking[Mark]:
        """Raises unless it ends well."""
        desk, now = self._desk, self._now
        if now.decision.verdict == "deny":
            desk.context.oversight.note(now.case, "call", now.decision, now.case.command or now.case.arguments_text)
        outcome = yield from (
            self._outside() if now.is_outside else self._agent() if self._step.agent else self._inside()
        )
        mark = self._mark_of(outcome)
        if outcome.approval:
            outcome = yield from self._apply(outcome, mark)
        if outcome.change:
            worker = now.case.caller  # a task's changes are taken back by discarding it
            owner = desk.context if desk.cwd == desk.context.cwd else worker
            desk.context.journal.adopt(outcome.change, owner.principal, owner.session)
            desk.changes.append(outcome)
        if outcome.failure and outcome.failure.code == "cancelled":
            desk.context.pulse()
            message = f"It was stopped at its time-out of {self._step.timeout}."
            raise StepFailed(Failure("timed_out", "system", message, True), replace(mark, status=TIMED_OUT))
        advice = "".join({f" {_WALLS[wall]}": None for wall in self._walls if wall in _WALLS})
        if failure := failure_of_status(mark.status, advice) or outcome.failure:
            raise StepFailed(failure, mark)
        return mark

    def _deputy(self) -> "Deputy":
        def relay(progress: Progress) -> None:
            self._desk.show(self._step.name or self._step.shown.partition("\n")[0], progress.partial)

        self._leash.restart()
        return self._desk.deputy(self._now.variables, cancel=self._leash, report=relay)

    def _inside(self) -> Asking[Outcome]:
        now, approvals = self._now, self._desk.context.oversight.approvals
        while True:
            self._note(Mark("started"))
            outcome = self._deputy().call(now.case.name, now.arguments)
            if not (outcome.request and outcome.plan and isinstance(outcome.plan.effects[0], Call)):
                return outcome
            if not (self._was_seen() and self._deputy().vouch(outcome).ok):
                self._note(Mark("pending"))
                entry = approvals.entry(outcome.request.number)
                assert entry
                yield from self._desk.answer_to(entry)

    def _outside(self) -> Asking[Outcome]:
        now = self._now
        if not self._was_seen():
            shown = [f" {self._desk.values.fill(self._step.shown)}"]
            yield from self._desk.ask("Run it with no sandbox", "It could not be known beforehand.", "", shown)
        self._desk.context.oversight.note(now.case, "call", replace(now.decision, verdict="allow"), now.case.command)
        self._note(Mark("started"))
        deputy = self._deputy()
        outcome = deputy.for_the_employer("run_outside", command=now.case.command)
        return deputy.vouch(outcome) if outcome.approval else outcome

    def _agent(self) -> Asking[Outcome]:
        """It is the employer's own agent, so that the rules for agents bind it."""
        self._note(Mark("started"))
        outcome = self._deputy().for_the_employer("agent", **self._now.arguments)
        while outcome.said and (paused := outcome.said.paused):
            try:
                yield Pause(outcome, "Its agent has a question. That takes a terminal, or a rule in policy.yaml.")
            except GeneratorExit:
                if run := self._desk.context.staff.runs.get(paused):
                    run.stop()
                raise
            outcome = self._deputy().for_the_employer("agent", resume=paused)
        return outcome

    def _apply(self, outcome: Outcome, mark: Mark) -> Asking[Outcome]:
        assert outcome.plan and outcome.request
        if self._covers(outcome.plan):
            return self._deputy().vouch(outcome)
        self._note(replace(mark, state="waiting", request=outcome.request.number))
        entry = self._desk.context.oversight.approvals.entry(outcome.request.number)
        assert entry
        change = yield from self._desk.answer_to(entry, is_delicate=outcome.request.is_delicate)
        return replace(outcome, change=change)

    def _was_seen(self) -> bool:
        now, seen = self._now, self._seen
        if not (seen and seen.case.name == now.case.name and now.hosts <= seen.hosts):
            return False
        if now.is_outside:
            return seen.is_outside
        return now.decision.is_default or now.decision.rule == seen.decision.rule

    def _covers(self, plan: Plan) -> bool:
        """Whether it can be undone, and keeps to the project and to the paths that the step names."""
        context, case, seen = self._desk.context, self._now.case, self._seen
        if not (seen and plan.reversible and self._was_seen()) or (self._step.agent and self._desk.cwd == context.cwd):
            return False
        judged = context.oversight.of_plan(case, plan)
        roots = [Path(case.judge.project), Path(os.path.realpath(xdg_folder(context.env, "CACHE"))), *seen.places]
        is_inside = all(act.use and any(map(Path(act.subject).is_relative_to, roots)) for act in judged.asked)
        return is_inside and (judged.is_default or judged.verdict == "allow" or judged.rule == seen.decision.rule)

    def _mark_of(self, outcome: Outcome) -> Mark:
        trial, result = outcome.plan and outcome.plan.trial, outcome.result
        output, status, data = "", 0, ""
        if outcome.said:
            output = outcome.said.text
        elif trial:
            output, status, self._walls = trial.output, trial.status, [*trial.walls]
        elif outcome.plan:
            output = outcome.plan.title * (not self._now.case.command)
        elif isinstance(result, Text) and self._now.case.command:
            output, status, self._walls = result.text, result.status, result.data["walls"]
        elif result:
            output, data = _text_of(result), json.dumps(result_data(result), default=str)
        return Mark("ok", redact(output.rstrip("\n"), self._desk.context.env, may_be_code=True), status, data)


def _text_of(result: Result) -> str:
    if isinstance(result, Table):
        return "\n".join("\t".join(str(row.get(each.key, "")) for each in result.columns) for row in result.rows)
    return result.text if isinstance(result, Text | Diff) else json.dumps(result_data(result), default=str)
