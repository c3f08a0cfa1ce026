"""From a request in English to a few commands from the manuals, or to none."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache as memoised
from pathlib import Path
from typing import TYPE_CHECKING

import apsw

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.manuals import index, programs, tldr
from dwim.services.manuals.placeholders import fill
from dwim.services.manuals.question import FILLER, Question, parse
from dwim.services.manuals.synonyms import alike
from dwim.services.manuals.text import sentence

if TYPE_CHECKING:
    from dwim.services.models.encoder import Vector

# Each stage keeps the best of the one before. Scores run from 0 to about 1; benchmarks/lookup.py measures a change.
CANDIDATES = 500
FILLED = 80
RERANKED = 30
WORTH_RERANKING = 0.35
FLOOR_BY_WORDS = 0.7
FLOOR_BY_MEANING = 0.5
NOT_A_TASK = 0.12  # raises the floor
RUNNER_UP_MARGIN = 0.08  # lowers it, once the best is over it


@dataclass(frozen=True)
class Suggestion:
    command: str
    description: str
    source: str
    installed: bool
    score: float


@dataclass(frozen=True)
class _Term:
    weight: float
    credit: dict[int, float]  # for each entry that has the word or a synonym: how squarely


@dataclass(frozen=True)
class _Match:
    entry: index.Entry
    command: str
    installed: bool
    score: float


def suggest(
    caller: Caller,
    question: str,
    data: Path,
    cache: Path,
    embed: "Callable[[str], Vector] | None" = None,
    limit: int = 3,
) -> list[Suggestion]:
    """The best first. Only the first 40 words of the question count."""
    asked = parse(caller, question)
    if not asked.words:
        return []
    matches = _by_words(caller, asked, data, cache)
    if embed and matches and matches[0].score >= WORTH_RERANKING:
        matches, floor = _by_meaning(caller, asked, matches, embed), FLOOR_BY_MEANING
    else:
        floor = FLOOR_BY_WORDS
    floor += 0 if asked.is_task else NOT_A_TASK
    if not matches or matches[0].score < floor:
        return []
    chosen: dict[str, Suggestion] = {}
    for match in _varied(matches, 2):
        if match.score >= floor - RUNNER_UP_MARGIN:
            description = sentence(match.entry.description).removesuffix(".")
            found = Suggestion(match.command, description, match.entry.source, match.installed, round(match.score, 3))
            chosen.setdefault(match.command, found)
    return list(chosen.values())[:limit]


def _by_words(caller: Caller, asked: Question, data: Path, cache: Path) -> list[_Match]:
    for _ in range(2):
        try:
            with index.opened(caller, data / tldr.FILE, cache) as entries:
                return _ranked(caller, asked, entries)
        except apsw.Error:  # damaged past its first pages, where opening it does not notice
            index.discard(cache)
    raise Failed("database_error", f"dwim cannot use {cache / index.FILE}. Remove it and try again.", "system")


def _ranked(caller: Caller, asked: Question, entries: index.Index) -> list[_Match]:
    words = [_term(entries, word) for word in asked.words]
    hints = [_term(entries, word) for word in asked.hints]
    searched = (*asked.words, *asked.hints, *(other for word in asked.words for other in alike(word)))
    installed = memoised(lambda program: programs.installed(caller, program))
    scores = {
        entry: _coverage(row, words, hints)
        - 0.15 * _surplus(row, entry, words + hints)
        + _standing(entry, asked, installed(entry.program))
        for row, entry in entries.best(searched, CANDIDATES).items()
    }
    matches = []
    for entry in sorted(scores, key=scores.__getitem__, reverse=True)[:FILLED]:
        filled = fill(entry.template, asked.values, entry.description)
        unused = 1 - filled.used / len(asked.values) if asked.values else 0
        matches.append(_Match(entry, filled.command, installed(entry.program), scores[entry] - 0.15 * unused))
    return sorted(matches, key=lambda match: -match.score)


def _term(entries: index.Index, word: str) -> _Term:
    anywhere = entries.matching((word,))
    others = entries.matching(alike(word)) if alike(word) else set()
    credit = dict.fromkeys(others, 0.6) | dict.fromkeys(anywhere, 0.75)
    if others:
        credit |= dict.fromkeys(entries.matching(alike(word), "name description"), 0.85)
    credit |= dict.fromkeys(entries.matching((word,), "name description"), 1.0)
    # A word that no manual has weighs the most: it is the best sign of a request about something else.
    return _Term(math.log((entries.size + 100) / (len(credit) + 2)), credit)


def _coverage(row: int, words: list[_Term], hints: list[_Term]) -> float:
    """How much of the request the entry accounts for, rare words counting more."""
    found = sum(term.weight * term.credit.get(row, 0) for term in words)
    hinted = sum(term.weight * term.credit.get(row, 0) for term in hints) / 2
    total = sum(term.weight for term in words) + sum(term.weight for term in hints) / 4
    # The constant keeps a request of one vague word from matching in full.
    return min((found + hinted) / (total + hinted / 2 + 1.5), 1) if found else 0


def _surplus(row: int, entry: index.Entry, terms: list[_Term]) -> float:
    """How much of the entry is about things that were not asked for."""
    said = sum(word not in FILLER for word in entry.description.lower().split())
    return max(1 - sum(row in term.credit for term in terms) / max(said, 1), 0)


def _standing(entry: index.Entry, asked: Question, installed: bool) -> float:
    """How likely the entry is to be wanted, whatever it says."""
    is_common, is_man = entry.program in programs.COMMON, entry.platform == "man"
    return (
        0.08 * installed
        + 0.15 * is_common
        + 0.10 * (is_common and entry.program in asked.words)
        - 0.15 * (entry.platform not in ("common", "man", tldr.PLATFORM))
        - 0.10 * is_man  # a synopsis is a poorer command than an example
        - 0.16 * (is_man and not installed)  # such a page is seldom about a program at all
        - (0.06 if is_man else 0.01) * entry.position
    )


def _by_meaning(
    caller: Caller, asked: Question, matches: list[_Match], embed: "Callable[[str], Vector]"
) -> list[_Match]:
    wanted, rescored = embed(asked.gist), []
    for match in _varied(matches, 4)[:RERANKED]:
        caller.pulse()
        entry = match.entry
        likeness = float(embed(f"{entry.name}: {entry.description}. {entry.summary}"[:200]) @ wanted)
        rescored.append(replace(match, score=(match.score + likeness) / 2))
    return sorted(rescored, key=lambda match: -match.score)


def _varied(matches: list[_Match], most: int) -> list[_Match]:
    """At most so many from one page, so that one wrong guess does not take every place."""
    seen: Counter[str] = Counter()
    kept = []
    for match in matches:
        seen[match.entry.name] += 1
        if seen[match.entry.name] <= most:
            kept.append(match)
    return kept
