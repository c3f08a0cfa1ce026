"""The one queue of what waits for an answer. An approval is bound to the plan's hash, and is spent once."""

import contextlib
import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from dwim.services.database import Database
from dwim.services.effects.effect import Plan, dump_plan, load_plan
from dwim.services.effects.store import ABANDONED_SECONDS
from dwim.services.failure import Failed
from dwim.services.policy.rules import Rule

MOST_WAITING = 50
"""For each principal."""
LASTS_SECONDS = ABANDONED_SECONDS - 3600
"""A plan's content is swept after a day."""
BELL = "requests.bell"
"""Touched when the queue changes, so that an idle shell has one file to watch."""

_MIGRATIONS = [
    """
    CREATE TABLE approvals (
        id TEXT PRIMARY KEY,
        plan TEXT NOT NULL,       -- its hash
        principal TEXT NOT NULL,  -- who asked
        session TEXT NOT NULL,
        time REAL NOT NULL,
        state TEXT NOT NULL,      -- waiting, approved, declined, told, spent, withdrawn, expired
        answered_by TEXT
    )
    """,
    """
    ALTER TABLE approvals ADD COLUMN number INTEGER;  -- null for the user's own plans, which wait where they are shown
    ALTER TABLE approvals ADD COLUMN matter TEXT;     -- what is asked, as JSON; erased once it is settled
    ALTER TABLE approvals ADD COLUMN shown TEXT;      -- the plan itself; erased likewise
    ALTER TABLE approvals ADD COLUMN rules TEXT;      -- the narrowest that would allow it, or those that it proposes
    ALTER TABLE approvals ADD COLUMN result TEXT;     -- what came of applying it, for an asker who waits
    ALTER TABLE approvals ADD COLUMN gist TEXT;       -- a hash by which the same request is known again
    CREATE UNIQUE INDEX approvals_by_number ON approvals (number);
    CREATE INDEX open_approvals ON approvals (state, principal) WHERE number IS NOT NULL;
    CREATE TABLE grants (principal TEXT NOT NULL, session TEXT NOT NULL, rules TEXT NOT NULL, time REAL NOT NULL);
    """,
]
_ENTRY = "SELECT id, number, principal, session, time, state, matter, rules, result FROM approvals"


@dataclass(frozen=True)
class Matter:
    title: str = ""
    reason: str = ""
    capability: str = ""
    """Empty for a proposal of rules."""
    cwd: str = "/"
    command: str = ""
    about: str = ""
    """For dwim's own proposal: the principal whose record it rests on."""


@dataclass(frozen=True)
class Entry:
    id: str
    number: int
    principal: str
    session: str
    time: float
    state: str
    matter: Matter
    rules: list[Rule] = field(default_factory=list)
    result: dict[str, Any] | None = None


