"""Finds a schedule in English: "every 5 minutes", "weekdays at 9 and 17". No capabilities here.

A schedule is put together from pieces, in any order. Pieces that no one schedule can hold are refused.
"""

import re
from typing import NamedTuple

from dwim.intents.clauses import blank_quotes
from dwim.intents.lexicon import NUMBERS
from dwim.intents.patterns import lazily
from dwim.intents.slots.line import DAYS
from dwim.intents.slots.sizes import amount_of
from dwim.services.system import units

_UNIT = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|(?<=\d)[smhd])"
_NUMBER = rf"(?:{'|'.join(sorted(NUMBERS, key=len, reverse=True))})\b"
_AMOUNT = rf"\d{{1,6}}(?:\.\d+)?|half(?: an?)?|quarter(?: of an)?|other|couple(?: of)?|few|{_NUMBER}"
_AND = r"(?:,? and|,| ?&)"
_DAY = rf"(?:{'|'.join(DAYS)}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)s?\b"
_THROUGH = r"(?: (?:to|through|thru|till|until) | ?- ?)"
_SOME_DAYS = rf"(?:{_DAY}(?:{_THROUGH}{_DAY})?|week ?(?:day|night)s?|(?:work(?:ing)?|business) ?days?|weekends?)"
_DAYS = rf"{_SOME_DAYS}(?:(?:{_AND}| or) (?:on )?{_SOME_DAYS})*"
_PART = r"(?:morning|afternoon|evening|night)"
_HOURS = {"morning": 8, "afternoon": 14, "evening": 19, "night": 3}
_NIGHT_OF_A_DAY, _UNSAID_HOUR, _DAWN = 22, 9, 6
_CLOCK = (
    rf"(?:(?:(?:half|(?:a )?quarter|\d\d?|{_NUMBER}) past |(?:a )?quarter to )?"
    rf"(?:(?:\d\d?(?:[:.]\d\d)?(?!\d)|{_NUMBER}(?: (?:fifteen|thirty|forty[- ]five))?)"
    r"(?: ?(?:[ap]\.?m\b\.?|o'?clock))?|(?:12 )?(?:noon|midday|midnight))(?! ?%)"
    rf"(?: in the {_PART}| at night)?)"
)
_NTH = r"(?:first|second|third|fourth|last|\d\d?(?:st|nd|rd|th))"
_ADVERB = r"(?:hourly|daily|nightly|weekly|monthly)"
_EVERY = r"(?:every|each|once (?:an?|per|every|each))"
_PIECES = {
    "uneven": rf"(?:every|each) (?:(?:other|second|third|\d+|{_NUMBER}) (?:{_SOME_DAYS}|{_PART}|month|year)s?|year"
    r"|fortnight)|yearly|annually|fortnightly|biweekly",
    "month": rf"(?:(?:on |every )?(?:the )?{_NTH}(?: day| {_DAY})? of (?:every|each|the)|{_EVERY}) month"
    rf"(?: on the {_NTH}(?: day| {_DAY})?)?|monthly(?: on the {_NTH})?",
    "daily": rf"{_EVERY} (?:single )?(?:day|week|{_PART}(?: and (?:every )?{_PART})*)|everyday|daily|nightly|weekly"
    r"|twice (?:a day|per day|daily)",
    "interval": rf"{_EVERY} (?:(?:{_AMOUNT})[ -]?)?{_UNIT}|hourly|twice an hour"
    rf"|(?:\d+|{_NUMBER}) times (?:an?|per) (?:day|hour)",
    "except": rf"(?:except(?: for)?|but(?: not)?|apart from|other than|excluding|not)(?: on| at)?(?: the)? {_DAYS}",
    "days": rf"(?:(?:but )?only )?(?:(?:every|each|on|from|at|during)(?: the)? )?{_DAYS}(?: {_PART}s?)?(?: only)?",
    "window": rf"(?:(?:but )?only )?(?:between {_CLOCK} and |from {_CLOCK}{_THROUGH}){_CLOCK}",
    "clocks": rf"(?:at|around|at about|@) {_CLOCK}(?:{_AND} (?:(?:again )?at )?{_CLOCK})*(?: sharp)?"
    rf"|(?=\d\d?(?::\d\d| ?[ap]m)){_CLOCK}",
    "part": rf"in the {_PART}s?|at night",
    "sharp": r"on the hour",
}
_PIECE = lazily(
    "(?:" + "|".join(f"(?P<{kind}>{form})" for kind, form in _PIECES.items()) + r")(?![\w/'-]|\.\w)", re.IGNORECASE
)
_REPEATS = lazily(r"(?i)\b(?:every\w*|each|once|twice|times|\w+(?<!on)ly|\w+(?:day|end|night|ing)s)\b")
_ENDS = lazily(r"(?i)$|[,.:;!]| (?:and|then|if|to|for|please|when(?:ever)?|that|whether|run|check|in)\b")
_DESCRIBES = lazily(r"(?i)(?:\w{3}ed|\bruns|\b(?:that|which) \w+|\b(?:for|from|of|in|on|the|my|all|an?)) $")
_SET_UP = lazily(rf"(?i)(?:set ?up|schedule|create|make|add|start|do|run) an? (?P<days>{_ADVERB}) (?P<job>.+)")
_OF_TIME = lazily(
    rf"(?i)(?:^| )(?:(?:at|around|by) {_CLOCK}(?= |$)|(?:every|each) (?:other |second |\d+ )?(?:{_UNIT}|{_DAY}|{_PART}"
    rf"|month|year|fortnight)s?\b|(?:except|but not)(?: on)? (?:{_DAYS}|holidays)|on {_DAYS}|until|unless|till|while"
    rf"|starting|tomorrow|tonight|during|for the next|(?:utc|gmt|[ecmp][sd]t|ces?t)\b"
    rf"|(?:\d+|{_NUMBER}) times\b)(?!\w).*"
)
_Time = tuple[int, int]


