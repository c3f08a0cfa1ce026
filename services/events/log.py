"""One JSON line for everything that happens.

A line holds ids, kinds, decisions and a salted hash. The user's own text goes to `payloads.db`, so that it
can be erased without touching the log.
"""

import hashlib
import json
import os
import secrets
from datetime import UTC, datetime
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.database import Database
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, Failure, failure_from

VERSION = 1
MAX_PAYLOAD = 20_000
_MIGRATIONS = ["CREATE TABLE payloads (event TEXT PRIMARY KEY, salt TEXT NOT NULL, text TEXT NOT NULL)"]


class EventLog:
    def __init__(self, state: Path) -> None:
        self.path = state / "events.jsonl"
        self.trouble: Failure | None = None
        """Why the latest event was not written. A full disk must not stop the user from finding out why."""
        self._payloads = Database(state / "payloads.db", _MIGRATIONS)

    def record(self, caller: Caller, kind: str, text: str | None = None, **facts: object) -> None:
        """`facts` must hold none of the user's text."""
        event = secrets.token_hex(8)
        line = {
            "v": VERSION,
            "id": event,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "session": caller.session,
            "principal": caller.principal,
            "kind": kind,
            **facts,
        }
        try:
            if text and not caller.private:
                line["payload"] = self._keep(event, redact(text[:MAX_PAYLOAD], caller.env))
            self._append(json.dumps(line).encode() + b"\n")
            self.trouble = None
        except (OSError, Failed) as error:
            self.trouble = failure_from(error)

    def _keep(self, event: str, text: str) -> str:
        salt, data = secrets.token_hex(16), text.encode(errors="backslashreplace")
        self._payloads.write("INSERT INTO payloads VALUES (?, ?, ?)", event, salt, data.decode())
        return hashlib.sha256(salt.encode() + data).hexdigest()

    def _append(self, line: bytes) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self.path, "a+b", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            size = log.seek(0, os.SEEK_END)
            torn = size > 0 and os.pread(log.fileno(), 1, size - 1) != b"\n"  # cut short by a full disk
            log.write(b"\n" + line if torn else line)  # one write, so that processes never interleave
