"""Conditions on time: "older than 30 days", "from last month", "since March 3".

"Last month" is the calendar's; "the last month" is the 30 or so days up to now.
"""

import calendar
import re
from datetime import datetime, timedelta
from typing import NamedTuple

from dwim.intents.lexicon import NUMBERS
from dwim.intents.slots.line import ANY, DAYS, QUOTED, Found, Line
from dwim.intents.slots.sizes import amount_of


class Period(NamedTuple):
    after: float | None
    before: float | None
    clock: str | None
    """Where it is not the time of the last change to the content."""


MONTHS = "january february march april may june july august september october november december".split()
MONTH = rf"(?:{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
"""The month in which each starts, north of the equator."""
_UNIT = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|wks?|fortnights?|months?|years?|yrs?|decades?)"
_LONG_UNIT = r"(?:days?|weeks?|months?|years?)"
_AMOUNT = rf"(?:\d{{1,6}}(?:\.\d+|\*\d+)?|half(?: an?)?|(?:a )?couple(?: of)?|(?:a )?few|an?|{'|'.join(NUMBERS)})"
SPAN = rf"(?:{_AMOUNT} {_UNIT}|\d{{1,6}}-?(?:{_UNIT}|[hdwy]|mo))"
_YEAR, _ORDINAL = r"(?:19[7-9]\d|20\d\d)", r"\d\d?(?:st|nd|rd|th)?"
_NAMED = (
    r"(?:today|(?:the day before )?yesterday|tonight|this (?:morning|afternoon|evening)|last night|overnight"
    rf"|(?:this|last) (?:week|month|year)|(?:last |this )?(?:{'|'.join(DAYS)})|{SPAN} (?:ago|back)"
    r"|(?:(?:the|last|this)(?: past)? )(?:spring|summer|autumn|fall|winter)"
    r"|(?:the |last |this )weekend|midnight|noon|\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)"
)
DATED = (
    rf"(?:{_YEAR}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|(?:the )?{_ORDINAL} (?:of )?{MONTH}(?:(?: ,)? {_YEAR})?"
    rf"|(?:last |this )?{MONTH}(?: (?:the )?{_ORDINAL})?(?:(?: ,| of)? {_YEAR})?|{_YEAR})"
)
_WHEN = rf"(?:{_NAMED}|{DATED})"
_CLOCKS = {
    "accessed": r"access(?:ed)?|open(?:ed)?|used|read|viewed|looked|atime|unused|unopened|unread",
    "changed": r"status|ctime|metadata|inode",
}
_VERB = (
    r"(?:(?:(?:that |which )?(?:i|we)(?:'ve| have)? )?(?:status (?:was |were "
    r"|has been )?)?(?:last )?(?:accessed|opened|used|read|viewed|looked at"
    r"|modified|changed|edited|updated|touched|created|made"
    r"|(?<=not )(?:open|use|touch|modify|change|edit)|(?<=n't )(?:open|use|touch|modify|change|edit)"
    r"|added|saved|written(?: to)?|downloaded|dated|taken|altered|worked on"
    r"|(?<=i )(?:got|took|received|grabbed|wrote))(?: last)? "
    r"|(?:whose|with an?) (?:last )?(?:modification|creation|access) (?:date|time) (?:is |lies |falls )?)"
)
_NOT = r"(?:not|never|(?:i |we )?(?:have|has|was|were|did)(?:n'?t| not)|nobody(?: has)?|no one(?: has)?) (?:been )?"
_BEFORE = (
    r"(?:before (?:of )?|older th[ae]n |(?:prior|previous|anterior) to |earlier than |pre(?:dat|ced)(?:ing|es?) |pre-)"
)
_AFTER = r"(?:(?:after|newer th[ae]n|(?:later|more recent) than|(?:subsequent|posterior) to) |post-)"
_HINT = re.compile(
    rf"\d|\b(?:{_UNIT}|{MONTH}|\w+day|\w*night|morning|noon|afternoon|evening|weekend|{'|'.join(_SEASONS)})"
)


