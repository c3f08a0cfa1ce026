"""Approvals: what agents and daemons wait for, and their record."""

from dataclasses import asdict
from typing import Annotated

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.services.capability.context import HOUSEKEEPER, USER
from dwim.services.capability.results import Review
from dwim.services.capability.slots import Number, flag
from dwim.services.system import units


@capability("what is waiting for my approval", live=True)
def approvals(context: Context) -> Table:
    """List the requests that wait for the user's answer."""
    rows = [
        {"id": e.number, "time": e.time, "principal": e.principal, "title": e.matter.title, "reason": e.matter.reason}
        for e in context.oversight.requests.waiting()
        if context.principal in (USER, e.principal)
    ]
    columns = (
        Column("id", "number", ""),
        Column("principal", label=""),
        Column("title", label=""),
        Column("time", "time", ""),
    )
    note = '"/review" opens the first, and "/review N" another' * (context.principal == USER)
    return Table(
        columns, rows, note if rows else "Nothing waits. When an agent or a daemon needs your leave, it shows here"
    )


@capability("review the next request", personal=True, changes=True)
def review(context: Context, number: Number | None = None) -> Review:
    """Open a request, to approve it once, for its session or always, or to decline it."""
    return Review(context.oversight.requests.find(number).number)


@capability("decline request 3", personal=True)
def decline(
    context: Context, number: Number | None = None, every: Annotated[bool, flag("all|every(?:thing)?")] = False
) -> Text:
    """Say no to a request, or to all."""
    requests = context.oversight.requests
    if number is None and not every:
        raise Failed("bad_argument", 'Name it, as in "decline request 3", or say "decline all requests".')
    entries = requests.waiting() if number is None else [requests.find(number)]
    for entry in entries:
        requests.decline(entry, context)
    said = entries[0].matter.title if len(entries) == 1 else units.counted(len(entries), "request")
    return Text(f"Declined: {said}", {"ids": [entry.number for entry in entries]})


@capability(
    "revoke the session permissions",
    personal=True,
    opens=r"revoke(?: (?:the|all|my))?(?: session(?: (?:permission|grant|approval)s?)?)?",
)
def revoke(context: Context) -> Text:
    """Take back all that was allowed for a session."""
    granted = context.oversight.approvals.granted()
    context.oversight.approvals.revoke()
    return Text(
        f"{units.counted(len(granted), 'rule')} taken back." if granted else "Nothing is allowed for a session."
    )


@capability("show the track record of my agents")
def trust(context: Context) -> Table:
    """Show each principal's record: approvals in a row, and what was declined, denied or undone."""
    from dwim.services.policy.trust import REMEMBERED_DAYS, records

    found = records(context.oversight.log, context.pulse, "" if context.principal == USER else context.principal)
    counts = ("run", "approved", "declined", "denied", "undone")
    rows = [
        {"principal": name} | {key: asdict(record)[key] for key in counts}
        for name, record in sorted(found.items())
        if name not in (USER, HOUSEKEEPER)
    ]
    needed = context.oversight.policy.current().policy.trust_after
    note = f"Over {REMEMBERED_DAYS} days." + f" After {needed} like approvals in a row, dwim proposes a rule." * bool(
        needed
    )
    columns = (
        Column("principal", label=""),
        *(Column(key, "number", "in a row" if key == "run" else None) for key in counts),
    )
    return Table(columns, rows, note if rows else "No agent or daemon has asked for anything yet")
