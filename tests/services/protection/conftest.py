from dataclasses import replace

import pytest
from scenes import bare, sandboxing

from dwim.services.commands.habits import Habits


class Typist:
    """Runs commands as the shell does: between the protector's two calls."""

    def __init__(self, home, config=""):
        self.dwim = sandboxing(home, config)
        self.runtime, self.work = self.dwim.runtime, self.dwim.cwd

    def before(self, command, shell="bash"):
        caller = replace(self.runtime.user(self.work, "test"), habits=Habits(shell), private=command.startswith(" "))
        return self.runtime.protector.before(caller, command)

    def type(self, command, shell="bash"):
        protected = self.before(command, shell)
        self.done = bare(self.work, command, shell)
        verdict, self.let_go = self.runtime.protector.after(protected, self.done.returncode)
        return verdict

    def undo(self, **arguments):
        outcome = self.dwim.plan("undo", **arguments)
        assert outcome.applied, outcome.failure or outcome.plan.notes

    def stored(self):
        return [path for path in self.runtime.undo_store.home.rglob("*") if not path.is_dir()]


@pytest.fixture
def typist_with(home):
    return lambda config="": Typist(home, config)


@pytest.fixture
def typist(typist_with):
    return typist_with()
