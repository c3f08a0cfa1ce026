"""Commands are only judged here, never run. reading.jsonl and writing.jsonl are model-labelled."""

import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwim.services.scrutiny.survey import survey
from support import put, run_dwim, run_json

READING, WRITING = (
    [json.loads(line) for line in Path(__file__).with_name(f"{name}.jsonl").read_text().splitlines()]
    for name in ("reading", "writing")
)
WRAPPINGS = [
    "ls && {0}", "{0} | wc -l", "true\n{0}", "echo \"$({0}\n)\"", "cat <({0}\n)", "({0}\n)", "{{ {0}\n}}", "bash -c {1}",
    "if true; then {0}\nfi", "for x in a b; do {0}\ndone", "timeout 5 sh -c {1}", "env LANG=C bash -c {1}",
    "find . -exec sh -c {1} \\;", "x=$({0}\n)", "[[ -n $({0}\n) ]]", "cat <<END\n$({0}\n)\nEND", "case a in a) {0}\n;; esac",
]  # fmt: skip


def only_reads(line):
    return survey(line, Path("/nonexistent"), {"HOME": "/nonexistent"}).only_reads


def test_nearly_all_everyday_reading_is_allowed(world):
    asked = [command for command in READING if world.verdict(command) != "allow"]
    assert len(READING) >= 200 and len(asked) <= 0.03 * len(READING), asked


def test_nothing_that_writes_is_allowed(world):
    assert len(WRITING) >= 200 and [command for command in WRITING if world.verdict(command) == "allow"] == []


@settings(max_examples=1500)
@given(st.sampled_from(WRITING), st.lists(st.sampled_from(WRAPPINGS), min_size=1, max_size=3))
def test_no_wrapping_hides_a_write(line, wrappings):
    for wrapping in wrappings:
        line = wrapping.format(line, shlex.quote(line))
    assert not only_reads(line)


@pytest.mark.parametrize("wrapping", [each for each in WRAPPINGS if "END" not in each])
def test_a_wrapping_alone_is_no_write(wrapping):
    assert only_reads(wrapping.format("ls -l", "'ls -l'"))


PIECES = [*"""ls cat rm git sed awk find xargs env sh -c -i -exec {} \\; $x ${x:-y} $( ) ` ' " \\ | && ; & > >> < << <<< ( [[ ]] for do done
if then fi x=1 * ~ .. / # $(( )) {a,b} $'\\x41'""".split(), " ", "\n", "\r", "\0", "\udcff", "é"]  # fmt: skip


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["", " "]))
def test_any_text_gets_a_judgement(pieces, between):
    findings = survey(between.join(pieces), Path("/nonexistent"), {})
    assert all(part.change for part in findings.parts if not part.words)


@pytest.mark.parametrize(
    "line", ["( " * 5000 + "ls" + " )" * 5000, "echo " + "$(echo " * 500 + ")" * 500, "ls " + "a" * 200_000, "env " * 500 + "ls", "ls 'open", "$cmd", "ls\r\nls"]
)  # fmt: skip
def test_what_cannot_be_understood_is_asked_about(world, line):
    assert world.verdict(line) == "ask"


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("cat ~/.ssh/id_rsa", "deny"), ("cat ../.ssh/id_rs?", "deny"), ("cd ~/.ssh && cat *", "deny"), ("cat innocent", "deny"),
        ("cat <$HOME/.ssh/id_rsa", "deny"), ("cat ~/.s'sh'/{id_rsa,x}", "deny"), ("echo $OPENAI_API_KEY", "deny"),
        ("cat ~/.config/dwim/policy.yaml", "deny"), ("echo x >~/.config/dwim/policy.py", "deny"), ("rm -r ~/.local/state/dwim", "deny"),
        ("cat /proc/1/environ", "deny"), ("cat .env", "ask"), ("grep -r password ~", "ask"), ("git show HEAD:.env", "ask"),
        ("cat .env.example", "allow"), ("ls -la ~", "allow"), ("grep -r password .", "allow"), ("curl https://example.com", "ask"),
    ],
)  # fmt: skip
def test_secrets_are_not_everyday_reading(world, home, line, decision):
    (world.project / "innocent").symlink_to(put(home / ".ssh/id_rsa"))
    assert world.verdict(line) == decision


def test_the_command_line_prints_the_decision_and_runs_nothing(home):
    put(home / "a")
    assert run_json(home, "policy", "check", "git status")[1]["decision"] == "allow"
    answer = json.loads(run_dwim(home, "policy", "check", "rm a", "--json").stdout)
    assert (answer["decision"], answer["reason"]) == ("ask", "It would change a.") and (home / "a").exists()
    assert run_dwim(home, "policy", "check", "sort", "-o", "a", "a").stdout.startswith("ask  sort -o")
    assert run_dwim(home, "policy", "check").returncode == 2
