"""A task as its branch tells it. The last line of each commit's message holds the record, so no file does.

The first commit is empty, and has what the task was given. Each finished step is one commit, with its result. While
steps run, an empty commit at the tip names them. Others hold a comment, or say how the work ended. A merge brings
in the user's later commits, where those conflict.
"""

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dwim.services.capability import fence
from dwim.services.capability.context import USER, Caller, another
from dwim.services.config.folders import Folders
from dwim.services.failure import Failed
from dwim.services.system import git
from dwim.services.tasks.repository import BRANCHES, FORMAT, Repository, here, known

LONGEST_RECORD = 1 << 20
_TRAILER, _LONGEST_SUBJECT = "Dwim-Task: ", 72

Event = Literal["begin", "running", "step", "comment", "merge", "end"]
State = Literal["at work", "interrupted", "failed", "ready"]


class Commit(NamedTuple):
    id: str
    tree: str
    parents: Sequence[str]
    time: int
    subject: str
    record: Mapping[str, Any]
    """Empty for one that dwim did not make."""


@dataclass(frozen=True)
class Task:
    repository: Repository
    name: str
    title: str
    worker: str
    """The principal that works on it."""
    onto: str
    """The branch that was checked out then, if any."""
    inside: str
    """The folder that it was begun in, from the repository's top."""
    given: Mapping[str, Any]
    commits: Sequence[Commit] = field(repr=False)
    """The earliest first."""

    @property
    def branch(self) -> str:
        return BRANCHES + self.name

    @property
    def worktree(self) -> Path:
        return self.repository.worktrees / self.name

    @property
    def tip(self) -> Commit:
        return self.commits[-1]

    @property
    def base(self) -> str:
        """The commit of the user's that it started from, or last caught up with."""
        last = next(each for each in reversed(self.commits) if "base" in each.record)
        return last.parents[-1] if last.parents else str(last.record["base"])  # a rebase by hand moves it

    @property
    def head(self) -> str:
        """Of its worktree. Until a file changes, a step that reads the log finds only the user's commits."""
        return self.base if all(each.tree == self.tip.tree for each in self.commits) else self.tip.id

    @property
    def comments(self) -> list[str]:
        """What it was sent back with."""
        return [each.record["comment"] for each in self.commits if "comment" in each.record]

    @property
    def state(self) -> State:
        if self.repository.is_held(self.name):
            return "at work"
        return "interrupted" if self.ending is None else "failed" if self.ending["failure"] else "ready"

    @property
    def finished(self) -> dict[str, Any]:
        """The result of each step, in the order that they finished."""
        return {each.record["step"]: each.record["result"] for each in self.commits if "step" in each.record}

    @property
    def running(self) -> tuple[str, ...]:
        """The steps that have started and not finished. In a task that was just reopened, those were interrupted."""
        return tuple(self.tip.record.get("steps", ()))

    @property
    def ending(self) -> Mapping[str, Any] | None:
        """With `failure` and `said`; or None if there is more to do."""
        events = (each.record for each in reversed(self.commits) if each.record)
        last = next(record for record in events if record["event"] != "merge")
        return last if last["event"] == "end" else None


def message(subject: str, event: Event, **facts: object) -> str:
    line = json.dumps({"event": event, **facts}, default=str)
    if len(line) > LONGEST_RECORD:
        raise Failed("too_large", f"A task keeps at most {LONGEST_RECORD >> 20} MB for a step. Put the rest in a file.")
    return f"{one_line(subject).replace(_TRAILER, '') or event}\n\n{_TRAILER}{line}\n"


def one_line(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text.strip().partition("\n")[0]).split())
    return line if len(line) <= _LONGEST_SUBJECT else line[: _LONGEST_SUBJECT - 1] + "…"


def commits_in(caller: Caller, *which: str) -> list[Commit]:
    options = ("--first-parent", "--reverse", "--encoding=UTF-8", "-z", "--format=%H,%T,%P,%ct,%B")
    commits = []
    for entry in git.read(caller, "log", *options, *which, "--").split("\0")[:-1]:
        name, tree, parents, time, text = entry.split(",", 4)
        commits.append(Commit(name, tree, parents.split(), int(time), text.partition("\n")[0], _record(text)))
    return commits


