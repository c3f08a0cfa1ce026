"""Source code: opening a file, and finding TODOs and definitions."""

import contextlib
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from dwim import Column, Context, Failed, File, Selector, Table, capability
from dwim.intents.catalog.listing import gaps, joined, within
from dwim.services.capability.results import Launch
from dwim.services.capability.slots import Line, asking
from dwim.services.files import source
from dwim.services.files.search import MAX_ROWS, anchored, follow, nearby
from dwim.services.files.walk import Found
from dwim.services.system import editors, git, units

_COLUMNS = (Column("path", "path", ""), Column("line", "number", ""), Column("text", label=""))


@capability("open main.py at line 40", name="open")
def open_(context: Context, file: File, line: Line | None = None) -> Launch:
    """Open a file in your editor, or in its own viewer if it is not text."""
    path = nearby(context, context.cwd / file)
    return (
        editors.editing(context, path, line) if editors.is_editable(context, path) else editors.viewing(context, path)
    )


@capability("show the todo comments", shell="grep -rnwE 'TODO|FIXME|XXX|HACK' .")
def todos(context: Context, files: Selector = Selector()) -> Table:
    """List the TODO and FIXME comments."""
    found = follow(context, _table, source.todos, _own(context, files), MAX_ROWS)
    return _table(found, joined(_count(found, "comment") or "No TODO or FIXME comments", *gaps(context, found, False)))


@capability("where is {parse_args} defined")
def definition(context: Context, name: Annotated[str, asking("Of what name?", "word")]) -> Table:
    """Find where a function, a class or a constant is defined.

    Use it to jump to where a symbol or a method is declared or implemented in the code.
    """
    bare = re.split(r"\.|::|#", name.removesuffix("()"))[-1]
    if not re.fullmatch(r"[\w$][\w$-]*[?!]?", bare):
        raise Failed("bad_argument", f"{name} is not a name in code. Search for it as text instead.")
    top = context.cwd
    with contextlib.suppress(Failed):
        top = git.root(context)
    found = follow(context, _table, source.definitions, _own(context, Selector(where=(top,))), bare, MAX_ROWS)
    note = _count(found, "definition") or f"No definition of {bare} in {context.show(top)}"
    return _table(found, joined(note, *gaps(context, found, False)))


def _table(found: Found[source.Place], note: str = "") -> Table:
    return Table(_COLUMNS, [place._asdict() for place in found.rows], note)


def _count(found: Found[source.Place], noun: str) -> str:
    shown = f"{len(found.rows):,} of " * (len(found.rows) < found.total)
    return shown + units.counted(found.total, noun) if found.total else ""


def _own(context: Context, files: Selector) -> Selector:
    """Without what git ignores and what is vendored, unless it is named outright."""
    files = anchored(
        context, within(replace(files, paths=tuple(nearby(context, context.cwd / p) for p in files.paths)))
    )
    ignored: set[Path] = set()
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    for place in files.where:
        with contextlib.suppress(Failed):  # no repository, or no git; a wish to stop is heard again by the scan
            ignored.update(place / name for name in git.read(replace(context, cwd=place), *listing).split("\0")[:-1])
    exceptions = [Selector(names=source.VENDORED, type="folder")]
    if ignored := ignored.difference(files.paths, files.where):
        exceptions.append(Selector(paths=tuple(ignored)))
    return replace(files, exclude=(*files.exclude, *exceptions))
