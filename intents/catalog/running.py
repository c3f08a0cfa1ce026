"""Processes and ports. psutil is imported where it is used, so that the registry loads quickly."""

from typing import Annotated, Any, Literal

from dwim import Column, Context, Count, Failed, Plan, Table, capability
from dwim.services.capability.slots import Number, Person, Port, Program, choice, flag
from dwim.services.effects.effect import Signal
from dwim.services.system import units

TOP = 10
_SOCKETS = (Column("port", "number"), Column("protocol"), Column("address"), Column("pid", "number"), Column("command"))

Measure = Annotated[Literal["cpu", "memory"], choice(memory="memory|ram|mem|rss", cpu="cpu|processor")]
Force = Annotated[bool, flag(r"force(?:fully|d)?|forcibly|with force|sigkill|hard|-9")]


@capability(
    """what's using the most memory | show running processes | what is running | which process is hogging the cpu
    top 5 processes by memory | is {nginx} running | list the {python} processes | what's eating my ram
    show me the top cpu users | process list | what programs are open | find the pid of {postgres} | list all processes
    why is my machine so slow | what's burning cpu | how much memory is {firefox} using | is {redis} still up
    which apps take the most ram | any {node} processes alive | memory hogs | processes owned by root
    what's process 4242 | check whether {sshd} is running | what is slowing things down | heaviest processes by cpu
    pid of {dockerd} | is {node} still alive | how many {chrome} instances are running | task manager view""",
    words="""daemon die going if biggest largest procs tasks consuming hungry usage sorted active instances id chew
    pegging maxing fans""",
    live=True,
)
def processes(
    context: Context,
    name: Program | None = None,
    pid: Number | None = None,
    user: Person | None = None,
    by: Measure = "cpu",
    top: Count | None = None,
) -> Table:
    """Show running processes, the busiest first."""
    import psutil

    from dwim.services.system import processes as system

    rows = [row for row in system.processes(sample_cpu=True) if pid in (None, row["pid"])]
    if user is not None:
        rows = [row for row in rows if row["user"] == (user or psutil.Process().username())]
    if name:
        rows = [row for row in rows if system.is_called(row, name) or name.lower() in row["name"].lower()]
    rows.sort(key=lambda row: (-row[by], -row["memory"]))
    shown = rows[: top or (len(rows) if name else TOP)]
    note = f"{len(shown)} of " * (len(shown) < len(rows)) + units.counted(len(rows), "process", "processes")
    columns = (Column("pid", "number"), Column("user"), Column("cpu", "number", "cpu %"), Column("memory", "size"))
    return Table((*columns, Column("command")), shown, note if rows else "No such process is running")


@capability(
    """who is on port 8080 | what's using port 3000 | which process holds port 5432 | is port 80 in use
    what is listening on 8000 | is anything running on port 9090 | who has port 22 open | is port 443 free
    check port 6379 | why is port 5000 taken | find the process bound to port 4000 | what's on :8888 | port 3306
    something is blocking port 8081, what is it | which program owns port 53 | who's hogging 3001
    is 5432 taken | is 5173 free | what's bound to 9090 | who is squatting on 8888""",
    words="tcp udp if pid app service server busy occupied available grabbed sitting already address serving",
)
def port(context: Context, port: Port) -> Table:
    """Show which process holds a port."""
    from dwim.services.system.processes import listeners

    rows = [row for row in listeners() if row["port"] == port]
    return Table(_SOCKETS, rows, "" if rows else f"Nothing is listening on port {port}")


@capability(
    """which ports are open | list listening ports | show all open ports | what is listening | ports in use
    what services are listening on this machine | show me the listening sockets | what servers are running locally
    which ports are taken | what am i exposing to the network | open ports and their processes | list the listeners""",
    words="tcp udp bound busy occupied accepting connections programs used",
    live=True,
)
def ports(context: Context) -> Table:
    """List the ports that something is listening on."""
    from dwim.services.system.processes import listeners

    rows = listeners()
    return Table(_SOCKETS, rows, "" if rows else "Nothing is listening")


@capability(
    """stop whatever is on port 3000 | kill {firefox} | stop process 4242 | terminate the {node} process | quit {slack}
    kill the process on port 8080 | force kill {chrome} | end pid 977 | shut down the server on port 5000
    close {spotify} | free up port 8000 | kill all the {python} processes | stop {jupyter} | kill process 1234
    please stop the {gunicorn} server | force quit {zoom} | kill what's listening on 9000 | stop the process
    kill the thing using port 4000 | {vlc} is frozen, kill it | shut {ollama} down | nuke the {java} process
    send sigterm to {gunicorn} | take down the dev server on 5173 | murder {chrome}""",
    words="job thing running holding hogging program app send instances off id stuck hung halt whoever release",
    changes=True,
)
def stop_process(
    context: Context,
    name: Program | None = None,
    pid: Number | None = None,
    port: Port | None = None,
    force: Force = False,
) -> Plan:
    """Stop a process, by name, id or port."""
    from dwim.services.system import processes as system

    if name is None and pid is None and port is None:
        raise Failed("needs_answer", "Which process? Give its name, its id or its port.", retryable=True)
    rows = [
        row for row in system.processes() if pid in (None, row["pid"]) and (not name or system.is_called(row, name))
    ]
    if port is not None:
        holders = {row["pid"] for row in system.listeners() if row["port"] == port}
        if holders == {None}:
            message = f"Port {port} is held by another user's process. Try: sudo fuser -k {port}/tcp"
            raise Failed("permission_denied", message, "system")
        rows = [row for row in rows if row["pid"] in holders]
    spared = system.lifeline() | {1}
    targets = [row for row in rows if row["pid"] not in spared]
    if not targets:
        cause = (
            "dwim itself runs inside that process. Use kill if you mean it." if rows else "No such process is running."
        )
        raise Failed("nothing_matched", cause, alternatives=("show running processes",))
    effects = [Signal(r["pid"], _label(r), r["started"], "SIGKILL" if force else "SIGTERM") for r in targets]
    what = targets[0]["name"] if len(targets) == 1 else units.counted(len(targets), "process", "processes")
    return Plan(f"{'Kill' if force else 'Stop'} {what}", effects)


def _label(process: dict[str, Any]) -> str:
    """Enough to tell it from its namesakes, and short of where a password would be."""
    return " ".join([process["name"], *process["command"].split()[1:3]])[:60]
