"""Daemons at work: what they are, running and pausing one, and what they have done."""

import itertools
import json
import time
from typing import TYPE_CHECKING, Any

from dwim import Column, Context, Count, Failed, Table, Text, capability
from dwim.services.capability import fence
from dwim.services.capability.context import USER
from dwim.services.capability.results import Daemons
from dwim.services.capability.slots import Period
from dwim.services.system import units

if TYPE_CHECKING:
    from dwim.services.daemons.daemon import Daemon, Filed

LONGEST_MESSAGE = 64_000
_known: "dict[str, Filed]" = {}
"""So that a live pane reads only the files that have changed."""


def on_a_daemon(verb: str, others: str) -> str:
    """The pattern of "/daemon_VERB NAME", "VERB the NAME daemon" and "VERB daemon NAME"."""
    said = rf"(?:{verb}|{others}) (?:the |my )?(?:daemon (?:called |named )?|(?=\S+ daemon\b))"
    return rf"(?:daemon_{verb} |{said})(?P<name>[\w.-]+)(?: daemon)?(?: now| again| for now)?"


def named(context: Context, said: str, own: bool = False) -> "tuple[str, Filed, Daemon]":
    """By its name, or by a start that only one has. Unless it must be the user's `own`, it may be a shipped one."""
    from dwim.services.daemons.daemon import load_daemons, load_shipped

    with fence.around(None):
        filed, said = load_daemons(context.staff.folders.config), said.lower().removeprefix("daemon:")
        alike = [name for name in filed if name.startswith(said.replace("_", "-"))]
        name = alike[0] if len(alike) == 1 and said not in filed and (own or said not in load_shipped()) else said
        if (found := filed.get(name) or load_shipped().get(name)) is None or (own and name not in filed):
            advice = f"Did you mean {' or '.join(alike[:5])}?" if alike else "/daemons lists them."
            raise Failed(
                "not_found", f"{said} is not enabled." if found else f"There is no daemon called {said}. {advice}"
            )
    if found.daemon is None:
        raise Failed("bad_config", found.problem)
    return name, found, found.daemon


@capability(
    "list my daemons",
    live=True,
    personal=True,
    opens=r"(?:(?:list|show)(?: me)?(?: my| the| all| all my)? )?daemons(?: pane)?|(?:what|which) daemons "
    r"(?:do i have|have i got)\??"
    r"|(?:how are|are) my daemons(?: doing| running| ok)?\??",
)
def daemons(context: Context) -> Daemons:
    """List the daemons, with each one's next run, last result and what waits."""
    from dwim.services.daemons import starting
    from dwim.services.daemons.daemon import load_daemons, load_shipped
    from dwim.services.daemons.service import after_a_logout
    from dwim.services.daemons.standing import Standing, Standings, is_held
    from dwim.services.system.zones import local_zone

    global _known
    folders, now, zone = context.staff.folders, context.now.timestamp(), local_zone(context.env)
    standings, _known = Standings(folders.state), load_daemons(folders.config, _known)
    stood, waiting, rows = standings.all(), context.oversight.approvals.waiting(), list[dict[str, Any]]()
    for name, filed in (_known | {name: each for name, each in load_shipped().items() if name not in _known}).items():
        daemon, standing = filed.daemon, stood.get(name, Standing())
        state = (
            "broken" if not daemon
            else "running" if not standing.result and is_held(standings.lock_of(name))
            else "off" if name not in _known or not daemon.runs_here
            else "paused" if standing.is_paused
            else "failing" if standing.failures
            else "on"
        )  # fmt: skip
        due = (
            daemon.schedule.next_run(standing, filed.written, now, zone)
            if daemon and state in ("on", "failing")
            else None
        )
        requests = [entry.number for entry in waiting if entry.principal == f"daemon:{name}"]
        about = daemon.description or daemon.name if daemon else ""
        rows.append(
            {
                "name": name,
                "state": state,
                "description": about,
                "schedule": daemon and daemon.schedule.in_words(),
                "autonomy": daemon and daemon.autonomy,
                "next": due,
                "last": standing.began or None,
                "result": filed.problem or standing.result,
                "waiting": requests,
                "path": str(filed.path),
                "when": "waits" if requests else units.until(due, now) if due and state == "on" else state,
                "shown": filed.problem or (standing.result if state != "off" else "") or about,
            }
        )
    is_needed = any(row["state"] in ("on", "failing") for row in rows)
    note = (
        after_a_logout(context)
        if is_needed
        else 'Say "enable the disk daemon", or "every night, trash logs older than 30 days"'
    )
    if is_needed and starting.running(folders.state) is None:
        note = "The background process is not running just now. Any start of dwim starts it"
    return Daemons((Column("name", "whole", ""), Column("when", "whole", ""), Column("shown", label="")), rows, note)


