import sqlite3
import subprocess
import threading
from dataclasses import replace

import pytest
from scenes import GIT

from dwim.services.effects import journal
from dwim.services.gate import approvals
from support import DWIM, environment, git, picture, put, run_dwim, run_json, until


def waiting(world):
    return [row["title"] for row in world.own("approvals").result.rows]


def test_a_request_outlives_its_process_and_is_applied_once(world):
    asked = world.trash(file := put(world.project / "a"))
    assert world.trash(file).request.number == asked.request.number and file.exists()
    later = world.restarted()
    shown = later.own("review")
    assert later.gate.approve(shown, later.user).applied and not file.exists()
    assert not later.gate.approve(shown, later.user).ok and waiting(later) == []
    assert world.gate.wait(asked, world.agent).applied
    assert later.own("undo").applied and file.exists()


def test_an_approval_covers_only_the_plan_that_was_shown(world):
    asked = world.trash(file := put(world.project / "a"))
    shown = world.own("review")
    other = world.own("trash", files={"paths": [str(put(world.project / "b"))]}).plan
    assert world.gate.approve(replace(shown, plan=other), world.user).failure.code == "stale_plan"
    file.write_text("edited since")
    assert not world.gate.approve(shown, world.user).ok and file.exists() and (world.project / "b").exists()
    assert world.gate.wait(asked, world.agent).failure.category == "conflict"


@pytest.mark.usefixtures("walls")
def test_leave_to_run_a_command_is_for_that_command_once(world):
    assert world.run_approved("perl -e 'print 6*7'").result.text == "42"
    assert world.run("perl -e 'print 6*7'").request
    world.answer(world.run("perl -e 'print 1'"))
    assert world.run("perl -e 'print 2'").request
    assert world.gate.call(
        "run_command", {"command": "perl -e 'print 1'"}, replace(world.agent, principal="agent:other")
    ).request
    assert world.run("perl -e 'print 1'").result.text == "1"


@pytest.mark.usefixtures("walls")
def test_an_approved_command_asks_again_only_for_what_is_outside_the_project(world, home):
    assert world.run_approved("perl -e 'mkdir q(inside)'").applied and (world.project / "inside").is_dir()
    assert world.run_approved("perl -e 'mkdir q(../outside)'").request.reason == "It would change ~/outside."
    assert not (home / "outside").exists()


def test_no_other_principal_answers(world):
    asked = world.trash(file := put(world.project / "a"))
    for caller in (world.agent, replace(world.agent, principal="remote:phone")):
        assert world.gate.approve(asked, caller).failure.rule == "user-only"
        assert world.gate.approve(replace(asked, request=None), caller).failure.rule == "user-only"
        for name in ("review", "decline"):
            assert world.gate.call(name, {"number": 1}, caller).failure.rule == "user-only"
    assert file.exists() and world.answer(asked).applied


def test_no_is_told_to_the_asker(world):
    asked = world.trash(file := put(world.project / "a"))
    assert world.answer(asked, "no").ok and file.exists()
    assert world.gate.wait(asked, world.agent).failure.code == "declined"


def test_this_session_covers_the_like_in_that_session_alone(world, home):
    assert world.answer(world.trash(put(world.project / "logs/a")), "session").applied
    assert world.trash(put(world.project / "logs/b")).applied and world.trash(put(world.project / "c")).request
    for stranger in (replace(world.agent, session="next"), replace(world.agent, principal="agent:other")):
        assert world.gate.call("trash", {"files": {"paths": [str(put(world.project / "logs/d"))]}}, stranger).request
    assert not world.policy_path.exists()


@pytest.mark.usefixtures("walls")
def test_the_like_of_an_edit_is_any_edit_in_the_project_and_no_loss_of_work(world, home):
    [put(world.project / name, "a") for name in ("src/one", "src/two", "other")]
    git(world.project, "init"), git(world.project, "add", "."), git(world.project, "commit", "-m", "First")
    asked = world.run("echo b >>src/one")
    assert asked.request.rules == ("edit files in ~/project",) and world.answer(asked, "session").applied
    assert (
        world.run("sed -i s/a/c/ other; mkdir new; cp other new").applied
        and world.call("append", text="x", to="other").applied
    )
    for line in (
        "rm src/two",
        "rm -r src; touch src",
        "mv other moved",
        "git restore other",
        "git reset --hard",
        "echo x >../outside",
        "echo x >.git/HEAD",
    ):
        assert world.run(line).request, line


@pytest.mark.usefixtures("walls")
def test_the_like_of_a_deletion_is_that_program_in_that_folder(world):
    [put(world.project / name) for name in ("logs/one", "logs/two", "other")]
    asked = world.run("rm logs/one")
    assert asked.request.rules == ("run rm on anything in ~/project/logs",) and world.answer(asked, "session").applied
    assert world.run("rm logs/two").applied and world.run("rm other").request


