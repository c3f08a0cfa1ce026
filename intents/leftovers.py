"""Judges what no slot took. The tagger may pass a word, but some it can never pass, for what or where they are."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dwim.intents.lexicon import (
    CHANGING_VERBS,
    EXPLETIVES,
    FUNCTION_WORDS,
    GLUE,
    HYPOTHETICAL,
    NEGATIONS,
    QUALITIES,
    REQUEST_VERBS,
    SELECTING,
    SOME,
    is_a_changing_verb,
    stem,
)
from dwim.intents.picks import ANY_FILES, picks_otherwise
from dwim.intents.slots.claims import Claims, Role
from dwim.intents.slots.line import QUOTED, Line, Mention
from dwim.intents.slots.nouns import ONLY_EXTENSIONS
from dwim.intents.slots.periods import MONTHS
from dwim.intents.slots.references import ORDINALS
from dwim.intents.waivers import can_be_passed, goes_without_saying, may_be_waived

# Set on the validation phrases: how sure the tagger must be that a word that no slot took is mere wording.
HARMLESS, HARMLESS_IN_A_CHANGE = 0.5, 0.75
PASSABLE = 0.3
"""A request that only reads may pass a word down to this, and then names it."""
MISREAD = 0.95
"""In a change, what a parser took is still unexplained if the tagger is so sure that it asks for something else."""
_USUAL = 3
_BRIEF = 9
"""In a line of up to so many words, there is little room for a clause that goes unnoticed."""

_MIDDLING, _SURELY_WORDING = 12, 0.97
_MOST_WAIVED = 6

_DETERMINERS = frozenset("the a an my all any every those these".split())
_PARTICLES = frozenset("away together down back over recursively permanently forcibly forcefully".split())
_DESTROYING = frozenset("delete remove prune kill erase terminate".split())
_PER_FILE = frozenset({"move", "copy", "trash", "back_up"})
_WANT_PATHS = frozenset({"files", "file", "folder", "destination", "place"})


class Leftovers(NamedTuple):
    conditions: tuple[str, ...]
    strange: tuple[str, ...]
    wording: tuple[str, ...]
    idle: tuple[str, ...]


def account_for(claims: Claims, usual: Mapping[str, int]) -> Leftovers:
    """`usual` is how often each stem is mere wording in the capability's phrases."""
    line, tags, capability = claims.line, claims.tags, claims.capability
    unused = [mention for mention in claims.mentions if not _is_harmless(claims, mention)]
    odd = {index for mention in unused for index in range(mention.start, mention.end)}
    loose = [index for index in claims.loose if line.word(index) not in (",", *capability.words)]
    loose = [index for index in loose if not _stands_for_every(claims, index)]
    firm = {index for index in loose if picks_otherwise(claims, index)}
    odd |= firm | {index for index in loose if _is_a_condition(claims, index, usual)}
    odd |= {i for i in loose if capability.changes and line.word(i - 1) == "by" and line.word(i) in ("who", "where")}
    ranked = {
        m.end for m in line.mentions if m.kind in ("order", "except") and line.word(m.end) == "one"
    }  # "the newest one"
    doubted = [index for index in loose if index not in odd | ranked and line.word(index) not in GLUE]
    odd |= {index for index in doubted if _qualifies_a_value(claims, index, usual)}
    odd |= {index for index in doubted if tags[index][Role.WORDING] < PASSABLE}
    narrowing = {index for index in doubted if _may_narrow(claims, index, usual)}
    is_idle = not (capability.careful or odd) and _are_idle(claims, narrowing)
    odd |= set() if is_idle else narrowing
    taken = (range(m.start, m.end) for m in line.mentions if capability.careful and not _is_beyond_doubt(line, m))
    misread = {index for span in taken if min(tags[i][Role.CONDITION] for i in span) > MISREAD for index in span}
    needed = HARMLESS_IN_A_CHANGE if capability.careful else HARMLESS
    strange = [
        index
        for index in doubted
        if index not in odd and (tags[index][Role.WORDING] < needed or not line.word(index).isascii())
    ]
    if capability.changes:
        strange = sorted({*strange, *(i for i in doubted if i not in odd and _is_a_new_noun(claims, i, usual))})
    if capability.changes and "files" in capability.readers:  # "the unwanted downloads" are not all of them
        odd |= {
            i
            for i in strange
            if i and (m := line.mention_at(i + 1)) and m.kind in ("path", "kind", "type") and not m.marker
        }
    least = 0 if claims.is_choosing and "files" not in capability.readers else 0.25  # "the yarn cache"
    odd |= {i for i in strange if capability.changes and line.word(i - 1) == "the" and tags[i][Role.CONDITION] > least}
    if capability.careful and not firm and len(odd) <= _MOST_WAIVED and all(may_be_waived(claims, i) for i in odd):
        odd, strange = set(), sorted({*strange, *(index for index in odd if not goes_without_saying(claims, index))})
    if odd or any(tags[index][Role.CONDITION] > 0.5 for index in doubted):
        odd |= misread
    else:  # all that is in doubt is in the reading, so the user can judge it
        strange = sorted({*strange, *misread})
    if len(line.tokens) > _BRIEF and not capability.careful:  # in a long line, a doubtful word is seldom idle
        odd, strange = odd | {*strange}, []
    if is_idle and not odd:
        strange = sorted({*strange, *narrowing})
    idle: set[int] = set()
    if not (capability.careful or firm) and (odd or len(strange) > 1) and can_be_passed(claims, odd | {*strange}):
        idle, odd, strange = odd | {*strange}, set(), []
    if odd:  # so that the message quotes a whole clause
        odd |= {index for index in claims.loose if tags[index][Role.CONDITION] > 0.5}
    return Leftovers(
        _phrases(line, odd),
        tuple(line.tokens[index].text for index in strange if index not in odd),
        tuple(stem(line.word(index)) for index in loose),
        _phrases(line, idle),
    )


