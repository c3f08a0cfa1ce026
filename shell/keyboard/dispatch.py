"""Decides, for each key press in turn, whose it is."""

import math
import time

from dwim.services.terminal.emulator import APPLICATION_CURSOR, BRACKETED_PASTE, FOCUS_REPORTS
from dwim.shell.keyboard.answering import answers
from dwim.shell.keyboard.mode import Screen
from dwim.shell.keyboard.mouse import handle_mouse
from dwim.shell.keyboard.prompting import Prompting
from dwim.shell.keys import Press, for_program, split
from dwim.shell.session import Session

_HELP_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}
_FOCUS = {"\x1b[I": True, "\x1b[O": False}
_BY_HABIT_SECONDS = 0.5
"""An Enter so soon after an option's number only ends that answer. It must not apply a plan that has just appeared."""


class Keyboard:
    def __init__(self, session: Session, screen: Screen) -> None:
        self.prompt = Prompting(session, screen)
        self._session, self._screen = session, screen
        self._pasted, self._picked_at = False, -math.inf
        self._behind_tab: list[Press] | None = None

    def press(self, press: Press) -> bool:
        """True if only the prompt has changed, so that nothing else need be drawn."""
        session, screen, prompt = self._session, self._screen, self.prompt
        picked_at, self._picked_at = self._picked_at, -math.inf
        if press.name == "report":
            self._report(press)
        elif press.name == "mouse":
            handle_mouse(press, session, screen)
        elif session.keys_go_to_shell:
            self._to_program(press)
        elif self._behind_tab is not None and press.name != "ctrl+c":
            self._behind_tab.append(press)
        elif screen.help_from is not None:
            step = _HELP_STEPS.get(press.name)
            screen.help_from = max(0, screen.help_from + step) if step else None
            if not step and press.name not in ("escape", "f1"):
                self.press(press)
        elif mode := prompt.mode:
            taken = mode.press(press)
            prompt.mode = None if prompt.mode is mode and not mode.open else prompt.mode
            if not taken:
                self.press(press)
        elif (waiting := session.requests.waiting) and not prompt.editor.text:
            if press.name == "enter" and time.monotonic() - picked_at < _BY_HABIT_SECONDS:
                return False
            if not answers(press, waiting, session.requests, prompt.editor):
                self._to_prompt(press)
            elif press.name.isdigit():
                self._picked_at = time.monotonic()
        else:
            return self._to_prompt(press)
        return False

    def take_back(self, keys: bytes) -> None:
        """Type-ahead that no program read. If any of it was pasted, none of it runs until Enter."""
        text, pasted, self._pasted = keys.decode(errors="surrogateescape").replace("\0", ""), self._pasted, False
        for press in split(text)[0]:
            if pasted and press.name in ("enter", "tab"):
                press = Press("paste", press.raw, "\n" if press.name == "enter" else "\t")
            if press.name != "mouse":
                self.press(press)

    def _to_prompt(self, press: Press) -> bool:
        self._pasted, self._behind_tab = False, None
        only_prompt, task = self.prompt.press(press), self.prompt.completing.task
        if task and not task.done() and press.name != "ctrl+c":
            self._behind_tab = []
            task.add_done_callback(lambda _: self._after_tab())
        return only_prompt

    def _after_tab(self) -> None:
        """Keys typed behind a Tab wait for it, as they do in any shell."""
        presses, self._behind_tab = self._behind_tab or [], None
        for press in presses:
            self.press(press)
        self._session.changed()

    def _report(self, press: Press) -> None:
        session = self._session
        if press.raw in _FOCUS:
            session.lookout.focused = _FOCUS[press.raw]
            session.remembering.focus_changed(_FOCUS[press.raw])
            if session.keys_go_to_shell and session.shell.emulator.mode(FOCUS_REPORTS):
                session.shell.send(press.raw.encode())

    def _to_program(self, press: Press) -> None:
        shell, transcript = self._session.shell, self._screen.transcript
        if shell.raw and self.prompt.keymap.actions.get(press.name) == "terminal":
            shell.leave_raw()
        elif press.name in ("shift+pageup", "shift+pagedown") and not shell.block.fullscreen:
            transcript.scroll_pages(-1 if press.name == "shift+pageup" else 1)
        else:
            self._pasted |= press.name == "paste"
            transcript.bottom, mode = None, shell.emulator.mode
            shell.send(for_program(press, mode(APPLICATION_CURSOR), mode(BRACKETED_PASTE)))
