"""An OCI container through podman: any image, and any runtime, such as gVisor or a microVM."""

import contextlib
import os
import resource
import secrets
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.effects import transfer
from dwim.services.failure import Failed
from dwim.services.sandbox.backend import Job, Started
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.bubblewrap import ROOTS_POWERS
from dwim.services.sandbox.view import TMP, Layer, View
from dwim.services.system import programs

_SYSTEM = tuple(Path("/", name) for name in "usr etc opt nix bin sbin lib lib32 lib64".split())
"""Without an image, a container has these of the host's, read-only."""
_GATE = "/.dwim"
_HELD_BACK = f'until [ -e {_GATE}/go ]; do sleep 0.01; done; : >{_GATE}/ran; "$@"; exit'
_FOR_THE_ENGINE = ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "PATH", "TMPDIR")


class Podman:
    name = "podman"

    def obstacle(self, caller: Caller) -> str | None:
        if sys.platform != "linux":
            return "podman's own VM cannot overlay this machine's folders."
        return None if programs.installed(caller, "podman") else "podman is not installed; 4.1 or later would do."

    def start(self, caller: Caller, job: Job) -> Started:
        box, name = job.box, f"dwim-{secrets.token_hex(6)}"
        gate, pid_file = box.folder / "gate", box.folder / "container.pid"
        if box.hosts and not _mounts_overlays(box):
            message = f"{box.runtime} has a network of its own, so it cannot be granted hosts. Use runc or crun."
            raise Failed("no_proxy", message, "unavailable")
        transfer.erase(gate)
        gate.mkdir()
        pid_file.unlink(missing_ok=True)
        podman = [programs.locate(caller, "podman") or "podman", *(["--runtime", box.runtime] if box.runtime else [])]
        if "runsc" in (box.runtime or ""):  # gVisor has a network stack of its own, which podman does not set
            podman.append(f"--runtime-flag=network={'host' if job.network else 'none'}")
        own = {key: caller.env[key] for key in _FOR_THE_ENGINE if key in caller.env}
        env = {key: value for key, value in job.env.items() if not key.lower().endswith("_proxy")} | own
        command = [*podman, "run", "--rm", "--name", name, "--pidfile", str(pid_file), f"--volume={gate}:{_GATE}"]
        # By name alone where it can be, since any user can read a command line.
        inside = {key: value for key, value in job.env.items() if not (box.image and key == "PATH")}
        command += [
            f"--env={key}" if env.get(key) == value else f"--env={key}={value}" for key, value in inside.items()
        ]
        # Where errors are part of the output, they join it inside, so that podman's own warnings can be kept out.
        is_joined, remarks = job.streams["stderr"] == job.streams["stdout"], box.folder / "engine.log"
        command += [*_confinement(job), *_files(job), "-c", "exec 2>&1; " * is_joined + _HELD_BACK, "sh", *job.words]
        if not _mounts_overlays(box):
            command = [*[podman[0], "unshare"] * bool(os.geteuid()), *_mounting(job.view), *command]
        with remarks.open("wb") as log:
            streams = {**job.streams, "stderr": log} if is_joined else job.streams
            process = subprocess.Popen(command, env=env, cwd="/", **streams)

        def kill() -> None:
            if process.poll() is None:
                subprocess.run([*podman, "rm", "--force", "--time=0", name], env=env, capture_output=True)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(2)
                process.kill()

        pid = None
        while pid is None and process.poll() is None and not caller.cancel.is_set():
            time.sleep(0.005)
            with contextlib.suppress(OSError, ValueError):
                pid = int(pid_file.read_text())
        return Started(
            process, pid, (gate / "go").touch, kill, (gate / "ran").exists, lambda: remarks.read_text(errors="replace")
        )

    def advice(self, complaint: str) -> str:
        if "image" in complaint:
            return "dwim fetches no image: use `podman pull` or `podman import` first."
        return "Check it with `podman info`, or name another runtime with sandbox_runtime in config.yaml."

    def refused_overlay(self, complaint: str, view: View) -> Path | None:
        unspeakable = (layer.path for layer in view.layers if {*":,"} & {*str(layer.path)})
        return next(unspeakable, None)

    def isolation(self, box: Box) -> tuple[str, str]:
        files = "every file outside the home and the working directory" + ("" if box.image else " but the system's")
        kernel = f"whatever the runtime {box.runtime} shares of the kernel" if box.runtime else "the kernel"
        return (
            f"writes, {files}, the network, the host's sockets, processes, your keys and secret variables",
            f"reading the rest of your home, and {kernel}",
        )


