"""What the git verbs share: choosing among changed files, naming them, and the effect. No capabilities here."""

import fnmatch
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dwim import Context, Failed, Selector, select
from dwim.services.effects.effect import Git
from dwim.services.effects.git_actions import KEPT_VARIABLES
from dwim.services.effects.sealing import MAX_EFFECTS
from dwim.services.files.kinds import is_kind
from dwim.services.files.search import existing
from dwim.services.system import git, units, worktree
from dwim.services.system.worktree import Change

STAGING = ("HEAD", "commit", "index")
DIFFED_FILES = 200
DIFF_LINES = 5_000


def at_top(context: Context) -> Context:
    return replace(context, cwd=git.root(context))


def effect(
    top: Context,
    about: str,
    *commands: Sequence[str],
    watches: Sequence[str],
    files: Sequence[str] = (),
    opposite: Sequence[Sequence[str]] = (),
) -> Git:
    env = {name: top.env[name] for name in KEPT_VARIABLES if name in top.env}
    return Git(top.cwd, about, commands, watches, env, files, opposite)


def listed(names: Sequence[str], room: int = 56) -> str:
    """As many names as fit, and how many more there are."""
    count = 1
    while count < len(names) and len(", ".join(names[: count + 1])) <= room:
        count += 1
    return ", ".join(names[:count]) + (f" and {len(names) - count:,} more" if count < len(names) else "")


def label(changes: Sequence[Change]) -> str:
    return changes[0].name if len(changes) == 1 else units.counted(len(changes), "file")


def left_alone(changes: Sequence[Change]) -> list[str]:
    names = [change.name for change in changes if change.untracked]
    return [f"Untracked, and left alone: {listed(names)}."] if names else []


def capped(diff: str) -> str:
    lines = diff.split("\n")
    more = len(lines) - 1 - DIFF_LINES
    return "\n".join([*lines[:DIFF_LINES], f"… and {more:,} more lines\n"]) if more > 0 else diff


def preview(top: Context, names: Sequence[str], *sides: str) -> str:
    return capped(git.read(top, "diff", *git.PLAIN_DIFF, *sides, "--", *names[:DIFFED_FILES])) if names else ""


def chosen(context: Context, top: Context, files: Selector) -> list[Change]:
    """The changes that a selector means, those to deleted and hidden files too. With no place, in all the tree."""
    changes = worktree.changes(top)
    kept = _matching(context, top, replace(files, exclude=()), changes)
    for exception in files.exclude:
        spared = set(_matching(context, top, exception, changes))
        kept = [change for change in kept if change not in spared]
    if files.one and not files.paths and len(kept) > 1:
        raise _which(kept)
    return kept


def _matching(context: Context, top: Context, files: Selector, changes: list[Change]) -> list[Change]:
    def under(paths: set[Path], among: list[Change]) -> list[Change]:
        tops = {Path(os.path.realpath(path.parent), path.name) for path in paths}
        full = {name: top.cwd / name for name in worktree.names(among)}
        inside = {name for name, path in full.items() if not tops.isdisjoint((path, *path.parents))}
        return [change for change in among if change.name in inside or change.was in inside]

    named: set[Path] = set()
    for path in (context.cwd / path for path in files.paths):
        if not os.path.lexists(path) and not under({path}, changes):
            namesakes = [c for c in changes if path.parent == context.cwd and Path(c.name).name == path.name]
            if len(namesakes) > 1:
                raise _which(namesakes)
            path = top.cwd / namesakes[0].name if namesakes else existing(context, path)
        named.add(context.cwd.resolve() if path == context.cwd else path)
    places = {(context.cwd / place).resolve() for place in files.where} or (set() if named else {top.cwd})
    scope = under(named | places, changes)
    if not files.narrows and not files.depth and files.type in (None, "file", "any"):
        return scope
    there = tuple(filter(os.path.lexists, named))
    present = replace(files, paths=there, where=tuple(filter(os.path.isdir, places)), hidden=files.hidden or "include")
    rows = select(context, present, keep=MAX_EFFECTS, whole=True).rows if present.paths or present.where else []
    found = {Path(row.path) for row in rows}
    if not (replace(files, kinds=(), names=()).narrows or files.depth) and files.type in (None, "file", "any"):
        # Of a deleted file, only the name is known.
        found |= {top.cwd / change.name for change in scope if _is_named(Path(change.name).name, files)}
    return under(found, scope)


def _is_named(name: str, files: Selector) -> bool:
    by_kind = not files.kinds or any(is_kind(name, kind) for kind in files.kinds)
    return by_kind and (not files.names or any(fnmatch.fnmatch(name.lower(), p.lower()) for p in files.names))


def _which(changes: Sequence[Change]) -> Failed:
    names = tuple(change.name for change in changes)
    return Failed("needs_answer", f"Which one? {listed(names, 200)}", retryable=True, alternatives=names[:5])
