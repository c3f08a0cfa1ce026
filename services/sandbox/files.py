"""Reads and writes one file as a sandbox has it. It is done from inside, so a link leads only where it does there."""

import base64
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.capability.feed import Feed
from dwim.services.commands.habits import Habits
from dwim.services.failure import Failed
from dwim.services.files.snippets import LONGEST_FILE
from dwim.services.sandbox import preview, running
from dwim.services.sandbox.box import Box

_MISSING, _SPECIAL = 3, 4


def read(context: Context, box: Box, path: Path) -> bytes | None:
    """None if there is no such file. Of one that is too long, enough to tell so."""
    name = shlex.quote(str(path))
    checks = f"test -e {name} || exit {_MISSING}; test -f {name} || exit {_SPECIAL}; exec <{name} || exit 1"
    ran = _run(context, box, f"{checks}; head -c {LONGEST_FILE + 1} | base64", None)
    if ran.status == _SPECIAL:
        raise Failed("special_file", f"{context.show(path)} is a folder, a device or a FIFO. Name a plain file.")
    return None if ran.status == _MISSING else base64.b64decode(_checked(context, ran, path).output)


def write(context: Context, box: Box, path: Path, content: bytes) -> None:
    with tempfile.TemporaryFile() as file:
        file.write(content)
        command = f"mkdir -p {shlex.quote(str(path.parent))} && cat >{shlex.quote(str(path))}"
        _checked(context, _run(context, box, command, Feed(file).rewound()), path)


def _run(context: Context, box: Box, command: str, feed: Feed | None) -> running.Ran:
    quiet = replace(context, habits=Habits("bash"), feed=feed, report=lambda progress: None)
    if (ran := running.run(quiet, box, command)).stopped:
        raise preview.stopped(ran, "")
    return ran


def _checked(context: Context, ran: running.Ran, path: Path) -> running.Ran:
    if ran.status:
        cause = ran.output.strip().rpartition(": ")[2]
        raise Failed("permission_denied", f"{context.show(path)} is out of this sandbox's reach ({cause}).", "system")
    return ran
