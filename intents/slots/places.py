"""Files and folders named outright, each with the preposition that gives it its role."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dwim.intents.lexicon import ASKING, COMMON_WORDS, CONDITIONS, FILLER, FUNCTION_WORDS
from dwim.intents.slots.line import ANY, CLAIMED, QUOTED, Found, Line, Mention, Token, compiled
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
    others: tuple[Path, ...] = ()
    """Further folders of that name, any of which may be meant."""


_IN = (
    r"(?:in|under|at) (?:or|and) (?:below|under)|(?:starting|rooted) (?:from|at|in)|in|inside(?: of)?|under(?:neath)?"
    r"|within|from|out of|(?<!kick )(?<!fire )off(?: of)?|through|below|beneath"
    r"|across|throughout|at|on(?! earth)"
)
_TO = r"towards?|(?:over |back )?(?:to|into|onto|in to)|as"
MARKER = rf"(?:(?:(?P<in>{_IN})|(?P<to>{_TO})|(?P<of>of)|(?P<for>for)) )?"
_NO_PLURAL = r"(?! (?!pls|thanks|is|as|has|was|does)[a-z]+s\b)"
_TREE = r"(?: trees?| hierarchy)?"
_NEVER_NAMES = (
    FUNCTION_WORDS
    | FILLER
    | (CONDITIONS - {"old"})
    | {"new", "empty", "same", "separate", "own", "different", "given", "specified"}
)
_NEVER_BARE_NAMES = _NEVER_NAMES | ASKING
_ORDINARY = _NEVER_BARE_NAMES | COMMON_WORDS
_QUALIFYING = frozenset(
    "one previous working root home parent top main target destination source certain particular another "
    "specific sub preceding last prior".split()
)
_ROLES = frozenset({"user", "owner", "group"})
"""They come before a name, as in "to the user olga"."""
_BEFORE_A_VERB = {"", "please", "you", "to", "just", "now", "then"}
_SENDING = frozenset("move shift copy mv cp send put add transfer extract unpack unzip back backup".split())
_PATH_LIKE = re.compile(
    r"[~$]|\.|.*[/*]|.*[^.]\.[a-z0-9_]*[a-z][a-z0-9_]*(?:'s)?$|.*\.\w+\.\d+$|(?:docker|jenkins|vagrant|gem|proc|pip)file$"
    r"|node_modules$|sshd?_config$|authorized_keys$|known_hosts$|id_(?:rsa|ed25519)$"
)
_AN_EXTENSION = re.compile(r"\.\w{1,4}")
_NOT_PATHS = re.compile(
    r"(?:files?|folders?|and|dirs?|directories|regular|normal|cpu|ram|tcp|i|y|min|rx|ahead|fetch|pid)/\w+|e\.g|i\.e|tar\.\w+"
    r"|\w+/(?:normal|regular)|(?:created|modified|changed|accessed)/\w+ed"
)


def find_marked(line: Line) -> None:
    """What is a place by its wording, whatever else the word could mean: "in logs", "the photos folder"."""
    around = line.around
    named = (
        (rf"(?:right |over )?here|(?:(?:the|this|my|an?) )?(?:(?:current|present|working|actual) )+{FOLDER}{_TREE}"
         rf"|this {FOLDER}{_TREE}|cwd|(?<=in )the {FOLDER} tree(?=$| ,)",
         around.cwd),
        (rf"(?:(?:my|the|your) )?(?:user'?s )?home(?: {FOLDER}{_TREE})?{_NO_PLURAL}", around.home),
        (rf"(?:the )?parent(?: {FOLDER})?(?! (?:{FOLDER} )?of)|(?:up )?(?:one|a) (?:level|{FOLDER}) (?:up|above)"
         rf"|up (?:one|a(?= \w+$| level)) (?:level|{FOLDER})",
         around.cwd.parent),
        (rf"(?:the )?root (?:{FOLDER}|file ?system){_TREE}|(?:the |my )?(?:whole|entire) (?:"
         rf"(?:file ?)?system|file hierarchy|machine|computer)", Path("/")),
        (rf"(?:the|this|my|a(?= git)) (?:whole |entire |current )?(?:(?:git )?repo|(?:git )?repository"
         rf"|project|codebase|(?<=the )"
         rf"(?:source )?code(?! (?:folder|dir|file)))(?: root"
         rf"| {FOLDER})?", None),
    )  # fmt: skip
    for found in line.scan(r"(?P<to>to|into) (?P<x>the root)$") if line.word(0) in _SENDING else ():
        claim_place(found, Place(around.project(), found["x"], folder=True))
    for pattern, path in named:
        for found in line.scan(rf"{MARKER}(?P<x>{pattern})"):
            place = Place(path or around.project(), found["x"], folder=True)
            claim_place(
                found,
                place,
                soft=path in (None, around.cwd) or _is_the_machine(found),
                default="in" if "here" in found["x"] else "",
            )
    for found in line.scan(
        r"(?:(?P<in>in|on|across) (?:the |this |my |your )?|(?<=search )the )(?P<x>(?:file ?)?system)"
    ):
        claim_place(found, Place(Path("/"), found["x"], folder=True), soft=True, default="in")
    article = r"(?:(?P<my>my) |the |(?P<new>an? ))?(?:new )?"
    for found in line.scan(rf"{MARKER}{article}(?P<x>{ANY}) (?:sub-?)?{FOLDER}{_TREE}"):
        token, introduced = found.typed("x")[0], found.span("x")[0] > found.span()[0]
        if token.word in _NEVER_NAMES or token.word in _QUALIFYING:
            continue
        known = around.place(token.word) is not None and found.span("x")[0] > 0
        if not (known or _is_literal(token)) and "/" in line.word(found.span()[1]) and not found["in"]:
            continue  # "the nested folder a/b"
        if introduced or known or _is_literal(token) or (found.span()[0] and _is_further_down(line, token)):
            claim_place(found, _place(line, token, bool(found["my"]), further=not found["new"])._replace(folder=True))
    _find_apposed(line)
    for found in line.scan(rf"(?:(?<=files )|(?<=file ))(?P<of>of) (?P<x>{ANY}){_NO_PLURAL}"):  # "the files of logs"
        if folder := _folder_called(line, found.typed("x")[0]):
            claim_place(found, folder)
    for found in line.scan(
        rf"(?:(?<=search )|(?<=search the )|(?P<of>of) the |(?P<in>in) the (?=\w+ tree)){FOLDER}{_TREE} "
        rf"(?:of )?(?P<x>{ANY})(?P<my>)"
    ):
        if _is_literal(token := found.typed("x")[0]):
            claim_place(found, _place(line, token, mine=False)._replace(folder=True), default="in")
    for found in line.scan(
        rf"(?:(?P<in>{_IN})|(?P<to>{_TO})) (?!(?:in|on)?to )(?:both |either )?{article}"
        rf"(?:(?P<called>{FOLDER}{_TREE}|path) )?(?P<x>{ANY})(?: tree| hierarchy)?"
    ):
        token = found.typed("x")[0]
        if re.fullmatch(r"\*?\.\w+", token.word) and line.word(found.span()[1]) == "files":
            continue  # "in the .log files"
        if _AN_EXTENSION.fullmatch(token.text) and "extension" in line.free:
            continue  # "the extension from .txt to .bak"
        called = found["called"] and token.word not in _ORDINARY
        if _is_literal(token) or _is_place(line, token) or (called and not token.word.endswith(("ing", "ed", "ly"))):
            claim_place(found, _place(line, token, bool(found["my"]), further=True), soft=bool(found["new"]))
        elif (found["in"] or line.word(0).removesuffix("s") in _SENDING) and _is_further_down(line, token):
            claim_place(found, _place(line, token, bool(found["my"]), further=True), soft=True)


def _is_further_down(line: Line, token: Token) -> bool:
    is_ordinary = token.word in _ORDINARY and not token.text.istitle()
    return not is_ordinary and bool(line.around.folders_called(token.text))


def _is_the_machine(found: Found) -> bool:
    """With no preposition it need not be a place: "restart the whole machine"."""
    return found.match[0] == found["x"] and found["x"].endswith((" machine", " computer", " system"))


def _find_apposed(line: Line) -> None:
    """In "the folder src" and "the src and docs folders", the noun only says what the names are."""
    for found in line.scan(rf"(?:(?P<of>of) )?the {FOLDER} (?P<x>{ANY})"):
        token = found.typed("x")[0]
        is_governed = compiled(f"{_IN}|{_TO}|search").fullmatch(line.word(found.span()[0] - 1))
        if not is_governed and (place := _folder_called(line, token)):
            claim_place(found, place)
    folders = r"(?:folders|directories|dirs)"
    for pattern in (rf"the {folders} (?P<a>{ANY}) and (?P<b>{ANY})", rf"the (?P<a>{ANY}) and (?P<b>{ANY}) {folders}"):
        for found in line.scan(pattern):
            first, second = (_folder_called(line, found.typed(group)[0]) for group in "ab")
            (start, end), joint = found.span(), found.span("a")[1]
            if first and second and not compiled(f"{_IN}|{_TO}").fullmatch(line.word(start - 1)):
                line.claim(Mention("path", first, start, joint, "folder"))
                line.claim(Mention("path", second, joint + 1, end, "folder"))


def _folder_called(line: Line, token: Token) -> Place | None:
    place = None if token.word in FUNCTION_WORDS else _place(line, token, mine=False)
    return place if place and place.folder and line.around.exists(place.path) else None


def find_bare(line: Line) -> None:
    """What is a path by its shape, or because there is a file of that name."""
    for found in line.scan(rf"(?:(?P<of>of) |(?P<for>for) )?(?:(?P<my>my) |the )?(?P<x>{ANY})"):
        token, end = found.typed("x")[0], found.span()[1]
        following = line.mention_at(end)
        adjective = following is not None and following.kind in ("kind", "type") and line.word(end) != "file"
        adjective |= token.word == "old" and (line.word(end) in WELL_KNOWN or _is_an_object(following))
        if re.fullmatch(r"\(*\d[\d.]*(?:\)*[-+/*^]\(*\d[\d.]*)+\)*", token.word) and not (
            line.around.exists(line.around.path(token.text)) or {"/", "*"}.isdisjoint(token.word)
        ):
            continue  # a sum
        if _is_literal(token):
            claim_place(found, _place(line, token, mine=False))
        elif _follows_its_contents(found) and not line.around.place(token.text) and _is_further_down(line, token):
            claim_place(found, _place(line, token, bool(found["my"]), further=True), soft=True)
        elif adjective and line.word(end).endswith("s") and _is_a_place_before_its_files(line, token):
            claim_place(found, _place(line, token, bool(found["my"])), default="in")
        elif token.word not in _NEVER_BARE_NAMES and not adjective and line.word(end - 2) != "how":
            ordinary = token.word in COMMON_WORDS and (
                line.word(end - 2) in _BEFORE_A_VERB or _begins_object(line, end)
            )
            ordinary &= line.word(end) not in ("vs", "versus") and (line.word(end), line.word(end + 1)) != (
                "the",
                "same",
            )
            is_here = line.around.entry(line.around.cwd, token.text) and not ordinary
            if is_here or token.word in WELL_KNOWN or (found["my"] and _is_place(line, token)):
                claim_place(found, _place(line, token, bool(found["my"])), soft=True)


def _is_an_object(mention: Mention | None) -> bool:
    return mention is not None and mention.kind == "path" and not mention.marker


def _follows_its_contents(found: Found) -> bool:
    """As in "the PDFs of Taxes", "the folder Taxes" and "list Taxes", where only a folder can be meant."""
    start, line = found.span()[0], found.line
    before = line.mention_at(start - 1)
    if before and before.kind in ("kind", "type"):
        return bool(found["of"]) or line.word(start - 1) in ("folder", "directory")
    return start == 1 and line.word(0) in ("list", "tree") and not line.mention_at(found.span()[1] - 1)


def _is_a_place_before_its_files(line: Line, token: Token) -> bool:
    """As in "src files" and "the desktop PNGs". "The old files" are not those in a folder called old."""
    is_placed = any(mention.kind == "path" and mention.marker == "in" for mention in line.mentions)
    is_a_name = token.word in ("src", "lib", "dist", "assets", "desktop", "downloads")
    return is_a_name and not is_placed and line.around.place(token.text) is not None


def _begins_object(line: Line, index: int) -> bool:
    word = line.word(index)
    return word in ("the", "my", "all", "a") or (
        bool(word) and line.free[index] != CLAIMED and word not in _NEVER_NAMES
    )


def _is_literal(token: Token) -> bool:
    return token.word == QUOTED or bool(_PATH_LIKE.match(token.word) and not _NOT_PATHS.fullmatch(token.word))


def _is_place(line: Line, token: Token) -> bool:
    around = line.around
    if token.word in _NEVER_NAMES or token.word in _ROLES:
        return token is line.tokens[-1] and around.entry(around.cwd, token.text) is not None
    return bool(
        around.entry(around.cwd, token.text)
        or around.place(token.text)
        or around.place(token.word)
        or token.word in WELL_KNOWN
    )


def _place(line: Line, token: Token, mine: bool, further: bool = False) -> Place:
    """With `further`, a name that is neither here nor at home may be that of a folder below either."""
    around = line.around
    if token.text.endswith("'s") and not around.entry(around.cwd, token.text):
        token = replace(token, text=token.text[:-2])
    spoken = (
        None
        if _is_literal(token) and " " not in token.text
        else around.place(token.text, mine) or around.place(token.word, mine)
    )
    exact, is_target = (
        around.entry(around.cwd, token.text),
        line.text[: token.start].endswith((" to ", " as ", " into ")),
    )
    path = spoken if spoken and (mine or not exact) else around.path(token.text)
    rows = around.focus.rows if "." in token.text and not exact else ()
    listed = {row["path"] for row in rows if os.path.basename(row.get("path", "")) == token.text}
    if len(listed) == 1 and not (spoken or is_target or re.search(r" (?:in|from|under) ", line.text[token.end - 1 :])):
        path = Path(listed.pop())
    if further and not around.exists(path) and (below := around.folders_called(token.text)):
        return Place(below[0], token.text, folder=True, others=tuple(below[1:]))
    is_pattern = bool(re.search(r"[*?]|\[.+\]", token.text)) and not around.exists(path)
    return Place(
        path, token.text, bool(spoken) or token.text.endswith(("/", ".d")) or around.is_folder(path), is_pattern
    )


def claim_place(found: Found, place: Place, soft: bool = False, default: str = "") -> None:
    groups = found.match.groupdict()
    marker = next((name for name in ("in", "to", "of", "for") if groups.get(name)), default)
    if marker == "to" and found.line.word(found.span()[0] - 1) == "give":  # "give to x a new name" is about x
        marker = ""
    if place.pattern:
        noun = "files"
    elif place.folder:
        noun = "folder"
    elif suffix_of(place.text):
        noun = "archive"
    else:
        noun = "file" if "." in place.text or found.line.around.exists(place.path) else "name"
    found.claim(
        "path", place, f"{marker} {noun}" + " tree" * (not marker and found.match[0].endswith(" tree")), marker, soft
    )
