import os
import shutil
import subprocess
import sys
import uuid

import psutil
import pytest

from support import git, put


@pytest.fixture
def server():
    code = (
        "import socket,time; s=socket.create_server(('127.0.0.1',0)); "
        "print(s.getsockname()[1],flush=True); time.sleep(99)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        yield process, int(process.stdout.readline())
        process.kill()


def test_a_ports_holder_is_found_and_stopped_only_once_approved(user, server):
    process, port = server
    assert [row["pid"] for row in user.done(f"who is on port {port}").result.rows] == [process.pid]
    assert port in [row["port"] for row in user.done("which ports are open").result.rows]
    plan = user.ask(f"stop whatever is on port {port}").outcome.plan
    assert [effect.pid for effect in plan.effects] == [process.pid]
    assert not plan.reversible and process.poll() is None
    user.done(f"stop whatever is on port {port}")
    assert process.wait() == -15


def test_a_process_is_matched_by_its_name_and_never_by_an_argument(user, home):
    name = "".join(chr(ord("k") + int(digit, 16)) for digit in uuid.uuid4().hex[:10])
    program = shutil.copy(shutil.which("sleep"), home.parent / name)
    with (
        subprocess.Popen([program, "60"]) as named,
        subprocess.Popen(["cat", "-", name], stdin=subprocess.PIPE) as other,
    ):
        try:
            assert [row["pid"] for row in user.done(f"is {name} running").result.rows] == [named.pid]
            outcome = user.ask(f"kill the {name} process").outcome
            assert outcome.plan and [effect.pid for effect in outcome.plan.effects] == [named.pid], outcome
        finally:
            named.kill(), other.kill()


def test_dwim_does_not_offer_to_stop_itself(user):
    assert "dwim itself" in user.ask(f"stop process {os.getpid()}").outcome.failure.message


def test_the_machine_is_described(user):
    assert user.done("how much memory is free").result.rows[0]["total"] == psutil.virtual_memory().total
    assert len(user.done("how busy is the cpu").result.rows) == psutil.cpu_count()
    assert user.done("how full is my disk").result.rows[0]["total"] == shutil.disk_usage("/").total
    assert "127.0.0.1" in [row["address"] for row in user.done("what's my ip").result.rows]
    assert user.done("how long has this machine been up").result.data["seconds"] > 0


def test_a_repository_is_read(user, home):
    user.cwd = home / "repo"
    put(user.cwd / "a.txt", "one\n"), put(user.cwd / "old name.txt", "kept")
    assert user.do("what's the git status").failure.code == "not_a_repository"
    git(user.cwd, "init", "-b", "trunk")
    assert user.done("show the recent commits").result.note == "No commits yet"
    git(user.cwd, "add", "."), git(user.cwd, "commit", "-m", "First"), git(user.cwd, "branch", "side")
    put(user.cwd / "a.txt", "two\n"), put(user.cwd / "new\nline"), git(user.cwd, "mv", "old name.txt", "b.txt")
    states = {os.path.basename(row["path"]): row["state"] for row in user.done("what's the git status").result.rows}
    assert states == {"a.txt": "modified", "b.txt": "renamed, staged", "new\nline": "untracked"}
    assert "-one\n+two" in user.done("show me the diff").result.text
    assert "two" not in user.done("show the staged diff").result.text
    assert "+one" in user.done("what changed in the last commit").result.text
    assert "b.txt" not in user.done("show unstaged changes").result.text
    assert [row["subject"] for row in user.done("commits from today").result.rows] == ["First"]
    assert not user.done("commits from last year").result.rows
    branches = {row["branch"]: row["current"] for row in user.done("which branch am i on").result.rows}
    assert branches == {"trunk": True, "side": False}
