"""Who may do what without asking. The gate enforces these decisions."""

from dataclasses import dataclass
from typing import Literal

from dwim.services.capability.context import USER
from dwim.services.effects.effect import Plan

HOUSEKEEPER = "dwim"
"""The principal of dwim's own chores, such as taking away the sandbox of a merged branch."""


@dataclass(frozen=True)
class Decision:
    verdict: Literal["allow", "ask", "deny"]
    rule: str


def decide(principal: str, plan: Plan | None) -> Decision:
    """Judges a call before it runs (no plan yet), and then the plan that it returns."""
    if plan is None:
        return Decision("allow", "reading")
    if principal == USER and plan.reverses and not plan.reverses.surprising:
        return Decision("allow", "own-undo")
    if principal == HOUSEKEEPER and all(effect.stored and effect.reversible for effect in plan.effects):
        return Decision("allow", "housekeeping")
    return Decision("ask", "changes")


def may_approve(principal: str) -> bool:
    return principal == USER
