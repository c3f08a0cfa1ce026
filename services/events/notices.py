"""What work in the background has to tell the user. It never takes the focus, and what repeats is one notice."""

import contextlib
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.database import Database
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.system import programs

BELL = "notices.bell"
"""Touched at each change, so that an idle shell has one file to watch."""
LONGEST, MOST_KEPT = 1000, 500
_BETWEEN_POP_UPS = 10
_MIGRATIONS = [
    """
    CREATE TABLE notices (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        principal TEXT NOT NULL,
        about TEXT,  -- what makes it the same notice again; null once that is over
        text TEXT NOT NULL,
        first REAL NOT NULL,
        last REAL NOT NULL,
        count INTEGER NOT NULL,
        is_seen INTEGER NOT NULL,
        UNIQUE (principal, about)
    )
    """,
    "ALTER TABLE notices ADD COLUMN is_cleared INTEGER NOT NULL DEFAULT 0",
]
_APPLE_SCRIPT = "on run a\ndisplay notification (item 2 of a) with title (item 1 of a)\nend run"


@dataclass(frozen=True)
class Notice:
    number: int
    principal: str
    text: str
    first: float
    last: float
    count: int
    is_seen: bool
    is_over: bool


class Notices:
    def __init__(self, state: Path) -> None:
        self._database, self._bell = Database(state / "notices.db", _MIGRATIONS), state / BELL

    def post(self, caller: Caller, text: str, about: str = "") -> Notice:
        """One that is `about` something stands until that is over. Any other is new again once it has been seen."""
        text = redact(" ".join(text[: 2 * LONGEST].split()), caller.env)[:LONGEST].encode(errors="replace").decode()
        now, principal = time.time(), caller.principal
        with self._database.transaction() as database:
            if not about:
                query = "UPDATE notices SET about = NULL WHERE principal = ? AND about = ? AND is_seen"
                database.execute(query, (principal, text))
            query = "SELECT 1 FROM notices WHERE principal = ? AND first > ?"
            is_hasty = database.execute(query, (principal, now - _BETWEEN_POP_UPS)).fetchall()
            ((number, count),) = database.execute(
                "INSERT INTO notices VALUES (NULL, ?1, ?2, ?3, ?4, ?4, 1, 0, 0) ON CONFLICT DO UPDATE "
                "SET text = ?3, last = ?4, count = count + 1 RETURNING number, count",
                (principal, about or text, text, now),
            ).fetchall()
            query = "DELETE FROM notices WHERE number NOT IN (SELECT number FROM notices ORDER BY last DESC LIMIT ?)"
            database.execute(query, (MOST_KEPT,))
        if count == 1:
            self._ring()
            if not is_hasty:
                _pop_up(caller, text)
        return self._notices("WHERE number = ?", number)[0]

    def keep_only(self, principal: str, prefix: str, standing: set[str]) -> None:
        """The others whose `about` starts so are over: if one comes back, it is a new notice."""
        rows = self._database.read("SELECT about FROM notices WHERE principal = ? AND about NOTNULL", principal)
        for (about,) in rows:
            if about.startswith(prefix) and about not in standing:
                self._database.write(
                    "UPDATE notices SET about = NULL WHERE principal = ? AND about = ?", principal, about
                )

    def latest(self, count: int = MOST_KEPT, since: float = 0) -> list[Notice]:
        return self._notices("WHERE last >= ? AND NOT is_cleared ORDER BY is_seen, last DESC LIMIT ?", since, count)

    def unseen(self) -> list[Notice]:
        return self._notices("WHERE NOT is_seen ORDER BY first DESC")

    def mark_seen(self, notices: list[Notice]) -> None:
        for notice in (each for each in notices if not each.is_seen):
            self._database.write("UPDATE notices SET is_seen = 1 WHERE number = ?", notice.number)
            self._ring()

    def clear(self, principal: str | None = None) -> int:
        """One principal's are erased. All are only hidden, or the next cycle would bring back those that stand."""
        with self._database.transaction() as database:
            if principal:
                rows = database.execute("DELETE FROM notices WHERE principal = ? RETURNING 1", (principal,)).fetchall()
            else:
                query = "UPDATE notices SET is_seen = 1, is_cleared = 1 WHERE NOT is_cleared RETURNING 1"
                rows = database.execute(query).fetchall()
        if rows:
            self._ring()
        return len(rows)

    def _notices(self, clause: str, *values: object) -> list[Notice]:
        query = f"SELECT number, principal, text, first, last, count, is_seen, about ISNULL FROM notices {clause}"
        return [Notice(*row) for row in self._database.read(query, *values)]

    def _ring(self) -> None:
        with contextlib.suppress(OSError):
            self._bell.touch()


def _pop_up(caller: Caller, text: str) -> None:
    """On the desktop, where there is one."""
    import html

    title = f"dwim: {caller.principal.rpartition(':')[2]}"
    with contextlib.suppress(Failed, OSError):
        if sys.platform == "darwin":
            programs.run(caller, "osascript", "-e", _APPLE_SCRIPT, title, text, seconds=3)
        elif any(map(caller.env.get, ("DBUS_SESSION_BUS_ADDRESS", "WAYLAND_DISPLAY", "DISPLAY"))):
            body = html.escape(text, quote=False).replace("\\", "\\\\")  # it is read as markup, with C's escapes
            programs.run(caller, "notify-send", "--app-name=dwim", "--", title, body, seconds=3)
