"""One JSON line for everything that happens.

A line holds ids, kinds, decisions and a salted hash. The user's own text goes to `payloads.db`, so that it
can be erased without touching the log.
"""

import contextlib
import hashlib
import json
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dwim.services.capability.context import USER, Caller
from dwim.services.database import Database
from dwim.services.events.chain import Chain, Soundness
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, Failure, failure_from

MAX_PAYLOAD = 20_000
_BLOCK = 1 << 18
_MIGRATIONS = ["CREATE TABLE payloads (event TEXT PRIMARY KEY, salt TEXT NOT NULL, text TEXT NOT NULL)"]


@dataclass(frozen=True)
class Audit:
    """What may be left out. Changes, questions, denials and all that other principals do are always logged."""

    commands: bool = True
    """The commands that the user types, and how they ended."""
    reads: bool = True
    """The user's requests that change nothing."""
    text: bool = True
    """The text of lines and arguments, in the store beside the log."""


@dataclass(frozen=True)
class Event:
    id: str
    time: float
    session: str
    principal: str
    kind: str
    facts: dict[str, Any]


class EventLog:
    def __init__(self, state: Path, audit: Callable[[], Audit] = Audit) -> None:
        self.path = state / "events.jsonl"
        self.trouble: Failure | None = None
        """Why the latest event was not written. A full disk must not stop the user from finding out why."""
        self._chain, self._audit = Chain(self.path), audit
        self._payloads = Database(state / "payloads.db", _MIGRATIONS)

    def record(
        self, caller: Caller, kind: str, text: str | None = None, only_reads: bool = False, **facts: object
    ) -> bool:
        """`facts` must hold none of the user's text. False if it could not be written."""
        audit, is_typed = self._audit(), kind == "exit" or facts.get("route") == "shell"
        if caller.principal == USER and ((is_typed and not audit.commands) or (only_reads and not audit.reads)):
            return True
        event = secrets.token_hex(8)
        line = {
            "id": event,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "session": caller.session,
            "principal": caller.principal,
            "kind": kind,
            **{name: value for name, value in facts.items() if value is not None},
        }
        try:
            if text and audit.text and not (caller.private if caller.principal == USER else caller.off_record):
                line["payload"] = self._keep(event, redact(text[: 2 * MAX_PAYLOAD], caller.env)[:MAX_PAYLOAD])
            self._chain.append(line)
        except (OSError, Failed) as error:
            self.trouble = failure_from(error)
            return False
        self.trouble = None
        return True

    def latest_first(
        self, pulse: Callable[[], None], *mentioning: str, since: float = 0, whole: bool = True
    ) -> Iterator[Event]:
        """The events that have any of these as a value, or as the start of one; with none, all."""
        needles = [json.dumps(value).encode()[: None if whole else -1] for value in mentioning] or [b""]
        for block in self._blocks_backwards():
            pulse()
            lines = block.splitlines() if any(needle in block for needle in needles) else []
            for line in reversed(lines):
                if any(needle in line for needle in needles) and (event := _event(line)) and event.time >= since:
                    yield event
            if since and (first := _event(block.partition(b"\n")[0])) and first.time < since:
                return

    def text_of(self, event: Event) -> str:
        """Empty if it had none, or if that was erased."""
        rows = (
            self._payloads.read("SELECT text FROM payloads WHERE event = ?", event.id)
            if "payload" in event.facts
            else ()
        )
        return str(rows[0][0]) if rows else ""

    def verify(self, pulse: Callable[[], None] = lambda: None) -> Soundness:
        def check(line: dict[str, Any]) -> str:
            query = "SELECT salt, text FROM payloads WHERE event = ?"
            rows = self._payloads.read(query, line["id"]) if "payload" in line else ()
            return "the text in payloads.db was edited" * any(_hash(*row) != line["payload"] for row in rows)

        return self._chain.verify(check, pulse)

    def _keep(self, event: str, text: str) -> str:
        salt, text = secrets.token_hex(16), text.encode(errors="backslashreplace").decode()
        self._payloads.write("INSERT INTO payloads VALUES (?, ?, ?)", event, salt, text)
        return _hash(salt, text)

    def _blocks_backwards(self) -> Iterator[bytes]:
        """Each starts at the start of a line."""
        with contextlib.suppress(FileNotFoundError), self.path.open("rb") as file:
            end = file.seek(0, 2)
            while end:
                file.seek(start := max(0, end - _BLOCK))
                block = file.read(end - start)
                skipped = block.find(b"\n", 0, -1) + 1 if start else 0
                yield block[skipped:]
                end = start + skipped


def _hash(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}{text}".encode()).hexdigest()


def _event(line: bytes) -> Event | None:
    """A damaged line is for `verify` to report."""
    try:
        facts = json.loads(line)
        when = datetime.fromisoformat(facts["time"]).timestamp()
        return Event(facts["id"], when, facts["session"], facts["principal"], facts["kind"], facts)
    except (ValueError, KeyError, TypeError):
        return None
