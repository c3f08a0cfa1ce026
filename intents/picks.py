"""Words that choose files or lines in a way that no selector can. Such a word is never passed over, or waived."""

import re

from dwim.intents.slots.claims import Claims
from dwim.intents.slots.references import ORDINALS

ANY_FILES = frozenset("things contents changes edits modifications ones items".split())
_KEEPING = frozenset("keep keeping retain preserve leave leaving".split())
_KEEPING_BY_NUMBER = re.compile(
    r"(?:only |just )?the (?:rest|(?:first|top|last|final) (?:\S+ (?:lines|rows)|line|row))\b"
)
_OTHER_LINES = frozenset("without lacking missing non other between onward onwards above below".split())
_NOUNS = ("kind", "type", "names", "named", "position")


def picks_otherwise(claims: Claims, index: int) -> bool:
    line, word, following = claims.line, claims.line.word(index), claims.line.mention_at(index + 1)
    if "files" not in claims.readers:
        return claims.changes and "span" in claims.readers and bool(claims.spoken) and _means_other_lines(claims, index)
    if word in ORDINALS[1:] and following and following.kind == "order":
        return True  # "the second largest"
    if not claims.changes:
        return (word, line.word(index + 1)) == ("same", "name") and claims.capability.selects
    return _joins_more(claims, index) or (claims.needs_files and _names_other_things(claims, index))


def _means_other_lines(claims: Claims, index: int) -> bool:
    """Than all that have the text: those that lack it, those around it, or only one."""
    line, word = claims.line, claims.line.word(index)
    if word in _KEEPING:
        return not _KEEPING_BY_NUMBER.match(" ".join(token.word for token in line.tokens[index + 1 :]))
    if line.word(index - 1) == "the" and index + 1 in claims.spoken and word in (*ORDINALS, "last", "extra"):
        return True
    return word in _OTHER_LINES or (word, line.word(index + 1)) == ("up", "to") or (word == "one" and index == 1)


def _joins_more(claims: Claims, index: int) -> bool:
    """As in "a.zip or b.zip", "those and a.txt", "in api and website" and "the third one onwards"."""
    line, word = claims.line, claims.line.word(index)
    before, following = line.mention_at(index - 1), line.mention_at(index + 1)
    if (word, line.word(index + 1)) in (("instead", "of"), ("place", "of"), ("rather", "than")):
        return "words" not in claims.readers and any(line.mention_at(index + ahead) for ahead in (1, 2, 3))
    if word == "or":
        is_named = before and before.kind == "path" and not (before.marker or before.value.pattern)
        return bool(is_named) and not claims.says("any", "every", "all")
    if word in ("those", "these") and line.word(index + 1) == "and":
        return line.mention_at(index + 2) is not None
    if word in ("on", "onward", "onwards") and before and before.kind == "position":
        return word != "on" or index == len(line.tokens) - 1
    if (line.word(index - 1), word) == ("up", "to") and line.word(index - 2) in ("everything", "all"):
        return bool(following and following.kind == "position")
    earlier = line.mention_at(index - 2)
    is_listed = line.word(index - 1) == "and" and earlier is not None and earlier.kind in ("path", "except")
    return is_listed and bool(claims.around.folders_called(line.tokens[index].text))


def _names_other_things(claims: Claims, index: int) -> bool:
    """As in "the rest", and "the invoices from May", which are not all of May's files."""
    line, word, following = claims.line, claims.line.word(index), claims.line.mention_at(index + 1)
    if line.word(index - 1) not in ("the", "my"):
        return False
    is_the_only_noun = word.endswith("s") and word not in ANY_FILES and all(m.kind not in _NOUNS for m in line.mentions)
    return word in ("rest", "others") or bool(is_the_only_noun and following and following.kind in ("period", "size"))
