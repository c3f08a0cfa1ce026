"""Reads a line as one capability, and accounts for every word."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dwim.intents import restraint
from dwim.intents.clauses import blank_quotes
from dwim.intents.leftovers import account_for
from dwim.intents.lexicon import (
    CHANGING_VERBS,
    GLUE,
    stem,
)
from dwim.intents.slots import readers
from dwim.intents.slots.claims import Claims, Role, Tags
from dwim.intents.slots.line import Line
from dwim.services.capability.declaration import Capability, Parameter
from dwim.services.files.selector import Selector

# Set on the validation phrases.
_SURE_OF_CHOICE = 0.9
_HARMLESS_DOUBT_OF_A_FLAG = 0.35  # leaving a flag off is the milder reading
_WITH_A_NEW_VERB = 0.83
_WITH_NO_WORD_CHECKED = 0.92
_WORTH_OFFERING = 0.08
_LIKELIEST_TEXT = 0.55
_ASKING_AFTER_A_VERB = ("when", "how", "where", "why", "who", "which", "whether")
"""As in "remember when we …", which orders nothing."""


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
    rivals: tuple[dict[str, Any], ...] = ()
    """Its arguments with a choice made otherwise, where that is plausible too."""
    tags: Tags = ()
    idle: tuple[str, ...] = ()
    """Words that a request which only reads can pass over, and name, if it is surely that request."""
    may_stand_alone: bool = False
    """Whether its only doubt is where its free text starts and ends, which no other reading may bear out."""

    @property
    def unexplained(self) -> tuple[str, ...]:
        return self.conditions + self.strange + self.idle


def bind(
    capability: Capability,
    line: Line,
    tags: Tags,
    choices: Mapping[str, Mapping[str, float]] | None = None,
    usual: Mapping[str, int] | None = None,
) -> Reading:
    """`choices` is how likely the classifier finds each value, and `usual` how often each stem is its wording."""
    if "sentence" in capability.readers:
        asks = line.word(1) if capability.changes and line.word(1) in _ASKING_AFTER_A_VERB else None
        is_cued = not capability.words or any(token.word in capability.words for token in line.tokens)
        certainty = 1.0 if not capability.changes else _WITH_NO_WORD_CHECKED if is_cued else 0.5  # or a mere remark
        whole = {capability.parameters[0].name: line.text}
        return Reading(capability, whole, conditions=_ruled_out(capability, line), objection=asks, certainty=certainty)
    claims, usual = Claims(line, capability, tags, usual or {}), usual or {}
    arguments: dict[str, Any] = {}
    missing, certainty = [], 1.0
    readable = [parameter for parameter in capability.parameters if parameter.slot.reader in readers.ORDER]
    for parameter in sorted(readable, key=lambda parameter: readers.ORDER.index(parameter.slot.reader)):
        claims.required = parameter.required
        if parameter.slot.reader == "flag" and any(m.value == parameter.name for m in claims.of("idle")):
            continue  # "don't overwrite"
        value = readers.read(parameter.slot, claims)
        if parameter.slot.options or parameter.name in (choices or ()):
            value, sureness = _settle(parameter, value, (choices or {}).get(parameter.name, {}), line.text.lower())
            certainty = min(certainty, sureness)
        if value is None and capability.careful and (word := _named_option(parameter, claims)):
            choices = {**(choices or {}), parameter.name: {word: 0.5}}
            certainty = min(certainty, 0.5)
        if value is not None:
            arguments[parameter.name] = value
        elif claims.required:
            missing.append(parameter.name)

    if "files" in missing and arguments and len(line.tokens) == 2 and tags[1][Role.TARGET]:  # "rename a.txt"
        return bind(capability, line, [tags[0], [float(role is Role.WORDING) for role in Role]], choices, usual)
    is_clear_but_for_its_text = certainty > _SURE_OF_CHOICE and claims.sureness > _LIKELIEST_TEXT
    certainty *= claims.sureness ** (0.7 if capability.careful else 0.5)
    verb = next((index for index in claims.loose if line.word(index) not in GLUE), None)
    if capability.changes and usual and verb == 0 and stem(line.word(0)) not in usual and not _is_named(claims):
        is_clear_but_for_its_text = False
        certainty *= 0.5 if line.word(1) in CHANGING_VERBS else _WITH_A_NEW_VERB
    claims.is_choosing = any(_is_a_choice(value) for value in arguments.values()) or "files" in missing
    claims.is_choosing |= capability.changes and "folder" in capability.readers and "names" not in capability.readers
    claims.names_its_files = any(isinstance(v, Selector) and v.paths and not v.narrows for v in arguments.values())
    left = account_for(claims, usual)
    missing = [parameter.name for parameter in capability.parameters if parameter.name in missing]
    objection, qualms = restraint.judge(claims) if capability.careful else (None, ())
    return Reading(
        capability,
        arguments,
        tuple(missing),
        _ruled_out(capability, line) or left.conditions,
        tuple(dict.fromkeys(left.strange + qualms)),
        objection,
        certainty,
        claims.doubts,
        left.wording,
        tuple(_rivals(capability, arguments, choices or {})),
        tags,
        left.idle,
        is_clear_but_for_its_text and bool(capability.readers & {"words", "command"}),
    )


def _ruled_out(capability: Capability, line: Line) -> tuple[str, ...]:
    match = capability.never and re.search(capability.never, blank_quotes(line.text).rstrip(".?! "), re.IGNORECASE)
    if not match:
        return ()
    within = [n for n, token in enumerate(line.tokens) if token.start < match.end() and match.start() < token.end]
    return (line.typed(within[0], within[-1] + 1),) if within else ()


def _named_option(parameter: Parameter, claims: Claims) -> str | None:
    """One of its values that is in the line, though not in a way that its pattern knows: "undo the latest move"."""
    values = {value for value, _ in parameter.slot.options} - {parameter.default, "yes", "no", "all"}
    return next((word for index in claims.loose if index and (word := claims.line.word(index)) in values), None)


def _is_a_choice(value: Any) -> bool:
    """Whether it picks files by what they are like, so that one more word could pick fewer."""
    return isinstance(value, Selector) and not (value.paths and all(path.suffix for path in value.paths))


def _is_named(claims: Claims) -> bool:
    """Whether some word of the capability's name is in the line, as in "establish a link": then any verb will do."""
    name = {stem(word) for word in claims.capability.title.split()} - {"all", "new", "set", "up", "fil", "lin", "to"}
    return any(stem(token.word) in name for token in claims.line.tokens[1:])


