"""What people have watched, and what they say of it, as an observation and a rule. No capabilities here."""

import re
from typing import NamedTuple

_ABOVE = r"above|over|(?:more|greater|higher|bigger|larger|fuller) than|exceeds?|past|passes|beyond|crosses|>"
_AT_LEAST, _BELOW = r"at least|reach(?:es)?|hits?|>=|to|at", r"below|under|(?:less|lower|fewer|smaller) than|<"
CONDITION = re.compile(
    r"(?: ?(?P<any>there(?: are| is|'s) any(?:thing)?|it finds (?:any|some)(?:thing)?|any (?:are found|exist|turn up))"
    r"|(?P<subject>.*?)(?:'s| is| are| has| have| gets?| go(?:es)?| rises| climbs| grows| (?P<falls>drops|falls"
    r"|dips|sinks)| runs)?(?: ever)?"
    rf"(?: (?:(?P<above>{_ABOVE})|(?P<least>{_AT_LEAST})|(?P<below>{_BELOW})) ?| (?=\d+ ?%))"
    r"(?P<amount>\d+(?:\.\d+)?) ?(?P<unit>%|per ?cent|[kmgt]i?b?\b|gigs?\b)?(?: (?P<of>full|used|busy|free|left))?"
    r"|(?P<thing>.*?)(?:'s| is| are| has| gets?| go(?:es)?| runs)? ?\b(?:(?P<down>down|unreachable|offline|dead|dies"
    r"|crashes|(?:not |isn'?t |doesn'?t |stops )(?:up|running|reachable|respond(?:ing)?|answer(?:ing)?)|stops|stopped"
    r"|exits|isn'?t$|not$|fail(?:s|ed|ing)?|breaks|errors)"
    r"|(?P<full>(?:nearly |almost |getting |too )?full|fills up|(?:running )?low)"
    r"|(?P<changed>chang(?:es|ed)|different)))(?![\w%])",
    re.IGNORECASE,
)
_OWN = r"(?:the |my |any |an? )?(?:amount of |system )?(?P<spare>free |available |remaining )?"
_LEVEL = r"(?: usage| use| utili[sz]ation| level| consumption| load| average)?"
_DISK = (
    rf"{_OWN}(?:(?:(?:hard )?(?:disk|disc|drive)|storage|file ?system|partition)s?(?P<space> space)?|(?P<bare>space))"
    rf"{_LEVEL}(?: (?:on|of|at) (?P<mount>/\S*))?|how full (?:the|my) disks? (?:is|are)"
)
_NEARLY_FULL, _NEARLY_EMPTY, _A_HIGH_LOAD = 90, 15, 32


class Gauge(NamedTuple):
    name: str
    observe: str
    when: str
    say: str