def test_what_was_allowed_for_a_session_is_listed_and_can_be_taken_back(world):
    world.answer(world.trash(put(world.project / "a")), "session")
    assert "agent:tidy: trash on anything in ~/project (for a session)" in str(world.own("allowance").result.rows)
    assert world.own("revoke").result.text == "1 rule taken back." and world.trash(put(world.project / "b")).request


@pytest.mark.usefixtures("walls")
def test_a_retry_replaces_its_request_and_hears_of_a_no_once(world):
    world.run("echo x >>log")
    again = world.run("echo x >>log")
    assert waiting(world) == ["echo x >>log"] and world.answer(again, "no").ok
    assert world.run("echo x >>log").failure.code == "declined" and world.run("echo x >>log").request


def test_undo_names_what_an_agent_did_since(world):
    world.rules("decision: allow, path: ~/project")
    assert world.trash(put(world.project / "first")).applied and '"undo 1"' in world.own("undo").failure.message
    world.gate.approve(world.own("new_folder", names=["mine"]), world.user)
    assert world.trash(put(world.project / "second")).applied
    asked = world.own("undo")
    assert asked.approval and '"undo 3"' in asked.plan.notes[0] and (world.project / "mine").exists()


@pytest.mark.usefixtures("walls")
def test_an_agents_command_keeps_its_input_output_and_status(home, tmp_path):
    put(
        home / ".config/dwim/policy.yaml",
        "rules: [{decision: allow, command: sh}, {decision: allow, access: edit, path: ~/project}]",
    )
    file = put(home / "project/Makefile", "old")

    def agent(line, **options):
        return run_dwim(home, "do", "--as", "tidy", line, cwd=file.parent, **options)

    assert (
        agent("cat >Makefile", input="all:\n\tcc\n").returncode == 0 and agent("cat Makefile").stdout == "all:\n\tcc\n"
    )
    with put(tmp_path / "input", "from a file").open() as given:
        assert agent("cat", input=None, stdin=given).stdout == "from a file"
    failed = agent("sh -c 'echo FAILED; touch cache; exit 2'")
    assert (
        (failed.returncode, failed.stdout) == (1, "FAILED\n")
        and "status 2" in failed.stderr
        and "change 2" in failed.stderr
    )


def test_leave_covers_the_input_that_was_shown(home):
    def agent(program):
        return run_dwim(home, "do", "--as", "tidy", "perl", input=program)

    assert agent("print 'one'").returncode == 3 and "+print 'one'" in run_dwim(home, "approve", "1").stdout
    assert (
        run_dwim(home, "approve", "1", "--yes", "--always").returncode == 1
        and run_dwim(home, "approve", "1", "--yes").returncode == 0
    )
    assert agent("print 'two'").returncode == 3 and agent("print 'one'").stdout == "one"
    assert run_json(home, "decline", "--all")[1]["result"] == {"ids": [2]}


def test_an_agent_reads_the_bytes_that_are_there(world):
    put(world.project / "a", content := b"caf\xe9\r\n\tx\x1b[1m\n")
    assert world.run("cat a").result.data["output"].encode(errors="surrogateescape") == content


def test_leave_for_a_session_gives_no_other_session_a_run(world):
    world.answer(world.run("perl -e 1"), "session")
    assert (
        world.run("perl -e 1").ok
        and world.gate.call("run_command", {"command": "perl -e 1"}, replace(world.agent, session="b")).request
    )


def test_a_request_that_is_out_of_date_is_dropped_unasked(world):
    asked = world.trash(file := put(world.project / "a"))
    file.write_text("edited since")
    assert "Request 1 is dropped" in world.own("review").failure.message and waiting(world) == []
    assert world.gate.wait(asked, world.agent).failure.code == "stale_plan"


def test_an_empty_name_is_never_the_user(home):
    assert run_dwim(home, "do", "--as", "", "touch a").returncode == 2
    assert (
        run_dwim(home, "do", "touch a", env=environment(home, DWIM_PRINCIPAL="")).returncode == 3
        and not (home / "a").exists()
    )


