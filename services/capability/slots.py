"""Parameter types. Each names the reader that the kernel uses to fill it from a line."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

Find = Callable[[str, datetime], tuple[Any, int, int] | None]
"""From a line in lower case, and the time: a value, and where in the line it starts and ends."""


@dataclass(frozen=True)
class Slot:
    reader: str
    options: tuple[tuple[str, str], ...] = ()
    """For a choice: each value with the pattern of the words that choose it."""
    find: Find | None = None
    question: str = ""
    """What to ask if a line lacks it, where the reader's own question will not do."""
    accepts: Callable[..., bool] | None = None
    """For a fixed opening that holds other requests: from the value, a way to route those, and the surroundings."""
    unless: str = ""
    """For a flag: the pattern of lines in which the classifier's word is not enough to set it."""


@dataclass(frozen=True)
class Reach:
    """What a value is to the policy, where its type does not say. A path needs none."""

    kind: Literal["host", "network", "command", "sandboxed", "sandbox", "personal"]
    """`network`: when set, any host. `sandboxed`: a command whose changes stay in. `personal`: for the user alone.

    `sandbox`: the name of one that the call looks into.
    """


def choice(**patterns: str) -> Slot:
    """A pattern holds the words that settle it. Other wordings are learnt from phrases under `# name slot=value`."""
    return Slot("choice", tuple(patterns.items()))


def flag(pattern: str, unless: str = "") -> Slot:
    return Slot("flag", (("yes", pattern),), unless=unless)


def written(find: Find, question: str = "") -> Slot:
    """A value with a grammar of its own, such as a sum."""
    return Slot("written", find=find, question=question)


def asking(question: str, reader: str = "words") -> Slot:
    return replace(Slot(reader), question=question)


File = Annotated[Path, Slot("file")]
"""One file or folder that exists."""
Folder = Annotated[Path, Slot("folder")]
"""A folder that exists."""
Destination = Annotated[Path, Slot("destination")]
"""Where something goes. It need not exist."""
Name = Annotated[str, Slot("name")]
"""What something becomes, exactly as typed."""
Names = Annotated[tuple[str, ...], Slot("names")]
Words = Annotated[str, Slot("words")]
"""Free text, exactly as typed."""
Sentence = Annotated[str, Slot("sentence")]
"""The whole line, for a capability that reads it by itself."""
Count = Annotated[int, Slot("count")]
Span = Annotated[tuple[int, int], Slot("span")]
"""The first and the last of some lines, counted from 1; in a change, also back from -1."""
Line = Annotated[int, Slot("line")]
"""A line's number: as said, or that of the search result that is meant."""
Depth = Annotated[int, Slot("depth")]
Number = Annotated[int, Slot("number")]
"""An id, such as that of a process or a change."""
Port = Annotated[int, Slot("port")]
Program = Annotated[str, asking("Which program?", "word")]
Person = Annotated[str, Slot("person")]
"""A name; or empty, for "me"."""
Period = Annotated[tuple[float | None, float | None], Slot("period")]
"""From and until, in seconds since the epoch."""
Address = Annotated[str, Slot("address"), Reach("host")]
"""A URL, a host's name or an IP address, as typed."""
Command = Annotated[str, Slot("command")]
"""A shell command, exactly as typed."""
Pane = Annotated[str, Slot("pane")]
"""A side, a pane's number, or "other"."""
Hosts = Annotated[tuple[str, ...], Slot("hosts"), Reach("host")]
Sandboxed = Annotated[str, Reach("sandboxed")]
Answer = Annotated[str, Slot("answer")]
"""The previous answer, as plain text."""
