"""Routes a line by its request alone, where what is said around the request cannot bear on it; else as a whole."""

import re
from collections.abc import Callable
from dataclasses import replace

from dwim.intents import questions, slots
from dwim.intents.clauses import Framed, frame, loosely_framed
from dwim.intents.route import Option, Route
from dwim.intents.slots.conditions import CONDITION_KINDS
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability
from dwim.services.capability.registry import Registry
from dwim.services.files.selector import Selector

_ANAPHOR = re.compile(
    r"(?<!\bis )\b(?:(?P<it>it(?!'s| is\b)|them)|there(?! (?:is|are)\b|'s)(?<!is there)(?<!are there)|those|these|any$"
    r"|ones?|that(?! (?:is|are|was|were|have|has|i|say|contain)\w*\b))\b",
    re.IGNORECASE,
)
_WARNING = re.compile(
    r"\b(?:need|keep|want|only|still|some|other|rest|mean|rather|kidding|joking|mind|myself|later|tomorrow|first|not"
    r"|no|never|important|stay|remain|must|should|sure|maybe|when|before|while)|n't",
    re.IGNORECASE,
)
"""In a remark after a change, these may hold part of it back."""
_FILES = frozenset({"files", "file", "folder", "place"})
_TEXTS = frozenset({"words", "word", "name", "names", "command", "address", "person", "written"})
_RANK = {"intent": 0, "clarify": 1}


def route_framed(text: str, around: Surroundings, registry: Registry, route: Callable[[str], Route]) -> Route:
    framed = frame(text)
    if not (framed.before or framed.after):
        whole = replace(route(text), text=text)
        return _without_the_rest(whole, around, registry, route) or whole
    request = _with_antecedent(framed, around)
    alone = replace(route(request or framed.request), text=text)
    if alone.kind != "intent":
        return min(replace(route(text), text=text), alone, key=lambda each: _RANK.get(each.kind, 2) + _is_bare(each))
    capability = registry[alone.intent or ""]
    runs_on = _may_run_on(framed, capability, alone)
    bearing = runs_on or _bearing(framed, capability, alone, bool(request), around)
    refers_back = bool(framed.before and not request and _ANAPHOR.search(framed.request))
    has_a_remark = capability.careful and bool(framed.after) and not framed.is_reason
    if not (bearing or refers_back or has_a_remark):
        return alone
    whole = replace(route(text), text=text)
    others = [o for o in _offered(whole) if (o.intent, o.arguments) != (alone.intent, alone.arguments)]
    if whole.kind == "intent" and not (others and runs_on):
        return whole
    if not (bearing or (others and capability.careful)):
        return alone
    ignored = bearing or framed.after or framed.before
    return questions.between(text, [_ignoring(alone, ignored), *others], alone, ignored)


def _without_the_rest(
    whole: Route, around: Surroundings, registry: Registry, route: Callable[[str], Route]
) -> Route | None:
    """A change that was refused for a few words beside it is offered without them, if they hold no values."""
    is_refused = whole.kind == "agent" and whole.problem and (whole.options or whole.problem.code == "not_an_order")
    framed = loosely_framed(whole.text) if is_refused and not _offered(whole)[:1] else None
    rest = framed.before or framed.after if framed else ""
    if not framed or (alone := route(framed.request)).kind != "intent":
        return None
    chooses_files = "files" in registry[alone.intent or ""].readers
    if chooses_files and (
        framed.after or slots.parse(f"and {rest}", around).mentions or _ANAPHOR.search(framed.request)
    ):
        return None
    return questions.between(whole.text, [_ignoring(alone, rest)], alone, rest)


def _is_bare(route: Route) -> float:
    """A question is worth less if none of its answers can run."""
    return 0.5 * (route.kind != "intent" and all(option.arguments is None for option in route.options))


def _with_antecedent(framed: Framed, around: Surroundings) -> str | None:
    """ "The log is huge, so gzip it" is "gzip the log"."""
    pronoun = next((match for match in _ANAPHOR.finditer(framed.request) if match["it"]), None)
    if not (pronoun and framed.before):
        return None
    line = slots.parse(f"and {framed.before}", around)
    named = [m for m in line.mentions if m.kind in ("path", "kind", "names", "position", "address")]
    if len(named) == 1 and named[0].kind == "path" and not named[0].soft and named[0].value.text not in framed.subject:
        antecedent = line.text[line.tokens[named[0].end - 1].start :].split()[0].rstrip(",") * (
            named[0].value.text.count(" ") == 0 and pronoun[0].lower() == "it"
        )
    else:
        is_named = any(line.typed(m.start, m.end) in framed.subject for m in named)
        is_a_name = not named and framed.subject.isalnum() and not _ANAPHOR.search(framed.subject)
        antecedent = framed.subject if is_named or is_a_name else ""
    return framed.request[: pronoun.start()] + antecedent + framed.request[pronoun.end() :] if antecedent else None


def _may_run_on(framed: Framed, capability: Capability, alone: Route) -> str:
    """What follows a message that has no quotes may be more of the message."""
    texts = (alone.arguments.get(p.name) for p in capability.parameters if p.slot.reader in ("words", "command"))
    is_open = capability.careful and any(isinstance(said, str) and framed.request.endswith(said) for said in texts)
    return framed.after if is_open else ""


def _bearing(framed: Framed, capability: Capability, alone: Route, is_resolved: bool, around: Surroundings) -> str:
    """The aside that may say more about the request, if there is one."""
    if framed.after and not framed.is_reason:
        if capability.careful and _WARNING.search(framed.after):
            return framed.after
        if _has_values_for(framed.after, capability, alone, around):
            return framed.after
    if is_resolved or not framed.before:
        return ""
    if _ANAPHOR.search(framed.request) and _lacks_an_object(capability, alone):
        return framed.before
    return framed.before if _has_values_for(framed.before, capability, alone, around) else ""


def _lacks_an_object(capability: Capability, alone: Route) -> bool:
    """Then a pronoun in the request may stand for something in the aside."""
    slots_ = [(p.slot.reader, alone.arguments.get(p.name)) for p in capability.parameters]
    files = [value for reader, value in slots_ if reader in _FILES]
    texts = [value for reader, value in slots_ if reader in _TEXTS]
    is_unnamed = any(not v or (isinstance(v, Selector) and (v.listed or not (v.paths or v.kinds))) for v in files)
    return is_unnamed or not all(texts)


def _has_values_for(aside: str, capability: Capability, alone: Route, around: Surroundings) -> bool:
    kinds = {m.kind for m in slots.parse(f"and {aside}", around).mentions if m.kind != "type"}
    for parameter in capability.parameters:
        value, reader = alone.arguments.get(parameter.name), parameter.slot.reader
        if reader == "files":
            selector = value or Selector()
            is_settled = selector.paths or (selector.narrows and selector.where and not capability.careful)
            if not is_settled and kinds & CONDITION_KINDS - {"content", "order", "count", "broken"}:
                return True
        elif not value and kinds & {
            "path" if reader in _FILES | {"destination"} else "span" if reader == "line" else reader
        }:
            return True
    return False


def _ignoring(route: Route, ignored: str) -> Option:
    return Option(route.intent or "", f'{route.understood} · ignoring "{ignored}"', route.arguments)


def _offered(route: Route) -> list[Option]:
    if route.kind == "intent":
        return [Option(route.intent or "", route.understood, route.arguments)]
    return [option for option in route.options if option.arguments is not None]
