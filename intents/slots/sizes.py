"""Conditions on size: "over 10 MB", "between 1 and 5 gigs"."""

import math
import re

from dwim.intents.lexicon import NUMBERS
from dwim.intents.slots.line import Line

_AMOUNT = rf"(?:\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?|\.\d+|half an?|an?|{'|'.join(NUMBERS)})"
_UNIT = r"(?:[kmgt](?:i?bs?)?|(?:kilo|mega|giga|tera|[kmg])? ?bytes?|b|mega?s?|giga?s?)"
_LEAD = (
    r"(?:(?:with |of |having |whose )?(?:an? )?(?:file )?sizes? (?:of |is |lies |falls )?"
    r"|(?:that |which )?weigh(?:s|t|ing)? )?"
)
_TAIL = r"(?: in size| big| large)?"
_THAN = r"(?:th[ae]n|that|of)"
_MORE = (
    r"(?:big+er|larger|greater|more(?: big| large| heavy)?|(?:heav|chunk|beef|bulk|heft|weight)ier|fatter"
    rf"|huger) {_THAN}|over|past|above|beyond|north of"
    r"|upwards of|in excess of|superior to|(?:bigger|larger)(?= \d)|exceeding|exceeds?|>"
)
_LESS = (
    rf"(?:smaller|less|lighter|lesser|tinier|slimmer|more (?:small|little|light)) {_THAN}"
    r"|under|below|south of|inferior to|<"
)
_AT_LEAST = r"at ?least|min|minimum|no (?:smaller|less) than|>="
_AT_MOST = r"at most|up to|max|maximum|no (?:bigger|larger|more) than|<="
_SIZE = rf"(?P<amount>{_AMOUNT}) ?(?P<unit>{_UNIT})"


def find(line: Line) -> None:
    if not any(line.scan(rf"\S*?(?:\d|(?<= )){_UNIT}\+?")):
        return
    between = (
        rf"{_LEAD}(?:between|from) (?P<low>{_AMOUNT}) ?(?P<low_unit>{_UNIT})? (?:and|to|until|till) {_SIZE}{_TAIL}"
    )
    for found in line.scan(between):
        low = _bytes(found["low"], found["low_unit"] or found["unit"])
        found.claim("size", (low, _bytes(found["amount"], found["unit"])))
    comparison = rf"(?:(?P<least>{_AT_LEAST})|(?P<most>{_AT_MOST})|(?P<more>{_MORE})|{_LESS})"
    for found in line.scan(rf"{_LEAD}{comparison} ?(?:size )?{_SIZE}{_TAIL}"):
        size = _bytes(found["amount"], found["unit"])
        if found["least"] or found["more"]:
            found.claim("size", (size + bool(found["more"]), None))
        else:
            found.claim("size", (None, size - (not found["most"])))
    open_ended = (
        r"(?:(?P<up>\+| (?:or|and) (?:more|bigger|larger|up|above)| at (?:the )?least| minimum)"
        r"| (?:or|and) (?:less|smaller|under)| at (?:the )?most| max(?:imum)?| tops)"
    )
    for found in line.scan(rf"{_LEAD}(?:of )?{_SIZE}{open_ended}{_TAIL}"):
        size = _bytes(found["amount"], found["unit"])
        found.claim("size", (size, None) if found["up"] else (None, size))
    for found in line.scan(
        rf"(?:{_LEAD}(?:exactly(?: of size)?|equal to(?: exactly)?)|(?:with|of) (?:the |a )?size(?: of)?"
        rf"|whose size is|(?:that|which) are) {_SIZE}{_TAIL}"
    ):
        size = _bytes(found["amount"], found["unit"])  # to the unit that it was said in, as find -size counts
        found.claim("size", (max(0, size - _bytes("1", found["unit"]) + 1), size))


def amount_of(text: str) -> float:
    if text.startswith("half"):
        return 0.5
    if "*" in text:  # "24*3 hours"
        return math.prod(map(float, text.split("*")))
    return 1 if text in ("a", "an", "") else NUMBERS[text] if text in NUMBERS else float(text.replace(",", ""))


def _bytes(amount: str, unit: str) -> int:
    return int(amount_of(amount) * 1024 ** "bkmgt".index(unit.strip()[0]))


def bytes_in(size: str | int) -> int:
    """Of "10MB" and the like."""
    match = re.fullmatch(r"([\d.]+) ?([a-z]*)", str(size).lower())
    if not match:
        raise ValueError(f"{size} is not a size")
    return _bytes(match[1], match[2] or "b")