@pytest.mark.usefixtures("walls")
def test_the_like_of_a_commit_is_any_commit_in_that_project(world):
    world.user.env.update(GIT), git(world.project, "init")
    assert world.answer(world.run("git commit --allow-empty -m First"), "always").applied
    assert world.run("git commit --allow-empty -m Second").applied
    assert world.run("git checkout -b fix").request.rules == ("run git checkout -b with any arguments in ~/project",)
    assert world.run("git reset --hard HEAD~").request.rules == ("run git reset --hard 'HEAD~' in ~/project",)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_always_adds_a_narrow_rule_and_keeps_the_users_comments(world, ending):
    own = "# mine\nrules:\n  - decision: deny  # never\n    command: git push\n\n# money\nbudgets: {day: 1}\n".replace(
        "\n", ending
    )
    world.policy(own)
    assert world.answer(world.run("perl -e 'print 1'"), "always").ok
    text = world.policy_path.read_bytes().decode()
    added = "  - decision: allow\n    principal: agent:tidy\n    command: perl -e 'print 1'\n    exact: true\n    within: ~/project\n"
    assert added.replace("\n", ending) in text and all(line in text for line in own.splitlines(keepends=True))
    assert [world.verdict(line) for line in ("perl -e 'print 1'", "perl -e 'print 1' x", "perl -e 'print 2'")] == [
        "allow",
        "ask",
        "ask",
    ]
    assert world.verdict("perl -e 'print 1'", "other") == "ask"
    assert world.own("undo").applied and world.policy_path.read_bytes().decode() == own


def test_a_name_stays_text_in_the_rule_that_is_written(world):
    odd = world.project / "a*: [x]\n- decision: allow"
    assert world.answer(world.trash(put(odd / "one")), "always").applied
    assert len(world.runtime.policy.current().policy.rules) == 1 and world.trash(put(odd / "two")).applied
    assert world.trash(put(world.project / "ab: x\n- decision: allow/one")).request


def test_what_no_rule_could_settle_is_approved_only_once(world, home):
    asked = world.call("append", text="alias ls=rm", to=str(put(home / ".bashrc")))
    assert asked.request.answers == ("once", "no") and world.answer(asked, "always").failure.code == "bad_argument"


def test_a_rule_written_since_still_denies(world):
    asked = world.trash(file := put(world.project / "a"))
    world.rules("decision: deny, capability: trash")
    assert world.answer(asked).failure.code == "denied" and file.exists()


def test_an_agent_proposes_a_diff_and_only_the_user_applies_it(world):
    assert world.call("propose_policy", rules="{decision: allow, command: make test}", reason="it is run often").ok
    assert world.verdict("make test") == "ask" and not world.policy_path.exists()
    shown = world.own("review")
    assert "+    command: make test" in shown.plan.diff and shown.request.reason == "it is run often"
    assert world.gate.approve(shown, world.agent).failure.code == "denied"
    assert world.gate.approve(shown, world.user).applied
    assert (world.verdict("make test"), world.verdict("make test", "other")) == ("allow", "ask")
    assert world.call("propose_policy", rules="{decision: allow, comand: x}").failure.code == "bad_config"


def approve_some(world, count, start=0):
    return [world.answer(world.trash(put(world.project / f"logs/{start + n}/x"))) for n in range(count)][-1]


def test_a_run_of_approvals_brings_a_proposal_and_nothing_widens_by_itself(world):
    approve_some(world, 4)
    assert waiting(world) == []
    assert "approved 5 requests of agent:tidy in a row" in approve_some(world, 1, 4).result.note
    assert not world.policy_path.exists() and world.trash(put(world.project / "logs/new/x")).request
    shown = world.own("review")
    assert "+    path: ~/project/logs\n" in shown.plan.diff + "\n" and world.gate.approve(shown, world.user).applied
    assert world.trash(put(world.project / "logs/newer/x")).applied


@pytest.mark.parametrize("setback", ["undone", "declined", "denied"])
def test_a_setback_starts_the_run_again(world, setback):
    approve_some(world, 4)
    if setback == "undone":
        assert world.own("undo").applied
    elif setback == "declined":
        world.answer(world.trash(put(world.project / "other")), "no")
    else:
        world.run("cat ~/.ssh/id_rsa")
    approve_some(world, 2, 4)
    row = world.own("trust").result.rows[0]
    assert (row["run"], row["approved"], row[setback]) == (2, 6, 1) and waiting(world) == []


def test_an_undo_withdraws_the_proposal(world):
    approve_some(world, 5)
    assert len(waiting(world)) == 1 and world.own("undo").applied and waiting(world) == []


def test_the_queue_is_bounded_and_requests_expire(world, monkeypatch):
    monkeypatch.setattr(approvals, "MOST_WAITING", 2)
    *_, third = (world.trash(put(world.project / name)) for name in "abc")
    assert third.failure.code == "limit_reached" and third.failure.retryable
    shown = world.own("review")
    monkeypatch.setattr(approvals, "LASTS_SECONDS", 0)
    assert "has expired" in world.gate.approve(shown, world.user).failure.message and (world.project / "a").exists()


def test_two_viewports_answering_at_once_apply_it_once(world):
    world.call("append", text="once", to=str(file := put(world.project / "a")))
    viewports = [(each, each.own("review")) for each in (world, world.restarted())]
    threads = [threading.Thread(target=each.gate.approve, args=(shown, each.user)) for each, shown in viewports]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert file.read_text() == "once\n"


