import pytest

from support import put, run_dwim, run_json

PLUGIN = '''
from dwim import Context, Text, Words, capability

@capability("""weather in {Paris} | what's the weather in {Oslo} | is it raining in {Rome} | forecast for {Cairo}
    how cold is it in {Lima} | will it snow in {Bern} | weather forecast for {New York} | is it sunny in {Nice}""")
def weather(context: Context, city: Words) -> Text:
    """Show the weather."""
    return Text(f"Fine in {city}")
'''


@pytest.fixture(autouse=True)
def files(home):
    put(home / "a.pdf"), put(home / "b.txt"), put(home / "docs/c.txt")


def test_no_i_meant_mends_the_request_and_counts_from_the_next_line_on(user, home):
    assert user.ask("?yoink a.pdf to docs").outcome.intent != "copy"
    assert user.ask("no, I meant copy").outcome.intent == "copy"
    assert user.ask("?yoink b.txt to docs").outcome.plan.effects[0].to == home / "docs/b.txt"
    assert run_json(home, "route", "?yoink b.txt to docs")[1]["intent"] == "copy"
    user.done("forget the correction yoink a.pdf to docs")
    assert user.ask("?yoink b.txt to docs").outcome.intent != "copy"


def test_no_i_meant_can_change_one_value(user, home):
    user.done("find the pdfs")
    assert user.paths("no, I meant the txt files") == ["b.txt", "docs/c.txt"]
    user.ask("move a.pdf to out")
    assert user.ask("no, I meant docs").outcome.plan.effects[0].to == home / "docs/a.pdf"


def test_a_line_can_be_corrected_to_a_whole_other_request(user):
    user.ask("what's the damage")
    assert user.ask("no, I meant how much memory is free").outcome.intent == "ram"
    assert user.ask("What's the damage?").outcome.intent == "ram"


def test_the_answer_to_a_question_is_not_asked_for_again(user):
    lines = ["docs info", "?a.pdf docs", "look into docs", "branch stuff", "check docs"]
    line, turn, option = next(
        (line, turn, option)
        for line in lines
        if (turn := user.ask(line)).outcome.route == "clarify"
        for option in turn.options[1:]
        if option.teaches and option.arguments is not None
    )
    user.pick(turn, turn.options.index(option) + 1)
    again = user.ask(line).outcome
    assert (again.route, again.intent) == ("intent", option.intent)


def test_a_correction_never_lets_a_condition_pass_and_a_private_one_is_not_kept(user):
    user.ask("?yoink a.pdf to docs"), user.ask("no, I meant copy")
    assert not user.ask("don't yoink a.pdf to docs").outcome.plan
    user.runtime.env["MY_TOKEN"] = "hunter2hunter2hunter2"
    user.ask("what's up with hunter2hunter2hunter2"), user.ask("no, I meant how much memory is free")
    assert len(user.done("/phrases").result.rows) == 1


def test_a_phrase_of_ones_own_is_a_plan_like_any_other(user, home):
    def route(line):
        return user.kernel.route(line, user.runtime.surroundings(home))

    user.done("when I say ship it, run git add -A && git push")
    user.done('when I say "paper" I mean find the pdfs')
    assert (route("Ship it!").kind, route("ship it").text) == ("shell", "git add -A && git push")
    assert user.paths("paper") == ["a.pdf"] and route("!paper").text == "paper"
    user.done("undo")
    assert route("paper").kind != "intent" and route("ship it").text.startswith("git")


def test_a_phrases_file_from_another_editor_works_and_a_broken_one_is_named(home):
    path = put(home / ".config/dwim/phrases.yaml", "\ufeffPhrases:\r\n\r\n  Say Hi: echo hi\r\n")
    assert run_dwim(home, "do", "say hi").stdout == "hi\n"
    put(path, "phrases: [")
    done = run_dwim(home, "do", "echo still")
    assert done.stdout == "still\n" and "phrases.yaml, line 1" in done.stderr


def test_a_plugin_in_the_config_folder_adds_an_intent_and_a_broken_one_is_skipped(home):
    put(home / ".config/dwim/plugins/weather.py", PLUGIN)
    put(home / ".config/dwim/plugins/broken.py", "import sys\n" + PLUGIN.replace("weather(", "other(") + "sys.exit(3)")
    put(
        home / ".config/dwim/plugins/untyped.py",
        PLUGIN.replace("weather(context: Context, city: Words)", "third(context, city)"),
    )
    done = run_dwim(home, "do", "what's the weather like in Buenos Aires")
    assert done.stdout.splitlines()[-1] == "Fine in Buenos Aires"
    assert "broken.py was skipped" in done.stderr and "untyped.py was skipped" in done.stderr
    assert run_json(home, "route", "what time is it in Paris")[1]["intent"] == "now"
    assert run_json(home, "route", "/other Paris")[1]["intent"] is None
