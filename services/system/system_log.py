"""The end of the system's log: systemd's journal, or else the files in /var/log."""

import contextlib
import glob
import json
import os
import re
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import init, programs

FOLDER = Path("/var/log")
TAIL_BYTES = 4 * 2**20
_GENERAL = ("syslog", "messages", "system.log")
_ERROR = re.compile(r"\b(?:err(?:ors?)?|fail(?:ed|ures?)?|fatal|crit(?:ical)?|emerg|panic|segfault)\b", re.IGNORECASE)
_ISO = re.compile(r"\[?(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)\]?\s*")
_SYSLOG = re.compile(r"([A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d)\s*")
_ACCESS = re.compile(r"\[(\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})\]")
_SENDER = re.compile(r"\S+ ([^\s:\[]+)(?:\[\d+\])?: ")


class Query(NamedTuple):
    name: str
    since: float | None
    until: float | None
    most: int
    errors: bool


class Entry(NamedTuple):
    time: float | None
    source: str
    message: str


def read(caller: Caller, query: Query) -> tuple[list[Entry], str]:
    """The latest entries, oldest first, and where they came from."""
    service = init.find(caller, programs.operand(query.name)) if query.name not in ("", "kernel") else None
    # journalctl is often installed where nothing writes a journal.
    journal = programs.installed(caller, "journalctl") and _journal(caller, Query("", None, None, 1, False), None)
    if journal and (entries := _journal(caller, query, service)):
        return entries, "the journal" + ", as far as you may read it" * (os.geteuid() != 0)
    names = {query.name.lower(), *([service.name.lower()] if service else [])} - {""}
    if own := _own_files(names):
        entries = [entry for path in own for entry in _file(caller, path, query, general=False)]
        if len(own) > 1:
            entries.sort(key=lambda entry: entry.time or 0)
        return entries[-query.most :], str(own[0] if len(own) == 1 else os.path.commonpath(own))
    general = next((FOLDER / name for name in _GENERAL if (FOLDER / name).is_file()), None)
    if general and not journal:
        entries = _file(caller, general, query, general=True)
        entries = [e for e in entries if not names or e.source.lower().removesuffix("d") in _stems(names)]
        if entries:
            return entries[-query.most :], str(general)
    narrowed = query.errors or query.since or query.until
    if (journal or general) and (service or narrowed or not names):
        return [], "the journal" if journal else str(general)
    advice = "Try: sudo dmesg" if query.name == "kernel" else f"See what there is with: ls {FOLDER}"
    raise Failed("not_found", f"There is no log of {query.name or 'the system'} that you can read. {advice}")


def _stems(names: set[str]) -> set[str]:
    return {name.removesuffix("d") for name in names}


def _journal(caller: Caller, query: Query, service: init.Service | None) -> list[Entry]:
    options = [f"--{edge}=@{int(time)}" for edge, time in (("since", query.since), ("until", query.until)) if time]
    options += ["--priority=err"] * query.errors
    if service:
        options.append(f"--{'user-' * service.personal}unit={service.name}")
    elif query.name:
        options.append("--dmesg" if query.name == "kernel" else f"--identifier={query.name}")
    # Without --reverse, some releases count --lines from the start of the period.
    fixed = ("--no-pager", "--quiet", "--output=json", "--reverse", f"--lines={query.most}")
    lines = programs.output(caller, "journalctl", *fixed, *options, check=False).split("\n")
    return [_record(json.loads(line)) for line in reversed(lines) if line.startswith("{")]


def _record(fields: dict[str, Any]) -> Entry:
    def text(value: Any) -> str:
        """A field is text, or bytes as numbers, or several of those, or null if it is too long."""
        if not isinstance(value, list):
            return str(value or "")
        binary = all(isinstance(item, int) for item in value)
        return bytes(value).decode(errors="replace") if binary else " ".join(map(text, value))

    source = fields.get("SYSLOG_IDENTIFIER") or fields.get("_COMM")
    return Entry(int(fields["__REALTIME_TIMESTAMP"]) / 1e6, text(source), text(fields.get("MESSAGE")))


def _own_files(names: set[str]) -> list[Path]:
    for name in ("kern", "dmesg") if "kernel" in names else sorted(names):
        stem = glob.escape(os.path.basename(name).strip("."))
        for pattern in (f"{stem}.log", f"{stem}/*.log", f"{stem}/*_log", stem) if stem else ():
            if files := sorted(path for path in FOLDER.glob(pattern) if path.is_file()):
                return files
        if stem and (FOLDER / stem).is_dir() and not os.access(FOLDER / stem, os.R_OK):
            raise Failed(
                "permission_denied", f"You may not read {FOLDER / stem}. Try: sudo ls {FOLDER / stem}", "system"
            )
    return []


def _file(caller: Caller, path: Path, query: Query, general: bool) -> list[Entry]:
    """A line without a time has that of the line before."""
    try:
        with path.open("rb") as file:
            start = file.seek(max(0, path.stat().st_size - TAIL_BYTES))
            lines = file.read(TAIL_BYTES).decode(errors="replace").splitlines()[bool(start) :]
    except PermissionError:
        raise Failed("permission_denied", f"You may not read {path}. Try: sudo tail {path}", "system") from None
    entries, time = [], None
    for line in filter(None, lines):
        caller.pulse()
        own, message = _dated(line, caller.now)
        time = own or time
        sender = _SENDER.match(message) if general else None
        early = query.since and (time is None or time < query.since)
        late = query.until and (time is None or time > query.until)
        if not (early or late or (query.errors and not _ERROR.search(message))):
            entries.append(Entry(time, sender[1], message[sender.end() :]) if sender else Entry(time, "", message))
    return entries


def _dated(line: str, now: datetime) -> tuple[float | None, str]:
    with contextlib.suppress(ValueError):
        if found := _ISO.match(line):
            return datetime.fromisoformat(found[1].replace("/", "-")).timestamp(), line[found.end() :]
        if found := _SYSLOG.match(line):  # it has no year
            when = datetime.strptime(f"{now.year} {found[1]}", "%Y %b %d %H:%M:%S")
            when = when.replace(year=now.year - 1) if (when - now).days > 0 else when
            return when.timestamp(), line[found.end() :]
        if found := _ACCESS.search(line):
            return datetime.strptime(found[1], "%d/%b/%Y:%H:%M:%S %z").timestamp(), line
    return None, line
