"""Memory: what you ran, asked and noted, and what fixed an error."""

import contextlib
import re
from dataclasses import replace

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.services.capability.context import USER
from dwim.services.capability.results import Memories
from dwim.services.capability.slots import Sentence
from dwim.services.system import units

_FOUND, _LISTED, _IN_THE_PANE = 5, 20, 50
_LAST_FOR_AN_AGENT, _RELEVANT_FOR_AN_AGENT = 5, 3
_A_FOLLOW_UP = 4


@capability(
    "what was that ffmpeg command last spring",
    recalls=True,
    off_record=True,
    never=r"^(?:find|search)\b.*\band (?:run|execute)\b",
)
def recall(
    context: Context, question: Sentence = "", count: int | None = None, unasked: bool = False, every_word: bool = False
) -> Table:
    """Find earlier commands, requests and notes: by words, meaning, date, folder or failure."""
    from dwim.intents.catalog import consulting
    from dwim.services.memory.importing import take_in_once

    if unasked:
        notes_for = consulting.notes_with_every_word if every_word else consulting.notes_that_answer
        return consulting.table_of(context, notes_for(context, question), ["From your notes"])
    if context.principal == USER and not context.conversing and context.settings.memory:
        with contextlib.suppress(Failed):  # the search will say what is wrong
            take_in_once(context.memory.library, context)  # a session does it in the background
    asked = consulting.recollection(context, question[:2000])
    most = max(1, min(1000, count or asked.count or (_FOUND if asked.subject else _LISTED)))
    hits, notes = consulting.answers(context, asked, most)
    nothing = "I remember nothing like that" if asked.subject else "I remember nothing of that kind"
    is_said = any(asked.understood in note for note in notes if note)
    return consulting.table_of(context, hits, [nothing * (not hits), asked.understood * (not is_said), *notes])


@capability("have i seen this error before", off_record=True)
def seen_error(context: Context, question: Sentence = "") -> Table | Text:
    """Say when the latest error, or a quoted one, came before, and what fixed it."""
    from dwim.intents.catalog import consulting
    from dwim.services.memory import fixes
    from dwim.services.memory.entry import Scope
    from dwim.services.memory.recall import Hit

    library, failed = context.memory.library, Scope(failed=True, kinds=("command",))
    if quoted := re.search(r"""(?:^| )(["'`])(.{6,})\1|: +(.{6,})""", question):
        hits = consulting.searcher(context)[0].search(quoted[2] or quoted[3], failed, 1)
        latest = next((hit.entry for hit in hits if hit.coverage > 0.6), None)
    else:
        own = (entry for entry in reversed(context.memory.hot) if entry.kind == "command" and entry.error)
        latest = next(own, None) or next(iter(library.latest(1, replace(failed, folder=str(context.cwd)))), None)
    if not (latest and latest.error):
        return Text("No, I remember no error like that." if quoted else "No command has failed here lately.", [])
    same = library.latest(1000, replace(failed, error=latest.error))
    earlier = [entry for entry in same if quoted or entry.time < latest.time]
    safe = fixes.lessons_for(library, latest)
    lessons = consulting.distinct(safe or fixes.lessons_for(library, latest, only_safe=False))[:3]
    if not (earlier or lessons):
        return Text(f"No, this is the first time: {latest.error}", [])
    seen = f"Seen {units.counted(len(earlier), 'time')} before" if earlier else "One like it came before"
    rows = [Hit(entry) for entry in (*lessons, *earlier[:3])]
    caution = "That fix deletes or overwrites, and was for another folder"
    table = consulting.table_of(
        context, rows, [seen, "" if safe else caution if lessons else f"No command fixed it: {latest.error}"]
    )
    return table if safe else replace(table, offer="")


