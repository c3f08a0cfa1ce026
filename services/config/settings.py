import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Action = Literal[
    "newline", "complete", "search_history", "edit_in_editor", "palette", "pick_block", "find", "expand", "clear",
    "as_command", "terminal", "shell_widget", "help", "page_up", "page_down",
]  # fmt: skip
_KEY = re.compile(r"(?:(?:ctrl|alt|shift)\+)+\S+|f\d\d?|tab|page(?:up|down)|insert")


@dataclass(frozen=True)
class Settings:
    version: Literal[1] = 1
    shell: str | None = None
    """The shell to host, by name or path. The default comes from $SHELL."""
    encoder: str | None = None
    """In place of the download: a folder with an ONNX model, or any sentence-transformers model."""
    spool_mb: int = 256
    """How much output each running dwim keeps on disk. Past it, the oldest goes."""
    commands_only: bool = False
    """Take a line for English only after `?`."""
    editing: Literal["auto", "emacs", "vi"] = "auto"
    theme: Literal["auto", "dark", "light"] = "auto"
    keys: dict[Action, str | list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.spool_mb < 1:
            raise ValueError("spool_mb: it must be at least 1")
        for action, keys in self.keys.items():
            names = [key.lower().replace(" ", "") for key in ([keys] if isinstance(keys, str) else keys)]
            if wrong := next((key for key in names if not _KEY.fullmatch(key)), None):
                raise ValueError(f"keys: `{wrong}` is not a key. Write it like ctrl+r, alt+x or f2")
            self.keys[action] = names


def load_settings(config: Path) -> Settings:
    path = config / "config.yaml"
    if not path.exists():
        return Settings()
    from dwim.services.config.yaml_file import load_yaml

    return load_yaml(path, Settings)
