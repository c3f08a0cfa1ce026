"""Earlier lines, from every copy of dwim and from the shells' own files, and the ways to find one again."""

import itertools
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dwim.services.memory.profile import Profile


class Recall:
    def __init__(self) -> None:
        self._lines: dict[str, None] = {}
        self.worked: set[str] = set()
        self.last_command = ""
        self.profile: Profile | None = None

    def add(self, line: str) -> None:
        if not line.startswith(" "):
            self._lines.pop(line, None)
            self._lines[line] = None

    def learn(self, rows: Iterable[tuple[str, int | None]]) -> None:
        """Lines from elsewhere. They go behind this pane's latest, so that Up still means "what I just ran"."""
        fresh = {line: status for line, status in rows if line not in self._lines}
        own = list(itertools.islice(reversed(self._lines), 20))
        self._lines |= dict.fromkeys(fresh)
        for line in reversed(own):
            self.add(line)
        self.worked.update(line for line, status in fresh.items() if status == 0)

    def drop(self, is_forgotten: Callable[[str], bool]) -> None:
        self._lines = dict.fromkeys(itertools.filterfalse(is_forgotten, self._lines))
        self.last_command = "" if is_forgotten(self.last_command) else self.last_command

    def starting_with(self, prefix: str) -> list[str]:
        """Newest first."""
        return [line for line in reversed(self._lines) if line.startswith(prefix)]

    def suggest(self, typed: str, folder: str = "") -> str:
        """The rest of a line that starts so: one that is a habit, or else the latest."""
        habits = self.profile.habits(self.last_command, folder) if self.profile else ()
        lines = itertools.chain((line for line in habits if line in self._lines), reversed(self._lines))
        found = (line for line in lines if line.startswith(typed) and "\n" not in line)
        left_out = self.profile.left_out if self.profile else ()
        return next((line for line in found if line.partition(" ")[0].lower() not in left_out), typed)[len(typed) :]

    def search(self, query: str, most: int = 100) -> list[str]:
        return fuzzy(query, list(reversed(self._lines)), most)


def fuzzy(query: str, lines: list[str], most: int) -> list[str]:
    """Lines that hold every word, and then those that hold the letters in order. Otherwise in the order given."""
    words = query.lower().split()
    in_order = re.compile("".join(f"[^{re.escape(c)}]*+{re.escape(c)}" for c in "".join(words)[:60]))
    possible = list(itertools.islice((line for line in lines if all(w in line.lower() for w in words)), most))
    loose = (line for line in lines if in_order.match(line.lower()) and line not in possible)
    return possible + list(itertools.islice(loose, most - len(possible)))
