import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

FILE = "config.yaml"
Action = Literal[
    "newline", "complete", "search_history", "edit_in_editor", "palette", "pick_block", "find", "expand", "clear",
    "as_command", "try", "panes", "terminal", "shell_widget", "help", "page_up", "page_down",
]  # fmt: skip
_KEY = re.compile(r"(?:(?:ctrl|alt|shift)\+)+\S+|f\d\d?|tab|page(?:up|down)|insert")


@dataclass(frozen=True)
class Credential:
    """A header that a sandbox's proxy adds on the way out."""

    host: str
    variable: str
    """The name of the key: a variable, or one stored with `dwim keys set`."""
    header: str = "Authorization"
    prefix: str = "Bearer "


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
    """emacs or vi; auto follows your shell."""
    theme: Literal["auto", "dark", "light"] = "auto"
    """dark or light; auto asks the terminal."""
    keys: dict[Action, str | list[str]] = field(default_factory=dict)
    """Actions and their keys, such as {try: f5}. F1 lists them."""
    memory: bool = True
    """Remember commands and requests. Notes are kept either way."""
    voice_model: str = "openai/whisper-base"
    """A Whisper model for /voice: its name on the hub, or its folder."""
    read_aloud: bool = False
    """Have the system's voice read each answer."""
    undo_mb: int = 5000
    """How much the undo store holds, and for how long."""
    undo_days: int = 14
    protect: bool = True
    """Save what a typed command is about to destroy."""
    protect_copy_mb: int = 256
    """How much is copied for one command, and how long that may take."""
    protect_seconds: float = 2
    unprotected_commands: list[str] = field(default_factory=list)
    """What needs no saving, such as [rsync] and [~/scratch]."""
    unprotected_paths: list[str] = field(default_factory=list)
    sandbox: Literal["auto", "bubblewrap", "podman"] = "auto"
    """bubblewrap or podman. An image or a runtime chooses podman."""
    sandbox_image: str | None = None
    sandbox_runtime: str | None = None
    sandbox_memory_mb: int = 4096
    """Where a sandboxed command is stopped."""
    sandbox_disk_mb: int = 4096
    sandbox_processes: int = 512
    sandbox_seconds: int = 600
    hidden_paths: list[str] = field(default_factory=list)
    """Secrets to keep out of sandboxes, beside the usual ones."""
    credentials: dict[str, Credential] = field(default_factory=dict)
    """Keys that a sandbox's proxy adds to requests, so that no sandbox sees them."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) in (int, float) and value <= 0:
                raise ValueError(f"{name}: it must be more than 0")
        for action, keys in self.keys.items():
            names = [key.lower().replace(" ", "") for key in ([keys] if isinstance(keys, str) else keys)]
            if wrong := next((key for key in names if not _KEY.fullmatch(key)), None):
                raise ValueError(f"keys: `{wrong}` is not a key. Write it like ctrl+r, alt+x or f2")
            self.keys[action] = names


def load_settings(config: Path) -> Settings:
    path = config / FILE
    if not path.exists():
        return Settings()
    from dwim.services.config.yaml_file import load_yaml

    return load_yaml(path, Settings)
