"""A daemon as a list is to show it: with what would fail when it runs, and with what came of its suggestions."""

import re
import time
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.config.folders import in_home
from dwim.services.daemons.daemon import SHIPPED, Daemon, Filed, only_reports
from dwim.services.daemons.errands import call_for, misplaced
from dwim.services.daemons.standing import Standing
from dwim.services.failure import Failed, failure_from
from dwim.services.gate.approvals import LASTS_SECONDS, Approvals, Entry

_ASKING = re.compile(r"(?P<verb>suggests|asks to observe): (?P<title>.*?) \(request (?P<number>\d+)\)")
_PAST = {"suggests": "suggested", "asks to observe": "asked to observe"}
_FATES = {
    **dict.fromkeys(("approved", "spent"), "you approved it"),
    **dict.fromkeys(("declined", "told"), "you declined it"),
    "withdrawn": "withdrawn",
}
_understood: dict[tuple[str, str, Path], str] = {}
"""Each sound step's capability, so that a live pane reads it once."""


def as_it_stands(context: Context, name: str, filed: Filed, standing: Standing) -> tuple[Filed, Standing]:
    """One that cannot run as it is written comes back as a broken file."""
    daemon, result = filed.daemon, with_answers(standing.result, context.oversight.approvals)
    if daemon and daemon.runs_here and filed.path.parent != SHIPPED:
        try:
            is_idle = changes_things(context, daemon) and daemon.autonomy == "report"
            if is_idle and only_reports(name) not in result and b"autonomy" not in filed.path.read_bytes().lower():
                result = "; ".join(filter(None, (result, f"it has no `autonomy`, so {only_reports(name)}")))
        except (Failed, OSError) as error:
            filed = replace(filed, daemon=None, problem=f"{failure_from(error).message} ({context.show(filed.path)})")
    return filed, replace(standing, result=result)


def changes_things(context: Context, daemon: Daemon) -> bool:
    """It raises Failed for a missing folder, or for a step that is not understood."""
    if not (folder := in_home(daemon.folder, context.env)).is_dir():
        raise Failed("not_found", f"Its `folder`, {daemon.folder}, is not there.")
    names = []
    for step in (*daemon.observe, *daemon.actions):
        if (key := (step.do, step.intent, folder)) not in _understood:
            name, arguments = call_for(context, step, replace(context, cwd=folder))
            context.registry[name].validate(arguments)
            _understood[key] = name
        names.append(_understood[key])
    changing = [bool((capability := context.registry.get(name)) and capability.changes) for name in names]
    for step, name, changes in zip(daemon.observe, names, changing, strict=False):
        if changes and name != "run_command":
            raise misplaced(step)
    return any(changing[len(daemon.observe) :])


def with_answers(text: str, approvals: Approvals) -> str:
    """What a cycle wrote down, with each request that no longer waits in the past tense."""

    def told(said: re.Match[str]) -> str:
        entry = approvals.entry(int(said["number"]))
        fate = entry and fate_of(entry)
        return f"{_PAST[said['verb']]}: {said['title']} ({fate})" if fate else said[0]

    return _ASKING.sub(told, text)


def fate_of(entry: Entry) -> str:
    """Empty while it waits."""
    if entry.state == "waiting" and entry.time > time.time() - LASTS_SECONDS:
        return ""
    return _FATES.get(entry.state, "expired")
