"""What is inside a file, and what is known about it?"""

import grp
import pwd
import stat
from collections import deque
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from dwim import Column, Context, Failed, File, Selector, Table, Text, Words, capability
from dwim.intents.catalog.finding import list_folder
from dwim.intents.catalog.listing import gaps, joined, within
from dwim.services.capability.slots import Edge
from dwim.services.effects.stamp import take_stamp
from dwim.services.files import archives, contents
from dwim.services.files.search import MAX_ROWS, anchored, follow, nearby
from dwim.services.files.walk import Found
from dwim.services.system import units

MAX_SHOWN_BYTES = 2 << 20


@capability(
    """search for {TODO} in the python files | which files mention {kubernetes} | grep for {timeout} in src
    find "connection refused" in the logs | where is {parse_args} used | find files containing {password}
    look for {FIXME} | search the code for {deprecated} | which files contain the word {invoice}
    find every mention of {redis} | search notes.txt for {dentist} | does config.yaml mention {staging}
    find the text "hello world" in lib | where do we call {get_user} | look inside the files for {localhost}
    show lines containing {error} in app.log | find occurrences of {foo} in src | any references to {old_api}
    search inside the markdown files for {install} | who uses {requests} in this repo | which file says {hello}
    where does {API_KEY} appear | is {debug} mentioned anywhere in lib | find lines with {warning} in server.log
    grep the logs for {panic} | find the string {abc123} | usages of {render} in the code | scan src for {secret}
    find all {TODOs} | list the {FIXMEs} in this project
    is {localhost} hardcoded anywhere | every occurrence of {foo} | which files talk about {setup}""",
    words="hits rows defined occur instances matches matching shows through has talks imports",
    family="find",
)
def search(context: Context, text: Words, files: Selector = Selector()) -> Table:
    """Search for text inside files."""

    def table(found: Found[contents.Hit], note: str = "") -> Table:
        columns = (Column("path", "path", ""), Column("line", "number", ""), Column("text", "text", ""))
        return Table(columns, [hit._asdict() for hit in found.rows], note)

    files = within(files)
    if files.order:
        raise Failed("not_understood", "Search cannot rank files. Find the file first, then search in it.")
    files = replace(files, paths=tuple(nearby(context, path).resolve() for path in files.paths))
    found = follow(context, table, contents.matching_lines, anchored(context, files), text, MAX_ROWS)
    where = units.counted(len({hit.path for hit in found.rows}), "file")
    summary = f"{units.counted(found.total, 'line')} in {where}" if found.total else f'No file contains "{text}"'
    if found.total > len(found.rows):
        summary = f"the first {len(found.rows):,} of {found.total:,} lines"
    return table(found, joined(summary, *gaps(context, found, hidden=not found.total)))


@capability(
    """find duplicate files | any duplicates in downloads | do i have duplicate photos | show me the dupes
    which files are identical | look for copies of the same file | find duplicated pdfs | duplicates
    are there files with the same content | check pictures for duplicates | list repeated files in src
    what do i have twice | find identical images over 1mb | how much space do duplicates waste | dedupe check
    which videos are exact copies of each other | are any of these files the same | spot redundant copies
    is there another copy of cat.png | same content with different names | files with equal checksums""",
    words="each dups dup doubles clones stored saved once more than byte other another contents scan detect",
)
def duplicates(context: Context, files: Selector = Selector()) -> Table:
    """Find files with identical content."""

    def table(found: Found[contents.Twins], note: str = "") -> Table:
        rows = [
            {"group": group, "path": path, "size": twins.size}
            for group, twins in enumerate(found.rows, 1)
            for path in twins.paths
        ]
        return Table(
            (Column("group", "number", ""), Column("path", "path", ""), Column("size", "size", "")), rows, note
        )

    found = follow(context, table, contents.duplicates, anchored(context, within(files)))
    spare = f"{units.counted(found.total, 'spare copy', 'spare copies')}, {units.size(found.size)}"
    return table(found, joined(spare if found.total else "No duplicates", *gaps(context, found, hidden=False)))


