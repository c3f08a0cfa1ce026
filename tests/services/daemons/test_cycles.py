import json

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
