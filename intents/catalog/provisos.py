"""Splits an order into what is watched, what is said of it, and what is to follow. No capabilities here."""

import re
from typing import NamedTuple

from dwim.intents.catalog.gauges import CONDITION
from dwim.intents.clauses import blank_quotes

CHECK = r"(?:checks?(?: on)?|monitors?|watch(?:es)?|looks? at|keeps? an eye on|pings?|polls?|tracks?|sees?)"
TELL = (
    r"(?:(?:tell|notify|notifie|alert|warn|ping|inform|remind|message|nudge)s? me|lets? me know"
    r"|(?:sends?|gives?|shows?)(?: me)? an? (?:noti\w+|alert|warning|heads[- ]up)|(?:alert|warn|notify|report)s?)"
)
_JOINT = r"(?:,? and(?: then)?|,? then|[,;]) "
_IF = r"(?:only )?(?:if|when(?:ever)?|once|as soon as|in case)"
_THAN = r"(?:(?:more|fewer|less) than|over|under|above|below|at least)"
_UP = r"(?:still )?(?:up|running|alive|reachable|online|responding|working)"
_CLAUSE_ENDS = rf"(?=$|{_JOINT}| {TELL})"
_CHECK_IT_IS_UP = rf"^(?:{CHECK}|makes? sure) (?:to see )?(?:if |whether |that )?(\S.*?) is {_UP}(?: or not)?"
_PLAINER = (
    (
        rf"{_CHECK_IT_IS_UP}(?=.*\bif )",
        r"check \1",
    ),
    (
        rf"{_CHECK_IT_IS_UP}(?:{_JOINT}{TELL})?$",
        r"if \1 is down",
    ),
    (rf"^{CHECK} (?:to see )?(?:if|whether) (.+?)(?:{_JOINT}if so,?(?= ))", r"if \1,"),
    (rf"^{CHECK} (?:to see )?(?:if|whether) (.+?)(?: if (?:so|it is))?$", r"if \1"),
    (rf"\b({TELL}) (?=(?:{_THAN}|at|past) \d)", r"\1 if it is "),
    (rf"\b({TELL}) (?:on|of|about) (?:an? |any )?(?:failure|error)s?\b", r"\1 if it fails"),
    (r"\bif not\b", "if it is down"),
    (r"\b(if|when) i(?:'m| am)? (?:run(?:ning)? )?(?:low on|out of) (\w+(?: space)?)", r"\1 \2 is low"),
    (
        rf"\b({_IF}) (?:there(?: is|'s)|i have) ({_THAN} [\d.]+ ?(?:%|[kmgt]i?b))(?: of)? ((?:free )?\w+(?: space)?) "
        r"(left|free)",
        r"\1 \3 is \2 \4",
    ),
    (rf"\b({_IF}) there are ({_THAN} \d+) (?!of\b)(.+?){_CLAUSE_ENDS}", r"\1 the number of \3 is \2"),
    (rf"\b({_IF}) (\S.*?) (?:has|holds|contains) ({_THAN} \d+) ([a-z]{{3,}}s)\b", r"\1 the number of \4 in \2 is \3"),
)
_UNNAMED = (
    r"(?i)|it|that|they|this|there|any(?:thing)?|(?:the |its )?(?:usage|output|result|number|count|command|level)"
)


class Clauses(NamedTuple):
    subject: str
    condition: re.Match[str] | None
    jobs: list[str]


def clauses_in(text: str) -> Clauses:
    """It raises ValueError, with the part that was not understood."""
    for pattern, plain in _PLAINER:
        if found := re.search(pattern, blank_quotes(text), re.IGNORECASE):
            text = text[: found.start()] + _expanded(plain, found, text) + text[found.end() :]
    split = re.search(rf"(?i)(?:^|{_JOINT}| ){_IF} ", blank_quotes(text))
    before, after = (text[: split.start()], f" {text[split.end() :]}") if split else (text, "")
    condition = CONDITION.match(after) if split else None
    if split and not condition:
        raise ValueError(
            f'I cannot watch for "{after.strip()}". Say it like "if it is above 80%", "if it fails" or "if it changes"'
        )
    first, later = _parts(before), _parts(after[condition.end() :] if condition else "")
    subject = ((condition["subject"] or condition["thing"] or "") if condition else "").strip()
    is_named = not re.fullmatch(_UNNAMED, subject)
    checked = first and re.fullmatch(rf"(?i){CHECK} (.+)|(?:an? )?(.+) check", first[0])
    if checked and not re.fullmatch(rf"(?i){TELL}", first[0]):
        watched = checked[1] or checked[2]
        own = {*re.findall(r"\w+", subject.lower())} - {"the", "my", "free", "space", "usage"}
        if is_named and own and own.isdisjoint(re.findall(r"\w+", watched.lower())):
            raise ValueError(f'"{watched}" and "{subject}" are two things to watch. Make a daemon for each')
        return Clauses(subject if is_named else watched, condition, [*first[1:], *later])
    if is_named or not condition:
        return Clauses(subject, condition, [*first, *later])
    if not first or re.fullmatch(rf"(?i){TELL}", first[0]):
        raise ValueError("Say what it is to watch, as in: tell me if disk usage is above 80%")
    return Clauses(first[0], condition, [*first[1:], *later])


def _expanded(template: str, found: re.Match[str], text: str) -> str:
    """With the groups as they were typed, quotes and all."""
    return re.sub(r"\\(\d)", lambda group: text[slice(*found.span(int(group[1])))], template)


def _parts(text: str) -> list[str]:
    """A job is split only before what is for the daemon itself, since "logs and caches" is one."""
    marks = re.finditer(
        rf"(?i)(?:^ ?|{_JOINT})(?=(?:{TELL}|suggests?|proposes?|offers?|runs?)\b)|,? (?:and )?then |^,? (?:and )?",
        blank_quotes(text),
    )
    edges = [0, *(edge for mark in marks for edge in mark.span()), len(text)]
    return [part for start, end in zip(edges[::2], edges[1::2], strict=True) if (part := text[start:end].strip(" ,"))]
