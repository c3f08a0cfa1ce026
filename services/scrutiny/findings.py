"""What the scrutiny of a line has found."""

import re
from dataclasses import dataclass, field
from typing import Literal

ANY = "\0"
"""In a word: text that is known only once the line runs."""
NAME = "\1"
"""The same, but it is sure not to start with a dash."""

Words = tuple[str, ...]
Use = Literal["name", "content", "tree", "write", "any"]
"""`name`: it is listed or looked at. `tree`: all below it is read. `any`: a program that may do anything names it."""


class Unreadable(Exception):
    """The message says why, as a clause."""


@dataclass(frozen=True)
class Part:
    """One program with its words. With no words, it is something that cannot be told from the line."""

    words: Words
    change: str = ""
    """Why it may do more than read, as a clause. Empty if it only reads."""
    folders: Words = ()
    """Each that it may run in."""
    is_spelt_out: bool = False
    """Whether it changes the paths that it names, and nothing else."""


@dataclass(frozen=True)
class Touch:
    path: str
    """Absolute, with its links as they were typed."""
    use: Use
    by: Words = ()
    """Empty for a redirection."""


@dataclass
class Findings:
    parts: list[Part] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    hosts: list[tuple[str, Words]] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)
    """Those that it takes from its environment."""
    reads_unnamed: bool = False
    """Whether it reads files whose names it works out as it runs."""

    @property
    def only_reads(self) -> bool:
        return not any(part.change for part in self.parts) and all(touch.use != "write" for touch in self.touches)


def is_known(word: str) -> bool:
    return ANY not in word and NAME not in word


def shown(text: str) -> str:
    return re.sub(f"[{ANY}{NAME}]+(?: {ANY}+)*", "…", text)
