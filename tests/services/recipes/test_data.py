"""Values stay data: against real bash, and the real router."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwim.services.failure import Failed
from dwim.services.recipes.commands import command_of
from support import put

PIECES = [*"'\"`\\$;&|<>(){}[]*?~#! \t\né=-a", "$(touch hit)", "`touch hit`", "; touch hit;", "\nEOF\n", "{{ v }}"]
CONTEXTS = [
    r"printf %s \<{{ v }}\>",
    'printf %s "<{{ v }}>"',
    "printf %s '<{{ v }}>'",
    "printf %s $'<${{ v }}>'",
    "printf %s \"$(printf %s '<'{{ v }}'>')\"",
    "printf %s \"`printf %s '<{{ v }}>'`\"",
    "x='<'{{ v }}'>'; printf %s \"$x\" # and {{ v }}",
    'printf %s "<${unset_here:-{{ v }}}>"',
    "head -c -1 <<EOF\n<{{ v }}>\nEOF",
    "head -c -1 <<< '<'${inputs.v}'>'",
    "sh -c 'printf %s \"<$1>\"' sh {{ v }}",
    "for x in {{ v }}; do printf '<%s>' \"$x\"; done",
]


def bash(template, value, folder):
    command = command_of(template)
    for variable in command.references:
        command.check(variable, value)
    env = {"PATH": os.environ["PATH"], **dict.fromkeys(command.references, value)}
    return subprocess.run(["bash", "-c", command.text], env=env, cwd=folder, capture_output=True).stdout.decode()


@pytest.mark.parametrize("template", CONTEXTS)
@settings(max_examples=30)
@given(value=st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_a_value_arrives_as_it_is_in_any_quoting(tmp_path_factory, template, value):
    folder = tmp_path_factory.getbasetemp()
    assert bash(template, value, folder) == f"<{value}>"
    assert not (folder / "hit").exists()


@pytest.mark.parametrize(
    "template",
    [
        "eval echo {{ v }}",
        "bash -c 'echo {{ v }}'",
        'env A=1 sh -ec "echo {{ v }}"',
        "echo echo {{ v }} | sh",
        "sh <<EOF\necho {{ v }}\nEOF",
        "find . -maxdepth 0 -exec sh -c 'echo {{ v }}' \\;",
        'x={{ v }}; eval "echo $x"',
        "trap 'echo {{ v }}' EXIT",
        "echo $(( {{ v }} ))",
        "x={{ v }}; echo $((x))",
        "[[ {{ v }} -eq 7 ]] && echo 7",
    ],
)
def test_where_a_shell_would_read_it_again_only_a_plain_value_passes(tmp_path, template):
    assert bash(template, "7", tmp_path) == "7\n"
    with pytest.raises(Failed, match="as code"):
        bash(template, "a[$(touch hit)]", tmp_path)


def test_other_braces_are_left_alone(tmp_path):
    assert bash("echo '{{.Name}}' {{ '{{' }}v}}", "", tmp_path) == "{{.Name}} {{v}}\n"


def test_a_value_in_english_is_one_name_and_never_more_words(cook, folder):
    for name in ("a.txt", "b.txt", "a.txt and b.txt", "*.txt"):
        put(folder / name, "x\n")
    steps = "- do: trash {{ file }}\n"
    for name in ("a.txt and b.txt", "*.txt"):
        assert cook.run(steps, "inputs: [file]", inputs={"file": name}).ok
        assert not (folder / name).exists()
    for name in ("*.txt", "", "everything"):
        assert not cook.run(steps, "inputs: [file]", inputs={"file": name}).ok
    assert sorted(os.listdir(folder)) == ["a.txt", "b.txt"]
    assert cook.outputs("- do: count the lines in {{ f }}", "inputs: {f: a.txt}")[0].startswith("1\t")


def test_a_value_is_not_put_into_a_command_that_english_carries(cook, folder):
    outcome = cook.run("- do: try echo {{ v }}", "inputs: {v: 'x; touch hit'}")
    assert outcome.failure.code == "unsafe_value"
    assert cook.outputs("- do: echo {{ v }}", "inputs: {v: 'x; touch hit'}") == ["x; touch hit"]
    assert not os.listdir(folder)
