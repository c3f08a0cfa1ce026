"""Which repository a folder is in, and on which branch: read from two small files, with no git started."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple


class Checkout(NamedTuple):
    project: Path
    """The same for all of a repository's worktrees."""
    branch: str


def checkout_of(folder: Path, home: Path) -> Checkout | None:
    """A home that is itself a repository, for its dotfiles, is no project."""
    real = Path(os.path.realpath(folder))
    root = next((each for each in (real, *real.parents) if os.path.exists(each / ".git")), None)
    if root is None or str(root) == os.path.realpath(home):
        return None
    own = root / (_line(root / ".git").removeprefix("gitdir: ") or ".git")
    project = Path(os.path.realpath(own)).parents[2] if own.match(".git/worktrees/*") else root
    head = _line(own / "HEAD")
    branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]
    return Checkout(project, "" if branch == ".invalid" else branch)  # as it is with reftable


def _line(path: Path) -> str:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return os.fsdecode(file.readline(4096).strip())
    return ""
