import os
import shutil
import subprocess
import tempfile
import threading
from dataclasses import replace

import pytest
from scenes import bare, build, sandboxing, tree

from dwim.services.commands.habits import Habits
from dwim.widgets.plan import listed
from support import needs, put, until


@pytest.fixture
def dwim(home):
    needs("bwrap")
    return sandboxing(home)


def approve(dwim, outcome):
    return dwim.runtime.gate.approve(outcome, dwim.runtime.user(dwim.cwd, "test"))


def test_applying_does_not_run_the_command_again(dwim):
    outcome = dwim.plan("try", command="head -c 16 /dev/urandom | od -An | tee random")
    assert approve(dwim, outcome).applied and (dwim.cwd / "random").read_text() == outcome.plan.trial.output


@pytest.mark.parametrize(
    ("command", "meanwhile"),
    [
        ("echo x >>file", "echo mine >>file"),
        ("rm file", "echo mine >>file"),
        ("rm -r dir", "echo mine >dir/sub/new"),
        ("echo x >new", "echo mine >new"),
        ("mv file moved", "echo mine >>file"),
        ("chmod 600 file", "chmod 700 file"),
        ("cd app && git commit -qm Theirs", "cd app && git commit -qm Mine --allow-empty"),
        ("cd app && git branch theirs", "cd app && git add app.py"),
    ],
)
def test_what_changed_since_the_preview_is_a_conflict(dwim, command, meanwhile):
    build(dwim.cwd, "git" in command)
    outcome = dwim.plan("try", command=f"echo x >first; {command}")
    bare(dwim.cwd, meanwhile)
    before = tree(dwim.cwd)
    assert approve(dwim, outcome).failure.category == "conflict" and tree(dwim.cwd) == before


def test_a_repository_is_changed_only_under_its_locks_and_git_status_is_no_conflict(dwim):
    build(dwim.cwd, repository=True)
    command, lock = "cd app && git commit -qam Third", put(dwim.cwd / "app/.git/index.lock")
    lock.unlink()
    outcome = dwim.plan("try", command=command)
    assert [outcome.plan.effects[index].kind for index in listed(outcome.plan)] == ["guard"]
    put(lock)
    assert approve(dwim, outcome).failure.code == "repository_busy" and lock.exists()
    lock.unlink()
    outcome = dwim.plan("try", command=command)
    bare(dwim.cwd, "touch app/lib.py; git -C app status")
    assert approve(dwim, outcome).applied
    assert bare(dwim.cwd, "cd app && git fsck --no-dangling && git log -1 --format=%s").stdout == "Third\n"


def test_an_ignored_file_is_listed_as_lost_and_comes_back(dwim):
    secret = build(dwim.cwd, repository=True) / "app/.env.local"
    outcome = dwim.plan("try", command="rm -rf app && git clone origin app")
    assert ("trash", secret) in [(e.kind, e.path) for e in map(outcome.plan.effects.__getitem__, listed(outcome.plan))]
    assert approve(dwim, outcome).applied and not secret.exists()
    assert dwim.plan("undo").applied and secret.read_text() == "secret\n"


@pytest.mark.parametrize("row", range(6))
def test_any_row_of_a_preview_can_be_left_out(dwim, row):
    start = tree(build(dwim.cwd))
    command = "rm file; echo x >>other; mv a.log c.log; chmod 600 empty; mkdir -p n/m; touch n/m/{1..20}; ln -sf x link"
    outcome, user = dwim.plan("try", command=command), dwim.runtime.user(dwim.cwd)
    rows = listed(outcome.plan)
    name = outcome.plan.effects[rows[row]].path.name
    assert len(rows) == 6 and approve(dwim, dwim.runtime.gate.amend(outcome, {rows[row]}, user)).applied
    changed = {key.partition("/")[0] for key in {*start, *tree(dwim.cwd)} if start.get(key) != tree(dwim.cwd).get(key)}
    assert changed - {"c.log"} == {"file", "other", "a.log", "empty", "n", "link"} - {name}


def test_the_users_aliases_variables_and_glob_options_apply(dwim):
    build(dwim.cwd)
    habits = Habits("bash", {"del": "rm -v"}, frozenset({"mine"}), "shopt -s globstar\n", "top=dir; my_token=hunter2")
    user = replace(dwim.runtime.user(dwim.cwd), habits=habits)
    outcome = dwim.runtime.gate.call("try", {"command": "del $top/**/deep; echo $my_token; mine"}, user)
    assert [effect.path.name for effect in outcome.plan.effects] == ["deep"]
    assert "hunter2" not in outcome.plan.trial.output and "function" in outcome.plan.trial.walls


def test_endless_output_is_bounded_and_esc_stops_it(dwim):
    assert len(dwim.result("try", command="yes | head -c 30M").text) < 3 << 20
    user = dwim.runtime.user(dwim.cwd)
    user = replace(user, report=lambda progress: user.cancel.set())
    assert dwim.runtime.gate.call("try", {"command": "touch x; yes"}, user).failure.code == "cancelled"
    assert not os.listdir(dwim.cwd) and not list(dwim.runtime.folders.state.glob("sandboxes/*/*"))


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        (None, "bwrap is not installed"),
        ("echo bubblewrap 0.8.0", "bwrap 0.8.0 has no overlays"),
        ('[ $1 = --version ] && echo bubblewrap 0.11.0 && exit; echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', "uid map"),
    ],
)  # fmt: skip
def test_with_no_back_end_nothing_runs_and_the_message_says_how_to_get_one(dwim, tmp_path, script, advice):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bash").symlink_to(shutil.which("bash"))
    if script:
        put(tmp_path / "bin/bwrap", f"#!/bin/sh\n{script}\n").chmod(0o755)
    dwim.env["PATH"] = str(tmp_path / "bin")
    for failure in (dwim.plan("try", command="echo x >made").failure, dwim.plan("sandbox_create").failure):
        assert failure.code == "no_sandbox" and advice in failure.message and "podman" in failure.message
    assert not os.listdir(dwim.cwd) and not dwim.result("sandboxes").rows


