"""Parameter types. Each names the reader that the kernel uses to fill it from a line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated


@dataclass(frozen=True)
class Slot:
    reader: str
    options: tuple[tuple[str, str], ...] = ()
    """For a choice: each value with the pattern of the words that choose it."""


def choice(**patterns: str) -> Slot:
    return Slot("choice", tuple(patterns.items()))


def flag(pattern: str) -> Slot:
    return Slot("flag", (("true", pattern),))


File = Annotated[Path, Slot("file")]
"""One file or folder that exists."""
Folder = Annotated[Path, Slot("folder")]
"""A folder that exists."""
Destination = Annotated[Path, Slot("destination")]
"""Where something goes. It need not exist."""
Name = Annotated[str, Slot("name")]
"""A new name, exactly as typed."""
Names = Annotated[tuple[str, ...], Slot("names")]
Words = Annotated[str, Slot("words")]
"""Text to look for."""
Count = Annotated[int, Slot("count")]
Edge = Annotated[int, Slot("edge")]
"""So many from the start, or if negative, from the end."""
Depth = Annotated[int, Slot("depth")]
Number = Annotated[int, Slot("number")]
"""An id, such as that of a process or a change."""
Port = Annotated[int, Slot("port")]
Program = Annotated[str, Slot("program")]
Person = Annotated[str, Slot("person")]
Period = Annotated[tuple[float | None, float | None], Slot("period")]
"""From and until, in seconds since the epoch."""
Command = Annotated[str, Slot("command")]
"""A shell command, exactly as typed."""
Pane = Annotated[str, Slot("pane")]
"""A side, a pane's number, or "other"."""
Hosts = Annotated[tuple[str, ...], Slot("hosts")]
