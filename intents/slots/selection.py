"""Builds the file selector from a line's mentions."""

import glob
import os
import pwd
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.intents.arguments import stated
from dwim.intents.lexicon import CONDITIONS, FUNCTION_WORDS, QUALITIES
from dwim.intents.slots import references
from dwim.intents.slots.changed import changed_files
from dwim.intents.slots.claims import Claims, Role
from dwim.intents.slots.conditions import CONDITION_KINDS
from dwim.intents.slots.line import DAYS, QUOTED, Mention
from dwim.intents.slots.locations import file_by_word, folder_by_word, folder_named_by, unknown_place
from dwim.intents.slots.paths import PLURAL, SEEKING, add_path, as_folder, means_contents, name_patterns, settle_paths
from dwim.intents.slots.scope import out_of_scope
from dwim.intents.slots.spoken import name_of_several
from dwim.services.files.kinds import is_kind, narrower_kind
from dwim.services.files.selector import Selector

_NOT_FILES = set("branch commit account user password container database history cache session key repo".split())
_NO_NAMES = QUALITIES | CONDITIONS | FUNCTION_WORDS | {QUOTED, "found", "residing", "located"}
_ALL_THE_WAY_DOWN = {"tree", "hierarchy", "under", "below", "beneath", "underneath"}
_BOTH = re.compile(r"file.*(?:folder|dir)|(?:folder|dir).*file")
_SUPERLATIVE = ("est", "most", "last", "least")
_BECOMING = ("to", "into", "as", "are", "really", "actually")
_AT_ODDS = 0.5
_BOUNDS = {"after": "before", "before": "after", "min_size": "max_size", "max_size": "min_size"}


def read_selector(claims: Claims) -> Selector | None:
    as_folder(claims)
    vague = all(m.soft and m.kind in ("kind", "type") for m in claims.mentions) and not _says_all(claims)
    if claims.required and _is_any_one(claims):
        return None
    seeks = not claims.required and any(token.word.startswith(SEEKING) for token in claims.line.tokens)
    if vague and not seeks and (path := file_by_word(claims) or (not claims.mentions and folder_by_word(claims))):
        besides = [m for m in claims.of("kind") if "and" in map(claims.line.word, (m.start - 2, m.start - 1, m.end))]
        kinds = tuple(claims.take(mention).value for mention in besides)  # "the resume and the PDFs"
        return Selector(paths=(path,), kinds=kinds, where=(claims.around.cwd,) * bool(kinds))
    mentions = [m for m in claims.of(*CONDITION_KINDS, "except") if m.marker != "to" or "to" in claims.capability.words]
    says_all, second = _says_all(claims), out_of_scope(claims.line, mentions)
    selector = _build(claims, [mention for mention in mentions if mention not in second])
    claims.mentions = [replace(m, soft=False) if m in mentions else m for m in claims.mentions]  # it did not fit
    selector = _with_implied(claims, selector)
    if not (selector.where or selector.paths) and (place := unknown_place(claims)):
        selector = replace(selector, where=(place,))
    if selector.where and not says_all and _is_its_object(claims, selector, mentions):
        selector = replace(selector, paths=selector.where, where=())
    has_folders = selector.type == "folder" or any(
        "/" in claims.line.word(m.start) for m in mentions if m.kind == "type"
    )
    if "words" in claims.readers and has_folders and not claims.changes:  # a folder holds no text
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "type"]
    are_files = any(m.kind == "kind" and claims.words(m)[-1] == "files" for m in mentions)
    if selector.type == "folder" and selector.kinds and not are_files and all(k[0] == "." for k in selector.kinds):
        selector = replace(selector, kinds=(), names=selector.names + tuple(f"*{kind}" for kind in selector.kinds))
    if _contradicts_itself(selector):
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind in ("except", "content", "kind")]
    if (
        selector.paths
        and not selector.where
        and (selector.names or selector.kinds or selector.min_size or selector.executable)
    ):
        odd = [path for path in selector.paths if not (path.suffix or claims.around.exists(path))]
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "path" and m.value.path in odd]
    is_one_file = len(selector.paths) == 1 and selector.paths[0].suffix and not selector.where
    if is_one_file and not claims.changes:  # in "today's entries in app.log", these are about its lines
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "count" or _dates_lines(claims, m)]
        is_by_text = any(part.content for part in selector.exclude)
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "except" and is_by_text]
    if claims.capability.selects and selector.paths and selector.where and selector.names:
        claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "path"]  # one of them was misread
    if selector.paths and not selector.type and any(m.kind == "type" and m.value == "link" for m in mentions):
        claims.mentions += [replace(m, soft=False) for m in mentions if claims.line.word(m.end) == "to"]  # "links to x"
    if claims.changes and (
        _is_at_odds(claims, selector, mentions)
        or _hides_a_destination(claims, mentions)
        or _is_far_flung(claims, mentions)
        or (selector.where and any(map(claims.around.is_folder, selector.paths)))  # whole folders, and files besides?
    ):
        claims.sureness *= _AT_ODDS
    says_both = any(m.kind == "type" and _BOTH.search(" ".join(claims.words(m))) for m in mentions)
    if (
        says_both
        and not claims.changes
        and "words" not in claims.readers
        and not selector.order
        and selector.type == "any"
        and not selector.takes_folders
    ):
        selector = replace(selector, type="both")
        if not selector.takes_folders:  # a folder has no size or text of its own to go by
            claims.mentions += [replace(m, soft=False) for m in mentions if m.kind == "type"]
    named = _with_a_plural_name(claims, selector) or _with_name(claims, selector, mentions)
    if references.refers(claims, named):
        return _among_those(claims, named, mentions)
    if not claims.changes or named != selector:
        return None if claims.required and replace(named, type=None) == Selector() and not says_all else named
    if not claims.required:
        return changed_files(claims) if selector == Selector() else selector
    if not (selector.paths or selector.narrows or (says_all and selector.type)):
        return None  # "delete files": which?
    nouns = [m for m in mentions if m.kind in ("kind", "type", "names") and m.soft]
    singular = bool(nouns) and not any(claims.words(noun)[-1].endswith(("s", "thing")) for noun in nouns)
    uncountable = any(word in ("music", "audio", "code") for noun in nouns for word in claims.words(noun))
    singular &= len(selector.kinds) < 2 or not claims.says("and")  # "the iso and the deb"
    return replace(selector, one=singular and not (uncountable or says_all or selector.paths or selector.limit))


