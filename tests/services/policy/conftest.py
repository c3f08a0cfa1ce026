import copy
import json
from dataclasses import replace

import pytest

from dwim.services.capability.registry import Registry
from dwim.shell.wiring import Runtime
from support import environment, put


class World:
    """A user and an agent, who share a home with a project in it, and the real gate."""

    def __init__(self, home, registry, config="", **env):
        self.home, self.project, self._registry = home, home / "project", registry
        self.policy_path = home / ".config/dwim/policy.yaml"
        self.project.mkdir(exist_ok=True)
        if config:
            put(home / ".config/dwim/config.yaml", config)
        self.runtime = Runtime(environment(home, **env))
        self.runtime.registry = copy.copy(registry)
        self.runtime.registry._capabilities = dict(registry._capabilities)
        self.gate = self.runtime.gate
        self.user = self.runtime.user(self.project, "the-users")
        self.agent = replace(self.user, principal="agent:tidy", session="the-agents")

    def restarted(self, config="", **env):
        return World(self.home, self._registry, config, **env)

    def policy(self, text):
        put(self.policy_path, text)

    def rules(self, *rules):
        self.policy("rules:\n" + "".join(f"  - {{{rule}}}\n" for rule in rules))
        assert not self.runtime.policy.current().problem

    def check(self, command, who="tidy"):
        return self.own("policy_check", command=command, who=who).result.data

    def verdict(self, command, who="tidy"):
        return self.check(command, who)["decision"]

    def call(self, name, /, **arguments):
        return self.gate.call(name, arguments, self.agent)

    def run(self, command, **arguments):
        return self.call("run_command", command=command, **arguments)

    def trash(self, path):
        return self.call("trash", files={"paths": [str(path)]})

    def own(self, name, /, **arguments):
        return self.gate.call(name, arguments, self.user)

    def answer(self, waiting, answer="once"):
        """As a viewport does, which knows only the number."""
        assert waiting.request, waiting
        shown = self.own("review", number=waiting.request.number)
        assert shown.approval, shown.failure
        return self.gate.approve(shown, self.user, answer)

    def run_approved(self, command):
        """The user lets the command run. What comes of it may be another request."""
        waiting = self.run(command)
        assert waiting.plan.effects[0].kind == "call", waiting
        assert self.answer(waiting).ok
        return self.gate.wait(waiting, self.agent)

    def events(self):
        path = self.runtime.log.path
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


@pytest.fixture(scope="session")
def registry():
    return Registry.installed()


@pytest.fixture
def world(home, registry):
    return World(home, registry)
