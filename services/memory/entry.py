"""One thing that is remembered, and the conditions by which such things are chosen."""

from dataclasses import dataclass
from typing import Any, Literal

from dwim.services.capability.context import USER

Kind = Literal["command", "request", "note", "preference", "lesson", "correction"]
SAID: tuple[Kind, ...] = ("note", "preference")
TYPED: tuple[Kind, ...] = ("command", "request")
LONGEST_TEXT = 20_000
OUTPUT_READ = 8000
"""Of the end of a command's output. It is more than is kept, so that the redactor sees the start of a key."""


@dataclass(frozen=True)
class Entry:
    """A memory, with one of the times that it came up."""

    kind: Kind
    text: str
    time: float = 0
    """0 where a shell's history did not say."""
    session: str = ""
    principal: str = USER
    folder: str = ""
    branch: str = ""
    status: int | None = None
    seconds: float | None = None
    output: str = ""
    """An excerpt. For a lesson, the command that had failed."""
    error: str = ""
    """The line that says why it failed, less what differs from run to run. For a lesson, the one that it mends."""
    intent: str = ""
    book: str = ""
    number: int = 0
    pinned: bool = False

    @property
    def id(self) -> str:
        return f"{self.book}:{self.number}"

    @property
    def failed(self) -> bool:
        return bool(self.status) and bool(self.error or (self.status or 0) <= 128)

    @property
    def is_a_command(self) -> bool:
        return self.kind == "command" or (self.kind == "lesson" and self.intent != "explained")

    @property
    def is_untried(self) -> bool:
        """For a lesson: whether it is only what an agent said."""
        return self.intent in ("proposed", "explained")

    def data(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in ("book", "number")}
        return {"id": self.id, **own, "time": self.time or None}


@dataclass(frozen=True)
class Scope:
    after: float | None = None
    before: float | None = None
    folder: str = ""
    """A whole path, or the name of a folder anywhere. What is below it counts."""
    failed: bool | None = None
    kinds: tuple[Kind, ...] = ()
    session: str = ""
    error: str = ""

    def condition(self) -> tuple[str, list[Any]]:
        """In SQL, over `memories` joined with `uses`."""
        whole = self.folder.startswith("/")
        clauses = {
            "time >= ?": self.after,
            "time < ? AND time > 0": self.before,
            "instr(folder || '/', ?) = 1": self.folder.rstrip("/") + "/" if whole else None,
            "instr(lower(folder) || '/', lower(?))": f"/{self.folder}/" if self.folder and not whole else None,
            "status > ? AND (status <= 128 OR error != '')": 0 if self.failed else None,
            "status = ?": 0 if self.failed is False else None,
            "session = ?": self.session or None,
            "error = ? AND error != ''": self.error or None,
        }
        given = {clause: value for clause, value in clauses.items() if value is not None}
        kinds = [f"kind IN ({', '.join('?' * len(self.kinds))})"] * bool(self.kinds)
        return " AND ".join([*given, *kinds]) or "1", [*given.values(), *self.kinds]


ANYTHING = Scope()


def storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode().replace("\0", "")
