"""The shape of an agent's file in the config folder's `agents/`."""

import math
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from dwim.services.failure import Failed, failure_from
from dwim.services.models.roster import Work

FOLDER, DEFAULT = "agents", "assistant"


@dataclass(frozen=True)
class Profile:
    advice: ClassVar[dict[str, str]] = {
        "name": "An agent has the name of its file.",
        "kind": "Did you mean `work`?",
        **dict.fromkeys(("system", "system_prompt", "instructions"), "Did you mean `prompt`?"),
    }

    version: Literal[1] = 1
    description: str = ""
    """What it is for. Lines that mean the like go to it."""
    examples: list[str] = field(default_factory=list)
    prompt: str = ""
    tools: list[str] | None = None
    """Names or patterns. With none given, those that suit the task."""
    work: Work = "code"
    model: str = ""
    steps: int = 30
    spend: float = 1
    ignore: list[str] = field(default_factory=list)
    """Where what it writes is left out of the plan."""
    url: str = ""
    """Another agent that speaks A2A, in place of dwim's own loop."""
    key: str = ""
    """The name of the key that it takes as a bearer token."""
    command: str = ""
    """Another program that speaks ACP, in place of dwim's own loop. The rest is for that alone."""
    hosts: list[str] = field(default_factory=list)
    credentials: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    seconds: int = 1800

    @property
    def is_outside(self) -> bool:
        return bool(self.command or self.url)

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(r"https?://[^\s/@]+(?:/\S*)?", self.url, re.IGNORECASE):
            raise ValueError("url: write it like https://agent.example.com, with no password in it")
        if self.url and self.command:
            raise ValueError("url: an agent has either this or a `command`")
        if self.key and not re.fullmatch(r"[A-Z_][A-Z\d_]{0,60}", self.key):
            raise ValueError("key: give its name, such as PEER_TOKEN, and store it with `dwim keys set NAME`")
        for name in ("steps", "seconds", "spend"):
            if not (math.isfinite(value := getattr(self, name)) and value >= (name != "spend")):
                raise ValueError(f"{name}: it must be at least {int(name != 'spend')}")
        try:
            shlex.split(self.command)
        except ValueError:
            raise ValueError("command: a quote is not closed") from None
        if not self.command and (name := next((n for n in ("hosts", "credentials", "env") if getattr(self, n)), "")):
            raise ValueError(f"{name}: it is only for an agent with a `command`")


def load_profiles(config: Path) -> tuple[dict[str, Profile], dict[str, str]]:
    """By name; and what is wrong with each file that was skipped."""
    from dwim.services.config.yaml_file import load_while_unchanged

    profiles, problems = {DEFAULT: Profile(description="Whatever no other covers")}, {}
    for path in sorted((config / FOLDER).glob("[!.]*.[yY]*[mM][lL]")):
        name = re.sub(r"[^\w.-]+", "-", path.stem.lower())[:40]
        try:
            profiles[name] = load_while_unchanged(path, Profile)
        except (Failed, OSError) as error:
            problems[name] = failure_from(error).message
            profiles.pop(name, None)
    return profiles, problems
