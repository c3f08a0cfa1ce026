"""The readers of slots that hold free text, which the tagger marks."""

import itertools
import re

from dwim.intents.lexicon import ASKING, CHARACTERS, COMMON_WORDS, FUNCTION_WORDS, NUMBERS, word_set
from dwim.intents.slots.claims import Claims, Role
from dwim.intents.slots.line import QUOTED
from dwim.intents.slots.modes import mode_change

_NOT_PEOPLE = (
    FUNCTION_WORDS
    | COMMON_WORDS
    | ASKING
    | word_set("cpu ram mem rss resident processor load pid actually really resource")
)


_AFTER_A_NAME = word_set("branch service process container package daemon now again")


_ASIDE = ("i", "i'm", "because", "since", "so")
_PRONOUNS = ("him", "her", "his", "them", "those", "these")
_PARTS_OF_A_NAME = word_set("chrome studio code desktop compose cli text browser player office")
"""They continue a package's name: google-chrome."""
_ME = ("me", "my", "myself", "i", "mine", "i've")


def read_text(claims: Claims, role: Role = Role.VALUE) -> str | None:
    """Of several stretches the likeliest, so that the others are left over."""
    line, spans = claims.line, claims.spans(role)
    if not spans:
        unsure = (1 - claims.tags[index][role] for index in claims.loose if claims.line.word(index) not in _NOT_PEOPLE)
        claims.sureness = min([claims.sureness, *(() if claims.required else unsure)])
        return None
    start, end = max(spans, key=lambda span: max(claims.tags[index][role] for index in range(*span)))
    for later_start, later_end in spans:  # one word between was misjudged
        is_a_series = line.word(end - 1).isdigit() and line.word(later_start).isdigit()
        is_apart = QUOTED in (line.word(end - 1), line.word(later_start)) or (line.is_joiner(end) and not is_a_series)
        if later_start == end + 1 and not is_apart:
            end = later_end
    if role is Role.VALUE and claims.changes and (port := line.mention_at(start)) and port.kind == "port":
        start = port.start  # "add port 22 to …"
    for earlier_start, earlier_end in reversed(spans):
        if earlier_end + 1 == start and line.word(earlier_end - 1).isdigit() and line.word(start).isdigit():
            start = earlier_start
    if (
        end - start == 2
        and line.word(start) in ("string", "word", "text")
        and line.word(start - 1) in ("containing", "the", "for")
    ):
        claims.take_tokens(start, start + 1)
        start += 1
    if (
        end - start == 1
        and line.word(start) in ("a", "an", "the", "which", "that")
        and line.tokens[start].text.islower()
        and "names" not in claims.readers
        and line.word(end) not in ("", "in", "with", "to")
    ):
        return None
    pronouns = (*_PRONOUNS, "it", "that") if "name" in claims.readers and line.word(end) == "to" else _PRONOUNS
    if (
        claims.capability.careful
        and end - start == 1
        and line.word(start) in pronouns
        and line.word(start - 1) != "word"
    ):
        return None
    quoted = [index for index in range(start, end) if line.word(index) == QUOTED]
    while (
        end - start > 1 and line.word(end - 1) in ("it", "them", "in", "please") and claims.tags[end - 1][role] < 0.95
    ):
        end -= 1
    if end - start > 2 and not claims.readers & {"words", "command"} and line.typed(end - 2, end) == "for me":
        end -= 2
    if "word" in claims.readers:  # a name ends at its noun: "the migration sandbox differs"
        end = next((index for index in range(start + 1, end) if line.word(index) in ("sandbox", "container")), end)
    if end - start > 1 and line.word(end - 1) == "again" and not claims.changes and line.text.endswith("?"):
        end -= 1
    if len(quoted) == 1 and line.text[line.tokens[quoted[0]].start] in "\"'“‘`" and "command" not in claims.readers:
        start, end = quoted[0], quoted[0] + 1
    while "word" in claims.readers and end - start > 1 and line.word(end - 1) in _AFTER_A_NAME:
        end -= 1
    return claims.take_marked(start, end, role)


