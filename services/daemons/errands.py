"""A daemon's steps, as calls through the gate. It asks once for a thing, and leaves alone what the user turned down."""

import contextlib
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from dwim.services.capability.context import Caller, Context
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Text
from dwim.services.daemons.daemon import Step
from dwim.services.daemons.standing import errand_key
from dwim.services.failure import Failed
from dwim.services.gate.deputy import Deputy

AFTER_A_NO, AFTER_NOTHING = 86400, 3600
"""How long an action is held back once it was declined or undone; and once it had nothing to do about a finding."""


@dataclass
class Errand:
    request: int = 0
    change: int = 0
    held_until: float = 0
    why: str = ""
    outlasts: bool = False
    """Whether its request stands after the finding that led to it has gone."""
    changes: bool = False


@dataclass(frozen=True)
class Deed:
    kind: Literal["suggested", "waits", "did", "would", "held", "nothing", "failed"]
    text: str
    request: int = 0
    change: int = 0


class Errands:
    def __init__(self, context: Context, deputy: Deputy, kept: Mapping[str, Any], is_by_hand: bool) -> None:
        self._context, self._deputy, self._is_by_hand = context, deputy, is_by_hand
        self._errands = {key: Errand(**data) for key, data in kept.items()}
        self._touched: set[str] = set()

    def data(self) -> dict[str, dict[str, Any]]:
        return {key: asdict(errand) for key, errand in self._errands.items() if errand != Errand()}

    def observe(self, step: Step, folder: Path) -> Outcome | Deed:
        """A deed, if it must wait for the user's leave."""
        errand = self._errand(step, folder, "observe")
        if waiting := self._catch_up(errand):
            return waiting
        name, arguments = self._call_for(step, folder)
        if name != "run_command" and self._context.registry[name].changes:
            raise misplaced(step)
        outcome = self._deputy.call(name, arguments, cwd=folder, autonomy="report")
        return self._deed(step, errand, outcome) if outcome.request else outcome

    def act(self, step: Step, folder: Path, autonomy: str, motive: str, outlasts: bool) -> Deed:
        errand = self._errand(step, folder, "act")
        if self._is_by_hand and not self._context.dry_run:
            self._drop_a_preview(errand)
        if waiting := self._catch_up(errand):
            return waiting
        name, arguments = self._call_for(step, folder)
        if autonomy == "report" and self._context.registry[name].changes:
            return Deed("would", step.line)
        errand.outlasts, errand.changes = outlasts, self._context.registry[name].changes
        outcome = self._deputy.call(name, arguments, cwd=folder, autonomy=autonomy, motive=motive)
        deed = self._deed(step, errand, outcome)
        if deed.kind == "nothing" and not outlasts:
            errand.held_until, errand.why = time.time() + AFTER_NOTHING, deed.text
        return deed

    def is_owed(self, step: Step, folder: Path) -> bool:
        """Whether an earlier cycle asked for it, and that still stands."""
        errand = self._errands.get(errand_key("act", step.line, folder))
        entry = errand and errand.outlasts and self._context.oversight.approvals.entry(errand.request)
        return bool(entry and entry.state in ("waiting", "approved") and not (entry.result or {}).get("change"))

    def withdraw_the_rest(self) -> list[int]:
        """The requests for which this cycle found no cause any more."""
        withdrawn = []
        for errand in (errand for key, errand in self._errands.items() if key not in self._touched):
            if (deed := self._catch_up(errand)) and deed.request:
                self._context.oversight.requests.withdraw(errand.request)
                withdrawn.append(errand.request)
                errand.request = 0
        return withdrawn

    def _errand(self, step: Step, folder: Path, role: str) -> Errand:
        self._touched.add(key := errand_key(role, step.line, folder))
        return self._errands.setdefault(key, Errand())

    def _drop_a_preview(self, errand: Errand) -> None:
        """What a command has read cannot be checked again, so to run the daemon is how to get a fresh one."""
        oversight = self._context.oversight
        entry = oversight.approvals.entry(errand.request)
        if entry and (plan := oversight.approvals.plan(entry)) and plan.trial:
            oversight.requests.withdraw(entry.number)

    def _catch_up(self, errand: Errand) -> Deed | None:
        """With what the user has done since. A deed, if nothing is to be done now."""
        oversight, now = self._context.oversight, time.time()
        if entry := oversight.approvals.entry(errand.request):
            with contextlib.suppress(Failed):  # answered, expired, or dropped since its files have changed
                oversight.requests.plan(oversight.requests.find(entry.number), self._context.pulse)
                return Deed("waits", entry.matter.title, entry.number)
            if oversight.approvals.tell_of_no(entry.principal, number=entry.number):
                errand.held_until, errand.why = now + AFTER_A_NO, f"You declined request {entry.number}"
            errand.request, errand.change = 0, (entry.result or {}).get("change") or errand.change
        if (change := self._context.journal.change(errand.change)) and change.state == "undone":
            errand.change, errand.held_until, errand.why = 0, now + AFTER_A_NO, f"You undid change {change.id}"
        if self._is_by_hand or errand.held_until <= now:
            errand.held_until, errand.why = 0, ""
        return Deed("held", errand.why) if errand.held_until else None

    def _call_for(self, step: Step, folder: Path) -> tuple[str, Mapping[str, Any]]:
        return call_for(self._context, step, replace(self._deputy.caller, cwd=folder))

    def _deed(self, step: Step, errand: Errand, outcome: Outcome) -> Deed:
        failure, title = outcome.failure, outcome.plan.title if outcome.plan else step.line
        errand.change = outcome.change or errand.change
        if outcome.request:
            errand.request = outcome.request.number
            return Deed("suggested", title, errand.request)
        if failure and failure.code in ("nothing_matched", "declined"):
            return Deed("nothing", failure.message)
        if failure:
            printed = outcome.result.text.strip().rpartition("\n")[2] if isinstance(outcome.result, Text) else ""
            return Deed("failed", f"{step.label}: {failure.message} {printed}".strip(), change=outcome.change or 0)
        return Deed("would" if outcome.plan and not outcome.applied else "did", title, change=outcome.change or 0)


def call_for(context: Context, step: Step, caller: Caller) -> tuple[str, Mapping[str, Any]]:
    if step.run:
        return "run_command", {"command": step.run}
    is_a_name = context.registry.get(step.line)
    name, arguments = context.staff.read_line(f"/{step.line}" if is_a_name else step.line, caller)
    if step.intent and name != step.intent:
        message = f'"{step.line}" is now understood as {name}, not as {step.intent}. Reword it in the daemon\'s file.'
        raise Failed("not_understood", message)
    return name, arguments


def misplaced(step: Step) -> Failed:
    return Failed("bad_config", f'"{step.line}" changes things, so it belongs under `actions`.')