def _dates_lines(claims: Claims, mention: Mention) -> bool:
    return mention.kind == "period" and any(m.kind == "path" and m.marker == "in" for m in claims.line.mentions)


def _is_at_odds(claims: Claims, selector: Selector, mentions: list[Mention]) -> bool:
    """A file that is named outright has no conditions, and is not "the files": one of the two was misread."""
    if len(selector.paths) != 1 or selector.where or claims.around.is_folder(selector.paths[0]):
        return False
    is_plural = any(m.kind == "type" and claims.words(m)[-1].endswith("s") for m in mentions)
    is_beside = any(m.kind == "path" and not m.marker for m in mentions)  # and not "the files in a.zip"
    return selector.narrows or (is_plural and is_beside and claims.around.exists(selector.paths[0]))


def _is_far_flung(claims: Claims, mentions: list[Mention]) -> bool:
    """In "Sam left last month, so move the files in /opt", what comes before the request is no part of it."""
    line = claims.line
    if len(mentions) < 2 or {"them", "it", "those", "ones"} & {*line.free}:
        return False
    between = line.text[line.tokens[mentions[0].end - 1].end - 1 : line.tokens[mentions[-1].start].start]
    return bool(re.search(r"[:;.!] +(?:\w+ )+|, so ", between))


def _hides_a_destination(claims: Claims, mentions: list[Mention]) -> bool:
    """In "copy a.txt for the api folder" and "in dist copy the images from assets", the odd one is where they go."""
    paths = [m for m in mentions if m.kind == "path"]
    if "destination" not in claims.readers or len(paths) < 2 or claims.spans(Role.TARGET):
        return False
    if any(m.kind == "path" and m.marker == "to" for m in claims.line.mentions):
        return False
    is_apart = (
        not paths[-1].marker and not claims.line.is_joiner(paths[-1].start - 1) and paths[-1].start > paths[-2].end
    )
    return paths[-1].marker == "for" or (paths[-1].value.folder and is_apart) or not paths[0].start


def _is_its_object(claims: Claims, selector: Selector, mentions: list[Mention]) -> bool:
    """In "make a tarball from src" and "set 700 on src", the folder is no place to look in."""
    words = claims.capability.words
    leads = {claims.words(m)[0] for m in mentions if m.kind == "path"}
    is_own = "from" in words or (leads == {"on"} and "permissions" in words and claims.changes)
    return is_own and selector == Selector(where=selector.where, depth=selector.depth)


