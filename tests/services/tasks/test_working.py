"""A task's branch and worktree, with real git, and the real gate and sandbox."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from dwim.services.failure import Failed
from support import environment, git, put

KILLED = """
import os, pathlib, signal
from dwim.services.tasks import working
from dwim.shell.wiring import Runtime
runtime = Runtime(os.environ)
oversight = runtime.gate.oversight
with oversight.lent(oversight.bare_case("test", runtime.user(pathlib.Path.cwd()))) as context:
    work = working.begin(context, "demo", "recipe:demo", {"text": "a: 1\\r\\n\\udcff é"})
work.start("first"), (work.cwd / "app").write_text("two"), work.finish("first", {"output": "x\\n\\ny"})
work.start("second"), (work.cwd / "app").write_text("half"), (work.cwd / "half").touch()
os.kill(os.getpid(), signal.SIGKILL)
"""


def failure_of(action):
    with pytest.raises(Failed) as caught:
        action()
    return caught.value.failure


def test_a_task_has_one_commit_a_step_and_leaves_the_checkout_and_its_index_alone(shop):
    shop.dirty()
    before, index = shop.uncommitted(), (shop.repo / ".git/index").read_bytes()
    shop.cwd = shop.repo / "src"
    with shop.begin() as work:
        for step in ("a", "b"):
            work.start(step), put(work.cwd / step), work.finish(step)
        work.end()
    assert shop.git("log", "--format=%s", "dwim/demo").split("\n") == [
        "Ready for review",
        "b",
        "a",
        "Begin: demo",
        "First",
    ]
    assert shop.git("diff", "--name-only", "main", "dwim/demo") == "src/a\nsrc/b"
    assert (shop.repo / ".git/index").read_bytes() == index and shop.uncommitted() == before


@pytest.mark.parametrize("lost", ["nothing", "worktree", "all but the branch"])
def test_after_a_kill_it_goes_on_from_its_last_commit(shop, home, lost):
    killed = subprocess.run([sys.executable, "-c", KILLED], cwd=shop.repo, env=environment(home))
    assert killed.returncode == -signal.SIGKILL
    if lost == "nothing":
        (shop.repo / ".git/worktrees/demo/index.lock").touch()
    elif lost == "worktree":
        shutil.rmtree(shop.task().worktree)
    else:
        git(home, "clone", "repo", "other"), git(home / "other", "branch", "dwim/demo", "origin/dwim/demo")
        shutil.rmtree(shop.repo), shutil.rmtree(home / ".local/share")
        shop.cwd = home / "other"
    with shop.reopen() as work:
        assert work.task.given == {"text": "a: 1\r\n\udcff é"} and work.task.ending is None
        assert (work.task.finished, work.task.running) == ({"first": {"output": "x\n\ny"}}, ("second",))
        assert (work.cwd / "app").read_text() == "two" and not (work.cwd / "half").exists()
        work.finish("second")
    assert ([*shop.task().finished], shop.task().running) == (["first", "second"], ())


def test_until_a_file_changes_a_step_finds_only_the_users_commits_in_the_log(shop):
    with shop.begin() as work:
        work.finish("look", "nothing"), work.start("log")
        assert shop.as_worker(work, "run_command", command="git log --format=%s").result.text == "First"


def test_steps_side_by_side_are_each_running_until_they_finish(shop):
    with shop.begin() as work, ThreadPoolExecutor() as threads:
        [*threads.map(work.start, "abc")]
        work.finish("b"), work.abandon("c")
    assert ([*shop.task().finished], shop.task().running) == (["b"], ("a",))


def test_only_one_works_on_it_at_a_time_and_a_namesake_gets_a_number(shop):
    with shop.begin(), shop.begin() as second:
        assert failure_of(shop.reopen).code == "task_busy" and second.task.name == "demo-2"
    shop.reopen().close()


def test_what_the_user_edits_in_the_worktree_is_kept(shop):
    put(shop.ready("demo", app="two\n").worktree / "app", "by hand\n")
    shop.reopen().close()
    assert shop.git("show", "dwim/demo:app") == "by hand" and shop.task().ending


def test_it_never_moves_a_branch_that_the_user_has_checked_out(shop):
    shop.ready("demo", app="two\n"), git(shop.repo, "switch", "dwim/demo")
    assert failure_of(shop.reopen).code == "in_use"


def test_it_starts_from_a_detached_head_and_runs_no_hook(shop, home):
    for hook in ("pre-commit", "post-commit", "post-checkout", "reference-transaction", "post-index-change"):
        put(home / "hooks" / hook, f"#!/bin/sh\ntouch {home}/ran; exit 1\n").chmod(0o755)
    git(shop.repo, "switch", "--detach"), git(shop.repo, "config", "core.hooksPath", str(home / "hooks"))
    assert shop.ready("demo", app="two\n").onto == "" and not (home / "ran").exists()


def test_where_there_can_be_no_task_it_says_why(shop, home):
    shop.cwd = shop.ready("demo").worktree
    assert failure_of(shop.begin).code == "inside_a_task"
    shop.cwd = home
    assert failure_of(shop.begin).code == "not_a_repository"
    git(home, "init", "empty")
    shop.cwd = home / "empty"
    assert failure_of(shop.begin).code == "no_commit"


@pytest.mark.usefixtures("walls")
def test_its_worker_changes_the_worktree_with_no_question(shop):
    with shop.begin() as work:
        for command in ("echo two > app && rm mine", "python3 -c \"open('made', 'w')\"; mkdir -p ~/.cache/x"):
            assert shop.as_worker(work, "run_command", command=command).applied
        assert shop.as_worker(work, "edit_file", file=work.cwd / "src/lib", old="one", new="two").applied
        assert "M app" in shop.as_worker(work, "run_command", command="git status --short").result.text
        assert sorted(os.listdir(work.cwd)) == [".git", "app", "made", "src"]


@pytest.mark.parametrize(
    "command",
    [
        "echo x > ~/repo/app",
        "touch inside; python3 -c \"import os; open(os.environ['HOME'] + '/repo/app', 'w')\"",
        "ln -s ~/repo link && echo x > link/app",
        "echo 'gitdir: elsewhere' > .git",
        "echo x > ~/repo/.git/hooks/pre-commit",
        "git -c user.name=a -c user.email=a@b commit --allow-empty -m mine",
        "echo x > .envrc",
        'rm -rf "$PWD"',
    ],
)
def test_what_reaches_beyond_the_worktree_or_into_git_is_asked_about(shop, command):
    with shop.begin() as work:
        outcome = shop.as_worker(work, "run_command", command=command)
        assert outcome.request and not outcome.applied and not work.has_changes()
    assert (shop.repo / "app").read_text() == "one\n"


def test_the_worktree_is_lent_to_its_worker_alone_while_it_works_and_rules_still_hold(shop, home):
    put(home / ".config/dwim/policy.yaml", "rules:\n- {decision: deny, path: '**/mine', access: write}\n")
    with shop.begin() as work:
        other = replace(shop.user, principal="agent:other", cwd=work.cwd)
        assert shop.gate.call("run_command", {"command": "rm app"}, other).request
        assert shop.as_worker(work, "run_command", command="rm mine").failure.code == "denied"
    assert shop.as_worker(work, "run_command", command="rm app").request


def test_with_no_sandbox_only_a_command_that_names_all_it_changes_needs_no_leave(shop, tmp_path):
    shop = shop.with_only(tmp_path / "bin", "git", "bash", "rm", "mkdir")
    with shop.begin() as work:
        assert shop.as_worker(work, "run_command", command="mkdir out && echo two > out/x && rm app").applied
        assert (work.cwd / "out/x").read_text() == "two\n" and not (work.cwd / "app").exists()
        for command in ("bash mine > out/y", "rm ~/repo/app", "echo x > .git", "echo x > $(echo y)"):
            assert shop.as_worker(work, "run_command", command=command).request
