"""What the paths in a line are to its selector: files named outright, places to look in, or patterns of names."""

import glob
import itertools
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.intents.slots.claims import Claims
from dwim.intents.slots.line import CLAIMED, QUOTED, Line, Mention
from dwim.intents.slots.locations import folder_named_by, inside, is_a_command
from dwim.intents.slots.places import Place
from dwim.intents.slots.references import are_all_listed
from dwim.intents.surroundings import WELL_KNOWN
from dwim.services.files.selector import Selector

PLURAL = {"all", "every", "everything", "each", "any", "ones"}
_IN_A_LIST = (CLAIMED, ",", "and", "or", "&", "the", "recursively")
_LIST_WORDS = {*PLURAL, "and", "the", "my", "plus"}
_GOING_DOWN = re.compile(r"(?i)recursiv|\bsub-?(?:dir|folder)|\btrees?\b|\bdepth\b|\blevels?\b|\*\*")
SEEKING = ("find", "locate", "where", "look", "search")


def as_folder(claims: Claims) -> None:
    """ "Zip photos" and "my documents" mean the folder, where there is one and nothing else is said."""
    kinds, words = claims.of("kind"), [token.word for token in claims.line.tokens]
    others = [m for m in claims.mentions if m.kind not in ("kind", "except") and not _only_sorts(claims, m)]
    if len(kinds) != 1 or kinds[0].end - kinds[0].start > 1:
        return
    said = words[kinds[0].start - 1 : kinds[0].end]
    if claims.changes and said[:1] == ["the"] and are_all_listed(claims.around.focus.rows, kinds[0].value):
        return
    own_folder = said == ["my", "documents"] or (claims.changes and said[:1] == ["my"] and said[1] in WELL_KNOWN)
    alone = not (
        others
        or claims.says("only", "just", "those", "many")
        or PLURAL & {*words}
        or any(word.startswith(SEEKING) for word in words)
    )
    own_folder |= said[:1] == ["my"] and said[1] in WELL_KNOWN and words[kinds[0].end :][:1] == ["for"]  # to search
    placed = any(m.kind == "path" for m in others)
    is_a_place = said[:1] == ["list"] or (said[:1] == ["of"] and words[kinds[0].start - 2].startswith("content"))
    if (alone or (own_folder and not placed)) and (place := folder_named_by(claims, kinds[0], is_a_place)):
        claims.mentions[claims.mentions.index(kinds[0])] = replace(kinds[0], kind="path", value=place)


def _only_sorts(claims: Claims, mention: Mention) -> bool:
    """As in "list backups, oldest first"."""
    sorts = mention.kind == "order" and (mention.marker == "sorted" or claims.says("top"))
    return sorts and claims.says("list", "listing", "contents", "content")


def means_contents(claims: Claims) -> bool:
    """ "Clear out the logs folder" keeps the folder."""
    loose = {claims.line.word(index) for index in claims.loose}
    return bool(loose & {"contents", "content", "clear", "empty", "clean", "flush"})


def name_patterns(name: str) -> tuple[str, ...]:
    """A name without an extension also means the files of that name that have one."""
    if "*" in name or "?" in name:
        return (name,)
    if start := re.fullmatch(r"(.+?)[- _](?:something|whatever)", name):
        return (f"{glob.escape(start[1])}*",)
    return (glob.escape(name),) if "." in name else (glob.escape(name), f"{glob.escape(name)}.*")


