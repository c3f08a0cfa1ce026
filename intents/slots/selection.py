"""Builds the file selector from a line's mentions."""

import glob
import os
import pwd
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.intents.arguments import stated
from dwim.intents.lexicon import CONDITIONS, FUNCTION_WORDS, QUALITIES
from dwim.intents.slots import references
from dwim.intents.slots.claims import Claims, Role
from dwim.intents.slots.conditions import CONDITION_KINDS
from dwim.intents.slots.line import QUOTED, Mention
from dwim.intents.slots.locations import file_by_word, folder_named_by
from dwim.intents.slots.places import Place
from dwim.intents.slots.scope import out_of_scope
from dwim.intents.surroundings import WELL_KNOWN
from dwim.services.files.selector import Selector

_PLURAL = {"all", "every", "everything", "each", "any", "ones"}
_NOT_FILES = set("branch commit account user password container database history cache session key repo".split())
_SEEKING = ("find", "locate", "where", "look", "search")
_SUPERLATIVE = ("est", "most", "last", "least")
_BOUNDS = {"after": "before", "before": "after", "min_size": "max_size", "max_size": "min_size"}


def read_selector(claims: Claims) -> Selector | None:
    _as_folder(claims)
    vague = all(m.soft and m.kind in ("kind", "type") for m in claims.mentions) and not _says_all(claims)
    seeks = not claims.required and any(token.word.startswith(_SEEKING) for token in claims.line.tokens)
    if vague and not seeks and (path := file_by_word(claims)):
        return Selector(paths=(path,))
    mentions = [m for m in claims.of(*CONDITION_KINDS, "except") if m.marker != "to" or "to" in claims.capability.words]
    says_all, second = _says_all(claims), out_of_scope(claims.line, mentions)
    selector = _build(claims, [mention for mention in mentions if mention not in second])
    claims.mentions = [replace(m, soft=False) if m in mentions else m for m in claims.mentions]  # it did not fit
    selector = _with_implied(claims, selector)
    if "words" in claims.readers and selector.type == "folder" and not claims.changes:  # a folder holds no text
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "type"]
    if _contradicts_itself(selector):
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind in ("except", "content")]
    if (
        selector.paths
        and not selector.where
        and (selector.names or selector.kinds or selector.min_size or selector.executable)
    ):
        odd = [path for path in selector.paths if not (path.suffix or claims.around.exists(path))]
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "path" and m.value.path in odd]
    named = _with_name(claims, selector, mentions)
    if references.refers(claims, named):
        return _among_those(claims, named, mentions)
    if not claims.changes or named != selector:
        return None if claims.required and replace(named, type=None) == Selector() and not says_all else named
    if not claims.required:
        return selector
    if not (selector.paths or selector.narrows or (says_all and selector.type)):
        return None  # "delete files": which?
    nouns = [m for m in mentions if m.kind in ("kind", "type", "names") and m.soft]
    singular = bool(nouns) and not any(claims.words(noun)[-1].endswith(("s", "thing")) for noun in nouns)
    uncountable = any(word in ("music", "audio", "code") for noun in nouns for word in claims.words(noun))
    return replace(selector, one=singular and not (uncountable or says_all or selector.paths or selector.limit))


def _among_those(claims: Claims, also: Selector, mentions: list[Mention]) -> Selector | None:
    those = references.referred(claims)
    if those is None or (claims.changes and claims.says("contents") and "in" not in claims.capability.words):
        claims.required = True  # "count them" must not count everything
        return None
    said = stated(also)
    vague = next((m for m in mentions if m.kind == "order" and m.marker != "sorted" and not also.limit), None)
    if vague and not any(word.endswith(_SUPERLATIVE) for word in claims.words(vague)):
        said |= references.by_comparison(vague.value, claims.around.focus.rows)
    if those.listed and (where := said.pop("where", None)):
        inside = tuple(path for path in those.paths if any(map(path.is_relative_to, where)))
        return replace(those, paths=inside, **said) if inside else None
    if said.get("type") == "file" and not claims.line.word(0).startswith(("only", "just")):
        del said["type"]  # "those files" may well hold a folder
    said["exclude"] = those.exclude + also.exclude
    clashes = any(
        getattr(those, name) not in (None, False, (), value)
        for name, value in said.items()
        if name not in ("exclude", "order", "depth", "clock")
    )
    return None if clashes else replace(those, **said)


def _contradicts_itself(selector: Selector) -> bool:
    """ "Folders containing x" and "in a but not in b" ask for something other than a selector would do."""
    excepted = [place for exception in selector.exclude for place in exception.where]
    outside = selector.where and any(not any(map(place.is_relative_to, selector.where)) for place in excepted)
    every_file = selector.type == "file" and Selector(type="file") in selector.exclude
    return (
        bool(outside)
        or every_file
        or any((part.content or part.kinds) and part.type == "folder" for part in (selector, *selector.exclude))
    )


