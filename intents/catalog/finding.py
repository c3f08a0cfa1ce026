"""Which files are there?"""

import glob
from dataclasses import replace

from dwim import Bars, Context, Selector, Table, Text, capability, select
from dwim.intents.catalog.listing import file_table, gaps, joined, tally, within
from dwim.intents.slots.selection import name_patterns
from dwim.services.files.walk import Entry, Found
from dwim.services.system import units

RANKED = 10
_SEARCHING = "search locate hunt dig grab get need anywhere somewhere everywhere kept stored saved live put went tree"


@capability(
    """find the PDF from last month | find my {tax} spreadsheet | find files named {todo} | find all the photos
    where is config.yaml | where's my {resume} | where did i save the {budget} pdf | where are my videos
    locate main.py | look for python files in src | search for files called {notes} | find {passport}
    show me all the pdfs | show me the images in downloads | list all markdown files | list the videos over 1gb
    any mp3s in here | are there any empty folders | do i have any zip files | is there a file called setup.py
    which files are older than a year | what files are bigger than 100mb | files owned by root | pdfs from march
    python files in lib | empty files | log files older than 30 days | files over 50mb in downloads
    get me the spreadsheets from last week | i'm looking for a file named {draft} | i need the {lease} document
    find files ending in .bak | find everything with {invoice} in the name | find the folders called {cache}
    find symlinks | show hidden files | find executable files | what pdfs do i have | can you find the screenshots
    dig up the presentation from friday | track down all the json files | hunt for *.tmp under /var
    find files i haven't opened in a year | find folders in assets | print the paths of all csv files
    search the current directory tree for *.c files | search my home folder for videos | display all .txt files
    give me a list of every script in this repo | find all files except images | which folders are empty
    show symbolic links in /etc | files not modified in 90 days | what did i download yesterday
    everything matching *.log | do i have a {makefile} anywhere | anything named {tmp} under src""",
    words=f"{_SEARCHING} lost misplaced",
)
def find(context: Context, files: Selector = Selector()) -> Table:
    """Find files by place, kind, name, size, age, content or owner."""
    files = within(files) if files.type != "folder" else files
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


@capability(
    """show the 10 biggest files | biggest files | what are the largest files here | largest files in downloads
    top 5 largest videos | which file is the biggest | find the big files | list files by size | huge files in my home
    what's the largest pdf | show me the heaviest files under /var | find large log files | the biggest photos
    which are my largest documents | show files sorted by size | any really big files around | smallest files
    find the 3 smallest images in assets | give me the largest file in src | rank the files by size
    which files take up the most space | which videos use the most disk | what file takes the most room
    sort the files by size | order everything by size | top 20 files by size
    which pdf weighs the most | files by size, descending | the chunkiest things in lib""",
    words=_SEARCHING,
    family="find",
)
def biggest(context: Context, files: Selector = Selector()) -> Table:
    """Show the largest files."""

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
    """show recently changed files | recent files | what did i work on today | newest files in downloads
    what files changed in the last hour | the latest screenshot | which files did i edit yesterday | most recent pdf
    show the 5 newest photos | what was modified this week | last modified files | what have i touched lately
    list files by date | what's new in downloads | my latest downloads | recently edited python files
    which file was changed last | what was i working on | anything new on my desktop | oldest files here
    find the latest log file | files i edited recently | what got added to documents today | newest stuff in src
    anything modified in the past hour | freshest log | files i was just working on | order src by last modified""",
    words=f"{_SEARCHING} last modified updated saved created landed arrived",
    family="find",
)
def recent(context: Context, files: Selector = Selector()) -> Table:
    """Show the files that changed most recently."""
    files = within(files)
    dated = files.after is not None or files.before is not None
    files = replace(files, order=files.order or "newest", limit=files.limit or (None if dated else RANKED))
    found = select(context, files, file_table)
    summary = tally(found, files) if found.total else "Nothing matches"
    return file_table(found, joined(summary, *gaps(context, found, hidden=not found.total)))


@capability(
    """what's in here | list the files | what is in downloads | show me what's in this folder | list src
    what files are here | show the contents of the lib folder | what's on my desktop | list everything in ~/work
    show my downloads | what do i have in documents | folder contents | what's inside the assets directory
    list this directory including hidden files | show me the files in src | list the subfolders | show folders here
    give me a directory listing | let me see what's in dist | what does the vendor folder hold | files in lib
    look inside the src folder | what have we got here | show everything here | list the contents of /etc
    list files | show files | show me the files | list the files here | list folders
    contents of lib | contents of my desktop | list this dir with sizes and dates""",
    words="alphabetical level contain contains peek ls",
    name="list",
    family="find",
)
def list_folder(context: Context, files: Selector = Selector()) -> Table:
    """List what is in a folder."""
    files = within(files)
    if files.depth is None and not replace(files, hidden=None).narrows:
        files = replace(files, depth=1, type=files.type if files.type in ("folder", "link") else "any")
    found = select(context, files, file_table)
    hidden = f"{found.hidden:,} hidden" if found.hidden and files.depth == 1 else ""
    summary = tally(found, files) if found.total else "Nothing there"
    return file_table(found, joined(summary, hidden, *gaps(context, found, hidden=False)))


@capability(
    """how many python files are there | count the files | how many files are in downloads | number of pdfs here
    count the photos in pictures | how many folders are in src | file count | how many logs are older than a week
    count all the files over 10mb | total number of files in this repo | how many images do i have
    tell me how many videos are on my desktop | count everything under /etc | how many files did i change today
    tally the markdown files | give me a count of the scripts | how many items are in this folder
    what's the number of empty files | total size of all the pdfs | how much space do the videos take
    how big are all the log files together | add up the size of the images | how many files contain {TODO}
    give me the number of mp4s | roughly how many songs are there""",
    words="headcount tree sum combined altogether use using edit",
)
def count(context: Context, files: Selector = Selector()) -> Text:
    """Count files, and add up their size."""
    files = within(files)
    found = select(context, files, keep=0)
    noun = "folder" if files.type == "folder" else "item" if files.takes_folders else "file"
    text = units.counted(found.total, noun) + (f", {units.size(found.size)}" if noun == "file" and found.total else "")
    return Text(text, {"count": found.total, "size": found.size}, joined(*gaps(context, found)))