@capability(
    """show me notes.txt | what's in config.yaml | print main.py | display the contents of todo.md | read notes.txt
    open the {readme} | let me see setup.cfg | what does notes.txt say | view data.csv | cat the file app.log
    show the first 20 lines of main.py | last 10 lines of server.log | dump settings.json | contents of .env
    take a look at src/app.py | can i see what's inside Makefile.am | output the text of letter.txt
    show the file called {LICENSE} | what is written in plan.md | pull up index.html | preview report.txt
    what's in photos.zip | list the contents of site.tar.gz | what does data.zip hold | look inside logs.zip""",
    words="screen terminal source code out",
)
def show(context: Context, file: File, lines: Edge | None = None) -> Text | Table:
    """Show what a file holds."""
    path = nearby(context, file)
    if path.is_dir():
        listing = list_folder.function(context, Selector(where=(path,)))
        assert isinstance(listing, Table)
        return listing
    if not stat.S_ISREG(path.stat().st_mode):
        raise Failed("special_file", f"{context.show(path)} is a device, a socket or a FIFO. Read it with cat.")
    if archives.suffix_of(path.name):
        rows = [{"name": name, "size": size} for name, size in islice(archives.listing(path), MAX_ROWS)]
        return Table((Column("name", label=""), Column("size", "size", "")), rows, units.counted(len(rows), "file"))
    size = path.stat().st_size
    with path.open("rb") as stream:
        stream.seek(max(0, size - MAX_SHOWN_BYTES) if lines and lines < 0 else 0)
        data = stream.read(MAX_SHOWN_BYTES)
    if b"\0" in data[:8192] or data.startswith(b"%PDF"):
        message = f"{context.show(path)} is not plain text ({units.size(size)}). Open it with a program for its kind."
        raise Failed("binary_file", message)
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").removesuffix("\n").split("\n")
    if lines:
        text = list(islice(text, lines) if lines > 0 else deque(text, -lines))
    cut = size > MAX_SHOWN_BYTES and len(text) != abs(lines or 0)
    note = f"only {units.size(MAX_SHOWN_BYTES)} of {units.size(size)}; less shows it all" if cut else ""
    return Text("\n".join(text), note=note if data else "The file is empty")


@capability(
    """details of report.pdf | how big is video.mp4 | who owns notes.txt | when was main.py last modified
    what are the permissions on deploy.sh | file info for data.csv | tell me about photo.jpg | size of backup.zip
    how old is todo.md | is run.sh executable | stats for app.log | metadata of scan.png | properties of lib
    when did config.yaml change | what's the size of the file dump.sql | who is the owner of src | mode of id_rsa.pub
    show the timestamp of build.log | can i write to hosts.txt | what type of file is blob.bin
    exact size of data.csv in bytes | give me the size, owner and dates of report.pdf""",
    words="""old last when perms large edited touched updated created date time group readable writable belong stat
    mtime""",
)
def details(context: Context, file: File) -> Text:
    """Show a file's size, dates, owner and permissions."""
    path = nearby(context, file)
    status, stamp = path.lstat(), take_stamp(path, context.pulse)
    facts: dict[str, Any] = {"path": str(path), "type": stamp.type, "size": stamp.size, "modified": status.st_mtime}
    facts |= {"owner": _name(pwd.getpwuid, status.st_uid), "group": _name(grp.getgrgid, status.st_gid)}
    facts["mode"] = f"{stat.S_IMODE(status.st_mode):o}"
    what = f"link to {path.readlink()}" if stamp.type == "link" else stamp.type
    inside = f" in {units.counted(stamp.files, 'file')}" if stamp.type == "folder" else f" ({stamp.size:,} bytes)"
    text = (
        f"{what}, {units.size(stamp.size)}{inside}\n"
        f"modified {datetime.fromtimestamp(status.st_mtime):%Y-%m-%d %H:%M}, "
        f"{units.age(status.st_mtime, context.now)}\n"
        f"{stat.filemode(status.st_mode)} ({facts['mode']}), owner {facts['owner']}, group {facts['group']}"
    )
    return Text(text, facts)


def _name(lookup: Any, number: int) -> str:
    try:
        return str(lookup(number)[0])
    except KeyError:
        return str(number)
