"""One long-lived shell, and the protocol that cuts its output into blocks.

At each prompt the hook reports the shell's state on the channel, prints a `done` mark and waits. dwim takes
back the input that no program read, and releases the hook. The prompt itself is a `ready` mark. Both marks
carry a nonce, so neither `cat`, nor ssh, nor a nested shell can end a block.

In raw mode the hook is told to show the user's own prompt, and the marks end nothing.
"""

import asyncio
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Protocol

from dwim.services.terminal.block import CommandBlock
from dwim.services.terminal.capture import Capture
from dwim.services.terminal.channel import Channel, ShellState
from dwim.services.terminal.dialect import ACCEPT, HAND_BACK, Dialect
from dwim.services.terminal.emulator import Emulator
from dwim.services.terminal.pty import Pty
from dwim.services.terminal.spool import Output, Spool

HOLD_SECONDS = 0.08
"""Keys wait this long after a command starts. Most commands end sooner, and then never echo them."""
_SIGNAL_KEYS = (b"\x03", b"\x1a", b"\x1c")


class Listener(Protocol):
    def shell_output(self, block: CommandBlock, data: bytes) -> None: ...
    def shell_ready(self, finished: CommandBlock, unread: bytes) -> None: ...
    def shell_exited(self, last: CommandBlock, status: int) -> None: ...
    def shell_handed_back(self, line: str) -> None: ...
    def shell_bell(self) -> None: ...


