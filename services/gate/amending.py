"""A plan with some of its effects left out."""

from collections.abc import Collection, Sequence
from pathlib import Path

from dwim.services.effects import git_guard
from dwim.services.effects.effect import Create, Effect, Guard, Link, Move, Setting, Trash


def without(effects: Sequence[Effect], left_out: Collection[int]) -> list[Effect]:
    """What only served those goes too, and so does what would stand on them."""
    dropped = [effects[index] for index in left_out]
    guards = [effect for effect in dropped if isinstance(effect, Guard)]
    unmade = {effect.makes for effect in dropped if effect.makes}
    staying = {effect.needs for effect in dropped if isinstance(effect, Trash | Move)}
    staying |= {effect.path for effect in dropped if isinstance(effect, Create)}
    kept = [
        effect
        for index, effect in enumerate(effects)
        if index not in left_out
        and not any(git_guard.covers(guard, effect) for guard in guards)
        and not (effect.makes and _is_within(effect.makes, staying))
        and not (isinstance(effect, Setting) and _is_within(effect.path, unmade))
        and not (isinstance(effect, Link) and effect.hard and Path(effect.target) in unmade)
    ]
    used = {parent for effect in kept if effect.makes for parent in effect.makes.parents}
    emptied = {parent for path in unmade for parent in path.parents} - used
    unmade |= {effect.path for effect in kept if isinstance(effect, Create) and effect.path in emptied}
    return [effect for effect in kept if not (isinstance(effect, Create | Trash | Setting) and effect.path in unmade)]


def _is_within(path: Path, tops: Collection[Path]) -> bool:
    return any(each in tops for each in (path, *path.parents))
