"""Reviewing, merging and discarding tasks, with real git, through the real gate."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from support import git, needs, put

GH = """#!/bin/sh
case $2 in
list) cat ~/pr 2>/dev/null || true ;;
*) [ -e ~/logged-out ] && { echo "run gh auth login" >&2; exit 4; }
   printf '%s\\0' "$@" >> ~/created; echo https://forge.example/pull/1 | tee ~/pr ;;
esac
"""


def test_a_review_has_the_commits_and_the_diff_and_changes_nothing(shop):
    shop.ready("demo", app="two\n", new="made\n")
    shop.commit(later="mine\n")
    review = shop.done("task_review", name="last").result
    assert [each["subject"] for each in review.data["commits"]] == ["Write app", "Write new"]
    assert ("Write app" in review.text, "-one\n+two" in review.text, "later" in review.text) == (True, True, False)
    assert (review.data["files"], (shop.repo / "app").read_text()) == (["app", "new"], "one\n")


@pytest.mark.parametrize("has_moved_on", [False, True])
def test_a_merge_its_undo_and_its_redo_leave_uncommitted_work_alone(shop, has_moved_on):
    task = shop.ready("demo", app="two\n", **{"src/a b*é": "made\n"})
    if has_moved_on:
        shop.commit(later="mine\n")
    shop.dirty()
    mine, head = shop.uncommitted(), shop.git("rev-parse", "HEAD")
    plan = shop.plan("task_merge").plan
    assert ("+two" in plan.diff, "Write app" in plan.diff, shop.git("rev-parse", "HEAD")) == (True, True, head)
    shop.done("task_merge", name="dwim/demo")
    merged = shop.git("rev-parse", "HEAD")
    assert ((shop.repo / "app").read_text(), shop.git("rev-parse", "HEAD^"), shop.uncommitted()) == (
        "two\n",
        head,
        mine,
    )
    assert shop.is_bare_of_tasks() and "only in the task" not in shop.git("log")
    os.utime(shop.repo / "app", (1, 1))
    shop.done("undo")
    assert ((shop.repo / "app").read_text(), shop.git("rev-parse", "HEAD"), shop.uncommitted()) == ("one\n", head, mine)
    assert (shop.task().tip, (task.worktree / "app").read_text()) == (task.tip, "two\n")
    shop.done("redo")
    assert (shop.git("rev-parse", "HEAD"), shop.uncommitted(), shop.is_bare_of_tasks()) == (merged, mine, True)


@pytest.mark.parametrize(
    ("theirs", "clash"),
    [("mine", "mine"), ("staged", "staged"), ("untracked", "untracked"), ("untracked/x", "untracked"), ("log", "log")],
)
def test_a_clash_with_uncommitted_work_is_a_failure_that_names_the_file(shop, theirs, clash):
    shop.ready("demo", **{theirs: "theirs\n"})
    shop.dirty(), put(shop.repo / ".git/info/exclude", "log\n"), put(shop.repo / "log", "ignored\n")
    before, failure = shop.uncommitted(), shop.failure("task_merge")
    assert (failure.code, failure.files, shop.uncommitted()) == ("would_overwrite", (clash,), before)
    assert (shop.repo / "log").read_text() == "ignored\n"


def test_a_file_can_become_a_folder(shop):
    with shop.begin() as work:
        (work.cwd / "app").unlink(), put(work.cwd / "app/main", "two\n"), shutil.rmtree(work.cwd / "src")
        put(work.cwd / "src", "flat\n"), work.finish("all"), work.end()
    shop.done("task_merge")
    assert [(shop.repo / name).read_text() for name in ("app/main", "src")] == ["two\n", "flat\n"]
    shop.done("undo")
    assert [(shop.repo / name).read_text() for name in ("app", "src/lib")] == ["one\n", "one\n"]


def test_an_edit_made_after_the_plan_or_after_the_merge_is_never_lost(shop):
    shop.ready("demo", app="two\n")
    waiting = shop.plan("task_merge")
    put(shop.repo / "app", "just now\n")
    assert shop.gate.approve(waiting, shop.user).failure.code == "stale_plan"
    git(shop.repo, "restore", "app"), shop.done("task_merge"), put(shop.repo / "app", "since\n")
    assert "moved on" in " ".join(shop.done("undo").plan.notes)
    assert (shop.repo / "app").read_text() == "since\n"


def test_named_tasks_merge_together_or_not_at_all_and_all_takes_those_that_can(shop):
    shop.ready("z", app="a\n"), shop.ready("b", app="b\n"), shop.ready("c", other="c\n")
    failure = shop.plan("task_merge", name="z, c and b").data()["failure"]
    assert (failure["code"], failure["category"], failure["files"]) == ("merge_conflict", "conflict", ("app",))
    assert failure["alternatives"][:2] == ("/task_merge z c", "/task_send_back b")
    assert shop.git("log", "--format=%s") == "First"
    note = shop.done("task_merge", every=True).plan.notes[0]
    [(left, state)] = shop.states().items()
    assert (state, note) == ("conflict", f"{left} is left out: it has conflicts in app.")
    assert {*shop.git("log", "--format=%s").split()} == {"First", *"zbc"} - {left}
    assert shop.failure("task_merge", every=True).code == "merge_conflict"
    shop.done("undo")
    assert (shop.git("log", "--format=%s"), shop.states()) == ("First", dict.fromkeys("zbc", "ready"))


def test_a_conflict_can_be_resolved_by_hand_and_markers_are_never_merged(shop):
    task = shop.ready("demo", app="theirs\n")
    shop.commit(app="mine\n", later="mine\n")
    assert shop.done("task_resolve").result.data["files"] == ["app"]
    assert (task.worktree / "app").read_text() == "<<<<<<< HEAD\nmine\n=======\ntheirs\n>>>>>>> dwim/demo\n"
    assert (shop.failure("task_merge").files, shop.states()) == (("app",), {"demo": "conflict"})
    put(task.worktree / "app", "both\n")
    assert shop.states() == {"demo": "ready"}
    assert shop.done("task_review").result.data["files"] == ["app"]
    shop.done("task_merge")
    assert ((shop.repo / "app").read_text(), shop.git("status", "--porcelain")) == ("both\n", "")


def test_on_another_branch_only_the_tasks_own_changes_come(shop):
    git(shop.repo, "switch", "-c", "feature"), shop.commit(unfinished="mine\n")
    shop.ready("demo", app="two\n")
    git(shop.repo, "switch", "main")
    assert "begun on feature" in shop.done("task_merge").plan.notes[0]
    assert ((shop.repo / "app").read_text(), (shop.repo / "unfinished").exists()) == ("two\n", False)


def test_with_no_name_the_task_of_another_repository_is_only_asked_about(shop, home):
    shop.ready("demo", app="two\n")
    git(home, "init", "other")
    shop.cwd = home / "other"
    assert [shop.failure(name).code for name in ("task_merge", "task_discard")] == ["needs_answer"] * 2
    assert shop.done("task_merge", name="demo").applied


def test_it_merges_on_a_detached_head_and_from_any_folder(shop, home):
    git(shop.repo, "switch", "--detach")
    shop.ready("demo", app="two\n")
    shop.cwd = home
    assert "not on a branch" in shop.done("task_merge").plan.notes[0]
    assert (shop.git("show", "HEAD:app"), shop.git("show", "main:app")) == ("two", "one")
    shop.done("undo")
    assert (shop.repo / "app").read_text() == "one\n"


def test_one_that_was_merged_by_hand_is_only_closed(shop):
    shop.ready("demo", app="two\n")
    git(shop.repo, "merge", "dwim/demo")
    head = shop.git("rev-parse", "HEAD")
    assert shop.states() == {"demo": "merged"}
    shop.done("task_merge")
    assert (shop.git("rev-parse", "HEAD"), shop.is_bare_of_tasks()) == (head, True)


def test_hooks_run_as_for_a_fast_forward_and_one_that_refuses_leaves_all_as_it_was(shop, home):
    shop.ready("demo", app="two\n")
    for name, line in (("pre-commit", "exit 1"), ("post-merge", "touch ~/ran"), ("reference-transaction", "exit 1")):
        put(shop.repo / ".git/hooks" / name, f"#!/bin/sh\n{line}\n").chmod(0o755)
    assert "hook" in shop.failure("task_merge").message
    assert (shop.git("status", "--porcelain"), shop.states()) == ("", {"demo": "ready"})
    (shop.repo / ".git/hooks/reference-transaction").unlink()
    assert "pre-commit" in shop.done("task_merge").plan.notes[0]
    assert (home / "ran").exists()


def test_the_commit_is_signed_if_the_users_are(shop, home):
    needs("ssh-keygen")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    shop.ready("demo", app="two\n"), shop.dirty()
    settings = "[user]\nname=A\nemail=a@example.com\nsigningKey=~/{}\n[gpg]\nformat=ssh\n[commit]\ngpgSign=true\n"
    mine = shop.uncommitted()
    put(home / ".gitconfig", settings.format("lost"))
    assert (shop.failure("task_merge").code, shop.git("log", "--format=%s")) == ("git_error", "First")
    put(home / ".gitconfig", settings.format("key"))
    shop.done("task_merge")
    assert ("SSH SIGNATURE" in shop.git("cat-file", "commit", "HEAD"), shop.uncommitted()) == (True, mine)
    shop.done("undo")
    assert (shop.git("log", "--format=%s"), shop.uncommitted()) == ("First", mine)


def test_what_cannot_be_merged_now_says_why(shop, home):
    assert shop.failure("task_merge").code == "not_found"
    with shop.begin("busy"):
        assert [shop.failure(name).code for name in ("task_merge", "task_discard")] == ["task_busy"] * 2
    shop.ready("demo", app="two\n")
    assert [shop.failure("task_merge", name=name).code for name in ("", "--x")] == ["needs_answer", "not_found"]
    put(shop.repo / ".git/MERGE_HEAD", shop.git("rev-parse", "HEAD"))
    assert shop.failure("task_merge", name="demo").code == "under_way"
    (shop.repo / ".git/MERGE_HEAD").unlink(), git(shop.repo, "switch", "dwim/demo")
    assert shop.failure("task_discard", name="demo").code == "in_use"
    git(shop.repo, "switch", "--orphan", "empty")
    assert shop.failure("task_merge", name="demo").code == "no_commit"
    shop.cwd = home
    assert shop.failure("task_merge", every=True).code == "not_a_repository"


def test_an_agents_merge_waits_for_the_user_and_it_sees_no_other_repositorys_tasks(shop, home):
    shop.ready("demo", app="two\n")
    agent = replace(shop.user, principal="agent:other")
    assert shop.gate.call("tasks", {}, replace(agent, cwd=home)).result.rows == []
    assert shop.gate.call("task_send_back", {"name": "demo", "comment": "x"}, agent).failure.code == "denied"
    waiting = shop.gate.call("task_merge", {}, agent)
    assert waiting.request and (shop.repo / "app").read_text() == "one\n"
    assert shop.gate.approve(waiting, shop.user).applied and (shop.repo / "app").read_text() == "two\n"


@pytest.mark.usefixtures("walls")
def test_a_discard_takes_the_worktree_and_the_sandbox_and_undo_brings_back_even_what_git_ignores(shop):
    task = shop.ready("demo", **{".gitignore": "built\n", "built": "costly\n"})
    shop.done("sandbox_create", name="box", branch="dwim/demo")
    assert shop.gate.call("sandbox_create", {"name": "inside"}, replace(shop.user, cwd=task.worktree)).ok
    shop.done("task_discard")
    assert shop.is_bare_of_tasks() and not shop.done("sandboxes").result.rows
    shop.done("undo")
    assert ((task.worktree / "built").read_text(), len(shop.done("sandboxes").result.rows)) == ("costly\n", 2)
    assert shop.done("task_review").result.data["files"] == [".gitignore"]


def test_a_worktree_goes_once_its_branch_is_deleted_by_hand(shop):
    gone, kept = shop.ready("gone", app="two\n"), shop.ready("kept", app="three\n")
    put(gone.worktree / "notes", "by hand\n"), git(shop.repo, "branch", "-D", "dwim/gone")
    [report] = shop.done("sweep").result.data
    assert (gone.worktree.exists(), "gone" in shop.git("worktree", "list"), kept.worktree.exists()) == (0, 0, 1)
    shop.done("undo", change=int(report.partition('"undo ')[2].partition('"')[0]))
    assert (shop.runtime.recover(shop.user), (gone.worktree / "notes").read_text()) == ([], "by hand\n")


def test_a_pull_request_is_a_draft_of_its_changes_alone_and_is_updated_later(shop, home):
    task = shop.ready("Say $(hi) --web", app="two\n")
    assert shop.failure("task_pull_request").code == "not_found"
    git(home, "init", "--bare", "remote"), git(shop.repo, "remote", "add", "origin", str(home / "remote"))
    git(shop.repo, "push", "origin", "main")
    shop = shop.with_only(home / "bin", "git", "cat", "tee")
    assert shop.failure("task_pull_request").code == "missing_program"
    put(home / "bin/gh", GH).chmod(0o755), put(home / "logged-out")
    assert "gh auth login" in shop.failure("task_pull_request").message
    (home / "logged-out").unlink()
    assert "https://forge.example/pull/1" in json.dumps(shop.done("task_pull_request").data())
    put(task.worktree / "app", "three\n")
    assert "up to date" in shop.done("task_pull_request").plan.notes[-1]
    branch, words = f"{task.branch}-{task.commits[0].id[:6]}", (home / "created").read_text().split("\0")
    assert words[:6] == ["pr", "create", "--draft", f"--head={branch}", "--base=main", "--title=Say $(hi) --web"]
    pushed = shop.git(f"--git-dir={home / 'remote'}", "log", "--patch", f"main..{branch}")
    assert (words.count("create"), "+two" in pushed, "+three" in pushed, "only in the task" in pushed) == (1, 1, 1, 0)


@pytest.mark.parametrize(
    ("line", "intent", "arguments"),
    [
        ("show my tasks", "tasks", {}),
        ("show the diff of task port", "task_review", {"name": "port"}),
        ("/task list", "tasks", {}),
        ("review the task fix-login", "task_review", {"name": "fix-login"}),
        ("please review the fix-login task", "task_review", {"name": "fix-login"}),
        ("what did task docs change?", "task_review", {"name": "docs"}),
        ("/task_review", "task_review", {}),
        ("/task review dwim/docs", "task_review", {"name": "dwim/docs"}),
        ("merge task docs", "task_merge", {"name": "docs"}),
        ("merge the docs task", "task_merge", {"name": "docs"}),
        ("merge the task", "task_merge", {}),
        ("merge tasks a, b and c", "task_merge", {"name": "a, b and c"}),
        ("/task_merge a b", "task_merge", {"name": "a b"}),
        ("/task_merge all", "task_merge", {"every": True}),
        ("merge all my tasks", "task_merge", {"every": True}),
        ("discard task docs", "task_discard", {"name": "docs"}),
        (
            "send task docs back: it's wrong, i think",
            "task_send_back",
            {"name": "docs", "comment": "it's wrong, i think"},
        ),
        ("send back the task docs", "task_send_back", {"name": "docs"}),
        ("/task_send_back docs one\ntwo", "task_send_back", {"comment": "docs one\ntwo"}),
        ("start a task to port the tests", "task_start", {"task": "port the tests"}),
        ("resume the task docs", "task_resume", {"name": "docs"}),
        ("stop the background task", "task_stop", {}),
        ("delete the task docs", "task_discard", {"name": "docs"}),
        ("stop task docs", "task_stop", {"name": "docs"}),
        ("resolve the conflicts in task docs", "task_resolve", {"name": "docs"}),
        ("open a draft pr for the task docs", "task_pull_request", {"name": "docs"}),
    ],
)
def test_its_english_is_understood(user, line, intent, arguments):
    route = user.kernel.route(line, user.runtime.surroundings(user.cwd))
    assert (route.intent, route.arguments, route.problem) == (intent, arguments, None)


@pytest.mark.parametrize(
    "line",
    [
        "merge fix-login into main", "merge all the pdfs", "delete task.txt", "stop task 1234", "show the task manager",
        "delete the cron task", "show me the build task", "don't merge task docs", "merge task docs into release", "merge task docs if the tests pass",
    ],
)  # fmt: skip
def test_what_only_sounds_alike_is_not_taken_for_it(user, line):
    route = user.kernel.route(line, user.runtime.surroundings(user.cwd))
    assert not (route.intent or "").startswith("task_"), route
