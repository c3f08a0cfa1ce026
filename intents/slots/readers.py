"""One reader for each type of slot. A reader takes what it needs from the line, or returns None."""

import re
from collections.abc import Callable
from typing import Any

from dwim.intents.slots import locations, references
from dwim.intents.slots.claims import Claims
from dwim.intents.slots.conditions import NUMBER, number_of
from dwim.intents.slots.line import compiled
from dwim.intents.slots.literals import THE_END
from dwim.intents.slots.selection import read_selector
from dwim.intents.slots.texts import read_mode, read_name, read_names, read_person, read_text, read_word, read_words
from dwim.services.capability.slots import Slot

_LOWEST_USUAL_PORT = 20


def _address(claims: Claims) -> str | None:
    if address := _first("address")(claims):
        return str(address)
    if (hosts := claims.of("hosts")) and len(hosts[0].value) == 1:
        return str(claims.take(hosts[0]).value[0])
    known = (index for index in claims.loose if claims.line.tokens[index].text in claims.around.hosts())
    return read_word(claims) or next((claims.take_tokens(index, index + 1) for index in known), None)


def _command(claims: Claims) -> str | None:
    command: str | None = _first("command")(claims)
    return command or read_text(claims)


def _hosts(claims: Claims) -> tuple[str, ...] | None:
    hosts: tuple[str, ...] | None = _first("hosts")(claims)
    line = claims.line
    shaped = [index for index in range(len(line.tokens)) if _is_like_a_host(claims, index)] if not hosts else []
    known = sorted({*shaped, *(index for index in claims.loose if line.tokens[index].text in claims.around.hosts())})
    return (*(hosts or ()), *(claims.take_tokens(index, index + 1) for index in known)) or hosts


def _is_like_a_host(claims: Claims, index: int) -> bool:
    line, mention = claims.line, claims.line.mention_at(index)
    is_placed = line.word(index - 1) in ("on", "to", "into", "onto") and index not in claims.spoken
    is_an_address = mention is not None and mention.kind == "address" and "/" not in mention.value
    return is_placed and (is_an_address or bool(re.fullmatch(r"\w+@[\w.-]+|[a-z][a-z-]+\d+", line.word(index))))


def _first(*kinds: str, markers: tuple[str, ...] | None = None) -> Callable[[Claims], Any]:
    def read(claims: Claims) -> Any:
        return next((claims.take(mention).value for mention in claims.of(*kinds, markers=markers)), None)

    return read


def _port(claims: Claims) -> int | None:
    is_about_a_port = claims.says("port", "listening", "bound", "holding", "hogging", "squatting", "occupying")
    markers = ("on",) if "number" in claims.readers and not is_about_a_port else None
    for mention in claims.of("address") if "address" not in claims.readers else ():
        if local := re.fullmatch(r"(?:http://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::(\d+))?/?", mention.value):
            claims.take(mention)
            if local[1]:
                return int(local[1])
    port: int | None = _first("port")(claims)
    bare = [mention for mention in claims.of("number", markers=markers) if mention.value >= _LOWEST_USUAL_PORT]
    return port or (int(claims.take(bare[0]).value) if bare else None)


def _number(claims: Claims) -> int | None:
    """Beside a count, a small number that is not called an id is the count."""
    for mention in claims.of("number", markers=("", "id")):
        if mention.marker or "count" not in claims.readers or mention.value > 50:
            return int(claims.take(mention).value)
    return references.picked_process(claims) if "word" in claims.readers else None


def _count(claims: Claims) -> int | None:
    for mention in claims.of("position"):  # "the last 5" of a file's lines, or of commits
        is_an_end = abs(mention.value[0]) == 1 or mention.value[-1] == -1
        if is_an_end and ("file" not in claims.readers or claims.of("path")):
            return len(claims.take(mention).value)
    count: int | None = _first("count", "number")(claims)
    words = " ".join(token.word for token in claims.line.tokens)
    if count is None and re.search(
        r"\b(?:first|last|final|latest|top|opening|bottom|header) (?:line|row|commit)\b(?! of code)", words
    ):
        return 1
    return count


def _span(claims: Claims) -> tuple[int, int] | None:
    span: tuple[int, int] | None = _first("span")(claims)
    words = " ".join(token.word for token in claims.line.tokens)
    edge = re.search(rf"\b(?:first|top|header|(last|final)) (?:({NUMBER}) (?:lines|rows)|line|row)\b", words)
    if span or not edge or (edge[1] and not claims.changes):
        return span
    start, count = words.count(" ", 0, edge.start()), number_of(edge[2] or "1")
    claims.take_tokens(start, start + edge[0].count(" ") + 1)
    if claims.changes and re.search(r"\b(?:keep(?: only| just)?|but|except) the $", words[: edge.start()]):
        return (1, -count - 1) if edge[1] else (count + 1, THE_END)
    return (-count, -1) if edge[1] else (1, count)


def _line(claims: Claims) -> int | None:
    span = _first("span")(claims)
    span = span and (span[0], span[0] if span[1] == THE_END else span[1])
    return (span[0] + span[1]) // 2 if span else _first("number")(claims) or claims.picked_line


def _period(claims: Claims) -> tuple[float | None, float | None] | None:
    period = _first("period")(claims)
    return period and (period.after, period.before)


def _written(claims: Claims, slot: Slot) -> Any:
    assert slot.find
    line = claims.line
    typed = (re.sub(r"(?<=.)[?.,;:]+$|(?<=\D)!+$", "", line.text[token.start : token.end]) for token in line.tokens)
    text = " ".join(
        "\0" if index in claims.spoken else re.sub(r"\s", "_", word.lower()) for index, word in enumerate(typed)
    )
    if (found := slot.find(text, claims.around.now)) is None:
        return None
    value, start, end = found
    claims.take_tokens(text.count(" ", 0, start), text.count(" ", 0, end - 1) + 1)
    return value


def _choice(claims: Claims, slot: Slot) -> str | None:
    words = " ".join("\0" if index in claims.spoken else token.word for index, token in enumerate(claims.line.tokens))
    for value, pattern in slot.options:
        for match in compiled(pattern).finditer(words):
            start = words.count(" ", 0, match.start())
            end = start + match[0].count(" ") + 1
            overlapping = [m for m in claims.mentions if m.start < end and start < m.end]
            if all(m.soft or (start <= m.start and m.end <= end) for m in overlapping):
                claims.take_tokens(start, end)
                return value
    return None


# In the order in which they read: free text first, and the selector after all that could want one of its paths.
_READERS: dict[str, Callable[[Claims], Any] | None] = {
    "command": _command,
    "written": None,
    "pane": lambda claims: _first("pane")(claims) or None,
    "hosts": _hosts,
    "address": _address,
    "mode": read_mode,
    "name": read_name,
    "person": read_person,
    "words": read_words,
    "word": read_word,
    "names": read_names,
    "place": locations.read_place,
    "destination": locations.read_destination,
    "flag": None,
    "choice": None,
    "port": _port,
    "period": _period,
    "depth": _first("depth"),
    "span": _span,
    "number": _number,
    "count": _count,
    "file": locations.read_file,
    "folder": locations.read_folder,
    "files": read_selector,
    "line": _line,
    "answer": lambda claims: claims.around.focus.text or None,
}
ORDER = tuple(_READERS)


def read(slot: Slot, claims: Claims) -> Any:
    reader = _READERS[slot.reader]
    return reader(claims) if reader else _written(claims, slot) if slot.find else _choice(claims, slot)
