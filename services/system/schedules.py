"""Jobs that run by the clock: the user's crontab, the system's, and systemd's timers."""

import re
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Caller
from dwim.services.system import init, programs
from dwim.services.system.devices import fact

ETC = Path("/etc")
_JOB = re.compile(r"\s*(?P<when>@\w+|[\d*~]\S*(?:\s+\S+){4})\s+(?P<rest>.+)")
_RUN_BY_CRON = re.compile(r"[\w-]+")  # it passes over backups and the like


def jobs(caller: Caller) -> list[dict[str, Any]]:
    rows = []
    if programs.installed(caller, "crontab"):
        for own in filter(None, map(_JOB.match, programs.output(caller, "crontab", "-l", check=False).splitlines())):
            rows.append({"when": " ".join(own["when"].split()), "command": own["rest"], "from": "your crontab"})
    for path in (ETC / "crontab", *_files(ETC / "cron.d")):
        for number, line in enumerate(fact(path).splitlines(), 1):
            if job := _JOB.match(line):
                user, *command = job["rest"].split(maxsplit=1)
                row = {"when": " ".join(job["when"].split()), "command": "".join(command), "from": str(path)}
                rows.append(row | {"user": user, "path": str(path), "line": number})
    for period in ("hourly", "daily", "weekly", "monthly"):
        for path in _files(ETC / f"cron.{period}"):
            rows.append({"when": period, "command": path.name, "from": str(path.parent), "path": str(path)})
    return rows + _timers(caller)


def _files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if _RUN_BY_CRON.fullmatch(path.name)]


def _timers(caller: Caller) -> list[dict[str, Any]]:
    rows = []
    for scope in (("--user",), ()) if init.has_systemd(caller) else ():
        said = programs.output(caller, "systemctl", *scope, "list-timers", "--no-legend", "--full", check=False)
        for line in said.splitlines():
            if timer := re.search(r"(\S+\.timer)\s+(\S+)", line):
                due = re.match(r"\s*\w{3} (\d{4}-\d\d-\d\d \d\d:\d\d)", line)
                rows.append({"when": f"next {due[1]}" if due else "not due", "command": timer[2], "from": timer[1]})
    return rows
