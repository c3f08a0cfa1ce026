"""Daemons at work: what they are, and running, pausing and editing them."""

import difflib
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated, Any

from dwim import Column, Context, Failed, Plan, Table, Text, Trash, capability
from dwim.services.capability import fence
from dwim.services.capability.context import USER
from dwim.services.capability.results import Daemons, Launch
from dwim.services.capability.slots import Slot
from dwim.services.system import units

if TYPE_CHECKING:
    from dwim.intents.surroundings import Surroundings
    from dwim.services.daemons.daemon import Daemon, Filed

LONGEST_MESSAGE, _MOST_NAMED = 64_000, 8
_known: "dict[str, Filed]" = {}
"""So that a live pane reads only the files that have changed."""


_SYNONYMS = {
    "run": "kick off|fire(?: off)?(?! up)|re-?run|execute",
    "pause": "snooze|mute|silence|deactivate",
    "enable": r"re-?enable|reactivate|(?:turn|switch) back on|wake(?: up)?",
}
_AROUND_THE_NAME = {"run": ("kick", "off"), "pause": ("turn|switch", "off"), "enable": ("turn|switch", "(?:back )?on")}
_OF_SERVICES_TOO = r"(?:start|stop|kill|halt|shut|enable|disable|activate|deactivate|turn|switch)\b"
_OF_THE_SYSTEM = (
    r"(?:ssh|docker|cron|cups|bluetooth|nginx|apache|postgres|mysql|redis|avahi|ntp|syslog|http|smb|container|telnet"
    r"|gradle|nix|system|tailscale|libvirt)d?"
)
WORDS = r"(?!(?:the|my|an?|all|any|every|each|this|that|which|of) )[\w.-]+(?: (?!daemon\b)[\w.-]+){0,3}?"
ALL = r"(?:all(?: of)?(?: my| the)?|my) daemons|every daemon"


def on_a_daemon(verb: str, others: str) -> str:
    """The pattern of "/daemon_VERB NAME", "VERB the NAME daemon" and "VERB daemon NAME".

    After a verb that is also said of the system's services, the name keeps its "daemon", for `Name` to judge.
    """
    verbs = "|".join(filter(None, (verb, others, _SYNONYMS.get(verb))))
    if verb in _AROUND_THE_NAME:
        verbs += "|(?:{})(?= .+ daemon {}\\b)".format(*_AROUND_THE_NAME[verb])
    shared = rf"(?={_OF_SERVICES_TOO}.*(?<! the)(?<! my) daemon(?: (?:back|on|off|now|again|for|please)\b|$))"
    return (
        rf"(?!(?!pause|resume).* the {_OF_THE_SYSTEM} daemon)(?P<shared>{shared})?"
        rf"(?:daemon_{verb} |(?:{verbs}) (?:the |my )?(?:daemon (?:called |named )?|(?=.+ daemon\b)))"
        rf"(?P<name>{WORDS}(?(shared) daemon))(?: daemon)?(?: (?:back )?on| off)?(?: (?:right |for )?now| again)?"
    )


def _meant(said: str, names: Collection[str]) -> tuple[str, list[str]]:
    """The name that is meant, or the words as a name; and the names that it may be a slip for."""
    said = re.sub(r"^daemon:| daemon$", "", said.lower())
    spelt = re.sub(r"[ _]", "-", said)
    if same := [name for name in names if name == said] or [n for n in names if _bare(n) == _bare(said)]:
        return same[0], []
    alike = [name for name in names if name.startswith(spelt) or f"-{spelt}-" in f"-{name}-"]
    return alike[0] if len(alike) == 1 else spelt, alike or difflib.get_close_matches(spelt, names, 3, 0.75)


def _bare(name: str) -> str:
    return re.sub(r"[ _-]", "", name)


def is_ours(said: str, read: object, around: "Surroundings") -> bool:
    """Whether it names one of dwim's daemons; or nearly does, if it is called a daemon."""
    from dwim.services.config.folders import Folders
    from dwim.services.daemons.daemon import load_shipped
    from dwim.services.daemons.starting import files_in

    names = [*load_shipped(), *(path.stem.lower() for path in files_in(Folders.of(around.env).config))]
    name, alike = _meant(said, names)
    if alike and around.can_run(said.split()[0].lower()) and len(said.split()) == 2:  # git's own, not git-fetch
        return False
    return bool(name in names or alike) if said.lower().endswith(" daemon") else name in names and not alike


def _is_no_service(said: str, read: object, around: "Surroundings") -> bool:
    return not said.lower().endswith(" daemon") or is_ours(said, read, around)


Name = Annotated[str, Slot("given", accepts=_is_no_service)]
Ours = Annotated[str, Slot("given", accepts=is_ours)]


def named(context: Context, said: str, own: bool = False) -> "tuple[str, Filed, Daemon]":
    name, found = filed_as(context, said, own)
    if found.daemon is None:
        raise Failed("bad_config", found.problem)
    return name, found, found.daemon


