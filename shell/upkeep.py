"""What a session does in the background, at its start and after each line, so that the prompt never waits."""

import asyncio
import contextlib
import itertools
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.intents.exchange import Turn
from dwim.services.capability.context import Caller
from dwim.services.capability.results import Table
from dwim.services.commands.glance import expand_aliases
from dwim.services.failure import Failed, Failure
from dwim.services.memory.entry import OUTPUT_READ
from dwim.services.system import git, units
from dwim.services.terminal import shell_history
from dwim.services.terminal.block import CommandBlock
from dwim.shell.background import in_thread

if TYPE_CHECKING:
    from dwim.services.mcp.hub import Attached
    from dwim.shell.session import Session

SETTLING_SECONDS = 0.12
"""Loading the rest takes the interpreter's one lock, so the first paint and the first command go before it."""
MODEL_IDLE_SECONDS = 60


class Upkeep:
    def __init__(self, session: "Session") -> None:
        self.branch = ""
        self.download: float | None = None
        """How much of the model has arrived, while it is being fetched."""
        self.model_missing = self.teaching = False
        self._session = session
        self._branch_reader: Caller | None = None
        self._unloading: asyncio.TimerHandle | None = None
        self._imported = False
        self._told: set[str] = set()
        self._folder: Path | None = None

    async def at_start(self) -> None:
        session = self._session
        runtime, caller = session.runtime, session.caller()
        runtime.on_download = lambda share: session.tasks.from_thread(self._downloading, share)
        await asyncio.sleep(SETTLING_SECONDS)
        session.recorder.open()
        imported = await in_thread(self._shell_history)
        session.recall.learn((line, None) for line in reversed(dict.fromkeys(reversed(imported))))
        self._imported = True
        await self.read_history()
        for message in await in_thread(lambda: runtime.registry.problems):
            session.tell(Failure("bad_plugin", "system", message))
        for report in await in_thread(lambda: runtime.recover(caller)):
            session.tell(report)
        session.doorbell.start()
        await self._follow_servers()
        await session.remembering.at_start()
        await in_thread(lambda: (runtime.protector, runtime.kernel.english, runtime.kernel.sayings.expand("")))
        self._mention_sayings()
        await self._check_cheaply(caller)
        try:
            await in_thread(runtime.find_model)
        except Failed as error:
            self.model_missing = True
            session.tell(error.failure)
        self._downloading(None)

    def after_command(self, block: CommandBlock, typed: bool) -> None:
        session = self._session
        if typed and (command := block.command):
            runtime, caller, status = session.runtime, session.caller(command), block.status
            session.recall.last_command = command
            if status == 0:
                session.recall.worked.add(command.strip())
            elif status is not None and (status <= 128 or status == 255):
                self.teaching = True
                session.tasks.spawn(self._teach(block, command, status))
            session.recorder.later(lambda: runtime.log.record(caller, "exit", status=status, seconds=block.seconds))
            session.recorder.later(lambda: runtime.history.add(command, caller.env, status))
            session.tasks.spawn(session.lookout.finished(block))
            if re.search(r"\b(?:merge|pull|branch|rebase|fetch)\b", expand_aliases(command, caller.habits.aliases)):
                session.tasks.spawn(self._sweep_sandboxes())
        if (folder := session.shell.state.cwd) != self._folder and block.command:
            self._folder = folder
            if not session.is_private(block.command):
                session.recorder.later(lambda: session.runtime.visits.add(folder))
        session.tasks.spawn(self._read_branch())
        session.doorbell.look_now()

    def after_request(self, turn: Turn) -> None:
        session = self._session
        session.doorbell.look_now()
        if turn.outcome.applied:
            session.tasks.spawn(self._sweep_sandboxes())
            session.tasks.spawn(self._read_branch())
            session.tasks.spawn(self._follow_servers())
        if trouble := session.runtime.log.trouble:
            session.recorder.report(trouble)
        self._mention_sayings()
        self.model_used()

    def model_used(self) -> None:
        """People keep a dozen copies open, so an idle one lets the model go."""
        session = self._session
        if self._unloading:
            self._unloading.cancel()
        if session.runtime.kernel.loaded:
            self._unloading = session.tasks.loop.call_later(
                MODEL_IDLE_SECONDS, in_thread, session.runtime.kernel.english.unload
            )

    async def read_history(self) -> None:
        """Takes in what other copies have added."""
        with contextlib.suppress(Failed, OSError):  # the next write will say what is wrong
            if self._imported:
                self._session.recall.learn(await in_thread(lambda: self._session.runtime.history.news()))

    async def _check_cheaply(self, caller: Caller) -> None:
        gate = self._session.runtime.gate
        found = (await in_thread(lambda: gate.read_again("doctor", caller, at_the_start=True))).result
        for row in (row for row in found.rows if not row["ok"]) if isinstance(found, Table) else ():
            remedy = "/doctor --fix mends it." if row["fixable"] else row["remedy"]
            self._session.tell(Failure("check_failed", "system", f"{row['message']} {remedy}"))

    def _shell_history(self) -> list[str]:
        from dwim.services.memory.erasing import buried

        runtime = self._session.runtime
        lines = shell_history.read_all(runtime.env)
        with contextlib.suppress(Failed, OSError):
            return [*itertools.filterfalse(buried(runtime.memory.library), lines)]
        return lines

    def _mention_sayings(self) -> None:
        sayings = self._session.runtime.kernel.sayings
        if problem := sayings.problem:
            sayings.problem = None
            self._session.tell(replace(problem, message=f"{problem.message} Until it is mended, your phrases are off."))

    def _downloading(self, share: float | None) -> None:
        self.download = None if share == 1 else share
        self._session.changed()

    async def _teach(self, block: CommandBlock, command: str, status: int) -> None:
        session = self._session
        output, around, state = block.output.tail(OUTPUT_READ), session.surroundings(), session.shell.state
        caller = session.caller()

        def teach() -> None:
            from dwim.intents.lessons import FailedCommand, lesson_for
            from dwim.services.terminal.completion import programs

            with contextlib.suppress(OSError, ValueError, Failed):
                failure = FailedCommand(command, status, output, around, lambda: programs(state))
                block.lesson = session.remembering.lesson_for(caller, command, status, output) or lesson_for(failure)

        try:
            await in_thread(teach)
        finally:
            self.teaching = False
        session.changed()

    async def _follow_servers(self) -> None:
        session, staff = self._session, self._session.runtime.staff

        def announce(server: "Attached") -> None:
            joined = f"The MCP server {server.name} has joined, with {units.counted(len(server.tools or ()), 'tool')}."
            session.tasks.from_thread(session.tell, server.trouble or joined)

        if await in_thread(staff.follow_servers):
            for problem in {*staff.servers.problems} - self._told:
                session.tell(Failure("bad_config", "input", problem))
            self._told, staff.servers.on_news = {*staff.servers.problems}, announce
            staff.servers.start_the_unknown()

    async def _sweep_sandboxes(self) -> None:
        session, caller = self._session, self._session.caller()
        for report in await in_thread(lambda: session.runtime.sweep_sandboxes(caller)):
            session.tell(report)

    async def _read_branch(self) -> None:
        if self._branch_reader:
            self._branch_reader.cancel.set()
        reader = self._branch_reader = self._session.caller()
        try:
            branch = await in_thread(lambda: git.branch_summary(reader))
        except (Failed, OSError):
            branch = ""
        if reader is self._branch_reader and branch != self.branch:
            self.branch = branch
            self._session.changed()
        await self.read_history()
