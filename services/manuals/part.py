from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    text: str
    meaning: str
