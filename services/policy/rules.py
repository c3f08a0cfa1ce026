"""The shape of policy.yaml."""

import math
import re
import shlex
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from dwim.services.events.log import Audit

Verdict = Literal["allow", "ask", "deny"]
STRICTNESS: dict[Verdict, int] = {"allow": 0, "ask": 1, "deny": 2}
CONDITIONS = ("principal", "capability", "command", "path", "host", "within")


@dataclass(frozen=True)
class Rule:
    """It matches an act that meets every condition that is set, and any one value of a condition."""

    advice: ClassVar[dict[str, str]] = {
        verdict: f"Write `decision: {verdict}`." for verdict in STRICTNESS
    } | dict.fromkeys(("action", "effect", "verdict"), "Did you mean `decision`?")

    decision: Verdict
    name: str = ""
    principal: list[str] = field(default_factory=list)
    capability: list[str] = field(default_factory=list)
    command: list[str] = field(default_factory=list)
    exact: bool = False
    path: list[str] = field(default_factory=list)
    access: Literal["read", "edit", "write"] | None = None
    host: list[str] = field(default_factory=list)
    within: list[str] = field(default_factory=list)
    reason: str = ""
    examples: list[str] = field(default_factory=list)
    counterexamples: list[str] = field(default_factory=list)
    line: int = field(default=0, compare=False)

    def __post_init__(self) -> None:
        if not any(getattr(self, condition) for condition in CONDITIONS) and not self.access:
            raise ValueError(f"decision: say what it is about, with one of {', '.join(CONDITIONS)}")
        for condition in CONDITIONS:
            if any(not value.strip() or "\0" in value for value in getattr(self, condition)):
                raise ValueError(f"{condition}: a value is empty")
        for command in self.command:
            try:
                shlex.split(command)
            except ValueError:
                raise ValueError(f"command: a quote is not closed in `{command}`") from None
            if re.search(r"[|;&<>]", re.sub(r"""'[^']*'|"[^"]*"|\\.""", "", command)):
                raise ValueError(f"command: each part of a line is judged by itself, so list the parts of `{command}`")
            if not self.exact and re.search(r"\w, ", re.sub(r"""'[^']*'|"[^"]*\"""", "", command)):
                raise ValueError(f"command: for several commands, write a list: [{command}]")
        for principal in self.principal:
            if principal.lower() in ("agents", "daemons", "all", "everyone", "any"):
                raise ValueError(
                    f"principal: none is called `{principal}`. Write agent, daemon or a name; or leave it out"
                )
        for host in self.host:
            if not re.fullmatch(r"\*|(?:\*\.)?[\w.-]+(?::\d+)?|\[[\w:]+\](?::\d+)?", host):
                raise ValueError(f"host: write `{host}` like example.org, '*.example.com' or host:8443")

    @property
    def label(self) -> str:
        return self.name or (f"policy.yaml, line {self.line}" if self.line else "for a session")


@dataclass(frozen=True)
class Budget:
    """In dollars, for all whom it names together. With no principal, that is everyone."""

    principal: list[str] = field(default_factory=list)
    session: float | None = None
    day: float | None = None
    month: float | None = None
    line: int = 0

    def __post_init__(self) -> None:
        _require_sane(self)


@dataclass(frozen=True)
class Limit:
    """For each principal by itself. With no principal, that is everyone but the user."""

    principal: list[str] = field(default_factory=list)
    seconds: float | None = None
    calls: int | None = None
    calls_per_minute: int | None = None
    line: int = 0

    def __post_init__(self) -> None:
        _require_sane(self)


@dataclass(frozen=True)
class Policy:
    version: Literal[1] = 1
    rules: list[Rule] = field(default_factory=list)
    budgets: list[Budget] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    not_secret: list[str] = field(default_factory=list)
    audit: Audit = field(default_factory=Audit)
    trust_after: int = 5

    def __post_init__(self) -> None:
        _require_sane(self)


def _require_sane(shape: object) -> None:
    for name, value in vars(shape).items():
        if type(value) in (int, float) and not (math.isfinite(value) and 0 <= value <= 1e9):
            raise ValueError(f"{name}: it must be from 0 to a billion")


DEFAULT_BUDGET = Budget(session=2, day=5, month=50)
DEFAULT_LIMIT = Limit(seconds=600, calls=5000, calls_per_minute=600)
"""Each figure holds wherever the file gives none."""
