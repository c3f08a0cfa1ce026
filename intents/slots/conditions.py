"""Conditions on depth, state and order; ports; and numbers."""

from dwim.intents.lexicon import NUMBERS
from dwim.intents.slots.line import Line

NUMBER = rf"(?:\d{{1,9}}|{'|'.join(NUMBERS)})(?![a-z])"
CONDITION_KINDS = frozenset(
    """path type kind names named size period newer older content owner group mode permits executable empty broken
    hidden depth order count caseless""".split()
)
"""The kinds of mention that a selector can hold."""
_FACT = (
    r"(?:(?:full |file |absolute )?(?:names?|paths?|sizes?|filenames?|pathnames?|details)|"
    r"(?:modification )?(?:dates?|times?))"
)
ALREADY_SHOWN = (
    rf"(?:and|then|and then) (?:also )?(?:print|display|list|show)s?(?: out)?(?: (?:them|it|the results?|"
    rf"(?:their|the|its) {_FACT}(?: and {_FACT})?))?(?: out)?$"
    rf"|and (?:print|display|show)s? (?:an? |the )?long list(?:ing)?(?: (?:of|for) them)?$"
    rf"|(?:along )?with their {_FACT}(?: and {_FACT})?|(?:(?:in|an?|the) )*long list(?:ing)?(?: format)?(?: of)?"
    r"|(?:and )?(?:(?:discard|ignor|suppress|hid)(?:e|ing)?|(?:do not|don't|without) (?:display|show|print)(?:ing)?) "
    r"(?:the |any |all )*(?:permission(?: denied)? )?errors?(?: messages)?"
)
"""What a list of files has anyway."""
_SUBFOLDERS = r"(?:(?:all|any|the|its|their|of|it's) )*sub-? ?(?:folders?|director(?:y|ies)|dirs?)"
_HOLDING_NOTHING = (
    r"(?:(?:with|ha(?:ve|s|ving)|contain(?:s|ing)?|hold(?:s|ing)?) (?:nothing|no (?:files|contents?))"
    r"|without (?:nothing|anything|(?:any )?(?:files|contents?)))(?! (?:but|named|called|of|that)\b)"
)
_ENDS = {
    "largest": ("bigg?|large?", "small"), "smallest": ("small", "bigg?|large?"),
    "newest": ("new", "old"), "oldest": ("old", "new"),
}  # fmt: skip
_ORDERS = {
    "largest": r"biggest|largest|longest(?= (?:\w+ )?(?:files?|scripts?|logs?)(?!\S))|"
    "(?:most|(?<=the )more) (?:big|large|heavy|voluminous|sizeable)|"
    "(?:of )?(?:the )?greatest size|heaviest|fattest|bulkiest|hugest|chunkiest|big"
    "|large|huge|heavy|giant|massive"
    "|enormous|fat|(?:bigg|larg)er(?= ones)",
    "smallest": "smallest|(?:most|(?<=the )more) small|tiniest|lightest|small|tiny|(?:little|smaller)(?= ones)",
    "newest": r"(?:most )?recent(?:ly|s)?(?: (?:modified|changed|edited|updated|touched|added|created|saved))?"
    r"|(?:last|just|freshly|newly) (?:written|modified|changed|edited|updated|touched|downloaded|saved)"
    r"|(?:modified|changed|edited|updated|touched) (?:most recently|recently|lately|last)"
    r"|last(?= (?:download|screenshot|(?:file|thing) (?:arrived|(?:that )?i \w+ed))(?!\S))"
    r"|newest|(?:most|(?<=the )more) new|latests?"
    r"|freshest|lately|new(?:er)?(?= ones)",
    "oldest": r"oldest|(?:most|(?:(?<=the )|(?<=\d ))more) old|(?:most )?ancient|stalest|earliest"
    r"|old(?:er)?(?= ones)|least recently "
    r"(?:modified|changed)|(?:modified|changed) least recently",
}
_NOT_BEFORE_AN_ORDER = ("how", "so", "too", "much", "called", "named", "to", "into")
_SORT_KEYS = {"size": "largest", "date": "newest", "time": "newest", "age": "oldest", "name": "name"}


