"""`!!`, `!$`, `!^` and `!*`. dwim expands them itself, so that the hint can show the result, and so fish has them."""

import re

_EVENT = re.compile(r"""'[^']*'|\\.|\$[{!]!?|\[!|!(?P<which>[!$^*])""", re.DOTALL)
_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\S)+""")


def expand_history(line: str, previous: str) -> str:
    words = _WORD.findall(previous)
    if not words or re.search(r"![!$^*]:", line):  # with a modifier, it is the shell's own business
        return line
    values = {"!": previous.strip(), "$": words[-1], "^": "".join(words[1:2]), "*": " ".join(words[1:])}
    return _EVENT.sub(lambda match: values[match["which"]] if match["which"] else match[0], line)


def without_private(line: str) -> str:
    """`/private LINE` is that line with a leading space."""
    return re.sub(r"(?i)^\s*/private +(?!(?:on|off)\s*$)(?=\S)", " ", line)
