"""One reader for each type of slot. A reader takes what it needs from the line, or returns None."""

import itertools
import re
from collections.abc import Callable
from typing import Any

from dwim.intents.lexicon import ASKING, COMMON_WORDS, FUNCTION_WORDS, word_set
from dwim.intents.slots import locations, references
from dwim.intents.slots.claims import Claims, Role
from dwim.intents.slots.line import QUOTED, compiled
from dwim.intents.slots.modes import mode_change
from dwim.intents.slots.selection import read_selector
from dwim.services.capability.slots import Slot

_NOT_PEOPLE = (
    FUNCTION_WORDS
    | COMMON_WORDS
    | ASKING
    | word_set("cpu ram mem rss resident processor load pid actually really resource")
)
_LOWEST_USUAL_PORT = 20
_AFTER_A_NAME = word_set("branch service process container package daemon now again")
_ME = ("me", "my", "myself", "i", "mine", "i've")


def _text(claims: Claims, role: Role = Role.VALUE) -> str | None:
    """Of several stretches the likeliest, so that the others are left over."""
    line, spans = claims.line, claims.spans(role)
    if not spans:
        unsure = (1 - claims.tags[index][role] for index in claims.loose if claims.line.word(index) not in _NOT_PEOPLE)
        claims.sureness = min([claims.sureness, *(() if claims.required else unsure)])
        return None
    start, end = max(spans, key=lambda span: max(claims.tags[index][role] for index in range(*span)))
    for later_start, later_end in (span for span in spans if span[0] == end + 1):  # one word between was misjudged
        if QUOTED not in (line.word(end - 1), line.word(later_start)) and not line.is_joiner(end):
            end = later_end
    if (
        end - start == 2
        and line.word(start) in ("string", "word", "text")
        and line.word(start - 1) in ("containing", "the", "for")
    ):
        claims.take_tokens(start, start + 1)
        start += 1
    if (
        end - start == 1
        and line.word(start) in ("a", "an", "the")
        and line.tokens[start].text.islower()
        and "names" not in claims.readers
        and line.word(end) not in ("", "in", "with", "to")
    ):
        return None
    quoted = [index for index in range(start, end) if line.word(index) == QUOTED]
    while (
        end - start > 1 and line.word(end - 1) in ("it", "them", "in", "please") and claims.tags[end - 1][role] < 0.95
    ):
        end -= 1
    if len(quoted) == 1 and line.text[line.tokens[quoted[0]].start] in "\"'“‘`" and "command" not in claims.readers:
        start, end = quoted[0], quoted[0] + 1
    while "word" in claims.readers and end - start > 1 and line.word(end - 1) in _AFTER_A_NAME:
        end -= 1
    return claims.take_marked(start, end, role)


def _words(claims: Claims) -> str | None:
    spans = claims.spans(Role.VALUE)
    said = [m for m in claims.of("content") if len(spans) == 1 and m.start < spans[0][0] and spans[0][1] == m.end]
    text = (
        claims.take_tokens(said[0].end - len(said[0].value.split()), said[0].end)
        if said and claims.line.word(said[0].end - 1) != QUOTED and "name" not in claims.readers and not claims.changes
        else _text(claims)
    )
    if text is None and claims.required:
        for mention in claims.of("content") or claims.of("path", markers=("", "for")):
            if mention.kind == "content" or claims.line.word(mention.end - 1) == QUOTED:
                return str(getattr(claims.take(mention).value, "text", mention.value))
    if (
        text
        and "files" in claims.readers
        and text.lower() in ("pattern", "word", "string", "text", "old string", "old")
        and not re.search(rf"[\"'“‘`]{text}|(?:word|text|string|term) {text}", claims.line.text)
    ):
        return None  # "search for a pattern" does not say which
    if text and "files" in claims.readers and not claims.changes:
        if re.search(
            rf"\bfor (?:(?:the|an?|all) )*(?:regular )?(?:files?|folders?|director\w+) \W?{re.escape(text)}",
            claims.line.text,
        ):
            return None
        text = re.sub(r"^([A-Z]{3,})s$", r"\1", text)  # TODOs
        return text.lower() if _first("caseless")(claims) else text  # lower case matches any case
    return text


def _word(claims: Claims) -> str | None:
    text = _text(claims)
    return text and text.removesuffix("'s")


def _name(claims: Claims) -> str | None:
    return _text(claims, Role.TARGET)


def _names(claims: Claims) -> tuple[str, ...] | None:
    names = []
    spans, called = claims.spans(Role.VALUE), claims.of("named")
    if called and all(called[0].start <= start and end <= called[0].end for start, end in spans):
        return tuple(claims.take(called[0]).value)
    for start, end in spans:
        cuts = [start - 1, *(index for index in range(start, end) if claims.line.is_joiner(index)), end]
        for first, last in itertools.pairwise(cuts):
            names += [claims.take_marked(first + 1, last, Role.VALUE)] if last > first + 1 else []
    are_words = claims.capability.careful and "folder" not in claims.readers  # no package has a space in its name
    return tuple(word for name in names for word in (name.split() if are_words else [name])) or None


