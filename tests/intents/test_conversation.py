import os
import subprocess

import pytest

from support import picture, put, run_json


@pytest.fixture(autouse=True)
def files(home):
    for name, size in (("a.pdf", 10), ("b.pdf", 9000), ("c.pdf", 20), ("d.txt", 8000), ("Documents/x.md", 1)):
        put(home / name, "x" * size)


def test_an_answer_is_narrowed_and_then_acted_on(user, home):
    user.done("find the pdfs")
    assert user.paths("only the big ones") == ["b.pdf"]
    user.done("move those to Documents")
    assert sorted(os.listdir(home / "Documents")) == ["b.pdf", "x.md"]
    assert [effect.path for effect in user.ask("delete it").outcome.plan.effects] == [home / "Documents/b.pdf"]


def test_a_list_stays_in_mind_while_its_files_are_opened(user, home):
    user.runtime.env["EDITOR"] = "vim"
    put(home / "one.md", "\n\nneedle"), put(home / "two.md", "\nneedle")
    user.done("search for needle")
    assert user.done("open the second").result.command.startswith("vim +2 ")
    assert user.done("open the first one").result.command.startswith("vim +3 ")
    assert user.do("open the fifth one").failure


def test_those_after_a_count_are_what_was_counted(user):
    user.done("how many pdfs are there")
    assert user.paths("list them") == ["a.pdf", "b.pdf", "c.pdf"]


@pytest.mark.parametrize("before", ["find the videos", "find pdfs in /nowhere", "how much memory is free"])
def test_them_never_reaches_back_past_an_answer_without_files(user, before):
    user.done("find the pdfs"), user.do(before)
    assert user.ask("delete them").outcome.failure.message == "Which files?"


def test_it_among_several_is_asked_about(user, home):
    user.done("find the pdfs")
    turn = user.ask("delete it")
    assert [option.label for option in turn.options] == ["a.pdf", "b.pdf", "c.pdf"]
    assert [effect.path for effect in user.pick(turn, 3).outcome.plan.effects] == [home / "c.pdf"]


def test_those_among_duplicates_are_the_spare_copies(user, home):
    put(home / "a copy.pdf", "x" * 10)
    user.done("find duplicate files")
    assert [effect.path.name for effect in user.ask("delete them").outcome.plan.effects] == ["a copy.pdf"]


@pytest.mark.parametrize(
    ("line", "question", "reply", "made"),
    [
        ("move a.pdf", "Where to?", "documents", "Documents/a.pdf"),
        ("copy the pdfs", "Where to?", "to Documents", "Documents/c.pdf"),
        ("rename a.pdf", "What should it be called?", "last year.pdf", "last year.pdf"),
        ("make a new folder", "What should it be called?", "test", "test"),
    ],
)
def test_a_missing_slot_is_asked_for_by_itself(user, home, line, question, reply, made):
    assert user.ask(line).outcome.failure.message == question
    user.done(reply)
    assert (home / made).exists()


def test_a_command_or_a_new_request_is_no_answer(user):
    user.ask("move a.pdf")
    assert user.kernel.route("ls -l", user.runtime.surroundings(user.cwd)).kind == "shell"
    assert user.done("find the pdfs").intent == "find"


def test_a_place_is_found_below_or_by_a_near_miss_and_an_ambiguous_one_is_asked_about(user, home):
    (
        put(home / "code/api/1.pdf"),
        put(home / "work/api/2.pdf"),
        put(home / "code/website/3.pdf"),
        put(home / "assets/4.pdf"),
    )
    assert user.paths("find pdfs in the website folder") == ["code/website/3.pdf"]
    assert user.paths("find pdfs in asests") == ["assets/4.pdf"]
    turn = user.ask("find pdfs in the api folder")
    assert [option.label for option in turn.options] == ["code/api", "work/api"]
    assert [row["path"] for row in user.pick(turn, 2).outcome.result.rows] == [str(home / "work/api/2.pdf")]


def test_going_by_name_prefers_the_folder_that_is_used_most(user, home):
    for name, visits in (
        ("code/api", 1),
        ("work/far/away/deep/my-api", 0),
        ("work/api", 3),
        ("work/far/away/deep/billing-v2", 1),
    ):
        put(home / name / "x")
        for _ in range(visits):
            user.runtime.visits.add(home / name)
    assert user.done("go to api").result.path == home / "work/api"
    assert user.done("go to billing").result.path == home / "work/far/away/deep/billing-v2"


