"""A line as tokens, and the mentions that parsers have claimed in it."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from dwim.intents.shorthand import SHORT_FORMS
from dwim.intents.surroundings import Surroundings
from dwim.services.files.kinds import KINDS

QUOTED, CLAIMED = "\x01", "\x00"
ANY = r"[^\s\x00,]+"
"""In a pattern: any one token that is still free."""

_TOKEN = re.compile(
    r"""[(\[]?(?: "(?P<double>[^"]*)" | [“”](?P<curly>[^“”]*)[“”] | `(?P<tick>[^`']*)[`']
      | ['‘](?P<single>(?:[^'’]|(?<=\w)['’](?=\w))*)['’] )[)\]]?(?=[\s,.;:?!]|$)
      | (?P<bare>(?:\\\s|\S)+)""",
    re.VERBOSE,
)
_CAPITALISED = re.compile(r"[A-Z][a-z]")
_EXTENSION = re.compile(r"\*?\.(?!env$|git$|svn$)\w{1,4}")
_A_NOUN = re.compile(r",? (?:files?|and|or|extension)\b|, ")
_A_MEDIUM = re.compile(r" (?:images?|pictures?|photos?|videos?|archives?|documents?|files)\b")
_DIGITS = re.compile(r"(?!0[xbo])\d[\d.,]*")
_KINDS = frozenset(extension for extensions in KINDS.values() for extension in extensions)
DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_SHORT_DAYS = {day[:length]: day for day in DAYS for length in (3, 4, 5)}
_COMPARATIVES = frozenset("bigger larger smaller older newer greater".split())
_LONGEST_NAME = 8
_SIGNS = {"->": "to", "=>": "to", "→": "to", "+": "and", "@": "at"}


@dataclass(frozen=True)
class Token:
    text: str
    """As typed, without its quotes."""
    word: str
    """What patterns see: lower case and spelt right, or QUOTED for text that must be taken literally."""
    start: int
    end: int


@dataclass
class Mention:
    kind: str
    value: Any
    start: int
    end: int
    mask: str = ""
    """What the classifier sees in its place."""
    marker: str = ""
    """The preposition that gives it its role: in, to, of, for, on or named."""
    soft: bool = False
    """If no slot takes it, it may still be ordinary wording: "recent" in "recent commits"."""


@dataclass(frozen=True)
class Found:
    """A pattern's match, in tokens."""

    match: re.Match[str]
    line: "Line"

    def __getitem__(self, group: str) -> str:
        return self.match[group] or ""

    def span(self, group: str | int = 0) -> tuple[int, int]:
        start, end = self.match.span(group)
        return self.match.string.count(" ", 0, start), self.match.string.count(" ", 0, end) + 1

    def typed(self, group: str) -> list[Token]:
        return self.line.tokens[slice(*self.span(group))]

    def claim(self, kind: str, value: Any, mask: str = "", marker: str = "", soft: bool = False) -> None:
        self.line.claim(Mention(kind, value, *self.span(), mask, marker, soft))


@dataclass
class Line:
    text: str
    tokens: list[Token]
    around: Surroundings
    mentions: list[Mention] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.free = [token.word for token in self.tokens]
        self._shadow = " ".join(self.free)
        self._owners: dict[int, Mention] = {}

    def scan(self, pattern: str) -> Iterator[Found]:
        """Matches of whole tokens, among those not yet claimed."""
        for match in compiled(pattern).finditer(self._shadow):
            yield Found(match, self)

    def claim(self, mention: Mention) -> None:
        self.mentions.append(mention)
        self._owners |= dict.fromkeys(range(mention.start, mention.end), mention)
        self.free[mention.start : mention.end] = [CLAIMED] * (mention.end - mention.start)
        self._shadow = " ".join(self.free)

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def is_joiner(self, index: int) -> bool:
        return self.word(index) in ("and", "or", ",", "&")

    def mention_at(self, index: int) -> Mention | None:
        return self._owners.get(index)

    def masked(self) -> str:
        """The line with each value replaced by a word for its kind, so that the classifier sees its shape."""
        return " ".join(self.masked_words()[0])

    def masked_words(self) -> tuple[list[str], list[int]]:
        """Its words; and for each token the number of the word that stands for it, or -1 if none does."""
        words: list[str] = []
        places: list[int] = []
        for index, word in enumerate(self.free):
            mention = self.mention_at(index)
            if mention is None:
                words.append(
                    "name" if word == QUOTED else _DIGITS.sub("9", word) if word[0] in "(-0123456789" else word
                )
            elif index == mention.start:
                words += mention.mask.split()
            places.append(-1 if mention and not mention.mask.strip() else len(words) - 1)
        return words, places

    def typed(self, start: int, end: int) -> str:
        """Those tokens as typed, less quotes around the whole and the sentence's own punctuation."""
        first, last = self.tokens[start], self.tokens[end - 1]
        if first is last:
            return first.text
        text = self.text[first.start : last.end]
        return text if last.word == QUOTED else text[: text.rfind(last.text) + len(last.text)]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


