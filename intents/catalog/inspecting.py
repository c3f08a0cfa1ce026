"""What is known about files: their details, their checksums, and how they differ."""

import filecmp
import hashlib
import os
import stat
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from dwim import Column, Context, Diff, Failed, File, Selector, Table, Text, capability, select
from dwim.intents.catalog.listing import file_table, gaps, joined, named_or_below, tally, within
from dwim.services.capability.slots import choice
from dwim.services.effects.stamp import take_stamp
from dwim.services.files import contents, text
from dwim.services.files.modes import group_name, user_name
from dwim.services.files.search import MAX_ROWS, anchored, follow, nearby
from dwim.services.files.walk import Found
from dwim.services.system import programs, units

Algorithm = Annotated[
    Literal["sha256", "md5", "sha1", "sha512"],
    choice(
        md5=r"md5(?:sums?|s)?",
        sha1=r"sha-?1(?:sums?)?",
        sha512=r"sha[- ]?512(?:sums?)?",
        sha256=r"sha[- ]?256(?:sums?)?",
    ),
]


@capability(
    "how big is report.pdf",
    words="last modified changed edited updated touched empty recently permission permissions owner group",
    shell="stat {files}",
)
def details(context: Context, files: Selector) -> Text | Table:
    """Show the size, dates, type, owner and permissions of files.

    Use it for how big one file is, when it was modified, or what kind it is. Like stat.
    """
    found = select(context, named_or_below(context, files))
    if len(found.rows) != 1:
        table = file_table(found, tally(found, files) if found.rows else "Nothing matches")
        return _with_whole_sizes(context, table) if files.paths and not files.narrows else table
    path = Path(found.rows[0].path)
    status, stamp = path.lstat(), take_stamp(path, context.pulse)
    facts: dict[str, Any] = {"path": str(path), "type": stamp.type, "size": stamp.size, "modified": status.st_mtime}
    facts |= {
        "owner": user_name(status.st_uid),
        "group": group_name(status.st_gid),
        "mode": f"{stat.S_IMODE(status.st_mode):o}",
    }
    what = f"link to {path.readlink()}" if stamp.type == "link" else stamp.type
    if stamp.type == "file" and programs.installed(context, "file"):
        what = programs.output(context, "file", "-b", str(path)).strip()
    inside = f" in {units.counted(stamp.files, 'file')}" if stamp.type == "folder" else f" ({stamp.size:,} bytes)"
    times = {"modified": status.st_mtime, "accessed": status.st_atime}
    lines = [
        f"{context.show(path)}: {what}",
        f"{units.size(stamp.size)}{inside}",
        *(
            f"{name} {datetime.fromtimestamp(when):%Y-%m-%d %H:%M}, {units.age(when, context.now)}"
            for name, when in times.items()
        ),
        f"{stat.filemode(status.st_mode)} ({facts['mode']}), owner {facts['owner']}, group {facts['group']}",
    ]
    return Text("\n".join(lines), facts)


@capability("where does the link {latest} point", shell="realpath {file}")
def link_target(context: Context, file: File) -> Text:
    """Show where a link leads, or a file's real path.

    Use it for what a symlink points to, or to resolve a full, absolute path.
    """
    path = nearby(context, file)
    real = Path(os.path.realpath(path))
    note = joined(
        f"the link says {path.readlink()}" if path.is_symlink() else "", "" if real.exists() else "nothing is there"
    )
    return Text(str(real), {"path": str(real), "exists": real.exists()}, note)


@capability("checksum of backup.zip", shell="{algorithm}sum {files}")
def checksum(context: Context, files: Selector, algorithm: Algorithm = "sha256") -> Table:
    """Work out the checksums of files.

    Use it for the SHA-256, SHA-1 or MD5 hash of a file.
    """
    found, rows = select(context, named_or_below(context, within(files))), []
    for path in (row.path for row in found.rows if os.path.isfile(row.path)):
        digest = hashlib.new(algorithm)
        with open(path, "rb") as file:
            while chunk := file.read(1 << 20):
                context.pulse()
                digest.update(chunk)
        rows.append({"checksum": digest.hexdigest(), "path": path})
    columns = (Column("checksum", "whole", ""), Column("path", "path", ""))
    cut = f"the first {len(rows):,} of {found.total:,}" if found.total > MAX_ROWS else ""
    return Table(columns, rows, joined(algorithm if rows else "Nothing matches", cut, *gaps(context, found, False)))