def read_words(claims: Claims) -> str | None:
    spans = claims.spans(Role.VALUE)
    if "file" in claims.readers and not claims.required and _is_only_a_file(claims, spans):
        return None
    said = [m for m in claims.of("content") if len(spans) == 1 and m.start < spans[0][0] and spans[0][1] == m.end]
    text = (
        claims.take_tokens(said[0].end - len(said[0].value.split()), said[0].end)
        if said and claims.line.word(said[0].end - 1) != QUOTED and "name" not in claims.readers and not claims.changes
        else read_text(claims)
    )
    if text and claims.changes and "destination" in claims.readers and _is_described(claims, text):
        claims.sureness = 0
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
    if (
        text
        and "files" in claims.readers
        and re.search(rf"for (?=an? \w+ in)(?:an? )?{re.escape(text)}", claims.line.text)
    ):
        return None
    if text and "files" in claims.readers and not claims.changes:
        if (
            len(claims.line.tokens) > 8
            and re.match(r"(?:list|display|print|show)s? all ", claims.line.text.lower())
            and not re.search(r"[\"'`‘“]|\blines?\b|contain|occurr", claims.line.text)
        ):
            claims.sureness = 0.2  # more often a kind of thing than the very text
        if re.search(
            rf"\bfor (?:(?:the|an?|all) )*(?:regular )?(?:files?|folders?"
            rf"|director\w+),? \W?{re.escape(text)}|\bfor (?:all |the )*{re.escape(text)} files\b",
            claims.line.text,
        ):
            return None
        if re.search(rf"\b(?:with|in) an? {re.escape(text)}\b", claims.line.text) and CHARACTERS.get(text):
            return CHARACTERS[text]
        text = re.sub(r"^([A-Z]{3,}|\d{3})s$", r"\1", text)  # TODOs, 404s
        caseless = [claims.take(mention) for mention in claims.of("caseless")]
        return text.lower() if caseless else text  # lower case matches any case
    if text and text in CHARACTERS and re.search(rf"\b(?:with|in) an? {text}\b", claims.line.text):
        return CHARACTERS[text]
    return text


def _is_described(claims: Claims, text: str) -> bool:
    """ "Add a title" does not say what the title is."""
    return text.islower() and bool(re.search(rf"^\w+ (?:an?|some) {re.escape(text)} (?:to|at|in)", claims.line.text))


def _is_only_a_file(claims: Claims, spans: list[tuple[int, int]]) -> bool:
    """Where either text or a file will do, a bare name such as ca.crt is the file."""
    paths = claims.of("path")
    is_marked = len(paths) == 1 and spans == [(paths[0].end - 1, paths[0].end)]
    return is_marked and bool(re.fullmatch(r"(?!eyj)[\w/~.-]+\.[a-z]{2,4}", claims.line.word(paths[0].end - 1)))


def read_word(claims: Claims) -> str | None:
    text, line = read_text(claims), claims.line
    is_asked_after = line.word(0) == "is" and line.word(2) in ("running", "still", "up", "alive") and 1 in claims.loose
    if not text and is_asked_after and "person" in claims.readers and line.word(1) not in _NOT_PEOPLE:
        return claims.take_tokens(1, 2)  # "is postgres running", though in other lines that is a user
    if text and claims.changes and text.startswith(("/", "~")):  # no branch or service is called so
        claims.sureness = 0
    return text and text.removesuffix("'s")


def read_name(claims: Claims) -> str | None:
    if claims.line.text.lower().rstrip(".").endswith(" to the current user"):
        claims.take_tokens(len(claims.line.tokens) - 3, len(claims.line.tokens))
        return "me"
    chosen_by = [m for m in claims.of("kind")[1:] if claims.words(m)[0] == "with" and len(claims.words(m)) > 2]
    name = read_text(claims, Role.TARGET)
    if any(m not in claims.mentions for m in chosen_by) and claims.line.word(0) == "add":
        claims.sureness = 0  # in "add .a to the files with the .b extension", .b says which
    is_no_text = "words" in claims.readers and re.search(r" with (?:an? )?(?:empty|blank)\b", claims.line.text)
    return "nothing" if is_no_text and name in ("empty", "blank", "empty string", "an empty string") else name