class Approvals:
    def __init__(self, state: Path) -> None:
        self._database, self._bell = Database(state / "approvals.db", _MIGRATIONS), state / BELL

    def ask(self, digest: str, principal: str, session: str) -> str:
        """For a plan of the user's own."""
        row = (identifier := secrets.token_hex(8), digest, principal, session, time.time())
        self._database.write(
            "INSERT INTO approvals (id, plan, principal, session, time, state) VALUES (?, ?, ?, ?, ?, 'waiting')", *row
        )
        return identifier

    def submit(
        self,
        principal: str,
        session: str,
        digest: str,
        matter: Matter,
        plan: Plan | None,
        rules: Sequence[Rule],
        gist: str = "",
    ) -> Entry:
        """What is already waiting is not asked twice."""
        with self._database.transaction(durable=True) as database:
            query = (
                "SELECT id, plan FROM approvals WHERE number NOTNULL AND state = 'waiting' AND "
                "principal = ? AND time > ?"
            )
            waiting = database.execute(query, (principal, time.time() - LASTS_SECONDS)).fetchall()
            identifier = next((str(row[0]) for row in waiting if row[1] == digest), "")
            if not identifier and len(waiting) >= MOST_WAITING:
                message = f"{MOST_WAITING} requests of {principal} already wait for the user."
                raise Failed("limit_reached", message, "denied", True, ("wait for their answers",), "limits")
            if not identifier:
                shown = json.dumps(asdict(matter)), plan and dump_plan(plan), _dump(rules)
                database.execute(
                    "INSERT INTO approvals SELECT ?, ?, ?, ?, ?, 'waiting', NULL, coalesce(max(number), 0) "
                    "+ 1, ?, ?, ?, NULL, ? FROM approvals",
                    (identifier := secrets.token_hex(8), digest, principal, session, time.time(), *shown, gist),
                )
        self._ring()
        return self._entries("WHERE id = ?", identifier)[0]

    def waiting(self, expired: bool = False) -> list[Entry]:
        """The oldest first."""
        clause = "WHERE number NOTNULL AND state = 'waiting' AND (time <= ?) = ? ORDER BY number"
        return self._entries(clause, time.time() - LASTS_SECONDS, expired)

    def entry(self, number: int) -> Entry | None:
        return next(iter(self._entries("WHERE number = ?", max(0, min(number, 2**62)))), None)

    def entry_called(self, identifier: str) -> Entry | None:
        return next(iter(self._entries("WHERE id = ? AND number NOTNULL", identifier)), None)

    def plan(self, entry: Entry) -> Plan | None:
        shown = self._database.read("SELECT shown FROM approvals WHERE id = ?", entry.id)[0][0]
        return load_plan(shown) if shown else None

    def bind(self, entry: Entry, plan: Plan) -> None:
        """A proposal's plan is made when it is looked at, against the file as it is then."""
        query = "UPDATE approvals SET plan = ?, shown = ? WHERE id = ? AND state = 'waiting'"
        self._database.write(query, plan.digest(), dump_plan(plan), entry.id)

    def answer(self, identifier: str, digest: str | None, state: str, by: str) -> tuple[str, str] | None:
        """The principal and the session that asked, if exactly this plan was still waiting."""
        oldest = time.time() - LASTS_SECONDS if state == "approved" else 0
        with self._database.transaction() as database:
            rows = database.execute(
                "UPDATE approvals SET state = ?, answered_by = ?, matter = NULL, shown = NULL "
                "WHERE id = ? AND plan = coalesce(?, plan) AND state = 'waiting' AND (number ISNULL OR time > ?) "
                "RETURNING principal, session, number",
                (state, by, identifier, digest, oldest),
            ).fetchall()
        if rows and rows[0][2]:
            self._ring()
        return (str(rows[0][0]), str(rows[0][1])) if rows else None

    def conclude(self, entry: Entry, result: dict[str, Any]) -> None:
        self._database.write("UPDATE approvals SET result = ? WHERE id = ?", json.dumps(result), entry.id)

    def spend(self, digest: str, principal: str) -> int | None:
        """Uses up the leave for one call, and returns its request's number."""
        with self._database.transaction(durable=True) as database:
            rows = database.execute(
                "UPDATE approvals SET state = 'spent' WHERE id = (SELECT id FROM approvals WHERE number NOTNULL "
                "AND state = 'approved' AND principal = ? AND plan = ? AND time > ?) RETURNING number",
                (principal, digest, time.time() - LASTS_SECONDS),
            ).fetchall()
        return int(str(rows[0][0])) if rows else None

    def tell_of_no(self, principal: str, gist: str = "", number: int = 0) -> int | None:
        """The number of a declined request that its asker has not heard of yet. After this it may ask again."""
        with self._database.transaction() as database:
            rows = database.execute(
                "UPDATE approvals SET state = 'told' WHERE number NOTNULL AND state = 'declined' AND principal = ? "
                "AND (gist = nullif(?, '') OR number = ?) AND time > ? RETURNING number",
                (principal, gist, number, time.time() - LASTS_SECONDS),
            ).fetchall()
        return int(str(rows[0][0])) if rows else None

    def holds(self, content: str) -> bool:
        query = "SELECT 1 FROM approvals WHERE number NOTNULL AND state = 'waiting' AND instr(shown, ?) LIMIT 1"
        return bool(self._database.read(query, content))

    def grant(self, entry: Entry) -> None:
        self._database.write("DELETE FROM grants WHERE time <= ?", time.time() - LASTS_SECONDS)
        self._database.write(
            "INSERT INTO grants VALUES (?, ?, ?, ?)", entry.principal, entry.session, _dump(entry.rules), time.time()
        )

    def granted(self, principal: str | None = None, session: str | None = None) -> list[Rule]:
        """To that principal in that session, or to any."""
        query = "SELECT rules FROM grants WHERE principal = coalesce(?, principal) AND session = coalesce(?, session)"
        rows = self._database.read(f"{query} AND time > ?", principal, session, time.time() - LASTS_SECONDS)
        return [rule for row in rows for rule in _load(row[0])]

    def revoke(self) -> None:
        self._database.write("DELETE FROM grants")

    def _entries(self, clause: str, *values: object) -> list[Entry]:
        return [
            Entry(*row[:6], Matter(**json.loads(row[6] or "{}")), _load(row[7]), json.loads(row[8] or "null"))  # type: ignore[call-arg]
            for row in self._database.read(f"{_ENTRY} {clause}", *values)
        ]

    def _ring(self) -> None:
        with contextlib.suppress(OSError):
            self._bell.touch()


def _dump(rules: Sequence[Rule]) -> str:
    return json.dumps([asdict(rule) for rule in rules])


def _load(text: str | None) -> list[Rule]:
    return [Rule(**data) for data in json.loads(text or "[]")]
