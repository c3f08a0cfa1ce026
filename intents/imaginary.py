"""The project in which phrases are read for training and for `dwim eval`, so that every machine agrees."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from dwim.intents.surroundings import BUILTINS, WELL_KNOWN, Surroundings


@dataclass(frozen=True)
class Imaginary(Surroundings):
    cwd: Path = Path("/home/user/project")
    env: Mapping[str, str] = field(default_factory=lambda: {"HOME": "/home/user"})
    now: datetime = datetime(2026, 6, 17, 12)

    def can_run(self, word: str) -> bool:
        return word in BUILTINS or shutil.which(word) is not None

    def names(self, folder: Path) -> Mapping[str, str]:
        return _imaginary_tree().get(folder, {})

    def entry(self, folder: Path, name: str) -> Path | None:
        listed = self.names(folder).get(name.lower())
        return folder / listed if listed else None

    def exists(self, path: Path) -> bool:
        return path in _imaginary_tree() or path.name in self.names(path.parent).values()

    def is_folder(self, path: Path) -> bool:
        return path in _imaginary_tree()

    def below(self, folder: Path) -> Sequence[Path]:
        return [path for path in _imaginary_tree() if folder in path.parents and path.name != ".git"]

    def hosts(self) -> list[str]:
        return ["web1", "web2", "db", "staging"]

    def _well_known(self, name: str) -> Path | None:
        return self.home / name.title() if name in WELL_KNOWN else None


@lru_cache(maxsize=1)
def _imaginary_tree() -> dict[Path, dict[str, str]]:
    project = """README.md notes.txt todo.txt names.txt report.pdf config.yaml settings.json package.json deploy.sh
    data.csv sales.csv photo.jpg backup.zip release.tar.gz app.log server.log Makefile .env .git/ src/main.py
    src/utils.py docs/ logs/ build/ dist/ tests/ assets/ old/"""
    home = (
        "Downloads/ Documents/Taxes/ Documents/Work/ Desktop/ Pictures/ Music/ Videos/ backups/ code/api/ code/website/"
    )
    names = [f"/home/user/project/{name}" for name in project.split()] + [f"/home/user/{name}" for name in home.split()]
    tree: dict[Path, dict[str, str]] = {}
    for name in (*names, "/tmp/", "/etc/", "/var/log/", "/opt/", "/usr/"):
        if name.endswith("/"):
            tree.setdefault(Path(name), {})
        for path in (Path(name), *Path(name).parents[:-1]):
            tree.setdefault(path.parent, {})[path.name.lower()] = path.name
    return tree
