"""Conditions on time: "older than 30 days", "from last month", "since March 3".

"Last month" is the calendar's; "the last month" is the 30 or so days up to now.
"""

import calendar
import re
from datetime import datetime, timedelta
from typing import NamedTuple

from dwim.intents.lexicon import NUMBERS
from dwim.intents.slots.line import Found, Line
from dwim.intents.slots.sizes import amount_of


class Period(NamedTuple):
    after: float | None
    before: float | None
    accessed: bool


_MONTHS = "january february march april may june july august september october november december".split()
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTH = rf"(?:{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_UNIT = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|wks?|fortnights?|months?|years?|yrs?)"
_AMOUNT = rf"(?:\d{{1,6}}(?:\.\d+)?|half(?: an?)?|(?:a )?couple(?: of)?|(?:a )?few|an?|{'|'.join(NUMBERS)})"
_SPAN = rf"(?:{_AMOUNT} {_UNIT}|\d{{1,6}}(?:{_UNIT}|[hdwy]|mo))"
_YEAR, _ORDINAL = r"(?:19[7-9]\d|20\d\d)", r"\d\d?(?:st|nd|rd|th)?"
_NAMED = (
    r"(?:today|yesterday|tonight|this (?:morning|afternoon|evening)|last night|(?:this|last) (?:week|month|year)"
    rf"|(?:last |this )?(?:{'|'.join(_DAYS)})|{_SPAN} (?:ago|back))"
)
_DATED = (
    rf"(?:{_YEAR}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|(?:the )?{_ORDINAL} (?:of )?{_MONTH}(?: {_YEAR})?"
    rf"|(?:last |this )?{_MONTH}(?: {_ORDINAL})?(?:(?: ,| of)? {_YEAR})?|{_YEAR})"
)
_WHEN = rf"(?:{_NAMED}|{_DATED})"
_READ = r"accessed|opened|used|read|viewed"
_VERB = (
    rf"(?:(?:last )?(?:(?P<read>{_READ})|modified|changed|edited|updated|touched|created|made|added|saved|written"
    r"|downloaded|dated|taken|altered)(?: last)? )"
)
_NOT = r"(?:not|never|(?:have|has|was|were|did)(?:n'?t| not)|nobody(?: has)?|no one(?: has)?) (?:been )?"
_HINT = re.compile(rf"\d|\b(?:{_UNIT}|{_MONTH}|\w+day|\w*night|morning|afternoon|evening)")


def find(line: Line) -> None:
    if not _HINT.search(" ".join(line.free)):
        return
    now = line.around.now
    recent = rf"(?:the )?(?:last|past|previous) (?P<span>{_SPAN}|{_UNIT})"
    untouched = rf"(?:{_NOT}{_VERB}|untouched |unchanged |unmodified |(?P<unused>unused ))"
    rules = (
        ("before", rf"{untouched}(?:in|for|within|during) (?:the (?:last|past) |over |more than |at least )?"
                   rf"(?P<span>{_SPAN}|{_UNIT})"),
        ("before", rf"{untouched}(?:since )?(?P<when>{_WHEN})"),
        ("between", rf"{_VERB}?(?:between|from) (?P<when>{_WHEN}) (?:and|to|until) (?P<until>{_WHEN})"),
        ("before", rf"{_VERB}?(?:older th[ae]n|more th[ae]n|over|at least) (?P<span>{_SPAN})(?: old| ago)?"),
        ("before", rf"{_VERB}?(?P<span>{_SPAN})(?: old| ago)? (?:or|and) (?:older|more|earlier)(?: ago| old)?"),
        ("after", rf"{_VERB}?(?:(?:newer|younger|less) th[ae]n|under|at most|within) (?P<span>{_SPAN})(?: old| ago)?"),
        ("before", rf"{_VERB}?(?:from )?(?:before|older th[ae]n|prior to|earlier than) (?P<when>{_WHEN})"),
        ("after", rf"{_VERB}?since (?P<when>{_WHEN})"),
        ("later", rf"{_VERB}?(?:from )?(?:after|newer th[ae]n|later than) (?P<when>{_WHEN})"),
        ("after", rf"{_VERB}?(?:(?:in|within|during|over|from|for|of) )?(?!last (?:week|month|year)\b)"
                  rf"(?:this )?{recent}"),
        ("during", rf"{_VERB}?(?:(?:from|on|in|during|of) )?(?:earlier )?(?P<when>{_NAMED})(?:'s|s)?"),
        ("during", rf"{_VERB}?(?:from|on|in|during) (?P<when>{_DATED})"),
    )  # fmt: skip
    for relation, pattern in rules:
        for found in line.scan(pattern):
            if not _names_a_folder(found):
                _claim(found, relation, now)


