import codecs
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dwim.services.policy.rules import STRICTNESS
from support import put, run_dwim

POLICY = """\
version: 1
rules:
  - decision: allow
    command: make test
    examples: [make test, make test -j4]
    counterexamples: [make install, make test; rm x]
  - name: no-pushing
    decision: deny
    command: git push
    reason: Pushes go through review
"""


def test_a_rule_allows_its_command_and_no_more(world):
    world.policy(POLICY)
    assert world.verdict("make test && git status") == "allow"
    for line in (
        "make test; rm x",
        "make install",
        "make test >out",
        "CC=./x make test",
        "./make test",
        "make $x",
        "make test $(touch x)",
    ):
        assert world.verdict(line) == "ask", line


@pytest.mark.parametrize(
    "line", ["git push", "/usr/bin/git -C . push origin", "ls; (git  'push')", "env git push", "sh -c 'git push'", "echo $(git push)", "sudo git push", "git $verb"]
)  # fmt: skip
def test_a_rule_that_denies_sees_through_spellings(world, line):
    world.policy(POLICY)
    assert world.verdict(line) == "deny" and world.verdict("git log --grep push") == "allow"


def test_a_denial_names_the_rule_and_what_is_left(world):
    world.policy(POLICY + "  - {decision: allow, command: git commit}\n")
    failure = world.run("git push").failure
    assert (failure.code, failure.category, failure.rule, failure.retryable) == (
        "denied",
        "denied",
        "no-pushing",
        False,
    )
    assert "Pushes go through review" in failure.message and "run git commit" in failure.alternatives


def test_rules_name_principals_and_leave_the_user_out_unless_named(world):
    world.rules("decision: allow, principal: 'daemon:*', command: make", "decision: deny, capability: trash")
    assert (world.verdict("make", "daemon:backup"), world.verdict("make", "tidy")) == ("allow", "ask")
    files = {"paths": [str(put(world.project / "a"))]}
    assert world.call("trash", files=files).failure.code == "denied" and world.own("trash", files=files).approval
    world.rules("decision: deny, principal: user, path: ~/project/a, access: write")
    assert world.own("trash", files=files).failure.code == "denied"


def test_a_path_is_judged_where_its_links_lead(world, home):
    world.rules("decision: allow, path: ~/project/scratch")
    kept, loose = put(home / "papers/thesis"), put(world.project / "scratch/loose")
    (world.project / "scratch/door").symlink_to(kept.parent)
    assert world.trash(loose).applied and not loose.exists()
    for path in (world.project / "scratch/door/thesis", put(world.project / "scratch2/x")):
        assert world.trash(path).request, path
    assert world.run("rm scratch/../../papers/thesis").request
    assert (
        world.call("append", text="x", to=str(world.project / "scratch/door/thesis")).request and kept.read_text() == ""
    )


def test_a_check_knows_what_plain_deleting_and_making_would_touch(world):
    world.rules("decision: allow, path: ~/project", "decision: deny, path: ~/papers, access: write")
    lines = (
        "touch a",
        "rm -rf a b/c",
        "mkdir -p ../x",
        "rm ~/papers/a",
        "cat ~/papers/a",
        "rm $x",
        "touch .envrc",
        "rm",
    )
    assert [world.verdict(line) for line in lines] == ["allow", "allow", "ask", "deny", "allow", "ask", "ask", "ask"]


def test_a_value_that_matches_nothing_is_pointed_out(world):
    world.rules("decision: deny, capability: git_comit", "decision: deny, path: ~/Project")
    doubts = [row["value"] for row in world.own("allowance").result.rows if row["about"] == "doubt"]
    assert len(doubts) == 2 and "did you mean git_commit?" in doubts[0] and "~/Project does not exist" in doubts[1]


def test_english_writes_rules_and_asks_about_them(user, home):
    user.cwd = put(home / "project/a").parent
    for line in ("always allow make test", "never let agents run git push"):
        assert user.done(line).applied
    questions = {
        "may an agent run make test?": "allow", "can agent tidy run git push": "deny", "can agents read ~/.ssh/id_rsa": "deny",
        "is an agent allowed to delete a": "ask",
    }  # fmt: skip
    assert {line: user.done(line).result.data["decision"] for line in questions} == questions
    assert not user.ask("always allow nonesuch things").outcome.plan and user.done("/revoke").result.text


@pytest.mark.usefixtures("walls")
def test_a_denied_folder_cannot_be_read_or_taken_with_its_parent(world):
    world.rules("decision: allow, path: ~/project", "decision: deny, path: ~/project/docs/private")
    (
        put(world.project / "docs/private/plan", "needle of the board"),
        put(world.project / "docs/open", "needle in the open"),
    )
    assert world.call("show", files={"paths": ["docs/private/plan"]}).failure.code == "denied"
    assert world.trash(world.project / "docs").failure.code == "denied"
    for outcome in (world.call("search", text="needle"), world.run("grep -r needle .")):
        assert "in the open" in str(outcome.data()) and "board" not in str(outcome.data())


def test_hosts_are_allowed_only_by_name(world):
    world.rules(
        "decision: allow, command: curl",
        "decision: allow, host: '*.example.com'",
        "decision: deny, host: bad.example.com",
    )
    verdicts = {
        "https://api.example.com/x": "allow", "https://BAD.example.com./x": "deny", "https://example.org": "ask",
        "https://api.example.com@example.org/": "ask", "https://notexample.com": "ask",
    }  # fmt: skip
    assert {url: world.verdict(f"curl -s {url}") for url in verdicts} == verdicts


