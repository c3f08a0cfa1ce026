from collections.abc import Mapping

from dwim.services.config.settings import Action

# Each has a first key that reaches a program under tmux, over SSH, in any terminal.
DEFAULTS: dict[Action, tuple[list[str], str]] = {
    "newline": (["ctrl+j", "alt+enter", "shift+enter"], "a new line in the prompt"),
    "complete": (["tab"], "complete; or take the command that is offered"),
    "as_command": (["f3"], "the shell command for this request, or the last one"),
    "try": (["f4", "alt+p"], "preview this command in a sandbox, or the last one"),
    "panes": (["f2"], "panes: sandboxes, undo, requests, memory, GPU"),
    "search_history": (["ctrl+r"], "search earlier lines"),
    "edit_in_editor": (["alt+e"], "edit the line in $EDITOR (also Ctrl+X Ctrl+E)"),
    "find": (["ctrl+s"], "find text in the output"),
    "pick_block": (["ctrl+g", "ctrl+up", "alt+up"], "pick a block, to copy, fold or run again"),
    "expand": (["ctrl+o"], "show all of a folded answer"),
    "page_up": (["pageup", "shift+pageup"], "scroll back; so does the wheel"),
    "page_down": (["pagedown", "shift+pagedown"], "scroll on"),
    "clear": (["ctrl+l"], "clear the screen"),
    "terminal": (["ctrl+]"], "your shell's own prompt, and back"),
    "shell_widget": (["ctrl+t", "alt+c"], "pressed in your own shell: fzf, atuin"),
    "palette": (["ctrl+space", "alt+x"], "every action, by name"),
    "help": (["f1"], "this help"),
}


class Keymap:
    def __init__(self, rebound: Mapping[Action, str | list[str]]) -> None:
        own = {action: [keys] if isinstance(keys, str) else keys for action, keys in rebound.items()}
        taken = {key for keys in own.values() for key in keys}
        self._keys = {action: [key for key in keys if key not in taken] for action, (keys, _) in DEFAULTS.items()} | own
        self.actions = {key: action for action, keys in self._keys.items() for key in keys}

    def label(self, action: Action) -> str:
        return next(iter(self._keys[action]), "").title().replace("Pageup", "PgUp").replace("Pagedown", "PgDn")

    def rows(self) -> list[tuple[str, str]]:
        return [(self.label(action), about) for action, (_, about) in DEFAULTS.items()]
