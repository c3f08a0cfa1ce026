"""Agents at work on tasks, with a scripted model."""

import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from scripted import Raw, Refusal, call, run
from support import DWIM, environment, git, put, run_dwim, until


def prompt_of(request):
    return next(message["content"] for message in request["messages"] if message["role"] == "user")


def task_command(shop, *arguments):
    done = run_dwim(shop.home, "task", *arguments, "--json", cwd=shop.repo)
    return done.returncode, json.loads(done.stdout)


def test_each_step_is_a_commit_and_it_ends_in_the_review(shop, model):
    shop.commit(**{"AGENTS.md": "Indent with tabs.\n"}), shop.dirty()
    server = model(call("edit", path="lib", new="two\n"), run("cat lib > ../copy"), "All **done**.")
    mine, shop.cwd = shop.uncommitted(), shop.repo / "src"
    review = shop.plan("task_start", task="Update the lib")
    assert shop.git("log", "--format=%s", "main..dwim/update-lib").splitlines()[::-1] == [
        "Begin: Update the lib", "edit lib", "$ cat lib > ../copy", "Ready for review",
    ]  # fmt: skip
    assert (review.said.text, "+two" in review.plan.diff, (shop.repo / "copy").exists()) == ("All **done**.", 1, 0)
    assert review.data()["result"]["task"] == "update-lib" and "Indent with tabs" in server.heard
    assert shop.gate.approve(review, shop.user).applied
    assert ((shop.repo / "copy").read_text(), shop.uncommitted(), shop.is_bare_of_tasks()) == ("two\n", mine, True)
    assert shop.git("log", "-1", "--format=%B").startswith("Update the lib\n\nAll **done**.")


@pytest.mark.usefixtures("walls")
def test_three_side_by_side_with_two_in_conflict_end_merged_and_uncommitted_work_is_untouched(shop, model):
    together = threading.Barrier(3, timeout=30)

    def reply(request):
        prompt = prompt_of(request)
        if request["messages"][-1]["role"] == "tool":
            return "Done."
        if "had conflicts" in prompt:
            return run("sed -i '/^[<=>]/d' app")
        together.wait()
        name = prompt.partition("# The task\n")[2].split()[0]
        return call("edit", path="other" if name == "third" else "app", new=f"{name}\n")

    model(reply), shop.dirty()
    mine, names = shop.uncommitted(), ("first", "second", "third")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: shop.done("task_start", task=name, mode="keep"), names))
    assert (shop.states(), shop.uncommitted()) == (dict.fromkeys(names, "ready"), mine)
    shop.done("task_merge", name="first")
    status, outcome = task_command(shop, "merge", "second", "--yes")
    failure = outcome["failure"]
    assert (status, failure["code"], failure["files"], outcome["applied"]) == (1, "merge_conflict", ["app"], False)
    shop.done("task_merge", name="third")
    assert (shop.states(), shop.uncommitted()) == ({"second": "conflict"}, mine)
    assert run_dwim(shop.home, "do", "--yes", failure["alternatives"][0], cwd=shop.repo).returncode == 0
    assert [(shop.repo / name).read_text() for name in ("app", "other")] == ["first\nsecond\n", "third\n"]
    assert (shop.uncommitted(), shop.is_bare_of_tasks()) == (mine, True)


def test_after_a_kill_it_goes_on_from_the_branch_alone(shop, home, model):
    script = (run("echo 1 >> log; echo $((6 * 7))"), Raw("", hangs=True), run("echo 2 >> log"), "Done.")
    server, command = model(*script), [DWIM, "task", "start", "count", "up"]
    with subprocess.Popen(command, cwd=shop.repo, env=environment(home), stdin=subprocess.DEVNULL) as dwim:
        try:
            until(lambda: len(server.requests) == 2)
            assert shop.states() == {"count-up": "at work"}
        finally:
            dwim.kill()
    assert shop.states() == {"count-up": "interrupted"}
    shutil.rmtree(home / ".local")
    assert task_command(shop, "resume", "--yes")[0] == 0
    assert all(part in prompt_of(server.requests[2]) for part in ("count up", "$ echo 1 >> log", "42"))
    assert (shop.repo / "log").read_text() == "1\n2\n"


def test_a_call_that_was_stopped_is_undone_and_the_agent_is_told(shop, model):
    server = model(run("echo half > half; sleep 600"), call("edit", path="app", new="two\n"), "Done.")
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(shop.plan, "task_start", task="demo")
        try:
            until(lambda: "Running" in shop.git("log", "--branches", "--format=%s"))
        finally:
            shop.done("task_stop")
    assert (working.result().failure.code, shop.states()) == ("cancelled", {"demo": "interrupted"})
    assert shop.done("task_resume", mode="keep").said.facts["files"] == ["app"]
    assert "interrupted" in prompt_of(server.requests[1]) and "sleep 600" in prompt_of(server.requests[1])


def test_a_failure_keeps_its_steps_to_go_on_from(shop, model):
    model(call("edit", path="app", new="two\n"), Refusal(400), "Done.")
    assert "/task_resume demo" in shop.plan("task_start", task="demo").said.note
    assert shop.states() == {"demo": "failed"}
    assert "did not finish" in shop.plan("task_merge").plan.notes[0]
    assert shop.done("task_resume").applied and (shop.repo / "app").read_text() == "two\n"


