"""What a backup's folder holds. Anyone may have changed it, so it is checked before it is read or written."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from dwim.services.config import keys
from dwim.services.config.yaml_file import load_yaml
from dwim.services.failure import Failed
from dwim.services.memory.corrected import Row

VERSION = 1
MANIFEST, CORRECTIONS, CONFIG, MEMORY = PARTS = ("dwim-backup.yaml", "corrections.yaml", "config", "memory")
MOST_FILES, LARGEST_BOOK = 5000, 1 << 30
_FOLDERS, _SUFFIXES = ("agents", "daemons", "plugins", "recipes"), (".yaml", ".yml", ".json", ".py")


@dataclass(frozen=True)
class Manifest:
    version: int = 0
    home: str = ""
    left_out: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CorrectionsFile:
    corrections: list[Row] = field(default_factory=list)


def belongs(name: PurePath) -> bool:
    """Whether a backup takes this path of the config folder, or looks inside it."""
    top = name.parts[0].lower()
    is_keys = top.startswith(PurePath(keys.FILE).stem)
    return top in _FOLDERS or (len(name.parts) == 1 and top.endswith(_SUFFIXES) and not is_keys)


def is_litter(name: str) -> bool:
    return name.startswith(".") or name.endswith("~") or name == "__pycache__"


def manifest_of(folder: Path) -> Manifest:
    import yaml

    path = folder / MANIFEST
    if not _is_plain(path):
        raise Failed("not_a_backup", f"{folder} is not a backup of dwim's: it has no {MANIFEST}. Check the name.")
    with path.open("rb") as file:  # a later version may have keys that this one would call wrong
        try:
            version = yaml.load(file.readline(100), yaml.BaseLoader)["version"]
        except (yaml.YAMLError, TypeError, KeyError):
            version = None
    if version == str(VERSION):
        return load_yaml(path, Manifest)
    if isinstance(version, str) and version.isdecimal() and int(version) > VERSION:
        message = f"{folder} is of version {version}, from a newer dwim. Upgrade dwim to use it."
        raise Failed("newer_format", message, "unavailable")
    raise damaged(path, f"should start with `version: {VERSION}`")


def files_in(folder: Path) -> list[Path]:
    """Those of the backup's own parts. A link could lead anywhere, so it is refused."""
    found, waiting = [], [folder / part for part in PARTS if os.path.lexists(folder / part)]
    while waiting:
        path = waiting.pop()
        if stat.S_ISDIR(path.lstat().st_mode) and path not in (folder / MANIFEST, folder / CORRECTIONS):
            waiting += [inner for inner in path.iterdir() if not is_litter(inner.name)]
        elif _is_plain(path) and path not in (folder / CONFIG, folder / MEMORY):
            found.append(path)
        else:
            raise damaged(path, "is a link or some other thing that dwim never puts there")
        if len(found) + len(waiting) > MOST_FILES:
            raise too_many(folder)
    return sorted(found)


def damaged(path: Path, how: str) -> Failed:
    return Failed("bad_backup", f"The backup is damaged: {path} {how}. Mend that, or check out an earlier commit.")


def too_many(folder: Path) -> Failed:
    return Failed("too_large", f"{folder} has over {MOST_FILES:,} files, more than a backup holds. Move some out.")


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
