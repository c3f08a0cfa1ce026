"""Working on a task: begin or reopen it, record its steps, and end it.

    with working.begin(context, "Recipe tidy", "recipe:tidy", given={"text": text}) as work:
        work.start("sort")
        gate.call("run_command", {"command": …}, replace(context, principal=work.task.worker, cwd=work.cwd))
        work.finish("sort", {"status": 0})
        work.end()
    return review.summary(context, work.task)

After a crash, `reopen` gives the same, with `task.given`, `task.finished` and `task.running` read from the branch.
While a `Work` is open, the gate applies what its worker changes inside the worktree with no question.
"""

import contextlib
import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from dwim.services.capability import fence
from dwim.services.capability.context import Caller, Context, another
from dwim.services.effects import transfer
from dwim.services.failure import Failed
from dwim.services.system import git
from dwim.services.tasks import task as tasks
from dwim.services.tasks.repository import BRANCHES, FORMAT, Repository, busy, here
from dwim.services.tasks.task import Task, message

_LONGEST_NAME = 24
_FILLERS = frozenset("a an the to of in on for and please".split())


def begin(context: Context, title: str, worker: str, given: Mapping[str, Any], name: str = "") -> "Work":
    """From the commit that the user is on. Its name is made from `name`, or else from the title.

    Where there can be no task, it fails with `not_a_repository`, `no_commit` or `inside_a_task`.
    """
    with fence.around(None):
        repository, cwd = here(context), Path(os.path.realpath(context.cwd))
        if cwd.is_relative_to(repository.worktrees):
            raise Failed("inside_a_task", f"This is a task's worktree. Go to {context.show(repository.checkout)}.")
        own = repository.as_author(context)
        if not (base := git.resolve(own, "HEAD")):
            raise Failed("no_commit", "A task starts from a commit, and this repository has none. Commit first.")
        if git.resolve(own, f"refs/heads/{BRANCHES[:-1]}"):
            raise Failed("exists", f"Tasks' branches are called {BRANCHES}NAME. Rename your branch {BRANCHES[:-1]}.")
        inside = git.read(context, "rev-parse", "--show-prefix").removesuffix("\n")
        facts = {"version": FORMAT, "title": tasks.one_line(title), "worker": another(worker), "base": base}
        text = message(f"Begin: {title}", "begin", **facts, onto=git.current_branch(own), inside=inside, given=given)
        first = git.commit_tree(own, f"{base}^{{tree}}", [base], text)
        with contextlib.ExitStack() as held:
            name = _claim(own, repository, name or title, held)
            git.write(own, "update-ref", "-m", "dwim: begin", f"refs/heads/{BRANCHES}{name}", first, "")
            return Work(context, repository, name, held.pop_all())


def reopen(context: Context, task: Task) -> "Work":
    """For one from `task.find`. What an interrupted step left is dropped, and a lost worktree is rebuilt."""
    with fence.around(None), contextlib.ExitStack() as held:
        held.enter_context(task.repository.held(task.name))
        return Work(context, task.repository, task.name, held.pop_all())


def with_edits(context: Context, task: Task) -> Task:
    """Once what the user has changed in its worktree by hand is committed."""
    repository = task.repository
    if repository.is_held(task.name):
        raise busy(task.name)
    if context.dry_run or task.running or not (repository.entry_of(task.name) and task.worktree.is_dir()):
        return task
    with reopen(context, task) as work:
        return work.task


