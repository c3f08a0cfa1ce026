"""Small words that turn a change round, or narrow it. None may be passed over."""

import subprocess

import pytest

from dwim.services.events.redact import redact
from support import environment, put

LOG = "INFO start\nERROR disk\nWARN slow\nERROR net\n"


@pytest.fixture
def desk(user, home):
    user.cwd = home / "api"
    for name in ("src/utils.py", "src/app.py", "config.yaml", "resume.pdf", "resume_old.pdf", "zoom.deb", "a.exe"):
        put(user.cwd / name, "x: 1\n")
    put(user.cwd / "app.log", LOG), put(user.cwd / "scripts/build.sh"), put(user.cwd / "scripts/README")
    return user


@pytest.fixture
def repo(desk, home):
    put(home / ".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n")
    for command in ("init", "add -A", "commit -m First"):
        subprocess.run(["git", *command.split()], cwd=desk.cwd, env=environment(home), check=True, capture_output=True)
    for name in ("src/utils.py", "src/app.py", "config.yaml", "new.txt"):
        put(desk.cwd / name, "x: 2\n")
    return desk


@pytest.mark.parametrize(
    "line",
    [
        "keep only the ERROR lines in app.log", "only keep lines containing ERROR in app.log",
        "keep only lines starting with ERROR in app.log", "delete lines without ERROR in app.log",
        "remove lines that dont contain ERROR from app.log", "in app.log keep only lines that mention ERROR",
    ],
)  # fmt: skip
def test_the_lines_to_keep_are_kept(desk, line):
    desk.done(line)
    assert (desk.cwd / "app.log").read_text() == "ERROR disk\nERROR net\n"


@pytest.mark.parametrize(
    "line",
    [
        "keep only lines that don't contain WARN in app.log", "delete the lines before WARN in app.log",
        "delete lines up to WARN in app.log", "remove the first ERROR line from app.log",
        "delete one ERROR line from app.log", "remove lines missing ERROR from app.log",
        "comment out the WARN line in app.log", "add hello as the second line of app.log",
        "keep only the FATAL lines in app.log", "remove the first ERROR from app.log",
        "add hello before WARN in app.log", "swap ERROR and WARN in app.log",
    ],
)  # fmt: skip
def test_other_lines_than_those_with_the_text_are_not_taken_for_them(desk, line):
    turn = desk.ask(line)
    assert turn.outcome.plan is None
    assert not [each for each in turn.options if each.intent in ("delete_lines", "append") and each.arguments]


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [("u.csv", "id,age\n1,31\n", "change age to 46 in u.csv"), ("s.json", '{"debug": true}', "remove debug from s.json")],
)  # fmt: skip
def test_an_edit_that_would_take_a_key_for_its_value_changes_nothing(desk, name, content, line):
    put(desk.cwd / name, content), desk.do(line)
    assert (desk.cwd / name).read_bytes().decode() == content


def test_joined_tables_have_one_header(desk):
    put(desk.cwd / "a.csv", "id,age\n1,31"), put(desk.cwd / "b.csv", "\ufeffID,Age\r\n2,45\n")
    desk.done("merge a.csv and b.csv into all.csv")
    assert (desk.cwd / "all.csv").read_text() == "id,age\n1,31\n2,45\n"


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ("stage utils", "Stage src/utils.py"),
        ("stage the config please", "Stage config.yaml"),
        ("stage utils and config", "Stage 2 files"),
        ("stage the new files", "Stage new.txt"),
        ("stage my work", "Stage 4 files"),
        ("stage docs", None),
        ("discard changes to utils", "Discard the changes to src/utils.py"),
        ("discard my unstaged changes", "Discard the unstaged changes to 3 files"),
        ('commit only config.yaml with message "a bump"', 'Commit config.yaml to master: "a bump"'),
        ("commit the staged changes with the message wip", None),
        ("commit everything except new.txt with message wip", None),
        ("take config.yaml out of the last commit", None),
        ("commit the staged stuff to a new branch called wip", "Make the branch wip, and switch to it"),
        ("create a branch called spike but stay here", "Make the branch spike, and stay here"),
        ("undo the first commit", None),
        ("commit the unstaged changes as wip", None),
        ("move a.exe instead of zoom.deb to src", "Move a.exe to src"),
        ("delete the pdfs in place of the debs", None),
        ("make the scripts executable", "Make scripts/build.sh executable"),
        ("delete the old resume", "Trash resume_old.pdf"),
        ("copy app.log and call it first", "Copy app.log to first.log"),
        ("copy app.log to app_backup", "Copy app.log to app_backup.log"),
        ("copy app.log to app_backup/", "Copy app.log to app_backup"),
        ("delete a.exe; the deb too", "Trash 2 files"),
        ("move a.exe to src; same for zoom.deb", "Move 2 files to src"),
    ],
)
def test_a_plan_takes_what_was_named(repo, lines, title):
    plan = [repo.ask(line) for line in lines.split("; ")][-1].outcome.plan
    assert (plan and plan.title) == title


@pytest.mark.parametrize(
    ("line", "numbers"),
    [
        ("count the lines not containing ERROR in app.log", [1, 3]),
        ("search for INFO or WARN in app.log", [1, 3]),
        ("show errors and warnings in app.log", [2, 3, 4]),
    ],
)
def test_a_search_takes_either_word_or_the_lines_without_one(desk, line, numbers):
    assert [row["line"] for row in desk.done(line).result.rows] == numbers


def test_a_negation_needs_no_apostrophe_and_changes_in_a_repository_are_gits(repo):
    assert repo.ask("which branches arent merged").route.arguments == {"merged": "no"}
    assert repo.ask("what changed?").route.intent == "git_status"


def test_a_place_is_no_part_of_a_mode_and_what_comes_first_is_done_first(desk):
    put(desk.cwd / "Taxes/2025.pdf")
    plan = desk.ask("make all the pdfs inside Taxes read only").outcome.plan
    assert [effect.path.name for effect in plan.effects] == ["2025.pdf"]
    route = desk.ask("delete zoom.deb but first copy it to src").route
    assert (route.intent, route.then) == ("copy", "delete zoom.deb")


def test_where_a_password_is_kept_is_no_password():
    assert redact("the wifi password is in the blue folder", {}) == "the wifi password is in the blue folder"
    assert redact("the wifi password is inside42 now", {}) == "the wifi password is [redacted] now"