def _is_any_one(claims: Claims) -> bool:
    """ "Extract a zip file" and "print the content of file" do not say which."""
    nouns = claims.of("kind", "type")
    if not nouns or len(nouns) < len(claims.mentions) or claims.words(nouns[-1])[-1].endswith(("s", "thing")):
        return False
    if claims.line.word(nouns[0].start - 1) not in ("a", "an", "of") or claims.spans(Role.VALUE):
        return False
    claims.mentions = []
    return True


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
    if those.listed and len(also.kinds) == 1 and all(is_kind(path.name, also.kinds[0]) for path in those.paths):
        del said["kinds"]  # "is the second one valid JSON"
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
    every_file |= selector.type == "file" and any(  # in "files, not folders, from May", May is the files'
        part.type == "folder" and (part.after or part.before) for part in selector.exclude
    )
    return (
        bool(outside)
        or every_file
        or any((part.content or part.kinds) and part.type == "folder" for part in (selector, *selector.exclude))
    )


def _with_implied(claims: Claims, selector: Selector) -> Selector:
    words = [token.word for token in claims.line.tokens]
    if not (selector.where or selector.paths) and {"download", "downloaded"} & {*words[1:]}:
        selector = replace(selector, where=tuple(filter(None, [claims.around.place("downloads", mine=True)])))
        if selector.where and "downloaded" in words:
            claims.loose = [index for index in claims.loose if words[index] != "downloaded"]
    machine = re.search(r"\bon (?:this|my|the) (?:machine|computer|laptop|pc|mac)\b", " ".join(words))
    if machine and not (selector.where or selector.paths or claims.changes):
        first = machine.string.count(" ", 0, machine.start())
        claims.loose = [index for index in claims.loose if not first <= index < first + 3]
        selector = replace(selector, where=(Path("/"),))
    is_undated = selector.after is None and selector.before is None and not selector.order
    if claims.capability.selects and is_undated and (old := _old_before_a_noun(claims)) is not None:
        claims.loose.remove(old)  # how old is not said, so the oldest come first
        selector = replace(selector, order="oldest")
    targets = (claims.line.mention_at(start) for start, _ in claims.spans(Role.TARGET))
    leading_there = {target.start for target in targets if target}  # "move them under assets"
    goes_down = any(word in _ALL_THE_WAY_DOWN and at not in leading_there for at, word in enumerate(words))
    goes_down |= selector.where == (Path("/"),) and bool({"entire", "whole", "system", "filesystem"} & {*words})
    if selector.depth is None and selector.where and goes_down:
        selector = replace(selector, depth=0 if claims.changes or not selector.narrows else None)
    places = selector.where or (claims.around.cwd,)
    never_found = (Selector(paths=places), Selector(paths=(claims.around.cwd.parent,)))  # "except . and .."
    selector = replace(selector, exclude=tuple(part for part in selector.exclude if part not in never_found))
    ranked = next((exception for exception in selector.exclude if exception.limit), None)
    if ranked and not (selector.kinds or selector.names or "everything" in words):  # "all but the newest log"
        selector = replace(selector, kinds=ranked.kinds, names=ranked.names)
    return selector


def _old_before_a_noun(claims: Claims) -> int | None:
    starts = {m.start for m in claims.line.mentions if m.kind in ("kind", "type", "names")}
    return next((index for index in claims.loose if claims.line.word(index) == "old" and index + 1 in starts), None)


def _says_all(claims: Claims) -> bool:
    plural = any(claims.words(noun)[-1].endswith("s") for noun in claims.of("type"))
    placed = plural and bool(claims.of("path", markers=("in", "of")))
    return placed or means_contents(claims) or any(token.word in PLURAL for token in claims.line.tokens)


