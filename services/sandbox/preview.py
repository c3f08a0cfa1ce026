"""A sandbox's changes as a plan that the user can read."""

import stat
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dwim.services.capability.context import USER, Context
from dwim.services.effects import git_guard
from dwim.services.effects.effect import Create, Effect, Guard, Move, Plan, Setting, Trash, Write
from dwim.services.failure import Failed
from dwim.services.files import text
from dwim.services.sandbox.changes import Changes
from dwim.services.sandbox.running import Ran
from dwim.services.system import units

MOST_DIFF_LINES, MOST_DIFFED_FILES, LONGEST_DIFFED_BYTES = 2000, 50, 256 << 10


def plan_of(context: Context, title: str, changes: Changes, notes: Sequence[str] = ()) -> Plan:
    if changes.split:
        notes = [*notes, f"{_some(context, changes.split)} has other hard links, which this leaves as they are."]
    return Plan(title, changes.effects, notes, diff=diff_of(context, changes.effects))


def conflict(context: Context, changes: Changes, advice: str) -> Failed:
    message = f"{_some(context, changes.conflicts)} changed outside the sandbox meanwhile, and is not overwritten."
    return Failed("conflict", f"{message} {advice}", "conflict", retryable=True)


def stopped(ran: Ran, consequence: str) -> Failed:
    last = ran.output.strip()[-300:].rpartition("\n")[2]
    said = f' It last said: "{last}"' * bool(last)
    return Failed("limit_reached", f"{ran.stopped} {consequence}{said}", "denied")


def notes_on(ran: Ran) -> list[str]:
    notes = [f"It ended with status {ran.status}."] * bool(ran.status)
    return notes + [f"{wall}, so the real effect could differ." for wall in ran.walls.values()]


def verbs_of(effects: Sequence[Effect]) -> dict[Path, str]:
    """What happens to each path. A repository's `.git` is one."""
    guards = [effect for effect in effects if isinstance(effect, Guard)]
    verbs = {guard.path: "changed" for guard in guards}
    effects = [effect for effect in effects if not any(git_guard.covers(guard, effect) for guard in guards)]
    parents = {effect.makes.parent for effect in effects if effect.makes}
    for effect in effects:
        if isinstance(effect, Trash):
            verbs[effect.path] = "deleted"
        elif isinstance(effect, Move):
            verbs[effect.to] = "moved"
        elif effect.makes and not (isinstance(effect, Create) and effect.path in parents and effect.path not in verbs):
            verbs[effect.makes] = "changed" if effect.makes in verbs else "created"
        elif isinstance(effect, Setting) and effect.path not in parents:
            verbs.setdefault(effect.path, "changed")
    return verbs


def summary(effects: Sequence[Effect]) -> str:
    counts = Counter(verbs_of(effects).values())
    parts = [f"{counts[verb]:,} {verb}" for verb in ("created", "changed", "moved", "deleted") if counts[verb]]
    return ", ".join(parts) or ("no changes" if not effects else units.counted(len(effects), "change"))


def diff_of(context: Context, effects: Sequence[Effect]) -> str:
    """Of the files that change; and where there are only a few, of the new ones."""
    verbs, diffs, lines = verbs_of(effects), [], 0
    wanted = ("changed", "created") if len(verbs) <= 3 else ("changed",)
    writes = [effect for effect in effects if isinstance(effect, Write) and verbs.get(effect.path) in wanted]
    writes.sort(key=lambda write: "/." in f"/{context.show(write.path)}")  # caches last
    writes = [w for w in writes if verbs[w.path] == "changed" or "/." not in f"/{context.show(w.path.parent)}"]
    if context.principal != USER:  # the user must see these, wherever they are
        every = (effect for effect in effects if isinstance(effect, Write) and effect.path.suffix != ".sample")
        places = context.oversight.places(context)
        first = {write.path: write for write in every if places.is_starting(str(write.path))}
        writes = [*first.values(), *(write for write in writes if write.path not in first)]
    for write in writes[:MOST_DIFFED_FILES]:
        sides = [path.lstat() for path in (write.source, write.path) if path and (path.exists() or path.is_symlink())]
        is_text_sized = all(stat.S_ISREG(side.st_mode) and side.st_size <= LONGEST_DIFFED_BYTES for side in sides)
        if write.source and write.size and is_text_sized and lines < MOST_DIFF_LINES:
            diffs.append(text.preview(context.show(write.path), write.path, write.source.read_bytes()))
            lines += diffs[-1].count("\n")
    return "".join(diffs)


def _some(context: Context, paths: Sequence[Path]) -> str:
    return ", ".join(map(context.show, paths[:3])) + f" (and {len(paths) - 3:,} more)" * (len(paths) > 3)
