"""The terminal and the tmux that dwim itself runs in: titles, the directory, the clipboard, being seen.

These call tmux directly and not through libtmux, whose import every idle copy would then pay for.
"""

import base64
import contextlib
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from dwim.services.capability.view import printable

MAX_COPIED = 1 << 20
_NAMED_BY_DWIM = "#{?@dwim,#{pane_title},"


def _tmux(env: Mapping[str, str], *arguments: str, data: bytes = b"") -> str | None:
    if not env.get("TMUX"):
        return None
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(["tmux", *arguments], env=env, cwd="/", input=data, capture_output=True, timeout=2)
        return None if done.returncode else done.stdout.decode(errors="replace").strip()
    return None


def join_tmux(env: Mapping[str, str]) -> None:
    """tmux names a window after its pane's process, which is always Python; have it use dwim's title instead."""
    pane = env.get("TMUX_PANE", "")
    current = _tmux(env, "display", "-p", "-t", pane, "#{automatic-rename-format}")
    if current is not None:
        wanted = current if current.startswith(_NAMED_BY_DWIM) else f"{_NAMED_BY_DWIM}{current}}}"
        _tmux(
            env, "set", "-p", "-t", pane, "@dwim", "1", ";", "set", "-w", "-t", pane, "automatic-rename-format", wanted
        )


def leave_tmux(env: Mapping[str, str]) -> None:
    _tmux(env, "set", "-pu", "-t", env.get("TMUX_PANE", ""), "@dwim")


def is_hidden(env: Mapping[str, str]) -> bool:
    template = "#{&&:#{session_attached},#{&&:#{window_active},#{pane_active}}}"
    return _tmux(env, "display", "-p", "-t", env.get("TMUX_PANE", ""), template) == "0"


def announce(command: str | None, cwd: Path) -> str:
    """The sequences that tell the terminal what runs here, and where."""
    with contextlib.suppress(OSError):
        os.chdir(cwd)  # only for tmux, which reads a new split's folder from the process; dwim never relies on it
    title = next((os.path.basename(word) for word in (command or "").split() if "=" not in word), "dwim")
    return f"\x1b]2;{printable(title)[:40]}\x07\x1b]7;file://{os.uname().nodename}{quote(os.fsencode(cwd))}\x07"


def clipboard_sequence(text: str) -> str:
    return f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\x07"


def copy_through_tmux(env: Mapping[str, str], text: str) -> str:
    """tmux ignores a program's OSC 52 by default, but sends its own. Returns advice, if the user must act."""
    if not env.get("TMUX"):
        return ""
    sent = _tmux(env, "load-buffer", "-w", "-", data=text.encode(errors="replace")) is not None
    setting = _tmux(env, "show", "-sv", "set-clipboard")
    return (
        ""
        if setting == "on" or (sent and setting != "off")
        else "to reach your clipboard: tmux set -s set-clipboard on"
    )
