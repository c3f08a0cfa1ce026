"""The date and the time, here and elsewhere."""

import calendar as calendars
import re
from datetime import UTC, date, datetime
from typing import Annotated

from dwim import Context, Failed, Text, Words, capability
from dwim.intents.reckoning import days
from dwim.services.capability.slots import Name, written
from dwim.services.failure import Lacking
from dwim.services.system import units
from dwim.services.system.zones import local_zone, zone_called


def _day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B} {day.year}"


def _moment(moment: datetime, seconds: bool = False) -> Text:
    clock = f"{moment:%H:%M:%S}" if seconds else f"{moment:%H:%M}"
    return Text(f"{clock} {moment:%Z}, {_day(moment)}", moment.isoformat(timespec="seconds"), str(moment.tzinfo))


@capability("what time is it in {Tokyo}", shell="date", never=r"\bin (?:\d+|an?|half an) (?:hours?|minutes?|mins?)\b")
def now(context: Context, place: Words = "") -> Text:
    """Show the date and the time, here or in a city or zone."""
    return _moment(context.now.astimezone(zone_called(place) if place else local_zone(context.env)))


@capability(
    "which time zone am i in", shell="date +'%Z %z'", never=r"(?<=zone is )(?!it|this|the|my|set|conf)\w+(?=.* in$)"
)
def time_zone(context: Context) -> Text:
    """Show this machine's time zone."""
    moment = context.now.astimezone(local_zone(context.env))
    return Text(f"{moment.tzinfo} ({moment:%Z}, UTC{moment:%z})", str(moment.tzinfo))


@capability("what is 3pm {London} time in <Tokyo>")
def convert_time(
    context: Context,
    time: Annotated[str, written(days.find_time, "At what time?")],
    source: Words = "",
    target: Name = "",
) -> Text:
    """Show a time of day in another zone.

    Use it for what 3pm or 9:00 in one city is in another.
    """
    here = ("", "here", "local", "local time", "my time", "mine")
    start, end = (local_zone(context.env) if name.lower() in here else zone_called(name) for name in (source, target))
    moment = datetime.combine(context.now.astimezone(start).date(), datetime.strptime(time, "%H:%M").time(), start)
    return _moment(moment.astimezone(end))


@capability("what is the date 30 days from now", name="date", shell="date -d {day}")
def date_of(context: Context, day: Annotated[date, written(days.find_day, "Which day?")]) -> Text:
    """Show the date and the weekday of some day."""
    return Text(_day(day), day.isoformat(), f"week {day.isocalendar().week}")


@capability(
    "how many days until christmas",
    never=r"\bdays (?:are )?(?:there )?(?:in|this) (?!\S+ (?:until|till|to) )(?!between|total|all )",
)
def days_between(
    context: Context,
    start: Annotated[date, written(days.find_start)] | None = None,
    end: Annotated[date, written(days.find_day)] | None = None,
) -> Text:
    """Count the days until, since or between dates."""
    if not (start or end):
        raise Lacking("end", "Until which day?")
    first, last = sorted(day or context.now.date() for day in (start, end))
    count = (last - first).days
    weeks = f" ({units.counted(count // 7, 'week')} and {units.counted(count % 7, 'day')})" if count > 13 else ""
    return Text(units.counted(count, "day") + weeks, count, f"from {_day(first)} to {_day(last)}")


def _find_timestamp(line: str, now: datetime) -> tuple[float, int, int] | None:
    match = re.search(r"(?<![\w.-])@?(\d+(?:\.\d+)?)(?![\w-])", line)
    return match and (float(match[1]), *match.span())


@capability("what is the unix time", shell="date [-d @{number}]")
def timestamp(context: Context, number: Annotated[float, written(_find_timestamp)] | None = None) -> Text:
    """Show the Unix time, or the date that a timestamp stands for."""
    if number is None:
        return Text(str(int(context.now.timestamp())), int(context.now.timestamp()))
    seconds = next((number / scale for scale in (1, 1e3, 1e6, 1e9) if abs(number) / scale < 1e11), None)
    if seconds is None:
        raise Failed("bad_argument", "That is too large for a timestamp, even in nanoseconds. Check it.")
    return _moment(datetime.fromtimestamp(seconds, UTC).astimezone(local_zone(context.env)), seconds=True)


@capability("show me the calendar", shell="cal")
def calendar(context: Context, month: Annotated[str, written(days.find_month)] = "") -> Text:
    """Show a month's calendar."""
    try:
        first = date.fromisoformat(f"{month}-01") if month else context.now.date()
    except ValueError:
        raise Failed("bad_argument", f"{month} is not a month. Write it like 2026-07.") from None
    return Text(calendars.month(first.year, first.month).rstrip("\n"), note=f"today is {_day(context.now)}")
