"""The full-screen shell. It composes the widgets, passes keys to the keyboard, and draws the session."""

import asyncio
import gc
import math
import os
import re
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from textual import events
from textual.app import App, ComposeResult

from dwim.services.capability.context import short_path
from dwim.services.capability.view import View, printable
from dwim.services.config.folders import home_of, host_name
from dwim.services.failure import failure_from
from dwim.services.system import units
from dwim.services.terminal import syntax
from dwim.shell import outer
from dwim.shell.background import in_thread
from dwim.shell.driver import RawDriver, Typed
from dwim.shell.hints import Hints
from dwim.shell.keyboard.dispatch import Keyboard
from dwim.shell.printing import say
from dwim.shell.session import Session
from dwim.shell.side_pane import NARROWEST_BESIDE, WIDTH, SidePane
from dwim.shell.wiring import Runtime, current_directory
from dwim.widgets import pages, theme
from dwim.widgets.frame import Frame
from dwim.widgets.prompt import PromptState, prompt_rows
from dwim.widgets.status import status_line
from dwim.widgets.text import Line, clip
from dwim.widgets.transcript import Transcript

FRAME_SECONDS = 1 / 60
FLOOD_FRAME_SECONDS = 0.2
"""Nobody reads a flood. Fewer frames leave the time to the program, and a slow link free for Ctrl+C."""
PROMPT_LINGERS_SECONDS = 0.2
"""A quick command ends before the prompt makes way for it, so the screen does not jump."""
_FLOOD_BYTES = 1 << 14
_COLOURED_UP_TO = 4000
_PROGRAM_COPIES = re.compile(rb"\x1b\]52;\w*;[A-Za-z0-9+/=]+(?:\x07|\x1b\\)")

_OF_A_NOTICE = 24


