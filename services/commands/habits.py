"""What the user's shell knows and a fresh one does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Habits:
    program: str | None = None
    """The shell itself, where one is hosted."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    functions: frozenset[str] = frozenset()
    options: str = ""
    """What sets its options for globs, as whole lines of that shell."""
    variables: str = field(default="", repr=False)
    """A script of that shell that sets its variables. It may hold secrets."""
