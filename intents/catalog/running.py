"""Processes. psutil is imported where it is used, so that the registry loads quickly."""

import os
from collections import defaultdict
from typing import Annotated, Any, Literal

from dwim import Column, Context, Count, Failed, File, Offer, Plan, Table, Tree, capability
from dwim.intents.catalog.controlling import offer_by_name, service_offer
from dwim.intents.catalog.listing import joined
from dwim.services.capability.slots import Number, Person, Port, Program, choice, flag
from dwim.services.effects.effect import Signal
from dwim.services.files import search
from dwim.services.system import init, people, programs, units

TOP = 10

Measure = Annotated[Literal["cpu", "memory"], choice(memory="memory|ram|mem|rss", cpu="cpu|processor")]
Force = Annotated[bool, flag(r"force(?:fully|d)?|forcibly|with force|sigkill|hard|-9")]


@capability("what's using the most memory", live=True, never=r"\bvirtual memory\b|\bIPC\b")
def processes(
    context: Context,
    name: Program | None = None,
    pid: Number | None = None,
    user: Person | None = None,
    by: Measure = "cpu",
    top: Count | None = None,
) -> Table:
    """Show running processes, the busiest first.

    Use it to see which programs are running, or what is hogging the CPU or memory. Like ps and top.
    """
    from dwim.services.system import processes as system

    rows = [row for row in system.processes(sample_cpu=True) if pid in (None, row["pid"])]
    if user is not None:
        owner = user or people.user_name(os.getuid())
        rows = [row for row in rows if row["user"] == owner]
    if name:
        rows = [row for row in rows if system.resembles(row, name)]
    rows.sort(key=lambda row: (-row[by], -row["memory"]))
    shown = rows[: top or (len(rows) if name else TOP)]
    note = f"{len(shown)} of " * (len(shown) < len(rows)) + units.counted(len(rows), "process", "processes")
    *figures, command = system.COLUMNS
    columns = (*figures, Column("started", "time"), command) if name or pid else system.COLUMNS
    return Table(columns, shown, note if rows else "No such process is running")


@capability("show the process tree", live=True, shell="pstree -p")
def process_tree(context: Context) -> Tree:
    """Draw which process started which."""
    from dwim.services.system import processes as system

    rows = [row for row in system.processes() if not row["kernel"]]
    pids, children = {row["pid"] for row in rows}, defaultdict(list)
    for row in rows:
        children[row["parent"] if row["parent"] in pids - {row["pid"]} else None].append(row)

    def branches(parent: int | None) -> list[Tree]:
        return [Tree(f"{row['name']} {row['pid']}", branches(row["pid"]) or None) for row in children[parent]]

    return Tree(os.uname().nodename, branches(None), units.counted(len(rows), "process", "processes"))


@capability("stop whatever is on port 3000", changes=True, outside=True, never=r"\bjob %?\d\d?\b")
def stop_process(
    context: Context,
    name: Program | None = None,
    pid: Number | None = None,
    port: Port | None = None,
    force: Force = False,
) -> Plan | Offer:
    """Stop a process, by name, id or port.

    Use it to kill, terminate, end or force quit a running program.
    """
    from dwim.services.system import processes as system

    if not name and pid is None and port is None:
        raise Failed("needs_answer", "Which process? Give its name, its id or its port.", retryable=True)
    rows = [r for r in system.processes() if pid in (None, r["pid"]) and (not name or system.is_called(r, name))]
    signal = ["-KILL"] * force
    if port is not None:
        sockets = [row for row in system.listeners() if row["port"] == port]
        holders = {row["pid"] for row in sockets}
        if holders == {None} and not name and pid is None:
            words = ("fuser", "-k", *(signal or ["-TERM"]), f"{port}/{sockets[0]['protocol']}")
            return Offer(programs.as_root(context, *words), f"Stop another user's process on port {port}")
        rows = [row for row in rows if row["pid"] in holders]
    spared = system.lifeline() | {1}
    targets = [row for row in rows if row["pid"] not in spared]
    served = init.services_of(context, targets)
    mine = [r for r in targets if os.geteuid() in (0, r["uid"]) and (force or r["pid"] not in served)]
    if mine:
        return _stop(mine, force, len(targets) - len(mine))
    if served:
        first, *others = (service_offer(context, service, "stop") for service in dict.fromkeys(served.values()))
        return Offer(first.command, first.about, others)
    if name and pid is None and port is None and (offer := offer_by_name(context, name, "stop")):
        return offer
    if targets:
        command = programs.as_root(context, "kill", *signal, *(str(row["pid"]) for row in targets))
        return Offer(command, f"Stop {_what(targets)}, run by {targets[0]['user']}")
    cause = "dwim itself runs inside that process. Use kill if you mean it." if rows else "No such process is running."
    raise Failed("nothing_matched", cause, alternatives=("show running processes",))


def _stop(targets: list[dict[str, Any]], force: bool, left: int) -> Plan:
    effects = [Signal(r["pid"], _label(r), r["started"], "SIGKILL" if force else "SIGTERM") for r in targets]
    notes = [f"{left} more, of a service or another user, will be left running."] * bool(left)
    return Plan(f"{'Kill' if force else 'Stop'} {_what(targets)}", effects, notes)


def _what(targets: list[dict[str, Any]]) -> str:
    return str(targets[0]["name"]) if len(targets) == 1 else units.counted(len(targets), "process", "processes")


def _label(process: dict[str, Any]) -> str:
    """Enough to tell it from its namesakes, and short of where a password would be."""
    return " ".join([process["name"], *process["command"].split()[1:3]])[:60]


@capability("which files does {firefox} have open", shell="lsof[ -c {name}][ -p {pid}][ {file}]")
def open_files(
    context: Context, name: Program | None = None, pid: Number | None = None, file: File | None = None
) -> Table:
    """Show the files that a process has open, or who has a file open."""
    from dwim.services.system import processes as system

    holders = [r for r in system.processes() if pid in (None, r["pid"]) and (not name or system.resembles(r, name))]
    if not holders:
        raise Failed("nothing_matched", "No such process is running.", alternatives=("show running processes",))
    target = search.nearby(context, context.cwd / file).resolve() if file else None
    rows, hidden = system.held_files(context, holders, target)
    empty = f"Nothing has {context.show(target)} open" if target else "No file is open"
    unseen = f"only root can look into {units.counted(hidden, 'process', 'processes')}" * bool(hidden)
    columns = (Column("pid", "number"), Column("name"), Column("use"), Column("path", "path"))
    return Table(columns, rows, joined("" if rows else empty, unseen))
