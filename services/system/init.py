"""System services, through whatever runs them here: systemd, OpenRC, init scripts, Homebrew or launchd."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import programs

SCRIPTS = Path("/etc/init.d")
_NAMESAKES = (
    "ssh sshd openssh", "cron crond cronie", "apache apache2 httpd", "postgres postgresql", "redis redis-server",
    "mysql mysqld mariadb", "mongo mongodb mongod", "docker dockerd", "cups cupsd", "tailscale tailscaled",
    "networkmanager network-manager", "chrony chronyd", "samba smbd smb",
)  # fmt: skip
_LIST = ("--type=service", "--no-legend", "--plain", "--full", "--no-pager")
_STATES = {
    "started": "running", "+": "running", "-": "stopped", "none": "stopped", "dead": "stopped", "?": "unknown",
    "crashed": "failed", "error": "failed",
}  # fmt: skip


class Service(NamedTuple):
    name: str
    manager: str
    personal: bool = False
    """Whether it belongs to the user's own systemd."""

    @property
    def scope(self) -> tuple[str, ...]:
        return ("--user",) * self.personal


def has_systemd(caller: Caller) -> bool:
    """systemctl is often installed where systemd does not run, as in a container."""
    if not programs.installed(caller, "systemctl"):
        return False
    return programs.output(caller, "systemctl", "is-system-running", check=False).strip() not in (
        "",
        "offline",
        "unknown",
    )


def manager(caller: Caller) -> str | None:
    if has_systemd(caller):
        return "systemctl"
    return next((m for m in ("rc-service", "service", "brew", "launchctl") if programs.installed(caller, m)), None)


def known(caller: Caller) -> list[Service]:
    match kind := manager(caller):
        case None:
            return []
        case "systemctl":
            return [
                Service(line.split()[0].removesuffix(".service"), kind, bool(scope))
                for scope in ((), ("--user",))
                for verb in (("list-units", "--all"), ("list-unit-files",))
                for line in programs.output(caller, kind, *scope, *verb, *_LIST, check=False).splitlines()
                if line.strip() and " not-found " not in line and "@.service" not in line
            ]
        case "service" | "rc-service":
            return [Service(path.name, kind) for path in sorted(SCRIPTS.glob("*")) if os.access(path, os.X_OK)]
    return [Service(row["name"], kind) for row in statuses(caller)]


def find(caller: Caller, name: str) -> Service | None:
    """By its name in any letter case, or by what other systems call it."""
    services, wanted = known(caller), name.lower().removesuffix(".service")
    names = [wanted, *next((group.split() for group in _NAMESAKES if wanted in group.split()), ())]
    for candidate in names:
        for service in services:
            own = service.name.lower()
            if candidate == own or (service.manager == "brew" and candidate == own.partition("@")[0]):
                return service
    return None


def statuses(caller: Caller) -> list[dict[str, Any]]:
    match kind := manager(caller):
        case None:
            message = "No service manager runs here, as is usual in a container."
            raise Failed("no_services", message, "unavailable", alternatives=("show running processes",))
        case "systemctl":
            text = programs.output(caller, kind, "list-units", *_LIST)
            pattern = r"^(?P<name>\S+)\.service +\S+ +\S+ +(?P<state>\S+) *(?P<about>.*)"
        case "rc-service":
            text = programs.output(caller, "rc-status", "--servicelist", "--nocolor", check=False)
            pattern = r"^ *(?P<name>\S+) +\[ *(?P<state>\w+)"
        case "service":
            text = programs.output(caller, kind, "--status-all", check=False)
            pattern = r"^ *\[ (?P<state>.) \] +(?P<name>\S+)"
        case "brew":
            text = programs.output(caller, kind, "services", "list")
            pattern = r"^(?!Name )(?P<name>\S+) +(?P<state>\w+)"
        case _:
            jobs = re.findall(r"^(\d+|-)\t(-?\d+)\t(.+)", programs.output(caller, kind, "list"), re.MULTILINE)
            return [
                {"name": label, "state": "running" if pid != "-" else "stopped" if code == "0" else "failed"}
                for pid, code, label in jobs
            ]
    rows = [found.groupdict() for found in re.finditer(pattern, text, re.MULTILINE)]
    return [row | {"state": _STATES.get(row["state"], row["state"])} for row in rows]


