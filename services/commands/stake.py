"""A path that a command may destroy, overwrite or make."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

How = Literal["unlink", "write", "move", "folder", "attributes", "all attributes", "shred"]
"""`unlink`: it loses its name, and is not written to. `folder`: an empty one is made or removed."""


class Stake(NamedTuple):
    path: Path
    how: How
    to: Path | None = None


@dataclass
class AtStake:
    stakes: list[Stake] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Why more may be at stake than is known."""
    repositories: list[Path] = field(default_factory=list)
    """The `.git` folders that some of the stakes are in."""


class Arguments:
    """A command's words, as getopt reads them. `valued` names the options that take a value."""

    def __init__(self, words: Sequence[str], valued: str = "") -> None:
        self.operands: list[str] = []
        self._options: dict[str, list[str]] = {}
        takers, rest = valued.split(), iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word.startswith("--"):
                name, has_value, value = word.partition("=")
                self._options.setdefault(name, []).append(next(rest, "") if name in takers and not has_value else value)
            elif word.startswith("-") and len(word) > 1:
                for at, letter in enumerate(word[1:], 2):
                    takes = f"-{letter}" in takers
                    self._options.setdefault(f"-{letter}", []).append((word[at:] or next(rest, "")) if takes else "")
                    if takes:
                        break
            else:
                self.operands.append(word)

    def has(self, names: str) -> bool:
        return not self._options.keys().isdisjoint(names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self._options.get(name, ())]


class Places:
    """Turns a step's words into real paths."""

    def __init__(self, cwd: Path, coming: set[Path]) -> None:
        self.cwd, self.coming = cwd, coming
        """The folders that earlier steps of the line make."""
        self._parents: dict[str, Path] = {}

    def entry(self, word: str) -> Path:
        """The name itself, even if it is a link."""
        parent, name = os.path.split(word)
        if name in ("", ".", ".."):
            return self.target(word)
        if parent not in self._parents:
            self._parents[parent] = self.target(parent)
        return self._parents[parent] / name

    def target(self, word: str | Path) -> Path:
        return Path(os.path.realpath(self.cwd / word))

    def is_folder(self, word: str) -> bool:
        return os.path.isdir(path := self.target(word)) or path in self.coming
