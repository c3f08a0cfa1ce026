"""Conditions on name, content, owner, mode, depth and order; ports and numbers; and exceptions to them all."""

import glob
import itertools

from dwim.intents.lexicon import CONDITIONS, FILLER, FUNCTION_WORDS, NUMBERS
from dwim.intents.slots.line import ANY, CLAIMED, QUOTED, Found, Line, Mention, Token

NUMBER = rf"(?:\d{{1,9}}|{'|'.join(NUMBERS)})"
_STOP = "|".join(sorted(FUNCTION_WORDS | CONDITIONS | {"now", "thanks", "anywhere", "somewhere", "sorted"}))
_MORE_WORDS = rf"(?: (?!(?:{_STOP})(?!\S))[^\s\x00\x01,]+)*"
_PHRASE = rf"(?:\x01|{ANY}{_MORE_WORDS})"
_LIST = rf"{ANY}(?: (?:, )?(?:or|,) {ANY})*"
_THEIR_NAME = r"(?:the |their |its )?(?:file ?)?(?:names?|titles?)"
_WHOSE_NAME = rf"(?:(?:whose|with|having|where) (?:an? )?{_THEIR_NAME} (?:that )?)"
_THE_TEXT = r"(?:(?:the|a) )?(?:word|text|string|phrase|term|keyword) "
_SUBFOLDERS = r"(?:(?:all|any|the|its|their|of) )*sub-? ?(?:folders?|director(?:y|ies)|dirs?)"
_ORDERS = {
    "largest": "biggest|largest|heaviest|fattest|bulkiest|hugest|big|large|huge|heavy|giant|massive|enormous|fat",
    "smallest": "smallest|tiniest|lightest|small|tiny",
    "newest": r"(?:most )?recent(?:ly)?(?: (?:modified|changed|edited|updated|touched|added|created|saved))?"
    r"|(?:last|just) (?:modified|changed|edited|updated|touched|downloaded|saved)"
    r"|(?:modified|changed|edited|updated|touched) (?:most recently|recently|lately|last)"
    r"|last(?= (?:download|screenshot)(?!\S))|newest|latest|freshest|lately",
    "oldest": r"oldest|earliest|least recently (?:modified|changed)",
}
_CHARACTERS = {"space": " ", "whitespace": " ", "underscore": "_", "dash": "-", "hyphen": "-", "comma": ","}
_SORT_KEYS = {"size": "largest", "date": "newest", "time": "newest", "age": "oldest", "name": "name"}


def find(line: Line) -> None:
    for step in (_depth, _owner_and_mode, _order, _names, _content, _ports):
        step(line)


def number_of(word: str) -> int:
    return NUMBERS[word] if word in NUMBERS else int(word)


def _depth(line: Line) -> None:
    for found in line.scan(
        rf"(?:but )?(?:(?:not|no|without|skip(?:ping)?|ignor(?:e|ing)|excluding|don't)"
        rf"(?: (?:go(?:ing)?|look(?:ing)?|descend(?:ing)?|search(?:ing)?|including|in|into))* {_SUBFOLDERS}"
        r"|(?:non-?|not |no |without )recurs\w+|(?:only |just )?(?:(?:at|in|on) )?(?:the )?top[- ]level(?: only)?"
        r"|directly(?= (?:in|under|inside))|immediate)"
    ):
        found.claim("depth", 1)
    bound = r"(?:(?:up to|at most|max|maximum|only|just|no more than|no deeper than|down to|to|with|a|of) )*"
    levels = rf"{bound}(?:(?P<n>{NUMBER}) (?:levels?(?: deep| down)?|deep)|(?:max)?depth (?:of )?(?P<m>{NUMBER}))"
    for found in line.scan(rf"{levels}(?: max| only| at most)?"):
        if not found.match[0].endswith("level") or "up" not in (
            line.word(found.span()[0] - 1),
            line.word(found.span()[1]),
        ):
            found.claim("depth", max(1, number_of(found["n"] or found["m"])))
    for found in line.scan(
        rf"recursive(?:ly)?|(?:and|including|with|or|in)(?: in)? {_SUBFOLDERS}(?: too)?(?! (?:by|of))"
        rf"|(?<!in )and below|at any depth"
    ):
        found.claim("depth", 0, soft=True)


