"""Chores that suit a daemon: clearing away what is made again when needed, and looking for newer versions."""

import contextlib
import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from dwim import Column, Context, Failed, Plan, Selector, Table, Text, Trash, capability, select
from dwim.intents.catalog.deleting import CACHES, NOT_OURS
from dwim.services.capability import fence
from dwim.services.capability.slots import Reach
from dwim.services.config.folders import xdg_folder
from dwim.services.system import units

IDLE_DAYS, _MOST = 7, 5000
_LEFT_OVER = ("*.tmp", "*.temp", "*.crdownload", "*.part", "*.log.[0-9]", "*.log.[0-9]*.gz", "*.log.old")
_COSTLY_TO_FETCH = ("dwim", "huggingface", "torch", "whisper", "ms-playwright", "pypoetry")


@capability("suggest a clean-up", changes=True, opens=r"clean_up|(?:suggest|propose|do) an? (?:disk )?clean[- ]?up")
def clean_up(context: Context) -> Plan:
    """Trash what your home can do without: tools' caches, and temporary files and rotated logs that are a week old."""
    idle, cache = context.now.timestamp() - IDLE_DAYS * 86400, xdg_folder(context.env, "CACHE")
    passed_over = (Selector(names=(*NOT_OURS, ".git", ".cache", ".config", "Library")),)
    found = [
        Path(row.path)
        for names, before in ((tuple(CACHES), None), (_LEFT_OVER, idle))
        for row in select(
            context,
            Selector(where=(context.home,), names=names, before=before, hidden="include", exclude=passed_over),
            keep=_MOST,
            whole=True,
        ).rows
    ]
    with contextlib.suppress(OSError):
        found += [
            path for path in cache.iterdir() if path.name not in _COSTLY_TO_FETCH and _is_idle(context, path, idle)
        ]
    taken = {*found}
    if not (paths := sorted(path for path in taken if taken.isdisjoint(path.parents))):
        raise Failed("nothing_matched", f"There are no caches, and no temporary files older than {IDLE_DAYS} days.")
    title = f"Clean up {units.counted(len(paths), 'cache or temporary file', 'caches and temporary files')}"
    return Plan(title, [*map(Trash, paths)], ['The space comes back with "empty the trash".'])


def _is_idle(context: Context, path: Path, since: float) -> bool:
    for folder, _, names in os.walk(path):
        context.pulse()
        if any(os.lstat(os.path.join(folder, name)).st_mtime > since for name in names):
            return False
    return path.lstat().st_mtime <= since or (path.is_dir() and not path.is_symlink() and any(path.iterdir()))


@capability("/sweep", changes=True, opens=r"sweep|(?:sweep|clear away|remove) (?:the )?orphaned sandboxes")
def sweep(context: Context) -> Text:
    """Take away the sandboxes and worktrees whose branch or task is over, as every start of dwim does."""
    with fence.around(None):
        reports = [] if context.dry_run else context.staff.sweep()
    if not reports:
        raise Failed("nothing_matched", "Nothing is left over.")
    return Text("\n".join(reports), reports)


@capability(
    "is there a newer dwim", opens=r"updates|is there an? new(?:er)? (?:version of )?dwim\??|is dwim up to date\??"
)
def updates(context: Context, network: Annotated[bool, Reach("network")] = True) -> Table:
    """Ask the sources of dwim, its plug-ins and its model whether they have something newer."""
    from dwim.services.updates.checking import check_all

    with fence.around(None):
        rows = [asdict(each) for each in check_all(context, network)]
    return Table((Column("name", "whole", ""), Column("state", "whole", ""), Column("how", "prose", "")), rows)