def _stands_for_every(claims: Claims, index: int) -> bool:
    noun = claims.line.mention_at(index + 1)
    is_before_files = noun is not None and noun.kind in ("kind", "type") and noun not in claims.mentions
    return claims.line.word(index) == "each" and is_before_files and claims.capability.name in _PER_FILE


def _are_idle(claims: Claims, indices: set[int]) -> bool:
    """Whether a request that only reads can go on, and name them: the tagger is sure, and the line is not long."""
    line = claims.line
    return len(line.tokens) <= _MIDDLING and all(
        claims.tags[index][Role.WORDING] > _SURELY_WORDING
        and not (index == 0 and line.word(0) != "make")
        and (not is_a_changing_verb(line.word(index)) or line.word(index + 1) in ("a", "me", "sure"))
        for index in indices
    )


def _is_a_new_noun(claims: Claims, index: int, usual: Mapping[str, int]) -> bool:
    """However sure the tagger is, a seldom word that trails a choice of files, or that is a change's only object."""
    line, word = claims.line, claims.line.word(index)
    if word in FUNCTION_WORDS | _PARTICLES | REQUEST_VERBS:
        return False
    is_seldom = usual.get(stem(word), 0) < 2 * _USUAL
    if line.word(index - 1) in ("the", "my") and index == len(line.tokens) - 1 and not (line.mentions or claims.spoken):
        return word in QUALITIES or (is_seldom and not claims.capability.parameters)
    has_a_noun = any(m.kind in ("kind", "type", "names", "path", "position") for m in line.mentions)
    if claims.is_choosing and not has_a_noun and line.word(index - 1) in _DETERMINERS and word.endswith("s"):
        # "The emails from last year" are not all files.
        return is_seldom or (claims.needs_files and word not in ANY_FILES)
    if "names" in claims.readers and index > 1 and line.word(index + 1) == "," and index + 2 in claims.spoken:
        return is_seldom  # the first of a list
    before = line.mention_at(index - 1)
    return is_seldom and claims.is_choosing and before is not None and before.kind in ("kind", "type", "period", "size")


def _is_beyond_doubt(line: Line, mention: Mention) -> bool:
    return mention.kind == "caseless" or (mention.kind == "named" and line.word(mention.end - 1) == QUOTED)


