"""Plans that wait for an answer. An approval is bound to the plan's hash, and is spent once."""

import secrets
import time
from pathlib import Path

from dwim.services.database import Database

_MIGRATIONS = [
    """
    CREATE TABLE approvals (
        id TEXT PRIMARY KEY,
        plan TEXT NOT NULL,       -- its hash
        principal TEXT NOT NULL,  -- who asked
        session TEXT NOT NULL,
        time REAL NOT NULL,
        state TEXT NOT NULL,      -- waiting, approved, declined
        answered_by TEXT
    )
    """
]


class Approvals:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "approvals.db", _MIGRATIONS)

    def ask(self, digest: str, principal: str, session: str) -> str:
        identifier = secrets.token_hex(8)
        row = (identifier, digest, principal, session, time.time())
        self._database.write("INSERT INTO approvals VALUES (?, ?, ?, ?, ?, 'waiting', NULL)", *row)
        return identifier

    def answer(self, identifier: str, digest: str, state: str, by: str) -> tuple[str, str] | None:
        """The principal and the session that asked, if exactly this plan was still waiting."""
        with self._database.transaction() as database:
            rows = database.execute(
                "UPDATE approvals SET state = ?, answered_by = ? "
                "WHERE id = ? AND plan = ? AND state = 'waiting' RETURNING principal, session",
                (state, by, identifier, digest),
            ).fetchall()
        return (str(rows[0][0]), str(rows[0][1])) if rows else None
