"""Where the kernel is unsure between intents, a small model may pick one. It never fills a slot."""

import math
from typing import TYPE_CHECKING

from dwim.intents.route import Route
from dwim.intents.ties import is_a_choice, settled_on
from dwim.services.agent.staff import Staff
from dwim.services.capability.context import Caller
from dwim.services.events.redact import redact
from dwim.services.failure import Failed

if TYPE_CHECKING:
    from dwim.services.capability.registry import Registry
    from dwim.services.models.chat import Question
    from dwim.services.models.errand import Answer

SURE = 0.8
_SYSTEM = "Say which of the numbered jobs a user of a shell means. Say 0 if it is none of them, or if you are unsure."


def picked(route: Route, registry: "Registry", staff: Staff, caller: Caller) -> Route:
    """As with a habit, only what reads is picked. A change is still asked about, with the model's choice first."""
    if not is_a_choice(route):
        return route
    options = [each for each in route.options if each.arguments is not None and not registry[each.intent].assists]
    jobs = [f"{option.label} ({registry[option.intent].description})" for option in options]
    try:
        if not (options and staff.able() and staff.router.roster().chain("classify")):
            return route
        from dwim.services.models.router import Order

        answer = staff.router.ask(
            caller, Order("classify", question_about(redact(route.text, caller.env), jobs), doubt=_doubt)
        )
    except Failed:
        caller.pulse()
        return route
    if _doubt(answer):
        return route
    chosen = options[answer.data["job"] - 1]
    return settled_on(route, chosen, registry[chosen.intent].careful, f"as {answer.name} read it")


def question_about(text: str, jobs: list[str]) -> "Question":
    from dwim.services.models.chat import Message, Question

    listed = "".join(f"{number}. {job}\n" for number, job in enumerate(jobs, 1))
    properties = {"job": {"type": "integer", "enum": [*range(len(jobs) + 1)]}}
    schema = {"type": "object", "properties": properties, "required": ["job"], "additionalProperties": False}
    return Question(_SYSTEM, [Message("user", f"{listed}\nThe user typed: {text}")], schema=schema, most_tokens=32)


def _doubt(answer: "Answer") -> str:
    odds = sum(logarithm for token, logarithm in answer.reply.odds if any(map(str.isdigit, token)))
    return "it was unsure" * (not answer.data["job"] or math.exp(odds) < SURE)