def _owner_and_mode(line: Line) -> None:
    owned = r"(?:owned by|belong(?:s|ing)? to(?= (?:the )?(?:user|root|me))|belonging to|of(?= user))"
    for found in line.scan(rf"{owned} (?:the )?(?:user )?(?!(?:the|group|user|an?)\b)(?P<who>{ANY})|(?:that )?i own"):
        mine = found["who"] in ("me", "myself", "")
        found.claim("owner", None if mine else found.typed("who")[0].text)
    bits = r"(?P<mode>0?[0-7]{3}|[0-7]{4})"
    for pattern in (rf"(?:permissions?|perms|mode) (?:of |set to )?{bits}", rf"{bits} (?:permissions?|perms)"):
        for found in line.scan(rf"(?:(?:with|having|have|has) (?:the )?)?{pattern}"):
            found.claim("mode", int(found["mode"], 8))
    for found in line.scan(
        r"(?:including|include|with|and|plus|even) (?:the )?(?:hidden(?: files| ones)?|dotfiles)(?: too)?"
    ):
        found.claim("hidden", "include")
    for found in line.scan(r"hidden|(?P<noun>dot ?files)"):
        found.claim("hidden", "only", "files" if found["noun"] else "", soft=True)
    for found in line.scan(r"empty|blank|(?:zero|0)[- ](?:byte|length|size|sized)"):
        if found.span()[0] > 0 or line.word(1) not in ("the", "out", "my"):  # "empty the trash" is a verb
            found.claim("empty", True, "empty", soft=True)
    for found in line.scan(r"(?:ignor(?:e|ing) case|case[- ]insensitive(?:ly)?|in any case)"):
        found.claim("caseless", True)
    for found in line.scan(r"executables?"):
        found.claim("executable", True, "executable", soft=True)


def _order(line: Line) -> None:
    for found in line.scan(
        r"(?:sorted|ordered) by (?:file |modified |modification )?(?P<key>size|date|time|age|name)|alphabetically"
        r"|by (?P<size>size)"
    ):
        order = _SORT_KEYS[found["key"] or found["size"] or "name"]
        found.claim("order", order, "biggest" if order == "largest" else "", "sorted", soft=True)
    for order, words in _ORDERS.items():
        for found in line.scan(rf"(?:(?:{words})(?P<sorted> first)?)"):
            if line.word(found.span()[0] - 1) not in ("how", "so", "too", "called", "named", "to", "into"):
                mask = "biggest" if order in ("largest", "smallest") else "recent"
                found.claim("order", order, mask, "sorted" if found["sorted"] else "", soft=True)


def _values(found: Found) -> list[Token]:
    return [token for token in found.typed("x") if token.word not in ("or", "and", ",")]


def _names(line: Line) -> None:
    shapes = (
        ("{}*", rf"{_WHOSE_NAME}?(?:start|begin)(?:s|n?ing)? with (?P<x>{_LIST})"),
        ("{}*", rf"(?:with (?:the )?prefix|prefixed(?: with| by)?) (?P<x>{_LIST})"),
        ("*{}", rf"{_WHOSE_NAME}?end(?:s|ing)? (?:with|in) (?P<x>{_LIST})"),
        ("*{}*", rf"(?:with|having|have|has|containing|contains?) (?:{_THE_TEXT})?(?P<x>{_LIST}) in {_THEIR_NAME}"),
        ("*{}*", rf"{_WHOSE_NAME}(?:contain(?:s|ing)?|includ(?:es?|ing)|has|like) (?:{_THE_TEXT})?(?P<x>{_LIST})"),
        ("*{}*", rf"(?:(?:named|called) (?:something )?like|{_WHOSE_NAME}?match(?:es|ing)?(?: the)?"
                 rf"(?: pattern)?) (?P<x>{_LIST})"),
    )  # fmt: skip
    for shape, pattern in shapes:
        for found in line.scan(pattern):
            texts = [_CHARACTERS.get(token.word.removesuffix("s"), token.text) for token in _values(found)]
            names = [text if "*" in text or "?" in text else shape.format(glob.escape(text)) for text in texts]
            stems = [f"{name}.*" for name in names if shape == "*{}" and "." not in name]
            found.claim("names", (*names, *stems))
    named = (
        rf"(?:named|called|titled|{_WHOSE_NAME}(?:is|of)|(?:with|by|under)(?: the)? name(?: of)?|"
        rf"(?:and )?(?:call|name) it)"
    )
    item = rf"(?!(?:{_STOP}) ){_PHRASE}"
    for found in line.scan(rf"{named} (?P<x>{_PHRASE}(?: (?:, )?(?:or|and|,) {item})*)"):
        groups = itertools.groupby(found.typed("x"), lambda token: token.word in ("or", "and", ","))
        names = [" ".join(token.text for token in group) for separator, group in groups if not separator]
        if names and line.word(found.span()[0] - 1) not in ("a", "an", "the"):
            found.claim("named", tuple(names), "called name", "named")


