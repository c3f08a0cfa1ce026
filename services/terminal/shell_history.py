"""Reads the history files of bash, zsh and fish. They are never written."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from dwim.services.config.folders import home_of, xdg_folder
from dwim.services.terminal import syntax

TAIL_BYTES = 2 << 20
_MOST_LINES = 100


class Past(NamedTuple):
    text: str
    time: float = 0
    seconds: float | None = None


def files(env: Mapping[str, str]) -> list[Path]:
    """The one that was written last at the end."""
    home = home_of(env)
    paths = [home / ".bash_history", xdg_folder(env, "DATA") / "fish/fish_history", Path(env.get("HISTFILE", ""))]
    paths += [Path(env.get("ZDOTDIR") or home) / name for name in (".zsh_history", ".zhistory", ".histfile")]
    return sorted(filter(os.path.isfile, dict.fromkeys(paths)), key=os.path.getmtime)


def read_all(env: Mapping[str, str]) -> list[str]:
    """Oldest first."""
    return [past.text for path in files(env) for past in entries(path)]


def entries(path: Path, most_bytes: int = TAIL_BYTES) -> Iterator[Past]:
    """From the end of the file, whichever shell wrote it. A line with a leading space is left out."""
    data = _tail(path, most_bytes)
    is_zsh = re.search(r"zsh|\.zhistory|\.histfile", path.name) or re.search(rb"(?m)^: \d{9,}:\d+;", data[:4096])
    reader = _fish if re.search(rb"(?m)^- cmd: .*\n  when: ", data) else _zsh if is_zsh else _bash
    return (past for past in reader(data) if past.text.strip() and past.text[0] != " ")


def _tail(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            if file.seek(0, os.SEEK_END) > most_bytes:
                file.seek(-most_bytes, os.SEEK_END)
                file.readline()
            else:
                file.seek(0)
            return file.read().replace(b"\r\n", b"\n").replace(b"\0", b"").removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return b""


def _bash(data: bytes) -> Iterator[Past]:
    """A bash with no HISTTIMEFORMAT adds bare lines after those with an `#epoch`: syntax tells them apart."""
    plain, *stamped = re.split(r"(?m)^#(\d{9,10})\n", data.decode(errors="surrogateescape"))
    yield from map(Past, plain.split("\n"))
    for time, text in zip(stamped[::2], stamped[1::2], strict=True):
        lines = text.rstrip("\n").split("\n")
        ends = range(1, min(len(lines), _MOST_LINES) + 1) if len(lines) > 1 else ()
        end = next(
            (end for end in ends if _is_whole("\n".join(lines[:end]))), len(lines) if len(lines) <= _MOST_LINES else 1
        )
        yield Past("\n".join(lines[:end]), int(time))
        yield from map(Past, lines[end:])


def _is_whole(command: str) -> bool:
    return not command.endswith("\\") and syntax.parses(command + "\n")


def _zsh(data: bytes) -> Iterator[Past]:
    # zsh hides some bytes behind 0x83, with a bit flipped; they must be restored before decoding.
    data = re.sub(rb"\x83(.)", lambda match: bytes([match[1][0] ^ 0x20]), data, flags=re.DOTALL)
    for entry in re.split(r"(?<!\\)\n", data.decode(errors="surrogateescape")):
        text = entry.replace("\\\n", "\n")
        stamp = re.match(r": *(\d{1,10}):(\d{1,10});", text)
        yield Past(text[stamp.end() :], int(stamp[1]), int(stamp[2]) or None) if stamp else Past(text)


def _fish(data: bytes) -> Iterator[Past]:
    """It only looks like YAML."""
    pattern = r"(?m)^- cmd: (.*)(?:\n  when: (\d{1,10}))?"
    for command, time in re.findall(pattern, data.decode(errors="surrogateescape")):
        yield Past(re.sub(r"\\([\\n])", lambda match: "\n" if match[1] == "n" else "\\", command), int(time or 0))
