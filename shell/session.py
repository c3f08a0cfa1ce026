"""One interactive dwim: its shell, its requests and its blocks. It knows nothing of any viewport's toolkit."""

import asyncio
import contextlib
import re
import secrets
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Protocol

from dwim.intents.exchange import Exchange, Turn, answer_in
from dwim.intents.expansion import expand_history, without_private
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import (
    Daemons,
    Gauges,
    Launch,
    Memories,
    Offer,
    OpenTerminal,
    Privacy,
    Resumed,
    Text,
    Visit,
    Watch,
)
from dwim.services.failure import Failed, Failure, failure_from
from dwim.services.terminal.block import CommandBlock
from dwim.services.terminal.channel import ShellState
from dwim.services.terminal.dialect import Dialect, choose_dialect
from dwim.services.terminal.hosted import HostedShell
from dwim.services.terminal.spool import Spool
from dwim.shell import detours
from dwim.shell.background import Tasks, in_thread
from dwim.shell.doorbell import Doorbell
from dwim.shell.lookout import Lookout
from dwim.shell.protecting import Protecting
from dwim.shell.recall import Recall
from dwim.shell.recorder import Recorder
from dwim.shell.remembering import Remembering, blocks_of
from dwim.shell.requests import Requests
from dwim.shell.upkeep import Upkeep
from dwim.shell.wiring import SESSION_VARIABLE, Runtime
from dwim.widgets.blocks import Block

_LEAVING = re.compile(r"(?:^|[;&|])\s*(?:exit|logout|bye)\b[^;&|]*$")
_REPLACING = re.compile(r"""\s*exec +"?(\$SHELL|(?:\S*/)?(?:bash|zsh|fish))"?(?: +(?:-l|-i|--login))*\s*""")
_PRIVATE = "Private: nothing is remembered until /private again. /history still names changes, for undo."
_SLOW_START_SECONDS = 1.5
_DEPTH_VARIABLE, _DEEPEST = "DWIM_DEPTH", 3


class Viewport(Protocol):
    def session_changed(self) -> None: ...
    def session_printed(self, data: bytes) -> None: ...
    def session_drafted(self, text: str) -> None: ...
    def session_offered(self, command: str) -> None: ...
    def session_returned(self, keys: bytes) -> None: ...
    def session_browsed(self) -> bool: ...
    def session_paned(self, name: str) -> bool: ...
    def session_rang(self) -> None: ...
    def session_ended(self, status: int, why: str = "") -> None: ...