@pytest.mark.parametrize("is_a_recipes", [False, True])
def test_sent_back_it_goes_on_with_the_comment(shop, model, is_a_recipes):
    first = [] if is_a_recipes else [call("edit", path="app", new="two\n"), "I wrote two."]
    server = model(*first, call("edit", path="app", old="two", new="three"), "Now three.")
    shop.ready("demo", app="two\n") if is_a_recipes else shop.done("task_start", task="demo", mode="keep")
    assert shop.failure("task_send_back", comment="demo").code == "needs_answer"
    review = shop.plan("task_send_back", comment="demo Make it three")
    assert "sent it back\nMake it three" in (prompt := prompt_of(server.requests[-1]))
    assert ("Write app" if is_a_recipes else "I wrote two.") in prompt
    assert "Sent back: Make it three" in review.plan.diff and "-one\n+three" in review.plan.diff


def test_what_reaches_beyond_the_worktree_pauses_it_for_an_answer(shop, model):
    server = model(run("echo x > ~/repo/app"), call("edit", path="new", new="x"), "Done.")
    paused = shop.plan("task_start", task="demo", mode="keep")
    assert paused.request and shop.states() == {"demo": "at work"}
    shop.gate.approve(paused, shop.user, "no")
    assert shop.done("agent", resume=paused.said.paused).said.facts["files"] == ["new"]
    assert ("declined" in server.results[0], (shop.repo / "app").read_text()) == (True, "one\n")


def test_in_the_background_it_outlives_its_starter_waits_for_answers_and_leaves_a_notice(shop, home, model):
    model(run("echo x > ~/outside"), call("edit", path="app", new="two\n"), "Done.")
    assert task_command(shop, "start", "--background", "--name", "demo", "do it")[1]["result"]["branch"] == "dwim/demo"
    try:
        [request] = until(shop.gate.oversight.approvals.waiting)
        assert shop.states() == {"demo": "at work"}
        shop.done("review", number=request.number)
        [notice] = until(shop.runtime.staff.notices.unseen)
    finally:
        shop.plan("task_stop")
    assert (notice.text, shop.states()) == ("The task demo is ready. /task_review demo shows it.", {"demo": "ready"})
    assert ((home / "outside").exists(), (shop.repo / "app").read_text()) == (True, "one\n")


@pytest.mark.usefixtures("walls")
def test_another_coding_agent_works_in_the_worktree_too_and_its_sandbox_goes(shop, home):
    script = put(home / "guest.py", (Path(__file__).parents[1] / "agent/guest.py").read_text())
    put(home / ".config/dwim/agents/guest.yaml", f"command: {sys.executable} {script}\n")
    review = shop.plan("task_start", task="echo two > app; exit", agent="guest")
    assert ("+two" in review.plan.diff, (shop.repo / "app").read_text()) == (True, "one\n")
    assert shop.done("sandboxes").result.rows == []


def test_a_recipes_task_is_resumed_by_its_name_from_anywhere(shop, home):
    put(home / "r.yaml", "name: demo\nsteps: ['echo 1 >> log', 'cat ~/later >> log']")
    assert run_dwim(home, "recipe", "run", "~/r.yaml", "--yes", cwd=shop.repo).returncode == 1
    put(home / "later", "2\n")
    assert run_dwim(home, "task", "resume", "demo", "--yes").returncode == 0
    assert (shop.repo / "log").read_text() == "1\n2\n"


def test_in_the_background_nothing_goes_to_a_cloud_model_without_leave(shop, model):
    server = model("Done.", local=False)
    assert shop.failure("task_start", task="demo", mode="unattended").code == "needs_approval"
    [notice] = shop.runtime.staff.notices.unseen()
    assert ("/task_resume demo" in notice.text, server.requests, shop.states()) == (True, [], {"demo": "failed"})


def test_it_stops_if_its_branch_is_deleted_meanwhile(shop, model):
    model(lambda request: git(shop.repo, "branch", "-D", "dwim/demo") or run("touch made"))
    assert "is gone" in shop.failure("task_start", task="demo").message
    assert shop.done("sweep") and shop.is_bare_of_tasks()


def test_a_job_that_changes_nothing_leaves_no_branch(shop, model):
    model(call("read", path="app"), "It says one.")
    assert (shop.done("task_start", task="what is in app?").said.text, shop.is_bare_of_tasks()) == ("It says one.", 1)


def test_no_secret_reaches_the_branch(shop, model):
    key = "ghp_" + "a1B2c3" * 6
    model(run(f"echo {key}; touch made"), f"It is {key}")
    shop.done("task_start", task=f"{key} is the token", mode="keep")
    assert "a1b2c3" not in shop.git("log", "--all", "--format=%D %B").lower()


def test_where_no_job_can_be_done_it_says_why_and_leaves_nothing(shop, home, model):
    assert shop.failure("task_start", task="demo", mode="background").code == "no_language_model"
    server = model("Done.")
    assert shop.failure("task_start", task=" ").code == "bad_argument"
    assert shop.failure("task_start", task="x" * 60_000).code == "too_long"
    assert shop.failure("task_start", task="demo", agent="nobody").code == "bad_config"
    assert shop.gate.call("task_start", {"task": "demo"}, replace(shop.user, private=True)).failure
    assert shop.gate.call("task_start", {"task": "demo"}, shop.user, dry_run=True).ok
    git(home, "init", "empty"), put(home / "plain/file")
    for shop.cwd, code in ((home / "empty", "no_commit"), (home / "plain", "not_a_repository")):
        assert shop.failure("task_start", task="demo").code == code
    assert (server.requests, shop.is_bare_of_tasks()) == ([], True)
