import threading
from dataclasses import replace

import pytest

from dwim.services.models.chat import Message, Question
from dwim.services.models.router import Order
from dwim.shell.wiring import Runtime
from scripted import set_models
from support import environment


class Asker:
    """Asks the real router, as an agent."""

    def __init__(self, home):
        self.home, self.runtime = home, Runtime(environment(home))
        self.router, self.env = self.runtime.staff.router, self.runtime.env
        self.caller = replace(self.runtime.user(home, "test"), principal="agent:assistant", cancel=threading.Event())

    def has(self, models, **more):
        set_models(self.home, models, **more)

    def ask(self, text="Hello", work="code", question=None, **options):
        order = {
            name: options.pop(name) for name in ("only", "tab", "on_text", "doubt", "on_passing") if name in options
        }
        return self.router.ask(
            self.caller, Order(work, question or Question("Be brief.", [Message("user", text)], **options), **order)
        )

    @property
    def spent(self):
        oversight = self.runtime.gate.oversight
        return (
            next(
                each.used
                for each in oversight.ledger.measures(oversight.policy.current().policy, self.caller)
                if each.is_money
            )
            / 1e6
        )


@pytest.fixture
def asker(home):
    return Asker(home)
