"""Puts the user's values into an example's {{placeholders}}, so that the shell reads each as text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from dwim.services.manuals.question import Value, extension, medium

# `{{?x}}` is dwim's own: an operand that is left out when there is no value for it.
_PLACEHOLDER = re.compile(
    r"(?!(?<=\$)\{\{\{)\{\{(?P<body>(?:[^{}]|\{[^{}]*\})*?)\}\}(?P<suffix>(?:\.[a-z]\w{0,4})+(?=\s|$))?"
)
_PLAIN = re.compile(r"[\w@%+:,./-][\w@%+=:,./-]*")
_KINDS = [
    (re.compile(pattern), kinds)
    for pattern, kinds in {
        r"^\w+://|(\b|_)ur[li](\b|_)": "url",
        r"^/dev/": "file",
        r"file_or_dir|^path$|^(path/to/)?(source|src|destination|dest|target)\d?$": "file folder",
        r"(dir|directory|directories|folder|mount_?point)(_name)?\d?/?$": "folder",
        r"^(?!.*(pro|make|docker)file)(?!.*file_?(system|type)).*file": "file",
        r"path/to": "file folder",
        r"(\b|_)port\b": "port number",
        r"^(\w+_)?(user|login)(_?name)?\d?$": "user name",
        r"host|server$|domain|^ip(_address)?$|^example\.(com|org)$|^www\.|^\d+(\.\d+){3}|^destination_address": "host",
        r"^[\w*-]+(\.[a-z]\w{0,4})+$": "file",
        r"^\d+[kmgt]i?b?$|size|bytes": "size number",
        r"^(head~|[+-])?\d+(\.\d+)?[shd]?$|^mm\d?:ss\d?$|^hh:mm": "number",
        r"^n(um)?$|number|count$|seconds|minutes|days|width|height|lines|pid$|process_id|length|depth|^mode$": "number",
        r"pattern|regex|string|text|message|msg|query|term$|word$|comment|title|^find$|replace": "text",
        r"name|branch|^(tag|group|container|service|unit|package|session|image)\d?$": "name text",
    }.items()
]
_CONVERTERS = ("ffmpeg", "ffprobe", "magick", "convert", "mogrify", "sox", "exiftool")  # they take any format
_WRITTEN = re.compile(r"(?<![a-z])(out|output|dest|destination|target|new|result|merged|compressed)(?![a-z])")
_BEFORE_WRITTEN = re.compile(r"(>|\s-[oO]|-out|--output\S*|of=)\s*$")


@dataclass(frozen=True)
class Filled:
    command: str
    used: int  # how many of the values


@dataclass(frozen=True)
class _Slot:
    start: int
    end: int
    word: str
    kinds: tuple[str, ...]
    quote: str  # the example's own quote, if it is inside a longer quoted text
    is_written: bool
    takes_many: bool
    is_remote: bool  # after `host:`


def fill(template: str, values: tuple[Value, ...], description: str = "") -> Filled:
    template = _loosened(template, description)
    slots = _slots(template, description.lower())
    is_converter = template.partition(" ")[0] in _CONVERTERS
    chosen: dict[_Slot, list[Value]] = {}
    left = list(values)
    rules: tuple[Callable[[_Slot, Value], bool], ...] = (
        lambda slot, value: bool(extension(slot.word)) and extension(slot.word) == extension(value.text),
        lambda slot, value: bool(value.noun) and value.noun.removesuffix("s") in slot.word.lower(),
        lambda slot, value: slot.is_written and value.is_target,
        lambda slot, value: True,
    )
    for rule in rules:
        for slot in slots:
            fitting = [value for value in left if _fits(slot, value, is_converter) and rule(slot, value)]
            if not slot.is_written and any(other.is_written and other not in chosen for other in slots):
                fitting = [value for value in fitting if not (value.is_target and value.kind == "file")]
            if fitting and slot not in chosen:
                chosen[slot] = fitting if slot.takes_many else fitting[:1]
                left = [value for value in left if not any(value is taken for taken in chosen[slot])]
    host = next((slot for slot in chosen if chosen[slot][0].kind == "host"), None)
    if host and (login := next((value for value in left if value.noun == "login"), None)):
        chosen[host] = [Value("host", f"{login.text}@{chosen[host][0].text}")]
        left.remove(login)
    command = template
    for slot in reversed(slots):
        text = " ".join(_value(slot, value) for value in chosen[slot]) if slot in chosen else _blank(slot)
        command = (command[: slot.start] + text if text else command[: slot.start].rstrip()) + command[slot.end :]
    return Filled(command.replace("\\{\\{", "{{").replace("\\}\\}", "}}"), len(values) - len(left))


def quoted(text: str) -> str:
    """Like shlex.quote, but right for zsh (`=ls`) and fish (a backslash inside quotes) too."""
    return text if _PLAIN.fullmatch(text) else "'" + re.sub(r"['\\]", lambda match: f"'\\{match[0]}'", text) + "'"


def _loosened(template: str, description: str) -> str:
    """In "10 lines each: `split -l 10`" the 10 is only an example, though the page does not mark it."""
    said = set(re.findall(r"\b\d+\b", description))
    number = r"\{\{.*?\}\}|(?<= )(\d+)[smhd]?(?= |$)"
    return re.sub(number, lambda match: "{{" + match[0] + "}}" if match[1] in said else match[0], template)


def _slots(template: str, description: str) -> list[_Slot]:
    slots: list[_Slot] = []
    outline = _PLACEHOLDER.sub(lambda match: "x" * len(match[0]), template)
    strings = [match for match in re.finditer(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", outline) if match[0][0] != "\\"]
    for match in _PLACEHOLDER.finditer(template):
        (start, end), body = match.span(), match["body"]
        string = next((string for string in strings if string.start() < start < string.end()), None)
        quote = string[0][0] if string else ""
        takes_many = body.endswith(" ...")
        word = _first_choice(body.split()[0] if takes_many else body) + (match["suffix"] or "")
        kinds = next((kinds for pattern, kinds in _KINDS if pattern.search(word.lower().lstrip("?"))), "").split()
        if string and string.span() == (start - 1, end + 1) and template[start - 2 : start - 1] != "$":
            start, end, quote, kinds = start - 1, end + 1, "", [*kinds, "text"]
            word = word if _PLAIN.fullmatch(word) and kinds[0] != "text" else f"{string[0][0]}{word}{string[0][0]}"
        elif quote and not kinds:
            kinds = ["text"]
        if word.isdigit() and re.search(r"\bport", description):
            kinds.append("port")
        # What follows `-i INPUT` is an output, whatever the page calls it.
        follows_input = any(template[: slot.start].endswith(" -i ") and "file" in slot.kinds for slot in slots)
        ends_conversion = template.startswith(_CONVERTERS) and end == len(template) and "file" in kinds
        is_written = _WRITTEN.search(word.lower()) or _BEFORE_WRITTEN.search(template[:start]) or follows_input
        is_written = is_written or (ends_conversion and any("file" in slot.kinds for slot in slots))
        is_remote = template[:start].endswith("}}:") or "remote" in word
        slots.append(
            _Slot(start, end, word, tuple(kinds), quote, bool(is_written), takes_many and not quote, is_remote)
        )
    return slots


def _first_choice(body: str) -> str:
    body = re.sub(r"(?<=\w)\[[^\]]*\|[^\]]*\]", "", body)  # source.tar[.gz|.xz]
    body = re.sub(r"^<([\w -]+)>$", r"\1", body)
    return body.split("|")[0] if re.fullmatch(r"[^|\s()]+(\|[^|()]+)+", body) else body


def _fits(slot: _Slot, value: Value, is_converter: bool) -> bool:
    if value.kind not in slot.kinds or re.search("password|passphrase|secret", slot.word):
        return False
    # A longer quoted text is often a script for another program, where no quoting would hold.
    if slot.quote and not re.fullmatch(r"\w[\w ,.-]*" if value.kind == "text" else _PLAIN, value.text):
        return False
    if value.kind in ("file", "folder"):
        if slot.is_written and not value.is_target:  # it would be overwritten
            return False
        if (value.noun == "remote") != slot.is_remote or (value.noun == "output" and not slot.is_written):
            return False
        if slot.word.startswith("/dev/") and not value.text.startswith("/dev/"):
            return False
        wanted, given = extension(slot.word), extension(value.text)
        same_medium = is_converter and medium(slot.word) and medium(slot.word) == medium(value.text)
        is_tar = wanted == "tar" and not slot.is_written and re.match("tar|t[gbx]z", given)
        return wanted in ("", "ext", given) or bool(same_medium or is_tar) or (wanted == "txt" and not slot.is_written)
    if re.search("pid|process_id", slot.word.lower()) and re.fullmatch(r"[a-z]{3,}s", value.noun):  # "10 minutes"
        return False
    return value.kind != "number" or (":" in slot.word) == (":" in value.text)


def _value(slot: _Slot, value: Value) -> str:
    text = value.text
    if value.kind == "number" and (lead := re.fullmatch(r"(HEAD~|[+-]?)\d+([a-zA-Z]*)", slot.word)):
        return lead[1] + text + lead[2]
    if slot.quote:
        return text
    if value.kind in ("file", "folder"):
        if text == "~" or text.startswith("~/"):
            return text[:2] + (quoted(text[2:]) if text[2:] else "")
        text = "./" * text.startswith("-") + text
    return quoted(text)


def _blank(slot: _Slot) -> str:
    word = slot.word
    if word.startswith("?"):
        return ""
    is_quoted = len(word) > 1 and word[0] in "'\"" and word[0] == word[-1] and word[0] not in word[1:-1]
    if slot.quote:
        return word.replace(slot.quote, "")
    return word if is_quoted or re.fullmatch(r"[\w@%+=:,./~* -]+", word) else quoted(word)
