"""Builds the file selector from a line's mentions."""

import glob
import os
import pwd
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.intents.lexicon import CONDITIONS, FUNCTION_WORDS, QUALITIES, REQUEST_VERBS
from dwim.intents.slots.claims import Claims
from dwim.intents.slots.line import QUOTED, Mention
from dwim.intents.slots.places import Place
from dwim.intents.slots.scope import out_of_scope
from dwim.intents.surroundings import WELL_KNOWN
from dwim.services.files.kinds import is_kind
from dwim.services.files.selector import Selector

_KINDS = (
    "path type kind names named size period content owner mode executable empty hidden depth order "
    "count except caseless"
)
_PLURAL = {"all", "every", "everything", "each", "any", "ones"}
_NOT_FILES = set("branch commit account user password container database history cache session key repo".split())
_SEEKING = ("find", "locate", "where", "look", "search")
_SUPERLATIVE = ("est", "most", "last", "least")


def read_selector(claims: Claims) -> Selector | None:
    as_folder(claims)
    unnamed = claims.changes and all(m.soft or m.marker == "to" for m in claims.mentions) and claims.strange_runs()
    if unnamed and not claims.of("path", markers=("", "in")) and (path := file_by_word(claims)):
        return Selector(paths=(path,))
    mentions = [m for m in claims.of(*_KINDS.split()) if m.marker != "to"]
    says_all, second = _says_all(claims), out_of_scope(claims.line, mentions)
    selector = _build(claims, [mention for mention in mentions if mention not in second])
    claims.mentions = [replace(m, soft=False) if m in mentions else m for m in claims.mentions]  # it did not fit
    selector = _with_implied(claims, selector)
    if _contradicts_itself(selector):
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind in ("except", "content")]
    named = _with_name_fragment(claims, selector, mentions)
    if not claims.changes or named != selector:
        return named
    if not (selector.paths or selector.narrows or (says_all and selector.type) or "files" in claims.optional):
        return None  # "delete files", "delete them all": which?
    nouns = [m for m in mentions if m.kind in ("kind", "type", "names") and m.soft]
    singular = bool(nouns) and not any(claims.words(noun)[-1].endswith(("s", "thing")) for noun in nouns)
    uncountable = any(word in ("music", "audio", "code") for noun in nouns for word in claims.words(noun))
    return replace(selector, one=singular and not (uncountable or says_all or selector.paths or selector.limit))


def _contradicts_itself(selector: Selector) -> bool:
    """ "Folders containing x" and "in a but not in b" ask for something other than a selector would do."""
    excepted = [place for exception in selector.exclude for place in exception.where]
    outside = selector.where and any(not any(map(place.is_relative_to, selector.where)) for place in excepted)
    return bool(outside) or any(
        (part.content or part.kinds) and part.type == "folder" for part in (selector, *selector.exclude)
    )


def _with_implied(claims: Claims, selector: Selector) -> Selector:
    words = [token.word for token in claims.line.tokens]
    if not (selector.where or selector.paths) and {"download", "downloaded"} & {*words[1:]}:
        selector = replace(selector, where=tuple(filter(None, [claims.around.place("downloads", mine=True)])))
    ranked = next((exception for exception in selector.exclude if exception.limit), None)
    if ranked and not (selector.kinds or selector.names or "everything" in words):  # "all but the newest log"
        selector = replace(selector, kinds=ranked.kinds, names=ranked.names)
    return selector


def as_folder(claims: Claims) -> None:
    """ "Zip photos" and "my documents" mean the folder, where there is one and nothing else is said."""
    kinds, words = claims.of("kind"), [token.word for token in claims.line.tokens]
    others = [m for m in claims.mentions if m.kind not in ("kind", "except") and m.marker != "to"]
    if len(kinds) != 1 or kinds[0].end - kinds[0].start > 1:
        return
    said = words[kinds[0].start - 1 : kinds[0].end]
    own_folder = said == ["my", "documents"] or (claims.changes and said[:1] == ["my"] and said[1] in WELL_KNOWN)
    alone = not (others or _PLURAL & {*words} or any(word.startswith(_SEEKING) for word in words))
    placed = any(m.kind == "path" for m in others)
    if (alone or (own_folder and not placed)) and (place := folder_named_by(claims, kinds[0], False)):
        claims.mentions[claims.mentions.index(kinds[0])] = replace(kinds[0], kind="path", value=place)


