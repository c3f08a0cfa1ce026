import itertools
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwim.services.daemons.schedule import LONGEST_BACK_OFF, Schedule
from dwim.services.daemons.standing import Standing

BERLIN, NEW_YORK, LORD_HOWE = map(ZoneInfo, ("Europe/Berlin", "America/New_York", "Australia/Lord_Howe"))


def at(text, zone=BERLIN):
    return datetime.fromisoformat(text).replace(tzinfo=zone).timestamp()


def runs(schedule, start, zone):
    now = start
    while True:
        yield (now := schedule.next_run(Standing(began=now), 0, now, zone))


def shown(schedule, start, count, zone=BERLIN):
    times = itertools.islice(runs(schedule, at(start, zone), zone), count)
    return [f"{datetime.fromtimestamp(each, zone):%d %H:%M%z}" for each in times]


def test_a_time_that_spring_skips_runs_once_when_the_clock_has_jumped():
    assert shown(Schedule(cron="30 2 * * *"), "2026-03-28 00:00", 3) == [
        "28 02:30+0100",
        "29 03:00+0200",
        "30 02:30+0200",
    ]


def test_a_time_that_autumn_repeats_runs_once():
    assert shown(Schedule(cron="30 2 * * *"), "2026-10-24 00:00", 3) == [
        "24 02:30+0200",
        "25 02:30+0200",
        "26 02:30+0100",
    ]


def test_a_run_by_hand_in_the_repeated_hour_does_not_bring_that_night_back():
    second_time = at("2026-10-25 02:10") + 3600
    assert next(runs(Schedule(cron="30 2 * * *"), second_time, BERLIN)) == at("2026-10-26 02:30")


@pytest.mark.parametrize("schedule", [Schedule(every="1h"), Schedule(cron="0 * * * *")])
@pytest.mark.parametrize("start", ["2026-03-29 00:00", "2026-10-25 00:00"])
def test_what_is_hourly_stays_an_hour_apart_across_a_change_of_the_clock(schedule, start):
    times = [*itertools.islice(runs(schedule, at(start), BERLIN), 6)]
    assert {later - earlier for earlier, later in itertools.pairwise(times)} == {3600}


@given(
    st.integers(0, 23),
    st.sampled_from([0, 15, 30]),
    st.sampled_from([BERLIN, NEW_YORK, LORD_HOWE]),
    st.sampled_from(["03-01", "03-25", "09-28", "10-22"]),
)
def test_a_daily_time_runs_on_each_day_exactly_once(hour, minute, zone, start):
    times = itertools.islice(runs(Schedule(cron=f"{minute} {hour} * * *"), at(f"2026-{start}", zone), zone), 14)
    days = [datetime.fromtimestamp(each, zone).toordinal() for each in times]
    assert days == [*range(days[0], days[0] + 14)]


@pytest.mark.parametrize("schedule", [Schedule(every="5 minutes"), Schedule(cron="0 3 * * *")])
def test_all_that_a_suspend_passed_over_is_one_run(schedule):
    slept, woke = at("2026-06-01 23:00"), at("2026-06-04 09:00")
    assert schedule.next_run(Standing(began=slept), 0, woke, BERLIN) < woke
    assert schedule.next_run(Standing(began=woke), 0, woke, BERLIN) >= woke + 300


def test_a_new_daemon_owes_no_run_from_before_its_file_was_written():
    now = at("2026-06-04 09:00")
    assert Schedule(cron="nightly").next_run(Standing(), now - 60, now, BERLIN) == at("2026-06-05 03:00")


def test_a_clock_that_was_set_back_does_not_stall_it():
    now = at("2026-06-04 09:00")
    assert Schedule(every="5m").next_run(Standing(began=now + 86400), 0, now, BERLIN) == now


def test_failures_double_the_wait_up_to_a_limit_and_a_mended_file_ends_it():
    def wait(failures, written=0):
        return Schedule(every="1m").next_run(Standing(began=1000, failures=failures), written, 1001, BERLIN) - 1000

    assert [wait(n) for n in (0, 1, 2, 3, 500)] == [60, 120, 240, 480, LONGEST_BACK_OFF]
    assert wait(5, written=1001) == 60


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("daily at 9am", "0 9 * * *"), ("Every day at 12am", "0 0 * * *"), ("weekdays at 6:30 pm", "30 18 * * 1-5"),
        ("on Sundays at 12pm", "0 12 * * 0"), ("09:05", "5 9 * * *"), ("every weekend at 23", "0 23 * * 0,6"),
    ],
)  # fmt: skip
def test_a_time_of_day_is_the_cron_line_that_it_stands_for(said, line):
    assert Schedule(**{Schedule.shorthand(said): said}).in_words() == Schedule(cron=line).in_words()


@pytest.mark.parametrize("said", ["daily at 13pm", "daily at 25", "daily at 9:75", "each morning"])
def test_a_time_that_is_none_is_refused_with_a_spelling_that_works(said):
    with pytest.raises(ValueError, match="30 9"):
        Schedule(**{Schedule.shorthand(said): said})
