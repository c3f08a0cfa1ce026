"""What other principals wait for: putting it in the queue, showing it, declining it, and proposals of rules."""

import contextlib
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path

from dwim.services.capability import fence
from dwim.services.capability.context import HOUSEKEEPER, USER, Caller
from dwim.services.capability.outcome import Request
from dwim.services.effects import transfer
from dwim.services.effects.effect import Effect, Plan, Trash, Write
from dwim.services.effects.forecast import Forecast
from dwim.services.effects.sealing import seal, verify
from dwim.services.effects.store import Store
from dwim.services.events.log import EventLog
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.gate.approvals import Approvals, Entry, Matter
from dwim.services.policy import trust, widening
from dwim.services.policy.rules import Rule
from dwim.services.policy.source import PolicyFile
from dwim.services.system import units


def require_user(caller: Caller) -> None:
    if caller.principal != USER:
        raise Failed(
            "denied", "Only the user can answer for a plan.", "denied", False, ("wait for the answer",), "user-only"
        )


def no_longer_waiting() -> Failed:
    return Failed("stale_plan", "This plan is not waiting for an answer. Ask again.", "conflict", True)


def declined(number: int) -> Failed:
    message = f"The user declined request {number}."
    return Failed("declined", message, "denied", False, ("ask the user what to do instead",), "declined")


def request_of(entry: Entry) -> Request:
    is_proposal = not entry.matter.capability
    rules = () if is_proposal else tuple(map(widening.in_words, entry.rules))
    return Request(entry.number, entry.principal, entry.matter.reason, rules, is_proposal)


def _title_of(rules: Sequence[Rule]) -> str:
    return f"Add to policy.yaml: {'; '.join(f'{rule.decision}: {widening.in_words(rule)}' for rule in rules)}"


def _age_of_a_preview(entry: Entry) -> list[str]:
    """Nothing for one that an agent has only just made."""
    (kind, _, name), now = entry.principal.partition(":"), datetime.now()
    if kind != "daemon" and now.timestamp() - entry.time < 60:
        return []
    when = f"{datetime.fromtimestamp(entry.time):%H:%M}, {units.age(entry.time, now)}"
    note = f"This is what the command did in a preview at {when}. It is not run again."
    return [note + f' "run the {name} daemon" makes a fresh preview.' * (kind == "daemon")]


