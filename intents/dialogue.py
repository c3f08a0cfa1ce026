"""What one line leaves for the next: the answer that "those" refers to, an open question, and the line itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dwim.intents.route import Route
    from dwim.services.capability.outcome import Outcome
    from dwim.services.files.selector import Selector


@dataclass(frozen=True)
class Focus:
    rows: Sequence[Mapping[str, Any]] = ()
    """The files or processes that were listed, in order."""
    it: Sequence[Path] = ()
    """Those among them that the latest request was about."""
    selector: "Selector | None" = None
    """How they were chosen, where not all of them were listed."""
    text: str = ""


@dataclass(frozen=True)
class Question:
    """A request that lacks one slot, for the next line to fill."""

    intent: str
    slot: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    then: str = ""


@dataclass(frozen=True)
class Dialogue:
    focus: Focus = Focus()
    question: Question | None = None
    previous: "Route | None" = None
    """The latest line in English, for "no, I meant" to mend."""
    is_unapplied: bool = False
    """Whether that line has changed nothing so far."""
    shown: "tuple[str, Outcome] | None" = None
    """The latest line that had something to show, and that."""