def test_each_step_is_planned_against_the_result_of_the_last(home):
    _, outcome = run_json(home, "do", "--yes", "copy a.pdf to z.pdf and then move it to Documents")
    assert [effect["kind"] for effect in outcome["effects"]] == ["copy", "move"] and len(outcome["steps"]) == 2
    assert (home / "Documents/z.pdf").exists() and (home / "a.pdf").exists()


def test_a_later_step_waits_for_an_earlier_plan_and_one_not_understood_stops_all(home):
    before = picture(home)
    _, outcome = run_json(home, "do", "--dry-run", "copy a.pdf to z.pdf and then delete it")
    assert [effect["kind"] for effect in outcome["effects"]] == ["copy"] and outcome["then"] == "delete those"
    assert not run_json(home, "do", "--yes", "delete a.pdf and then tell bob that it is gone")[1]["ok"]
    assert picture(home) == before


@pytest.mark.parametrize("line", ["how do i delete the pdfs", "what's the command to move a.pdf to Documents"])
def test_how_do_i_shows_the_way_and_does_nothing(user, home, line):
    before, turn = picture(home), user.ask(line)
    assert turn.outcome.plan is None and not turn.draft and picture(home) == before
    subprocess.run(turn.outcome.result.command, shell=True, cwd=home, check=True)
    assert not (home / "a.pdf").exists() and (home / "d.txt").exists()


@pytest.mark.parametrize(
    "line",
    [
        "find pdfs over 1 kb", "find files named b.pdf", "find everything except the pdfs", "find empty files",
        "find pdfs older than a week", "find files containing needle", "the 2 biggest files", "find folders",
        "find files in sub", "find pdfs not in sub", "find executable files", "find pdfs, top level only",
    ],
)  # fmt: skip
def test_the_shell_equivalent_finds_the_same_files(user, home, line):
    user.cwd = home = home / "Documents"
    put(home / "b.pdf", "x" * 9000), put(home / "d.txt", "x" * 8000)
    (
        put(home / "sub/it's $(old).pdf", "Needle", days_old=30).chmod(0o755),
        put(home / "sub/none"),
        put(home / ".h/b.pdf"),
    )
    turn = user.ask(line)
    lines = subprocess.run(
        turn.equivalent, shell=True, cwd=home, check=True, capture_output=True, text=True
    ).stdout.splitlines()
    found = {
        os.path.normpath(home / (line.partition(" ")[2] if line[0].isdigit() else line.partition(":")[0]))
        for line in lines
    }
    assert found == {row["path"] for row in turn.outcome.result.rows} != set()


def test_a_request_that_no_one_command_does_has_no_equivalent(user):
    assert user.ask("delete all but the newest pdf").equivalent == ""


def test_it_can_be_the_folder_that_was_just_made(user, home):
    assert user.ask("move a.pdf into it").outcome.failure.message == "Where to?"
    user.done("make a folder called new stuff")
    assert user.ask("move the txt files into it").outcome.plan.effects[0].to == home / "new stuff/d.txt"
    user.done("make a folder called x")
    assert user.done("go into it").result.path == home / "x"


def test_an_answer_can_be_sorted_or_taken_but_for_one(user):
    user.done("find the pdfs")
    assert user.paths("sort them by size") == ["b.pdf", "c.pdf", "a.pdf"]
    assert [effect.path.name for effect in user.ask("delete all but the first").outcome.plan.effects] == [
        "a.pdf",
        "c.pdf",
    ]


def test_a_destination_that_exists_further_down_is_found(user, home):
    put(home / "Documents/taxes/x"), put(home / "a.pdf")
    assert user.ask("move a.pdf to taxes").outcome.understood == "move · a.pdf · to Documents/taxes"


def test_a_destination_that_exists_twice_further_down_is_asked_about(user, home):
    put(home / "Documents/taxes/x"), put(home / "Desktop/taxes/x"), put(home / "a.pdf")
    assert {option.label for option in user.ask("move a.pdf to taxes").options} >= {"Documents/taxes", "Desktop/taxes"}


def test_up_is_from_here_for_going_and_from_the_file_for_moving(user, home):
    user.cwd = put(home / "code/api/src/main.py").parents[1]
    assert [user.done(line).result.path for line in ("go up", "go up two levels")] == [home / "code", home]
    assert user.ask("move src/main.py up a folder").outcome.plan.effects[0].to == home / "code/api/main.py"
