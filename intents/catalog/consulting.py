"""How the catalogue puts a question to memory, and lays out the answer. No capabilities here."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from dwim import Column, Context, Failed, Table
from dwim.intents.recollection import Recollection, read_recollection
from dwim.intents.surroundings import Surroundings
from dwim.services.memory.entry import ANYTHING, SAID, Entry, Scope
from dwim.services.memory.library import GENERAL, project_of
from dwim.services.memory.recall import Hit, Searcher
from dwim.services.memory.words import all_terms, terms_of

_CATCHING_UP_SECONDS = {True: 0.3, False: 8}
"""By whether there is a session, which goes on in the background."""
_CLEARLY_BETTER, _WORTH_SHOWING, _AN_ANSWER = 0.15, 0.6, 0.45
_EVERY_WORD, _LONGEST_SHOWN = 0.99, 400
_MARKS = {"note": "note", "preference": "note", "correction": "left out", "lesson": "fix", "request": "asked"}


def recollection(context: Context, text: str) -> Recollection:
    projects = {project_of(name).lower() for name in context.memory.library.names()} - {GENERAL}
    return read_recollection(text, Surroundings(context.cwd, context.env, context.now), projects)


def searcher(context: Context) -> tuple[Searcher, str]:
    """With what the user should know of its limits."""
    library = context.memory.library
    by_words = Searcher(library, library.near(context.cwd), context.now.timestamp(), None, context.pulse)
    try:
        full = replace(by_words, encoder=context.memory.encoder()) if library.names() else by_words
    except Failed:
        return by_words, "The model is missing, so only words were matched"
    if not (waiting := full.catch_up(_CATCHING_UP_SECONDS[context.conversing])):
        return full, ""
    advice = "" if context.conversing else ": `dwim memory index` finishes them"
    return full, f"{waiting:,} can be found only by their words so far{advice}"


def answers(context: Context, asked: Recollection, most: int) -> tuple[list[Hit], list[str]]:
    """A filter gives way where it was plainly part of the subject, as in "the command to list failed units"."""
    if not asked.subject:
        latest = context.memory.library.latest(20 * most, asked.scope)
        return [Hit(entry) for entry in distinct(latest)[:most]], []
    finder, limits = searcher(context)
    hits, notes = finder.search(asked.subject, asked.scope, most), [limits]
    if asked.scope != ANYTHING:
        others = finder.search(asked.whole, ANYTHING, most)
        known = {hit.entry.id for hit in hits}
        others = [hit for hit in others if hit.entry.id not in known and (not hits or _overrules(hit, hits[0], asked))]
        notes.append(
            f"Nothing fits: {asked.understood}. These are the nearest" * bool(others and asked.understood and not hits)
        )
        hits = [*others, *hits][:most]
    if hits and not hits[0].is_close:
        return hits[:3], ["Nothing is close. These are the nearest", *notes]
    if hits and hits[0].coverage > _EVERY_WORD:  # then a note that has none of them is padding
        hits = [hit for hit in hits if hit.coverage or hit.entry.kind not in SAID or hit.cosine >= _AN_ANSWER]
    return [hit for hit in hits if hit.score >= _WORTH_SHOWING * hits[0].score], notes


def notes_that_answer(context: Context, question: str) -> list[Hit]:
    """For a line that may not be meant for memory at all."""
    if not context.memory.library.latest(1, Scope(kinds=SAID)):
        return []
    names = {*all_terms(" ".join(re.findall(r"(?<=[a-z] )[A-Z][a-z]{2,}\b", question)))}
    hits = searcher(context)[0].search(question, Scope(kinds=SAID), 2)
    return [hit for hit in hits if hit.cosine >= _AN_ANSWER and not _is_about_another(hit.entry.text, names)]


def notes_with_every_word(context: Context, question: str) -> list[Hit]:
    """For a question that has an answer already, so it waits for no embedding."""
    library = context.memory.library
    if len(terms_of(question)) < 2:
        return []
    hits = Searcher(library, library.near(context.cwd), context.now.timestamp()).search(question, Scope(kinds=SAID), 1)
    return [hit for hit in hits if hit.coverage > _EVERY_WORD]


def _is_about_another(note: str, names: set[str]) -> bool:
    """What Tom is allergic to is no answer about Sarah."""
    return bool(names) and names.isdisjoint(all_terms(note))


def _overrules(outside: Hit, inside: Hit, asked: Recollection) -> bool:
    if not asked.understood:  # only its kind was said
        return outside.score > inside.score + _CLEARLY_BETTER
    filters = {*terms_of(asked.whole)} - {*terms_of(asked.subject)}
    return outside.score > inside.score and not filters.isdisjoint(all_terms(outside.entry.text))


def distinct(entries: Iterable[Entry]) -> list[Entry]:
    firsts: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        firsts.setdefault((entry.kind, entry.text), entry)
    return list(firsts.values())


def row_of(entry: Entry) -> dict[str, Any]:
    mark = f"✗ {entry.status}" if entry.failed and entry.kind == "command" else _MARKS.get(entry.kind, "")
    text = entry.text + f"  (for: {entry.error})" * (entry.kind == "lesson")
    return entry.data() | {
        "mark": f"{'★' * entry.pinned} {mark}".strip(),
        "place": os.path.basename(entry.folder) if entry.book == GENERAL else project_of(entry.book),
        "shown": text[:_LONGEST_SHOWN] + "…" * (len(text) > _LONGEST_SHOWN),
    }


def table_of(context: Context, hits: Sequence[Hit], notes: Iterable[str]) -> Table:
    rows = [row_of(hit.entry) | {"score": round(hit.score, 3)} for hit in hits]
    places = [Column("place", label="")] * (len({row["place"] for row in rows} | {_place(context)}) > 1)
    columns = (Column("time", "time", ""), *places, Column("mark", "whole", ""), Column("shown", "prose", ""))
    offer = next((hit.entry.text for hit in hits[:1] if hit.entry.is_a_command), "")
    offer = offer if hits and (hits[0].is_close or not hits[0].score) else ""
    troubles = (trouble.message for trouble in context.memory.library.troubles())
    return Table(columns, rows, " · ".join(filter(None, (*notes, *troubles))), offer)


def _place(context: Context) -> str:
    name = context.memory.library.name_for(context.cwd)
    return context.cwd.name if name == GENERAL else project_of(name)
