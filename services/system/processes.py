"""Processes and the ports that they hold."""

import contextlib
import os
import socket
import time
from typing import Any

import psutil

from dwim.services.failure import Failed

SAMPLE_SECONDS = 0.2
_FIELDS = ["pid", "name", "username", "memory_info", "cmdline", "create_time", "status", "cpu_percent"]
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "bash", "sh", "java")


def processes(sample_cpu: bool = False) -> list[dict[str, Any]]:
    running = list(psutil.process_iter())
    if sample_cpu:
        for process in running:
            with contextlib.suppress(psutil.Error):
                process.cpu_percent()
        time.sleep(SAMPLE_SECONDS)
    rows = []
    for process in running:
        with contextlib.suppress(psutil.Error):
            facts = process.as_dict(_FIELDS)
            if facts["status"] != psutil.STATUS_ZOMBIE:
                rows.append(
                    {
                        "pid": facts["pid"],
                        "name": facts["name"] or "",
                        "user": facts["username"] or "",
                        "cpu": facts["cpu_percent"] or 0.0,
                        "memory": facts["memory_info"].rss if facts["memory_info"] else 0,
                        "command": " ".join(facts["cmdline"] or ()) or facts["name"],
                        "started": facts["create_time"],
                    }
                )
    return rows


def is_called(process: dict[str, Any], name: str) -> bool:
    """By its own name, give or take a version, or by the script that it interprets. Never by an argument."""
    words = process["command"].lower().split()
    names = [process["name"].lower(), *map(os.path.basename, words[:1])]
    if names[0].startswith(_INTERPRETERS):
        names += [os.path.basename(word) for word in words[1:] if not word.startswith("-")][:1]
    wanted = name.lower()
    return any(wanted in (own, own.rstrip("0123456789.:"), os.path.splitext(own)[0]) for own in names)


def lifeline() -> set[int]:
    """dwim itself and all that it runs inside: ending one of them would cut the user off."""
    return {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}


def listeners() -> list[dict[str, Any]]:
    """Listening TCP and bound UDP sockets. Another user's process has no pid unless dwim runs as root."""
    try:
        connections = psutil.net_connections("inet")
    except psutil.AccessDenied as error:
        message = "This system shows sockets only to root. Try: sudo lsof -nP -i"
        raise Failed("permission_denied", message, "system") from error
    rows = {}
    for held in connections:
        datagram = held.type == socket.SOCK_DGRAM
        if held.laddr and (held.status == psutil.CONN_LISTEN or (datagram and not held.raddr)):
            row = {"port": held.laddr.port, "protocol": "udp" if datagram else "tcp", "address": held.laddr.ip}
            rows[(*row.values(), held.pid or 0)] = row | {"pid": held.pid} | _identity(held.pid)
    return [rows[key] for key in sorted(rows)]


def _identity(pid: int | None) -> dict[str, Any]:
    with contextlib.suppress(psutil.Error):
        if pid:
            process = psutil.Process(pid)
            return {"name": process.name(), "user": process.username(), "command": " ".join(process.cmdline())}
    return {"name": "", "user": "", "command": "(another user's; see sudo ss -tulpn)"}
