"""The machine's memory, processors, disks, addresses and uptime."""

import contextlib
import os
import socket
from datetime import datetime

from dwim import Bars, Column, Context, Table, Text, capability
from dwim.services.system import units

_FULLNESS = (
    Column("name", label=""), Column("share", "percent", ""), Column("used", "size"), Column("free", "size"),
    Column("total", "size"),
)  # fmt: skip


def _fullness(name: str, total: int, used: int, free: int) -> dict[str, object]:
    return {"name": name, "share": used / (used + free), "used": used, "free": free, "total": total}


@capability(
    """how much memory is free | memory usage | how much ram do i have | am i running out of memory | check the ram
    show memory | free ram | how much ram is in use | is the machine swapping | available memory | memory stats
    what's my total memory | how is the memory doing | swap usage | is ram full | how many gigs of ram are left
    used vs available memory | are we close to oom""",
    words="mem low used installed pressure status remaining spare gb",
    live=True,
)
def memory(context: Context) -> Bars:
    """Show how much memory is used and free."""
    import psutil

    ram, swap = psutil.virtual_memory(), psutil.swap_memory()
    rows = [_fullness("memory", ram.total, ram.total - ram.available, ram.available)]
    return Bars(_FULLNESS, rows + ([_fullness("swap", swap.total, swap.used, swap.free)] if swap.total else []))


@capability(
    """how busy is the cpu | cpu usage | what's the load average | how many cores do i have | show the cpu load
    is the processor maxed out | check cpu | processor utilization | how loaded is this machine | system load
    number of cpus | how hard is the cpu working | cpu stats per core | is the box under heavy load | cpu info""",
    words="idle percent pegged overloaded threads count utilisation high status",
    live=True,
)
def cpu(context: Context) -> Bars:
    """Show how busy each processor is."""
    import psutil

    shares = psutil.cpu_percent(0.2, percpu=True)
    rows = [{"name": f"cpu {index}", "share": share / 100} for index, share in enumerate(shares)]
    load = ", ".join(f"{value:.2f}" for value in os.getloadavg())
    note = (
        f"{sum(shares) / len(shares):.0f}% of {units.counted(len(shares), 'core')} · load {load} over 1, 5, 15 minutes"
    )
    return Bars(_FULLNESS[:2], rows, note)


@capability(
    """how much disk space is left | free disk space | how full is my disk | show the disks | am i running out of space
    how much storage do i have | list the drives | space left on each partition | is the drive nearly full
    check free space | mounted volumes | how much room is there on the ssd | disk capacity | available storage
    which filesystem is fullest | how big is my hard drive | do i have enough space | show the mounts
    free space on each drive | how many gb are free | percent used per volume""",
    words="each low remaining / almost gigs gb hdd usage used df file systems root points per",
    live=True,
)
def disks(context: Context) -> Bars:
    """Show how full each disk is."""
    import psutil

    mounts = {part.device: part.mountpoint for part in reversed(psutil.disk_partitions()) if part.fstype != "squashfs"}
    rows = []
    for mount in sorted({"/", *filter(os.path.isdir, mounts.values())}):
        with contextlib.suppress(OSError, ZeroDivisionError):
            usage = psutil.disk_usage(mount)
            rows.append(_fullness(mount, usage.total, usage.used, usage.free))
    return Bars(_FULLNESS, rows)


@capability(
    """what's my ip | show my ip address | local ip | list the network addresses | what address does this machine have
    ip addresses of all interfaces | what is my lan ip | my ipv6 address | network interfaces | which ip am i on
    how can others reach this machine on the network | tell me the ipv4 address | what's this host's address
    local ip address | my ipv4 | current inet addresses""",
    words="ips private internal wifi ethernet addr assigned",
)
def addresses(context: Context) -> Table:
    """Show this machine's network addresses."""
    import psutil

    families = {socket.AF_INET: "IPv4", socket.AF_INET6: "IPv6"}
    rows = [
        {"interface": interface, "family": families[address.family], "address": address.address}
        for interface, held in psutil.net_if_addrs().items()
        for address in held
        if address.family in families
    ]
    rows.sort(key=lambda row: (row["interface"].startswith("lo"), row["family"]))
    note = "behind a router, the address that the internet sees is another"
    return Table((Column("interface", label=""), Column("family", label=""), Column("address", label="")), rows, note)


@capability(
    """how long has this machine been up | when was the last reboot | system uptime | how long since the last boot
    when did the computer start | how long has the server been running | show uptime | time since restart
    when did this box last boot | how many days has it been on
    how many hours since power on | was this machine rebooted recently""",
    words="hours without today last since when days rebooted booted restarted powered",
)
def uptime(context: Context) -> Text:
    """Show how long the machine has been running."""
    import psutil

    booted = psutil.boot_time()
    seconds = context.now.timestamp() - booted
    text = f"Up {units.duration(seconds)}, since {datetime.fromtimestamp(booted):%Y-%m-%d %H:%M}"
    return Text(text, {"booted": booted, "seconds": round(seconds)})
