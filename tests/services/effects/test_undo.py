import json
import os
import shlex
import shutil
import subprocess
import threading
from dataclasses import replace

import pytest

from dwim.services.capability.context import Progress
from support import DWIM, environment, needs, picture, put, run_dwim, run_json

ODD = ["-rf", "*", "$(x)", "two\nlines", os.fsdecode(b"caf\xe9"), "[bold]x[", "a'b\"c", "n" * 250]


def test_odd_names_are_data_in_plans_the_trash_and_the_journal(user, home):
    for name in ODD:
        put(home / "junk" / f"{name}.log", name.encode(errors="surrogateescape"))
    before = picture(home)
    outcome = user.done("delete the log files in junk")
    assert len(json.loads(json.dumps(outcome.data()))["effects"]) == len(ODD)
    assert os.listdir(home / "junk") == []
    infos = "".join(path.read_text() for path in (home / ".local/share/Trash/info").iterdir())
    assert f"Path={home}/junk/two%0Alines.log\n" in infos
    assert f"Path={home}/junk/caf%E9.log\n" in infos
    assert run_json(home, "undo")[0] == 0
    assert picture(home) == before


def test_undo_and_redo_walk_a_stack_across_restarts(home, kernel):
    put(home / "a.txt", "a")
    states = [picture(home)]
    for line in ("rename a.txt to b.txt", "copy b.txt to c.txt", "delete b.txt"):
        assert run_json(home, "do", "--yes", line)[1]["applied"]
        states.append(picture(home))
    for command, expected in (("undo", 2), ("undo", 1), ("undo", 0), ("redo", 1), ("redo", 2), ("redo", 3)):
        assert run_json(home, command)[0] == 0
        assert picture(home) == states[expected]
    assert run_json(home, "redo")[1]["failure"]["code"] == "nothing_to_reverse"


def test_a_file_that_changed_after_the_preview_stops_the_whole_plan(user, home):
    put(home / "a.log", "a"), put(home / "b.log", "b")
    turn = user.ask("delete the log files")
    put(home / "b.log", "precious")
    outcome = user.runtime.conversation.answer(turn, 1, user.caller).outcome
    assert (outcome.failure.code, outcome.applied) == ("stale_plan", False)
    assert (home / "a.log").exists() and (home / "b.log").read_text() == "precious"


def test_a_file_that_appears_at_the_target_while_applying_is_not_overwritten(user, home):
    put(home / "a.pdf", "a"), put(home / "b.pdf", "b"), (home / "out").mkdir()
    turn = user.ask("move the pdfs to out")

    def intrude(progress: Progress):
        if progress.text.startswith("Step 2"):
            put(home / "out/b.pdf", "someone else's")

    outcome = user.runtime.conversation.answer(turn, 1, replace(user.caller, report=intrude)).outcome
    assert outcome.failure.code == "exists"
    assert [(home / name).read_text() for name in ("a.pdf", "b.pdf", "out/b.pdf")] == ["a", "b", "someone else's"]


def test_stopping_in_the_middle_rolls_back(user, home):
    for number in range(5):
        put(home / f"{number}.pdf", "x")
    before, turn, cancel = picture(home), user.ask("move the pdfs to out"), threading.Event()
    caller = replace(user.caller, cancel=cancel, report=lambda progress: "Step 4" in progress.text and cancel.set())
    assert user.runtime.conversation.answer(turn, 1, caller).outcome.failure.code == "cancelled"
    assert picture(home) == before


def test_recovery_leaves_alone_a_plan_that_another_process_is_applying(user, home):
    put(home / "a.pdf"), put(home / "b.pdf")
    turn, said = user.ask("move the pdfs to out"), []
    caller = replace(user.caller, report=lambda progress: said.append(run_dwim(home, "do", "/where").stderr))
    assert user.runtime.conversation.answer(turn, 1, caller).outcome.applied
    assert set(said) == {""} and sorted(os.listdir(home / "out")) == ["a.pdf", "b.pdf"]


def test_the_next_start_rolls_back_after_a_kill_and_says_so(user, home):
    put(home / "a.pdf"), put(home / "b.pdf")
    before = picture(home)
    script = """
import os, dataclasses, pathlib
from dwim.intents.surroundings import Surroundings
from dwim.shell.wiring import Runtime
r = Runtime(os.environ)
caller = dataclasses.replace(r.user(pathlib.Path.cwd()), report=lambda p: "Step 3" in p.text and os.kill(os.getpid(), 9))
turn = r.conversation.take(r.kernel.route("/move *.pdf to out", Surroundings(caller.cwd, caller.env)), caller)
r.conversation.answer(turn, 1, caller)
"""
    subprocess.run([DWIM.replace("/bin/dwim", "/bin/python"), "-c", script], cwd=home, env=environment(home))
    assert (home / "out/a.pdf").exists()
    assert "was interrupted. Everything is back as it was." in run_dwim(home, "do", "/where").stderr
    assert picture(home) == before


