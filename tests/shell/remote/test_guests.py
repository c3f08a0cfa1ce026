import pytest

from dwim.services.failure import Failed
from dwim.shell.remote.reception import Reception
from dwim.shell.wiring import Runtime
from support import PATIENCE, environment, put

API, PAGE = "http:api", "web:page"


def settled(reception, reply):
    return reception.pending.follow(reply.caller.principal, reply.request.number).result(PATIENCE)


def shown(steward, reply):
    return reply.request.number, steward.review(reply.request.number).turn.outcome.approval


def test_a_change_waits_for_the_user_and_its_asker_can_undo_it(reception, user, home):
    old, guest = put(home / "old.log", "x"), reception.guest(API)
    asked = guest.say("trash old.log")
    data = asked.data()
    assert (data["failure"]["code"], data["effects"][0]["kind"], old.exists()) == ("needs_approval", "trash", True)
    assert "old.log" in asked.text() and "dwim approve 1" in asked.text()
    user.done("/review 1")
    assert settled(reception, asked).outcome.applied and not old.exists()
    assert guest.say("undo that").outcome.applied and old.read_text() == "x"
    assert guest.say("redo that").request and old.exists()


def test_undo_means_the_change_of_this_session(reception, user, home):
    files = {name: put(home / f"{name}.log") for name in "ab"}
    for name in files:
        asked = reception.guest(API, name).say(f"trash {name}.log")
        user.done(f"/review {asked.request.number}")
        settled(reception, asked)
    assert reception.guest(API, "a").call("undo", {}).outcome.applied
    assert (files["a"].exists(), files["b"].exists()) == (True, False)


def test_a_guest_must_ask_to_undo_what_another_did(reception, user, home):
    old = put(home / "old.log")
    change = user.done("trash old.log").change
    assert reception.guest(API).call("undo", {"change": change}).request and not old.exists()


def test_each_session_has_its_own_folder_and_its_own_those(reception, home):
    put(home / "sub/a.log"), put(home / "b.txt")
    one, other = reception.guest(API, "one"), reception.guest(API, "other")
    one.say("go to sub"), one.say("find the log files"), other.say("find the txt files")
    assert [each["path"] for each in one.say("trash those").data()["effects"]] == [str(home / "sub/a.log")]
    assert (one.cwd, other.cwd) == (home / "sub", home)


def test_a_question_is_answered_by_its_number(reception, home):
    put(home / "a/notes.txt", "first"), put(home / "b/notes.txt", "second")
    guest = reception.guest(API)
    assert len(guest.say("show the contents of notes.txt").options) == 2
    assert guest.say("2").text().split()[-1] in ("first", "second")


def test_the_next_step_follows_the_approval(reception, user, home):
    asked = reception.guest(API).say("make a folder called new and then list the files")
    user.done("/review 1")
    assert [step["intent"] for step in settled(reception, asked).data()["steps"]] == ["new_folder", "list"]


def test_a_command_runs_under_the_policy(reception, home):
    guest = reception.guest(API)
    assert "hello" in guest.say("echo hello").text()
    assert guest.say("cat ~/.config/dwim/policy.yaml").outcome.failure.rule == "own-files"
    assert guest.call("review", {}).outcome.failure.rule == "user-only"
    assert guest.call("nothing", {}).outcome.failure.code == "unknown_capability"


def test_a_withdrawn_request_leaves_the_queue(reception, user, home):
    put(home / "old.log")
    asked = reception.guest(API).say("trash old.log")
    with pytest.raises(Failed, match="no request 1"):
        reception.pending.withdraw("mcp:other", 1)
    reception.pending.withdraw(API, 1)
    assert not settled(reception, asked).outcome.ok and user.done("/approvals").result.rows == []


