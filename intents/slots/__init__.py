"""Deterministic parsers that find the values in a line, before any model sees it.

A `line` is cut into tokens. `sizes`, `periods`, `conditions`, `places` and `nouns` each claim the tokens that
they understand, as mentions. Once an intent is chosen, `readers` and `selection` turn mentions into arguments.
"""

from collections.abc import Callable

from dwim.intents.slots import commands, conditions, nouns, periods, places, sizes
from dwim.intents.slots.line import Line, tokenize
from dwim.intents.surroundings import Surroundings

# The most particular first: "in the last week" must be gone before "in X" is read as a place.
_PARSERS = (
    commands.find, sizes.find, periods.find, conditions.find, places.find_marked, nouns.find, places.find_bare,
    conditions.find_numbers, conditions.find_exceptions,
)  # fmt: skip


def parse(text: str, around: Surroundings, correct: Callable[[str], str] = str) -> Line:
    line = Line(text, tokenize(text, around, correct), around)
    for parser in _PARSERS:
        parser(line)
    line.mentions.sort(key=lambda mention: mention.start)
    return line
