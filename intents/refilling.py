"""The earlier request, with another value in one of its slots."""

import functools
import re
from dataclasses import replace
from pathlib import Path

from dwim.intents import questions
from dwim.intents.arguments import paths_in, stated
from dwim.intents.binding import Reading
from dwim.intents.dialogue import Dialogue, Question
from dwim.intents.lexicon import COMMON_WORDS, FUNCTION_WORDS, REQUEST_VERBS, word_set
from dwim.intents.plain import read_answer
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability, Parameter
from dwim.services.files.selector import Selector

_FREE_TEXT = ("words", "word", "name", "names")
_LEADING_TO = {
    "to": ("destination", "name"), "into": ("destination",), "from": ("files", "file", "folder"),
    "in": ("files", "file", "folder", "words"), "on": ("files", "folder"), "with": ("name",),
}  # fmt: skip
_NO_VALUES = (
    COMMON_WORDS | FUNCTION_WORDS | REQUEST_VERBS | word_set("wait thanks typo everywhere wrong nevermind sorry")
)


def refilled(
    parameter: Parameter, words: str, previous: Route, earlier: Capability, around: Surroundings
) -> Reading | None:
    """None unless the slot takes all of the words, and so holds something new."""
    reading = read_answer(earlier, Question(earlier.name, parameter.name, previous.arguments), words, around)
    if reading.arguments == previous.arguments or reading.unexplained or reading.missing:
        return None
    old, new = previous.arguments.get(parameter.name), reading.arguments[parameter.name]
    if not (isinstance(old, Selector) and isinstance(new, Selector)) or old.paths:
        return reading
    if new.paths and not around.is_folder(new.paths[0]):
        return reading
    said = {"where": new.paths} if new.paths else stated(new)  # of a selector, only what is said anew changes
    return replace(reading, arguments=reading.arguments | {parameter.name: replace(old, **said)})


def as_meant(
    words: str, previous: Route, earlier: Capability, around: Surroundings, is_a_request: bool
) -> Route | None:
    """After "no, I meant", the first slot that they fit. Where they are a request too, they are no free text."""
    is_a_folder = around.place(words.split()[-1]) is not None or words.lower().startswith(("to ", "into "))
    named = [p for p in earlier.parameters if _is_said(p, previous) or p.slot.reader in ("files", "folder")]
    for parameter in sorted(named, key=lambda p: (p.slot.reader == "destination") != is_a_folder):
        is_ruled_out = is_a_request and parameter.slot.reader in _FREE_TEXT
        if not is_ruled_out and (reading := refilled(parameter, words, previous, earlier, around)):
            return questions.act_or_ask_which(words, reading, around, 1)
    return None


def plainly_refilled(words: str, previous: Route, earlier: Capability, around: Surroundings) -> Route | None:
    """The line may as well be something new, so the words must plainly be of a slot's sort. Of several, it asks."""
    around, (first, _, rest) = replace(around, dialogue=Dialogue()), words.partition(" ")
    led_to = _LEADING_TO.get(first.lower()) if rest else None
    readings: dict[str, Reading] = {}
    for parameter in earlier.parameters:
        reader = parameter.slot.reader
        is_open = _is_said(parameter, previous) or reader in ("files", "folder", "choice", "flag") or bool(led_to)
        is_a_place_in_words = reader == "words" and f" in {previous.arguments.get(parameter.name)}" in previous.text
        if not is_open or (led_to and (reader not in led_to or (reader == "words" and not is_a_place_in_words))):
            continue
        value, old = rest if led_to and reader in _FREE_TEXT else words, previous.arguments.get(parameter.name)
        if isinstance(old, Selector) and not old.paths and (led_to or (old.kinds and not rest)):
            value = f"all {words}" if not led_to else words if "." in rest else f"files {words}"
        reading = refilled(parameter, value, previous, earlier, around) if reader != "answer" else None
        if reading and _is_plain(parameter, value, reading, previous, around):
            readings[parameter.name] = reading
    sorts = {p.name: p.slot.reader for p in earlier.parameters if p.name in readings}
    chosen = [name for name in readings if sorts[name] in ("choice", "flag")]
    if not rest and around.place(words):  # a bare folder is where they go
        chosen = chosen or [name for name in readings if sorts[name] == "destination"]
    routes = [questions.act_or_ask_which(words, readings[name], around, 1) for name in chosen or readings]
    return functools.reduce(questions.or_else, routes) if routes else None


def _is_said(parameter: Parameter, previous: Route) -> bool:
    return parameter.required or parameter.name in previous.arguments


def _is_plain(parameter: Parameter, words: str, reading: Reading, previous: Route, around: Surroundings) -> bool:
    value, reader = reading.arguments[parameter.name], parameter.slot.reader
    old = previous.arguments.get(parameter.name)
    if reader in _FREE_TEXT:
        is_one_value = re.fullmatch(r"""\S+|(["']).*\1|(?:[A-Z]\w+ ?)+""", words)
        return (
            bool(is_one_value)
            and words not in _NO_VALUES
            and not (reader == "name" and around.entry(around.cwd, words))
        )
    if isinstance(value, Selector):
        was = old if isinstance(old, Selector) else Selector()
        is_a_guess = value.order != was.order or (
            value.names != was.names and not re.search(r"[*.]|named|called", words)
        )
        has_a_place = bool(value.where or value.paths or not was.paths)
        return has_a_place and not is_a_guess and all(_is_there(path, around) for path in paths_in({"": value}))
    if reader == "destination":
        return words.lower().startswith(("to ", "into ")) or (
            around.exists(value) and around.is_folder(value) == (not old or not old.suffix)
        )
    return reader not in ("file", "folder") or _is_there(value, around)


def _is_there(path: Path, around: Surroundings) -> bool:
    """A bare name may be further down."""
    return around.exists(path) or any(around.entry(folder, path.name) for folder in around.below(around.cwd))
