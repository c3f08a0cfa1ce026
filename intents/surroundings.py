"""What the kernel may know of the place where a line is typed: its files, folders, variables and commands."""

import contextlib
import itertools
import os
import re
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path

from dwim.intents.dialogue import Dialogue, Focus
from dwim.services.config.folders import home_of, xdg_folder

MAX_LISTED = 20_000
_ENTRIES_SEARCHED, _LEVELS_SEARCHED, _FRESH_SECONDS = 4000, 3, 10
_VENDORED = ("node_modules", "venv", "site-packages", "Library")
WELL_KNOWN = {
    "downloads": "DOWNLOAD", "documents": "DOCUMENTS", "desktop": "DESKTOP", "pictures": "PICTURES",
    "music": "MUSIC", "videos": "VIDEOS",
}  # fmt: skip
_ALSO_CALLED = {"download": "downloads", "photos": "pictures", "movies": "videos", "docs": "documents"}
_SYSTEMS_OWN = {name: Path("/", name) for name in ("tmp", "etc", "var", "opt", "usr")} | {"temp": Path("/tmp")}
BUILTINS = frozenset(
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
    dialogue: Dialogue = field(default_factory=Dialogue)
    visited: Callable[[], Sequence[Path]] = tuple
    """Folders that the shell has been in, the most used first."""
    usual: Callable[[], Mapping[str, int]] = dict
    """How often the user has lately used each intent."""

    @property
    def focus(self) -> Focus:
        return self.dialogue.focus

    @cached_property
    def home(self) -> Path:
        return home_of(self.env)

    @cached_property
    def _program_folders(self) -> list[str]:
        return os.get_exec_path(self.env if "PATH" in self.env else None)

    @cached_property
    def _runnable(self) -> dict[str, bool]:
        """Each line has surroundings of its own, so this never goes stale."""
        return {}

    def can_run(self, word: str) -> bool:
        if word in BUILTINS or word in self.commands:
            return True
        if word not in self._runnable:
            places = [word] if "/" in word else [f"{folder or '.'}/{word}" for folder in self._program_folders]
            found = (os.access(path, os.X_OK) and not os.path.isdir(path) for path in places)
            self._runnable[word] = "\0" not in word and any(found)
        return self._runnable[word]

    def exists(self, path: Path) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)

    def names(self, folder: Path) -> Mapping[str, str]:
        """The folder's entries, by their lower-case names."""
        try:
            return _listing(str(folder), os.stat(folder).st_mtime_ns)
        except (OSError, ValueError):
            return {}

    def entry(self, folder: Path, name: str) -> Path | None:
        """An entry of the folder in any letter case, the exact one first."""
        if "/" not in name and name not in (".", "..", "") and os.path.lexists(f"{folder}/{name}"):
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
        path = Path(os.path.normpath(self.cwd / os.path.expanduser(text.replace("\0", ""))))
        return self._with_its_capitals(path) if slash else path

    def _with_its_capitals(self, path: Path) -> Path:
        """Of the folders in it that exist: "documents/taxes" makes no twin of Taxes."""
        missing = [*itertools.takewhile(lambda each: not self.exists(each), (path, *path.parents))]
        found = missing[-1].parent if missing else path
        for name in (each.name for each in reversed(missing)):
            entry = self.entry(found, name)
            found = entry if entry and self.is_folder(entry) else found / name
        return found

    def place(self, name: str, mine: bool = False) -> Path | None:
        """A folder as people say it. "My" prefers the home to the current folder."""
        lower = name.lower()
        here = self.entry(self.cwd, name)
        above = next((folder for folder in self._upwards if folder.name.lower() == lower), None)
        at_home = self._well_known(lower) or self.entry(self.home, name)
        also = self._well_known(_ALSO_CALLED.get(lower, ""))
        system = _SYSTEMS_OWN.get(lower)
        candidates = (at_home, here, above, also) if mine else (here, above, at_home, also, system)
        found = next((path for path in candidates if path and self.is_folder(path)), None)
        return found or (at_home if lower in WELL_KNOWN else None)

    def folders_called(self, name: str) -> list[Path]:
        """Folders of that name a little way below this one; failing that, the most visited, or those below home."""
        return self._folders(lambda other: other == name.lower())

    def folders_like(self, part: str) -> list[Path]:
        from rapidfuzz.distance import OSA

        words = part.lower().split()
        return (
            self._folders(lambda name: name == part.lower(), by_use=True)
            or self._folders(
                lambda name: all(word in name if len(word) > 2 else name.startswith(word) for word in words),
                by_use=True,
            )
            or self._folders(lambda name: len(part) > 3 and OSA.distance(name, part.lower()) < 2, by_use=True)
        )

    def below(self, folder: Path) -> Sequence[Path]:
        return _folders_below(folder, int(time.monotonic() / _FRESH_SECONDS))

    def _folders(self, fits: Callable[[str], bool], by_use: bool = False) -> list[Path]:
        def among(paths: Sequence[Path]) -> list[Path]:
            return [path for path in paths if fits(path.name.lower()) and self.is_folder(path)]

        if by_use and (used := [path for path in among(self.visited()) if path != self.cwd]):
            return used[:1]
        return among(self.below(self.cwd)) or among(self.visited())[:1] or among(self.below(self.home))

    def hosts(self) -> list[str]:
        from dwim.services.system.tmux import ssh_hosts

        return ssh_hosts(self.env)

    def project(self) -> Path:
        return next((folder for folder in self._upwards if self.exists(folder / ".git")), self.cwd)

    @cached_property
    def _upwards(self) -> tuple[Path, ...]:
        return (self.cwd, *self.cwd.parents)

    def _well_known(self, name: str) -> Path | None:
        if name not in WELL_KNOWN:
            return None
        named = _user_dirs(xdg_folder(self.env, "CONFIG") / "user-dirs.dirs").get(WELL_KNOWN[name], "$HOME")
        if named.rstrip("/") != "$HOME":
            return Path(named.replace("$HOME", str(self.home)))
        return self.entry(self.home, name) or self.home / name.title()


@lru_cache(maxsize=16)
def _listing(folder: str, _modified: int) -> dict[str, str]:
    with os.scandir(folder) as entries:
        return {entry.name.lower(): entry.name for entry in itertools.islice(entries, MAX_LISTED)}


@lru_cache(maxsize=4)
def _folders_below(top: Path, _moment: int) -> list[Path]:
    """The nearest first, and no more than can be listed while a line is typed."""
    found: list[Path] = []
    pending, budget = deque([(top, 1)]), _ENTRIES_SEARCHED
    while pending and budget > 0:
        folder, level = pending.popleft()
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in itertools.islice(entries, _ENTRIES_SEARCHED // 8):
                budget -= 1
                if entry.is_dir(follow_symlinks=False) and entry.name[0] not in "._" and entry.name not in _VENDORED:
                    found.append(Path(entry.path))
                    pending += [(found[-1], level + 1)] * (level < _LEVELS_SEARCHED)
    return sorted(found, key=lambda path: (len(path.parts), path))


@lru_cache(maxsize=4)
def _user_dirs(path: Path) -> dict[str, str]:
    try:
        return dict(re.findall(r'^XDG_(\w+)_DIR="(.*)"', path.read_text(errors="surrogateescape"), re.MULTILINE))
    except OSError:
        return {}
