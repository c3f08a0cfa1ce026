"""Why the machine is slow."""

import os
from typing import Any

from dwim import Context, Failed, Table, capability
from dwim.services.system import units

_THE_MACHINE = (
    r"(?:(?:this|the|my|our) )?(?:server|machine|box|computer|laptop|pc|mac|system|host|vm|vps|everything|things)"
)
_SO = r"(?:(?:so|this|that|very|really|super|kind of|a bit|being|running|feeling|getting|all|such) )*"
_SLOW = r"(?:slow(?:ly)?|sluggish|laggy|lagging|crawling|unresponsive|overloaded|struggling|bogged down|freezing)"
_WHEN = r"(?: (?:today|now|right now|lately|suddenly|again|all of a sudden|at the moment|this morning))?"
_BUSY, _FULL, _WAITING, _SWAPPING_BYTES, _BUSIEST = 0.85, 0.9, 0.15, 1 << 20, 4


@capability(
    "why is this server slow",
    opens=rf"(?:(?:(?:(?:find out|figure out|check|see|tell me) )?why(?:'?s| is| are| does)? (?:it|{_THE_MACHINE})"
    rf"|{_THE_MACHINE})(?: is|'s| are| feels?| seems| runs?| has (?:become|got(?:ten)?))? "
    rf"{_SO}{_SLOW}{_WHEN}(?:,? why)?"
    rf"|what(?:'?s| is) (?:slowing (?:down (?:it|{_THE_MACHINE})|(?:it|{_THE_MACHINE}) down)"
    rf"|making (?:it|{_THE_MACHINE}) {_SO}{_SLOW}|the bottleneck(?: here)?){_WHEN})\W*",
)
def slowness(context: Context) -> Table:
    """Say what this machine is short of (processor time, memory, a disk's speed or its space), and who is using it.

    Use it when the server is slow or sluggish.
    """
    import time

    import psutil

    from dwim.intents.catalog.machine import disks
    from dwim.services.system import processes as system

    began, times, swap = time.monotonic(), psutil.cpu_times(), psutil.swap_memory()
    running = system.processes(sample_cpu=True)
    spent = {name: now - getattr(times, name) for name, now in psutil.cpu_times()._asdict().items()}
    share = {name: each / (sum(spent.values()) or 1) for name, each in spent.items()}
    swapped = (psutil.swap_memory().sin - swap.sin) / (time.monotonic() - began)
    memory, cores, waiting = psutil.virtual_memory(), os.cpu_count() or 1, share.get("iowait", 0)
    busy, used = 1 - share["idle"] - waiting, 1 - memory.available / memory.total
    try:
        result = disks.function(context)
    except Failed:
        result = None
    fullest = max(result.rows if isinstance(result, Table) else (), key=lambda row: row["share"], default=None)
    short = {
        "Work waits for the processors": busy > _BUSY or os.getloadavg()[0] > 1.5 * cores,
        "Other virtual machines take its processor time": share.get("steal", 0) > _WAITING,
        "Memory is short": used > _FULL or swapped > _SWAPPING_BYTES,
        "Programs wait for a disk": waiting > _WAITING,
        f"The disk {fullest and fullest['name']} is nearly full": fullest and fullest["share"] > _FULL,
    }
    others = [row for row in running if row["pid"] != os.getpid()]
    by = "memory" if short["Memory is short"] else "cpu"
    rows: list[dict[str, Any]] = sorted(others, key=lambda row: (-row[by], -row["memory"]))[:_BUSIEST]
    causes = [cause for cause, is_so in short.items() if is_so]
    if rows and rows[0]["cpu"] > 100 * _BUSY:
        causes.append(f"{rows[0]['name']} ({rows[0]['pid']}) keeps a core busy")
    figures = (
        f"cpu {busy:.0%} of {units.counted(cores, 'core')} · load {os.getloadavg()[0]:.1f} · memory {used:.0%} · "
        f"disk wait {waiting:.0%}" + (f" · disk {fullest['share']:.0%}" if fullest else "")
    )
    verdict = ". ".join(causes) or "Nothing is short just now, so look at the program itself or at the network"
    return Table(system.COLUMNS, rows, f"{verdict}.\n{figures}")
