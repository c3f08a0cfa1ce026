from dataclasses import dataclass, field

from dwim.intents.conversation import Turn
from dwim.services.capability.context import Progress


@dataclass(eq=False)
class Exchange:
    """A request and its answer, as a block on the screen. With no text, it is something that dwim says unasked."""

    text: str | None
    turn: Turn | None = None
    progress: Progress | None = None
    understood: str = ""
    waiting: bool = False
    """Whether its question or its plan is the one that the next key answers."""
    expanded: bool = False
    picked: int | None = None
    """While a plan is edited: the effect under the cursor."""
    left_out: frozenset[int] = field(default_factory=frozenset)
