"""References to the previous answer: "those", "it", "the second one", "the first three"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from statistics import mean, median
from typing import Any

from dwim.intents.lexicon import REQUEST_VERBS
from dwim.intents.slots.claims import Claims
from dwim.intents.slots.conditions import NUMBER, number_of
from dwim.intents.slots.line import Line, Mention
from dwim.services.files.kinds import is_kind
from dwim.services.files.selector import Selector

ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
ORDINAL = rf"(?:{'|'.join(ORDINALS)}|\d{{1,4}}(?:st|nd|rd|th))"
_THING = r"(?:ones?|files?|results?|match(?:es)?|hits?|items?|entry|entries|folders?|process)(?: listed| shown)?"
_OF_THEM = r"(?: (?:of|from|in|on) (?:those|them|they|these|the (?:list|results|listed files)|th(?:at|is) list))"
_ENDS = (
    r"(?=$| (?:,|to|into|onto|in|on|inside|as|at|can|are|look|together|with|and|please|for|over|up|here|point|points|is"
    r"|from|match|differ|any|both|even|really|still|actually|identical|valid|under|the|an?|\w+able)(?!\S))"
)
_THE_LIST = (
    r"(?:this|that) (?:all )?files|(?:the|that|this) (?:whole )?(?:lot|bunch|batch)(?! of (?!them|those))"
    r"(?: of (?:them|those))?"
    r"|the (?:above|listed|found|shown|displayed|aforementioned)(?: (?:files|ones|items)|(?= (?:to|into|in)(?!\S)|$))"
    r"|the (?:files|ones|items) (?:(?:that )?you(?:'ve| have)? )?(?:just )?(?:listed|shown|showed(?: me)?|displayed"
    r"|(?<=you )found|(?<=just )found|above(?= (?:to|into|in)(?!\S)|$)|(?:from|in|on) (?:the|that|this) list)"
    r"(?: above)?"
)
"""Other words for "those"."""
_ABOUT_A_FILE = frozenset("size info details permissions perms owner checksum hash contents head tail".split())
_CURT_VERBS = frozenset("concat bin cat diff rm mv cp nuke zap axe ditch toss chuck scrap drop pack checksum".split())
_PLURAL = ("those", "these", "them", "they", "their", "ones", "results", "they're", "both")
_SINGULAR = ("it", "that", "its", "it's", "this")
_NARROWING = re.compile(
    r"(?:(?:now|ok|and|but|show|me|the|same|that|list|again) )*(?:only|just|filter|narrow|keep"
    r"|limit|restrict|leave out|exclude|hide"
    r"|without|minus)\b"
)


def ordinal_of(word: str) -> int:
    return ORDINALS.index(word) + 1 if word in ORDINALS else int(word[:-2])


def find(line: Line) -> None:
    if line.around.focus.rows:
        _counted_positions(line)
    files = "|files$" * any("path" in row for row in line.around.focus.rows[:1])
    for found in line.scan(
        rf"(?:the |those )?(?:(?P<m>{NUMBER}) (?=(?:first|last)(?: ones)?(?!\S)))?(?P<side>first|top|last|bottom)"
        rf"(?(m)| (?P<n>{NUMBER}))(?: (?:ones|results|matches|hits{files}))?"
        rf"(?:{_OF_THEM}|{_ENDS})"
    ):
        count = number_of(found["n"] or found["m"])
        places = range(1, count + 1) if found["side"] in ("first", "top") else range(-count, 0)
        if 0 < count <= 1000 and ("the " in found.match[0] or line.around.focus.rows):
            found.claim("position", tuple(places), f"{found['side']} one" + "s" * (count > 1), soft=True)
    one = rf"(?:{ORDINAL}|last)"
    for found in line.scan(
        rf"(?:the|that(?= \w+ one)) (?P<x>{one}(?: (?:,|and)(?: the)? {one})*)(?:(?P<thing> {_THING}){_OF_THEM}?"
        rf"|{_OF_THEM}"
        rf"|{_ENDS})|(?P<y>{ORDINAL}(?: and {one})?)(?: ones?|{_OF_THEM}| file$| of th(?:is|ese|ose) files)"
    ):
        words = re.findall(one, found["x"] or found["y"])
        if line.word(found.span()[0] - 1) == "to" and not (found["thing"] or line.around.focus.rows):
            continue  # "from the last line to the first"
        if words != ["last"] or found["thing"] in (" one", " result", "") or line.around.focus.rows:
            found.claim(
                "position",
                tuple(-1 if word == "last" else ordinal_of(word) for word in words),
                "the second one",
                soft=True,
            )
    for found in line.scan(
        rf"(?<!port )(?<!line )(?<!process )(?<!column )(?<!pane )(?<!change )(?:(?:(?:file|result|item"
        rf"|match) )?numbers? |(?:result|item|match|hit|no|nr) |#)(?P<n>{NUMBER}(?: (?:,|and) \d+)*)"
    ):
        numbers = re.findall(NUMBER, found["n"])
        if line.around.focus.rows:
            found.claim("position", tuple(map(number_of, numbers)), "the second one", soft=True)
    for found in line.scan(r"the (?P<side>final|ultimate|topmost|bottommost) (?:one|result|item)"):
        found.claim("position", (1 if found["side"] == "topmost" else -1,), "the second one", soft=True)
    for found in line.scan(_THE_LIST):
        found.claim("position", tuple(range(1, len(line.around.focus.rows) + 1)), "those", soft=True)
    if line.around.focus.rows:
        _bare_positions(line)


def _counted_positions(line: Line) -> None:
    """ "The second to last" and "the first to the third"."""
    for found in line.scan(rf"the (?:(?P<x>{ORDINAL})|next)[- ](?:(?:to|from)[- ](?:the )?)?last(?: {_THING})?"):
        if found["x"] != "first":
            found.claim("position", (-ordinal_of(found["x"] or "second"),), "the second one", soft=True)
    for found in line.scan(
        rf"the (?P<a>{ORDINAL}) (?:through(?: the)?|to(?! the)) (?P<b>{ORDINAL})(?: {_THING})?{_ENDS}"
    ):
        if 0 < (first := ordinal_of(found["a"])) < (last := ordinal_of(found["b"])):
            found.claim("position", tuple(range(first, last + 1)), "the first ones", soft=True)


def _bare_positions(line: Line) -> None:
    """After a list, "trash 2 and 4" picks from it, and "these five files" are all of it."""
    rows = len(line.around.focus.rows)
    if (
        len(line.tokens) == 2
        and line.word(0) in ("delete", "trash", "bin", "open")
        and line.free[1] in ("first", "last")
    ):
        line.claim(Mention("position", (1 if line.word(1) == "first" else -1,), 1, 2, "the second one", soft=True))
    for found in line.scan(rf"the (?P<x>{ORDINAL})(?= \x00)"):  # "make the 2nd executable"
        if (following := line.mention_at(found.span()[1])) and following.kind in ("executable", "permits"):
            found.claim("position", (ordinal_of(found["x"]),), "the second one", soft=True)
    for found in line.scan(rf"(?<!the )(?P<x>{ORDINAL}(?: (?:,|and) {ORDINAL})*)(?=$| (?:to|into|as|on|in)(?!\S))"):
        if found.span()[0] in (1, 2) and (found["x"][0].isdigit() or " and " in found["x"]):
            found.claim(
                "position", tuple(map(ordinal_of, re.findall(ORDINAL, found["x"]))), "the second one", soft=True
            )
    for found in line.scan(
        r"(?P<n>\d\d?(?:(?: , and| ,| and| vs| with)? \d\d?)*|\d\d?(?:,\d\d?)+|\d\d?-\d\d?)(?=$"
        r"| (?:to|into|in|as|pls|please)(?!\S))"
    ):
        numbers = [int(digits) for digits in re.findall(r"\d+", found["n"])]
        numbers = list(range(numbers[0], numbers[1] + 1)) if "-" in found["n"] else numbers
        is_the_object = found.span()[0] == 1 and line.word(0) in REQUEST_VERBS | _CURT_VERBS
        is_the_object |= found.span()[0] == 2 and line.word(0) in _ABOUT_A_FILE and line.word(1) in ("of", "on", "for")
        if (
            is_the_object
            and numbers
            and 0 < min(numbers) <= max(numbers) <= rows
            and "path" in line.around.focus.rows[0]
        ):
            found.claim("position", tuple(numbers), "the second one", soft=True)
    for found in line.scan(rf"(?:(?<=these )|(?<=those )|(?<=this )|(?<=all ))(?P<n>{NUMBER})(?= files| of th|$)"):
        if number_of(found["n"]) == rows > 1:
            found.claim("position", tuple(range(1, rows + 1)), "", soft=True)


def picked_rows(claims: Claims, key: str) -> list[Mapping[str, Any]] | None:
    """The rows named by position. If there are none such, the mention stays, and so the line is not understood."""
    rows, picked = claims.around.focus.rows, []
    wholes = [mention for mention in claims.of("position") if mention.mask == "those"]
    if len(wholes) < len(claims.of("position")):  # "from these files, copy the last"
        claims.mentions = [mention for mention in claims.mentions if mention not in wholes]
    for mention in claims.of("position"):
        if not all(0 < abs(place) <= len(rows) and rows[place - (place > 0)].get(key) for place in mention.value):
            return None
        picked += [rows[place - (place > 0)] for place in claims.take(mention).value]
    return picked or None


def picked_process(claims: Claims) -> int | None:
    rows = picked_rows(claims, "pid") or (claims.around.focus.rows if claims.says("it", "that") else ())
    pids = {row.get("pid") for row in rows}
    return pids.pop() if len(pids) == 1 else None


def refers(claims: Claims, stated: Selector) -> bool:
    """Whether the line's files are some of the previous answer's. `stated` is what else it says of them."""
    if claims.of("position"):
        return True
    if stated.paths:
        return False
    # In "but not the ones in x", those are no earlier answer's.
    excepted = min((m.start for m in claims.line.mentions if m.kind == "except"), default=None)
    focus, words = claims.around.focus, " ".join(token.word for token in claims.line.tokens[:excepted])
    has_files = bool(focus.selector or any("path" in row for row in focus.rows))
    if replace(stated, type=None, one=False) == Selector():
        # In "delete all folders that are here", "that" is no pronoun.
        singular = has_files and (not stated.type or re.search(r"\b(?:that|this) (?:file|folder|link)\b", words))
        if (claims.says(*_PLURAL) and {*_PLURAL} & {*words.split()}) or (singular and claims.says(*_SINGULAR)):
            return True
    among = re.search(r"\b(?:of|among|from|in) (?:those|these|them|the (?:results|list)|that list)\b|\bones\b", words)
    if stated.kinds and not among:
        among = re.search(r"\b(?:the \S+ one|same list|(?:from|of) that$)\b", words)
    return has_files and bool(
        among
        or _singles_one_out(claims, stated)
        or claims.says("those", "these")
        or (claims.says("them", "they") and not (stated.kinds or stated.names or stated.where))
        or (_NARROWING.match(words) and not claims.changes)
    )


def _singles_one_out(claims: Claims, stated: Selector, nouns: Sequence[Mention] = ()) -> bool:
    """After a list, "the biggest one", "the two newest" and "that PDF" are among it."""
    line, rows = claims.line, claims.around.focus.rows
    nouns = nouns or [m for m in line.mentions if m.kind in ("kind", "type", "names", "named")]
    if stated.where or not rows:
        return False
    is_all = all(m.kind == "type" and claims.words(m) in (["everything"], ["anything"]) for m in nouns)
    is_all &= bool(nouns or claims.says("any") or re.search(r"(?i)^\w+ all(?: (?:to|into|but|except) |$)", line.text))
    if claims.changes and claims.needs_files and is_all and (len(rows) > 1 or not stated.exclude):
        return True  # of the two that it may mean, the fewer
    is_about_many = not all(_is_singular(claims, noun) for noun in nouns) or not nouns
    if is_about_many and (claims.changes or claims.says("many")) and _are_listed_elsewhere(claims, stated):
        return True
    is_definite = len(nouns) == 1 and line.word(nouns[0].start - 1) == "the" and stated == Selector(kinds=stated.kinds)
    if claims.changes and is_definite and stated.kinds and are_all_listed(rows, stated.kinds[0]):
        return True
    if len(stated.exclude) == 1 and not (stated.kinds or stated.names):  # "everything but the PDF"
        return _singles_one_out(
            claims, stated.exclude[0], [inner for m in line.mentions if m.kind == "except" for inner in m.value[0]]
        )
    if stated.limit and stated.order and not nouns:
        return claims.says("one", "ones") or claims.changes
    if stated.order or is_about_many or len(nouns) != len(stated.kinds):
        return False
    return all(sum(is_kind(str(row.get("path", "")), kind) for row in rows) == 1 for kind in stated.kinds)


def are_all_listed(rows: Sequence[Mapping[str, Any]], kind: str) -> bool:
    """After "find the logs older than a month", "the logs" are those."""
    return len(rows) > 1 and all("modified" in row and is_kind(row.get("path", ""), kind) for row in rows)


def _is_singular(claims: Claims, noun: Mention) -> bool:
    is_plural = claims.words(noun)[-1].endswith("s") or claims.line.word(noun.end) in ("names", "extensions")
    return claims.line.word(noun.start - 1) in ("the", "that", "this") and not is_plural


def _are_listed_elsewhere(claims: Claims, stated: Selector) -> bool:
    """With another folder's files on the screen, "the PDFs" and "files older than a week" are those among them."""
    around = claims.around
    paths = [Path(row["path"]) for row in around.focus.rows if "path" in row and "modified" in row]  # and no plan's
    meant = [
        path
        for path in paths
        if (not stated.kinds or any(is_kind(path.name, kind) for kind in stated.kinds))
        and (not stated.names or any(fnmatchcase(path.name.lower(), name.lower()) for name in stated.names))
    ]
    is_of_files = stated.type in (None, "any", "file") and not (stated.empty or stated.broken)
    spared = (name for exception in stated.exclude for name in exception.names)
    is_said = (stated.narrows or bool(stated.type)) and not any(around.entry(around.cwd, name) for name in spared)
    is_a_list = len(paths) > 1 or bool(stated.kinds or stated.names)
    is_elsewhere = bool(meant) and not any(path.is_relative_to(around.cwd) for path in meant)
    return is_of_files and is_said and is_a_list and is_elsewhere