def _with_implied(claims: Claims, selector: Selector) -> Selector:
    words = [token.word for token in claims.line.tokens]
    if not (selector.where or selector.paths) and {"download", "downloaded"} & {*words[1:]}:
        selector = replace(selector, where=tuple(filter(None, [claims.around.place("downloads", mine=True)])))
    ranked = next((exception for exception in selector.exclude if exception.limit), None)
    if ranked and not (selector.kinds or selector.names or "everything" in words):  # "all but the newest log"
        selector = replace(selector, kinds=ranked.kinds, names=ranked.names)
    return selector


def _as_folder(claims: Claims) -> None:
    """ "Zip photos" and "my documents" mean the folder, where there is one and nothing else is said."""
    kinds, words = claims.of("kind"), [token.word for token in claims.line.tokens]
    others = [m for m in claims.mentions if m.kind not in ("kind", "except")]
    if len(kinds) != 1 or kinds[0].end - kinds[0].start > 1:
        return
    said = words[kinds[0].start - 1 : kinds[0].end]
    own_folder = said == ["my", "documents"] or (claims.changes and said[:1] == ["my"] and said[1] in WELL_KNOWN)
    alone = not (
        others
        or claims.says("only", "just", "those", "many")
        or _PLURAL & {*words}
        or any(word.startswith(_SEEKING) for word in words)
    )
    placed = any(m.kind == "path" for m in others)
    if (alone or (own_folder and not placed)) and (place := folder_named_by(claims, kinds[0], False)):
        claims.mentions[claims.mentions.index(kinds[0])] = replace(kinds[0], kind="path", value=place)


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
    if fields.get("clock") == "modified":
        del fields["clock"]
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
        case "kind" if fields["kinds"] and claims.line.word(mention.start - 1) in ("to", "into", "as"):
            return False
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
            exceptions = [_build(claims, group, excepted=True) for group in value]
            if len(exceptions) == 1 and (opposite := _opposite(exceptions[0])):
                single = opposite
            else:
                named = (folder_named_by(claims, g[0], False) for g in value if [m.kind for m in g] == ["kind"])
                folders = (Selector(paths=(place.path,)) for place in named if place)  # "logs" is both
                fields["exclude"] += (*exceptions, *folders)
        case "size":
            single = {"min_size": value[0], "max_size": value[1]}
        case "period":
            single = {"after": value.after, "before": value.before, "clock": value.clock}
        case "permits":
            fields["permits"] = (*fields.get("permits", ()), value)
            return claims.line.word(mention.start - 1) != "or"
        case "owner":
            single = {"owner": value or pwd.getpwuid(os.getuid()).pw_name}
        case "count":
            ordered = any(other.kind == "order" for other in among)
            if not ordered and claims.changes and mention.marker != "last":
                return False
            single = {"limit": value, "order": "newest" if mention.marker == "last" and not ordered else None}
        case "type" if value not in ("any", "file", "folder") and fields.get("type") in ("any", "file"):
            fields["type"] = value  # "files that are links"
        case "type" if fields.get("type") not in (None, "folder") or value == "any":
            fields["type"] = fields.get("type") or value
            return bool(value != "folder")
        case name:
            single = {name: value}
    single = {name: value for name, value in single.items() if value is not None}
    if any(fields.get(name, value) != value for name, value in single.items()):
        return False
    if claims.line.word(mention.start - 1) in ("to", "get", "be") and mention.kind in ("mode", "owner", "size"):
        return False  # "to mode 644" is what they should become
    if mention.kind != "type" and claims.line.word(mention.start - 1) == "or":
        return mention.kind in ("kind", "names", "named")  # the fields of a selector are joined by "and"
    fields.update(single)
    return True


def _opposite(exception: Selector) -> dict[str, Any] | None:
    """ "Not modified since May" is "modified before May"."""
    if exception == Selector(hidden="only") or exception == Selector(hidden="only", type="file"):
        return {"hidden": "skip"}
    if exception == Selector(type="folder"):
        return {"type": "file"}
    for name, other in _BOUNDS.items():
        if (edge := getattr(exception, name)) is not None and {*stated(exception)} <= {name, "clock"}:
            return {
                other: edge + {"min_size": -1, "max_size": 1}.get(name, 0),
                "clock": exception.clock if other in ("after", "before") else None,
            }
    return None


def _is_alternative(claims: Claims, mention: Mention) -> bool:
    return claims.line.word(mention.start - 1) in ("or", ",")


