"""Reads a line as one capability, and accounts for every word."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dwim.intents import restraint
from dwim.intents.lexicon import (
    CHANGING_VERBS,
    EXPLETIVES,
    GLUE,
    HYPOTHETICAL,
    NEGATIONS,
    QUALITIES,
    REQUEST_VERBS,
    SELECTING,
    SOME,
    stem,
)
from dwim.intents.slots import readers
from dwim.intents.slots.claims import Claims, Role, Tags
from dwim.intents.slots.line import QUOTED, Line, Mention
from dwim.services.capability.declaration import Capability, Parameter

# Set on the validation phrases: how sure the tagger must be that a word that no slot took is mere wording.
HARMLESS, HARMLESS_IN_A_CHANGE = 0.5, 0.75
PASSABLE = 0.3
"""A request that only reads may pass a word down to this, and then names it."""
MISREAD = 0.95
"""In a change, what a parser took is still unexplained if the tagger is so sure that it asks for something else."""
_SURE_OF_CHOICE = 0.9
_USUAL = 3
_BRIEF = 9
"""In a line of up to so many words, there is little room for a clause that goes unnoticed."""

_DETERMINERS = frozenset("the a an my all any every those these".split())
_WANT_PATHS = frozenset({"files", "file", "folder", "destination", "place"})


@dataclass(frozen=True)
class Reading:
    capability: Capability
    arguments: dict[str, Any]
    missing: tuple[str, ...] = ()
    """Required slots that the line does not fill."""
    conditions: tuple[str, ...] = ()
    """Values, conditions and negations that no slot took."""
    strange: tuple[str, ...] = ()
    """Other words that may not be mere wording."""
    objection: str | None = None
    """What makes the line a question, a report or a prohibition, and no order."""
    certainty: float = 1
    """Of its choices and its values."""
    doubts: Mapping[Path, Sequence[Path]] = field(default_factory=dict)
    wording: tuple[str, ...] = ()
    """The stems of the words that no slot took."""

    @property
    def unexplained(self) -> tuple[str, ...]:
        return self.conditions + self.strange


def bind(
    capability: Capability,
    line: Line,
    tags: Tags,
    choices: Mapping[str, Mapping[str, float]] | None = None,
    usual: Mapping[str, int] | None = None,
) -> Reading:
    """`choices` is how likely the classifier finds each value, and `usual` how often each stem is its wording."""
    claims, usual = Claims(line, capability, tags), usual or {}
    arguments: dict[str, Any] = {}
    missing, certainty = [], 1.0
    readable = [parameter for parameter in capability.parameters if parameter.slot.reader in readers.ORDER]
    for parameter in sorted(readable, key=lambda parameter: readers.ORDER.index(parameter.slot.reader)):
        claims.required = parameter.required
        value = readers.read(parameter.slot, claims)
        if parameter.slot.options or parameter.name in (choices or ()):
            value, sureness = _settle(parameter, value, (choices or {}).get(parameter.name, {}))
            certainty = min(certainty, sureness)
        if value is not None:
            arguments[parameter.name] = value
        elif claims.required:
            missing.append(parameter.name)

    certainty *= claims.sureness if capability.careful else 1
    unused = [mention for mention in claims.mentions if not _is_harmless(claims, mention)]
    odd = {index for mention in unused for index in range(mention.start, mention.end)}
    loose = [index for index in claims.loose if line.word(index) not in (",", *capability.words)]
    odd |= {index for index in loose if _is_a_condition(claims, index, usual)}
    doubted = [index for index in loose if index not in odd and line.word(index) not in GLUE]
    odd |= {index for index in doubted if _qualifies_a_value(claims, index, usual)}
    odd |= {index for index in doubted if tags[index][Role.WORDING] < PASSABLE or _may_narrow(claims, index, usual)}
    if capability.careful:
        taken = (range(mention.start, mention.end) for mention in line.mentions)
        odd.update(*(span for span in taken if min(tags[index][Role.CONDITION] for index in span) > MISREAD))
    needed = HARMLESS_IN_A_CHANGE if capability.careful else HARMLESS
    strange = [
        index
        for index in doubted
        if index not in odd and (tags[index][Role.WORDING] < needed or not line.word(index).isascii())
    ]
    if odd:  # so that the message quotes a whole clause
        odd |= {index for index in claims.loose if tags[index][Role.CONDITION] > 0.5}
    return Reading(
        capability,
        arguments,
        tuple(p.name for p in capability.parameters if p.name in missing),
        _phrases(line, odd),
        tuple(line.tokens[index].text for index in strange),
        restraint.objection(claims) if capability.careful else None,
        certainty,
        claims.doubts,
        tuple(stem(line.word(index)) for index in loose),
    )


def _settle(parameter: Parameter, said: str | None, shares: Mapping[str, float]) -> tuple[Any, float]:
    """A choice's own words settle it, unless the classifier is sure of another value. Failing both, the default."""
    likeliest = max(shares, key=shares.__getitem__, default=None)
    if likeliest and shares[likeliest] > (_SURE_OF_CHOICE if said else 1 - sum(shares.values())):
        value, sureness = likeliest, 1 if likeliest == said else shares[likeliest]
    elif said:
        value, sureness = said, 1
    else:
        return None, 1 - sum(shares.values())
    return (True if parameter.slot.reader == "flag" else value), sureness


