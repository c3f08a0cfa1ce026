"""Finds the request in a line that also gives a reason or makes a remark: "it's huge, so gzip it"."""

import itertools
import re
from functools import lru_cache
from typing import NamedTuple

from dwim.intents.courtesy import INTERJECTION, without_courtesy
from dwim.intents.lexicon import ASKING, FUNCTION_WORDS, REQUEST_VERBS

QUOTES = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|“[^”]*”|`[^`]*`)(?!\w)""")
_PRONOUN = r"(?:i|we|you|he|she|it|they|there|someone|somebody|nobody|no one|people)"
_DETERMINER = r"(?:my|our|the|an?|this|that|these|those|his|her|their|all)"
_FINITE = (
    r"(?:is|are|was|were|has|have|had|got|gets|keeps?|seems?|looks?|feels?|wants|says|said|froze|broke|went|sent|takes"
    r"|died|hung|crashed|failed|stopped|takes up|(?:is|are|was|were|does|do|did|has|have|ca|wo)n'?t|cannot"
    r"|needs?(?! to| \w+ing)|shouldn'?t|lives|came|belongs)"
)
_A_STATE = (
    r"(?:\w+ing(?! [a-z]+s\b)|an?|so|too|way|not|been|got|full|huge|massive|frozen|stuck|dead|hung|junk|broken|slow"
    r"|for|still)"
)
_STATEMENT = re.compile(
    rf"(?:(?:and|but|apparently|now|plus) )?(?:(?:{_PRONOUN}(?:'\w+)?|im|ive|(?:that|this|everything|nothing)'s) \S"
    rf"|(?P<subject>(?:\S+ ){{1,5}}?)(?:(?:really|just|still|only|never|always|already) )?{_FINITE} ?\b"
    rf"|(?!(?:let|what|who|where|how|when|here)')(?P<holder>(?:{_DETERMINER} (?:\S+ )?)?[^\s']+)'s {_A_STATE}\b"
    r"|(?!let|that|it|what)\w+'s (?:tomorrow|today|tonight|due|in \w+ min|at \d)"
    r"|(?:no idea|not sure|didn'?t mean to|(?:finished|done) (?:\w+ing|with)|(?:a )?bit \w+$"
    r"|\w+ asked (?:me )?for)\b)"
)
_AN_AFTERTHOUGHT = re.compile(
    r"(?:don'?t (?:wanna|know|remember)|can'?t (?:remember|recall|tell)|wanna|gotta|(?:feels|looks|seems) like"
    r"|already (?:\w+ (?:it|them)|done)|(?:going|heading) (?:on|to) an?|running (?:out|low)|trying to|(?:way|far) too"
    r"|(?:just )?(?:curious|checking|wondering))\b"
)
"""A remark with no subject, which can only follow the request."""
_WISH = re.compile(
    r"(?:i|we)(?:'d|'m| would| am)? (?:really |just )?(?:want|wanna|need|like|love|wish|request|wonder|looking|after"
    r"|can'?t find|must|have to|should|meant?)|it(?:'d| would) be|\S+ (?:\S+ )*?(?:is|are|has|have) to be\b"
)
_WHY = (
    rf"(?:because|cause|'cause|cuz|coz|bc)\b|since (?:{_PRONOUN}\b(?! (?:last|\w+ed)\b)|that's|{_DETERMINER} "
    rf"(?!last |first |start |beginning )(?:\S+ ){{1,3}}?(?:{_FINITE}|\w+ed|\w+s) \w)|as (?:i|we|it|that|they)'\w"
    rf"|so that\b|so (?:{_PRONOUN}\b|{_DETERMINER} (?:\S+ ){{1,3}}?(?:can|will|{_FINITE})\b)"
    r"|before (?:i|we) (?!\w+ed\b|(?:left|went|got|made|was|were|had|did|took|came|ran|wrote|began|last"
    r"|sent|bought|'\w+)\b)\w|otherwise\b"
)
_REASON = re.compile(rf"(?:i ask )?(?:{_WHY})|since |(?:could|can|would|will) you do (?:that|it|this)\b")
_CHANGING = r"(?:move|copy|put|take|delete|remove|trash|rename|zip|pack|create|make|extract)"
_BREAK = re.compile(
    rf"(?:[,;?!]|(?<=\w\w)\.|\.\.\.| [-–—]|:(?= {_CHANGING} \S+ \S))"
    rf" (?:and (?=so ))?(?P<so>so (?!that\b|many|much))?|(?<!i ask) (?={_WHY})"
    r"| (?P<bare>so )(?=\w+ )"
)
_ASKS = re.compile(r"wh(?:at|ich|ere|o)|how\b|(?:can|could|would) you\b|please \w")
_EXCLAIMS = re.compile(r"what an? |how \w+$")
_A_PLEA = re.compile(
    r"(?i)^((?:\S+ ){4,}\S+)[,;] (?:can|could|would) you (?:please )?(?:help|assist)(?: me)?\W*$"
    r"|^(.+ (?:should|must|needs? to) (?:all )?be [^,;]+)[,;] (?:(?:can|could|would) you )?(?:please )?"
    r"(?:fix|sort|do) (?:that|it|this)\W*$"
)
_RESERVATION = re.compile(r"\b(?:but|except|unless|if|once|until|after|then|though)\b")
_CONDITIONAL = re.compile(
    r"\b(?:but|except|unless|if|once|until|after|then|when(?:ever)?|while|as soon|only|provided|tomorrow|tonight|later"
    r"|every|don'?t|do not|never|and)\b"
)
_UNWANTED = re.compile(r"\b(?:don'?t|do not|never) (?:want|need|like|use)\b(?! (?:to|you)\b)")
_NO_SUBJECT = (REQUEST_VERBS | ASKING | {"make", "if", "when", "once", "unless", "until", "don't", "dont", "do"}) - {
    "everything", "something", "stuff", "things",
}  # fmt: skip
_SUBORDINATING = frozenset("that which who whose where what whatever if whether when how".split())


class Framed(NamedTuple):
    request: str
    before: str = ""
    after: str = ""
    is_reason: bool = False
    """Whether `after` only says why."""
    subject: str = ""
    """What `before` is about, if it names that first."""


class _Clause(NamedTuple):
    start: int
    end: int
    text: str
    joint: str
    """What follows it."""


def blank_quotes(text: str) -> str:
    """Of the same length, so that a place in one is that place in the other."""
    return QUOTES.sub(lambda quote: "_" * len(quote[0]), text)


@lru_cache(maxsize=4)  # the openings and the asides both ask
def frame(text: str) -> Framed:
    text = _A_PLEA.sub(r"\1\2", without_courtesy(text))
    masked = blank_quotes(text).replace("’", "'")
    masked = masked.lower() if len(masked.lower()) == len(masked) else masked
    clauses: list[_Clause] = []
    start = 0
    for joint in _BREAK.finditer(masked):
        is_a_purpose = (joint["so"] or joint["bare"]) and clauses[-1:] == [] and not _states(masked[: joint.start()])
        if is_a_purpose and not _REASON.match(masked, joint.end() - 3) and not joint["so"]:
            continue
        clauses.append(_Clause(start, joint.start(), masked[start : joint.start()], joint[0]))
        start = joint.end() - 3 * bool(is_a_purpose and _REASON.match(masked, joint.end() - 3))
    if not clauses:
        return Framed(text)
    clauses.append(_Clause(start, len(text), masked[start:], ""))
    first = next(
        (n for n, clause in enumerate(clauses[:-1]) if not _leads_up(clause, clauses[n + 1])), len(clauses) - 1
    )
    first = max(first, _after_the_preamble(clauses))
    last = next(n for n in range(first, len(clauses)) if _trail_off(clauses[n + 1 :], clauses[n].joint))
    if _states(clauses[first].text) and not _WISH.match(clauses[first].text) and first == last:
        return Framed(text)  # it is all remarks
    after = clauses[last + 1 :]
    return Framed(
        without_courtesy(text[clauses[first].start : clauses[last].end]),
        text[: clauses[first - 1].end] if first else "",
        text[after[0].start :].rstrip(".!?") if after else "",
        bool(after and _REASON.match(after[0].text)),
        next((_subject(text, clause) for clause in reversed(clauses[:first]) if _states(clause.text)), ""),
    )


def _after_the_preamble(clauses: list[_Clause]) -> int:
    """The first order that starts a sentence or follows "so", if what comes before it orders and reserves nothing."""
    for number, (clause, following) in enumerate(itertools.pairwise(clauses), 1):
        first = clause.text.partition(" ")[0]
        is_a_request = (first in _NO_SUBJECT and not _EXCLAIMS.match(clause.text)) or _is_an_order(clause.text)
        if is_a_request or _CONDITIONAL.search(clause.text) or len(clause.text.split()) < 2:
            return 0
        if clause.joint.endswith(("so ", ". ", "! ", ": ")) and _is_an_order(following.text):
            return number
    return 0


def loosely_framed(text: str) -> Framed | None:
    """For a line that makes no sense whole: an order, and on one side of a comma whatever else."""
    first, comma, second = without_courtesy(text).partition(", ")
    if not comma or QUOTES.search(text) or _CONDITIONAL.search(_UNWANTED.sub("", text.lower())):
        return None
    if _is_an_order(first) != _is_an_order(second):
        return Framed(first, after=second) if _is_an_order(first) else Framed(second, before=first)
    return None


def _is_an_order(clause: str) -> bool:
    first, second, *_ = [*without_courtesy(clause).lower().split(), "", ""]
    return first in REQUEST_VERBS | {"make", "install"} or (
        first not in FUNCTION_WORDS and second in ("it", "them", "those")
    )


def _states(clause: str) -> bool:
    match = _STATEMENT.match(clause)
    if not (match and match["subject"]):
        return bool(match)
    first, *rest = match["subject"].split()
    is_a_phrase = first not in FUNCTION_WORDS or re.fullmatch(f"{_DETERMINER}|everything|nothing|something", first)
    return bool(is_a_phrase) and first not in _NO_SUBJECT and _SUBORDINATING.isdisjoint(rest)


def _subject(text: str, clause: _Clause) -> str:
    match = _STATEMENT.match(clause.text)
    start, end = max(match.span("subject"), match.span("holder"), (0, 0)) if match else (0, 0)
    return text[clause.start + start : clause.start + end].strip()


def _leads_up(clause: _Clause, following: _Clause) -> bool:
    is_so = clause.joint.endswith("so ") and not following.text.startswith("so ")
    if _WISH.match(clause.text) and not is_so:
        return bool(_ASKS.match(following.text))
    if _REASON.match(following.text):
        return _states(clause.text)
    first = clause.text.partition(" ")[0]
    return bool(
        _states(clause.text)
        or _REASON.match(clause.text)
        or (clause.joint == "! " and first not in _NO_SUBJECT and len(clause.text.split()) < 4)
        or re.fullmatch(f"{INTERJECTION}+", f"{clause.text}, ")
        or (is_so and first not in _NO_SUBJECT)
        or (first in ("my", "our", "the") and len(clause.text.split()) > 3 and _ASKS.match(following.text))
    )


def _trail_off(clauses: list[_Clause], joint: str) -> bool:
    """Whether they are all reasons and remarks, with no reservation among them."""

    def is_a_remark(text: str, n: int) -> bool:
        is_past = not n and joint == "? " and re.match(r"\w+ \w+ed (?:for|me|us|about)\b", text)
        is_polite = n and text.strip(".!?") in ("please", "thanks")
        first, *rest = text.split() or [""]
        is_a_fragment = not n and joint == "? " and 0 < len(rest) < 6 and not text.endswith("?")
        if is_a_fragment and first not in (FUNCTION_WORDS | _NO_SUBJECT | {"only", "just"}) - {"nothing", "can't"}:
            return True  # "… to Videos? Movie night."
        return bool(_REASON.match(text) or _AN_AFTERTHOUGHT.match(text) or _states(text) or is_past or is_polite)

    return all(is_a_remark(clause.text, n) and not _RESERVATION.search(clause.text) for n, clause in enumerate(clauses))
