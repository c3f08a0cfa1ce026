"""Scans as a capability calls them: from its directory, with progress, and stopped when the user says so."""

import difflib
import glob
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Caller, Progress
from dwim.services.capability.results import Result
from dwim.services.failure import Failed
from dwim.services.files import child, walk
from dwim.services.files.selector import Selector
from dwim.services.files.walk import Entry, Found, Row

MAX_ROWS = 10_000


def select(
    caller: Caller,
    selector: Selector,
    show: Callable[[Found[Entry]], Result] | None = None,
    keep: int = MAX_ROWS,
    whole: bool = False,
) -> Found[Entry]:
    """The entries that a selector chooses. `show` turns the answer so far into something to look at."""
    return follow(caller, show, walk.scan, anchored(caller, selector), keep, whole)


def follow(
    caller: Caller,
    show: Callable[[Found[Row]], Result] | None,
    scan: Callable[..., Iterator[Found[Row]]],
    *arguments: Any,
) -> Found[Row]:
    found: Found[Row] = Found()
    for found in child.stream(caller.pulse, scan, *arguments):
        partial = show(replace(found, rows=found.rows[: walk.GLIMPSE])) if show and found.rows else None
        caller.report(Progress(f"{found.scanned:,} looked at", partial))
    return found


def anchored(caller: Caller, selector: Selector) -> Selector:
    """With a place to look in, and with every place and path known to exist."""
    paths = tuple(existing(caller, path) for path in selector.paths)
    places = selector.where or (() if paths else (caller.cwd,))
    for other in filter(None, (selector.newer, selector.older)):
        existing(caller, other)
    return replace(selector, paths=paths, where=tuple(dict.fromkeys(folder(caller, place) for place in places)))


def existing(caller: Caller, path: Path) -> Path:
    path = caller.cwd / path
    if os.path.lexists(path):
        return path
    if not os.path.isdir(caller.cwd) and path.is_relative_to(caller.cwd):
        message = f"The current folder, {caller.cwd}, no longer exists. Go to another, with cd ~ for one."
        raise Failed("cwd_gone", message, alternatives=("cd ~",))
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        siblings = os.listdir(path.parent) if os.access(path.parent, os.R_OK) and path.parent.is_dir() else []
        close = [caller.show(path.parent / name) for name in difflib.get_close_matches(path.name, siblings, 2, 0.7)]
        advice = f"Did you mean {' or '.join(close)}?" if close else "Check the name."
        raise Failed("not_found", f"There is no {caller.show(path)}. {advice}", alternatives=tuple(close)) from None
    return path


def folder(caller: Caller, path: Path | None) -> Path:
    """A folder that can be listed; the current one if none is named."""
    path = existing(caller, path or caller.cwd)
    try:
        os.scandir(path).close()
    except NotADirectoryError:
        raise Failed("not_a_folder", f"{caller.show(path)} is a file. Name a folder.") from None
    return path


def nearby(caller: Caller, path: Path, exact: bool = False) -> Path:
    """A bare name that is not here may be the only one of that name further down."""
    if not os.path.lexists(path) and path.parent == caller.cwd and caller.cwd.is_dir():
        name = glob.escape(path.name)
        rows = select(caller, Selector(names=(name,) if exact else (name, f"{name}.*")), keep=9).rows
        if len(rows) == 1:
            return Path(rows[0].path)
        if rows:
            choices = tuple(caller.show(row.path) for row in rows)
            raise Failed("needs_answer", "Which one?", retryable=True, alternatives=choices)
    return existing(caller, path)
