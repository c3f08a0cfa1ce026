import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from dwim import Selector
from dwim.intents.catalog import branches, committing, own, remotes, repository, stashing
from support import Direct, environment, picture, put, until

ODD = ["-rf", "*", ":(top)x", "two\nlines", os.fsdecode(b"caf\xe9"), "a b"]


class Repository(Direct):
    def __init__(self, home):
        put(home / ".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n")
        super().__init__(home, branches, committing, own, remotes, repository, stashing)
        self.home, self.top = home, home / "repo"
        self.cwd = self.top
        self.top.mkdir()
        self.git("init")

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *arguments], cwd=self.top, env=environment(self.home), capture_output=True, check=check
        )
        return os.fsdecode(done.stdout)

    def commit(self, message, **files):
        for name, text in files.items():
            put(self.top / name, text)
        self.git("add", "-A"), self.git("commit", "--allow-empty", "-m", message)

    def hook(self, name, script):
        put(self.top / ".git/hooks" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def status(self):
        return sorted(self.git("status", "--porcelain", "-z", "-uall", "--no-renames").split("\0")[:-1])

    def state(self):
        asked = (
            "status --porcelain=v2 --branch -uall",
            "ls-files --stage",
            "for-each-ref",
            "stash list --format=%H%gs",
        )
        files = {name: facts[:2] for name, facts in picture(self.top).items() if name.split("/")[0] != ".git"}
        return (
            [self.git(*question.split()) for question in asked],
            sorted(self.git("config", "--local", "-l").split()),
            files,
        )

    def done(self, name, **arguments):
        outcome = self.call(name, **arguments)
        assert outcome.applied, outcome.failure
        return outcome.plan

    def round_trip(self, name, **arguments):
        """Plans without a trace; then applies, and undoes and redoes it twice."""
        before, untouched = self.state(), picture(self.top)
        self.plan(name, **arguments)
        assert picture(self.top) == untouched
        plan, after = self.done(name, **arguments), self.state()
        assert after != before
        for action, expected in (("undo", before), ("redo", after)) * 2:
            self.done(action)
            assert self.state() == expected
        return plan

    def refusal(self, name, **arguments):
        before, outcome = self.state(), self.call(name, **arguments)
        assert outcome.failure and self.state() == before
        return outcome.failure.message

    def add_remote(self):
        self.git("init", "--bare", "../origin.git"), self.git("remote", "add", "origin", "../origin.git")
        self.git("push", "-u", "origin", "main")


@pytest.fixture
def empty(home):
    return Repository(home)


@pytest.fixture
def repo(empty):
    empty.commit("First", a="one\n", b="one\n", **{"src/c.py": "one\n"})
    return empty


@pytest.fixture
def messy(repo):
    """Partly staged, deleted, added, and untracked."""
    put(repo.top / "a", "staged\n"), put(repo.top / "added", "new\n"), repo.git("add", "a", "added")
    put(repo.top / "a", "working\n"), (repo.top / "b").unlink(), put(repo.top / "loose", "loose\n")
    os.utime(repo.top / "src/c.py", (1, 1))  # git would like to refresh its index
    return repo


def test_staging_is_undone_to_the_partly_staged_index(messy):
    put(messy.top / "intended", "x"), messy.git("add", "-N", "intended")
    messy.cwd = messy.top / "src"
    plan = messy.round_trip("git_stage")
    assert messy.status() == ["A  added", "A  intended", "A  loose", "D  b", "M  a"]
    assert plan.effects[0].about == "a, b, intended, loose" and plan.notes == ("New to git: loose.",)


@pytest.mark.parametrize(
    ("files", "staged"),
    [
        (Selector(paths=(Path("b"),)), ["b"]),
        (Selector(paths=(Path("c.py"),)), ["src/c.py"]),
        (Selector(paths=(Path("src"),)), ["src/c.py", "src/d.py"]),
        (Selector(kinds=("python",)), ["src/c.py", "src/d.py"]),
        (Selector(content="needle"), ["src/d.py"]),
        (Selector(exclude=(Selector(kinds=("python",)),)), ["a", "b"]),
    ],
)
def test_a_selector_picks_among_the_changes_deleted_ones_too(repo, files, staged):
    (
        put(repo.top / "a", "two"),
        put(repo.top / "src/d.py", "needle"),
        (repo.top / "b").unlink(),
        (repo.top / "src/c.py").unlink(),
    )
    repo.done("git_stage", files=files)
    assert repo.git("diff", "--cached", "--name-only").split() == staged


def test_staging_can_take_only_the_new_files_or_only_the_others(messy):
    assert messy.plan("git_stage", only="new").plan.effects[0].about == "loose"
    assert messy.plan("git_stage", only="tracked").plan.effects[0].about == "a, b"


@pytest.mark.parametrize("names", ["loose", "a", "b", "added", "a and loose"])
def test_a_commit_of_some_files_leaves_the_others_staged(messy, names):
    named, before = names.split(" and "), messy.status()
    messy.round_trip("git_commit_files", names=names, message="Some")
    assert messy.git("show", "--format=", "--name-only").split() == named
    assert messy.status() == [line for line in before if line[3:] not in named]


def test_asking_for_the_staged_changes_never_commits_others(repo):
    put(repo.top / "a", "two\n")
    assert repo.refusal("git_commit", message="x", what="staged").startswith("Nothing is staged")
    assert repo.refusal("git_commit_files", names="b", message="x") == "There is nothing to commit in b."


def test_discarding_the_unstaged_changes_keeps_the_staged(messy):
    messy.git("mv", "src/c.py", "src/d.py"), put(messy.top / "src/d.py", "edited\n")
    messy.round_trip("git_discard", keep_staged=True)
    assert messy.status() == ["?? loose", "A  added", "A  src/d.py", "D  src/c.py", "M  a"]
    assert (messy.top / "a").read_text() == "staged\n"


def test_a_branch_can_be_made_without_switching_to_it(repo):
    repo.round_trip("git_new_branch", branch="spike", stay=True)
    assert repo.git("branch") == "* main\n  spike\n"


def test_odd_names_are_never_options_or_patterns(repo):
    for name in ODD:
        put(repo.top / name, "x")
    repo.round_trip("git_stage", files=Selector(paths=(repo.top / "*",)))
    assert [line for line in repo.status() if line.startswith("A")] == ["A  *"]
    repo.round_trip("git_commit", message="--amend", what="all")
    assert repo.git("log", "--format=%s") == "--amend\nFirst\n"
    for name in ODD:
        put(repo.top / name, "y")
    repo.round_trip("git_discard")
    assert repo.status() == []


def test_unstaging_takes_both_halves_of_a_rename(messy):
    messy.git("mv", "src/c.py", "src/d.py")
    messy.round_trip("git_unstage", files=Selector(paths=(Path("src/d.py"),)))
    assert messy.status() == [" D b", " D src/c.py", "?? loose", "?? src/d.py", "A  added", "MM a"]


def test_undoing_a_resolution_brings_the_conflict_back(repo):
    (
        repo.git("switch", "-c", "side"),
        repo.commit("Side", a="side\n"),
        repo.git("switch", "main"),
        repo.commit("Main", a="main\n"),
    )
    repo.git("merge", "side", check=False)
    assert "A merge is under way" in repo.refusal("git_commit", message="x")
    assert "resolved in a" in repo.round_trip("git_stage").notes[0]


def test_a_commit_takes_what_is_staged_and_is_redone_as_the_same_commit(messy):
    plan = messy.round_trip("git_commit", message="Second")
    assert messy.git("show", "HEAD:a") == "staged\n" and messy.status() == [" D b", " M a", "?? loose"]
    assert plan.title == 'Commit 2 files to main: "Second"' and "+staged" in plan.diff


def test_with_nothing_staged_the_tracked_changes_are_committed_and_the_plan_says_so(repo):
    assert repo.refusal("git_commit", message="x") == "There is nothing to commit."
    put(repo.top / "a", "two\n"), put(repo.top / "loose")
    assert repo.round_trip("git_commit", message="Second").notes[0].startswith("Nothing is staged")
    assert repo.status() == ["?? loose"]


def test_committing_everything_lists_the_new_files_and_leaves_out_nested_repositories(messy):
    messy.git("init", "inner")
    notes = messy.round_trip("git_commit", message="All", what="all").notes
    assert notes == ("New to git: loose.", "Left out, as repositories of their own: inner/.")
    assert messy.status() == ["?? inner/"]


def test_the_first_commit_can_be_made_undone_and_taken_back(empty):
    put(empty.top / "a", "one")
    empty.round_trip("git_new_branch", branch="start")
    empty.round_trip("git_stage"), empty.round_trip("git_unstage")
    empty.round_trip("git_commit", message="First", what="all")
    empty.round_trip("git_uncommit")
    assert empty.status() == ["A  a"]


def test_a_hook_that_fails_rolls_the_staging_back_and_is_quoted(messy):
    messy.hook("pre-commit", "git ls-files '*.py'; read answer </dev/tty || echo no terminal; exit 1")
    message = messy.refusal("git_commit", message="x", what="all")
    assert "src/c.py" in message and "no terminal" in message and message.endswith("Everything is back as it was.")


def test_signing_applies(messy):
    messy.git("config", "commit.gpgsign", "true"), messy.git("config", "gpg.program", "false")
    assert "gpg failed to sign" in messy.refusal("git_commit", message="x", what="all")


def test_stopping_during_a_hook_rolls_back_and_leaves_no_lock(messy):
    messy.hook("pre-commit", "touch ../started; sleep 60")
    before, waiting, cancel = messy.state(), messy.plan("git_commit", message="x", what="all"), threading.Event()
    threading.Thread(target=lambda: until((messy.home / "started").exists) and cancel.set()).start()
    outcome = messy.runtime.gate.approve(waiting, replace(messy.runtime.user(messy.top, "test"), cancel=cancel))
    assert outcome.failure.code == "cancelled" and messy.state() == before
    assert not (messy.top / ".git/index.lock").exists()


def crash_while_committing(repo):
    """The hook kills the dwim that this starts, and then refuses the commit."""
    repo.hook("pre-commit", 'kill -9 "$(cat ../pid)"; exit 1')
    code = (
        "import os, pathlib; from support import Direct; from dwim.intents.catalog import committing\n"
        "home = pathlib.Path.home(); (home / 'pid').write_text(str(os.getpid()))\n"
        "dwim = Direct(home, committing); dwim.cwd = home / 'repo'; dwim.call('git_commit', message='x', what='all')"
    )
    env = environment(repo.home, PYTHONPATH=str(Path(__file__).parents[2]))
    assert subprocess.run([sys.executable, "-c", code], env=env, cwd=repo.home).returncode == -signal.SIGKILL


def test_a_crash_in_the_middle_of_a_commit_is_recovered(messy):
    before = messy.state()
    crash_while_committing(messy)
    assert "A  loose" in messy.status()
    (report,) = messy.runtime.gate.recover(messy.runtime.user(messy.home))
    assert report.endswith("Everything is back as it was.") and messy.state() == before


def test_recovery_spares_a_commit_that_the_user_has_made_since(messy):
    crash_while_committing(messy)
    messy.git("commit", "--no-verify", "-m", "Mine")
    before = messy.state()
    (report,) = messy.runtime.gate.recover(messy.runtime.user(messy.home))
    assert "left as it is" in report and messy.state() == before


@pytest.mark.parametrize(
    ("meddle", "reason"),
    [
        (lambda repo: put(repo.top / "loose", "secret"), "the files have changed"),
        (lambda repo: repo.git("add", "a"), "what is staged has changed"),
        (lambda repo: repo.git("switch", "-c", "other"), "another branch is checked out"),
    ],
)
def test_a_stale_plan_is_refused(messy, meddle, reason):
    waiting = messy.plan("git_commit", message="x", what="all")
    meddle(messy)
    before, failure = messy.state(), messy.runtime.gate.approve(waiting, messy.runtime.user(messy.top, "test")).failure
    assert failure.code == "stale_plan" and reason in failure.message and messy.state() == before


def test_an_undo_survives_edits_but_not_a_later_commit(messy):
    messy.done("git_commit", message="Second", what="all")
    put(messy.top / "a", "later\n")
    messy.done("undo"), messy.done("redo")
    assert (messy.top / "a").read_text() == "later\n"
    messy.commit("Third")
    assert "the latest commit is another one" in messy.refusal("undo")


def test_an_undo_is_refused_once_git_has_pruned_what_was_staged(messy):
    messy.done("git_stage")
    messy.git("prune", "--expire=now")
    assert "pruned" in messy.refusal("undo")


def test_taking_back_a_pushed_commit_warns(messy):
    messy.add_remote()
    messy.done("git_commit", message="Second")
    assert not messy.plan("git_uncommit").plan.notes
    messy.git("push")
    undo = messy.plan("undo")
    assert undo.approval and "already pushed to origin/main" in undo.plan.notes[0]
    assert "already pushed to origin/main" in messy.round_trip("git_uncommit").notes[0]
    assert messy.git("log", "--format=%s") == "First\n" and "A  added" in messy.status()


def test_a_stash_goes_and_comes_back_with_its_staging(messy):
    before = messy.status()
    assert messy.round_trip("git_stash").notes == ("Untracked, and left alone: loose.",)
    assert messy.status() == ["?? loose"] and len(messy.result("git_stashes").rows) == 1
    messy.round_trip("git_unstash")
    assert messy.status() == before and messy.refusal("git_unstash") == "Nothing is stashed."
    messy.done("undo"), messy.done("undo")
    assert messy.status() == before


def test_a_stash_with_untracked_files_comes_back_beside_other_work(messy):
    messy.git("stash", "-u", "-m", "mine"), put(messy.top / "src/c.py", "other\n"), messy.git("add", "src")
    messy.round_trip("git_unstash")
    assert [(messy.top / name).read_text() for name in ("a", "loose", "src/c.py")] == [
        "working\n",
        "loose\n",
        "other\n",
    ]


def test_a_stash_that_conflicts_stays_in_the_list_and_changes_nothing(messy):
    messy.git("add", "a"), messy.git("stash"), put(messy.top / "a", "mine\n")
    assert "would overwrite your changes to a" in messy.refusal("git_unstash")
    messy.commit("Other"), put(messy.top / "src/c.py", "other\n"), messy.git("add", "src")
    message = messy.refusal("git_unstash")
    assert "CONFLICT" in message and message.endswith("Everything is back as it was.")


def test_a_switch_takes_a_unique_part_of_a_name_and_carries_changes(repo):
    repo.git("switch", "-c", "feature/login"), repo.commit("Login", b="two\n"), repo.git("branch", "feature/logout")
    repo.git("switch", "main"), put(repo.top / "a", "mine\n")
    assert repo.refusal("git_switch", branch="feature").startswith("Which one?")
    assert "Did you mean feature/login" in repo.refusal("git_switch", branch="lgoin")
    assert repo.round_trip("git_switch", branch="login").title == "Switch to feature/login"
    assert repo.status() == [" M a"]
    put(repo.top / "b", "mine\n")
    assert "would overwrite your changes to b" in repo.refusal("git_switch", branch="main")


@pytest.mark.parametrize("said", ["topic", "origin/topic"])
def test_a_remote_branch_gets_a_local_one_that_follows_it(repo, said):
    repo.add_remote(), repo.git("push", "origin", "main:topic"), repo.git("switch", "--detach")
    repo.round_trip("git_switch", branch=said)
    assert repo.git("rev-parse", "--abbrev-ref", "HEAD", "@{upstream}").split() == ["topic", "origin/topic"]


def test_a_switch_never_overwrites_an_ignored_file_and_is_rolled_back_if_its_hook_fails(repo):
    repo.git("switch", "-c", "side"), repo.commit("Side", key="theirs"), repo.git("switch", "main")
    put(repo.top / ".git/info/exclude", "key\n"), put(repo.top / "key", "mine")
    assert "key" in repo.refusal("git_switch", branch="side")
    (repo.top / "key").unlink(), repo.hook("post-checkout", "exit 1")
    assert repo.refusal("git_switch", branch="side").endswith("Everything is back as it was.")


def test_a_new_branch_needs_a_free_and_valid_name(messy):
    for name in ("main", "main/x", "a..b", "-f", "@{-1}"):
        messy.refusal("git_new_branch", branch=name)
    messy.round_trip("git_new_branch", branch="fix/it")
    assert messy.git("branch", "--show-current") == "fix/it\n"


def test_a_deleted_branch_comes_back_with_its_upstream(repo):
    repo.add_remote(), repo.git("switch", "-c", "v1.x"), repo.git("push", "-u", "origin", "v1.x"), repo.commit("Mine")
    assert "checked out here" in repo.refusal("git_delete_branch", branch="v1.x")
    repo.git("switch", "main")
    assert "Did you mean v1.x?" in repo.refusal("git_delete_branch", branch="v1")
    assert "1 commit that no other branch has" in repo.round_trip("git_delete_branch", branch="v1.x").notes[0]


def test_deleting_merged_branches_spares_the_current_the_default_and_the_unmerged(repo):
    repo.git("branch", "old"), repo.git("branch", "older"), repo.git("worktree", "add", "../busy")
    repo.git("switch", "-c", "open"), repo.commit("Open"), repo.git("switch", "-c", "here", "main")
    assert [row["branch"] for row in repo.result("git_merged", merged="no").rows] == ["open"]
    repo.round_trip("git_delete_merged")
    assert sorted(row["branch"] for row in repo.result("git_branches").rows) == ["busy", "here", "main", "open"]


def test_discarding_goes_through_the_trash_and_leaves_untracked_files(messy):
    (messy.top / "a").chmod(0o700), (messy.top / "src/c.py").unlink(), (messy.top / "src").rmdir()
    plan = messy.round_trip("git_discard")
    assert messy.status() == ["?? loose"] and (messy.top / "a").stat().st_mode & 0o777 == 0o600
    assert "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-working\n+one" in plan.diff
    assert "left alone: loose" in messy.refusal("git_discard", files=Selector(paths=(Path("loose"),)))


def test_discarding_restores_links_binary_files_and_line_endings(repo):
    (repo.top / "link").symlink_to("a")
    repo.commit("More", **{".gitattributes": "*.bat eol=crlf\n", "x.bat": "hi\r\n", "blob": b"\0\xff\r\n"})
    (repo.top / "link").unlink(), put(repo.top / "link", "file"), put(repo.top / "x.bat"), put(repo.top / "blob")
    repo.round_trip("git_discard")
    assert os.readlink(repo.top / "link") == "a"
    assert [(repo.top / name).read_bytes() for name in ("x.bat", "blob")] == [b"hi\r\n", b"\0\xff\r\n"]


def test_history_is_read(messy):
    messy.git("commit", "-m", "Mention the Timeout", "--author", "Bob <bob@example.com>"), messy.git("tag", "v1")
    untouched = picture(messy.top)
    assert "-staged\n+working" in messy.result("git_diff", changes="unstaged").text
    assert "c.py" not in messy.result("git_diff").text
    assert (
        "+staged" in messy.result("git_show").text and messy.result("git_show", commit="v1~").note.split()[1] == "First"
    )
    assert [row["subject"] for row in messy.result("git_log", author="").rows] == ["First"]
    assert [row["subject"] for row in messy.result("git_log", file=Path("b")).rows] == ["First"]
    assert [row["in"] for text in ("timeout", "staged") for row in messy.result("git_search", text=text).rows] == [
        "message",
        "change",
    ]
    assert [
        (row["author"], row["line"], row["text"])
        for row in messy.result("git_blame", file=Path("added"), span=(1, 1)).rows
    ] == [("Bob", 1, "new")]
    assert messy.result("git_blame", file=Path("a")).rows[0]["author"] == "uncommitted"
    assert {row["author"]: row["commits"] for row in messy.result("git_authors").rows} == {"Ada": 1, "Bob": 1}
    assert [row["tag"] for row in messy.result("git_tags").rows] == ["v1"]
    assert picture(messy.top) == untouched
    assert "no commit nope" in messy.refusal("git_show", commit="nope")


@pytest.mark.parametrize("name", "status diff log authors branches merged remotes tags stashes".split())
def test_an_empty_repository_gets_a_note_and_no_repository_a_failure(empty, name):
    assert empty.result(f"git_{name}").note
    empty.cwd = empty.home
    assert empty.call(f"git_{name}").failure.code == "not_a_repository"


def test_syncing_is_offered_and_a_remotes_token_is_hidden(repo):
    assert "no remote" in repo.refusal("git_sync")
    repo.add_remote()
    assert repo.result("git_sync").command == "git pull"
    repo.git("switch", "-c", "a;b")
    assert repo.result("git_sync", action="push").command == "git push --set-upstream origin 'a;b'"
    repo.git("remote", "set-url", "origin", "https://ada:token@example.com/x.git")
    assert repo.result("git_remotes").rows == [{"remote": "origin", "url": "https://***@example.com/x.git"}]


def test_a_branch_starts_from_another_and_is_held_against_another(repo):
    repo.git("switch", "-c", "feature"), repo.commit("Add the cart", d="x\n"), repo.commit("Later", e="x\n")
    assert "2 ahead of main" in repo.call("git_status").result.note
    assert [row["branch"] for row in repo.call("git_merged", merged="no", into="main").result.rows] == ["feature"]
    assert "Add the cart" in repo.call("git_show", commit="cart").result.note
    repo.round_trip("git_new_branch", branch="fix", start="main")
    assert repo.git("rev-parse", "fix") == repo.git("rev-parse", "main") and not (repo.top / "d").exists()
