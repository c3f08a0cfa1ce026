"""Where a sandboxed command's input and output go: into a bounded buffer, or to the user's terminal."""

import contextlib
import fcntl
import os
import re
import select
import subprocess
import termios
import tty
from typing import Any

from dwim.services.capability.context import USER, Caller, Progress
from dwim.services.capability.results import Text
from dwim.services.sandbox.limits import TICK_SECONDS
from dwim.services.system import units

KEPT_BYTES = 1 << 20
"""Of the start of the output, and as much of its end."""
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))")
_LIVE_BYTES, _LIVE_LINES = 4096, 8


class Captured:
    """It has no input but its caller's `feed`, so a program that asks a question gets no answer."""

    interactive = False

    def __init__(self, caller: Caller) -> None:
        self._caller, self._head, self._tail, self._omitted = caller, bytearray(), bytearray(), 0

    def open(self) -> dict[str, Any]:
        self._reader, self._writer = os.pipe()
        self._is_handed_over = self._has_ended = False
        stdin = self._caller.feed.stream if self._caller.feed else subprocess.DEVNULL
        streams = {"stdin": stdin, "stdout": self._writer, "stderr": self._writer}
        return streams | {"start_new_session": True}

    def pump(self, process: "subprocess.Popen[bytes]") -> bool:
        self._hand_over()
        if self._has_ended:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(TICK_SECONDS)
        elif select.select([self._reader], [], [], TICK_SECONDS)[0]:
            self._take(os.read(self._reader, 1 << 16))
            return True
        return process.poll() is None

    def close(self) -> str:
        self._hand_over()
        os.close(self._reader)
        gap = f"\n… {units.size(self._omitted)} left out …\n".encode() if self._omitted else b""
        whole = self._head + gap + self._tail
        # An agent may write back what it has read.
        return _plain(whole) if self._caller.principal == USER else whole.decode(errors="surrogateescape")

    def _hand_over(self) -> None:
        if not self._is_handed_over:
            self._is_handed_over = True
            os.close(self._writer)

    def _take(self, data: bytes) -> None:
        self._has_ended = not data
        (self._head if len(self._head) < KEPT_BYTES else self._tail).extend(data)
        if (excess := len(self._tail) - KEPT_BYTES) > 0:
            del self._tail[:excess]
            self._omitted += excess
        latest = _plain((self._tail or self._head)[-_LIVE_BYTES:]).splitlines()[-_LIVE_LINES:]
        self._caller.report(Progress("Running in a sandbox", Text("\n".join(latest))))


class Relayed:
    """It gets a terminal of its own, so that it cannot type into the user's."""

    interactive = True

    def open(self) -> dict[str, Any]:
        self._outer, self._inner = os.openpty()
        self._settings, self._size, self._last = termios.tcgetattr(0), b"", b""
        termios.tcsetattr(self._inner, termios.TCSANOW, self._settings)
        self._follow_size()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._inner)
        return streams | {"start_new_session": True, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}

    def pump(self, process: "subprocess.Popen[bytes]") -> bool:
        if not self._last:
            tty.setraw(0, termios.TCSANOW)
        self._follow_size()
        ready = select.select([0, self._outer], [], [], TICK_SECONDS)[0]
        if 0 in ready:
            if not (keys := os.read(0, 1024)):
                return False
            os.write(self._outer, keys)
        if self._outer in ready:
            self._last = os.read(self._outer, 1 << 16)
            with open(1, "wb", closefd=False) as screen:
                screen.write(self._last)
        return self._outer in ready or process.poll() is None

    def close(self) -> str:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, self._settings)
        os.close(self._outer)
        os.close(self._inner)
        return _plain(self._last)

    def _follow_size(self) -> None:
        if (size := fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8))) != self._size:
            self._size = size
            fcntl.ioctl(self._outer, termios.TIOCSWINSZ, size)


def _plain(data: bytes | bytearray) -> str:
    """Without colours, and with only the last state of a line that was redrawn."""
    lines = _ESCAPES.sub("", data.decode(errors="replace")).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
