"""Folders: their weight, their shape, and going to one."""

import os
import shutil
from pathlib import Path
from typing import Annotated

from dwim import Bars, Column, Context, Count, Folder, Selector, Table, Text, Tree, capability, select
from dwim.intents.catalog.listing import gaps, joined
from dwim.services.capability.results import Launch, Visit
from dwim.services.capability.slots import Depth, Slot
from dwim.services.config.folders import Folders
from dwim.services.events.visits import Visited, Visits
from dwim.services.files import search, usage
from dwim.services.files.walk import Found
from dwim.services.system import units

USAGE_ROWS = 12
TREE_DEPTH = 3


@capability(
    "what's eating my disk",
    shell="du -xh -d 1[ {folder}] | sort -rh | head -n {top}",
    never=r"\bspace (?:is )?(?:left|free|available)\b|(?<!my )\bfree space\b"
    r"|\b(?:is|does) (?:docker|podman|the trash) (?=using|taking|take|use|eating)",
)
def disk_usage(context: Context, folder: Folder | None = None, top: Count = USAGE_ROWS) -> Bars:
    """Show what takes up the space in a folder.

    Use it for how big a directory is, or which folders are eating the disk. Like du.
    """

    def bars(found: Found[usage.Usage], note: str = "") -> Bars:
        rows = [
            {
                "path": row.path,
                "type": "folder" if row.folder else "file",
                "size": row.size,
                "files": row.files,
                "share": row.size / (found.size or 1),
            }
            for row in found.rows[:top]
        ]
        return Bars(
            (Column("path", "path", ""), Column("size", "size", ""), Column("share", "percent", "")), rows, note
        )

    root = search.folder(context, folder)
    found = search.follow(context, bars, usage.measure, str(root))
    rest = found.rows[top:]
    others = f"{len(rest):,} more hold {units.size(sum(row.size for row in rest))}" if rest else ""
    total = f"{units.size(found.size)} in {context.show(root)}"
    return bars(found, joined(total, others, f"{units.size(shutil.disk_usage(root).free)} free", *gaps(context, found)))


@capability("show the folder structure", shell="tree -L {depth}[ {folder}]")
def tree(context: Context, folder: Folder | None = None, depth: Depth = TREE_DEPTH) -> Tree:
    """Draw a folder and what is below it."""
    root = search.folder(context, folder)
    found = select(context, Selector(where=(root,), type="any", depth=depth))
    children: dict[str, list[Tree]] = {str(root): []}
    for row in found.rows:
        parent, name = os.path.split(row.path)
        own = children.setdefault(row.path, []) if row.type == "folder" else None
        children.setdefault(parent, []).append(Tree(name, own))
    shown = f"{len(found.rows):,} of " * (len(found.rows) < found.total) + units.counted(found.total, "item")
    note = joined(shown, f"down to {units.counted(depth, 'level')}" if depth else "", *gaps(context, found, False))
    return Tree(context.show(root), children[str(root)], note)


@capability("go to {downloads}", shell="cd {to}")
def go(context: Context, to: Annotated[Path, Slot("place")]) -> Visit:
    """Change the shell's directory, by a path or by part of a name.

    Use it to go, jump, switch or navigate into a folder, or up one level. Like cd.
    """
    path = search.nearby(context, to)
    return Visit(search.folder(context, path.parent if path.is_file() else path))


@capability("go back to where i was", shell="cd -")
def go_back(context: Context) -> Visit | Launch:
    """Return to the previous directory."""
    if previous := context.env.get("OLDPWD"):
        return Visit(search.folder(context, Path(previous)))
    return Launch("cd -")  # not every shell exports it


@capability("which folders do i visit most")
def frequent_folders(context: Context) -> Table:
    """List the folders that are visited most."""
    rows = [{"path": str(v.path), "type": "folder", "visits": v.visits, "last": v.last} for v in _visits(context)[:20]]
    columns = (Column("path", "path", ""), Column("visits", "number"), Column("last", "time", ""))
    return Table(
        columns,
        rows,
        '"go to NAME" takes any part of a name' if rows else "None yet: dwim notes each folder that you go to",
    )


def _visits(context: Context) -> list[Visited]:
    return [visited for visited in Visits(Folders.of(context.env).state).ranked() if visited.path.is_dir()]


@capability("where am i", shell="pwd")
def where(context: Context) -> Text:
    """Show the current directory."""
    return Text(str(search.existing(context, Path(context.cwd))))