def folder_named_by(claims: Claims, mention: Mention, anywhere: bool) -> Place | None:
    around, token = claims.around, claims.line.tokens[mention.start]
    mine = claims.line.word(mention.start - 1) == "my"
    spoken = around.place(token.text, mine) if anywhere or (mine and token.word in WELL_KNOWN) else None
    path = spoken or around.entry(around.cwd, token.text)
    return Place(path, token.text, folder=True) if path and (around.is_folder(path) or (anywhere and spoken)) else None


def file_by_word(claims: Claims) -> Path | None:
    """ "The readme" is README.md and "the deploy script" is deploy.sh, if no other file here has that name."""
    names, line = claims.around.names(claims.around.cwd), claims.line
    kinds = claims.of("kind")
    for index in [start for start, end in claims.strange_runs() if end - start == 1] + [m.start for m in kinds]:
        word = line.tokens[index].text.lower()
        noun = next((m for m in claims.of("kind", "type") if m.start == index + 1), None)
        matches = [name for lower, name in names.items() if lower == word or lower.startswith(f"{word}.")]
        matches = [name for name in matches if not noun or noun.kind == "type" or is_kind(name, noun.value)]
        singular = not line.word(noun.end - 1 if noun else index + 1).endswith("s")
        if index and len(matches) == 1 and singular and word not in CONDITIONS:
            claims.take_tokens(index, noun.end if noun else index + 1)
            return claims.around.cwd / matches[0]
    return None


def _says_all(claims: Claims) -> bool:
    plural = any(claims.words(noun)[-1].endswith("s") for noun in claims.of("type"))
    placed = plural and bool(claims.of("path", markers=("in", "of")))
    return placed or _means_contents(claims) or any(token.word in _PLURAL for token in claims.line.tokens)


def _means_contents(claims: Claims) -> bool:
    """ "Clear out the logs folder" keeps the folder."""
    loose = {claims.line.word(index) for index in claims.loose}
    return bool(loose & {"contents", "content", "clear", "empty", "clean", "flush"})


def _build(claims: Claims, mentions: list[Mention], excepted: bool = False) -> Selector:
    fields: dict[str, Any] = {"paths": (), "where": (), "kinds": (), "names": (), "exclude": ()}
    taken = [mention for mention in mentions if _add(claims, fields, mention, mentions, excepted)]
    selector = _tidy(claims, Selector(**fields), excepted)
    order = next((m for m in taken if m.kind == "order" and m.marker != "sorted"), None)
    if order and not selector.limit:
        if _is_singular(claims, order, mentions):
            selector = replace(selector, limit=1)
        elif claims.changes or excepted:  # "the big files": how big? Left over, it is asked about
            taken.remove(order)
            if excepted:
                claims.mentions.append(replace(order, soft=False))
    if not excepted:
        claims.mentions = [m for m in claims.mentions if not any(m is used for used in taken)]
    else:
        claims.mentions += [replace(m, kind="unclear", soft=False) for m in mentions if m not in [*taken, order]]
    return selector


