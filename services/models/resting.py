"""Models that have failed lately, so that no dwim on this host waits for them again at once."""

import contextlib
import time
from pathlib import Path

from dwim.services.database import Database
from dwim.services.failure import Failed
from dwim.services.models.chat import Fault
from dwim.services.models.roster import Model

SHORTEST_SECONDS, LONGEST_SECONDS = 15, 600
_MIGRATIONS = ["CREATE TABLE rests (model TEXT PRIMARY KEY, failures INTEGER, until REAL, why TEXT) WITHOUT ROWID"]
_OF_THE_QUESTION = ("too_long", "invalid_output", "no_room", "no_key")
"""These say nothing about the next question."""


class Rests:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "models.db", _MIGRATIONS)

    def why(self, model: Model) -> str:
        """Empty unless it is resting."""
        _, until, why = self._of(model)
        return why if time.time() < until else ""

    def failed(self, model: Model, fault: Fault) -> None:
        """Each failure in a row doubles the rest."""
        if fault.failure.code not in _OF_THE_QUESTION:
            failures = self._of(model)[0] + 1
            seconds = fault.wait or min(LONGEST_SECONDS, SHORTEST_SECONDS << min(failures - 1, 10))
            self._write("REPLACE INTO rests VALUES (?, ?, ?, ?)", model, failures, time.time() + seconds, str(fault))

    def worked(self, model: Model) -> None:
        if self._of(model)[0]:
            self._write("DELETE FROM rests WHERE model = ?", model)

    def _of(self, model: Model) -> tuple[int, float, str]:
        with contextlib.suppress(Failed, OSError):  # an answer matters more than this record
            for row in self._database.read("SELECT failures, until, why FROM rests WHERE model = ?", _key(model)):
                return row[0], row[1], row[2]
        return 0, 0, ""

    def _write(self, sql: str, model: Model, *values: object) -> None:
        with contextlib.suppress(Failed, OSError):
            self._database.write(sql, _key(model), *values)


def _key(model: Model) -> str:
    return f"{model.address} {model.model}"
