"""What one check found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dwim.services.effects.effect import Effect


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "warn", "fail"]
    """With `warn`, something optional is missing or could be better."""
    found: str
    cost: str = ""
    remedy: str = ""
    effects: Sequence[Effect] = ()
    contents: Mapping[Path, bytes] = field(default_factory=dict)
    """With the effects, what `--fix` would do."""

    @property
    def is_mendable(self) -> bool:
        return bool(self.effects or self.contents)


def fine(found: str) -> Finding:
    return Finding("ok", found)