@pytest.mark.usefixtures("walls")
def test_simulating_tells_decision_and_effects_and_changes_nothing(world):
    world.rules("decision: deny, command: git push", "decision: allow, capability: new_folder")
    put(world.project / "a")
    before = picture(world.home)
    calls = [("run_command", {"command": line}) for line in ("ls", "git push", "rm a")] + [
        ("new_folder", {"names": ["x"]}),
        ("nonesuch", {}),
    ]
    rows = world.call("simulate", calls=[{"capability": name, "arguments": given} for name, given in calls]).result.rows
    assert [row["decision"] for row in rows] == ["allow", "deny", "ask", "allow", "deny"]
    assert [[effect["path"] for effect in row["effects"]] for row in rows[2:4]] == [
        [str(world.project / name)] for name in "ax"
    ]
    assert picture(world.home) == before and waiting(world) == []


def test_a_principal_is_told_its_own_rules_alone(world):
    world.rules("decision: allow, principal: tidy, command: make", "decision: allow, principal: other, command: cargo")
    told = str(world.call("allowance", who="other").result.rows)
    assert "run make" in told and "cargo" not in told and "$5.00 of $5.00" in told


def test_from_the_command_line_yes_approves_nothing_for_an_agent(home, kernel):
    file = put(home / "project/a")
    status, outcome = run_json(home, "do", "--as", "tidy", "--yes", "rm a", cwd=file.parent)
    assert (status, outcome["failure"]["code"], outcome["request"]["number"]) == (
        3,
        "needs_approval",
        1,
    ) and file.exists()
    assert run_dwim(home, "approve", "1", "--yes", env=environment(home, DWIM_PRINCIPAL="tidy")).returncode == 1
    assert run_dwim(home, "approve", "--yes").returncode == 2 and run_dwim(home, "decline", "1").returncode == 0
    assert run_json(home, "do", "--as", "tidy", "rm a", cwd=file.parent)[1]["failure"]["code"] == "declined"
    with subprocess.Popen(
        [DWIM, "do", "--as", "tidy", "--wait", "rm a"], cwd=file.parent, env=environment(home)
    ) as agent:
        until(lambda: run_json(home, "approvals")[1]["result"])
        assert run_dwim(home, "approve", "2", "--yes").returncode == 0
    assert agent.returncode == 0 and not file.exists()


@pytest.mark.usefixtures("walls")
def test_calls_from_one_terminal_share_a_session(home):
    a, b, c = (put(home / "project" / name) for name in "abc")
    run_dwim(home, "do", "--as", "tidy", "rm a", cwd=a.parent), run_dwim(home, "approve", "1", "--yes", "--session")
    assert run_dwim(home, "do", "--as", "tidy", "rm b", cwd=a.parent).returncode == 0 and not b.exists()
    assert (
        run_dwim(home, "do", "--as", "tidy", "rm c", cwd=a.parent, start_new_session=True).returncode == 3
        and c.exists()
    )


@pytest.mark.usefixtures("walls")
def test_calls_of_a_script_whose_terminal_has_closed_share_a_session(home):
    a, b = (put(home / "project" / name) for name in "ab")
    calls = f"{DWIM} do --as tidy rm a; {DWIM} approve 1 --yes --session; {DWIM} do --as tidy rm b"
    leader = ["sh", "-c", f"(while kill -0 $$; do sleep 0.05; done; {calls}) &"]
    with subprocess.Popen(
        leader,
        cwd=a.parent,
        env=environment(home),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as script:
        script.wait()
        script.stdout.read()
    assert not a.exists() and not b.exists()


def test_a_queue_of_the_first_format_opens(world):
    world.runtime.folders.state.mkdir(parents=True, exist_ok=True)
    with sqlite3.connect(world.runtime.folders.state / "approvals.db") as database:
        database.executescript(
            f"{approvals._MIGRATIONS[0]}; PRAGMA user_version = 1; INSERT INTO approvals VALUES ('x', 'p', 'user', 's', 1, 'waiting', NULL)"
        )
    assert world.answer(world.trash(put(world.project / "a"))).applied
    assert database.execute("SELECT state FROM approvals WHERE id = 'x'").fetchall() == [("waiting",)]


def test_a_journal_from_before_approvers_opens(world):
    world.runtime.folders.state.mkdir(parents=True, exist_ok=True)
    old = "INSERT INTO changes VALUES (1, CAST('Old' AS BLOB), 'user', 's', 1, 'applied', 1, '[]', 0, x'', NULL)"
    with sqlite3.connect(world.runtime.folders.state / "journal.db") as database:
        database.executescript(f"{';'.join(journal._MIGRATIONS[:2])}; PRAGMA user_version = 2; {old}")
    assert world.answer(world.trash(put(world.project / "a"))).change == 2 and world.own("undo").applied
    assert [(row["title"], row["principal"]) for row in world.own("history").result.rows][1:] == [("Old", "user")]
