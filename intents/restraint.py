"""Lines that name an action without asking for it. These rules hold whatever the models say."""

import re

from dwim.intents.lexicon import (
    CHANGING_VERBS,
    CONDITIONS,
    FUNCTION_WORDS,
    GREETINGS,
    NEGATIONS,
    REQUEST_VERBS,
    stem,
    verbs_with,
    word_set,
)
from dwim.intents.slots.claims import Claims

_OPENING = r"(?:(?:so|ok|okay|hey|hmm|um|wait|and|but|dwim|please|,) )*"
_QUESTION = re.compile(
    _OPENING + r"(?:(?:is|are|was|were|did|does|has|have|had|am|shall|should|must|may|will|would|do) "
    r"(?!you (?:please |mind |kindly )?(?!ever|already|just|have|really|think|know)[\w\0]+(?<!ed) |a |an "
    r"|the \w+ \w+ of )"
    r"(?:i|you|we|it|there|that|this|they|he|she|someone|anyone)\b"
    r"|(?:would|will|could|can|might) (?!(?:you|u|we|i|ya|someone)\b)|(?:is|are|was|were|did|does|should)\b"
    r"|(?:has|have|had) .+ been\b|how (?!about)|why (?!not|don't)|what(?:'s| if)?\b"
    r"|worth \w+ing\b|whats\b|which\b|who\b|when\b|where\b"
    r"|can i (?!get|have)|(?:i )?wonder|it(?:'s| is) (?:an? )?(?:good|bad|safe|wise|ok|okay|dangerous) (?:idea )?to\b)"
)
_PAST = re.compile(
    _OPENING
    + r"(?:i|we|you|he|she|they|someone|somebody|i've|we've)(?: (?:have|had|just|already|accidentally|once|never))*"
    r" (?:\w+(?<!e)ed|made|put|ran|took|threw|got rid|sent|did|wrote|set|was|were|might|may|will|won't|used to)\b"
    rf"|{_OPENING}(?:(?:already |(?:my|our|the) \w+ (?:already |just )?)\w+(?<!e)ed (?:up |out )?(?:the|my|all)\b"
    r"|(?:i|we) ha(?:ve|d) \S+ \w+(?<!e)ed$|(?:already|just) \w+(?<!e)ed\b|\w+(?<!e)ed (?:the|my)\b"
    r"|was (?:gonna|going to|about to)\b)"
)
_WHEN = re.compile(
    _OPENING + r"(?:yesterday|today|earlier|previously|recently|already|this \w+|last \w+|on \w+day|(?:\S+ ){1,3}ago)"
    r"(?: morning| evening| today)? (?:, )?(?=(?:i|we|you|he|she|they|some\w+|i've|we've) [^,]*$)"
)
_HOLDING_BACK = re.compile(
    _OPENING + r"(?:(?:skip|avoid|stop|quit|cancel|forget(?: about)?|hold off(?: on)?|refrain from|resist) \w+ing\b"
    r"|(?:keep|leave|preserve|spare)(?! (?:only|just|one|an?|copy|what you|\S+ out of|(?:that|this|the) (?:list"
    r"|output|answer"
    r"|results?))\b"
    r"| (?:the )?\0)|no need(?! for)|remind me|rather than|instead of)"
)
_RETRACTION = re.compile(
    r"(?:(?:i'm|i am|i was|just|only|actually|lol|ok|wait|or) )*(?:kidding|joking|jk|nvm|never ?mind"
    r"|scratch that|forget (?:it|that))"
)
_DOING = CHANGING_VERBS | word_set("back commit empty kill restart trash stash stage install stop erase wipe unpack")
_WISHING = word_set("want need needs like love wish require should shall must ought be please let can grateful belong")
_ORDERING = (REQUEST_VERBS | _DOING | _WISHING | {"drop", "gimme"}) - {"back", "trash", "backup", "archive", "stash"}
_NOT_NOW = re.compile(
    _OPENING + r"(?:(?:i|we)(?:'ll|'m going to|'m gonna| am going to) (?!need|have|take|want|be )|some ?day\b"
    r"|i (?:meant|tried|forgot) to\b|\S+ wants to (?!be )|(?:if|once|unless|as soon as) [^,\0]+ , "
    r"|(?:should|were|had) (?!(?:i|we|you)\b)[^,]+ , )"
)
_HOLDING = (CONDITIONS - NEGATIONS) | word_set("yet now wait mind sure really actually do want only ones those")
_HARMLESS_NEGATION = re.compile(
    r"(?:(?:i |we )?(?:do(?:n'?t| not)|no longer|never)|i not) (?:need|want|use|like|require|care)(?! (?:you|to)\b)"
    r"(?![^,]*(?<! the)(?<! my)(?<!ose)(?<!ese) (?:\w+ed|gone|put|thrown)\b)"  # "I don't want it deleted"
    r"|(?:is|are)(?:n'?t| not) (?:needed|responding|working|used|running)|not (?:responding|needed)"
    r"|(?:is|are) (?:no (?:more|longer)|not) (?:necessary|needed|required|wanted|useful)"
    r"|(?:have|has) no (?:need|use) (?:of|for)"
    r"|(?:should|was|is|were|are)(?:n'?t| not) (?:(?:meant|supposed) to )?(?:be"
    r"|have been) (?:staged|added)|didn'?t mean to|no matter what$"
    r"|(?:with|to|from|without) nothing\b|no (?:more )?(?:need|use) for|^(?:no )+,"
    r"|(?:have|has)(?:n'?t| not) (?:been )?(?:committed|staged|saved)|(?:don'?t|(?:do )?not) (?:lose|commit)(?= "
    r"(?:my|the|any|yet|it))"
    r"|so (?:that )?(?:i|we|it|they|people) (?:can't|cannot|won't|don't|doesn't)|^i can't \w+ ,|not (?:committed|saved)"
    r"|(?:won't|can't|cannot|doesn't) (?:die|respond|run|start|close|quit|exit|work|execute)"
)


