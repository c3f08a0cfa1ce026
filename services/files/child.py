"""Runs a generator in a process of its own, and streams back what it yields."""

import os
import pickle
import select
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from dwim.services.capability import fence
from dwim.services.failure import Failed, failure_from

Item = TypeVar("Item")
_LENGTH = struct.Struct("!Q")


def stream(pulse: Callable[[], None], generator: Callable[..., Iterator[Item]], *arguments: Any) -> Iterator[Item]:
    """When `pulse` raises, the child is killed."""
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd="/", process_group=0
    )
    assert child.stdin and child.stdout
    try:
        with child.stdin:
            pickle.dump((generator, arguments, fence.current()), child.stdin)
        while True:
            (length,) = _LENGTH.unpack(_read(child.stdout.fileno(), _LENGTH.size, pulse))
            kind, value = pickle.loads(_read(child.stdout.fileno(), length, pulse))
            if kind == "end":
                return
            if kind == "failure":
                raise Failed(value.code, value.message, value.category, value.retryable, value.alternatives, value.rule)
            yield value
    finally:
        child.kill()
        child.stdout.close()
        child.poll()  # not wait: one that is stuck on a dead mount would hold us too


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
        generator, arguments, kept_to = pickle.load(sys.stdin.buffer)
        with fence.around(kept_to):
            for item in generator(*arguments):
                send("item", item)
        send("end", None)
    except Exception as error:
        send("failure", failure_from(error))


if __name__ == "__main__":
    _serve()
