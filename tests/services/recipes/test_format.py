import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwim.services.failure import Failed
from dwim.services.recipes.conditions import Condition
from dwim.services.recipes.recipe import parse_recipe
from dwim.services.recipes.values import Mark, Values

VALUES = Values(
    {"env": "prod", "tricky": "x' or 'a' == 'a"},
    {"disk": Mark("ok", "85%"), "api": Mark("ok", '{"items": [{"n": 3}]}'), "build": Mark("failed", "boom", 2)},
)


@pytest.mark.parametrize(
    ("steps", "line", "key"),
    [
        ("- run: ls\n- rnu: ls", 4, "rnu"),
        ("- run: ls\n  do: list files", 4, "do"),
        ("- run: ls\n  timeout: soon", 4, "timeout"),
        ("- run: ls\n  retry: -2", 4, "retry"),
        ("- run: ls\n  retries: 1000", 4, "retries"),
        ("- run: ls\n  if: 1 +", 4, "if"),
        ("- run: ls\n  if: __import__('os')", 4, "if"),
        ("- run: ls\n  if: steps.later.ok\n- {id: later, run: ls}", 4, "if"),
        ("- id: a\n  run: echo {{ nobody }}", 4, "run"),
        ("- {id: a, run: ls}\n- run: echo {{ a.colour }}", 4, "run"),
        ("- {id: a, run: ls}\n- {id: a, run: ls}", 4, "id"),
        ("- parallel:\n  - {id: a, run: ls}\n  - run: echo {{ a }}", 5, "run"),
        ("- run: ls\n  if: 'true'\n  when: 'true'", 4, "if"),
        ("- run: ls\n- run: |\n    cat <<'X'\n    {{ previous }}\n    X", 4, "run"),
        ("", 2, "steps"),
    ],
)
def test_a_wrong_file_names_the_line_and_the_key(steps, line, key):
    with pytest.raises(Failed, match=rf"^r\.yaml, line {line}: `{key}`"):
        parse_recipe(f"name: x\nsteps:\n{steps}\n".encode(), "r.yaml")


@pytest.mark.parametrize("source", [b"", b"# nothing\n", b"- run: ls\n", b"steps: [ls]\n", b"name: [x\n"])
def test_what_is_no_recipe_at_all_names_its_first_line(source):
    with pytest.raises(Failed, match=r"^r\.yaml, line 1: "):
        parse_recipe(source, "r.yaml")


def test_the_usual_spellings_and_line_endings_mean_the_same():
    plain = "name: x\ninputs: {a: 1}\nsteps:\n- {run: ls, when: a, retries: 2, timeout: 90, fallback: [{run: pwd}]}\n"
    other = "\ufeffName: x\r\ninputs: [{name: a, default: 1}]\r\nsteps:\r\n"
    other += "- {run: ls, if: a, retry: {attempts: 3}, time-out: 90, on_failure: pwd}\r\n"
    for recipe in (parse_recipe(text.encode(), "r.yaml") for text in (plain, other)):
        step = recipe.steps[0]
        assert (recipe.inputs_from({}), step.when, step.attempts, step.timeout) == ({"a": "1"}, "a", 3, "90")
        assert step.fallback[0].run == "pwd"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("steps.disk.output > 80", True),
        ("{{ disk }} > 9", True),
        ("${{ inputs.env == 'prod' && !steps.build.ok }}", True),
        ('"{{ env }}-1" != "prod-1"', False),
        ("steps.api.json.items[0].n == 3.0", True),
        ("build.status == 0 or (build.failed and build.output contains 'oo')", True),
        ("'{{ tricky }}' == 'y'", False),
        ("not env", False),
    ],
)
def test_conditions_compare_values(text, holds):
    assert Condition(text).holds(VALUES) is holds


@given(st.lists(st.sampled_from([*"()!<'\"1", "not", "and", "or", "==", "env", "disk.ok", "{{", "}}", "in"])))
def test_any_words_are_a_condition_or_a_clear_error(words):
    try:
        condition = Condition(" ".join(words))
    except ValueError as error:
        assert str(error)
        return
    with contextlib.suppress(Failed):
        assert condition.holds(VALUES) in (True, False)
