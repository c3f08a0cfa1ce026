"""Reads the gist of an answer out, with the system's own voice."""

import os
import subprocess
import threading

from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Heard, Table, Text
from dwim.services.capability.view import View, cell_text
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.system import programs, units

_VOICES = {"say": (), "espeak-ng": ("--stdin",), "espeak": ("--stdin",)}
_LONGEST, _ROWS = 600, 3
_speaking: "list[subprocess.Popen[bytes]]" = []


def gist(outcome: Outcome, caller: Caller) -> str:
    """Of a table, the first rows. Secrets are not spoken."""
    result, view = outcome.result, View(0, str(caller.cwd), str(caller.home), caller.now)
    parts = [outcome.said.text] if outcome.said else []
    if outcome.failure:
        parts = [outcome.failure.message]
    elif outcome.plan:
        parts += [outcome.plan.title, "Done" if outcome.applied else "Apply it?"]
    elif isinstance(result, Table):
        columns = [column for column in result.columns if column.format not in ("time", "trend")]
        for row in result.rows[:_ROWS]:
            named = {c.key: os.path.basename(row[c.key]) for c in columns if c.format == "path" and row.get(c.key)}
            parts.append(", ".join(filter(None, (named.get(c.key) or cell_text(c, row, view) for c in columns))))
        more = len(result.rows) - _ROWS
        parts += [f"And {units.counted(more, 'more row')}"] * (more > 0) + [result.note] * (not result.rows)
    elif isinstance(result, Text) and not isinstance(result, Heard):
        parts.append(result.text[: 2 * _LONGEST])
    return " ".join(redact(". ".join(filter(None, parts)), caller.env).split())[:_LONGEST]


def say(caller: Caller, text: str) -> None:
    """It does not wait for the end, and cuts short what was being said."""
    found = ((path, *options) for name, options in _VOICES.items() if (path := programs.locate(caller, name)))
    if not (command := next(found, None)):
        raise Failed("missing_program", "Reading out takes espeak-ng. Install it and try again.", "unavailable")
    while _speaking:
        _speaking.pop().kill()
    if text:
        nowhere = subprocess.DEVNULL
        voice = subprocess.Popen(
            command, env=caller.env, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, process_group=0
        )
        assert voice.stdin
        with voice.stdin:
            voice.stdin.write(text.replace("[[", "[ [").encode(errors="replace"))  # or it is read as a command
        _speaking.append(voice)
        threading.Thread(target=voice.wait, daemon=True).start()
