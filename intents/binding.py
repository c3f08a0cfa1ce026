"""Reads a line as one capability, and accounts for every word."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from dwim.intents import slots
from dwim.intents.lexicon import ASKING, CONDITIONS, FILLER, GREETINGS, QUALITIES, REQUEST_VERBS, stem
from dwim.intents.slots import readers
from dwim.intents.slots.claims import Claims
from dwim.intents.slots.line import Line, Mention
from dwim.intents.surroundings import Imaginary
from dwim.services.capability.declaration import Capability

_WORD = re.compile(r"[a-z][a-z'-]*")
_QUESTION = re.compile(
    r"(?:is|are|was|were|did|does|has|how|why|what|what's|which|who|when|where|should|would(?! you))\b"
)
_SECOND_REQUEST = re.compile(
    r"\b(?:and|then) (?:display|print|show|list) (?:the |their |its )(?!names?|paths?|results?|sizes?)\w+",
    re.IGNORECASE,
)
_REMARK = {"i", "i'm", "im", "my", "the", "this", "it", "it's", "something", "hey", "ugh", "hmm", "ok", "so", "sorry"}


@dataclass(frozen=True)
class Reading:
    capability: Capability
    arguments: dict[str, Any]
    missing: tuple[str, ...]
    """Required slots that the line does not fill."""
    conditions: tuple[str, ...]
    """Values, conditions and negations that no slot took."""
    strange: tuple[str, ...]
    """Other words that are not this capability's wording."""
    narrowing: bool = False
    """Whether one of those stands where a qualifier or another verb would."""
    only_the_verb: bool = False
    """Whether the one strange word is the verb, as in "shove it in docs"."""

    @property
    def unexplained(self) -> tuple[str, ...]:
        return self.conditions + self.strange


@cache
def vocabulary(capability: Capability) -> frozenset[str]:
    """The words of its phrases. What stands in {braces} there is a value, and so is not among them."""
    text = re.sub(r"\{.*?\}|\S*[./*\"]\S*", " ", " ".join(capability.phrases).lower())
    return frozenset(re.findall(r"[a-z][a-z0-9'-]*", text)) - CONDITIONS | frozenset(capability.words)


@cache
def _wording(capability: Capability) -> frozenset[str]:
    words = vocabulary(capability)
    if not capability.changes:
        return words | FILLER | ASKING | frozenset(map(stem, words | ASKING))
    # A change is stricter. It has no stems, since "deleted" is no order; and a word that a slot took in its
    # phrases ("backup", "empty") is not mere wording when a slot fails to take it.
    unread = set(capability.words)
    for phrase in capability.phrases:
        line = slots.parse(phrase.replace("{", "").replace("}", ""), Imaginary())
        claims = _read(capability, line, (words | FILLER).__contains__)[0]
        unread.update(map(line.word, claims.loose), *map(claims.words, claims.mentions))
    return (words & unread) | FILLER


def _read(capability: Capability, line: Line, is_wording: Callable[[str], bool]) -> tuple[Claims, dict[str, Any]]:
    known = [parameter for parameter in capability.parameters if parameter.slot.reader in readers.ORDER]
    claims = Claims(line, is_wording, capability.changes, [parameter.slot.reader for parameter in known])
    claims.optional, arguments = [parameter.slot.reader for parameter in known if not parameter.required], {}
    for parameter in sorted(known, key=lambda parameter: readers.ORDER.index(parameter.slot.reader)):
        if (value := readers.read(parameter.slot, claims)) is not None:
            arguments[parameter.name] = value
    return claims, arguments


def bind(capability: Capability, line: Line) -> Reading:
    wording = _wording(capability)

    def is_wording(word: str) -> bool:
        if word in CONDITIONS:
            return word in capability.words
        return word in wording or (not capability.changes and stem(word.removesuffix("'s")) in wording)

    claims, arguments = _read(capability, line, is_wording)
    claims.loose = [index for index in claims.loose if not _is_greeting(line, index)]
    unused = [mention for mention in claims.mentions if not _is_harmless(claims, mention)]
    conditions = [line.text[line.tokens[m.start].start : line.tokens[m.end - 1].end].rstrip(",.?!") for m in unused]
    odd = [index for index in claims.loose if not is_wording(line.word(index))]
    loose = [line.tokens[index] for index in odd]
    conditions += [token.text for token in loose if token.word in CONDITIONS or not _WORD.fullmatch(token.word)]
    if not capability.changes and (second := _SECOND_REQUEST.search(line.text)):
        conditions.append(second[0])
    if capability.changes and _QUESTION.match(" ".join(map(line.word, range(2)))):
        conditions.append(line.tokens[0].text)
    missing = tuple(p.name for p in capability.parameters if p.required and p.name not in arguments)
    asides = () if capability.changes else _asides(line)
    odd = [index for index in odd if line.tokens[index].text not in conditions and index not in asides]
    verb = next((index for index, token in enumerate(line.tokens) if token.word not in FILLER | GREETINGS), 0)
    narrowing = any(_may_narrow(claims, index, verb) for index in odd)
    only_the_verb = (
        odd == [verb] and line.word(verb) not in REQUEST_VERBS and not line.word(verb).endswith(("ed", "ing"))
    )
    strange = tuple(line.tokens[index].text for index in odd)
    return Reading(capability, arguments, missing, tuple(conditions), strange, narrowing, only_the_verb)


def _is_greeting(line: Line, index: int) -> bool:
    opens = index == 0 or line.word(index - 1) in GREETINGS | {","}
    thanks = index == len(line.tokens) - 1 and line.word(index).startswith("th")
    return line.word(index) in GREETINGS and (opens or thanks)


def _may_narrow(claims: Claims, index: int, verb: int) -> bool:
    line, word = claims.line, claims.line.word(index)
    is_argument = line.word(index - 1) in ("on", "in", "of", "for", "from", "by", "at", "with", "to")
    if is_argument or (index == verb + 1 and line.word(verb) in REQUEST_VERBS):
        return True
    if not {"files", "file", "folder"} & {*claims.readers}:
        return index == verb and word in REQUEST_VERBS
    if word in REQUEST_VERBS or word in QUALITIES or (index == verb and line.word(index + 1) not in ASKING):
        return True
    things = [m for m in line.mentions if m.kind in ("kind", "type", "path", "names")]
    if "files" not in claims.readers:
        return any(m.start == index + 1 and m.marker == "of" for m in things)  # "the second column of"
    return not things or any(m.start <= index + 1 for m in things)


def _asides(line: Line) -> range:
    """An opening remark ("I'm low on space, …") or a closing reason ("… so I can log in") is no condition."""
    words = [token.word for token in line.tokens]
    valued = [mention for mention in line.mentions if not mention.soft or mention.kind in ("kind", "type", "order")]
    if "," in words and all(mention.start > words.index(",") for mention in valued) and words[0] in _REMARK:
        return range(words.index(","))
    reason = next((index for index, word in enumerate(words) if word in ("so", "because") and index > 2), len(words))
    return range(reason, len(words)) if all(mention.end <= reason for mention in valued) else range(0)


def _is_harmless(claims: Claims, mention: Mention) -> bool:
    if not mention.soft:
        return False
    if mention.kind == "path" and mention.value.path in (claims.around.cwd, claims.around.project()):
        return mention.marker != "to"
    return not (claims.changes and mention.marker == "to") and all(map(claims.is_wording, claims.words(mention)))
