"""fish's blocks, spelt so that the bash grammar can read them."""

import re

_PARTS = re.compile(r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\([^()]*\)|[^;\n])+|[;\n]""", re.DOTALL)
_OPENERS = {
    "for": ("for {}; do :", "done"),
    "while": ("while {}; do :", "done"),
    "if": ("if {}; then :", "fi"),
    "begin": ("{{ :; {}", "}"),
    "function": ("{}() {{ :", "}"),
    "switch": (")", ")"),  # left unreadable
}


def as_bash(command: str) -> str:
    parts, closers = [], []
    for part in _PARTS.findall(command):
        keyword, rest = re.fullmatch(r"\s*(else if|\w*)(.*)", part, re.DOTALL).groups()  # type: ignore[union-attr]
        if keyword in _OPENERS and not rest[:1].strip():
            opener, closer = _OPENERS[keyword]
            part = opener.format("".join(rest.split()[:1]) if keyword == "function" else rest).rstrip("; ")
            closers.append(closer)
        elif keyword in ("else", "else if"):
            part = f"elif {rest}; then :" if keyword == "else if" else "else :"
        elif keyword == "end" and closers:
            part = closers.pop() + rest
        parts.append(part)
    return "".join(parts)
