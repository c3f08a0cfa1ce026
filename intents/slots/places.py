"""Files and folders named outright, each with the preposition that gives it its role."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dwim.intents.lexicon import ASKING, COMMON_WORDS, CONDITIONS, FILLER, FUNCTION_WORDS, REQUEST_VERBS
from dwim.intents.slots.line import ANY, CLAIMED, QUOTED, Found, Line, Token
from dwim.intents.slots.nouns import FOLDER
from dwim.intents.surroundings import WELL_KNOWN
from dwim.services.files.archives import suffix_of


class Place(NamedTuple):
    path: Path
    text: str
    """As typed, for a slot that wants a name or a word and not a path."""
    folder: bool
    """Whether it was called a folder, or is one."""
    pattern: bool = False


_IN = (
    r"in (?:or|and) (?:below|under)|in|inside(?: of)?|under(?:neath)?|within|from|out of|below|beneath"
    r"|across|throughout|at|on"
)
_TO = r"(?:over |back )?(?:to|into|onto|in to)|as"
_MARKER = rf"(?:(?:(?P<in>{_IN})|(?P<to>{_TO})|(?P<of>of)|(?P<for>for)) )?"
_TREE = r"(?: tree| hierarchy)?"
_NEVER_NAMES = (
    FUNCTION_WORDS
    | FILLER
    | (CONDITIONS - {"old"})
    | {"new", "empty", "same", "separate", "own", "different", "given", "specified"}
)
_PRONOUNS = frozenset("me it them us you this that there those these what where do be go last first now".split())
_NOT_DESTINATIONS = frozenset(
    """trash bin folders subfolders directories categories groups order disk clipboard usb cloud drive server phone
    mode owner group user permission permissions ascii utf-8 unix stdout
    printer email github uppercase lowercase upper lower case caps something somewhere""".split()
)
"""Unless there is such a folder, these mean something other than a new one."""
_INFINITIVE = {"how", "want", "need", "like", "have", "able", "going", "safe", "try", "listening", "used", "me", "way"}
_BEFORE_A_VERB = {"", "please", "you", "to", "just", "now", "then"}
_PATH_LIKE = re.compile(r"[~$]|\.|.*[/*]|.*[^.]\.[a-z0-9_]*[a-z][a-z0-9_]*$|.*\.\w+\.\d+$")
_NOT_PATHS = re.compile(
    r"(?:files?|folders?|and|dirs?|directories|regular|normal|cpu|ram|tcp|i)/\w+|e\.g|i\.e|tar\.\w+"
)


def find_marked(line: Line) -> None:
    """What is a place by its wording, whatever else the word could mean: "in logs", "the photos folder"."""
    around = line.around
    named = (
        (rf"(?:right |over )?here|(?:(?:the|this|my) )?(?:(?:current|present|working) )+{FOLDER}{_TREE}"
         rf"|this {FOLDER}{_TREE}|cwd",
         around.cwd),
        (rf"(?:(?:my|the) )?(?:user's )?home(?: {FOLDER}{_TREE})?(?! [a-z]+s\b)", around.home),
        (rf"(?:the )?parent(?: {FOLDER})?|(?:up )?(?:one|a) (?:level|{FOLDER}) (?:up|above)|up (?:one|a) "
         rf"(?:level|{FOLDER})",
         around.cwd.parent),
        (rf"(?:the )?root (?:{FOLDER}|file ?system){_TREE}|(?:the )?(?:whole|entire) (?:file ?)?system", Path("/")),
        (rf"(?:the|this|my) (?:whole |entire |current )?(?:repo|repository|project|codebase)(?: root"
         rf"| {FOLDER})?", None),
    )  # fmt: skip
    for pattern, path in named:
        for found in line.scan(rf"{_MARKER}(?P<x>{pattern})"):
            place = Place(path or around.project(), found["x"], folder=True)
            _claim(found, place, soft=path in (None, around.cwd), default="in" if "here" in found["x"] else "")
    for found in line.scan(r"(?:(?P<in>in|on|across) (?:the |this |my )?|(?<=search )the )(?P<x>(?:file ?)?system)"):
        _claim(found, Place(Path("/"), found["x"], folder=True), soft=True, default="in")
    article = r"(?:(?P<my>my) |the |an? )?(?:new )?"
    for found in line.scan(rf"{_MARKER}{article}(?P<x>{ANY}) (?:sub-?)?{FOLDER}{_TREE}"):
        token, introduced = found.typed("x")[0], found.span("x")[0] > found.span()[0]
        known = around.place(token.text) is not None and found.span("x")[0] > 0
        if token.word not in _NEVER_NAMES and (introduced or known or _is_literal(token)):
            _claim(found, _place(line, token, bool(found["my"]))._replace(folder=True))
    for found in line.scan(r"(?P<to>to|into) (?:the |my )?(?P<x>[^\s\x00\x01,/*]+(?: [^\s\x00\x01,/*]+){1,3})$"):
        tokens, before = found.typed("x"), line.word(found.span()[0] - 1)  # "to tax papers"
        words = {token.word for token in tokens}
        plain = words.isdisjoint((_NEVER_NAMES - {"new"}) | _NOT_DESTINATIONS | ASKING | {"folder", "directory", "dir"})
        first_is_whole = _is_literal(tokens[0]) or tokens[0].word in REQUEST_VERBS
        if plain and not first_is_whole and before not in _INFINITIVE:
            name = " ".join(token.text for token in tokens)
            _claim(found, _place(line, replace(tokens[0], text=name, word=QUOTED), mine=False), soft=True)
    for found in line.scan(rf"(?:(?P<in>{_IN})|(?P<to>{_TO})) {article}(?:{FOLDER}{_TREE} )?(?P<x>{ANY})"):
        token = found.typed("x")[0]
        if _is_literal(token) or _is_place(line, token) or (found["to"] and _is_new_name(found, token)):
            invented = not (_is_literal(token) or _is_place(line, token))  # or a verb: "anything to commit"
            _claim(found, _place(line, token, bool(found["my"])), soft=invented)


def find_bare(line: Line) -> None:
    """What is a path by its shape, or because there is a file of that name."""
    for found in line.scan(rf"(?:(?P<of>of) |(?P<for>for) )?(?:(?P<my>my) |the )?(?P<x>{ANY})"):
        token, end = found.typed("x")[0], found.span()[1]
        following = line.mention_at(end)
        adjective = following is not None and following.kind in ("kind", "type") and line.word(end) != "file"
        if _is_literal(token):
            _claim(found, _place(line, token, mine=False))
        elif token.word not in _NEVER_NAMES | ASKING and not adjective and line.word(end - 2) != "how":
            ordinary = token.word in COMMON_WORDS and (
                line.word(end - 2) in _BEFORE_A_VERB or _begins_object(line, end)
            )
            is_here = line.around.entry(line.around.cwd, token.text) and not ordinary
            if is_here or token.word in WELL_KNOWN or (found["my"] and _is_place(line, token)):
                _claim(found, _place(line, token, bool(found["my"])), soft=True)


def _begins_object(line: Line, index: int) -> bool:
    word = line.word(index)
    return word in ("the", "my", "all", "a") or (
        bool(word) and line.free[index] != CLAIMED and word not in _NEVER_NAMES
    )


def _is_literal(token: Token) -> bool:
    return token.word == QUOTED or bool(_PATH_LIKE.match(token.word) and not _NOT_PATHS.fullmatch(token.word))


def _is_place(line: Line, token: Token) -> bool:
    around = line.around
    if token.word in _NEVER_NAMES:
        return token is line.tokens[-1] and around.entry(around.cwd, token.text) is not None
    return bool(around.entry(around.cwd, token.text) or around.place(token.text) or token.word in WELL_KNOWN)


def _is_new_name(found: Found, token: Token) -> bool:
    """The last word of "move it to archive" is a place even though there is none yet."""
    start, end = found.span()
    line = found.line
    last = all(word in FILLER or word == CLAIMED for word in line.free[end:]) and not line.word(end).startswith("the")
    never = _PRONOUNS if end == len(line.tokens) and not found["to"].endswith("as") else _NEVER_NAMES
    plain = token.word not in never | _NOT_DESTINATIONS and not re.fullmatch(FOLDER, token.word)
    return last and plain and start > 0 and line.word(start - 1) not in _INFINITIVE and line.word(start + 1) != "a"


def _place(line: Line, token: Token, mine: bool) -> Place:
    around = line.around
    spoken = (
        None
        if _is_literal(token) and " " not in token.text
        else around.place(token.text, mine) or around.place(token.word, mine)
    )
    exact = around.entry(around.cwd, token.text)
    path = spoken if spoken and (mine or not exact) else around.path(token.text)
    is_pattern = bool(re.search(r"[*?]|\[.+\]", token.text)) and not around.exists(path)
    return Place(path, token.text, bool(spoken) or token.text.endswith("/") or around.is_folder(path), is_pattern)


def _claim(found: Found, place: Place, soft: bool = False, default: str = "") -> None:
    groups = found.match.groupdict()
    marker = next((name for name in ("in", "to", "of", "for") if groups.get(name)), default)
    if place.pattern:
        noun = "files"
    elif place.folder:
        noun = "folder"
    elif suffix_of(place.text):
        noun = "archive"
    else:
        noun = "file" if "." in place.text or found.line.around.exists(place.path) else "name"
    found.claim("path", place, f"{marker} {noun}", marker, soft)
