"""Permissions as people say them, as chmod takes them: "writable by the group" is g+w."""

import re

from dwim.intents.slots.line import Line

_WHO = {
    "u": r"owner|owners|user|me|my|myself|i", "g": r"groups?|team", "o": r"others?|world|anyone else"
        r"|everyone else|everybody else|public",
    "a": r"(?:every|any)(?:one|body)(?! else)|all(?: users)?|no ?(?:one|body)(?! else)",
}  # fmt: skip
_WHAT = {
    "r": r"read(?:able|ing)?|view(?:able)?", "w": r"writ(?:e|e?able|ing|ten)|edit(?:able)?|modif(?:y|iable)",
    "x": r"exec(?:ute|utable|ution|uted)?|run(?:nable)?|search|traverse|enter",
}  # fmt: skip
_SPECIAL = {"u+s": r"set ?uid|suid", "g+s": r"set ?gid|sgid", "o+t": r"sticky"}
_REMOVING = (
    r"remov\w+|revok\w+|strip|drop|deny|take|taking|clear|unset|off|away|not|no|non|nobody|without|stop|block|prevent|"
    r"disallow|forbid|disable|can't|cannot|lose|un(?=[rw])\w+"
)
_A_CLASS = re.compile(r"owner|user|me|group|others?|world|every(?:one|body)")
_CLASS = r"(?:the |its )?(?:every(?:one|body) else|owner|user|me|group|others?|world|every(?:one|body))"
_RIGHT = rf"(?:{'|'.join(_WHAT.values())})"
_RIGHTS = (
    rf"(?:(?:only )?{_RIGHT}(?:(?:[-/ ]| and | , (?:and )?){_RIGHT})*(?:[- ]only)?|full|nothing|no)"
    r"(?: permissions?| access| rights)?"
)
_CHMOD = re.compile(r"0?[0-7]{3,4}|[ugoa]*[-+=][rwxXstugo]*(?:,[ugoa]*[-+=][rwxXst]*)*")
_LISTING = re.compile(r"[-d]?((?:[r-][w-][x-]){3})")


def mode_change(said: str) -> str | None:
    """None unless it has one plain reading."""
    said = re.sub(r"^(?:mode|permissions?|perms) | (?:mode|permissions?|perms)$", "", said)
    if listing := _LISTING.fullmatch(said):
        return f"{int(re.sub('[rwx]', '1', listing[1]).replace('-', '0'), 2):03o}"
    if _CHMOD.fullmatch(said) and re.search(r"\w", said):
        return said
    text = re.sub(r"[-/_]", " ", said.lower())

    def has(pattern: str) -> bool:
        return bool(re.search(rf"\b(?:un)?(?:{pattern})\b", text))

    who = "".join(letter for letter, pattern in _WHO.items() if has(pattern))
    what = "".join(letter for letter, pattern in _WHAT.items() if has(pattern))
    sign = "-" if has(_REMOVING) else "+"
    if re.search(r"\d", text) or len(re.findall(r"\b(?:for|by|to)\b", text)) > 1:
        return None
    if special := [bit for bit, pattern in _SPECIAL.items() if has(pattern)]:
        return ",".join(bit.replace("+", sign) for bit in special)
    if has("read ?only|only (?:for |to )?read(?:ing)?|write protect(?:ed)?"):
        return f"{who or 'a'}-w" if sign == "+" else "u+w"
    if has("only|just|alone") and who == "u" and what in ("w", "x"):
        return f"u+{what},go-{what}" if sign == "+" else None
    if has("private") or (has("only|just|alone") and who == "u"):
        return "go-rwx" if sign == "+" else None
    if has("only|except|but|else") and who not in ("o", "go"):
        return None
    if not what:
        what = "rwx" if has("full|all|any|every") or (sign == "-" and who) else "r" * has("public")
    if "a" in who and len(who) > 1:
        who = who.replace("a", "")  # "all permissions for others"
    if who == "o" and sign == "+" and "w" not in what and has("world|public"):
        who = "a"  # what the world may read, the group may too
    return f"{who or ('u' if sign + what == '+w' else 'a')}{sign}{what}" if what else None


def find(line: Line) -> None:
    """Rights that differ by class, as in "read-write for the owner and read-only for the group"."""
    if sum(bool(_A_CLASS.fullmatch(word)) for word in line.free) < 2:
        return
    for pair in (rf"({_RIGHTS}) (?:for|to|by) ({_CLASS})", rf"({_CLASS})(?: can| gets?)? ({_RIGHTS})"):
        for found in line.scan(rf"{pair}(?:(?: ,)?(?: and| but)? {pair})+"):
            sign = "+" if line.word(0) in ("give", "grant", "add", "let") else "="
            clauses = [_clause(" ".join(both), sign) for both in re.findall(pair, found.match[0])]
            if all(clauses) and not any(re.fullmatch(_REMOVING, word) for word in line.free[: found.span()[0]]):
                found.claim("modes", ",".join(clauses), "permissions read-only")


def _clause(said: str, sign: str) -> str:
    who, what = (
        "".join(letter for letter, pattern in table.items() if re.search(rf"\b(?:{pattern})\b", said))
        for table in (_WHO, _WHAT)
    )
    what = what or "rwx" * ("full" in said)
    if "only" in said and "able" in said:
        return ""  # "writable only by me" says what the others lose
    sign = "=" if "only" in said or not what else "+" if "able" in said else sign
    return f"{who}{sign}{what}" if len(who) == 1 else ""
