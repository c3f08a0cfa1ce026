"""The lines typed at the prompt, shared by every running copy."""

import time
from collections.abc import Mapping
from pathlib import Path

from dwim.services.database import Database
from dwim.services.events.redact import redact

_MIGRATIONS = [
    "CREATE TABLE lines (id INTEGER PRIMARY KEY AUTOINCREMENT, text BLOB NOT NULL UNIQUE, time REAL NOT "
    "NULL, status INTEGER)"
]
MAX_RECALLED = 20_000


class History:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "history.db", _MIGRATIONS)
        self._seen = 0

    def add(self, line: str, env: Mapping[str, str], status: int | None = None) -> None:
        """`status` is a command's exit status. A line with a leading space or a secret is not stored."""
        if line.strip() and not line.startswith(" ") and redact(line, env) == line:
            text = line.encode(errors="surrogateescape")
            self._database.write("REPLACE INTO lines VALUES (NULL, ?, ?, ?)", text, time.time(), status)

    def news(self) -> list[tuple[str, int | None]]:
        """The lines, with their status, that any copy has added since the last call. Oldest first."""
        query = "SELECT id, text, status FROM lines WHERE id > ? ORDER BY id DESC LIMIT ?"
        rows = self._database.read(query, self._seen, MAX_RECALLED)
        self._seen = rows[0][0] if rows else self._seen
        return [(text.decode(errors="surrogateescape"), status) for _, text, status in reversed(rows)]