def find(line: Line) -> None:
    text = " ".join(line.free)
    if _HINT.search(text):
        _periods(line)
    if re.search("than|after|before|since|predat", text):
        _beside_a_file(line)


def find_beside_nouns(line: Line) -> None:
    """A year or a month with no preposition of time: "the 2024 photos", "the photos of March"."""
    if not any(mention.kind in ("kind", "type") for mention in line.mentions):
        return
    for found in line.scan(rf"(?P<of>of (?:the )?(?:month of )?)?(?P<when>{MONTH}(?: {_YEAR})?|20[0-3]\d)"):
        start, end = found.span()
        noun = line.mention_at(start - 1 if found["of"] else end)
        is_plural = noun and noun.kind in ("kind", "type") and line.word(noun.end - 1).endswith("s")
        if is_plural and found.match[0] != "may" and not line.around.entry(line.around.cwd, found["when"]):
            _claim(found, "during", line.around.now)


def _periods(line: Line) -> None:
    recent = rf"(?:the )?(?:last|past|previous|preceding) (?P<span>{SPAN}|{_UNIT})"
    untouched = rf"(?:{_NOT}{_VERB}|un(?:touched|changed|modified|used|opened|read) )"
    old = r"(?: old| ago| before| back)?"
    rules = (
        ("before", rf"{untouched}(?:in|for|within|during|since|from) (?:(?:the )?(?:last|past) |over "
                   rf"|more than |at least )?"
                   rf"(?P<span>{SPAN}|{_UNIT})(?: or more)?"),
        ("before", rf"{untouched}(?:since |after )?(?:before )?(?P<when>{_WHEN})"),
        ("ages", rf"{_VERB}?(?:between|from) (?P<least>{_AMOUNT})(?P<unit> {_UNIT})?(?: ago)? (?:and"
                 rf"|to) (?P<span>{SPAN})(?: old| ago)"),
        ("between", rf"{_VERB}?(?:between|from(?! \S+ and )) (?P<when>{_WHEN}) "
                    rf"(?:and|to|until|through) (?P<until>{_WHEN})"),
        ("before", rf"{_VERB}?(?:from )?(?:older (?:th[ae]n|from|of|that)|(?:more(?: old)?|earlier"
                   rf"|longer(?= than \S+ \S+ ago)) th[ae]n|over|at least|before) (?P<span>{SPAN}){old}"),
        ("before", rf"{_VERB}?(?P<span>{SPAN}){old} (?:or|and) (?:older|more|earlier|before)(?: ago| old)?"),
        ("before", rf"{_VERB}?(?P<span>\d+)\+ (?P<unit>{_UNIT})(?: old| ago)"),
        ("before", rf"{_VERB}?(?P<over>> ?)?(?P<span>\d+(?:[dwy]|mo| ?{_LONG_UNIT}))(?(over)|\+)(?: old| ago)?"),
        ("before", rf"{_VERB}?(?:past|beyond|above) (?P<span>{SPAN}) old"),
        ("after", rf"{_VERB}?< ?(?P<span>\d+(?:[dwy]|mo| ?{_LONG_UNIT}))(?: old| ago)?"),
        ("until", rf"{_VERB}?(?:no later than|on or before|up to and including) (?P<when>{_WHEN})"),
        ("after", rf"{_VERB}?(?:from|in|on) (?P<when>{_WHEN}) (?:onwards?|or later|(?:up )?(?:to|until) now)"),
        ("after", rf"{_VERB}?(?:in )?(?:(?:newer|younger|less|fewer) th[ae]n|under|at most|within"
                  rf"|up to) (?P<span>{SPAN}){old}"),
        ("after", rf"{_VERB}in (?P<span>{SPAN})"),
        ("before", rf"{_VERB}?(?:from )?{_BEFORE}(?P<when>{_WHEN})"),
        ("after", rf"{_VERB}?(?:since|on or after|no earlier than) (?:the (?:start|beginning) of )?"
                  rf"(?P<when>{_WHEN}|the (?:week|month|year))"),
        ("later", rf"{_VERB}?(?:from )?{_AFTER}(?P<when>{_WHEN})"),
        ("after", rf"{_VERB}?since (?P<span>{SPAN})"),
        ("after", rf"{_VERB}?(?:(?:in|within|during|over|from|for|of|since|with in) )?(?!last (?:week|month"
                  rf"|year)(?:\b|s (?!$)))"
                  rf"(?:this )?{recent}(?:'s| ago)?"),
        ("after", rf"{_VERB}?within the (?P<span>hour|day|week|month)"),
        ("after", rf"{_VERB}?(?P<when>{_NAMED}) or later"),
        ("during", rf"(?:exactly )(?P<when>{SPAN} old)"),
        ("during", rf"{_VERB}?(?:(?:from|on|in|during|of|over) )?(?:earlier |exactly |the day of )?"
                   rf"(?P<when>{_NAMED})(?:'s|s)?"),
        ("during", rf"(?:{_VERB}?(?:from|on|in|during|back in) (?:(?:the )?(?:year|month)(?: of)? )?"
                   rf"|of (?:the )?year |dated )(?P<when>{DATED})"),
    )  # fmt: skip
    for relation, pattern in rules:
        for found in line.scan(pattern):
            if not (_names_a_folder(found) or _is_a_duration(found)):
                _claim(found, relation, line.around.now)


