"""Picking work up again: where you were, what you did, and an earlier session's blocks."""

import contextlib
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.services.capability.results import Resumed
from dwim.services.capability.slots import Period, asking
from dwim.services.system import units

MOST_RESUMED = 200


@capability("where was i", off_record=True)
def where_was_i(context: Context) -> Table | Text:
    """Show how your work was left: the place, the last commands, what still fails and what waits."""
    from dwim.services.memory import continuity
    from dwim.services.memory.entry import SAID, Scope
    from dwim.services.memory.library import GENERAL
    from dwim.services.system import git

    library, near = context.memory.library, context.memory.library.near(context.cwd)
    here = continuity.recent_work(library, near) if near != [GENERAL] else []
    if not (work := [entry for entry in here or continuity.recent_work(library) if continuity.is_telling(entry)]):
        return Text("I remember no work yet. Commands are kept as you run them.", [])
    last, changed = work[0], 0
    with contextlib.suppress(Failed, OSError):
        status = git.read(replace(context, cwd=Path(last.folder)), "status", "--porcelain", check=False) if here else ""
        changed = len(status.splitlines())
    place = continuity.from_home(last.folder, context) + f" on {last.branch}" * bool(last.branch)
    failing = continuity.still_failing(work)[:2]
    waiting = len(context.oversight.approvals.waiting())
    notes = library.latest(2, Scope(after=last.time - 7 * 86400, kinds=SAID), [last.book])
    lines = {
        "where": [f"{place}, {units.age(last.time, context.now)}"],
        "last": [*dict.fromkeys(entry.text[:200] for entry in work)][:4][::-1],
        "failing": [f"{entry.text[:100]}: {entry.error}" for entry in failing],
        "uncommitted": [units.counted(changed, "file")] * bool(changed),
        "notes": [entry.text[:200] for entry in notes],
        "waiting": [f"{units.counted(waiting, 'request')}: /review"] * bool(waiting),
    }
    rows = [
        {"about": about, "label": "" if place_ else about, "text": text}
        for about, texts in lines.items()
        for place_, text in enumerate(texts)
    ]
    note = '"resume" brings that session back' * (last.session not in ("", context.session))
    return Table((Column("label", "whole", ""), Column("text", "prose", "")), rows, note)


@capability("what was i doing on tuesday", off_record=True)
def work_log(context: Context, period: Period | None = None) -> Table:
    """Sum up your work by day and project; with no time, the last seven days."""
    from dwim.services.memory.continuity import stints

    midnight = context.now.replace(hour=0, minute=0, second=0, microsecond=0)
    rows = []
    for stint in stints(context.memory.library, context, *period or ((midnight - timedelta(days=6)).timestamp(), None)):
        start, end = (datetime.fromtimestamp(stint.entries[at].time) for at in (0, -1))
        failed, highlights = sum(entry.failed for entry in stint.entries), stint.highlights
        counts = units.counted(len(stint.entries), "line") + f", {failed} failed" * bool(failed)
        rows.append(
            {
                "day": stint.day.isoformat(),
                "place": stint.place,
                "from": start.timestamp(),
                "until": end.timestamp(),
                "count": len(stint.entries),
                "failed": failed,
                "branches": [*dict.fromkeys(entry.branch for entry in stint.entries if entry.branch)],
                "highlights": highlights,
                "when": f"{start:%a %-d %b %H:%M}–{end:%H:%M}",
                "text": f"{stint.place or 'folder unknown'} ({counts}): "
                + " · ".join(text[:70] for text in highlights),
            }
        )
    columns = (Column("when", "whole", ""), Column("text", "prose", ""))
    return Table(columns, rows, "" if rows else "I remember no work from that time")


@capability("resume my last session", personal=True, off_record=True)
def resume(context: Context, session: Annotated[str, asking("Which session?", "word")] = "") -> Resumed:
    """Bring back an earlier session's blocks and folder. Nothing is run."""
    from dwim.intents.catalog.consulting import row_of
    from dwim.services.memory.entry import TYPED, Scope
    from dwim.services.memory.library import GENERAL

    library = context.memory.library
    found = library.gather(lambda book: book.last_session(session.lower(), context.session))
    if not found:
        which = f"session {session}" if session else "earlier session"
        raise Failed("not_found", f"I remember no {which}. /sessions lists them.")
    entries = library.latest(MOST_RESUMED, Scope(session=max(found)[1], kinds=TYPED))[::-1]
    last = entries[-1]
    folder = Path(library.use(GENERAL, lambda book: book.folder_left_in(last.session)) or last.folder)
    note = f"Session {last.session}, from {units.age(last.time, context.now)}. Nothing was run again"
    columns = (Column("time", "time", ""), Column("mark", "whole", ""), Column("shown", "prose", ""))
    return Resumed(columns, [*map(row_of, entries)], note, folder=folder if folder.is_dir() else None)
