"""Runs the example commands of the docs and of --agent-help, in a home that has the files they speak of."""

import os
import re
import subprocess

from support import DWIM, environment, git, put


def furnish(home):
    put(home / "notes.txt", "a note\n"), put(home / "old.log", "x", days_old=40), put(home / "build/out.o", "x")
    put(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n"), put(home / ".gitignore", ".*\n")
    git(home, "init"), git(home, "add", "notes.txt"), git(home, "commit", "-m", "First")


def run_example(home, line, status=None, shell="bash", **variables):
    """It must end with 0, or as its comment says."""
    env = environment(home, PATH=f"{os.path.dirname(DWIM)}:{os.environ['PATH']}", **variables)
    done = subprocess.run([shell, "-c", line], cwd=home, env=env, input="", capture_output=True, text=True, timeout=120)
    said = re.search(r"# exits with (\d+)", line)
    assert done.returncode == (status or int(said[1] if said else 0)), (line, done.stdout, done.stderr)
    assert "Traceback" not in done.stderr and "usage:" not in done.stderr, (line, done.stderr)
    return done
