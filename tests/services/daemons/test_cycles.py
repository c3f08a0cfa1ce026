import json

import pytest

from dwim.services.daemons.daemon import load_daemons
from dwim.services.daemons.listing import as_it_stands
from dwim.services.daemons.standing import Standings, holding
from support import put

TRASHES = "schedule: 1h\nobserve: /find *.log\nreason: count > 0\nactions: /trash *.log\nautonomy: {}\n"


def cycle(user, name="watch"):
    return "\n".join(f"{row['stage']}: {row['text']}" for row in user.done(f"/daemon_run {name}").result.rows)


def waiting(user):
    return user.runtime.gate.oversight.approvals.waiting()


def notices(user):
    return user.runtime.staff.notices.latest()


def allow(home, rule):
    put(home / ".config/dwim/policy.yaml", f"rules:\n  - {{{rule}}}\n")


def test_one_that_reports_changes_nothing_and_asks_for_nothing(user, home, daemon):
    log, _ = put(home / "a.log", "x"), daemon(TRASHES.format("report"))
    allow(home, "decision: allow, capability: trash")
    assert "done: would" in cycle(user) and log.exists() and not waiting(user)


def test_one_that_suggests_asks_once_even_where_the_policy_would_allow(user, home, daemon):
    log, _ = put(home / "a.log", "x"), daemon(TRASHES.format("suggest"))
    allow(home, "decision: allow, capability: trash")
    assert all("suggests" in cycle(user) for _ in range(3))
    assert log.exists() and len(waiting(user)) == 1 and [each.count for each in notices(user)] == [3]


def test_one_that_acts_is_capped_by_the_policy_and_can_be_undone(user, home, daemon):
    log, _ = put(home / "a.log", "x"), daemon(TRASHES.format("act"))
    assert "suggests" in cycle(user) and log.exists()
    user.done("/decline 1")
    allow(home, "decision: deny, capability: trash")
    assert not user.do("/daemon_run watch").ok and log.exists()
    allow(home, "decision: allow, capability: trash, principal: 'daemon:watch'")
    change = cycle(user).rpartition("(change ")[2].rstrip(")")
    assert not log.exists() and user.done(f"/undo {change}").applied and log.read_text() == "x"


def test_a_suggestion_is_checked_again_when_it_is_approved(user, home, daemon):
    log, _ = put(home / "a.log", "x"), daemon(TRASHES.format("suggest"))
    cycle(user)
    log.write_text("now it matters")
    assert user.do("/review 1").failure.code == "stale_plan" and log.exists()


def test_a_suggestion_is_withdrawn_once_its_cause_has_gone(user, home, daemon):
    level, _ = put(home / "level", "9"), put(home / "a.log")
    daemon("schedule: 1h\nobserve: {run: cat level}\nreason: value > 5\nactions: /trash *.log\nautonomy: suggest")
    assert "suggests" in cycle(user)
    level.write_text("2")
    assert "withdrew request 1" in cycle(user) and not waiting(user)


def test_always_lets_it_do_the_like_by_itself(user, home, daemon):
    put(home / "logs/a.log"), daemon("folder: ~/logs\n" + TRASHES.format("suggest"))
    cycle(user)
    turn = user.ask("/review 1")
    assert user.pick(turn, turn.outcome.request.number_of("always")).outcome.applied
    later = put(home / "logs/b.log")
    assert "did" in cycle(user) and not later.exists()


def test_an_observation_that_would_change_things_is_refused(user, home, daemon):
    log, _ = put(home / "a.log"), daemon("schedule: 1h\nobserve: /trash *.log\nautonomy: act")
    assert "belongs under `actions`" in user.do("/daemon_run watch").failure.message and log.exists()


def test_a_rule_that_names_no_fact_says_which_there_are(user, daemon):
    daemon("schedule: 1h\nobserve: /disks\nreason: percent > 80")
    assert "share" in user.do("/daemon_run watch").failure.message


def test_cycles_never_overlap(user, daemon):
    daemon("schedule: 1h\nobserve: /disks")
    with holding(Standings(user.runtime.folders.state).lock_of("watch")):
        assert user.do("/daemon_run watch").failure.code == "busy"
    assert "observed" in cycle(user)