def gauge_for(subject: str, said: re.Match[str] | None) -> Gauge | None:
    """None, if dwim has no gauge for it, or if the condition does not suit it. A figure in doubt is a ValueError."""
    full = "{name} is {share} full, with {free} left"
    if found := re.fullmatch(_DISK, subject, re.IGNORECASE):
        only = f'name == "{found["mount"]}" and ' * bool(found["mount"])
        when = _fullness(said, bool(found["spare"]), bool(found["space"] or found["bare"]))
        return Gauge("disk-usage", "/disks", only + when, full) if when else None
    if found := re.fullmatch(rf"{_OWN}(?:memory|mem|ram|(?P<swap>swap)(?: space)?){_LEVEL}", subject, re.IGNORECASE):
        name, when = "swap" if found["swap"] else "memory", _fullness(said, bool(found["spare"]), False)
        return Gauge(name, "/ram", f'name == "{name}" and {when}', full) if when else None
    is_low, is_a_share = not said or said["full"], said and said["amount"] and not _is_a_size(said)
    is_the_cpu = re.fullmatch(rf"{_OWN}(?:cpu|processor)s?{_LEVEL}(?: average)?", subject, re.IGNORECASE)
    if is_the_cpu and said and is_a_share and not said["unit"]:
        is_called_load, is_small = "load" in subject.lower(), float(said["amount"]) <= _A_HIGH_LOAD
        if is_called_load != is_small:
            raise ValueError(f'Say {said["amount"]}% for how busy it is, or "the load average" for the load')
        is_the_cpu, subject = (None, "load") if is_called_load else (is_the_cpu, subject)
    if is_the_cpu and (not said or is_a_share):
        when = comparison("average", said) if said else f"average > {_NEARLY_FULL}%"
        return Gauge("cpu", "/cpu", when, "The processors are {average} busy")
    if re.fullmatch(rf"{_OWN}load{_LEVEL}", subject, re.IGNORECASE) and (not said or is_a_share):
        when = comparison("share" if said["unit"] else "load", said) if said else "share >= 100%"
        return Gauge("load", "/load", f'name == "5 minutes" and {when}', "The load is {load}")
    if re.fullmatch(rf"{_OWN}battery{_LEVEL}", subject, re.IGNORECASE) and (is_low or is_a_share):
        is_full = said and said["full"] and "low" not in said["full"].lower()
        level = "share >= 100%" if is_full else f"share < {_NEARLY_EMPTY}%"
        return Gauge(
            "battery",
            "/battery",
            comparison("share", said, float(said["amount"]) <= 50) if said and is_a_share else level,
            "The battery is at {share}",
        )
    address = re.sub(r"(?i)^(?:the |my )?(?:(?:web ?)?site |server |host )?(?:at )?", "", subject)
    host = re.fullmatch(
        r"(https?://\S+|[\w-]+(?:\.[\w-]+)+(?::\d+)?|localhost(?::\d+)?)", re.sub(r"^port ", "localhost:", address)
    )
    if host and (not said or said["down"]):
        name = re.sub(r"^\w+://|/.*", "", host[1])
        title, down = f"{name.removeprefix('www.')} up", f"{name} is down"
        if "://" in host[1]:
            return Gauge(title, f"/headers {host[1]}", 'failed or name == "status" and value >= 400', down)
        return Gauge(title, f"/reachable {host[1]}", 'failed or state == "refused" or not up', "{output}")
    return None


def comparison(fact: str, said: re.Match[str], sinks: bool = False) -> str:
    """What `sinks` reaches a figure from above."""
    unit = (said["unit"] or "").lower()
    shown = f" {unit[0].upper()}B" if _is_a_size(said) else "%" * bool(unit or fact in ("share", "average"))
    if shown == "%" and float(said["amount"]) > 100:
        raise ValueError(f"A share is never {said['amount']}%")
    return f"{fact} {_test(said, sinks)} {said['amount']}{shown}"


def _test(said: re.Match[str], sinks: bool) -> str:
    is_sinking = said["falls"] or (sinks and (said["least"] or "").lower() not in ("at least", ">="))
    return "<" if said["below"] else ">" if said["above"] else "<=" if is_sinking else ">="


def _is_a_size(said: re.Match[str]) -> bool:
    return (said["unit"] or "%")[0].lower() in "kmgt"


def _fullness(said: re.Match[str] | None, is_spare: bool, may_be_spare: bool) -> str:
    """ "Space below 10%" is what is left, and "space above 80%" is what is used."""
    if not said or said["full"]:
        return f"share > {_NEARLY_FULL}%"
    if not said["amount"]:
        return ""
    of = (said["of"] or "").lower()
    is_spare = of in ("free", "left") if of else is_spare or (may_be_spare and bool(said["below"] or said["falls"]))
    if _is_a_size(said):
        return comparison("free" if is_spare or (said["below"] and not of) else "used", said, is_spare)
    if is_spare:
        if not said["unit"]:
            raise ValueError(f"Say whether that is {said['amount']}% or {said['amount']} GB")
        return f"share {_test(said, True).translate(str.maketrans('<>', '><'))} {100 - float(said['amount']):g}%"
    return comparison("share", said)
