"""Values that are known by their shape: addresses, and the numbers of lines."""

import re

from dwim.intents.slots.conditions import NUMBER, number_of
from dwim.intents.slots.line import QUOTED, Line, Mention
from dwim.intents.slots.references import ORDINAL, ordinal_of

_DOMAINS = "com org net io dev edu gov co uk de fr nl eu info app ai me local lan internal home test cloud xyz tv us ca"
_ADDRESS = re.compile(
    r"(?P<url>[a-z][a-z+]*://\S+)|(?P<ip>\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]+(?<!\d\d:\d\d:\d\d))(?::\d+)?"
    rf"|(?:localhost|(?:[a-z0-9-]+\.)+(?:{'|'.join(_DOMAINS.split())}))(?::\d+)?(?P<path>/\S*)?"
)
_LINE = r"(?:lines?|rows?)(?: numbers?| no)?"
_THROUGH = r"(?:-|\.\.| (?:to|through|thru|until|till|up to|down to|and|-|–) (?:the )?(?:(?:line|row) )?)"
_AROUND = 5
THE_END = 999_999_999
"""A line past that of any file, which sed and git take too."""


def find(line: Line) -> None:
    for index, token in enumerate(line.tokens):
        match = _ADDRESS.fullmatch(token.text.lower())
        literal = token.word == QUOTED and not (match and match["url"])
        if match and not literal and not line.around.entry(line.around.cwd, token.text):
            mask = "url" if match["url"] or match["path"] else "ip address" if match["ip"] else "website"
            line.claim(Mention("address", token.text, index, index + 1, mask))
    if {"line", "lines", "row", "rows"} & {*line.free}:
        _spans(line)
    elif any(word[-1].isdigit() for word in line.free):
        _bare_spans(line)


def _bare_spans(line: Line) -> None:
    """With no word for lines, beside a file: "L33 of a.js", "200 through 230 in a.log", "blame a.py 30-60"."""
    span = r"l?(?P<a>\d{1,7})(?:-|\.\.| through )l?(?P<b>\d{1,7})|l(?P<n>\d{1,7})"
    for found in line.scan(rf"(?:{span})(?= (?:(?:of|in|from) )?\S+\.[a-z]+$|$)"):
        first, last = int(found["a"] or found["n"]), int(found["b"] or found["n"])
        is_beside_a_file = found.span()[1] < len(line.tokens) or re.search(
            r"\w\.[a-z]+$", line.word(found.span()[0] - 1)
        )
        if (
            is_beside_a_file
            and 0 < first <= last
            and line.word(0) not in ("replace", "change", "swap", "rename", "bump")
            and len(line.tokens) < 9
        ):
            found.claim("span", (first, last), "lines 3 to 9")


def _open_spans(line: Line) -> None:
    every = r"(?:(?:everything|all(?: the lines)?|the lines|all lines|lines|every line) )"
    for found in line.scan(rf"{every}(?P<side>after|below|past|before|above) (?:line|row) (?P<n>{NUMBER})"):
        edge = number_of(found["n"])
        first, last = (1, edge - 1) if found["side"] in ("before", "above") else (edge + 1, THE_END)
        found.claim("span" if last else "unclear", (first, last), "lines 3 to 9")
    for found in line.scan(
        rf"{every}?(?:(?:from )?(?:lines?|rows?) (?P<n>{NUMBER}) (?:onwards?|on$|and (?:below|after|on)"
        rf"|(?:to|until|till|through) the end)|(?<!lines )(?<!rows )starting (?:at|from) (?:line|row) (?P<m>{NUMBER}))"
    ):
        found.claim("span", (number_of(found["n"] or found["m"]), THE_END), "lines 3 to 9")
    for found in line.scan(rf"from line (?P<n>{NUMBER})(?! (?:to|through|thru|until|till|up|down|-)(?!\S))"):
        start, end = found.span()  # but not "remove x from line 3"
        if start == 1 or (start == 2 and end == len(line.tokens) and "." in line.word(1)):
            found.claim("span", (number_of(found["n"]), THE_END), "lines 3 to 9")
    for found in line.scan(rf"(?:{every}(?:but|except)|^skip) the first (?:(?P<n>{NUMBER}) )?(?:lines?|rows?)"):
        found.claim("span", (number_of(found["n"] or "1") + 1, THE_END), "lines 3 to 9")


def _spans(line: Line) -> None:
    _open_spans(line)
    for found in line.scan(
        rf"(?P<between>between )?{_LINE} (?:from "
        rf"|(?P<and>between ))?#?(?P<a>{NUMBER})(?P<through>{_THROUGH})(?P<b>{NUMBER})"
        rf"|the (?P<c>{ORDINAL}) (?:to|through) (?:the )?(?P<d>{ORDINAL}) {_LINE}"
    ):
        first, last = (ordinal_of(found[x]) for x in "cd") if found["c"] else (number_of(found[x]) for x in "ab")
        two_lines = "and" in found["through"] and not (found["between"] or found["and"]) and last != first + 1
        found.claim("unclear" if two_lines or not 0 < first <= last else "span", (first, last), "lines 3 to 9")
    for found in line.scan(rf"(?P<n>{NUMBER}) {_LINE} (?:starting |beginning )?(?:from|at) (?:line )?(?P<a>\d+)"):
        first = int(found["a"])
        found.claim("span", (first, first + number_of(found["n"]) - 1), "lines 3 to 9")
    for found in line.scan(
        rf"(?P<near>(?:around|near) )?(?:line|row)(?: number| no)? #?(?P<n>{NUMBER})|"
        rf"(?<!every )(?:the )?(?!first)(?P<nth>{ORDINAL}) (?:line|row)"
    ):
        number, slack = (
            ordinal_of(found["nth"]) if found["nth"] else number_of(found["n"]),
            _AROUND * bool(found["near"]),
        )
        found.claim("span", (max(1, number - slack), number + slack), "line 3")