def _build(claims: Claims, mentions: list[Mention], excepted: bool = False) -> Selector:
    fields: dict[str, Any] = {"paths": (), "where": (), "kinds": (), "names": (), "exclude": ()}
    taken = [mention for mention in mentions if _add(claims, fields, mention, mentions, excepted)]
    if fields.get("clock") == "modified":
        del fields["clock"]
    fields["where"] = tuple(dict.fromkeys(fields["where"]))
    selector = settle_paths(claims, Selector(**fields), excepted)
    if (
        selector.paths
        and not selector.where
        and len(selector.kinds) == 1
        and all(is_kind(p.name, selector.kinds[0]) for p in selector.paths)
        and not selector.listed
    ):
        selector = replace(selector, kinds=())  # "the script deploy.sh"
    order = next((m for m in taken if m.kind == "order" and m.marker != "sorted"), None)
    if order and not selector.limit:
        if _is_singular(claims, order, mentions):
            selector = replace(selector, limit=1)
        elif _is_said_exactly(claims, order, selector):
            selector = replace(selector, order=None)
        elif claims.changes or excepted:  # "the big files": how big? Left over, it is asked about
            taken.remove(order)
            if excepted:
                claims.mentions.append(replace(order, soft=False))
    if not excepted:
        claims.mentions = [m for m in claims.mentions if not any(m is used for used in taken)]
    else:
        claims.mentions += [replace(m, kind="unclear", soft=False) for m in mentions if m not in [*taken, order]]
    return selector


def _may_not_date_them(claims: Claims, period: Mention) -> bool:
    """It may say when to do it or what for, or be a date to add. "Past 90 days" may as well be older as newer."""
    line, words = claims.line, claims.words(period)
    before = line.word(period.start - 1)
    return (
        (period.value.after or 0) >= claims.around.now.timestamp()
        or line.word(period.end) == "date"
        or (words[-1] in DAYS and (before, *words)[-2] in ("for", "by", "before") and len(words) < 3)
        or (words[0] == "past" and before not in ("the", "this", "in", "from"))
    )


def _is_said_exactly(claims: Claims, order: Mention, selector: Selector) -> bool:
    """As "huge" is in "the huge logs, over 1 GB"."""
    bound = {"largest": selector.min_size, "smallest": selector.max_size}.get(order.value)
    return bound is not None and not any(word.endswith(_SUPERLATIVE) for word in claims.words(order))


def _add(claims: Claims, fields: dict[str, Any], mention: Mention, among: list[Mention], excepted: bool) -> bool:
    """Returns whether the selector can hold it. A second, different value for one field it cannot."""
    value = mention.value
    single: dict[str, Any] = {}
    match mention.kind:
        case "path":
            return add_path(claims, fields, mention, excepted)
        case "caseless":  # names always are
            is_of_text = claims.changes and "words" in claims.readers
            return not is_of_text and (not fields.get("content") or fields["content"].islower())
        case "kind" if fields["paths"] and claims.line.word(mention.start - 1) == "valid":
            pass  # what they should be, and no more files
        case "kind" if fields["kinds"] and claims.line.word(mention.start - 1) in _BECOMING:
            return False
        case "kind" if fields["kinds"] and claims.line.word(mention.start - 1) == "of" and not fields["where"]:
            folder = folder_named_by(claims, mention, False)  # "the tarballs of backups"
            fields["where"] += (folder.path,) if folder else ()
            return bool(folder)
        case "kind" if fields["kinds"] and claims.line.mention_at(mention.start - 1) in claims.of("kind"):
            if (narrower := narrower_kind(fields["kinds"][-1], value)) is None:  # "mp4 video files" are not two sorts
                return False
            fields["kinds"] = (*fields["kinds"][:-1], narrower)
        case "kind" if len(fields["kinds"]) == 1 and _narrows_the_kind(claims, mention, fields["kinds"][0]):
            fields["kinds"] = (value,)
        case "kind":
            fields["kinds"] += (value,)
        case "names" | "named" if fields["names"] and not _is_alternative(claims, mention):
            return False
        case "names" | "named" if any("/" in name for name in value):
            return False
        case "content" if "name" in (claims.line.word(i).removesuffix("s") for i in claims.loose if i > mention.start):
            return False  # "containing x … in their names"
        case "content" if claims.words(mention)[0] == "says" and claims.around.entry(claims.around.cwd, value):
            return False  # "bob says notes.txt can go"
        case "empty" if claims.changes and not mention.start and not any(m.kind in ("kind", "type") for m in among):
            return False  # in "empty Downloads" it is the verb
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
        case "period" if claims.changes and _may_not_date_them(claims, mention):
            return False
        case "depth" if claims.changes and claims.words(mention)[0] == "in" and not value and not fields["where"]:
            return False  # "the logs in subfolders" are not those here too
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
        case "type" if claims.line.word(mention.start - 1) == "a" and claims.line.word(mention.start - 2) in (
            "of",
            "in",
        ):
            return False  # "the size of a file": which?
        case "type" if claims.line.word(mention.start - 1) in ("another", "different"):
            return False
        case "type" if value not in ("any", "file", "folder") and fields.get("type") in ("any", "file"):
            fields["type"] = value  # "files that are links"
        case "type" if fields.get("type") not in (None, "folder") or value == "any":
            fields["type"] = fields.get("type") or value
            return bool(value != "folder")
        case "order" if (
            fields.get("order") and mention.marker == "sorted" and claims.line.word(mention.start - 1) == ","
        ):
            fields["order"] = value  # "by date, oldest first"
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
        if (edge := getattr(exception, name)) is not None and {*stated(exception)} <= {name, "clock", "order"}:
            return {
                other: edge + {"min_size": -1, "max_size": 1}.get(name, 0),
                "clock": exception.clock if other in ("after", "before") else None,
            }
    return None