def _content(line: Line) -> None:
    holds = r"(?:contain(?:s|ing)?|mention(?:s|ing)?|say(?:s|ing)?|referenc(?:es|ing))"
    start = r"(?:(?:any|some)thing about )?(?!(?:of|the|an?|all|in|only|no|any|more|less|at)(?!\S))"
    for pattern in (
        rf"(?:(?:{holds}|with|having|have|has|for|of) )?{_THE_TEXT}(?!(?:files?|documents?"
        rf"|docs?)\b){start}(?P<x>{_PHRASE})"
        rf"(?: in (?:it|them))?",
        rf"{holds} {start}(?P<x>{_PHRASE})(?: in (?:it|them))?",
        rf"(?:with|having|have|has) (?!(?:my|an?|the|nothing) )(?P<x>{_PHRASE}) (?:in (?:it|them)|inside"
        rf"(?: (?:it|them))?$)",
    ):  # fmt: skip
        for found in line.scan(pattern):
            if line.word(found.span()[0] - 1) not in ("my", "a") or found.match[0].startswith(("contain", "mention")):
                end = found.span()[1]
                another = line.word(end) in ("and", "or") and line.free[end + 1 : end + 2] not in ([], [CLAIMED])
                kind = "unclear" if another and line.word(end + 1) not in FUNCTION_WORDS else "content"
                found.claim(kind, " ".join(token.text for token in found.typed("x")), "containing text")


def _ports(line: Line) -> None:
    for found in line.scan(r"(?:(?:tcp |udp )?port (?:number )?|(?:localhost)?:)(?P<port>\d{1,5})"):
        found.claim("port", int(found["port"]), "port number")


def find_numbers(line: Line) -> None:
    for found in line.scan(rf"(?:(?P<lead>top|first|last|pid|id|number|on|limit(?: to)?) )?#?(?P<n>{NUMBER})"):
        start, end = found.span()
        neighbours = {mention.kind for index in (start - 1, end) if (mention := line.mention_at(index))}
        lead, value = found["lead"], number_of(found["n"])
        if found["n"] == "one" and not lead and not neighbours & {"order", "type", "kind"}:
            continue
        if lead in ("pid", "id", "number", "on"):
            found.claim("number", value, f"{lead} number", "on" if lead == "on" else "")
        elif lead or neighbours & {"order", "type", "kind"}:
            found.claim("count", value, lead if lead in ("top", "first", "last") else "", lead)
        else:
            found.claim("number", value, "number")


_EXCEPT = (
    r"(?:but |and )?(?:except(?: for)?|excluding|exclude|other than|apart from|besides|ignor(?:e|ing)|skip(?:ping)?"
    r"|leav(?:e|ing) out|keep(?:ing)?|without|minus|outside(?: of)?|not(?: counting| including)?|aren'?t"
    r"|isn'?t|do(?:es)?(?:n'?t| not)|non)|but"
)
_GLUE = FILLER | {"or", "anything", "whatever", "what's"}
_CONDITION_KINDS = {"kind", "names", "named", "size", "period", "content", "owner", "mode", "hidden", "empty"}
_CONDITION_KINDS |= {"executable", "path", "type", "order", "count"}


def find_exceptions(line: Line) -> None:
    """Gathers the mentions after "except" into one, whose value is a list of mentions for each thing excepted."""
    for found in line.scan(_EXCEPT):
        start, index = found.span()
        if start == 0 or line.free[start] == CLAIMED:
            continue
        groups: list[list[Mention]] = [[]]
        end = index
        while index < len(line.tokens):
            mention = line.mention_at(index)
            if mention is None:
                if line.word(index) not in _GLUE or line.word(index) == QUOTED:
                    break
                if line.is_joiner(index) and groups[-1]:
                    groups.append([])
                index += 1
            elif _continues(groups[-1], mention) and not (mention.marker == "in" and line.word(index - 1) == ","):
                groups[-1].append(mention)
                index = end = mention.end
            else:
                break
        if groups := [group for group in groups if group]:
            line.mentions = [mention for mention in line.mentions if not start <= mention.start < end]
            line.claim(Mention("except", groups, start, end))


def _continues(group: list[Mention], mention: Mention) -> bool:
    """In "all but the PDFs in Downloads", the place belongs to "all"."""
    if mention.kind not in _CONDITION_KINDS or mention.marker == "to" or any(m.kind == "path" for m in group):
        return False
    return mention.kind != "path" or all(earlier.kind == "type" for earlier in group)
