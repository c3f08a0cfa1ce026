"""Parts a request into the words to search for and the values to fill in."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dwim.services.capability.context import Caller
from dwim.services.files.kinds import KINDS
from dwim.services.manuals.text import clean

MAX_WORDS = 40

Kind = Literal["file", "folder", "number", "size", "port", "url", "host", "user", "text", "name"]

FILLER = frozenset(
    """a about again all also am an and any anything are as at be been being but by called can could did do does each
    every everything for from get give go had has have he her here him his how i i'd i'm if in into is isn't it it's its
    just kindly know let like ll many may me might mine much my named need now of off on one onto or our out over own
    please really s see she should so some something t tell than that the their them then there these they this those
    to too up us use using very via want was way we were what what's whats when where whether which while who who's
    whole why will with would you your""".split()
)
_TASK = re.compile(r"how (do|can|to|would|should)\b|(can|could) you|please|get|give|go|let")
_FORMATS = ("image", "video", "audio", "document", "spreadsheet")
_TOKEN = re.compile(r"""(?<!\S)(?:"([^"]+)"|'([^']+)'|`([^`]+)`|“([^”]+)”)(?![^\s,.?!])|(\S+)""")
_HOST = re.compile(
    r"localhost|\d{1,3}(\.\d{1,3}){3}(/\d+)?|([a-z0-9-]+\.)+(com|org|net|io|dev|edu|gov|local|lan|internal|uk|de|test)"
)
_FILE = re.compile(r".*\.(?=\w*[A-Za-z])\w{1,8}|/dev/.+")
_SIZE = re.compile(r"(\d+) ?([kmgt])(?:i?b|(?:ilo|ega|iga|era)bytes?)?", re.I)
_NAMED: dict[str, Kind] = {
    "user": "user", "username": "user", "host": "host", "server": "host", "folder": "folder", "directory": "folder",
    **dict.fromkeys("group branch tag container service session package process database".split(), "name"),
}  # fmt: skip
_NO_NAME = re.compile(
    r".*(?:ing|ed|ly|'s)|account|password|name|list|tree|size|status|log|id|key|history|current|new|empty|local|remote"
    r"|home|same|another|temporary|entire|parent|other|without|except|after|before|between|inside|structure|usage|only"
)


@dataclass(frozen=True)
class Value:
    kind: Kind
    text: str
    noun: str = ""  # what the user called it: `branch`, `seconds`
    is_target: bool = False  # it came after `to`, `into` or the like


@dataclass(frozen=True)
class Question:
    words: tuple[str, ...]
    hints: tuple[str, ...]  # words that count for an entry that has them, and not against one that does not
    values: tuple[Value, ...]
    gist: str  # the request with a common noun for each value
    is_task: bool  # an order or a "how do I", where small talk is mostly questions and statements


def parse(caller: Caller, request: str) -> Question:
    request = re.sub(r"\b(\d+) ([kmgt](?:i?b|\w+bytes?))\b", r"\1\2", clean(request[:2000]), flags=re.I)
    tokens = [(match[match.lastindex or 0], not match[5]) for match in _TOKEN.finditer(request)][:MAX_WORDS]
    tokens = [(text if quoted else _trimmed(text), quoted) for text, quoted in tokens]
    lowered = ["", *(text.lower() for text, _ in tokens), ""]
    words, hints, values, gist = [], [], [], []
    for at, (text, quoted) in enumerate(tokens):
        before = [word for word in lowered[: at + 1] if word not in ("the", "a", "an", "my")]
        found = _values(caller, text, quoted, before, lowered[at + 2])
        plain = re.findall(r"[^\W_]+", text.lower()) if text.lower() not in FILLER else []
        if not found:
            words += plain
            gist.append(text)
            continue
        values += found
        nouns = _nouns(found[-1])
        hints += nouns + (plain if text.isalpha() and not quoted else [])
        gist.append(" ".join(nouns) if nouns else text)
    is_task = lowered[1] not in FILLER or bool(_TASK.match(request.lower()))
    is_task |= any(value.kind in ("file", "url", "host", "port") for value in values)
    hinted = _distinct([hint for hint in hints if hint not in words])
    return Question(_distinct(words), hinted, (*values, *_converted(caller, request, values)), " ".join(gist), is_task)


