"""Memory, time, processes and disk. A watch enforces them, since most users may not make a cgroup."""

import contextlib
import os
import resource
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dwim.services.config.settings import Settings
from dwim.services.system import units

TICK_SECONDS = 0.05
_KEPT_FREE = 32 << 20


@dataclass(frozen=True)
class Limits:
    memory: int
    disk: int
    processes: int
    seconds: int

    @classmethod
    def of(cls, settings: Settings) -> "Limits":
        memory, disk = settings.sandbox_memory_mb << 20, settings.sandbox_disk_mb << 20
        return cls(memory, disk, settings.sandbox_processes, settings.sandbox_seconds)

    def describe(self) -> dict[str, str]:
        """By the name of each one's setting."""
        return {
            "sandbox_memory_mb": f"{units.size(self.memory)} of memory",
            "sandbox_disk_mb": f"{units.size(self.disk)} of disk",
            "sandbox_processes": units.counted(self.processes, "process", "processes"),
            "sandbox_seconds": units.counted(self.seconds, "second"),
        }


class Usage(NamedTuple):
    processes: int
    memory: int
    cpu_seconds: float


def usage(pid: int, exact: bool = False) -> Usage:
    """Of a process and all below it. `exact` shares out the pages that they have in common, which is slow."""
    import psutil

    processes, memory, seconds = 0, 0, 0.0
    with contextlib.suppress(psutil.Error):
        first = psutil.Process(pid)
        for process in (first, *first.children(recursive=True)):
            with contextlib.suppress(psutil.Error), process.oneshot():
                memory += process.memory_full_info().pss if exact else process.memory_info().rss
                processes, seconds = processes + 1, seconds + sum(process.cpu_times()[:4])
    return Usage(processes, memory, seconds)


def disk_use(folder: Path) -> int:
    blocks = 0
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with contextlib.suppress(OSError):
                blocks += os.lstat(os.path.join(parent, name)).st_blocks
    return blocks * 512


class Watch:
    def __init__(self, limits: Limits, pid: int, folder: Path, timed: bool) -> None:
        self._limits, self._pid, self._folder = limits, pid, folder
        self._deadline = time.monotonic() + limits.seconds if timed else float("inf")
        self._next = time.monotonic() + TICK_SECONDS
        self._used, self._next_count = disk_use(folder), time.monotonic() + 1
        self._free_at_first = self._free_when_counted = self._free()
        # What the kernel can hold by itself between two looks. Its count of processes includes threads.
        with contextlib.suppress(OSError):
            Path(f"/proc/{pid}/oom_score_adj").write_text("1000")
        for kind, most in ((resource.RLIMIT_FSIZE, limits.disk), (resource.RLIMIT_NPROC, 8 * limits.processes + 64)):
            with contextlib.suppress(OSError, ValueError):
                resource.prlimit(pid, kind, (most, most))

    def passed(self) -> str | None:
        """The setting whose limit it is past. Call it often; it looks only as often as is cheap."""
        now, limits = time.monotonic(), self._limits
        if now > self._deadline:
            return "sandbox_seconds"
        if now < self._next:
            return None
        used = usage(self._pid)
        if used.processes > limits.processes:
            return "sandbox_processes"
        if used.memory > limits.memory and usage(self._pid, exact=True).memory > limits.memory:
            return "sandbox_memory_mb"
        self._next = now + max(TICK_SECONDS, 10 * (time.monotonic() - now))
        return "sandbox_disk_mb" if self.fills_the_disk() else None

    def fills_the_disk(self, exactly: bool = False) -> bool:
        """The volume's free space says when to count. Other programs move that too, so it also counts now and then."""
        free, now = self._free(), time.monotonic()
        if exactly or now > self._next_count or self._used + self._free_when_counted - free >= self._limits.disk:
            self._used, self._free_when_counted = disk_use(self._folder), free
            self._next_count = now + max(1, 20 * (time.monotonic() - now))
        return self._used >= self._limits.disk or free < min(_KEPT_FREE, self._free_at_first // 8)

    def _free(self) -> int:
        space = os.statvfs(self._folder)
        return space.f_bavail * space.f_frsize
