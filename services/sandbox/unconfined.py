"""Runs a program where there is no sandbox: with no terminal, and leaving no process behind, but with no walls."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Sequence

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.sandbox.output import Captured
from dwim.services.sandbox.running import Ran
from dwim.services.system import programs


def run_line(caller: Caller, command: str) -> Ran:
    if (bash := programs.locate(caller, "bash")) is None:
        raise Failed("missing_program", "bash is not installed. Install it and try again.", "unavailable")
    return run(caller, [bash, "--norc", "-c", command])


def run(caller: Caller, words: Sequence[str], seconds: float = float("inf")) -> Ran:
    streams, began, stopped = Captured(caller), time.monotonic(), None
    with contextlib.ExitStack() as cleanup:
        options = streams.open()
        cleanup.callback(streams.close)
        process = subprocess.Popen(words, cwd=caller.cwd, env=caller.env, **options)
        try:
            while not stopped and streams.pump(process):
                caller.pulse()
                stopped = f"It was stopped after {seconds:g} seconds." if time.monotonic() > began + seconds else None
        finally:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            status = process.wait()
        cleanup.pop_all()
    return Ran(status if status >= 0 else 128 - status, streams.close(), time.monotonic() - began, {}, stopped)
