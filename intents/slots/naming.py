"""Conditions on what a file is called, and on the text that it holds."""

import glob
import itertools
import re

from dwim.intents.lexicon import CHARACTERS, CONDITIONS, FUNCTION_WORDS
from dwim.intents.slots.line import ANY, CLAIMED, QUOTED, Found, Line, Mention, Token

_STOP = "|".join(
    sorted(
        FUNCTION_WORDS
        | CONDITIONS
        | {
            "now",
            "thanks",
            "again",
            "lol",
            "anywhere",
            "somewhere",
            "sorted",
            "located",
            "residing",
            "pointing",
            "ignoring",
            "recursively",
            "starting",
            "instead",
            "regardless",
            "case",
            "everywhere",
            "recursive",
        }
    )
)
_DONE_TO_THEM = (
    r"(?:moved|copied|deleted|removed|trashed|zipped|archived|renamed|backed)(?: \x00| up\b| into\b| to\b)|written in"
)
"""In "I'd like the files that say draft moved to old", the text ends before the verb."""
_MORE_WORDS = rf"(?: (?!(?:{_STOP})(?!\S)|{_DONE_TO_THEM})[^\s\x00\x01,]+)*"
_PHRASE = rf"(?:\x01|{ANY}{_MORE_WORDS})"
_ITEM = rf"(?!(?:{_STOP}|\w+(?:ed|ing))(?!\S)){ANY}"
_LIST = (
    rf"(?:(?:either|an?|the) )?(?:white (?=space))?(?:(?:word|string|text|name(?: pattern)?"
    rf"|pattern(?= {ANY})|letters?|characters?"
    rf"|prefix|suffix|extensions?|substring) )?(?P<x>{ANY}(?: (?:, )?(?:or|,) (?:(?:with"
    rf"|in) )?{_ITEM})*)(?: (?:characters?|extensions?|suffix|prefix))?"
)
_THEIR_NAME = r"(?:the |their |its |his |her )?(?:file ?|base ?)?(?:names?|titles?)"
_WHOSE_NAME = (
    rf"(?:(?:(?:whose|with|having|where|have|has) (?:an? )?{_THEIR_NAME}|file ?names?|names) (?:that |which )?)"
)
_IN_THEIR_NAME = rf"(?:(?:any|some)where )?(?:\(?case[- ]insensitive\)? )?in {_THEIR_NAME}"
_THE_TEXT = r"(?:(?:the|a) )?(?:word|text|string|phrase|term|keyword) "
_SAYER = re.compile(r"that|which|just|only|simply|what\w*|where\w*|it|file|one|line|.*\..*")
_NEVER_NAMED = ("the", "this", "these", "those", "my", "all", "on")
_CLASSES = {"digit": "[0-9]", "number": "[0-9]"}
_UNCLEAR = {
    "uppercase",
    "lowercase",
    "capital",
    "upper",
    "lower",
    "special",
    "any",
    "same",
    "specific",
    "given",
    "regex",
    "regular",
    "one",
    "two",
    "three",
    "only",
    "newline",
    "non",
    "certain",
    "letter",
    "vowel",
    "pattern",
}


def find(line: Line) -> None:
    _names(line)
    _content(line)


def _values(found: Found) -> list[Token]:
    return [token for token in found.typed("x") if token.word not in ("or", "and", ",", "with", "in")]


def _literal(token: Token) -> str:
    noun = token.text.lower().removesuffix("s") if token.word != QUOTED else ""
    return _CLASSES.get(noun) or glob.escape(CHARACTERS.get(noun, token.text))


