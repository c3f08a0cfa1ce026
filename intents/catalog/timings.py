"""Finds a schedule in English: "every 5 minutes", "weekdays at 9", "when notes.md changes". No capabilities here."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dwim.intents.clauses import blank_quotes
from dwim.intents.lexicon import NUMBERS
from dwim.intents.slots.periods import DAYS
from dwim.intents.slots.sizes import amount_of
from dwim.services.system import units

_UNIT = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|(?<=\d)[smhd])"
_DAY = rf"(?:{'|'.join(DAYS)}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)s?"
_HOURS = {"morning": 8, "afternoon": 14, "evening": 19, "night": 3, "nightly": 3, "noon": 12, "midnight": 0}
_PART = r"(?:morning|afternoon|evening|night)"
_CLOCK = r"(?:\d\d?(?:[:.]\d\d)? ?(?:[ap]\.?m\b\.?|o'?clock)?|noon|midnight)(?: in the \w+| at night)?"
_ADVERB = r"(?:hourly|daily|nightly|weekly|monthly)"
_DAYS = (
    rf"(?:(?:every|each|on) (?:{_DAY}(?:(?:,|,? and) {_DAY})*|week ?days?|work(?:ing )?days?|weekends?)(?: {_PART}s?)?"
    rf"|(?:on the (?:first|\d\d?(?:st|nd|rd|th))(?: day)? of )?(?:every|each) month|(?:every|each) (?:single )?"
    rf"(?:day|week|{_PART})|everyday|once (?:a|per|every) (?:day|night|week|month)|twice (?:a day|daily)|{_ADVERB})"
    rf"(?: on {_DAY})?"
)
_AMOUNT = rf"\d{{1,6}}(?:\.\d+)?|half(?: an?)?|other|couple(?: of)?|few|{'|'.join(NUMBERS)}"
_PLACE = r"(?:the |my )?(?P<place>\S+)(?: folder| directory| file)?"
_WHENEVER = r"(?:when(?:ever)?|(?:every|each|any) time)"
_CHANGES = r"(?:changes?|(?:is|are|gets?) (?:changed|modified|saved|added|created|updated)|lands?|appears?|arrives?)"
_ENDS = r"(?=$|[,.:;!]| (?:and|then|if|to|for|please|when(?:ever)?|that)\b)"
_FORMS = (
    ("days", rf"(?:at (?P<early>{_CLOCK}),? )?(?P<days>{_DAYS})(?:,? (?:at|around) (?P<clock>{_CLOCK}))?"),
    ("every", rf"(?:every|each|once (?:an?|per|every)) (?:(?P<amount>{_AMOUNT})[ -]?)?(?P<unit>{_UNIT})"),
    (
        "watch",
        rf"{_WHENEVER} (?:an? |any )?(?:new )?(?:files?|something|anything) (?:{_CHANGES} )?(?:in|under|to) {_PLACE}"
        rf"(?: {_CHANGES})?",
    ),
    ("watch", rf"{_WHENEVER} {_PLACE} {_CHANGES}"),
    ("watch", rf"(?:watch|monitor) {_PLACE} for (?:changes|new files)"),
)
_DESCRIBES = re.compile(r"(?i)(?:\w{3}ed|\bruns|\b(?:that|which) \w+|\b(?:for|from|of|in|on|the|my|all|an?)) $")
_SET_UP = re.compile(rf"(?i)(?:set ?up|schedule|create|make|add|start|do|run) an? (?P<days>{_ADVERB}) (?P<job>.+)")


class Timing(NamedTuple):
    schedule: Any
    """As in a daemon's file."""
    rest: str


def timing_in(text: str, place_of: Callable[[str], str | None]) -> Timing | None:
    """It raises ValueError for a time that there is none of."""
    if set_up := _SET_UP.fullmatch(text):
        job, at = re.fullmatch(rf"(?i)(.+?)((?: at {_CLOCK})?)", set_up["job"]).groups()  # type: ignore[union-attr]
        text = f"{set_up['days']}{at}, {job}"
    blanked = blank_quotes(text)
    for kind, form in _FORMS:
        for match in re.finditer(rf"(?i)^{form}\b[,:]?", blanked), re.finditer(rf"(?i)(?<= ){form}{_ENDS}", blanked):
            for found in match:
                said = {name: text[slice(*found.span(name))] for name, part in found.groupdict().items() if part}
                before, after = text[: found.start()], text[found.end() :]
                if not _DESCRIBES.search(before) and (schedule := _schedule(kind, said, place_of)):
                    return Timing(schedule, re.sub(r"^(?:and|then) ", "", f"{before.rstrip(' ,')}{after}".strip(" ,.")))
    return None


def _schedule(kind: str, said: dict[str, str], place_of: Callable[[str], str | None]) -> Any:
    if kind == "watch":
        return (place := place_of(said["place"].strip("\"'`"))) and {"watch": place}
    if kind == "days":
        return _cron(said["days"].lower(), said.get("clock", said.get("early", "")).lower())
    amount = said.get("amount", "1").lower()
    times = 2 if amount.startswith(("other", "couple")) else 3 if amount == "few" else amount_of(amount)
    seconds = round(times * units.seconds_in(f"1 {said['unit']}"))
    unit, length = next(
        each for each in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)) if not seconds % each[1]
    )
    return f"every {unit}" if seconds == length else f"every {seconds // length} {unit}s"


def _cron(days: str, clock: str) -> str:
    if days == "hourly":
        return "every hour"
    hour, minute = _time_of_day(clock, days)
    weekdays = [str([day[:3] for day in DAYS].index(name[:3]) + 1) for name in re.findall(rf"\b{_DAY}\b", days)]
    if "month" in days:
        return f"{minute} {hour} {next(iter(re.findall(r'[0-9]+', days)), '1')} * *"
    weekday = ",".join(weekdays) or (
        "6,7" if "weekend" in days else "1-5" if re.search("week ?day|work", days) else "1" if "week" in days else "*"
    )
    return f"{minute} {f'{hour % 12},{hour % 12 + 12}' if 'twice' in days else hour} * * {weekday}"


def _time_of_day(clock: str, days: str) -> tuple[int, int]:
    part = next((word for word in re.findall(r"[a-z]+", f"{clock} {days}") if word.rstrip("s") in _HOURS), "").rstrip(
        "s"
    )
    if not (digits := re.match(r"(\d+)(?:[:.](\d+))? ?([ap](?=\.?m))?", clock)):
        return _HOURS.get(part, 9), 0
    hour, minute, half = int(digits[1]), int(digits[2] or 0), digits[3]
    if hour > (12 if half else 23) or minute > 59:
        raise ValueError(f"{clock} is no time of day")
    is_late = part in ("afternoon", "evening") or (part.startswith("night") and 6 <= hour < 12)
    if half or (hour <= 12 and part and part != "morning"):
        hour = hour % 12 + 12 * (half == "p" if half else is_late)
    return hour, minute