def _narrows_the_kind(claims: Claims, mention: Mention, earlier: str) -> bool:
    """As in "any slides? the pptx ones"."""
    return claims.words(mention)[-1] == "ones" and narrower_kind(earlier, mention.value) == mention.value


def _is_alternative(claims: Claims, mention: Mention) -> bool:
    return claims.line.word(mention.start - 1) in ("or", ",")


def _is_singular(claims: Claims, order: Mention, mentions: list[Mention]) -> bool:
    if not any(word.endswith((*_SUPERLATIVE, "more")) for word in claims.words(order)):
        return False
    nouns = [m for m in mentions if m.kind in ("kind", "type", "names")]
    noun = next((m for m in nouns if m.start >= order.end), None)
    noun = noun or next((m for m in nouns if claims.line.word(m.start - 1) in ("which", "what")), None)
    last = claims.line.word(noun.end - 1 if noun else order.end)
    if not last and (claims.line.word(order.start - 2), claims.line.word(order.start - 1)) == ("is", "the"):
        return True
    if (noun is None and last in ("thing", "item")) or last.endswith("'s"):
        return True
    alone = noun is None and not last and mentions == [order]  # "all but the newest"
    return (noun is not None and not last.endswith("s") and last not in PLURAL) or last in ("one", "download") or alone


def _with_name(claims: Claims, selector: Selector, mentions: list[Mention]) -> Selector:
    """In "the invoice PDF" and "where is my resume", a word is part of the name."""
    line = claims.line
    sure = 0.7 if claims.changes else 0.4
    spans = [span for span in claims.spans(Role.VALUE, sure) if set(range(*span)) <= set(claims.loose)]
    if len(spans) != 1 or selector.names or selector.paths or ("words" in claims.readers and selector.exclude):
        return selector
    ((start, end),) = spans
    words = [line.word(index) for index in range(start, end)]
    if end - start > 3 or not _NO_NAMES.isdisjoint(words) or (claims.changes and words[-1] in _NOT_FILES):
        return selector
    if "words" in claims.readers and words[-1] in ("string", "word", "text", "phrase", "pattern"):
        return selector
    if (start, end) == (1, 2) and line.word(0) == "search" and "for" in line.free[2:4] and not selector.where:
        return replace(selector, where=(claims.around.path(claims.take_tokens(start, end)),))  # "search X for"
    noun = next((m for m in mentions if m.start == end and m.kind in ("kind", "type")), None)
    plural = line.word(noun.end - 1 if noun else end - 1).endswith("s") or _says_all(claims)
    claims.sureness *= claims.tags[start][Role.VALUE] ** (12 if plural else 1)  # "the landscape photos" may be no name
    parts = claims.take_tokens(start, end).split()
    if len(parts) == 1 and ((noun and noun.value == "folder") or "_" in parts[0]):  # "all __pycache__ folders"
        name = glob.escape(parts[0]) + "*" * bool(re.fullmatch(r"[^_]+_", parts[0]))  # "the IMG_ files"
        return replace(
            selector, names=(name, "__pycache__") if name == "pycache" else (name,), one=claims.changes and not plural
        )
    if not noun and len(parts[-1]) > 4 and not parts[-1].endswith("ss"):
        parts[-1] = parts[-1].removesuffix("s")
    return replace(selector, names=(f"*{'*'.join(map(glob.escape, parts))}*",), one=claims.changes and not plural)


def _with_a_plural_name(claims: Claims, selector: Selector) -> Selector | None:
    if selector.kinds or selector.names or selector.type or selector.paths or "words" in claims.readers:
        return None
    for index in claims.loose:
        if name := name_of_several(claims.line, index, selector.where):
            claims.take_tokens(index, index + 1)
            return replace(selector, names=(name,))
    return None
