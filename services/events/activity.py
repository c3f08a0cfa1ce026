"""What the other principals did in some time, summed up from the log. It reads no further back than that time."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from dwim.services.capability.context import USER, Context
from dwim.services.events.log import Event
from dwim.services.system import units

A_BREAK, AT_LEAST, AT_MOST = 3 * 3600, 12 * 3600, 14 * 86400
_MOST_OF_EACH = 10
Row = dict[str, Any]


def last_break(context: Context) -> float:
    """When the user last left for some hours; or half a day ago, if that is earlier."""
    now = later = context.now.timestamp()
    for event in context.oversight.log.latest_first(context.pulse, USER, since=now - AT_MOST):
        if event.principal == USER:
            if later - event.time >= A_BREAK:
                return min(event.time, now - AT_LEAST)
            later = event.time
    return now - AT_LEAST


def summed_up(context: Context, since: float, until: float | None) -> list[Row]:
    """What waits comes first, and then each principal's, the latest first."""
    theirs: dict[str, list[Event]] = {}
    for event in context.oversight.log.latest_first(context.pulse, since=since):
        whose = event.facts.get("asker") if event.kind == "approval" else event.principal
        if whose and whose != USER and (until is None or event.time < until):
            theirs.setdefault(whose, []).append(event)
    rows = [
        _row(entry.time, entry.principal, "waiting", f"waits for you: {entry.matter.title} (/review {entry.number})")
        for entry in context.oversight.approvals.waiting()
    ]
    notices = [each for each in context.staff.notices.latest(since=since) if until is None or each.first < until]
    for principal, events in theirs.items():
        own = [*_deeds(context, principal, events)]
        own += [_row(each.last, principal, "notice", each.text) for each in notices if each.principal == principal]
        own.sort(key=lambda row: -row["time"])
        rows += [*own[:_MOST_OF_EACH], *_totals(principal, events, len(own) - _MOST_OF_EACH)]
    return rows


def _deeds(context: Context, principal: str, events: list[Event]) -> Iterator[Row]:
    log = context.oversight.log
    for event in events:
        if event.kind == "apply" and (change := context.journal.change(event.facts["change"])):
            fate = (
                "you undid it" if change.state == "undone" else f'"undo {change.id}"' if change.reversible else "final"
            )
            yield _row(event.time, principal, "change", f"did: {change.title} ({fate})") | {"change": change.id}
        elif event.kind == "approval":
            text = f"suggested: {log.text_of(event) or 'something'} (you {event.facts['answer']} it)"
            yield _row(event.time, principal, "answered", text)
    if denial := next((event for event in events if event.facts.get("verdict") == "deny"), None):
        yield _row(denial.time, principal, "denied", f"was denied: {' '.join(log.text_of(denial).split())[-200:]}")


def _totals(principal: str, events: list[Event], left_out: int) -> Iterator[Row]:
    kinds = Counter(event.kind for event in events)
    failed = sum(event.kind == "cycle" and "failure" in event.facts for event in events)
    cost = sum(event.facts.get("cost", 0) for event in events if event.kind == "model")
    parts = (
        f"ran {units.counted(kinds['cycle'], 'time')}"
        if kinds["cycle"]
        else f"made {units.counted(kinds['call'], 'call')}",
        f"{failed:,} failed" * bool(failed),
        units.counted(kinds["apply"], "change") if kinds["apply"] else "changed nothing",
        f"spent ${cost:,.2f}" * (cost >= 0.005),
        f"{left_out:,} more in /audit" * (left_out > 0),
    )
    if kinds["cycle"] or kinds["call"] or left_out > 0:
        yield _row(events[0].time, principal, "total", ", ".join(filter(None, parts)))


def _row(time: float, principal: str, kind: str, text: str) -> Row:
    return {"time": time, "principal": principal, "name": principal.removeprefix("daemon:"), "kind": kind, "text": text}
