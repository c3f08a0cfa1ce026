"""Deterministic parsers that find the values in a line, before any model sees it.

A `line` is cut into tokens. `literals`, `sizes`, `periods`, `conditions`, `places`, `nouns` and `references` each
claim the tokens that they understand, as mentions. Once an intent is chosen, `readers` (with `texts`, `locations` and
`selection`) turn the mentions, and the words that the tagger marks as values, into arguments.
"""

from collections.abc import Callable

from dwim.intents.slots import (
    commands,
    conditions,
    exceptions,
    idioms,
    literals,
    modes,
    naming,
    nouns,
    periods,
    permissions,
    places,
    references,
    sizes,
    spoken,
)
from dwim.intents.slots.line import Line, tokenize
from dwim.intents.surroundings import Surroundings

# The most particular first: "in the last week" must be gone before "in X" is read as a place.
_PARSERS = (
    commands.find, idioms.find, literals.find, sizes.find, periods.find, modes.find, permissions.find,
    references.find, conditions.find, naming.find, spoken.find, places.find_marked, nouns.find,
    periods.find_beside_nouns, places.find_bare, nouns.find_bare, conditions.find_numbers, exceptions.find,
)  # fmt: skip


def parse(text: str, around: Surroundings, correct: Callable[[str], str] = str) -> Line:
    line = Line(text, tokenize(text, around, correct), around)
    for parser in _PARSERS:
        parser(line)
    line.mentions.sort(key=lambda mention: mention.start)
    return line
