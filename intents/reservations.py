"""Words that hold a whole change back. They are looked for in the line as typed, since a remark may be set aside."""

import re

from dwim.intents.clauses import blank_quotes
from dwim.intents.courtesy import without_courtesy
from dwim.intents.lexicon import REQUEST_VERBS
from dwim.intents.questions import no_order
from dwim.intents.route import Route
from dwim.services.failure import Failure
from dwim.services.files.selector import Selector

_VERBS = REQUEST_VERBS | {"uninstall", "install", "organize"}
_NO_ORDER_FOLLOWS = r"(?!.*(?:[,;]|\. | so ))"
_IN_AN_ORDER = (
    # A correction, a retraction or a doubt.
    r"^(?!undo|restore).*?, (?:(?:oh|no|or) )?(?P<x>actually|sorry|oops|wait|make that)"
    r"(?=,? (?!(?:for|about|to|i|i'm|it|it's|just|we|that|my|didn't)\b)\S)",
    r", (?:(?:actually|no|wait),? )*(?P<x>cancel that|ignore that|hold o(?:n|ff)|hang on|stop|maybe|perhaps"
    r"|are you sure|yes or no)$",
    r"^(?!empty|truncate|clear|copy).*, (?:(?:actually|no|wait),? )*(?P<x>keep (?:it|them))$",
    r"\b(?P<x>or not)$",
    # Another time, or a condition.
    r"^(?!.*(?:,| so | because | since ))(?!.* (?:for|or|until|till|called|named|to|into) \w+$)"
    r".* (?P<x>later|tomorrow|tonight)$",
    r" (?P<x>provided|providing|as long as|so long as|assuming) (?:that )?(?:it|it's|i|i've|there|there's|nobody)\b",
    # Only a part, or one of two.
    r"^\w+ (?P<x>not(?= .+ but )|(?:some|part|half) of(?= (?:the|my) )|half(?= (?:the|my) )|or(?= \w+ (?:the|my) ))",
    r"^(?:\w+ ){1,2}(?P<x>none of) ",
    # What only the user can tell.
    r"(?:(?<=[a-z]s )|(?<=what )|(?<=thing )|(?<=ever ))(?:that )?"
    r"(?P<x>i (?:don'?t |do not |no longer )?(?:need|want))(?: any ?more)?(?=$| (?:from|in) | to \S+$)",
    r"(?<=[a-z]s )(?:that |which )?"
    r"(?P<x>i(?:'ve| have)? (?:already )?(?:read|seen|sent|watched|uploaded|printed|signed))"
    r"(?: already)?(?=$| (?:from|in|to|into) )",
    r"(?<!to )\b(?P<x>the (?:folder|directory) (?:they(?:'re| are)|it(?:'s| is)) in)$",
    r"^(?P<x>cancel the \w+ of)\b",
)
_IN_ANY_OTHER_LINE = (
    r"^(?P<x>(?:i|we) could)\b(?! (?:use|do with|really)\b)",
    rf"^(?:\S+ ){{1,3}}(?P<x>(?:says?|said|told me|tells me|suggests?) to)\b{_NO_ORDER_FOLLOWS}",
    r"^(?P<x>(?:that|this|it) (?:(?:would|will|might|could)(?! (?:be|help|have)\b)|deletes|removes|discards|kills))\b"
    rf"{_NO_ORDER_FOLLOWS}",
)
_A_FILE = r"[\w./~-]*\w\.[a-z]\w*"
_DESCRIBING = (
    rf"^(?:(?:this|the|that|my|our) (?:\w+ )?(?:script|tests?|job|code|build|tool|program|app|hook)|{_A_FILE}) "
    r"(?P<x>(?:will|should|would|must|needs to|is supposed to) "
    r"(?:move|copy|create|make|delete|remove|rename|zip|write))"
    r" (?!to |into |over |up )",
    r"^(?P<x>todo:|note to self\b)",
)
"""They tell what something else does, or is yet to be done."""
_STILL_WANTED = re.compile(
    rf"(?:,| but| though).*\b(?:i|we)(?:'m| am|'re| are)? (?:only |still )*(?:need|want|use|using) (?P<name>{_A_FILE})"
)
_TWO_FILES = re.compile(
    rf"^{_A_FILE} (?!and |or |& |is an? (?:\w+ )?(?:copy|backup|dup\w+) )[^,]*?{_A_FILE}[^,]*, [^,]*\bit\b"
)
_A_PART = re.compile(
    r"^\S+(?: \S+)?? (?:still )?(?:has|have|contains) an? [^,]+, (?:so |please )?(?:\w+|get rid of) it$"
)
_DOUBTING = re.compile(
    r"(?P<x>wait|so i(?! can| could)|so you want me to)\b"
    r"(?!.*\b(?:(?:can|could|would|will) (?:you|u|we|i)|please)\b)[^?]*\?$"
)


def held_back(route: Route) -> Route | None:
    """For a route that would change something."""
    typed = blank_quotes(route.text).lower().replace("’", "'")
    bare = without_courtesy(typed).rstrip(".?! ")
    if unclear := _unclear_files(route, bare):
        return unclear
    patterns = _IN_AN_ORDER if bare.partition(" ")[0] in _VERBS else _IN_ANY_OTHER_LINE + _DESCRIBING
    match = _DOUBTING.match(typed) or next(filter(None, (re.search(each, bare) for each in patterns)), None)
    texts = (value.lower() for value in route.arguments.values() if isinstance(value, str))
    if not match or any(match["x"] in text and match["x"] != text for text in texts):  # or it is part of a message
        return None
    return no_order(route.text, match["x"], route.confidence)


def _unclear_files(route: Route, bare: str) -> Route | None:
    """A remark names a file that is not the one to delete, or need not be."""
    files = route.arguments.get("files")
    if not isinstance(files, Selector) or not files.paths or route.intent != "trash":
        return None
    wanted = _STILL_WANTED.search(bare)
    if wanted and any(path.name.lower() == wanted["name"] for path in files.paths):
        message = (
            f'I did nothing, since you need {wanted["name"]}. Name what should go, or say "except {wanted["name"]}".'
        )
    elif _TWO_FILES.match(bare) or _A_PART.match(bare):
        message = 'I did nothing: "it" could be more than one thing there. Name the one that you mean.'
    else:
        return None
    return Route("agent", route.text, confidence=0, problem=Failure("not_an_order", "input", message))
