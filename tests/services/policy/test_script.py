import socket

import pytest

from support import put


def script(world, body):
    put(
        world.policy_path.with_suffix(".py"),
        "def decide(context):\n" + "".join(f"    {line}\n" for line in body.splitlines()),
    )


def test_it_settles_what_no_rule_speaks_of(world):
    script(
        world,
        "if context.commands == [['make']]: return 'allow'\nif 'date' in context['command']: return 'Deny', 'Not for ' + context.principal",
    )
    assert [world.verdict(line) for line in ("make", "make x", "ls")] == ["allow", "ask", "allow"]
    failure = world.run("date").failure
    assert failure.rule == "policy.py" and "Not for agent:tidy" in failure.message


def test_it_cannot_overrule_a_rule_or_a_wall(world):
    world.rules("decision: deny, command: git push", "decision: ask, command: make")
    script(world, "return 'allow'")
    assert [world.verdict(line) for line in ("git push", "make", "cat ~/.ssh/id_rsa", "cat .env", "cc x.c")] == [
        "deny",
        "ask",
        "deny",
        "ask",
        "allow",
    ]


def test_it_sees_the_effects_of_a_plan(world):
    script(
        world,
        "if context.stage == 'plan': return 'allow' if all(p.endswith('.tmp') for p in context.writes) else 'deny'",
    )
    assert world.trash(put(world.project / "a.tmp")).applied
    assert world.trash(kept := put(world.project / "a.txt")).failure.code == "denied" and kept.exists()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("1 / 0", "Line 2: ZeroDivisionError"), ("return 'maybe'", "must return"), ("return True", "must return"), ("return (", "SyntaxError"),
        ("while True: pass", "within 2 seconds"), ("import os; os._exit(0)", "must return"), ("x = 'a' * (1 << 30)", "policy.py failed"),
    ],
)  # fmt: skip
def test_a_failure_denies_others_and_leaves_the_user_alone(world, body, said):
    script(world, body)
    answer = world.check("ls")
    assert answer["decision"] == "deny" and said in answer["reason"]
    assert world.own("list").ok


@pytest.mark.usefixtures("walls")
def test_it_cannot_write_read_keys_or_connect(world, home):
    key = put(home / ".ssh/id_rsa", "private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = [
            f"open({str(home / 'made')!r}, 'w')",
            f"open({str(key)!r})",
            f"__import__('socket').create_connection({server.getsockname()})",
        ]
        for body in tries:
            script(world, body)
            assert "Error" in world.check("ls")["reason"], body
    script(world, f"return open({str(put(home / 'plain', 'allow'))!r}).read()")
    assert world.verdict("make") == "allow" and not (home / "made").exists()
