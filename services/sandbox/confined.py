"""Runs a command for another principal: read-only if it was judged to only read, and otherwise as a preview."""

import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.capability.feed import Feed
from dwim.services.capability.results import Text
from dwim.services.commands.habits import Habits
from dwim.services.effects import transfer
from dwim.services.effects.effect import Execute, Plan
from dwim.services.failure import Failed
from dwim.services.sandbox import preview, running, unconfined
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.running import Ran
from dwim.services.sandbox.trial import configured, try_command
from dwim.services.scrutiny.findings import Findings
from dwim.services.scrutiny.survey import survey

NO_WALLS = "There is no sandbox here, so nothing keeps a command from your secrets, dwim's own files or the network."
_WATCHING = frozenset("ps pgrep pidof pstree top pmap lsof fuser w ip ss netstat route arp hostname".split())


def run_command(context: Context, command: str, hosts: Sequence[str]) -> Plan | Text:
    context, findings = replace(context, habits=Habits("bash")), survey(command, context.cwd, context.env)
    hosts = list(dict.fromkeys([*hosts, *(host for host, _ in findings.hosts if re.fullmatch(r"[\w.:-]+", host))]))
    try:
        if not findings.only_reads:
            return _with_status(try_command(context, command, "*" in hosts, [host for host in hosts if host != "*"]))
        watches = not hosts and any(part.words[0] in _WATCHING for part in findings.parts)
        box = replace(
            configured(context, "trials"), hosts=[h for h in hosts if h != "*"], read_only=True, sees_the_host=watches
        )
        return _as_text(_run_in(context, box, command, "*" in hosts))
    except Failed as error:
        # A command that only made this one sandbox fail must not get out that way.
        if error.failure.code != "no_sandbox" or not missing_walls(context):
            raise
    if findings.only_reads and not _may_meet_hidden(context, findings):
        return _as_text(unconfined.run_line(context, command), NO_WALLS)
    return Plan(f"Run in {context.show(context.cwd)}: {command}", [Execute(command, str(context.cwd))], [NO_WALLS])


def missing_walls(context: Context) -> str:
    """Why no sandbox can be started here, if none can."""
    plain = replace(
        context, cwd=Path("/"), habits=Habits("bash"), settings=replace(context.settings, hidden_paths=[]), feed=None
    )
    try:
        _run_in(plain, replace(configured(plain, "trials"), read_only=True), ":")
    except Failed as error:
        if error.failure.code != "no_sandbox":
            raise
        return str(error).partition(". ")[2]
    return ""


def run_alone(context: Context, words: Sequence[str], given: bytes) -> Ran:
    """One of the host's programs, with `given` as its input, and with nothing to write to and no network."""
    context = replace(context, cwd=Path("/") if not context.cwd.is_dir() else context.cwd, habits=Habits("bash"))
    with tempfile.TemporaryFile() as feed:
        feed.write(given)
        feed.seek(0)
        context = replace(context, feed=Feed(feed))
        box = replace(configured(context, "trials"), read_only=True, image=None)
        try:
            return _run_in(context, box, f"exec {shlex.join(words)}")
        except Failed as error:
            if error.failure.code != "no_sandbox" or not missing_walls(context):
                raise
        return unconfined.run(context, words, context.settings.sandbox_seconds)


def _run_in(context: Context, box: Box, command: str, network: bool = False) -> Ran:
    try:
        return running.run(context, box, command, network)
    finally:
        transfer.erase(box.folder)


def _may_meet_hidden(context: Context, findings: Findings) -> bool:
    """Whether it reads a folder that holds what a sandbox would have hidden, or files whose names it makes up."""
    trees = [os.path.realpath(touch.path) for touch in findings.touches if touch.use == "tree"]
    hidden = [Path(path) for path in context.settings.hidden_paths if os.path.lexists(path)]
    makes_up = any(
        part.words[0] in ("echo", "printf", "base64", "tr", "sed", "awk", "rev", "xxd") for part in findings.parts
    )
    return (findings.reads_unnamed and makes_up) or any(path.is_relative_to(tree) for path in hidden for tree in trees)


def _as_text(ran: Ran, *notes: str) -> Text:
    if ran.stopped:
        raise preview.stopped(ran, "Nothing was changed.")
    data = {"status": ran.status, "output": ran.output, "walls": list(ran.walls)}
    note = " ".join([*(f"{wall}." for wall in ran.walls.values()), *notes])
    return Text(ran.output.rstrip("\n"), data, note, ran.status)


def _with_status(result: Plan | Text) -> Plan | Text:
    """To a preview, a command that fails is an answer. Here it is a failure."""
    if isinstance(result, Plan):
        return result
    note = re.sub(r"It would change no files\. ?|It ended with status \d+\. ?", "", result.note)
    return replace(result, status=result.data["status"], note=note)
