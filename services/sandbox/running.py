"""One command in one sandbox, from its start to what came of it."""

import contextlib
import os
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from dwim.services.capability.context import USER, Context
from dwim.services.commands import glance
from dwim.services.commands.reading import read_line, variables_in
from dwim.services.failure import Failed
from dwim.services.sandbox import changes, secrets, view, walls
from dwim.services.sandbox.backend import Backend, Job, backends, unavailable
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.limits import Limits, Watch
from dwim.services.sandbox.output import Captured
from dwim.services.terminal.dialect import choose_dialect

_SHELLS_OWN = (".bash_history", ".zsh_history", ".histfile", ".zcompdump", ".local/share/fish/fish_history")
"""What a shell writes by itself is none of the user's work."""


class Streams(Protocol):
    """Where a command's input and output go."""

    interactive: bool

    def open(self) -> dict[str, Any]: ...

    def pump(self, process: "subprocess.Popen[bytes]") -> bool:
        """Moves what there is, waiting a moment at most. False once it has ended and nothing is left."""

    def close(self) -> str:
        """Returns the output."""


@dataclass(frozen=True)
class Ran:
    status: int
    output: str
    seconds: float
    walls: dict[str, str]
    """What it was refused, each with a sentence for the user."""
    stopped: str | None
    """The limit that ended it, as a sentence."""


class _NotStarted(Exception):
    pass


def run(
    context: Context, box: Box, command: str | None, network: bool = False, streams: Callable[[], Streams] | None = None
) -> Ran:
    """With no command, the user's shell. A box whose back end is `auto` gets the first that works."""
    if box.is_snapshot:
        raise Failed("bad_argument", f'{box.name} is a snapshot. "fork {box.name}" makes a sandbox of it.')
    if command:
        command = glance.expand_aliases(command, context.habits.aliases)
        context = replace(context, env={**variables_in(context, command), **context.env})
    reasons = []
    with box.held():
        changes.settle(context, box)
        for backend in backends(box.backend):
            if obstacle := backend.obstacle(context):
                reasons.append(obstacle)
                continue
            try:
                ran = _run_with(context, box, backend, command, network, streams or (lambda: Captured(context)))
            except _NotStarted as error:
                complaint = str(error).strip().rpartition("\n")[2].rstrip(".")
                reasons.append(f'{backend.name} says: "{complaint[:300]}". {backend.advice(complaint)}')
                continue
            for name in _SHELLS_OWN if command is None else ():
                with contextlib.suppress(OSError):
                    (box.layer(box.home) / "upper" / name).unlink()
            box.backend = backend.name
            box.save()
            return ran
    raise unavailable(reasons)


def _run_with(
    context: Context, box: Box, backend: Backend, command: str | None, network: bool, streams: Callable[[], Streams]
) -> Ran:
    refused: set[Path] = set()
    while True:
        seen = view.prepare(context, box, command or "", refused)
        box.save()
        try:
            return _attempt(context, box, backend, seen, command, network, streams())
        except _NotStarted as error:
            if (path := backend.refused_overlay(str(error), seen)) is None or path in refused:
                raise
            refused.add(path)


def _attempt(
    context: Context, box: Box, backend: Backend, seen: view.View, command: str | None, network: bool, streams: Streams
) -> Ran:
    limits, env = Limits.of(context.settings), _environment(context, box, seen)
    sees_the_host = box.sees_the_host and backend.name == "bubblewrap"
    words, began = _words(context, box, command), time.monotonic()
    with contextlib.ExitStack() as cleanup:
        started = backend.start(
            context, Job(box, seen, words, env, limits, network, streams.interactive, streams.open())
        )
        passed, watch, gauge, proxy = None, None, None, None
        try:
            if pid := started.pid:
                box.note_process(pid)
                watch = Watch(limits, pid, box.folder, timed=not streams.interactive)
                gauge = None if network or sees_the_host else cleanup.enter_context(walls.NetworkGauge(pid))
                if box.hosts:
                    from dwim.services.sandbox.proxy import serving

                    proxy = cleanup.enter_context(serving(context, box, pid))
                started.release()
            while streams.pump(started.process) and not (watch and (passed := watch.passed())):
                context.pulse()
        finally:
            started.kill()
            status, output, ran = started.process.wait(), streams.close(), started.ran()
            box.note_process(None)
        context.pulse()
        if not (ran or passed):
            raise _NotStarted(output + started.remarks())
        if not passed and status and watch and watch.fills_the_disk(exactly=True):
            passed = "sandbox_disk_mb"
        met = walls.met(
            context,
            seen,
            command or "",
            output,
            status,
            gauge.was_tried() if gauge else None,
            proxy.refused if proxy else None,
        )
        if sees_the_host:
            met.pop("processes", None)
    stopped = passed and f"It was stopped at its limit of {limits.describe()[passed]} ({passed} in config.yaml)."
    return Ran(status if status >= 0 else 128 - status, output, time.monotonic() - began, met, stopped)


def _words(context: Context, box: Box, command: str | None) -> Sequence[str]:
    if box.image:
        return ["/bin/sh", "-i"] if command is None else ["/bin/sh", "-c", command]
    dialect = choose_dialect(context.habits.program or context.settings.shell, context.env)
    if command is None:
        return [dialect.program, "-i"]
    return [
        dialect.program,
        *{"fish": ["--no-config"], "bash": ["--norc"]}.get(dialect.name, []),  # under ssh, bash -c reads .bashrc
        "-c",
        context.habits.options + _copying_up(context, command) + command,
    ]


def _copying_up(context: Context, command: str) -> str:
    """`git clone` refuses a hard link whose inode changed, as an overlay's does unless it was copied up first."""
    steps = read_line(context, command) if "clone" in command and context.principal == USER else []
    named = [
        step.cwd / word for step in steps if step.program == "git" and "clone" in step.words for word in step.words
    ]
    folders = [str(path) for top in named for path in (top / ".git/objects", top / "objects") if os.path.isdir(path)]
    return f"find {shlex.join(folders[:1])} -type f -exec chmod u+r '{{}}' + 2>/dev/null; " if folders else ""


def _environment(context: Context, box: Box, seen: view.View) -> dict[str, str]:
    env = secrets.environment_inside(context.env, context.settings)
    env |= {"PWD": str(seen.cwd), "DWIM_SANDBOX": box.name.lstrip(".")}
    if not seen.is_writable(Path(os.path.realpath(env.get("TMPDIR", "/tmp")))):
        env["TMPDIR"] = "/tmp"
    if box.hosts:
        from dwim.services.sandbox.proxy import ADDRESS

        env = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
        env |= dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), ADDRESS)
    return env