def filed_as(context: Context, said: str, own: bool = False) -> "tuple[str, Filed]":
    """By its name, or by a start or a word that only one has. Unless it must be the user's `own`, it may be shipped."""
    from dwim.services.daemons.daemon import load_daemons, load_shipped

    with fence.around(None):
        filed = load_daemons(context.staff.folders.config)
        every = load_shipped() | filed
    name, alike = _meant(said, filed)
    if name not in filed or (alike and not own):
        other, similar = _meant(said, every)
        name, alike = (name, alike) if name in filed and other not in every else (other, similar)
    if name in (filed if own else every):
        return name, every[name]
    advice = f"Did you mean {' or '.join(alike[:5])}?" if alike else "/daemons lists them."
    raise Failed(
        "not_found", f"{name} is not enabled." if name in every else f"There is no daemon called {name}. {advice}"
    )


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
    from dwim.services.daemons.service import after_a_logout

    rows = listed(context)
    is_needed = any(row["state"] in ("on", "failing") for row in rows)
    note = (
        after_a_logout(context)
        if is_needed
        else 'Say "enable the disk daemon", or "every night, trash logs older than 30 days"'
    )
    if is_needed and starting.running(context.staff.folders.state) is None:
        note = "The background process is not running just now. Any start of dwim starts it"
    return Daemons((Column("name", "whole", ""), Column("when", "whole", ""), Column("shown", label="")), rows, note)


def listed(context: Context) -> list[dict[str, Any]]:
    """Each daemon as it stands, the shipped ones too."""
    from dwim.services.daemons.daemon import load_daemons, load_shipped
    from dwim.services.daemons.listing import as_it_stands
    from dwim.services.daemons.standing import Standing, Standings, is_held
    from dwim.services.system.zones import local_zone

    global _known
    folders, now, zone = context.staff.folders, context.now.timestamp(), local_zone(context.env)
    standings, _known = Standings(folders.state), load_daemons(folders.config, _known)
    stood, waiting, rows = standings.all(), context.oversight.requests.waiting(), list[dict[str, Any]]()
    for name, filed in (_known | {name: each for name, each in load_shipped().items() if name not in _known}).items():
        filed, standing = as_it_stands(context, name, filed, stood.get(name, Standing()))
        daemon = filed.daemon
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
    return rows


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


@capability(
    "pause the disk daemon",
    personal=True,
    opens=on_a_daemon("pause", "disable|suspend|(?:turn|switch) off|stop|kill|halt|shut (?:down|off)"),
)
def daemon_pause(context: Context, name: Name) -> Text:
    """Keep a daemon from running on this host, until it is enabled again."""
    from dwim.services.daemons.standing import Standings

    name = named(context, name, own=True)[0]
    if not context.dry_run:
        Standings(context.staff.folders.state).set(name, is_paused=True)
    return Text(f"{name} is paused.", note=f'"resume the {name} daemon" starts it again')


@capability(
    "pause all daemons",
    personal=True,
    opens=rf"daemon_pause_all|(?:(?:pause|disable|suspend|stop|kill|halt|(?:turn|switch) off) (?:{ALL})"
    rf"|(?:turn|switch) (?:{ALL}) off)(?: (?:for )?now)?",
)
def daemon_pause_all(context: Context) -> Text:
    """Keep all daemons from running on this host."""
    names = _set_all(context, is_paused=True)
    return Text(f"Paused {names}.", note='"resume all daemons" takes them on') if names else Text("No daemon is on.")


@capability(
    "resume all daemons",
    personal=True,
    opens=rf"daemon_resume_all|(?:(?:resume|unpause|(?:re-?)?enable|start|(?:turn|switch)(?: back)? on) (?:{ALL})"
    rf"|(?:turn|switch) (?:{ALL})(?: back)? on)(?: again)?",
)
def daemon_resume_all(context: Context) -> Text:
    """Take on all daemons that are paused."""
    names = _set_all(context, is_paused=False, resumed=context.now.timestamp())
    return Text(f"Resumed {names}." if names else "No daemon is paused.")


def _set_all(context: Context, is_paused: bool, **more: float) -> str:
    """The names of those that were otherwise."""
    from dwim.services.daemons.daemon import load_daemons
    from dwim.services.daemons.standing import Standings

    standings = Standings(context.staff.folders.state)
    names = [name for name in load_daemons(context.staff.folders.config) if standings.of(name).is_paused != is_paused]
    for name in () if context.dry_run else names:
        standings.set(name, is_paused=is_paused, **more)
    return ", ".join(names) if len(names) <= _MOST_NAMED else units.counted(len(names), "daemon")


@capability(
    "remove all daemons",
    changes=True,
    personal=True,
    opens=rf"daemon_remove_all|(?:remove|delete|trash|drop|get rid of) (?:{ALL})",
)
def daemon_remove_all(context: Context) -> Plan:
    """Take all daemons' files away."""
    from dwim.services.daemons.starting import files_in

    if not (paths := [*files_in(context.staff.folders.config)]):
        raise Failed("nothing_matched", "You have no daemons.")
    return Plan(f"Remove {units.counted(len(paths), 'daemon')}", [*map(Trash, paths)])


@capability("edit the disk daemon", personal=True, opens=on_a_daemon("edit", "open|change|modify|tweak"))
def daemon_edit(context: Context, name: str) -> Launch:
    """Open a daemon's file in your editor."""
    from dwim.services.system import editors

    return editors.editing(context, filed_as(context, name, own=True)[1].path, None)


@capability("/daemon_poke deploy", opens=r"daemon_poke (?P<name>\S+)(?: (?P<message>.+))?", leaves_traces=True)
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
        text = text.encode(errors="replace").decode()
        if not (context.dry_run or standings.add_message(name, "webhook", text, 10 * LONGEST_MESSAGE)):
            raise Failed("rate_limited", f"{name} has too many messages to catch up on. Try later.", "denied", True)
    return Text(f"{name} is due.")
