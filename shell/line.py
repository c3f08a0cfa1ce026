"""`dwim line`: the same session on a plain scrolling terminal, for slow links, screen readers and dumb terminals."""

import asyncio
import codecs
import contextlib
import os
import re
import shutil
import signal
import sys
import termios
import tty
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace

from prompt_toolkit import PromptSession
from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, ThreadedCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.input import PipeInput, create_pipe_input
from prompt_toolkit.output import create_output
from prompt_toolkit.shortcuts import CompleteStyle

from dwim.intents import slash
from dwim.intents.exchange import Exchange
from dwim.services.capability.context import short_path
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.view import printable
from dwim.services.terminal import completion
from dwim.services.terminal.block import CommandBlock
from dwim.shell.keys import Press, split
from dwim.shell.narrating import Narrator
from dwim.shell.printing import print_answer, print_lines, say
from dwim.shell.session import Session
from dwim.shell.wiring import Runtime, current_directory
from dwim.widgets.blocks import footer
from dwim.widgets.text import Line

_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_ESCAPES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()].|.)")


class _Completions(Completer):
    def __init__(self, session: Session) -> None:
        self._session, self.shell = session, completion.Completer(session.shell.dialect)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        if re.fullmatch(r"/\w*", line):
            yield from (
                Completion(f"/{c.name}", -len(line)) for c in slash.complete(line[1:], self._session.runtime.registry)
            )
        found = self.shell.complete(line, self._session.shell.state)
        yield from (Completion(word, found.start - len(line)) for word, _ in found.candidates)


