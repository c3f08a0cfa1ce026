"""Runs a generator in a process of its own, and streams back what it yields."""

import contextlib
import os
import pickle
import select
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from dwim.services.capability import fence
from dwim.services.failure import Failed, failure_from

Item = TypeVar("Item")
IDLE_SECONDS = 20
_LENGTH = struct.Struct("!Q")
_idle: "list[subprocess.Popen[bytes]]" = []
"""One that has finished is kept a while, since to start it takes far longer than most scans."""
_timers: dict[int, threading.Timer] = {}


def stream(pulse: Callable[[], None], generator: Callable[..., Iterator[Item]], *arguments: Any) -> Iterator[Item]:
    """When `pulse` raises, the child is killed."""
    child, is_free = _take(), False
    assert child.stdin and child.stdout
    try:
        pickle.dump((generator, arguments, fence.current()), child.stdin)
        child.stdin.flush()
        while True:
            (length,) = _LENGTH.unpack(_read(child.stdout.fileno(), _LENGTH.size, pulse))
            kind, value = pickle.loads(_read(child.stdout.fileno(), length, pulse))
            if is_free := kind == "end":
                return
            if kind == "failure":
                raise Failed(value.code, value.message, value.category, value.retryable, value.alternatives, value.rule)
            yield value
    finally:
        _keep(child) if is_free and not _idle else _end(child)


def _take() -> "subprocess.Popen[bytes]":
    with contextlib.suppress(IndexError):
        if (child := _idle.pop()).poll() is None:
            return child
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd="/", process_group=0)


def _keep(child: "subprocess.Popen[bytes]") -> None:
    def end_if_idle() -> None:
        with contextlib.suppress(ValueError):
            _idle.remove(child)
            _end(child)

    if earlier := _timers.pop(child.pid, None):
        earlier.cancel()
    _idle.append(child)
    timer = _timers[child.pid] = threading.Timer(IDLE_SECONDS, end_if_idle)
    timer.daemon = True
    timer.start()


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    _timers.pop(child.pid, None)
    for pipe in filter(None, (child.stdin, child.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
    threading.Thread(target=child.wait, daemon=True).start()  # one that is stuck on a dead mount would hold us too


def _read(descriptor: int, size: int, pulse: Callable[[], None]) -> bytearray:
    data = bytearray()
    while len(data) < size:
        pulse()
        if select.select([descriptor], [], [], 0.05)[0]:
            chunk = os.read(descriptor, size - len(data))
            if not chunk:
                raise Failed("scan_died", "The scan ended before it was done. Try again.", "system", True)
            data += chunk
    return data


def _serve() -> None:
    def send(kind: str, value: object) -> None:
        data = pickle.dumps((kind, value))
        sys.stdout.buffer.write(_LENGTH.pack(len(data)) + data)
        sys.stdout.buffer.flush()

    try:
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            generator, arguments, kept_to = pickle.load(sys.stdin.buffer)
            with fence.around(kept_to):
                for item in generator(*arguments):
                    send("item", item)
            send("end", None)
    except Exception as error:
        send("failure", failure_from(error))


if __name__ == "__main__":
    _serve()
