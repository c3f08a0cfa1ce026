"""The options that a man page lists, and the operands in its synopsis."""

import re
from dataclasses import dataclass

from dwim.services.manuals.roff import Paragraph
from dwim.services.manuals.text import sentence

_FLAG = re.compile(r"(?:^|(?<=[,| ]))(--?(?:\[no-?\])?[\w?#@][\w.+-]*)")
_UNTAGGED = re.compile(r"(?:--?[\w-]+(?:\[?=\S+| [^\s-]\S*)?(?:,? |$))+")
_ASIDE = re.compile(r"^(?:\([^()]*\)[.:]? |True; )+(?=\S)")  # curl's `(HTTP) Extra header`, find's `True; print`
_NOT_OPTIONS = ("NAME", "SYNOPSIS", "EXAMPLE", "EXAMPLES", "SEE ALSO", "STANDARDS CONFORMANCE", "HISTORY")


@dataclass(frozen=True)
class Option:
    flags: tuple[str, ...]  # or a bare word, such as ps's `x`, dd's `if=` and systemctl's `restart`
    argument: str  # the name of the argument that it must have
    meaning: str
    joint: str = " "  # between the first flag and its argument


def listed(paragraphs: list[Paragraph]) -> list[Option]:
    options: list[Option] = []
    tags: list[str] = []  # tags in a row share the paragraph that follows
    for paragraph in paragraphs:
        if paragraph.section in _NOT_OPTIONS:
            continue
        if paragraph.is_tag or _reads_as_tag(paragraph):
            text = paragraph.text
            tags = [*(tag for tag in tags if tag.startswith("-") == text.startswith("-")), text]
        elif tags:
            meaning = sentence(_ASIDE.sub("", paragraph.text))
            options += [option for tag in tags if (option := _option(tag, meaning))]
            tags = []
    return options


def operands(usage: str) -> list[tuple[str, bool]]:
    """From `[OPTION]... SOURCE [DEST]`: each operand's name, and whether it is required."""
    found: list[tuple[str, bool]] = []
    depth, skip_below, after_flag = 0, None, False
    for token in re.findall(r"[\[\]{}|]|<[^<>]*>|[^\s\[\]{}()|]+", usage.replace("[user@]", "")):
        if token in "[{":
            depth += 1
        elif token in "]}":
            depth, after_flag = depth - 1, False
            skip_below = None if skip_below is not None and depth < skip_below else skip_below
        elif skip_below is None:
            name = re.sub(r"\W+", "_", token).strip("_")
            if token[0] in "-+|":
                skip_below, after_flag = (depth, False) if depth else (None, True)
            elif name and not after_flag and not re.search("option|flag|switch|^opts$", name, re.I):
                found.append((name, not depth))
            elif name:
                after_flag = False
    return list(dict.fromkeys(found))[:3]


def _reads_as_tag(paragraph: Paragraph) -> bool:
    """Generated pages often set an option as a paragraph like any other."""
    return len(paragraph.lines) == 1 and "-" in paragraph.lines[0][:8] and bool(_UNTAGGED.fullmatch(paragraph.text))


def _option(tag: str, meaning: str) -> Option | None:
    if not tag.startswith("-"):
        word = re.match(r"[A-Za-z][\w-]*=?(?=$|[ ,]|(?<==))", tag)
        return Option((word[0],), "", meaning) if word else None
    pieces = _FLAG.split(tag)
    flags = [re.sub(r"\[no-?\]", no, flag).rstrip(".") for flag in pieces[1::2] for no in ("", "no-")]
    # `--color[=WHEN]` and `-i [SUFFIX]` can stand alone, so they never take the next word.
    arguments = (re.match(r"[ =]*[<{'\"]?\[?([\w%/.+-]+)", after) for after in pieces[2::2] if not _optional(after))
    argument = next((match[1] for match in arguments if match and match[1] not in ("or", "and")), "")
    if not flags:
        return None
    return Option(tuple(dict.fromkeys(flags)), argument, meaning, "=" if pieces[2].startswith("=") else " ")


def _optional(after: str) -> bool:
    return after.startswith("[") or bool(re.fullmatch(r" \[.*\][, ]*", after))
