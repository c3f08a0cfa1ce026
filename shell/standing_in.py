"""`dwim do --as NAME COMMAND` stands where the command would: it takes its input, and gives its output as it is."""

import contextlib
import os
import stat
import sys
import threading

from dwim.services.capability.feed import Feed
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Text
from dwim.shell.printing import say

_CHUNK = 1 << 16


def own_input() -> Feed | None:
    """Always a pipe: through a file's descriptor, a terminal or a socket, a command could get past the walls."""
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return None
    if stat.S_ISFIFO(mode):
        return Feed(sys.stdin.buffer)
    if not (stat.S_ISREG(mode) or stat.S_ISSOCK(mode)):
        return None
    reader, writer = os.pipe()
    threading.Thread(target=_relay, args=(writer, stat.S_ISREG(mode)), daemon=True).start()
    return Feed(open(reader, "rb"))


def _relay(writer: int, is_file: bool) -> None:
    """A file is left where it was, for the loop that may be reading it."""
    with contextlib.suppress(OSError), open(writer, "wb") as pipe:
        at = os.lseek(0, 0, os.SEEK_CUR) if is_file else 0
        while chunk := os.pread(0, _CHUNK, at) if is_file else os.read(0, _CHUNK):
            at += pipe.write(chunk)
            pipe.flush()


def print_as_the_command(outcome: Outcome) -> None:
    """dwim's own words go to stderr."""
    trial, result = outcome.plan and outcome.plan.trial, outcome.result
    output = trial.output if trial else result.data["output"] if isinstance(result, Text) else ""
    sys.stdout.buffer.write(output.encode(errors="surrogateescape"))
    sys.stdout.flush()
    change = f"change {outcome.change}" if outcome.applied else "not applied"
    said = [f"{trial.summary} ({change})"] if trial else [result.note] if isinstance(result, Text) else []
    said += [*(outcome.plan.notes if outcome.plan else ()), outcome.failure.message if outcome.failure else ""]
    for line in filter(None, said):
        say(line)
