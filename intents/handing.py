"""Hands a line that the kernel cannot do to an agent, once there is one that can work."""

import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.intents.route import Option, Route
from dwim.intents.ties import is_a_choice
from dwim.services.failure import Failed

if TYPE_CHECKING:
    from dwim.intents.kernel import Kernel
    from dwim.services.agent.profile import Profile

Agents = Callable[[], "Mapping[str, Profile]"]
A_QUESTION = re.compile(r"(?i)(?:wh\w+|how|is|are|does|do(?! not)|did)\b(?!')|.*\?$")
SUITED = 0.35
"""The likeness between a line and an agent's description, or one of its examples, from which it gets the line."""
_A_SENTENCE, _WORTH_A_QUESTION = 4, 0.65
_BEYOND_THE_KERNEL = ("no_language_model", "not_understood", "too_long")
_ONLY_FORBIDS = re.compile(r"(?i)(?:please )?(?:don'?t|do not|never) (?:(?! but | just )[^,;.])+\W*")
_ASKS_FOR_A_REPAIR = re.compile(
    r"(?i)\S \S+(?:[,;.]| and| so) (?:please )?(?:fix|mend|repair|debug|solve) (?:it|that|this|them)(?: please)?\W*$"
)
_ESCAPE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def handed_on(route: Route, kernel: "Kernel") -> Route:
    """What does not read as an order is still refused, unless it is a question."""
    code = route.problem.code if route.problem else ""
    if route.kind == "agent" and not (_ESCAPE.search(route.text) or _ONLY_FORBIDS.fullmatch(route.text)):
        is_for_an_agent = code in _BEYOND_THE_KERNEL or (code == "not_an_order" and A_QUESTION.match(route.text))
        return (is_for_an_agent and to_an_agent(route.text, kernel)) or route
    if route.kind == "intent" and _ASKS_FOR_A_REPAIR.search(route.text):
        capability = kernel.english.registry[route.intent or ""]
        is_half_of_it = capability.delegates or not capability.careful
        return (is_half_of_it and to_an_agent(route.text, kernel)) or route
    if route.kind == "clarify" and route.options and not route.intent:
        with contextlib.suppress(Failed):  # the question can be answered without it
            if other := to_an_agent(route.text, kernel):
                if _is_a_long_shot(route, kernel) or other.understood != "agent":
                    return other
                option = Option(other.intent or "", f"ask the {other.understood}", other.arguments)
                return replace(route, options=(*route.options, option))
    return route


def _is_a_long_shot(route: Route, kernel: "Kernel") -> bool:
    """A whole sentence that fits no intent well is more often a task than a request to be asked about.

    A reading that changes nothing and has no rival would have been run, had its words been understood.
    """
    has_a_reason = len(route.options) > 1 or kernel.english.registry[route.options[0].intent].careful
    is_worth_asking = is_a_choice(route) and has_a_reason and route.confidence >= _WORTH_A_QUESTION
    return len(route.text.split()) >= _A_SENTENCE and not is_worth_asking


def to_an_agent(text: str, kernel: "Kernel") -> Route | None:
    if not (agents := kernel.agents()):
        return None
    from dwim.services.agent.profile import DEFAULT

    assistant = next((capability for capability in kernel.english.registry if capability.assists), None)
    name = _suited(text, {name: each for name, each in agents.items() if name != DEFAULT}, kernel) or DEFAULT
    if assistant is None or (name not in agents and all(each.command for each in agents.values())):
        return None
    return Route(
        "agent", text, assistant.name, {"task": text, "name": name}, "agent" + f" {name}" * (name != DEFAULT), 0
    )


def _suited(text: str, agents: "Mapping[str, Profile]", kernel: "Kernel") -> str:
    described = [
        (name, about) for name, each in agents.items() for about in (each.description, *each.examples) if about
    ]
    if not (described and kernel.loaded):
        return ""
    from dwim.services.agent.relevance import nearness

    scores = nearness(text, [about for _, about in described], kernel.english.load().encoder, kernel.folders.cache)
    score, (name, _) = max(zip(scores, described, strict=True))
    return name * (score >= SUITED)
