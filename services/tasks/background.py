"""Starts a task's agent in a process that outlives the shell, and stops one in whichever process it works.

While an agent works, it keeps a file beside the task's lock. Taking that away asks it to stop.
"""

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.tasks.task import Task

_POLL_SECONDS, _PATIENCE_SECONDS = 0.1, 30


def start(caller: Caller, task: Task) -> None:
    """Returns once the agent has the task."""
    _sign(task).unlink(missing_ok=True)
    command = [sys.executable, "-P", "-m", "dwim", "task", "resume", "--unattended", task.name]
    env, log = {**caller.env, "DWIM_SESSION": caller.session}, _sign(task).with_suffix(".log")
    with log.open("wb") as errors:
        child = subprocess.Popen(
            command,
            cwd=task.repository.checkout,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
    threading.Thread(target=child.wait, daemon=True).start()
    _wait(caller, lambda: _sign(task).exists() or child.returncode is not None)
    if child.returncode:
        said = log.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("✗ ")
        raise Failed("task_failed", f"{said} /task_resume {task.name} tries again.".strip(), "system", retryable=True)


def stop(caller: Caller, task: Task) -> None:
    """Returns once it has."""
    if task.state != "at work":
        raise Failed("nothing_matched", f"The task {task.name} is not at work.")
    if not _sign(task).exists():
        raise Failed("task_busy", f"The task {task.name} is a recipe's. Stop it where it runs.", "conflict")
    _sign(task).unlink(missing_ok=True)
    if not _wait(caller, lambda: task.state != "at work"):
        raise Failed("task_busy", f"The task {task.name} was asked to stop, and has not yet.", "conflict", True)


@contextlib.contextmanager
def stoppable(task: Task, on_stop: Callable[[], None]) -> Iterator[None]:
    is_over, sign = threading.Event(), _sign(task)

    def watch() -> None:
        while not is_over.wait(_POLL_SECONDS):
            if not sign.exists():
                on_stop()

    sign.touch()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
        sign.unlink(missing_ok=True)


def _sign(task: Task) -> Path:
    return task.repository.state / f"{task.name}.working"


def _wait(caller: Caller, is_done: Callable[[], bool]) -> bool:
    until = time.monotonic() + _PATIENCE_SECONDS
    while not is_done() and time.monotonic() < until:
        caller.pulse()
        time.sleep(_POLL_SECONDS / 2)
    return is_done()
