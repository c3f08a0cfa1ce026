import json
import sqlite3
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support import environment, picture, put, run_dwim, run_json


@pytest.fixture
def log(world):
    for number in range(6):
        world.runtime.log.record(world.user, "request", f"line {number}")
    return world.runtime.log


DAMAGE = {
    "edited": (lambda lines: [*lines[:2], lines[2].replace(b'"user"', b'"dwim"'), *lines[3:]], "Line 3 was edited"),
    "dropped": (lambda lines: lines[:2] + lines[3:], "Line 3 is event 4"),
    "first dropped": (lambda lines: lines[1:], "Line 1 is event 2"),
    "reordered": (lambda lines: [lines[0], lines[2], lines[1], *lines[3:]], "Line 2 is event 3"),
    "doubled": (lambda lines: lines[:2] + lines[1:], "Line 3 is event 2"),
    "cut short": (lambda lines: lines[:4], "cut short"),
    "emptied": (lambda lines: [], "cut short"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_found_and_later_events_do_not_heal_it(world, log, name):
    damage, said = DAMAGE[name]
    assert log.verify().lines == 6 and not log.verify().fault
    log.path.write_bytes(b"".join(damage(log.path.read_bytes().splitlines(keepends=True))))
    assert said in log.verify().fault
    assert world.own("audit_verify").failure.code == "broken_log"


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_changed_byte_or_cut_is_found(log, data):
    whole = log.path.read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    changed = whole[:at] + bytes([whole[at] ^ data.draw(st.integers(1, 255))]) + whole[at + 1 :]
    log.path.write_bytes(data.draw(st.sampled_from([changed, whole[:at]])))
    fault = log.verify().fault
    log.path.write_bytes(whole)
    assert fault


def test_taking_the_head_away_hides_no_cut(world, log):
    log.path.write_bytes(b"".join(log.path.read_bytes().splitlines(keepends=True)[:3]))
    log.path.with_suffix(".head").unlink()
    assert log.verify().fault and not world.own("audit_verify").ok


def test_text_can_be_erased_but_not_edited(world, log):
    with sqlite3.connect(log.path.with_name("payloads.db"), isolation_level=None) as database:
        database.execute("DELETE FROM payloads WHERE text = 'line 1'")
        assert not log.verify().fault
        database.execute("UPDATE payloads SET text = 'other' WHERE text = 'line 2'")
    assert "At line 3" in log.verify().fault


def test_a_writer_that_died_leaves_a_whole_log(world, log):
    head = log.path.with_suffix(".head").read_bytes()
    log.record(world.user, "request")
    log.path.with_suffix(".head").write_bytes(head)
    with log.path.open("ab") as file:
        file.write(b'{"v":2,"n":8,"id":"half a li')
    log.record(world.user, "request")
    assert (log.verify().lines, log.verify().fault) == (8, "")


def test_a_log_of_the_first_format_is_carried_on_and_sealed(world):
    old = {
        "v": 1,
        "id": "a",
        "time": "2026-01-01T00:00:00.000+00:00",
        "session": "old",
        "principal": "user",
        "kind": "request",
    }
    path = put(world.runtime.log.path, json.dumps(old) + "\n")
    assert world.own("audit_verify").ok and world.own("sessions").result.rows[0]["session"] == "old"
    path.write_text(path.read_text().replace('"old"', '"new"', 1))
    assert not world.own("audit_verify").ok


def test_what_cannot_be_logged_only_the_user_may_do(world):
    world.runtime.log.path.mkdir(parents=True)
    assert world.call("where").failure.rule == "audit" and world.own("where").ok


def test_the_policy_can_leave_out_the_users_reading_and_nothing_of_others(world):
    world.policy("audit: {reads: no, commands: no}")
    world.own("where"), world.runtime.log.record(world.user, "request", "ls", route="shell")
    assert world.events() == []
    world.gate.call("run_command", {"command": " ls"}, replace(world.agent, private=True))
    world.own("new_folder", names=["x"])
    assert [(event["kind"], event["principal"]) for event in world.events() if "verdict" in event] == [
        ("call", "agent:tidy"),
        ("call", "user"),
        ("plan", "user"),
    ]
    assert "ls" in world.own("audit").result.rows[-1]["what"]


def test_english_asks_why_and_what_changed(user, home):
    put(home / ".config/dwim/policy.yaml", "rules: [{name: no-pushing, decision: deny, command: git push}]")
    put(home / "a.txt")
    user.runtime.gate.call("run_command", {"command": "git push origin"}, replace(user.caller, principal="agent:tidy"))
    user.done("delete a.txt")
    for line in ("Why was that blocked?", "why did the agent get denied"):
        told = {row["about"]: row["value"] for row in user.done(line).result.rows}
        assert (told["what"], told["rule"]) == ("git push origin", "no-pushing")
    assert "a.txt" in str(user.done("what changed today?").result.rows)


def test_replay_shows_a_session_and_runs_nothing(home, kernel):
    env = environment(home, DWIM_SESSION="abc123")
    for line in ("echo x >>made; false", "make a folder called old"):
        run_dwim(home, "do", "--yes", line, env=env)
    (home / "old").rmdir()
    before = picture(home)
    assert run_json(home, "audit", "verify")[0] == 0
    for words in ((), ("abc",)):
        shown = run_dwim(home, "replay", *words).stdout
        assert all(
            text in shown
            for text in ("❯ echo x >>made; false", "status 1", "❯ make a folder called old", "applied change")
        )
    assert picture(home) == before and run_dwim(home, "replay", "nonesuch").returncode == 1
