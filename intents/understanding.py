"""From the classifier's guesses and each guess's reading of the line to one decision: act, ask or pass."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from dwim.intents import questions
from dwim.intents.binding import Reading
from dwim.intents.route import Route
from dwim.intents.slots.line import Line
from dwim.intents.surroundings import Surroundings

# Set on the validation phrases.
ACT, ACT_ON_CHANGE = 0.6, 0.9
LIKELY_BY_ITSELF = 0.25
WORTH_ASKING = 0.08
_RECOGNISED, _MOST_OFFERED = 0.5, 3
_SURE_ENOUGH_TO_PASS, _UNRIVALLED = 0.9, 0.98
_DOUBT = 0.35
"""How much a guess still counts against the others once the line's words have ruled it out."""


@dataclass(frozen=True)
class Candidate:
    reading: Reading
    share: float
    """What the classifier gives to its whole family."""


def decide(
    text: str,
    candidates: Sequence[Candidate],
    out_of_scope: float,
    around: Surroundings,
    reread: Callable[[Reading], list[Reading]],
) -> Route:
    """`candidates` are the likeliest first. `reread` gives other readings as the same capability."""
    candidates = [c if c.share >= _RECOGNISED else _strictly(c) for c in candidates]
    possible = [c for c in candidates if not (c.reading.conditions or c.reading.objection)]
    whole = _one_per_family([c for c in possible if not c.reading.missing])
    unfinished = [c for c in possible if c.reading.missing and not (c.reading.strange or c.reading.idle)]
    standing = sum(c.share for c in _one_per_family(whole + unfinished))
    total = standing + out_of_scope + _DOUBT * max(0, 1 - standing - out_of_scope) or 1

    for best in whole[:1]:
        reading, confidence = best.reading, best.share / total * best.reading.certainty
        careful = reading.capability.careful
        if text.lower().strip(" .!") == (reading.capability.name if careful else reading.capability.title):
            confidence = 1
        sure = confidence >= (ACT_ON_CHANGE if careful else ACT) and best.share >= LIKELY_BY_ITSELF * (1 + careful)
        if reading.idle:
            sure = sure and best.share >= _SURE_ENOUGH_TO_PASS
        if sure and len(reading.strange) <= (0 if careful else 1):
            return questions.act_or_ask_which(text, reading, around, min(1, confidence))
    recognised = candidates[0].reading if candidates and candidates[0].share >= _RECOGNISED else None
    others = reread(recognised) if recognised and not recognised.objection else []
    is_unrivalled = not others and any(c.reading is recognised and c.share >= _UNRIVALLED for c in whole)
    if recognised and is_unrivalled and recognised.may_stand_alone and not recognised.unexplained:
        return questions.act_or_ask_which(text, recognised, around, ACT_ON_CHANGE)
    for best in unfinished[:1]:
        if best.share / total >= ACT and not others:
            return questions.ask_for_slot(text, best.reading, min(1, best.share / total))
    plausible = [
        c
        for c in whole
        if c.share / total >= WORTH_ASKING
        and c.share >= (LIKELY_BY_ITSELF * 0.6 if c.reading.capability.careful else WORTH_ASKING / 2)
    ]
    readings = [c.reading for c in plausible if out_of_scope < standing]
    if readings or others:
        own = [reading for reading in readings if reading is recognised]
        rest = [reading for reading in readings if reading is not recognised]
        if recognised and recognised.conditions and not (recognised.capability.careful or recognised.missing):
            rest.insert(0, recognised)
        confidence = plausible[0].share / total if readings else _RECOGNISED
        return questions.did_you_mean(text, [*own, *others, *rest][:_MOST_OFFERED], around, confidence)

    nearest = [c.reading for c in _one_per_family(candidates) if c.share > out_of_scope / 10][:3]
    return questions.for_the_agent(text, recognised, nearest, around, max(0, 1 - standing))


def names_a_file(line: Line) -> bool:
    """Then it is hardly off the topic, whatever else it says."""
    paths = (m.value for m in line.mentions if m.kind == "path" and not m.soft)
    return any(place.path.suffix or line.around.exists(place.path) for place in paths)


def with_long_shots(route: Route, readings: Iterable[Reading], around: Surroundings) -> Route:
    """Adds to the options what the classifier finds unlikely, but has a use for every word and every value."""
    if route.intent or (route.problem and route.problem.code == "not_an_order"):
        return route
    offered = questions.runnable(route)
    whole = [
        reading
        for reading in readings
        if not (reading.unexplained or reading.missing or reading.objection or reading.doubts)
        and reading.arguments
        and all(option.intent != reading.capability.name for option in offered)
    ]
    if not whole or len(offered) >= questions.MOST_OFFERED:
        return route
    asked = questions.did_you_mean(route.text, whole[:2], around, WORTH_ASKING)
    return questions.or_else(route, asked) if offered else asked


def _strictly(candidate: Candidate) -> Candidate:
    reading = candidate.reading
    return (
        replace(candidate, reading=replace(reading, conditions=reading.conditions + reading.idle, idle=()))
        if reading.idle
        else candidate
    )


def _one_per_family(candidates: Sequence[Candidate]) -> list[Candidate]:
    firsts: dict[str, Candidate] = {}
    for candidate in candidates:
        firsts.setdefault(candidate.reading.capability.family, candidate)
    return sorted(firsts.values(), key=lambda candidate: -candidate.share)
