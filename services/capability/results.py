"""What a reading capability returns: data with a hint of its shape, never its rendering."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from dwim.services.failure import Failure

Format = Literal["text", "path", "size", "time", "number", "percent", "whole", "prose", "trend"]
"""Where room is short, `whole` text is never cut, and `prose`, in the last column, wraps.

A `trend`, also in the last column, is a list of shares from 0 to 1, the latest last.
"""


@dataclass(frozen=True)
class Column:
    key: str
    format: Format = "text"
    label: str | None = None
    """The heading, if not the key. A table whose headings are all empty shows none."""


@dataclass(frozen=True)
class Table:
    """Rows may hold more keys than are shown; times are seconds since the epoch."""

    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]
    note: str = ""
    offer: str = ""
    """A command that Tab puts in the prompt."""


@dataclass(frozen=True)
class Bars(Table):
    """A table whose rows also have a `share` from 0 to 1, drawn as a bar after the first column."""


@dataclass(frozen=True)
class Picks(Table):
    """A table that the full-screen shell shows in a pane, where one row is picked. Each row has an `id` or a `name`."""


class Memories(Picks):
    pass


class Daemons(Picks):
    pass


@dataclass(frozen=True)
class Gauges(Table):
    """A table with others below it, which the full-screen shell can keep live in a pane."""

    below: Mapping[str, Table] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdicts(Table):
    """A table of checks. If one has failed, so has the call."""

    failure: Failure | None = None


@dataclass(frozen=True)
class Resumed(Table):
    """An earlier session's lines, for the shell to show as blocks again; it then goes to the folder."""

    folder: Path | None = None


@dataclass(frozen=True)
class Privacy:
    """Whether the session is to keep nothing from now on. With none, it is the other way from now."""

    on: bool | None
    note: str = ""


@dataclass(frozen=True)
class Tree:
    name: str
    children: "Sequence[Tree] | None" = None
    note: str = ""


@dataclass(frozen=True)
class Text:
    text: str
    data: Any = None
    """What scripts get in place of the text, where there is something more exact."""
    note: str = ""
    status: int = 0
    """Of the command that printed it. Any but 0 makes the outcome a failure."""


class Heard(Text):
    """What was said aloud. It goes to the prompt, and is taken only at Enter."""


@dataclass(frozen=True)
class Diff:
    """A unified diff."""

    text: str
    note: str = ""
    data: Any = None
    """What scripts get in place of the text."""


@dataclass(frozen=True)
class Visit:
    """A folder for the user's shell to change to."""

    path: Path
    note: str = ""


@dataclass(frozen=True)
class Watch:
    """Processes whose end the session should announce; with none, its own jobs."""

    pids: Sequence[int]
    note: str = ""


@dataclass(frozen=True)
class OpenTerminal:
    note: str = ""


@dataclass(frozen=True)
class Offer:
    """A command for the prompt. It runs only if the user presses Enter on it."""

    command: str
    about: str = ""
    others: "Sequence[Offer]" = ()
    """Further candidates. With any, the user picks one first."""
    note: str = ""


@dataclass(frozen=True)
class Launch:
    """A viewer or an editor for the user's shell to start at once. It must change nothing by itself."""

    command: str
    note: str = ""


@dataclass(frozen=True)
class Review:
    """A request in the queue, which the gate is to put before the user."""

    number: int
    note: str = ""


@dataclass(frozen=True)
class Step:
    title: str
    trouble: str = ""
    output: str = ""


@dataclass(frozen=True)
class Said:
    """An agent's or a recipe's side of a task: its words, in Markdown, among its steps."""

    parts: Sequence[str | Step]
    model: str
    seconds: float
    cost: float
    cost_is_estimate: bool
    offer: str = ""
    """A command that Tab puts in the prompt."""
    note: str = ""
    paused: str = ""
    """While it waits for an answer: what takes it on afterwards."""
    facts: Mapping[str, Any] | None = None
    """A recipe's: what scripts get."""
    advice: str = ""
    """A recipe's, while it waits: what to say where there is nobody to ask."""

    @property
    def text(self) -> str:
        return last if self.parts and isinstance(last := self.parts[-1], str) else ""

    def data(self) -> dict[str, Any]:
        if self.facts:
            return dict(self.facts)
        steps = [{"title": part.title, "trouble": part.trouble} for part in self.parts if isinstance(part, Step)]
        figures = {"model": self.model, "seconds": self.seconds, "cost": round(self.cost, 6)}
        return {"text": self.text, "steps": steps, **figures} | ({"command": self.offer} if self.offer else {})


Shown = Table | Tree | Text | Diff
Result = Shown | Visit | Watch | OpenTerminal | Offer | Launch | Review | Privacy


def result_data(result: Result | None) -> Any:
    match result:
        case Table():
            return [dict(row) for row in result.rows]
        case Tree(name, children):
            return {"name": name} | ({} if children is None else {"children": list(map(result_data, children))})
        case Text(text, data) | Diff(text, _, data):
            return text if data is None else data
        case Visit(path):
            return {"path": str(path)}
        case Offer(command, about, others):
            return {"command": command, "about": about} | ({"others": list(map(result_data, others))} if others else {})
        case Launch(command):
            return {"command": command}
    return None
