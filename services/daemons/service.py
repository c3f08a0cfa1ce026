"""The background process as a systemd user unit or a launchd agent, and what it needs to outlive a logout."""

import contextlib
import os
import plistlib
import pwd
import re
import sys
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.daemons.starting import COMMAND, LABEL, service_file

_CARRIED = re.compile(r"PATH|LANG|TZ|XDG_(?:CONFIG|DATA|STATE|CACHE)_HOME|HF_HOME|HF_HUB_CACHE")
_UNIT = """[Unit]
Description=dwim's daemons

[Service]
ExecStart={command}
{variables}Restart=on-failure
RestartSec=30

[Install]
WantedBy=default.target
"""


def definition(caller: Caller, platform: str = sys.platform) -> bytes:
    env = {name: value for name, value in caller.env.items() if _CARRIED.fullmatch(name)}
    if platform == "darwin":
        agent = {"Label": LABEL, "ProgramArguments": [*COMMAND], "EnvironmentVariables": env, "RunAtLoad": True}
        return plistlib.dumps(agent | {"KeepAlive": {"SuccessfulExit": False}})
    variables = "".join(f"Environment={_quoted(f'{name}={value}')}\n" for name, value in env.items())
    return os.fsencode(_UNIT.format(command=" ".join(map(_quoted, COMMAND)), variables=variables))


def _quoted(word: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("\n", "\\n").replace("%", "%%") + '"'


def after_a_logout(caller: Caller, root: Path = Path("/")) -> str:
    """What would end it at the last logout, and what to do about that. Empty if nothing would."""
    is_installed = service_file(caller).exists()
    if not (root / "run/systemd/system").is_dir():
        return ""
    if not is_installed and _kills_at_logout(root):
        return "This system ends your processes at logout. To go on: dwim daemon install, then loginctl enable-linger"
    if is_installed and not (root / "var/lib/systemd/linger" / pwd.getpwuid(os.getuid()).pw_name).exists():
        return "systemd stops it at your last logout. To go on: loginctl enable-linger"
    return ""


def _kills_at_logout(root: Path) -> bool:
    folders = [root / "usr/lib/systemd", root / "run/systemd", root / "etc/systemd"]
    drop_ins = {path.name: path for folder in folders for path in folder.glob("logind.conf.d/*.conf")}
    said = ["no"]
    for path in (*(folder / "logind.conf" for folder in folders), *(drop_ins[name] for name in sorted(drop_ins))):
        with contextlib.suppress(OSError):
            said += re.findall(r"(?m)^\s*KillUserProcesses\s*=\s*(\w+)", path.read_text(errors="replace"))
    return said[-1].lower() in ("yes", "true", "on", "1")
