from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Settings:
    version: Literal[1] = 1
    shell: str | None = None
    """The shell to host, by name or path. The default comes from $SHELL."""
    encoder: str | None = None
    """A folder that holds the embedding model, in place of the download."""
    spool_mb: int = 256
    """How much output each running dwim keeps on disk. Past it, the oldest goes."""


def load_settings(config: Path) -> Settings:
    path = config / "config.yaml"
    if not path.exists():
        return Settings()
    from dwim.services.config.yaml_file import load_yaml

    return load_yaml(path, Settings)
