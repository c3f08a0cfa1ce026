"""What came of a request. It is data, never an exception."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from dwim.services.capability.results import Result, Said, result_data
from dwim.services.failure import Failed, Failure

if TYPE_CHECKING:
    from dwim.services.effects.effect import Plan


_INTERNAL = ("before", "source", "stored")
_OPTIONAL = ("rule", "record", "files")

Answer = Literal["once", "session", "always", "no"]


@dataclass(frozen=True)
class Request:
    """What another principal has asked the user for."""

    number: int
    asker: str
    reason: str
    rules: tuple[str, ...] = ()
    """In words: what "this session" and "always" would allow. With none, it can only be approved once."""
    is_proposal: bool = False
    is_under_review: bool = False
    """Whether this is the user's view of it, and not the asker's."""
    is_delicate: bool = False
    """Whether an agent asks for more than a yes that was given beforehand can cover."""

    @property
    def answers(self) -> tuple[Answer, ...]:
        return ("once", "session", "always", "no") if self.rules else ("once", "no")

    def number_of(self, answer: Answer) -> int:
        """Its place among the options, from 1. Raises if it is not on offer."""
        if answer not in self.answers:
            message = f"Request {self.number} can only be approved once: no narrow rule would settle it."
            raise Failed("bad_argument", message)
        return self.answers.index(answer) + 1


@dataclass(frozen=True)
class Outcome:
    route: str = "intent"
    intent: str | None = None
    understood: str = ""
    result: Result | None = None
    plan: "Plan | None" = None
    approval: str | None = None
    """The id under which the plan waits for an answer."""
    request: Request | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """Of a call that waits for leave, to make it with."""
    change: int | None = None
    """The journal's id for the plan, once it is applied."""
    failure: Failure | None = None
    ms: float = 0
    said: Said | None = None
    """By an agent."""

    @property
    def ok(self) -> bool:
        return self.failure is None

    @property
    def applied(self) -> bool:
        return self.change is not None

    def data(self) -> dict[str, Any]:
        from dwim.services.effects.effect import effect_data

        result = result_data(self.result)
        notes = [self.result.note] if self.result and self.result.note else []
        if self.plan:
            result = {"title": self.plan.title, "change": self.change, "reversible": self.plan.reversible}
            result |= {"diff": self.plan.diff} if self.plan.diff else {}
            result |= asdict(self.plan.trial) if self.plan.trial else {}
            notes += self.plan.notes
        if self.said:
            result = self.said.data() | (result if self.plan else {})
            notes += [self.said.note] * bool(self.said.note)
        effects = [effect_data(effect) for effect in self.plan.effects] if self.plan else []
        return {
            "ok": self.ok,
            "route": self.route,
            "intent": self.intent,
            "understood": self.understood,
            "result": result,
            "notes": notes,
            "effects": [{key: value for key, value in data.items() if key not in _INTERNAL} for data in effects],
            "applied": self.applied,
            "failure": self.failure and {k: v for k, v in asdict(self.failure).items() if v or k not in _OPTIONAL},
            "ms": round(self.ms, 2),
        } | ({"request": asdict(self.request)} if self.request else {})
