from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from support import git

NOW = datetime(2026, 6, 17, 12)  # a Wednesday


class Mind:
    """A user whose commands are remembered as the shell would, with a clock that the test sets."""

    def __init__(self, user):
        self.runtime, self.home, self.cwd = user.runtime, user.cwd, user.cwd
        self.memory, self.library = self.runtime.memory, self.runtime.memory.library
        self.now, self.session = NOW, "abc123"

    @property
    def caller(self):
        self.now += timedelta(seconds=1)
        return replace(self.runtime.user(self.cwd, self.session), now=self.now)

    def enter(self, name):
        self.cwd = self.home / name
        self.cwd.mkdir(parents=True, exist_ok=True)
        git(self.cwd, "init", "-b", "main")
        return self

    def ran(self, command, status=0, output="", when=None, seconds=0.1, **changes):
        caller = replace(self.caller, **changes | ({"now": when} if when else {}))
        self.memory.keep(caller, self.memory.command(caller, command, status, seconds, output))
        self.memory.save()

    def plan(self, name, /, **arguments):
        return self.runtime.gate.call(name, arguments, self.caller)

    def call(self, name, /, **arguments):
        outcome = self.plan(name, **arguments)
        return self.runtime.gate.approve(outcome, self.caller) if outcome.approval else outcome

    def result(self, name, /, **arguments):
        outcome = self.call(name, **arguments)
        assert outcome.ok, outcome.failure
        return outcome.result

    def note(self, text):
        assert self.plan("remember", note=text).applied

    def recall(self, question):
        return [row["text"] for row in self.result("recall", question=question).rows]

    def texts(self):
        return {entry.text for entry in self.library.latest(10_000)}

    def files_with(self, text):
        return [path.name for path in self.home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.fixture
def mind(user):
    return Mind(user)
