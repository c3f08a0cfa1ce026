import subprocess

import pytest
import yaml

from dwim.intents.catalog.timings import timing_in
from dwim.services.events.visits import Visits
from support import put

DISK = {"observe": ["/disks"]}


@pytest.fixture
def drafted(user, home):
    put(home / "Downloads/a.log"), put(home / "notes.md"), put(home / "backup.sh"), put(home / "proj/Makefile")

    def file_for(line):
        outcome = user.done(line)
        assert outcome.intent == "daemon_create" and "+schedule:" in outcome.plan.diff
        (path,) = (home / ".config/dwim/daemons").iterdir()
        data = yaml.safe_load(path.read_text())
        data |= {key: [data[key]] for key in ("observe", "actions") if isinstance(data.get(key), str)}
        return data | {"when": data.get("reason", [{}])[0].get("when")}

    return file_for


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Check disk usage every 5 minutes, and if it's above 80%, suggest a clean-up", DISK | {"schedule": "every 5 minutes", "when": "share > 80%", "actions": ["/clean_up"], "autonomy": "suggest"}),
        ("every half hour check the disk and warn me if it goes over 95 percent", DISK | {"schedule": "every 30 minutes", "when": "share > 95%", "autonomy": "report"}),
        ("tell me if free disk space drops below 10 GB", DISK | {"when": "free < 10 GB"}),
        ("alert me when disk space is under 10%", DISK | {"when": "share > 90%"}),
        ("check memory every minute and notify me if it is above 90%", {"schedule": "every minute", "when": 'name == "memory" and share > 90%'}),
        ("every night at 3, trash logs older than 30 days", {"schedule": "0 3 * * *", "actions": [{"do": "trash logs older than 30 days", "intent": "trash"}], "autonomy": "suggest"}),
        ("on weekdays at 6:30pm run `git fetch`", {"schedule": "30 18 * * 1-5", "actions": [{"run": "git fetch"}]}),
        ("every monday morning remind me to water the plants", {"schedule": "0 8 * * 1", "actions": ["/notice water the plants"]}),
        ("whenever notes.md changes, run `make html`", {"schedule": {"watch": "~/notes.md"}}),
        ("every hour check for broken links and tell me if there are any", {"when": "count > 0"}),
        ("check nginx every 2 minutes and tell me if it is down", {"observe": ["/processes nginx"], "when": "count == 0"}),
        ("tell me if cpu load is above 4", {"observe": ["/load"], "when": 'name == "5 minutes" and load > 4'}),
        ("every hour check if free disk space is below 10 GB and warn me", DISK | {"when": "free < 10 GB"}),
        ("check the battery every 5 minutes and warn me under 20%", {"when": "share < 20%"}),
        ("warn me when the battery drops to 15%", {"when": "share <= 15%"}),
        ("every minute check that nginx is running", {"observe": ["/processes nginx"], "when": "count == 0"}),
        ("let me know if notes.md changes", {"schedule": {"watch": "~/notes.md"}, "when": "changed"}),
        ("tell me when notes.md is deleted", {"schedule": {"watch": "~/notes.md", "on": ["deleted"]}}),
        ("when a new file appears in Downloads, tell me", {"schedule": {"watch": "~/Downloads", "on": ["added"]}}),
        ("whenever a pdf lands in ~/Downloads move it to ~/proj", {"when": 'output contains ".pdf"', "actions": [{"do": "move the *.pdf files in ~/Downloads to ~/proj", "intent": "move"}]}),
        ("every night run `ls -l` in ~/proj and tell me if it fails", {"folder": "~/proj", "actions": [{"run": "ls -l"}]}),
        ("every night run `make test` in ~/proj and tell me if it fails", {"folder": "~/proj", "observe": [{"run": "make test"}], "when": "failed", "autonomy": "report"}),
        ("every morning run `git fetch` in each of my repos", {"actions": [{"run": "git fetch", "each_repository": True}]}),
        ("clear out downloads every friday", {"schedule": "0 9 * * 5", "actions": [{"do": "?clear out downloads", "intent": "trash"}], "autonomy": "suggest"}),
    ],
)  # fmt: skip
def test_a_sentence_makes_the_daemon_that_it_says(drafted, line, expected):
    assert expected.items() <= drafted(line).items()


@pytest.mark.parametrize(
    "line",
    [
        "don't check disk usage every 5 minutes",
        "how do I run a script every night",
        "find the logs that were modified every day",
        "every night trash logs unless I am logged in",
        "check disk usage every 5 minutes, and if it's above 80%, frobnicate the widgets",
        "what runs every night",
        "check if the disk is above 80%",
        "write a script that backs up my files every night",
    ],
)
def test_a_sentence_that_is_no_order_or_is_half_understood_makes_none(user, line):
    assert user.ask(f"?{line}").outcome.plan is None


