"""kill -9 at every line of applying a preview, and of undoing it."""

import itertools
import os
import signal
import sys

import pytest
from scenes import bare, sandboxing, tree

from dwim.services.effects import transfer
from support import needs

WATCHED = ("executor.py", "actions.py", "transfer.py", "git_guard.py", "undo_store.py")
SCENE = """echo 1 >changed; echo 2 >moved; echo 3 >mode; mkdir -p gone/in shut; echo 4 >gone/in/f; echo 5 >shut/f; chmod 555 shut
git init -q --template= && git commit -q --allow-empty -m First"""
COMMAND = """echo x >>changed; mv moved there; chmod 600 mode; rm -r gone; mkdir new; ln -s a new/l; ln changed new/h
chmod u+w shut; rm shut/f; chmod u-w shut; git branch other"""


def killed(work, line):
    """Runs `work` in a child, which is killed at the first use of the nth line it comes to. False if it ended first."""
    seen = set()

    def trace(frame, event, argument):
        if not frame.f_code.co_filename.endswith(WATCHED):
            return None
        steps = (each.f_locals.get("step") for each in callers(frame) if each.f_code.co_name == "apply")
        if (step := next(steps, None)) is not None:
            seen.add((frame.f_code, frame.f_lineno, step if frame.f_code.co_name in ("apply", "perform") else 0))
        if len(seen) > line:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    if (pid := os.fork()) == 0:
        try:
            work(lambda: sys.settrace(trace))
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(pid, 0)[1])


def callers(frame):
    while frame:
        yield frame
        frame = frame.f_back


@pytest.mark.parametrize("action", ["apply", "undo"])
def test_a_killed_dwim_leaves_either_all_or_nothing(tmp_path, action):
    needs("bwrap")
    outcomes = set()
    for line in itertools.count(0, 3):
        (home := tmp_path / str(line)).mkdir()
        dwim = sandboxing(home)
        bare(dwim.cwd, SCENE)
        start = tree(dwim.cwd)

        def work(arm, dwim=dwim):
            outcome = dwim.plan("try", command=COMMAND)
            arm() if action == "apply" else None
            dwim.runtime.gate.approve(outcome, dwim.runtime.user(dwim.cwd, "test"))
            if action == "undo":
                arm(), dwim.plan("undo")

        was_killed = killed(work, line)
        dwim.runtime.recover(dwim.runtime.user(dwim.cwd))
        outcomes.add(is_applied := tree(dwim.cwd) != start)
        if is_applied:
            assert (
                bare(dwim.cwd, "cat there new/h; ls gone shut/f; git branch --list other").stdout
                == "2\n1\nx\n  other\n"
            )
            assert dwim.plan("undo").applied and tree(dwim.cwd) == start
        transfer.erase(home)
        if not was_killed:
            break
    assert outcomes == {True, False} and line > 100
