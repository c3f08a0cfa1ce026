"""One interactive dwim: its shell, its conversation and its blocks. It knows nothing of any viewport's toolkit."""

import asyncio
import contextlib
import re
import secrets
import time
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from dwim.intents.conversation import Turn, answer_in
from dwim.intents.exchange import Exchange
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import Caller, Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Text, Visit
from dwim.services.failure import Failed, Failure, failure_from
from dwim.services.system import git
from dwim.services.terminal.block import CommandBlock
from dwim.services.terminal.channel import ShellState
from dwim.services.terminal.dialect import choose_dialect
from dwim.services.terminal.hosted import HostedShell
from dwim.services.terminal.spool import Spool
from dwim.shell.background import in_thread
from dwim.shell.wiring import SESSION_VARIABLE, Runtime

Block = CommandBlock | Exchange
_LEAVING = re.compile(r"(?:^|[;&|])\s*(?:exit|logout|bye)\b[^;&|]*$")
_SLOW_START_SECONDS = 1.5


class Viewport(Protocol):
    def session_changed(self) -> None: ...
    def session_drafted(self, text: str) -> None: ...
    def session_returned(self, keys: bytes) -> None: ...
    def session_rang(self) -> None: ...
    def session_ended(self, status: int, why: str = "") -> None: ...


