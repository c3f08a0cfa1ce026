"""Words that hold a whole change back, wherever they stand. They are looked for before any remark is set aside."""

import re

from dwim.intents.clauses import blank_quotes
from dwim.intents.courtesy import without_courtesy
from dwim.intents.lexicon import REQUEST_VERBS
from dwim.intents.route import Route
from dwim.services.failure import Failure

_AFTER_AN_ORDER = re.compile(
    r"(?<=, )(?:(?:oh|no|or) )?(?:actually|sorry|oops|wait|make that)(?=,? (?!(?:for|about|to|i|i'm|it|it's|just)\b)\S)"
    r"|(?<=, )(?:(?:actually|no|wait),? )*(?:cancel that|ignore that|hold o(?:n|ff)|hang on|stop|keep (?:it|them)|maybe"
    r"|perhaps|are you sure|yes or no)$|\bor not$"
    r"|^[^,]*?(?<! for)(?<! or)(?<! until)(?<! till) (?P<when>later|tomorrow|tonight)$"
    r"|^\w+ (?P<part>not(?= .+ but )|(?:some|part|half) of(?= (?:the|my) )|half(?= (?:the|my) )|or(?= \w+ (?:the|my) ))"
)
_ANYWHERE = re.compile(
    r"\bnone of(?= (?:the|my|them|those|these)\b(?!.*,))|^cancel the \w+ of\b"
    r"|^(?:i|we) could\b(?! (?:use|do with|really)\b)"
    r"|^(?:\S+ ){1,3}(?:says?|said|told me|tells me|suggests?) to\b(?!.*[,;])"
    r"|^(?:that|this|it) (?:(?:would|will|might|could)(?! (?:be|help|have)\b)"
    r"|deletes|removes|discards|kills)\b(?!.*[,;])"
    r"|(?<=[^,;.] )(?:that )?i (?:don'?t |do not |no longer )?(?:need|want)(?: any ?more)?(?=$| (?:from|in) | to \S+$)"
    r"|\bthe (?:folder|directory) (?:they(?:'re| are)|it(?:'s| is)) in$"
)
_DOUBTING = re.compile(
    r"(?:wait|so i(?! can| could)|so you want me to)\b(?!.*\b(?:can|could|would|will) you\b)(?=[^?]*\?$)"
)


def held_back(route: Route) -> Route | None:
    """For a route that would change something."""
    typed = blank_quotes(route.text).lower().replace("’", "'")
    bare = without_courtesy(typed).rstrip(".?! ")
    is_an_order = bare.partition(" ")[0] in REQUEST_VERBS | {"uninstall", "install", "organize"}
    match = _DOUBTING.match(typed) or _ANYWHERE.search(bare) or (is_an_order and _AFTER_AN_ORDER.search(bare))
    if not match:
        return None
    words = match[match.lastgroup or 0]
    texts = (value.lower() for value in route.arguments.values() if isinstance(value, str))
    if any(words in text and words != text for text in texts):
        return None  # they are part of a message
    message = f'I did nothing: with "{words}", that does not read as an order.'
    return Route("agent", route.text, confidence=route.confidence, problem=Failure("not_an_order", "input", message))