@capability("find duplicate files", words="another")
def duplicates(context: Context, files: Selector = Selector()) -> Table:
    """Find files with identical content.

    Use it to look for duplicate files, or the same file twice.
    """

    def table(found: Found[contents.Twins], note: str = "") -> Table:
        rows = [
            {"group": group, "path": path, "size": twins.size, "original": path == twins.paths[0]}
            for group, twins in enumerate(found.rows, 1)
            for path in twins.paths
        ]
        return Table(
            (Column("group", "number", ""), Column("path", "path", ""), Column("size", "size", "")), rows, note
        )

    files = within(files)
    if len(files.paths) == 1 and not files.listed:  # "is there another copy of cat.png"
        size = nearby(context, files.paths[0]).stat().st_size
        files = Selector(where=files.where, min_size=size, max_size=size)
    found = follow(context, table, contents.duplicates, anchored(context, files))
    spare = f"{units.counted(found.total, 'spare copy', 'spare copies')}, {units.size(found.size)}"
    return table(found, joined(spare if found.total else "No duplicates", *gaps(context, found, hidden=False)))


@capability(
    "what's the difference between notes.txt and todo.txt", words="to between match matches", shell="diff -ru {files}"
)
def compare(context: Context, files: Selector) -> Diff | Table | Text:
    """Show how two files, or two folders, differ.

    Use it to diff one file against another, or to check whether two are the same.
    """
    named = [nearby(context, path) for path in (*files.paths, *(() if files.narrows else files.where))]
    if named and files.exclude:
        raise Failed("not_understood", "A comparison takes no exceptions. Use diff -r -x PATTERN.")
    pair = named or [Path(row.path) for row in select(context, files, keep=3).rows]
    if len(pair) != 2 or pair[0].is_dir() != pair[1].is_dir():
        raise Failed("needs_answer", "Name two files, or two folders: compare a.txt and b.txt", retryable=True)
    first, second = pair
    if first.is_dir():
        rows = [{"state": state, "path": str(path)} for state, path in _differences(context, first, second)]
        return Table((Column("state", label=""), Column("path", "path", "")), rows, "" if rows else "They are the same")
    if all(map(Path.is_file, pair)) and filecmp.cmp(first, second, shallow=False):
        return Text("They are the same.", {"same": True})
    try:
        difference = text.diff(
            context.show(first), text.read(first).lines, context.show(second), text.read(second).lines
        )
    except Failed as error:
        return Text("They differ.", {"same": False}, str(error).partition(". ")[0])
    return Diff(difference, "" if difference else "They differ only in their line endings or their encoding")


def _differences(context: Context, first: Path, second: Path) -> list[tuple[str, Path]]:
    found = []
    for name in sorted({*os.listdir(first), *os.listdir(second)} - {".git"}):
        context.pulse()
        left, right = first / name, second / name
        if not (os.path.lexists(left) and os.path.lexists(right)):
            found.append(("only here", left if os.path.lexists(left) else right))
        elif left.is_symlink() or right.is_symlink():
            found += [("differs", left)] * (
                not (left.is_symlink() and right.is_symlink()) or left.readlink() != right.readlink()
            )
        elif left.is_dir() and right.is_dir():
            found += _differences(context, left, right)
        elif not filecmp.cmp(left, right, shallow=False):
            found.append(("differs", left))
    return found


def _with_whole_sizes(context: Context, table: Table) -> Table:
    """A folder that is named has the size of all that is in it."""
    if all(row["type"] != "folder" for row in table.rows):
        return table
    rows = [
        {**row, "size": take_stamp(Path(row["path"]), context.pulse).size} if row["type"] == "folder" else row
        for row in table.rows
    ]
    return Table(table.columns, rows, f"{units.size(sum(row['size'] for row in rows))} in all")
