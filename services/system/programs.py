"""Runs other programs for their output: with the caller's environment, a time limit, and a way to stop."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping
from typing import NamedTuple

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed

_ADMINISTRATIVE = ("/usr/local/sbin", "/usr/sbin", "/sbin")


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


def locate(caller: Caller, program: str) -> str | None:
    """On the caller's PATH, less its relative entries: a file in the current folder must not pass for a program."""
    folders = [folder for folder in caller.env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(folder)]
    if "/usr/bin" in folders:  # Debian leaves these off an ordinary user's PATH
        folders += _ADMINISTRATIVE
    return shutil.which(program, path=os.pathsep.join(folders))


def installed(caller: Caller, program: str) -> bool:
    return locate(caller, program) is not None


def run(
    caller: Caller,
    program: str,
    *arguments: str,
    seconds: float | None = 20,
    env: Mapping[str, str] | None = None,
    merged: bool = False,
) -> Finished:
    """In the caller's folder, in English, with no terminal to ask on. `env` adds variables.

    With `merged`, its errors are part of its output, in the order written.
    """
    path = locate(caller, program)
    if path is None:
        raise Failed("missing_program", f"{program} is not installed. Install it and try again.", "unavailable")
    started = time.monotonic()
    with subprocess.Popen(
        [path, *arguments],
        env={**caller.env, "LC_ALL": "C", **(env or {})},
        cwd=caller.cwd if os.access(caller.cwd, os.X_OK) else "/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merged else subprocess.PIPE,
        start_new_session=True,
    ) as child:
        try:
            while seconds is None or time.monotonic() - started < seconds:
                caller.pulse()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    said, errors = child.communicate(timeout=0.05)
                    text = said.decode(errors="surrogateescape")
                    return Finished(child.returncode, text, (errors or b"").decode(errors="replace").strip())
        finally:
            if child.returncode is None:
                with contextlib.suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
    message = f"{program} did not answer in {seconds:g} seconds. Try it yourself: {shlex.join([program, *arguments])}"
    raise Failed("timed_out", message, "unavailable", retryable=True)


def output(caller: Caller, program: str, *arguments: str, check: bool = True, seconds: float | None = 20) -> str:
    """What it prints. With `check`, a status other than 0 is a failure, in the program's own words."""
    done = run(caller, program, *arguments, seconds=seconds)
    if check and done.status:
        reason = done.errors or done.output.strip() or f"it ended with status {done.status}"
        raise Failed("program_failed", f"{program} says: {reason}", "system")
    return done.output


def operand(value: str) -> str:
    """A name from the user, once it is sure not to pass for an option."""
    if not value or value.startswith("-") or not value.isprintable():
        raise Failed("bad_argument", f"{value!r} cannot be a name here. Check its spelling.")
    return value


def as_root(caller: Caller, *words: str) -> str:
    """A command line that runs as root."""
    if os.geteuid() == 0:
        return shlex.join(words)
    return shlex.join(["doas" if installed(caller, "doas") and not installed(caller, "sudo") else "sudo", *words])