def test_a_steward_answers_for_others_but_not_for_itself(reception, home):
    mine, theirs, steward = put(home / "a.log"), put(home / "b.log"), reception.steward(PAGE)
    own, other = reception.guest(PAGE).say("trash a.log"), reception.guest(API).say("trash b.log")
    assert [row["principal"] for row in steward.look("approvals").outcome.result.rows] == [PAGE, API]
    assert steward.answer(*shown(steward, own), True).outcome.failure.rule == "own-request" and mine.exists()
    assert steward.answer(2, shown(steward, own)[1], True).outcome.failure.code == "stale_plan" and theirs.exists()
    change = steward.answer(*shown(steward, other), True).outcome.change
    assert not theirs.exists() and steward.undo(change).outcome.applied and theirs.exists()
    assert steward.answer(*shown(steward, own), False).outcome.ok
    assert settled(reception, own).outcome.failure.code == "declined"
    assert f'"through":"{PAGE}"' in reception.runtime.log.path.read_text()


def test_a_steward_does_nothing_else_as_the_user(reception, user, home):
    old, steward = put(home / "old.log"), reception.steward(PAGE)
    assert steward.undo(user.done("trash old.log").change).outcome.failure.code == "denied" and not old.exists()
    assert steward.look("environment").outcome.failure.code == "denied"
    rule = {"rules": "decision: allow, capability: trash"}
    assert reception.guest(API).call("propose_policy", rule).outcome.ok
    assert steward.answer(1, steward.review(1).turn.outcome.approval, True).outcome.failure.rule == "terminal-only"


def test_a_server_that_an_agent_started_is_that_agent(home):
    reception = Reception(Runtime(environment(home, DWIM_PRINCIPAL="agent:x")), home)
    assert reception.guest(PAGE).principal == "agent:x"
    with pytest.raises(Failed, match="started by an agent"):
        reception.steward(PAGE)


@pytest.mark.parametrize(("session", "cwd"), [("a b", None), ("x" * 65, None), ("", "/no/such"), ("", "a\0b")])
def test_a_bad_session_or_folder_is_refused(reception, session, cwd):
    with pytest.raises(Failed):
        reception.guest(API, session, cwd)


def test_a_request_is_followed_and_withdrawn_after_a_restart(reception, user, home):
    files = [put(home / f"{name}.log") for name in "abc"]
    for file in files:
        reception.guest(API, "s").say(f"trash {file.name}")
    reception.pending.close()
    user.done("/review 1")
    later = Reception(user.runtime, home)
    assert later.pending.latest(API, 1).outcome.applied and "b.log" in later.pending.latest(API, 2).text()
    later.pending.withdraw(API, 3)
    user.done("/review 2")
    assert later.pending.latest(API, 2).outcome.applied and user.done("/approvals").result.rows == []
    assert later.guest(API, "s").say("undo").outcome.applied and [file.exists() for file in files] == [
        False,
        True,
        True,
    ]


def test_an_approved_command_s_output_is_in_the_text(reception, user):
    asked = reception.guest(API).say("echo 3 tests $((1+1))failed; touch made; false")
    user.do("/review 1")
    assert "3 tests 2failed" in settled(reception, asked).text()


def test_an_answer_is_never_taken_for_a_command(reception, user, home):
    put(home / "a/notes.txt", "first"), put(home / "b/notes.txt", "second")
    guest = reception.guest(API)
    assert [guest.say(line).outcome.failure.code for line in ("yes", "2", "show the contents of notes.txt", "9")] == [
        "needs_answer"
    ] * 4
    assert "second" in guest.say("b/notes.txt").text() and user.done("/approvals").result.rows == []


def test_cd_moves_the_session_and_names_stand_for_a_selector(reception, home):
    file, guest = put(home / "my src/a.txt"), reception.guest(API)
    assert guest.say("cd 'my src'").caller.cwd == file.parent
    for files in ("a.txt", ["a.txt"], {"names": ["*.txt"]}):
        assert guest.call("trash", {"files": files}, dry_run=True).data()["effects"][0]["path"] == str(file)
    assert guest.call("trash", {"files": 3}).outcome.failure.code == "bad_argument"
