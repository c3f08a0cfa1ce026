"""Sizes, counts and times as people read them. Sizes are powers of 1024, as in `ls -h` and `du -h`."""

import re
from datetime import datetime

_SECONDS_IN = {
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86400),
}


def size(count: float) -> str:
    for unit in ("B", "KB", "MB", "GB", "TB"):
        if count < 999.5 or unit == "TB":
            digits = f"{count:.1f}".removesuffix(".0") if count < 9.95 else f"{count:.0f}"
            return f"{digits} {unit}"
        count /= 1024
    raise AssertionError


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s" if seconds < 10 else f"{seconds:.0f}s"
    minutes, hours, days = int(seconds // 60), int(seconds // 3600), int(seconds // 86400)
    if days:
        return f"{days}d {hours % 24}h".removesuffix(" 0h")
    if hours:
        return f"{hours}h {minutes % 60}m".removesuffix(" 0m")
    return f"{minutes}m {int(seconds % 60)}s".removesuffix(" 0s")


def seconds_in(text: str) -> float:
    """From `90`, `30s`, `5 min` or `1h30m`. It raises ValueError."""
    part, said = r"(\d{1,9}(?:\.\d+)?)(?![\d.]) ?([a-z]*) ?", " ".join(text.lower().split())
    parts = re.findall(part, said) if re.fullmatch(f"(?:{part})+", said) else []
    if not parts or any(unit not in _SECONDS_IN or (parts[1:] and not unit) for _, unit in parts):
        raise ValueError(f"write a time like 30s, 5m or 2h, not `{text}`")
    return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in parts)


def age(when: float, now: datetime) -> str:
    seconds = now.timestamp() - when
    if seconds < -86400:
        return "in the future"
    spans = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))
    return next((f"{counted(int(seconds // n), unit)} ago" for unit, n in spans if seconds >= n), "just now")


def until(when: float, now: float) -> str:
    spans = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
    return next((f"in {round((when - now) / n)}{unit}" for unit, n in spans if when - now >= n), "now")


def since(when: float, now: datetime) -> str:
    moment = datetime.fromtimestamp(when)
    day = {0: "", 1: "yesterday "}.get((now.date() - moment.date()).days, f"{moment:%-d %b} ")
    return f"since {day}{moment:%H:%M}"


def number(value: float) -> str:
    """Without the noise of binary fractions."""
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if 1e11 < abs(value) < 1e15 else f"{value:,.12g}"
