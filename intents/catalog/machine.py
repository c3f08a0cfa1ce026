"""What the machine is, and how busy and how full. psutil is imported where it is used."""

import contextlib
import os
import socket
import sys
from datetime import datetime
from functools import partial

from dwim import Bars, Column, Context, Failed, Table, Text, capability
from dwim.intents.catalog.listing import joined
from dwim.services.system import devices, units
from dwim.services.system.waiting import patiently

_FULLNESS = (
    Column("name", label=""), Column("share", "percent", ""), Column("used", "size"), Column("free", "size"),
    Column("total", "size"),
)  # fmt: skip


def _fullness(name: str, total: int, used: int, free: int) -> dict[str, object]:
    return {"name": name, "share": used / (used + free), "used": used, "free": free, "total": total}


@capability("what is this machine called", shell="hostname")
def hostname(context: Context) -> Text:
    """Show this machine's name."""
    return Text(socket.gethostname())


@capability("which operating system is this", name="os", shell="cat /etc/os-release" * (sys.platform == "linux"))
def operating_system(context: Context) -> Text:
    """Show the operating system and its release."""
    facts = devices.distribution()
    return Text(facts["name"], facts)


@capability("which kernel am i running", shell="uname -srm")
def kernel(context: Context) -> Text:
    """Show the kernel's version and the architecture."""
    name = os.uname()
    bits = 64 if "64" in name.machine or name.machine == "s390x" else 32
    facts = {"system": name.sysname, "release": name.release, "architecture": name.machine, "bits": bits}
    return Text(f"{name.sysname} {name.release} on {name.machine}, {bits}-bit", facts)


@capability("what are this machine's specs", shell="lscpu" * (sys.platform == "linux"))
def hardware(context: Context) -> Text:
    """Show the machine's model, processor, cores and memory."""
    import psutil

    threads, memory = psutil.cpu_count() or 1, psutil.virtual_memory().total
    cores = psutil.cpu_count(logical=False) or threads
    facts = {"machine": devices.model(context), "processor": devices.processor(context)}
    shown = facts | {"cores": f"{cores}" + f" ({threads} threads)" * (threads != cores), "memory": units.size(memory)}
    text = "\n".join(f"{key:<11}{value}" for key, value in shown.items() if value)
    return Text(text, facts | {"cores": cores, "threads": threads, "memory": memory})


@capability("how much battery is left", live=True)
def battery(context: Context) -> Bars:
    """Show the battery's charge."""
    import psutil

    try:
        state = psutil.sensors_battery()
    except OSError:
        state = None
    if state is None:
        return Bars(_FULLNESS[:2], [], "This machine has no battery")
    left = state.secsleft if state.secsleft > 0 else None
    row = {"name": "battery", "share": state.percent / 100, "plugged": state.power_plugged, "seconds": left}
    source = "plugged in" if state.power_plugged else "on battery"
    return Bars(_FULLNESS[:2], [row], joined(source, f"about {units.duration(left)} left" if left else ""))


@capability("how long has this machine been up", shell="uptime")
def uptime(context: Context) -> Text:
    """Show how long the machine has been running."""
    import psutil

    booted = psutil.boot_time()
    seconds = context.now.timestamp() - booted
    text = f"Up {units.duration(seconds)}, since {datetime.fromtimestamp(booted):%Y-%m-%d %H:%M}"
    return Text(text, {"booted": booted, "seconds": round(seconds)})


@capability("what's the load average", live=True, shell="uptime")
def load(context: Context) -> Bars:
    """Show the load average."""
    cores = os.cpu_count() or 1
    rows = [
        {"name": units.counted(span, "minute"), "load": value, "shown": f"{value:.2f}", "share": min(1, value / cores)}
        for span, value in zip((1, 5, 15), os.getloadavg(), strict=True)
    ]
    note = f"with {units.counted(cores, 'core')}, a load above {cores} means that work is waiting"
    return Bars((Column("name", label=""), Column("shown", "number", "")), rows, note)


@capability("how busy is the cpu", live=True)
def cpu(context: Context) -> Bars:
    """Show how busy each processor is."""
    import psutil

    shares = psutil.cpu_percent(0.2, percpu=True)
    rows = [{"name": f"cpu {index}", "share": share / 100} for index, share in enumerate(shares)]
    loads = ", ".join(f"{value:.2f}" for value in os.getloadavg())
    busy = f"{sum(shares) / len(shares):.0f}% of {units.counted(len(shares), 'core')}"
    return Bars(_FULLNESS[:2], rows, joined(busy, f"load {loads} over 1, 5, 15 minutes"))


@capability("how much memory is free", words="memory", live=True, shell="free -h" * (sys.platform == "linux"))
def ram(context: Context) -> Bars:
    """Show how much memory is used and free."""
    import psutil

    main, swap = psutil.virtual_memory(), psutil.swap_memory()
    rows = [_fullness("memory", main.total, main.total - main.available, main.available)]
    if not swap.total:
        return Bars(_FULLNESS, rows, "there is no swap")
    return Bars(_FULLNESS, [*rows, _fullness("swap", swap.total, swap.used, swap.free)])


@capability("how much disk space is left", live=True, shell="df -h")
def disks(context: Context) -> Bars:
    """Show how full each disk is.

    Use it for how much free space is left on the drives. Like df.
    """
    import psutil

    def measure(mount: str) -> list[dict[str, object]]:
        with contextlib.suppress(OSError, ZeroDivisionError):
            usage = psutil.disk_usage(mount)
            return [_fullness(mount, usage.total, usage.used, usage.free)] if os.path.isdir(mount) else []
        return []

    rows, silent = [], []
    for mount in devices.disk_mounts():
        try:
            rows += patiently(context, partial(measure, mount), 2, mount)
        except Failed:
            context.pulse()
            silent.append(mount)
    return Bars(_FULLNESS, rows, f"no answer from {', '.join(silent)}" * bool(silent))


@capability("what is mounted where", shell="mount")
def mounts(context: Context) -> Table:
    """List the mounted file systems."""
    columns = (Column("mount"), Column("type"), Column("device"), Column("access"))
    return Table(columns, devices.mounted(), "the kernel's own, such as /proc, are left out")
