"""`/name words`: a capability by name. Its slots are read as in English, and no model is needed."""

import re
from dataclasses import replace

from rapidfuzz import fuzz

from dwim.intents import questions
from dwim.intents.plain import opened, read_plainly
from dwim.intents.route import Option, Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability
from dwim.services.capability.registry import Registry
from dwim.services.failure import Failure

_SLASH = re.compile(r"/([\w-]*)(?:\s+(.*))?", re.DOTALL)


def is_slash(text: str, registry: Registry, around: Surroundings) -> bool:
    match = _SLASH.fullmatch(text)
    return bool(
        match and (not match[1] or registry.get(_name(match[1])) or not around.exists(around.path(f"/{match[1]}")))
    )


def is_verbatim(text: str, registry: Registry) -> bool:
    """Whether what follows the name is taken as typed. Then it may be long, and have several lines."""
    capability = _called(text[1:], registry)[0]
    is_whole = capability and {p.name for p in capability.parameters} & {
        "command",
        "calls",
        "rules",
        "sql",
        "note",
        "what",
        "task",
        "comment",
        "as_typed",
    }
    return bool(capability and capability.opens and is_whole)


def _called(text: str, registry: Registry) -> tuple[Capability | None, str]:
    """With the rest of the line: "/sandbox create x" is "/sandbox_create x", and "/sandbox list" is "/sandboxes"."""
    typed, rest = [*text.split(None, 1), "", ""][:2]
    verb, _, after = rest.partition(" ")
    own, with_verb = registry.get(_name(typed)), registry.get(_name(f"{typed}_{verb.removeprefix('--')}"))
    takes_the_rest = (
        own and own.parameters and ("sentence" in own.readers or not own.opens or opened(own, f"{own.name} {rest}"))
    )
    if with_verb and not takes_the_rest:
        return with_verb, after
    if rest in ("", "list") and not (own and (own.parameters or not rest)):
        return own or registry.get(_name(f"{typed}s")) or registry.get(_name(f"{typed}es")), ""
    return own, rest


def _name(typed: str) -> str:
    return typed.lower().replace("-", "_")


def complete(typed: str, registry: Registry) -> list[Capability]:
    """The best first: names that start so, contain it, hold its letters in order, or are spelt nearly so."""
    wanted = _name(typed)
    in_order = re.compile(".*?".join(map(re.escape, wanted[:40])))

    def rank(capability: Capability) -> int:
        name = capability.name
        tests = (name == wanted, name.startswith(wanted), wanted in name, in_order.match(name))
        near = fuzz.ratio(wanted, name) >= 70 or (
            len(wanted) > 2 and wanted in (*capability.words, *_firsts(capability))
        )
        return next((place for place, passed in enumerate((*tests, near)) if passed), -1)

    ranked = sorted((rank(capability), capability.name) for capability in registry)
    return [registry[name] for place, name in ranked if place >= 0]


def _firsts(capability: Capability) -> list[str]:
    return [phrase.split()[0] for phrase in capability.phrases]


def route_slash(text: str, registry: Registry, around: Surroundings) -> Route:
    match = _SLASH.fullmatch(text)
    assert match
    typed, (capability, rest) = match[1], _called(text[1:], registry) if match[1] else (None, match[2] or "")
    if capability is None:
        near = complete(typed, registry)[:3]
        options = tuple(Option(c.name, f"/{c.name}", None, f"/{c.name} {rest}") for c in near)
        advice = f"Did you mean {' or '.join(o.label for o in options)}?" if options else "/help lists them all."
        problem = Failure("unknown_capability", "input", f"There is no /{typed}. {advice}")
        return Route("slash", text, options=options, problem=problem, confidence=0)
    reading = read_plainly(capability, rest, around)
    if reading.unexplained:
        message = f'/{capability.name} did not understand "{" ".join(reading.unexplained)}".'
        problem = Failure("not_understood", "input", f"{message} For example: {questions.example(capability)}")
        return Route("slash", text, capability.name, problem=problem)
    route = (
        questions.ask_for_slot(text, reading, 1)
        if reading.missing
        else questions.act_or_ask_which(text, reading, around, 1)
    )
    return replace(route, kind="slash")
