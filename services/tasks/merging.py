"""Works out a task's merge among git's objects, so that a conflict never reaches the user's files or index."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from dwim.services.capability.context import Caller
from dwim.services.system import git, worktree
from dwim.services.tasks import review
from dwim.services.tasks.task import Task
from dwim.services.tasks.working import Work

_LONGEST_BODY = 4000
_MARKER = "^(<{7,}|>{7,}) "


class Merged(NamedTuple):
    tree: str
    conflicts: Sequence[str] = ()


def merged(caller: Caller, task: Task, head: str) -> Merged:
    """Only the task's own changes: where `head` lacks the commits that it started from, those stay out."""
    own, ours, theirs = task.repository.as_author(caller), head, task.branch
    if head == task.base:
        return Merged(task.tip.tree)
    if not review.contains(own, head, task.base):
        ours, theirs = (git.commit_tree(own, f"{side}^{{tree}}", [task.base], "dwim\n") for side in (head, task.tip.id))
    elif head == git.resolve(own, "HEAD"):
        ours = "HEAD"  # the markers then have names
    return Merged(*git.merge_trees(own, ours, theirs))


def catch_up(caller: Caller, work: Work) -> Sequence[str]:
    """If it conflicts with the user's latest commit, it takes that in. Returns the files that had conflicts."""
    head = git.resolve(work.task.repository.at(caller), "HEAD")
    if not (head and (result := merged(caller, work.task, head)).conflicts):
        return ()
    work.take_in(head, *result)
    return result.conflicts


def conflicts_taken_in(task: Task) -> list[str]:
    return list(dict.fromkeys(name for each in task.commits for name in each.record.get("conflicts", ())))


def unresolved(caller: Caller, task: Task) -> list[str]:
    """The files that still have the markers that catching up put in."""
    if not (names := conflicts_taken_in(task)):
        return []
    search = ("grep", "-l", "-z", "--extended-regexp", _MARKER, task.tip.id, "--", *names)
    found = git.read(task.repository.at(caller), *search, check=False)
    return [each.partition(":")[2] for each in found.split("\0")[:-1]]


def is_marked_in_its_worktree(caller: Caller, task: Task) -> bool:
    """The user's edits there count, though they are committed only when it is next used."""
    if not ((names := unresolved(caller, task)) and task.worktree.is_dir()):
        return bool(names)
    paths = (task.worktree / name for name in names)
    return any(re.search(_MARKER.encode(), path.read_bytes(), re.MULTILINE) for path in paths if path.is_file())


def in_the_way(top: Caller, old: str, new: str) -> list[str]:
    """The user's uncommitted files, the ignored ones too, that going from one tree to the other would overwrite."""
    changed = set(review.files_between(top, old, new))
    folders = {str(parent) for name in changed for parent in PurePosixPath(name).parents}
    dirty = [
        name
        for name in worktree.names(worktree.changes(top))
        if name in changed or name in folders or not changed.isdisjoint(map(str, PurePosixPath(name).parents))
    ]
    added = (top.cwd / name for name in review.files_between(top, old, new, "--diff-filter=A"))
    ignored = [str(path.relative_to(top.cwd)) for path in added if path.is_file() or os.path.islink(path)]
    return sorted({*dirty, *ignored})


def description(task: Task) -> str:
    """For its one commit, or its pull request. The results of its steps stay on its branch."""
    steps = "\n".join(f"- {each.subject}" for each in review.commits_of(task) if "step" in each.record)
    said = (task.ending or {}).get("said", "")
    return f"{said[:_LONGEST_BODY]}\n\n{steps[:_LONGEST_BODY]}".replace("\0", "").strip()


def as_one_commit(caller: Caller, task: Task, tree: str, *parents: str) -> str:
    return git.commit_tree(task.repository.as_author(caller), tree, parents, f"{task.title}\n\n{description(task)}\n")