def _is_a_condition(claims: Claims, index: int, usual: Mapping[str, int]) -> bool:
    """Some words are never passed on the tagger's word alone."""
    word = claims.line.word(index)
    if word in NEGATIONS and claims.capability.careful:  # restraint judges those
        return False
    if claims.changes and "files" in claims.readers and word in MONTHS and word != "may":
        return True
    is_excepting = word in ("besides", "barring", "sans", "minus", "exception") or (
        word in ("apart", "aside") and claims.line.word(index + 1) in ("from", "of")
    )
    is_excepting |= not index and word in ("leaving", "skipping", "ignoring", "sparing", "keeping")
    if is_excepting and "files" in claims.readers:
        return True
    if claims.changes and re.search(r", (?:\.\.\.|…),", claims.line.text):
        return True  # "a, b, ..., z"
    if claims.changes and "files" in claims.readers and _is_one_of_a_list(claims, index):
        return True
    is_a_topic = index == 3 and [*map(claims.line.word, range(3))] == ["tell", "me", "about"]
    if is_a_topic and word not in FUNCTION_WORDS and not usual.get(stem(word)):
        return True  # all that the line asks after is new to the capability
    is_a_next_step = claims.line.word(index - 1) == "and" and claims.line.word(index + 1) == "them"
    if _is_a_strange_acronym(claims, index, usual) or (
        is_a_next_step and is_a_changing_verb(word) and not claims.changes
    ):
        return True
    if not index and word in _DESTROYING and not claims.capability.careful and usual.get(stem(word), 0) < 4 * _USUAL:
        return True  # to list them is no answer
    if claims.changes and claims.is_choosing and index and word in ONLY_EXTENSIONS and usual.get(word, 0) < 4 * _USUAL:
        return True
    if "files" in claims.readers and (word in SELECTING | NEGATIONS or _is_about_names(claims, index)):
        return not re.search(r"(?:can'?t|cannot|don'?t) (?:find|remember|know|see)", claims.line.text.lower())
    if word in NEGATIONS | HYPOTHETICAL and not (claims.capability.careful or claims.capability.parameters):
        return claims.tags[index][Role.WORDING] < _SURELY_WORDING  # the answer is the same whatever they mean
    if word == QUOTED or word in NEGATIONS | HYPOTHETICAL or not re.fullmatch(r"[a-z][a-z'-]*|[-&—]", word):
        return word == QUOTED or usual.get(stem(word), 0) < _USUAL or claims.tags[index][Role.WORDING] < 0.8
    return False


def _is_a_strange_acronym(claims: Claims, index: int, usual: Mapping[str, int]) -> bool:
    """As "SOA" is in "the SOA record of x": too particular to be wording."""
    line, word = claims.line, claims.line.word(index)
    is_a_term = line.tokens[index].text.isupper() and 2 < len(word) < 6 and not line.text.isupper()
    is_known = usual.get(stem(word), 0) or word in FUNCTION_WORDS | EXPLETIVES | {"asap", "now"}
    return is_a_term and not is_known and bool(claims.capability.parameters)


def _is_one_of_a_list(claims: Claims, index: int) -> bool:
    """As "old" is in "pack logs and old", where there is such a folder, and "first" in "first and last of them"."""
    line, word = claims.line, claims.line.word(index)
    if word in (*ORDINALS, "last"):
        return line.word(index + 1) == "and" and line.word(index + 2) in (*ORDINALS, "last", "the")
    follows_files = line.word(index - 1) == "and" and line.mention_at(index - 2) is not None
    return follows_files and word not in REQUEST_VERBS and bool(claims.around.entry(claims.around.cwd, word))


def _is_about_names(claims: Claims, index: int) -> bool:
    word, before = claims.line.word(index), claims.line.word(index - 1)
    if (word, claims.line.word(index + 1)) == ("name", "is") or (word == "filenames" and "words" in claims.readers):
        return "name" not in claims.readers
    return (
        word.removesuffix("s") in ("name", "path", "pathname", "filename")
        and before in ("their", "its", "whose")
        and claims.line.word(index - 2) in ("in", "of")
        and "name" not in claims.readers
    )