def _names(line: Line) -> None:
    holding = r"(?:with|having|have|has|containing|contains?|includ(?:es?|ing))"
    start = r"(?:start|begin|commence?)(?:s|n?ing)? (?:with|by)"
    end = r"(?:end|finish|terminate?)(?:e?s|ing)? (?:with|in|on|by)"
    for found in line.scan(rf"{_WHOSE_NAME}?{start} (?P<a>{ANY})(?: ,)? and {end} (?P<b>{ANY})"):
        found.claim("names", ("*".join(_literal(found.typed(group)[0]) for group in "ab"),))
    shapes = (
        ("{}*", rf"{_WHOSE_NAME}?{start} {_LIST}(?: {_IN_THEIR_NAME})?"),
        ("{}*", rf"(?:with (?:the |a )?prefix|prefixed(?: with| by)?) {_LIST}"),
        ("*{}", rf"(?:{_WHOSE_NAME}?{end}|with (?:the )?ending) {_LIST}(?: {_IN_THEIR_NAME})?"),
        ("*{}*", rf"{holding} {_LIST} {_IN_THEIR_NAME}"),
        ("*{}*", rf"{holding} (?=the name ){_LIST} in (?:it|them)"),
        ("*{}*", rf"{_WHOSE_NAME}(?:contain(?:s|ing)?|includ(?:es?|ing)|has|have|like) {_LIST}"),
        ("*{}*", rf"(?:(?:named|called) (?:something )?like|{_WHOSE_NAME}?match(?:es|ing)?(?! whole words?)) {_LIST}"),
    )
    for shape, pattern in shapes:
        for found in line.scan(pattern):
            values = _values(found)
            names = [
                token.text if "*" in token.text or "?" in token.text else shape.format(_literal(token))
                for token in values
            ]
            stems = [f"{name}.*" for name in names if shape == "*{}" and "." not in name and name[1:2] in "_-"]
            unclear = any(
                token.word in _UNCLEAR | FUNCTION_WORDS or re.search(r"[\\^|]|\.\*.|\$$", token.text)
                for token in values
            )
            found.claim("unclear" if unclear else "names", (*names, *stems), "matching name")
    for found in line.scan(rf"(?<=without )(?P<x>{ANY}) {_IN_THEIR_NAME}"):
        found.claim("names", (f"*{_literal(found.typed('x')[0])}*",), "matching name")
    for found in line.scan(r"(?:contain(?:s|ing)?|with) (?:white ?)?spaces?(?= (?:without|under|in the cur|\x00)|$)"):
        found.claim("unclear", None)  # in the name, or in the text?
    named = (
        rf"(?:(?:named|called)(?: (?:as|is|are)(?= {ANY}))?|(?:en)?titled|{_WHOSE_NAME}(?:is|are|of)(?! not)"
        rf"|(?:with|by|under|have|has|having)(?: the| a)? "
        rf"(?:file ?)?names?(?: of| pattern)?|"
        rf"(?:and )?(?:call|name) it)"
    )
    for found in line.scan(rf"{_WHOSE_NAME}(?:(?:is|are) not|isn'?t|aren'?t) (?P<x>{ANY})"):
        found.claim("except", [[Mention("named", (found.typed("x")[0].text,), *found.span())]])
    for found in line.scan(rf"{_WHOSE_NAME}do(?:es)?(?:n'?t| not) (?:contain|include|have) (?P<x>{ANY})"):
        found.claim("except", [[Mention("names", (f"*{_literal(found.typed('x')[0])}*",), *found.span())]])
    item = rf"(?!(?:{_STOP})(?!\S)){_PHRASE}"
    for found in line.scan(rf"{named} (?:either |exactly )?(?P<x>{_PHRASE}(?: (?:, )?(?:or|and|,) {item})*)"):
        groups = itertools.groupby(found.typed("x"), lambda token: token.word in ("or", "and", ","))
        names = [" ".join(token.text for token in group) for separator, group in groups if not separator]
        is_a_noun = found["x"].partition(" ")[0] in _NEVER_NAMED or found.match[0].endswith("names of files")
        is_a_noun &= not (found.match[0].startswith("called my ") and line.word(found.span()[0] - 2) in ("a", "new"))
        if names and not is_a_noun and line.word(found.span()[0] - 1) not in ("a", "an", "the"):
            is_a_clause = (
                any(" " in name for name in names)
                and QUOTED not in found["x"]
                and re.search(r"names? (?:is|are|of)", found.match[0])
            )
            found.claim("unclear" if is_a_clause else "named", tuple(names), "called name", "named")


def _content(line: Line) -> None:
    holds = r"(?:contain(?:s|ing)?|mention(?:s|ing)?|say(?:s|ing)?|referenc(?:es|ing)|talk(?:s|ing)? about)"
    start = (
        r"(?:(?:any|some)thing about )?(?!(?:of|the|an?|all|in|only|no|any|more|less|at|from|to|inside"
        r"|under|and|or|file|files)(?!\S))"
    )
    for pattern in (
        rf"(?:(?:{holds}|with|having|have|has|for|of) |(?=(?:the|a) )){_THE_TEXT}(?!count\b)(?!(?:files?|documents?"
        rf"|docs?)\b){start}(?P<x>{_PHRASE})"
        rf"(?:(?: written)? in (?:it|them))?",
        rf"{holds} {start}(?P<x>{_PHRASE})(?: in (?:it|them))?",
        rf"(?:with|having|have|has) (?!(?:my|an?|the|nothing) )(?P<x>{_PHRASE}) (?:in (?:it|them)|inside"
        rf"(?: (?:it|them))?$)",
    ):  # fmt: skip
        for found in line.scan(pattern):
            if found.match[0].startswith("says ") and not _SAYER.fullmatch(line.word(found.span()[0] - 1)):
                continue  # "everyone says vlc is good"
            if line.word(found.span()[0] - 1) not in ("my", "a") or found.match[0].startswith(("contain", "mention")):
                end = found.span()[1]
                another = line.word(end) in ("and", "or") and line.free[end + 1 : end + 2] not in ([], [CLAIMED])
                kind = "unclear" if another and line.word(end + 1) not in FUNCTION_WORDS else "content"
                found.claim(kind, " ".join(token.text for token in found.typed("x")), "containing text")
