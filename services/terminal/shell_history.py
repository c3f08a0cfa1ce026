"""Reads the history files of bash, zsh and fish. They are read at each start, and never copied or written."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from dwim.services.config.folders import home_of, xdg_folder

TAIL_BYTES = 2 << 20


def read_all(env: Mapping[str, str]) -> list[str]:
    """Oldest first, the file that was written last at the end. A line with a leading space is left out."""
    home = home_of(env)
    zsh_folder = Path(env.get("ZDOTDIR") or home)
    readers = {home / ".bash_history": bash_lines, xdg_folder(env, "DATA") / "fish/fish_history": fish_lines}
    readers |= {zsh_folder / name: zsh_lines for name in (".zsh_history", ".zhistory", ".histfile")}
    if named := env.get("HISTFILE"):
        readers.setdefault(Path(named), zsh_lines if "zsh" in named + env.get("SHELL", "") else bash_lines)
    files = sorted((path for path in readers if os.path.isfile(path)), key=os.path.getmtime)
    return [line for path in files for line in readers[path](_tail(path)) if line.strip() and line[0] != " "]


def _tail(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if file.seek(0, os.SEEK_END) > TAIL_BYTES:
                file.seek(-TAIL_BYTES, os.SEEK_END)
                file.readline()
            else:
                file.seek(0)
            return file.read().replace(b"\r\n", b"\n").replace(b"\0", b"")
    except OSError:
        return b""


def bash_lines(data: bytes) -> Iterator[str]:
    """With `#epoch` lines, an entry runs up to the next of them; without, each line is one."""
    plain, *stamped = re.split(r"(?m)^#\d{9,}\n", data.decode("utf-8-sig", "surrogateescape"))
    yield from plain.split("\n")
    yield from (entry.rstrip("\n") for entry in stamped)


def zsh_lines(data: bytes) -> Iterator[str]:
    # zsh hides some bytes behind 0x83, with a bit flipped; they must be restored before decoding.
    data = re.sub(rb"\x83(.)", lambda match: bytes([match[1][0] ^ 0x20]), data, flags=re.DOTALL)
    for entry in re.split(r"(?<!\\)\n", data.decode("utf-8-sig", "surrogateescape")):
        yield re.sub(r"^: *\d+:\d+;", "", entry).replace("\\\n", "\n")


def fish_lines(data: bytes) -> Iterator[str]:
    """It only looks like YAML."""
    for command in re.findall(r"(?m)^- cmd: (.*)", data.decode("utf-8-sig", "surrogateescape")):
        yield re.sub(r"\\([\\n])", lambda match: "\n" if match[1] == "n" else "\\", command)