class Timing(NamedTuple):
    schedule: str
    """As in a daemon's file."""
    rest: str
    leads: bool
    """Whether the sentence starts with it."""


def timing_in(text: str, repeats: bool = False) -> Timing | None:
    """It raises ValueError for a time that there is none of, and for pieces that do not go together."""
    if set_up := _SET_UP.fullmatch(text):
        text = f"{set_up['days']}, {set_up['job']}"
    blanked, runs = blank_quotes(text), list[list[re.Match[str]]]()
    for piece in _PIECE.finditer(blanked):
        if runs and blanked[runs[-1][-1].end() : piece.start()] in (" ", ", "):
            runs[-1].append(piece)
        elif blanked[piece.start() - 1 : piece.start()] in ("", " "):
            runs.append([piece])
    runs = [run for run in runs if _is_a_schedule(run, blanked)]
    if not any(repeats or _is_repeated(piece) for run in runs for piece in run):
        return None
    said: dict[str, str] = {}
    for piece in (piece for run in runs for piece in run):
        if (kind := piece.lastgroup or "") in said:
            raise ValueError(f'"{said[kind]}" and "{piece[0]}" are two schedules. Make a daemon for each')
        said[kind] = piece[0].lower()
    for run in reversed(runs):
        text = text[: run[0].start()].rstrip(" ,") + text[run[-1].end() :]
    return Timing(_schedule(said), re.sub(r"^(?:and|then) ", "", text.strip(" ,.:")), not runs[0][0].start())


def stray_time(job: str) -> str:
    """Words of time that the schedule has not taken, and that must not pass for a part of the job."""
    found = _OF_TIME.search(blank_quotes(job))
    return job[found.start() :].strip() if found else ""


def _is_repeated(piece: re.Match[str]) -> bool:
    """ "On Sunday at 9" may well be meant once."""
    are_several = piece.lastgroup in ("days", "clocks") and re.search(rf"(?i){_DAY}{_THROUGH}{_DAY}| and ", piece[0])
    return bool(piece.lastgroup == "month" or are_several or _REPEATS.search(piece[0]))


def _is_a_schedule(run: list[re.Match[str]], text: str) -> bool:
    """Not in "the logs modified every day", nor in "the photos from sunday"."""
    before, first = text[: run[0].start()], run[0][0].lower()
    if not before:
        return True
    is_marked = not first.startswith(("from", "not", "in the")) and (
        run[0].lastgroup not in ("days", "clocks") or first.startswith(("every", "each", "on", "at", "only", "but"))
    )
    is_set_off = before.endswith((", ", "_ "))
    is_plain = first.startswith(("every", "each")) and re.search(r"(?i)\b(?:if|when|whether) ", before)
    describes = _DESCRIBES.search(before) and not is_plain
    return bool((is_set_off or (is_marked and not describes)) and _ENDS.match(text, run[-1].end()))