class DwimApp(App[int], inherit_bindings=False):
    TITLE = "dwim"
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden hidden; }"

    def __init__(self, runtime: Runtime, cwd: Path, clock: Callable[[], float] = time.time, first: str = "") -> None:
        """`first` is a line to start with."""
        super().__init__(driver_class=RawDriver, ansi_color=True)
        self.theme = "ansi-dark"
        self.help_from: int | None = None
        self.fault: str | None = None
        self._runtime, self._cwd, self._clock, self._first = runtime, cwd, clock, first
        self._next_draw: asyncio.TimerHandle | None = None
        self._drawn_at, self._prompt_until, self._printed = 0.0, math.inf, 0
        self._announced: tuple[str | None, Path] | None = None
        self._notice = ""

    def compose(self) -> ComposeResult:
        self.session = Session(self._runtime, self._cwd, self, self._clock)
        self.session.start(max(2, self.size.width), max(1, self.size.height - 1))
        self.transcript, self.frame = Transcript(self.session.blocks, self._view()), Frame()
        self.hints = Hints(self.session, self._draw_prompt)
        self.pane = SidePane(self.session)
        self.keyboard = Keyboard(self.session, self)
        if self._first:
            self.session.submit(self._first)
        yield self.frame

    def on_mount(self) -> None:
        loop, setting = asyncio.get_running_loop(), self._runtime.settings.theme
        vars(sys.stdout).setdefault("encoding", "utf-8")  # Textual's stand-in has none, and libtmux asks
        loop.set_exception_handler(self._on_loop_error)
        self._set_light(setting == "light" or (setting == "auto" and theme.is_light_by(self._runtime.env)))
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                loop.add_signal_handler(number, self.exit, 128 + number)
            self._write(theme.ASK_BACKGROUND if setting == "auto" else "")
            in_thread(lambda: outer.join_tmux(self._runtime.env))
        self.draw()
        gc.freeze()
        gc.enable()

    def on_unmount(self) -> None:
        if hasattr(self, "keyboard"):
            self.keyboard.prompt.completing.close()
            self.session.close()
        if self._next_draw:
            self._next_draw.cancel()

    def on_resize(self, event: events.Resize) -> None:
        if hasattr(self, "keyboard"):
            self.session.shell.resize(max(2, event.size.width), max(1, event.size.height - 1))
            self.session_changed()

    def on_typed(self, message: Typed) -> None:
        only_prompt, self._notice = not self._notice, ""
        for press in message.presses:
            if press.name == "report" and (light := theme.is_light_reply(press.raw)) is not None:
                self._set_light(light)
            try:
                only_prompt &= self.keyboard.press(press)
            except Exception as error:  # one key's fault must not cost the user their shell and its jobs
                self.session.tell(failure_from(error))
        if only_prompt:
            self._draw_prompt()
        elif not self.session.keys_go_to_shell or self.transcript.bottom or message.presses[-1].name == "mouse":
            self.draw()

    def on_hung_up(self) -> None:
        self.exit(128 + signal.SIGHUP)

    def uncover(self) -> None:
        if self.size.width < NARROWEST_BESIDE:
            self.pane.close()

    def copy(self, text: str) -> None:
        async def through_tmux() -> None:
            if advice := await in_thread(lambda: outer.copy_through_tmux(self._runtime.env, kept)):
                self._notice = advice
                self.session_changed()

        kept = text[-outer.MAX_COPIED :]
        self._write(outer.clipboard_sequence(kept))
        self._notice = "copied " + ("the last 1 MB" if kept != text else units.counted(kept.count("\n") + 1, "line"))
        self.session.tasks.spawn(through_tmux())

    def session_changed(self) -> None:
        loop = asyncio.get_running_loop()
        flooding = (
            self._printed > _FLOOD_BYTES and self.session.keys_go_to_shell and not self.session.shell.block.fullscreen
        )
        due = self._drawn_at + (FLOOD_FRAME_SECONDS if flooding else FRAME_SECONDS)
        if self._next_draw and self._next_draw.when() != due:
            self._next_draw.cancel()
        if self.is_running and (self._next_draw is None or self._next_draw.cancelled()):
            self._next_draw = loop.call_at(due, self.draw)

    def session_printed(self, data: bytes) -> None:
        self._printed += len(data)
        if b"\x1b]52;" in data:
            self._write(b"".join(_PROGRAM_COPIES.findall(data)).decode())
        self.session_changed()

    def session_drafted(self, text: str) -> None:
        editor = self.keyboard.prompt.editor
        editor.set("\n".join(filter(None, (text, editor.text))))

    def session_offered(self, command: str) -> None:
        editor = self.keyboard.prompt.editor
        editor.set(editor.text or command)  # what is being typed stays; the command is on the screen

    def session_returned(self, keys: bytes) -> None:
        self.keyboard.take_back(keys)

    def session_browsed(self) -> bool:
        self.keyboard.prompt.browse_memory()
        return True

    def session_paned(self, name: str) -> bool:
        self.keyboard.prompt.tend_daemons() if name == "daemons" else self.pane.show(name)
        return True

    def session_rang(self) -> None:
        self.bell()

    def session_ended(self, status: int, why: str = "") -> None:
        self.fault = why or None
        self.exit(status)

    def draw(self) -> None:
        if self._next_draw:
            self._next_draw.cancel()
        self._next_draw, self._drawn_at, self._printed = None, time.monotonic(), 0
        session, (width, height) = self.session, self.size
        session.shell.refresh()
        running = session.keys_go_to_shell
        self._prompt_until = min(self._prompt_until, self._drawn_at + PROMPT_LINGERS_SECONDS) if running else math.inf
        prompting = self._drawn_at < self._prompt_until and not session.shell.block.fullscreen
        if prompting and running:
            self._next_draw = asyncio.get_running_loop().call_at(self._prompt_until, self.draw)
        self._announce(session.shell.block.command if not prompting else None)
        frame = self.frame
        frame.prompt = self._prompt_rows() if prompting else []
        started = any(getattr(block, "text", "") is not None for block in session.blocks[:20])
        self.transcript.page = None
        if self.help_from is not None:
            page = pages.help_page(self.keyboard.prompt.keymap.rows(), width)
            self.help_from = max(0, min(self.help_from, len(page) - height + 3))
            self.transcript.page = page[self.help_from :]
        view, has_pane = self._view(), self.pane.name and self.help_from is None and not session.shell.block.fullscreen
        if has_pane and width < NARROWEST_BESIDE:
            self.transcript.page, has_pane = self.pane.lines(view, height - 1 - len(frame.prompt)), False
        view = replace(view, width=width - WIDTH) if has_pane else view
        self.transcript.above = [] if started else pages.welcome(view.width)
        frame.transcript = self.transcript.rows(view, max(1, height - 1 - len(frame.prompt)))
        if has_pane:
            frame.transcript = self.pane.beside(frame.transcript, view)
        place, branch = (self._notice, "") if self._notice else (self._place(), session.upkeep.branch)
        keys = [] if self._notice else self._footer(prompting)
        frame.status = status_line(place, branch, session.upkeep.download, keys, width)
        frame.redraw()

    def _draw_prompt(self) -> None:
        rows = self._prompt_rows()
        if len(rows) == len(self.frame.prompt):
            self.frame.prompt = rows
            self.frame.redraw()
        else:
            self.draw()

    def _prompt_rows(self) -> list[Line]:
        return prompt_rows(self._prompt_state(), self.size.width, max(1, self.size.height // 3))

    def _prompt_state(self) -> PromptState:
        prompt = self.keyboard.prompt
        if mode := prompt.mode:
            return PromptState(mode.editor, mode.sign, mode.hint, mode.menu)
        text = prompt.editor.text
        hint = "complete" if prompt.completing.names_a_capability else self.hints.for_text(text)
        roles = syntax.roles(text) if self.hints.is_shell and 0 < len(text) < _COLOURED_UP_TO else ()
        sign = "❮" if prompt.vi.commanding else "❯"
        return PromptState(prompt.editor, sign, hint, prompt.completing.menu, prompt.ghost, roles)

    def _footer(self, prompting: bool) -> list[tuple[str, str]]:
        shell, label = self.session.shell, self.keyboard.prompt.keymap.label
        if self.keyboard.prompt.mode:
            return list(self.keyboard.prompt.mode.footer)
        if self.transcript.bottom:
            return [("Esc" if prompting else "Any key", "back to the end")]
        if shell.raw:
            return [(label("terminal"), "back to dwim"), ("no undo", "here")]
        if not prompting and (elsewhere := self.session.protecting.elsewhere):
            return [
                ("exit", "leaves the sandbox") if elsewhere == "the sandbox" else ("no undo", f"inside {elsewhere}")
            ]
        if not prompting:
            return [] if shell.block.fullscreen else [("Ctrl+C", "stop")]
        if self.help_from is not None:
            return [("Esc", "close"), ("↑↓", "scroll")]
        if self.pane.name:
            return [(label("panes"), "next pane"), ("Esc", "close")]
        count = 0 if self.session.requests.waiting else self.session.doorbell.waiting
        waiting = [("/review", f"{units.counted(count, 'request')} waiting")] * bool(count)
        if notices := self.session.doorbell.notices:
            more = f" +{len(notices) - 1}" * (len(notices) > 1)
            waiting.append(("/notices", clip(printable(notices[0]), _OF_A_NOTICE) + more))
        waiting += [("/private", "is on")] * self.session.private
        if count := len(self.session.requests.backstage.exchanges):
            waiting.append(("/agents", f"{count} at work"))
        if spent := round(self._runtime.staff.spent, 2):
            waiting.append((f"${spent:,.2f}", "spent"))
        if (count := self.session.doorbell.daemons) and not waiting:
            waiting.append(("/daemons", f"{count} on"))
        return [*waiting, (label("help"), "help"), (label("try"), "try"), (label("newline"), "new line")][:3]

    def _place(self) -> str:
        state = self.session.shell.state
        host = f"{host_name()}:" if "SSH_CONNECTION" in state.env else ""
        return host + short_path(str(state.cwd), "\0", str(home_of(state.env)))

    def _view(self) -> View:
        state, now = self.session.shell.state, datetime.fromtimestamp(self.session.clock())
        return View(max(10, self.size.width), str(state.cwd), str(home_of(state.env)), now)

    def _announce(self, command: str | None) -> None:
        current = (command, self.session.shell.state.cwd)
        if current != self._announced and not self.is_headless:
            self._announced = current
            self._write(outer.announce(*current))

    def _set_light(self, light: bool) -> None:
        self.session.shell.emulator.set_light(light)
        self.frame.restyle(theme.LIGHT if light else {})

    def _write(self, sequence: str) -> None:
        if self._driver and sequence:
            self._driver.write(sequence)

    def _on_loop_error(self, loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
        if isinstance(error := context.get("exception"), Exception):
            self._handle_exception(error)

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback. The terminal is restored, and the command line says what happened."""
        self.fault = self.fault or failure_from(error).message
        self.log.error(error)
        self._exception = self._exception or error
        self._exception_event.set()
        self.exit(1)


def run_app(first: str = "") -> int:
    runtime = Runtime(os.environ)
    app = DwimApp(runtime, current_directory(), first=first)
    status = app.run()
    outer.leave_tmux(runtime.env)
    if app.fault:
        say(app.fault)
    return status or 0
