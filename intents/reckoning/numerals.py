"""Numbers in digits or in words."""

import re

from dwim.intents.lexicon import NUMBERS

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_WORD = "|".join(sorted({*NUMBERS, *_SCALES}, key=len, reverse=True))
DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+(?:e[-+]?\d{1,3})?)"
NUMERAL = (
    rf"(?:(?:{DIGITS}|\b(?:{_WORD})\b|\ban?(?= (?:{'|'.join(_SCALES)})\b))(?:(?:[ -]|(?<=hundred) and )(?:{_WORD})\b)*)"
)


def value_of(numeral: str) -> int | float:
    total: float = 0
    group: float = 0
    for word in re.split(r" (?:and )?|(?<=[a-z]{2})-", numeral):
        if word in _SCALES:
            group = (group or 1) * _SCALES[word]
            total, group = (total + group, 0) if _SCALES[word] > 100 else (total, group)
        elif word in NUMBERS or word in ("a", "an"):
            group += NUMBERS.get(word, 1)
        else:
            group += int(digits) if (digits := word.replace(",", "")).isdigit() else float(digits)
    return total + group
