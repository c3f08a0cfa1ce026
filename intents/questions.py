"""The routes that do not run: what dwim says when it must ask, or cannot help."""

from collections.abc import Sequence

from dwim.intents.binding import Reading
from dwim.intents.describe import describe
from dwim.intents.route import Option, Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability
from dwim.services.failure import Failure

_ASK_FOR = {
    "files": ("Which files?", ""),
    "file": ("Which file?", ""),
    "folder": ("Which folder?", ""),
    "destination": ("Where to?", "to "),
    "name": ("What should it be called?", "to "),
    "names": ("What should it be called?", "called "),
    "words": ("What text should I look for?", "for "),
    "port": ("Which port?", "on port "),
}


def example(capability: Capability) -> str:
    return capability.phrases[0].replace("{", "").replace("}", "") if capability.phrases else f"/{capability.name}"


def option(reading: Reading, around: Surroundings, likely: bool = True) -> Option:
    """A half-understood line is never offered as something to run: the option is an example to edit."""
    capability = reading.capability
    if likely:
        doubtful = capability.changes and bool(reading.strange) and not reading.only_the_verb
    else:
        doubtful = capability.changes or bool(reading.strange)
    if reading.missing or reading.conditions or doubtful:
        return Option(capability.name, f'{capability.title}, as in "{example(capability)}"', None, example(capability))
    return Option(capability.name, describe(reading, around), reading.arguments)


def did_you_mean(text: str, readings: Sequence[Reading], around: Surroundings, confidence: float) -> Route:
    options = tuple(option(reading, around) for reading in readings)
    message = f"Did you mean {' or '.join(reading.capability.title for reading in readings)}?"
    if strange := readings[0].strange:
        message = f'I did not understand "{" ".join(strange)}". {message}'
    problem = Failure("needs_answer", "input", message, True, tuple(choice.label for choice in options))
    return Route("clarify", text, confidence=confidence, options=options, problem=problem)


def ask_for_slot(text: str, reading: Reading, confidence: float) -> Route:
    capability = reading.capability
    reader = next(p.slot.reader for p in capability.parameters if p.name == reading.missing[0])
    question, lead = _ASK_FOR.get(reader, (f"Which {reading.missing[0]}?", ""))
    problem = Failure("needs_answer", "input", f"{question} For example: {example(capability)}", True)
    draft = f"{text.rstrip('?.! ')} {lead}"
    return Route("clarify", text, capability.name, reading.arguments, "", confidence, problem=problem, draft=draft)


def for_the_agent(text: str, why: str, nearest: Sequence[Reading], around: Surroundings, confidence: float) -> Route:
    options = tuple(option(reading, around, likely=False) for reading in nearest)
    message = f"{why} That takes a language model, and none is set up."
    problem = Failure("no_language_model", "unavailable", message, False, tuple(o.label for o in options))
    return Route("agent", text, confidence=confidence, options=options, problem=problem)