@capability("open the memory pane", live=True, off_record=True, words="pane")
def memory(context: Context, search: str = "", typed_only: bool = False) -> Memories:
    """Browse memory: search as you type, pin, edit and forget."""
    from dwim.intents.catalog import consulting
    from dwim.services.memory.entry import ANYTHING, TYPED, Scope
    from dwim.services.memory.recall import begun_with

    library, scope = context.memory.library, Scope(kinds=TYPED) if typed_only else ANYTHING
    if search.strip():
        entries = begun_with(library, search, scope, _IN_THE_PANE)
    else:
        entries = library.gather(lambda book: book.entries(book.numbers("pinned")))
        entries += library.latest(4 * _IN_THE_PANE, scope)
    if " " in search.strip() and not typed_only and len(entries) < _FOUND:
        entries += [hit.entry for hit in consulting.answers(context, consulting.recollection(context, search), 10)[0]]
    rows = [consulting.row_of(entry) for entry in consulting.distinct(entries)[:_IN_THE_PANE]]
    columns = (Column("time", "time", ""), Column("mark", "whole", ""), Column("shown", label=""))
    return Memories(columns, rows, "" if search else _tiers(context))


def _tiers(context: Context) -> str:
    from dwim.services.memory.keeping import WARM

    library = context.memory.library
    sizes = library.gather(
        lambda b: [(b.count("uses"), b.count("memories"), b.count("unembedded"), b.path.stat().st_size)]
    )
    uses, kept, waiting, size = (sum(column) for column in zip((0, 0, 0, 0), *sizes, strict=True))
    if not uses:
        return 'Nothing yet. Commands are kept as you run them; for a note, say "remember that …"'
    tiers = f"hot {len(context.memory.hot)} · warm {min(uses, WARM)} · cold {kept - waiting:,} of {kept:,}"
    return f"{tiers} · {units.size(size)}"


@capability(
    "/query_memory select text from history where status != 0",
    opens=r"(?:query[_ ]memory|query (?:my|your|the) memory(?: with)?):? (?P<sql>.+)",
    off_record=True,
)
def query_memory(context: Context, sql: str) -> Table:
    """Read memory with one SQLite SELECT over the view `history`: kind, text, time, folder, status, output and more."""
    from dwim.services.memory.sql import query

    answer = query(context.memory.library, sql, context.pulse)
    troubles = (trouble.message for trouble in context.memory.library.troubles())
    rows = [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]
    is_a_time = all(isinstance(row.get("time"), float) and row["time"] for row in rows)
    columns = [Column(name, "time" if name == "time" and is_a_time else "text") for name in answer.columns]
    return Table(columns, rows, " ".join((answer.note if rows else "No rows", *troubles)).strip())


@capability("/memory_context why does the build fail", opens=r"memory_context (?P<task>.+)", off_record=True)
def memory_context(context: Context, task: str) -> Text:
    """Give what an agent needs to start a task: the last 5 interactions, the 3 most relevant, and the handoff."""
    from dwim.intents.catalog import consulting
    from dwim.services.memory.continuity import read_handoff
    from dwim.services.memory.entry import TYPED, Scope

    if not task.strip():
        raise Failed("bad_argument", "Say what the task is.")
    library = context.memory.library
    last = context.memory.hot[-_LAST_FOR_AN_AGENT:]
    if len(last) < _LAST_FOR_AN_AGENT:
        last = library.latest(_LAST_FOR_AN_AGENT, Scope(after=1, kinds=TYPED), library.near(context.cwd))[::-1] or last
    follows_up = len(task.split()) <= _A_FOLLOW_UP and last and last[-1].kind == "request"  # "and its port?"
    subject = f"{last[-1].text} {task}" if follows_up else task
    hits = consulting.searcher(context)[0].search(subject, most=_RELEVANT_FOR_AN_AGENT + len(last))
    hits = [hit for hit in hits if hit.is_close or hit.entry.kind != "request"]
    relevant = [hit.entry for hit in hits if hit.entry.text not in {e.text for e in last}][:_RELEVANT_FOR_AN_AGENT]
    parts, handoff = {"last": last, "relevant": relevant}, read_handoff(library)[0]
    lines = [
        f"## {title.title()}\n" + "".join(f"- {e.kind}: {e.text}{f' ({e.error})' * bool(e.error)}\n" for e in entries)
        for title, entries in parts.items()
    ]
    data = {title: [entry.data() for entry in entries] for title, entries in parts.items()}
    return Text("\n".join([*lines, handoff]).strip(), data | {"handoff": handoff})
