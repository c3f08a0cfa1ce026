"""Where a line could be either of two requests, the lack of a repository or the user's habits settle it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.intents.route import Option, Route
from dwim.intents.surroundings import Surroundings

if TYPE_CHECKING:
    from dwim.services.capability.registry import Registry

_A_HABIT, _TIMES_AS_OFTEN, _A_TIE = 5, 4, 0.3


def break_tie(route: Route, around: Surroundings, registry: "Registry") -> Route:
    """A habit picks only what reads. A change is still asked about, with the usual one first."""
    pair = route.options[:2]
    is_a_tie = is_a_choice(route) and route.confidence >= _A_TIE and len({option.intent for option in pair}) == 2
    if not is_a_tie or any(option.arguments is None for option in pair):
        return route
    others = [option for option in pair if not option.intent.startswith("git_")]
    if len(others) == 1 and not around.exists(around.project() / ".git"):
        return settled_on(route, others[0], registry[others[0].intent].careful)
    counts = around.usual()
    usual, other = sorted(pair, key=lambda option: -counts.get(option.intent, 0))
    if counts.get(usual.intent, 0) < max(_A_HABIT, _TIMES_AS_OFTEN * counts.get(other.intent, 0)):
        return route
    return settled_on(route, usual, any(registry[option.intent].careful for option in pair), "as you usually mean")


def is_a_choice(route: Route) -> bool:
    """Between intents, each of which has a use for every word."""
    return bool(route.problem and route.problem.message.startswith("Did you mean") and route.kind == "clarify")


def settled_on(route: Route, option: Option, must_ask: bool, why: str = "") -> Route:
    if must_ask:
        return replace(route, options=(option, *(other for other in route.options if other is not option)))
    understood = " · ".join(filter(None, (option.label, why)))
    return Route(
        "intent", route.text, option.intent, option.arguments or {}, understood, route.confidence, then=route.then
    )
