"""What has been changed, and what is being changed right now. Shared by every process on this host."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dwim.services.database import Database
from dwim.services.effects.effect import Effect, Plan, Restore, dump_effects, load_effects
from dwim.services.failure import Failed

_MIGRATIONS = [
    """
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        title BLOB NOT NULL,
        principal TEXT NOT NULL,
        session TEXT NOT NULL,      -- the one that last applied, undid or redid it
        time REAL NOT NULL,
        state TEXT NOT NULL,        -- applied, undone
        revision INTEGER NOT NULL,  -- orders the changes by when their state last changed
        reversal TEXT               -- the effects that flip the state; null if none can
    );
    CREATE INDEX changes_by_revision ON changes (revision);
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,        -- also the name of its lock file
        change INTEGER UNIQUE,      -- the change that it undoes or redoes
        title BLOB NOT NULL,
        principal TEXT NOT NULL,
        session TEXT NOT NULL,
        effects TEXT NOT NULL
    );
    -- Apart from runs, so that counting a step does not rewrite the whole plan.
    CREATE TABLE progress (run TEXT PRIMARY KEY, step INTEGER NOT NULL);
    """,
    """
    ALTER TABLE changes ADD COLUMN saved INTEGER NOT NULL DEFAULT 0;  -- the bytes that it holds in the undo store
    ALTER TABLE changes ADD COLUMN caveat BLOB NOT NULL DEFAULT x'';  -- why it cannot be undone, or not wholly
    ALTER TABLE changes ADD COLUMN touched REAL;                      -- when it was last undone or redone
    CREATE TABLE shelves (
        folder BLOB PRIMARY KEY,    -- in the undo store
        run TEXT NOT NULL,
        change INTEGER,             -- null until its run has finished
        time REAL NOT NULL
    );
    CREATE INDEX shelves_by_change ON shelves (change);
    """,
    "ALTER TABLE changes ADD COLUMN approver TEXT  -- who let another principal make it, and so counts it as theirs",
]
_CHANGE = (
    "SELECT id, title, principal, session, time, state, revision, reversal IS NOT NULL, saved, caveat FROM changes"
)


@dataclass(frozen=True)
class Change:
    id: int
    title: str
    principal: str
    session: str
    time: float
    state: str
    revision: int
    reversible: bool
    saved: int
    caveat: str


@dataclass(frozen=True)
class Shelf:
    """A folder of the undo store."""

    folder: Path
    change: int | None
    time: float
    saved: int
    """For its whole change, which may have several shelves."""
    expired: bool


@dataclass(frozen=True)
class Run:
    """A plan on its way. Steps before `step` are done, that one may be, and later ones are not."""

    id: str
    change: int | None
    title: str
    principal: str
    session: str
    effects: Sequence[Effect]
    step: int = 0


class Journal:
    def __init__(self, state: Path) -> None:
        self.folder = state
        self._database = Database(state / "journal.db", _MIGRATIONS)

    def changes(
        self, limit: int, since: float | None = None, until: float | None = None, principal: str | None = None
    ) -> list[Change]:
        clause = "WHERE time >= coalesce(?, 0) AND time < coalesce(?, 1e18) AND principal = coalesce(?, principal)"
        return self._changes(f"{clause} ORDER BY id DESC LIMIT ?", since, until, principal, limit)

    def change(self, number: int) -> Change | None:
        return next(iter(self._changes("WHERE id = ?", min(number, 2**62))), None)

    def latest(self, state: str, principal: str, session: str | None = None) -> Change | None:
        clause = (
            "WHERE state = ? AND ? IN (principal, approver) AND session = coalesce(?, session) ORDER BY revision DESC"
        )
        return next(iter(self._changes(f"{clause} LIMIT 1", state, principal, session)), None)

    def adopt(self, change: int, approver: str, session: str) -> None:
        self._database.write("UPDATE changes SET approver = ?, session = ? WHERE id = ?", approver, session, change)

    def latest_time(self) -> float:
        """When anything was last applied, undone or redone."""
        rows = self._database.read("SELECT coalesce(touched, time) FROM changes ORDER BY revision DESC LIMIT 1")
        return float(rows[0][0]) if rows else 0

    def titled(self, title: str) -> Change | None:
        """The latest."""
        return next(iter(self._changes("WHERE title = ? ORDER BY id DESC LIMIT 1", _encode(title))), None)

    def reversal(self, change: Change) -> list[Effect]:
        return load_effects(self._database.read("SELECT reversal FROM changes WHERE id = ?", change.id)[0][0] or "[]")

    def begin(self, run: Run, plan: Plan) -> None:
        with self._database.transaction(durable=True) as database:
            if reverses := plan.reverses:
                free = "SELECT 1 FROM changes WHERE id = ?1 AND revision = ?2 AND reversal IS NOT NULL AND NOT EXISTS "
                free += "(SELECT 1 FROM runs WHERE change = ?1)"
                if not database.execute(free, (reverses.change, reverses.revision)).fetchall():
                    message = f"Another dwim got to change {reverses.change} first. See /history."
                    raise Failed("stale_plan", message, "conflict")
            row = (run.id, run.change, _encode(run.title), run.principal, run.session, dump_effects(run.effects))
            database.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", row)
            database.execute("INSERT INTO progress VALUES (?, 0)", (run.id,))

    def reach(self, run: Run, step: int) -> None:
        self._database.write("UPDATE progress SET step = ? WHERE run = ?", step, run.id)

    def finish(self, run: Run, reversal: Sequence[Effect] | None, when: float, caveat: str = "") -> int:
        """Turns a run into a change, or flips the change that it reversed. Returns the change's id."""
        effects = None if reversal is None else dump_effects(reversal)
        saved = sum(e.before.size for e in reversal or () if e.stored and isinstance(e, Restore) and e.before)
        with self._database.transaction(durable=True) as database:
            revision = database.execute("SELECT coalesce(max(revision), 0) + 1 FROM changes").get
            if run.change is None:
                row = (_encode(run.title), run.principal, run.session, when, revision, effects, saved, _encode(caveat))
                database.execute(
                    "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, 'applied', ?, ?, ?, ?, NULL, NULL)", row
                )
            else:
                database.execute(
                    "UPDATE changes SET state = iif(state = 'applied', 'undone', 'applied'), "
                    "session = ?, revision = ?, reversal = ?, saved = ?, touched = ? WHERE id = ?",
                    (run.session, revision, effects, saved, when, run.change),
                )
            number = run.change or database.last_insert_rowid()
            database.execute("UPDATE shelves SET change = ? WHERE run = ?", (number, run.id))
            database.execute(_FORGET, (run.id, run.id))
        return number

    def add_shelf(self, folder: Path, run: str, when: float) -> None:
        self._database.write("INSERT OR IGNORE INTO shelves VALUES (?, ?, NULL, ?)", os.fsencode(folder), run, when)

    def remove_shelf(self, folder: Path) -> None:
        self._database.write("DELETE FROM shelves WHERE folder = ?", os.fsencode(folder))

    def shelves(self, run: str | None = None) -> list[Shelf]:
        """The one that has gone unused the longest first."""
        rows = self._database.read(
            "SELECT folder, change, coalesce(touched, shelves.time), coalesce(saved, 0), "
            "change IS NOT NULL AND reversal IS NULL FROM shelves LEFT JOIN changes ON change = id "
            "WHERE run = coalesce(?, run) ORDER BY revision",
            run,
        )
        return [Shelf(Path(os.fsdecode(row[0])), *row[1:]) for row in rows]

    def expire(self, change: int, caveat: str) -> bool:
        """From now on it cannot be reversed. False while another process is reversing it."""
        with self._database.transaction(durable=True) as database:
            query = "UPDATE changes SET reversal = NULL, saved = 0, caveat = ?1 WHERE id = ?2 AND reversal IS NOT NULL "
            database.execute(
                f"{query} AND NOT EXISTS (SELECT 1 FROM runs WHERE change = ?2)", (_encode(caveat), change)
            )
            return bool(database.changes())

    def abandon(self, run: Run) -> None:
        self._database.write(_FORGET, run.id, run.id)

    def unfinished(self) -> list[str]:
        return [row[0] for row in self._database.read("SELECT id FROM runs ORDER BY rowid DESC")]

    def run(self, identifier: str) -> Run | None:
        query = "SELECT change, title, principal, session, effects, step FROM runs JOIN progress ON run = id"
        for change, title, principal, session, effects, step in self._database.read(
            f"{query} WHERE id = ?", identifier
        ):
            return Run(identifier, change, _decode(title), principal, session, load_effects(effects), step)
        return None

    def _changes(self, clause: str, *values: object) -> list[Change]:
        rows = self._database.read(f"{_CHANGE} {clause}", *values)
        return [Change(*(_decode(field) if isinstance(field, bytes) else field for field in row)) for row in rows]  # type: ignore[arg-type]


_FORGET = "DELETE FROM runs WHERE id = ?; DELETE FROM progress WHERE run = ?"


def _encode(title: str) -> bytes:
    return title.encode(errors="surrogateescape")


def _decode(title: bytes) -> str:
    return title.decode(errors="surrogateescape")