@capability("run the disk daemon now", changes=True, off_record=True, opens=on_a_daemon("run", "trigger|test"))
def daemon_run(context: Context, name: str) -> Table:
    """Have a daemon do one cycle now."""
    from dwim.services.daemons.cycle import run_cycle

    if context.principal not in (USER, f"daemon:{name}"):
        raise Failed("denied", "A daemon is run by the user, or by its schedule.", "denied", rule="user-only")
    name, _, daemon = named(context, name)
    record = run_cycle(context, name, daemon, is_by_hand=context.principal == USER)
    decided = record.decided or ["nothing to report"] * bool(daemon.reason and not record.done)
    stages = {"observed": record.observed, "decided": decided, "done": record.done or ["nothing to do"] * (not decided)}
    rows = [{"stage": stage, "text": text} for stage, texts in stages.items() for text in texts]
    waits = [e.number for e in context.oversight.approvals.waiting() if e.principal == f"daemon:{name}"]
    note = f"/review {waits[0]}, or dwim approve {waits[0]}, shows what it suggests" if waits else ""
    return Table((Column("stage", "whole", ""), Column("text", "prose", "")), rows, note)


@capability("pause the disk daemon", personal=True, opens=on_a_daemon("pause", "disable|suspend|(?:turn|switch) off"))
def daemon_pause(context: Context, name: str) -> Text:
    """Keep a daemon from running on this host, until it is enabled again."""
    from dwim.services.daemons.standing import Standings

    name = named(context, name, own=True)[0]
    Standings(context.staff.folders.state).set(name, is_paused=True)
    return Text(f"{name} is paused.", note=f'"resume the {name} daemon" takes it on')


@capability("/daemon_poke deploy", opens=r"daemon_poke (?P<name>\S+)(?: (?P<message>.+))?")
def daemon_poke(context: Context, name: str, message: str = "") -> Text:
    """Start a daemon whose schedule is a webhook, with a message for it to observe."""
    from dwim.services.daemons.standing import Standings
    from dwim.services.events.redact import redact

    name, _, daemon = named(context, name, own=True)
    if not daemon.schedule.webhook:
        raise Failed("not_found", f"The daemon {name} takes no webhook. Give it `schedule: webhook`.")
    if len(message) > LONGEST_MESSAGE:
        raise Failed("too_large", f"A webhook's message can have at most {LONGEST_MESSAGE:,} characters.")
    with fence.around(None):
        standings, text = Standings(context.staff.folders.state), redact(message, context.env)
        if not daemon.runs_here or standings.of(name).is_paused:
            raise Failed("unavailable", f"The daemon {name} is paused or off.", "unavailable")
        if not context.dry_run:
            standings.set(name, poked=time.time(), message=f"webhook\n{text}".encode(errors="replace").decode())
    return Text(f"{name} is due.")


@capability(
    "show the daemon log",
    personal=True,
    off_record=True,
    opens=r"daemon_log(?: (?P<name>\S+))?|(?:show(?: me)? )?(?:the |my )?daemons?'?s? log",
)
def daemon_log(context: Context, name: str = "", count: Count = 20) -> Table:
    """List what each cycle observed, decided and did, the latest first."""
    from dwim.services.daemons.cycle import Record
    from dwim.services.daemons.standing import Standings

    log, rows, name = context.oversight.log, [], name.lower()
    if name and not Standings(context.staff.folders.state).of(name).began:  # one that is removed still has a log
        name = named(context, name)[0]
    events = log.latest_first(context.pulse, f"daemon:{name}" if name else "cycle")
    for event in itertools.islice((event for event in events if event.kind == "cycle"), max(0, count)):
        try:
            record = Record(**json.loads(log.text_of(event)))
        except ValueError:
            record = Record(failure="(not kept)")
        text = record.result if record.result != Record().result else "; ".join([record.result, *record.observed])
        facts = {"time": event.time, "name": event.principal.partition(":")[2], "ok": "failure" not in event.facts}
        rows.append(facts | vars(record) | {"text": text})
    columns = (Column("time", "time", ""), Column("name", "whole", ""), Column("text", label=""))
    return Table(columns, rows, "" if rows else "No daemon has run yet" if not name else f"{name} has not run yet")


_THEY = r"(?:my |the |your |all (?:of )?my )?(?:background )?(?:agents?|daemons?)(?: and (?:my )?(?:agents|daemons))?"


@capability(
    "what did my agents do while I was asleep?",
    personal=True,
    off_record=True,
    opens=rf"activity|(?:what(?: did|'d| have| has| were)? {_THEY} (?:do|did|done|doing|been (?:doing|up to)|get up to)"
    r"|what(?: has|'s)? happened(?= while)|what did i miss)"
    r"(?: while i (?:was|were|'ve been|have been) (?:asleep|sleeping|away|out|gone|afk|off|at lunch)| while "
    r"i slept)?\??",
)
def activity(context: Context, period: Period | None = None) -> Table:
    """Sum up what agents, daemons and recipes did, suggested and ran into."""
    from dwim.services.events.activity import last_break, summed_up

    since, until = period or (last_break(context), None)
    rows = summed_up(context, since or 0, until)
    columns = (Column("time", "time", ""), Column("name", "whole", ""), Column("text", "prose", ""))
    span = units.since(since, context.now) * (not period) if since else ""
    return Table(columns, rows, span if rows else f"No agent or daemon did anything{span and f' {span}'}")
