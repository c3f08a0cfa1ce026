"""Textual's terminal driver, with the input left raw: a shell must pass on every key, in order and unchanged."""

import codecs
import os
import re
import select

from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message
from textual.messages import TerminalSupportsSynchronizedOutput

from dwim.shell.keys import Press, split

ESCAPE_SECONDS = 0.015
_SEQUENCE_SECONDS = 0.3
_PASTE_SECONDS = 3.0
_SYNCHRONIZED = re.compile(r"\x1b\[\?2026;[12]\$y")


class Typed(Message):
    def __init__(self, presses: list[Press]) -> None:
        super().__init__()
        self.presses = presses


class HungUp(Message):
    pass


class RawDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        # What was typed before dwim had started went through the terminal's line mode, where Enter is a newline.
        early = os.read(self.fileno, 1 << 16) if select.select([self.fileno], [], [], 0)[0] else b""
        presses, pending = split(decode(early).replace("\n", "\r"), final=False)
        if presses:
            self.send_message(Typed(presses))
        while not self.exit_event.is_set():
            pasting = pending.startswith("\x1b[200~")
            patience = ESCAPE_SECONDS if pending == "\x1b" else _PASTE_SECONDS if pasting else _SEQUENCE_SECONDS
            arrived = bool(select.select([self.fileno, self._wake[0]], [], [], patience if pending else None)[0])
            if self.exit_event.is_set():
                return
            try:
                data = os.read(self.fileno, 1 << 16) if arrived else b""
            except OSError:
                data = b""
            if arrived and not data:
                self.send_message(HungUp())
                return
            pending += decode(data)
            if pasting and arrived and "\x1b[201~" not in pending[-len(data) - 6 :]:
                continue
            presses, pending = split(pending, final=not arrived)
            if any(_SYNCHRONIZED.fullmatch(press.raw) for press in presses):
                self.send_message(TerminalSupportsSynchronizedOutput())
            if presses:
                self.send_message(Typed(presses))

    def start_application_mode(self) -> None:
        self._wake = os.pipe()
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def disable_input(self) -> None:
        # The thread sleeps until there is input, so that an idle dwim costs nothing; this wakes it to leave.
        if self._key_thread and self._key_thread.is_alive():
            self.exit_event.set()
            os.write(self._wake[1], b"x")
            self._key_thread.join()
            self.exit_event.clear()
            for descriptor in self._wake:
                os.close(descriptor)
        super().disable_input()

    def write(self, data: str) -> None:
        if not (data.startswith("\x1b[>") and data.endswith("u")):  # Kitty's key codes would reach programs too
            super().write(data)

    def _enable_mouse_support(self) -> None:
        if self._mouse:
            self.write("\x1b[?1002h\x1b[?1006h")  # buttons and drags; reporting every move floods a slow link

    def _disable_mouse_support(self) -> None:
        self.write("\x1b[?1002l\x1b[?1006l")
        self.flush()

    def _query_in_band_window_resize(self) -> None:
        pass