def test_a_rule_can_hold_in_one_folder(world, home):
    world.rules(
        "decision: allow, command: make, within: ~/project", "decision: deny, command: git push, within: ~/project"
    )
    assert [world.verdict(line) for line in ("make", "cd .. && make", "cd $x; make")] == ["allow", "ask", "ask"]
    world.user = replace(world.user, cwd=home)
    lines = ("make", "cd project && make", "git push", "git -C project push", "cd $x; git push")
    assert [world.verdict(line) for line in lines] == ["ask", "allow", "ask", "deny", "deny"]


def test_no_rule_opens_dwims_own_files_or_keys(world, home):
    world.rules("decision: allow, capability: '*'", "decision: allow, path: /")
    key = put(home / ".ssh/id_rsa", "private")
    assert world.trash(put(world.project / "a")).applied
    for path in (world.policy_path, world.runtime.log.path, key, home / ".config", home):
        assert world.trash(path).failure.code == "denied", path
    for path in (world.policy_path, world.runtime.log.path, key):
        assert world.call("show", files={"paths": [str(path)]}).failure.code == "denied"
        assert world.call("copy", files={"paths": [str(path)]}, to=str(world.project)).failure.code == "denied"
    assert world.call("write", text="x", to=str(world.policy_path.with_suffix(".py"))).failure.code == "denied"
    assert world.call("undo", change=1).applied


CONDITIONS = [
    "command: git",
    "command: git push",
    "command: rm",
    "path: ~/project",
    "capability: run_command",
    "access: write",
    "host: '*'",
]
RULES = st.builds("decision: {}, {}".format, st.sampled_from(list(STRICTNESS)), st.sampled_from(CONDITIONS))
LINES = st.sampled_from(["git push", "git status", "rm a", "cat a", "echo x >a", "curl https://example.com", "ls /"])


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(RULES, min_size=1, max_size=4), st.sampled_from(CONDITIONS), LINES, LINES)
def test_the_strictest_wins_in_any_order(world, rules, condition, first, second):
    def strictness(line):
        return STRICTNESS[world.verdict(line)]

    world.rules(*rules)
    before = strictness(first)
    assert strictness(f"{first}; {second}") >= max(before, strictness(second))
    world.rules(*reversed(rules))
    assert strictness(first) == before
    for decision in ("ask", "deny"):
        world.rules(*rules, f"decision: {decision}, {condition}")
        assert strictness(first) >= before


@pytest.mark.parametrize(
    "saved",
    [
        POLICY.replace("\n", "\r\n").encode(), codecs.BOM_UTF8 + POLICY.encode(), POLICY.encode("utf-16"), POLICY.rstrip().replace(": 1", ": '1'").encode(),
        POLICY.replace("allow", "Allow").replace("deny", "DENY").replace("rules", "Rules").encode(), f"---\n\n{POLICY}\n\n".encode(),
    ],
)  # fmt: skip
def test_the_file_means_the_same_however_it_is_saved(world, saved):
    world.policy(saved)
    assert [world.verdict(line) for line in ("make test", "git push", "make")] == ["allow", "deny", "ask"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("command: git push", "comand: git push", "line 9: `comand` is not a setting. Did you mean `command`?"),
        ("decision: deny", "decision: forbid", "line 8: `decision`"),
        ("command: git push", "command:", "line 9: `command` has no value"),
        ("command: git push", "command: git push | cat", "line 9: `command`"),
        ("command: git push", "command: [git push", "line 9: this is not valid YAML"),
        ("command: git push", "host: https://example.com", "line 9: `host`"),
        ("make test -j4", "make tests", "line 3: `examples`: the rule does not match `make tests`"),
        ("make install", "make test all", "line 3: `counterexamples`"),
        ("command: git push", "command: git push, rm", "write a list"),
        ("command: git push", "principal: agents", "line 9: `principal`"),
        (POLICY, "", "is empty"),
        ("  - decision: allow", "\t- decision: allow", "not tabs"),
        ("version: 1", "version: 2", "line 1: `version`"),
        ("version: 1", "budgets: {day: -1}", "line 1: `day`"),
        ("version: 1", "api_key: sk-123", "dwim keys set"),
    ],
)
def test_a_broken_file_is_named_and_the_last_good_one_holds(world, old, new, said):
    world.policy(POLICY)
    assert world.verdict("git push") == "deny"
    world.policy(POLICY.replace(old, new))
    for each in (world, world.restarted()):
        assert said in each.runtime.policy.current().problem
        assert (each.verdict("git push"), each.verdict("make test")) == ("deny", "allow")


def test_with_no_good_policy_agents_ask_for_everything_and_the_user_works_on(world, home):
    world.policy("rules: [")
    assert world.verdict("ls") == "ask" and world.call("list").request and world.verdict("cat ~/.ssh/id_rsa") == "deny"
    assert world.own("list").ok
    done = run_dwim(home, "do", "echo still here")
    assert (done.returncode, done.stdout) == (0, "still here\n") and "policy.yaml, line" in done.stderr
    world.policy_path.unlink()
    assert world.verdict("ls") == "allow"


def test_a_repositorys_own_files_are_never_loaded(world):
    for folder in ("", ".dwim/", ".config/dwim/"):
        put(world.project / f"{folder}policy.yaml", "rules: [{decision: allow, command: rm}]")
        for name in ("policy.py", "plugins/x.py", "yaml.py", "json.py"):
            put(world.project / f"{folder}{name}", f"open({str(world.home / 'ran')!r}, 'w')")
    assert run_dwim(world.home, "policy", "check", "rm x", cwd=world.project).stdout.startswith("ask")
    assert not (world.home / "ran").exists()