def referred(claims: Claims) -> Selector | None:
    """The files that the line refers to, or None if there are none."""
    focus = claims.around.focus
    if claims.of("position"):
        before = claims.of("position")[0].start - 1
        rows = picked_rows(claims, "path") or []
        if rows and claims.line.word(before) in ("but", "except"):  # "all but the first"
            claims.take_tokens(before, before + 1)
            return _listed([row["path"] for row in focus.rows if "path" in row and row not in rows])
        claims.picked_line = rows[0].get("line") if rows else None
        return _listed([row["path"] for row in rows])
    plural = claims.says(*_PLURAL, "list", "narrow", "filter", "only", "any") or not claims.says(*_SINGULAR)
    plural |= any(m.kind == "kind" and claims.line.word(m.start - 1) in _SINGULAR for m in claims.line.mentions)
    if focus.selector and (plural or not focus.it):
        return focus.selector
    rows = [row for row in focus.rows if "path" in row and not row.get("original")]
    if claims.changes and claims.says("both") and len(rows) > 2 and len(focus.it) != 2:
        return None
    if len(rows) == 1:
        claims.picked_line = rows[0].get("line")
    chosen = _listed(focus.it if focus.it and (not plural or len(focus.it) > 1) else [row["path"] for row in rows])
    return chosen and replace(chosen, one=not plural)


def by_comparison(order: str, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """ "The big ones" are those above the average size, and "the recent ones" the newer half."""
    values = [row[key] for row in rows if row.get(key := "size" if order in ("largest", "smallest") else "modified")]
    if not values:
        return {}
    return {
        "largest": {"min_size": int(mean(values))},
        "smallest": {"max_size": int(mean(values))},
        "newest": {"after": median(values)},
        "oldest": {"before": median(values)},
    }.get(order, {})


def _listed(paths: Sequence[str | Path]) -> Selector | None:
    return Selector(paths=tuple(dict.fromkeys(map(Path, paths))), listed=True) if paths else None
