"""dwim beside other things: a tmux workspace that outlives the connection, and one key in the user's own prompt."""

import os
import shlex
import shutil
import subprocess
import sys

from dwim.services.failure import Failed
from dwim.services.terminal.dialect import Dialect

_POSIX = """
dwim-do() {{
    local visit result
    visit=$(mktemp) || return
    DWIM_VISIT=$visit {dwim} do -- "$1"
    result=$?
    if [ -s "$visit" ]; then cd -- "$(cat "$visit")"; fi
    command rm -f -- "$visit"
    return $result
}}
"""
_HOOKS = {
    "bash": _POSIX
    + r"""__dwim_key() {{ if [[ $READLINE_LINE ]]; then READLINE_LINE="dwim-do ${{READLINE_LINE@Q}}"; fi; }}
for __dwim_keymap in emacs vi-insert; do
    bind -m $__dwim_keymap -x '"\e[9980~": __dwim_key'
    bind -m $__dwim_keymap '"\C-g": "\e[9980~\C-m"'
done
""",
    "zsh": _POSIX
    + """__dwim_key() {{ if [[ $BUFFER ]]; then BUFFER="dwim-do ${{(qq)BUFFER}}"; zle accept-line; fi }}
zle -N __dwim_key
bindkey '^G' __dwim_key
""",
    "fish": """
function dwim-do
    set -l visit (mktemp)
    DWIM_VISIT=$visit {dwim} do -- $argv[1]
    set -l result $status
    test -s $visit; and cd (cat $visit)
    command rm -f -- $visit
    return $result
end;
function __dwim_key
    set -l line (commandline | string collect)
    test -n "$line"; and commandline -r -- "dwim-do "(string escape -- $line); and commandline -f execute
end;
bind \\cg __dwim_key;
bind -M insert \\cg __dwim_key;
""",
}


def _own_command() -> list[str]:
    return [sys.executable, "-P", "-m", "dwim"]


def hook_script(shell: str) -> str:
    return _HOOKS[shell].format(dwim=" ".join(map(Dialect(shell, shell).quote, _own_command()))).lstrip()


def attach(name: str) -> int:
    """Starts the workspace if need be, with dwim in each new pane, and then becomes its client."""
    tmux = shutil.which("tmux")
    if tmux is None:
        raise Failed("missing_program", "dwim attach needs tmux. Install it and try again.", "unavailable")
    if not name.replace("-", "").replace("_", "").isalnum():
        raise Failed("bad_argument", "A workspace's name has only letters, digits, - and _.")
    dwim = f"exec {shlex.join(_own_command())}"
    if subprocess.run([tmux, "has-session", "-t", f"={name}"], capture_output=True).returncode:
        columns, rows = map(str, shutil.get_terminal_size())
        start = [tmux, "new-session", "-d", "-s", name, "-x", columns, "-y", rows, dwim]
        done = subprocess.run([*start, ";", "set", "-t", f"={name}:", "default-command", dwim], capture_output=True)
        if done.returncode:
            raise Failed("tmux_error", f"tmux says: {done.stderr.decode(errors='replace').strip()}", "system")
    os.execv(tmux, [tmux, "switch-client" if os.environ.get("TMUX") else "attach-session", "-t", f"={name}"])