class Session:
    def __init__(self, runtime: Runtime, cwd: Path, viewport: Viewport, clock: Callable[[], float] = time.time) -> None:
        self.runtime = runtime
        self.clock = clock
        self.id = secrets.token_hex(6)
        self.blocks: list[Block] = []
        self.history: list[str] = []
        self.branch = ""
        self.download: float | None = None
        """How much of the model has arrived, while it is being fetched."""
        self.model_missing = False
        self.waiting: Exchange | None = None
        self.working: Exchange | None = None
        self._viewport = viewport
        self._loop = asyncio.get_running_loop()
        self._spool = Spool(runtime.folders.cache, runtime.settings.spool_mb << 20)
        self._first_state = ShellState(cwd, {**runtime.env, SESSION_VARIABLE: self.id})
        self._queue: deque[str] = deque()
        self._worked: set[str] = set()
        self._caller: Caller | None = None
        self._branch_reader: Caller | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._writer = ThreadPoolExecutor(1)  # one thread keeps the log in order
        self._told: set[str] = set()
        self._slow_start = False
        self.shell: HostedShell

    def start(self, columns: int, rows: int) -> None:
        runtime = self.runtime
        runtime.on_download = lambda share: self._from_thread(self._downloading, share)
        if problem := runtime.settings_problem:
            self.tell(replace(problem, message=f"{problem.message} Until it is mended, the defaults apply."))
        for message in runtime.registry.problems:
            self.tell(Failure("bad_plugin", "system", message))
        self._host(self._first_state, (columns, rows))
        self._spawn(self._prepare())

    def close(self) -> None:
        self.stop()
        for task in self._tasks:
            task.cancel()
        self.shell.close()
        if self.waiting:
            self._writer.submit(self.runtime.conversation.answer, self.waiting.turn, 0, self.caller())  # type: ignore[arg-type]
        self._writer.shutdown()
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
        return self.shell.phase == "ready" and not self.working and not self._queue

    def surroundings(self) -> Surroundings:
        state = self.shell.state
        return Surroundings(state.cwd, state.env, datetime.fromtimestamp(self.clock()), state.commands, self._worked)

    def caller(self, text: str = "") -> Caller:
        state, now = self.shell.state, datetime.fromtimestamp(self.clock())
        return replace(self.runtime.user(state.cwd, self.id), env=state.env, now=now, private=text.startswith(" "))

    def submit(self, text: str) -> None:
        """A line from the prompt. It waits its turn if the shell or an earlier request is busy."""
        if not text.startswith(" ") and self.history[-1:] != [text]:
            self.history.append(text)
        self._queue.append(text)
        self._next()

    def answer(self, number: int) -> None:
        """For the waiting exchange: 0 declines, 1 applies its plan, and n picks its nth option."""
        exchange, self.waiting = self.waiting, None
        if exchange is None or (turn := exchange.turn) is None:
            return
        conversation, left_out = self.runtime.conversation, exchange.left_out
        exchange.waiting, exchange.picked, exchange.left_out = False, None, frozenset()
        if not number:
            exchange.turn = replace(turn, options=(), outcome=replace(turn.outcome, approval=None))
            self._write(lambda: conversation.answer(turn, 0, self.caller()))
        elif left_out:
            self._work(exchange, lambda caller: conversation.leave_out(turn, left_out, caller), then_apply=True)
        else:
            self._work(exchange, lambda caller: conversation.answer(turn, number, caller))
        self._viewport.session_changed()

    def stop(self) -> None:
        """Stops the request in progress, or declines the one that waits."""
        if self.working and self._caller:
            self._caller.cancel.set()
            self._return_queue()
            if not self.runtime.kernel.loaded and self.working.understood == "":  # it only waits for the model
                self._settle(self.working, Turn(Outcome(failure=Failure("cancelled", "cancelled", "Stopped."))))
        self.answer(0)

    def tell(self, message: Failure | str) -> None:
        outcome = Outcome(result=Text(message)) if isinstance(message, str) else Outcome(failure=message)
        self._add(Exchange(None, Turn(outcome)), unasked=True)

    def shell_output(self, block: CommandBlock) -> None:
        if block.command is None and block not in self.blocks[-50:]:
            self.shell.refresh()
            if not (block.live or block.output.count):
                return
            self._add(block, unasked=True)
        self._viewport.session_changed()

    def shell_ready(self, finished: CommandBlock, unread: bytes) -> None:
        if (command := finished.command) is not None:
            caller, status = self.caller(command), finished.status
            if status == 0:
                self._worked.add(command.strip())
            self._write(lambda: self.runtime.log.record(caller, "exit", status=status, seconds=finished.seconds))
            self._write(lambda: self.runtime.history.add(command, caller.env, status))
        self._spawn(self._read_branch())
        self._next()
        if unread:
            self._viewport.session_returned(unread)
        self._viewport.session_changed()

    def shell_exited(self, last: CommandBlock, status: int) -> None:
        if last.command is None and self.shell.state is self._first_state:
            # It never reached a prompt, and a new one would only end again.
            said = b" ".join(last.output.line(n) for n in range(last.output.first, last.output.count)[-3:])
            why = f"The shell ended while reading its rc file. {said.decode(errors='replace')}"
            self._viewport.session_ended(abs(status), why if status else "")
        elif _LEAVING.search(last.command or ""):
            self._viewport.session_ended(last.status or 0)
        else:
            self.tell("The shell ended, so a new one has been started in the same folder.")
            self._first_state = replace(self._first_state, cwd=self.shell.state.cwd)
            self._host(self._first_state, (self.shell.emulator.columns, self.shell.emulator.rows))

    def shell_bell(self) -> None:
        if self.shell.phase == "running":
            self._viewport.session_rang()

    def _host(self, state: ShellState, size: tuple[int, int]) -> None:
        dialect = choose_dialect(self.runtime.settings.shell, state.env)
        if not state.cwd.is_dir():
            self.tell(f"{state.cwd} no longer exists, so the shell starts above it.")
            state = self._first_state = replace(state, cwd=next(p for p in state.cwd.parents if p.is_dir()))
        self._slow_start = False
        self._loop.call_later(_SLOW_START_SECONDS, self._started_slowly)
        self.shell = HostedShell(dialect, state, size, self._spool, self, self.clock)

    def _started_slowly(self) -> None:
        self._slow_start = True
        if self.shell.phase == "starting":
            self._viewport.session_changed()

    async def _prepare(self) -> None:
        runtime, caller = self.runtime, self.caller()
        for report in await in_thread(lambda: runtime.gate.recover(caller)):
            self.tell(report)
        with contextlib.suppress(Failed, OSError):  # the first write will say what is wrong
            lines = await in_thread(runtime.history.recent)
            self.history[:0] = [line for line, _ in lines]
            self._worked.update(line for line, status in lines if status == 0)
        try:
            await in_thread(runtime.find_model)
        except Failed as error:
            self.model_missing = True
            self.tell(error.failure)
        self._downloading(None)

    def _downloading(self, share: float | None) -> None:
        self.download = None if share == 1 else share
        self._viewport.session_changed()

    def _next(self) -> None:
        while self._queue and self.shell.phase == "ready" and not self.working:
            self._take(self._queue.popleft())

    def _take(self, text: str) -> None:
        if self.waiting and self.waiting.turn and (number := answer_in(text, self.waiting.turn)) is not None:
            self.answer(number)
            return
        self.answer(0)
        kernel, conversation, around = self.runtime.kernel, self.runtime.conversation, self.surroundings()
        quick = kernel.route_quickly(text, around)
        if quick and quick.kind == "shell":
            self._run(quick)
            return
        exchange = Exchange(text)
        self._add(exchange)
        self._write(lambda: self.runtime.history.add(text, around.env))

        def handle(caller: Caller) -> Turn:
            route = quick or kernel.route(text, around)
            caller.pulse()
            exchange.understood = route.understood
            return conversation.take(route, caller)

        self._work(exchange, handle)

    def _run(self, route: Route) -> None:
        caller = self.caller(route.text)
        self._write(lambda: self.runtime.conversation.record(route, caller))
        self._add(self.shell.submit(route.text))

    def _work(self, exchange: Exchange, handle: Callable[[Caller], Turn], then_apply: bool = False) -> None:
        reported = 0.0

        def report(progress: Progress) -> None:
            nonlocal reported
            exchange.progress = progress
            if time.monotonic() - reported > 0.05:
                reported = time.monotonic()
                self._from_thread(self._viewport.session_changed)

        async def run() -> None:
            try:
                turn = await in_thread(lambda: handle(caller))
            except Exception as error:
                turn = Turn(Outcome(failure=failure_from(error)))
            if self.working is exchange:
                self._settle(exchange, turn, then_apply)

        caller = self._caller = replace(self.caller(exchange.text or ""), report=report)
        self.working, exchange.progress = exchange, Progress("")
        self._spawn(run())

    def _settle(self, exchange: Exchange, turn: Turn, then_apply: bool = False) -> None:
        self.working, exchange.turn = None, turn
        exchange.understood = turn.outcome.understood or exchange.understood
        if not (turn.outcome.failure and turn.outcome.failure.code == "cancelled"):
            exchange.progress = None  # what a stopped scan had found stays in sight
        if turn.waits:
            self.waiting, exchange.waiting = exchange, True
            if then_apply:
                self.answer(1)
            elif turn.outcome.approval:
                self._return_queue()  # a "y" typed ahead must not approve a plan that was never seen
        if turn.draft:
            self._viewport.session_drafted(turn.draft)
        if isinstance(result := turn.outcome.result, Visit):
            self._queue.appendleft(f" cd -- {self.shell.dialect.quote(str(result.path))}")
        if turn.outcome.applied:
            self._spawn(self._read_branch())
        if trouble := self.runtime.log.trouble:
            self._tell_once(trouble)
        self._next()
        self._viewport.session_changed()

    def _return_queue(self) -> None:
        if self._queue:
            self._viewport.session_drafted("\n".join(self._queue))
            self._queue.clear()

    async def _read_branch(self) -> None:
        if self._branch_reader:
            self._branch_reader.cancel.set()
        reader = self._branch_reader = self.caller()
        try:
            branch = await in_thread(lambda: git.branch_summary(reader))
        except (Failed, OSError):
            branch = ""
        if reader is self._branch_reader and branch != self.branch:
            self.branch = branch
            self._viewport.session_changed()

    def _add(self, block: Block, unasked: bool = False) -> None:
        # What is running, or waits for an answer, stays last, next to the prompt.
        last = self.blocks[-1] if self.blocks else None
        running = isinstance(last, CommandBlock) and last.command is not None and last.seconds is None
        self.blocks.insert(len(self.blocks) - bool(unasked and (self.waiting or self.working or running)), block)
        self._viewport.session_changed()

    def _write(self, work: Callable[[], object]) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._from_thread(self._tell_once, failure_from(error))

        self._writer.submit(guarded)

    def _tell_once(self, failure: Failure) -> None:
        if failure.code not in self._told:
            self._told.add(failure.code)
            self.tell(replace(failure, message=f"History and the log are not being kept. {failure.message}"))

    def _from_thread(self, function: Callable[..., None], *arguments: Any) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(function, *arguments)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