class HostedShell:
    def __init__(
        self,
        dialect: Dialect,
        state: ShellState,
        size: tuple[int, int],
        spool: Spool,
        listener: Listener,
        clock: Callable[[], float],
        passes_through: bool,
    ) -> None:
        self.dialect = dialect
        self.state = state
        self.phase: Literal["starting", "ready", "submitted", "running", "finishing", "ended"] = "starting"
        self._spool, self._listener, self._clock = spool, listener, clock
        self._channel = Channel(state.env)
        self._opener = b"\x1b]7777;%s;" % self._channel.nonce.encode()
        self._mark = re.compile(re.escape(self._opener) + rb"(\w+)(?:;(\d+))?\x07")
        self.raw = False
        self._passes_through = passes_through
        """Whether a real terminal gets the output as it is, and so answers queries for itself."""
        self.opening: tuple[str, bytes] | None = None
        self._tail = b""
        self._held: bytes | None = None
        self._unread = b""
        self._status: int | None = None
        self._waiting: Callable[[], None] | None = None
        self.withdrawn = False
        self._release: asyncio.TimerHandle | None = None
        self.emulator = Emulator(*size, self._reply, listener.shell_bell)
        self._capture = self._begin(None)
        command, extra = dialect.launch(self._channel.folder, state.env)
        env = {**state.env, **extra, "PWD": str(state.cwd)} | ({} if passes_through else {"TERM": "xterm-256color"})
        env |= {"DWIM_NONCE": self._channel.nonce, "DWIM_CHANNEL": str(self._channel.folder)}
        self._pty = Pty(command, env, state.cwd, size, self._receive, self._exited)

    @property
    def block(self) -> CommandBlock:
        return self._capture.block

    def submit(self, command: str, on_interrupt: Callable[[], None] | None = None) -> CommandBlock:
        """With `on_interrupt`, the command waits for `proceed`, and Ctrl+C before that withdraws it."""
        assert self.phase == "ready"
        self._capture.finish()
        self._capture, self.phase, self._held = self._begin(command), "submitted", b""
        self._waiting, self.withdrawn = on_interrupt, False
        if not on_interrupt:
            self._pty.write(self.dialect.load(command, self.folder) + ACCEPT)
        return self.block

    def proceed(self) -> None:
        if self._waiting and self.phase == "submitted":
            self._waiting, self.block.started = None, self._clock()
            self._pty.write(self.dialect.load("" if self.withdrawn else self.block.command or "", self.folder) + ACCEPT)

    def enter_raw(self, line: str, keys: bytes = b"") -> CommandBlock:
        """Shows the shell's own prompt with `line` in its editor, and then presses `keys`."""
        self.raw, self.opening = True, (line, keys)
        block = self.submit("")
        block.command, self._capture.whole_screen = "/terminal", True
        return block

    def leave_raw(self) -> None:
        """At the prompt, its line comes back. A program that is running goes on as an ordinary block."""
        if self._pty.shell_has_terminal and not self.emulator.alternate:
            self._pty.write(HAND_BACK)
        else:
            self.raw = self._capture.whole_screen = False

    @property
    def folder(self) -> Path:
        """Private, and in memory where the system allows."""
        return self._channel.folder

    @property
    def pid(self) -> int:
        return self._pty.pid

    def send(self, keys: bytes) -> None:
        if keys == b"\x03" and self._waiting:
            self.withdrawn, self._held = True, b""
            self._waiting()
            self.proceed()
            return
        if keys in _SIGNAL_KEYS and self.phase in ("starting", "running"):
            self._let_go()
            self._pty.discard_unsent()  # as the terminal itself does; a long paste must not delay Ctrl+C
        self.block.keys_sent += 0 if keys.startswith(b"\x1b") and not keys.startswith(b"\x1b[200~") else len(keys)
        if self._held is None:
            self._pty.write(keys)
        else:
            self._held += keys

    def resize(self, columns: int, rows: int) -> None:
        if (columns, rows) != (self.emulator.columns, self.emulator.rows):
            self.emulator.resize(columns, rows)
            self._capture.resized()
            self._pty.resize(columns, rows)

    def refresh(self) -> None:
        if self.phase != "ended":
            self._capture.refresh()

    def close(self) -> None:
        if self.phase != "ended":
            self.phase = "ended"
            self._pty.close()
            self._channel.close()

    def _begin(self, command: str | None) -> Capture:
        return Capture(self.emulator, CommandBlock(command, Output(self._spool), self._clock()))

    def _reply(self, data: bytes) -> None:
        if not self._passes_through:
            self._pty.write(data)

    def _let_go(self) -> None:
        if self.phase == "running" and self._held is not None and not self.opening:
            held, self._held = self._held, None
            self._pty.write(held)

    def _receive(self, data: bytes) -> None:
        data, self._tail = self._tail + data, b""
        while data and self.phase != "ended":
            mark = self._mark.search(data) if self._opener in data else None
            if self.phase == "submitted":
                accepted = self.dialect.accepted.search(data, 0, mark.start() if mark else len(data))
                if accepted:
                    self._started()
                    data = data[accepted.end() :]
                    continue
                if not mark:
                    self._tail = data[-200:]
                    return
            elif mark:
                self._show(data[: mark.start()])
            else:
                cut = data.rfind(b"\x1b", -len(self._opener) - 16)
                partial = cut >= 0 and self._opener.startswith(data[cut : cut + len(self._opener)])
                self._show(data[:cut] if partial else data)
                self._tail = data[cut:] if partial else b""
                return
            data = data[mark.end() :]
            self._marked(mark[1], int(mark[2]) if mark[2] else None)

    def _show(self, data: bytes) -> None:
        if data:
            self._capture.feed(data)
            self._listener.shell_output(self.block, data)

    def _started(self) -> None:
        self.phase = "running"
        self._release = asyncio.get_running_loop().call_later(HOLD_SECONDS, self._let_go)

    def _marked(self, kind: bytes, status: int | None) -> None:
        if kind == b"start" and self.phase == "submitted":
            self._started()
        elif kind == b"done":
            self.state, self._status = self._channel.take_state(self.dialect) or self.state, status
            self.phase = "running" if self.raw else "finishing"
            if not self.raw:
                self._unread += self._pty.take_unread().replace(b"\n", b"\r")
                self._held = self._held or b""
            self._channel.release_hook(self.raw)
        elif kind == b"line":
            self._listener.shell_handed_back(os.fsdecode((self.folder / "line").read_bytes()))
            self.raw, self.phase, self._held = False, "submitted", b""
            self._pty.write(ACCEPT)
        elif kind == b"ready" and self.raw:
            if self.opening and self.phase == "running":
                (line, keys), self.opening = self.opening, None
                self._pty.write(self.dialect.load(line, self.folder) + keys)
                self._let_go()
        elif kind == b"ready" and self.phase in ("starting", "running", "finishing"):
            self._channel.forget_answers()
            finished = self._finish(self._status if status is None else status)
            unread, self._unread, self._held = self._unread + (self._held or b""), b"", None
            self._capture, self.phase = self._begin(None), "ready"
            self._listener.shell_ready(finished, unread)

    def _finish(self, status: int | None) -> CommandBlock:
        if self._release:
            self._release.cancel()
        self._capture.finish()
        block = self.block
        if block.command is not None:
            block.status, block.seconds = 130 if self.withdrawn else status, self._clock() - block.started
        return block

    def _exited(self, status: int) -> None:
        last = self._finish(status if status >= 0 else 128 - status)
        self.close()
        self._listener.shell_exited(last, status)
