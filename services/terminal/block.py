from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dwim.services.terminal.spool import Output

if TYPE_CHECKING:
    from dwim.services.protection.verdict import Verdict


@dataclass(frozen=True)
class Lesson:
    """Why a command failed, and a command that may mend it."""

    cause: str
    fix: str | None


@dataclass(eq=False)
class CommandBlock:
    """A command and what it printed. With no command, it is what the shell or a background job printed."""

    command: str | None
    output: Output
    started: float
    status: int | None = None
    seconds: float | None = None
    """How long it took; none while it runs."""
    live: list[bytes] = field(default_factory=list)
    """The rows that can still change, below the frozen ones."""
    cursor: tuple[int, int] | None = None
    """Its column and row in `live`."""
    fullscreen: bool = False
    clears: bool = False
    """Whether it cleared the screen, so that earlier blocks should be out of sight."""
    folded: bool = False
    keys_sent: int = 0
    lesson: Lesson | None = None
    verdict: "Verdict | None" = None
