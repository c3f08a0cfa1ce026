"""Who may do what without asking. The gate enforces these decisions."""

from dataclasses import dataclass
from typing import Literal

from dwim.services.capability.context import USER
from dwim.services.effects.effect import Plan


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
    return Decision("ask", "changes")


def may_approve(principal: str) -> bool:
    return principal == USER