def _schedule(said: dict[str, str]) -> str:
    def refuse(*kinds: str) -> None:
        if len(both := [said[kind] for kind in kinds if kind in said]) > 1:
            raise ValueError(f'No schedule is both "{both[0]}" and "{both[1]}". Name the days and the times of day')

    if "uneven" in said:
        raise ValueError(f'There is no schedule for "{said["uneven"]}". Name the days, or say: every 14 days')
    for other in ("days", "except", "interval", "daily"):
        refuse("month", other)
    if "interval" in said:
        refuse("interval", "clocks")
        refuse("interval", "part")
        return _interval(said)
    if extra := said.get("window") or said.get("sharp"):
        raise ValueError(f'Say how often "{extra}", as in: every 30 minutes between 9 and 5')
    daily, words = said.get("daily", ""), " ".join(said.values())
    days = _weekdays(said) or ({1} if "week" in daily else set())
    parts = re.findall(_PART, " ".join(text for kind, text in said.items() if kind != "clocks"))
    times = _times(said.get("clocks", ""), parts, is_of_a_day=bool(days) or "month" in said)
    if "twice" in daily and len(times) != 2:
        if len(times) > 2:
            refuse("daily", "clocks")
        times.append(((times[0][0] + 12) % 24, times[0][1]))
    if len({minute for _, minute in times}) > 1:
        raise ValueError(f'The times in "{said["clocks"]}" need the same minutes. Make a daemon for each')
    hours = sorted({hour for hour, _ in times})
    if re.search(r"(?<!mid)night", words) and days and hours[0] < _DAWN:  # Sunday night at 2 is on Monday
        if hours[-1] >= _DAWN:
            raise ValueError(f'"{words}" falls on two days. Make a daemon for each')
        days = {day % 7 + 1 for day in days}
    date, weekday = _of_the_month(said["month"]) if "month" in said else ("*", _field(days))
    return f"{times[0][1]} {','.join(map(str, hours))} {date} * {weekday}"


def _interval(said: dict[str, str]) -> str:
    from dwim.services.daemons.schedule import SHORTEST_SECONDS

    if (seconds := _seconds(said["interval"])) < SHORTEST_SECONDS:
        raise ValueError(f"A daemon runs at most every {SHORTEST_SECONDS} seconds")
    unit, length = next(
        each for each in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)) if not seconds % each[1]
    )
    count, others = seconds // length, " ".join(text for kind, text in said.items() if kind != "interval")
    if not others:
        return f"every {unit}" if count == 1 else f"every {count} {unit}s"
    fits = (unit == "minute" and not 60 % count) or (unit == "hour" and ("window" in said or not 24 % count))
    if not fits or re.search(rf"{_PART}|weekly|twice|week$", others) or ("sharp" in said and unit != "hour"):
        advice = "Name the days, or give an interval that divides an hour or a day, with hours as in: between 9 and 5"
        raise ValueError(f'No schedule is both "{said["interval"]}" and "{others}". {advice}')
    step = f"/{count}" * (count > 1)
    hours = _window(said["window"], count * (unit == "hour")) if "window" in said else "*" + step * (unit == "hour")
    return f"{'0' if unit == 'hour' else f'*{step}'} {hours} * * {_field(_weekdays(said))}"


def _seconds(said: str) -> int:
    if often := re.fullmatch(r"(?:twice|(\w+) times) \w+ (day|hour)", said):
        return round(units.seconds_in(f"1 {often[2]}") / max(1, amount_of(often[1] or "2")))
    found = re.fullmatch(rf"{_EVERY} (?:(?P<amount>{_AMOUNT})[ -]?)?(?P<unit>{_UNIT})", said)
    amount, unit = (found["amount"] or "1", found["unit"]) if found else ("1", "hour")
    vague = {"other": 2, "couple": 2, "few": 3, "quarter": 0.25}.get(amount.split()[0])
    return round((vague or amount_of(amount)) * units.seconds_in(f"1 {unit}"))


def _window(said: str, step: int) -> str:
    """With a step in hours, the last hour counts. With none, the minutes run up to it."""
    ends = re.fullmatch(rf".*?(?:between|from) ({_CLOCK})(?: and |{_THROUGH})({_CLOCK})", said)
    assert ends
    (start, early), (end, late) = _ascending([ends[1], ends[2]], "")
    if early or late or start == end:
        raise ValueError(f'"{said}" needs two whole hours, as in: between 9 and 5')
    hours = [hour % 24 for hour in range(start, end + 24 * (end < start) + bool(step), step or 1)]
    return f"{hours[0]}-{hours[-1]}" if step < 2 and hours == sorted(hours) and hours[1:] else ",".join(map(str, hours))


