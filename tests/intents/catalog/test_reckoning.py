from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwim.intents.reckoning import measures, sums

NOW = datetime(2026, 6, 17, 12)  # a Wednesday


@pytest.fixture
def answer(user):
    def answer(line):
        route = user.kernel.route(line, replace(user.runtime.surroundings(user.cwd), now=NOW))
        caller = replace(user.caller, now=NOW, env={**user.caller.env, "TZ": "Europe/Berlin"})
        outcome = user.runtime.conversation.take(route, caller).outcome
        return outcome.failure.code if outcome.failure else outcome.data()["result"]

    return answer


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("2+2", 4), ("what is 15% of 80", 12), ("work out (1250 - 380) / 6", 145), ("square root of 144", 12),
        ("two hundred divided by eight", 25), ("what's 2 to the power of 10", 1024), ("add 20% to 150", 180),
        ("subtract 19 from 204", 185), ("average of 2, 4 and 9", 5), ("1.5 million times 12", 18e6),
        ("what is 1 divided by 0", "bad_argument"), ("what is 9^9^9", "too_large"),
        ("5 miles in km", 8.04672), ("how many seconds in a day", 86400), ("-40 celsius in fahrenheit", -40),
        ("how many mb is 3 gb", 3072), ("5 feet 11 inches in cm", 180.34), ("255 in hex", "0xff"),
        ("0xff in decimal", "255"), ("convert binary 1010 to decimal", "10"),
        ("what's the date 30 days from now", "2026-07-17"), ("what day is 4 july 2027", "2027-07-04"),
        ("when is next friday", "2026-06-19"), ("how many days until christmas", 191),
        ("how many days since 2026-01-01", 167), ("days between 1 march 2024 and 1 march 2025", 365),
        ("what is 3pm London time in Tokyo", "2026-06-17T23:00:00+09:00"),
        ("what date is the timestamp 1700000000000", "2023-11-14T23:13:20+01:00"),
        ("what time is it in Narnia", "not_found"),
    ],
)  # fmt: skip
def test_the_answer_is_exact(answer, line, value):
    assert answer(line) == (value if isinstance(value, str) else pytest.approx(value))


def test_the_time_elsewhere_is_the_same_moment(answer):
    there = datetime.fromisoformat(answer("what time is it in São Paulo"))
    assert there == NOW.astimezone(UTC) and f"{there:%z}" == "-0300"


def test_a_sum_with_a_number_left_over_is_not_read():
    assert sums.find_sum("3 apples and 4 + 5", NOW) is None


@given(
    st.integers(-999, 999),
    st.integers(1, 999),
    st.integers(1, 999),
    st.sampled_from(["plus +", "minus -", "times *", "over /"]),
)
def test_a_spoken_sum_is_the_written_one(first, second, third, operator):
    spoken, sign = operator.split()
    expression, *_ = sums.find_sum(f"what is {first} {spoken} {second} times {third}", NOW)
    assert sums.evaluate(expression) == pytest.approx(eval(f"{first} {sign} {second} * {third}"))


@given(st.sampled_from(list(measures.UNITS)), st.sampled_from(list(measures.UNITS)), st.integers(1, 1000))
def test_a_conversion_and_its_reverse_cancel(unit, other, amount):
    if measures.UNITS[unit].measures == measures.UNITS[other].measures:
        there = measures.converted(measures.Conversion(amount, unit, other))
        assert measures.converted(measures.Conversion(there, other, unit)) == pytest.approx(amount)
