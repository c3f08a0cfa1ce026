"""From the classifier's guesses and each guess's reading of the line to one decision: act, ask or pass."""

from collections.abc import Mapping

from dwim.intents import questions
from dwim.intents.binding import Reading, bind
from dwim.intents.describe import describe
from dwim.intents.lexicon import NEGATIONS
from dwim.intents.route import Route
from dwim.intents.slots.line import Line
from dwim.services.capability.registry import Registry

# Set on benchmarks/phrases/validation.jsonl.
ACT, ACT_ON_CHANGE = 0.6, 0.8
LIKELY_BY_ITSELF = 0.25
WORTH_ASKING = 0.15
SURE_DESPITE = (0.75, 0.92)
"""How sure the classifier must be to read past one odd word, and past two."""
_CONSIDERED, _NEGLIGIBLE = 6, 0.004
_DOUBT = 0.12
"""How much a guess still counts against the others once the line's words have ruled it out."""


def decide(text: str, line: Line, scores: Mapping[str, float], registry: Registry) -> Route:
    around = line.around
    likely = [name for name in scores if registry.get(name)][:_CONSIDERED]
    readings = [bind(registry[name], line) for name in likely if scores[name] > _NEGLIGIBLE or name == likely[0]]

    def mass(reading: Reading) -> float:
        return sum(scores[name] for name in likely if registry[name].family == reading.capability.family)

    whole = _one_per_family([r for r in readings if not r.missing and _is_explained(r, mass(r))])
    whole.sort(key=mass, reverse=True)
    unfinished = [reading for reading in readings if reading.missing and not reading.unexplained]
    standing = sum(map(mass, _one_per_family(whole + unfinished)))
    total = standing + _DOUBT * (1 - standing)

    if whole:
        best, confidence = whole[0], mass(whole[0]) / total
        if confidence >= (ACT_ON_CHANGE if best.capability.changes else ACT) and mass(best) >= LIKELY_BY_ITSELF:
            return Route("intent", text, best.capability.name, best.arguments, describe(best, around), confidence)
    if unfinished and scores[unfinished[0].capability.name] / total >= ACT:
        return questions.ask_for_slot(text, unfinished[0], scores[unfinished[0].capability.name] / total)
    if plausible := [reading for reading in whole if mass(reading) / total >= WORTH_ASKING]:
        return questions.did_you_mean(text, plausible[:3], around, mass(plausible[0]) / total)

    top = readings[0]
    nearly = top.only_the_verb if top.capability.changes else len(top.strange) <= 2
    if nearly and not (top.missing or top.conditions) and mass(top) >= LIKELY_BY_ITSELF * 2:
        return questions.did_you_mean(text, [top], around, mass(top))
    if any(word.lower() in NEGATIONS for word in top.conditions):
        return questions.for_the_agent(text, "I did nothing: I cannot follow a negation there.", [], around, 0)
    recognised = mass(top) >= 0.5 and top.unexplained
    quoted = '", "'.join(sorted(dict.fromkeys(top.unexplained), key=text.find))
    why = f'I did not understand "{quoted}".' if recognised else "I cannot do that by myself."
    nearest = _one_per_family(readings + [bind(registry[name], line) for name in likely[len(readings) : 2]])[:3]
    return questions.for_the_agent(text, why, nearest, around, 1 - standing)


def _is_explained(reading: Reading, mass: float) -> bool:
    """Odd words may pass only where none can be a condition and nothing changes. The answer then names them."""
    if not reading.unexplained:
        return True
    if reading.capability.changes or reading.conditions or reading.narrowing:
        return False
    return len(reading.strange) <= len(SURE_DESPITE) and mass >= SURE_DESPITE[len(reading.strange) - 1]


def _one_per_family(readings: list[Reading]) -> list[Reading]:
    firsts: dict[str, Reading] = {}
    for reading in readings:
        firsts.setdefault(reading.capability.family, reading)
    return list(firsts.values())
