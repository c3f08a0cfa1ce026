"""What the user has shown a line to mean. It counts from the next line on, in every running copy."""

import contextlib
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.intents.learning.sayings import key_of
from dwim.intents.route import Correction
from dwim.services.database import Database
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.memory import corrected

if TYPE_CHECKING:
    from dwim.intents.learning.linear import Floats
    from dwim.intents.learning.model import Encoded
    from dwim.services.models.encoder import Encoder

MOST_COMPARED = 200
"""So many of the latest also count for lines that are only alike. All count for lines of the same shape."""
ALIKE = 0.92


class Corrections:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / corrected.FILE, corrected.MIGRATIONS)
        self._embeddings: dict[str, Floats] = {}

    def add(self, correction: Correction, env: Mapping[str, str]) -> None:
        """A line with a secret in it, or with bytes that are not text, is not kept."""
        said = f"{correction.text} {correction.meant}"
        if redact(said, env) == said and said.isprintable():
            row = (key_of(correction.text), correction.masked, correction.intent, " ".join(correction.wording))
            self._database.write(
                "REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?)", *row, correction.meant, time.time()
            )

    def forget(self, text: str) -> None:
        self._database.write("DELETE FROM corrections WHERE text = ?", key_of(text))

    def all(self) -> list[Correction]:
        """The latest first."""
        with contextlib.suppress(Failed):  # English must work without them
            rows = self._database.read(
                "SELECT text, masked, intent, wording, meant FROM corrections ORDER BY time DESC"
            )
            return [
                Correction(text, masked, intent, tuple(words.split()), meant)
                for text, masked, intent, words, meant in rows
            ]
        return []

    def meant_by(self, text: str) -> str | None:
        return next((correction.meant for correction in self.all() if correction.text == key_of(text)), None)

    def nearest(self, encoded: "Encoded", encoder: "Encoder") -> Correction | None:
        taught, masked = [correction for correction in self.all() if not correction.meant], encoded.line.masked()
        if same := next((correction for correction in taught if correction.masked == masked), None):
            return same
        for correction in taught[:MOST_COMPARED]:
            if correction.masked not in self._embeddings:
                self._embeddings[correction.masked] = encoder.embed(correction.masked)
        likeness = {c: float(self._embeddings[c.masked] @ encoded.embedding) for c in taught[:MOST_COMPARED]}
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best and likeness[best] >= ALIKE else None
