"""Conditions on who owns a file, and on who may do what with it."""

import re

from dwim.intents.lexicon import COMMON_WORDS, FUNCTION_WORDS
from dwim.intents.slots.line import ANY, Found, Line

_HINT = re.compile(
    r"'s|own|propriet|belong|group|user|uid|gid|perm|mode|able|sticky|read-?only|read only|[0-7]{3}|exec| can "
    r"|mine|y my"
)
_OWNED = r"(?:owned by|belong(?:s|ing)? to)"
_WHO = (
    rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS - {'me'}))}|group|user|users|groups|name|id|owner|specific"
    rf"|particular|given|ownership|permissions?|read|write|execute|writable|readable|bit)(?!\S))(?P<who>{ANY})"
)
_NO_USERS = "|".join(sorted(FUNCTION_WORDS | COMMON_WORDS | {"let", "someone", "everyone", "nobody"}))
_CALLED = r"(?:(?:named|called|name|(?:with )?(?:the )?[ug]?id|is|of) )?"
_CLASSES = {
    "o": "world|others?|other users",
    "a": "every(?:one|body)|any(?:one|body)|all(?: users)?",
    "g": "(?:the |their |its )?group",
    "u": "(?:the |their |its )?(?:owner|user)|me",
}
_CLASS = "|".join(_CLASSES.values())
_ABLE = r"(?P<what>readable|write?able|executable)"


def find(line: Line) -> None:
    for found in line.scan(
        r"(?<!to )(?<!^chmod )(?<!top )(?<!first )(?<!last )(?P<x>777|666|755|775|664"
        r"|644)(?= (?:files|dirs|folders)(?!\S))"
    ):
        found.claim("mode", int(found["x"], 8))
    for found in line.scan(
        r"(?:^|(?<=the )|(?<=all )|(?<=any )|(?<=find )|(?<=list )|(?<=show )|(?<=\w )(?=\S+ owned (?:files|folders)))"
        r"(?!(?:the|all|any|not|i|world|group|who|my)\b)(?P<x>[a-z][\w-]*)[ -]owned(?! by)(?= \w)"
    ):
        found.claim("owner", found["x"])
    if _HINT.search(" ".join(line.free)):
        _bits(line)
        _owners(line)


def _bits(line: Line) -> None:
    bits = r"(?P<mode>0?[0-7]{3}|[0-7]{4})"
    noun = r"(?:permissions?(?: bits)?|perms|mode)"
    for pattern in (
        rf"{noun} (?:(?:of|is|are|set to|exactly|equal to) )*{bits}",
        rf"{bits} {noun}",
        r"(?:that'?s|(?:that|which) (?:is|are)|currently|chmod+ed)(?: (?:at|(?:set )?to))?"
        r" (?P<mode>0?[4-7][04-7][04-7])(?! [kmgb])",
        r"(?:(?<=all )|(?<=find )|(?<=are )|(?<=the )|(?<=any ))(?P<mode>0?[4-7][04-7][04-7])(?= (?:files"
        r"|folders|dir\w+)|$)",
    ):
        for found in line.scan(rf"(?:(?:with|having|have|has) (?:the )?)?{pattern}"):
            found.claim("mode", int(found["mode"], 8), "with mode number")
    if line.word(0) in ("are", "is", "any", "anything", "which"):
        for found in line.scan(r"set to (?P<mode>0?[4-7][0-7][0-7])"):
            found.claim("mode", int(found["mode"], 8), "with mode number")
    for found in line.scan(
        rf"(?:with|have|has|having) (?:the )?(?P<what>read|write|execute) permissions? (?:for"
        rf"|to) (?P<who>{_CLASS})(?! (?:and|or) )"
    ):
        who = _letter_of(found["who"])
        found.claim("permits", f"{who}+{found['what'][0].replace('e', 'x')}", "world writable")
    for found in line.scan(rf"{_ABLE} (?:by|to|for) (?:both )?(?P<who>{_CLASS}) and (?P<also>{_CLASS})"):
        letters = "".join(_letter_of(found[group]) for group in ("who", "also"))
        found.claim("permits", f"{letters}+{found['what'][0].replace('e', 'x')}", f"world {found['what']}")
    for found in line.scan(r"(?:set-?[ug]id|s[ug]id) (?:and|or) (?:set-?[ug]id|s[ug]id)"):
        found.claim("unclear", None)  # either, or both?
    for found in line.scan(r"(?<=from )0?[0-7]{3}(?= to 0?[0-7]{3})"):
        found.claim("mode", int(found.match[0], 8), "number")
    for pattern in (rf"(?P<who>{_CLASS})[- ]{_ABLE}", rf"{_ABLE} (?:by|to|for) (?P<who>{_CLASS})(?! (?:and|or) )"):
        for found in line.scan(pattern):
            who = _letter_of(found["who"])
            if found["who"] not in ("all", "me") or not found.match[0].startswith(found["who"]):
                found.claim("permits", f"{who}+{found['what'][0].replace('e', 'x')}", f"world {found['what']}")
    for found in line.scan(
        rf"(?:that )?(?P<who>{_CLASS}) can (?P<what>read|write|execute)(?: to)?|can be (?P<done>read"
        rf"|written|executed)(?: to)? by (?P<by>{_CLASS})"
    ):
        who = _letter_of(found["who"] or found["by"])
        found.claim(
            "permits",
            f"{who}+{(found['what'] or found['done'])[0].replace('e', 'x')}",
            "world writable",
        )
    for clause, words in (("u+s", "set-?uid|suid"), ("g+s", "set-?gid|sgid"), ("o+t", "sticky")):
        for found in line.scan(rf"(?:{words})(?: bits?)?(?: set)?"):
            found.claim("permits", clause, "setuid")
    for clause, words in (
        ("u-w", "read[- ]?only|(?:un|non-?)write?able"),
        ("u+w", "write?able"),
        ("u-r", "unreadable"),
        ("u-x", "non-?executable"),
        ("u+r", "(?<!human )readable"),
    ):
        for found in line.scan(rf"(?P<x>{words})(?! by)"):
            found.claim("permits", clause, found["x"], soft=True)
    for found in line.scan(r"executables?"):
        found.claim("executable", True, "executable", soft=True)