def judge(claims: Claims) -> tuple[str | None, tuple[str, ...]]:
    """What keeps this line from being an order; and remarks beside an order that are negative, to be asked about."""
    if opening := _no_order(claims):
        return opening, ()
    line, qualms = claims.line, [*_only_mentioned(claims), *_perhaps_a_schedule(claims)]
    loose = " ".join(token.word if index in claims.loose else "\0" for index, token in enumerate(line.tokens))
    for clause in (clauses := re.split(r" (?:,|-|—) ", _HARMLESS_NEGATION.sub("", loose))):
        words = clause.split()
        if negation := next((word for word in words if word in NEGATIONS or word.endswith("n't")), None):
            if len(clauses) == 1 or not _is_a_remark(words, claims):
                return negation, ()
            qualms.append(" ".join(words).replace(" \0", "").strip("\0 "))
    return None, tuple(qualms)


def _only_mentioned(claims: Claims) -> list[str]:
    """Its verb, if that is only inflected and nothing is wished for: "x was moved", "thanks for moving x"."""
    words = [claims.line.word(index) for index in claims.loose if claims.line.word(index - 1) != "without"]
    inflected = [w for w in words if w.endswith(("ed", "ing")) and w != "running" and _is_a_verb(w)]
    first = claims.line.word(0)
    leads_with_a_verb = 0 in claims.loose and first not in inflected and claims.usual.get(stem(first), 0) > 2
    is_ordered = (leads_with_a_verb and first not in FUNCTION_WORDS | GREETINGS) or not _ORDERING.isdisjoint(words)
    return [] if is_ordered or claims.line.word(0) in claims.capability.words else inflected[:1]


def _is_a_verb(inflected: str) -> bool:
    return not _DOING.isdisjoint(verbs_with(stem(inflected)))


def _perhaps_a_schedule(claims: Claims) -> list[str]:
    """ "On Friday" and "at 5pm" may say when to do it, and not which files."""
    line = claims.line
    periods = (
        m for m in line.mentions if m.kind == "period" and m not in claims.mentions and m.start not in claims.spoken
    )
    return [line.typed(m.start, m.end) for m in periods if line.word(m.start) == "on" or line.word(m.start - 1) == "at"]


def _is_a_remark(words: list[str], claims: Claims) -> bool:
    """ "No room left" is one. What holds the order back, or has its verb or its values, is not."""
    return (
        len(words) > 2
        and words[0] not in ("don't", "dont", "do", "never", "not")
        and _HOLDING.isdisjoint(words)
        and not any(word in REQUEST_VERBS and claims.usual.get(stem(word), 0) > 9 for word in words)
        and "\0" not in words
    )


def _no_order(claims: Claims) -> str | None:
    line = claims.line
    words = ["\0" if index in claims.spoken else token.word for index, token in enumerate(line.tokens)]
    clauses = [
        clause.strip()
        for clause in re.split(
            r" (?:,|-|—|(?<!be )(?<!is )(?<!was )so(?! i| that| it)|and(?= i (?:need|want) )) ", " ".join(words)
        )
    ]
    if (dated := _WHEN.match(" ".join(words))) and (report := _PAST.match(" ".join(words), dated.end())):
        return report[0].strip()
    if line.word(0) in ("safe", "ok", "okay", "fine", "alright") and line.word(1) == "to":
        return line.typed(0, 2)
    if (put_off := _NOT_NOW.match(" ".join(words))) and (len(clauses) == 1 or put_off[0].endswith(", ")):
        return put_off[0].strip(" ,")
    # In "I made a mess, undo that", the order is the last clause, and the rest is an aside.
    orders = len(clauses) > 1 and not (
        _QUESTION.match(clauses[-1])
        or _PAST.match(clauses[-1])
        or (len(clauses[-1].split()) < 2 and clauses[-1] not in REQUEST_VERBS)
    )
    match = _QUESTION.match(clauses[0]) or _PAST.match(clauses[0]) or _HOLDING_BACK.match(" ".join(words))
    if match and re.match(r"(?:can|could) .* be (?:\w+ed|put|made|set)\b.* please$", " ".join(words)):
        match = None  # a polite order
    if match and re.match(r"may i (?:ask that|have)\b", clauses[0]):
        match = None
    match = match or re.search(r"\bused to be\b", clauses[-1])
    if len(clauses) > 1 and (retraction := _RETRACTION.fullmatch(clauses[-1])):
        return retraction[0]
    # To ask whether the tests pass is to ask for them to be run, and what is offered still waits for Enter.
    asks_for_a_run = (
        match and not (claims.changes or claims.spoken) and re.match(r"(?:do|does|is|are|will)\b(?! i\b)", match[0])
    )
    if match and not ((orders and match.re is not _HOLDING_BACK) or asks_for_a_run):
        return match[0].strip()
    return None
