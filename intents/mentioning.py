"""Lines that speak about a command or a phrase, put in the words of the fixed openings.

The command is found by its shape, and the words around it say what is wanted, in whatever order.
"""

import re

from dwim.intents.clauses import QUOTES, blank_quotes
from dwim.intents.lexicon import FUNCTION_WORDS, REQUEST_VERBS, WORDLIKE_PROGRAMS
from dwim.intents.surroundings import Surroundings
from dwim.intents.weighing import is_a_program

_WANTS = {
    "preview": re.compile(
        r"\b(?:preview|dry[- ]?run|simulat\w+|rehearse|(?:practice|trial|test) run|without risk"
        r"|what (?:would |will )?happens?|what .*\bwould\b)"
    ),
    "explain": re.compile(
        r"\b(?:explain|describe|break down|me through|mean(?:s|ing)?|purpose|understand"
        r"|(?:what|wtf)\b.*\b(?:does|do|doing))\b"
    ),
}
_ANOTHER_WISH = re.compile(
    r"\b(?:why|how|where|when|than|and then|sandbox(?:es)?|(?:don'?t|do not|never) (?!under|know|get))"
)
_INTRODUCING = frozenset("command run running ran type typed typing execute executing what".split())
_AN_ARGUMENT = re.compile(r"--?\w|[~./*$|]|\S+[./]\w")
_END = re.compile(
    r",? (?:but|and|so) (?:what|i|show|tell|see|let|explain)\b|, | (?:is )?(?:actually |exactly |really )?"
    r"(?:would|will|does|do|doing|means?|before i|for me|to me|please)\b|(?<=[\w`\"'])[.?!]+$|\?$",
    re.IGNORECASE,
)
_PHRASE = r"""(?P<phrase>"[^"]+"|'[^']+'|`[^`]+`|(?(named)[\w -]+?|(?!)))"""
_MEANS = (
    r"(?:(?:should|shall|will|must|to) )?(?:means?|stands? for|runs?)"
    r"|(?:as |be )?(?:an?|my|the) (?:shortcut|alias|phrase) for|(?(named)(?:=|->|=>|to|as|for)|=)"
)
_TEACHING = (
    re.compile(
        r"(?:(?:from now on|remember(?: that)?|let|make|have),? |(?P<named>teach: |teach (?=\W)"
        r"|(?:define|add|create|make|set up|teach|new) (?:the |an? )?(?:new )?phrase(?: called)?:? )"
        rf"|define |(?=\W)){_PHRASE},? (?:{_MEANS}):? (?P<line>.+)",
        re.IGNORECASE,
    ),
    re.compile(
        r"(?P<named>(?:from now on,? )?(?:(?:every|each|any) ?time|when(?:ever)?|if) i (?:say|type|write|enter)) "
        rf"(?:the (?:phrase|words?) )?{_PHRASE},? (?:(?:then|just|please|you (?:must|should|shall|will)) )?"
        r"(?:run|execute|do):? (?P<line>.+)",
        re.IGNORECASE,
    ),
)
_FORGETTING = re.compile(
    r"(?:unteach|unlearn) (?!(?:the|my|that) )(?P<a>.+)"
    r"|(?:forget|unteach|unlearn|delete|remove|drop|get rid of) (?:the|my|that) "
    r"""(?P<b>[\w -]+(?= phrase)|["'].+["']) (?:phrase|shortcut)""",
    re.IGNORECASE,
)


def as_an_opening(text: str, around: Surroundings) -> str | None:
    if match := _FORGETTING.fullmatch(text.rstrip(".!")):
        return f"forget the phrase {match['a'] or match['b']}"
    for pattern in _TEACHING:
        if match := pattern.fullmatch(re.sub(r"(?<=[\w`\"'])\.$", "", text)):
            return f"when I say {match['phrase']}, run {match['line']}"
    if not any(wish.search(text.lower()) for wish in _WANTS.values()) or not (span := _command_in(text, around)):
        return None
    beside = f"{text[: span[0]]}…{text[span[1] :]}".lower()
    wanted = next((verb for verb, wish in _WANTS.items() if wish.search(beside)), None)
    return f"{wanted} {text[slice(*span)]}" if wanted and not _ANOTHER_WISH.search(beside) else None


def _command_in(text: str, around: Surroundings) -> tuple[int, int] | None:
    """It starts at a program that is in quotes, or has an argument of a command's shape, or is introduced as one."""
    masked = blank_quotes(text)
    words = list(re.finditer(r"\S+", masked))
    for before, word, after in zip(words, words[1:], [*words[2:], None], strict=False):
        if (quote := QUOTES.match(text, word.start())) and " " in quote[0]:
            return quote.span() if is_a_program(quote[0][1:].partition(" ")[0], around) else None
        if not after or word[0] in FUNCTION_WORDS | _INTRODUCING or not is_a_program(word[0], around):
            continue
        is_wordlike = word[0] in WORDLIKE_PROGRAMS | REQUEST_VERBS
        is_introduced = before[0].lower() in _INTRODUCING and after[0] not in FUNCTION_WORDS
        is_shaped_so = after[0].startswith("-") or (not is_wordlike and _AN_ARGUMENT.match(after[0]))
        has_a_flag = not is_wordlike and re.match(r" \w+ -", masked[word.end() :])
        if is_shaped_so or has_a_flag or (is_introduced and (before[0].lower() != "what" or " would " in masked)):
            end = _END.search(masked, word.end())
            return word.start(), end.start() if end else len(text)
    return None
