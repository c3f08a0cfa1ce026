"""What a task has beside its branch. It goes to the undo store, so that what git ignores can come back too."""

import contextlib
import os
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders
from dwim.services.effects.effect import Plan, Trash
from dwim.services.effects.sealing import seal
from dwim.services.failure import Failed
from dwim.services.sandbox.box import Boxes
from dwim.services.tasks.repository import BRANCHES, Repository, known


def removal(caller: Caller, repository: Repository, name: str) -> list[Trash]:
    """Of its worktree, git's record of that, and the sandboxes that were made there or are tied to its branch."""
    own, worktree = (str(repository.checkout), BRANCHES + name), repository.worktrees / name
    boxes = [
        box
        for box in Boxes(caller).all()
        if Path(box.cwd).is_relative_to(worktree) or (box.tie and (box.tie.repository, box.tie.branch) == own)
    ]
    folders = (worktree, repository.entry_of(name), *(b.folder for b in boxes if not b.process()))
    return [Trash(folder, stored=True) for folder in folders if folder and os.path.lexists(folder)]


def orphaned(caller: Caller) -> list[Plan]:
    """For each worktree whose branch was deleted, the plan that takes it away."""
    plans = []
    for repository in known(Folders.of(caller.env)):
        with contextlib.suppress(Failed, OSError):  # a repository that cannot be read says nothing about the branch
            names = {name for name in os.listdir(repository.worktrees) if not repository.is_held(name)}
            for name in sorted(names - repository.branches(caller).keys()) if names else ():
                title = f"The worktree of the task {name} went, as {BRANCHES}{name} was deleted"
                plans.append(Plan(title, seal(removal(caller, repository, name))))
    return plans
