"""The log, told in words: what was refused, what was decided, and a whole session. Nothing here runs anything."""

import itertools
from collections.abc import Callable, Container, Iterator
from typing import Any

from dwim.services.capability.context import USER
from dwim.services.events.log import Event, EventLog
from dwim.services.system import units

MOST_REPLAYED = 20_000
Pulse = Callable[[], None]

_VERDICTS = {"allow": "allowed", "ask": "asked", "deny": "denied"}
_DONE = {"apply": "applied", "undo": "undid", "redo": "redid"}


def refusals(log: EventLog, pulse: Pulse) -> Iterator[dict[str, Any]]:
    """Denials, and questions that other principals had to ask. The latest first."""
    pending: Event | None = None
    for event in log.latest_first(pulse, "deny", "ask", "denied"):
        is_decision = event.facts.get("verdict") == "deny" or (
            event.facts.get("verdict") == "ask" and event.principal != USER and not event.facts.get("deferred")
        )
        is_its_cause = (
            pending and is_decision and (event.session, event.facts["rule"]) == (pending.session, pending.facts["rule"])
        )
        if pending and not is_its_cause:  # it was stopped on its way, with no decision beforehand
            yield _refusal(log, pending)
        pending = event if event.kind == "outcome" and event.facts.get("rule") else None
        if is_decision:
            yield _refusal(log, event)
    if pending:
        yield _refusal(log, pending)


def _refusal(log: EventLog, event: Event) -> dict[str, Any]:
    what, _, reason = log.text_of(event).rpartition("\n")
    name = event.facts.get("capability", "")
    return {
        "time": event.time,
        "principal": event.principal,
        "decision": event.facts.get("verdict", "deny"),
        "what": what if name == "run_command" and what else f"{name} {what}".removesuffix("{}").strip(),
        "rule": event.facts["rule"],
        "reason": reason,
    }


def sentence(log: EventLog, event: Event) -> str:
    """Empty for an event that says nothing to a reader."""
    facts, text = event.facts, log.text_of(event)
    if event.kind == "request":
        return f"❯ {text.strip() or '(not kept)'}"
    if event.kind == "exit":
        took = f" after {units.duration(facts['seconds'])}" if facts.get("seconds", 0) >= 1 else ""
        return f"ended with status {facts.get('status')}{took}" if facts.get("status") or took else ""
    if "verdict" in facts:
        if (event.principal == USER and facts["verdict"] != "deny") or facts.get("deferred"):
            return ""
        what, *reason = text.rsplit("\n", 1) if facts["verdict"] != "allow" else [text]
        said = f"{_VERDICTS.get(facts['verdict'])} {facts.get('capability', '')} {what.removesuffix('{}')}".strip()
        return f"{said} ({facts.get('rule')}). {''.join(reason)}".strip(". ")
    if event.kind == "approval":
        scope = {"session": " for the session", "always": " for good"}.get(facts.get("scope", ""), "")
        return (
            f"{facts['answer']} request {facts['request']}{scope}: {text}"
            if "request" in facts
            else "declined" * (facts["answer"] != "approved")
        )
    if event.kind in _DONE:
        return f"{_DONE[event.kind]} change {facts.get('change')}: {text}".removesuffix(": ")
    if event.kind == "protection":
        return f"protected as change {facts['change']}" if facts.get("change") else ""
    if event.kind == "model":
        tokens = f"{facts['tokens_in']:,} tokens in, {facts['tokens_out']:,} out"
        return f"asked {facts['model']}: {facts.get('failure', tokens).replace('_', ' ')}"
    if event.kind == "outcome":
        return f"failed: {facts['failure'].replace('_', ' ')}" if facts.get("failure") not in (None, "denied") else ""
    return f"{event.kind}: {text}".removesuffix(": ")


def told(log: EventLog, events: Iterator[Event]) -> Iterator[dict[str, Any]]:
    for event in events:
        if what := sentence(log, event):
            yield {
                "time": event.time,
                "session": event.session,
                "principal": event.principal,
                "kind": event.kind,
                "what": what,
            }


def sessions(
    log: EventLog, pulse: Pulse, most: int, passed_over: Container[str], shells_only: bool = False
) -> list[dict[str, Any]]:
    """The latest first, with each one's last line that is for none of these intents."""
    found: dict[str, dict[str, Any]] = {}
    for event in log.latest_first(pulse, "in_shell" if shells_only else "request"):
        is_a_line = event.kind == "request" and event.facts.get("intent") not in passed_over
        if is_a_line and event.session not in found:
            found[event.session] = {
                "session": event.session,
                "time": event.time,
                "principal": event.principal,
                "last line": log.text_of(event),
            }
            if len(found) >= most:
                break
    return list(found.values())


def session_called(log: EventLog, pulse: Pulse, start: str) -> list[Event]:
    """By its id or the start of that. The oldest event first."""
    events = (event for event in log.latest_first(pulse, start, whole=False) if event.session.startswith(start))
    latest = list(itertools.islice(events, MOST_REPLAYED))
    return [event for event in reversed(latest) if event.session == latest[0].session]
