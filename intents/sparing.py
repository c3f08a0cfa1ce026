"""What is to stay, put as an exception: "keep the PDFs and delete the rest" is "delete all but the PDFs"."""

import re

from dwim.intents.clauses import QUOTES
from dwim.intents.courtesy import without_courtesy

_VERB = r"(?P<verb>delete|remove|trash|bin|move|archive|zip|get rid of|throw away)"
_KEPT = (
    r"(?:keep(?: only| just)?|skip|ignore|i only (?:need|want)|i (?:need|want) to keep)"
    r" (?!(?:one|a|1) )(?P<kept>[^,;]+?)"
)
_THE_REST = r"(?:the (?:rest|others)|all the others|everything else)(?P<where> (?:to|into) \S+)?"
_AND = r"(?:,? (?:and(?: then)?|but|so|then)|[,;])"
_THE_REST_GOES = (
    re.compile(rf"{_KEPT}{_AND} (?:please |you can )?{_VERB} {_THE_REST}", re.IGNORECASE),
    re.compile(rf"{_VERB} {_THE_REST}{_AND} {_KEPT}", re.IGNORECASE),
)
_ONE = r"(?:\S+\.\w+|the (?:first|second|third|last|newest|latest|oldest)(?: one)?)"
_SOME = rf"{_ONE}(?: and {_ONE})?"
_SOME_STAY = re.compile(
    rf"(?P<order>{_VERB} (?:the \w+s|the \w+ files|all|every\w*|those|them|these)\b[^,;]*?)(?:,? but|[,;]) "
    rf"(?:i (?:(?:still|only) need|(?:want|need) to keep) (?P<a>{_SOME})"
    rf"|(?P<b>{_SOME}) (?:(?:can|should|must) stay|stays|(?:is|are) still needed))(?: though)?",
    re.IGNORECASE,
)


def with_exceptions(text: str) -> str:
    bare = without_courtesy(text).rstrip(".! ")
    if len(bare) > 300 or QUOTES.search(bare):
        return text
    for pattern in _THE_REST_GOES:
        if said := pattern.fullmatch(bare):
            return f"{said['verb']} all but {said['kept']}{said['where'] or ''}"
    said = _SOME_STAY.fullmatch(bare)
    return f"{said['order']} except {said['a'] or said['b']}" if said else text
