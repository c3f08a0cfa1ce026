"""Checks of what dwim lives in: the shell, the terminal and tmux."""

import asyncio
import re
import time

from dwim.services.capability.context import Context
from dwim.services.config.folders import xdg_folder
from dwim.services.doctor.finding import Finding, fine
from dwim.services.failure import Failed
from dwim.services.system import programs
from dwim.services.system.waiting import awaited
from dwim.services.terminal.block import CommandBlock
from dwim.services.terminal.channel import ShellState
from dwim.services.terminal.dialect import Dialect, choose_dialect

PATIENCE_SECONDS, SLOW_SECONDS, _LONGEST_ESCAPE_MS = 8.0, 2.0, 100
_GUARD = "Skip that part of your rc file when $DWIM_SESSION is set."


def shell(context: Context) -> Finding:
    try:
        return fine(choose_dialect(context.settings.shell, context.env).program)
    except Failed as error:
        return Finding("fail", str(error), "Commands do not run in your shell.", "Or run: dwim config set shell bash")


def hooks(context: Context) -> Finding:
    """Starts the shell as dwim does, with the user's rc files, and waits for its first prompt."""
    try:
        dialect = choose_dialect(context.settings.shell, context.env)
    except Failed:
        return Finding("warn", "There is no shell to try.", "They are not checked.", "Mend the shell first.")
    began = time.monotonic()
    trouble = awaited(_first_prompt(context, dialect), context.pulse)
    seconds = time.monotonic() - began
    if trouble:
        cost = (
            "dwim cannot tell where a command ends. Does the rc file exec another shell, start tmux or ask something?"
        )
        return Finding("fail", f"{dialect.name} {trouble}", cost, _GUARD)
    if seconds > SLOW_SECONDS:
        return Finding("warn", f"Your rc file takes {seconds:.1f} s.", "The first command waits that long.", _GUARD)
    return fine(f"{dialect.name} reached its prompt in {seconds:.2f} s")


class _Listener:
    def __init__(self) -> None:
        self.trouble: asyncio.Queue[str] = asyncio.Queue()

    def shell_ready(self, finished: CommandBlock, unread: bytes) -> None:
        self.trouble.put_nowait("")

    def shell_exited(self, last: CommandBlock, status: int) -> None:
        self.trouble.put_nowait(f"ended while it read its rc file. {last.output.tail(200).strip()}".strip())

    def shell_output(self, block: CommandBlock, data: bytes) -> None: ...
    def shell_handed_back(self, line: str) -> None: ...
    def shell_bell(self) -> None: ...


async def _first_prompt(context: Context, dialect: Dialect) -> str:
    from dwim.services.terminal.hosted import HostedShell
    from dwim.services.terminal.spool import Spool

    listener, spool = _Listener(), Spool(context.staff.folders.cache, 1 << 20)
    state = ShellState(
        context.home if context.home.is_dir() else context.cwd, {**context.env, "DWIM_SESSION": "doctor"}
    )
    hosted = HostedShell(dialect, state, (80, 24), spool, listener, time.time, False)
    try:
        return await asyncio.wait_for(listener.trouble.get(), PATIENCE_SECONDS)
    except TimeoutError:
        return f"reached no prompt of dwim's in {PATIENCE_SECONDS:g} seconds."
    finally:
        hosted.close()
        spool.close()


def terminal(context: Context) -> Finding:
    locale = next(filter(None, map(context.env.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "C")
    if not re.search(r"(?i)utf-?8", locale):
        cost = "Your shell and its programs garble names that are not ASCII."
        return Finding("warn", f"The locale is {locale}, and not UTF-8.", cost, "In your rc file: export LANG=C.UTF-8")
    if programs.installed(context, "tput") and programs.run(context, "tput", "-T", "xterm-256color", "cols").status:
        found, cost = "This machine has no terminfo for xterm-256color.", "vim and less draw wrongly inside dwim."
        return Finding("warn", found, cost, "Install ncurses-base, or your system's like of it.")
    if (name := context.env.get("TERM")) == "dumb":
        return Finding("warn", "TERM is dumb.", "dwim starts in line mode.", "export TERM=xterm-256color")
    return fine(f"{name or 'no terminal'}, {locale}")


def tmux(context: Context) -> Finding:
    if not (context.env.get("TMUX") and programs.installed(context, "tmux")):
        return fine("not inside it")
    listed = programs.run(context, "tmux", "show-options", "-s").output
    now = dict(re.findall(r"(?m)^(\S+) (\S+)$", listed))
    wanted = {
        "set-clipboard on": (now.get("set-clipboard") == "off", "Copying does not reach your clipboard."),
        "escape-time 50": (int(now.get("escape-time", 0)) > _LONGEST_ESCAPE_MS, "Esc comes late."),
        "focus-events on": (
            now.get("focus-events") == "off",
            "dwim cannot tell you what happened while you were away.",
        ),
    }
    if not (wrong := {setting: cost for setting, (is_wrong, cost) in wanted.items() if is_wrong}):
        return fine("clipboard, Esc and focus are set well")
    places = (context.home / ".tmux.conf", xdg_folder(context.env, "CONFIG") / "tmux/tmux.conf")
    path = next(filter(lambda each: each.exists(), places), places[0])
    source = path.read_bytes() if path.exists() else b""
    lines = [line for setting in wrong if (line := f"set -s {setting}\n".encode()) not in source]
    content = source + b"\n" * (source[-1:] not in (b"", b"\n")) + b"".join(lines)
    found = ", ".join(f"{(name := setting.split()[0])} is {now[name]}" for setting in wrong) + "."
    remedy = (
        f"Set {', '.join(wrong)} in {context.show(path)}. " * bool(lines)
        + f"Run: tmux source-file {context.show(path)}"
    )
    return Finding("warn", found, " ".join(wrong.values()), remedy, contents={path.resolve(): content} if lines else {})
