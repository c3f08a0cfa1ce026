import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwim.services.backup.scrubbing import scrub
from dwim.services.config.keys import Keys
from support import git, picture, put

SERVERS = {
    "mcpServers": {
        "db": {"command": "db", "args": ["--token", "opensesame", "-v"], "env": {"DSN": "s3same", "LOG": "debug"}},
        "web": {"url": "https://example.com/?key=sesame", "headers": {"X-Who": "sesame-street", "A": "Bearer ${MINE}"}},
    }
}


def test_a_backup_needs_no_answer_and_no_identity_and_commits_only_what_changed(old):
    first = old.plan("backup", folder=str(old.folder))
    assert first.applied and old.folder.stat().st_mode & 0o077 == 0
    assert old.git("ls-files").split() == [
        "config/config.yaml", "config/daemons/disk.yaml", "dwim-backup.yaml", "memory/general.yaml",
    ]  # fmt: skip
    assert "Nothing has changed" in old.back_up().plan.notes[-1] and old.commits() == 1
    (old.config / "daemons/disk.yaml").unlink(), old.note("the demo is on Friday")
    assert old.back_up().applied and not old.git("status", "--porcelain")
    assert old.git("diff", "--name-status", "HEAD~").split() == ["D", "config/daemons/disk.yaml", "M", "memory/general.yaml"]  # fmt: skip


def test_no_secret_reaches_the_repository_and_each_is_named(old):
    old.note("the door opens to sesame-and-more")
    Keys(old.env).set("DOOR", "sesame-and-more", in_file=True)
    old.write("mcp.json", json.dumps(SERVERS)), old.write("keys.old.yaml", "keys: {A: sesame}")
    old.write("daemons/hook.yaml", "schedule:\n  secret: sesame\nmax_tokens: 400\n".encode("utf-16"))
    old.write("plugins/mine.py", "token = next(tokens)\nAPI_KEY = 'sesame12345'\n")
    (old.config / "recipes").mkdir(), (old.config / "recipes/innocent.yaml").symlink_to(old.config / "keys.yaml")
    (old.config / "recipes/loop").symlink_to(old.config / "recipes")
    said = " ".join(old.back_up().plan.notes)
    everything = old.git("log", "--patch") + (old.folder / "config/daemons/hook.yaml").read_text("utf-16")
    assert "same" not in everything.replace("the same", "")
    assert all(kept in everything for kept in ("debug", "Bearer ${MINE}", "next(tokens)", "max_tokens: 400", '"-v"'))
    assert all(name in said for name in ("keys.yaml", "$MCP_DB_DSN", "hook.yaml (line 2)", "mine.py (line 2)"))


@given(st.dictionaries(st.text(min_size=1, max_size=8), st.text(), max_size=4))
@settings(max_examples=60)
def test_a_server_gets_back_whatever_was_taken_from_it(variables):
    document = {"version": 1, "mcpServers": {"a": {"command": "a", "env": variables}}}
    scrubbed = scrub("mcp.json", json.dumps(document).encode(), {})
    assert json.loads(scrubbed.put_back(scrubbed.content)) == document


@pytest.mark.parametrize(
    "spoil, code",
    [
        (lambda folder: put(folder / "config/config.yaml", "edited"), "uncommitted_changes"),
        (lambda folder: put(folder / "memory/mine.txt", "new"), "uncommitted_changes"),
        (lambda folder: put(folder / "dwim-backup.yaml", "version: 2\nlater: [\n"), "newer_format"),
        (lambda folder: (folder / "config/out").symlink_to(folder.parent), "bad_backup"),
        (lambda folder: git(folder, "checkout", "--detach"), "detached_head"),
        (lambda folder: (folder / ".git").rename(folder / "other"), "not_empty"),
        (lambda folder: (folder / "dwim-backup.yaml").unlink(), "not_empty"),
    ],
)
def test_a_folder_where_something_could_be_lost_is_refused_untouched(old, spoil, code):
    old.back_up(), spoil(old.folder), old.note("more")
    before = picture(old.folder)
    assert old.back_up().failure.code == code and picture(old.folder) == before


def test_dwims_own_folders_and_plain_files_are_refused(old):
    assert old.back_up(folder=str(old.config / "backup")).failure.code == "bad_path"
    assert old.back_up(folder=str(put(old.path / "file"))).failure.code == "exists"