def _letter_of(who: str) -> str:
    """What everyone may do shows in the bits for others."""
    return next(letter for letter, words in _CLASSES.items() if re.fullmatch(words, who)).replace("a", "o")


def _owners(line: Line) -> None:
    for pattern in (
        rf"(?:{_OWNED}|in|of|with|whose|have|has|for) (?:the )?group(?: owner(?:ship)?)? {_CALLED}{_WHO}",
        rf"(?:{_OWNED}|in) (?:the )?{_WHO} group",
        rf"(?:(?<=files )|(?<=\x00 and ))group {_WHO}|group[- ]owned by (?P<other>{ANY})",
    ):
        for found in line.scan(pattern):
            found.claim("group", found.typed("who" if found["who"] else "other")[0].text, "in group name")
    for pattern in (
        rf"(?:{_OWNED} (?:the )?(?:user |owner )?|(?:of|for|by|from) (?:the )?user |(?:whose|with) (?:the )?"
        rf"(?:owner|user) ){_CALLED}{_WHO}(?: user)?",
        rf"(?:(?:with|has|have) )?(?:uid|user id) (?=\d){_WHO}",
        r"(?P<who>[a-z_][\w.]*(?:-data)?)-owned",
        rf"(?<!the )(?<!this )(?<!my )(?<!last )(?!(?:{_NO_USERS})')(?P<who>[a-z][\w-]*)'s"
        r"(?=(?: \w+)? (?:files|folders|directories))",
        r"(?:that )?the (?!(?:current|same|other) )(?P<who>[a-z][\w-]*) user (?:owns|has|made|created|wrote)",
        rf"(?:that|which|does|do) {_WHO} owns?",
        rf"(?:(?<=thing )|(?<=files )|(?<=folders )){_WHO} owns",
        rf"(?:whose|(?:of|for) which|where)(?: the)? (?:owner|proprietor) is (?:the )?(?:user )?{_WHO}",
        rf"(?:of|for) which (?:the )?(?:user )?{_WHO} is the (?:owner|proprietor)",
    ):
        for found in line.scan(pattern):
            _claim_owner(line, found)
    for found in line.scan(r"(?:that )?i own|(?:that|which) are mine|(?:only|just) my(?: own)?(?= files)"):
        found.claim("owner", None, "owned by user")


def _claim_owner(line: Line, found: Found) -> None:
    # "It belongs to Documents" is about a place.
    name = found.typed("who")[0].text.removesuffix("-owned").removesuffix("'s")
    may_be_a_place = "belong" in found.match[0] or found.match[0].endswith("'s")
    if not (may_be_a_place and name.lower() != "root" and line.around.place(name)):
        found.claim("owner", None if found["who"] in ("me", "myself") else name, "owned by user")
