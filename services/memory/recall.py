"""Finds memories by a question: words, meaning and time make one score."""

import re
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dwim.services.memory import words
from dwim.services.memory.book import Book
from dwim.services.memory.entry import ANYTHING, SAID, Entry, Scope
from dwim.services.memory.library import Library

if TYPE_CHECKING:
    from dwim.services.models.encoder import Encoder, Vector

_A_WORD = re.compile(r"\b[a-z]{5,20}\b")
_CANDIDATES = 30
_NOT_FOUND = 127
_KEPT_ON_PURPOSE = (*SAID, "lesson")
_HALF_LIFE = 30 * 86400
_CLOSE = 0.33
_UNRELATED = 0.2
"""A cosine below this is chance. Among the few notes, half of it is worth showing."""


@dataclass(frozen=True)
class Weights:
    """Set on the validation questions."""

    meaning: float = 1
    words: float = 0.1
    every_word: float = 0.3
    """On top of that, as the share of the words nears all of them."""
    time: float = 0.03
    pinned: float = 0.1
    near: float = 1.25
    """A factor, for this project's."""
    said: float = 0.1
    """For notes and lessons, which are few, and were kept for a reason."""


FUSED = Weights()


@dataclass(frozen=True)
class Hit:
    entry: Entry
    score: float = 0
    cosine: float = 0
    coverage: float = 0
    """The share of the question's words, by weight, that it holds."""

    @property
    def is_close(self) -> bool:
        return self.cosine + self.coverage / 2 >= _CLOSE


@dataclass(frozen=True)
class Searcher:
    library: Library
    near: Sequence[str]
    now: float
    encoder: "Encoder | None" = None
    """Without one, words alone count."""
    pulse: Callable[[], None] = lambda: None
    weights: Weights = FUSED

    def catch_up(self, seconds: float) -> int:
        """Embeds what is new, this project's first. Returns how many still wait."""
        if not (encoder := self.encoder):
            return 0
        from dwim.services.memory import meaning

        until, names = time.monotonic() + seconds, sorted(self.library.names(), key=lambda name: name not in self.near)
        return sum(self.library.gather(lambda book: [meaning.catch_up(book, encoder, until, self.pulse)], names))

    def search(self, text: str, scope: Scope = ANYTHING, most: int = 10) -> list[Hit]:
        """The best first."""
        text = self._spelt_right(text)
        terms, query = words.terms_of(text), None
        if self.encoder:
            from dwim.services.memory import meaning

            query = meaning.of_question(self.encoder, text)
        counts = dict(self.library.gather(lambda book: [(book.name, dict(words.frequencies(book, terms)))]))
        rarity = words.weights(sum(map(Counter, counts.values()), Counter(dict.fromkeys(terms, 1))))
        hits = self.library.gather(lambda book: self._in(book, query, counts[book.name], rarity, scope), counts)
        best: dict[tuple[str, str], Hit] = {}
        for hit in sorted(hits, key=lambda hit: (-hit.score, -hit.entry.time)):
            best.setdefault((hit.entry.kind, hit.entry.text), hit)
        return _newer_notes_first(list(best.values()))[:most]

    def _spelt_right(self, text: str) -> str:
        """A word that neither the encoder nor any memory has may be a slip for a remembered one."""
        if not (encoder := self.encoder):
            return text
        said = _A_WORD.findall(text)[: words.MOST_TERMS]
        unknown = {word for word in said if not any(map(encoder.knows, (word, word.removesuffix("s"))))}
        spellings = {word: [word, *words.slips_for(word)] for word in unknown}

        def first_held(book: Book) -> list[str]:
            return [found for each in spellings.values() if (found := words.first_held(book, each))]

        held = {*self.library.gather(first_held)} if spellings else set()
        right = {word: next(filter(held.__contains__, each), word) for word, each in spellings.items()}
        return _A_WORD.sub(lambda word: right.get(word[0], word[0]), text)

    def _in(
        self,
        book: Book,
        query: "Vector | None",
        counts: Mapping[str, float],
        rarity: Mapping[str, float],
        scope: Scope,
    ) -> list[Hit]:
        self.pulse()
        numbers = words.candidates(book, counts, scope, _CANDIDATES) if self.weights.words else []
        cosines = {} if query is None else self._cosines(book, query, scope, numbers)
        entries = book.entries({*numbers, *cosines}, scope)
        coverage = words.coverage(book, entries, rarity)
        hits = (self._scored(entry, cosines.get(entry.number), coverage[entry.number]) for entry in entries)
        return [hit for hit in hits if hit.coverage or hit.cosine > _UNRELATED / (1 + (hit.entry.kind in SAID))]

    def _cosines(self, book: Book, query: "Vector", scope: Scope, by_words: Sequence[int]) -> dict[int, float]:
        from dwim.services.memory import meaning

        if not (self.encoder and meaning.is_embedded_by(book, self.encoder)):
            return {}
        favoured = [*by_words, *book.numbers("pinned")]
        cosines = meaning.likeness(book, query, favoured) | meaning.nearest(book, query, scope, _CANDIDATES)
        if not scope.kinds:  # among many commands, a note that its weight would lift is not yet among the nearest
            cosines |= meaning.nearest(book, query, replace(scope, kinds=_KEPT_ON_PURPOSE), _CANDIDATES // 3)
        return cosines

    def _scored(self, entry: Entry, cosine: float | None, coverage: float) -> Hit:
        weights = self.weights
        cosine = 0.5 * coverage if cosine is None else cosine  # not embedded yet
        fresh = 0.5 ** (max(0, self.now - entry.time) / _HALF_LIFE)
        score = weights.meaning * cosine + weights.words * coverage + weights.time * fresh
        score += (
            weights.every_word * coverage**4
            + weights.pinned * entry.pinned
            + weights.said * (entry.kind in _KEPT_ON_PURPOSE)
        )
        score -= weights.said / 2 * (entry.kind == "request")  # it is in the question's own language
        score /= 1 + (entry.status == _NOT_FOUND)  # a slip, or the very word that is looked for
        return Hit(entry, score * (weights.near if entry.book in self.near else 1), cosine, coverage)


def _newer_notes_first(hits: list[Hit]) -> list[Hit]:
    """Of notes that differ only in a number, the later one is the correction."""
    twins: dict[tuple[str, ...], list[int]] = {}
    for place, hit in enumerate(hits):
        if hit.entry.kind in SAID:
            twins.setdefault(tuple(re.findall(r"\b(?!now\b)[^\W\d]+", hit.entry.text.lower())), []).append(place)
    ordered = list(hits)
    for places in twins.values():
        for place, hit in zip(places, sorted((hits[at] for at in places), key=lambda h: -h.entry.time), strict=True):
            ordered[place] = replace(hit, score=hits[place].score)
    return ordered


def begun_with(library: Library, typed: str, scope: Scope, most: int) -> list[Entry]:
    """For a search as it is typed: the latest that hold its words, the last of which may be unfinished."""

    def holding(book: Book) -> list[Entry]:
        return book.entries(words.holding_all(book, terms, scope, most, begun=True, columns="text gloss"), scope)

    terms = words.all_terms(typed)
    found = library.gather(holding) if terms else []
    return sorted(found, key=lambda entry: (not all(t in entry.text.lower() for t in terms), -entry.time))[:most]
