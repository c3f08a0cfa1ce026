"""What a command was refused. Each is a reason why its real effect could differ from its preview."""

import contextlib
import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import IO, Self

from dwim.services.capability.context import USER, Context
from dwim.services.commands import glance
from dwim.services.commands.reading import read_line
from dwim.services.commands.stakes import stakes_of
from dwim.services.config.folders import in_home
from dwim.services.sandbox import seccomp, secrets
from dwim.services.sandbox.view import View

_FAILED_ATTEMPTS = ("OutNoRoutes", "AttemptFails", "NoPorts")
_SOCKET_CLIENTS = frozenset("docker podman systemctl loginctl tmux screen ssh-add busctl gdbus dbus-send".split())
_ABOUT_PROCESSES = frozenset("kill pkill killall pgrep ps top lsof fuser renice".split())
_SEARCHING = ("find", "xargs", "git")
_BY_COMPLAINT = {
    "socket": (
        rf"{os.strerror(seccomp.SOCKET_REFUSED)}|\.sock(?:et)?\b",
        "It tried a Unix socket, and none can be reached from a sandbox",
    ),
    "network": (
        "network is unreachable|could not resolve|failure in name resolution|no route to host",
        "It tried the network, which it did not have",
    ),
    "read-only": ("read-only file system", "It tried to write to a read-only path"),
    "overlay": (
        "invalid cross-device link|hardlink different from|value too large for defined|device or resource "
        "busy|ownership.*invalid argument",
        "It met something that an overlay cannot do, such as renaming a folder in one step",
    ),
}


class NetworkGauge:
    """The kernel counts what a network namespace could not send, however quietly a program fails."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._counters: list[IO[str]] = []

    def __enter__(self) -> Self:
        with contextlib.suppress(OSError):  # an open one outlasts the processes
            for name in ("snmp", "snmp6"):
                self._counters.append(open(f"/proc/{self._pid}/net/{name}"))
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._counters:
            file.close()

    def was_tried(self) -> bool:
        rows = [line.split() for file in self._counters for line in file]
        tables = [row for row in rows if row[0].endswith(":")]
        counts = [pair for names, values in zip(tables[::2], tables[1::2], strict=True) for pair in zip(names, values)]  # noqa: B905
        counts += [(row[0], row[1]) for row in rows if not row[0].endswith(":")]
        return any(name.endswith(_FAILED_ATTEMPTS) and value != "0" for name, value in counts)


def met(
    context: Context,
    view: View,
    command: str,
    output: str,
    status: int,
    tried_the_network: bool | None,
    refused_hosts: Collection[str] | None,
) -> dict[str, str]:
    """From the kernel's counters, from what the command said, and from what its line names."""
    said, names = output[-100_000:], glance.programs_in(command)
    words = [word for word in re.findall(r"[^\s'\"`;&|<>()=,:]+", command)[:200] if "/" in word or "." in word]
    paths = [Path(os.path.realpath(view.cwd / in_home(word, context.env, view.cwd))) for word in words]
    found = {kind for kind, (pattern, _) in _BY_COMPLAINT.items() if re.search(pattern, said, re.IGNORECASE)}
    if not status and os.strerror(seccomp.SOCKET_REFUSED) not in said:
        found.discard("socket")  # only a listing that has one in it
    found |= {"socket"} if names & _SOCKET_CLIENTS or any(map(_is_socket, paths)) else set()
    found = found - {"network"} if tried_the_network is None else found | ({"network"} if tried_the_network else set())
    walls = {kind: sentence for kind, (_, sentence) in _BY_COMPLAINT.items() if kind in found}
    if outside := [path for path in _targets(context, view, command) if not view.is_writable(path)]:
        walls["read-only"] = f"It tried to change {_some(context, outside)}, which is read-only here"
    elif "read-only" in walls and view.read_only:
        walls["read-only"] += f", such as {_some(context, view.read_only)}"
    if refused_hosts:
        walls["network"] = f"It tried {', '.join(sorted(refused_hosts)[:3])}, which it is not granted"
    if names & _ABOUT_PROCESSES:
        walls["processes"] = "It could see no process but its own"
    if names & glance.BECOMING_ROOT:
        walls["sudo"] = "It could not become another user"
    if status == 127 and (functions := names & context.habits.functions):
        walls["function"] = f"{min(functions)} is a function of your shell, which a sandbox does not have"
    hidden = [context.show(top) for top in view.hidden if any(path.is_relative_to(top) for path in paths)]
    hidden += [f"${name}" for name in secrets.secret_variables(context.env, context.settings) if name in command]
    if hidden:
        walls["secret"] = f"{', '.join(hidden[:3])} is hidden from sandboxes"
    if left := [path for path in view.left_in_scratch() if str(path) in command]:
        walls["tmp"] = f"It wrote {_some(context, left)} to a /tmp of its own, since the real one is read-only here"
    return walls


def _targets(context: Context, view: View, command: str) -> list[Path]:
    """A shell outside the sandbox expands the line for this, so it is done for the user's lines alone."""
    if context.principal != USER or glance.glance(command) != "destroys":
        return []
    with contextlib.suppress(TimeoutError):
        steps = [step for step in read_line(replace(context, cwd=view.cwd), command) if step.program not in _SEARCHING]
        return [path for stake in stakes_of(context, steps).stakes for path in (stake.path, stake.to) if path]
    return []


def _is_socket(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return path.is_socket()
    return False


def _some(context: Context, paths: list[Path]) -> str:
    return context.show(paths[0]) + f" and {len(paths) - 1:,} more" * (len(paths) > 1)