def add_path(claims: Claims, fields: dict[str, Any], mention: Mention, excepted: bool) -> bool:
    place: Place = mention.value
    if place.others:
        claims.doubts[place.path] = (place.path, *place.others)
    bare = "/" not in place.text and place.text not in ("~", ".", "..") and not place.text.startswith("$")
    after_a_place = fields["where"] and claims.line.is_joiner(mention.start - 1)
    every = claims.line.word(mention.start - 1) in ("every", "all", "each") or claims.line.word(mention.end) in (
        "files", "folders", "directories",
    )  # fmt: skip
    searched = not claims.changes and any(claims.line.word(mention.end + n) == "for" for n in (0, 1))  # "search X for"
    every = every and not (searched and mention.start == 1)
    if (
        mention.marker == "for"
        and claims.line.word(mention.end - 1) == QUOTED
        and (fields["kinds"] or fields.get("type"))
    ):
        return False  # in "the PDFs for 'x'" it is text
    is_file = not place.folder and bool(place.path.suffix.strip(".0123456789d") or claims.around.exists(place.path))
    before_a_place = (
        place.folder
        and claims.line.is_joiner(mention.end)
        and next((word for word in claims.line.free[mention.end :] if word not in _IN_A_LIST), "") == "for"
    )
    if re.search(r"\||\\[.(]|\[\^|\$\)?$", place.text) and not claims.around.exists(place.path):
        return False  # a regular expression
    if place.text.count(" ") > 2 and not (is_file or place.folder or place.pattern or "/" in place.text):
        return False  # a sentence
    if is_a_command(claims, place) or claims.line.word(mention.end) in ("characters", "variable"):
        return False
    if claims.line.word(mention.start - 1) == "by" and not (is_file or place.folder):
        return False  # a person or a program
    is_mere_text = claims.line.word(mention.end - 1) == QUOTED and not (
        mention.marker or is_file or place.folder or place.pattern
    )
    if is_mere_text and bare and claims.spoken and claims.line.is_joiner(mention.start - 1):
        return False  # in 'containing "a" and "b"', b is no file
    if place.pattern:
        if any(character in str(place.path.parent) for character in "*?"):
            return False
        beside = (claims.line.mention_at(index) for index in (mention.start - 2, mention.end + 1))
        if bare and re.fullmatch(r"\*\.\w+", place.text) and any(m and m.kind == "kind" for m in beside):
            fields["kinds"] += (place.text[1:],)  # "in the *.php and *.html files" are files of either kind
            return True
        fields["names"] += (place.path.name,)
        fields["where"] += () if bare else (place.path.parent,)
        if claims.changes and not (bare or excepted or _GOING_DOWN.search(claims.line.text)):
            fields.setdefault("depth", 1)  # as in the shell
    elif (
        mention.marker == "in"
        and is_file
        and claims.changes
        and claims.words(mention)[0] != "on"
        and "in" not in claims.capability.words
    ):
        return False  # "remove x from notes.txt" is about what is inside a file, unless "in" is the verb's own word
    elif (mention.marker == "in" or after_a_place or before_a_place or searched) and not is_file:
        if excepted and bare and not claims.around.exists(place.path):
            fields["names"] += name_patterns(place.text)
        elif (
            fields["where"]
            and not (after_a_place or excepted)
            and claims.around.cwd not in (*fields["where"], place.path)
        ):
            inner = fields["where"][-1]  # "in junk in my home"
            if inner.parent != claims.around.cwd:
                return False
            fields["where"] = (
                *fields["where"][:-1],
                claims.around.entry(place.path, inner.name) or place.path / inner.name,
            )
        elif fields["where"] and not (after_a_place or excepted):
            if "destination" in claims.readers and place.path != claims.around.cwd:
                return False
            fields["where"] = fields["where"] if place.path == claims.around.cwd else (place.path,)
        else:
            fields["where"] += (place.path,)
    elif claims.changes and not excepted and _is_what_it_holds(claims, mention, every):
        fields["where"] += (place.path,)
        fields["type"] = fields.get("type") or "any"
    elif excepted and re.fullmatch(r"(?:\.\w+){2}", place.text) and not claims.around.exists(place.path):
        fields["kinds"] += (place.text,)  # "but not the .min.js ones"
    elif bare and (every or excepted) and place.text in (token.text for token in claims.line.tokens):
        fields["names"] += name_patterns(place.text)
    else:
        fields["paths"] += (place.path,)
    return True