class Session:
    def __init__(self, runtime: Runtime, cwd: Path, viewport: Viewport, clock: Callable[[], float] = time.time) -> None:
        self.runtime, self.viewport, self.clock = runtime, viewport, clock
        self.id = secrets.token_hex(6)
        self.blocks: list[Block] = []
        self.tasks, self.recall = Tasks(lambda error: self.tell(failure_from(error))), Recall()
        self.requests, self.upkeep, self.lookout = Requests(self), Upkeep(self), Lookout(self)
        self.recorder = Recorder(lambda trouble: self.tasks.from_thread(self.tell, trouble))
        self.protecting = Protecting(self)
        self.doorbell, self.remembering = Doorbell(self), Remembering(self)
        self.private = False
        """While it is, every line is taken as if it began with a space."""
        self.shell: HostedShell
        self._spool = Spool(runtime.folders.cache, runtime.settings.spool_mb << 20)
        deeper = runtime.env.get(_DEPTH_VARIABLE, "") + "+"
        self._first_state = ShellState(cwd, {**runtime.env, SESSION_VARIABLE: self.id, _DEPTH_VARIABLE: deeper})
        self._queue: deque[str] = deque()
        self._passing: Callable[[CommandBlock], None] | None = None
        self._slow_start, self._own_command = False, ""

    def start(self, columns: int, rows: int, passes_through: bool = False) -> None:
        runtime, self._passes_through = self.runtime, passes_through
        depth = len(runtime.env.get(_DEPTH_VARIABLE, ""))
        if depth >= _DEEPEST:
            advice = f"If your rc file starts dwim, have it do so only when ${SESSION_VARIABLE} is not set."
            raise Failed("nested", f"dwim is running inside itself, {depth} times over. {advice}")
        problems = [runtime.settings_problem] if runtime.settings_problem else []
        try:
            dialect = choose_dialect(runtime.settings.shell, runtime.env)
        except Failed as error:
            problems.append(error.failure)
            dialect = choose_dialect(None, runtime.env)
        for problem in problems:
            self.tell(replace(problem, message=f"{problem.message} Until it is mended, the defaults apply."))
        self._host(dialect, (columns, rows))
        self.tasks.spawn(self.upkeep.at_start())

    def close(self) -> None:
        self.stop()
        self.runtime.staff.close()
        self.remembering.close()
        self.doorbell.close()
        self.tasks.cancel()
        self.shell.close()
        self.recorder.close()
        self._spool.close()

    @property
    def keys_go_to_shell(self) -> bool:
        """While a command runs; and while the rc file does, if it is so slow that it may be asking something."""
        phase = self.shell.phase
        if phase == "starting":
            return self._slow_start and self.shell.block in self.blocks
        return phase in ("submitted", "running", "finishing")

    @property
    def idle(self) -> bool:
        return self._is_free and not self._queue

    @property
    def _is_free(self) -> bool:
        return self.shell.phase == "ready" and not (self.requests.working or self.protecting.checking)

    def surroundings(self) -> Surroundings:
        state, now = self.shell.state, datetime.fromtimestamp(self.clock())
        around = self.runtime.surroundings(state.cwd)
        return replace(around, env=state.env, now=now, commands=state.commands, worked=self.recall.worked)

    def caller(self, text: str = "") -> Caller:
        state, now = self.shell.state, datetime.fromtimestamp(self.clock())
        user = replace(self.runtime.user(state.cwd, self.id), last_typed=self.protecting.last_typed)
        return replace(user, env=state.env, habits=state.habits, now=now, private=text.startswith(" "))

    def is_private(self, command: str) -> bool:
        """dwim's own `cd` has a leading space only to stay out of the histories."""
        return self.private or (self.requests.private if command == self._own_command else command.startswith(" "))

    def expanded(self, command: str) -> str:
        """With `!!` and its kin, and a fish abbreviation in first place, spelt out."""
        abbreviations = self.shell.state.abbreviations
        command = re.sub(r"^(\s*)(\S+)", lambda m: m[1] + abbreviations.get(m[2], m[2]), command, count=1)
        return expand_history(command, self.recall.last_command)

    def submit(self, text: str) -> None:
        """A line from the prompt. It waits its turn if the shell or an earlier request is busy."""
        self._queue.append(without_private(text))
        self.take_next()

    def stop(self) -> None:
        """Stops the request in progress, or declines the one that waits."""
        if self.requests.working:
            self._return_queue()
        self.requests.stop()
        self.runtime.end_dialogue(question_only=True)

    def changed(self) -> None:
        self.viewport.session_changed()

    def tell(self, message: Failure | str) -> None:
        outcome = Outcome(result=Text(message)) if isinstance(message, str) else Outcome(failure=message)
        self.add(Exchange(None, Turn(outcome)), unasked=True)

    def add(self, block: Block, unasked: bool = False) -> None:
        # What is running, or waits for an answer, stays last, next to the prompt.
        last = self.blocks[-1] if self.blocks else None
        running = isinstance(last, CommandBlock) and last.command is not None and last.seconds is None
        busy = running or self.requests.waiting or self.requests.working
        self.blocks.insert(len(self.blocks) - bool(unasked and busy), block)
        self.changed()

    def add_passing(self, block: CommandBlock, afterwards: Callable[[CommandBlock], None] = lambda _: None) -> None:
        """A block of dwim's own making, which leaves no trace unless it fails."""
        self._passing = afterwards
        self.add(block)

    def answered(self, exchange: Exchange, turn: Turn) -> None:
        if turn.outcome.approval:
            self._return_queue()  # a "y" typed ahead must not approve a plan that was never seen
        if turn.draft and isinstance(turn.outcome.result, Offer):
            self.viewport.session_offered(turn.draft)
        elif turn.draft:
            self.viewport.session_drafted(turn.draft)
        if turn.then:
            self._go_on(turn.then)
        match turn.outcome.result:
            case Visit(path):
                self._run_next(f"cd {self.shell.dialect.quote(str(path))}")
            case Launch(command):
                self._run_next(command)
            case Watch(pids):
                self.tasks.spawn(self.lookout.watch(pids))
            case OpenTerminal():
                detours.open_terminal(self, "")
            case Privacy(on):
                self.private = not self.private if on is None else on
                self._show(exchange, Text(_PRIVATE if self.private else "Remembering again."))
            case Memories() if self.viewport.session_browsed():
                self.blocks.remove(exchange)
            case Gauges() | Daemons() if turn.outcome.route == "slash" and self.viewport.session_paned(
                turn.outcome.intent or ""
            ):
                self.blocks.remove(exchange)
            case Resumed() as resumed:
                self._resume(exchange, resumed)
        if self.runtime.settings.read_aloud:
            self.tasks.spawn(self._read_aloud(turn.outcome))
        self.upkeep.after_request(turn)
        self.remembering.after_request(turn, exchange.text or "")
        self.take_next()
        self.changed()

    def shell_output(self, block: CommandBlock, data: bytes) -> None:
        if block.command is None and block not in self.blocks[-50:]:
            self.shell.refresh()
            if not (block.live or block.output.count):
                return
            self.add(block, unasked=True)
        self.viewport.session_printed(data)

    def shell_ready(self, finished: CommandBlock, unread: bytes) -> None:
        passing, self._passing = self._passing, None
        if passing:
            if not finished.status or finished.command == "/terminal":
                self.blocks.remove(finished)
            passing(finished)
        self.protecting.finished(finished)
        self.remembering.ended(finished)
        self.upkeep.after_command(finished, typed=not passing and finished.command not in (None, "/terminal"))
        self.take_next()
        if unread:
            self.viewport.session_returned(unread)
        self.changed()

    def shell_handed_back(self, line: str) -> None:
        self.viewport.session_drafted(line)

    def shell_exited(self, last: CommandBlock, status: int) -> None:
        self.protecting.finished(last)
        self.remembering.ended(last)
        if last.command is None and self.shell.state is self._first_state:
            # It never reached a prompt, and a new one would only end again.
            why = f"The shell ended while reading its rc file. {last.output.tail(300).strip()}"
            self.viewport.session_ended(abs(status), why if status else "")
        elif _LEAVING.search(last.command or ""):
            self.viewport.session_ended(last.status or 0)
        else:
            self.tell("The shell ended, so a new one has been started in the same folder.")
            self._replace_shell(self.shell.dialect, replace(self._first_state, cwd=self.shell.state.cwd))

    def shell_bell(self) -> None:
        if self.shell.phase == "running":
            self.viewport.session_rang()

    def _replace_shell(self, dialect: Dialect, state: ShellState) -> None:
        old, self._first_state, self._passing = self.shell, state, None
        old.close()
        self._host(dialect, (old.emulator.columns, old.emulator.rows))

    def _host(self, dialect: Dialect, size: tuple[int, int]) -> None:
        state = self._first_state
        if not state.cwd.is_dir():
            self.tell(f"{state.cwd} no longer exists, so the shell starts above it.")
            state = self._first_state = replace(state, cwd=next(p for p in state.cwd.parents if p.is_dir()))
        self._slow_start = False
        asyncio.get_running_loop().call_later(_SLOW_START_SECONDS, self._started_slowly)
        self.shell = HostedShell(dialect, state, size, self._spool, self, self.clock, self._passes_through)

    def _started_slowly(self) -> None:
        self._slow_start = True
        if self.shell.phase == "starting":
            self.changed()

    async def _read_aloud(self, outcome: Outcome) -> None:
        from dwim.services.speech import speaking

        caller = self.caller()
        await in_thread(lambda: speaking.say(caller, speaking.gist(outcome, caller)))

    def _show(self, exchange: Exchange, result: Text) -> None:
        exchange.understood, exchange.turn = "", Turn(Outcome(result=result))

    def _resume(self, exchange: Exchange, resumed: Resumed) -> None:
        if not self._passes_through:
            place = self.blocks.index(exchange)
            self.blocks[place:place] = blocks_of(resumed, self._spool)
            self._show(exchange, Text(resumed.note))
        for row in resumed.rows:
            self.recall.add(row["text"])
        if resumed.folder and resumed.folder != self.shell.state.cwd:
            self._run_next(f"cd {self.shell.dialect.quote(str(resumed.folder))}")

    def _run_next(self, command: str) -> None:
        """It is part of the answer, so "those" still means what it did."""
        self._own_command = f" {command}"
        self._queue.appendleft(f"! {command}")

    def _go_on(self, step: str) -> None:
        """The next step of "X and then Y". Where the line was split is a guess, so a command waits for Enter."""
        route = self.runtime.kernel.route_quickly(step, self.surroundings())
        if route and route.kind == "shell":
            self.viewport.session_offered(step)
        else:
            self._queue.appendleft(" " * self.requests.private + step)

    def take_next(self) -> None:
        while self._queue and self._is_free:
            self._take(self._queue.popleft())

    def _take(self, text: str) -> None:
        waiting = self.requests.waiting
        number = answer_in(text, waiting.turn) if waiting and waiting.turn else None
        self.requests.answer(number or 0)
        if number is not None:
            return
        text = " " * (self.private and not text.startswith(" ")) + text
        route = self.runtime.kernel.route_quickly(text, self.surroundings())
        if route and route.kind == "shell":
            if _LEAVING.search(route.text) and self.requests.backstage.warns():
                return
            self._run(replace(route, text=self.expanded(route.text)))
            return
        exchange = Exchange(text)
        self.add(exchange)
        self.recall.add(text)
        self.requests.start(exchange, route)

    def _run(self, route: Route) -> None:
        caller, state = self.caller(route.text), self.shell.state
        self.recall.add(route.text)
        if route.text != self._own_command:
            self.runtime.end_dialogue()
        self.recorder.later(lambda: self.runtime.conversation.record(route, caller))
        if replacing := _REPLACING.fullmatch(route.text):  # run as typed, the new shell would have no hooks
            with contextlib.suppress(Failed):
                dialect = choose_dialect(replacing[1].replace("$SHELL", state.env.get("SHELL", "")), state.env)
                self._replace_shell(dialect, ShellState(state.cwd, state.env))
                self.tell(f"Now running {dialect.name}.")
                return
        self.add(block := self.protecting.submit(route.text, caller))
        self.remembering.began(block, caller)

    def _return_queue(self) -> None:
        if self._queue:
            self.viewport.session_drafted("\n".join(self._queue))
            self._queue.clear()
