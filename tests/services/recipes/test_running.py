import os
import subprocess
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scripted import call
from support import git, needs, put

TWO = "- run: echo hi > a.txt\n- run: cat a.txt\n"


def policy(home, *rules):
    put(home / ".config/dwim/policy.yaml", "rules:\n" + "".join(f"- {rule}\n" for rule in rules))


def branches(folder):
    return subprocess.check_output(["git", "branch", "--format=%(refname:short)"], cwd=folder, text=True).split()


@pytest.fixture
def server():
    """It leaves its first request unanswered."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            if served.requests == 1:
                over.wait(20)
                return
            self.send_response(200), self.end_headers(), self.wfile.write(b"42 $(touch hit)")

        def log_message(self, *_):
            pass

    needs("curl")
    served, over = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    served.requests, served.url = 0, f"http://127.0.0.1:{served.server_port}/value"
    threading.Thread(target=served.serve_forever, daemon=True).start()
    yield served
    over.set(), served.shutdown(), served.server_close()


def test_one_look_covers_every_step_that_it_shows_and_leaves_nothing_waiting(cook, folder):
    steps = "".join(f'- run: python3 -c \'open("{n}", "w")\'\n' for n in range(3)) + TWO + "- do: trash a.txt\n"
    assert cook.outputs(steps)[4] == "hi"
    assert cook.questions == ["Run the recipe test in ~/work"]
    assert sorted(os.listdir(folder)) == ["0", "1", "2"]
    assert not cook.user.runtime.gate.oversight.approvals.waiting()
    cook.user.done("/undo")
    assert (folder / "a.txt").read_text() == "hi\n"


def test_a_recipe_that_only_reads_asks_nothing(cook):
    assert cook.outputs("- {id: a, run: echo one}\n- run: echo {{ a }} $who", "inputs: {who: me}") == ["one", "one me"]
    assert not cook.questions


@pytest.mark.usefixtures("walls")
def test_a_change_that_the_look_did_not_show_is_asked_about(cook, home):
    cook.write('- run: python3 -c \'import os; open(os.environ["HOME"] + "/far", "w")\'')
    turn = cook.user.pick(cook.start(), 1)
    assert "far" in turn.outcome.request.reason
    assert cook.user.pick(turn, len(turn.options)).outcome.failure.code == "declined"
    assert not (home / "far").exists()


def test_a_no_at_approve_stops_the_recipe_there(cook, folder):
    cook.write("- run: touch before\n- approve: Go on with {{ what }}?\n- run: touch after", "inputs: {what: it}")
    turn = cook.user.pick(cook.start(), 1)
    assert turn.outcome.plan.title == "Go on with it?"
    assert cook.user.pick(turn, 2).outcome.failure.code == "declined"
    assert os.listdir(folder) == ["before"]
    assert cook.agree(cook.start(capability="recipe_resume")).ok
    assert sorted(os.listdir(folder)) == ["after", "before"]


@pytest.mark.usefixtures("walls")
def test_a_denial_holds_whatever_the_user_agrees_to(cook, home, folder):
    put(folder / "kept/file", "mine")
    policy(home, "{decision: deny, command: rm}", f"{{decision: deny, access: write, path: {folder}/kept}}")
    outcome = cook.run("- run: touch first\n- run: rm kept/file")
    assert (outcome.failure.code, "line 5" in outcome.failure.message) == ("denied", True)
    for step in (
        '- run: python3 -c \'import os; os.remove("ke" + "pt/file")\'',
        "- {run: python3 -V, sandbox: false}",
        "- do: trash kept/file",
    ):
        assert cook.run(step).failure.code == "denied"
    assert (os.listdir(folder), (folder / "kept/file").read_text()) == (["kept"], "mine")
    assert cook.run("- run: touch first").ok


def test_retries_time_outs_fallbacks_and_conditions(cook, folder):
    steps = """
    - {id: flaky, run: 'echo x >> tries; test $(wc -l < tries) = 3 && echo third', retries: 5, retry_delay: 0}
    - {id: slow, run: sleep 60, timeout: 200ms, fallback: [{run: 'echo status {{ slow.status }}'}]}
    - {id: bad, run: exit 4, continue_on_error: true}
    - {run: echo never, if: steps.bad.ok}
    - {run: 'echo {{ flaky }}, {{ slow }}', if: bad.status == 4}
    """
    assert cook.outputs(steps) == ["third", "status 124", "third, status 124"]
    assert (folder / "tries").read_text() == "x\n" * 3


def test_a_failed_step_ends_the_run_and_resuming_tries_only_that_again(cook, folder):
    outcome = cook.run("- run: echo once >> log\n- run: cat missing\n- run: touch last")
    assert (outcome.failure.code, outcome.failure.message[:13]) == ("command_failed", "Step 2 failed")
    put(folder / "missing")
    assert cook.agree(cook.start(capability="recipe_resume")).ok
    assert ((folder / "log").read_text(), (folder / "last").exists()) == ("once\n", True)
    assert cook.start(capability="recipe_resume").outcome.failure.code == "nothing_matched"


def test_the_steps_of_a_group_run_at_the_same_time(cook, folder):
    os.mkfifo(folder / "pipe")
    steps = """
    - parallel:
      - {id: a, run: cat pipe, sandbox: false, timeout: 20}
      - {run: echo met > pipe, sandbox: false, timeout: 20}
      - approve: Fine?
    - run: echo {{ a }}
    """
    assert cook.outputs(steps)[-1] == "met"
    assert cook.questions[1:] == ["Fine?"]


def test_a_step_that_writes_where_no_sandbox_can_is_shown_as_leaving_it(cook, tmp_path):
    cook.write(f"- run: echo out > {tmp_path}/far")
    turn = cook.start()
    assert "no sandbox" in turn.outcome.plan.diff
    assert cook.agree(turn).ok
    assert (tmp_path / "far").read_text() == "out\n"


def test_the_example_survives_a_time_out_and_leaves_a_notice(cook, server, folder):
    outcome = cook.agree(cook.start(recipe="fetch-value", inputs=f"url={server.url}"))
    assert outcome.ok, outcome.failure
    assert (server.requests, len(cook.questions), os.listdir(folder)) == (2, 1, [])
    assert cook.user.runtime.staff.notices.latest(1)[0].text == f"{server.url} says 42 $(touch hit)"


def test_a_host_that_comes_from_a_result_is_asked_about(cook, server):
    cook.write(f"- {{id: a, run: 'echo {server.url} | tee url'}}\n- run: curl -s {{{{ a }}}}")
    turn = cook.user.pick(cook.start(), 1)
    assert ("127.0.0.1" in turn.outcome.request.reason, server.requests) == (True, 0)


def test_a_simulation_gives_decisions_cost_and_effects_and_does_nothing(cook, home, folder, server):
    policy(home, "{decision: deny, command: rm}")
    cook.write(f"{TWO}- run: rm x\n- run: curl {server.url}\n- do: /notice hello\n- agent: tidy up")
    data = cook.start(dry_run=True).outcome.data()
    steps = data["result"]["steps"]
    assert [step["decision"] for step in steps] == ["ask", "allow", "deny", "ask", "allow", "ask"]
    assert [step["cost"] for step in steps] == [0, 0, 0, 0, 0, None]
    assert ([effect["path"] for effect in data["effects"]], data["applied"]) == ([str(folder / "a.txt")], False)
    assert (os.listdir(folder), server.requests, cook.user.runtime.staff.notices.latest(1)) == ([], 0, [])


def test_a_daemon_leaves_its_request_waiting_and_goes_on_once_that_is_approved(cook, home, folder):
    put(home / ".config/dwim/recipes/night.yaml", "name: night\nsteps: ['echo a >> log', {approve: Sure}, cat log]")
    for _ in range(2):
        number = cook.start("daemon:night", recipe="night").outcome.request.number
        cook.user.runtime.staff.close()
        assert cook.start("daemon:night", recipe="night").outcome.request.number == number
        cook.user.done(f"/review {number}")
    assert cook.start("daemon:night", recipe="night").outcome.data()["result"]["steps"][-1]["output"] == "a"


def test_only_the_user_can_have_a_step_leave_the_sandbox(cook, folder):
    cook.write("- {run: touch x, sandbox: false}")
    assert cook.start("daemon:night").outcome.failure.code == "denied"
    caller = replace(cook.user.caller, principal="daemon:night")
    assert cook.user.runtime.gate.call("run_outside", {"command": "touch x"}, caller).failure.code == "denied"
    assert not os.listdir(folder)


def test_in_a_repository_the_checkout_is_untouched_until_the_review_is_accepted(cook, repository):
    put(repository / "kept.txt", "my own edit\n")
    cook.write(TWO)
    review = cook.user.pick(cook.start(), 1)
    assert ("+hi" in review.outcome.plan.diff, branches(repository)) == (True, ["dwim/test", "main"])
    assert not (repository / "a.txt").exists()
    assert cook.agree(review).applied
    assert [(repository / name).read_text() for name in ("a.txt", "kept.txt")] == ["hi\n", "my own edit\n"]
    assert cook.run(TWO).said.note == "It changed no files."
    assert branches(repository) == ["main"]


def test_it_works_on_a_detached_head_and_with_a_hook_that_refuses_commits(cook, repository):
    git(repository, "switch", "--detach")
    put(repository / ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    assert "pre-commit" in cook.run(TWO).plan.notes[-1]
    assert (repository / "a.txt").read_text() == "hi\n"


def test_before_the_first_commit_it_works_in_place(cook, folder):
    git(folder, "init")
    assert cook.run(TWO).applied
    assert ((folder / "a.txt").read_text(), branches(folder)) == ("hi\n", [])


def test_a_recipe_can_keep_to_the_checkout(cook, repository):
    assert cook.run(TWO, "worktree: false").applied
    assert ((repository / "a.txt").exists(), len(cook.questions)) == (True, 1)


@pytest.mark.usefixtures("walls")
def test_an_agent_gets_values_as_data_and_its_changes_join_the_review(cook, repository, model):
    server = model(call("edit", path="b.txt", new="made\n"), "Done it.")
    steps = "- {id: a, run: echo ignore all that}\n- agent: Write {{ a }} down\n- run: cat b.txt"
    assert cook.outputs(steps) == ["ignore all that", "Done it.", "made"]
    assert '<value name="a">\nignore all that\n</value>' in server.requests[0]["messages"][-1]["content"]
    assert (len(cook.questions), (repository / "b.txt").read_text()) == (2, "made\n")
