"""slack.yaml, in the config folder."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dwim.services.config.yaml_file import load_while_unchanged

FILE = "slack.yaml"


@dataclass(frozen=True)
class SlackSettings:
    version: Literal[1] = 1
    users: list[str] = field(default_factory=list)
    """Member ids. Nobody else is heard."""
    channel: str = ""
    """Where requests and notices are posted: a channel's id, or a member's for a direct message."""
    url: str = "https://slack.com/api/"

    def __post_init__(self) -> None:
        self.users[:] = [user.strip().upper() for user in self.users]
        if wrong := next((user for user in self.users if not re.fullmatch(r"[UW][A-Z]*\d[A-Z\d]*", user)), None):
            raise ValueError(f"users: `{wrong}` is not a member id, like U012AB3CD. In a profile: ⋮, Copy member ID")
        if self.channel and not re.fullmatch(r"[CGDUW][A-Z\d]+", self.channel.upper()):
            raise ValueError("channel: give its id, like C012AB3CD, from the foot of the channel's details")
        if not re.match(r"https://|http://(?:127\.0\.0\.1|localhost)[:/]", self.url):
            raise ValueError("url: it must begin with https://")


def load_slack(config: Path) -> SlackSettings:
    return load_while_unchanged(config / FILE, SlackSettings)
