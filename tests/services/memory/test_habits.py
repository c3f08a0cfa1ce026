"""The model of the user, and picking work up again."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from dwim.intents.route import Option, Route
from dwim.intents.ties import break_tie
from dwim.services.failure import Failure
from dwim.services.memory import continuity
from dwim.services.memory.profile import profile_of
from dwim.shell.recall import Recall
from support import put


@pytest.fixture
def regular(mind):
    mind.enter("api")
    for _ in range(4):
        for command in ("emacs a.py", "git add -u", "git commit", "ls"):
            mind.ran(command)
    mind.ran("gti", 127, "gti: command not found"), mind.ran("git checkout x"), mind.note("I prefer rebase to merge")
    return mind


def about(mind):
    return {row["about"]: row["values"] for row in mind.result("about_me").rows}


def test_what_do_you_know_about_me_is_counted(regular):
    known = about(regular)
    assert known["tools"] == ["git 9", "emacs 4"] and known["projects"] == ["api 18"]
    assert known["hours"] == ["mostly 12:00–13:00"] and "git add -u → git commit" in known["next"]
    assert known["you said"] == ["I prefer rebase to merge"]


def test_it_can_be_corrected_and_the_correction_undone(regular):
    regular.result("correct_profile", subject="Emacs")
    assert about(regular)["tools"] == ["git 9"] and about(regular)["left out"] == ["emacs"]
    regular.result("undo")
    assert "emacs 4" in about(regular)["tools"]


def test_a_habit_outranks_the_latest_line_in_suggestions(regular):
    recall = Recall()
    for line in ("emacs a.py", "git commit", "git add -u", "git checkout x"):
        recall.add(line)
    recall.last_command = "git add -u"
    assert recall.suggest("git c") == "heckout x"
    regular.result("correct_profile", subject="emacs")
    recall.profile = profile_of(regular.library)
    assert (recall.suggest("git c"), recall.suggest("git ch"), recall.suggest("em")) == ("ommit", "eckout x", "")


def test_a_habit_breaks_a_tie_between_readings_and_never_picks_a_change(mind):
    def routed(first, second, usual):
        options = tuple(Option(name, name, {}) for name in (first, second))
        asking = Route(
            "clarify", "x", confidence=0.45, options=options, problem=Failure("needs_answer", "input", "Did you mean")
        )
        return break_tie(
            asking, replace(mind.runtime.surroundings(mind.cwd), usual=lambda: usual), mind.runtime.registry
        )

    assert routed("disks", "disk_usage", {"disk_usage": 9, "disks": 1}).intent == "disk_usage"
    assert routed("disks", "disk_usage", {"disk_usage": 9, "disks": 5}).kind == "clarify"
    assert routed("disks", "disk_usage", {"disk_usage": 2}).kind == "clarify"
    asked = routed("find", "trash", {"trash": 50})
    assert asked.kind == "clarify" and asked.options[0].intent == "trash"


def test_the_work_log_is_by_day_and_project(mind):
    tuesday = datetime(2026, 6, 16, 9)
    mind.enter("api").ran("pytest", 1, "error", tuesday), mind.ran("ls", when=tuesday + timedelta(hours=1))
    mind.ran("git commit -m 'Mend login'", when=tuesday + timedelta(hours=2)), mind.enter("site").ran("npm run build")
    (day,) = mind.result("work_log", period=(tuesday.timestamp() - 1, tuesday.timestamp() + 40_000)).rows
    assert (day["place"], day["count"], day["failed"], day["when"]) == ("api", 3, 1, "Tue 16 Jun 09:00–11:00")
    assert day["highlights"] == ["pytest", "git commit -m 'Mend login'"]
    assert [row["place"] for row in mind.result("work_log").rows] == ["api", "site"]


def test_where_was_i_gives_the_place_what_fails_and_what_is_uncommitted(mind):
    put(mind.enter("api").cwd / "new.py")
    mind.ran("make", 2, "error: old"), mind.ran("make"), mind.ran("pytest", 1, "E   KeyError: 'id'"), mind.ran("ls")
    status = [(row["about"], row["text"]) for row in mind.result("where_was_i").rows]
    assert status == [
        ("where", "~/api on main, just now"), ("last", "make"), ("last", "pytest"),
        ("failing", "pytest: KeyError: 'id'"), ("uncommitted", "1 file"),
    ]  # fmt: skip


def test_the_news_is_what_finished_failed_or_waits_elsewhere(mind):
    mind.ran("old build", 0, "ok", seconds=20, when=mind.now - timedelta(hours=1))
    since = mind.now.timestamp()
    assert continuity.news(mind.library, since, "mine", 0) == ""
    mind.ran("make all", 0, "ok", seconds=90), mind.ran("pytest", 1, "error", seconds=30), mind.ran("quick", 1, "error")
    (
        mind.ran("rsync big", None, seconds=400),
        mind.ran("vim", seconds=900),
        mind.ran("seen", 0, "ok", seconds=50, session="mine"),
    )
    assert (
        continuity.news(mind.library, since, "mine", 1)
        == "make all finished · pytest failed · rsync big was cut off · 1 request waits"
    )
