"""The only way from a call to an effect, for every principal: policy, plan, approve, apply, record."""

import contextlib
import json
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dwim.services import policy
from dwim.services.capability.context import Caller, Context, Progress
from dwim.services.capability.declaration import Capability
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.registry import Registry
from dwim.services.capability.results import Text
from dwim.services.config.settings import Settings
from dwim.services.effects import transfer
from dwim.services.effects.effect import Move, Plan, Trash, dump_effects
from dwim.services.effects.executor import Executor
from dwim.services.effects.sealing import seal, verify
from dwim.services.effects.store import Store
from dwim.services.effects.undo_store import UndoStore
from dwim.services.events.log import EventLog
from dwim.services.failure import Failed, Failure, failure_from
from dwim.services.gate.amending import without
from dwim.services.gate.approvals import Approvals


class Gate:
    def __init__(
        self, registry: Registry, undo_store: UndoStore, settings: Settings, log: EventLog, embed: Callable[[str], Any]
    ) -> None:
        self._registry, self._undo_store, self._settings, self._log, self._embed = (
            registry,
            undo_store,
            settings,
            log,
            embed,
        )
        self._journal = undo_store.journal
        self._state = state = self._journal.folder
        self._store = Store(state / "content")
        self._approvals = Approvals(state)
        self._executor = Executor(self._journal, self._store, undo_store)

    def call(self, name: str, arguments: Mapping[str, Any], caller: Caller, dry_run: bool = False) -> Outcome:
        """Runs a capability. A plan comes back unapplied, with an approval id, unless policy allows it."""

        def work(outcome: Outcome) -> Outcome:
            capability = self._registry.get(name)
            if capability is None:
                raise Failed("unknown_capability", f"There is no capability called {name}. See /help.")
            self._judge(caller, name, None, json.dumps(arguments, default=str))
            value = self._run(capability, arguments, caller)
            if isinstance(value, Text) and value.status:
                failure = Failure("command_failed", "system", f"The command ended with status {value.status}.")
                return replace(outcome, result=value, failure=failure)
            if not isinstance(value, Plan):
                return replace(outcome, result=value)
            if not capability.changes:
                raise TypeError(f"{name} returned a plan but is not declared with changes=True")
            return self._propose(outcome, value, caller, dry_run)

        return self._guarded(Outcome(intent=name), caller, work)

    def read_again(self, name: str, caller: Caller) -> Outcome:
        """Repeats a reading call for a live pane. It is judged each time, but only the first is in the log."""
        try:
            capability = self._registry[name]
            if capability.changes or policy.decide(caller.principal, None).verdict != "allow":
                raise Failed("denied", f"{name} cannot be shown live.", "denied")
            return Outcome(intent=name, result=self._run(capability, {}, caller))
        except Exception as error:
            return Outcome(intent=name, failure=failure_from(error))

    def approve(self, waiting: Outcome, approver: Caller) -> Outcome:
        def work(outcome: Outcome) -> Outcome:
            plan, asker = self._answer(waiting, approver, "approved")
            return self._apply(outcome, plan, asker)

        return self._guarded(replace(waiting, approval=None), approver, work)

    def decline(self, waiting: Outcome, approver: Caller) -> None:
        with contextlib.suppress(Failed):
            self._answer(waiting, approver, "declined")
        if waiting.plan:
            self._release(waiting.plan)

    def amend(self, waiting: Outcome, left_out: Collection[int], approver: Caller) -> Outcome:
        """The waiting plan without some of its effects. That is a new plan, with an approval of its own."""

        def work(outcome: Outcome) -> Outcome:
            plan, asker = self._answer(waiting, approver, "declined")
            title = f"{plan.title}, with {len(left_out):,} left out"
            smaller = replace(
                plan, title=title, diff="", effects=verify(without(plan.effects, left_out), approver.pulse)
            )
            return self._propose(outcome, smaller, asker, dry_run=False)

        return self._guarded(replace(waiting, approval=None), approver, work)

    def recover(self, caller: Caller) -> list[str]:
        """Call at every start. Returns what the user should be told."""
        try:
            reports = self._executor.recover()
        except (OSError, Failed) as error:
            return [f"dwim could not check for interrupted changes. {failure_from(error).message}"]
        for report in reports:
            self._log.record(caller, "recovery", report)
        return reports

    def keep_house(self, chores: Callable[[Caller], Sequence[Plan]], user: Caller) -> list[str]:
        """Applies plans that the user has asked for beforehand, as dwim's own changes. Returns what to tell them."""
        caller, reports = replace(user, principal=policy.HOUSEKEEPER), []
        with contextlib.suppress(Failed, OSError):  # another dwim got there first, or the next start will
            for plan in chores(caller):
                if (earlier := self._journal.titled(plan.title)) and earlier.state == "undone":
                    continue  # the user has brought it back
                outcome = self._propose(Outcome(), plan, caller, dry_run=False)
                reports.append(f'{plan.title}. "undo {outcome.change}" brings it back.')
        return reports

    def _run(self, capability: Capability, arguments: Mapping[str, Any], caller: Caller) -> Any:
        context = Context(
            **vars(caller),
            registry=self._registry,
            journal=self._journal,
            store=self._store,
            embed=self._embed,
            undo_store=self._undo_store,
            settings=self._settings,
        )
        return capability.function(context, **capability.validate(arguments))

    def _judge(self, caller: Caller, name: str | None, plan: Plan | None, detail: str) -> policy.Decision:
        decision = policy.decide(caller.principal, plan)
        facts = {"capability": name, "verdict": decision.verdict, "rule": decision.rule}
        self._log.record(caller, "plan" if plan else "call", detail, **facts)
        if decision.verdict == "deny":
            raise Failed("denied", f"The rule {decision.rule} does not allow this.", "denied")
        return decision

    def _propose(self, outcome: Outcome, plan: Plan, caller: Caller, dry_run: bool) -> Outcome:
        waits = False
        try:
            for effect in plan.effects:
                if isinstance(effect, Move | Trash) and self._state.is_relative_to(effect.path):
                    message = f"{effect.path} holds dwim's record of changes, so this could not be undone."
                    raise Failed("denied", f"{message} Name what is inside it instead.", "denied")
            plan = replace(plan, effects=seal(plan.effects, caller.pulse))
            decision = self._judge(caller, outcome.intent, plan, dump_effects(plan.effects[:100]))
            if dry_run:
                return replace(outcome, plan=plan)
            if decision.verdict == "allow":
                return self._apply(outcome, plan, caller)
            approval = self._approvals.ask(plan.digest(), caller.principal, caller.session)
            waits = True
            return replace(outcome, plan=plan, approval=approval)
        finally:
            if not waits:
                self._release(plan)

    def _answer(self, waiting: Outcome, approver: Caller, state: str) -> tuple[Plan, Caller]:
        if not policy.may_approve(approver.principal):
            raise Failed("denied", "Only the user can answer for a plan.", "denied")
        plan, approval = waiting.plan, waiting.approval
        asker = plan and approval and self._approvals.answer(approval, plan.digest(), state, approver.principal)
        if not plan or not asker:
            raise Failed("stale_plan", "This plan is not waiting for an answer. Ask again.", "conflict", True)
        self._log.record(approver, "approval", approval=approval, answer=state)
        return plan, replace(approver, principal=asker[0], session=asker[1])

    def _apply(self, outcome: Outcome, plan: Plan, caller: Caller) -> Outcome:
        def on_step(step: int) -> None:
            caller.report(Progress(f"Step {step + 1:,} of {len(plan.effects):,}"))

        try:
            applied = self._executor.apply(plan, caller, on_step)
        finally:
            self._release(plan)
        action = plan.reverses.action if plan.reverses else "apply"
        self._log.record(caller, action, plan.title, change=applied.change, effects=len(plan.effects))
        return replace(outcome, plan=replace(plan, notes=(*plan.notes, *applied.notes)), change=applied.change)

    def _release(self, plan: Plan) -> None:
        self._store.release(plan.effects)
        if plan.scratch:
            with contextlib.suppress(OSError):  # it goes after a day
                transfer.erase(plan.scratch)

    def _guarded(self, outcome: Outcome, caller: Caller, work: Callable[[Outcome], Outcome]) -> Outcome:
        started = time.perf_counter()
        try:
            outcome = work(outcome)
        except Exception as error:
            outcome = replace(outcome, failure=failure_from(error))
        code = outcome.failure and outcome.failure.code
        self._log.record(caller, "outcome", capability=outcome.intent, failure=code, applied=outcome.applied)
        return replace(outcome, ms=(time.perf_counter() - started) * 1000)
