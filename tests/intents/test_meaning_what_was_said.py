"""Lines whose plan must be about the right files, though a likelier reading is near."""

import zipfile

import pytest

from support import git, put


def planned(user, line):
    outcome = user.ask(line).outcome
    assert outcome.plan, outcome.failure
    return sorted(str((effect.makes or effect.needs).relative_to(user.cwd)) for effect in outcome.plan.effects)


def test_undo_of_a_named_sort_finds_that_change_and_asks(user, home):
    put(home / "a.pdf"), put(home / "b.pdf")
    user.done("delete a.pdf"), user.done("rename b.pdf to c.pdf")
    outcome = user.ask("undo the delete").outcome
    assert outcome.approval and outcome.plan.title == "Undo: Trash a.pdf"
    assert user.ask("undo the rename").outcome.applied and (home / "b.pdf").exists()
    assert not user.ask("undo zzz").outcome.applied


@pytest.mark.parametrize(
    ("line", "sources"),
    [
        ("zip the logs and delete them", ["a.log", "b.log"]),
        ("archive the logs into old.tar.gz and then delete the originals", ["a.log", "b.log"]),
        ("extract c.zip and delete it", ["c.zip"]),
        ("copy a.log to out and then remove it", ["a.log"]),
    ],
)
def test_and_delete_them_means_what_it_was_made_from(user, home, line, sources):
    put(home / "a.log"), put(home / "b.log"), put(home / "out/x")
    with zipfile.ZipFile(home / "c.zip", "w") as archive:
        archive.writestr("inner", "x")
    turn = user.ask(line)
    turn = turn if turn.outcome.plan else user.pick(turn, 1)
    assert planned(user, user.pick(turn, 1).then) == sources


def test_duplicates_in_projects_stay_and_an_excepted_copy_is_the_one_kept(user, home):
    for name in ("Downloads/a.pdf", "Documents/a long name.pdf", "code/app/a.pdf", "web/node_modules/a.pdf"):
        put(home / name, "same")
    git(home / "code/app", "init")
    assert planned(user, "remove duplicates") == ["Documents/a long name.pdf"]
    assert planned(user, "delete the duplicates but keep the ones in Documents") == ["Downloads/a.pdf"]


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("delete unfinished downloads", ["Downloads/a.part", "Downloads/b.crdownload"]),
        ("delete the .part and .crdownload files", ["Downloads/a.part", "Downloads/b.crdownload"]),
        ("lowercase the extensions in Downloads", ["Downloads/IMG.jpg"]),
        ("delete node_modules", ["web/node_modules"]),
        ("make me the nested folder x/y", ["x", "x/y"]),
    ],
)
def test_the_plan_is_about_these(user, home, line, paths):
    for name in ("Downloads/a.part", "Downloads/b.crdownload", "Downloads/IMG.JPG", "web/node_modules/m.js"):
        put(home / name)
    assert planned(user, line) == paths


@pytest.mark.parametrize(
    "line", ["delete blurry downloads", "delete the yarn cache", "find blorp files here and delete them"]
)
def test_a_word_that_narrows_is_never_dropped_from_a_change_on_offer(user, home, line):
    put(home / "Downloads/a"), put(home / "__pycache__/a.pyc")
    turn = user.ask(line)
    assert not turn.outcome.plan
    assert all(option.arguments is None or "named *blorp*" in option.label for option in turn.options)


def test_a_branch_can_be_compared_and_merged(user, home):
    put(home / "f", "one\n")
    git(home, "init", "-b", "main"), git(home, "add", "f"), git(home, "commit", "-m", "First")
    git(home, "switch", "-c", "fix9"), put(home / "f", "two\n"), git(home, "commit", "-am", "Second")
    assert "+two" in user.text("diff against main")
    assert user.done("merge this into main").result.command == "git switch main && git merge fix9"
    route = user.kernel.route("commit with the message fix 11, 12 and 13", user.runtime.surroundings(home))
    assert route.arguments["message"] == "fix 11, 12 and 13"


@pytest.mark.parametrize("line", ["undo", "Undo!", "redo"])
def test_an_intents_own_name_is_never_asked_about(user, line):
    assert user.ask(line).outcome.failure.code == "nothing_to_reverse"


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("copy a.txt into docs without overwriting anything", ["docs/a.txt"]),
        ("delete everything inside docs but keep the folder itself", ["docs/old.png"]),
        ("delete a.txt once and for all", ["a.txt"]),
        ("make a.txt private so only i can see it", ["a.txt"]),
        ("make three folders: x, y and z", ["x", "y", "z"]),
    ],
)
def test_an_idiom_is_no_condition(user, home, line, paths):
    put(home / "a.txt"), put(home / "docs/old.png")
    assert planned(user, line) == paths
