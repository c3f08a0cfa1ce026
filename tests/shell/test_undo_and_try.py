"""Protection, previews and sandboxes as a user meets them."""

import os

import pytest

from support import DWIM, RC_FILES, needs, put, run_dwim, run_json, until

HABITS = {
    "bash": "alias del='rm -r'; top=dir; shopt -s globstar",
    "zsh": "alias -g R=-r; alias del='rm R'; top=dir",
    "fish": "alias del='rm -r'; set top dir",
}


def test_a_typed_rm_follows_the_shells_own_habits_and_is_undone(tmux, home, shell):
    put(home / RC_FILES[shell], HABITS[shell] + "\n")
    file = put(home / "work/dir/a/b/notes.txt", "precious")
    tmux.start(SHELL=shell).enter("cd work && del $top/**/*.txt", "deleted work/dir/a/b/notes.txt · can be undone")
    assert not file.exists()
    tmux.enter("undo", "Undone")
    assert file.read_text() == "precious"


def test_the_status_and_lines_typed_ahead_are_as_without_protection(tmux, home, shell):
    file, status = put(home / "file", "first\n"), "$status" if shell == "fish" else "$?"
    tmux.start(SHELL=shell).type(f"sh -c 'exit 7'\recho was {status} >file\rcat file\rrm file\rundo\rundo\r")
    until(lambda: tmux.screen().count("Undone") == 2, tmux.screen)
    assert file.read_text() == "first\n"
    tmux.enter("redo", "Done")
    assert file.read_text() == "was 7\n"


def test_ctrl_c_while_files_are_being_saved_withdraws_the_command(tmux, home):
    put(home / ".config/dwim/config.yaml", "protect_seconds: 60")
    put(home / "bin/find", "#!/bin/sh\ntouch ~/listing; sleep 50\n").chmod(0o755)
    file = put(home / "file")
    tmux.start(PATH=f"{home}/bin:{os.environ['PATH']}").enter("rm file; find . -name x -delete")
    until((home / "listing").exists)
    tmux.press("C-c")
    tmux.sees("interrupted")
    tmux.enter("echo next$((1))", "next1")
    assert file.exists() and "exit 130" in tmux.screen() and tmux.screen().count("✗") == 1


def test_the_status_line_says_where_there_is_no_undo(tmux):
    tmux.start().enter("sh", "no undo inside sh")
    tmux.enter("exit")
    tmux.loses("no undo")


def test_undo_asks_when_a_later_command_left_nothing_to_undo(tmux, home):
    file = put(home / "file")
    tmux.start().enter("rm file", "can be undone")
    tmux.enter("mkdir made")
    tmux.enter("undo", 'from before "mkdir made"')
    assert not file.exists()
    tmux.enter("", "Undone")
    assert file.exists()


def test_line_mode_protects_too(tmux, home):
    file = put(home / "file")
    tmux.start(DWIM, "line", ready=">").enter("rm file", "deleted file · can be undone")
    tmux.enter("undo", "Undone")
    assert file.exists()


def test_one_key_previews_the_line_and_enter_applies_it(tmux, home):
    needs("bwrap")
    file = put(home / "app.py", "one\n")
    tmux.start().type("sed -i s/one/two/ app.py && echo finished$((1))")
    tmux.press("F4")
    tmux.sees("Enter apply")
    assert all(text in tmux.screen() for text in ("finished1", "1 changed", "+two")) and file.read_text() == "one\n"
    tmux.enter("", "Done")
    assert file.read_text() == "two\n"


@pytest.mark.parametrize("columns", [80, 140])
def test_a_shell_in_a_sandbox_and_the_live_pane(tmux, home, columns):
    needs("bwrap")
    tmux.start(size=(columns, 24)).enter("create a sandbox called lab", "isolates")
    tmux.enter("open a shell in sandbox lab")
    until(lambda: run_json(home, "sandbox")[1]["result"][0]["state"] == "running")
    tmux.enter("echo $DWIM_SANDBOX >made; exit", "Left the sandbox lab")
    assert not (home / "made").exists() and "lab: 1 created" in tmux.screen()
    tmux.press("F2")
    tmux.sees("idle")
    assert ("Left the sandbox" in tmux.screen()) == (columns == 140)
    run_dwim(home, "sandbox", "fork", "lab", "from-outside")
    tmux.sees("from-outside")
    tmux.enter("apply sandbox lab", "Enter apply")
    tmux.enter("", "Done")
    assert (home / "made").read_text() == "lab\n"


