"""One reader for each type of slot. A reader takes what it needs from the line, or returns None."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dwim.intents.lexicon import CONDITIONS, FUNCTION_WORDS, REQUEST_VERBS
from dwim.intents.slots.claims import Claims
from dwim.intents.slots.line import QUOTED, Mention, compiled
from dwim.intents.slots.selection import file_by_word, folder_named_by, read_selector
from dwim.services.capability.slots import Slot

_PUTTING = {"put", "stick", "place", "drop", "store", "save", "stash", "dump", "throw", "chuck", "belongs", "goes"}


_AFTER_TEXT = set(", in inside under within across among on from anywhere everywhere somewhere please that but".split())
_ABOUT_TEXT = tuple("mention search grep contain occur referenc usage used uses appear call say line import".split())


def _destination(claims: Claims) -> Path | None:
    paths = claims.of("path")
    if "file" in claims.readers:  # "a link to X in Y": here "to" names the target
        if inside := [m for m in claims.of("path", markers=("in",)) if claims.words(m)[0] != "at" and len(paths) > 1]:
            name = claims.take(claims.of("named")[0]).value[0] if claims.of("named") else ""
            return Path(claims.take(inside[-1]).value.path / name)
        if claims.of("named"):
            return claims.around.path(claims.take(claims.of("named")[0]).value[0])
        if len(paths) == 1:
            return None
    if marked := claims.of("path", markers=("to",)):
        chosen = marked[-1]
        outer = next((m for m in paths if m.start == chosen.end and claims.words(m)[0] in ("in", "inside", "on")), None)
        if outer and "/" not in chosen.value.text:  # "to the Work folder in Documents"
            folder, name = claims.take(outer).value.path, claims.take(chosen).value.text
            return Path(claims.around.entry(folder, name) or folder / name)
        if chosen.soft and "send" in map(claims.line.word, claims.loose):  # "send it to bob" makes no folder
            return None
        return Path(claims.take(chosen).value.path)
    for named in claims.of("named"):  # "into a folder called old", "a zip called site"
        noun = claims.line.mention_at(named.start - 1)
        if any(word in ("to", "into", "a", "an", "it") for word in _before(claims, named, 4) + claims.words(named)):
            if noun and noun.soft and noun in claims.mentions:
                claims.take(noun)
            return claims.around.path(claims.take(named).value[0])
    if not paths:
        return None
    last, earlier = paths[-1], paths[:-1]
    putting = any(token.word in _PUTTING for token in claims.line.tokens)
    said_in = claims.words(last)[0] in ("in", "inside", "under", "on", "at", "here", "right", "over")
    if last.marker == "in" and said_in and (putting or (earlier and not claims.line.is_joiner(last.start - 1))):
        return Path(claims.take(last).value.path)
    others = [m for m in claims.mentions if m is not last and m.kind in ("path", "kind", "names")]
    moved_up = claims.words(last)[-1] in ("up", "above", "level") and last.value.path == claims.around.cwd.parent
    if not last.marker and others and others[-1].end == last.start and last.end == len(claims.line.tokens):
        if moved_up and others[-1].kind == "path":  # up from where the file is
            claims.take(last)
            return Path(others[-1].value.path.parent.parent)
        return Path(claims.take(last).value.path) if moved_up or "choice" not in claims.readers else None
    return None


def _before(claims: Claims, mention: Mention, count: int) -> list[str]:
    return [claims.line.word(index) for index in range(mention.start - count, mention.start)]


def _folder(claims: Claims) -> Path | None:
    naming = "names" in claims.readers
    paths = [m for m in claims.of("path") if not m.value.pattern and (m.marker == "in" or not naming)]
    if folders := [m for m in paths if m.value.folder or "." not in m.value.text]:
        inner, outer = folders[0], folders[-1]
        claims.take(outer)
        if inner is not outer and outer.marker == "in" and "/" not in inner.value.text:  # "api in ~/code"
            return Path(outer.value.path / claims.take(inner).value.text)
        return Path(outer.value.path)
    for kind in () if naming else claims.of("kind"):
        if kind.end - kind.start == 1 and (place := folder_named_by(claims, kind, anywhere=True)):
            claims.take(kind)
            return place.path
    for start, end in () if naming else claims.strange_runs():
        if path := claims.around.place(" ".join(token.text for token in claims.line.tokens[start:end])):
            claims.take_tokens(start, end)
            return path
    return None


def _file(claims: Claims) -> Path | None:
    around = claims.around
    within = [m for m in claims.of("path", markers=("in",)) if m.value.folder]
    named = [m for m in claims.of("path") if m.marker != "to" and m not in within and not m.value.pattern]
    if not named and "destination" in claims.readers:
        named = claims.of("path", markers=("to", "in"))
        within = []
    if named:
        place = claims.take(named[0]).value
        path, text = place.path, place.text
    elif called := claims.of("named"):
        text = claims.take(called[0]).value[0]
        path = around.path(text)
    else:
        return file_by_word(claims)
    if within and "/" not in text:
        folder = claims.take(within[0]).value.path
        return Path(around.entry(folder, text) or folder / text)
    return Path(path)


def _name(claims: Claims) -> str | None:
    for mention in reversed(claims.of("path", markers=("to",))):
        return str(claims.take(mention).value.text)
    for mention in claims.of("named"):
        return str(claims.take(mention).value[0])
    tokens = claims.line.tokens
    markers = [index for index in claims.loose if index > 1 and tokens[index].word in ("to", "as")]
    rest = tokens[markers[-1] + 1 :] if markers else []
    is_value = any(not m.soft and m.kind != "path" and m.start > markers[-1] for m in claims.mentions if markers)
    if (
        len(rest) > 1
        and not is_value
        and not any(token.word in FUNCTION_WORDS | CONDITIONS | {"case"} for token in rest)
    ):  # "to final report.pdf"
        return claims.take_tokens(markers[-1] + 1, len(tokens))
    paths = claims.of("path", markers=("",))
    if len(paths) == 2 and paths[0].end == paths[1].start:
        return str(claims.take(paths[1]).value.text)
    return None


def _names(claims: Claims) -> tuple[str, ...] | None:
    if named := claims.of("named"):
        return tuple(claims.take(named[0]).value)
    spoken = [m for m in claims.of("path", markers=("", "for")) if not m.value.pattern]
    if spoken:
        return tuple(claims.take(mention).value.text for mention in spoken)
    noun = next(iter(claims.of("type")), None)
    tokens = claims.line.tokens
    end = next((m.start for m in claims.line.mentions if m.marker == "in"), len(tokens))
    rest = tokens[noun.end + (claims.line.word(noun.end) == "for") : end] if noun else []  # "new folders a, b and c"
    names = tuple(token.text for token in rest if token.word not in ("and", ","))
    plain = not any(name.lower() in (FUNCTION_WORDS | CONDITIONS) - {"a", "old"} for name in names)
    if noun and names and plain and (len(names) == 1 or len(names) < len(rest)):
        claims.take_tokens(noun.end, end)
        return names
    return None


def _words(claims: Claims) -> str | None:
    """Lower case matches any case."""
    text = _text(claims)
    if text and any(claims.line.word(index) == "or" for index in claims.loose) and not claims.of("kind")[1:]:
        return None  # "A or B" is two searches
    text = text and re.sub(r"^([A-Z]{3,})s$", r"\1", text)  # TODOs
    return text.lower() if text and _first("caseless")(claims) else text


def _text(claims: Claims) -> str | None:
    if content := claims.of("content"):
        return str(claims.take(content[0]).value)
    line = claims.line
    for mention in claims.of("path"):
        if line.word(mention.end - 1) == QUOTED and mention.marker != "in" and line.word(mention.start - 1) != "file":
            return str(claims.take(mention).value.text)
    for index, token in enumerate(line.tokens[:-1]):
        if token.word in ("for", "grep") and line.word(index + 1) != "for":
            start = end = index + 1 + (line.word(index + 1) == "the" and line.word(index + 3) in ("", "in"))
            while end < len(line.tokens) and not _ends_text(claims, end, start):
                end += 1
            words = [line.word(inner) for inner in range(start, end)]
            if not FUNCTION_WORDS.issuperset(words) and not {"and", "or", "of", "regex", "regexp", "expression"} & {
                *words
            }:
                return claims.take_tokens(start, end)
    runs = claims.strange_runs()
    if (
        len(runs) == 1
        and line.word(runs[0][0]) not in REQUEST_VERBS
        and not any(line.word(index) in CONDITIONS for index in range(*runs[0]))
    ):
        cued = any(t.word.startswith(_ABOUT_TEXT) for t in line.tokens) and all(t.word != "for" for t in line.tokens)
        like_code = runs[0][1] - runs[0][0] == 1 and re.search(r"[_(]|.[A-Z]", line.tokens[runs[0][0]].text)
        return claims.take_tokens(*runs[0]) if cued or like_code else None
    return None


def _ends_text(claims: Claims, index: int, start: int) -> bool:
    mention = claims.line.mention_at(index)
    if mention:
        if index == start:
            return mention.kind not in ("path", "number") or mention.marker == "in"
        return mention.kind != "number" or mention.marker == "on"
    return claims.line.word(index) in _AFTER_TEXT


def _program(claims: Claims) -> str | None:
    if named := claims.of("named"):
        return str(claims.take(named[0]).value[0])
    runs = [run for run in claims.strange_runs() if run[1] - run[0] == 1]
    if len(runs) == 1 and claims.line.word(runs[0][0]) not in CONDITIONS | FUNCTION_WORDS:
        if runs[0][0] > 0 or not claims.changes or claims.line.word(1) == "is":
            return claims.take_tokens(*runs[0])
        return None
    for mention in claims.of("path", markers=("", "for", "of")):
        if not mention.soft or not mention.value.folder or claims.changes:
            return str(claims.take(mention).value.text)
    return None


def _person(claims: Claims) -> str | None:
    if owners := claims.of("owner"):
        return str(claims.take(owners[0]).value or "")
    for index in claims.loose:
        word = claims.line.word(index)
        named = not claims.is_wording(word) and word not in CONDITIONS
        if claims.line.word(index - 1) in ("by", "user", "author") and (named or word in ("me", "root")):
            text = claims.take_tokens(index, index + 1)
            return "" if word == "me" else text
        if named and word.endswith("'s"):
            return claims.take_tokens(index, index + 1)[:-2]
    return None


def _first(*kinds: str, markers: tuple[str, ...] | None = None) -> Callable[[Claims], Any]:
    def read(claims: Claims) -> Any:
        return next((claims.take(mention).value for mention in claims.of(*kinds, markers=markers)), None)

    return read


def _port(claims: Claims) -> int | None:
    markers = ("on",) if "number" in claims.readers else None
    port: int | None = _first("port")(claims) or _first("number", markers=markers)(claims)
    return port


def _edge(claims: Claims) -> int | None:
    for mention in claims.of("count"):
        return int(claims.take(mention).value) * (-1 if mention.marker == "last" else 1)
    return None


def _period(claims: Claims) -> tuple[float | None, float | None] | None:
    period = _first("period")(claims)
    return period and (period.after, period.before)


def _choice(claims: Claims, slot: Slot) -> str | None:
    words = " ".join(token.word for token in claims.line.tokens)
    for value, pattern in slot.options:
        if match := compiled(pattern).search(words):
            start = words.count(" ", 0, match.start())
            end = start + match[0].count(" ") + 1
            overlapping = [m for m in claims.mentions if m.start < end and start < m.end]
            if all(m.soft or (start <= m.start and m.end <= end) for m in overlapping):
                claims.take_tokens(start, end)
                return value
    return None


# In the order in which they read: a destination must be taken before the selector takes every path.
_READERS: dict[str, Callable[[Claims], Any]] = {
    "command": _first("command"),
    "pane": _first("pane"),
    "hosts": _first("hosts"),
    "port": _port,
    "period": _period,
    "depth": _first("depth"),
    "person": _person,
    "name": _name,
    "destination": _destination,
    "words": _words,
    "names": _names,
    "file": _file,
    "folder": _folder,
    "files": read_selector,
    "number": _first("number", markers=("",)),
    "edge": _edge,
    "count": _first("count", "number"),
    "program": _program,
}
ORDER = ("flag", "choice", *_READERS)


def read(slot: Slot, claims: Claims) -> Any:
    if slot.reader in ("flag", "choice"):
        value = _choice(claims, slot)
        return True if value and slot.reader == "flag" else value
    return _READERS[slot.reader](claims) if slot.reader in _READERS else None
