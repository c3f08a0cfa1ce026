"""How the catalogue reports on files. No capabilities here."""

from dataclasses import replace
from typing import Any

from dwim import Column, Context, Selector, Table
from dwim.services.files.search import nearby
from dwim.services.files.walk import Entry, Found
from dwim.services.system import units

COLUMNS = (Column("path", "path", ""), Column("size", "size", ""), Column("modified", "time", ""))


def file_table(found: Found[Entry], note: str = "") -> Table:
    rows = [
        {"path": path, "type": kind, "size": None if kind == "folder" and not size else size, "modified": modified}
        for path, kind, size, modified in found.rows
    ]
    return Table(COLUMNS, rows, note)


def tally(found: Found[Entry], files: Selector) -> str:
    folders = any(row.type == "folder" for row in found.rows)
    noun = "folder" if files.type == "folder" else "item" if folders else "file"
    total = units.counted(found.total, noun) + ("" if folders or not found.total else f", {units.size(found.size)}")
    return total if len(found.rows) == found.total else f"{len(found.rows):,} of {total}"


def gaps(context: Context, found: Found[Any], hidden: bool = True) -> list[str]:
    """What the scan could not see, or did not look at."""
    notes = []
    if found.unreadable:
        others = f" and {found.unreadable - 1:,} more" if found.unreadable > 1 else ""
        notes.append(f"could not read {context.show(found.first_unreadable)}{others}")
    if found.hidden and hidden:
        notes.append('hidden ones were skipped (add "including hidden")')
    return notes


def joined(*notes: str) -> str:
    return " · ".join(filter(None, notes))


def within(files: Selector) -> Selector:
    """For a verb that looks inside what is named: a folder named outright is a place."""
    folders = tuple(path for path in files.paths if path.is_dir() and (not files.listed or len(files.paths) == 1))
    return replace(
        files,
        where=files.where + folders,
        paths=tuple(p for p in files.paths if p not in folders),
        listed=files.listed and not folders,
    )


def named_or_below(context: Context, files: Selector, depth: int = 1) -> Selector:
    """For a verb that is about particular files: a bare name may be further down, and a bare folder is one level."""
    paths = tuple(nearby(context, path) for path in files.paths)
    plain = files.depth is None and not paths and not replace(files, hidden=None).narrows
    return (
        replace(files, paths=paths, depth=depth, type=files.type or ("any" if depth else None))
        if plain
        else replace(files, paths=paths)
    )