def _add(claims: Claims, fields: dict[str, Any], mention: Mention, among: list[Mention], excepted: bool) -> bool:
    """Returns whether the selector can hold it. A second, different value for one field it cannot."""
    value = mention.value
    single: dict[str, Any] = {}
    match mention.kind:
        case "path":
            return _add_path(claims, fields, mention, excepted)
        case "caseless":  # names always are
            return not fields.get("content") or fields["content"].islower()
        case "kind":
            fields["kinds"] += (value,)
        case "names" | "named" if fields["names"] and not _is_alternative(claims, mention):
            return False
        case "names" | "named" if any("/" in name for name in value):
            return False
        case "content" if "name" in (claims.line.word(i).removesuffix("s") for i in claims.loose if i > mention.start):
            return False  # "containing x … in their names"
        case "names":
            fields["names"] += value
        case "named":
            fields["names"] += tuple(pattern for name in value for pattern in name_patterns(name))
        case "except":
            fields["exclude"] += tuple(_build(claims, group, excepted=True) for group in value)
            folders = (
                folder_named_by(claims, group[0], False) for group in value if [m.kind for m in group] == ["kind"]
            )
            fields["exclude"] += tuple(Selector(paths=(place.path,)) for place in folders if place)  # "logs" is both
        case "size":
            single = {"min_size": value[0], "max_size": value[1]}
        case "period":
            single = {"after": value.after, "before": value.before, "clock": "accessed" if value.accessed else None}
        case "owner":
            single = {"owner": value or pwd.getpwuid(os.getuid()).pw_name}
        case "count":
            ordered = any(other.kind == "order" for other in among)
            if not ordered and claims.changes and mention.marker != "last":
                return False
            single = {"limit": value, "order": "newest" if mention.marker == "last" and not ordered else None}
        case "type" if fields.get("type") in ("any", "file") or value == "any":
            fields["type"] = fields.get("type") or value
            return bool(value != "folder")
        case name:
            single = {name: value}
    single = {name: value for name, value in single.items() if value is not None}
    if any(fields.get(name, value) != value for name, value in single.items()):
        return False
    if claims.line.word(mention.start - 1) == "to" and mention.kind in ("mode", "owner", "size"):
        return False  # "to mode 644" is what they should become
    if mention.kind != "type" and claims.line.word(mention.start - 1) == "or":
        return mention.kind in ("kind", "names", "named")  # the fields of a selector are joined by "and"
    fields.update(single)
    return True


def _is_alternative(claims: Claims, mention: Mention) -> bool:
    return claims.line.word(mention.start - 1) in ("or", ",")


def name_patterns(name: str) -> tuple[str, ...]:
    """A name without an extension also means the files of that name that have one."""
    if "*" in name or "?" in name:
        return (name,)
    return (glob.escape(name),) if "." in name else (glob.escape(name), f"{glob.escape(name)}.*")


def _add_path(claims: Claims, fields: dict[str, Any], mention: Mention, excepted: bool) -> bool:
    place: Place = mention.value
    bare = "/" not in place.text and place.text not in ("~", ".", "..") and not place.text.startswith("$")
    after_a_place = fields["where"] and claims.line.is_joiner(mention.start - 1)
    every = claims.line.word(mention.start - 1) in ("every", "all", "each") or claims.line.word(mention.end) in (
        "files", "folders", "directories",
    )  # fmt: skip
    searched = not claims.changes and any(claims.line.word(mention.end + n) == "for" for n in (0, 1))  # "search X for"
    if (
        mention.marker == "for"
        and claims.line.word(mention.end - 1) == QUOTED
        and (fields["kinds"] or fields.get("type"))
    ):
        return False  # in "the PDFs for 'x'" it is text
    if place.pattern:
        if any(character in str(place.path.parent) for character in "*?"):
            return False
        fields["names"] += (place.path.name,)
        fields["where"] += () if bare else (place.path.parent,)
    elif mention.marker == "in" and claims.changes and not place.folder and place.path.suffix:
        return False  # "remove x from notes.txt" is about what is inside a file
    elif (mention.marker == "in" or after_a_place or searched) and (place.folder or not place.path.suffix):
        if excepted and bare and not claims.around.exists(place.path):
            fields["names"] += name_patterns(place.text)
        else:
            fields["where"] += (place.path,)
    elif bare and (every or excepted) and place.text in (token.text for token in claims.line.tokens):
        fields["names"] += name_patterns(place.text)
    else:
        fields["paths"] += (place.path,)
    return True


def _tidy(claims: Claims, selector: Selector, excepted: bool) -> Selector:
    """Settles what the paths are to the rest: more files, a place to look in, or all there is."""
    around, line = claims.around, claims.line
    if excepted or not selector.paths:
        return selector
    beside = (index for m in line.mentions if m.kind == "path" and not m.marker for index in (m.start - 1, m.end))
    listed = any(index in claims.loose and line.word(index) in ("and", ",") for index in beside)
    if listed and (selector.kinds or selector.names):  # "notes.txt and the PDFs"
        return replace(selector, where=selector.where or (around.cwd,))
    paths = selector.paths
    if selector.where:  # "notes.txt in docs"
        inside = ((place, os.path.relpath(path, around.cwd)) for place in selector.where for path in paths)
        paths = tuple(around.entry(place, name) or Path(os.path.normpath(place / name)) for place, name in inside)
    contents, narrows = _means_contents(claims), replace(selector, exclude=()).narrows
    ranked = any(exception.limit for exception in selector.exclude)
    if all(map(around.is_folder, paths)) and (narrows or ranked or contents or selector.type in ("any", "file")):
        return replace(selector, paths=(), where=paths, type=selector.type or ("any" if contents else None))
    return replace(selector, paths=paths, where=(), type=None)


