"""The full-screen shell. It composes the widgets, passes keys to the keyboard, and draws the session."""

import asyncio
import math
import os
import signal
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from textual import events
from textual.app import App, ComposeResult

from dwim.services.capability.context import short_path
from dwim.services.config.folders import home_of
from dwim.services.failure import failure_from
from dwim.shell.driver import RawDriver, Typed
from dwim.shell.hints import Hints
from dwim.shell.keyboard import HELP, Keyboard
from dwim.shell.printing import say
from dwim.shell.session import Session
from dwim.shell.wiring import Runtime, current_directory
from dwim.widgets import pages
from dwim.widgets.prompt import Prompt
from dwim.widgets.status import Status
from dwim.widgets.text import View
from dwim.widgets.transcript import Transcript

FRAME_SECONDS = 1 / 30
PROMPT_LINGERS_SECONDS = 0.2
"""A quick command ends before the prompt makes way for it, so the screen does not jump."""


class DwimApp(App[int], inherit_bindings=False):
    TITLE = "dwim"
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden hidden; }"

    def __init__(
        self, runtime: Runtime | None = None, cwd: Path | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        super().__init__(driver_class=RawDriver)
        self.theme = "ansi-dark"
        self.helping = False
        self.fault: str | None = None
        self._start = (runtime or Runtime(os.environ), cwd or current_directory(), clock)
        self._frame: asyncio.Handle | None = None
        self._drawn_at = self._prompt_until = 0.0

    def compose(self) -> ComposeResult:
        runtime, cwd, clock = self._start
        self.session = Session(runtime, cwd, self, clock)
        self.session.start(*self._terminal_size())
        self.keyboard = Keyboard(self.session, self)
        self.hints = Hints(self.session, self.draw)
        self.transcript, self.prompt, self.status = Transcript(self.session.blocks, self._view()), Prompt(), Status()
        yield from (self.transcript, self.prompt, self.status)

    def on_mount(self) -> None:
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self.exit, 128 + number)
        asyncio.get_running_loop().set_exception_handler(self._on_loop_error)
        self.draw()

    def on_unmount(self) -> None:
        if self._frame:
            self._frame.cancel()
        if hasattr(self, "keyboard"):
            self.session.close()

    def on_resize(self, event: events.Resize) -> None:
        if hasattr(self, "keyboard"):
            self.session.shell.resize(max(2, event.size.width), max(1, event.size.height - 1))
            self.session_changed()

    def on_typed(self, message: Typed) -> None:
        for press in message.presses:
            self.keyboard.press(press)
        self.draw()

    def on_hung_up(self) -> None:
        self.exit(128 + signal.SIGHUP)

    def scroll_transcript(self, rows: int | None, pages: int = 0) -> None:
        if rows is None:
            self.transcript.bottom = None
        else:
            self.transcript.scroll_rows(rows + pages * max(1, self.transcript.plan.height - 2))

    def clear_transcript(self) -> None:
        session = self.session
        self.transcript.bottom = None
        self.transcript.cleared = len(session.blocks) - bool(session.waiting or session.working)

    def session_changed(self) -> None:
        if self._frame is None and self.is_running:
            delay = max(0.0, self._drawn_at + FRAME_SECONDS - time.monotonic())
            self._frame = asyncio.get_running_loop().call_later(delay, self.draw)

    def session_drafted(self, text: str) -> None:
        editor = self.keyboard.editor
        editor.set(f"{text}\n{editor.text}" if editor.text else text)

    def session_returned(self, keys: bytes) -> None:
        self.keyboard.take_back(keys)

    def session_rang(self) -> None:
        self.bell()

    def session_ended(self, status: int, why: str = "") -> None:
        self.fault = why or None
        self.exit(status)

    def draw(self) -> None:
        if self._frame:
            self._frame.cancel()
        self._frame, self._drawn_at = None, time.monotonic()
        session, keyboard, (width, height) = self.session, self.keyboard, self.size
        session.shell.refresh()
        if not session.keys_go_to_shell:
            self._prompt_until = math.inf
        else:
            self._prompt_until = min(self._prompt_until, self._drawn_at + PROMPT_LINGERS_SECONDS)
        prompting = self._drawn_at < self._prompt_until and not session.shell.block.fullscreen
        if prompting and session.keys_go_to_shell:
            self.session_changed()
        if self.prompt.display != prompting:
            self.prompt.display = prompting
        hint = self.hints.for_text(keyboard.editor.text)
        self.prompt.draw(keyboard.editor, hint, keyboard.menu, width, max(1, height // 3))
        started = any(getattr(block, "text", "") is not None for block in session.blocks[:20])
        self.transcript.page = pages.help_page(HELP, width) if self.helping else None
        self.transcript.above = [] if started else pages.welcome(width)
        self.transcript.draw(self._view(), max(1, height - 1 - prompting * len(self.prompt.rows)))
        self.status.draw(self._place(), session.branch, session.download, self._keys(prompting), width)

    def _keys(self, prompting: bool) -> list[tuple[str, str]]:
        if self.transcript.bottom:
            return [("Esc" if prompting else "Any key", "back to the end")]
        if not prompting:
            return [] if self.session.shell.block.fullscreen else [("Ctrl+C", "stop")]
        return [("Esc", "close")] if self.helping else [("F1", "help"), ("Ctrl+J", "new line")]

    def _place(self) -> str:
        state = self.session.shell.state
        host = f"{os.uname().nodename.split('.')[0]}:" if "SSH_CONNECTION" in state.env else ""
        return host + short_path(str(state.cwd), "\0", str(home_of(state.env)))

    def _view(self) -> View:
        state, now = self.session.shell.state, datetime.fromtimestamp(self.session.clock())
        return View(max(10, self.size.width), str(state.cwd), str(home_of(state.env)), now)

    def _terminal_size(self) -> tuple[int, int]:
        return max(2, self.size.width), max(1, self.size.height - 1)

    def _on_loop_error(self, loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
        if isinstance(error := context.get("exception"), Exception):
            self._handle_exception(error)

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback. The terminal is restored, and the command line says what happened."""
        self.fault = self.fault or failure_from(error).message
        self._exception = self._exception or error
        self._exception_event.set()
        self.exit(1)


def run_app() -> int:
    app = DwimApp()
    status = app.run()
    if app.fault:
        say(app.fault)
    return status or 0
