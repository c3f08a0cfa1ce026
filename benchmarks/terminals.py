"""Programs in a pseudo-terminal, with a clock on what they print; and a slow link to put in between."""

import collections
import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from dwim.services.config.folders import Folders

DWIM = [str(Path(sys.executable).with_name("dwim"))]
BASH = ["bash", "-i"]


def textual_app(widget: str) -> list[str]:
    code = f"""
from textual.app import App
from textual.widgets import {widget}
class Bare(App):
    def compose(self):
        yield {widget}({'"READY"' if widget == "Static" else 'placeholder="READY"'})
Bare().run()"""
    return [sys.executable, "-c", code]


def environment(home: Path) -> dict[str, str]:
    (home / ".bashrc").write_text("PS1='READY> '")
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "SHELL": "bash", "LANG": "C.UTF-8", "TERM": "xterm-256color"}
    return env | {"HF_HUB_CACHE": str(Folders.of(os.environ).hub)}


class Terminal:
    """With `delay` and `rate` it is a link: a round trip in seconds, and bytes a second behind a 64 kB buffer."""

    def __init__(self, command: list[str], home: Path, delay: float = 0, rate: float = float("inf")) -> None:
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        self.delay, self.rate, self.received = delay, rate, 0
        self._in_flight: collections.deque[tuple[float, bytes]] = collections.deque()
        self._free_at, self.latest = 0.0, b""
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=slave, env=environment(home), cwd=home, preexec_fn=lambda: os.login_tty(0)
        )
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGHUP)
        os.close(self.master)
        self.process.wait()

    def send(self, keys: str) -> None:
        self.wait_for(None, self.delay / 2)
        os.write(self.master, keys.encode())

    def wait_for(self, text: str | None, seconds: float = 300) -> float:
        """Returns when it arrived."""
        seen, deadline = b"", time.perf_counter() + seconds
        while (now := time.perf_counter()) < deadline:
            while self._in_flight and self._in_flight[0][0] <= now:
                seen = seen[-100:] + self._in_flight.popleft()[1]
                if text and text.encode() in seen:
                    return now
            has_room = not self._in_flight or (self._free_at - now) * min(self.rate, 1e12) < 65536
            patience = min(deadline, self._in_flight[0][0] if self._in_flight else deadline) - now
            if select.select([self.master] * has_room, [], [], max(0, patience))[0]:
                data = os.read(self.master, 1500 if self.delay else 1 << 16)
                self.received, self.latest = self.received + len(data), self.latest[-30_000:] + data
                self._free_at = max(self._free_at, time.perf_counter()) + len(data) / self.rate
                self._in_flight.append((self._free_at + self.delay / 2, data))
        if text:
            raise TimeoutError(text)
        return now

    def time(self, keys: str, text: str) -> float:
        started = time.perf_counter()
        self.send(keys)
        return self.wait_for(text) - started