def _beside_a_file(line: Line) -> None:
    for kind, words in (
        ("older", rf"older th[ae]n|(?:but )?{_NOT}newer th[ae]n|{_VERB}(?:before|earlier than)|predating"),
        (
            "newer",
            rf"(?:newer|younger|fresher|more new) th[ae]n|{_VERB}?(?:more recent(?:ly)?|later) th[ae]n"
            rf"|{_VERB}(?:after|since)",
        ),
    ):
        for found in line.scan(
            rf"(?:{words}) (?:the )?(?:file )?(?P<x>{ANY})(?: file)?(?: was(?: last)?(?: modified| changed)?)?"
            r"(?: by modification time)?"
        ):
            token, around = found.typed("x")[0], line.around
            if (
                token.word == QUOTED
                or re.search(r"[./$_]|.file|file.", token.text)
                or around.entry(around.cwd, token.text)
            ):
                found.claim(kind, around.path(token.text), "newer than file")


def _names_a_folder(found: Found) -> bool:
    """ "In 2023" is a place where there is a folder called 2023, unless a verb makes it a date."""
    start, end = found.span()
    line = found.line
    bare = end - start == 2 and line.word(start) in ("in", "from")
    return bare and line.around.entry(line.around.cwd, line.tokens[end - 1].text) is not None


def _is_a_duration(found: Found) -> bool:
    """ "Videos over ten minutes" is about how long they play."""
    return bool(re.fullmatch(r"(?:over|under|at \w+|up to|(?:more|less) than) \S+ (?:sec|min|h)\w*", found.match[0]))


def _claim(found: Found, relation: str, now: datetime) -> None:
    groups = found.match.groupdict()
    span, unit = groups.get("span"), (groups.get("unit") or "").strip()
    if found.line.word(found.span()[0] - 1) in ("every", "each"):  # a schedule
        found.claim("unclear", None)
        return
    try:
        if span and relation == "ages":
            start, end = sorted((shifted(span, now), shifted(f"{groups['least']} {unit or _split_span(span)[1]}", now)))
        else:
            start, end = (shifted(f"{span} {unit}".strip(), now),) * 2 if span else interval(groups["when"], now)
        if relation == "between":
            end = interval(groups["until"], now)[1]
        edges = {"before": (None, start), "until": (None, end), "after": (start, None), "later": (end, None)}
        after, before = (edge.timestamp() if edge else None for edge in edges.get(relation, (start, end)))
    except (ValueError, OverflowError):  # 31 February, or 01/02/2024, which is two different days
        found.claim("unclear", None)
        return
    # The verb that says which time may stand apart: "whose status was changed an hour ago".
    first, last = found.span()
    near = found.line.free[max(1, first - 5) : last]
    clock = next((name for name, words in _CLOCKS.items() if any(re.fullmatch(words, word) for word in near)), None)
    found.claim("period", Period(after, before, clock), "recently" if after else "long ago")


