"""`dwim do` in a pipeline: its input goes to an agent, or with `--as` to the command, whose output comes as it is."""

import contextlib
import os
import re
import stat
import sys
import threading

from dwim.intents.handing import to_an_agent
from dwim.intents.route import Route
from dwim.services.capability.context import Caller
from dwim.services.capability.feed import Feed
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Text
from dwim.shell.printing import say
from dwim.shell.wiring import Runtime

_CHUNK = 1 << 16
_OF_THE_INPUT = re.compile(
    r"(?i)\b(?:th(?:is|ese|ose)\b(?! (?:folder|dir|repo|project|machine|branch|week|month|year|morning))"
    r"|the (?:above|input|output)|stdin|(?:it|them|that)\W*$)"
)


def with_input(route: Route, runtime: Runtime, caller: Caller) -> tuple[Route, Feed | None]:
    """A line that the kernel can do by itself leaves the input alone, for a loop that may be reading it."""
    capability = runtime.registry.get(route.intent or "")
    if capability and capability.delegates:
        return route, own_input()
    may_be_about_it = route.kind == "clarify" or (
        route.kind in ("intent", "agent") and _OF_THE_INPUT.search(route.text)
    )
    if may_be_about_it and (feed := own_input()) and (other := to_an_agent(route.text, runtime.kernel)):
        return (other, feed) if feed.gathered(caller.pulse)[0] else (route, None)
    return route, None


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
