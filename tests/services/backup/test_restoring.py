import json
import shutil
import threading
from dataclasses import replace

import pytest

from dwim.intents.learning.corrections import Corrections
from dwim.intents.route import Correction
from dwim.services.memory.entry import Entry
from support import git, picture, put, run_dwim, run_json


def corrections(home):
    return Corrections(home.runtime.folders.state)


def test_the_program_restores_a_clone_into_an_empty_home(old, new):
    assert run_json(old.path, "backup", "--dry-run", "kept")[0] == 0 and not (old.path / "kept").exists()
    assert run_json(old.path, "backup", "kept")[1]["applied"]
    git(new.path, "clone", str(old.path / "kept"), "clone")
    assert run_dwim(new.path, "restore", "clone").returncode == 3 and not new.config.exists()
    assert run_json(new.path, "restore", "--yes", "clone")[1]["applied"]
    assert new.texts() == old.texts() and (new.config / "daemons/disk.yaml").read_text() == "schedule: 5m\n"


def test_everything_comes_back_with_folders_in_the_new_home_and_can_be_undone(old, new):
    names = "policy.yaml models.yaml phrases.yaml agents/a.yaml plugins/a.py recipes/deep/run.sh".split()
    for name in names:
        old.write(name, f"\ufeff# {name}\r\n")
    (old.config / names[-1]).chmod(0o755), old.result("pin", memory="general:1")
    corrections(old).add(Correction("yes: no", "yes", "list", ("a", "b"), ""), {})
    (old.path / "api").mkdir(), git(old.path / "api", "init")
    ran = Entry("command", "make\n\x85日本語", 1.5, "s", folder=f"{old.path}/api", status=2, seconds=1e-05, output="no")
    old.library.use(old.library.name_for(old.path / "api"), lambda book: book.add([ran]))
    (new.path / "api").mkdir(), git(new.path / "api", "init")
    assert old.back_up().applied and new.restore().applied
    moved = [replace(e, folder=e.folder.replace(str(old.path), str(new.path))) for e in old.memories()]
    assert new.memories() == moved and corrections(new).all() == corrections(old).all() != []
    assert [entry.text for entry in new.library.latest(9, names=new.library.near(new.path / "api"))] == [ran.text]
    assert all((new.config / name).read_bytes() == (old.config / name).read_bytes() for name in names)
    assert (new.config / names[-1]).stat().st_mode & 0o100
    assert "nothing to restore" in new.restore().result.text
    assert new.call("undo").applied and (new.memories(), corrections(new).all(), new.config.exists()) == ([], [], False)
    assert new.call("redo").applied and new.memories() == moved


def test_a_used_home_keeps_its_own_and_sees_what_is_replaced_without_secrets(old, new):
    def servers(key, *args):
        return json.dumps({"mcpServers": {"db": {"command": "db", "args": args, "env": {"API_KEY": key}}}})

    old.write("mcp.json", servers("the-old-one", "--fast")), new.write("mcp.json", servers("the-new-one"))
    new.write("config.yaml", "memory: false\n"), new.write("daemons/own.yaml", "own"), new.note("mine")
    before = picture(new.config)
    old.back_up()
    diff = new.restore().plan.diff
    assert "-memory: false" in diff and "--fast" in diff and "-one" not in diff
    assert json.loads((new.config / "mcp.json").read_text())["mcpServers"]["db"]["env"] == {"API_KEY": "the-new-one"}
    assert new.texts() == ["mine", "staging is on port 2222"] and (new.config / "daemons/own.yaml").exists()
    new.note("staging is on port 2222")
    assert new.call("undo", change=2).applied and picture(new.config) == before
    assert new.texts() == ["mine", "staging is on port 2222"]
    assert "nothing to restore" in old.restore().result.text


@pytest.mark.parametrize("what, left", [("the demo", ["staging is on port 2222"]), ("everything", []), ("today", [])])
def test_what_was_forgotten_stays_so_and_the_restore_says_it(old, what, left):
    old.note("the demo is on Friday"), old.back_up(), old.result("forget", what=what)
    assert "forgotten" in old.restore().result.note and old.texts() == left
    old.result("import_memory", source=str(old.folder / "memory/general.yaml"))
    assert len(old.texts()) == 2


