"""Which leftover words dwim can do without: a change is offered in a question, and a request that only reads goes on.

Either way the words are named.
"""

import itertools
from collections.abc import Collection

from dwim.intents.lexicon import (
    CHANGING_VERBS,
    CONDITIONS,
    FUNCTION_WORDS,
    HYPOTHETICAL,
    NEGATIONS,
    QUALITIES,
    REQUEST_VERBS,
    SELECTING,
    SOME,
    is_a_changing_verb,
    stem,
    word_set,
)
from dwim.intents.slots.claims import Claims, Role
from dwim.intents.slots.line import QUOTED

# Set on the validation phrases.
_SURE, _SURER, _USUAL = 0.93, 0.98, 3
_MOST_PASSED, _BRIEF, _LONGEST = 5, 11, 16

_NARROWING = CONDITIONS | HYPOTHETICAL | SELECTING | SOME | {"or", "every", "exception", "apart", "aside", "besides"}
_POSTPONING = (HYPOTHETICAL - {"without"}) | word_set("when while after daily hourly weekly every")
_BEFORE_A_PLACE = word_set("in from by at on for")
_JOINING = word_set("and or with by as per into")


def may_be_waived(claims: Claims, index: int) -> bool:
    """Whether a change can be offered without a word, for the user to judge. Never without one that may narrow it."""
    line, word, tags = claims.line, claims.line.word(index), claims.tags[index]
    is_wording = tags[Role.WORDING] > _SURE
    if index not in claims.loose:
        mention = line.mention_at(index)
        if mention is None or mention.kind == "type":
            return mention is not None and (mention.value == "file" or (is_wording and not claims.is_choosing))
        return mention.kind in ("number", "count", "order") and (
            not claims.is_choosing or _is_in_a_remark(claims, index)
        )
    if not word.replace("'", "").isalpha() or word in _POSTPONING:
        return False
    if word in ("or", "before") and not claims.is_choosing:
        return True  # between files that are named; and to do it now is to do it before
    if claims.names_its_files and word not in _NARROWING - {"before"} and _is_in_a_purpose(claims, index):
        return True
    if word in _NARROWING:
        return is_wording and (_is_usual(claims, index) or word in NEGATIONS) and not claims.is_choosing
    if _only_repeats_the_request(claims, index):
        return True
    if not claims.is_choosing:
        return tags[Role.CONDITION] < 0.9
    is_its_own = is_wording and _is_usual(claims, index) and word in FUNCTION_WORDS
    return is_its_own or (tags[Role.CONDITION] < 0.6 and not _may_describe(claims, index))


def goes_without_saying(claims: Claims, index: int) -> bool:
    """Whether a change needs no question for it: the tagger is sure, and it has no choice of files to narrow."""
    word = claims.line.word(index)
    is_plain = index in claims.loose and word.replace("'", "").isalpha() and word.isascii() and word not in _NARROWING
    is_a_manner = index == 0 or word.endswith("ly") or word in REQUEST_VERBS
    return is_plain and claims.tags[index][Role.WORDING] > _SURER and not (claims.is_choosing or is_a_manner)


def can_be_passed(claims: Claims, indices: Collection[int]) -> bool:
    """Whether a request that only reads is answered as well without these words."""
    line = claims.line
    if len(indices) > _MOST_PASSED or len(line.tokens) > _LONGEST:
        return False
    return all(_is_idle(claims, index) for index in indices) or all(_is_its_wording(claims, i) for i in indices)


def _is_its_wording(claims: Claims, index: int) -> bool:
    """Whatever the tagger says: a clause made of nothing but such words asks for nothing new."""
    word = claims.line.word(index)
    if index not in claims.loose or word in _NARROWING - {"one"} or word in CHANGING_VERBS | {"only"}:
        return False
    if claims.readers & {"files", "file", "folder"}:
        return word in FUNCTION_WORDS - _JOINING
    return word in FUNCTION_WORDS or (_is_usual(claims, index) and len(claims.line.tokens) <= _BRIEF)


def _is_a_question(claims: Claims) -> bool:
    return claims.line.word(0) in FUNCTION_WORDS


def _is_idle(claims: Claims, index: int) -> bool:
    word, sureness = claims.line.word(index), claims.tags[index][Role.WORDING]
    if word == QUOTED or not word.isascii():
        return False
    if _is_in_a_remark(claims, index) and sureness > 0.5 and (index in claims.loose or not claims.is_choosing):
        return True
    if is_a_changing_verb(word) and not (_is_usual(claims, index) and word in ("make", "run")):
        return False
    if not claims.capability.parameters:  # the answer is the same whatever they mean
        is_a_value = index not in claims.loose or not word.isalpha()
        return sureness > 0.7 and word not in _POSTPONING and (not is_a_value or _is_a_question(claims))
    if index not in claims.loose or not word.replace("'", "").replace("-", "").isalpha():
        return False
    if claims.is_choosing or "files" in claims.readers:
        is_a_part = word in _JOINING or stem(word) in ("content", "nam", "filenam", "path", "typ") or "'s" in word
        return sureness > _SURE and word not in _NARROWING and not (is_a_part or _may_describe(claims, index))
    return sureness > (0.7 if word not in _NARROWING else _SURE if _is_usual(claims, index) else 1)


def _is_usual(claims: Claims, index: int) -> bool:
    return claims.usual.get(stem(claims.line.word(index)), 0) >= _USUAL


def _may_describe(claims: Claims, index: int) -> bool:
    """As an adjective or a place does."""
    line, word, following = claims.line, claims.line.word(index), claims.line.mention_at(index + 1)
    is_an_adjective = line.word(index - 1) in ("the", "all") or (
        following and not following.marker and line.word(index - 1) != "a" and word not in FUNCTION_WORDS and index > 0
    )
    return bool(is_an_adjective or word in QUALITIES or _BEFORE_A_PLACE & {line.word(index - 1), line.word(index - 2)})


def _only_repeats_the_request(claims: Claims, index: int) -> bool:
    """Whatever the tagger says, words that end the line by naming the request again: "… and into the trash"."""
    line, name = claims.line, {*map(stem, claims.capability.title.split())}
    run = list(itertools.takewhile(claims.loose.__contains__, range(len(line.tokens) - 1, 0, -1)))
    are_its_own = all(line.word(at) in FUNCTION_WORDS - _NARROWING or _is_usual(claims, at) for at in run)
    return index in run and are_its_own and stem(line.word(run[0])) in name


def _is_in_a_purpose(claims: Claims, index: int) -> bool:
    """As in "for the client" and "before the upgrade"."""
    run = itertools.takewhile(claims.loose.__contains__, range(index, 0, -1))
    return any(claims.line.word(place) in ("for", "before") for place in run)


def _is_in_a_remark(claims: Claims, index: int) -> bool:
    """Whether it is in a clause of its own, from which no slot took anything, and which is no part of the request."""
    line = claims.line
    breaks = [place for place, token in enumerate(line.tokens) if token.word in (",", "-", "—")]
    start = max((place + 1 for place in breaks if place < index), default=0)
    end = min((place for place in breaks if place > index), default=len(line.tokens))
    left = {*claims.loose, *(i for m in claims.mentions if m.kind != "path" for i in range(m.start, m.end))}
    return (
        bool(breaks)
        and end - start > 2
        and left.issuperset(range(start, end))
        and line.word(start) not in _JOINING | _NARROWING | {"only", "just"}
        and not line.word(start).endswith(("ing", "ed"))
    )