def extension(name: str) -> str:
    match = re.search(r"\.((?:tar\.)?(?=\w*[a-z])\w{1,8})$", name.lower())
    return match[1] if match else ""


def medium(name: str) -> str:
    """`image`, `video` or `audio`: the kinds within which one program takes any format."""
    return next((kind for kind in ("image", "video", "audio") if extension(name) in KINDS[kind]), "")


def _converted(caller: Caller, request: str, values: list[Value]) -> list[Value]:
    """`talk.mp4 as mp3` asks for talk.mp3, unless that would replace a file."""
    files = [value.text for value in values if value.kind == "file"]
    wanted = re.search(r"\b(?:to|into|as) (?:an? )?(\w+)(?![\w./-]*\w)", request.lower())
    if len(files) != 1 or not wanted or not extension(files[0]) or not any(wanted[1] in KINDS[k] for k in _FORMATS):
        return []
    name = files[0][: -len(extension(files[0]))] + wanted[1]
    return [] if name == files[0] or os.path.lexists(_path(caller, name)) else [Value("file", name, "output", True)]


def _path(caller: Caller, text: str) -> Path:
    return caller.home / text[2:] if text.startswith("~/") else caller.cwd / text


def _trimmed(word: str) -> str:
    return word if word in (".", "..") else word.rstrip(",.?!;:")


def _distinct(words: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in words if word not in FILLER))


def _nouns(value: Value) -> list[str]:
    if value.kind == "file":
        return [*filter(None, extension(value.text).split(".")), medium(value.text) or "file"]
    return {"folder": ["directory"], "url": ["url"], "host": ["host"]}.get(value.kind, [])


def _values(caller: Caller, text: str, quoted: bool, before: list[str], after: str) -> list[Value]:
    previous = before[-1]
    named = previous in ("called", "named")
    noun = before[-2] if named else previous
    is_target = named or bool({"to", "into", "as", "onto"} & set(before[-2:] if previous in _NAMED else before[-1:]))

    def value(kind: Kind, text: str = text, noun: str = "") -> list[Value]:
        return [Value(kind, text, noun, is_target)]

    path = _path(caller, text)
    if not text or (not quoted and text.lower() in FILLER):
        return []
    if re.match(r"[a-z][a-z+]*://|www\.|git@\S+:", text):
        return value("url")
    if not quoted and (remote := re.fullmatch(r"(?:([\w.-]+)@)?([\w.-]*[A-Za-z.][\w.-]*)(?::(\S+))?", text)):
        user, host, rest = remote.groups()
        if user or (rest and (rest[0] in "/~" or _HOST.fullmatch(host))):
            kind: Kind = "port" if rest and rest.isdigit() else "file" if extension(rest or "") else "folder"
            login = value("user", user, "login") if user else []
            return login + (value(kind, rest, "remote") if rest else []) + value("host", host)
    if previous and os.path.lexists(path):  # the first word is the verb, whatever is in this folder
        return value("folder" if os.path.isdir(path) else "file")
    if _HOST.fullmatch(text):
        return value("host")
    if re.fullmatch(r"\d+(?:[.:]\d+)*", text):
        return value("port") if previous == "port" else value("number", noun=after)
    if size := _SIZE.fullmatch(text):
        return value("size", size[1] + size[2].upper())
    is_plural = text.endswith("s") and _NAMED.get(noun) != "folder"  # "user accounts", but "folder photos"
    if noun in _NAMED and (named or quoted or not (is_plural or _NO_NAME.fullmatch(text.removesuffix("s")))):
        return value(_NAMED[noun], noun=noun)
    if _FILE.fullmatch(text) and not (quoted and previous in ("for", "containing", "message", "text")):
        return value("file")
    if quoted:
        return value("text")
    if text.startswith(("/", "~", "./", "../")) or text.endswith("/") or text.count("/") > 1:
        return value("folder")
    if after in ("folder", "directory") and previous and not _NO_NAME.fullmatch(text):
        return value("folder")
    return value("file" if noun == "file" else "name", noun=noun) if named else []
