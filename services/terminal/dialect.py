"""What differs between bash, zsh and fish: how each is started, handed a line, and asked about syntax."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dwim.services.failure import Failed
from dwim.services.terminal import syntax

SCRIPTS = Path(__file__).with_name("scripts")
NAMES = ("bash", "zsh", "fish")
# Ctrl+Alt+Shift with F9, F10 and F11, which the hook scripts bind. fish 4 takes only real keys.
LOAD, ACCEPT, HAND_BACK = b"\x1b[20;8~", b"\x1b[21;8~", b"\x1b[23;8~"

_ACCEPTED = {"bash": rb"\x1b\[\?2004l\r?", "zsh": rb"\x1b\[\?2004l[^\n]*\n", "fish": rb"(?!)"}
_OPEN_ENDED = re.compile(rb"unexpected (?:EOF|end of (?:file|string))|end-of-file|Missing end|end of the input", re.I)


@dataclass(frozen=True)
class Dialect:
    name: str
    program: str

    @property
    def accepted(self) -> re.Pattern[bytes]:
        """What the line editor prints last, once it has taken a command. fish's hook prints a mark instead."""
        return re.compile(_ACCEPTED[self.name])

    def launch(self, channel: Path, env: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        if self.name == "bash":
            return [self.program, "--rcfile", str(SCRIPTS / "hooks.bash"), "-i"], {}
        if self.name == "fish":  # its questions to the terminal would come while its echo is being dropped
            return [
                self.program,
                "--features",
                "no-query-term",
                "-i",
                "-C",
                f"source {self.quote(str(SCRIPTS / 'hooks.fish'))}",
            ], {}
        (channel / ".zshenv").symlink_to(SCRIPTS / "zshenv.zsh")
        (channel / ".zshrc").symlink_to(SCRIPTS / "hooks.zsh")
        return [self.program, "-i"], {"ZDOTDIR": str(channel), "DWIM_ZDOTDIR": env.get("ZDOTDIR", "")}

    def load(self, text: str, channel: Path) -> bytes:
        """The keys that put `text` in the line editor as one unit: a Tab stays a Tab, and no line feeds another."""
        if self.name == "bash":
            return LOAD + b"\x1b[200~" + os.fsencode(text.replace("\x1b[201~", "")) + b"\x1b[201~"
        (channel / "line").write_bytes(os.fsencode(text))  # a paste would meet the user's paste filters
        return LOAD

    def quote(self, text: str) -> str:
        if self.name == "fish" and shlex.quote(text) != text:
            return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
        return shlex.quote(text)

    def is_unfinished(self, text: str) -> bool:
        """Whether the shell would ask for another line. Only a line that the quick parser doubts is checked."""
        if (len(text) - len(text.rstrip("\\"))) % 2:
            return True
        opens_block = self.name == "fish" and re.search(r"\b(?:begin|function|switch|for|if|while)\b", text)
        if not opens_block and "<<" not in text and syntax.parses(text):
            return False
        if self.name == "zsh" and re.match(
            r"\s*(?:for \w+ ?\(|if .*\{|repeat |\{ [^{}]*[^;\s] \})", text
        ):  # zsh's short forms
            return False
        checker = self.program if self.name != "zsh" else shutil.which("bash")
        command = [checker or "false", "--no-config" if self.name == "fish" else "--norc", "-n"]
        done = subprocess.run(
            command, input=os.fsencode(text + "\n"), capture_output=True, cwd="/", env={"LC_ALL": "C"}
        )
        return bool(_OPEN_ENDED.search(done.stderr))


def choose_dialect(configured: str | None, env: Mapping[str, str]) -> Dialect:
    """$SHELL may be dwim itself, or a shell that it cannot host; then it is the first of the three that is here."""
    for wanted in [configured] if configured else [env.get("SHELL", ""), *NAMES]:
        name = next((name for name in NAMES if os.path.basename(wanted).startswith(name)), None)
        if name and (program := shutil.which(wanted, path=env.get("PATH"))):
            return Dialect(name, program)
    cause = f"`shell: {configured}` in config.yaml is not" if configured else "There is no"
    raise Failed("no_shell", f"{cause} bash, zsh or fish that dwim can run. Install one, or name it in full.")
