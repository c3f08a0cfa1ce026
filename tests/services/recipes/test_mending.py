import subprocess

import pytest

from support import git, put

BROKEN = "- echo once >> log\n- ehco {{ word }}\n"
HEAD = "inputs: {word: hello}"


@pytest.fixture(params=["folder", "repository"])
def place(request):
    return request.getfixturevalue(request.param)


def said(outcome):
    return " ".join(part.title for part in outcome.said.parts)


def log(repository):
    return subprocess.check_output(["git", "log", "--format=%s%d"], cwd=repository, text=True).splitlines()


def resume(cook):
    return cook.agree(cook.start(capability="recipe_resume"))


def test_a_failed_run_goes_on_with_each_edit_and_repeats_nothing(cook, place, home):
    assert cook.run(BROKEN, HEAD, inputs={"word": "given"}).failure
    cook.write("- echo once >> log\n- echo {{ word }} >> log\n- test -f ~/go\n", HEAD)
    assert "Step 3 failed" in resume(cook).failure.message
    (home / "r.yaml").unlink(), put(home / "go", "")
    assert resume(cook).ok
    assert (place / "log").read_text() == "once\ngiven\n"
    assert resume(cook).failure.code == "nothing_matched"


@pytest.mark.parametrize(
    ("steps", "head"), [("- echo other\n- echo mended\n", HEAD), ("- echo {{ word }}\n- pwd\n", "inputs: {word: x}")]
)
def test_an_edit_of_what_has_run_is_left_out_and_that_is_said(cook, steps, head):
    cook.run("- echo {{ word }}\n- 'false'\n", HEAD)
    cook.write(steps, head)
    outcome = resume(cook)
    assert ("Step 2 failed" in outcome.failure.message, "they change step 1" in said(outcome)) == (True, True)


def test_running_it_again_after_a_failure_says_what_that_repeats(cook):
    cook.run(BROKEN, HEAD)
    assert "repeats the 1 step" in cook.start().outcome.request.reason


def test_a_failed_run_can_be_given_up(cook, place):
    cook.run(BROKEN, HEAD)
    assert [row["state"] for row in cook.user.done("list my recipes").result.rows] == ["example", "failed"]
    cook.user.done("abandon the unfinished run")
    assert [row["state"] for row in cook.user.done("list my recipes").result.rows] == ["example"]


def test_a_script_stops_at_its_first_failure(cook, folder):
    put(folder / "precious", "x")
    outcome = cook.run("- run: |\n    cd missing\n    rm -f precious\n")
    assert (bool(outcome.failure), (folder / "precious").exists()) == (True, True)
    assert "cd missing ↵ rm" in said(outcome)


def test_a_recipe_that_commits_and_tags_does_so_on_the_users_branch(cook, repository):
    git(repository, "config", "user.name", "U"), git(repository, "config", "user.email", "u@example.com")
    cook.outputs("- echo 9 > kept.txt\n- git commit -qam Release\n- git tag v9\n")
    assert log(repository) == ["Release (HEAD -> main, tag: v9)", "First"]


def test_the_look_counts_the_files_that_a_task_will_not_see_and_the_commit_names_the_inputs(cook, repository):
    put(repository / "new.sh", "")
    cook.write("- git log --oneline > log\n", HEAD)
    turn = cook.start()
    assert "without your 1 uncommitted file" in turn.outcome.request.reason
    cook.agree(turn)
    assert log(repository)[0] == "Recipe test with word=hello (HEAD -> main)"


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ("- echo a: b", "needs quotes"),
        ("- run: echo a: b", "needs quotes"),
        ("- run: [ -f x ] && echo y", "needs quotes"),
        ("- cmd: ls", "goes under `run`"),
        ("- {run: ls, env: {A: b}}", "NAME=value"),
        ("- {run: ls, working-directory: web}", "cd web"),
    ],
)
def test_a_common_slip_in_the_file_comes_with_its_remedy(cook, steps, advice):
    assert advice in cook.run(steps).failure.message


@pytest.mark.parametrize("line", ["with v 2 and env set to prod", "with v=2 env=prod in place", "env=prod v=2 afresh"])
def test_inputs_can_be_given_in_words_to_a_recipe_in_this_folder(cook, folder, line):
    put(folder / "ship.yml", "name: ship\ninputs: [v, env]\nsteps: ['echo {{ v }} {{ env }}']")
    assert cook.user.done(f"run the ship recipe {line}").data()["result"]["steps"][0]["output"] == "2 prod"


def test_a_saved_recipe_can_be_shown_and_removed(user, home):
    file = put(home / ".config/dwim/recipes/ship.yaml", "name: ship\nsteps: [pwd]\n")
    assert user.done("show me the ship recipe").result.text == "name: ship\nsteps: [pwd]"
    user.done("delete the recipe ship")
    assert not file.exists()
    assert user.do("delete the recipe fetch-value").failure.code == "bad_argument"