def _split_span(span: str) -> tuple[float, str]:
    match = re.fullmatch(r"([\d.*]+)[ -]?(\D+)|(?:(.*) )?(\S+)", span)
    assert match
    amount, unit = match[1] or match[3] or "", match[2] or match[4]
    return (2 if "couple" in amount else 3 if "few" in amount else amount_of(amount)), unit


def shifted(span: str, now: datetime, forward: bool = False) -> datetime:
    amount, unit = _split_span(span)
    amount *= -1 if forward else 1
    if unit.startswith(("mo", "y", "de")):
        months = amount * {"m": 1, "y": 12, "d": 120}[unit[0]]
        year, month = divmod(now.year * 12 + now.month - 1 - int(months), 12)
        day = min(now.day, calendar.monthrange(year, month + 1)[1])
        return now.replace(year=year, month=month + 1, day=day) - timedelta(days=30 * (months - int(months)))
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


def interval(when: str, now: datetime) -> tuple[datetime, datetime]:
    words = when.split()
    today = _containing(now, "day")[0]
    if clock := re.fullmatch(
        r"(\d+)(?::(\d+))? ?([ap])?m?|noon|midnight", when if re.search(r":|[\d ][ap]m|noon$|midn", when) else ""
    ):
        hour = int(clock[1] or 12 * (when == "noon"))
        moment = today.replace(hour=hour % 12 + 12 * (clock[3] == "p") if clock[3] else hour, minute=int(clock[2] or 0))
        return (moment - timedelta(days=moment > now),) * 2
    if month := _SEASONS.get(words[-1]):
        start = datetime(now.year - (month > now.month), month, 1)
        start = start.replace(year=start.year - (words[0] == "last" and shifted("3 months", start, True) > now))
        return start, shifted("3 months", start, True) + timedelta(days=21)  # to the solstice or the equinox
    if words[-1] == "weekend":
        saturday = today - timedelta(days=(now.weekday() - 5) % 7)
        return saturday, saturday + timedelta(days=2)
    hours = {
        "overnight": (-7, 6),
        "morning": (0, 12),
        "afternoon": (12, 18),
        "evening": (17, 24),
        "tonight": (17, 24),
        "night": (-7, 6),
    }
    if words[-1] in hours:
        return today + timedelta(hours=hours[words[-1]][0]), today + timedelta(hours=hours[words[-1]][1])
    if words[-1] in ("ago", "back", "old"):
        span = " ".join(words[:-1])
        return _containing(shifted(span, now), _split_span(span)[1])
    if words[-1] in ("today", "yesterday"):
        return _containing(now - timedelta(days=(words[-1] == "yesterday") + ("before" in words)), "day")
    if words[-1] in ("week", "month", "year"):
        return _containing(shifted(words[-1], now) if words[0] == "last" else now, words[-1])
    if words[-1] in DAYS:
        back = (now.weekday() - DAYS.index(words[-1])) % 7 or (7 if words[0] == "last" else 0)
        return _containing(now - timedelta(days=back), "day")
    return _date(when, now)


def _date(when: str, now: datetime) -> tuple[datetime, datetime]:
    numbers = [int(digits) for digits in re.findall(r"\d+", when)]
    year = next((number for number in numbers if number > 1900), None)
    small = [number for number in numbers if number < 100]
    if name := re.search(rf"\b{MONTH}\b", when):
        small.insert(0, [month[:3] for month in MONTHS].index(name[0][:3]) + 1)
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
