"""The private channel on which the prompt hook reports, apart from whatever programs print."""

import asyncio
import contextlib
import os
import re
import secrets
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dwim.services.commands.habits import Habits
from dwim.services.terminal.dialect import Dialect

_GLOB_OPTIONS = {
    "bash": re.compile(r"\b(?:dotglob|extglob|globstar|nocaseglob|nullglob)\b"),
    "zsh": re.compile(
        r"(?m)^(?:extendedglob|globdots|globstarshort|nocaseglob|nullglob|kshglob|noglob|ksharrays|shwordsplit"
        r"|rcexpandparam|braceccl|ignorebraces|magicequalsubst)$"
    ),
}


@dataclass(frozen=True)
class ShellState:
    cwd: Path
    env: Mapping[str, str]
    commands: frozenset[str] = frozenset()
    vi: bool = False
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    habits: Habits = field(default_factory=Habits)


class Channel:
    """Two FIFOs, opened by name at each prompt: no program inherits them, and no secret reaches the disk."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.nonce = secrets.token_hex(8)
        places = (env.get("XDG_RUNTIME_DIR"), "/dev/shm")  # in memory, so a full disk is no matter
        self.folder = Path(
            tempfile.mkdtemp(prefix="dwim-", dir=next((p for p in places if p and os.access(p, os.W_OK)), None))
        )
        self._state, self._answer = self._fifo("state"), self._fifo("answer")
        self._received = b""
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._state, self._receive)

    def take_state(self, dialect: Dialect) -> ShellState | None:
        self._receive()
        _, found, record = self._received.rpartition(b"\0%s\0" % self.nonce.encode())
        self._received = b""
        fields = os.fsdecode(record).split("\0")
        if not found or len(fields) < 8:
            return None
        cwd, commands, editor, options, aliases, definitions, *variables = fields
        env = dict(variable.split("=", 1) for variable in variables if "=" in variable)
        vi = bool(re.match(r"vi$|bindkey -A vi", editor, re.MULTILINE))
        names, meanings = frozenset(commands.split()), _aliases(dialect, aliases)
        # fish lists its own functions with the user's, and zsh's hook adds some builtins.
        functions = frozenset() if dialect.name == "fish" else names - meanings.keys() - {"print", "setopt", "autoload"}
        habits = Habits(dialect.program, meanings, functions, _options(dialect, options), definitions)
        return ShellState(Path(cwd), env, names, vi, _abbreviations(editor), habits)

    def release_hook(self, raw: bool) -> None:
        os.write(self._answer, b"raw\n" if raw else b"\n")

    def forget_answers(self) -> None:
        """An interrupted hook leaves its answer unread, and the next one must not take it for its own."""
        _drain(self._answer)

    def close(self) -> None:
        self._loop.remove_reader(self._state)
        os.close(self._state)
        os.close(self._answer)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _fifo(self, name: str) -> int:
        os.mkfifo(self.folder / name, 0o600)
        return os.open(self.folder / name, os.O_RDWR | os.O_NONBLOCK)

    def _receive(self) -> None:
        self._received += _drain(self._state)


def _options(dialect: Dialect, listing: str) -> str:
    names = _GLOB_OPTIONS[dialect.name].findall(listing) if dialect.name in _GLOB_OPTIONS else []
    line = f"{'shopt -s' if dialect.name == 'bash' else 'setopt'} {' '.join(names)}\n" * bool(names)
    return line + "set -f\n" * (dialect.name == "bash" and "f" in listing.rpartition(" ")[2])


def _aliases(dialect: Dialect, listing: str) -> dict[str, str]:
    if dialect.name != "fish":
        parts = listing.split("\1")[:-1]
        return dict(zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=False))
    found: dict[str, str] = {}
    for line in listing.splitlines():
        with contextlib.suppress(ValueError):
            *_, name, _option, meaning = shlex.split(line.replace("\\'", "'\"'\"'"))
            found |= {name: meaning} if " " in meaning or meaning in ("rm", "mv", "cp", "git") else {}
    return found


def _abbreviations(listing: str) -> dict[str, str]:
    """fish's plain ones. Those with a pattern, a function or a position are left to /terminal."""
    found = {}
    for pair in re.findall(r"(?m)^abbr -a (?:-[Ug] )?-- (.*)", listing):
        with contextlib.suppress(ValueError):
            name, expansion, *_ = shlex.split(pair.replace("\\'", "'\"'\"'"), comments=True)
            found[name] = expansion
    return found


def _drain(descriptor: int) -> bytes:
    chunks = []
    with contextlib.suppress(BlockingIOError):
        while True:
            chunks.append(os.read(descriptor, 1 << 16))
    return b"".join(chunks)
