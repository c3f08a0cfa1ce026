"""The user's answer to a plan or a request, and the asker's wait for it."""

import contextlib
import time
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Answer, Outcome
from dwim.services.capability.results import Text
from dwim.services.effects.effect import Call, Plan
from dwim.services.effects.journal import Journal
from dwim.services.events.redact import redact_data
from dwim.services.failure import Failed, failure_from
from dwim.services.gate.applying import Applier
from dwim.services.gate.approvals import LASTS_SECONDS, Entry
from dwim.services.gate.oversight import Oversight
from dwim.services.gate.requests import declined, no_longer_waiting, require_user
from dwim.services.policy.judging import Decision

_POLL_SECONDS = 0.1


class Answering:
    def __init__(self, oversight: Oversight, applier: Applier, journal: Journal) -> None:
        self._oversight, self._applier, self._journal = oversight, applier, journal
        self._approvals, self._requests = oversight.approvals, oversight.requests

    def claim(self, waiting: Outcome, approver: Caller, state: str) -> tuple[Plan, str, Caller]:
        """Settles a plan of the user's own, if it is still the one shown. Returns it, its hash and its asker."""
        require_user(approver)
        if approver.through:
            raise _terminal_only("A plan of your own")
        plan, approval = waiting.plan, waiting.approval
        if not (plan and approval) or self._approvals.entry_called(approval):
            raise no_longer_waiting()
        if not (asker := self._approvals.answer(approval, digest := plan.digest(), state, approver.principal)):
            raise no_longer_waiting()
        self._oversight.log.record(approver, "approval", approval=approval, answer=state)
        return plan, digest, replace(approver, principal=asker[0], session=asker[1])

    def settle(self, outcome: Outcome, waiting: Outcome, approver: Caller, answer: Answer) -> Outcome:
        require_user(approver)
        entry, plan = self._approvals.entry_called(waiting.approval or ""), waiting.plan
        if not (entry and plan and waiting.request):
            raise no_longer_waiting()
        self._requests.find(entry.number)
        if entry.number != waiting.request.number:
            raise no_longer_waiting()
        if approver.through and answer != "no":
            _require_remote_right(approver.through, entry, answer)
        waiting.request.number_of(answer)
        if answer == "no":
            self._requests.decline(entry, approver)
            return replace(outcome, plan=None, result=Text(f"Declined: {entry.matter.title}"))
        comment = f'{date.today()}: you answered "always"'
        lasting = self._requests.policy_plan(entry.rules, comment) if answer == "always" else None
        if not self._approvals.answer(entry.id, digest := plan.digest(), "approved", approver.principal):
            raise no_longer_waiting()
        self._requests.note_answer(entry, approver, "approved", answer)
        try:
            written = self._apply_own(outcome, lasting, approver).change if lasting else None
            if answer == "session":
                self._approvals.grant(entry)
            outcome = self._carry_out(outcome, entry, plan, digest, approver, answer != "once")
        except Exception as error:
            self._requests.release(plan)
            self._approvals.conclude(entry, {"failure": asdict(failure_from(error))})
            raise
        scope = f'Always, until "undo {written}"' if written else 'For its session, until "/revoke"'
        notes = [f"{scope}: {'; '.join(waiting.request.rules)}."] * (answer != "once")
        with contextlib.suppress(Failed):
            if (
                answer != "always"
                and entry.matter.capability
                and (proposal := self._requests.weigh_trust(entry.principal, approver))
            ):
                notes.append(
                    f"{proposal.matter.reason} /review {proposal.number} shows a rule that would stop the asking."
                )
        return replace(
            outcome,
            result=Text(
                f"{entry.principal} may go ahead. If it has left, nothing runs until it asks again."
                * (not outcome.applied),
                note=" ".join(notes),
            ),
        )

    def awaited(self, outcome: Outcome, asker: Caller) -> Outcome:
        """Leave for a call comes back as it was, for the asker to use."""
        assert outcome.request and outcome.plan
        while (entry := self._approvals.entry(outcome.request.number)) and entry.principal == asker.principal:
            if entry.result and "failure" in entry.result:
                told = entry.result["failure"]
                cause = told["code"], told["message"], told["category"], told["retryable"]
                raise Failed(*cause, tuple(told["alternatives"]), told["rule"])
            if entry.result:
                return replace(
                    outcome, change=entry.result["change"], plan=replace(outcome.plan, notes=entry.result["notes"])
                )
            if entry.state in ("declined", "told"):
                self._approvals.tell_of_no(entry.principal, number=entry.number)
                raise declined(entry.number)
            if entry.state not in ("waiting", "approved", "spent") or entry.time < time.time() - LASTS_SECONDS:
                break
            asker.cancel.wait(_POLL_SECONDS)
            asker.pulse()
        raise Failed(
            "stale_plan", f"Request {outcome.request.number} was not answered in time. Ask again.", "conflict", True
        )

    def _carry_out(
        self, outcome: Outcome, entry: Entry, plan: Plan, digest: str, approver: Caller, is_covered: bool
    ) -> Outcome:
        matter = entry.matter
        if not matter.capability:
            return self._apply_own(outcome, plan, approver)
        if isinstance(plan.effects[0], Call):
            if is_covered:  # or another session could use it
                self._approvals.spend(digest, entry.principal)
            self._approvals.conclude(entry, {"change": None, "notes": []})
            return replace(outcome, plan=None)
        asker = replace(approver, principal=entry.principal, session=entry.session, cwd=Path(matter.cwd))
        case = self._oversight.bare_case(matter.capability, asker, matter.command)
        if (decision := self._oversight.of_plan(case, plan)).verdict == "deny":  # the policy may have changed since
            self._oversight.note(case, "review", decision, plan.title)
        outcome = self._applier.apply(outcome, plan, digest, case.inner)
        assert outcome.change and outcome.plan
        self._journal.adopt(outcome.change, approver.principal, approver.session)
        self._approvals.conclude(
            entry, {"change": outcome.change, "notes": redact_data(list(outcome.plan.notes), approver.env)}
        )
        return outcome

    def _apply_own(self, outcome: Outcome, plan: Plan, user: Caller) -> Outcome:
        """A change of policy is the user's own, whoever thought of it."""
        case, digest = self._oversight.bare_case("review", user), plan.digest()
        self._oversight.note(case, "plan", Decision("allow", "answered"), plan.title, plan=digest[:16])
        return self._applier.apply(outcome, plan, digest, user)


def _require_remote_right(through: str, entry: Entry, answer: Answer) -> None:
    if through == entry.principal:
        message = f"{through} cannot approve its own request. In a terminal: dwim approve {entry.number}"
        raise Failed("denied", message, "denied", False, (f"dwim approve {entry.number}",), "own-request")
    if answer != "once" or not entry.matter.capability:
        raise _terminal_only("A wider policy")


def _terminal_only(what: str) -> Failed:
    return Failed("denied", f"{what} can only be approved in a terminal.", "denied", rule="terminal-only")
