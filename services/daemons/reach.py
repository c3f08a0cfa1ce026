"""What a daemon's actions would take if it ran now, for the plan that switches it on."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.capability.outcome import Outcome
from dwim.services.config.folders import in_home
from dwim.services.daemons.daemon import Daemon
from dwim.services.daemons.errands import call_for
from dwim.services.failure import Failed
from dwim.services.files.selector import Selector

LONGEST_SECONDS, _MOST_NAMED = 3, 3


def reach_of(context: Context, name: str, daemon: Daemon) -> Iterator[str]:
    """Only of the steps that choose files: a dry run of any other could be slow, or reach a host."""
    folder = in_home(daemon.folder, context.env)
    caller = replace(context, cwd=folder, dry_run=True, deadline=time.monotonic() + LONGEST_SECONDS)
    for step in (each for each in daemon.actions if each.do and not each.each_repository):
        try:
            called, arguments = call_for(context, step, caller)
        except Failed:  # the list of daemons names it
            continue
        chosen = [each for each in arguments.values() if isinstance(each, Selector)]
        if context.registry[called].changes and (chosen or called == "clean_up"):
            if any(_covers(context.home, each, folder) for each in chosen):
                yield f'"{step.line}" covers your whole home folder, subfolders too. Name a folder to narrow it.'
            outcome = context.deputy(caller, f"daemon:{name}").for_the_employer(called, **arguments)
            yield _told(context, step.line, outcome, "" if chosen else ", in your whole home")


def _covers(home: Path, chosen: Selector, folder: Path) -> bool:
    places = chosen.where or (() if chosen.paths else (folder,))
    return chosen.depth is None and any(home.resolve().is_relative_to(place.resolve()) for place in places)


def _told(context: Context, line: str, outcome: Outcome, where: str) -> str:
    if plan := outcome.plan:
        paths = [*dict.fromkeys(context.show(effect.needs) for effect in plan.effects if effect.needs)]
        named = ", ".join(paths[:_MOST_NAMED]) + ", …" * (len(paths) > _MOST_NAMED)
        return f"Right now{where}: {plan.title}{f' ({named})' * (len(paths) > 1)}."
    if not outcome.failure or outcome.failure.code == "nothing_matched":
        return f'Right now nothing matches "{line}"{where}.'
    if outcome.failure.code == "limit_reached":
        return f'What "{line}" matches{where} could not be counted in {LONGEST_SECONDS} seconds.'
    return f'Right now "{line}" would fail. {outcome.failure.message}'
