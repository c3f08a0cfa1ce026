"""The system's package manager: what it has installed, and how it spells its commands."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import programs

_NAME = re.compile(r"[\w@][\w.+:@/=~-]*(?<!-)")  # to apt, a dash at the end means "remove"
_TABBED = r"(?P<name>[^\t\n]+)\t(?P<version>[^\t\n]*)\t(?P<about>.*)"
_RPM = ("rpm", "-qa", "--queryformat", r"%{NAME}\t%{VERSION}-%{RELEASE}\t%{SUMMARY}\n")
_RPM_OWNER = ("rpm", "-qf", "--queryformat", r"%{NAME}\n")
_SPACED = r"(?P<name>\S+) (?P<version>\S+)"

_PACKAGES = {
    "rg": {"": "ripgrep"},
    "nvim": {"": "neovim"},
    "node": {"": "nodejs", "brew": "node"},
    "postgres": {"": "postgresql"},
    "fd": {"apt": "fd-find", "dnf": "fd-find", "yum": "fd-find"},
    "ag": {"": "the_silver_searcher", "apt": "silversearcher-ag"},
    "go": {"apt": "golang", "dnf": "golang", "yum": "golang"},
    "docker": {"apt": "docker.io", "dnf": "moby-engine"},
    "redis": {"apt": "redis-server"},
    "python": {"": "python3", "pacman": "python", "brew": "python"},
    "pip": {"": "python3-pip", "pacman": "python-pip", "apk": "py3-pip", "brew": "python"},
    "apache": {"": "apache2", "dnf": "httpd", "yum": "httpd", "pacman": "apache", "xbps-install": "apache",
               "brew": "httpd"},
    "dig": {"": "bind-utils", "apt": "dnsutils", "pacman": "bind", "apk": "bind-tools", "brew": "bind"},
}  # fmt: skip


@dataclass(frozen=True)
class Manager:
    program: str
    install: str
    remove: str
    upgrade: tuple[str, ...]
    listing: tuple[str, ...]
    row: str
    """The pattern of one installed package in what `listing` prints."""
    owning: tuple[str, ...] = ()
    """The command that names the package of a file."""
    root: bool = True

    def package(self, name: str) -> str:
        """Its name for a program whose package goes by another."""
        names = _PACKAGES.get(name.lower(), {})
        return names.get(self.program) or names.get("") or (name.lower() if self.program == "apt" else name)

    def line(self, caller: Caller, words: Sequence[str]) -> str:
        return programs.as_root(caller, *words) if self.root else shlex.join(words)


MANAGERS = (
    Manager(
        "apt", "apt install", "apt remove", ("apt update", "apt upgrade"),
        ("dpkg-query", "-W", "-f", r"${db:Status-Status}\t${Package}\t${Version}\t${binary:Summary}\n"),
        rf"installed\t{_TABBED}", ("dpkg-query", "-S"),
    ),
    Manager("dnf", "dnf install", "dnf remove", ("dnf upgrade",), _RPM, _TABBED, _RPM_OWNER),
    Manager("yum", "yum install", "yum remove", ("yum update",), _RPM, _TABBED, _RPM_OWNER),
    Manager("zypper", "zypper install", "zypper remove", ("zypper update",), _RPM, _TABBED, _RPM_OWNER),
    Manager("pacman", "pacman -S", "pacman -Rs", ("pacman -Syu",), ("pacman", "-Q"), _SPACED, ("pacman", "-Qqo")),
    Manager(
        "apk", "apk add", "apk del", ("apk update", "apk upgrade"), ("apk", "list", "--installed"),
        r"(?P<name>\S+)-(?P<version>[^-\s]+-r\d+) ",
    ),
    Manager(
        "xbps-install", "xbps-install -S", "xbps-remove", ("xbps-install -Su",), ("xbps-query", "-l"),
        r"ii (?P<name>\S+)-(?P<version>[^-\s]+) +(?P<about>.*)",
    ),
    Manager(
        "brew", "brew install", "brew uninstall", ("brew update", "brew upgrade"), ("brew", "list", "--versions"),
        _SPACED, root=False,
    ),
)  # fmt: skip


def _present(caller: Caller) -> Manager | None:
    # Both are needed: on macOS, `apt` has been a Java tool.
    usable = (m for m in MANAGERS if programs.installed(caller, m.program) and programs.installed(caller, m.listing[0]))
    return next(usable, None)


def manager(caller: Caller) -> Manager:
    if found := _present(caller):
        return found
    names = ", ".join(known.program for known in MANAGERS)
    raise Failed("missing_program", f"dwim knows {names}, and none is here. Use this system's own.", "unavailable")


def installed(caller: Caller) -> list[dict[str, str]]:
    own = manager(caller)
    rows = re.finditer(f"^{own.row}", programs.output(caller, *own.listing), re.MULTILINE)
    return sorted(({"about": ""} | row.groupdict() for row in rows), key=lambda row: row["name"].lower())


def owner(caller: Caller, path: str) -> str | None:
    own = manager(caller)
    real = str(Path(path).resolve())
    # dpkg still lists some files under /bin, which has become a link to /usr/bin.
    for spelling in dict.fromkeys((path, real, real.removeprefix("/usr"))) if own.owning else ():
        done = programs.run(caller, *own.owning, spelling)
        if done.status == 0 and (found := re.search(r"^(?!diversion |local )[^:,\s]+", done.output, re.MULTILINE)):
            return found[0]
    return None


def providing(caller: Caller, name: str, path: str | None) -> dict[str, str] | None:
    """The package that holds the program at `path`; without one, the package of that name."""
    own = _present(caller)
    if own is None:
        return None
    wanted = owner(caller, path) if path and own.owning else own.package(name)
    return next((row for row in installed(caller) if row["name"] == wanted), None) if wanted else None


def command(caller: Caller, verb: str, names: Sequence[str]) -> str:
    if not names:
        raise Failed("needs_answer", "Which packages?", retryable=True)
    for name in names:
        if not _NAME.fullmatch(name):
            raise Failed("bad_argument", f"{name!r} cannot be a package's name. Check its spelling.")
    own = manager(caller)
    present = {row["name"] for row in installed(caller)} if verb == "remove" else set()
    packages = dict.fromkeys(name if name in present else own.package(name) for name in names)
    return own.line(caller, [*(own.install if verb == "install" else own.remove).split(), *packages])


def upgrade_command(caller: Caller) -> str:
    own = manager(caller)
    return " && ".join(own.line(caller, step.split()) for step in own.upgrade)
