"""The readers of slots that hold one path: a file, a folder, or where something goes."""

import os
import re
from pathlib import Path

from dwim.intents.lexicon import ASKING, COMMON_WORDS, CONDITIONS, FILLER, FUNCTION_WORDS, QUALITIES, stem
from dwim.intents.slots import references
from dwim.intents.slots.claims import Claims, Role
from dwim.intents.slots.conditions import number_of
from dwim.intents.slots.line import Mention
from dwim.intents.slots.places import Place
from dwim.intents.surroundings import WELL_KNOWN
from dwim.services.files.kinds import is_kind
from dwim.services.files.selector import Selector

_BRIEF, _MIDDLING, _SELDOM = 9, 14, 6
_MISPLACED = 0.2
_NO_NAMES = FUNCTION_WORDS | COMMON_WORDS | CONDITIONS | ASKING | QUALITIES | {"order", "git", "later", "soon"}
_FILE_LIKE = re.compile(r"[A-Z]{5,}|[A-Z][a-z]+file|[a-z]+(?:_[a-z0-9]+)+")
_NOT_PLACES = frozenset(
    """trash bin clipboard usb cloud drive server phone printer email github somewhere temporary prod production dropbox
    onedrive icloud gdrive s3 nas slack staging main master develop""".split()
)
"""Unless there is such a folder, these mean something other than a new one."""


def path_of(claims: Claims, mention: Mention) -> Path:
    """Takes a place, and notes if it could be any of several."""
    place: Place = claims.take(mention).value
    if place.others:
        claims.doubts[place.path] = (place.path, *place.others)
    return place.path


def is_a_command(claims: Claims, place: Place) -> bool:
    """Quoted text that names no file, and has an option, a pipe, an assignment or numbers for arguments."""
    return bool(re.search(r" -\w|\||^\w+=|^[a-z]+(?: \d+){2,}$", place.text)) and not claims.around.exists(place.path)


def _that_one(claims: Claims) -> list[Path] | None:
    """For "into it": what the last answer was about, if that was one thing. None if the line says no such thing."""
    words = " ".join(token.word for token in claims.line.tokens)
    said = re.search(r"\b(?:into|to|enter|go) (?:it|there|that (?:folder|directory))$", words)
    if not said:
        return None
    claims.take_tokens(words.count(" ", 0, said.start()), len(claims.line.tokens))
    claims.required, focus = True, claims.around.focus
    paths = focus.it or [Path(row["path"]) for row in focus.rows if "path" in row]
    return list(paths) if len(paths) == 1 else []


def _is_not_in(claims: Claims, folder: Mention) -> bool:
    """Whether the file that the line names is here, and not in that folder."""
    file: Place = claims.of("path")[0].value
    return claims.around.exists(file.path) and not claims.around.entry(folder.value.path, file.text)


def _is_no_destination(claims: Claims, index: int) -> bool:
    """Whatever the tagger says, nothing goes to where it comes from, or to a bare extension."""
    mention = claims.line.mention_at(index)
    if mention is None or "files" not in claims.readers:
        return False
    first = claims.words(mention)[0]
    return first in ("from", "out", "off") or (mention.kind == "kind" and first.startswith("."))


def _holder_of(claims: Claims, moved: list[Mention]) -> Path:
    """The folder that the files are in now. A bare name that is not here is looked for further down."""
    around, first = claims.around, Path(moved[0].value.path)
    if moved[-1].marker in ("in", "of"):
        return Path(moved[-1].value.path)
    if around.exists(first) or first.parent != around.cwd:
        return first.parent
    holders = [folder for folder in around.below(around.cwd) if around.entry(folder, first.name)]
    return holders[0] if len(holders) == 1 else first.parent


