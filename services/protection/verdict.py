from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    """What a command's block says of it."""

    state: Literal["can be undone", "can be partly undone", "not protected"]
    what: str
    """What was seen to change, such as "deleted 3 files"."""
    why: str = ""
    change: int | None = None

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.what, self.state))) + f": {self.why}" * bool(self.why)
