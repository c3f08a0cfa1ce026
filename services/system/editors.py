"""The command that opens a file: in the user's editor, or in the desktop's viewer."""

import os
import shlex
import sys
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.capability.results import Launch
from dwim.services.failure import Failed
from dwim.services.files.kinds import is_kind
from dwim.services.system import programs

_FALLBACKS = ("nano", "vim", "vi")
_VIEWED = ("image", "video", "audio", "presentation", "pdf", "doc", "docx", "odt", "epub", "xls", "xlsx", "ods")
_AT_A_LINE = {
    editor: form
    for form, editors in {
        "+{line} {file}": "vi vim nvim gvim mvim view nano pico emacs emacsclient micro kak joe mg mcedit gedit editor",
        "--goto {file}:{line}": "code code-insiders codium cursor windsurf",
        "{file}:{line}": "subl sublime_text zed zeditor hx helix",
        "--line {line} {file}": "kate mate geany idea pycharm webstorm goland clion rubymine phpstorm",
    }.items()
    for editor in editors.split()
}


def is_editable(caller: Caller, path: Path) -> bool:
    if path.is_dir():
        return False
    if not path.is_file():
        raise Failed("not_a_file", f"{caller.show(path)} is a broken link, a pipe or a device. Name a file.")
    if any(is_kind(path.name, kind) for kind in _VIEWED) and not is_kind(path.name, ".svg"):
        return False
    with path.open("rb") as file:
        start = file.read(8192)
    return b"\0" not in start or start.startswith((b"\xff\xfe", b"\xfe\xff"))


def editing(caller: Caller, path: Path, line: int | None) -> Launch:
    editor = caller.env.get("VISUAL", "").strip() or caller.env.get("EDITOR", "").strip()
    editor = editor or next((name for name in _FALLBACKS if programs.installed(caller, name)), "")
    try:
        names = [Path(word).name.partition(".")[0] for word in shlex.split(editor)]
    except ValueError:
        raise Failed("bad_setting", f"Your editor, {editor}, has an open quote. Mend VISUAL or EDITOR.") from None
    if not names:
        raise Failed("missing_program", "No editor was found. Install nano or vim, or set EDITOR.", "unavailable")
    file, form = _argument(caller, path), next((_AT_A_LINE[name] for name in names if name in _AT_A_LINE), None)
    if line and form:
        return Launch(f"{editor} {form.format(line=line, file=file)}")
    return Launch(f"{editor} {file}", f"I do not know how to send {names[0]} to line {line}" if line else "")


def viewing(caller: Caller, path: Path) -> Launch:
    env, what = caller.env, f"{caller.show(path)} is {'a folder' if path.is_dir() else 'not text'}"
    mac = sys.platform == "darwin"
    if not ("SSH_CONNECTION" not in env if mac else env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")):
        advice = "Go to it, or list it." if path.is_dir() else "Copy it to a machine that has one."
        raise Failed("no_display", f"{what}, and there is no display to show it on. {advice}", "unavailable")
    opener = "open" if mac else "xdg-open"
    if not programs.installed(caller, opener):
        raise Failed("missing_program", f"{what}, and {opener} is missing. Install xdg-utils.", "unavailable")
    return Launch(f"{opener} {_argument(caller, path)}")


def _argument(caller: Caller, path: Path) -> str:
    """Short, and never to be taken for an option, an editor's command or a URL."""
    name = str(path.relative_to(caller.cwd) if path.is_relative_to(caller.cwd) else path)
    return shlex.quote(os.path.join(".", name) if name.startswith(("-", "+", "=")) or ":" in name else name)
