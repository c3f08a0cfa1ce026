"""The system's release, the hardware, and what is mounted."""

import os
import re
import sys
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.system import programs

_KERNELS_OWN = ("/proc", "/sys", "/dev", "/run")


def fact(path: Path | str) -> str:
    """The text of a system file; nothing if this system lacks it or keeps it to root."""
    try:
        return Path(path).read_text(errors="replace").strip("\0 \n")
    except OSError:
        return ""


def distribution() -> dict[str, str]:
    import platform

    if sys.platform == "darwin":
        release = platform.mac_ver()[0]
        return {"name": f"macOS {release}", "id": "macos", "version": release}
    try:
        facts = platform.freedesktop_os_release()
    except OSError:
        return {"name": platform.system(), "id": sys.platform, "version": platform.release()}
    return {"name": facts["PRETTY_NAME"], "id": facts["ID"], "version": facts.get("VERSION_ID", "")}


def model(caller: Caller) -> str:
    if sys.platform == "darwin":
        return programs.output(caller, "sysctl", "-n", "hw.model").strip()
    words = (fact(f"/sys/class/dmi/id/{name}") for name in ("sys_vendor", "product_name"))
    return " ".join(words).strip() or fact("/proc/device-tree/model")


def processor(caller: Caller) -> str:
    if sys.platform == "darwin":
        return programs.output(caller, "sysctl", "-n", "machdep.cpu.brand_string").strip()
    pattern = re.compile(r"^\s*model name\s*: *(.+)", re.MULTILINE | re.IGNORECASE)
    found = pattern.search(fact("/proc/cpuinfo"))
    if not found and programs.installed(caller, "lscpu"):  # on Arm only lscpu knows the names
        found = pattern.search(programs.output(caller, "lscpu", check=False))
    return " ".join(found[1].split()) if found else os.uname().machine


def mounted() -> list[dict[str, str]]:
    """Disks, shares and memory file systems, less the kernel's own."""
    import psutil

    def is_wanted(place: str) -> bool:
        inside = any(place == top or place.startswith(f"{top}/") for top in _KERNELS_OWN)
        return not inside or place.startswith("/run/media/")

    latest = {part.mountpoint: part for part in psutil.disk_partitions(all=True) if is_wanted(part.mountpoint)}
    return [
        {
            "mount": place,
            "type": part.fstype,
            "device": part.device,
            "access": "read-only" if "ro" in part.opts.split(",") else "read-write",
        }
        for place, part in sorted(latest.items())
    ]


def disk_mounts() -> list[str]:
    """One place for each disk or network share."""
    places = {
        mount["device"]: mount["mount"]
        for mount in reversed(mounted())
        if mount["type"] not in ("squashfs", "autofs")
        and (mount["device"].startswith("/") or ":" in mount["device"] or mount["type"] in ("zfs", "9p", "virtiofs"))
    }
    return sorted({"/", *places.values()})
