"""A process in a pseudo-terminal, read and written from the event loop without ever blocking it."""

import asyncio
import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

_GULP, _GULP_SECONDS = 1 << 19, 0.012


class Pty:
    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: Path,
        size: tuple[int, int],
        on_output: Callable[[bytes], None],
        on_exit: Callable[[int], None],
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._on_output, self._on_exit = on_output, on_exit
        self._unsent = bytearray()
        self._closed = False
        self._master, self._slave = os.openpty()
        os.set_blocking(self._master, False)
        self.resize(*size)
        modes = termios.tcgetattr(self._slave)
        modes[0] |= getattr(termios, "IUTF8", 0o40000)  # so that Backspace takes a whole character
        termios.tcsetattr(self._slave, termios.TCSANOW, modes)
        self._process = subprocess.Popen(command, stdin=self._slave, env=env, cwd=cwd, preexec_fn=_take_the_terminal)
        self.pid = self._process.pid
        self._loop.add_reader(self._master, self._read)
        threading.Thread(target=self._wait, daemon=True).start()

    def write(self, data: bytes) -> None:
        self._unsent += data
        self._send()

    def resize(self, columns: int, rows: int) -> None:
        if not self._closed:
            fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def take_unread(self) -> bytes:
        """Input that no program has read, an unfinished line included."""
        modes = termios.tcgetattr(self._slave)
        raw = [*modes[:3], modes[3] & ~termios.ICANON, *modes[4:6], list(modes[6])]
        raw[6][termios.VMIN] = raw[6][termios.VTIME] = 0
        termios.tcsetattr(self._slave, termios.TCSANOW, raw)
        unread = b"".join(iter(lambda: os.read(self._slave, 4096), b""))
        termios.tcsetattr(self._slave, termios.TCSANOW, modes)
        unread, self._unsent = unread + self._unsent, bytearray()
        return unread

    @property
    def shell_has_terminal(self) -> bool:
        return os.tcgetpgrp(self._master) == self.pid

    def discard_unsent(self) -> None:
        self._unsent.clear()

    def close(self) -> None:
        """Hangs up, as a terminal does."""
        if not self._closed:
            self._closed = True
            self._loop.remove_reader(self._master)
            self._loop.remove_writer(self._master)
            os.close(self._slave)
            os.close(self._master)
            self._process.send_signal(signal.SIGHUP)

    def _read(self) -> None:
        # The kernel hands over 4 kB at a time; in a flood, gather many before paying to process them.
        chunks, size, deadline = [], 0, time.monotonic() + _GULP_SECONDS
        while size < _GULP and time.monotonic() < deadline:
            try:
                chunks.append(os.read(self._master, _GULP))
            except BlockingIOError:
                if size < 1024 or not select.select([self._master], [], [], 0.001)[0]:
                    break
            except OSError:
                break
            else:
                size += len(chunks[-1])
        if size:
            self._on_output(b"".join(chunks))

    def _send(self) -> None:
        if self._closed:
            return
        with contextlib.suppress(OSError):
            del self._unsent[: os.write(self._master, self._unsent)]
        if self._unsent:
            self._loop.add_writer(self._master, self._send)
        else:
            self._loop.remove_writer(self._master)

    def _wait(self) -> None:
        status = self._process.wait()
        with contextlib.suppress(RuntimeError):  # the loop has ended first
            self._loop.call_soon_threadsafe(self._exited, status)

    def _exited(self, status: int) -> None:
        if not self._closed:
            self._read()
            self.close()
            self._on_exit(status)


def _take_the_terminal() -> None:
    os.login_tty(0)
    for number in (signal.SIGINT, signal.SIGQUIT):  # if what started dwim ignores them, no Ctrl+C would work
        signal.signal(number, signal.SIG_DFL)
