"""What is saved stays whole, private and within its limits."""

import os
import time

import apsw
import pytest
from scenes import bare, build, tree

from dwim.intents.catalog import deleting
from dwim.services.effects import journal
from dwim.services.effects.effect import Trash, dump_effects
from support import picture, put


def test_a_survivor_that_is_edited_afterwards_does_not_spoil_what_was_saved(typist):
    work = build(typist.work)
    for command, lost, survivor in (
        ("rm twin", "twin", "twin2"),
        ("rm other; false && rm file", "other", "file"),
        ("printf 'n\\ny\\n' | rm -i a.log b.log", "b.log", "a.log"),
        ("ln binary alias; rm binary", "binary", "alias"),
    ):
        content = (work / lost).read_bytes()
        assert typist.type(command).state == "can be undone"
        assert (work / survivor).stat().st_nlink == 1
        bare(work, f"echo edited >{survivor}; chmod 600 {survivor}")
        typist.undo()
        assert (work / lost).read_bytes() == content and (work / lost).stat().st_mode & 0o077
        assert (work / survivor).read_text() == "edited\n"


def test_a_file_that_the_line_wrote_to_before_removing_it_is_not_called_whole(typist):
    put(typist.work / "file", "old", days_old=1)
    verdict = typist.type("""sleep 0.05; perl -e 'open F, "+<file"; print F "new"'; rm file""")
    assert verdict.state == "can be partly undone" and "written to first" in verdict.why


@pytest.mark.parametrize("command", ["gzip file && rm file.gz; rm -f file", "stat -c %h file >count; rm file"])
def test_no_extra_link_changes_what_a_command_does(typist, command):
    put(typist.work / "file", "x")
    typist.type(command)
    assert not typist.done.stderr and bare(typist.work, "cat count || echo 1").stdout == "1\n"
    typist.undo()
    assert (typist.work / "file").read_text() == "x"


def test_only_the_one_file_changes_among_many_untracked_ones(typist):
    bare(typist.work, "git init -q && touch u{1..200} && echo old >one")
    typist.type("echo new >one")
    bare(typist.work, "echo later >u7; touch brand-new")
    before = picture(typist.work)
    typist.undo()
    after = picture(typist.work)
    assert [name for name in {*before, *after} if before.get(name) != after.get(name)] == ["one"]


def test_two_copies_of_dwim_keep_each_others_files_and_any_entry_can_be_undone(typist_with):
    first, start = (typist := typist_with()), tree(build(typist.work))
    one = first.type("rm file")
    running, second = first.before("rm -r dir"), typist_with()
    assert second.runtime.recover(second.runtime.user(second.work)) == []
    two = second.type("rm other")
    bare(first.work, "rm -r dir")
    three = first.runtime.protector.after(running, 0)[0]
    second.undo(change=one.change), first.undo(change=three.change), first.undo(change=two.change)
    assert tree(first.work) == start


def test_a_file_edited_since_is_kept_beside_the_old_one(typist):
    file = put(typist.work / "file.txt", "first")
    typist.type("echo second >file.txt")
    file.write_text("third")
    outcome = typist.dwim.plan("undo")
    assert not outcome.applied and "changed since" in outcome.plan.notes[0]
    assert typist.dwim.call("undo").applied
    assert {path.name: path.read_text() for path in typist.work.iterdir()} == {
        "file.txt": "third",
        "file (restored).txt": "first",
    }


def test_a_repository_that_has_moved_on_keeps_its_refs_and_the_files_come_back(typist):
    app = build(typist.work, repository=True) / "app"
    typist.type("git -C app reset --hard")
    bare(app, "git commit --allow-empty -m Later")
    assert "moved on" in typist.dwim.call("undo").plan.notes[0]
    assert "edited" in (app / "app.py").read_text() and bare(app, "git log -1 --format=%s").stdout == "Later\n"


def test_undo_never_skips_a_command_that_was_not_protected(typist):
    build(typist.work)
    typist.type("rm file"), typist.type("rm $(echo other)")
    assert "a substitution names its files" in typist.dwim.plan("undo").failure.message
    assert [row["state"] for row in typist.dwim.result("history").rows] == ["cannot be undone", "applied"]


