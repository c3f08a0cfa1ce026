"""Whatever is typed, reading it neither fails nor runs any of it."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwim.services.capability.context import Caller
from dwim.services.commands import glance
from dwim.services.commands.habits import Habits
from dwim.services.commands.reading import read_line
from dwim.services.commands.stakes import stakes_of
from support import environment, needs, picture, put

PIECES = [
    *"rm mv cp sed -i -r git reset --hard find . -delete -exec {} xargs eval sh -c cd set for in do done end if then fi".split(),
    *"""; && || | & > >> 2> < <<< ( ) { } $( ` ' " \\ $x ${x} ${x:- x= * ~ # = [ ] f f f""".split(),
    "\n", " ", " ", " ", "$(touch ran)", "`touch ran`", "(touch ran)", ">ran", "(e:touch ran:)", "\udcff", "é",
]  # fmt: skip
lines = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])), max_size=14).map(
    lambda pairs: "".join(piece + gap for piece, gap in pairs)
)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@settings(max_examples=400)
@given(line=lines, start=st.sampled_from(["", "rm ", "x=f; mv ", "cd . && echo "]))
def test_reading_a_line_changes_nothing(shell, line, start):
    needs(shell)
    with tempfile.TemporaryDirectory() as home:
        work = put(Path(home, "work/f"), "x").parent
        before, habits = picture(work), Habits(shell, {"cp": "cp -i ", "f": "f | rm"})
        caller = Caller(principal="user", session="test", cwd=work, env=environment(home), habits=habits)
        command = glance.expand_aliases(start + line, habits.aliases)
        glance.glance(command), glance.way_out(command), glance.changes_something(command)
        stakes_of(caller, read_line(caller, start + line))
        assert picture(work) == before and os.listdir(work) == ["f"]


@pytest.mark.parametrize(
    "line", ["ls -la 2>/dev/null", "git status", "grep -r rm .", "echo 'rm > x' >&2", "sed -n 1p f", "make >>log"]
)
def test_a_line_that_destroys_nothing_is_let_through_at_a_glance(line):
    assert glance.glance(line) is None


def test_a_line_nested_past_all_reason_is_not_read():
    assert glance.glance("eval " * 5000 + "rm x") == "destroys"
