"""Graphics cards: NVIDIA's through NVML, and the others through the kernel. A measure that a driver lacks is None."""

import contextlib
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Caller
from dwim.services.system import programs
from dwim.services.system.devices import fact

CARDS, PROCESSES = Path("/sys/class/drm"), Path("/proc")
_NVIDIA = "0x10de"
_VENDORS = {_NVIDIA: "NVIDIA", "0x1002": "AMD", "0x8086": "Intel"}


@dataclass(frozen=True)
class Card:
    name: str
    busy: float | None = None
    used: int | None = None
    total: int | None = None
    celsius: int | None = None
    watts: float | None = None
    processes: Mapping[int, int | None] = field(default_factory=dict)
    """The memory that each holds, by pid."""
    slot: str = ""
    """On the PCI bus, for one that the kernel tells of."""


def cards() -> list[Card]:
    """Their measures alone, which is quick."""
    found = [*_nvidia()]
    devices = (card / "device" for card in sorted(CARDS.glob("card*")) if "-" not in card.name)
    return found + [_by_the_kernel(each) for each in devices if not (found and fact(each / "vendor") == _NVIDIA)]


def described(caller: Caller) -> list[Card]:
    """With their full names and their processes."""
    if sys.platform == "darwin":
        said = programs.output(caller, "system_profiler", "SPDisplaysDataType")
        return [Card(name) for name in re.findall(r"Chipset Model: (.+)", said)]
    return [
        replace(card, name=_full_name(caller, card), processes=_holders(card.slot) if card.total else {})
        if card.slot
        else card
        for card in cards()
    ]


@cache
def _nvml() -> Any:
    """None where there is no driver. To start it can take a second, so it stays started."""
    import pynvml

    with contextlib.suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        return pynvml
    return None


def _nvidia() -> Iterator[Card]:
    def measure(function: Callable[..., Any], *arguments: object) -> Any:
        with contextlib.suppress(Exception):  # what an older driver lacks is no NVMLError
            return function(*arguments)

    if not (nvml := _nvml()):
        return
    for index in range(measure(nvml.nvmlDeviceGetCount) or 0):
        if (handle := measure(nvml.nvmlDeviceGetHandleByIndex, index)) is None:
            continue
        rates = measure(nvml.nvmlDeviceGetUtilizationRates, handle)
        memory, power = measure(nvml.nvmlDeviceGetMemoryInfo, handle), measure(nvml.nvmlDeviceGetPowerUsage, handle)
        lists = (nvml.nvmlDeviceGetComputeRunningProcesses, nvml.nvmlDeviceGetGraphicsRunningProcesses)
        yield Card(
            measure(nvml.nvmlDeviceGetName, handle) or "NVIDIA",
            rates and rates.gpu / 100,
            memory and memory.used,
            memory and memory.total,
            measure(nvml.nvmlDeviceGetTemperature, handle, nvml.NVML_TEMPERATURE_GPU),
            power and power / 1000,
            {each.pid: each.usedGpuMemory for function in lists for each in measure(function, handle) or ()},
        )


def _by_the_kernel(device: Path) -> Card:
    def number(*patterns: str) -> int | None:
        texts = (fact(path) for pattern in patterns for path in device.glob(pattern))
        return next((int(text) for text in texts if text.isdigit()), None)

    driver = re.search(r"DRIVER=(.+)", fact(device / "uevent"))
    busy, heat = number("gpu_busy_percent"), number("hwmon/*/temp1_input")
    power = number("hwmon/*/power1_average", "hwmon/*/power1_input")
    return Card(
        f"{_VENDORS.get(fact(device / 'vendor'), '')} graphics{f' ({driver[1]})' if driver else ''}".strip(),
        busy and busy / 100,
        number("mem_info_vram_used"),
        number("mem_info_vram_total"),
        heat and heat // 1000,
        power and power / 1e6,
        slot=device.resolve().name,
    )


def _full_name(caller: Caller, card: Card) -> str:
    if programs.installed(caller, "lspci"):
        with contextlib.suppress(IndexError, ValueError):
            model = shlex.split(programs.output(caller, "lspci", "-mm", "-s", card.slot, check=False))[3]
            return f"{card.name.partition('graphics')[0]}{model}"
    return card.name


def _holders(slot: str) -> dict[int, int | None]:
    """From what the driver writes about each open descriptor. Only root sees those of other users."""
    held: dict[int, dict[str, int]] = {}
    for process in PROCESSES.glob("[0-9]*"):
        with contextlib.suppress(OSError):
            for link in (link for link in (process / "fd").iterdir() if str(link.readlink()).startswith("/dev/dri/")):
                facts = dict(re.findall(r"(.+):\s+(\S+)", fact(process / "fdinfo" / link.name)))
                if facts.get("drm-pdev") == slot and (size := facts.get("drm-memory-vram", "")).isdigit():
                    held.setdefault(int(process.name), {})[facts.get("drm-client-id", "")] = int(size) << 10
    return {pid: sum(clients.values()) for pid, clients in held.items()}
