"""From a plan to its effects: it is sealed and judged, and then applied or left to wait."""

import contextlib
from dataclasses import replace

from dwim.services.capability.context import USER, Caller, Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.effects.effect import Call, Move, Plan, Trash, dump_effects
from dwim.services.effects.executor import Executor
from dwim.services.effects.sealing import seal
from dwim.services.effects.undo_store import UndoStore
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, failure_from
from dwim.services.gate.approvals import Matter
from dwim.services.gate.oversight import Case, Oversight
from dwim.services.gate.requests import request_of
from dwim.services.policy.judging import Decision
from dwim.services.policy.widening import narrow_rules


class Applier:
    def __init__(self, oversight: Oversight, undo_store: UndoStore) -> None:
        self._oversight, self._journal = oversight, undo_store.journal
        self._executor = Executor(self._journal, oversight.store, undo_store)

    def propose(self, outcome: Outcome, plan: Plan, case: Case, dry_run: bool = False) -> Outcome:
        waits = False
        try:
            plan, digest, decision = self._judged(plan, case)
            if dry_run:
                return replace(outcome, plan=plan)
            if decision.verdict == "allow":
                return self.apply(outcome, plan, digest, case.inner)
            outcome, waits = self.ask(outcome, plan, digest, case, decision), True
            return outcome
        finally:
            if not waits:
                self._oversight.requests.release(plan)

    def _judged(self, plan: Plan, case: Case) -> tuple[Plan, str, Decision]:
        """Sealed, with its hash, which takes a while for a large one. Raises if it is denied."""
        for effect in plan.effects if case.caller.principal == USER else ():
            if isinstance(effect, Move | Trash) and self._journal.folder.is_relative_to(effect.path):
                message = f"{effect.path} holds dwim's record of changes, so this could not be undone."
                raise Failed("denied", f"{message} Name what is inside it instead.", "denied")
        plan = replace(plan, effects=seal(plan.effects, case.inner.pulse))
        digest, decision = plan.digest(), self._oversight.of_plan(case, plan)
        text = (
            dump_effects(plan.effects[:100])
            if case.caller.principal == USER and decision.verdict != "deny"
            else plan.title
        )
        self._oversight.note(case, "plan", decision, text, plan=digest[:16])
        return plan, digest, decision

    def ask(self, outcome: Outcome, plan: Plan, digest: str, case: Case, decision: Decision) -> Outcome:
        caller = case.caller
        if caller.principal == USER:
            approval = self._oversight.approvals.ask(digest, USER, caller.session)
            return replace(outcome, plan=plan, approval=approval)
        reason = f"{caller.motive[:300].rstrip('.')}. " * bool(caller.motive) + decision.reason
        matter = Matter(redact(plan.title, caller.env)[:300], reason, case.name, str(caller.cwd), case.command)
        # A rule would take any input.
        is_fed = any(isinstance(effect, Call) and effect.input for effect in plan.effects)
        rules = narrow_rules(case.judge, decision) if (plan.reversible or case.command) and not is_fed else []
        entry = self._oversight.requests.submit(caller, matter, plan, digest, rules)
        return replace(outcome, plan=plan, approval=entry.id, request=request_of(entry))

    def apply(self, outcome: Outcome, plan: Plan, digest: str, caller: Caller) -> Outcome:
        def on_step(step: int) -> None:
            caller.report(Progress(f"Step {step + 1:,} of {len(plan.effects):,}"))

        try:
            titled = plan if caller.principal == USER else replace(plan, title=redact(plan.title, caller.env)[:300])
            applied = self._executor.apply(titled, caller, on_step)
        finally:
            self._oversight.requests.release(plan)
        change = self._journal.change(applied.change) if plan.reverses else None
        action, maker = plan.reverses.action if plan.reverses else "apply", change and change.principal
        facts = {"change": applied.change, "plan": digest[:16], "effects": len(plan.effects), "of": maker}
        self._oversight.log.record(caller, action, plan.title, False, **facts)
        if action == "undo" and maker and maker != caller.principal:
            self._oversight.requests.set_back(maker)
        with contextlib.suppress(Failed, OSError):
            self._oversight.requests.waiting()  # it may have removed or lowered a daemon
        plan = replace(plan, notes=(*plan.notes, *applied.notes), trial=applied.ran or plan.trial)
        return replace(outcome, plan=plan, change=applied.change)

    def recover(self, caller: Caller) -> list[str]:
        try:
            reports = self._executor.recover()
        except (OSError, Failed) as error:
            return [f"dwim could not check for interrupted changes. {failure_from(error).message}"]
        for report in reports:
            self._oversight.log.record(caller, "recovery", report)
        return reports