def name_patterns(name: str) -> tuple[str, ...]:
    """A name without an extension also means the files of that name that have one."""
    if "*" in name or "?" in name:
        return (name,)
    return (glob.escape(name),) if "." in name else (glob.escape(name), f"{glob.escape(name)}.*")


def _add_path(claims: Claims, fields: dict[str, Any], mention: Mention, excepted: bool) -> bool:
    place: Place = mention.value
    if place.others:
        claims.doubts[place.path] = (place.path, *place.others)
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
    is_file = not place.folder and bool(place.path.suffix.strip(".0123456789d") or claims.around.exists(place.path))
    before_a_place = (
        place.folder
        and claims.line.is_joiner(mention.end)
        and any(claims.line.word(mention.end + n) == "for" for n in (2, 3))
    )
    is_mere_text = claims.line.word(mention.end - 1) == QUOTED and not (
        mention.marker or is_file or place.folder or place.pattern
    )
    if is_mere_text and bare and claims.spoken and claims.line.is_joiner(mention.start - 1):
        return False  # in 'containing "a" and "b"', b is no file
    if place.pattern:
        if any(character in str(place.path.parent) for character in "*?"):
            return False
        fields["names"] += (place.path.name,)
        fields["where"] += () if bare else (place.path.parent,)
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
            fields["where"] = fields["where"] if place.path == claims.around.cwd else (place.path,)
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
        inside = ((place, os.path.relpath(path, around.cwd)) for place in selector.where for path in paths)
        bare = all(path.is_relative_to(around.cwd) for path in paths)
        paths = (
            tuple(around.entry(place, name) or Path(os.path.normpath(place / name)) for place, name in inside)
            if bare
            else paths
        )
    if (
        selector.type == "folder"
        and not claims.changes
        and all(map(around.is_folder, paths))
        and any(claims.line.word(m.end - 1).endswith("s") for m in claims.line.mentions if m.kind == "type")
    ):
        return replace(selector, paths=(), where=paths)  # "the subfolders of src"
    contents, narrows = _means_contents(claims), replace(selector, exclude=()).narrows
    ranked = any(exception.limit for exception in selector.exclude)
    if all(map(around.is_folder, paths)) and (narrows or ranked or contents or selector.type in ("any", "file")):
        return replace(selector, paths=(), where=paths, type=selector.type or ("any" if contents else None))
    return replace(selector, paths=paths, where=(), type=None)


def _is_singular(claims: Claims, order: Mention, mentions: list[Mention]) -> bool:
    if not any(word.endswith(_SUPERLATIVE) for word in claims.words(order)):
        return False
    nouns = [m for m in mentions if m.kind in ("kind", "type", "names")]
    noun = next((m for m in nouns if m.start >= order.end), None)
    noun = noun or next((m for m in nouns if claims.line.word(m.start - 1) in ("which", "what")), None)
    last = claims.line.word(noun.end - 1 if noun else order.end)
    alone = noun is None and not last and mentions == [order]  # "all but the newest"
    return (noun is not None and not last.endswith("s") and last not in _PLURAL) or last in ("one", "download") or alone


def _with_name(claims: Claims, selector: Selector, mentions: list[Mention]) -> Selector:
    """In "the invoice PDF" and "where is my resume", a word is part of the name."""
    line = claims.line
    sure = 0.7 if claims.changes else 0.4
    spans = [span for span in claims.spans(Role.VALUE, sure) if set(range(*span)) <= set(claims.loose)]
    if len(spans) != 1 or selector.names or selector.paths:
        return selector
    ((start, end),) = spans
    words = [line.word(index) for index in range(start, end)]
    if end - start > 3 or any(_is_quality(word) for word in words) or (claims.changes and words[-1] in _NOT_FILES):
        return selector
    noun = next((m for m in mentions if m.start == end and m.kind in ("kind", "type")), None)
    plural = line.word(noun.end - 1 if noun else end - 1).endswith("s") or _says_all(claims)
    claims.sureness *= claims.tags[start][Role.VALUE] ** (12 if plural else 1)  # "the landscape photos" may be no name
    parts = claims.take_tokens(start, end).split()
    if len(parts) == 1 and ((noun and noun.value == "folder") or "_" in parts[0]):  # "all __pycache__ folders"
        name = glob.escape(parts[0])
        return replace(
            selector, names=(name, "__pycache__") if name == "pycache" else (name,), one=claims.changes and not plural
        )
    if not noun and len(parts[-1]) > 4 and not parts[-1].endswith("ss"):
        parts[-1] = parts[-1].removesuffix("s")
    return replace(selector, names=(f"*{'*'.join(map(glob.escape, parts))}*",), one=claims.changes and not plural)


def _is_quality(word: str) -> bool:
    return word in QUALITIES or word in CONDITIONS or word in FUNCTION_WORDS or word == QUOTED
