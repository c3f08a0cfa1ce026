"""Sees that the background process runs whenever there is a daemon to run. Every start of dwim imports this."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from dwim.services.capability.context import USER, Caller
from dwim.services.config.folders import Folders, xdg_folder
from dwim.services.daemons.standing import is_held
from dwim.services.failure import Failed

FOLDER = "daemons"
UNIT, LABEL = "dwim.service", "dev.dwim.daemons"
COMMAND = (sys.executable, "-P", "-m", "dwim", "daemon", "serve")
_OF_ONE_TERMINAL = re.compile(r"DWIM_(?:SESSION|VISIT)|TMUX(?:_PANE)?|SSH_(?:TTY|CLIENT|CONNECTION)|(?:OLD)?PWD")


def files_in(config: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        names = sorted(os.listdir(config / FOLDER))
        return [config / FOLDER / name for name in names if re.fullmatch(r"(?i)[^.#].*\.ya?ml", name)]
    return []


def lock_in(state: Path) -> Path:
    """It holds the process's id, and how many daemons are on."""
    return state / "scheduler.lock"


class Running(NamedTuple):
    """Both are 0 in the instant before it has written them."""

    pid: int = 0
    daemons: int = 0


def running(state: Path) -> Running | None:
    return Running(*map(int, lock_in(state).read_text().split())) if is_held(lock_in(state)) else None


def stop(state: Path) -> bool:
    """Whether it was running."""
    if pid := (running(state) or Running()).pid:
        os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + 10
        while (running(state) or Running()).pid == pid and time.monotonic() < deadline:
            time.sleep(0.02)
    return bool(pid)


def service_file(caller: Caller) -> Path:
    if sys.platform == "darwin":
        return caller.home / "Library/LaunchAgents" / f"{LABEL}.plist"
    return xdg_folder(caller.env, "CONFIG") / "systemd/user" / UNIT


def wake(caller: Caller) -> None:
    """At the cost of one listing where there are no daemons."""
    folders = Folders.of(caller.env)
    with contextlib.suppress(OSError, Failed):
        if caller.principal == USER and files_in(folders.config) and running(folders.state) is None:
            from dwim.services.daemons.daemon import load_daemons

            is_needed = any(each.daemon and each.daemon.runs_here for each in load_daemons(folders.config).values())
            if is_needed and not _start_the_service(caller):
                _start_by_itself(caller, folders.state)


def _start_the_service(caller: Caller) -> bool:
    from dwim.services.system import programs

    with contextlib.suppress(Failed):
        if (file := service_file(caller)).exists() and sys.platform == "darwin":
            programs.run(caller, "launchctl", "bootstrap", f"gui/{os.getuid()}", str(file), seconds=5)
            return not programs.run(caller, "launchctl", "kickstart", f"gui/{os.getuid()}/{LABEL}", seconds=5).status
        if file.exists():
            return not programs.run(caller, "systemctl", "--user", "start", UNIT, seconds=5).status
    return False


def _start_by_itself(caller: Caller, state: Path) -> None:
    """By way of a shell that ends at once, so that it is nobody's child."""
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    env = {name: value for name, value in caller.env.items() if not _OF_ONE_TERMINAL.fullmatch(name)}
    with (state / "scheduler.log").open("wb") as log:
        command = ["/bin/sh", "-c", '"$@" &', "sh", *COMMAND]
        subprocess.run(
            command, cwd="/", env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
