"""The only way from a call to an effect, for every principal: policy, plan, approve, apply, record.

`oversight` judges and logs, and gives other principals their `confinement`. What must wait for the user is one of the
`requests`, stored in `approvals`; `answering` settles it. A `deputy` makes an agent's calls.
`applying` is the one place that reaches the executor.
"""

import contextlib
import hashlib
import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dwim.services.agent.staff import Staff
from dwim.services.capability.context import HOUSEKEEPER, USER, Caller, Context
from dwim.services.capability.declaration import Capability
from dwim.services.capability.outcome import Answer, Outcome
from dwim.services.capability.registry import Registry
from dwim.services.capability.results import Review, Text, Verdicts
from dwim.services.config.folders import Folders
from dwim.services.config.settings import Settings
from dwim.services.effects.effect import Call, Execute, Plan
from dwim.services.effects.sealing import verify
from dwim.services.effects.undo_store import UndoStore
from dwim.services.events.log import EventLog
from dwim.services.events.redact import redact, redact_data
from dwim.services.failure import Failed, failure_from, failure_of_status
from dwim.services.gate.amending import without
from dwim.services.gate.answering import Answering
from dwim.services.gate.applying import Applier
from dwim.services.gate.deputy import Deputy
from dwim.services.gate.oversight import Case, Oversight
from dwim.services.gate.requests import request_of
from dwim.services.memory.keeping import Memory
from dwim.services.policy.judging import Decision, denial
from dwim.services.policy.ledger import dollars
from dwim.services.policy.source import PolicyFile


