import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import pytest

from dwim import Context, Text, capability
from dwim.services.policy import ledger
from support import environment, put

PLUGIN = '''
from dwim import Context, Text, capability

@capability(cost=0.03)
def oracle(context: Context) -> Text:
    """Costs three cents."""
    return Text("paid")
'''
SPENDER = """
import os, sys
from pathlib import Path
from dwim.shell.wiring import Runtime

runtime = Runtime(os.environ)
gate, caller = runtime.gate, runtime.user(Path.cwd())
print(flush=True)
sys.stdin.read()
print(*(outcome.failure.code if outcome.failure else "paid" for outcome in (gate.call("oracle", {}, caller) for _ in range(25))))
"""


@capability(cost=0.4)
def oracle(context: Context) -> Text:
    """Costs forty cents."""
    return Text("paid")


@pytest.fixture
def paying(world):
    world.runtime.registry.add(oracle)
    return world


def paid(world, caller, times=5):
    return sum(world.gate.call("oracle", {}, caller).ok for _ in range(times))


def test_eight_processes_never_overspend_and_leave_one_chain(world, home):
    put(home / ".config/dwim/plugins/oracle.py", PLUGIN)
    world.policy("budgets: {day: $3.01, session: 100}")
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": home}
    spenders = [
        subprocess.Popen([sys.executable, "-c", SPENDER], env=environment(home, DWIM_PRINCIPAL=f"n{n}"), **options)
        for n in range(8)
    ]
    [spender.stdout.readline() for spender in spenders], [spender.stdin.close() for spender in spenders]
    answers = [word for spender in spenders for word in spender.stdout.read().split()]
    assert [spender.wait() for spender in spenders] == [0] * 8
    assert (answers.count("paid"), answers.count("budget_exhausted")) == (100, 100)
    assert sum(event["kind"] == "call" for event in world.events()) == 200 and world.own("audit_verify").ok
    assert {row["name"]: row["left"] for row in world.own("budget").result.rows}["for today"] == 0.01


def test_each_period_has_its_budget(paying, monkeypatch):
    class Clock(datetime):
        today = datetime(2026, 1, 30)
        now = classmethod(lambda cls: cls.today)

    monkeypatch.setattr(ledger, "datetime", Clock)
    paying.policy("budgets: {session: 1, day: 1.5, month: 2}")
    sessions = (replace(paying.agent, session=str(number)) for number in range(9))
    assert (paid(paying, next(sessions)), paid(paying, next(sessions))) == (2, 1)
    Clock.today = datetime(2026, 1, 31)
    assert (paid(paying, next(sessions)), paid(paying, next(sessions))) == (2, 0)
    Clock.today = datetime(2026, 2, 1)
    assert paid(paying, next(sessions)) == 2


def test_a_spent_budget_is_a_denial_that_names_its_line_and_spares_what_is_free(paying):
    paying.policy("budgets:\n  - {principal: tidy, day: 0.5}")
    assert paid(paying, paying.agent) == 1 and paid(paying, paying.user, 2) == 2
    failure = paying.call("oracle").failure
    assert (failure.code, failure.rule) == (
        "budget_exhausted",
        "policy.yaml, line 2",
    ) and "$0.10 of the $0.50" in failure.message
    assert paying.call("where").ok and "$0.10 of $0.50" in str(paying.own("budget", who="tidy").result.rows)
    assert paying.gate.call("oracle", {}, paying.user, dry_run=True).result.text == "Not run: it would cost $0.40."


def test_a_simulation_adds_costs_up_and_spends_nothing(paying):
    paying.policy("budgets: {day: 1}")
    rows = paying.call("simulate", calls=[{"capability": "oracle"}] * 3).result.rows
    assert [(row["decision"], row["cost"]) for row in rows] == [("allow", 0.4), ("allow", 0.4), ("deny", 0.4)]
    assert paid(paying, paying.agent) == 2


@pytest.mark.parametrize(("limit", "retryable"), [("calls", False), ("calls_per_minute", True)])
def test_calls_are_limited_for_others_and_not_for_the_user(world, limit, retryable):
    world.policy(f"limits: {{{limit}: 2}}")
    *made, refused = (world.call("where") for _ in range(3))
    assert all(each.ok for each in made) and (refused.failure.code, refused.failure.retryable) == (
        "limit_reached",
        retryable,
    )
    assert all(world.own("where").ok for _ in range(3))


def test_a_command_is_stopped_at_its_limit_of_time(world):
    world.policy("limits: {seconds: 0.5}")
    assert world.run("sleep 1000").failure.code == "limit_reached"
