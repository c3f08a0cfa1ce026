import os
import subprocess

import pytest

from dwim.intents.expansion import expand_history
from dwim.intents.lessons import FailedCommand, lesson_for
from dwim.intents.surroundings import Surroundings
from dwim.services.terminal.channel import ShellState
from dwim.services.terminal.completion import programs
from support import environment, git, put


def fix_for(home, shell, command):
    """The command really runs, and really fails."""
    env = environment(home)
    done = subprocess.run(
        [shell, "-c", command], cwd=home, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode
    failed = FailedCommand(
        command, done.returncode, done.stdout, Surroundings(home, env), lambda: programs(ShellState(home, env))
    )
    return (lesson := lesson_for(failed)) and lesson.fix


@pytest.mark.parametrize(
    ("command", "fix"),
    [
        ("gti status", "git status"),
        ("git stauts -s", "git status -s"),
        ("git checkout trnuk", "git checkout trunk"),
        ("git push", "git push --set-upstream origin trunk"),
        ("cat scr/mian.py", "cat src/main.py"),
        ("cd scr", "cd src"),
        ("mkdir a/b/c", "mkdir -p a/b/c"),
        ("./run.sh now", "chmod +x ./run.sh && ./run.sh now"),
        ("python3 -c 'import cv2'", "python3 -m pip install opencv-python"),
        ("rm -r srd", None),
        ("ls --nonsense", None),
    ],
)
def test_a_real_failure_gets_its_fix(home, shell, command, fix):
    put(home / "src/main.py"), put(home / "run.sh", "#!/bin/sh")
    (
        git(home, "init", "-b", "trunk"),
        git(home, "commit", "--allow-empty", "-m", "x"),
        git(home, "remote", "add", "origin", "."),
    )
    assert fix_for(home, shell, command) == fix


def test_a_missing_package_and_a_missing_permission(home, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    put(home / "bin/apt").chmod(0o755)
    around = Surroundings(home, {"PATH": str(home / "bin")})

    def fix(command, status, output):
        return lesson_for(FailedCommand(command, status, output, around, set)).fix

    assert fix("rg x", 127, "bash: rg: command not found") == "sudo apt install ripgrep"
    assert fix("cat /etc/shadow", 1, "cat: /etc/shadow: Permission denied") == "sudo cat /etc/shadow"
    assert fix("echo 1 >/etc/x", 1, "bash: /etc/x: Permission denied") == "sudo sh -c 'echo 1 >/etc/x'"


@pytest.mark.parametrize(
    ("line", "expanded"),
    [
        ("sudo !!", "sudo cp a 'b c'"), ("vi !$ !^", "vi 'b c' a"), ("echo '!!' \\!! $! ${!x} [!$]", None), ("mv !$ !$:r", None),
    ],
)  # fmt: skip
def test_history_expansion(line, expanded):
    assert expand_history(line, "cp a 'b c'") == (expanded or line)
