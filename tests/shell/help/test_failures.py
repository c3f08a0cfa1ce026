import typing
from pathlib import Path

import pytest

from dwim.services.failure import Category
from dwim.shell.help import failures
from failure_codes import Source, Untraceable

ROOT = Path(__file__).parents[3]
WHERE = "shell/help/failures.txt, then run `make reference`"


@pytest.fixture(scope="module")
def made():
    paths = [path for top in ("intents", "services", "shell", "widgets") for path in (ROOT / top).rglob("*.py")]
    return Source({path.relative_to(ROOT): path.read_text() for path in paths}).codes()


def test_every_code_in_the_source_is_documented_with_its_categories(made):
    table = failures.codes()
    lacking = [
        f"{code} | {', '.join(sorted(categories))}  (made at {place})"
        for code, (categories, place) in made.items()
        if code not in table or not categories <= {*table[code].categories}
    ]
    assert not lacking, f"add or complete these lines in {WHERE}:\n" + "\n".join(lacking)


def test_no_documented_code_is_out_of_use(made):
    assert not failures.codes().keys() - made.keys(), f"remove these from {WHERE}"


def test_each_line_of_the_table_is_whole():
    for each in failures.codes().values():
        assert {*each.categories} <= {*typing.get_args(Category)} and each.retry in ("yes", "no", "sometimes"), each
        assert each.means and each.remedy, each


def test_the_page_is_up_to_date():
    assert (ROOT / "docs/failures.md").read_text() == failures.page(), "run `make reference`"


@pytest.mark.parametrize(
    ("python", "codes"),
    [
        ("Failed('a', '')", "a"),
        ("failure.Failure(category='input', code='a')", "a"),
        ("Failed('a' if x else 'b', '')", "a b"),
        ("def f():\n code, why = 'a', 'b'\n raise Failed(code, why)", "a"),
        ("T = {1: ('a', 'x'), 2: ('b', 'y')}\ndef f(n):\n if row := T.get(n): Failed(row[0], row[1])", "a b"),
        ("T = {1: 'a'}\nFailed(T.get(n, 'b'), '')", "a b"),
        ("def f(x, what='c'):\n Failed(f'no_{what}', '')\nf(1, 'a'), f(2, what='b')", "no_a no_b no_c"),
        ("class F(Failed):\n def __init__(self, code): super().__init__(code, '')\nF('a')", "a"),
        ("class F(Failed): pass\nF('a', '')", "a"),
        ("replace(failure, code='a'), replace(failure, message='b')", "a"),
        ("Failed(other.code, ''), Failed(told['code'], '')", ""),
    ],
)
def test_codes_are_found_however_they_are_made(python, codes):
    assert sorted(Source({"a.py": python}).codes()) == codes.split()


def test_a_code_that_cannot_be_traced_is_not_passed_over():
    with pytest.raises(Untraceable, match=r"a\.py:2"):
        Source({"a.py": "\nFailed(name.lower(), '')"}).codes()
