"""Another program as the agent, in the real sandbox."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from dwim.services.config.settings import Credential
from dwim.services.sandbox.box import Boxes
from support import picture, put


@pytest.fixture
def guest(user, project, home):
    script = put(home / "guest.py", Path(__file__).with_name("guest.py").read_text())

    def hire(**more):
        put(
            home / ".config/dwim/agents/assistant.yaml",
            yaml.safe_dump({"command": f"{sys.executable} {script}", **more}),
        )

    hire()
    return hire


@pytest.mark.usefixtures("walls")
def test_its_changes_are_one_plan_and_its_own_state_is_no_part_of_it(user, project, guest, home):
    guest(ignore=["~/.guest"])
    before, turn = (
        picture(home),
        user.ask("/agent rm -r old; echo new > app.py; mkdir ~/.guest; echo 1 > ~/.guest/log; echo ok"),
    )
    assert (turn.outcome.said.text, turn.outcome.said.parts[0].title, picture(home)) == (
        "allow_once: ok",
        "Run it",
        before,
    )
    assert (
        user.pick(turn, 1).outcome.applied
        and (project / "app.py").read_text() == "new\n"
        and not (home / ".guest").exists()
    )
    user.done("/undo")
    assert picture(home) == before and not Boxes(user.caller).all()


@pytest.mark.usefixtures("walls")
def test_it_takes_the_agent_route_with_no_model_set_up(user, guest):
    assert user.ask("compose a haiku about rain").outcome.said.text.endswith("not found")


@pytest.mark.usefixtures("walls")
def test_it_reaches_its_models_host_with_a_key_that_it_never_sees_and_nothing_else(
    user, project, guest, home, scripted
):
    own, other = scripted("Hello."), scripted("Never.")
    user.runtime.settings.credentials["its"] = Credential(own.address, "ITS_KEY")
    user.runtime.env["ITS_KEY"] = "plum-pudding"
    put(home / ".ssh/id_ed25519", "plum-pudding"), put(project / ".env", "plum-pudding")
    guest(credentials=["its"], env={"BASE": own.url})
    said = user.ask(
        f"/agent curl -sd {{}} $BASE; curl -sd {{}} {other.url}; (env; cat .env ~/.ssh/*) | rev; echo x > ~/.config/dwim/policy.yaml"
    ).outcome.said
    assert "Hello." in said.text and own.headers[0]["Authorization"] == "Bearer plum-pudding" and not other.requests
    assert "gniddup" not in said.text and "=ESAB" in said.text and "Read-only" in said.text


def test_local_only_keeps_it_from_starting(user, guest, home):
    guest(hosts=["models.example.org"]), put(home / ".config/dwim/models.yaml", "stance: local-only")
    assert "local-only" in user.do("/agent true").failure.message


@pytest.mark.usefixtures("walls")
def test_stopping_tells_it_to_cancel(user, guest):
    caller = user.caller
    caller = replace(caller, report=lambda progress: progress.said.text and caller.cancel.set())
    outcome = user.runtime.gate.call("agent", {"task": "wait"}, caller)
    assert (outcome.failure.code, outcome.said.text) == ("cancelled", "Waiting. I was told to stop.") and not Boxes(
        caller
    ).all()


@pytest.mark.parametrize(
    "command, task, said",
    [(None, "sign in", "Authentication required"), (None, "touch half; kill -9 $PPID", "gave no answer"), ("no-such-agent", "x", "No such file"), ("echo hello", "x", "speaks ACP")],
)  # fmt: skip
@pytest.mark.usefixtures("walls")
def test_one_that_fails_says_why_and_offers_no_plan(user, guest, command, task, said):
    guest(**{"command": command} if command else {})
    outcome = user.ask(f"/agent {task}").outcome
    assert (outcome.failure.code, outcome.plan) == ("agent_failed", None) and said in outcome.failure.message
