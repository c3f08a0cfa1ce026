"""The log: what was refused and why, what happened, and whether the log is whole."""

import itertools
from datetime import datetime
from typing import Annotated

from dwim import Column, Context, Count, Failed, Table, Text, capability
from dwim.services.capability.context import USER
from dwim.services.capability.slots import Period, asking
from dwim.services.system import units

_LOOKING_BACK = ("why_blocked", "audit", "audit_verify", "sessions", "replay", "approvals")
"""Looking at the log is in the log too, but is not what anyone looks for."""


@capability("why was that blocked", personal=True, words="why not")
def why_blocked(context: Context) -> Table | Text:
    """Say what the policy last refused or asked about, and by which rule."""
    from dwim.services.events.telling import refusals

    if (found := next(refusals(context.oversight.log, context.pulse), None)) is None:
        return Text("The policy has refused nothing.")
    verb = "was denied" if found["decision"] == "deny" else "had to ask"
    lines = {
        "who": f"{found['principal']} {verb}, {units.age(found['time'], context.now)}",
        "what": found["what"][:1000],
        "why": found["reason"],
        "rule": found["rule"] + _ABOUT_RULES.get(found["rule"], ""),
    }
    rows = [{"about": about, "value": value} for about, value in lines.items() if value]
    return Table((Column("about", "whole", ""), Column("value", "prose", "")), rows)


_ABOUT_RULES = {
    **dict.fromkeys(("changes", "network"), ": the default, which a rule in policy.yaml can change"),
    **dict.fromkeys(("own-files", "user-only", "runs-as-you"), ": built in, and no rule changes it"),
    "secrets": ": built in; `not_secret` in policy.yaml names files that only look like one",
}


@capability("show the audit log", personal=True)
def audit(context: Context, period: Period | None = None, count: Count = 50) -> Table:
    """List what was asked, decided and changed, the latest first."""
    from dwim.services.events.telling import told

    log, (since, until) = context.oversight.log, period or (None, None)
    events = (e for e in log.latest_first(context.pulse, since=since or 0) if until is None or e.time < until)
    rows = list(itertools.islice(told(log, (e for e in events if e.facts.get("intent") not in _LOOKING_BACK)), count))
    columns = (Column("time", "time", ""), Column("principal", label=""), Column("what", label=""))
    return Table(columns, rows, "" if rows else "Nothing is in the log for that time")


@capability("verify the audit log", personal=True)
def audit_verify(context: Context) -> Text:
    """Check that no line of the log was edited, dropped or reordered, and that it was not cut short."""
    log = context.oversight.log
    found = log.verify(context.pulse)
    if found.fault:
        advice = f"To start a new log, move events.jsonl and events.head out of {context.show(log.path.parent)}."
        raise Failed("broken_log", f"The audit log is not whole. {found.fault} {advice}", "conflict")
    text = f"The audit log is whole: {units.counted(found.lines, 'event')}."
    return Text(text, {"events": found.lines, "head": found.head}, f"Its last hash is {found.head}" * bool(found.head))


@capability("list my earlier dwim sessions", personal=True)
def sessions(context: Context, count: Count = 20, shells_only: bool = False) -> Table:
    """List dwim's sessions, the latest first."""
    from dwim.services.events import telling

    rows = telling.sessions(context.oversight.log, context.pulse, count, _LOOKING_BACK, shells_only)
    columns = (
        Column("session", "whole"),
        Column("time", "time", ""),
        Column("principal", label="who"),
        Column("last line"),
    )
    return Table(columns, rows, '"replay session ID" shows one' if rows else "No sessions yet")


@capability("replay my last session", personal=True)
def replay(context: Context, session: Annotated[str, asking("Which session?", "word")] = "") -> Text:
    """Show a past session from its log. Nothing is run."""
    from dwim.services.events import telling

    log = context.oversight.log
    latest = telling.sessions(log, context.pulse, 2, _LOOKING_BACK)
    earlier = (row["session"] for row in latest if row["session"] != context.session)
    session = session.lower() or next(earlier, "")
    if not (events := session and telling.session_called(log, context.pulse, session)):
        raise Failed(
            "not_found",
            f"The log has no {f'session {session}' if session else 'earlier session'}. /sessions lists them.",
        )
    rows, lines = list(telling.told(log, iter(events))), []
    for row in rows:
        who = f"{row['principal']} " * (row["principal"] != USER)
        start = f"{datetime.fromtimestamp(row['time']):%H:%M}  " if row["kind"] == "request" else " " * 9
        lines.append(start + f"{who}{row['what']}".replace("\n", "\n" + " " * 9))
    note = (
        f"Session {events[0].session}, {datetime.fromtimestamp(events[0].time):%-d %b %Y}. Nothing was "
        f"run, and output is not in the log"
    )
    return Text("\n".join(lines), rows, note)