def test_a_time_that_there_is_none_of_is_named(user):
    assert "27" in user.ask("every day at 27:00 check disk usage").outcome.failure.message


def test_a_site_that_answers_with_an_error_is_found_down(user, scripted):
    server = scripted(pages={"/up": {}})
    for path, is_down in (("up", False), ("gone", True)):
        name = user.done(f"check whether http://{server.address}/{path} is up every 5 minutes").plan.title.split()[-1]
        rows = user.done(f"/daemon_run {name}").result.rows
        assert any("is down" in row["text"] for row in rows) == is_down, rows


@pytest.mark.parametrize(
    ("said", "schedule"),
    [
        ("every hour on weekdays", "0 * * * 1-5"), ("every day at 9 and 17", "0 9,17 * * *"),
        ("every day at 9 and 5", "0 9,17 * * *"), ("every day except sunday", "0 9 * * 1-6"),
        ("every 30 minutes between 9 and 5", "*/30 9-16 * * *"), ("every day at half past six", "30 6 * * *"),
        ("every sunday night", "0 22 * * 7"), ("every sunday night at 2", "0 2 * * 1"),
        ("each evening at quarter to eight", "45 19 * * *"), ("monday to friday at noon", "0 12 * * 1-5"),
        ("every 2 hours from 10pm to 4am", "0 22,0,2,4 * * *"), ("every morning and evening", "0 8,19 * * *"),
        ("on the last friday of every month", "0 9 * * 5L"), ("every month on the 15th at 10", "0 10 15 * *"),
        ("every day at midnight", "0 0 * * *"), ("every other day", "every 2 days"), ("twice a day", "0 9,21 * * *"),
    ],
)  # fmt: skip
def test_a_schedule_is_read_before_the_job_or_after_it(said, schedule):
    assert timing_in(f"{said} run `date`")[:2] == timing_in(f"run `date` {said}")[:2] == (schedule, "run `date`")


def test_an_order_that_is_half_understood_is_refused_with_the_part_that_was_not_read(user, home):
    put(home / "Downloads/old.pdf")
    for line, part in {
        "every other day at noon run `date`": '"every other day" and "at noon"',
        "every other monday run `date`": "every other monday",
        "every 10 minutes until friday run `date`": "until friday",
        "every weekday at 9am and 5:30pm run `date`": "same minutes",
        "every night delete the stale logs": '"stale" in "delete the stale logs"',
        "/daemon_create every night frobnicate the widgets": 'understand "frobnicate the widgets"',
        "tell me if cpu is above 90% for 10 minutes": '"for 10 minutes"',
        "every minute check the cpu and warn me above 4": "4%",
        "every hour check memory and tell me if disk usage is above 90%": "two things",
        "every morning show git status": "needs a repository",
        "every night run `date` in nowhere": "no folder nowhere",
        "let me know if missing.txt changes": "no missing.txt",
        "when a screenshot appears in Downloads tell me": '"screenshot"',
        "whenever a pdf lands in Downloads, delete it": "cannot single out",
    }.items():
        message = user.ask(line).outcome.failure.message
        assert part in message and "language model" not in message and '"?' not in message, line


def test_a_daemon_is_named_as_asked_or_after_its_job(user, home):
    put(home / "backup.sh")
    for line, name in {
        "make a daemon called sweeper that trashes logs older than 30 days every night": "sweeper",
        "create a daemon that empties the trash on sundays, and call it binman": "binman",
        "every night trash logs older than 30 days": "trash-logs",
        "run backup.sh every night": "run-backup",
    }.items():
        assert user.ask(line).outcome.plan.title == f"Make the daemon {name}"


def said_in_a_cycle(user, line):
    name = user.done(line).plan.title.split()[-1]
    outcome = user.do(f"/daemon_run {name}")
    return "\n".join(row["text"] for row in outcome.result.rows) if outcome.ok else outcome.failure.message


def test_a_daemon_that_a_sentence_made_finds_what_it_was_asked_to(user, home):
    put(home / "Downloads/a.log", "x" * 3_000_000), put(home / "Downloads/b.log"), put(home / "repo/draft.txt")
    subprocess.run(["git", "init", "-q", home / "repo"], check=True)
    Visits(user.runtime.folders.state).add(home / "repo")
    assert "There are 2 files" in said_in_a_cycle(user, "tell me when there are more than 1 files in Downloads")
    assert "2.9 MB" in said_in_a_cycle(user, "every day find files larger than 1MB")
    assert "draft.txt" in said_in_a_cycle(user, "every morning tell me which of my repos have uncommitted changes")
    assert "nowhere" in said_in_a_cycle(user, "every night run `ls nowhere` in ~/repo and tell me if it fails")
