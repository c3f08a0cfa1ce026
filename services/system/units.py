"""Sizes, counts and times as people read them. Sizes are powers of 1024, as in `ls -h` and `du -h`."""

from datetime import datetime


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
        return f"{days}d {hours % 24}h"
    return f"{hours}h {minutes % 60}m" if hours else f"{minutes}m {int(seconds % 60)}s"


def age(when: float, now: datetime) -> str:
    seconds = now.timestamp() - when
    if seconds < -86400:
        return "in the future"
    spans = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))
    return next((f"{counted(int(seconds // n), unit)} ago" for unit, n in spans if seconds >= n), "just now")


def number(value: float) -> str:
    """Without the noise of binary fractions."""
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if 1e11 < abs(value) < 1e15 else f"{value:,.12g}"
