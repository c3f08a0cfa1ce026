"""A session's memory: it is written on the recorder's thread and embedded in another process, so no key waits."""

import asyncio
import contextlib
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from dwim.intents.exchange import Exchange, Turn
from dwim.services.capability.context import Caller, Glimpse
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Resumed, Text
from dwim.services.capability.view import printable
from dwim.services.failure import Failed, failure_from
from dwim.services.memory.entry import OUTPUT_READ
from dwim.services.system import units
from dwim.services.terminal.block import CommandBlock, Lesson
from dwim.services.terminal.spool import Output, Spool
from dwim.shell.background import in_thread
from dwim.widgets.blocks import Block
from dwim.widgets.text import clip

if TYPE_CHECKING:
    from dwim.shell.session import Session

AWAY_SECONDS = 300
_EMBEDDED_TOGETHER = 25
"""Loading the model costs more than embedding so many. A recall embeds the rest by itself."""
_PROFILE_SECONDS, _PAUSE_SECONDS = 120, 2
_LONGEST_SAYING, _GLIMPSES = 240, 5
_A_SHORT_ANSWER = 4
"""So many keys, such as y and Enter, leave a command's output worth keeping. More would be kept in their echo."""


class Remembering:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._running: tuple[CommandBlock, Caller] | None = None
        self._indexer: subprocess.Popen[bytes] | None = None
        self._unchecked, self._profiled = 0, 0.0
        self._left_at: float | None = None
        self._latest: deque[tuple[str, int | None, str]] = deque(maxlen=_GLIMPSES)
        self._soon: asyncio.TimerHandle | None = None

    async def at_start(self) -> None:
        def since_leaving() -> str:
            from dwim.services.memory.continuity import read_handoff

            return self._news(left) if (left := read_handoff(self._session.runtime.memory.library)[1]) else ""

        await self._tell(since_leaving)
        self._when_idle()

    def focus_changed(self, focused: bool) -> None:
        now, left = self._session.clock(), self._left_at
        self._left_at = None if focused else left or now
        if focused and left and now - left >= AWAY_SECONDS:
            self._session.tasks.spawn(self._tell(lambda: self._news(left)))

    def began(self, block: CommandBlock, caller: Caller) -> None:
        self._running = block, caller

    def ended(self, block: CommandBlock) -> None:
        running, self._running = self._running, None
        if not (running and running[0] is block and (command := block.command)) or running[1].private:
            return
        runtime, status, folder = self._session.runtime, block.status, self._session.shell.state.cwd
        caller = replace(running[1], env={**running[1].env, **self._session.shell.state.env})
        seconds = self._session.clock() - block.started if block.seconds is None else block.seconds
        output = block.output.tail(OUTPUT_READ) if block.keys_sent <= _A_SHORT_ANSWER else ""
        self._latest.append((command, status, output))

        def keep() -> None:
            from dwim.services.memory.continuity import note_folder

            runtime.memory.keep(caller, runtime.memory.command(caller, command, status, seconds, output))
            self._save()
            if folder != caller.cwd and runtime.settings.memory:
                with contextlib.suppress(Failed, OSError):  # the save has said what is wrong
                    note_folder(runtime.memory.library, replace(caller, cwd=folder))

        self._session.recorder.later(keep)
        self._unchecked += 1
        self._when_idle()

    def after_request(self, turn: Turn, text: str) -> None:
        session, env = self._session, self._session.shell.state.env
        capability = session.runtime.registry.get(turn.outcome.intent or "")
        if not (capability and capability.off_record):
            session.recorder.later(lambda: session.runtime.history.add(text, env))
        else:  # it may have changed the profile, or found that the encoder is another
            self._unchecked, self._profiled = 0, 0
        if turn.outcome.applied and turn.outcome.plan and any(e.kind == "forget" for e in turn.outcome.plan.effects):
            self._forget_here(turn)
        session.recorder.later(self._save)
        self._when_idle()

    def glimpses(self, caller: Caller) -> "Callable[[], list[Glimpse]]":
        """The latest commands that are not private, for an agent. They are redacted only if one asks."""
        latest = [*self._latest]

        def redacted() -> list[Glimpse]:
            from dwim.services.memory.keeping import glimpse_of

            return [glimpse_of(caller, *each) for each in latest]

        return redacted

    def lesson_for(self, caller: Caller, command: str, status: int, output: str) -> Lesson | None:
        """What worked last time. Off the event loop."""
        from dwim.services.memory.fixes import lessons_for

        memory = self._session.runtime.memory
        failure = memory.command(caller, command, status, None, output)
        with contextlib.suppress(Failed, OSError):
            for past in lessons_for(memory.library, failure)[:1]:
                place = f" in {os.path.basename(past.folder)}" * (past.folder not in ("", failure.folder))
                when = f"Last time, {units.age(past.time, caller.now)}{place}"
                if not past.is_a_command:
                    return Lesson(f"{when}, the agent said: {clip(' '.join(past.text.split()), _LONGEST_SAYING)}", None)
                return Lesson(f"{when}, {'the agent proposed' if past.is_untried else 'this fixed it'}:", past.text)
        return None

    def close(self) -> None:
        """Call it before the recorder closes."""
        session = self._session
        if self._running:
            self.ended(self._running[0])
        caller, waiting = session.caller(), session.doorbell.waiting

        def leave() -> None:
            from dwim.services.memory.continuity import write_handoff

            if "memory" in vars(session.runtime) and (memory := session.runtime.memory).hot:
                self._save()
                write_handoff(memory.library, caller, waiting)

        session.recorder.later(leave)
        if self._soon:
            self._soon.cancel()
        if self._indexer:
            self._indexer.terminate()
            self._indexer.wait()

    def _save(self) -> None:
        memory = self._session.runtime.memory
        try:
            memory.save()
        except (Failed, OSError) as error:
            self._session.recorder.report(failure_from(error), "Memory cannot be written, and will be tried again.")
        for trouble in memory.library.troubles():
            if trouble.code == "memory_damaged":
                self._session.recorder.report(trouble, "")

    def _when_idle(self) -> None:
        if self._soon:
            self._soon.cancel()
        self._soon = self._session.tasks.loop.call_later(_PAUSE_SECONDS, self._session.recorder.later, self._tend)

    def _tend(self) -> None:
        from dwim.services.memory import importing
        from dwim.services.memory.profile import profile_of

        runtime, upkeep = self._session.runtime, self._session.upkeep
        library = runtime.memory.library
        with contextlib.suppress(Failed, OSError):  # a write will say what is wrong
            if not self._profiled or time.monotonic() - self._profiled > _PROFILE_SECONDS:
                self._profiled = time.monotonic()
                runtime.profile = self._session.recall.profile = profile_of(library)
            is_busy = (self._indexer and self._indexer.poll() is None) or upkeep.download is not None
            if is_busy or 0 < self._unchecked < _EMBEDDED_TOGETHER:
                return
            self._unchecked = 1
            waiting = 0 if upkeep.model_missing else sum(library.gather(lambda book: [book.count("unembedded")]))
            if waiting >= _EMBEDDED_TOGETHER or (runtime.settings.memory and importing.unread(library, runtime.env)):
                command, nowhere = [sys.executable, "-P", "-m", "dwim", "memory", "index"], subprocess.DEVNULL
                self._indexer = subprocess.Popen(
                    command, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd="/", env=runtime.env, process_group=0
                )

    def _news(self, since: float) -> str:
        from dwim.services.memory.continuity import news

        session = self._session
        waiting = len(session.runtime.gate.oversight.approvals.waiting())
        said = news(session.runtime.memory.library, since, session.id, waiting)
        return said and f"Since you left {units.age(since, datetime.fromtimestamp(session.clock()))}: {said}"

    async def _tell(self, find: Callable[[], str]) -> None:
        with contextlib.suppress(Failed, OSError):
            if line := await in_thread(find):
                self._session.tell(line)

    def _forget_here(self, turn: Turn) -> None:
        """From the screen, and from Up and Ctrl+R."""
        from dwim.services.memory.erasing import Sieve

        assert turn.outcome.plan
        session, sieve = self._session, Sieve(turn.outcome.plan.effects)
        session.recall.drop(sieve)
        self._latest = deque((each for each in self._latest if not (sieve(each[0]) or sieve(each[2]))), _GLIMPSES)
        session.recorder.later(lambda: session.runtime.memory.drop(sieve))
        for place, block in enumerate(session.blocks):
            if isinstance(block, Exchange) and block.turn is turn:
                said = Text("✓ Forgotten", note=" ".join(turn.outcome.plan.notes))
                block.text, block.understood, block.turn = "forget …", "", Turn(Outcome(result=said))
            elif any(map(sieve, _texts_of(block))):
                session.blocks[place] = Exchange(None, Turn(Outcome(result=Text("(forgotten)"))))


def _texts_of(block: Block) -> list[str | None]:
    if isinstance(block, CommandBlock):
        return [block.command, block.output.tail(1 << 14)]
    outcome = block.turn.outcome if block.turn else Outcome()
    rows = getattr(outcome.result, "rows", ())[:100]
    return [
        block.text,
        outcome.said.text if outcome.said else "",
        *(str(row.get("text", "")) for row in rows),
        outcome.failure.message if outcome.failure else "",
    ]


def blocks_of(resumed: Resumed, spool: Spool) -> list[Block]:
    blocks: list[Block] = []
    for row in resumed.rows:
        if row["kind"] == "request":
            blocks.append(Exchange(row["text"], Turn(Outcome(result=Text(row["output"])))))
            continue
        output = Output(spool)
        output.add("".join(f"{printable(line.expandtabs())}\r\n" for line in row["output"].splitlines()).encode())
        blocks.append(CommandBlock(row["text"], output, row["time"], row["status"], row["seconds"] or 0))
    return blocks