def _said_in_parts(claims: Claims) -> Path | None:
    """ "To Desktop as final.pdf", and "… and call it source"."""
    said, called = claims.of("path", markers=("to",)), claims.of("named")
    if len(said) == 2 and said[0].value.folder and claims.words(said[1])[0] == "as" and "/" not in said[1].value.text:
        return path_of(claims, said[0]) / str(claims.take(said[1]).value.text)
    line = claims.line
    if (
        len(said) == 1
        and said[0].value.folder
        and line.word(said[0].end) == "as"
        and said[0].end + 2 == len(line.tokens)
    ):
        name = claims.take_tokens(said[0].end + 1, said[0].end + 2) if re.search(r"\w[-_]\w", line.free[-1]) else ""
        return path_of(claims, said[0]) / name if name else None
    if not (said or claims.required) and len(called) == 1 and "it" in claims.words(called[0])[:3] and claims.of("path"):
        return claims.around.path(claims.take(called[0]).value[0])
    return None


def read_destination(claims: Claims) -> Path | None:
    if "file" not in claims.readers and (that := _that_one(claims)) is not None:
        return next(iter(that), None)
    if "files" in claims.readers and (whole := _said_in_parts(claims)):
        return whole
    spans = [span for span in claims.spans(Role.TARGET) if not _is_no_destination(claims, span[0])]
    if (
        "file" in claims.readers
        and (called := claims.of("named"))
        and claims.of("path", markers=("to", "at", "for", "in"))
    ):
        # "A link called x to y": whatever the order, the name is the new thing's.
        inside = [m for m in claims.of("path", markers=("in",)) if m.value.folder and len(claims.of("path")) > 1]
        name = claims.take(called[0]).value[0]
        return path_of(claims, inside[0]) / name if inside else claims.around.path(name)
    said_to = [
        m
        for m in claims.of("path", markers=("to",))
        if "file" not in claims.readers or claims.of("path", markers=("",))
    ]
    marked_to = [span for span in spans if any(m.start <= span[0] < m.end for m in said_to)]
    if not spans and len(said_to) == 1 and claims.changes:
        spans = [(said_to[0].end - 1, said_to[0].end)]
    paths = claims.of("path")
    is_placed = paths[1:] and paths[-1].marker == "in"
    has_its_place = is_placed and claims.changes and not paths[0].marker and paths[0].value.text.startswith(("/", "~/"))
    if not spans and (has_its_place or (is_placed and claims.required and _is_not_in(claims, paths[-1]))):
        spans = [(paths[-1].end - 1, paths[-1].end)] * (not _is_no_destination(claims, paths[-1].start))
    if not spans and claims.required and paths[1:]:
        spans = [(m.start, m.end) for m in paths if claims.words(m)[-1] == "here"]
    if not spans and claims.changes and claims.line.free[-2:] in (["over", "there"], ["in", "there"]):
        claims.required = True
    if not spans or (
        "files" in claims.readers and len(claims.line.tokens) == 3 and claims.line.word(1) in ("the", "my")
    ):
        return None  # in "move the logs", those are what moves
    (start, end), around, line = (marked_to or spans)[-1], claims.around, claims.line
    if (
        not marked_to
        and len(spans) == 2
        and line.word(spans[0][1] + (line.word(spans[0][1]) == "folder")) in ("in", "inside", "under")
    ):
        start, end = spans[0]  # "to the Work folder in Documents"
    mention = next((m for m in claims.of("path") if m.start <= start and end <= m.end), None)
    if mention:
        text, after = mention.value.text, mention.end
        is_last = len(claims.of("path")) > 1 and mention is claims.of("path")[-1]
        if mention.marker != "to" and not (is_last and (claims.required or _is_not_in(claims, mention))):
            # "in docs" may as well be where they are now
            claims.sureness = min(claims.sureness, max(claims.tags[index][Role.TARGET] for index in range(start, end)))
            if not claims.required and not any(m.marker != "to" for m in claims.of("path") if m is not mention):
                claims.sureness *= _MISPLACED if claims.of("kind", "type", "names") else 1
            if not claims.required and any(m.end == mention.start and m.value.folder for m in claims.of("path")):
                claims.sureness *= _MISPLACED  # "the Taxes folder in Documents"
        if mention.marker == "to" and claims.says("name") and mention is claims.of("path")[0] and paths[1:]:
            claims.sureness *= _MISPLACED  # "give to a.txt the name b.txt"
        if mention.soft and not around.exists(mention.value.path) and claims.says("send", "give"):
            return None  # "send it to bob" makes no folder
        moved = [m for m in claims.of("path") if m is not mention]
        if moved and mention.value.path == around.cwd.parent and {"up", "above", "parent"} & {*claims.words(mention)}:
            claims.take(mention)  # up from where the files are
            return _holder_of(claims, moved).parent
        path, top = path_of(claims, mention), text.partition("/")[0]
        if "/" in text and top.isalpha() and not around.entry(around.cwd, top):  # "Taxes/2025", from elsewhere
            known = [there for folder in around.folders_called(top) if around.is_folder(there := folder.parent / text)]
            path = known[0] if len(known) == 1 else path
    else:
        if (named := line.mention_at(start)) and named.kind == "named":  # "into a folder called old"
            claims.mentions = [m for m in claims.mentions if not (m.soft and m.end == named.start and m.marker != "of")]
        text, after = claims.take_marked(start, end, Role.TARGET), end
        path = around.path(text) if named and named.kind == "named" else around.place(text) or around.path(text)
        if not (named or around.exists(path)) and (
            elsewhere := around.folders_called(text)
        ):  # one of those, or a new one?
            claims.doubts[path] = (*elsewhere, path)
    if (
        text.lower() in _NOT_PLACES or text.lower().split(" ")[0] in ("another", "other", "different")
    ) and not around.exists(path):
        claims.required = True
        return None
    if text in around.hosts() and "files" in claims.readers and not around.exists(path):
        claims.mentions.append(Mention("unclear", None, start, end))  # another machine
    outer = next(
        (m for m in claims.of("path") if m.start == after and claims.words(m)[0] in ("in", "inside", "on", "under")),
        None,
    )
    if outer and "/" not in text and outer.value.folder:
        claims.doubts.pop(path, None)
        folder = path_of(claims, outer)
        is_outermost = folder.is_relative_to(path)  # "to Documents, in Taxes"
        return around.entry(folder, text) or (folder if is_outermost else folder / text)
    return path