class Work:
    """Holds the task's lock until it is closed. Several threads may record steps."""

    def __init__(self, context: Context, repository: Repository, name: str, held: contextlib.ExitStack) -> None:
        with held:
            self._outside, self._turns = repository.as_author(context), threading.RLock()
            tip = repository.branches(context).get(name)
            if not (tip and (task := tasks.read(context, repository, name, tip))):
                raise Failed("not_found", f"The branch {BRANCHES}{name} is gone, and so is its task.")
            self.task: Task = task
            self._require_its_branch()
            repository.remember()
            self._inside = self._check_out()
            held.enter_context(context.oversight.lending(task.worktree, task.worker))
            self._catch_up()
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._held.close()

    @property
    def cwd(self) -> Path:
        """The folder that the task was begun in, as it is in the worktree."""
        folder = Path(os.path.realpath(self.task.worktree / self.task.inside))
        if not folder.is_relative_to(self.task.worktree):
            return self.task.worktree
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def start(self, step: str) -> None:
        with self._turn():
            self._record("", [*dict.fromkeys([*self.task.running, step])])

    def finish(self, step: str, result: object = None, subject: str = "") -> None:
        """One commit, of all that has changed in the worktree. `result` is kept as JSON."""
        with self._turn():
            others = [each for each in self.task.running if each != step]
            self._record(message(subject or step, "step", step=step, result=result), others)

    def abandon(self, step: str) -> None:
        """For one that failed or was declined: it is neither running nor finished. Its changes are left."""
        with self._turn():
            self._record("", [each for each in self.task.running if each != step])

    def end(self, failure: str = "", said: str = "") -> None:
        """It now waits for review. It can still be reopened and taken further."""
        with self._turn():
            subject = f"Failed: {failure}" if failure else "Ready for review"
            self._record(message(subject, "end", failure=failure, said=said), [])

    def comment(self, text: str) -> None:
        """There is more to do."""
        with self._turn():
            self._record(message(f"Sent back: {text}" if text else "Sent back", "comment", comment=text), [])

    def take_in(self, commit: str, tree: str, conflicts: Sequence[str]) -> None:
        """Merges a commit of the user's. `tree` is the result, with its conflicts marked."""
        with self._turn():
            git.write(self._inside, "read-tree", "--reset", "-u", tree)
            subject = f"Merge {commit[:7]}, with conflicts in {', '.join(conflicts)}"
            self._record(message(subject, "merge", base=commit, conflicts=conflicts), [], commit)

    def ignored(self) -> list[str]:
        """What its steps have made that no commit holds."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return git.read(self._inside, *listing).split("\0")[:-1]

    def drop_if_empty(self) -> bool:
        """With no file made or changed there is nothing to review, and all that is left of it is dwim's own."""
        task = self.task
        if is_empty := task.tip.tree == task.commits[0].tree and not self.ignored():
            git.write(self._outside, "update-ref", "-d", f"refs/heads/{task.branch}", task.tip.id)
            for folder in filter(None, (task.repository.entry_of(task.name), task.worktree)):
                transfer.erase(folder)
        return is_empty

    def has_changes(self) -> bool:
        """Since the last commit."""
        with self._turn():
            return self._tree() != self.task.tip.tree

    def roll_back(self) -> None:
        """To the last commit, as before a step is tried again. What git ignores is left."""
        with self._turn():
            git.write(self._inside, "reset", "--quiet", "--hard", self.task.head)
            git.write(self._inside, "clean", "-ffdq")

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        with self._turns, fence.around(None):
            yield

    def _tree(self) -> str:
        git.write(self._inside, "add", "--all")
        return git.read(self._inside, "write-tree").strip()

    def _record(self, text: str, running: Sequence[str], *merged: str) -> None:
        """The branch moves once, so a crash finds the step either running or finished."""
        task, own = self.task, self._inside
        kept = task.commits[:-1] if task.running else task.commits
        tip = git.commit_tree(own, self._tree(), [kept[-1].id, *merged], text) if text else kept[-1].id
        if running:
            note = message(f"Running: {', '.join(running)}", "running", steps=running)
            tip = git.commit_tree(own, f"{tip}^{{tree}}", [tip], note)
        self._require_its_branch()
        after = tasks.with_commits(own, task, kept, tip)
        moves = f"update refs/heads/{task.branch} {tip} {task.tip.id}\noption no-deref\nupdate HEAD {after.head}\n"
        git.write(own, "update-ref", "-m", "dwim: step", "--stdin", feed=moves)
        self.task = after

    def _require_its_branch(self) -> None:
        task = self.task
        found = git.records(self._outside, "for-each-ref", "--format=@%(worktreepath)", f"refs/heads/{task.branch}")
        if not found:
            raise Failed("not_found", f"The branch {task.branch} is gone, and so is its task.")
        if (place := found[0][0][1:]) and Path(place) != task.worktree:
            message = f"{task.branch} is checked out in {self._outside.show(place)}. Switch to another branch there."
            raise Failed("in_use", message, "conflict", retryable=True)

    def _check_out(self) -> Caller:
        """Its HEAD is detached, so that git lets the user check the branch out, or delete it."""
        repository, name, folder = self.task.repository, self.task.name, self.task.worktree
        entry = repository.entry_of(name)
        if not (entry and (entry / "index").exists() and (folder / ".git").is_file()):
            for remains in filter(None, (entry, folder)):
                transfer.erase(remains)
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            git.write(self._outside, "worktree", "add", "--quiet", "--detach", str(folder), self.task.head)
            entry = repository.entry_of(name)
        assert entry
        for lock in entry.glob("*.lock"):  # of a git that died with its dwim
            lock.unlink()
        env = {**self._outside.env, "GIT_DIR": str(entry), "GIT_WORK_TREE": str(folder)}
        return replace(self._outside, cwd=folder, env=env)

    def _catch_up(self) -> None:
        """With no step running, what differs is the user's own doing, and is kept."""
        own, head = self._inside, self.task.head
        git.write(own, "update-ref", "--no-deref", "HEAD", "HEAD")
        if self.task.running:
            self.roll_back()
            return
        if git.read(own, "rev-list", "-1", f"HEAD..{head}"):  # the branch was moved by hand
            git.write(own, "checkout", "--quiet", "--detach", head)
        if self.has_changes():
            self._record("Changes made by hand\n", [])


def _claim(caller: Caller, repository: Repository, wish: str, held: contextlib.ExitStack) -> str:
    """A free name, with its lock."""
    words = [word for word in re.findall(r"[a-z0-9]+", wish.lower()) if word not in _FILLERS]
    stem = "-".join(words[:3])[:_LONGEST_NAME].rstrip("-") or "task"
    name, number = stem, 1
    while True:
        with contextlib.ExitStack() as attempt, contextlib.suppress(Failed):
            attempt.enter_context(repository.held(name))
            taken = git.read(caller, "for-each-ref", f"refs/heads/{BRANCHES}{name}", check=False)
            if not (taken or os.path.lexists(repository.worktrees / name)):
                held.push(attempt.pop_all())
                return name
        number += 1
        name = f"{stem}-{number}"