def status(caller: Caller, service: Service) -> dict[str, Any]:
    if service.manager == "systemctl":
        asked = ("show", "--property=SubState,UnitFileState,MainPID,Description", "--", f"{service.name}.service")
        facts = dict(re.findall(r"(\w+)=(.*)", programs.output(caller, "systemctl", *service.scope, *asked)))
        state, pid = facts.get("SubState", "?"), int(facts.get("MainPID", 0)) or None
        row = {"name": service.name, "state": _STATES.get(state, state), "pid": pid}
        return row | {"boot": facts.get("UnitFileState"), "about": facts.get("Description")}
    if service.manager == "service":  # the statuses are the Linux Standard Base's
        code = programs.run(caller, "service", programs.operand(service.name), "status").status
        return {"name": service.name, "state": {0: "running", 1: "failed", 3: "stopped"}.get(code, "unknown")}
    unknown = {"name": service.name, "state": "unknown"}
    return next((row for row in statuses(caller) if row["name"] == service.name), unknown)


def services_of(caller: Caller, processes: Sequence[Mapping[str, Any]]) -> dict[int, Service]:
    """Which of the processes are a system service's main one, or its workers."""
    leaders = {}
    for process in processes:
        if process["parent"] == 1 and (process["uid"] == 0 or process["uid"] != os.geteuid()):
            unit = _unit_of(process["pid"])
            if unit and unit != _unit_of(os.getpid()):
                leaders[process["pid"]] = Service(unit, "systemctl")
            elif (named := find(caller, process["name"])) and named.manager != "systemctl":
                leaders[process["pid"]] = named
    return leaders | {row["pid"]: leaders[row["parent"]] for row in processes if row["parent"] in leaders}


def _unit_of(pid: int) -> str | None:
    try:
        groups = Path(f"/proc/{pid}/cgroup").read_text()
    except OSError:
        return None
    found = re.search(r":/system\.slice/(?:[^/\n]+\.slice/)*([^/\n]+)\.service", groups)
    return found[1] if found else None


def command(caller: Caller, service: Service, action: str) -> str:
    name, at_boot = programs.operand(service.name), action in ("enable", "disable")
    match service.manager:
        case "systemctl" if service.personal:
            return shlex.join(["systemctl", "--user", action, name])
        case "systemctl":
            words = ["systemctl", action, name]
        case "rc-service" if at_boot:
            words = ["rc-update", "add" if action == "enable" else "del", name, "default"]
        case "service" if at_boot and programs.installed(caller, "chkconfig"):
            words = ["chkconfig", name, "on" if action == "enable" else "off"]
        case "service" if at_boot:
            words = ["update-rc.d", name, action]
        case "brew":
            verb = {"reload": "restart", "enable": "start", "disable": "stop"}.get(action, action)
            return shlex.join(["brew", "services", verb, name])
        case "launchctl":
            verbs = {"start": "kickstart", "restart": "kickstart -k", "stop": "kill TERM", "reload": "kill HUP"}
            domain = f"gui/{os.geteuid()}" if os.geteuid() else "system"
            return shlex.join(["launchctl", *verbs.get(action, action).split(), f"{domain}/{name}"])
        case _:
            words = [service.manager, name, action]
    return programs.as_root(caller, *words)


def power_command(caller: Caller, action: str) -> str:
    verb = "poweroff" if action == "shutdown" else action
    if has_systemd(caller):
        return programs.as_root(caller, "systemctl", verb)
    if sys.platform == "darwin":
        if action == "suspend":
            return "pmset sleepnow"
        return programs.as_root(caller, "shutdown", "-r" if action == "reboot" else "-h", "now")
    for words in (["zzz"], ["pm-suspend"], ["loginctl", verb]) if action == "suspend" else ([verb],):
        if programs.installed(caller, words[0]):
            return programs.as_root(caller, *words)
    message = f"This system has no command to {verb}. If it is a container, control it from its host."
    raise Failed("missing_program", message, "unavailable")