def test_a_failing_one_says_so_once_and_the_log_has_each_cycle(user, home, daemon):
    daemon("schedule: 1m\nfolder: ~/gone\nobserve: /disks")
    assert not user.do("/daemon_run watch").ok and not user.do("/daemon_run watch").ok
    ((notice),) = notices(user)
    assert "2 times in a row" in notice.text and "~/gone" in notice.text
    (home / "gone").mkdir(), cycle(user)
    assert [row["ok"] for row in user.done("/daemon_log watch").result.rows] == [True, False, False]
    assert notices(user)[0].is_over


def test_a_prompt_lets_a_model_choose_among_the_actions_alone(user, home, daemon, model):
    log, kept = put(home / "a.log"), put(home / "a.txt")
    daemon(
        "schedule: 1h\nobserve: /find *.log\nreason: {prompt: Are there logs to clear}\nactions: [/trash *.log]\nautonomy: suggest"
    )
    model(json.dumps({"finding": "All must go", "actions": ["/trash *.txt"]}))
    assert not user.do("/daemon_run watch").ok and not waiting(user)
    server = model(json.dumps({"finding": "One log", "actions": ["/trash *.log"]}))
    assert "decided: One log" in cycle(user) and "a.log" in json.dumps(server.requests[-1])
    assert user.done("/review").applied and kept.exists() and not log.exists()


def test_a_webhooks_message_is_observed_and_only_a_webhook_takes_one(user, daemon):
    (
        daemon("schedule: webhook\nreason: {when: output contains red, say: 'Build: {output}'}"),
        daemon("schedule: 1h\nobserve: /disks", "timed"),
    )
    user.done("/daemon_poke watch red again")
    assert "Build: red again" in cycle(user) and "Build" not in cycle(user)
    assert "takes no webhook" in user.do("/daemon_poke timed hello").failure.message


def listed(user, name="watch"):
    """Its file and its standing, as the list of daemons is given them."""
    oversight, folders = user.runtime.gate.oversight, user.runtime.folders
    with oversight.lent(oversight.bare_case("", user.caller)) as context:
        return as_it_stands(context, name, load_daemons(folders.config)[name], Standings(folders.state).of(name))


@pytest.mark.parametrize(
    ("line", "cause"), [("remove the watch daemon", "was removed"), ("let the watch daemon report", "only reports")]
)
def test_a_suggestion_goes_with_its_daemon_or_with_its_leave_to_suggest(user, home, daemon, line, cause):
    log, _ = put(home / "a.log"), daemon(TRASHES.format("suggest"))
    cycle(user), user.done(line)
    assert not waiting(user) and cause in user.do("/review 1").failure.message and log.exists()


def test_a_suggestion_goes_when_its_daemon_is_undone_but_one_that_is_off_may_suggest(user, home):
    cache = put(home / "code/__pycache__/a.pyc")
    made = user.done("enable the tidy daemon").change
    assert "request 1" in cycle(user, "tidy") and notices(user)
    user.done(f"/undo {made}")
    assert not waiting(user) and not user.done("/notices").result.rows
    assert "request 2" in cycle(user, "tidy") and user.done("/review 2").applied and not cache.exists()


@pytest.mark.parametrize(
    "edited", [None, TRASHES.format("report"), TRASHES.format("suggest").replace("h *.log", "h b")]
)
def test_a_request_on_the_screen_is_refused_once_its_file_was_changed_by_hand(user, home, daemon, edited):
    log, file = put(home / "a.log"), daemon(TRASHES.format("suggest"))
    cycle(user)
    turn = user.ask("/review 1")
    file.write_text(edited) if edited else file.unlink()
    outcome = user.pick(turn, turn.outcome.request.number_of("once")).outcome
    assert "was withdrawn, since the daemon watch" in outcome.failure.message and log.exists()


@pytest.mark.usefixtures("walls")
def test_a_commands_suggestion_says_when_it_ran_and_a_run_by_hand_renews_it(user, home, daemon):
    source = put(home / "work/in", "old")
    daemon("schedule: 1h\nfolder: ~/work\nactions: {run: cat in > out}\nautonomy: suggest")
    cycle(user), source.write_text("new")
    assert "in a preview at" in user.ask("/review 1").outcome.plan.notes[0]
    assert "request 2" in cycle(user) and user.done("/review").applied and (home / "work/out").read_text() == "new"


