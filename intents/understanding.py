"""From the classifier's guesses and each guess's reading of the line to one decision: act, ask or pass."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dwim.intents import questions
from dwim.intents.binding import Reading
from dwim.intents.lexicon import REQUEST_VERBS
from dwim.intents.route import Route
from dwim.intents.slots.conditions import CONDITION_KINDS
from dwim.intents.slots.line import CLAIMED, Line
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.registry import Registry

if TYPE_CHECKING:
    from dwim.intents.learning.classifier import Guess

# Set on the validation phrases.
ACT, ACT_ON_CHANGE = 0.6, 0.9
LIKELY_BY_ITSELF = 0.25
WORTH_ASKING = 0.08
_RECOGNISED = 0.5
_SURE_ENOUGH_TO_PASS, _UNRIVALLED = 0.9, 0.98
_A_RIVAL, _BEYOND_A_RIVAL = 0.2, 0.7
"""To list files is no answer to a line that may well ask for a change to them."""
_JOINTS = frozenset("the my all any and or ,".split())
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
        if not careful and any(map(_is_a_rival, whole + unfinished)):
            sure = sure and best.share >= _BEYOND_A_RIVAL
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
        return questions.did_you_mean(text, _in_turn([*own, *others], rest), around, confidence)

    nearest = [c.reading for c in _one_per_family(candidates) if c.share > out_of_scope / 10][:3]
    return questions.for_the_agent(text, recognised, nearest, around, max(0, 1 - standing))


def _is_a_rival(candidate: Candidate) -> bool:
    return candidate.reading.capability.careful and candidate.share * candidate.reading.certainty >= _A_RIVAL


def _in_turn(own: list[Reading], rest: list[Reading]) -> list[Reading]:
    """The ways to read it as the likeliest intent leave room for the next likeliest."""
    return [*own[: questions.MOST_OFFERED - min(2, len(rest))], *rest][: questions.MOST_OFFERED]


def is_about_files(line: Line) -> bool:
    """Then it is hardly off the topic, whatever else it says."""
    paths = (m.value for m in line.mentions if m.kind == "path" and not m.soft)
    kinds = {m.kind for m in line.mentions}
    is_a_selection = bool(kinds & {"kind", "type"} and kinds & {"size", "period", "names", "owner", "mode", "path"})
    return is_a_selection or any(place.path.suffix or line.around.exists(place.path) for place in paths)


def only_names_files(line: Line) -> bool:
    """With no verb and nowhere to go, as in "png or jpg in assets", a line asks for no change."""
    words = {word for word in line.free if word != CLAIMED}
    are_conditions = all(m.kind in CONDITION_KINDS | {"except"} and m.marker != "to" for m in line.mentions)
    starts_with_a_verb = line.word(0) in REQUEST_VERBS | {"tarball", "symlink", "blank"} or line.word(1) in (
        "the",
        "my",
        "all",
    )
    has_a_noun = any(m.kind in ("kind", "type") for m in line.mentions)
    return words <= _JOINTS and are_conditions and has_a_noun and not starts_with_a_verb


def without_changes(guesses: "list[Guess]", registry: Registry) -> "list[Guess]":
    """Their share goes to the capability that only lists files."""
    lister = next((capability.name for capability in registry if capability.selects), "")
    given = [g for g in guesses if g.intent == lister or ((known := registry.get(g.intent)) and known.careful)]
    if not (lister and given):
        return guesses
    listing = replace(given[0], intent=lister, share=sum(guess.share for guess in given), choices={})
    return sorted([listing, *(guess for guess in guesses if guess not in given)], key=lambda guess: -guess.share)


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
