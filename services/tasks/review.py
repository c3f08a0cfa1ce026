"""What came of a task, for the user to decide on."""

from itertools import pairwise
from typing import Any

from dwim.services.capability.context import Caller
from dwim.services.capability.results import Text
from dwim.services.system import git, units
from dwim.services.tasks.task import Commit, Task


def fork_of(caller: Caller, task: Task) -> str:
    """The commit that its own changes are counted from: later than its base, if the user has merged into it."""
    own = task.repository.at(caller)
    if not contains(own, "HEAD", task.base):
        return task.base
    return git.read(own, "merge-base", "HEAD", task.tip.id).strip()


def contains(caller: Caller, commit: str, earlier: str) -> bool:
    return git.read(caller, "merge-base", commit, earlier, check=False).strip() == earlier


def files_between(caller: Caller, old: str, new: str, *options: str) -> list[str]:
    return git.read(caller, "diff-tree", "-r", "-z", "--name-only", *options, old, new).split("\0")[:-1]


def diff_between(caller: Caller, old: str, new: str) -> str:
    return git.read(caller, "diff-tree", "--patch", "--find-renames", *git.PLAIN_DIFF, old, new)


def commits_of(task: Task) -> list[Commit]:
    """Those that changed a file, or hold a comment."""
    return [each for before, each in pairwise(task.commits) if each.tree != before.tree or "comment" in each.record]


def facts_of(caller: Caller, task: Task) -> dict[str, Any]:
    """For scripts."""
    files = files_between(task.repository.at(caller), fork_of(caller, task), task.tip.id)
    return {"task": task.name, "branch": task.branch, "worktree": str(task.worktree), "files": files}


def summary(caller: Caller, task: Task) -> Text:
    """The last word of whatever worked on it."""
    data = facts_of(caller, task)
    text = f"The task {task.name} changed {units.counted(len(data['files']), 'file')}, on the branch {task.branch}."
    return Text(text, data, f"/task_review {task.name} shows it")


def meanwhile(task: Task) -> str:
    others = f"/task_send_back {task.name} COMMENT asks for more, and /task_discard {task.name} drops it."
    return f"Until it is merged, its work is on {task.branch}: {others}"