def _is_a_condition(claims: Claims, index: int, usual: Mapping[str, int]) -> bool:
    """Some words are never passed on the tagger's word alone."""
    word = claims.line.word(index)
    if word in NEGATIONS and claims.capability.careful:  # restraint judges those
        return False
    if "files" in claims.readers and (word in SELECTING | NEGATIONS or _is_about_names(claims, index)):
        return not re.search(r"(?:can'?t|cannot|don'?t) (?:find|remember|know|see)", claims.line.text.lower())
    if word == QUOTED or word in NEGATIONS | HYPOTHETICAL or not re.fullmatch(r"[a-z][a-z'-]*|[-&—]", word):
        return word == QUOTED or usual.get(stem(word), 0) < _USUAL or claims.tags[index][Role.WORDING] < 0.8
    return False


def _is_about_names(claims: Claims, index: int) -> bool:
    word, before = claims.line.word(index), claims.line.word(index - 1)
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
    if not claims.readers & {"files", "file"}:
        return claims.changes and word in ("every", "each") and seen < 2 * _USUAL
    before = next((other for other in map(line.word, range(index - 1, -1, -1)) if other not in _DETERMINERS), "")
    if not seen and before in ("in", "from", "by", "at", "on", "for") and "," not in line.free[:index]:
        return claims.changes or claims.tags[index][Role.WORDING] < 0.99
    if not claims.changes or word in EXPLETIVES:
        return False
    following = line.mention_at(index + 1)
    if word in SOME and (following or line.word(index + 1) == "of"):
        return (
            index + 1 not in claims.spoken
            and "names" not in claims.readers
            and not (word == "one" and following and "destination" in claims.readers)
        )
    is_chosen = (
        following
        and following.start == index + 1
        and following.kind in ("kind", "type", "names", "path", "span")
        and not following.marker
    )
    is_chosen = is_chosen and following not in claims.mentions and index + 1 not in claims.spoken
    return bool(is_chosen) and (
        (line.word(index - 1) in _DETERMINERS and seen < 10) or word in QUALITIES | {"old", "unused", "other"}
    )


def _may_narrow(claims: Claims, index: int, usual: Mapping[str, int]) -> bool:
    """A word that is new to the capability passes as its verb, or in an aside. Among the values it may qualify one."""
    line, word, sureness = claims.line, claims.line.word(index), claims.tags[index][Role.WORDING]
    seen, is_brief = usual.get(stem(word), 0), len(line.tokens) <= _BRIEF
    if seen >= _USUAL + (not is_brief) * 2 or claims.tags[index][Role.WORDING] == 1:
        return False
    if (
        index < 2
        and word.removesuffix("s") in CHANGING_VERBS
        and not claims.capability.careful
        and seen < 2
        and "files" in claims.readers
    ):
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
        return not is_brief and not seen and sureness < 0.95
    if not values or index < values[0]:
        is_adjective = index + 1 in values and index > 1
        is_other_verb = index < 2 and not seen and not claims.changes and word.removesuffix("s") in REQUEST_VERBS
        return sureness < (0.995 if is_other_verb else 0.9 if is_adjective or not is_brief else 0)
    return sureness < ((0.6 if seen else 0.9) if is_brief else 0.97 if seen else 0.995)


def _is_harmless(claims: Claims, mention: Mention) -> bool:
    sureness = min(claims.tags[index][Role.WORDING] for index in range(mention.start, mention.end))
    careful = claims.capability.careful
    if mention.kind == "shown":
        return not careful and ("files" in claims.readers or sureness > 0.1)
    if mention.soft:
        if mention.kind == "path" and mention.value.path in (claims.around.cwd, claims.around.project()):
            return True
        return sureness >= (HARMLESS_IN_A_CHANGE if careful else HARMLESS) and not (
            mention.kind == "position" and claims.readers & _WANT_PATHS
        )
    if mention.kind == "number" and "names" in claims.readers and claims.line.word(mention.start).isalpha():
        return True  # "two folders, a and b"
    if careful or sureness < 0.9:
        return False
    match mention.kind:
        case "period":  # "what is the date today"
            return (
                not claims.readers & {"period", "files"} and (mention.value.before or 0) > claims.around.now.timestamp()
            )
        case "path":  # "how full is /"
            return not claims.readers & _WANT_PATHS and mention.value.path in (Path("/"), claims.around.home)
        case "number":  # "am i on 64 bit"
            return not claims.capability.parameters and mention.value in (1, 2, 4, 5, 6, 15, 32, 64)
    return False


def _phrases(line: Line, indices: set[int]) -> tuple[str, ...]:
    starts = sorted(index for index in indices if index - 1 not in indices)
    ends = sorted(index + 1 for index in indices if index + 1 not in indices)
    return tuple(line.typed(start, end) for start, end in zip(starts, ends, strict=True))
