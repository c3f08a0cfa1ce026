"""Where a line could be either of two requests, the user's habits settle it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings

if TYPE_CHECKING:
    from dwim.services.capability.registry import Registry

_A_HABIT, _TIMES_AS_OFTEN, _A_TIE = 5, 4, 0.3


def break_tie(route: Route, around: Surroundings, registry: "Registry") -> Route:
    """A habit picks only what reads. A change is still asked about, with the usual one first."""
    pair, message = route.options[:2], route.problem.message if route.problem else ""
    is_a_tie = message.startswith("Did you mean") and route.confidence >= _A_TIE and len({o.intent for o in pair}) == 2
    if not is_a_tie or any(option.arguments is None for option in pair):
        return route
    counts = around.usual()
    usual, other = sorted(pair, key=lambda option: -counts.get(option.intent, 0))
    if counts.get(usual.intent, 0) < max(_A_HABIT, _TIMES_AS_OFTEN * counts.get(other.intent, 0)):
        return route
    if any(registry[option.intent].careful for option in pair):
        return replace(route, options=(usual, other, *route.options[2:]))
    understood = f"{usual.label} · as you usually mean"
    return Route(
        "intent", route.text, usual.intent, usual.arguments or {}, understood, route.confidence, then=route.then
    )
