"""Questions about daemons: what one is, when it runs, and what they have done."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from dwim import Column, Context, Count, Failed, Table, Text, capability
from dwim.intents.catalog.daemons import WORDS, Ours, filed_as, listed
from dwim.services.capability.slots import Period
from dwim.services.system import units

_COLUMNS = (Column("time", "time", ""), Column("name", "whole", ""), Column("text", label=""))
_A_LATE_MORNING = 2 * 3600
_DURING = (
    r"(?P<during>today|yesterday|tonight|last night|overnight|(?:this|last) (?:morning|afternoon|evening|week|month)"
    r"|(?:over the|this|last) weekend|(?:in|over) the (?:last|past) (?:\d{1,3} )?(?:hour|day|week)s?)"
)
_AWAY = r"while i (?:(?:was|were|'ve been|have been) (?:asleep|sleeping|away|out|gone|afk|off|at lunch)|slept)"
_THEY = r"(?:my |the |your |all (?:of )?my )?(?:background )?(?:agents?|daemons?)(?: and (?:my )?(?:agents|daemons))?"
_ONE = rf"(?:the |my )?(?P<name>{WORDS}(?: daemon)?)"
_DONE = r"(?:do|did|done|doing|been (?:doing|up to)|get up to|find|found|say|report)"


@capability(
    "show the disk daemon",
    personal=True,
    opens=r"(?:daemon_show (?=\S+$)|(?:show(?: me)?|view|describe|print|display|what is|what's(?: in)?|what does"
    rf"|tell me about) (?:the |my )?(?=.+ daemon\b))(?P<name>{WORDS}(?: daemon)?)"
    r"(?:(?:'s)? (?:file|config|yaml|definition|settings)| do)?\??",
)
def daemon_show(context: Context, name: Ours) -> Text:
    """Show a daemon's file."""
    filed = filed_as(context, _asked_of(context, name))[1]
    return Text(filed.path.read_text(errors="replace").rstrip(), note=filed.problem or context.show(filed.path))


@capability(
    "when does the disk daemon run next?",
    personal=True,
    opens=r"(?:daemon_status |(?=.*\b(?:daemon|run)\b)(?:(?:when|what time|how often)(?: does| will| did| is| was|'s)"
    r"|(?=.* daemon\b)(?:is|how is|how's|(?:what(?: is|'s) the |show(?: me)? the )?status of))"
    rf"(?: the (?:next|last) run of)? ){_ONE}(?:(?:'s)? (?:next |last |going to |due to )?run(?: next| last| again)?"
    r"| due| scheduled| (?:still )?(?:on|running|paused|enabled|active|working|ok|doing))?\??",
)
def daemon_status(context: Context, name: Ours) -> Text:
    """Say whether a daemon is on, when it runs next, and how its last run went."""
    name = _asked_of(context, name)
    row = next(row for row in listed(context) if row["name"] == name)
    due = f" Next: {units.until(row['next'], context.now.timestamp())}." if row["next"] else ""
    last = (
        f"It last ran {units.age(row['last'], context.now)}: {row['result']}" if row["last"] else "It has not run yet."
    )
    return Text(f"{name} is {row['state']}. Its schedule: {row['schedule']}.{due}\n{last}", row)


@capability(
    "did any daemon fail?",
    personal=True,
    off_record=True,
    opens=r"(?:daemon_failures|(?:(?:did|have|has|are|is) (?:any(?: of)?(?: my| the)?|my|an?|one of my)"
    r"|(?:which|what)(?: of my)?|any) daemons? (?:have |has |are )?(?:fail(?:ed|ing|ures)?|crash(?:ed)?|go(?:ne)? wrong"
    rf"|errors?)|(?:any|show(?: me)?|list) (?:my |the )?(?:fail(?:ed|ing) daemons|daemon failures))"
    rf"(?: {_DURING}| {_AWAY})?\??",
)
def daemon_failures(context: Context, during: str = "") -> Table:
    """List the cycles that failed, the latest first."""
    rows = [*itertools.islice((row for row in _cycles(context, "", during or "in the last week") if not row["ok"]), 20)]
    none = f'No daemon has failed {during or "in the last week"}. For the system\'s, ask "which services have failed"'
    return Table(_COLUMNS, rows, "" if rows else none)


