"""Search by words, in FTS5. Its cost is bounded however common a word is."""

import json
import math
import re
from collections.abc import Mapping, Sequence

import apsw

from dwim.services.memory.book import AMONG, JOINED, TOKENIZE, Book
from dwim.services.memory.entry import ANYTHING, Entry, Scope

MOST_TERMS = 16
_COMMON = 1000
"""Ranking all that hold a word costs too much past so many, and such a word says little."""
_SHORTEST_PREFIX = 2
_EMPTY = frozenset(
    """a an the of to in on at for from with by and or but is are was were be been do does did i me my we our us you
    your it its this that these those what which who whom when where why how s t ve d ll m re have has had there
    can could should would will so as into about again some any one thing command commands use used""".split()
)


def all_terms(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\W_]+", text.lower())))


def terms_of(text: str) -> list[str]:
    """Less those that any question has."""
    words = all_terms(text)
    return ([word for word in words if word not in _EMPTY] or words)[:MOST_TERMS]


def first_held(book: Book, terms: Sequence[str]) -> str | None:
    query = "SELECT key FROM json_each(?) WHERE EXISTS (SELECT 1 FROM words WHERE words MATCH value) LIMIT 1"
    return next((terms[place] for (place,) in book.database.read(query, json.dumps([*map(_quoted, terms)]))), None)


def slips_for(word: str) -> list[str]:
    """What it may be a slip of the finger for: two letters swapped, one too many, or one left out."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    swapped = (left + right[1] + right[0] + right[2:] for left, right in cuts[:-1])
    longer = (left + letter + right for left, right in cuts for letter in (left[-1], *"aeiou"))
    return list(dict.fromkeys([*swapped, *longer, *(left + right[1:] for left, right in cuts)]))


def frequencies(book: Book, terms: Sequence[str]) -> list[tuple[str, float]]:
    """How many memories hold each; for a common one, judged by the latest. Under "", how many there are."""
    total = book.highest()
    query = "SELECT count(*), min(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?)"
    counts = [book.database.read(query, _quoted(term), _COMMON)[0] for term in terms]
    estimates = [count if count < _COMMON else count * total / (total - first + 1) for count, first in counts]
    return [("", total), *zip(terms, estimates, strict=True)]


def weights(counts: Mapping[str, float]) -> dict[str, float]:
    """The rarer, the weightier. They are the same for all books, so that their scores can be compared."""
    total = counts.get("", 0) + 100
    return {term: math.log(1 + total / count) for term, count in counts.items() if term}


def candidates(book: Book, counts: Mapping[str, float], scope: Scope, most: int) -> list[int]:
    """The best by the rare words, and the latest that hold all the words."""
    held = [term for term, count in counts.items() if term and count]
    rare = " OR ".join(_quoted(term) for term in held if counts[term] < _COMMON)
    best = _matching(book, rare, scope, "bm25(words, 2, 1, 0.5)", most) if rare else []
    return best + (holding_all(book, held, scope, most // 2) if held else [])


def coverage(book: Book, entries: Sequence[Entry], rarity: Mapping[str, float]) -> Mapping[int, float]:
    """For each, the share of the terms that it holds, by their weight. An index of just these is the quickest way."""
    shares, total = dict.fromkeys((entry.number for entry in entries), 0.0), sum(rarity.values())
    glosses = dict(book.database.read(f"SELECT id, gloss FROM memories WHERE id {AMONG}", json.dumps([*shares])))
    index = apsw.Connection(":memory:")
    index.execute(f"CREATE VIRTUAL TABLE few USING fts5(text, content = '', {TOKENIZE}); BEGIN")
    texts = [(e.number, f"{e.text} {glosses.get(e.number, '')} {e.output} {e.error}") for e in entries]
    index.executemany("INSERT INTO few (rowid, text) VALUES (?, ?)", sorted(texts))
    for term, weight in rarity.items():
        for (number,) in index.execute("SELECT rowid FROM few WHERE few MATCH ?", (_quoted(term),)):
            shares[number] += weight / total
    return shares


def holding_all(
    book: Book, terms: Sequence[str], scope: Scope, most: int, begun: bool = False, columns: str = "text gloss output"
) -> list[int]:
    """The latest first. If the last term is only `begun`, any word that starts so will do."""
    star = "*" * (begun and len(terms[-1]) >= _SHORTEST_PREFIX)
    return _matching(book, f"{{{columns}}}: ({' '.join(map(_quoted, terms))}{star})", scope, "rowid DESC", most)


def _matching(book: Book, expression: str, scope: Scope, order: str, most: int) -> list[int]:
    condition, values = scope.condition()
    within = f"AND EXISTS (SELECT 1 FROM {JOINED} WHERE id = words.rowid AND {condition})" * (scope != ANYTHING)
    query = f"SELECT rowid FROM words WHERE words MATCH ? {within} ORDER BY {order} LIMIT ?"
    return [row[0] for row in book.database.read(query, expression, *values, most)]


def _quoted(term: str) -> str:
    return f'"{term}"'
