"""Permission bits as chmod spells them, and the names of owners."""

import grp
import pwd
import re
import stat
from functools import cache

from dwim.services.failure import Failed

_CLAUSE = re.compile(r"([ugoa]*)([-+=])([rwxXst]*)")
_WHO = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": 0o7777}
_WHAT = {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000, "t": 0o1000}


def clause_bits(clause: str) -> tuple[str, int, int]:
    """Its sign, the bits that it names, and all the bits of those whom it names."""
    if not (match := _CLAUSE.fullmatch(clause)):
        raise Failed("bad_argument", f"{clause} is not a mode. Write it like 644 or g+w.")
    who = sum({_WHO[letter] for letter in ("a" if "a" in match[1] else match[1] or "a")})
    return match[2], who & sum({_WHAT[letter] for letter in match[3].lower()}), who


def changed_mode(mode: int, change: str) -> int:
    bits = stat.S_IMODE(mode)
    if re.fullmatch(r"0?[0-7]{1,4}", change):
        return int(change, 8)
    for clause in change.split(","):
        runs = stat.S_ISDIR(mode) or bits & 0o111
        sign, named, who = clause_bits(clause if runs else clause.replace("X", ""))
        if clause in ("+x", "+w"):  # with no one named: whoever may read it may run it, and its owner may write it
            named &= (bits & 0o444) >> 2 | 0o200
        bits = bits | named if sign == "+" else bits & ~named if sign == "-" else bits & ~who | named
    return bits


@cache
def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


@cache
def group_name(gid: int) -> str:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)