def _rivals(
    capability: Capability, arguments: dict[str, Any], choices: Mapping[str, Mapping[str, float]]
) -> Iterator[dict[str, Any]]:
    for parameter in (parameter for parameter in capability.parameters if parameter.name in choices):
        shares, chosen = choices[parameter.name], arguments.get(parameter.name, parameter.default)
        for value, share in {**shares, parameter.default: 1 - sum(shares.values())}.items():
            other = bool(value) if parameter.slot.reader == "flag" else value
            if share > _WORTH_OFFERING and other not in (chosen, ...):
                yield arguments | {parameter.name: other}


def _settle(parameter: Parameter, said: str | None, shares: Mapping[str, float], typed: str) -> tuple[Any, float]:
    """A value that is typed outright settles it. Other words for it do unless the classifier is sure of another."""
    if not parameter.slot.options:  # a slot with a reader of its own, whose values the classifier may also have learnt
        return said or next((value for value, share in shares.items() if share > _SURE_OF_CHOICE), None), 1
    if not said and parameter.slot.unless and re.search(parameter.slot.unless, typed):
        return None, 1
    outright = [value for value, _ in parameter.slot.options if re.search(rf"(?<![\w.]){re.escape(value)}\b", typed)]
    if outright == [said] and said != parameter.default and not str(said).isalpha():  # the classifier sees no digits
        return said, 1
    ending = re.search(r" (?:to|into|as) [^\s.]+\.(\S+)", typed)
    if ending and ending[1] in (dict(parameter.slot.options) if said else shares) and {*outright} <= {"tar", ending[1]}:
        return ending[1], 1  # nor the ending of the new file's name
    if said and len(outright) > 1 and re.search(rf"\b(?:{'|'.join(map(re.escape, outright))})(?: sum)? and ", typed):
        return said, 0.5  # it holds only one
    shares = {value: share for value, share in shares.items() if value == said or not (said and value[0].isdigit())}
    likeliest = max(shares, key=shares.__getitem__, default=None)
    if not said and len(outright) == 1 and likeliest not in (None, *outright):
        return (True if parameter.slot.reader == "flag" else outright[0]), 0.5  # "into a gz file" is hardly xz
    if (
        likeliest
        and (not said or (said == parameter.default and outright != [said]) or (said in shares and said not in typed))
        and shares[likeliest] > (_SURE_OF_CHOICE if said else 1 - sum(shares.values()))
    ):
        value, sureness = likeliest, 1 if likeliest == said else shares[likeliest]
    elif said:
        value, sureness = said, 1 - max((share for other, share in shares.items() if other != said), default=0) ** 2
    else:
        doubt = sum(shares.values())
        return None, 1 if parameter.slot.reader == "flag" and doubt < _HARMLESS_DOUBT_OF_A_FLAG else 1 - doubt / 2
    return (True if parameter.slot.reader == "flag" else value), sureness
