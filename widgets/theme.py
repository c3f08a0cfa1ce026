"""Dark and light. Both use the terminal's own background and palette; light avoids the colours that vanish on white."""

import re
from collections.abc import Mapping

from rich.style import Style

from dwim.widgets.text import ACCENT, WARNING

ASK_BACKGROUND = "\x1b]11;?\x07"
LIGHT = {id(ACCENT): Style(color="blue"), id(WARNING): Style(color="magenta")}
"""By identity, so that a program's own cyan stays cyan."""


def is_light_by(env: Mapping[str, str]) -> bool:
    return env.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")


def is_light_reply(sequence: str) -> bool | None:
    reply = re.match(r"\x1b\]11;rgb:([0-9a-f]{2})\w*/([0-9a-f]{2})\w*/([0-9a-f]{2})", sequence, re.IGNORECASE)
    return sum(int(part, 16) for part in reply.groups()) > 3 * 128 if reply else None