def read(caller: Caller, repository: Repository, name: str, tip: str) -> Task | None:
    """None for a branch that only has a name like a task's."""
    own = repository.at(caller)
    for first in commits_in(own, "-1", "--basic-regexp", f'--grep=^{_TRAILER}{{"event": "begin"', tip):
        if (facts := first.record).get("version") != FORMAT:
            message = f"The branch {BRANCHES}{name} was written by another dwim. Upgrade dwim to use it."
            raise Failed("newer_format", message, "unavailable")
        with contextlib.suppress(KeyError):
            about = (facts["title"], another(facts["worker"]), facts["onto"], facts["inside"])
            return Task(repository, name, *about, facts["given"], [first, *commits_in(own, f"{first.id}..{tip}")])
    return None


def with_commits(caller: Caller, task: Task, kept: Sequence[Commit], tip: str) -> Task:
    """Once its branch has moved on from the last of `kept`."""
    return replace(task, commits=[*kept, *commits_in(task.repository.at(caller), f"{kept[-1].id}..{tip}")])


def every(caller: Caller) -> list[Task]:
    """Of all repositories, for the user. One that cannot be read is left out."""
    tasks: list[Task] = []
    for repository, name, tip in _branches(caller):
        with contextlib.suppress(Failed):
            tasks += filter(None, [read(caller, repository, name, tip)])
    return tasks


def find(caller: Caller, name: str) -> Task:
    """By its name or its branch's, or by a start that only it has, or as "last". This repository's come first."""
    name, branches = name.strip().removeprefix(BRANCHES), _branches(caller)
    exact = [each for each in branches if each[1] in (name, name.lower())]
    meant = exact or [each for each in branches if each[1].startswith(name.lower())]
    if not meant and name.lower() in ("last", "latest") and (tasks := every(caller)):
        return max(tasks, key=lambda task: task.tip.time)
    own = _repository_here(caller)
    meant = [each for each in meant if each[0] == own] or meant
    tasks = [task for each in meant if (task := read(caller, *each))]
    if len(tasks) == 1 and not name and own and tasks[0].repository != own:
        question = (
            f"This repository has no task. Do you mean {tasks[0].name}, in {caller.show(tasks[0].repository.checkout)}?"
        )
        raise Failed("needs_answer", f"{question} Then name it.", retryable=True, alternatives=("name=",))
    if len(tasks) == 1:
        return tasks[0]
    if tasks:
        if exact:
            places = " and ".join(caller.show(task.repository.checkout) for task in tasks)
            raise Failed("ambiguous", f"There is a task {name} in {places}. Go to the one that you mean.")
        names = ", ".join(task.name for task in tasks)
        raise Failed("needs_answer", f"Which task? There are: {names}.", retryable=True, alternatives=("name=",))
    if name and branches:
        raise Failed("not_found", f"There is no task called {name}. /tasks lists them.")
    raise Failed("not_found", "There are no tasks. /task_start gives one to an agent.")


def _repository_here(caller: Caller) -> Repository | None:
    with fence.around(None), contextlib.suppress(Failed):
        return here(caller)
    return None


def _branches(caller: Caller) -> list[tuple[Repository, str, str]]:
    """The caller's repository comes first, and need not be known: a task's branch may have been fetched."""
    repositories, found = [*filter(None, [_repository_here(caller)])], []
    with fence.around(None):
        seen = {each.git_folder for each in repositories}
        others = known(Folders.of(caller.env)) if caller.principal == USER else []
        repositories += [each for each in others if each.git_folder not in seen]
    for repository in repositories:
        with contextlib.suppress(Failed):
            found += [(repository, name, tip) for name, tip in repository.branches(caller).items()]
    return found


def _record(text: str) -> Mapping[str, Any]:
    last = text.rstrip().rpartition("\n")[2]
    with contextlib.suppress(ValueError, RecursionError):
        if last.startswith(_TRAILER) and isinstance(record := json.loads(last.removeprefix(_TRAILER)), dict):
            return record if "event" in record else {}
    return {}
