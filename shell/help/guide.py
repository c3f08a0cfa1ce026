"""What an agent is told of one command or capability."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Guide:
    name: str
    does: str
    usage: Sequence[str]
    when: Sequence[str]
    returns: Sequence[str]
    costs: Sequence[str]
    mistakes: Sequence[str]
    combines: Sequence[str]
    examples: Sequence[str]

    def text(self) -> str:
        sections = {
            "Usage": self.usage,
            "When to use it": self.when,
            "Returns": self.returns,
            "Costs": self.costs,
            "Common mistakes": self.mistakes,
            "Combines with": self.combines,
            "Examples": self.examples,
        }
        parts = (f"{title}:\n" + "".join(f"  {line}\n" for line in lines) for title, lines in sections.items() if lines)
        return f"{self.name}: {self.does}.\n\n" + "\n".join(parts).rstrip()
