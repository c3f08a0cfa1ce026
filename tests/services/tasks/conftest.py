import shutil
import subprocess
from dataclasses import replace

import pytest

from dwim.services.tasks import task as tasks
from dwim.services.tasks import working
from dwim.shell.wiring import Runtime
from support import environment, git, picture, put


class Shop:
    """A repository with a commit, and a dwim that works on it through the real gate."""

    def __init__(self, home, **env):
        self.home, self.repo, self.runtime = home, home / "repo", Runtime(environment(home, **env))
        self.gate, self.cwd = self.runtime.gate, self.repo

    @property
    def user(self):
        return replace(self.runtime.user(self.cwd, "test"), conversing=False)

    @property
    def context(self):
        with self.gate.oversight.lent(self.gate.oversight.bare_case("test", self.user)) as context:
            return context

    def begin(self, title="demo", **given):
        return working.begin(self.context, title, "recipe:demo", given)

    def task(self, name="demo"):
        return tasks.find(self.user, name)

    def reopen(self, name="demo"):
        return working.reopen(self.context, self.task(name))

    def ready(self, name, /, **files):
        """A task that has written these files, one a step."""
        with self.begin(name) as work:
            for file, text in files.items():
                put(work.cwd / file, text)
                work.finish(file, {"kept": "only in the task"}, f"Write {file}")
            work.end()
        return work.task

    def as_worker(self, work, name, /, **arguments):
        return self.gate.call(name, arguments, replace(self.user, principal=work.task.worker, cwd=work.cwd))

    def plan(self, name, /, **arguments):
        return self.gate.call(name, arguments, self.user)

    def done(self, name, /, **arguments):
        outcome = self.plan(name, **arguments)
        outcome = self.gate.approve(outcome, self.user) if outcome.approval else outcome
        assert outcome.ok, outcome.failure
        return outcome

    def failure(self, name, /, **arguments):
        outcome = self.plan(name, **arguments)
        return (self.gate.approve(outcome, self.user) if outcome.approval else outcome).failure

    def commit(self, **files):
        for name, text in files.items():
            put(self.repo / name, text)
        git(self.repo, "add", *files), git(self.repo, "commit", "-m", "Mine", *files)

    def states(self):
        return {row["name"]: row["state"] for row in self.done("tasks").result.rows}

    def is_bare_of_tasks(self):
        worktrees = [*self.home.glob(".local/share/dwim-tasks/*/*")]
        return not (self.git("branch", "--list", "dwim/*") or worktrees or "\n" in self.git("worktree", "list"))

    def git(self, *arguments):
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.check_output(command, cwd=self.repo, env=environment(self.home), text=True).rstrip("\n")

    def dirty(self):
        """Work of every uncommitted kind."""
        put(self.repo / "staged", "staged\n"), git(self.repo, "add", "staged")
        put(self.repo / "staged", "and then edited\n"), put(self.repo / "mine", "edited\n")
        put(self.repo / "untracked", "new\n")

    def uncommitted(self):
        files = {name: each for name, each in picture(self.repo).items() if name in ("staged", "mine", "untracked")}
        return files, self.git("status", "--porcelain"), self.git("diff"), self.git("diff", "--cached")

    def with_only(self, folder, *programs):
        for name in programs:
            put(folder / name).unlink(), (folder / name).symlink_to(shutil.which(name))
        return Shop(self.home, PATH=str(folder))


@pytest.fixture
def shop(home):
    for name in ("app", "mine", "src/lib"):
        put(home / "repo" / name, "one\n")
    (
        git(home / "repo", "init", "-b", "main"),
        git(home / "repo", "add", "."),
        git(home / "repo", "commit", "-m", "First"),
    )
    yield (shop := Shop(home))
    shop.runtime.staff.close()
