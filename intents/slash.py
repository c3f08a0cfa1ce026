"""`/name words`: a capability by name. Its slots are read as in English, and no model is needed."""

import re
from dataclasses import replace

from rapidfuzz import fuzz

from dwim.intents import questions
from dwim.intents.plain import read_plainly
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
    capability = registry.get(_name(text.split()[0][1:]))
    is_whole = capability and {p.name for p in capability.parameters} & {
        "command",
        "calls",
        "rules",
        "sql",
        "note",
        "what",
    }
    return bool(capability and capability.opens and is_whole)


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
    typed, rest = match[1], match[2] or ""
    capability, (verb, _, after) = registry.get(_name(typed)), rest.partition(" ")
    if capability is None:  # "/sandbox create x", "/sandbox list"
        plurals = (f"{typed}s", f"{typed}es") if rest in ("", "list") else ()
        capability, rest = next(filter(None, map(registry.get, map(_name, (f"{typed}_{verb}", *plurals)))), None), after
        rest = rest if capability else match[2] or ""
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
