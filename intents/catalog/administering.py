"""System services, their logs, scheduled jobs and the power switch."""

import difflib
import socket
from datetime import datetime
from typing import Annotated, Literal

from dwim import Column, Context, Count, Failed, Offer, Table, Text, capability
from dwim.intents.catalog.controlling import container_called, offer_by_name
from dwim.intents.catalog.daemons import listed
from dwim.services.capability.context import USER
from dwim.services.capability.slots import Period, asking, choice, flag
from dwim.services.system import engines, init, schedules, system_log

LINES = 50

Service = Annotated[str, asking("Which service?", "word")]
State = Annotated[Literal["running", "failed"], choice(running="running|active", failed="failed|failing|crashed")]
Action = Annotated[
    Literal["restart", "start", "stop", "reload", "enable", "disable"],
    choice(restart="restart|bounce|relaunch|start again", start="start(?! .*(?:boot|startup))",
           stop="stop(?! .*(?:boot|startup))", reload="reload", enable="enable", disable="disable"),
]  # fmt: skip
Power = Annotated[
    Literal["reboot", "shutdown", "suspend"],
    choice(reboot="reboot|restart", shutdown="shutdown|shut down|power off|poweroff|halt", suspend="suspend|sleep"),
]
Errors = Annotated[bool, flag("errors?|failures")]


@capability("which services are running", live=True)
def services(context: Context, name: Service | None = None, state: State = "running") -> Table:
    """List the system's services, or show how one is doing.

    Use it for the status of a systemd unit, such as whether nginx or ssh is running.
    """
    if name:
        found = init.find(context, name)
        if found is None:
            raise _unknown(context, name)
        rows = [init.status(context, found)]
    else:
        rows = [row for row in init.statuses(context) if row["state"] == state]
    keys = [key for key in ("name", "state", "boot", "pid", "about") if any(row.get(key) for row in rows)]
    empty = "No service is running" if state == "running" else "No service has failed"
    return Table([Column(key, label="at boot" if key == "boot" else None) for key in keys], rows, "" if rows else empty)


@capability("restart the {nginx} service")
def service(context: Context, name: Service, action: Action = "restart") -> Offer:
    """Start, stop, restart, reload, enable or disable a system service."""
    offer = offer_by_name(context, name, action)
    if offer is None:
        raise _unknown(context, name)
    return offer


def _unknown(context: Context, name: str) -> Failed:
    close = " or ".join(difflib.get_close_matches(name, [known.name for known in init.known(context)], 2, 0.7))
    advice = f"Did you mean {close}?" if close else "Check the name."
    return Failed("not_found", f"There is no service called {name}. {advice}", alternatives=("list the services",))


@capability("show the {nginx} logs from today")
def logs(
    context: Context,
    name: Service | None = None,
    period: Period | None = None,
    count: Count | None = None,
    errors: Errors = False,
) -> Text:
    """Show the end of the system's log, or of a service's.

    Use it for the journal or syslog, such as nginx's recent errors. Like journalctl.
    """
    most = max(1, count or LINES)
    wanted = system_log.Query(name or "", *(period or (None, None)), most, errors)
    try:
        entries, source = system_log.read(context, wanted)
    except Failed as error:
        missing = name and error.failure.code == "not_found" and not period and not errors
        if missing and (container := container_called(context, name or "")):
            return Text(engines.log(context, container, most), note=f"from the container {container.name}")
        raise
    lines = [
        (f"{datetime.fromtimestamp(entry.time):%b %d %H:%M:%S}  " if entry.time else "")
        + f"{entry.source}: " * bool(entry.source)
        + entry.message
        for entry in entries
    ]
    note = f"the last {most} from {source}" if len(entries) == most else f"from {source}"
    data = [entry._asdict() for entry in entries]
    return Text("\n".join(lines), data, note if entries else f"No such entries in {source}")


@capability("list my cron jobs")
def scheduled(context: Context) -> Table:
    """List cron jobs and timers."""
    mine = listed(context) if context.principal == USER else []  # daemons are personal
    own = (row for row in mine if row["state"] in ("on", "failing", "running"))
    rows = [{"when": row["schedule"], "command": row["name"], "from": "your daemons"} for row in own]
    rows += schedules.jobs(context)
    return Table((Column("when"), Column("command"), Column("from")), rows, "" if rows else "Nothing is scheduled")


@capability(
    "please reboot this machine", never=r"\b(?:cancel|abort|postpone|call off)\b|\b(?:dev|web|development) server\b"
)
def power(context: Context, action: Power = "reboot") -> Offer:
    """Reboot, shut down or suspend this machine."""
    verb = "Shut down" if action == "shutdown" else action.capitalize()
    note = "You are connected to it over SSH." * ("SSH_CONNECTION" in context.env)
    return Offer(init.power_command(context, action), f"{verb} {socket.gethostname()}", note=note)
