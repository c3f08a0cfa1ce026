"""What is to stay, put as an exception: "keep the first and delete the rest" is "delete those except the first".

"The rest" needs bounds: the list that was shown, a folder that is named, or the kind of which a few are kept.
"""

import re

from dwim.intents.clauses import QUOTES
from dwim.intents.courtesy import without_courtesy

_LONGEST = 300
_DELETING = r"delete|remove|trash|bin|get rid of|throw away"
_VERB = rf"(?P<verb>{_DELETING}|move|archive|zip)"
_KEPT = (
    r"(?:keep(?: only| just)?|skip|ignore|i only (?:need|want)|i (?:need|want) to keep)"
    r" (?!(?:one|a|1) |[^,;]*\b(?:lines?|rows?|header|(?<!and )(?:trash|bin)|folders?|originals?)\b)"
    r"(?P<kept>[^,;/]+?)"
)
_THE_REST = r"(?:the (?:rest|others)|all the others|everything else)(?P<where> (?:to|into) \S+)?"
_AND = r"(?:,? (?:and(?: then)?|but|so|then)|[,;])"
_THE_REST_GOES = (
    re.compile(rf"{_KEPT}{_AND} (?:please |you can )?{_VERB} {_THE_REST}", re.IGNORECASE),
    re.compile(rf"{_VERB} {_THE_REST}{_AND} {_KEPT}", re.IGNORECASE),
)
_BOUNDED = re.compile(
    r"(?i)the (?:\w+s|\w+ files) in (?:my |the )?(?!\d)\S+|the (?:last|newest|latest) \w+ \w+s(?: in \S+)?"
)
_ONE = r"(?:\S+\.\w+|the (?:first|second|third|last|newest|latest|oldest)(?: one)?)"
_SOME = rf"{_ONE}(?: and {_ONE})?"
_SOME_STAY = re.compile(
    rf"(?P<order>(?:{_DELETING}) (?:the \w+s|the \w+ files|all|every\w*|those|them|these)\b[^,;]*?)(?:,? but|[,;]) "
    rf"(?:i (?:(?:(?:still|only) )?need|(?:want|need) to keep) (?P<a>{_SOME})"
    rf"|(?P<b>{_SOME}) (?:(?:can|should|must) stay|stays|(?:is|are) still needed))(?: though)?",
    re.IGNORECASE,
)


def with_exceptions(text: str, follows_a_list: bool) -> str | None:
    bare = without_courtesy(text).rstrip(".! ")
    if len(bare) > _LONGEST or QUOTES.search(bare):
        return None
    for said in filter(None, (pattern.fullmatch(bare) for pattern in _THE_REST_GOES)):
        is_among_those = follows_a_list and " in " not in said["kept"]
        if is_among_those or _BOUNDED.fullmatch(said["kept"]):
            return (
                f"{said['verb']} {'those except' if is_among_those else 'all but'} {said['kept']}{said['where'] or ''}"
            )
    stay = _SOME_STAY.fullmatch(bare)
    return f"{stay['order']} except {stay['a'] or stay['b']}" if stay else None