def _qualifies_a_value(claims: Claims, index: int, usual: Mapping[str, int]) -> bool:
    """By its place alone: "the old logs", "some of the PDFs", "the pictures shot in Lisbon", "every third line"."""
    line, word = claims.line, claims.line.word(index)
    seen = usual.get(stem(word), 0)
    if "pane" in claims.readers and word in ("left", "right", "above", "below", "top", "bottom", "upper", "lower"):
        return (
            claims.changes
            and not any(mention.kind == "pane" for mention in line.mentions)
            and "command" not in claims.readers
        )
    if (
        claims.changes
        and "folder" in claims.readers
        and not seen
        and line.word(index + 1) in ("folder", "directory", "dir")
    ):
        return "names" not in claims.readers  # it names one that was not found
    if claims.changes and "folder" in claims.readers and "names" not in claims.readers and seen < _USUAL:
        is_its_noun = stem(line.word(index + 1)) in map(stem, claims.capability.title.split()[1:])
        if is_its_noun and line.word(index - 1) in ("the", "my") and word not in EXPLETIVES:
            return True  # "the yarn cache"
    if not claims.readers & {"files", "file"}:
        return claims.changes and word in ("every", "each") and seen < 2 * _USUAL
    if not claims.capability.careful and _asks_for_more(claims, index, seen):
        return True
    before = next((other for other in map(line.word, range(index - 1, -1, -1)) if other not in _DETERMINERS), "")
    if not seen and before in ("in", "from", "by", "at", "on", "for") and "," not in line.free[:index]:
        return claims.changes or claims.tags[index][Role.WORDING] < 0.99
    if word in EXPLETIVES or (word in ("new", "single") and line.word(index - 1) == "a") or word == "whatever":
        return False
    if word in ("or", "nor") and "files" in claims.readers:  # the fields of a selector are all joined by "and"
        sides = [
            [m.kind for m in line.mentions if m.end <= index][-1:],
            [m.kind for m in line.mentions if m.start > index][:1],
        ]
        return not ({*sides[0], *sides[1]} <= {"kind", "names", "named", "type", "path"} or sides[0] == sides[1])
    if claims.changes and word in SOME and (line.mention_at(index + 1) or line.word(index + 1) == "of"):
        is_the_result = word == "one" and line.word(index + 1) != "of" and "destination" in claims.readers
        return not (index + 1 in claims.spoken or "names" in claims.readers or is_the_result)
    has_no_noun = not any(m.kind in ("kind", "type") or (m.kind == "path" and not m.marker) for m in line.mentions)
    if has_no_noun and "words" not in claims.readers and line.word(index - 1) == "all" and seen < _USUAL:
        return True  # "all variables named x" are no files
    if not _is_an_adjective(claims, index):
        return False
    if word in ("old", "unused", "other") or not claims.changes:
        return word in ("old", "unused", "other") or seen < (20 if line.word(index - 1) == "my" else 2)
    # Where the files need not be named, a usual word says what is done to them: "the duplicate photos".
    return seen < 10 or claims.needs_files


def _asks_for_more(claims: Claims, index: int, seen: int) -> bool:
    """As in "the mimetype of x", "ls's output for x" and "sort and compare x and y"."""
    line, word, following = claims.line, claims.line.word(index), claims.line.mention_at(index + 1)
    if index == 0:
        joined = any(line.word(at) == "and" and line.word(at + 1) in REQUEST_VERBS for at in (1, 2))
        return joined and word in CHANGING_VERBS | {"sort"} and seen < 2 * _USUAL
    is_a_property = following is not None and following.marker == "of" and claims.tags[index][Role.WORDING] < 0.999
    return not seen and word not in FUNCTION_WORDS and (is_a_property or word.endswith("'s"))


def _is_an_adjective(claims: Claims, index: int) -> bool:
    """Whether it stands before a noun that a slot took, and is not the verb."""
    line = claims.line
    noun = line.mention_at(index + 1)
    if not noun or noun.start != index + 1 or noun.marker or noun.kind not in ("kind", "type", "names", "path", "span"):
        return False
    earlier = [line.word(before) for before in (index - 1, index - 2) if before in claims.loose]
    follows_a_determiner = any(word in _DETERMINERS for word in earlier[: 1 + (index - 1 in claims.loose)])
    is_a_verb = line.word(0) in REQUEST_VERBS or (claims.changes and stem(line.word(index)) not in claims.usual)
    follows_the_verb = index == 1 and is_a_verb and line.word(1) not in _PARTICLES | REQUEST_VERBS
    is_a_quality = index > 0 and line.word(index) in QUALITIES | {"old", "unused", "other"}
    is_a_joint = line.word(index) in FUNCTION_WORDS or line.word(index) in (
        "file",
        "folder",
        "named",
        "called",
        "contents",
    )
    return (
        noun not in claims.mentions
        and index + 1 not in claims.spoken
        and not is_a_joint
        and (follows_a_determiner or follows_the_verb or is_a_quality)
    )