class Requests:
    def __init__(self, approvals: Approvals, policy: PolicyFile, log: EventLog, store: Store) -> None:
        self._approvals, self._policy, self._log, self._store = approvals, policy, log, store

    def submit(self, caller: Caller, matter: Matter, plan: Plan, digest: str, rules: Sequence[Rule]) -> Entry:
        for entry in self._approvals.waiting(expired=True):
            self._close(entry, "expired", HOUSEKEEPER)
        # A preview's plan is new each time, so a command is known again by its text.
        gist = hashlib.sha256(repr((matter.cwd, matter.command or digest)).encode()).hexdigest()
        if number := self._approvals.tell_of_no(caller.principal, gist):
            raise declined(number)
        for entry in self._approvals.waiting() if plan.trial else ():
            if (entry.principal, entry.matter.cwd, entry.matter.command) == (
                caller.principal,
                matter.cwd,
                matter.command,
            ):
                self._close(entry, "withdrawn", HOUSEKEEPER)
        # A rule is written out and kept, so it must hold no secret.
        rules = [] if any(redact(each, caller.env) != each for rule in rules for each in rule.command) else rules
        return self._approvals.submit(caller.principal, caller.session, digest, matter, plan, rules, gist)

    def propose(self, caller: Caller, rules: Sequence[Rule], reason: str, about: str = "") -> Entry:
        title = _title_of(rules)[:300]
        digest = hashlib.sha256(repr([widening.rule_data(rule) for rule in rules]).encode()).hexdigest()
        matter = Matter(title, redact(reason, caller.env)[:500], about=about)
        entry = self._approvals.submit(caller.principal, caller.session, digest, matter, None, rules)
        self._log.record(caller, "proposal", reason, request=entry.number, of=about or None)
        return entry

    def waiting(self) -> list[Entry]:
        """After withdrawing those that their daemon would no longer make."""
        waiting = self._approvals.waiting()
        if not any((entry.matter.about or entry.principal).startswith("daemon:") for entry in waiting):
            return waiting
        from dwim.services.daemons.lapsing import lapsed

        with fence.around(None):
            for entry, cause in lapsed(self._log.path.parent, waiting):
                if self._close(entry, "withdrawn", HOUSEKEEPER):
                    failure = Failed("stale_plan", f"Request {entry.number} was withdrawn, since {cause}.", "conflict")
                    self._approvals.conclude(entry, {"failure": asdict(failure.failure), "lapse": cause})
        return self._approvals.waiting()

    def find(self, number: int | None) -> Entry:
        """With no number, the one that has waited longest."""
        waiting = self.waiting()
        if entry := next((each for each in waiting if number in (None, each.number)), None):
            return entry
        if number is None:
            raise Failed("nothing_matched", "Nothing waits for your approval.")
        known = self._approvals.entry(number)
        states = {"waiting": "has expired", "expired": "has expired", "spent": "was approved", "told": "was declined"}
        why = states.get(known.state, f"was {known.state}") if known else "does not exist"
        why += f", since {known.result['lapse']}" if known and known.result and "lapse" in known.result else ""
        raise Failed("not_found", f"Request {number} {why}. /approvals lists those that wait.")

    def plan(self, entry: Entry, pulse: Callable[[], None]) -> Plan:
        """One that is out of date leaves the queue, so that the user is never asked about it."""
        if entry.matter.capability:
            if (plan := self._approvals.plan(entry)) is None:
                raise no_longer_waiting()
            try:
                verify(plan.effects, pulse)
            except Failed as error:
                if error.failure.category == "conflict" and self._close(entry, "withdrawn", HOUSEKEEPER):
                    self._approvals.conclude(entry, {"failure": asdict(error.failure)})
                    cause = str(error).partition(". ")[0]
                    raise Failed("stale_plan", f"Request {entry.number} is dropped. {cause}.", "conflict") from error
                raise
            return replace(plan, notes=[*_age_of_a_preview(entry), *plan.notes]) if plan.trial else plan
        try:
            plan = self.policy_plan(entry.rules, f"Proposed by {entry.principal}")
        except Failed as error:
            if error.failure.code == "nothing_matched":
                self._close(entry, "withdrawn", HOUSEKEEPER)
            raise
        self._approvals.bind(entry, plan)
        return plan

    def policy_plan(self, rules: Sequence[Rule], comment: str) -> Plan:
        """Adds them to policy.yaml. A daemon that only suggests could not use them, so it is let act."""
        from dwim.services.daemons.daemon import load_daemons, with_autonomy
        from dwim.services.files import text

        contents = {self._policy.path.resolve(): widening.with_rules(self._policy, rules, comment)}
        trusted = {principal for rule in rules if rule.decision == "allow" for principal in rule.principal}
        for name, filed in load_daemons(self._policy.path.parent).items():
            if f"daemon:{name}" in trusted and filed.daemon and filed.daemon.autonomy == "suggest":
                contents[filed.path.resolve()] = with_autonomy(filed.path, "act")
        effects = [effect for path, content in contents.items() for effect in self._writing(path, content)]
        diff = "".join(text.preview(path.name, path, content) for path, content in contents.items())
        return Plan(_title_of(rules), seal(effects), diff=diff)

    def _writing(self, path: Path, content: bytes) -> list[Effect]:
        stored = self._store.add(lambda file: file.write(content))
        if path.exists():
            return [Trash(path, stored=True), Write(path, *stored, path.stat().st_mode & 0o777, stored=True)]
        return [*Forecast().missing_folders(path.parent), Write(path, *stored)]

    def decline(self, entry: Entry, approver: Caller) -> None:
        require_user(approver)
        if not self._close(entry, "declined", approver.principal):
            raise no_longer_waiting()
        self.note_answer(entry, approver, "declined")
        self.set_back(entry.principal if entry.matter.capability else "")

    def withdraw(self, number: int) -> None:
        """If it still waits."""
        with contextlib.suppress(Failed):
            self._close(self.find(number), "withdrawn", HOUSEKEEPER)

    def note_answer(self, entry: Entry, approver: Caller, answer: str, scope: str | None = None) -> None:
        asker = {"asker" if entry.matter.capability else "proposer": entry.principal}
        asker |= {"through": approver.through} if approver.through else {}
        self._log.record(
            approver, "approval", entry.matter.title, False, request=entry.number, answer=answer, scope=scope, **asker
        )

    def set_back(self, principal: str) -> None:
        """What dwim proposed on the strength of its record no longer stands."""
        with contextlib.suppress(Failed):
            for entry in self._approvals.waiting() if principal else ():
                if entry.matter.about == principal:
                    self._close(entry, "withdrawn", HOUSEKEEPER)

    def weigh_trust(self, principal: str, approver: Caller) -> Entry | None:
        """After a run of approvals, proposes a wider rule. Nothing is widened here."""
        policy = self._policy.current().policy
        record = trust.records(self._log, approver.pulse, principal).get(principal)
        if not (record and policy.trust_after and len(record.unproposed) >= policy.trust_after):
            return None
        entries = filter(None, map(self._approvals.entry, record.unproposed[:200]))
        rule = trust.wider_rule([entry.rules for entry in entries], policy.trust_after)
        if rule is None or rule in policy.rules:
            return None
        reason = f"You have approved {record.run} requests of {principal} in a row, and undone none."
        return self.propose(replace(approver, principal=HOUSEKEEPER), [rule], reason, about=principal)

    def release(self, plan: Plan) -> None:
        with contextlib.suppress(Failed):
            self._store.release(plan.effects, self._approvals.holds)
        if plan.scratch:
            with contextlib.suppress(OSError):  # it goes after a day
                transfer.erase(plan.scratch)

    def _close(self, entry: Entry, state: str, by: str) -> bool:
        plan = self._approvals.plan(entry)
        if (was_waiting := bool(self._approvals.answer(entry.id, None, state, by))) and plan:
            self.release(plan)
        return was_waiting
