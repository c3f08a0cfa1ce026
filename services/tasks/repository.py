"""A repository that has tasks: where their branches, worktrees and locks are."""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders, write_whole
from dwim.services.failure import Failed
from dwim.services.system import git

FORMAT, BRANCHES = 1, "dwim/"
_FILE = "repository.json"
_GLANCE_SECONDS = 0.2
# A hook may be a file of the worktree, which the task itself could have written.
_PLAINLY = {"core.hooksPath": os.devnull, "core.fsmonitor": "false", "submodule.recurse": "false"}
_NOBODY = {f"GIT_{who}_{what}": "dwim" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


@dataclass(frozen=True)
class Repository:
    checkout: Path
    """The top of the user's own."""
    git_folder: Path
    folders: Folders

    @property
    def state(self) -> Path:
        return self.folders.state / "tasks" / self._key

    @property
    def worktrees(self) -> Path:
        return self.folders.worktrees / self._key

    @property
    def _key(self) -> str:
        name = self.git_folder.parent.name if self.git_folder.name == ".git" else self.git_folder.name
        digest = hashlib.sha256(os.fsencode(f"{self.folders.state.name} {self.git_folder}")).hexdigest()
        return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII)[:40].lstrip(".") + f"-{digest[:6]}"

    def at(self, caller: Caller) -> Caller:
        """For dwim's own bookkeeping, which runs no hook, and which a stop must not cut short."""
        env = {name: value for name, value in caller.env.items() if name not in git.WHICH_REPOSITORY}
        env |= git.configured(env, _PLAINLY)
        return replace(caller, cwd=self.checkout, env=env, cancel=threading.Event(), deadline=None)

    def as_author(self, caller: Caller) -> Caller:
        """The same, with a name to commit under even if git has been given none."""
        own = self.at(caller)
        is_known = git.read(own, "var", "GIT_COMMITTER_IDENT", check=False)
        return own if is_known else replace(own, env={**own.env, **_NOBODY})

    def branches(self, caller: Caller) -> dict[str, str]:
        """The tip of each that could be a task's, by the task's name."""
        pattern = f"refs/heads/{BRANCHES}*"
        found = git.records(self.at(caller), "for-each-ref", "--format=%(refname:lstrip=3)%00%(objectname)", pattern)
        return {fields[0]: fields[1] for fields in found}

    def entry_of(self, name: str) -> Path | None:
        """Git's own folder for a worktree. The worktree's `.git` file is not asked, since a task can reach that."""
        for pointer in self.git_folder.glob("worktrees/*/gitdir"):
            with contextlib.suppress(OSError):
                named = pointer.parent / os.fsdecode(pointer.read_bytes().rstrip(b"\n"))
                if Path(os.path.realpath(named.parent)) == self.worktrees / name:
                    return pointer.parent
        return None

    def remember(self) -> None:
        data = {"version": FORMAT, "checkout": str(self.checkout), "git": str(self.git_folder)}
        write_whole(self.state / _FILE, json.dumps(data).encode())

    @contextlib.contextmanager
    def held(self, name: str) -> Iterator[None]:
        """The system frees it when its process dies."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.state / f"{name}.lock").open("a") as file:
            if not _locks(file.fileno(), fcntl.LOCK_EX):
                time.sleep(_GLANCE_SECONDS)  # it may only have been a listing
                if not _locks(file.fileno(), fcntl.LOCK_EX):
                    raise busy(name)
            yield

    def is_held(self, name: str) -> bool:
        with contextlib.suppress(FileNotFoundError), (self.state / f"{name}.lock").open() as file:
            return not _locks(file.fileno(), fcntl.LOCK_SH)
        return False


def busy(name: str) -> Failed:
    message = f"The task {name} is at work. Wait for it, or end it with /task_stop {name}."
    return Failed("task_busy", message, "conflict", retryable=True)


def here(caller: Caller) -> Repository:
    """The one that the caller is in. From inside a task's worktree, the one that the task is for."""
    folders, cwd = Folders.of(caller.env), Path(os.path.realpath(caller.cwd))
    if owner := next((each for each in known(folders) if cwd.is_relative_to(each.worktrees)), None):
        return owner
    shared = git.read(caller, "rev-parse", "--git-common-dir").removesuffix("\n")
    return Repository(git.root(caller), Path(os.path.realpath(cwd / shared)), folders)


def known(folders: Folders) -> list[Repository]:
    """Those that tasks were worked on in, and that are still there."""
    found = []
    for path in sorted(folders.state.glob(f"tasks/*/{_FILE}")):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):  # the next task writes it anew
            data = json.loads(path.read_text())
            if data["version"] == FORMAT and os.path.isdir(data["git"]) and os.path.isdir(data["checkout"]):
                found.append(Repository(Path(data["checkout"]), Path(data["git"]), folders))
    return found


def _locks(descriptor: int, how: int) -> bool:
    try:
        fcntl.flock(descriptor, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