def _may_narrow(claims: Claims, index: int, usual: Mapping[str, int]) -> bool:
    """A word that is new to the capability passes as its verb, or in an aside. Among the values it may qualify one."""
    line, word, sureness = claims.line, claims.line.word(index), claims.tags[index][Role.WORDING]
    seen, is_brief = usual.get(stem(word), 0), len(line.tokens) <= _BRIEF
    if (
        not index
        and is_a_changing_verb(word)
        and not claims.capability.careful
        and "files" in claims.readers
        and (seen < 4 * _USUAL or claims.capability.selects)
    ):
        return True
    if seen >= _USUAL + (not is_brief) * 2 or claims.tags[index][Role.WORDING] == 1:
        return False
    if index < 2 and is_a_changing_verb(word) and not claims.capability.careful and claims.readers & {"files", "file"}:
        return True
    values = sorted({*claims.spoken, *(m.start for m in line.mentions)})
    breaks = [i for i, token in enumerate(line.tokens) if token.word in (",", "so", "because", "-", "—")]
    start, end = (
        max((i for i in breaks if i < index), default=-1),
        min((i for i in breaks if i > index), default=len(line.tokens)),
    )
    if (
        breaks
        and not any(start < value < end for value in values)
        and line.word(start + 1) not in ("and", "but", "with")
    ):
        return line.word(start + 1).endswith("ing") and start > 0
    if not claims.readers & {"files", "file", "folder"}:
        return not is_brief and not seen and sureness < (0.995 if values else 0.95)
    if not values or index < values[0]:
        is_other_verb = index < 2 and not seen and not claims.changes and word.removesuffix("s") in REQUEST_VERBS
        is_object = index > 0 and not is_brief and not seen
        return sureness < (
            0.995 if is_other_verb or is_object else 0.9 if (index + 1 in values and index > 1) or not is_brief else 0
        )
    return sureness < (0.6 if seen else 0.95) if is_brief else seen < 2 or sureness < 0.97


def _is_harmless(claims: Claims, mention: Mention) -> bool:
    sureness = min(claims.tags[index][Role.WORDING] for index in range(mention.start, mention.end))
    careful = claims.capability.careful
    if mention.kind == "idle":
        names = [parameter.name for parameter in claims.capability.parameters]
        is_a_check = claims.line.typed(mention.start, mention.end).lower() == "if" and claims.changes
        return not is_a_check and mention.value in ("always", *claims.capability.words, *names)
    if mention.kind == "confirmed":
        return careful
    if mention.kind == "shown":
        return not careful and ("files" in claims.readers or sureness > 0.1)
    if mention.kind == "kind" and "names" in claims.readers and claims.changes and mention.value != "txt":
        return any("." in token.text for token in claims.line.tokens)  # "a python file called hello" lacks its .py
    if mention.soft:
        if mention.kind == "path" and "folder" in claims.readers and _is_beside_another(claims.line, mention):
            return False
        if mention.kind == "path" and mention.value.path in (claims.around.cwd, claims.around.project()):
            return True
        return sureness >= (HARMLESS_IN_A_CHANGE if careful else HARMLESS) and not (
            mention.kind == "position" and claims.readers & _WANT_PATHS
        )
    if mention.kind in ("number", "count") and "names" in claims.readers and claims.line.word(mention.start).isalpha():
        return True  # "two folders, a and b"
    if careful or sureness < 0.9:
        return False
    match mention.kind:
        case "period":  # "what is the date today"
            return (
                not claims.readers & {"period", "files"} and (mention.value.before or 0) > claims.around.now.timestamp()
            )
        case "path":  # "how full is /"
            return not claims.readers & _WANT_PATHS and (
                mention.value.path == claims.around.home or mention.value.path.parent == Path("/")
            )
        case "number":  # "am i on 64 bit"
            return not claims.capability.parameters and mention.value in (1, 2, 4, 5, 6, 15, 32, 64)
    return False


def _is_beside_another(line: Line, path: Mention) -> bool:
    """As in "src and tests", where a slot holds only one."""
    sides = ((path.start - 1, path.start - 2), (path.end, path.end + 1))
    return any(line.is_joiner(joint) and (m := line.mention_at(at)) and m.kind == "path" for joint, at in sides)


def _phrases(line: Line, indices: set[int]) -> tuple[str, ...]:
    starts = sorted(index for index in indices if index - 1 not in indices)
    ends = sorted(index + 1 for index in indices if index + 1 not in indices)
    return tuple(line.typed(start, end) for start, end in zip(starts, ends, strict=True))
