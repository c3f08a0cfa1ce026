"""Tab completion: commands, paths, and the shell's own completions, asked of a second shell and never the live one."""

import contextlib
import os
import re
import select
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from dwim.services.config.folders import home_of
from dwim.services.terminal.channel import ShellState
from dwim.services.terminal.dialect import SCRIPTS, Dialect

PATIENCE_SECONDS = 3
MAX_CANDIDATES = 5000
_WORD = re.compile(r"""(?:\\.|"[^"]*"?|'[^']*'?|[^\s|&;<>()`])+|[|&;<>()`]+""", re.DOTALL)
_PREFIXES = {"sudo", "time", "env", "nohup", "exec", "command", "xargs", "watch", "then", "do", "else", "if", "!"}
_SPECIAL = re.compile(r"""([\s'"\\|&;<>()`*?\[\]{}$!#])""")


@dataclass(frozen=True)
class Completions:
    start: int
    """Where in the line the word begins that each candidate replaces."""
    candidates: list[tuple[str, str]]
    """Each as it should be typed, with a few words about it."""


def programs(state: ShellState) -> set[str]:
    names = set(state.commands)
    for folder in state.env.get("PATH", "").split(":"):
        with contextlib.suppress(OSError):
            names.update(os.listdir(folder))
    return names


class Completer:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._spare: _Helper | None = None
        self._lock = threading.Lock()

    def complete(self, line: str, state: ShellState, english: bool = False) -> Completions:
        """For the word that ends `line`. It blocks, so call it off the event loop."""
        words = _WORD.findall(line)
        operator = bool(words) and words[-1][0] in "|&;<>()`"
        if not words or operator or not line.endswith(words[-1]):
            words.append("")
        typed, start = words[-1], len(line) - len(words[-1])
        last_break = max((i for i, word in enumerate(words) if word[:1] in tuple("|&;(`")), default=-1)
        words = words[last_break + 1 :]
        while len(words) > 1 and (words[0] in _PREFIXES or re.match(r"\w+=", words[0])):
            words = words[1:]
        if variable := re.search(r"\$(\w*)$", typed):
            names = sorted(name for name in state.env if name.startswith(variable[1]))
            return Completions(start + variable.start(), [(f"${name}", "") for name in names])
        if len(words) == 1 and "/" not in typed and not english:
            return Completions(start, [(name, "") for name in sorted(programs(state)) if name.startswith(typed)])
        only_folders = words[0] in ("cd", "pushd", "rmdir")
        paths = _paths(typed, state, only_folders)
        own = len(words) > 1 and not (english or only_folders or words[-2][0] in "<>" or ("/" in typed and paths))
        offered = self._ask_shell(words, state) if own else []
        # Where the shell offers a file, ours is the same one, quoted and with its slash.
        known = {_unquote(path).rstrip("/"): path for path, _ in paths}
        offered = [
            (known.get(word.rstrip("/")) or known.get(_unquote(word).rstrip("/"), word), about)
            for word, about in offered
        ]
        return Completions(start, list(dict(offered or paths).items())[:MAX_CANDIDATES])

    def close(self) -> None:
        if self._spare:
            self._spare.close()

    def _ask_shell(self, words: list[str], state: ShellState) -> list[tuple[str, str]]:
        with self._lock:
            helper = self._spare or _Helper(self._dialect, state)
            try:
                lines = helper.ask([str(state.cwd), state.env.get("PATH", ""), *words])
            finally:
                helper.close()
            self._spare = _Helper(self._dialect, state)  # it reads the rc file now, so that the next Tab need not wait
        pairs = (line.partition("\t")[::2] for line in lines if line.strip())
        return sorted((word.rstrip(), about) for word, about in pairs if word.startswith(_unquote(words[-1])))


class _Helper:
    """A shell that has read the user's rc files, and answers one question."""

    def __init__(self, dialect: Dialect, state: ShellState) -> None:
        its_in, self._question = os.pipe()
        self._answer, its_out = os.pipe()
        self._master, slave = os.openpty()
        script = f"source {dialect.quote(str(SCRIPTS / f'complete.{dialect.name}'))}"
        if dialect.name == "bash":
            script = f"unset HISTFILE; {script}"
        self._process = subprocess.Popen(
            [dialect.program, "-c" if dialect.name == "fish" else "-ic", script],
            stdin=slave,
            cwd="/",
            env={**state.env, "DWIM_IN": str(its_in), "DWIM_OUT": str(its_out)},
            pass_fds=(its_in, its_out),
            preexec_fn=lambda: os.login_tty(0),
        )
        for descriptor in (its_in, its_out, slave):
            os.close(descriptor)
        self._open = [self._question, self._answer, self._master]

    def ask(self, fields: list[str]) -> list[str]:
        with contextlib.suppress(OSError):
            os.write(self._question, b"".join(os.fsencode(field) + b"\0" for field in fields)[:60_000])
        os.close(self._open.pop(0))
        answer, deadline, watched = b"", time.monotonic() + PATIENCE_SECONDS, [self._answer, self._master]
        while time.monotonic() < deadline:
            ended = self._process.poll() is not None  # an agent that the rc file started may hold the pipe open
            ready = select.select(watched, [], [], 0 if ended else 0.02)[0]
            if self._answer in ready:
                if not (data := os.read(self._answer, 1 << 16)):
                    break
                answer += data
            elif ended:
                break
            elif ready:
                try:
                    os.read(self._master, 1 << 16)
                except OSError:
                    watched.pop()
        return os.fsdecode(answer).split("\n")

    def close(self) -> None:
        if self._process.poll() is None:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        while self._open:
            os.close(self._open.pop())


def _unquote(word: str) -> str:
    return re.sub(r"""\\(.)|"([^"]*)"?|'([^']*)'?""", lambda match: match[match.lastindex or 0], word, flags=re.DOTALL)


def _escape(name: str) -> str:
    return _SPECIAL.sub(r"\\\1", name).replace("\\\n", "'\n'")


def _paths(typed: str, state: ShellState, only_folders: bool) -> list[tuple[str, str]]:
    lead = re.match(r"(?:[\w-]+=)?(?:(?:~|\$\w+)(?=/))?", typed)
    assert lead
    kept, root = lead[0], lead[0].rpartition("=")[2]
    folder, slash, stem = _unquote(typed[len(kept) :]).rpartition("/")
    base = str(home_of(state.env)) if root == "~" else state.env.get(root[1:], "")
    place = state.cwd / Path(base + folder + slash)
    try:
        with os.scandir(place) as listing:
            entries = [e for e in listing if e.name.lower().startswith(stem.lower()) and (stem or e.name[0] != ".")]
    except (OSError, ValueError):
        return []
    entries = [entry for entry in entries if entry.name.startswith(stem)] or entries
    names = (entry.name + "/" * os.path.isdir(entry) for entry in entries[:MAX_CANDIDATES])
    return sorted((kept + _escape(folder + slash + name), "") for name in names if not only_folders or name[-1] == "/")