def _mode(claims: Claims) -> str | None:
    """The marked words say what it becomes. The loose ones may add for whom, or that it is taken away."""
    spans, line = claims.spans(Role.TARGET), claims.line
    digits = [
        index
        for index, token in enumerate(line.tokens)
        if re.fullmatch("0?[0-7]{3}", token.text) and line.word(index - 1) == "to"
    ]
    spans = [(digits[0], digits[0] + 1)] if len(digits) == 1 else spans
    said = [line.typed(*span) for span in spans]
    if not said or not (mode := mode_change(" ".join(said))):
        return None
    for span in spans:
        claims.take_tokens(*span)
    if mode[0].isdigit() or mode in said:
        return mode
    around = [
        index
        for index in claims.loose
        if line.word(index) not in ("all", "my", "me", "i", "to", "for", "by", "just", "every", "any")
    ]
    wider = mode_change(" ".join(line.word(index) for index in sorted({*around, *claims.spoken})))
    return mode if wider == mode else None


def _person(claims: Claims) -> str | None:
    if owners := claims.of("owner"):
        return str(claims.take(owners[0]).value or "")
    words = " ".join(token.word for token in claims.line.tokens)
    if "word" not in claims.readers and (text := _word(claims)):
        return "" if text.lower() in _ME else text
    named = (
        r"\b(?:(?:user|account|as|by|under|(?:processes|procs) (?:of|for|from)) (?P<a>[a-z][\w-]*)"
        r"|(?!is )(?P<b>[a-z][\w-]*)(?:'s| (?:user|account)\b)|(?:what|what's|whats) (?:is "
        r"|does )?(?P<c>[a-z][\w-]*) (?:have )?running)"
    )
    for match in re.finditer(named, words) if "word" in claims.readers else ():
        index = words.count(" ", 0, match.start(match.lastgroup or 0))
        is_new = (claims.tags[index][Role.VALUE] < 0.5 or match[0].startswith("user ")) and match[
            match.lastgroup or 0
        ] not in _NOT_PEOPLE
        if is_new and index in claims.loose:
            return claims.take_tokens(index, index + 1).removesuffix("'s")
    mine = (
        r"\b(?:my (?:own |recent |last |latest |\w+ )?(?:commits?|processes|procs)|(?:by|as) me\b|(?:did"
        r"|have) i commit|i (?:committed|own|started))"
    )
    return "" if re.search(mine, words) else None


def _address(claims: Claims) -> str | None:
    if address := _first("address")(claims):
        return str(address)
    if (hosts := claims.of("hosts")) and len(hosts[0].value) == 1:
        return str(claims.take(hosts[0]).value[0])
    return _word(claims)


def _command(claims: Claims) -> str | None:
    command: str | None = _first("command")(claims)
    return command or _text(claims)


def _hosts(claims: Claims) -> tuple[str, ...] | None:
    hosts: tuple[str, ...] | None = _first("hosts")(claims)
    known = [index for index in claims.loose if claims.line.tokens[index].text in claims.around.hosts()]
    return (*(hosts or ()), *(claims.take_tokens(index, index + 1) for index in known)) or hosts


def _first(*kinds: str, markers: tuple[str, ...] | None = None) -> Callable[[Claims], Any]:
    def read(claims: Claims) -> Any:
        return next((claims.take(mention).value for mention in claims.of(*kinds, markers=markers)), None)

    return read


def _port(claims: Claims) -> int | None:
    markers = ("on",) if "number" in claims.readers and not claims.says("port", "listening", "bound") else None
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
        r"\b(?:first|last|final|latest|top|opening|bottom) (?:line|row|commit)\b(?! of code)", words
    ):
        return 1
    return count


def _span(claims: Claims) -> tuple[int, int] | None:
    span: tuple[int, int] | None = _first("span")(claims)
    words = " ".join(token.word for token in claims.line.tokens)
    edge = re.search(r"\b(?:first|top|header|(last|final)) (?:(\d+) lines|line|row)\b", words)
    if span or not edge or (edge[1] and not claims.changes):
        return span
    start, count = words.count(" ", 0, edge.start()), int(edge[2] or 1)
    claims.take_tokens(start, start + edge[0].count(" ") + 1)
    return (-count, -1) if edge[1] else (1, count)


def _line(claims: Claims) -> int | None:
    span = _first("span")(claims)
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
    "mode": _mode,
    "name": _name,
    "person": _person,
    "words": _words,
    "word": _word,
    "names": _names,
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
