"""Processes, and the ports and files that they hold."""

import contextlib
import os
import socket
import sys
import time
from pathlib import Path
from typing import Any

import psutil

from dwim.services.capability.context import Caller
from dwim.services.capability.results import Column
from dwim.services.failure import Failed

SAMPLE_SECONDS = 0.2
_FIELDS = ["pid", "ppid", "uids", "name", "username", "memory_info", "cmdline", "create_time", "status", "cpu_percent"]
COLUMNS = (
    Column("pid", "number"),
    Column("user"),
    Column("cpu", "number", "cpu %"),
    Column("memory", "size"),
    Column("brief", label="command"),
)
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
                        "parent": facts["ppid"],
                        "uid": facts["uids"].real if facts["uids"] else None,
                        "kernel": not facts["cmdline"] and 2 in (facts["pid"], facts["ppid"]),
                        "name": facts["name"] or "",
                        "user": facts["username"] or "",
                        "cpu": facts["cpu_percent"] or 0.0,
                        "memory": facts["memory_info"].rss if facts["memory_info"] else 0,
                        "command": " ".join(facts["cmdline"] or ()) or facts["name"],
                        "brief": _briefly(facts["cmdline"] or [facts["name"] or ""]),
                        "started": facts["create_time"],
                    }
                )
    return rows


def _briefly(words: list[str]) -> str:
    """Without its program's folder, which would push the script's name off the screen."""
    return " ".join(
        [os.path.basename(words[0]) if words[0].startswith("/") and " " not in words[0] else words[0], *words[1:]]
    )


def is_called(process: dict[str, Any], name: str) -> bool:
    """By its own name, give or take a version, or by the script that it interprets. Never by an argument."""
    words = process["command"].lower().split()
    names = [process["name"].lower(), *map(os.path.basename, words[:1])]
    if names[0].startswith(_INTERPRETERS):
        names += [os.path.basename(word) for word in words[1:] if not word.startswith("-")][:1]
    wanted = name.lower()
    return any(wanted in (own, own.rstrip("0123456789.:"), os.path.splitext(own)[0]) for own in names)


def resembles(process: dict[str, Any], name: str) -> bool:
    """For looking, where a part of its name is enough."""
    return is_called(process, name) or name.lower() in process["name"].lower()


def lifeline() -> set[int]:
    """dwim itself and all that it runs inside: ending one of them would cut the user off."""
    return {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}


def listeners() -> list[dict[str, Any]]:
    """Listening TCP and bound UDP sockets. Another user's process has no pid unless dwim runs as root."""
    rows = {}
    for held in _sockets():
        datagram = held.type == socket.SOCK_DGRAM
        if held.laddr and (held.status == psutil.CONN_LISTEN or (datagram and not held.raddr)):
            row = {"port": held.laddr.port, "protocol": "udp" if datagram else "tcp", "address": held.laddr.ip}
            rows[(*row.values(), held.pid or 0)] = row | {"pid": held.pid} | _identity(held.pid)
    return [rows[key] for key in sorted(rows)]


def connections() -> list[dict[str, Any]]:
    rows = [
        {"local": _endpoint(*held.laddr), "remote": _endpoint(*held.raddr), "pid": held.pid} | _identity(held.pid)
        for held in _sockets()
        if held.status == psutil.CONN_ESTABLISHED
    ]
    return sorted(rows, key=lambda row: (not row["name"], row["name"], row["remote"]))


def held_files(caller: Caller, holders: list[dict[str, Any]], target: Path | None) -> tuple[list[dict[str, Any]], int]:
    """What they have open, at or below `target` if there is one; and how many of them could not be looked into."""
    rows, hidden = [], 0
    for holder in holders:
        caller.pulse()
        try:
            uses = _uses(psutil.Process(holder["pid"]), every_way=target is not None)
        except (psutil.AccessDenied, PermissionError):
            hidden += not holder["kernel"]
            continue
        except (psutil.Error, OSError):
            continue
        for path, use in dict.fromkeys(uses):
            if path and (target is None or Path(path).is_relative_to(target)):
                rows.append({"pid": holder["pid"], "name": holder["name"], "use": use, "path": path})
    return rows, hidden


def _uses(process: psutil.Process, every_way: bool) -> list[tuple[str, str]]:
    """A folder that it sits in, or the program that it is, keeps a disk busy too."""
    uses = [(process.cwd(), "folder"), (process.exe(), "program")] if every_way else []
    if sys.platform != "linux":
        return uses + [(file.path, "open") for file in process.open_files()]
    # psutil leaves out devices and deleted files, which are often the ones looked for.
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            path, use = os.readlink(link), "write" if link.lstat().st_mode & 0o200 else "read"
            if path.startswith("/") and (every_way or not path.startswith(("/dev/", "/proc/", "/memfd:"))):
                uses.append((path.removesuffix(" (deleted)"), use + ", deleted" * path.endswith(" (deleted)")))
    return uses


def _sockets() -> list[Any]:
    try:
        return psutil.net_connections("inet")
    except psutil.AccessDenied as error:
        message = "This system shows sockets only to root. Try: sudo lsof -nP -i"
        raise Failed("permission_denied", message, "system") from error


def _endpoint(address: str, port: int) -> str:
    address = address.removeprefix("::ffff:") if "." in address else address
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def _identity(pid: int | None) -> dict[str, Any]:
    with contextlib.suppress(psutil.Error):
        if pid:
            process = psutil.Process(pid)
            return {"name": process.name(), "user": process.username(), "command": " ".join(process.cmdline())}
    return {"name": "", "user": "", "command": "(another user's; see sudo ss -tulpn)"}