def _is_what_it_holds(claims: Claims, mention: Mention, every: bool) -> bool:
    """ "All downloads" and "delete my downloads" are the files, and not the folder that programs save them to."""
    line, is_named_so = claims.line, claims.words(mention)[-1] in WELL_KNOWN
    is_removed = claims.readers == {"files"} and len(claims.line.mentions) == 1
    return is_named_so and mention.value.path.parent == line.around.home and (every or is_removed)


def _is_between_mentions(line: Line, index: int) -> bool:
    after = next(at for at in itertools.count(index + 1) if line.mention_at(at) or line.word(at) not in _LIST_WORDS)
    return bool(line.mention_at(index - 1) and line.mention_at(after))


def settle_paths(claims: Claims, selector: Selector, excepted: bool) -> Selector:
    """Settles what the paths are to the rest: more files, a place to look in, or all there is."""
    around, line = claims.around, claims.line
    if excepted or not selector.paths:
        return selector
    beside = (index for m in line.mentions if m.kind == "path" and not m.marker for index in (m.start - 1, m.end))
    joints = [index for index in beside if index in claims.loose and line.word(index) in ("and", ",")]
    listed = any(line.word(index) == "and" or _is_between_mentions(line, index) for index in joints)
    if listed and (selector.kinds or selector.names):  # "notes.txt and the PDFs"
        return replace(selector, where=selector.where or (around.cwd,))
    paths = selector.paths
    if (
        selector.where
        and not claims.changes
        and all(map(around.is_folder, paths))
        and selector.where != (around.cwd,)
        and not any(around.entry(place, path.name) for place in selector.where for path in paths)
    ):
        return replace(selector, paths=(), where=(*paths, *selector.where))
    if (
        selector.where
        and claims.capability.selects
        and all(path.parent == around.cwd and not around.is_folder(path) for path in paths)
    ):
        return replace(selector, paths=(), names=selector.names + tuple(glob.escape(path.name) for path in paths))
    if selector.where:  # "notes.txt in docs"
        spoken = {m.value.path: m.value.text for m in line.mentions if m.kind == "path" and m.value.text.isalpha()}
        names = [os.path.relpath(p, around.cwd) if p.is_relative_to(around.cwd) else spoken.get(p, "") for p in paths]
        pairs, bare = itertools.product(selector.where, names), all(names)
        paths = tuple(Path(os.path.normpath(inside(claims, place, name))) for place, name in pairs) if bare else paths
    called_folders = {m.value.path for m in line.mentions if m.kind == "path" and (m.value.folder or m.marker == "of")}
    are_folders = all(
        around.is_folder(path)
        or (path in called_folders and not (claims.changes or path.suffix or around.exists(path)))
        for path in paths
    )
    is_of_many = any(line.word(m.end - 1).endswith("s") for m in line.mentions if m.kind == "type")
    if are_folders and is_of_many and claims.capability.selects and selector.type == "file":
        return replace(selector, paths=(), where=paths)
    if (
        selector.type == "folder"
        and (not claims.changes or any(m.kind == "path" and m.marker == "of" for m in line.mentions))
        and are_folders
        and is_of_many
    ):
        return replace(selector, paths=(), where=paths)  # "the subfolders of src"
    if (
        not claims.required
        and selector.narrows
        and all(path.parent != around.cwd or path.name[0] == "$" for path in paths)
        and not any(path.suffix for path in paths)
    ):
        return replace(selector, paths=(), where=(*paths, *selector.where))  # "search /srv for the old logs"
    contents, narrows = means_contents(claims), replace(selector, exclude=()).narrows
    ranked = any(exception.limit for exception in selector.exclude)
    if all(map(around.is_folder, paths)) and (narrows or ranked or contents or selector.type in ("any", "file")):
        return replace(selector, paths=(), where=paths, type=selector.type or ("any" if contents else None))
    return replace(selector, paths=paths, where=(), type=None)
