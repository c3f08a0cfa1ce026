"""Mends slips of the finger in the words that dwim acts on. Names keep the spelling that they were typed with."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from dwim.intents.lexicon import ASKING, COMMON_WORDS, CONDITIONS, FILLER, FUNCTION_WORDS
from dwim.intents.shorthand import SHORT_FORMS
from dwim.intents.slots import nouns

WORDS_FILE = Path(__file__).with_name("words.txt")
"""Generated: the wording of the built-in phrases, with how often each word comes."""
_VOWELS = frozenset("aeiou")
_OFTEN, _ABBREVIATED, _TERSE = 8, 12, 6


class Speller:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self.words = frozenset(counts)
        self.usual = frozenset(word for word, count in counts.items() if count >= _OFTEN)
        self._long = sorted((w for w, count in counts.items() if count >= _ABBREVIATED), key=lambda w: (-counts[w], w))
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self.usual, key=lambda word: (-counts[word], word)):
            if len(word) > 2:
                self._by_initial[word[0]].append(word)

    @classmethod
    def shipped(cls, more: Iterable[str] = ()) -> "Speller":
        general = nouns.WORDS | COMMON_WORDS | FUNCTION_WORDS | FILLER | ASKING | CONDITIONS
        counts = dict.fromkeys((*general, *more), _OFTEN)
        for word, count in map(str.split, WORDS_FILE.read_text().splitlines()):
            counts[word] = counts.get(word, 0) + int(count)
        return cls(counts)

    def long_forms(self, text: str, is_a_name: Callable[[str], bool]) -> dict[str, str]:
        """What the unknown words of a terse line may be short for."""
        words = text.rstrip("?").split()
        found = {word: self.written_out(word) for word in words} if len(words) <= _TERSE else {}
        return {word: long for word, long in found.items() if long != word and not is_a_name(word)}

    def written_out(self, word: str) -> str:
        """The usual word that an unknown one is short for, by its start or its consonants: "estab", "tgts"."""
        if not re.fullmatch("[a-z]{3,9}", word) or word in self.words or word in SHORT_FORMS:
            return word
        root = word.removesuffix("s") if len(word) > 3 else word
        skipping = re.compile(".*".join(root))
        for candidate in self._long:
            if candidate[0] == word[0] and len(candidate) > len(word):
                is_squeezed = _VOWELS.isdisjoint(root[1:]) and skipping.fullmatch(candidate.removesuffix("s"))
                if (is_squeezed or candidate.startswith(root)) and (root == word or candidate.endswith("s")):
                    return candidate
        return word

    def correct(
        self, word: str, is_english: Callable[[str], bool] = lambda word: False, names: Collection[str] = ()
    ) -> str:
        """`names` are those of the folders at hand."""
        if len(word) < 3 or word in self.words or word in names or not word.isalpha():
            return word
        if (
            is_english(word)
            or word.removesuffix("s") in self.words
            or (len(word) > 5 and is_english(word.removesuffix("s")))
        ):
            return word
        near = [name for name in names if len(name) > 3 and name[0] == word[0] and name.isalpha()]
        candidates = near + self._by_initial[word[0]]
        matches = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2)
        # Swapped letters first; a short word with another letter in it is more often a different word.
        for candidate, _, _ in sorted(matches, key=lambda match: (match[1], sorted(match[0]) != sorted(word))):
            tense = word.endswith(("ed", "ing")) and not candidate.endswith(("ed", "ing"))
            tense |= candidate == f"{word}ed"
            other_kind = candidate in nouns.EXTENSIONS and len(word) > len(candidate)  # jsonl is no slip for json
            opposite = candidate in (word.replace("de", "en", 1), word.replace("en", "de", 1))
            if not (tense or other_kind or opposite) and (
                len(word) > 4 or len(candidate) > len(word) or sorted(candidate) == sorted(word)
            ):
                return candidate
        return word
