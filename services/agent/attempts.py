"""What agents were asked before, and what came of it. It is in the event log, so forgetting reaches it."""

import itertools
import time
from collections.abc import Iterator
from typing import Any

from dwim.services.capability.context import USER, Caller, Context
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Step
from dwim.services.events.log import Event
from dwim.services.models.fitting import excerpt

KIND, REMEMBERED_DAYS = "attempt", 30
_SEPARATOR = "\n→ "
_STATES = {"waiting": "not applied yet", "declined": "declined", "told": "declined"}


def record(context: Context, worker: Caller, task: str, outcome: Outcome) -> None:
    said = outcome.said
    assert said
    failed = [f"{part.title}: {part.trouble}" for part in said.parts if isinstance(part, Step) and part.trouble]
    lines = [excerpt(said.text, 2000), *failed[-5:], outcome.failure.message if outcome.failure else ""]
    facts = {"failure": outcome.failure and outcome.failure.code, "cost": round(said.cost, 6), "change": outcome.change}
    text = excerpt(task, 1000) + _SEPARATOR + "\n".join(filter(None, lines))
    context.oversight.log.record(worker, KIND, text, False, asked=outcome.request and outcome.request.number, **facts)


def latest(context: Context, most: int, session: str = "") -> list[dict[str, Any]]:
    """The latest first. Any but the user sees only its own."""
    days = 1 if session else REMEMBERED_DAYS
    events: Iterator[Event] = (
        event
        for event in context.oversight.log.latest_first(context.pulse, KIND, since=time.time() - days * 86400)
        if event.kind == KIND and context.principal in (USER, event.principal) and session in ("", event.session)
    )
    return [_row(context, event) for event in itertools.islice(events, most)]


def _row(context: Context, event: Event) -> dict[str, Any]:
    task, _, result = context.oversight.log.text_of(event).partition(_SEPARATOR)
    return {
        "time": event.time,
        "agent": event.principal,
        "task": task or "(not kept)",
        "state": event.facts.get("failure", _state(context, event)).replace("_", " "),
        "result": result,
        "cost": event.facts["cost"],
    }


def _state(context: Context, event: Event) -> str:
    request = context.oversight.approvals.entry(event.facts.get("asked", 0))
    number = (request.result or {}).get("change") if request else event.facts.get("change")
    if number and (change := context.journal.change(number)):
        return change.state
    return _STATES.get(request.state, "not applied") if request else "answered"
