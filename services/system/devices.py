"""The system's release, the hardware, and what is mounted."""

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Caller
from dwim.services.system import programs

CARDS = Path("/sys/class/drm")
_VENDORS = {"0x10de": "NVIDIA", "0x1002": "AMD", "0x8086": "Intel"}
_KERNELS_OWN = ("/proc", "/sys", "/dev", "/run")
_NVIDIA = (
    "--query-gpu=name,utilization.gpu,memory.used,memory.total,temperature.gpu", "--format=csv,noheader,nounits",
)  # fmt: skip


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


def graphics_cards(caller: Caller) -> list[dict[str, Any]]:
    """NVIDIA's through nvidia-smi, the others through the kernel. A measure that a driver lacks is None."""
    if sys.platform == "darwin":
        said = programs.output(caller, "system_profiler", "SPDisplaysDataType")
        return [_card(name) for name in re.findall(r"Chipset Model: (.+)", said)]
    cards = []
    if programs.installed(caller, "nvidia-smi"):
        for line in programs.output(caller, "nvidia-smi", *_NVIDIA).splitlines():
            name, *measures = line.rsplit(", ", 4)
            if len(measures) == 4:
                cards.append(_card(name, measures, byte=2**20))
    covered = {"0x10de"} if cards else set()
    for device in (card / "device" for card in sorted(CARDS.glob("card*")) if "-" not in card.name):
        if fact(device / "vendor") not in covered:
            files = ("gpu_busy_percent", "mem_info_vram_used", "mem_info_vram_total")
            heat = "".join(fact(path)[:-3] for path in list(device.glob("hwmon/*/temp1_input"))[:1])
            cards.append(_card(_name_of(caller, device), [*(fact(device / name) for name in files), heat]))
    return cards


def _card(name: str, measures: Sequence[str] = ("",) * 4, byte: int = 1) -> dict[str, Any]:
    busy, used, total, heat = measures
    return {
        "name": name,
        "busy": int(busy) / 100 if busy.isdigit() else None,
        "used": int(used) * byte if used.isdigit() else None,
        "total": int(total) * byte if total.isdigit() else None,
        "celsius": int(heat) if heat.isdigit() else None,
    }


def _name_of(caller: Caller, device: Path) -> str:
    vendor = _VENDORS.get(fact(device / "vendor"), "")
    if programs.installed(caller, "lspci"):
        with contextlib.suppress(IndexError, ValueError):
            said = programs.output(caller, "lspci", "-mm", "-s", device.resolve().name, check=False)
            return f"{vendor} {shlex.split(said)[3]}".strip()
    driver = re.search(r"DRIVER=(.+)", fact(device / "uevent"))
    return f"{vendor} graphics{f' ({driver[1]})' if driver else ''}".strip()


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
