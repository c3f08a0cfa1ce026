"""One run of a daemon: observe, decide, act, and write all three down."""

import contextlib
import json
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

from dwim.services.capability import fence
from dwim.services.capability.context import Caller, Context
from dwim.services.config.folders import in_home
from dwim.services.daemons import observing
from dwim.services.daemons.daemon import Daemon, Step, file_of, only_reports
from dwim.services.daemons.errands import Deed, Errands
from dwim.services.daemons.observing import Observation
from dwim.services.daemons.reasoning import Finding, findings
from dwim.services.daemons.standing import FAILING, Standing, Standings, holding
from dwim.services.events.redact import redact_data
from dwim.services.events.visits import Visits
from dwim.services.failure import Failed, Failure, failure_from

MOST_REPOSITORIES = 30
_LONGEST_RESULT = 1500
"""Room for three parts, each with its request's number."""
_FINDING = "finding:"
_VERBS = {"did": "did", "would": "would", "held": "held back"}


@dataclass
class Record:
    observed: list[str] = field(default_factory=list)
    decided: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    failure: str = ""

    @property
    def result(self) -> str:
        return self.failure or "; ".join([*self.decided, *self.done][:3]) or "nothing to report"


def run_cycle(context: Context, name: str, daemon: Daemon, is_by_hand: bool) -> Record:
    """It raises Failed if the cycle did."""
    standings = Standings(context.staff.folders.state)
    with fence.around(None), contextlib.ExitStack() as held:  # each of its calls has a fence of its own
        try:
            held.enter_context(holding(standings.lock_of(name)))
        except BlockingIOError:
            message = f"{name} is in the middle of a cycle. Try again once that has ended."
            raise Failed("busy", message, "conflict", retryable=True) from None
        before = (
            standings.of(name)
            if context.dry_run
            else standings.begin(name, file_of(context.staff.folders.config, name))
        )
        cycle = _Cycle(context, name, daemon, before, is_by_hand)
        failure = cycle.run()
        if not context.dry_run:
            cycle.write_down(standings, failure)
    if failure:
        raise Failed(failure.code, failure.message, failure.category, failure.retryable, rule=failure.rule)
    return cycle.record


class _Cycle:
    def __init__(self, context: Context, name: str, daemon: Daemon, before: Standing, is_by_hand: bool) -> None:
        self._context, self._name, self._daemon, self._before = context, name, daemon, before
        self._folder = in_home(daemon.folder, context.env)
        # A session lasts an hour, so that its limit of calls never ends a daemon that runs often.
        employer = replace(context, cwd=self._folder, session=f"{name}-{datetime.now():%Y%m%d%H}", conversing=False)
        self._deputy = context.deputy(employer, f"daemon:{name}")
        self._caller: Caller = self._deputy.caller
        self._errands = Errands(context, self._deputy, before.errands, is_by_hand)
        self.record, self._seen = Record(), dict(before.seen)
        self._deeds: list[Deed] = []

    def run(self) -> Failure | None:
        try:
            if not self._folder.is_dir():
                raise Failed("not_found", f"Its folder, {self._daemon.folder}, is not there.")
            seen = self._observe()
            if not self._deeds:  # or an observation waits for leave, and nothing can be decided
                found = [*findings(self._daemon, seen, self._context.staff.router, self._caller)]
                self.record.decided = [finding.text for finding in found]
                self._tell(found)
                self._act(found)
            if failed := next((deed for deed in self._deeds if deed.kind == "failed"), None):
                raise Failed("action_failed", failed.text, "system")
        except Exception as error:
            self.record.failure = (failure := failure_from(error)).message
            return failure
        return None

    def write_down(self, standings: Standings, failure: Failure | None) -> None:
        staff, record = self._context.staff, redact_data(self.record, self._context.env)
        failures = self._before.failures + 1 if failure else 0
        result = record.result[:_LONGEST_RESULT].encode(errors="replace").decode()
        standings.set(self._name, result=result, failures=failures, seen=self._seen, errands=self._errands.data())
        counts = {"findings": len(record.decided), "deeds": len(record.done), "failure": failure and failure.code}
        self._context.oversight.log.record(self._caller, "cycle", json.dumps(asdict(record)), False, **counts)
        if failure:
            staff.notify(self._caller, self._daemon.schedule.failing(failures, record.failure), FAILING)
        else:
            staff.notices.keep_only(self._caller.principal, FAILING, set())

    def _observe(self) -> list[Observation]:
        seen = []
        if message := self._before.message:
            label, _, text = message.partition("\n")
            seen.append(observing.of_text(label, text, event=self._before.poked, changed=True))
        for step in self._daemon.observe:
            for folder in self._folders(step):
                if isinstance(outcome := self._errands.observe(step, folder), Deed):
                    self._note(outcome, folder, "asks to observe")
                    continue
                observation, key = observing.of_outcome(step.label, outcome), f"{step.line}\n{folder}"
                is_an_answer = any(
                    reason.when and "failed" in reason.condition.fields for reason in self._daemon.reason
                )
                if outcome.failure and observation.trouble and (outcome.failure.rule or not is_an_answer):
                    raise Failed(outcome.failure.code, f"{step.label}: {observation.trouble}", outcome.failure.category)
                seen.append(observation.compared_with(self._seen.get(key)))
                self._seen[key] = observation.digest
        self.record.observed = [f"{each.label}: {each.summary()}" for each in seen]
        return seen

    def _tell(self, found: list[Finding]) -> None:
        if not self._context.dry_run:
            staff = self._context.staff
            staff.notices.keep_only(self._caller.principal, _FINDING, {_FINDING + each.about for each in found})
            for finding in found:
                staff.notify(self._caller, finding.text, _FINDING + finding.about)

    def _act(self, found: list[Finding]) -> None:
        for step in self._daemon.actions:
            causes = [finding for finding in found if step in finding.actions]
            motive, outlasts = "; ".join(each.text for each in causes), all(each.is_an_event for each in causes)
            for folder in self._folders(step):
                if causes or not self._daemon.reason or self._errands.is_owed(step, folder):
                    self._note(self._errands.act(step, folder, self._daemon.autonomy, motive, outlasts), folder)
        if not self._context.dry_run:
            self.record.done += [f"withdrew request {number}" for number in self._errands.withdraw_the_rest()]

    def _note(self, deed: Deed, folder: Path, asking: str = "suggests") -> None:
        self._deeds.append(deed)
        where = f" in {self._context.show(folder)}" * (folder != self._folder)
        number = f" (request {deed.request})" if deed.request else f" (change {deed.change})" * bool(deed.change)
        if deed.kind == "would" and self._daemon.autonomy == "report":
            number = f" ({only_reports(self._name)})"
        verb = asking if deed.request else _VERBS.get(deed.kind)
        text = f"{verb}: " if verb else ""
        if deed.kind != "nothing" or self.record.decided:
            self.record.done.append(f"{text}{deed.text}{where}{number}")
        if deed.kind in ("suggested", "would") and not (self.record.decided or self._context.dry_run):
            self._context.staff.notify(self._caller, self.record.done[-1])

    def _folders(self, step: Step) -> list[Path]:
        if not step.each_repository:
            return [self._folder]
        visited = Visits(self._context.staff.folders.state).folders()
        roots = (next((each for each in (path, *path.parents) if (each / ".git").is_dir()), None) for path in visited)
        return [*dict.fromkeys(filter(None, roots))][:MOST_REPOSITORIES]
