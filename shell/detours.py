"""Times when the prompt's line leaves dwim and comes back: the raw terminal, a key widget, and $EDITOR."""

import asyncio
import os
from typing import TYPE_CHECKING

from dwim.services.terminal.block import CommandBlock

if TYPE_CHECKING:
    from dwim.shell.session import Session

_POLL_SECONDS = 0.05
_QUIET_POLLS = 4


def open_terminal(session: "Session", line: str) -> None:
    session.add(session.shell.enter_raw(line))


def borrow_widget(session: "Session", line: str, key: bytes) -> None:
    """Presses `key` in the shell's own editor, and takes the line back once what that started has ended."""
    import psutil

    async def wait_for_widget() -> None:
        quiet = 0
        while shell.raw and quiet < _QUIET_POLLS:
            await asyncio.sleep(_POLL_SECONDS)
            if shell.phase == "ended":
                return
            quiet = 0 if shell.opening or set(process.children()) - jobs else quiet + 1
        if shell.raw:
            shell.leave_raw()

    shell = session.shell
    process = psutil.Process(shell.pid)
    jobs = set(process.children())
    session.add_passing(shell.enter_raw(line, key))
    session.tasks.spawn(wait_for_widget())


def edit_in_editor(session: "Session", line: str) -> None:
    shell = session.shell
    path, env = shell.folder / "line.sh", shell.state.env
    path.write_bytes(os.fsencode(line + "\n"))

    def take_back(block: CommandBlock) -> None:
        edited = os.fsdecode(path.read_bytes()).rstrip("\n") if path.exists() and not block.status else line
        path.unlink(missing_ok=True)
        session.viewport.session_drafted(edited)

    editor = env.get("VISUAL") or env.get("EDITOR") or "vi"
    session.add_passing(shell.submit(f" {editor} {shell.dialect.quote(str(path))}"), take_back)
