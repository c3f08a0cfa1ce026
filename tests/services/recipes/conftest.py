import textwrap
from dataclasses import replace

import pytest

from dwim.intents.route import Route
from support import git, put


class Cook:
    """Runs recipes in this process, through the real gate."""

    def __init__(self, user, folder):
        self.user, self.folder, self.questions = user, folder, []
        user.cwd = folder

    def write(self, steps, head=""):
        return put(self.user.caller.home / "r.yaml", f"name: test\n{head}\nsteps:\n{textwrap.dedent(steps)}")

    def start(self, principal="user", capability="recipe_run", dry_run=False, **arguments):
        arguments = {"recipe": "~/r.yaml"} | arguments if capability == "recipe_run" else arguments
        route = Route("slash", f"/{capability}", capability, arguments)
        return self.user.runtime.conversation.take(route, replace(self.user.caller, principal=principal), dry_run)

    def agree(self, turn):
        """The outcome, after a yes to each question."""
        while turn.outcome.approval:
            self.questions.append(turn.outcome.plan.title)
            turn = self.user.pick(turn, 1)
        return turn.outcome

    def run(self, steps, head="", **arguments):
        self.write(steps, head)
        return self.agree(self.start(**arguments))

    def outputs(self, steps, head="", **arguments):
        outcome = self.run(steps, head, **arguments)
        assert outcome.ok, outcome.failure
        return [row["output"] for row in outcome.data()["result"]["steps"] if row["state"] == "ok"]


@pytest.fixture
def folder(home):
    (home / "work").mkdir()
    return home / "work"


@pytest.fixture
def repository(folder):
    git(folder, "init", "-q", "-b", "main")
    put(folder / "kept.txt", "committed\n")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "First")
    return folder


@pytest.fixture
def cook(user, folder):
    yield Cook(user, folder)
    user.runtime.staff.close()
