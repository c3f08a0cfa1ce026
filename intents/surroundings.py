"""What the kernel may know of the place where a line is typed: its files, folders, variables and commands."""

import itertools
import os
import re
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from dwim.services.config.folders import home_of, xdg_folder
from dwim.services.system.tmux import ssh_hosts

MAX_LISTED = 20_000
WELL_KNOWN = {
    "downloads": "DOWNLOAD", "documents": "DOCUMENTS", "desktop": "DESKTOP", "pictures": "PICTURES",
    "music": "MUSIC", "videos": "VIDEOS",
}  # fmt: skip
_ALSO_CALLED = {"download": "downloads", "photos": "pictures", "movies": "videos", "docs": "documents"}
_BUILTINS = frozenset(
    """. : [ [[ alias bg bind break builtin case cd command compgen complete continue declare dirs disown echo
    enable eval exec exit export false fc fg for function getopts hash help history if jobs kill let local logout
    mapfile popd printf pushd pwd read readarray readonly return select set shift shopt source suspend test time
    times trap true type typeset ulimit umask unalias unset until wait while""".split()
)


@dataclass(frozen=True)
class Surroundings:
    cwd: Path
    env: Mapping[str, str]
    now: datetime = field(default_factory=datetime.now)
    commands: Collection[str] = frozenset()
    """The aliases and functions of the user's shell."""
    worked: Collection[str] = frozenset()
    """Whole lines that have succeeded as commands."""

    @property
    def home(self) -> Path:
        return home_of(self.env)

    def can_run(self, word: str) -> bool:
        if word in _BUILTINS or word in self.commands:
            return True
        return "\0" not in word and shutil.which(word, path=self.env.get("PATH")) is not None

    def exists(self, path: Path) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)

    def names(self, folder: Path) -> Mapping[str, str]:
        """The folder's entries, by their lower-case names."""
        try:
            return _listing(folder, folder.stat().st_mtime_ns)
        except (OSError, ValueError):
            return {}

    def entry(self, folder: Path, name: str) -> Path | None:
        """An entry of the folder in any letter case, the exact one first."""
        if "/" not in name and name not in (".", "..", "") and self.exists(folder / name):
            return folder / name
        listed = self.names(folder).get(name.lower())
        return folder / listed if listed else None

    def path(self, text: str) -> Path:
        """A path as the shell would read it, but never a pattern, and only if no file has that very name."""
        if found := self.entry(self.cwd, text):
            return found
        first, slash, rest = text.partition("/")
        if slash and first.lower() in WELL_KNOWN and (folder := self.place(first)):  # Documents/Taxes
            text = f"{folder}/{rest}"
        if text == "~" or text.startswith("~/"):
            text = f"{self.home}{text[1:]}"
        text = re.sub(r"\$\{?(\w+)\}?", lambda match: self.env.get(match[1], match[0]), text)
        return Path(os.path.normpath(self.cwd / os.path.expanduser(text.replace("\0", ""))))

    def place(self, name: str, mine: bool = False) -> Path | None:
        """A folder as people say it. "My" prefers the home to the current folder."""
        lower = name.lower()
        here = self.entry(self.cwd, name)
        above = next((folder for folder in (self.cwd, *self.cwd.parents) if folder.name.lower() == lower), None)
        at_home = self._well_known(lower) or self.entry(self.home, name)
        also = self._well_known(_ALSO_CALLED.get(lower, ""))
        system = Path("/", lower) if lower in ("tmp", "etc", "var", "opt", "usr") else None
        candidates = (at_home, here, above, also) if mine else (here, above, at_home, also, system)
        found = next((path for path in candidates if path and self.is_folder(path)), None)
        return found or (at_home if lower in WELL_KNOWN else None)

    def hosts(self) -> list[str]:
        return ssh_hosts(self.env)

    def project(self) -> Path:
        return next((folder for folder in (self.cwd, *self.cwd.parents) if self.exists(folder / ".git")), self.cwd)

    def _well_known(self, name: str) -> Path | None:
        if name not in WELL_KNOWN:
            return None
        named = _user_dirs(xdg_folder(self.env, "CONFIG") / "user-dirs.dirs").get(WELL_KNOWN[name], "$HOME")
        if named.rstrip("/") != "$HOME":
            return Path(named.replace("$HOME", str(self.home)))
        return self.entry(self.home, name) or self.home / name.title()


@lru_cache(maxsize=16)
def _listing(folder: Path, _modified: int) -> dict[str, str]:
    with os.scandir(folder) as entries:
        return {entry.name.lower(): entry.name for entry in itertools.islice(entries, MAX_LISTED)}


@lru_cache(maxsize=4)
def _user_dirs(path: Path) -> dict[str, str]:
    try:
        return dict(re.findall(r'^XDG_(\w+)_DIR="(.*)"', path.read_text(errors="surrogateescape"), re.MULTILINE))
    except OSError:
        return {}


class Imaginary(Surroundings):
    """Where the catalogue's phrases are read for training, so that every machine builds the same head."""

    def __init__(self) -> None:
        super().__init__(Path("/imaginary/work"), {"HOME": "/imaginary"}, datetime(2025, 6, 18, 12))

    def names(self, folder: Path) -> Mapping[str, str]:
        return {name: name for name in ("src", "lib", "dist", "assets", "vendor")} if folder == self.cwd else {}

    def exists(self, path: Path) -> bool:
        return path.name in self.names(path.parent)

    def is_folder(self, path: Path) -> bool:
        return not path.suffix
