"""The places that no rule opens to another principal: dwim's own files, secrets, and what runs as the user."""

import contextlib
import os
import re
import sysconfig
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import dwim
from dwim.services.config.folders import Folders, home_of, xdg_folder
from dwim.services.config.settings import Settings
from dwim.services.policy.patterns import is_within
from dwim.services.sandbox import secrets

_STARTING_IN_HOME = """.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bash_completion .bashrc.d .profile
.zshrc .zshenv .zprofile .zlogin .zlogout .oh-my-zsh .cshrc .tcshrc .kshrc .inputrc .tmux.conf .screenrc .gitconfig
.vimrc .vim .emacs .emacs.d .xinitrc .xprofile .xsession .pam_environment .curlrc .wgetrc .gdbinit .cargo/env
.cargo/config.toml .local/lib .local/share/bash-completion .local/share/applications Library/LaunchAgents""".split()
_STARTING_IN_CONFIG = "fish zsh git tmux nvim direnv systemd autostart environment.d python_keyring containers".split()
_STARTING_BY_NAME = re.compile(
    r"/(?:\.git(?:/(?:modules/.*/|worktrees/[^/]+/)?(?:hooks|config|config\.worktree|commondir|gitdir|info/attributes)|$)"
    r"|\.gitmodules|\.githooks|\.husky|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.envrc|\.mcp\.json"
    r"|\.vscode/(?:tasks|settings)\.json)(?:/|$)|^/(?:etc|boot|var/spool/cron|(?:usr/(?:local/)?)?(?:s?bin|lib))/",
    re.IGNORECASE,  # as on macOS
)
_SECRET_BY_NAME = re.compile(
    r"/(?:\.env(?:\.(?!example|sample|template|dist|defaults)[^/]+)?|[^/]+\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|credentials(?:\.json)?|secrets?\.(?:ya?ml|json|toml|env)|\.netrc|\.pgpass"
    r"|[^/]*\.tfstate|\.(?:bash|zsh|python|psql|mysql)_history|fish_history|\.histfile)$",
    re.IGNORECASE,
)
_LIVE_SECRET = re.compile(
    r"/proc/(?:\d+/(?:task/\d+/)?(?:environ|mem|root|cwd|fd/\d*[3-9])|kcore)(?:/|$)"
    r"|/dev/(?:k?mem|tty\w*|pts/\d+|vcs\w*|console|input/.*|(?:[shv]|xv)d[a-z]\d*|nvme\w+|dm-\d+)$"
)
_KEPT_SECONDS = 2
_SEARCHED_ENTRIES = 3000
_NOT_SEARCHED = frozenset({".git", "node_modules", "site-packages", "__pycache__", "target", ".cache"})


@dataclass(frozen=True)
class Places:
    """Each path is there as it is spelt, and with its links resolved."""

    home: str
    own: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()
    starting: frozenset[str] = frozenset()

    def is_own(self, path: str) -> bool:
        return _is_in(path, self.own)

    def is_key(self, path: str) -> bool:
        return _is_in(path, self.keys) or _LIVE_SECRET.match(path) is not None

    def is_starting(self, path: str) -> bool:
        """Whether what is written there will run as the user, unseen."""
        return _is_in(path, self.starting) or _STARTING_BY_NAME.search(path) is not None


def is_secret_by_name(path: str) -> bool:
    """A folder called .env is a virtual environment, and a bundle of certificates is public."""
    is_public = path.startswith(("/etc/ssl/certs/", "/usr/share/")) or path.endswith(("/cacert.pem", "/cert.pem"))
    return _SECRET_BY_NAME.search(path) is not None and not is_public and not os.path.isdir(path)


def first_below(folder: str, places: Iterable[str]) -> str | None:
    return next((place for place in sorted(places) if is_within(place, folder) and os.path.lexists(place)), None)


def search_below(folders: Iterable[str], is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """Files and folders, the shallow ones first, among a bounded number of entries."""
    pending, left = list(dict.fromkeys(folders)), _SEARCHED_ENTRIES
    for folder in pending:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if (left := left - 1) < 0:
                    return
                if is_wanted(entry.path) and not entry.is_symlink():
                    yield entry.path
                elif entry.is_dir(follow_symlinks=False):
                    pending += [entry.path] * (entry.name not in _NOT_SEARCHED and entry.path not in ("/proc", "/sys"))


class Atlas:
    """Resolving a hundred paths costs more than a decision, so they are kept while the folders stay as they are."""

    def __init__(self, folders: Folders, settings: Settings) -> None:
        self._folders, self._settings = folders, settings
        self._watched = str(folders.config.parent), str(folders.config)
        self._kept: tuple[object, float, Places] | None = None

    def places(self, env: Mapping[str, str]) -> Places:
        key = (
            [*map(_modified, (env.get("HOME", "/"), *self._watched))],
            *map(env.get, ("HOME", "PATH", "XDG_CONFIG_HOME", "TMUX")),
        )
        if not (kept := self._kept) or kept[0] != key or kept[1] < time.monotonic():
            kept = self._kept = key, time.monotonic() + _KEPT_SECONDS, self._survey(env)
        return kept[2]

    def _survey(self, env: Mapping[str, str]) -> Places:
        folders, home, config = self._folders, home_of(env), xdg_folder(env, "CONFIG")
        own = [folders.config, *folders.config.glob("*"), folders.state.parent, folders.memory]
        own += [Path(name) for name in (env.get("XDG_RUNTIME_DIR", ""), env.get("TMUX", "").split(",")[0]) if name]
        starting = [
            *(home / name for name in _STARTING_IN_HOME),
            *(config / name for name in _STARTING_IN_CONFIG),
            *(Path(folder) for folder in env.get("PATH", "").split(os.pathsep) if os.path.isabs(folder)),
            *(Path(env[name]) for name in ("BASH_ENV", "ENV", "PYTHONSTARTUP") if env.get(name)),
            *Path(dwim.__file__).parent.iterdir(),
            *(folders.data, folders.cache, folders.hub, Path(sysconfig.get_path("purelib"))),
        ]
        keys = set(secrets.key_paths(env, self._settings)) - {*own, folders.config / "keys.yaml"}
        return Places(os.path.realpath(home), *map(_both_ways, (own, keys, starting)))


def _both_ways(paths: Iterable[Path]) -> frozenset[str]:
    return frozenset(each for path in paths for each in (os.path.normpath(path), os.path.realpath(path)))


def _is_in(path: str, places: frozenset[str]) -> bool:
    while path and path not in places:
        path = path.rpartition("/")[0]
    return bool(path)


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
