"""Holds a typed command back while what it has at stake is saved, and checks afterwards what it did."""

import asyncio
from typing import TYPE_CHECKING

from dwim.services.capability.context import Caller
from dwim.services.commands.glance import changes_something, expand_aliases, glance, way_out
from dwim.services.terminal.block import CommandBlock
from dwim.shell.background import in_thread

if TYPE_CHECKING:
    from dwim.shell.session import Session

_GRACE_SECONDS = 1
"""Saving stops by itself at its limit, unless it is stuck on a dead mount."""


class Protecting:
    def __init__(self, session: "Session") -> None:
        self.checking = False
        """While it is, the next line waits, since that could change the same files."""
        self.elsewhere = ""
        """The program through which the running command takes commands that dwim cannot see, such as ssh."""
        self.last_typed: tuple[str, float] | None = None
        self._session = session
        self._running: tuple[CommandBlock, asyncio.Event] | None = None

    def submit(self, command: str, caller: Caller) -> CommandBlock:
        session = self._session
        meant = expand_aliases(command, caller.habits.aliases)
        sight, self.elsewhere = glance(meant) if session.runtime.settings.protect else None, way_out(meant)
        if changes_something(meant):
            self.last_typed = command.strip(), session.clock()
        block = session.shell.submit(command, caller.cancel.set if sight == "destroys" else None)
        if sight:
            self._running = block, asyncio.Event()
            session.tasks.spawn(self._see_through(command, caller, *self._running))
        return block

    def finished(self, block: CommandBlock) -> None:
        self.elsewhere = ""
        if self._running and self._running[0] is block:
            self._running[1].set()
            self._running, self.checking = None, True

    async def _see_through(self, command: str, caller: Caller, block: CommandBlock, ended: asyncio.Event) -> None:
        from dwim.services.protection.verdict import Verdict

        session, shell = self._session, self._session.shell
        runtime = session.runtime
        saving = in_thread(lambda: runtime.protector.before(caller, command))
        try:
            await asyncio.wait([saving], timeout=runtime.settings.protect_seconds + _GRACE_SECONDS)
            protected = saving.result() if saving.done() else None
            if protected and protected.saved.warning:
                session.tell(protected.saved.warning)
            shell.proceed()
            await ended.wait()
            if shell.withdrawn or not protected:
                saving.add_done_callback(
                    lambda _: session.recorder.later(lambda: runtime.protector.abandon(saving.result()))
                )
                block.verdict = None if shell.withdrawn else Verdict("not protected", "", runtime.protector.too_slow)
                return
            block.verdict, let_go = await in_thread(lambda: runtime.protector.after(protected, block.status))
            if let_go:
                session.tell(let_go)
        except Exception:
            shell.proceed()
            raise
        finally:
            self._running, self.checking = None, False
            if shell.phase != "ended" or shell is not session.shell:
                session.take_next()
                session.changed()