def _confinement(job: Job) -> Iterator[str]:
    limits = job.limits
    yield f"--network={'host' if job.network else 'none'}"
    yield from ("--pull=never", "--http-proxy=false", "--log-driver=none", "--read-only", "--read-only-tmpfs=false")
    yield from ("--cap-drop=all", "--security-opt=no-new-privileges", "--security-opt=label=disable", "--user=0:0")
    yield from (f"--cap-add={power}" for power in ROOTS_POWERS if os.geteuid() == 0)
    yield from (f"--umask={_umask()}", f"--shm-size={limits.memory}", f"--workdir={job.view.cwd}")
    # podman's own defaults may be past what this process is allowed.
    yield "--ulimit=nofile={}:{}".format(*resource.getrlimit(resource.RLIMIT_NOFILE))
    allowed = (resource.getrlimit(resource.RLIMIT_NPROC)[1], int(Path("/proc/sys/kernel/pid_max").read_text()))
    yield "--ulimit=nproc={0}:{0}".format(min(most for most in allowed if most > 0))
    yield from ("--interactive", "--tty" if job.interactive else f"--timeout={limits.seconds + 10}")
    if os.geteuid() == 0 or os.path.exists("/sys/fs/cgroup/cgroup.controllers"):
        # With room to spare, so that dwim's own watch comes first and can say which limit it was.
        yield from (f"--memory={2 * limits.memory + (64 << 20)}", f"--pids-limit={2 * limits.processes + 64}")


def _files(job: Job) -> Iterator[str]:
    box, view = job.box, job.view
    if {*":,"} & {*str(box.folder)}:
        raise Failed("bad_path", f"podman cannot use {box.folder}, for its colon or comma. Set XDG_STATE_HOME.")
    system = [] if box.image else [path for path in _SYSTEM if path.exists()]
    overlaid = [layer.path for layer in view.layers]
    shown = [path for path in (*system, *view.lent, *view.read_only) if path != path.parent and not path.is_symlink()]
    yield from (f"--volume={path}:{path}:ro" for path in shown if path not in overlaid and not {*":,"} & {*str(path)})
    yield from [f"--volume={view.scratch}:{TMP}"] * (TMP not in overlaid)
    for layer in view.layers:
        overlay = f"{layer.lower}:{layer.path}:O,upperdir={layer.upper},workdir={layer.work}"
        yield f"--volume={overlay if _mounts_overlays(box) else f'{_merged(layer)}:{layer.path}'}"
    (box.folder / "nothing").mkdir(exist_ok=True)
    for path in (path for path in view.hidden if any(map(path.is_relative_to, (*shown, *overlaid)))):
        yield f"--volume={box.folder / 'nothing' if path.is_dir() else view.blank}:{path}:ro"
    yield "--entrypoint=/bin/sh"
    if box.image:
        yield from ("--", box.image)
        return
    root = box.folder / "root"
    root.mkdir(exist_ok=True)
    for path in (path for path in system if path.is_symlink() and not (root / path.name).is_symlink()):
        (root / path.name).symlink_to(os.readlink(path))
    yield from ("--rootfs", str(root))


def _mounts_overlays(box: Box) -> bool:
    """gVisor and microVMs pass over such a mount in silence, and take only plain folders."""
    return os.path.basename(box.runtime or "runc") in ("runc", "crun")


def _merged(layer: Layer) -> Path:
    return layer.upper.with_name("merged")


def _mounting(view: View) -> list[str]:
    """Words that mount the overlays where only the command that follows can see them."""
    lines = []
    for layer in view.layers:
        _merged(layer).mkdir(exist_ok=True)
        options = f"userxattr,lowerdir={layer.lower},upperdir={layer.upper},workdir={layer.work}"
        lines.append(shlex.join(["mount", "-t", "overlay", "-o", options, "overlay", str(_merged(layer))]))
    return ["unshare", "--mount", "sh", "-ec", "\n".join([*lines, 'exec "$@"']), "sh"]


def _umask() -> str:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith("Umask:"))
