import pytest

from support import put


@pytest.fixture
def user(user, home):
    for name, step in (("git-fetch", "/disks"), ("disk-usage", "/git_status")):
        put(home / f".config/dwim/daemons/{name}.yaml", f"schedule: 0 3 1 1 *\nobserve: {step}\n")
    return user


def routed(user, line):
    return user.kernel.route(line, user.runtime.surroundings(user.cwd)).intent or ""


def test_talk_of_a_daemon_reaches_its_capability(user):
    for intent, lines in {
        "daemon_pause": ["stop the git-fetch daemon", "kill the git fetch daemon", "turn the git fetch daemon off"],
        "daemon_enable": ["turn the git fetch daemon back on", "start daemon git-fetch"],
        "daemon_autonomy": ["let the git fetch daemon act"],
        "daemon_create": [
            "at 9 and 17 run `date`",
            "weekdays at 9 run `date`",
            "three times a day run `date`",
            "mondays and thursdays at noon run `date`",
            "tell me when a pdf lands in ~",
        ],
        "daemon_run": ["kick off the disk usage daemon"],
        "daemon_remove": ["delete the git fetch daemon"],
        "daemon_pause_all": ["pause all daemons", "stop all my daemons"],
        "daemon_resume_all": ["turn all my daemons back on"],
        "daemon_remove_all": ["remove all daemons"],
        "daemon_show": ["show the git-fetch daemon", "what does the backup daemon do"],
        "daemon_edit": ["edit the git fetch daemon"],
        "daemon_status": ["when does the git fetch daemon run next", "is the disk daemon running?"],
        "daemon_failures": ["did any daemon fail?", "have any of my daemons failed today"],
        "daemon_log": ["what did the disk daemon do today", "did the backup run last night?"],
        "activity": ["anything happen overnight?", "overnight report", "did anything run last night"],
    }.items():
        assert [routed(user, line) for line in lines] == [intent] * len(lines)


def test_talk_of_the_systems_daemons_or_of_times_is_left_alone(user):
    for line in (
        "is the docker daemon running", "restart the ssh daemon", "stop the jenkins daemon", "start the docker daemon",
        "start the jenkins daemon", "watch the log file", "monitor the cpu", "files changed on sundays",
        "stop the git daemon", "show the cron daemon log", "which daemons are running", "files changed last night",
        "did the tests run last night", "when did I last run make", "delete the logs from sunday",
        "every morning my laptop is slow", "check if nginx is running", "count lines in every file",
    ):  # fmt: skip
        assert not routed(user, line).startswith(("daemon", "activity")), line


def test_a_mistyped_name_does_nothing_and_is_offered_the_right_one(user):
    assert "Did you mean git-fetch?" in user.do("stop the git-fecth daemon").failure.message
    assert "git-fetch is on" in user.text("is the git fetch daemon on")


def test_all_are_paused_resumed_and_removed_at_once(user, home):
    def scheduled():
        rows = user.done("which scheduled jobs do I have").result.rows
        return [row["command"] for row in rows if row["from"] == "your daemons"]

    user.done("pause all daemons")
    assert scheduled() == []
    user.done("resume all daemons")
    assert scheduled() == ["disk-usage", "git-fetch"]
    user.done("remove all daemons")
    assert not [*(home / ".config/dwim/daemons").iterdir()]


def test_questions_are_answered_for_the_daemon_and_the_time_that_they_name(user):
    user.done("run the git fetch daemon"), user.do("run the disk usage daemon")
    assert [row["name"] for row in user.done("did any daemon fail?").result.rows] == ["disk-usage"]
    assert [row["name"] for row in user.done("what did the disk daemon do in the last hour").result.rows] == [
        "disk-usage"
    ]
    assert user.done("did the git fetch daemon run last week").result.note == "git-fetch did not run last week"


@pytest.mark.parametrize(
    ("line", "intent"),
    [("run nightly-clean now", "daemon_run"), ("what did nightly-clean do?", "daemon_log"), ("pause my nightly-clean", "daemon_pause"), ("run finish-vat please", "recipe_run")],
)  # fmt: skip
def test_a_name_needs_no_noun(user, home, line, intent):
    (
        put(home / ".config/dwim/daemons/nightly-clean.yaml", "schedule: webhook\nobserve: /uptime"),
        put(home / ".config/dwim/recipes/finish-vat.yaml"),
    )
    assert user.kernel.route(line, user.runtime.surroundings(home)).intent == intent


def test_removing_one_names_the_leave_that_stays(user, home):
    assert not user.ask("remove the git-fetch daemon").outcome.plan.notes
    rule = "  - decision: allow\n    principal: daemon:disk-usage\n    capability: disks\n"
    put(home / ".config/dwim/policy.yaml", f"version: 1\nrules:\n{rule}")
    assert "(line 3)" in user.ask("remove the disk-usage daemon").outcome.plan.notes[0]