def test_dwim_try_keeps_to_the_contract(home):
    needs("bwrap")
    file = put(home / "a b")
    status, outcome = run_json(home, "try", "--", "rm", "-v", "a b")
    assert (status, outcome["applied"], outcome["failure"]["code"]) == (3, False, "needs_approval")
    assert [(effect["kind"], effect["path"]) for effect in outcome["effects"]] == [("trash", str(file))]
    assert "removed" in outcome["result"]["output"]
    assert run_json(home, "try", "--dry-run", "--yes", "--", "rm 'a b'")[0] == 0 and file.exists()
    assert run_json(home, "try", "--yes", "--", "rm 'a b'")[1]["applied"] and not file.exists()
    assert run_json(home, "undo")[0] == 0 and file.exists()
    assert run_json(home, "try", "--", "echo", "$(x)")[1]["result"]["output"] == "$(x)\n"
    assert run_dwim(home, "try").returncode == 2


def test_dwim_do_protects_a_command(home):
    file = put(home / "file", "x")
    assert run_json(home, "do", "rm file")[1]["result"]["protection"]["state"] == "can be undone"
    assert run_dwim(home, "undo").returncode == 0 and file.read_text() == "x"


@pytest.mark.parametrize(
    ("line", "intent", "slots"),
    [
        ("try rm -rf build", "try", {"command": "rm -rf build"}),
        ("/try cd a && echo 'x and y' >b\nrm c", "try", {"command": "cd a && echo 'x and y' >b\nrm c"}),
        ("try ./deploy.sh --fast", "try", {"command": "./deploy.sh --fast"}),
        ("preview `git clean -fdx`", "try", {"command": "git clean -fdx"}),
        ("what would sed -i s/a/b/ f do?", "try", {"command": "sed -i s/a/b/ f"}),
        ("try git pull with the network", "try", {"command": "git pull", "network": True}),
        ("/try --network git pull", "try", {"command": "git pull", "network": True}),
        ("try echo 'salt and ls' >f", "try", {"command": "echo 'salt and ls' >f"}),
        ("try gzip -9 f and bzip2 -9 f", "try_both", {"command": "gzip -9 f", "other": "bzip2 -9 f"}),
        ("run rm -r x && ls in sandbox lab", "sandbox_run", {"command": "rm -r x && ls", "name": "lab"}),
        ("run make -j2 in the lab sandbox", "sandbox_run", {"command": "make -j2", "name": "lab"}),
        ("run ls in the sandbox", "sandbox_run", {"command": "ls"}),
        ("/sandbox_run lab ls -l", "sandbox_run", {"command": "ls -l", "name": "lab"}),
        ("make a sandbox named zed that can reach example.com", "sandbox_create", {"name": "zed", "hosts": ["example.com"]}),
        ("new sandbox tied to this branch", "sandbox_create", {"branch": "HEAD"}),
        ("/sandbox create zed", "sandbox_create", {"name": "zed"}),
        ("/sandbox list", "sandboxes", {}),
        ("/sandbox_create zed", "sandbox_create", {"name": "zed"}),
        ("/sandbox_fork zed two", "sandbox_fork", {"name": "zed", "to": "two"}),
        ("fork sandbox zed@1 as two", "sandbox_fork", {"name": "zed@1", "to": "two"}),
        ("diff sandbox a", "sandbox_diff", {"name": "a"}),
        ("apply sandbox a", "sandbox_apply", {"name": "a"}),
        ("apply sandbox b-2 without the conflicts", "sandbox_apply", {"name": "b-2", "without_conflicts": True}),
        ("snapshot sandbox zed", "sandbox_snapshot", {"name": "zed"}),
        ("delete the zed sandbox", "sandbox_destroy", {"name": "zed"}),
        ("free up space", "free_space", {}),
        ("try the new thai place", None, {}),
        ("what would you do", None, {}),
    ],
)  # fmt: skip
def test_english_reaches_previews_and_sandboxes(user, line, intent, slots):
    route = user.kernel.route(line, user.runtime.surroundings(user.cwd))
    assert (
        route.kind != "shell"
        and (route.intent, route.data()["slots"]) == (intent, slots)
        and bool(route.problem) != bool(intent)
    )
