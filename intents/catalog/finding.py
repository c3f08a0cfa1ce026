"""Which files are there?"""

import glob
from dataclasses import replace

from dwim import Bars, Column, Context, Selector, Table, Text, capability, select
from dwim.intents.catalog.listing import file_table, gaps, joined, tally, within
from dwim.intents.slots.paths import name_patterns
from dwim.services.files.search import anchored, follow
from dwim.services.files.usage import by_extension
from dwim.services.files.walk import Entry, Found
from dwim.services.system import units

RANKED = 10


@capability(
    "find the PDF from last month",
    words="filenames",
    family="find",
    selects=True,
    shell="{files}",
    never=r"^(?:is|check (?:if|whether)) (?:the )?(?:directory |folder )?\S+ (?:is )?empty$"
    r"|\b(?:did|have) (?:i|we) (?:delete|remove|trash|move|rename)d?\b",
)
def find(context: Context, files: Selector = Selector()) -> Table:
    """Find files by place, kind, name, size, age, content or owner.

    Use it to locate or list PDFs, photos, videos, logs or any files: named so, bigger, older or modified lately.
    """
    files = within(files) if files.type != "folder" else files
    if files.listed:
        found = select(context, files, file_table)
        return file_table(found, tally(found, files) if found.total else "None of those")
    if bare := [path for path in files.paths if path.parent == context.cwd or path.parent in files.where]:
        names = tuple(pattern for path in bare for pattern in name_patterns(path.name))
        files = replace(files, paths=tuple(p for p in files.paths if p not in bare), names=files.names + names)
    elif len(files.paths) == 1 and not files.paths[0].exists():
        files = replace(files, paths=(), where=(files.paths[0].parent,), names=(glob.escape(files.paths[0].name),))
    found, widened = select(context, files, file_table), ""
    if not found.total and any("*" not in name for name in files.names):
        files = replace(files, names=tuple(f"*{name.strip('*')}*" for name in files.names))
        found, widened = select(context, files, file_table), "no exact name, so these contain it"
    below_home = context.home in context.cwd.parents
    if not found.total and not files.where and not files.depth and (files.kinds or files.names) and below_home:
        found = select(context, replace(files, where=(context.home,)), file_table)
        widened = "none here, so these are from all of your home"
    summary = joined(tally(found, files), widened) if found.total else "Nothing matches"
    return file_table(found, joined(summary, *gaps(context, found, hidden=not found.total)))


@capability("show the 10 biggest files", family="find", shell="{files}")
def biggest(context: Context, files: Selector = Selector(order="largest", limit=RANKED, hidden="include")) -> Table:
    """Show the largest files.

    Use it for the top few heaviest or biggest files by size.
    """

    def bars(found: Found[Entry], note: str = "") -> Table:
        table, top = file_table(found), max((row.size for row in found.rows), default=0) or 1
        return Bars(table.columns, [{**row, "share": (row["size"] or 0) / top} for row in table.rows], note)

    files = within(files)
    files = replace(
        files, order=files.order or "largest", limit=files.limit or RANKED, hidden=files.hidden or "include"
    )
    found = select(context, files, bars)
    return bars(found, joined(tally(found, files) if found.total else "Nothing matches", *gaps(context, found)))


@capability(
    "show recently changed files",
    family="find",
    shell="{files}",
    never=r"\b(?:did|have) (?:i|we) (?:delete|remove|trash|move|rename)d?\b",
)
def recent(context: Context, files: Selector = Selector(order="newest")) -> Table:
    """Show the files that changed most recently.

    Use it for the newest files, or those that were last edited.
    """
    files = within(files)
    dated = files.after is not None or files.before is not None
    files = replace(files, order=files.order or "newest", limit=files.limit or (None if dated else RANKED))
    found = select(context, files, file_table)
    summary = tally(found, files) if found.total else "Nothing matches"
    return file_table(found, joined(summary, *gaps(context, found, hidden=not found.total)))


@capability("what's in here", name="list", family="find", shell="ls -l {files}")
def list_folder(context: Context, files: Selector = Selector(depth=1)) -> Table:
    """List what is in a folder.

    Use it to see the contents of this directory or another, with or without hidden files. Like ls.
    """
    files = within(files)
    if files.depth in (None, 1) and not replace(files, hidden=None).narrows:
        files = replace(files, depth=1, type=files.type if files.type not in (None, "file") else "any")
    found = select(context, files, file_table)
    hidden = f"{found.hidden:,} hidden" if found.hidden and files.depth == 1 else ""
    summary = tally(found, files) if found.total else "Nothing there"
    return file_table(found, joined(summary, hidden, *gaps(context, found, hidden=False)))


@capability(
    "how many python files are there",
    shell="{files} | wc -l",
    never=r"\bin(?:side)? \S+\.(?:zip|tar|tgz|tar\.\w+|7z)$"
    r"|\bcommits\b",
)
def count(context: Context, files: Selector = Selector()) -> Text:
    """Count files, and add up their size.

    Use it for how many files, photos or folders there are, or their total size.
    """
    files = within(files)
    found = select(context, files, keep=0)
    has_folders = files.takes_folders and (not files.listed or any(path.is_dir() for path in files.paths))
    noun = "folder" if files.type == "folder" else "item" if has_folders else "file"
    text = units.counted(found.total, noun) + (f", {units.size(found.size)}" if noun == "file" and found.total else "")
    return Text(text, {"count": found.total, "size": found.size}, joined(*gaps(context, found)))


@capability("what kinds of files are in here", words="group")
def file_types(context: Context, files: Selector = Selector()) -> Bars:
    """Count files and their size by extension.

    Use it for a breakdown of which kinds of files a folder has.
    """
    found = follow(context, None, by_extension, anchored(context, within(files)))
    rows = [{**row._asdict(), "share": row.size / (found.size or 1)} for row in found.rows]
    columns = (Column("extension", label=""), Column("size", "size"), Column("files", "number"))
    return Bars(
        columns, rows, joined(f"{units.counted(found.total, 'file')}, {units.size(found.size)}", *gaps(context, found))
    )
