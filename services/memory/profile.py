"""The user's habits, counted from the latest memories. Nothing in it is a guess."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from dwim.services.capability.context import USER
from dwim.services.commands.glance import unwrap
from dwim.services.manuals.programs import BUILTINS
from dwim.services.memory.entry import TYPED, Entry, Scope
from dwim.services.memory.library import GENERAL, Library, project_of
from dwim.services.memory.words import terms_of

COUNTED, A_HABIT = 3000, 3
_SOON_SECONDS = 1800
TRIVIAL = frozenset("cd ls ll la pwd clear exit cat echo history z".split())
_NO_TOOLS = TRIVIAL | BUILTINS | {"for", "while", "until", "if", "case"}


@dataclass(frozen=True)
class Profile:
    tools: Counter[str] = field(default_factory=Counter)
    projects: Counter[str] = field(default_factory=Counter)
    hours: Counter[int] = field(default_factory=Counter)
    following: Mapping[str, Counter[str]] = field(default_factory=dict)
    """For a command, those that came next."""
    in_folder: Mapping[str, Counter[str]] = field(default_factory=dict)
    vocabulary: Counter[str] = field(default_factory=Counter)
    intents: Counter[str] = field(default_factory=Counter)
    preferences: Sequence[str] = ()
    left_out: frozenset[str] = frozenset()
    """Tools, projects and words that the user has said are not theirs."""

    def habits(self, last: str, folder: str) -> list[str]:
        """What usually follows that command, and then what is usually run in that folder."""
        tallies = (self.following.get(last, Counter()), self.in_folder.get(folder, Counter()))
        return [line for tally in tallies for line, count in tally.most_common(30) if count >= A_HABIT]


def profile_of(library: Library) -> Profile:
    left_out = frozenset(entry.text.lower() for entry in library.latest(COUNTED, Scope(kinds=("correction",))))
    latest = (entry for entry in reversed(library.latest(COUNTED, Scope(kinds=TYPED))) if entry.principal == USER)
    entries = [entry for entry in latest if program_of(entry.text).lower() not in left_out]
    ran = [entry for entry in entries if entry.kind == "command" and entry.status != 127]
    requests = [entry for entry in entries if entry.kind == "request" and not entry.failed]
    following, in_folder = dict[str, Counter[str]](), dict[str, Counter[str]]()
    for before, after in _pairs(ran):
        following.setdefault(before, Counter())[after] += 1
    for entry in (entry for entry in ran if not entry.failed):
        in_folder.setdefault(entry.folder, Counter())[entry.text] += 1
    projects = (project_of(entry.book) for entry in entries if entry.book != GENERAL)
    words = (word for entry in requests for word in terms_of(entry.text) if word.isalpha() and len(word) > 2)
    return Profile(
        Counter(name for entry in ran if (name := program_of(entry.text)) and name not in _NO_TOOLS),
        Counter(name for name in projects if name.lower() not in left_out),
        Counter(datetime.fromtimestamp(entry.time).hour for entry in entries if entry.time),
        following,
        in_folder,
        Counter(word for word in words if word not in left_out),
        Counter(entry.intent for entry in requests if entry.intent),
        list(dict.fromkeys(entry.text for entry in library.latest(50, Scope(kinds=("preference",))))),
        left_out,
    )


def program_of(command: str) -> str:
    name = "".join(unwrap(command.split()[:10])[1][:1])
    return name if re.fullmatch(r"[\w./+-]+", name) else ""


def _pairs(commands: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    for _, session in itertools.groupby(sorted(commands, key=lambda entry: entry.session), lambda e: e.session):
        for before, after in itertools.pairwise(session):
            if before.time and after.time - before.time < _SOON_SECONDS and before.text != after.text:
                yield before.text, after.text
