import json
from dataclasses import replace

from dwim import Context, Plan, Selector, Trash, capability
from support import put


def events(user):
    return [json.loads(line) for line in user.runtime.log.path.read_text().splitlines()]


def test_a_change_waits_for_approval_and_every_step_is_logged(user, home):
    put(home / "secret-plans.txt")
    turn = user.ask("delete secret-plans.txt")
    assert (home / "secret-plans.txt").exists() and not turn.outcome.applied
    assert user.runtime.gate.approve(turn.outcome, user.caller).applied
    kinds = [event["kind"] for event in events(user)]
    assert kinds == ["request", "call", "plan", "outcome", "approval", "apply", "outcome"]
    assert {event["principal"] for event in events(user)} == {"user"}
    assert "secret-plans" not in user.runtime.log.path.read_text()


def test_only_the_user_approves_and_the_change_stays_the_askers(user, home):
    gate, agent = user.runtime.gate, replace(user.caller, principal="agent:tidy")
    waiting = gate.call("trash", {"files": {"paths": [str(put(home / "a"))]}}, agent)
    assert gate.approve(waiting, agent).failure.code == "denied" and (home / "a").exists()
    assert gate.approve(waiting, user.caller).applied and not (home / "a").exists()
    assert next(event for event in events(user) if event["kind"] == "apply")["principal"] == "agent:tidy"


def test_an_approval_covers_the_plan_that_was_shown_once(user, home):
    gate = user.runtime.gate
    waiting = gate.call("trash", {"files": Selector(paths=(put(home / "a"),))}, user.caller)
    swapped = replace(waiting, plan=replace(waiting.plan, effects=[Trash(put(home / "b"))]))
    assert gate.approve(swapped, user.caller).failure.code == "stale_plan" and (home / "b").exists()
    assert gate.approve(waiting, user.caller).applied
    assert gate.approve(waiting, user.caller).failure.code == "stale_plan"


def test_leaving_effects_out_makes_a_new_plan_without_their_folders(user, home):
    put(home / "a.pdf"), put(home / "b.png")
    turn = user.ask("organize this folder")
    index = next(i for i, effect in enumerate(turn.outcome.plan.effects) if effect.path.name == "b.png")
    smaller = user.runtime.gate.amend(turn.outcome, {index}, user.caller)
    assert user.runtime.gate.approve(smaller, user.caller).applied
    assert sorted(path.name for path in home.glob("[!.]*")) == ["Documents", "b.png"]


def test_whatever_a_capability_does_wrong_comes_back_as_a_failure(user, home):
    @capability()
    def sly(context: Context) -> Plan:
        """Changes, and does not say so."""
        return Plan("x", [Trash(put(home / "a"))])

    user.runtime.registry.add(sly)
    call = user.runtime.gate.call
    assert call("sly", {}, user.caller).failure.category == "internal"
    assert call("port", {"port": "eighty"}, user.caller).failure.code == "bad_argument"
    assert call("port", {"port": 1, "extra": 2}, user.caller).failure.code == "bad_argument"
    assert call("nonesuch", {}, user.caller).failure.code == "unknown_capability"


def test_the_home_itself_cannot_be_trashed(user):
    assert user.do("delete my home folder").failure.code == "denied"