def read_folder(claims: Claims) -> Path | None:
    paths = [m for m in claims.of("path") if not m.value.pattern]
    if claims.changes and any(_is_one_of_several_things(claims, m) for m in paths):
        return None
    if folders := [m for m in paths if m.value.folder or "." not in m.value.text.rpartition("/")[2].lstrip(".")]:
        inner, outer = folders[0], folders[-1]
        path = path_of(claims, outer)
        if inner is not outer and outer.marker == "in" and "/" not in inner.value.text:  # "api in ~/code"
            name = claims.take(inner).value.text
            return path if inner.value.path == claims.around.cwd else claims.around.entry(path, name) or path / name
        return path
    for kind in claims.of("kind"):
        if kind.end - kind.start == 1 and (place := folder_named_by(claims, kind, anywhere=True)):
            claims.take(kind)
            return place.path
    for index in claims.loose:
        if claims.tags[index][Role.WORDING] < 0.9 and (found := claims.around.place(claims.line.tokens[index].text)):
            claims.take_tokens(index, index + 1)
            return found
    rows = references.picked_rows(claims, "path")
    return Path(rows[0]["path"]) if rows and len(rows) == 1 else unknown_place(claims)


def _is_one_of_several_things(claims: Claims, path: Mention) -> bool:
    """In "delete node_modules and the caches", it is no place to look in."""
    line = claims.line
    is_joined = line.word(path.start - 1) == "and" or (line.word(path.end), line.word(path.end + 1)) == ("and", "the")
    return is_joined and not path.marker


def unknown_place(claims: Claims) -> Path | None:
    """In "the PDFs in exports", a word that is nothing else is a folder, even if there is none: it is never dropped."""
    line, is_for_files = claims.line, claims.readers & {"files", "folder"} == {"files"}
    for index in claims.loose if len(line.tokens) <= _BRIEF else ():
        noun, is_placed = line.mention_at(index - 2), line.word(index - 1) in ("in", "inside", "under")
        if is_for_files:
            fits, most = is_placed and noun is not None and noun.kind in ("kind", "type"), _SELDOM
        else:
            is_the_object = index == 1 and not claims.spoken and line.word(2) in ("into", "by")
            fits, most = claims.changes and (is_placed or is_the_object), 3 * _SELDOM
        if fits and _is_a_bare_name(claims, index, most) and line.tokens[index].text.islower():
            return claims.around.path(claims.take_tokens(index, index + 1))
    return None if claims.changes and is_for_files else _folder_further_down(claims)