def read_names(claims: Claims) -> tuple[str, ...] | None:
    names = []
    spans, called = claims.spans(Role.VALUE), claims.of("named")
    if called and all(called[0].start <= start and end <= called[0].end for start, end in spans):
        return _as_one(claims, tuple(claims.take(called[0]).value))
    aside = (
        next((i for i in range(spans[0][1], len(claims.line.tokens)) if claims.line.word(i) in _ASIDE), None)
        if spans
        else None
    )
    for start, end in (span for span in spans if aside is None or span[0] < aside):  # "remove steam, i have exams"
        cuts = [start - 1, *(index for index in range(start, end) if claims.line.is_joiner(index)), end]
        for first, last in itertools.pairwise(cuts):
            names += [claims.take_marked(first + 1, last, Role.VALUE)] if last > first + 1 else []
    if len(names) == 1 and re.fullmatch(r"\d+(?:,\d+)+", names[0]) and not claims.changes:
        names = names[0].split(",")
    if len(names) > 2 and NUMBERS.get(names[0].lower()) == len(names) - 1:  # "three folders: a, b and c"
        del names[0]
    are_several = len(names) == 1 and any(m.kind == "type" and m.mask.endswith("s") for m in claims.line.mentions)
    are_words = claims.capability.careful and "folder" not in claims.readers  # no package has a space in its name
    if are_words:
        names = [re.sub(rf" (?=(?:{'|'.join(_PARTS_OF_A_NAME)})$)", "-", name) for name in names]
    are_words |= are_several and claims.line.word(spans[0][0]) != QUOTED
    are_words |= len(names) > 1 and all(re.fullmatch(r"[a-z_-]+\d+", word) for name in names for word in name.split())
    words = (word for name in names for word in (name.split() if are_words else [name]))
    return _as_one(claims, tuple(dict.fromkeys(words))) or None


def _as_one(claims: Claims, names: tuple[str, ...]) -> tuple[str, ...]:
    """ "A folder called Research and Development" is one."""
    whole = " and ".join(names)
    is_one = re.search(rf"\ban? (?:new )?(?:folder|directory) (?:called|named) {re.escape(whole)}", claims.line.text)
    return (whole,) if is_one and len(names) == 2 and not re.search(r"[./]", whole) else names


def read_mode(claims: Claims) -> str | None:
    """The marked words say what it becomes. The loose ones may add for whom, or that it is taken away."""
    if by_class := claims.of("modes"):
        return str(claims.take(by_class[0]).value)
    spans, line = claims.spans(Role.TARGET), claims.line
    digits = [
        index
        for index, token in enumerate(line.tokens)
        if re.fullmatch("0?[0-7]{3}", token.text) and line.word(index - 1) == "to"
    ]
    if not (digits or spans):
        digits = [index for index, token in enumerate(line.tokens) if re.fullmatch("0?[0-7]{3}", token.text)]
        for mention in claims.of("mode") if len(digits) == 1 else ():  # "give it 640 permissions"
            claims.take(mention)
    spans = [(digits[0], digits[0] + 1)] if len(digits) == 1 else spans
    places = [m for m in claims.of("path") if m.marker == "in"]  # "make all inside Taxes read only"
    spans = [(max([start, *(m.end for m in places if start < m.end < end)]), end) for start, end in spans]
    spans = [(start, end) for start, end in spans if not any(m.start <= start and end <= m.end for m in places)]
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


def read_person(claims: Claims) -> str | None:
    if owners := claims.of("owner"):
        return str(claims.take(owners[0]).value or "")
    words = " ".join(token.word for token in claims.line.tokens)
    if "word" not in claims.readers and (text := read_word(claims)):
        return "" if text.lower() in _ME else text
    named = (
        r"\b(?:(?:(?:as |by |under )?user|account|as|by|under|(?:processes|procs) (?:of|for|from)) (?P<a>[a-z][\w-]*)"
        r"|(?!is )(?<!my )(?<!')(?P<b>(?<!the )[a-z][\w-]*(?='s(?! \w+ing))|[a-z][\w-]*(?= (?:user|account)\b))"
        r"|(?:what|what's|whats) (?:is |does )?(?P<c>[a-z][\w-]*) (?:have )?running)"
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
