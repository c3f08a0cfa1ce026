"""Mends slips of the finger in the words that dwim acts on. Names keep the spelling that they were typed with."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = frozenset(words)
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self.words, key=lambda word: (-len(word), word)):  # a dropped letter is likeliest
            if len(word) > 2:
                self._by_initial[word[0]].append(word)

    def correct(self, word: str, is_english: Callable[[str], bool] = lambda word: False) -> str:
        if len(word) < 3 or word in self.words or not word.isalpha() or is_english(word):
            return word
        matches = process.extract(
            word, self._by_initial[word[0]], scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2
        )
        # Swapped letters first; a short word with another letter in it is more often a different word.
        for candidate, _, _ in sorted(matches, key=lambda match: (match[1], sorted(match[0]) != sorted(word))):
            tense = word.endswith(("ed", "ing")) and not candidate.endswith(("ed", "ing"))
            if not tense and (len(word) > 4 or len(candidate) > len(word) or sorted(candidate) == sorted(word)):
                return candidate
        return word