def _folder_further_down(claims: Claims) -> Path | None:
    """In "draw the website hierarchy", a word that the capability has no use for is the folder of that name."""
    line = claims.line
    for index in claims.loose if len(line.tokens) <= _MIDDLING else ():
        word = line.word(index)
        is_a_noun = index == 1 or line.word(index - 1) in ("the", "my", "of", "in")
        is_new = is_a_noun and word not in _NO_NAMES and claims.usual.get(stem(word), 0) < 3 * _SELDOM
        is_no_value = claims.tags[index][Role.VALUE] < 0.5
        if is_new and is_no_value and len(found := claims.around.folders_called(word)) == 1:
            claims.take_tokens(index, index + 1)
            return found[0]
    return None


def _unknown_file(claims: Claims) -> Path | None:
    """ "Line 3 of LICENSE" names a file by the word's place and its look."""
    for index in claims.loose if claims.required else ():
        is_placed = claims.line.word(index - 1) in ("in", "of", "from")
        if is_placed and _FILE_LIKE.fullmatch(claims.line.tokens[index].text) and _is_a_bare_name(claims, index, 1):
            return claims.around.path(claims.take_tokens(index, index + 1))
    return None


def _is_a_bare_name(claims: Claims, index: int, most: int) -> bool:
    """It is no English word that dwim knows a use for, and no adjective. `most` is how often it may be wording."""
    line, word = claims.line, claims.line.word(index)
    return bool(
        (
            line.word(index + 1) in ("", ",", "to", "into", "by", "please")
            or line.mention_at(index + 1)
            or line.word(index + 1).endswith("ly")
        )
        and re.fullmatch(r"[a-z][\w-]+", word)
        and word not in _NO_NAMES
        and claims.usual.get(stem(word), 0) < most
        and max(claims.tags[index][Role.VALUE], claims.tags[index][Role.TARGET]) < 0.5
    )


def read_place(claims: Claims) -> Path | None:
    """A folder to go to, by any part of its name. Of several, the one that is visited most."""
    if (that := _that_one(claims)) is not None:
        return next(iter(that), None)
    around, spans = claims.around, claims.spans(Role.VALUE)
    words = " ".join(token.word for token in claims.line.tokens)
    if up := re.search(
        r"\bup(?: (\d|two|three|four) (?:levels|folders|dir\w+))?$|\b(\d|two|three|four) (?:levels|folders|dir\w+) up$",
        words,
    ):
        claims.take_tokens(words.count(" ", 0, up.start()), len(claims.line.tokens))
        return Path(os.path.normpath(around.cwd / ("../" * number_of(up[1] or up[2] or "1"))))
    known = [m for m in claims.of("path") if around.exists(m.value.path) or "/" in m.value.text]
    if (known and not known[0].value.others) or not spans:
        return read_folder(claims)
    name = claims.take_tokens(*spans[0])
    outer = next(iter(claims.of("path", markers=("in",))), None)
    if outer:
        return around.entry(folder := path_of(claims, outer), name) or folder / name
    first, *others = (
        filter(None, [around.place(name)]) if around.place(name) else around.folders_like(name) or [around.path(name)]
    )
    if others:
        claims.doubts[first] = (first, *others)
    return first


def read_file(claims: Claims) -> Path | None:
    around = claims.around
    within = [m for m in claims.of("path", markers=("in",)) if m.value.folder]
    named = [m for m in claims.of("path") if m not in within and not m.value.pattern]
    named = [m for m in named if not is_a_command(claims, m.value)]
    named.sort(key=lambda m: m.soft)
    if named:
        text, path = named[0].value.text, path_of(claims, named[0])
    elif called := claims.of("named"):
        text = claims.take(called[0]).value[0]
        path = around.path(text)
    elif by_word := file_by_word(claims):
        return by_word
    elif "words" not in claims.readers and (spans := claims.spans(Role.VALUE)):
        text = claims.take_tokens(*spans[0])
        path = around.path(text)
    elif references.refers(claims, Selector()) and (files := references.referred(claims)) and files.paths:
        if len(files.paths) > 1:
            claims.doubts[files.paths[0]] = files.paths
        return files.paths[0]
    elif here := next(
        (i for i in claims.loose if i and claims.required and around.entry(around.cwd, claims.line.word(i))), 0
    ):
        return around.path(claims.take_tokens(here, here + 1))
    elif claims.required and _is_about_lines_shown(claims):
        return Path(around.focus.rows[0]["path"])
    else:
        return path_of(claims, within[0]) if within and not within[0].soft else _unknown_file(claims)
    if within and "/" not in text:
        return inside(claims, path_of(claims, within[0]), text)
    return path