def _names_a_folder(found: Found) -> bool:
    """ "In 2023" is a place where there is a folder called 2023, unless a verb makes it a date."""
    start, end = found.span()
    line = found.line
    bare = end - start == 2 and line.word(start) in ("in", "from")
    return bare and line.around.entry(line.around.cwd, line.tokens[end - 1].text) is not None


def _claim(found: Found, relation: str, now: datetime) -> None:
    groups = found.match.groupdict()
    try:
        start, end = (_ago(groups["span"], now),) * 2 if groups.get("span") else _interval(groups["when"], now)
        if relation == "between":
            end = _interval(groups["until"], now)[1]
        edges = {"before": (None, start), "after": (start, None), "later": (end, None)}.get(relation, (start, end))
        after, before = (edge.timestamp() if edge else None for edge in edges)
    except (ValueError, OverflowError):  # 31 February, or 01/02/2024, which is two different days
        found.claim("unclear", None)
        return
    accessed = bool(groups.get("read") or groups.get("unused"))
    found.claim("period", Period(after, before, accessed), "recently" if after else "")


def _split_span(span: str) -> tuple[float, str]:
    match = re.fullmatch(r"([\d.]+)\s?(\D+)|(?:(.*) )?(\S+)", span)
    assert match
    amount, unit = match[1] or match[3] or "", match[2] or match[4]
    return (2 if "couple" in amount else 3 if "few" in amount else amount_of(amount)), unit


def _ago(span: str, now: datetime) -> datetime:
    amount, unit = _split_span(span)
    if unit.startswith(("mo", "y")):
        months = amount * (12 if unit[0] == "y" else 1)
        year, month = divmod(now.year * 12 + now.month - 1 - int(months), 12)
        day = min(now.day, calendar.monthrange(year, month + 1)[1])
        return now.replace(year=year, month=month + 1, day=day) - timedelta(days=30 * (months % 1))
    seconds = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "f": 14 * 86400}[unit[0]]
    return datetime.fromtimestamp(now.timestamp() - amount * seconds)


def _containing(moment: datetime, unit: str) -> tuple[datetime, datetime]:
    """The calendar's day, week, month or year around a moment."""
    day = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit[0] == "y":
        return datetime(day.year, 1, 1), datetime(day.year + 1, 1, 1)
    if unit.startswith("mo"):
        return day.replace(day=1), (day.replace(day=28) + timedelta(days=4)).replace(day=1)
    if unit[0] in "wf":
        return day - timedelta(days=day.weekday()), day + timedelta(days=7 - day.weekday())
    if unit[0] == "d":
        return day, day + timedelta(days=1)
    slack = timedelta(minutes=30 if unit[0] == "h" else 1)
    return moment - slack, moment + slack


def _interval(when: str, now: datetime) -> tuple[datetime, datetime]:
    words = when.split()
    today = _containing(now, "day")[0]
    hours = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "tonight": (17, 24), "night": (-7, 6)}
    if words[-1] in hours:
        return today + timedelta(hours=hours[words[-1]][0]), today + timedelta(hours=hours[words[-1]][1])
    if words[-1] in ("ago", "back"):
        span = " ".join(words[:-1])
        return _containing(_ago(span, now), _split_span(span)[1])
    if when in ("today", "yesterday"):
        return _containing(now - timedelta(days=when == "yesterday"), "day")
    if words[-1] in ("week", "month", "year"):
        return _containing(_ago(words[-1], now) if words[0] == "last" else now, words[-1])
    if words[-1] in _DAYS:
        back = (now.weekday() - _DAYS.index(words[-1])) % 7 or (7 if words[0] == "last" else 0)
        return _containing(now - timedelta(days=back), "day")
    return _date(when, now)


def _date(when: str, now: datetime) -> tuple[datetime, datetime]:
    numbers = [int(digits) for digits in re.findall(r"\d+", when)]
    year = next((number for number in numbers if number > 1900), None)
    small = [number for number in numbers if number < 100]
    if name := re.search(rf"\b{_MONTH}\b", when):
        small.insert(0, [month[:3] for month in _MONTHS].index(name[0][:3]) + 1)
    elif len(small) == 2 and numbers[0] != year:
        if max(small) <= 12 and small[0] != small[1]:
            raise ValueError("day and month could be either way round")
        small.sort()
    if not small:
        return _containing(datetime(year or now.year, 1, 1), "year")
    moment = datetime(year or now.year, small[0], small[1] if len(small) > 1 else 1)
    if year is None and (moment > now or (when.startswith("last") and moment.month == now.month)):
        moment = moment.replace(year=now.year - 1)
    return _containing(moment, "day" if len(small) > 1 else "month")
