"""Where a line goes, and with what."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from dwim.intents.dialogue import Question
from dwim.services.failure import Failure

Kind = Literal["shell", "slash", "intent", "clarify", "agent"]


@dataclass(frozen=True)
class Correction:
    """That a line was meant as an intent."""

    text: str
    masked: str
    intent: str
    wording: tuple[str, ...]
    """The stems in it that are mere wording for that intent."""
    meant: str = ""
    """Where the line cannot be read as that intent: the other line that it stands for."""


@dataclass(frozen=True)
class Option:
    """One answer to "Did you mean". With no arguments it cannot run, and `text` goes to the prompt."""

    intent: str
    label: str
    arguments: Mapping[str, Any] | None = None
    text: str = ""
    teaches: Correction | None = None
    about: str = ""


@dataclass(frozen=True)
class Route:
    kind: Kind
    text: str
    """For the shell, the command to run."""
    intent: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    understood: str = ""
    confidence: float = 1.0
    options: tuple[Option, ...] = ()
    problem: Failure | None = None
    """Why the line cannot run as it is: a question, or a failure."""
    question: Question | None = None
    then: str = ""
    """The rest of "X and then Y", to be routed once X is done."""
    teaches: Correction | None = None

    def data(self) -> dict[str, Any]:
        from dwim.intents.arguments import slot_data

        return {
            "route": self.kind,
            "intent": self.intent,
            "slots": {name: slot_data(value) for name, value in self.arguments.items()},
            "understood": self.understood,
            "confidence": round(self.confidence, 3),
            "options": [option.intent for option in self.options],
            "message": self.problem and self.problem.message,
            "then": self.then or None,
        }