def _weekdays(said: dict[str, str]) -> set[int]:
    """Monday is 1. Empty for every day."""

    def among(text: str) -> set[int]:
        days = {6, 7} if "weekend" in text else set()
        days |= {1, 2, 3, 4, 5} if re.search("week ?(?:day|night)|work|business", text) else set()
        for first, last in re.findall(rf"\b({_DAY})(?:{_THROUGH}({_DAY}))?", text):
            start, end = map(_day_number, (first, last or first))
            days |= {(start + step - 1) % 7 + 1 for step in range((end - start) % 7 + 1)}
        return days

    days = among(said.get("days", ""))
    if "except" in said and not (days := (days or {*range(1, 8)}) - among(said["except"])):
        raise ValueError(f'"{said["except"]}" leaves no day')
    return days


def _day_number(name: str) -> int:
    return [day[:3] for day in DAYS].index(name[:3]) + 1


def _field(days: set[int]) -> str:
    if len(days) > 2 and max(days) - min(days) == len(days) - 1:
        return f"{min(days)}-{max(days)}"
    return ",".join(map(str, sorted(days))) or "*"


def _of_the_month(said: str) -> tuple[str, str]:
    """Cron's day and weekday."""
    nth = next(iter(re.findall(_NTH, said)), "first")
    number = {"first": "1", "second": "2", "third": "3", "fourth": "4", "last": "L"}.get(nth, nth[:-2])
    if day := re.search(rf"\b{_DAY}", said):
        return "*", f"{_day_number(day[0])}{'L' if number == 'L' else f'#{number}'}"
    return number, "*"


def _times(clocks: str, parts: list[str], is_of_a_day: bool) -> list[_Time]:
    if not clocks:
        hours = _HOURS | ({"night": _NIGHT_OF_A_DAY} if is_of_a_day or parts[1:] else {})
        return [(hours[part], 0) for part in parts] or [(_UNSAID_HOUR, 0)]
    said = re.findall(rf"\b{_CLOCK}", clocks)
    if len(parts) < 2:
        return _ascending(said, "".join(parts))
    if len(parts) != len(said):
        raise ValueError(f'"{clocks}" needs a time for each of {" and ".join(parts)}')
    return [_time(clock, part) for clock, part in zip(said, parts, strict=True)]


def _ascending(clocks: list[str], part: str) -> list[_Time]:
    """In "9 and 5", the 5 is in the afternoon."""
    times: list[_Time] = []
    for clock in clocks:
        hour, minute = _time(clock, part)
        is_bare = not (part or re.search(r"[ap]\.?m\b|night|morning|^0", clock))
        times.append((hour + 12 * bool(is_bare and times and hour <= times[-1][0] < hour + 12 < 24), minute))
    return times


def _time(clock: str, part: str) -> _Time:
    said = re.sub(r"(?:12 )?midnight", "12am", re.sub(r"(?:12 )?\b(?:noon|midday)", "12pm", clock))
    said = re.sub(r" (fifteen|thirty|forty.five)", lambda it: f":{NUMBERS.get(it[1], 45)}", said)
    said = re.sub(rf"\b{_NUMBER}", lambda it: str(NUMBERS[it[0]]), said)
    said = said.replace("half", "30").replace("quarter", "15").removeprefix("a ")
    found = re.match(r"(?:(\d+) (past|to) )?(\d+)(?:[:.](\d+))? ?([ap](?=\.?m))?", said)
    assert found
    hour, minute, half = int(found[3]), int(found[4] or 0), found[5]
    if hour > (12 if half else 23) or max(minute, int(found[1] or 0)) > 59:
        raise ValueError(f"{clock} is no time of day. Say it like 9:30 or 6pm")
    part = next(iter(re.findall(_PART, said)), part)
    is_late = part in ("afternoon", "evening") or (part == "night" and _DAWN <= hour < 12)
    if half or (hour <= 12 and part and part != "morning"):
        hour = hour % 12 + 12 * (half == "p" if half else is_late)
    return divmod((hour * 60 + minute + int(found[1] or 0) * (-1 if found[2] == "to" else 1)) % 1440, 60)