def tokenize(text: str, around: Surroundings, correct: Callable[[str], str]) -> list[Token]:
    names = around.names(around.cwd)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        bare = match["bare"]
        if bare is None:
            quoted = match[match.lastgroup or 0]
            is_extension = _EXTENSION.fullmatch(quoted) and _A_NOUN.match(text, match.end())  # the ".c" files
            is_a_kind = quoted.lower() in _KINDS and _A_MEDIUM.match(text, match.end())  # the "tif" images
            tokens.append(Token(quoted, quoted.lower() if is_extension or is_a_kind else QUOTED, *match.span()))
            continue
        literal = re.sub(r"\\(\s)", r"\1", bare)
        word = literal if literal.lower() in names else _unpunctuated(literal)
        if several := _several_words(word, match.start(), names):
            tokens += several
        elif word:
            plain = word.lower().replace("’", "'")
            if plain not in names and not word.isupper():
                plain = _written_out(plain, tokens[-1].word if tokens else "", text[match.end() :].lstrip())
            spaced = literal != bare or not plain.isprintable()
            tokens.append(
                Token(
                    word,
                    QUOTED if spaced else plain if plain in names or word.isupper() else correct(plain),
                    *match.span(),
                )
            )
        if bare.endswith((",", ";")) and word != literal:
            tokens.append(Token(",", ",", match.end() - 1, match.end()))
    if (
        len(tokens) > 4
        and tokens[-1].text == "."
        and tokens[-2].word not in ("in", "to", "into", "from", "under", "of", "and")
    ):
        tokens.pop()  # a full stop after a space
    return _join_names(tokens, around, names)


def _several_words(word: str, start: int, names: Collection[str]) -> list[Token]:
    """Unless there is such a folder, "png/jpg" is two kinds, and "mode/owner" two words if it starts the line."""
    if (negated := re.fullmatch(r"non-(\w+)", word.lower())) and negated[1].removesuffix("s") in (*KINDS, *_KINDS):
        return [Token(word[:3], "non", start, start + 3), Token(word[4:], negated[1], start + 4, start + len(word))]
    parts = re.split(r"([/+,])", word.lower())
    if len(parts) < 3 or parts[0] in names:
        return []
    are_kinds = all(part in _KINDS or part.removesuffix("s") in _KINDS for part in parts[::2])
    if not (are_kinds or (not start and all(len(part) > 1 and part.isalpha() for part in parts[::2]))):
        return []
    edges = itertools.pairwise(itertools.accumulate(map(len, parts), initial=0))
    return [
        Token(word[first:last], part if part.isalnum() else "or" if are_kinds else "and", start + first, start + last)
        for part, (first, last) in zip(parts, edges, strict=True)
    ]


def _written_out(word: str, before: str, rest: str) -> str:
    if word in ("u", "ya", "ye") and (before in ("can", "could", "would", "will", "do") or rest.startswith("made")):
        return "you"
    if word in _SIGNS and (word not in "+@" or (before and rest and not (word == "+" and before[-1].isdigit()))):
        return _SIGNS[word]
    if word in ("n", "'n'", "&", "+") and before and re.match(r"[\w~.]", rest) and (word != "+" or rest[0].isalpha()):
        return "and" if before not in ("top", "last", "first", "the", "letter", "with", "to") else word
    if word == "mine" and before in ("to", "in", "into", "from", "on") and rest[:1].isalpha():
        return "my"
    if word in _SHORT_DAYS and before in ("since", "before", "after", "last", "until", "till"):
        return _SHORT_DAYS[word]
    if word == "img" and before in ("or", "and") and rest.startswith("files"):
        return ".img"
    if word == "then" and before in _COMPARATIVES:
        return "than"
    if word == "no" and rest.startswith("of "):
        return "number"
    if word == "tf" and before in ("where", "what", "who", "why"):
        return "damn"
    if word == "dl" and not before:
        return "download"
    if word == "1st" and re.match(r"\d\d?\b|lines?\b|rows?\b", rest):
        return "first"
    if word.endswith("'s") and word[:-2] in SHORT_FORMS:
        return f"{SHORT_FORMS[word[:-2]]}'s"
    return SHORT_FORMS.get(word, word)


def _unpunctuated(word: str) -> str:
    if word.rstrip(",?!").endswith(("/.", "/..")) or word.rstrip(",?!") in (".", ".."):
        return word.rstrip(",?!")
    word = word.rstrip(".,;:!" if "*" in word else ".,;:!?")
    if re.fullmatch(r"\(\d\)", word):
        return word  # a browser's mark of a second download
    if word.startswith("(") and (word.endswith(")") or ")" not in word):
        word = word[1:]
    return word[:-1] if word.endswith(")") and "(" not in word else word


def _join_names(tokens: list[Token], around: Surroundings, names: Collection[str]) -> list[Token]:
    """`tax return.pdf` is one token where there is such a file, and `My Tax Papers` is one by its capitals."""
    joined, start = [], 0
    titled = len(tokens) > 1 and tokens[0].text.istitle() and tokens[1].text.istitle()
    while start < len(tokens):
        existing = _existing_run(tokens, start, around, names) if start else 0
        end = max(existing, start if titled or not start else _capital_run(tokens, start))
        text = " ".join(token.text for token in tokens[start:end])
        end = start + 1 if text == "Read Only" and existing != end else end
        if end > start + 1:
            joined.append(Token(text, QUOTED, tokens[start].start, tokens[end - 1].end))
        else:
            joined.append(tokens[start])
        start = max(end, start + 1)
    return joined


def _existing_run(tokens: list[Token], start: int, around: Surroundings, names: Collection[str]) -> int:
    folder, slash, first = tokens[start].text.rpartition("/")
    names = around.names(around.path(folder + slash)) if slash else names
    name, longest = first.lower(), start
    for end, token in enumerate(tokens[start + 1 : start + _LONGEST_NAME], start + 2):
        name = f"{name} {token.text.lower()}"
        longest = end if name in names else longest
    return longest


def _capital_run(tokens: list[Token], start: int) -> int:
    end = start
    while end < len(tokens) and tokens[end].word != QUOTED and _CAPITALISED.match(tokens[end].text.rpartition("/")[2]):
        end += 1
        if tokens[end - 1].end - tokens[end - 1].start > len(tokens[end - 1].text):
            break  # a sentence ends here
        if "." in tokens[end - 1].text.rpartition("/")[2] or "/" in "".join(t.text for t in tokens[end : end + 1]):
            break
    return end