def find(line: Line) -> None:
    for step in (_presentation, _depth, _state, _order, _ports):
        step(line)


def number_of(word: str) -> int:
    return NUMBERS[word] if word in NUMBERS else int(word)


def _presentation(line: Line) -> None:
    for found in line.scan(ALREADY_SHOWN):
        found.claim("shown", None, soft=True)
    for found in line.scan(
        r"(?:with|after) (?:a |user )?confirmation(?: prompt)?|(?:but )?(?:ask|show)(?:ing)? me first|interactively"
    ):
        found.claim("confirmed", None, soft=True)  # every change is


def _depth(line: Line) -> None:
    for found in line.scan(
        rf"(?:but )?(?:(?:not|no|without|skip(?:ping)?|ignor(?:e|ing)|excluding|don't)"
        rf"(?: (?:go(?:ing)?|look(?:ing)?|descend(?:ing)?|search(?:ing)?|including|in|into))* {_SUBFOLDERS}"
        r"|(?:non-?|not |no |without )recurs\w+|(?:only |just )?(?:(?:at|in|on) )?(?:the )?top[- ]level(?: only)?"
        r"|directly(?= (?:in|under|inside))|immediate|first[- ]level)"
    ):
        found.claim("depth", 1)
    bound = (
        r"(?:(?:going|up to|until|at most|max|maximum|only|just|no more than|no deeper than|down to|to|with|a|of) )*"
    )
    for found in line.scan(
        rf"(?<!no )(?:at least|min(?:imum)?(?: of)?|exactly|deeper than|more than|starting (?:from|at)) "
        rf"(?:depth )?{NUMBER} (?:levels?|folders? d\w+)"
    ):
        found.claim("unclear", None)
    levels = (
        rf"{bound}(?:(?P<n>{NUMBER}) (?:levels?(?: deep| down)?|deep)"
        rf"|(?:max)?depth (?:of )?(?P<m>{NUMBER})(?: levels?)?)"
    )
    for found in line.scan(rf"{levels}(?: of (?:sub-?)?directories)?(?: max| only| at most)?"):
        if not found.match[0].endswith("level") or "up" not in (
            line.word(found.span()[0] - 1),
            line.word(found.span()[1]),
        ):
            found.claim(
                "depth", max(1, number_of(found["n"] or found["m"]) + (line.word(found.span()[0] - 1) == "and"))
            )
    for found in line.scan(
        rf"recursive(?:ly)?|(?:and|including|with|or|in)(?: in)? {_SUBFOLDERS}(?: too)?(?! (?:by|of))"
        rf"|(?<!in )(?<!under )and (?:below|beneath)|downwards?|at any depth"
    ):
        found.claim("depth", 0, soft=True)


def _state(line: Line) -> None:
    for found in line.scan(
        r"(?:including|include|with|and|plus|even|also) (?:the |\w+ that are )?(?:hidden(?: files| ones| stuff"
        r"| entries| items"
        r"| folders)?"
        r"|dot ?files)(?: too| as well)?"
        r"|(?:hidden(?: files| ones| stuff)?|dot ?files) (?:included|too|as well|and all)"
    ):
        found.claim("hidden", "include")
    for found in line.scan(r"hidden|invisible|(?P<noun>dot ?files)"):
        found.claim("hidden", "only", "files" if found["noun"] else "", soft=True)
    for found in line.scan(
        r"(?P<non>non-?)?(?:empty|blank)|(?:zero|0)[- ](?:bytes?|length|size|sized)(?: in size)?|"
        r"(?:of )?size (?:zero|0)"
    ):
        if found["non"]:
            found.claim("unclear" if line.word(found.span()[1]).startswith(("line", "row")) else "size", (1, None))
        elif found.span()[0] > 0 or line.word(1) not in ("the", "out", "my"):  # "empty the trash" is a verb
            found.claim("empty", True, found.match[0].partition(" ")[0].replace("of", "empty"), soft=True)
    for found in line.scan(
        r"(?:(?<=files )|(?<=folders )|(?<=directories )|(?<=dirs ))(?:that are )?void"
        rf"|{_HOLDING_NOTHING}(?: (?:in (?:it|them)|inside(?: (?:it|them))?))?"
    ):
        if {"files", "folders", "directories", "dirs"} & {*line.free[: found.span()[0]]}:
            found.claim("empty", True, "empty", soft=True)
    for found in line.scan(r"non-?hidden|visible"):
        found.claim("hidden", "skip", soft=True)
    for found in line.scan(
        r"broken|(?<=are )broke|dangling|(?:dead|orphan(?:ed)?|stale|invalid)(?= (?:sym|soft|link))|(?:that )?points? "
        r"(?:to )?(?:nowhere|nothing)|that (?:leads? nowhere|(?:don't|do not) (?:lead|point|go) anywhere)"
    ):
        found.claim("broken", True, "broken", soft=True)
    for found in line.scan(
        r"ignor(?:e|ing) (?:the )?(?:letter )?case(?: distinctions?)?|(?:case[- ]?insensitive(?:ly)?"
        r"|case ?less)(?: search)?|(?:in )?any case|regardless of (?:the )?case"
    ):
        if line.word(found.span()[1]) != "in" or "name" not in line.word(found.span()[1] + 2):  # else naming takes it
            found.claim("caseless", True)