@pytest.mark.parametrize(("line", "fate"), [("/review 1", "you approved it"), ("/decline 1", "you declined it")])
def test_an_answered_suggestion_is_shown_as_answered(user, home, daemon, line, fate):
    put(home / "a.log"), daemon("schedule: 1h\nactions: /trash *.log\nautonomy: suggest")
    cycle(user)
    assert listed(user)[1].result == "suggests: Trash a.log (request 1)"
    user.done(line)
    assert listed(user)[1].result == user.done("/notices").result.rows[0]["shown"] == f"suggested: Trash a.log ({fate})"


def test_what_would_fail_at_run_time_is_found_beforehand(user, daemon):
    for text, said in {
        "actions: /nosuch": "There is no /nosuch",
        "observe: /disks banana": "banana",
        "observe: /trash *.log": "belongs under `actions`",
        "folder: ~/gone\nobserve: /disks": "~/gone",
        "observe: /disks\nnotify: me": "/notice",
        "actions: [{notify: me}]": "/notice",
    }.items():
        daemon(f"schedule: 1h\n{text}")
        filed, _ = listed(user)
        assert not filed.daemon and said in filed.problem and "watch.yaml" in filed.problem


def test_actions_with_no_autonomy_say_how_to_let_them_happen(user, daemon):
    hint = "let the watch daemon suggest"
    daemon("schedule: 1h\nactions: /notice hello")
    assert listed(user)[1].result == ""
    daemon("schedule: 1h\nactions: /trash *.log")
    assert hint in listed(user)[1].result and hint in cycle(user) and listed(user)[1].result.count(hint) == 1


def test_the_plan_that_switches_one_on_says_what_it_matches_and_whether_that_is_the_whole_home(user, home, daemon):
    logs = put(home / "a/one.log"), put(home / "b/two.log")

    def notes(text):
        daemon(f"enabled: false\nschedule: 1h\nautonomy: suggest\n{text}")
        return " ".join(user.ask("enable the watch daemon").outcome.plan.notes)

    wide, narrow = notes("actions: /trash *.log"), notes("folder: ~/a\nactions: /trash *.log")
    assert "whole home" in wide and "Trash 2 files (a/one.log, b/two.log)" in wide
    assert "whole home" not in narrow and "Trash one.log" in narrow
    assert "nothing matches" in notes("actions: /trash *.tmp") and all(log.exists() for log in logs)
    assert not waiting(user) and not user.done("/activity").result.rows


def test_the_nights_report_has_one_row_for_each_thing_and_trouble_first(user, home, daemon):
    put(home / "a.log"), daemon("schedule: 1h\nfolder: ~/gone\nobserve: /disks", "lost")
    user.do("/daemon_run lost"), user.do("/daemon_run lost")
    daemon(TRASHES.format("suggest")), cycle(user), user.done("/review 1")
    put(home / "b.log"), cycle(user)
    for name in ("one", "two"):
        daemon("schedule: 1h\nobserve: /disks", name), cycle(user, name)
    rows = user.done("what did my agents do while I was asleep?").result.rows
    assert [row["kind"] for row in rows] == ["failed", "waiting", "change", "quiet"]
    assert "2 of 2 runs" in rows[0]["text"] and "~/gone" in rows[0]["text"]
    assert "It had found" in rows[1]["text"] and "with your approval: Trash a.log" in rows[2]["text"]


def test_cleared_notices_stay_away_while_their_finding_holds_and_bytes_are_shown_as_sizes(user, home, daemon):
    level = put(home / "level", "3145728")
    daemon("schedule: 1h\nobserve: {run: cat level}\nreason: value > 1 MB"), cycle(user)
    assert notices(user)[0].text == "cat level: 3 MB"
    assert user.done("clear my notices").result.text == "Cleared 1 notice."
    assert cycle(user) and not notices(user)
    level.write_text("0"), cycle(user), level.write_text("4194304"), cycle(user)
    assert [each.text for each in notices(user)] == ["cat level: 4 MB"]


def test_the_list_shows_a_bad_step_and_an_answered_suggestion(user, home, daemon):
    put(home / "a.log"), daemon(TRASHES.format("suggest")), daemon("schedule: 1h\nactions: /nosuch", "wrong")
    cycle(user), user.done("/decline 1")
    rows = {row["name"]: row for row in user.done("/daemons").result.rows}
    assert rows["wrong"]["state"] == "broken" and "(you declined it)" in rows["watch"]["shown"]