def test_two_commands_are_compared_and_either_can_be_applied(dwim):
    build(dwim.cwd)
    table = dwim.result(
        "try_both", command="sed -i s/one/1/ file other", other="sed -i s/one/1/ file; echo >other; false"
    )
    rows = {row["about"]: (row["a"], row["b"]) for row in table.rows}
    assert rows["status"] == ("0", "1")
    assert rows["file"] == ("changed", "changed, the same") and rows["other"] == ("changed", "changed, differently")
    assert dwim.call("sandbox_apply", name="a").applied and (dwim.cwd / "other").read_text().startswith("1\n")


def test_a_conflict_can_be_left_out(dwim):
    build(dwim.cwd)
    dwim.result("sandbox_create")
    dwim.result("sandbox_run", command="echo theirs | tee file other")
    put(dwim.cwd / "file", "mine")
    dwim.result("sandbox_run", command="true")
    assert "file changed outside" in dwim.call("sandbox_apply").failure.message
    assert dwim.call("sandbox_apply", without_conflicts=True).applied
    assert [(dwim.cwd / name).read_text() for name in ("file", "other")] == ["mine", "theirs\n"]
    assert dwim.call("undo").applied and dwim.result("sandboxes").rows[0]["changes"] == "1 changed, 1 conflict"
    assert dwim.call("sandbox_run", command="false").failure.code == "command_failed"


def test_a_running_sandbox_shows_its_use_and_is_not_disturbed(dwim):
    dwim.result("sandbox_create", name="busy")
    user = dwim.runtime.user(dwim.cwd)
    thread = threading.Thread(target=dwim.runtime.gate.call, args=("sandbox_run", {"command": "sleep 60"}, user))
    thread.start()
    try:
        row = until(lambda: next((row for row in dwim.result("sandboxes").rows if row["state"] == "running"), None))
        assert row["processes"] and row["memory"]
        assert {dwim.call(name).failure.code for name in ("sandbox_destroy", "sandbox_apply", "sandbox_fork")} == {
            "sandbox_busy"
        }
    finally:
        user.cancel.set()
        thread.join()


def test_a_tied_sandbox_goes_when_its_branch_is_merged(dwim):
    dwim.cwd = build(dwim.cwd, repository=True) / "origin"
    user = dwim.runtime.user(dwim.cwd)
    bare(dwim.cwd, "git switch -c Fix/login")
    dwim.result("sandbox_create", branch="fix/login")
    for step in ("true", "git commit --allow-empty -m Fix"):
        bare(dwim.cwd, step)
        assert not dwim.runtime.recover(user) and dwim.result("sandboxes").rows[0]["branch"] == "Fix/login"
    bare(dwim.cwd, "git switch main && git merge Fix/login")
    assert "Fix/login was merged" in dwim.runtime.recover(user)[0] and not dwim.result("sandboxes").rows
    assert dwim.call("undo", change=1).applied
    assert not dwim.runtime.recover(user) and dwim.result("sandboxes").rows


def test_podman_runs_an_imported_image(home, tmp_path):
    needs("podman"), needs("busybox")
    dwim, image = sandboxing(home), f"localhost/dwim-test-{os.getpid()}"
    pack = "mkdir -p root/bin && cp $(which busybox) root/bin && ln -s busybox root/bin/sh && tar --owner=0 --group=0 -C root -cf root.tar ."
    bare(tmp_path, pack)
    subprocess.run(["podman", "import", tmp_path / "root.tar", image], env=dwim.env, check=True, capture_output=True)
    try:
        dwim.result("sandbox_create", name="oci", image=image, runtime="runc")
        assert dwim.result("sandbox_run", command="echo /bin/* /usr/* | tee made").text == "/bin/busybox /bin/sh /usr/*"
        assert dwim.call("sandbox_apply").applied and (dwim.cwd / "made").exists()
        assert "podman pull" in dwim.call("sandbox_create", image="localhost/absent", runtime="runc").failure.message
    finally:
        subprocess.run(["podman", "rmi", "--force", image], env=dwim.env, capture_output=True)


def test_podmans_own_warnings_are_no_part_of_the_output(home, tmp_path):
    needs("podman"), needs("runc")
    dwim = sandboxing(home, "sandbox: podman\nsandbox_runtime: runc\n")
    with tempfile.TemporaryDirectory() as short:  # podman takes no long path
        storage = f'[storage]\ndriver="vfs"\nrunroot="{short}"\ngraphroot="{tmp_path}/images"\nmisspelt=1\n'
        dwim.env["CONTAINERS_STORAGE_CONF"] = str(put(tmp_path / "storage.conf", storage))
        assert "misspelt" in bare(dwim.cwd, f"CONTAINERS_STORAGE_CONF={tmp_path}/storage.conf podman ps").stderr
        assert dwim.plan("try", command="echo hello").data()["result"]["output"] == "hello\n"