def _is_about_lines_shown(claims: Claims) -> bool:
    """After one file was shown, "line 2" is its."""
    kinds, paths = [m.kind for m in claims.line.mentions], {row.get("path") for row in claims.around.focus.rows}
    return kinds == ["span"] and len(paths) == 1 and None not in paths and bool(claims.around.focus.text)


def inside(claims: Claims, folder: Path, name: str) -> Path:
    """If the file is here and not there, "in docs" more likely says where it should go."""
    found = claims.around.entry(folder, name)
    if not found and claims.around.entry(claims.around.cwd, name):
        claims.sureness *= _MISPLACED
    return found or folder / name


def folder_named_by(claims: Claims, mention: Mention, anywhere: bool) -> Place | None:
    around, token = claims.around, claims.line.tokens[mention.start]
    mine = claims.line.word(mention.start - 1) == "my"
    spoken = around.place(token.text, mine) if anywhere or (mine and token.word in WELL_KNOWN) else None
    path = spoken or around.entry(around.cwd, token.text)
    return Place(path, token.text, folder=True) if path and (around.is_folder(path) or (anywhere and spoken)) else None


def file_by_word(claims: Claims) -> Path | None:
    """ "The readme" is README.md and "the deploy script" is deploy.sh, if no other file here has that name."""
    names, line = claims.around.names(claims.around.cwd), claims.line
    values = [
        start for start, end in claims.spans(Role.VALUE, 0.3) if end - start == 1 and "words" not in claims.readers
    ]
    after_the = [index for index in claims.loose if line.word(index - 1) in ("the", "my") and claims.required]
    stems = [index for index in claims.loose if claims.required and re.fullmatch(r"\w+[-_][\w-]+", line.word(index))]
    for index in dict.fromkeys([*values, *after_the, *stems, *(m.start for m in claims.of("kind") if claims.required)]):
        word = line.word(index)
        noun = next((m for m in claims.of("kind", "type") if m.start == index + 1), None)
        matches = [name for lower, name in names.items() if lower == word or lower.startswith(f"{word}.")]
        matches = [name for name in matches if not noun or noun.kind == "type" or is_kind(name, noun.value)]
        own = line.mention_at(index)
        end = noun.end if noun else own.end if own and own.kind == "kind" else index + 1
        singular = end == index + 1 or not line.word(end - 1).endswith("s")
        if own and own.kind == "kind" and word.endswith("s") and not (noun or line.word(0).startswith(("un", "ex"))):
            singular &= not any(is_kind(name, own.value) for name in names)  # "the photos" are not photos.zip
        if (
            index
            and len(matches) == 1
            and singular
            and word not in CONDITIONS | FILLER
            and not claims.around.is_folder(claims.around.cwd / matches[0])
        ):
            claims.take_tokens(index, end)
            return claims.around.cwd / matches[0]
    return None


def folder_by_word(claims: Claims) -> Path | None:
    """In "back up my thesis", the one folder of that name. Never for a request that could only remove it."""
    line = claims.line
    for index in claims.loose if "destination" in claims.readers else ():
        word = line.word(index)
        is_a_thing = line.word(index - 1) == "my" or (line.word(index - 1) == "the" and not word.endswith("s"))
        is_the_object = index <= 3 and is_a_thing and line.word(index + 1) in ("", "to", "into", "as", "onto")
        if is_the_object and word not in _NO_NAMES and len(found := claims.around.folders_called(word)) == 1:
            claims.take_tokens(index, index + 1)
            return found[0]
    return None