def test_the_users_own_repository_is_asked_about_and_keeps_its_uncommitted_work(old):
    (
        put(old.folder / "a", "1"),
        git(old.folder, "init"),
        git(old.folder, "add", "a"),
        git(old.folder, "commit", "-m", "a"),
    )
    (
        put(old.folder / "a", "2"),
        put(old.folder / "b"),
        git(old.folder, "add", "b"),
        put(old.folder / ".gitignore", "*.yaml"),
    )
    before = old.git("status", "--porcelain")
    assert old.plan("backup", folder=str(old.folder)).approval and old.commits() == 1
    assert old.back_up().applied and old.git("status", "--porcelain") == before
    assert "memory/general.yaml" in old.git("show", "--name-only")


def test_after_a_hook_refuses_the_next_backup_goes_on(old):
    old.back_up(), old.note("one")
    (hook := put(old.folder / ".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n")).chmod(0o755)
    message = old.back_up().failure.message
    assert "not committed" in message and "not today" in message and old.commits() == 1
    hook.unlink(), old.note("two")
    assert old.back_up().applied and old.commits() == 2 and not old.git("status", "--porcelain")


def test_only_the_first_push_is_asked_about_and_a_failed_one_keeps_the_commit(old):
    assert old.back_up(push=True).failure.code == "no_remote"
    old.back_up(), git(old.folder, "remote", "add", "origin", str(remote := old.path / "remote.git"))
    old.note("one")
    assert "committed, but not pushed" in old.back_up(push=True).failure.message and old.commits() == 2
    git(old.path, "init", "--bare", str(remote))
    assert old.plan("backup", folder=str(old.folder), push=True).approval and old.back_up(push=True).applied
    old.note("two")
    assert old.plan("backup", folder=str(old.folder), push=True).applied
    assert old.git("rev-parse", "main", at=remote) == old.git("rev-parse", "HEAD") != ""


def test_a_daemons_request_shows_no_content_and_saves_what_is_there_when_it_is_approved(old):
    waiting = old.as_daemon("backup")
    assert waiting.request and not old.folder.exists()
    old.note("said hours later"), old.write("config.yaml", "memory: false\n")
    done = old.runtime.gate.approve(waiting, old.runtime.user(old.path))
    assert "said hours later" in old.git("show") and "memory: false" in old.git("show")
    assert not any(word in json.dumps([waiting.data(), done.data()]) for word in ("staging", "disk.yaml"))


def test_only_a_rule_for_the_capability_lets_a_daemon_back_up_and_none_lets_it_restore(old):
    old.write("policy.yaml", f"rules:\n- {{decision: allow, path: {old.folder}}}\n")
    assert old.as_daemon("backup").request
    old.write("policy.yaml", "rules:\n- {decision: allow, capability: [backup, restore_backup]}\n")
    assert old.as_daemon("backup").applied and "staging" in old.git("show")
    assert old.as_daemon("restore_backup").failure.rule == "user-only"


def test_a_host_that_the_policy_denies_is_not_pushed_to(old):
    old.back_up(), git(old.folder, "remote", "add", "origin", "http://127.0.0.1:9/backup.git")
    old.write("policy.yaml", "rules:\n- {decision: deny, host: 127.0.0.1}\n")
    assert old.as_daemon("backup", push=True).failure.code == "denied"


@pytest.mark.parametrize(
    "line, intent, arguments",
    [
        ("back up dwim to ~/safe and push it", "backup", {"folder": "~/safe", "push": True}),
        ("please back up my memory and settings into 'my safe'", "backup", {"folder": "my safe"}),
        ("restore my dwim settings from the backup in /mnt/safe", "restore_backup", {"folder": "/mnt/safe"}),
        ("back up my settings to ~/safe", "backup", {"folder": "~/safe"}),
        ("save my dwim settings to ~/safe", "backup", {"folder": "~/safe"}),
        ("back up my settings and my daemons", "backup", {}),
        ("restore my settings from ~/safe", "restore_backup", {"folder": "~/safe"}),
        ("import dwim settings from ~/safe", "restore_backup", {"folder": "~/safe"}),
        ("restore my settings from the last backup", "restore_backup", {}),
        ("/backup to ~/safe", "backup", {"folder": "~/safe"}),
        ("/restore_backup ~/safe", "restore_backup", {"folder": "~/safe"}),
    ],
)
def test_english_reaches_them(user, line, intent, arguments):
    route = user.kernel.route(line, user.runtime.surroundings(user.cwd))
    assert (route.intent, {name: value for name, value in route.arguments.items() if value}) == (intent, arguments)
