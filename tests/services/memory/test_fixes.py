import pytest

from dwim.services.memory.fixes import error_in, lessons_for
from support import git

NO_YAML = "Traceback (most recent call last):\n  File \"/home/me/api/app.py\", line 3\n    raise X\nModuleNotFoundError: No module named 'yaml'"


def fixes(mind, command, output, status=1):
    return [
        lesson.text
        for lesson in lessons_for(mind.library, mind.memory.command(mind.caller, command, status, 0, output))
    ]


@pytest.mark.parametrize(
    "output, error",
    [
        (NO_YAML, "ModuleNotFoundError: No module named 'yaml'"),
        ("cc a.c\na.c:12:3: error: expected ';'\nmake: *** [Makefile:2: a] Error 1", "a.c:N:N: error: expected ';'"),
        ("bash: line 1: jq: command not found", "jq: command not found"),
        ("cat: /tmp/run-81/x.txt: No such file or directory", "cat: …/x.txt: No such file or directory"),
        ("E   assert 1 == 2\n=== 1 failed in 0.31s ===", "assert N == N"),
        ("", "make ended with status 1"),
    ],
)
def test_an_error_is_its_telling_line_less_what_varies(output, error):
    assert error_in(output, "make", 1) == error


def test_what_was_done_in_between_is_the_fix_and_looking_around_is_not(mind):
    mind.enter("api").ran("python app.py", 1, NO_YAML)
    for command, status in (
        ("ls", 0),
        ("cat app.py", 0),
        ("pip install yaml", 1),
        ("source env/bin/activate", 0),
        ("pip install pyyaml", 0),
        ("git status", 0),
    ):
        mind.ran(command, status)
    assert not fixes(mind, "python app.py", NO_YAML)
    mind.ran("python app.py")
    elsewhere = NO_YAML.replace("api/app", "site/tool").replace("3", "41")
    assert fixes(mind.enter("site"), "python tool.py", elsewhere) == ["source env/bin/activate && pip install pyyaml"]
    assert not fixes(mind, "python app.py", NO_YAML.replace("yaml", "toml"))
    assert mind.recall("how did i fix the yaml module error")[0].endswith("pip install pyyaml")


def test_a_command_that_worked_instead_is_the_fix_for_that_command_alone(mind):
    mind.ran("apt install jq", 100, "E: are you root?"), mind.ran("sudo apt install jq")
    assert fixes(mind, "apt install jq", "E: are you root?") == ["sudo apt install jq"]
    assert not fixes(mind, "apt purge jq", "E: are you root?")


@pytest.mark.parametrize(
    "failed, status, output, then",
    [
        ("rm draft1.txt", 1, "rm: cannot remove", "rm draft2.txt"),
        ("rm missing1.txt", 1, "rm: cannot remove", "touch missing2.txt"),
        ("grep foo a.txt", 1, "", "grep bar a.txt"),
        ("make serve", 130, "^C", "make serve2"),
        ("make", 2, "error: flaky", "make"),
        ("make", 2, "error: x", "touch unrelated"),
    ],
)
def test_these_teach_nothing(mind, failed, status, output, then):
    mind.ran(failed, status, output), mind.ran(then)
    assert {entry.kind for entry in mind.library.latest(9)} == {"command"}


def test_have_i_seen_this_error_before(mind):
    assert "No command has failed" in mind.result("seen_error").text
    mind.ran("python app.py", 1, NO_YAML)
    assert "first time" in mind.result("seen_error").text
    mind.ran("pip install pyyaml"), mind.ran("python app.py"), mind.ran("python other.py", 1, NO_YAML)
    seen = mind.result("seen_error")
    assert [row["text"] for row in seen.rows] == ["pip install pyyaml", "python app.py"]
    assert seen.offer == "pip install pyyaml" and "1 time before" in seen.note
    mind.ran("false", 1, "error: something else")
    assert mind.result("seen_error", question='have i seen "No module named yaml" before').offer == "pip install pyyaml"


def test_a_failure_carries_how_often_a_retry_or_an_alternative_has_worked(user):
    def ask(line):
        outcome = user.do(line)
        user.runtime.memory.save()
        return outcome

    assert ask("/git_status").failure.record is None
    assert ask("/git_status").failure.record.seen == 1
    git(user.cwd, "init")
    assert ask("/git_status").ok
    (user.cwd / ".git").rename(user.cwd / "gone")
    record = ask("/git_status").data()["failure"]["record"]
    assert (record["seen"], record["retries"], record["retries_worked"]) == (2, 2, 1)
    (user.cwd / "gone").rename(user.cwd / ".git")
    assert ask("git status please").ok
    (user.cwd / ".git").rename(user.cwd / "gone")
    record = ask("/git_status").failure.record
    assert (record.alternatives, record.alternatives_worked, record.worked) == (1, 1, ("git status please",))


def test_other_work_is_no_part_of_a_fix_and_a_deletion_stays_in_its_folder(mind):
    missing = "cat: foo.cfg: No such file or directory"
    (
        mind.enter("api").ran("cat foo.cfg", 1, missing),
        mind.ran("rm -rf scratch"),
        mind.ran("touch foo.cfg"),
        mind.ran("cat foo.cfg"),
    )
    mind.ran("make", 2, "error: stale"), mind.ran("git commit -am wip"), mind.ran("rm -r cache"), mind.ran("make")
    assert fixes(mind, "make", "error: stale") == ["rm -r cache"]
    assert fixes(mind.enter("site"), "cat foo.cfg", missing) == ["touch foo.cfg"] and not fixes(
        mind, "make", "error: stale"
    )


def test_a_copy_to_a_free_name_is_offered_elsewhere_and_one_that_overwrites_is_only_shown(mind):
    error = "Error: no settings.ini"
    mind.enter("web").ran("./run", 1, error), mind.ran("cp settings.sample settings.ini"), mind.ran("./run")
    assert fixes(mind.enter("api"), "./run", error) == ["cp settings.sample settings.ini"]
    (mind.cwd / "settings.ini").touch()
    assert fixes(mind, "./run", error) == []
    mind.ran("./run", 1, error)
    seen = mind.result("seen_error")
    assert seen.rows[0]["kind"] == "lesson" and "another folder" in seen.note and not seen.offer