def _is_singular(claims: Claims, order: Mention, mentions: list[Mention]) -> bool:
    if not any(word.endswith(_SUPERLATIVE) for word in claims.words(order)):
        return False
    noun = next((m for m in mentions if m.kind in ("kind", "type", "names") and m.start >= order.end), None)
    last = claims.line.word(noun.end - 1 if noun else order.end)
    alone = noun is None and not last and mentions == [order]  # "all but the newest"
    return (noun is not None and not last.endswith("s") and last not in _PLURAL) or last in ("one", "download") or alone


def _with_name_fragment(claims: Claims, selector: Selector, mentions: list[Mention]) -> Selector:
    """In "the invoice PDF" and "where is my resume", the odd word is part of the name."""
    runs = claims.strange_runs()
    if len(runs) != 1 or selector.names or selector.paths or "words" in claims.readers:
        return selector
    start, end = runs[0]
    words = [claims.line.word(index) for index in range(start, end)]
    before_noun = any(m.start == end and m.kind in ("kind", "type") for m in mentions)
    is_object = claims.line.word(start - 1) in ("my", "the", "find", "locate", "for", "that", "is", "where's")
    is_object &= (len(words) == 1 or claims.line.word(start - 1) == "my") and any(
        token.word.startswith(_SEEKING) for token in claims.line.tokens
    )
    if claims.changes:
        return _with_certain_name(claims, selector, mentions, start, end)
    if start == 0 or len(words) > 2 or not (before_noun or (is_object and not (selector.kinds or selector.type))):
        return selector
    if any(_is_quality(word) for word in words):
        return selector
    parts = claims.take_tokens(start, end).split()
    if len(parts[-1]) > 4 and not parts[-1].endswith("ss"):
        parts[-1] = parts[-1].removesuffix("s")
    return replace(selector, names=(_holding(parts),))


def _with_certain_name(claims: Claims, selector: Selector, mentions: list[Mention], start: int, end: int) -> Selector:
    """A change takes an odd word for a name only if one file alone may match, or if it is a folder's whole name."""
    line = claims.line
    noun = next((m for m in mentions if m.start == end and m.kind in ("kind", "type")), None)
    plural = line.word(noun.end - 1 if noun else end - 1).endswith("s")
    unqualified = not (selector.narrows or selector.type or line.word(start) in _NOT_FILES)
    if not start or end - start > 2 or any(_is_quality(line.word(index)) for index in range(start, end)):
        return selector
    if noun and noun.value == "folder" and plural and end - start == 1:  # "all __pycache__ folders"
        name = glob.escape(claims.take_tokens(start, end))
        return replace(selector, names=tuple(dict.fromkeys((name, f"__{name.strip('_')}__"))))
    if (
        line.word(start - 1) in ("the", "my")
        and not plural
        and (noun or (line.word(start - 1) == "my" and unqualified))
    ):
        parts = claims.take_tokens(start, end).split()
        return replace(selector, names=(_holding(parts),), one=True)
    return selector


def _holding(parts: list[str]) -> str:
    """The pattern of names that hold these, in order."""
    return f"*{'*'.join(map(glob.escape, parts))}*"


def _is_quality(word: str) -> bool:
    known = word in QUALITIES or word in CONDITIONS or word in FUNCTION_WORDS or word == QUOTED
    known = known or (word[0].isdigit() and word[-1].isalpha())
    return (
        known
        or (word in REQUEST_VERBS and word not in ("report", "return", "scan", "review", "backup", "download"))
        or (len(word) > 4 and word.endswith(("ed", "able", "ible", "ly", "est")))
    )
