"""Enough of roff's man and mdoc macros to find a page's paragraphs and the tags that head them.

Formatting a page with `man` takes 0.1 to 0.5 s, and the index reads thousands.
"""

import re
from dataclasses import dataclass, field

from dwim.services.manuals.text import clean

_ESCAPE = re.compile(
    r"\\(?:[fFmMn](?:\[[^\]]*\]|\(..|.)|s[-+]?(?:\d|\(\d\d|\[\d+\])|[hvwXNoZlD]'[^']*'"
    r"|\*?\((?P<pair>..)|\*?\[(?P<name>[^\]]*)\]|\*.|(?P<one>.))"
)
_GLYPHS = {
    "aq": "'", "Aq": "'", "cq": "'", "oq": "'", "dq": '"', "lq": '"', "rq": '"', "Lq": '"', "Rq": '"', 'L"': '"',
    'R"': '"', "em": "—", "en": "-", "hy": "-", "mi": "-", "--": "—", "ti": "~", "ha": "^", "ga": "`", "rs": "\\",
    "bv": "|", "ba": "|", "or": "|", "pl": "+", "eq": "=", "mu": "×", "la": "<", "ra": ">", "C+": "C++",
    "e": "\\", "~": " ", "0": " ", **dict.fromkeys("&|^,/:%c){}dupz", ""),
}  # fmt: skip
_ARGUMENT = re.compile(r'"((?:[^"]|"")*)"?|((?:\\.|\S)+)')
_COMMENT = re.compile(r'\\["#].*')
_DEFINITION = re.compile(r"^\.(?:de|ig|am)1?\b.*?^\.\.", re.M | re.S)
_BREAKS = frozenset("PP LP P sp Sp br Pp Bl El Bd Ed nf fi SS Ss YS".split())
_ALTERNATING = frozenset("BR RB BI IB IR RI".split())
_MDOC_WORDS = frozenset("Ar Cm Ic Pa Li Sy Em Ev Va Dv No Ql Dq Sq Qq Pq Aq Xr Nd Sx Tn Xo Xc Ux Ad Ms".split())
_MDOC = _MDOC_WORDS | {"Fl", "Nm", "Op", "Oo", "Oc", "Ns"}


@dataclass
class Paragraph:
    section: str
    depth: int  # how many lists or insets it is in
    is_tag: bool = False
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        raw = " ".join(self.lines[:40]).replace("\\c ", "")  # only its opening is ever shown
        return clean(_ESCAPE.sub(_glyph, raw))


def paragraphs(source: str) -> list[Paragraph]:
    found = [Paragraph("", 0)]
    section, depth, name = "", 0, ""
    awaited = ""  # what the next line of text is: a heading, a tag, or part of an mdoc tag of several lines

    def begin(is_tag: bool = False) -> None:
        if not found[-1].lines:
            found.pop()
        found.append(Paragraph(section, depth, is_tag))

    for line in _DEFINITION.sub("", _COMMENT.sub("", source)).replace("\\\n", "").replace("\\\\-", "\\-").split("\n"):
        if line[:1] in (".", "'"):
            macro, _, rest = line[1:].strip().replace("\t", " ").partition(" ")
            line = ""
            if macro in ("SH", "Sh"):
                section, depth, awaited = rest.strip('" ').upper(), 0, "" if rest else "heading"
                begin()
            elif macro in ("TP", "TQ", "HP"):
                begin(is_tag=True)
                awaited = "tag"
            elif macro in ("IP", "It"):
                begin(is_tag=True)
                line = _mdoc(rest, name) if macro == "It" else "".join(_arguments(rest)[:1])
                awaited = "long tag" if rest.endswith("Xo") else "tag" if line else ""
                found[-1].is_tag = bool(awaited)
            elif macro in ("RS", "RE"):
                # DocBook and Asciidoctor write a tag as a short paragraph before an inset.
                found[-1].is_tag |= macro == "RS" and _heads_inset(found[-1])
                depth = depth + 1 if macro == "RS" else max(depth - 1, 0)
                begin()
            elif macro in _BREAKS and not awaited:
                begin()
            elif macro in _ALTERNATING:
                line = "".join(_arguments(rest))
            elif macro in ("B", "I", "SM", "SB", "SY"):
                line = " ".join(_arguments(rest))
            elif macro == "OP":
                line = f"[{' '.join(_arguments(rest))}]"
            elif macro in _MDOC:
                name = name or (rest.partition(" ")[0] if macro == "Nm" else "")
                line = "- " * (macro == "Nd") + _mdoc(f"{macro} {rest}", name)
                if awaited == "long tag" and "Xc" in (macro, rest[-2:]):
                    awaited, line = "tag", line or " "
        elif not awaited and line[:1] in ("", "\t"):
            begin()
        if not line:
            continue
        if awaited == "heading":
            section, awaited = line.strip().upper(), ""
            begin()
            continue
        found[-1].lines.append(line)
        if awaited == "tag" and not line.endswith("\\c"):
            awaited = ""
            begin()
    return [paragraph for paragraph in found if paragraph.lines]


def _heads_inset(paragraph: Paragraph) -> bool:
    if not 0 < len(paragraph.lines) <= 4:
        return False
    text = paragraph.text
    return text[:1] == "-" or not text.endswith((".", ":"))


def _glyph(escape: re.Match[str]) -> str:
    one = escape["one"] or ""
    return _GLYPHS.get(escape["pair"] or escape["name"] or one, one)


def _arguments(rest: str) -> list[str]:
    if '"' not in rest and "\\ " not in rest:
        return rest.split()
    return [bare or quoted.replace('""', '"') for quoted, bare in _ARGUMENT.findall(rest)]


def _mdoc(line: str, name: str) -> str:
    words = _arguments(line)
    text, closing, gap = "", "", ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word == "Ns":
            gap = ""
        elif word in ("Fl", "Op", "Oo"):
            text, gap = text + gap + ("-" if word == "Fl" else "["), ""
            closing += "]" * (word == "Op")
        elif word in ("Nm", "Ar") and not following[:1].isalnum():
            text, gap = text + gap + (name if word == "Nm" else "file"), " "
        elif word in ("Oc", ",", ".", ";", ":", ")"):
            text, gap = text + ("]" if word == "Oc" else word), " "
        elif word not in _MDOC:
            goes_on = text.endswith(",") and word[:1] == "-"  # `Fl s , -shell` is `-s, --shell`
            text, gap = text + gap + "-" * goes_on + word, " "
    return text + closing
