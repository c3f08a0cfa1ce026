"""Picking work up again: what was done in a period, how things were left, and what has happened since."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from dwim.services.capability.context import USER, Caller, short_path
from dwim.services.memory.entry import SAID, TYPED, Entry, Scope, storable
from dwim.services.memory.erasing import HANDOFF
from dwim.services.memory.library import GENERAL, Library, project_of
from dwim.services.memory.profile import TRIVIAL, program_of
from dwim.services.system import units

MOST_IN_A_LOG = 50_000
LONG_SECONDS = 10
_RECENT = 100


@dataclass(frozen=True)
class Stint:
    """One day's work in one project, or one folder outside any."""

    day: date
    place: str
    entries: Sequence[Entry]
    """The earliest first."""

    @property
    def highlights(self) -> list[str]:
        """Notes and commits, and then what took the most time and was run most."""
        weights = Counter[str]()
        for entry in filter(is_telling, self.entries):
            is_a_result = entry.kind in SAID or (entry.text.startswith("git commit") and not entry.failed)
            weights[entry.text] += 100 * is_a_result + 1 + int(min(entry.seconds or 0, 600) / 30)
        chosen = {text for text, _ in weights.most_common(5)}
        return [text for text in weights if text in chosen] or [self.entries[-1].text]


def is_telling(entry: Entry) -> bool:
    is_trivial = program_of(entry.text) in TRIVIAL and not re.search(r"[>|&;]", entry.text)
    if entry.kind == "request":
        return entry.principal != USER or not (entry.text.startswith("/") or entry.intent in ("undo", "redo"))
    return entry.kind != "command" or not (is_trivial or entry.status == 127)


def stints(library: Library, caller: Caller, after: float | None, before: float | None) -> list[Stint]:
    groups: dict[tuple[date, str], list[Entry]] = {}
    for entry in reversed(library.latest(MOST_IN_A_LOG, Scope(after or 1, before, kinds=(*TYPED, *SAID)))):
        place = project_of(entry.book) if entry.book != GENERAL else entry.folder and from_home(entry.folder, caller)
        groups.setdefault((datetime.fromtimestamp(entry.time).date(), place), []).append(entry)
    return [Stint(*key, entries) for key, entries in groups.items()]


def recent_work(library: Library, names: Sequence[str] | None = None) -> list[Entry]:
    """The user's own, the latest first."""
    latest = library.latest(_RECENT, Scope(after=1, kinds=TYPED), names)
    return [entry for entry in latest if entry.principal == USER and entry.folder]


def still_failing(latest_first: Sequence[Entry]) -> list[Entry]:
    """Commands whose last run failed, unless they were slips."""
    last_runs = {entry.text: entry for entry in reversed(latest_first) if entry.kind == "command"}
    mended = {program_of(entry.text): entry.time for entry in reversed(latest_first) if entry.status == 0}
    failing = (entry for entry in last_runs.values() if entry.failed and entry.output and is_telling(entry))
    return [e for e in failing if (e.seconds or 0) >= 1 or mended.get(program_of(e.text), 0) < e.time][::-1]


def write_handoff(library: Library, caller: Caller, waiting: int) -> None:
    """For the user's next session, and for agents."""
    latest_first = library.latest(_RECENT, Scope(kinds=TYPED, session=caller.session))
    notes = library.latest(3, Scope(kinds=SAID), library.near(caller.cwd))
    sections = {
        "Last": [_line(entry) for entry in reversed([*filter(is_telling, latest_first)][:5])],
        "Still failing": [f"{_line(entry)}: {entry.error}" for entry in still_failing(latest_first)[:3]],
        "Notes": [f"- {_short(entry.text)}" for entry in notes],
        "Waiting": [f"- {units.counted(waiting, 'request')} for the user's approval"] * bool(waiting),
    }
    last = latest_first[0] if latest_first else Entry("command", "")
    place = from_home(last.folder, caller) + f", on {last.branch}" * bool(last.branch)
    text = f"# Handoff\n\nLeft at {caller.now:%Y-%m-%d %H:%M}, in {place}. Session {caller.session}.\n"
    text += "".join(f"\n## {title}\n" + "\n".join(lines) + "\n" for title, lines in sections.items() if lines)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=library.folder, delete=False) as file:
        file.write(text)
    note_folder(library, caller)
    os.replace(file.name, library.folder / HANDOFF)


def note_folder(library: Library, caller: Caller) -> None:
    """Where the session is, for whoever resumes it."""
    library.use(GENERAL, lambda book: book.leave(caller.session, storable(str(caller.cwd))))


def read_handoff(library: Library) -> tuple[str, float]:
    """With the time at which it was written."""
    path = library.folder / HANDOFF
    return (path.read_text(encoding="utf-8", errors="replace"), path.stat().st_mtime) if path.exists() else ("", 0)


def news(library: Library, since: float, session: str, waiting: int) -> str:
    """One line of what finished, failed or waits, elsewhere than in this session. Empty if nothing did."""
    latest = library.latest(500, Scope(after=since - 86400, kinds=TYPED))
    ended = [e for e in latest if e.session != session and e.time + (e.seconds or 0) >= since - 1 and is_telling(e)]
    long = [e for e in ended if e.principal == USER and (e.seconds or 0) >= LONG_SECONDS and (e.output or e.failed)]
    cut_off = [e for e in ended if e.kind == "command" and e.status is None and e.seconds and e.session]
    outcomes = {
        "finished": [entry for entry in long if entry.status == 0],
        "failed": [entry for entry in long if entry.failed],
        "was cut off": cut_off,
    }
    parts = [
        f"{_short(found[0].text, 30)} {verb}" + f" (and {len(found) - 1} more)" * (len(found) > 1)
        for verb, found in outcomes.items()
        if found
    ]
    others = Counter(entry.principal for entry in ended if entry.principal != USER)
    parts += [f"{name} made {units.counted(count, 'call')}" for name, count in others.most_common(2)]
    parts += [f"{units.counted(waiting, 'request')} {'waits' if waiting == 1 else 'wait'}"] * bool(waiting)
    return " · ".join(parts)


def _line(entry: Entry) -> str:
    return f"- `{_short(entry.text)}`" + " (failed)" * entry.failed


def _short(text: str, most: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def from_home(folder: str, caller: Caller) -> str:
    return short_path(folder, "\0", str(caller.home))
