"""The tmux that dwim runs in, through libtmux; and the hosts in the user's ssh configuration."""

import glob
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwim.services.config.folders import home_of
from dwim.services.failure import Failed

if TYPE_CHECKING:
    from dwim.services.effects.effect import ClosePane, Run, Send

_SPLITS = {"right": ("-h",), "left": ("-h", "-b"), "below": ("-v",), "above": ("-v", "-b")}
_FIELDS = ("pane_id", "pane_index", "pane_left", "pane_top", "pane_current_command", "pane_current_path")


def whereabouts(env: Mapping[str, str]) -> tuple[str, str]:
    """The server's socket, and this pane."""
    if not (env.get("TMUX") and env.get("TMUX_PANE")):
        message = "Panes need tmux, and this is not inside it. Leave, and start dwim with: dwim attach"
        raise Failed("no_tmux", message, "unavailable", alternatives=("dwim attach",))
    return env["TMUX"].rsplit(",", 2)[0], env["TMUX_PANE"]


def command(socket: str, *arguments: str) -> list[str]:
    from libtmux import Server

    # tmux takes an argument that ends in a semicolon for the end of a command.
    done = Server(socket_path=socket).cmd(*(f"{word[:-1]}\\;" if word.endswith(";") else word for word in arguments))
    if done.stderr:
        raise Failed("tmux_error", f"tmux says: {' '.join(done.stderr)}", "system")
    return done.stdout


def panes(env: Mapping[str, str]) -> list[dict[str, Any]]:
    socket, own = whereabouts(env)
    template = (
        " ".join(f"#{{{field}}}" for field in _FIELDS[:4])
        + " #{?@dwim,dwim,#{pane_current_command}} #{pane_current_path}"
    )
    rows = (line.split(" ", 5) for line in command(socket, "list-panes", "-t", own, "-F", template))
    return [
        {
            "id": id_,
            "pane": int(index),
            "left": int(x),
            "top": int(y),
            "command": name,
            "path": path,
            "this": id_ == own,
        }
        for id_, index, x, y, name, path in rows
    ]


def other_pane(env: Mapping[str, str], which: str) -> dict[str, Any]:
    """`which` is a number, a side, or "other"."""
    every = panes(env)
    own, others = next(pane for pane in every if pane["this"]), [pane for pane in every if not pane["this"]]
    if which.isdigit():
        others = [pane for pane in others if pane["pane"] == int(which)]
    elif which in _SPLITS:
        axis, sign = "left" if which in ("left", "right") else "top", 1 if which in ("right", "below") else -1
        others = [pane for pane in others if (pane[axis] - own[axis]) * sign > 0]
    if not others:
        raise Failed("not_found", 'There is no such pane in this window, besides this one. Try "list the panes".')
    if len(others) > 1:
        choices = tuple(f"pane {pane['pane']} ({pane['command']})" for pane in others)
        raise Failed("needs_answer", f"Which one? Say {' or '.join(choices)}.", retryable=True, alternatives=choices)
    return others[0]


def run(effect: "Run") -> None:
    options = ("-d", "-t", effect.beside, "-c", effect.folder.replace("#", "##"), "-P", "-F", "#{pane_id}")
    (pane,) = command(effect.socket, "split-window", *_SPLITS.get(effect.side, ()), *options)
    if effect.side == "tiled":
        command(effect.socket, "select-layout", "-t", effect.beside, "tiled")
    if effect.command:
        _type(effect.socket, pane, effect.command)


def send(effect: "Send") -> None:
    _type(effect.socket, effect.pane, effect.text)


def close(effect: "ClosePane") -> None:
    command(effect.socket, "kill-pane", "-t", effect.pane)


def _type(socket: str, pane: str, text: str) -> None:
    command(socket, "send-keys", "-t", pane, "-l", "--", text)
    command(socket, "send-keys", "-t", pane, "Enter")


def ssh_hosts(env: Mapping[str, str]) -> list[str]:
    """The aliases in ~/.ssh/config and what it includes. Patterns name no host, so they are left out."""
    folder = home_of(env) / ".ssh"
    hosts, files = [], [folder / "config"]
    for path in files:
        try:
            lines = path.read_text("utf-8-sig", "replace").splitlines()
        except OSError:
            continue
        for line in lines:
            keyword, *values = line.partition("#")[0].replace("=", " ").replace('"', "").split() or [""]
            if keyword.lower() == "host":
                hosts += [value for value in values if not set(value) & set("*?!") and value[0] != "-"]
            elif keyword.lower() == "include":
                patterns = (os.path.join(folder, value.replace("~", str(folder.parent), 1)) for value in values)
                files += [Path(f) for pattern in patterns for f in sorted(glob.glob(pattern)) if Path(f) not in files]
    return list(dict.fromkeys(hosts))
