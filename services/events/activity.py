"""What the other principals did in some time, summed up from the log. It reads no further back than that time."""

import contextlib
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from dwim.services.capability.context import USER, Context
from dwim.services.daemons.lapsing import drop_orphaned_notices
from dwim.services.events.log import Event
from dwim.services.events.notices import Notice
from dwim.services.system import units

A_BREAK, AT_LEAST, AT_MOST = 3 * 3600, 12 * 3600, 14 * 86400
_MOST_OF_EACH, _MOST_CYCLES_READ = 5, 200
_FIRST = ("failed", "denied", "waiting")
_NUMBER = re.compile(r"\(((?:request|change) \d+)\)")
_TROUBLE = re.compile(r"Failed\b.* will not try again|It does not run\.")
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
    """One row for each thing that happened: trouble first, then what waits, then the rest, the latest first."""
    theirs: dict[str, list[Event]] = {}
    for event in context.oversight.log.latest_first(context.pulse, since=since):
        whose = event.facts.get("asker") if event.kind == "approval" else event.principal
        if whose and whose != USER and (until is None or event.time < until):
            theirs.setdefault(whose, []).append(event)
    waiting = context.oversight.requests.waiting()
    drop_orphaned_notices(context.staff.folders.state)
    notices = [each for each in context.staff.notices.latest(since=since) if until is None or each.first < until]
    rows, quiet = [], dict[str, list[Event]]()
    for principal in dict.fromkeys([*theirs, *(each.principal for each in waiting), *(n.principal for n in notices)]):
        events = theirs.get(principal, [])
        causes = _causes(context, events)
        own = [*_troubles(context, principal, events), *_deeds(context, principal, events, causes)]
        for entry in (each for each in waiting if each.principal == principal):
            text = f"waits for you: {entry.matter.title} (/review {entry.number})"
            own.append(_row(entry.time, principal, "waiting", text, causes.get(f"request {entry.number}", ())))
        own += _news([each for each in notices if each.principal == principal != USER], own)
        own.sort(key=_rank)
        shown = max(_MOST_OF_EACH, sum(row["kind"] in _FIRST for row in own))
        rows += [*own[:shown], *_totals(principal, events, len(own) - shown)]
        if not own and any(event.kind in ("cycle", "call") for event in events):
            quiet[principal] = events
    return [*sorted(rows, key=_rank), *_all_quiet(quiet)]


def _rank(row: Row) -> tuple[int, float]:
    kinds = (*_FIRST, "", "total")
    return kinds.index(row["kind"] if row["kind"] in kinds else ""), -row["time"]


def _record(context: Context, cycle: Event) -> dict[str, Any]:
    """Empty where the log keeps no text."""
    with contextlib.suppress(ValueError):
        return dict(json.loads(context.oversight.log.text_of(cycle)))
    return {}


def _causes(context: Context, events: list[Event]) -> dict[str, Sequence[str]]:
    """What a cycle had found, by the "request N" or "change N" that it led to."""
    causes: dict[str, Sequence[str]] = {}
    fruitful = (each for each in events if each.facts.get("findings") and each.facts.get("deeds"))
    for record in (_record(context, each) for each in itertools.islice(fruitful, _MOST_CYCLES_READ)):
        for number in _NUMBER.findall(" ".join(record.get("done", ()))):
            causes.setdefault(number, record["decided"])
    return causes


def _troubles(context: Context, principal: str, events: list[Event]) -> Iterator[Row]:
    cycles = [event for event in events if event.kind == "cycle"]
    if failed := [event for event in cycles if event.facts.get("failure")]:
        often = f" {len(failed):,} of {len(cycles):,} runs" * (len(cycles) > 1)
        since = ", but not the last" * (failed[0] is not cycles[0])
        cause = _record(context, failed[0]).get("failure") or failed[0].facts["failure"].replace("_", " ")
        yield _row(failed[0].time, principal, "failed", f"failed{often}{since}: {cause}")
    denial = next((event for event in events if event.facts.get("verdict") == "deny"), None)
    if denial and not (failed and failed[0].session == denial.session):  # or that says it already
        text = " ".join(context.oversight.log.text_of(denial).split())[-200:]
        yield _row(denial.time, principal, "denied", f"was denied: {text}")


def _deeds(context: Context, principal: str, events: list[Event], causes: dict[str, Sequence[str]]) -> Iterator[Row]:
    """A request that was approved and the change that came of it are one."""
    asked: dict[int, Sequence[str]] = {}
    applied = {event.facts["change"] for event in events if event.kind == "apply"}
    for event in (each for each in events if each.kind == "approval"):
        entry = context.oversight.approvals.entry(number := event.facts.get("request", 0))
        cause = causes.get(f"request {number}", ())
        if entry and entry.result and entry.result.get("change") in applied:
            asked[entry.result["change"]] = cause
        else:
            text = f"suggested: {context.oversight.log.text_of(event) or 'something'} (you {event.facts['answer']} it)"
            yield _row(event.time, principal, "answered", text, cause)
    for event in events:
        if event.kind == "apply" and (change := context.journal.change(event.facts["change"])):
            fate = (
                "you undid it" if change.state == "undone" else f'"undo {change.id}"' if change.reversible else "final"
            )
            text = f"did{', with your approval' * (change.id in asked)}: {change.title} ({fate})"
            cause = asked.get(change.id) or causes.get(f"change {change.id}", ())
            yield _row(event.time, principal, "change", text, cause) | {"change": change.id}


def _news(notices: list[Notice], told: list[Row]) -> list[Row]:
    """Those that say what no other row does."""
    causes, has_failed = {each for row in told for each in row["causes"]}, any(r["kind"] == "failed" for r in told)
    rows = []
    for notice in notices:
        is_trouble = notice.principal.startswith("daemon:") and _TROUBLE.match(notice.text)
        if not (notice.text in causes or _NUMBER.search(notice.text) or (is_trouble and has_failed)):
            rows.append(_row(notice.last, notice.principal, "failed" if is_trouble else "notice", notice.text))
    return rows


def _totals(principal: str, events: list[Event], left_out: int) -> Iterator[Row]:
    cost = sum(event.facts.get("cost", 0) for event in events if event.kind == "model")
    parts = (f"spent ${cost:,.2f}" * (cost >= 0.005), f"{left_out:,} more in /audit" * (left_out > 0))
    if any(parts):
        yield _row(events[0].time if events else 0, principal, "total", ", ".join(filter(None, parts)))


def _all_quiet(theirs: dict[str, list[Event]]) -> Iterator[Row]:
    if theirs:
        said = []
        for principal, events in theirs.items():
            kinds = Counter(event.kind for event in events)
            count = units.counted(kinds["cycle"], "run") if kinds["cycle"] else units.counted(kinds["call"], "call")
            said.append(f"{principal.removeprefix('daemon:')} ({count})")
        more = f" and {len(said) - _MOST_OF_EACH:,} more" * (len(said) > _MOST_OF_EACH)
        latest = max(events[0].time for events in theirs.values())
        yield _row(latest, "", "quiet", f"nothing to report from {', '.join(said[:_MOST_OF_EACH])}{more}")


def _row(time: float, principal: str, kind: str, text: str, causes: Sequence[str] = ()) -> Row:
    text += f". It had found: {'; '.join(causes)}" * bool(causes)
    name = principal.removeprefix("daemon:")
    return {"time": time, "principal": principal, "name": name, "kind": kind, "text": text, "causes": [*causes]}