class Gate:
    def __init__(
        self,
        registry: Registry,
        undo_store: UndoStore,
        settings: Settings,
        folders: Folders,
        policy: PolicyFile,
        log: EventLog,
        memory: Memory,
        staff: Staff,
    ) -> None:
        def lend(caller: Caller, settings: Settings) -> Context:
            lent: dict[str, Any] = {
                "registry": registry,
                "journal": undo_store.journal,
                "store": self.oversight.store,
                "memory": memory,
                "staff": staff,
                "deputy": lambda asker, name: Deputy(self, replace(_plain(asker), principal=caller.principal), name),
            }
            return Context(
                **vars(_plain(caller)), **lent, undo_store=undo_store, settings=settings, oversight=self.oversight
            )

        self.oversight: Oversight = Oversight(policy, log, folders, settings, lend)
        self._registry, self._log, self._journal = registry, log, undo_store.journal
        self._applier = Applier(self.oversight, undo_store)
        self._answering = Answering(self.oversight, self._applier, undo_store.journal)

    def call(self, name: str, arguments: Mapping[str, Any], caller: Caller, dry_run: bool = False) -> Outcome:
        """Runs a capability. A plan comes back unapplied, with an approval id, unless policy allows it."""

        def work(outcome: Outcome) -> Outcome:
            if capability is None:
                raise Failed("unknown_capability", f"There is no capability called {name}. See /help.")
            case = self.oversight.case(capability, capability.validate(arguments), replace(caller, dry_run=dry_run))
            decision = self.oversight.of_call(case)
            if decision.verdict == "ask" and not decision.can_wait:
                if not (given := self._leave_given(case, decision, dry_run)):
                    return self._ask_leave(outcome, case, decision, dry_run)
                case, decision = given
            text, deferred = case.command or case.arguments_text, decision.can_wait or None
            text = "" if capability.off_record and caller.principal == USER else text
            self.oversight.note(case, "call", decision, text, not capability.changes, deferred=deferred)
            return self._make(outcome, capability, case, dry_run)

        capability = self._registry.get(name)
        return self._guarded(Outcome(intent=name), caller, work, bool(capability and not capability.changes))

    def read_again(self, name: str, caller: Caller, **arguments: object) -> Outcome:
        """Repeats a reading call for the user's live pane. It is judged each time, but only the first is in the log."""
        try:
            capability = self._registry[name]
            case = self.oversight.case(capability, capability.validate(arguments), caller)
            if capability.changes or capability.cost or caller.principal != USER:
                raise Failed("denied", f"{name} cannot be shown live.", "denied")
            if (decision := self.oversight.of_call(case)).verdict != "allow":
                raise denial(decision)
            with self.oversight.lent(case) as context:
                result = capability.function(context, **case.arguments)
            assert not isinstance(result, Plan | Outcome)
            outcome = Outcome(intent=name, result=result)
            return _redacted(outcome, caller.env) if caller.through else outcome
        except Exception as error:
            return Outcome(intent=name, failure=failure_from(error))

    def approve(self, waiting: Outcome, approver: Caller, answer: Answer = "once") -> Outcome:
        def work(outcome: Outcome) -> Outcome:
            if waiting.request:
                return self._answering.settle(outcome, waiting, approver, answer)
            plan, digest, asker = self._answering.claim(waiting, approver, "approved")
            if isinstance(call := plan.effects[0] if plan.effects else None, Call):  # a rule had the user asked first
                capability = self._registry[call.capability]
                case = self.oversight.case(capability, capability.validate(waiting.arguments), asker)
                return self._make(replace(outcome, plan=None), capability, case, dry_run=False)
            return self._applier.apply(outcome, plan, digest, asker)

        return self._guarded(replace(waiting, approval=None), approver, work)

    def decline(self, waiting: Outcome, approver: Caller) -> None:
        """For the user's own plan. Another principal's request goes on waiting until it is answered."""
        if waiting.request:
            return
        with contextlib.suppress(Failed):
            self._answering.claim(waiting, approver, "declined")
        if waiting.plan:
            self.oversight.requests.release(waiting.plan)

    def amend(self, waiting: Outcome, left_out: Collection[int], approver: Caller) -> Outcome:
        """The waiting plan without some of its effects. That is a new plan, with an approval of its own."""

        def work(outcome: Outcome) -> Outcome:
            plan, _, asker = self._answering.claim(waiting, approver, "declined")
            title = f"{plan.title}, with {len(left_out):,} left out"
            smaller = replace(
                plan, title=title, diff="", effects=verify(without(plan.effects, left_out), approver.pulse)
            )
            return self._applier.propose(outcome, smaller, self.oversight.bare_case(outcome.intent or "", asker))

        return self._guarded(replace(waiting, approval=None), approver, work)

    def wait(self, waiting: Outcome, caller: Caller) -> Outcome:
        """For the asker: what came of its request, once the user has answered. It may be another request."""
        outcome = self._guarded(replace(waiting, approval=None), caller, lambda o: self._answering.awaited(o, caller))
        if outcome.ok and outcome.plan and outcome.plan.effects and isinstance(outcome.plan.effects[0], Call):
            made = self.call(outcome.plan.effects[0].capability, waiting.arguments, caller)
            return replace(made, route=waiting.route, understood=waiting.understood)
        return outcome

    def recover(self, caller: Caller) -> list[str]:
        """Call at every start. Returns what the user should be told."""
        return self._applier.recover(caller)

    def keep_house(self, chores: Callable[[Caller], Sequence[Plan]], user: Caller) -> list[str]:
        """Applies plans that the user has asked for beforehand, as dwim's own changes. Returns what to tell them."""
        caller, reports = replace(user, principal=HOUSEKEEPER), []
        with contextlib.suppress(Failed, OSError):  # another dwim got there first, or the next start will
            for plan in chores(caller):
                if (earlier := self._journal.titled(plan.title)) and earlier.state == "undone":
                    continue  # the user has brought it back
                outcome = self._applier.propose(Outcome(), plan, self.oversight.bare_case("", caller))
                reports.append(f'{plan.title}. "undo {outcome.change}" brings it back.')
        return reports

    def _make(self, outcome: Outcome, capability: Capability, case: Case, dry_run: bool) -> Outcome:
        if dry_run and case.cost:
            return replace(outcome, result=Text(f"Not run: it would cost {dollars(case.cost)}."))
        if dry_run and capability.server and capability.changes:
            return replace(outcome, result=Text("Not run: what a server's tool would do cannot be previewed."))
        self.oversight.charge(case)
        with self.oversight.lent(case) as context:
            value = capability.function(context, **case.arguments)
        if isinstance(value, Outcome):
            return replace(value, route="agent", intent=capability.name)
        if isinstance(value, Review):
            entry = self.oversight.requests.find(value.number)
            plan = self.oversight.requests.plan(entry, case.inner.pulse)
            return replace(
                outcome,
                plan=plan,
                approval=None if dry_run else entry.id,
                request=replace(request_of(entry), is_under_review=True),
            )
        if isinstance(value, Text) and value.status:
            return replace(outcome, result=value, failure=failure_of_status(value.status))
        if isinstance(value, Verdicts):
            return replace(outcome, result=value, failure=value.failure)
        if not isinstance(value, Plan):
            return replace(outcome, result=value)
        if not capability.changes:
            raise TypeError(f"{capability.name} returned a plan but is not declared with changes=True")
        is_unseen = case.caller.principal != USER and any(isinstance(effect, Execute) for effect in value.effects)
        if is_unseen and (decision := self.oversight.of_plan(case, value)).verdict == "ask":
            # With no preview to apply, its asker runs it once it has leave, and so gets the output.
            if not (given := self._leave_given(case, decision, dry_run)):
                return self._ask_leave(outcome, case, decision, dry_run)
            case = given[0]
        only_looks = case.caller.autonomy == "report" and not is_unseen
        return self._applier.propose(outcome, value, case, dry_run or only_looks)

    def _leave_given(self, case: Case, asked: Decision, dry_run: bool) -> tuple[Case, Decision] | None:
        """Spends the user's leave for this very call, if there is one."""
        number = not dry_run and self.oversight.approvals.spend(self._leave_for(case).digest(), case.caller.principal)
        return (replace(case, approved=asked.asked), Decision("allow", f"request {number}")) if number else None

    def _leave_for(self, case: Case) -> Plan:
        """Its title is all of the call, since an approval covers what was shown."""
        caller = case.caller
        is_plain = case.command and [name for name, value in case.arguments.items() if value] == ["command"]
        what = case.command if is_plain and case.name == "run_command" else f"{case.name} {case.arguments_text}"
        title = f"{'Run' if case.command else 'Call'} in {caller.show(caller.cwd)}: {what.removesuffix(' {}')}"
        fed = caller.feed.settle(case.inner.pulse) if caller.feed else b""
        call = Call(case.name, case.arguments_text, str(caller.cwd), (fed and hashlib.sha256(fed).hexdigest()) or "")
        shown = "".join(f"+{line}\n" for line in redact(os.fsdecode(fed), caller.env, may_be_code=True).splitlines())
        return Plan(title, [call], diff=shown and f"@@ its input @@\n{shown}")

    def _ask_leave(self, outcome: Outcome, case: Case, decision: Decision, dry_run: bool) -> Outcome:
        self.oversight.note(case, "call", decision, case.command or case.arguments_text)
        leave = self._leave_for(case)
        if case.command:
            from dwim.services.sandbox.confined import NO_WALLS, missing_walls

            with self.oversight.lent(replace(case, acts=case.acts[:1])) as context:
                leave = replace(leave, notes=[NO_WALLS] * bool(missing_walls(context)))
        outcome = replace(outcome, plan=leave, arguments=case.arguments)
        return outcome if dry_run else self._applier.ask(outcome, leave, leave.digest(), case, decision)

    def _guarded(
        self, outcome: Outcome, caller: Caller, work: Callable[[Outcome], Outcome], only_reads: bool = False
    ) -> Outcome:
        started = time.perf_counter()
        try:
            outcome = work(outcome)
        except Exception as error:
            outcome = replace(outcome, failure=failure_from(error))
        if caller.principal != USER and outcome.ok and outcome.applied and outcome.plan and outcome.plan.trial:
            outcome = replace(
                outcome, failure=failure_of_status(outcome.plan.trial.status, " Its changes were applied.")
            )
        failure = outcome.failure
        known = outcome.intent if self._registry.get(outcome.intent or "") else None  # any other is a caller's text
        facts = {"capability": known, "failure": failure and failure.code, "applied": outcome.applied}
        is_refusal = failure and failure.rule and caller.principal != USER
        self._log.record(
            caller,
            "outcome",
            failure.message if failure and is_refusal else None,
            only_reads,
            rule=failure.rule if failure and is_refusal else None,
            **facts,
        )
        if caller.principal != USER or caller.through:
            outcome = _redacted(outcome, caller.env)
        return replace(outcome, ms=(time.perf_counter() - started) * 1000)


def _plain(caller: Caller) -> Caller:
    return Caller(**{name: value for name, value in vars(caller).items() if name in Caller.__dataclass_fields__})


def _redacted(outcome: Outcome, env: Mapping[str, str]) -> Outcome:
    """What another principal is told may leave the machine. A plan's effects stay as they are, for their hash."""
    plan = outcome.plan and replace(redact_data(replace(outcome.plan, effects=()), env), effects=outcome.plan.effects)
    result, failure, said = redact_data((outcome.result, outcome.failure, outcome.said), env)
    return replace(outcome, plan=plan, result=result, failure=failure, said=said)
