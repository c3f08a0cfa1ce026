"""Which intent a line is, and which of its choices: from the sentence's embedding and the words themselves."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from dwim.intents.learning.linear import Examples, Floats, Linear, Recipe, softmax
from dwim.intents.lexicon import FILLER, stem
from dwim.intents.slots.line import Line

RECIPE = Recipe(epochs=12, batch=64, sparse_rate=0.2, dense_rate=0.07, dropout=0.3, smallest=3)
_EMBEDDING_SCALE = 5.0
_SHARPNESS = 1.2
"""Hiding features in training leaves the scores too flat. Set on the validation phrases."""
_NEGLIGIBLE = 0.002


@dataclass
class Guess:
    intent: str
    share: float = 0
    choices: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(float)))
    """For each choice, the part of `share` that goes to each value other than its default."""


def features(line: Line) -> set[str]:
    words = line.masked().split()
    pairs = itertools.pairwise(["^", *words, "$"])
    kinds = (f"@{mention.kind}" for mention in line.mentions)
    inner = (f"@{token.word}" for token, free in zip(line.tokens, line.free, strict=True) if free != token.word)
    stems = [stem(word) for word in words if word not in FILLER]
    with_the_verb = (f"{stems[0]}+{other}" for other in stems[1:])  # "take+out", however far apart
    neighbours = map("_".join, itertools.pairwise(["^", *stems]))
    return {
        *words,
        *(f"{root}~" for root in stems),
        *map(" ".join, pairs),
        *with_the_verb,
        *neighbours,
        *(f"{word[:4]}…" for word in words if len(word) > 4),
        *itertools.chain.from_iterable(map(_trigrams, words)),
        *kinds,
        *filter(_is_plain, inner),
    }


@lru_cache(maxsize=4096)
def _trigrams(word: str) -> tuple[str, ...]:
    """They carry a word that is misspelt, or in a form that no phrase has."""
    edged = f"<{word}>"
    return tuple(f"#{edged[start : start + 3]}" for start in range(len(word))) if len(word) > 3 else ()


def _is_plain(feature: str) -> bool:
    return feature[1:].isalpha()


def shares(layer: Linear, line: Line, embedding: Floats) -> dict[str, float]:
    scores = softmax(_SHARPNESS * (layer.project(_EMBEDDING_SCALE * embedding) + layer.weigh(features(line))))
    best = np.argsort(-scores)[:12]
    return {layer.labels[index]: float(scores[index]) for index in best if scores[index] > _NEGLIGIBLE}


def guesses(by_label: dict[str, float]) -> list[Guess]:
    found: dict[str, Guess] = {}
    for label, share in by_label.items():
        intent, *choices = label.split()
        guess = found.setdefault(intent, Guess(intent))
        guess.share += share
        for name, _, value in (choice.partition("=") for choice in choices):
            guess.choices[name][value] += share
    return sorted(found.values(), key=lambda guess: -guess.share)


def train(rows: Sequence[tuple[str, Line, Floats]], recipe: Recipe = RECIPE, balance: float = 0.3) -> Linear:
    """With a `balance` of 1, every label weighs the same, however many phrases it has."""
    counts, examples = Counter(label for label, _, _ in rows), Examples()
    numbers = {label: number for number, label in enumerate(sorted(counts))}
    for label, line, embedding in rows:
        weight = (len(rows) / len(counts) / counts[label]) ** balance
        examples.add(sorted(features(line)), _EMBEDDING_SCALE * embedding, numbers[label], weight)
    return examples.fit(list(numbers), recipe)
