"""The shape of phrases.yaml."""

from dataclasses import dataclass, field
from typing import Literal

FILE = "phrases.yaml"


@dataclass(frozen=True)
class SayingsFile:
    version: Literal[1] = 1
    phrases: dict[str, str] = field(default_factory=dict)
    """What is said, and the line that it stands for: a command, or a request."""
