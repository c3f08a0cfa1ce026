import json
from pathlib import Path

import pytest

from dwim.shell.cli import main, make_parser
from dwim.shell.help import capabilities, commands
from dwim.shell.help.__main__ import generated
from examples import furnish, run_example
from support import environment, needs, run_json

ROOT = Path(__file__).parents[3]
COMMANDS = [parser.prog.split() for parser in commands.every_command(make_parser())]


def test_the_generated_files_are_up_to_date():
    assert [str(path) for path, text in generated(ROOT).items() if path.read_text() != text] == [], (
        "run `make reference`"
    )


def test_the_notes_are_for_the_commands_that_there_are():
    names = {words[-1] for words in COMMANDS if len(words) < 3}
    assert (
        names == {*commands.notes()} and {name for note in commands.notes().values() for name in note.combines} <= names
    )


def test_every_command_takes_agent_help(home, capsys, monkeypatch):
    monkeypatch.setattr("os.environ", environment(home))
    for words in COMMANDS:
        with pytest.raises(SystemExit, match="0"):
            main([*words[1:], "--agent-help"])
        said = capsys.readouterr().out
        assert said.startswith(" ".join(words) + ":")
        assert all(
            f"\n{title}:\n  " in said
            for title in ("When to use it", "Returns", "Costs", "Common mistakes", "Combines with", "Examples")
        )
    assert "needs_answer" in json.dumps(run_json(home, "do", "--agent-help")[1]["mistakes"])


def test_every_capability_has_a_guide(kernel):
    for each in kernel.english.registry:
        guide = capabilities.guide_to(each.name, kernel.english.registry)
        assert guide.when and guide.costs and guide.mistakes and (guide.returns or not each.is_for_programs), each.name


@pytest.mark.parametrize("name", [name for name in commands.notes() if name != "eval"])
def test_the_examples_run(home, kernel, name):
    if name in ("try", "sandbox"):
        needs("bwrap")
    furnish(home)
    for line in commands.notes()[name].examples:
        run_example(home, line)


def test_the_right_tool_is_mostly_found_by_its_description(home, kernel):
    (line,) = commands.notes()["eval"].examples
    report = json.loads(run_example(home, line).stdout)
    assert report["found"] > 0.8 and report["picked"] > 0.55


def test_a_model_can_be_the_picker(home, kernel, model):
    model(*['{"job": 1}'] * 100)
    report = run_json(home, "eval", "tools", "--model", "fake", "--split", "validation")[1]
    assert report["phrases"] == 100 and 0.3 < report["picked"] < report["found"]