def _order(line: Line) -> None:
    for order, ends in _ENDS.items():
        for found in line.scan(
            "(?:(?:ordered |sorted )?from )?(?:the )?(?:{})(?:est)? to (?:the )?(?:{})(?:est)?".format(*ends)
        ):
            found.claim(
                "order", order, "biggest" if order in ("largest", "smallest") else "recent", "sorted", soft=True
            )
    for found in line.scan(
        r"(?:(?:sorted|ordered) (?:by|for|on)|by(?= (?:mod|last|date|age))|in (?:the )?order of)(?: their"
        r"| the)? (?:file "
        r"|(?:last )?modified "
        r"|modification )?(?P<key>size|date|time|age|name)|alphabetically|in (?:alphabetical|name) order"
        r"|(?:from )?a(?: to |-)z(?! \x00)"
        r"|by (?P<size>size)"
    ):
        order = _SORT_KEYS[found["key"] or found["size"] or "name"]
        found.claim("order", order, {"largest": "biggest", "name": "sorted"}.get(order, ""), "sorted", soft=True)
    for found in line.scan(r"by name(?=$| ,)") if line.word(0) == "list" else ():
        found.claim("order", "name", "sorted", "sorted", soft=True)
    for order, words in _ORDERS.items():
        for found in line.scan(rf"(?P<leads>(?:beginning|starting) with the )?(?:{words})(?P<sorted> first)?"):
            start, end = found.span()
            # "make a small file", "one big file"
            is_idle = line.word(start - 1) in ("a", "one") and found.match[0] in ("small", "tiny", "big")
            if line.word(start - 1) not in _NOT_BEFORE_AN_ORDER and line.word(end) != "letters" and not is_idle:
                mask = "biggest" if order in ("largest", "smallest") else "recent"
                found.claim("order", order, mask, "sorted" if found["sorted"] or found["leads"] else "", soft=True)


def _ports(line: Line) -> None:
    for found in line.scan(r"(?:(?:tcp |udp )?port (?:number )?|(?:localhost)?:)(?P<port>\d{1,5})"):
        found.claim("port", int(found["port"]), "port number")


def find_numbers(line: Line) -> None:
    for found in line.scan(rf"(?:(?P<lead>top|first|last|pid|id|number|process|on|limit(?: to)?) )?#?(?P<n>{NUMBER})"):
        start, end = found.span()
        neighbours = {mention.kind for index in (start - 1, end) if (mention := line.mention_at(index))}
        lead, value = found["lead"], number_of(found["n"])
        if found["n"] == "one" and not lead and ("order" not in neighbours or not line.mention_at(end)):
            continue
        neighbours = set() if line.word(end) == "times" else neighbours
        if lead in ("pid", "id", "number", "on", "process"):
            found.claim("number", value, f"{lead} number", "on" if lead == "on" else "id")
        elif lead or neighbours & {"order", "type", "kind"}:
            found.claim("count", value, lead if lead in ("top", "first", "last") else "", lead)
        else:
            found.claim("number", value, "number")