@capability(
    "show the daemon log",
    personal=True,
    off_record=True,
    opens=r"(?:show(?: me)? )?(?:the |my )?daemons?'?s? logs?|daemon_log"
    rf"|(?:daemon_log |(?P<what>what (?:did|has) (?=.* daemon ))|(?P<did>(?:did|has) )|(?P<why>why did (?=.* daemon ))"
    r"|(?P<of>(?:show(?: me)? )?(?:the )?(?:logs?|history) (?:of|for) )(?=.* daemon)"
    r"|(?:show(?: me)? )?(?=.* daemon(?:'s)? [lh]))"
    rf"{_ONE}(?(what) {_DONE}|(?(did) (?:run|fail|failed|work|succeed)(?: ok| yet)?"
    r"|(?(why) fail|(?:(?:'s)? (?:logs?|history))?)))"
    rf"(?: {_DURING}| {_AWAY})?\??",
)
def daemon_log(context: Context, name: Ours = "", count: Count = 20, during: str = "") -> Table:
    """List what each cycle observed, decided and did, the latest first."""
    from dwim.services.daemons.standing import Standings

    name = name.lower()
    if name and not Standings(context.staff.folders.state).of(name).began:  # one that is removed still has a log
        name = _asked_of(context, name)
    rows = [*itertools.islice(_cycles(context, name, during), max(0, count))]
    if during:
        return Table(_COLUMNS, rows, "" if rows else f"{f'{name} did not run' if name else 'No daemon ran'} {during}")
    return Table(_COLUMNS, rows, "" if rows else "No daemon has run yet" if not name else f"{name} has not run yet")


@capability(
    "what did my agents do while I was asleep?",
    personal=True,
    off_record=True,
    opens=rf"activity|(?:(?:what(?: did|'d| have| has| were)? {_THEY} {_DONE}|what did i miss"
    rf"|(?:did|have) (?:any(?: of)? )?{_THEY} (?:run|do anything|done anything|find anything))"
    r"|(?:what(?: has|'s)? (?:happened|ran)"
    r"|(?:did |has )?anything (?:new |interesting |important )?(?:happen(?:ed)?|run))"
    r"(?= (?:while|overnight|last night))|(?:(?:show|give) me )?(?:the |my |an? )?(?=(?:overnight|last night's) \w))"
    rf"(?: ?{_DURING}(?:(?:'s)? (?:report|summary|activity|digest|recap))?| {_AWAY})?\??",
)
def activity(context: Context, period: Period | None = None, during: str = "") -> Table:
    """Sum up what agents, daemons and recipes did, suggested and ran into."""
    from dwim.services.events.activity import last_break, summed_up

    since, until = period or (_span(context, during) if during else (last_break(context), None))
    rows = summed_up(context, since or 0, until)
    columns = (Column("time", "time", ""), Column("name", "whole", ""), Column("text", "prose", ""))
    span = during or (units.since(since, context.now) * (not period) if since else "")
    return Table(columns, rows, span if rows else f"No agent or daemon did anything{span and f' {span}'}")


def _asked_of(context: Context, said: str) -> str:
    """The user's own disk-usage, sooner than the disk that comes with dwim and is off."""
    try:
        return filed_as(context, said, own=True)[0]
    except Failed:
        return filed_as(context, said)[0]


def _span(context: Context, during: str) -> tuple[float, float | None]:
    from dwim.intents.slots.periods import interval, shifted

    if not re.fullmatch(_DURING, said := during.lower()):
        raise Failed("bad_argument", f'I did not understand "{during}". Say today, last night or in the last 3 days.')
    if recent := re.fullmatch(r"\w+ the (?:last|past) (.+)", said):
        return shifted(recent[1], context.now).timestamp(), None
    start, end = interval(said, context.now)
    return start.timestamp(), end.timestamp() + _A_LATE_MORNING * said.endswith(("last night", "overnight"))


def _cycles(context: Context, name: str, during: str) -> Iterator[dict[str, Any]]:
    from dwim.services.daemons.cycle import Record

    log, (since, until) = context.oversight.log, _span(context, during) if during else (0, None)
    for event in log.latest_first(context.pulse, f"daemon:{name}" if name else "cycle", since=since):
        if event.kind != "cycle" or (until and event.time >= until):
            continue
        try:
            record = Record(**json.loads(log.text_of(event)))
        except ValueError:
            record = Record(failure="(not kept)")
        text = record.result if record.result != Record().result else "; ".join([record.result, *record.observed])
        facts = {"time": event.time, "name": event.principal.partition(":")[2], "ok": "failure" not in event.facts}
        yield facts | vars(record) | {"text": text}
