from dataclasses import replace

import pytest

from support import put


@pytest.fixture
def typed(user):
    def remember(*lines, status=0):
        for line in lines:
            caller = replace(user.caller, conversing=True)
            user.runtime.memory.keep(caller, user.runtime.memory.command(caller, line, status, 0.1, ""))
        user.runtime.memory.save()

    return remember


def test_save_that_makes_a_recipe_that_runs_from_the_lines_that_worked(cook, typed, home, folder):
    typed("echo '{{ x }}: one' > a.txt", "ls", "vim a.txt")
    typed("cta a.txt", status=127)
    typed("cat a.txt")
    turn = cook.user.ask("Save that as a recipe called My Notes")
    file = home / ".config/dwim/recipes/my-notes.yaml"
    assert ("+- run: cat a.txt" in turn.outcome.plan.diff, file.exists()) == (True, False)
    cook.user.pick(turn, 1)
    steps = cook.agree(cook.user.ask("run the my-notes recipe")).data()["result"]["steps"]
    assert [step["output"] for step in steps] == ["", "{{ x }}: one"]
    assert cook.user.do("save that as a recipe called my notes").failure.code == "exists"


def test_what_keeps_being_typed_together_is_proposed_once(cook, typed, home):
    assert not cook.user.done("what do I keep repeating?").result.rows
    for day in range(3):
        typed("git pull", "make build", "ls", "make test", f"touch {day}")
    rows = cook.user.done("what do I keep repeating?").result.rows
    assert [(row["times"], row["steps"]) for row in rows] == [(3, ["git pull", "make build", "make test"])]
    cook.user.done("save habit 1 as a recipe")
    assert "worktree: false" in (home / ".config/dwim/recipes/git-pull-make-build.yaml").read_text()


def test_a_broken_recipe_is_listed_with_its_fault_beside_the_others(user, home):
    put(home / ".config/dwim/recipes/bad.yaml", "name: bad\nsteps:\n- rnu: ls\n")
    put(home / ".config/dwim/recipes/good.yml", "name: good\nsteps: [pwd]\n")
    rows = {row["name"]: row for row in user.done("list my recipes").result.rows}
    assert ([*rows], "line 3: `rnu`" in rows["bad"]["about"]) == (["bad", "fetch-value", "good"], True)


def test_a_saved_recipe_keeps_the_variables_and_the_folders_of_its_lines(cook, typed, folder):
    put(folder / "sub/env.sh", "SOURCED=yes")
    typed("export N=$RANDOM$RANDOM", "echo $N > first")
    cook.user.cwd = folder / "sub"
    typed("source ./env.sh", "echo $N > second", "echo $SOURCED > third")
    cook.user.cwd = folder
    cook.user.done("save that as a recipe called kept")
    assert cook.agree(cook.user.ask("run the kept recipe")).ok
    first, second, third = ((folder / name).read_text().strip() for name in ("first", "sub/second", "sub/third"))
    assert (first.isdigit(), second, third) == (True, first, "yes")
