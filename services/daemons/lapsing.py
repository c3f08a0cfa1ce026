"""What is left of a daemon whose file has gone or changed: requests that it would no longer make, and notices."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from dwim.services.config.yaml_file import load_yaml
from dwim.services.daemons.daemon import Daemon
from dwim.services.daemons.standing import Standing, Standings, errand_key
from dwim.services.events.notices import Notices
from dwim.services.failure import Failed
from dwim.services.gate.approvals import Entry


def lapsed(state: Path, waiting: Sequence[Entry]) -> Iterator[tuple[Entry, str]]:
    """Each with the cause. A rule that dwim proposes for a daemon goes with it."""
    standings = Standings(state)
    for entry in waiting:
        kind, _, name = (entry.matter.about or entry.principal).partition(":")
        if kind == "daemon" and (cause := _cause(entry.number, standings.of(name))):
            yield entry, f"the daemon {name} {cause}"


def drop_orphaned_notices(state: Path) -> None:
    for name, standing in Standings(state).all().items():
        if _is_gone(standing):
            Notices(state).clear(f"daemon:{name}")


def _is_gone(standing: Standing) -> bool:
    return bool(standing.file) and not os.path.exists(standing.file)


def _cause(request: int, standing: Standing) -> str:
    if _is_gone(standing):
        return "was removed"
    key = next((key for key, errand in standing.errands.items() if errand["request"] == request), None)
    try:
        daemon = key and load_yaml(Path(standing.file), Daemon)
    except (Failed, OSError):  # it may be in the middle of an edit
        return ""
    if not (key and daemon):
        return ""
    if daemon.autonomy == "report" and standing.errands[key].get("changes"):
        return "now only reports"
    roles = (("act", daemon.actions), ("observe", daemon.observe))
    steps = {errand_key(role, step.line, "") for role, steps in roles for step in steps}
    return "" if key.startswith(tuple(steps)) else "no longer has that step"
