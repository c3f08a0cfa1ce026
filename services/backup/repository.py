"""The repository that a backup goes into: whether it may, and where that is pushed to."""

import os
from dataclasses import replace
from pathlib import Path

from dwim.services.backup import layout
from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders
from dwim.services.effects.store import hash_of
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.system import git

_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class Repository:
    def __init__(self, folder: Path, caller: Caller) -> None:
        env = {name: value for name, value in caller.env.items() if name not in _ELSEWHERE}
        env["GIT_CEILING_DIRECTORIES"] = str(folder.parent)  # with a broken .git, git would take one further up
        self.folder, self._shown = folder, caller.show(folder)
        self.caller = replace(caller, cwd=folder, env=env)

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.folder / ".git")

    @property
    def is_own(self) -> bool:
        """Whether it is a backup already, or holds nothing."""
        return os.path.lexists(self.folder / layout.MANIFEST) or not self._others()

    @property
    def unfinished(self) -> Path:
        """Lists the hashes of what a backup has written and not yet committed, which the next may overwrite."""
        return self.folder / self.read("rev-parse", "--git-path", "dwim-unfinished")

    def read(self, *arguments: str) -> str:
        return git.read(self.caller, *arguments, check=False).strip()

    def require_fit(self) -> None:
        """Raises if a backup here could lose anything."""
        folders, instead = Folders.of(self.caller.env), f"Name a new folder, such as {self._shown}/dwim-backup."
        for own in map(Path.resolve, (folders.config, folders.state, folders.memory)):
            if self.folder.is_relative_to(own) or any(own.is_relative_to(self.folder / part) for part in layout.PARTS):
                raise Failed("bad_path", f"{self._shown} holds the files that dwim works with. Name another folder.")
        if os.path.lexists(self.folder) and not self.folder.is_dir():
            raise Failed("exists", f"{self._shown} is not a folder. Name a new one, or an earlier backup.", "conflict")
        if os.path.lexists(self.folder / layout.MANIFEST):
            layout.manifest_of(self.folder)
        elif taken := sorted(self._others().intersection(layout.PARTS)):
            raise Failed("not_empty", f"{self._shown} has a {taken[0]} of its own. {instead}", "conflict")
        if not self.exists:
            if self._others():
                raise Failed("not_empty", f"{self._shown} holds files, and is no git repository. {instead}", "conflict")
            return
        layout.files_in(self.folder)
        if not git.current_branch(self.caller):
            message = f"{self._shown} is on no branch, so a commit would be lost. Run git switch BRANCH there."
            raise Failed("detached_head", message, "conflict")
        ours = self.unfinished.read_text().split() if self.unfinished.exists() else []
        paths = (self.folder / name for name in self.uncommitted())
        if edited := next((path for path in paths if path.is_file() and hash_of(path) not in ours), None):
            message = f"{edited} has changes that a backup would overwrite. Commit them, or run git stash --all there."
            raise Failed("uncommitted_changes", message, "conflict")

    def uncommitted(self) -> list[str]:
        """Within the backup's own parts."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
        names = [line[3:] for line in git.read(self.caller, "status", *options, "--", *layout.PARTS).split("\0")]
        return [name for name in names if name and not any(map(layout.is_litter, name.split("/")))]

    def remote(self) -> str:
        """The branch's own, or else origin, or else the first."""
        names = self.read("remote").split() if self.exists else []
        if not names:
            advice = f"Back up once without pushing, then run: git -C {self._shown} remote add origin URL"
            raise Failed("no_remote", f"{self._shown} has no remote to push to. {advice}")
        own = self.read("config", "--get", f"branch.{git.current_branch(self.caller)}.remote")
        return next(name for name in (own, "origin", *names) if name in names)

    def address(self) -> str:
        return redact(self.read("remote", "get-url", "--push", "--", self.remote()), self.caller.env)

    def was_pushed(self) -> bool:
        """Whether the remote is known to hold a backup."""
        branch = f"refs/remotes/{self.remote()}/{git.current_branch(self.caller)}"
        return bool(self.read("rev-parse", "--quiet", "--verify", f"{branch}:{layout.MANIFEST}"))

    def _others(self) -> set[str]:
        return set(os.listdir(self.folder)) - {".git", ".DS_Store", "lost+found"} if self.folder.is_dir() else set()
