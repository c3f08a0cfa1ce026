import pytest
import yaml

from support import put

DISK = {"observe": ["/disks"]}


@pytest.fixture
def drafted(user, home):
    put(home / "Downloads/a.log"), put(home / "notes.md"), put(home / "backup.sh")

    def file_for(line):
        outcome = user.done(line)
        assert outcome.intent == "daemon_create" and "+schedule:" in outcome.plan.diff
        (path,) = (home / ".config/dwim/daemons").iterdir()
        data = yaml.safe_load(path.read_text())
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
    ],
)
def test_a_sentence_that_is_no_order_or_is_half_understood_makes_none(user, line):
    assert user.ask(f"?{line}").outcome.plan is None


def test_a_time_that_there_is_none_of_is_named(user):
    assert "27" in user.ask("every day at 27:00 check disk usage").outcome.failure.message


def test_a_site_that_answers_with_an_error_is_found_down(user, scripted):
    server = scripted(pages={"/up": {}})
    for path, is_down in (("up", False), ("gone", True)):
        name = user.done(
            f"check http://{server.address}/{path} every minute and tell me if it is down"
        ).plan.title.split()[-1]
        rows = user.done(f"/daemon_run {name}").result.rows
        assert any("is down" in row["text"] for row in rows) == is_down, rows
