"""Reads words whose capability is already known, by rule and with no model: a slash command's, or an answer's."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from dwim.intents import slots
from dwim.intents.binding import Reading, bind
from dwim.intents.dialogue import Question
from dwim.intents.lexicon import FILLER
from dwim.intents.slots.claims import Role, Tags, roles_taken
from dwim.intents.slots.line import QUOTED, Line, compiled
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability

_BEFORE_A_TARGET = ("to", "into", "as", "with", "at")
_BEFORE_A_VALUE = ("for", "by", "called", "named", "the", "of")
_HARMLESS = FILLER | {"by", "files", "file", "lines", "those", "them"}


def read_plainly(capability: Capability, words: str, around: Surroundings) -> Reading:
    if capability.guides or "sentence" in capability.readers:
        first = capability.parameters[0]
        return Reading(capability, {first.name: words}, missing=(first.name,) * (first.required and not words))
    if capability.opens:
        is_enough = not (words or any(parameter.required for parameter in capability.parameters))
        unread = Reading(capability, {}, conditions=() if is_enough else (words or "nothing",))
        return opened(capability, f"{capability.name} {words}") or unread
    line = slots.parse(f"please {words}", around)  # the stand-in takes the verb's place, which no parser reads
    return bind(capability, line, _tags(capability, line))


def opened(capability: Capability, text: str) -> Reading | None:
    if not (match := capability.opens and _opening(capability.opens).fullmatch(text)):
        return None
    said = match.groupdict()
    filled = [parameter for parameter in capability.parameters if said.get(parameter.name)]
    return Reading(capability, {p.name: p.default is False or said[p.name] for p in filled})


@cache
def _opening(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.DOTALL)


def read_answer(capability: Capability, question: Question, text: str, around: Surroundings) -> Reading:
    """The request that was asked about, with the answer in its slot."""
    parameter = next(parameter for parameter in capability.parameters if parameter.name == question.slot)
    alone = replace(capability)
    vars(alone)["parameters"] = (replace(parameter, default=...),)
    if parameter.slot.reader in ("words", "command", "name") and not re.fullmatch(r"""(["']).*\1""", text):
        answer: dict[str, Any] = {parameter.name: text}
        reading = Reading(alone, answer)
    else:
        reading = read_plainly(alone, text, around)
    arguments = {**question.arguments, **reading.arguments}
    missing = tuple(p.name for p in capability.parameters if p.required and p.name not in arguments)
    return replace(reading, capability=capability, arguments=arguments, missing=reading.missing or missing)


def _tags(capability: Capability, line: Line) -> Tags:
    """The target is what follows "to", or else the last word; the value is the first words that are nothing else."""
    words, taken = [token.word for token in line.tokens], roles_taken(capability)
    text, chosen = " ".join(words), set[int]()
    for _, pattern in (option for parameter in capability.parameters for option in parameter.slot.options):
        if match := compiled(pattern).search(text):
            chosen.update(range(text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1))
    rest = [index for index in range(1, len(words)) if index not in chosen]
    has_files = bool(capability.readers & {"files", "file", "folder"})
    roles = [
        Role.WORDING if line.mention_at(i) or i in chosen or word in _HARMLESS else Role.CONDITION
        for i, word in enumerate(words)
    ]

    def run_from(start: int, stop: tuple[str, ...]) -> list[int]:
        run: list[int] = []
        for index in (index for index in rest if index >= start):
            if run and (
                words[index] in stop
                or roles[index] is Role.TARGET
                or (words[run[-1]] == QUOTED and "names" not in capability.readers)
            ):
                break
            run += [index] if run or words[index] not in ("the", "my", "a") else []
        return run

    if Role.TARGET in taken and rest:
        markers = [index for index in rest[:-1] if words[index] in _BEFORE_A_TARGET]
        required = [p for p in capability.parameters if p.required]
        is_last = len(rest) > 1 or (len(required) == 1 and not has_files)
        last = line.mention_at(rest[-1])
        is_last &= not last or (
            last.marker != "in"
            and (last.start == rest[-1] or not has_files)
            and last.kind in ("path", "number", "kind")
        )
        target = run_from(markers[-1] + 1, ("in", "folder")) if markers else rest[-1:] * is_last
        if not has_files and not markers and len(capability.parameters) == 1:
            target = run_from(rest[0], ("folder",))
        for index in target:
            roles[index] = Role.TARGET
    start = next((i for i in rest if words[i] not in _BEFORE_A_VALUE and roles[i] is not Role.TARGET), len(words))
    first = line.mention_at(start)
    optional = not any(
        p.required and p.slot.reader in ("words", "word", "names", "place") for p in capability.parameters
    )
    if Role.VALUE in taken and not (optional and first and words[start] != QUOTED and len(capability.parameters) > 1):
        for index in run_from(start, (*_BEFORE_A_TARGET, "in", "under") if has_files or Role.TARGET in taken else ()):
            mention = line.mention_at(index)
            if index > start and mention and mention.kind == "path" and has_files and "names" not in capability.readers:
                break
            roles[index] = Role.VALUE
    elif has_files or Role.VALUE in taken:
        roles = [Role.VALUE if role is Role.CONDITION else role for role in roles]
    return [[float(role is each) for each in Role] for role in roles]