def test_the_store_stays_under_its_cap_and_says_what_it_let_go(typist_with):
    typist, said = typist_with("undo_mb: 1"), []
    for number in range(12):
        put(typist.work / f"f{number}", os.urandom(300_000))
        typist.type(f"rm f{number}")
        said.append(typist.let_go)
        assert sum(path.stat().st_size for path in typist.stored()) <= 1 << 20
    assert said[:3] == [None] * 3 and '"rm f0"' in said[3] and '"rm f8"' in said[11]
    assert "let its files go" in typist.dwim.plan("undo", change=1).failure.message
    assert [row["title"] for row in typist.dwim.result("undo_store").rows] == ["rm f11", "rm f10", "rm f9"]
    put(typist.work / "huge", bytes(2 << 20))
    assert "undo_mb" in typist.type("rm huge").why and len(typist.stored()) == 3


def test_restore_finds_what_a_command_deleted(typist):
    typist.runtime.registry.add_module(deleting)
    put(typist.work / "trip/a.jpg"), typist.type("rm -r trip")
    assert typist.dwim.call("restore", name="trip").applied and (typist.work / "trip/a.jpg").exists()


def test_old_entries_go(typist, monkeypatch):
    put(typist.work / "file", "x"), typist.type("rm file")
    later = time.time() + 15 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    typist.runtime.recover(typist.runtime.user(typist.work))
    assert not typist.stored() and "older than 14 days" in typist.dwim.plan("undo").failure.message


def test_the_store_is_private_and_so_are_secrets_in_a_title(typist):
    put(typist.work / "a"), put(typist.work / "b")
    typist.type("API_TOKEN=hunter2hunter2 rm a"), typist.type(" rm b")
    assert all(path.parent.stat().st_mode & 0o777 == 0o700 for path in typist.stored())
    assert [row["title"] for row in typist.dwim.result("history").rows[::-1]] == [
        "API_TOKEN=[redacted] rm a",
        "A private command",
    ]


@pytest.mark.parametrize("name", ["empty_undo_store", "free_space"])
def test_the_store_can_be_emptied_and_the_plan_says_what_that_costs(typist, name):
    put(typist.work / "file", "x"), typist.type("rm file")
    outcome = typist.dwim.call(name)
    assert "undo store" in outcome.plan.title and "no longer be undone" in outcome.plan.notes[0]
    assert not typist.stored() and "emptied" in typist.dwim.plan("undo", change=1).failure.message


@pytest.mark.parametrize(
    ("config", "command", "why"),
    [
        ("protect_copy_mb: 1", "echo >big", "over 1"),
        ("protect_seconds: 0.0001", "rm -r dir", "protect_seconds"),
        ("unprotected_commands: [rm]", "rm file", "unprotected_commands"),
        ("unprotected_paths: [~/work/dir]", "rm dir/inner", "unprotected_paths"),
        ("", "shred file; rm file", "shred"),
    ],
)
def test_past_a_limit_or_where_it_is_turned_off_nothing_is_kept(typist_with, config, command, why):
    typist = typist_with(config)
    put(build(typist.work) / "big", bytes(2 << 20))
    start, verdict = tree(typist.work), typist.type(command)
    assert verdict.state == "not protected" and why in verdict.why
    assert tree(typist.work) != start and not typist.stored()


def test_what_is_exempt_or_shredded_is_left_out_of_a_folder_that_is_saved(typist_with):
    typist = typist_with("unprotected_paths: [~/work/dir/sub]")
    build(typist.work)
    assert typist.type("shred dir/inner; rm -r dir").state == "can be partly undone"
    assert [path.name for path in typist.stored()] == ["c.log"]


def test_a_command_whose_dwim_was_killed_can_be_undone_from_the_next(typist_with):
    typist = typist_with()
    start = tree(build(typist.work))
    if (pid := os.fork()) == 0:
        typist.before("rm -r dir file")
        bare(typist.work, "rm -r dir")
        os.kill(os.getpid(), 9)
    os.waitpid(pid, 0)
    assert '"undo 1" takes that back' in typist.runtime.recover(typist.runtime.user(typist.work))[0]
    typist.undo(change=1)
    assert tree(typist.work) == start and (typist.work / "file").stat().st_nlink == 1


def test_a_journal_of_the_first_format_is_migrated(typist):
    made, state = put(typist.work / "made"), typist.runtime.folders.state
    state.mkdir(parents=True)
    database = apsw.Connection(str(state / "journal.db"))
    database.execute(f"{journal._MIGRATIONS[0]}; PRAGMA user_version = 1")
    row = (b"Create made", dump_effects([Trash(made)]))
    database.execute("INSERT INTO changes VALUES (1, ?, 'user', 'test', 1, 'applied', 1, ?)", row)
    database.close()
    typist.undo()
    assert not made.exists()
