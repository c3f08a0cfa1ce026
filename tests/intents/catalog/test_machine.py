"""The machine, its accounts and its processes, checked against the system's own programs."""

import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest

from dwim.intents.catalog import accounts, machine, running
from dwim.services.failure import Failed
from dwim.services.system import programs
from support import Direct, put, until


@pytest.fixture
def dwim(home):
    return Direct(home, machine, accounts, running)


def said(command):
    return subprocess.check_output(command, shell=True, text=True).strip()


def test_the_machine_agrees_with_the_systems_own_programs(dwim):
    assert dwim.result("hostname").text == said("uname -n")
    assert dwim.result("os").text == said('. /etc/os-release; echo "$PRETTY_NAME"')
    assert dwim.result("kernel").text == said("echo $(uname -sr) on $(uname -m), $(getconf LONG_BIT)-bit")
    assert dwim.result("hardware").data["threads"] == int(said("getconf _NPROCESSORS_ONLN"))
    assert dwim.result("disks").rows[0]["total"] == shutil.disk_usage("/").total
    assert [row["name"] for row in dwim.result("load").rows] == ["1 minute", "5 minutes", "15 minutes"]
    mounts = {row["mount"]: row["type"] for row in dwim.result("mounts").rows}
    assert mounts["/"] == said("findmnt -no FSTYPE / | tail -1") and "/proc" not in mounts


@pytest.mark.parametrize("name", ["battery", "logins", "cpu", "ram"])
def test_an_answer_has_rows_or_says_why_not(dwim, name):
    assert dwim.result(name).rows or dwim.result(name).note


def test_accounts_agree_with_id(dwim):
    assert dwim.result("whoami").data == {"user": said("id -un"), "uid": os.geteuid(), "root": os.geteuid() == 0}
    assert {row["group"] for row in dwim.result("groups").rows} == set(said("id -Gn").split())
    assert [row["group"] for row in dwim.result("groups", user="Daemon").rows] == said("id -Gn daemon").split()
    assert dwim.call("groups", user="no-such-user").failure.code == "not_found"
    system = {row["user"]: row["system"] for row in dwim.result("users").rows}
    assert not system["root"] and system["daemon"] and system["nobody"]
    assert dwim.result("shell").data["path"] == shutil.which("bash")


def test_secrets_in_the_environment_show_only_when_asked_for_by_name(dwim):
    dwim.env.update(API_TOKEN="two words", DB_URL="postgres://me:hunter2@db/shop", EDITOR="vi")
    for asked in ({}, {"name": "_"}):
        values = {row["name"]: row["value"] for row in dwim.result("environment", **asked).rows}
        assert (values["API_TOKEN"], values["DB_URL"]) == ("[redacted]", "postgres://me:[redacted]@db/shop")
    assert dwim.result("environment", name="api_token").text == "two words"
    assert dwim.result("environment", name="$editor").text == "vi"
    assert dwim.result("environment", name="EDITR").note == "EDITR is not set · did you mean EDITOR?"


def test_a_path_is_shown_one_entry_a_line(dwim):
    dwim.env.update(MANPATH="/a:/b c")
    assert dwim.result("environment", name="manpath").text == "/a\n/b c"
    assert dwim.result("environment", name="manpath").data == "/a:/b c"


def test_open_files_are_found_by_process_by_file_and_by_folder(dwim, home):
    kept, gone = put(home / "logs/kept.log"), put(home / "logs/gone.log")
    with kept.open("a") as out, gone.open("a") as errors:
        holder = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=out, stderr=errors, cwd=kept.parent)
    with holder:
        gone.unlink()
        uses = {row["path"]: row["use"] for row in dwim.result("open_files", pid=holder.pid).rows}
        assert (uses[str(kept)], uses[str(gone)]) == ("write", "write, deleted")
        assert [row["pid"] for row in dwim.result("open_files", file=kept).rows] == [holder.pid]
        assert "folder" in [row["use"] for row in dwim.result("open_files", file=kept.parent).rows]
    assert dwim.result("open_files", file=kept).note.startswith("Nothing has logs/kept.log open")


def test_the_process_tree_puts_a_child_under_its_parent(dwim):
    def pairs(tree):
        return [pair for child in tree.children or () for pair in [(tree.name, child.name), *pairs(child)]]

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        parents = {name: parent for parent, name in pairs(dwim.result("process_tree"))}
    assert parents[f"cat {child.pid}"].endswith(f" {os.getpid()}")


def test_a_program_that_is_stopped_takes_its_children_with_it(dwim, home):
    import psutil

    caller, pid = replace(dwim.runtime.user(home, "test"), cancel=threading.Event()), home / "pid"
    threading.Thread(target=lambda: until(pid.exists) and caller.cancel.set()).start()
    with pytest.raises(Failed, match="Stopped"):
        programs.output(caller, "sh", "-c", "sleep 99 & echo $! > new; mv new pid; wait")
    child = int(pid.read_text())
    until(lambda: all(p.pid != child or p.info["status"] == "zombie" for p in psutil.process_iter(["status"])))


def test_a_program_that_fails_hangs_or_is_missing_says_so(dwim, home):
    caller = dwim.runtime.user(home, "test")
    with pytest.raises(Failed, match="sh says: oh no"):
        programs.output(caller, "sh", "-c", "echo oh no >&2; exit 3")
    with pytest.raises(Failed, match="did not answer"):
        programs.output(caller, sys.executable, "-c", "import time; time.sleep(99)", seconds=0.1)
    with pytest.raises(Failed, match="is not installed"):
        programs.output(caller, "no-such-program")


@pytest.mark.parametrize("line", ["why is this server so slow?", "the server is slow", "why is it so slow", "what's slowing my laptop down", "everything feels sluggish today"])  # fmt: skip
def test_slowness_is_asked_about_in_many_ways(user, line):
    assert user.kernel.route(line, user.runtime.surroundings(user.cwd)).intent == "slowness"


def test_slowness_names_the_script_that_is_busy(user, home):
    script = put(home / "reindex.py", "print(flush=True)\nwhile True: pass")
    with subprocess.Popen([sys.executable, script.name], cwd=home, stdout=subprocess.PIPE) as hog:
        try:
            hog.stdout.readline()
            result = user.done("/slowness").result
        finally:
            hog.kill()
    assert (
        next(row for row in result.rows if row["pid"] == hog.pid)["brief"]
        == f"{os.path.basename(sys.executable)} reindex.py"
    )
    assert "load" in result.note and "memory" in result.note


def test_a_process_that_is_asked_after_says_when_it_started(user):
    table = user.done(f"show process {os.getpid()}").result
    assert "started" in [column.key for column in table.columns]
    assert table.rows[0]["started"] == pytest.approx(psutil.Process().create_time(), abs=1)
