"""Days, months and times of day, before or after now."""

import contextlib
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from dwim.intents.patterns import lazily
from dwim.intents.slots.line import DAYS
from dwim.intents.slots.periods import DATED, MONTH, MONTHS, SPAN, interval, shifted

_FIXED = {
    r"(?:christmas|xmas) eve": "24 december", r"(?:christmas|xmas)(?: day)?": "25 december", "halloween": "31 october",
    r"new year'?s eve|(?:the )?end of (?:the |this )?year|year end": "31 december",
    r"(?:the )?(?:new year(?:'?s)?(?: day)?|(?:start|beginning) of (?:the|this) year)": "1 january",
    r"valentine'?s(?: day)?": "14 february",
}  # fmt: skip
_SHIFT = r"from|after|before|ago|back|later|ahead|earlier|out"
_NTH = ("first", "second", "third", "fourth", "last")
_IN_A_MONTH = (
    rf"(?:the )?({'|'.join(_NTH)}) ({'|'.join(DAYS)}) (?:of|in) ((?:the|this|next) month|{MONTH}(?: \d{{4}})?)"
)
_PLAIN = (
    rf"{_IN_A_MONTH}|"
    rf"(?:the day (?:after|before) )?(?:today|now|tomorrow|yesterday)(?:'s)?|(?:(?:next|last|this|(?:this "
    rf"|the )?coming) )?"
    rf"(?:{'|'.join(DAYS)})|the weekend|(?:the )?end of (?:the |this )?month|(?:{'|'.join(_FIXED)})(?: \d{{4}})?"
    rf"|(?:the )?\d\d?(?:st|nd|rd|th)? (?:of )?{MONTH}(?: ,)? \d{{4}}|{MONTH} \d\d?(?:st|nd|rd|th)?"
    rf"(?: ,)? \d{{4}}|\d{{4}}-\d\d-\d\d|{DATED}"
)
_DAY = lazily(
    rf"(?<!\S)(?:(?P<span>{SPAN}) (?P<way>{_SHIFT})(?: (?P<base>{_PLAIN}))?"
    rf"|(?:in|after) (?P<ahead>{SPAN})(?! (?:{_SHIFT})\b)(?:'? time)?"
    rf"|add (?P<added>{SPAN}) to (?P<onto>{_PLAIN})|(?P<plain>{_PLAIN})(?: (?P<sign>plus|minus"
    rf"|[-+]) (?P<by>{SPAN}))?)(?!\S)"
)
_BACKWARD = lazily(r"\b(?:since|ago|was|passed|elapsed|been|did)\b")
_CLOCK = lazily(
    r"(?<!\S)(?:(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?:o'clock )?(?:(?P<half>[ap])\.?m\.?"
    r"|in the (?P<part>morning|afternoon|evening)|at (?P<night>night))"
    r"|(?P<h>\d\d?)(?:[:h](?P<m>\d\d)| o'clock)|noon|midday|midnight)(?!\S)"
)


def _days_in(line: str, now: datetime) -> Iterator[tuple[date, int, int]]:
    backward = bool(_BACKWARD.search(line))
    for match in _DAY.finditer(line):
        base = match["base"] or match["onto"] or match["plain"] or "today"
        with contextlib.suppress(ValueError, OverflowError):
            day = _day(
                base, now, backward and not match["way"], yearly=bool(re.search(r"\bbetween\b|\bfrom\b.* to\b", line))
            )
            if span := match["span"] or match["ahead"] or match["added"] or match["by"]:
                day = shifted(
                    span,
                    day,
                    forward=(match["way"] or match["sign"]) not in ("before", "ago", "back", "earlier", "minus", "-"),
                )
            yield day.date(), *match.span()


def _day(said: str, now: datetime, backward: bool, yearly: bool) -> datetime:
    """A day with no year is the next such, or looking back the last; or with `yearly`, this year's."""
    if nth := re.fullmatch(_IN_A_MONTH, said):
        return _weekday_in(nth[3], nth[1], nth[2], now, backward)
    words = said.removesuffix("'s").split()
    near = {"today": 0, "now": 0, "tomorrow": 1, "yesterday": -1}
    if words[-1] in near:
        return now + timedelta(days=near[words[-1]] + ("after" in words) - ("before" in words))
    if words[-1] in (*DAYS, "weekend"):
        ahead = ((5 if words[-1] == "weekend" else DAYS.index(words[-1])) - now.weekday()) % 7
        return now + timedelta(days=ahead - 7 if words[0] == "last" or backward else ahead or 7)
    if words[-1] == "month":
        return interval("this month", now)[1] - timedelta(days=1)
    for name, fixed in _FIXED.items():
        said = re.sub(name, fixed, said)
    if year := re.search(r"\b\d{4}\b", said):
        return interval(said.replace(year[0], "2000"), now)[0].replace(year=int(year[0]))
    day = interval(f"{said} {now.year}", now)[0]
    wrong_side = not yearly and (day.date() > now.date() if backward else day.date() < now.date())
    return day.replace(year=now.year + (-1 if backward else 1)) if wrong_side else day


def _weekday_in(month: str, nth: str, weekday: str, now: datetime, backward: bool) -> datetime:
    said = find_month(month, now)
    first = datetime.fromisoformat(f"{said[0]}-01") if said else now.replace(day=1)
    if not (backward or month[-1].isdigit()) and (first.year, first.month) < (now.year, now.month):
        first = first.replace(year=first.year + 1)
    days = (first + timedelta(days=count) for count in range(31))
    such = [day for day in days if day.month == first.month and DAYS[day.weekday()] == weekday]
    return such[-1 if nth == "last" else _NTH.index(nth)]


def find_day(line: str, now: datetime) -> tuple[date, int, int] | None:
    return next(_days_in(line, now), None)


def find_start(line: str, now: datetime) -> tuple[date, int, int] | None:
    """The first of two days; or the only one, if it is past."""
    days = list(_days_in(line, now))
    return days[0] if len(days) > 1 or (days and days[0][0] < now.date()) else None


def find_month(line: str, now: datetime) -> tuple[str, int, int] | None:
    if match := re.search(rf"\b(?P<name>{MONTH})(?:'s)?\b(?: (?:of )?(?P<year>\d{{4}}|next year|last year))?", line):
        number = [month[:3] for month in MONTHS].index(match["name"][:3]) + 1
        year = {None: now.year, "next year": now.year + 1, "last year": now.year - 1}.get(match["year"]) or int(
            match["year"]
        )
        return f"{year:04}-{number:02}", *match.span()
    if match := re.search(r"\b(?:(next|coming)|last|previous) month(?:'?s)?\b|\b\d{4}-\d\d\b", line):
        return match[0] if match[0][
            0
        ].isdigit() else f"{shifted('1 month', now, forward=bool(match[1])):%Y-%m}", *match.span()
    return None


def find_time(line: str, now: datetime) -> tuple[str, int, int] | None:
    if not (match := _CLOCK.search(line)):
        return None
    hour, minute = (
        int(match["hour"] or match["h"] or 12 * (match[0] != "midnight")),
        int(match["minute"] or match["m"] or 0),
    )
    if match["hour"]:
        hour = hour % 12 + 12 * (match["half"] != "a" and match["part"] != "morning")
    return (f"{hour:02}:{minute:02}", *match.span()) if hour < 24 and minute < 60 else None
