"""What a reading becomes: a call, or what dwim says when it must ask or cannot help."""

from collections.abc import Sequence
from dataclasses import replace

from dwim.intents.arguments import with_path
from dwim.intents.binding import Reading
from dwim.intents.describe import describe
from dwim.intents.dialogue import Question
from dwim.intents.route import Option, Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import short_path
from dwim.services.capability.declaration import Capability
from dwim.services.failure import Failure

MOST_OPTIONS, MOST_OFFERED = 9, 4
_ASK_FOR = {
    "files": "Which files?", "file": "Which file?", "folder": "Which folder?", "place": "Which folder?",
    "destination": "Where to?", "name": "What should it be called?", "names": "What should it be called?",
    "words": "What text?", "span": "Which lines?", "address": "Which address?", "mode": "Which permissions?",
    "answer": "There is no earlier answer to use.",
}  # fmt: skip


def example(capability: Capability) -> str:
    return (
        capability.phrases[0].translate(dict.fromkeys(map(ord, "{}<>")))
        if capability.phrases
        else f"/{capability.name}"
    )


def act_or_ask_which(text: str, reading: Reading, around: Surroundings, confidence: float) -> Route:
    capability, arguments = reading.capability, reading.arguments
    for said, choices in reading.doubts.items():
        shown = [short_path(str(path), str(around.cwd), str(around.home)) for path in choices[:MOST_OPTIONS]]
        options = tuple(
            Option(capability.name, label, with_path(arguments, said, path))
            for label, path in zip(shown, choices, strict=False)
        )
        problem = Failure("needs_answer", "input", "Which one?", True, tuple(shown))
        return Route("clarify", text, capability.name, confidence=confidence, options=options, problem=problem)
    return Route("intent", text, capability.name, arguments, describe(reading, around), confidence)


def option(reading: Reading, around: Surroundings, likely: bool = True) -> Option:
    """A half-understood change is never offered as something to run: the option is an example to edit."""
    capability = reading.capability
    doubtful = capability.careful and (reading.conditions or not likely)
    if reading.missing or reading.objection or reading.doubts or doubtful:
        return Option(capability.name, f'{capability.title}, as in "{example(capability)}"', None, example(capability))
    return Option(capability.name, describe(reading, around), reading.arguments)


def did_you_mean(text: str, readings: Sequence[Reading], around: Surroundings, confidence: float) -> Route:
    options = tuple(option(reading, around) for reading in readings)
    message = f"Did you mean {' or '.join(dict.fromkeys(reading.capability.title for reading in readings))}?"
    if unexplained := readings[0].unexplained:
        message = f'I did not understand "{" ".join(unexplained)}". {message}'
    return _asking(text, message, options, confidence)


def between(text: str, options: Sequence[Option], likeliest: Route, ignored: str) -> Route:
    """For a line whose request is clear, and whose other words may or may not belong to it."""
    message = f'I did not understand "{ignored}". Did you mean {(likeliest.intent or "").replace("_", " ")}?'
    return replace(_asking(text, message, _distinct(options), likeliest.confidence / 2), then=likeliest.then)


def or_else(likeliest: Route, other: Route) -> Route:
    """For a line that was read in two ways, of which only the first is sure."""
    options = _distinct([*runnable(likeliest), *runnable(other)])[:MOST_OFFERED]
    titles = dict.fromkeys(option.intent.replace("_", " ") for option in options)
    message = f"Did you mean {' or '.join(titles)}?"
    return replace(_asking(likeliest.text, message, options, likeliest.confidence / 2), then=likeliest.then)


def _asking(text: str, message: str, options: tuple[Option, ...], confidence: float) -> Route:
    problem = Failure("needs_answer", "input", message, True, tuple(option.label for option in options))
    return Route("clarify", text, confidence=confidence, options=options, problem=problem)


def runnable(route: Route) -> list[Option]:
    if route.kind == "intent":
        return [Option(route.intent or "", route.understood, route.arguments)]
    return [option for option in route.options if option.arguments is not None]


def distance(route: Route) -> float:
    """How far it leaves the user from an answer."""
    return {"intent": 0, "clarify": 1}.get(route.kind, 2) + 0.5 * (not runnable(route))


def _distinct(options: Sequence[Option]) -> tuple[Option, ...]:
    return tuple(
        option
        for place, option in enumerate(options)
        if all((option.intent, option.arguments) != (other.intent, other.arguments) for other in options[:place])
    )


def ask_for_slot(text: str, reading: Reading, confidence: float) -> Route:
    capability, name = reading.capability, reading.missing[0]
    slot = next(parameter.slot for parameter in capability.parameters if parameter.name == name)
    problem = Failure(
        "needs_answer",
        "input",
        slot.question or _ASK_FOR.get(slot.reader, f"Which {name}?"),
        True,
        (example(capability),),
    )
    question = Question(capability.name, name, reading.arguments) if slot.reader != "answer" else None
    return Route(
        "clarify",
        text,
        capability.name,
        reading.arguments,
        capability.title,
        confidence,
        problem=problem,
        question=question,
    )


def no_order(text: str, objection: str, confidence: float) -> Route:
    message = f'I did nothing: with "{objection}", that does not read as an order.'
    return Route("agent", text, confidence=confidence, problem=Failure("not_an_order", "input", message))


def for_the_agent(
    text: str, recognised: Reading | None, nearest: Sequence[Reading], around: Surroundings, confidence: float
) -> Route:
    if recognised and recognised.objection:
        return no_order(text, recognised.objection, confidence)
    options = tuple(option(reading, around, likely=False) for reading in nearest)
    quoted = '", "'.join(dict.fromkeys(recognised.unexplained if recognised else ()))
    why = f'I did not understand "{quoted}".' if quoted else "I cannot do that by myself."
    message = f"{why} That takes a language model, and none is set up."
    problem = Failure("no_language_model", "unavailable", message, False, tuple(o.label for o in options))
    return Route("agent", text, confidence=confidence, options=options, problem=problem)
