"""What every call carries, so that nothing depends on the process's own directory or environment."""

import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dwim.services.capability.results import Result, Said
from dwim.services.commands.habits import Habits
from dwim.services.config.folders import home_of
from dwim.services.failure import Failed, cancelled

if TYPE_CHECKING:
    from dwim.services.agent.staff import Staff
    from dwim.services.capability.feed import Feed
    from dwim.services.capability.outcome import Outcome
    from dwim.services.capability.registry import Registry
    from dwim.services.config.settings import Settings
    from dwim.services.effects.journal import Journal
    from dwim.services.effects.store import Store
    from dwim.services.effects.undo_store import UndoStore
    from dwim.services.gate.deputy import Deputy
    from dwim.services.gate.oversight import Oversight
    from dwim.services.memory.keeping import Memory
    from dwim.services.models.encoder import Vector

USER = "user"
HOUSEKEEPER = "dwim"
"""The principal of dwim's own chores, such as taking away the sandbox of a merged branch."""
VIEWPORTS = ("mcp:", "acp:", "a2a:", "http:", "web:", "slack:")
"""How the principals of the other viewports begin."""
PRINCIPAL_VARIABLE = "DWIM_PRINCIPAL"
"""Set for the commands of other principals, so that a dwim which one of them starts is theirs too."""


@dataclass(frozen=True)
class Progress:
    text: str
    partial: Result | None = None
    said: Said | None = None


@dataclass(frozen=True)
class Glimpse:
    """A command that the user has just run, with the end of its output. Both are redacted."""

    command: str
    status: int | None
    output: str


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Who asks, and from where. The entry point makes it; a caller never picks its own principal."""

    principal: str
    session: str
    cwd: Path
    env: Mapping[str, str]
    through: str = ""
    """For the user at another screen: that screen's own principal."""
    habits: Habits = field(default_factory=Habits)
    conversing: bool = False
    """Whether the session outlasts this call, so that "my latest change" means one of its own."""
    private: bool = False
    off_record: bool = False
    """For an agent that works on a private line of the user's: the log then has what it did, but none of its text."""
    dry_run: bool = False
    autonomy: Literal["report", "suggest", "act"] = "act"
    """A daemon's own limit, below the policy's. With `suggest` each change asks; with `report` no plan is applied."""
    motive: str = ""
    """Why it asks, for the user who is to answer."""
    blocks: Callable[[], Sequence[Glimpse]] = tuple
    """The session's latest, the earliest first."""
    shown: "tuple[str, Outcome] | None" = None
    """The session's latest request that had a result, unless a command came after it."""
    last_typed: tuple[str, float] | None = None
    """The session's latest typed command that changes something, and when it began."""
    now: datetime = field(default_factory=datetime.now)
    cancel: threading.Event = field(default_factory=threading.Event)
    deadline: float | None = None
    """By the monotonic clock: where the policy's limit of time ends this call."""
    feed: "Feed | None" = None
    """The input of a command that is run for it."""
    report: Callable[[Progress], None] = lambda progress: None

    @property
    def home(self) -> Path:
        return home_of(self.env)

    def pulse(self) -> None:
        """Call often during long work: it raises once the user has asked to stop."""
        if self.cancel.is_set():
            raise cancelled()
        if self.deadline is not None and time.monotonic() > self.deadline:
            message = "It was stopped at its limit of time (`seconds` under `limits` in policy.yaml)."
            raise Failed("limit_reached", message, "denied", alternatives=("do it in smaller steps",), rule="limits")

    def show(self, path: Path | str) -> str:
        """A path as short as it can be while still meaning the same from here."""
        return short_path(str(path), str(self.cwd), str(self.home))


@dataclass(frozen=True, kw_only=True)
class Context(Caller):
    """The first argument of every capability: the caller, and what the gate lends it."""

    registry: "Registry"
    journal: "Journal"
    store: "Store"
    undo_store: "UndoStore"
    settings: "Settings"
    oversight: "Oversight"
    memory: "Memory"
    staff: "Staff"
    deputy: "Callable[[Caller, str], Deputy]"

    def embed(self, text: str) -> "Vector":
        """With the kernel's encoder. It raises Failed where there is no model."""
        return self.memory.encoder().embed(text)


def another(name: str) -> str:
    """A principal that is not the user, from a name as people give it: `tidy` is `agent:tidy`."""
    if not re.fullmatch(r"(?:[a-z][a-z\d]*:)?[\w.@-]{1,64}", name := name.lower()):
        raise Failed("bad_argument", f'"{name}" cannot name a principal. Write it like tidy or daemon:backup.')
    return name if ":" in name or name == "agent" else f"agent:{name}"


def short_path(path: str, cwd: str, home: str) -> str:
    if path.startswith(cwd + "/"):
        return path[len(cwd) + 1 :]
    return "~" + path[len(home) :] if path == home or path.startswith(home + "/") else path
