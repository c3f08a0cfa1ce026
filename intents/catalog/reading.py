"""What a file holds: all of it, or some of its lines."""

import shlex
from collections import deque
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from dwim import Column, Context, Count, Failed, File, Selector, Table, Text, capability, select
from dwim.intents.catalog.deleting import NOT_OURS
from dwim.intents.catalog.finding import list_folder
from dwim.intents.catalog.listing import gaps, joined, named_or_below, within
from dwim.services.capability.results import Launch
from dwim.services.capability.slots import Span, choice
from dwim.services.files import archives, contents, sheets, text
from dwim.services.files.search import MAX_ROWS, anchored, follow, nearby
from dwim.services.system import units

MAX_SHOWN_BYTES = 2 << 20
MOST_FILES_SHOWN = 50
USUAL_LINES = 10

Unit = Annotated[
    Literal["lines", "words", "characters"], choice(words="words", characters="characters|chars", lines="lines")
]


@capability("show me notes.txt", shell="cat {files}")
def show(context: Context, files: Selector) -> Text | Table:
    """Show what files hold, or what is in an archive.

    Use it to print, display, view or read the whole contents of a file. Like cat.
    """
    found = select(context, named_or_below(context, files))
    paths = [Path(row.path) for row in found.rows]
    if len(paths) == 1 and paths[0].is_dir():
        listing = list_folder.function(context, Selector(where=(paths[0],)))
        assert isinstance(listing, Table)
        return listing
    if len(paths) == 1 and archives.suffix_of(paths[0].name):
        rows = [{"name": name, "size": size} for name, size in islice(archives.listing(context, paths[0]), MAX_ROWS)]
        return Table((Column("name", label=""), Column("size", "size", "")), rows, units.counted(len(rows), "file"))
    paths = [path for path in paths if not path.is_dir()]
    if not paths or len(paths) > MOST_FILES_SHOWN:
        many = f"That is {found.total:,} files, and at most {MOST_FILES_SHOWN} are shown at once. Name fewer."
        raise Failed("too_large" if paths else "nothing_matched", many if paths else "No file matches.")
    shown = [_some(context, path, slice(None), MAX_SHOWN_BYTES // len(paths)) for path in paths]
    if len(shown) == 1:
        return shown[0]
    return Text(
        "\n\n".join(f"── {context.show(path)}\n{one.text}" for path, one in zip(paths, shown, strict=True)),
        note=joined(*(one.note for one in shown if one.text)),
    )


@capability(
    "show the first 20 lines of notes.txt",
    shell="head -n {count} {file}",
    never=r"^keep\b|\bfirst (?:error|warning|exception)\b",
)
def head(context: Context, file: File, count: Count = USUAL_LINES) -> Text:
    """Show the first lines of a file.

    Use it for the top, the start or the beginning of a file.
    """
    return _some(context, nearby(context, file), slice(count))


@capability(
    "show the last 20 lines of app.log",
    shell="tail -n {count} {file}",
    never=r"^keep\b|\blast (?:\d+ )?(?:error|warning|exception)s?\b(?!\.)",
)
def tail(context: Context, file: File, count: Count = USUAL_LINES) -> Text:
    """Show the last lines of a file.

    Use it for the end, the bottom or the latest few lines of a log or any file.
    """
    last = deque(text.lines(nearby(context, file), context.pulse, last_bytes=MAX_SHOWN_BYTES), count)
    return Text("\n".join(last), note="" if last else "The file is empty")


@capability("show lines 10 to 20 of notes.txt", shell="sed -n {span.0},{span.1}p {file}")
def lines(context: Context, file: File, span: Span) -> Text:
    """Show a range of a file's lines.

    Use it to print line 42, or lines 10 to 20.
    """
    return _some(context, nearby(context, file), slice(max(0, span[0] - 1), span[1]))


def _some(context: Context, path: Path, which: slice, room: int = MAX_SHOWN_BYTES) -> Text:
    kept: list[str] = []
    for line in islice(text.lines(path, context.pulse), which.start, which.stop):
        kept.append(line[:room])
        if (room := room - len(line) - 1) < 0:
            return Text("\n".join(kept), note=f"only the start of {context.show(path)}; less shows it all")
    return Text(
        "\n".join(kept), note="" if kept else "The file is not that long" if which.start else "The file is empty"
    )


@capability("watch app.log as it grows", name="follow", shell="tail -F {file}")
def follow_file(context: Context, file: File) -> Launch:
    """Show a file's new lines as they come."""
    return Launch(f"tail -F {shlex.quote(str(nearby(context, file)))}", "Ctrl+C stops it")


@capability(
    "how many lines are in the python files",
    shell="wc -[l{unit=lines}][w{unit=words}][m{unit=characters}] {files}",
    never=r"(?:n't|not) (?:contain|have|mention)\b"
    r"|\b(?:did|have) (?:i|we) (?:change|add|write|delete|remove|edit)\w*"
    r"|\b(?:non-?)?(?:blank|empty) lines\b",
)
def count_lines(context: Context, files: Selector = Selector(), unit: Unit = "lines") -> Table:
    """Count the lines, words or characters in files.

    Use it for how many lines or words a file has, or lines of code. Like wc.
    """
    if files.kinds == ("code",) and not files.paths:
        files = replace(files, exclude=(*files.exclude, Selector(names=NOT_OURS)))
    found = follow(
        context, None, contents.count_text, anchored(context, named_or_below(context, within(files), 0)), unit, MAX_ROWS
    )
    rows = [{unit: row.count_, "path": row.path} for row in found.rows]
    total = f"{units.counted(found.size, unit[:-1])} in {units.counted(found.total, 'file')}"
    if unit == "lines" and len(rows) == 1 and found.rows[0].path.lower().endswith(sheets.SUFFIXES):
        total += ", with any header"
    return Table(
        (Column(unit, "number", ""), Column("path", "path", "")), rows, joined(total, *gaps(context, found, False))
    )
