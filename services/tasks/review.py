"""What came of a task, for the user to decide on."""

from typing import Any

from dwim.services.capability.context import Caller
from dwim.services.capability.results import Text
from dwim.services.system import git, units
from dwim.services.tasks.task import Task


def files_of(caller: Caller, task: Task) -> list[str]:
    names = git.read(task.repository.at(caller), "diff-tree", "-r", "-z", "--name-only", task.base, task.tip.id)
    return names.split("\0")[:-1]


def summary(caller: Caller, task: Task) -> Text:
    """The last word of whatever worked on it."""
    files = files_of(caller, task)
    data: dict[str, Any] = {"task": task.name, "branch": task.branch, "worktree": str(task.worktree), "files": files}
    text = f"The task {task.name} changed {units.counted(len(files), 'file')}, on the branch {task.branch}."
    return Text(text, data, f"/task_review {task.name} shows it")