class LineMode:
    """It reads the terminal itself, and gives each key to the running program or to prompt-toolkit, in order."""

    def __init__(self, runtime: Runtime, keys: PipeInput) -> None:
        self._dumb = runtime.env.get("TERM", "dumb") == "dumb"
        runtime.env |= {"PAGER": "cat", "GIT_PAGER": "cat"} if self._dumb else {}
        self.session = Session(runtime, current_directory(), self)
        self._keys, self._typed = keys, deque[Press]()
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._wake = asyncio.Event()
        self._ended: tuple[int, str] | None = None
        self._said: dict[Exchange, Outcome] = {}
        self._narrators: defaultdict[Exchange, Narrator] = defaultdict(Narrator)
        self._footers: dict[CommandBlock, list[Line]] = {}
        self._draft, self._listening, self._mid_line = "", False, False

    async def run(self) -> tuple[int, str]:
        session, loop = self.session, asyncio.get_running_loop()
        columns, rows = shutil.get_terminal_size()
        session.start(columns, rows, passes_through=not self._dumb)
        loop.add_reader(0, self._read)
        for number in (signal.SIGHUP, signal.SIGTERM):
            loop.add_signal_handler(number, self.session_ended, 128 + number)
        completions, output = _Completions(session), create_output()
        output.enable_cpr = False  # type: ignore[attr-defined]  # a round trip at every prompt
        self._prompt: PromptSession[str] = PromptSession(
            input=self._keys, output=output, auto_suggest=None if self._dumb else AutoSuggestFromHistory(),
            completer=ThreadedCompleter(completions), complete_while_typing=False, complete_style=CompleteStyle.COLUMN,
            reserve_space_for_menu=0, enable_open_in_editor=False,
        )  # fmt: skip
        try:
            while not self._ended:
                loop.add_signal_handler(signal.SIGWINCH, lambda: session.shell.resize(*shutil.get_terminal_size()))
                self._wake.clear()
                self._deliver()
                self._print_news()
                if session.idle and not session.upkeep.teaching:
                    await self._ask()
                else:
                    await self._wake.wait()
            return self._ended
        finally:
            completions.shell.close()
            session.close()

    async def _ask(self) -> None:
        session, text = self.session, ""
        self._end_line()
        state, editing = session.shell.state, session.runtime.settings.editing
        waiting = session.requests.waiting
        turn = waiting.turn if waiting else None
        is_request = bool(turn and turn.outcome.request)
        is_plan = bool(turn and turn.outcome.approval and not is_request)
        place = printable(short_path(str(state.cwd), "\0", state.env.get("HOME", "\0")))
        sign = (
            "Apply? [Y/n] "
            if is_plan
            else f"Which? {'[1] ' * is_request}"
            if waiting
            else f"{place}{' (private)' * session.private} > "
        )
        history = InMemoryHistory(session.recall.starting_with("")[::-1])
        self._prompt.history = self._prompt.default_buffer.history = history
        try:
            while True:
                draft, self._draft = self._draft, ""
                vi = editing == "vi" or (editing == "auto" and state.vi)
                text += await self._prompt.prompt_async(sign, default=draft, vi_mode=vi, pre_run=self._listen)
                route = session.runtime.kernel.route_quickly(text, session.surroundings())
                if not (route and route.kind == "shell" and session.shell.dialect.is_unfinished(route.text)):
                    break
                text, sign = text + "\n", "... "
        except KeyboardInterrupt:
            session.stop()
        except EOFError:
            session.submit(" exit")
        else:
            session.shell.resize(*shutil.get_terminal_size())
            if text.strip() or is_plan or is_request:
                session.submit(text if text.strip() else "yes")
        self._listening = False

    @property
    def _asking(self) -> bool:
        return hasattr(self, "_prompt") and self._prompt.app.is_running

    def _listen(self) -> None:
        self._listening = True
        self._deliver()

    def _read(self) -> None:
        try:
            data = os.read(0, 1 << 16)
        except OSError:
            data = b""
        if not data:
            asyncio.get_running_loop().remove_reader(0)
            self.session_ended(128 + signal.SIGHUP)
        self._typed += split(self._decode(data))[0]
        self._deliver()

    def _deliver(self) -> None:
        session = self.session
        if session.requests.working and any(press.name in ("ctrl+c", "escape") for press in self._typed):
            self._typed.clear()
            session.stop()
        if session.requests.working and any(press.name == "ctrl+z" for press in self._typed):
            self._typed.clear()
            session.requests.send_backstage()
        while self._typed and (session.keys_go_to_shell or self._listening):
            press = self._typed.popleft()
            if session.shell.raw and press.name == "ctrl+]":
                session.shell.leave_raw()
            elif session.keys_go_to_shell:
                session.shell.send(press.raw.encode(errors="surrogateescape"))
            elif press.name == "tab" and not self._prompt.default_buffer.text and (fix := self._fix()):
                self._keys.send_text(f"\x1b[200~{fix}\x1b[201~")
            else:
                self._keys.send_bytes(press.raw.encode(errors="surrogateescape"))
                if press.name == "enter":  # what follows may be the command's
                    self._listening = False
                    asyncio.get_running_loop().call_later(0.2, self._listen_if_still_asking)

    def _listen_if_still_asking(self) -> None:
        if self._asking:
            self._listen()

    def _fix(self) -> str | None:
        last = self.session.blocks[-1] if self.session.blocks else None
        if isinstance(last, Exchange):
            return last.turn.offer if last.turn else None
        return last.lesson.fix if last and last.lesson else None

    def _print_news(self) -> None:
        for block in self.session.blocks[-20:]:
            if isinstance(block, Exchange):
                self._print_exchange(block)
            elif block.seconds is not None:
                lines = footer(block)
                if new := [line for line in lines if line not in self._footers.get(block, ())]:
                    self._footers[block] = lines
                    self._end_line()
                    print_lines(new)

    def _print_exchange(self, exchange: Exchange) -> None:
        if exchange is self.session.requests.working:
            self._narrators[exchange].follow(exchange.progress)
        if exchange.turn is None or exchange is self.session.requests.working:
            return
        outcome, earlier = exchange.turn.outcome, self._said.get(exchange)
        self._said[exchange] = outcome
        if earlier is None or replace(earlier, approval=None) != replace(outcome, approval=None):
            self._end_line()
            just_applied = bool(earlier and earlier.plan and outcome.applied and not outcome.request)
            just_applied &= not (earlier and earlier.said and earlier.said.paused)
            print_answer(exchange, self.session.caller(), just_applied, self._narrators[exchange])
            if outcome.approval:
                self._typed.clear()  # nothing typed before the plan was shown may approve it

    def _end_line(self) -> None:
        if self._mid_line:
            self._write(b"\n")

    def _write(self, data: bytes) -> None:
        if visible := _ESCAPES.sub(b"", data[-300:]).rstrip(b"\r "):
            self._mid_line = not visible.endswith(b"\n")
        sys.stdout.buffer.write(_ESCAPES.sub(b"", data) if self._dumb else data)
        sys.stdout.buffer.flush()

    def session_changed(self) -> None:
        self._wake.set()
        if self._asking:
            last = self.session.blocks[-3:]
            if any(isinstance(block, Exchange) and block.turn and block not in self._said for block in last):
                run_in_terminal(self._print_news)

    def session_printed(self, data: bytes) -> None:
        if self.session.shell.phase != "running":  # the modes of the shell's line editor are not for our terminal
            data = _ESCAPES.sub(lambda match: match[0] * bool(_COLOUR.fullmatch(match[0])), data)
        if self._asking:
            run_in_terminal(lambda: self._write(data if data.endswith(b"\n") else data + b"\n"))
        else:
            self._write(data)

    def session_drafted(self, text: str) -> None:
        self._draft = text

    def session_offered(self, command: str) -> None:
        self._draft = "" if self._typed else command

    def session_returned(self, keys: bytes) -> None:
        self._typed.extendleft(reversed(split(keys.decode(errors="surrogateescape").replace("\0", ""))[0]))

    def session_browsed(self) -> bool:
        return False

    def session_paned(self, name: str) -> bool:
        return False

    def session_rang(self) -> None:
        self._write(b"\a")

    def session_ended(self, status: int, why: str = "") -> None:
        self._ended = (status, why)
        self._wake.set()
        if self._asking and not self._prompt.app.is_done:
            self._prompt.app.exit(result="")


def run_line_mode() -> int:
    async def run() -> tuple[int, str]:
        with create_pipe_input() as keys:
            return await LineMode(Runtime(os.environ), keys).run()

    before = termios.tcgetattr(0)
    try:
        tty.setraw(0, termios.TCSANOW)
        modes = termios.tcgetattr(0)
        modes[1] = before[1]  # output keeps its newline translation
        termios.tcsetattr(0, termios.TCSANOW, modes)
        status, why = asyncio.run(run())
    finally:
        with contextlib.suppress(termios.error):  # after a hang-up there is no terminal to restore
            termios.tcsetattr(0, termios.TCSADRAIN, before)
    if why:
        say(why)
    return status
