"""Namespaces through bubblewrap: the host's own programs, and a start in milliseconds."""

import contextlib
import functools
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.sandbox import seccomp
from dwim.services.sandbox.backend import Job, Started
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.view import RUN, TMP, View
from dwim.services.system import programs

OLDEST = (0, 11)
ROOTS_POWERS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID")
"""What root keeps inside: enough to treat files as it does outside."""
_HOW_TO_GET = "Install bubblewrap 0.11 or later, from your distribution or from conda-forge."
_SYS_ADMIN = 1 << 21


class Bubblewrap:
    name = "bubblewrap"

    def obstacle(self, caller: Caller) -> str | None:
        if sys.platform != "linux":
            return "Previews need Linux's overlays. Run dwim in a Linux VM, such as `podman machine ssh` or Lima."
        if os.uname().machine not in seccomp.MACHINES:
            return f"dwim cannot keep host sockets from bubblewrap on {os.uname().machine}."
        if (program := programs.locate(caller, "bwrap")) is None:
            return f"bwrap is not installed. {_HOW_TO_GET}"
        version = _version(program, os.stat(program).st_mtime_ns)
        return None if version >= OLDEST else f"bwrap {'.'.join(map(str, version))} has no overlays. {_HOW_TO_GET}"

    def start(self, caller: Caller, job: Job) -> Started:
        (gate, opener), (listener, status) = os.pipe(), os.pipe()
        reports, rules = open(listener, "rb"), os.memfd_create("seccomp")  # noqa: SIM115
        os.pwrite(rules, seccomp.program(job.box.sees_the_host), 0)
        descriptors = {"--seccomp": rules, "--block-fd": gate, "--json-status-fd": status}
        command = [programs.locate(caller, "bwrap") or "bwrap", "--die-with-parent", *_namespaces(job), *_files(job)]
        command += [word for option, number in descriptors.items() for word in (option, str(number))]
        try:
            process = subprocess.Popen(
                [*command, "--", *job.words], env=job.env, cwd="/", pass_fds=tuple(descriptors.values()), **job.streams
            )
        finally:
            for number in descriptors.values():
                os.close(number)
        pid = json.loads(reports.readline() or "{}").get("child-pid")

        def release() -> None:
            with contextlib.suppress(BrokenPipeError):
                os.write(opener, b"\n")

        def kill() -> None:
            if pid and process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)  # the kernel ends its whole namespace before bwrap hears of it

        def ran() -> bool:
            os.close(opener)
            with reports:
                return b"exit-code" in reports.read()

        return Started(process, pid, release, kill, ran)

    def advice(self, complaint: str) -> str:
        restriction = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
        if restriction.exists() and restriction.read_text().strip() == "1":
            return "AppArmor restricts user namespaces here. Give bwrap a profile that allows `userns`."
        if os.path.exists("/.dockerenv") or os.path.exists("/run/.containerenv"):
            return "This is a container, which must be started with user namespaces allowed, or with --privileged."
        if "namespace" in complaint or "uid map" in complaint:
            return "It needs user namespaces: see the sysctl user.max_user_namespaces."
        return "It needs Linux 5.11 or later, with overlayfs."

    def refused_overlay(self, complaint: str, view: View) -> Path | None:
        named = re.search(r"overlay mount on (?:/newroot)?(/.*?)(?: with options|: )", complaint)
        return Path(named[1]) if named and len(view.layers) > 1 else None

    def isolation(self, box: Box) -> tuple[str, str]:
        return (
            "writes, the network, Unix sockets, processes, your keys and secret variables",
            "reading your other files, the kernel, and named pipes outside the home, /tmp and /run",
        )


@functools.cache
def _version(program: str, modified: int) -> tuple[int, ...]:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout
    return tuple(map(int, re.findall(r"\d+", said)[:3])) or (0,)


def _namespaces(job: Job) -> Iterator[str]:
    yield from ("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--cap-drop", "ALL")
    yield from ["--unshare-net"] * (not (job.network or job.box.sees_the_host))
    powers = re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())
    # Root does without, since it would lose others' files; but only this keeps it from the host's /proc/PID/root.
    if job.box.sees_the_host or not (powers and int(powers[1], 16) & _SYS_ADMIN):
        yield "--unshare-user"
    for power in ROOTS_POWERS if os.geteuid() == 0 else ():
        yield from ("--cap-add", f"CAP_{power}")


def _files(job: Job) -> Iterator[str | Path]:
    view = job.view
    yield from ("--ro-bind", "/", "/", *("--proc", "/proc") * (not job.box.sees_the_host))
    yield from ("--dev", "/dev", "--tmpfs", RUN, "--bind", view.scratch, TMP)
    yield from ("--perms", "1777", "--size", str(job.limits.memory), "--tmpfs", "/dev/shm")
    for path in view.lent:
        yield from ("--ro-bind", path, path)
    for layer in view.layers:
        yield from ("--overlay-src", layer.lower, "--overlay", layer.upper, layer.work, layer.path)
    for path in (path for path in view.read_only if path.parts[1:2] not in ((), ("proc",), ("dev",))):
        yield from ("--ro-bind-try", path, path)
    for path in view.hidden:
        yield from ("--tmpfs", path, "--remount-ro", path) if path.is_dir() else ("--ro-bind", view.blank, path)
    yield from ("--remount-ro", "/dev", "--remount-ro", RUN, "--chdir", view.cwd)
