"""Where a program is, and which version. Only a program known to answer `--version` harmlessly is ever run."""

import os
import re

from dwim.services.capability.context import Caller
from dwim.services.system import programs

_COMMON = """ansible apt aws bash bat bun bundle cargo cc clang cmake conda curl deno docker dotnet dpkg elixir emacs
fd fish fzf g++ gcc gdb gem gh ghc git gpg grep gzip htop jq julia less make mariadb meson mysql nano ninja node npm
nvcc nvim perl php pip pipx podman poetry psql python redis-cli redis-server rg rsync ruby ruff rustc rustup sed
sqlite3 sudo swift systemctl tar uv vim wget xz yarn zsh zstd"""
_FLAGS = dict.fromkeys(_COMMON.split(), "--version") | {
    "java": "-version", "javac": "-version", "ffmpeg": "-version", "go": "version", "openssl": "version",
    "zig": "version", "helm": "version --short", "kubectl": "version --client", "terraform": "version",
    "ssh": "-V", "tmux": "-V", "nginx": "-v", "lua": "-v", "screen": "-v",
}  # fmt: skip
_SPOKEN = {
    "python": "python3", "pip": "pip3", "nodejs": "node", "node.js": "node", "golang": "go", "rust": "rustc",
    "postgres": "psql", "postgresql": "psql", "redis": "redis-server", "neovim": "nvim", "ripgrep": "rg",
    "openssh": "ssh", "sqlite": "sqlite3", "cuda": "nvcc", "fd": "fdfind", "bat": "batcat",
}  # fmt: skip
# Asked for their version, these would otherwise go online, or run what the project in this folder names.
_QUIET = {
    "GOTOOLCHAIN": "local", "COREPACK_ENABLE_NETWORK": "0", "YARN_IGNORE_PATH": "1", "RUSTUP_AUTO_INSTALL": "0",
    "CHECKPOINT_DISABLE": "1",
}  # fmt: skip
_NUMBER = re.compile(r"\d+(?:\.\d+)+\w*")


def on_path(caller: Caller, name: str) -> list[str]:
    """Every program of that name, in the shell's order. A folder that is on PATH twice, by any name, counts once."""
    found: dict[str, str] = {}
    for folder in caller.env.get("PATH", os.defpath).split(os.pathsep):
        path = os.path.normpath(caller.cwd / folder / programs.operand(name))
        if os.path.isfile(path) and os.access(path, os.X_OK):
            found.setdefault(os.path.realpath(os.path.dirname(path)), path)
    return list(found.values())


def resolve(caller: Caller, name: str) -> tuple[str, str] | None:
    """The program that someone means by a name, and its path."""
    if "/" in programs.operand(name):
        path = str(caller.cwd / name)
        return (path, path) if os.path.isfile(path) else None
    for candidate in (name, name.lower(), _SPOKEN.get(name.lower(), name)):
        if located := programs.locate(caller, candidate):
            return candidate, located
    return None


def ask(caller: Caller, name: str) -> str | None:
    """The line in which a well-known program gives its version."""
    numbered = re.fullmatch(r"(python|pip|php|ruby|lua|gcc|g\+\+|clang)-?\d[\d.]*", name)
    flags = _FLAGS.get(numbered[1] if numbered else name)
    if flags is None:
        return None
    done = programs.run(caller, name, *flags.split(), env=_QUIET, merged=True)
    lines = [line.strip() for line in done.output.splitlines() if _NUMBER.search(line)]
    return lines[0] if lines and done.status == 0 else None


def number(line: str) -> str:
    found = _NUMBER.search(line)
    return found[0] if found else ""