def test_undo_after_an_edit_says_so_asks_and_keeps_both_versions(user, home):
    put(home / "new.txt", "new"), put(home / "old.txt", "old")
    user.done("copy new.txt to old.txt and overwrite it")
    put(home / "old.txt", "edited by hand")
    status, asked = run_json(home, "undo")
    assert status == 3 and "old.txt has changed since" in asked["notes"][0]
    assert run_json(home, "undo", "--yes")[0] == 0
    assert [(home / name).read_text() for name in ("old.txt", "old (restored).txt")] == ["edited by hand", "old"]


def test_undo_keeps_a_folder_that_has_gained_a_file_and_remakes_one_that_is_gone(user, home):
    put(home / "in/a.pdf", "a")
    user.done("move in/a.pdf to out")
    put(home / "out/later.txt"), (home / "in").rmdir()
    user.done("undo")
    assert (home / "in/a.pdf").read_text() == "a" and os.listdir(home / "out") == ["later.txt"]


def test_an_undo_that_can_do_nothing_fails_and_stays_possible(user, home):
    put(home / "a.txt")
    user.done("rename a.txt to b.txt"), user.done("rename b.txt to c.txt")
    assert user.do("undo change 1").failure.code == "changed_since"
    user.done("undo"), user.done("undo")
    assert (home / "a.txt").exists()
    user.done("delete a.txt")
    shutil.rmtree(home / ".local/share/Trash")
    assert "no longer in the trash" in user.do("undo").failure.message


def test_undo_never_skips_a_change_that_cannot_be_undone(user, home):
    user.done("make a folder called kept")
    with subprocess.Popen(["sleep", "60"]) as sleeper:
        user.done(f"stop process {sleeper.pid}")
    assert user.do("undo").failure.code == "irreversible"
    assert (home / "kept").is_dir()
    user.done("undo change 1")
    assert not (home / "kept").exists()


def test_inside_a_session_undo_takes_its_own_change_and_asks_about_anothers(home, kernel):
    def inside(session, *arguments):
        return run_json(home, *arguments, env=environment(home, DWIM_SESSION=session))

    inside("one", "do", "--yes", "/new_folder first")
    inside("two", "do", "--yes", "/new_folder second")
    inside("one", "undo")
    assert [(home / name).exists() for name in ("first", "second")] == [False, True]
    status, outcome = inside("one", "undo")
    assert status == 3 and "another session" in outcome["notes"][0]
    assert inside("one", "undo", "2")[0] == 0 and not (home / "second").exists()


def test_of_several_processes_that_undo_one_change_exactly_one_does(user, home):
    for number in range(50):
        put(home / f"{number}.pdf", "x")
    before = picture(home)
    user.done("move the pdfs to out")
    options = {"cwd": home, "env": environment(home), "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    racers = [subprocess.Popen([DWIM, "undo", "1", "--json"], **options) for _ in range(4)]
    assert sum(json.loads(racer.communicate()[0])["applied"] for racer in racers) == 1
    assert picture(home) == before


def on_a_small_volume(home, folder, script):
    needs("unshare")
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this system does not allow user namespaces, so no small volume can be mounted")
    folder.mkdir(parents=True, exist_ok=True)
    line = f'mount -t tmpfs -o size=1m none {shlex.quote(str(folder))} && dwim() {{ {DWIM} "$@"; }} && {script}'
    done = subprocess.run(["unshare", "-rm", "sh", "-c", line], cwd=home, env=environment(home), capture_output=True)
    assert b"Traceback" not in done.stderr
    return (done.stdout + done.stderr).decode()


def test_a_full_destination_rolls_back_and_loses_nothing(home, kernel):
    for name in "abc":
        put(home / f"{name}.pdf", os.urandom(400_000))
    (home / "small").mkdir()
    before = picture(home)
    said = on_a_small_volume(home, home / "small", "dwim do --yes move the pdfs to small; echo left: $(ls -A small).")
    assert "The disk is full" in said and "Everything is back as it was" in said and "left: ." in said
    assert picture(home) == before


def test_with_no_room_for_the_journal_reading_works_and_nothing_changes(home, kernel):
    put(home / "a.pdf", "a")
    script = "cat /dev/zero >.local/fill 2>/dev/null; dwim do find the pdfs; dwim do --yes delete a.pdf"
    said = on_a_small_volume(home, home / ".local", script)
    assert "a.pdf  1 B" in said and ("is full" in said)
    assert (home / "a.pdf").read_text() == "a"


def test_another_volume_has_its_own_trash(home, kernel):
    script = "echo x >usb/a.txt; dwim do --yes delete usb/a.txt >/dev/null; ls usb/.Trash-0/*; dwim undo; cat usb/a.txt"
    said = on_a_small_volume(home, home / "usb", script)
    assert "files:\na.txt\n" in said and "info:\na.txt.trashinfo\n" in said and said.endswith("x\n")
