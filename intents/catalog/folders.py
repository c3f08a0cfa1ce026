"""Folders: their weight, their shape, and going to one."""

import os
import shutil
from pathlib import Path

from dwim import Bars, Column, Context, Count, Folder, Selector, Text, Tree, capability, select
from dwim.intents.catalog.listing import gaps, joined
from dwim.services.capability.results import Visit
from dwim.services.capability.slots import Depth
from dwim.services.files import search, usage
from dwim.services.files.walk import Found
from dwim.services.system import units

USAGE_ROWS = 12
TREE_DEPTH = 3


@capability(
    """what's eating my disk | show me what's eating disk space | what is taking up space | disk usage
    where did all my space go | how big is this folder | size of the src folder | how much space does downloads use
    which folders are the biggest | biggest folders in my home | why is my disk full | what's hogging the storage
    what takes up the most room in /var | disk usage of documents | break down the space used in lib
    how large is the vendor directory | folder sizes | what's using all the disk | how heavy is assets
    which directory uses the most space | what's filling up my drive | space usage by folder | total size of dist
    top 5 largest directories | where is the bloat | how much does this repo weigh | what is consuming my storage
    how much room does lib take up | which directory is the hog | where did my gigs go | footprint of ~/work""",
    words="""weight makes bloated heaviest fattest huge subfolders subdirectories each per breakdown occupy hog hogs
    gone everything du chew gigs gb mb megs""",
)
def disk_usage(context: Context, folder: Folder | None = None, top: Count = USAGE_ROWS) -> Bars:
    """Show what takes up the space in a folder."""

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


@capability(
    """show the folder structure | tree of src | directory tree | how is this project laid out | project structure
    draw a tree of this folder | show me the layout of lib | tree view 2 levels deep | folder hierarchy
    what does the directory structure look like | print the file tree of assets | show src as a tree
    give me an outline of the repo | visualize the folders | how is vendor structured | map out this directory
    a file tree 3 levels deep | diagram of the lib folder | sketch out the dirs and subdirs | project skeleton""",
    words="""shape down ascii indented nested nesting organized organised directories subdirectories subfolders
    everything files""",
)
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


@capability(
    """go to downloads | take me to the src folder | switch to ~/work | change directory to lib | go home
    cd into documents | jump to my desktop | navigate to /etc | go up one level | enter the assets folder
    head over to pictures | let's go into dist | move into the vendor directory | bring me to my home folder
    open the src folder | go back to the parent folder | hop into lib | go to the repo root | get me to /var/log
    let's work in ~/work | i want to be in /tmp | up one level | let's work in the dist directory""",
    words="back step pop dir",
)
def go(context: Context, to: Folder) -> Visit:
    """Change the shell's directory."""
    return Visit(search.folder(context, search.nearby(context, to)))


@capability(
    """where am i | what folder am i in | current directory | which directory is this | print the working directory
    what's the current path | show my location in the file system | what is the full path of this folder
    tell me where i am | which folder are we in right now | what dir is this | path to here
    i lost track of which folder i'm in | remind me where i'm working | where in the file system am i""",
    words="land absolute pwd cwd lost shell present",
)
def where(context: Context) -> Text:
    """Show the current directory."""
    return Text(str(search.existing(context, Path(context.cwd))))
