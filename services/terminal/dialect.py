"""What differs from one shell to another: how it is started, and how a command is handed to it."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dwim.services.failure import Failed

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Dialect:
    name: str
    program: str
    accepted: re.Pattern[bytes]
    """What the line editor prints last, once it has taken the command. Before it comes only the echo."""

    def launch(self, channel: Path) -> tuple[list[str], dict[str, str]]:
        return [self.program, "--rcfile", str(_HERE / "hooks.bash"), "-i"], {}

    def submission(self, command: str) -> bytes:
        """As one paste, so that a Tab stays a Tab and a second line is not the first one's input."""
        return b"\x1b[9990~\x1b[200~" + os.fsencode(command.replace("\x1b[201~", "")) + b"\x1b[201~\x1b[9991~"

    def quote(self, text: str) -> str:
        return shlex.quote(text)


def choose_dialect(configured: str | None, env: Mapping[str, str]) -> Dialect:
    wanted = configured or (env["SHELL"] if os.path.basename(env.get("SHELL", "")) == "bash" else "bash")
    program = shutil.which(wanted, path=env.get("PATH"))
    if program is None or os.path.basename(program) != "bash":
        raise Failed("no_shell", f"dwim cannot run the shell {wanted}. Set `shell:` in config.yaml to a bash.")
    return Dialect("bash", program, re.compile(rb"\x1b\[\?2004l\r?"))
