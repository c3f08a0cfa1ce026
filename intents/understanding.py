"""From the classifier's guesses and each guess's reading of the line to one decision: act, ask or pass."""

from collections.abc import Sequence
from dataclasses import dataclass

from dwim.intents import questions
from dwim.intents.binding import Reading
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings

# Set on the validation phrases.
ACT, ACT_ON_CHANGE = 0.6, 0.9
LIKELY_BY_ITSELF = 0.25
WORTH_ASKING = 0.08
_DOUBT = 0.35
"""How much a guess still counts against the others once the line's words have ruled it out."""


@dataclass(frozen=True)
class Candidate:
    reading: Reading
    share: float
    """What the classifier gives to its whole family."""


def decide(text: str, candidates: Sequence[Candidate], out_of_scope: float, around: Surroundings) -> Route:
    """`candidates` are the likeliest first."""
    possible = [c for c in candidates if not (c.reading.conditions or c.reading.objection)]
    whole = _one_per_family([c for c in possible if not c.reading.missing])
    unfinished = [c for c in possible if c.reading.missing and not c.reading.strange]
    standing = sum(c.share for c in _one_per_family(whole + unfinished))
    total = standing + out_of_scope + _DOUBT * max(0, 1 - standing - out_of_scope) or 1

    for best in whole[:1]:
        reading, confidence = best.reading, best.share / total * best.reading.certainty
        careful = reading.capability.careful
        if text.lower().strip(" .!") == reading.capability.title:
            confidence = 1
        sure = confidence >= (ACT_ON_CHANGE if careful else ACT) and best.share >= LIKELY_BY_ITSELF * (1 + careful)
        if sure and len(reading.strange) <= (0 if careful else 1):
            return questions.act_or_ask_which(text, reading, around, min(1, confidence))
    for best in unfinished[:1]:
        if best.share / total >= ACT:
            return questions.ask_for_slot(text, best.reading, min(1, best.share / total))
    plausible = [
        c
        for c in whole
        if c.share / total >= WORTH_ASKING
        and c.share >= (LIKELY_BY_ITSELF * 0.6 if c.reading.capability.careful else WORTH_ASKING / 2)
    ]
    if plausible and out_of_scope < standing:
        return questions.did_you_mean(text, [c.reading for c in plausible[:3]], around, plausible[0].share / total)

    nearest = [c.reading for c in _one_per_family(candidates) if c.share > out_of_scope / 10][:3]
    recognised = candidates[0].reading if candidates and candidates[0].share >= 0.5 else None
    return questions.for_the_agent(text, recognised, nearest, around, max(0, 1 - standing))


def _one_per_family(candidates: Sequence[Candidate]) -> list[Candidate]:
    firsts: dict[str, Candidate] = {}
    for candidate in candidates:
        firsts.setdefault(candidate.reading.capability.family, candidate)
    return sorted(firsts.values(), key=lambda candidate: -candidate.share)
