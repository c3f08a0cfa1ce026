"""Commands side by side, each in a new sandbox."""

from collections.abc import Sequence
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.effects import transfer
from dwim.services.effects.effect import Effect, Write
from dwim.services.sandbox import preview, running
from dwim.services.sandbox.box import Boxes
from dwim.services.sandbox.changes import changes_of
from dwim.services.sandbox.trial import configured
from dwim.services.system import units

MOST_PATHS = 200


def compare(context: Context, commands: Sequence[str]) -> tuple[list[str], list[dict[str, str]]]:
    """The sandboxes' names, and a row for each thing compared. They run in turn, so that their times are fair."""
    boxes, drafts = Boxes(context), [configured(context) for _ in commands]
    try:
        runs = [running.run(context, draft, command) for draft, command in zip(drafts, commands, strict=True)]
        named = [boxes.christen(draft, boxes.free_name(letter)) for draft, letter in zip(drafts, "ab", strict=True)]
    finally:
        for draft in drafts:
            transfer.erase(draft.folder)
    effects = [changes_of(context, box).effects for box in named]
    verbs = [preview.verbs_of(each) for each in effects]
    # A narrow column must show where they differ.
    shared = next((at for at, pair in enumerate(zip(*commands, strict=False)) if len({*pair}) > 1), 0) - 8
    facts = {
        "command": [f"…{command[shared:]}" if shared > 12 else command for command in commands],
        "status": ["stopped at a limit" if ran.stopped else str(ran.status) for ran in runs],
        "time": [units.duration(ran.seconds) for ran in runs],
        "last output": [ran.output.strip().rpartition("\n")[2] for ran in runs],
        "walls": [", ".join(ran.walls) for ran in runs],
        "changes": [preview.summary(each) for each in effects],
    }
    rows = [(about, values) for about, values in facts.items() if any(values)]
    for path in sorted({path for each in verbs for path in each})[:MOST_PATHS]:
        first, second = (each.get(path, "") for each in verbs)
        likeness = _likeness(context, path, effects) if first == second else ""
        rows.append((context.show(path), [first, second + likeness]))
    names = [box.name for box in named]
    return names, [{"about": about, **dict(zip(names, values, strict=True))} for about, values in rows]


def _likeness(context: Context, path: Path, effects: Sequence[Sequence[Effect]]) -> str:
    sources = [e.source for each in effects for e in each if isinstance(e, Write) and e.path == path and e.source]
    if len(sources) != 2 or not all(source.is_file() for source in sources):
        return ""
    return ", the same" if transfer.same_bytes(sources[0], sources[1], context.pulse) else ", differently"