def test_a_forgotten_correction_and_a_reworded_note_do_not_come_back(old):
    corrections(old).add(Correction("launch the rocket", "launch", "", (), "ls"), {})
    old.back_up(), old.result("forget", what="launch the rocket")
    old.result("edit_memory", memory="general:1", note="staging is on port 3333")
    assert not old.restore().plan and (old.texts(), corrections(old).all()) == (["staging is on port 3333"], [])


@pytest.mark.parametrize(
    "spoil, code",
    [
        (lambda folder: shutil.rmtree(folder), "not_a_backup"),
        (lambda folder: put(folder / "dwim-backup.yaml", "version: 2\n"), "newer_format"),
        (lambda folder: put(folder / "dwim-backup.yaml", b"\xff\0"), "bad_backup"),
        (lambda folder: (folder / "config/models.yaml").symlink_to("../dwim-backup.yaml"), "bad_backup"),
        (lambda folder: (folder / "config/agents").symlink_to(folder.parent), "bad_backup"),
        (lambda folder: put(folder / "config/config.yaml", "memory: [\n"), "bad_config"),
        (lambda folder: put(folder / "corrections.yaml", "corrections: [{txt: a}]"), "bad_config"),
        (lambda folder: put(folder / "memory/z.yaml", 'memories:\n- text: "cut sho'), "bad_import"),
        (lambda folder: put(folder / "memory/z.yaml", "memories:\n- {text: a, book: ../../x}"), "bad_import"),
    ],
)
def test_a_damaged_backup_is_refused_whole(old, new, spoil, code):
    old.back_up(), spoil(old.folder)
    assert new.restore().failure.code == code and not new.config.exists() and not new.memories()


def test_keys_are_never_restored_and_edits_by_hand_are_pointed_out(old, new):
    old.back_up(), put(old.folder / "config/keys.yaml", "keys: {A: b}")
    said = " ".join(new.restore().plan.notes)
    assert "Passed over" in said and "differs from its last commit" in said and not (new.config / "keys.yaml").exists()


def test_a_backup_that_changes_after_it_was_shown_is_not_restored(old, new):
    old.back_up()
    shown = new.plan("restore_backup", folder=str(new.folder))
    old.note("unseen"), old.back_up()
    assert new.runtime.gate.approve(shown, new.runtime.user(new.path, "test")).failure.code == "stale_plan"
    assert not new.config.exists() and not new.memories()


def test_a_restore_that_is_stopped_half_way_leaves_nothing(old, new):
    old.library.use("general", lambda book: book.add(Entry("note", f"note {n}", n) for n in range(1, 1200)))
    old.back_up()
    stop, held = threading.Event(), []

    def report(progress):
        if progress.text.startswith("general: 500"):
            held.append(len(new.memories())), stop.set()

    user = replace(new.runtime.user(new.path, "test"), cancel=stop, report=report)
    assert (
        new.runtime.gate.approve(new.plan("restore_backup", folder=str(new.folder)), user).failure.code == "cancelled"
    )
    assert held == [500] and not new.memories() and not new.config.exists()
    assert new.restore().applied and new.texts() == old.texts()


def test_the_plan_says_which_daemons_start_and_which_act_unasked(old, new):
    for name, more in {"asks": "autonomy: suggest", "acts": "autonomy: act", "off": "enabled: false"}.items():
        old.write(f"daemons/{name}.yaml", f"schedule: 1h\nactions: /clean_up\n{more}\n")
    old.back_up()
    starting, acting, wrong = new.restore().plan.notes[:3]
    assert starting.endswith("closed: acts (every 1h), asks (every 1h).")
    assert "without asking" in acting and acting.endswith(": acts.") and "disk.yaml" in wrong


def test_with_no_folder_it_is_the_usual_one_or_a_question(old):
    assert "Where is the backup?" in old.call("restore_backup").failure.message
    assert old.call("backup").applied and (old.path / "dwim-backup/dwim-backup.yaml").exists()
    (old.config / "config.yaml").unlink()
    assert old.call("restore_backup").ok and (old.config / "config.yaml").exists()
