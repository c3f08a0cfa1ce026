"""Rings the bell for what ends while the user is looking elsewhere."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dwim.services.system import units
from dwim.services.terminal.block import CommandBlock
from dwim.shell import outer
from dwim.shell.background import in_thread

if TYPE_CHECKING:
    import psutil

    from dwim.shell.session import Session

LONG_SECONDS = 10
_POLL_SECONDS = 0.5


class Lookout:
    def __init__(self, session: "Session") -> None:
        self.focused = True
        """As the terminal last reported it."""
        self._session = session

    async def finished(self, block: CommandBlock) -> None:
        env = self._session.runtime.env
        if (block.seconds or 0) >= LONG_SECONDS and (not self.focused or await in_thread(lambda: outer.is_hidden(env))):
            self._session.viewport.session_rang()

    async def watch(self, pids: Sequence[int]) -> None:
        """Typed while a command runs, "tell me when this finishes" arrives just after it has: so that rings at once."""
        session = self._session
        watched = await in_thread(lambda: _processes(pids, session.shell.pid))
        if watched:
            names = ", ".join(dict.fromkeys(watched.values()))
            session.tell(f"The bell will ring when {names} ends.")
            while await in_thread(lambda: any(map(_is_alive, watched))):
                await asyncio.sleep(_POLL_SECONDS)
            session.tell(f"{names} has ended.")
        else:
            commands = (b for b in reversed(session.blocks) if isinstance(b, CommandBlock) and b.seconds is not None)
            last = next(commands, None)
            ended = (
                last and f"{last.command} ended with status {last.status} after {units.duration(last.seconds or 0)}."
            )
            session.tell(ended or "Nothing is running.")
        session.viewport.session_rang()


def _processes(pids: Sequence[int], shell: int) -> "dict[psutil.Process, str]":
    import psutil

    try:
        found = [psutil.Process(pid) for pid in pids] or psutil.Process(shell).children()
        return {process: process.name() for process in found if _is_alive(process)}
    except psutil.Error:
        return {}


def _is_alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
