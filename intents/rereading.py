"""Other ways to divide a line among a capability's slots, to offer when the likeliest is in doubt."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from dwim.intents.binding import Reading
from dwim.intents.slots.claims import Role, Tags, roles_taken

_THRESHOLDS = (0.5, 0.1, 0.9, 0.02)
_MOST_TRIED, _MOST_KEPT = 6, 3


def other_readings(first: Reading, read: Callable[[Tags], Reading]) -> list[Reading]:
    """Each takes in the whole line, and differs from the first in some value."""
    tags = first.tags
    found = [replace(first, arguments=arguments) for arguments in first.rivals if not first.conditions]
    likeliest = _roles(tags, 0.5)
    untargeted = tuple(Role.WORDING if role is Role.TARGET else role for role in likeliest)  # "a copy of those in docs"
    may_go_without = any(p.slot.reader == "destination" and not p.required for p in first.capability.parameters)
    divisions = [*[untargeted] * may_go_without, *_divisions(tags, len(roles_taken(first.capability)) > 1)]
    others = [roles for roles in dict.fromkeys(divisions) if roles != likeliest]
    for roles in others[:_MOST_TRIED]:
        reading = read([_settled(each, role) for each, role in zip(tags, roles, strict=True)])
        is_whole = not (reading.conditions or reading.missing or reading.objection or reading.doubts)
        if is_whole and all(reading.arguments != other.arguments for other in (first, *found)):
            found.append(reading)
    return sorted(found, key=lambda reading: len(reading.strange))[:_MOST_KEPT]


def _divisions(tags: Tags, takes_both: bool) -> Iterator[tuple[Role, ...]]:
    for threshold in _THRESHOLDS:
        roles = _roles(tags, threshold)
        yield roles
        runs = [(role, len(list(run))) for role, run in itertools.groupby(roles)]
        for role, other in itertools.permutations((Role.VALUE, Role.TARGET)):
            twins = [place for place, (each, _) in enumerate(runs) if each is role]
            if len(twins) != 2:
                continue
            instead = (
                Role.WORDING if other in roles or not takes_both else other
            )  # one is the other slot's, or nobody's
            for twin in reversed(twins) if instead is Role.WORDING else twins:
                yield tuple(instead if at == twin else each for at, (each, n) in enumerate(runs) for _ in range(n))


def _roles(tags: Tags, threshold: float) -> tuple[Role, ...]:
    best = (Role.VALUE if each[Role.VALUE] >= each[Role.TARGET] else Role.TARGET for each in tags)
    return tuple(role if each[role] >= threshold else Role.WORDING for each, role in zip(tags, best, strict=True))


def _settled(chances: Sequence[float], role: Role) -> list[float]:
    """A word that is no value keeps its chance of being a condition."""
    condition = chances[Role.CONDITION] if role is Role.WORDING else 0
    return [condition if each is Role.CONDITION else (1 - condition) * (each is role) for each in Role]
