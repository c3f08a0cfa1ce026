"""Looking for text inside files."""

import re
from dataclasses import replace
from typing import Annotated, Literal

from dwim import Column, Context, Failed, Selector, Table, Text, Words, capability
from dwim.intents.catalog.listing import gaps, joined, within
from dwim.services.capability.slots import choice, flag
from dwim.services.files import contents
from dwim.services.files.search import MAX_ROWS, anchored, follow, nearby, select
from dwim.services.files.walk import Found
from dwim.services.system import units

_SORTS_OF_LINE = (
    "error|warning|message|request|response|statement|call|code|line|entries|queries|attempt|login|event|exception"
)
_LINES = r"(?:lines?|rows?) (?:that |which |who )?"
At = Annotated[
    Literal["anywhere", "start", "end"],
    choice(
        start=rf"{_LINES}(?:start|begin)(?:s|n?ing)? with|(?:start|begin)(?:s|n?ing)? with(?= \x00)",
        end=rf"{_LINES}(?:end|finish|terminate?)(?:e?s|ing)? (?:with|in|by)|end(?:s|ing)? (?:with|in)(?= \x00)",
    ),
]
Invert = Annotated[
    bool,
    flag(
        r"(?:(?:do(?:es)?(?:n'?t| not)|not) (?:contain|mention|have|match|includ|say)\w*|without|lack(?:s"
        r"|ing)?)(?=(?: \S+){0,4} \x00)",
        unless=r"^(?:(?:show|list|print|find|get)(?: me)? )?(?:all |the )*(?:lines|rows) with (?!no\b|the exception)",
    ),
]


@capability(
    "search for {TODO} in the python files",
    words="match matches matching string contain contains containing",
    family="find",
    shell="grep -nHF[i{text=lowercase}][v{invert=yes}] -e {text} {files}",
    never=r"(?:(?<=find )|(?<=for )|(?<=all )|(?<=the ))(?:e-?mail addresses|urls|ip addresses|phone numbers)\b(?!\.\w)"
    r"|^find all \w+'s\b|^search for (?:the )?(?:directory|folder) \w+"
    r"|\bwhere (?:the )?\w+ (?:is|=|==|equals|>|<) (?!in\b|used|called|mentioned|set|\w+ed\b)\S+$",
)
def search(
    context: Context, text: Words, files: Selector = Selector(), invert: Invert = False, at: At = "anywhere"
) -> Table:
    """Search for text inside files.

    Use it to look for a word or a string in the code or the logs, and see which files mention it. Like grep.
    """

    def table(found: Found[contents.Hit], note: str = "") -> Table:
        columns = (Column("path", "path", ""), Column("line", "number", ""), Column("text", "text", ""))
        return Table(columns, [hit._asdict() for hit in found.rows], note)

    wanted = contents.Wanted(text, at, invert)
    found = follow(context, table, contents.matching_lines, _searched(context, files), wanted, MAX_ROWS)
    if not (found.total or invert) and (either := re.fullmatch(r"(\w+) (?:and|or) (\w+)", text)):
        tables = [search.function(context, word, files, invert, at) for word in either.groups()]
        rows = {(row["path"], row["line"]): row for each in tables if isinstance(each, Table) for row in each.rows}
        note = f'With "{either[1]}" or "{either[2]}": {"at least " * (len(rows) >= MAX_ROWS)}'
        if rows:
            return replace(
                table(found, note + units.counted(len(rows), "line")), rows=[rows[key] for key in sorted(rows)]
            )
    if not (found.total or invert) and (one := _looser(text)):
        nearly = search.function(context, one, files, invert, at)
        if isinstance(nearly, Table) and nearly.rows:
            rest = (
                nearly.note.partition(". ")[2] if nearly.note.startswith("No line") else f'With "{one}": {nearly.note}'
            )
            return replace(nearly, note=f'No line has "{text}". {rest}')
    where = units.counted(len({hit.path for hit in found.rows}), "file")
    summary = (
        f"{units.counted(found.total, 'line')} in {where}"
        if found.total
        else f'No line {"lacks" if invert else "has"} "{text}"'
    )
    if found.total > len(found.rows):
        summary = f"the first {len(found.rows):,} of {found.total:,} lines"
    return table(found, joined(summary, *gaps(context, found, hidden=not found.total)))


@capability(
    "how many times does {error} appear in app.log",
    words="match matches matching",
    shell="grep -cF[i{text=lowercase}] -e {text} {files}",
)
def count_matches(context: Context, text: Words, files: Selector = Selector(), at: At = "anywhere") -> Text:
    """Count how often some text occurs in files.

    Use it for how many times a word or an error appears, or how many lines contain it.
    """
    found = follow(context, None, contents.occurrences, _searched(context, files), contents.Wanted(text, at))
    if not found.size and (one := _looser(text)):
        nearly = count_matches.function(context, one, files, at)
        if isinstance(nearly, Text) and nearly.data["times"]:
            rest = nearly.text.partition(". ")[2] if "text" in nearly.data else f'"{one}": {nearly.text}'
            return replace(nearly, text=f'No line has "{text}". {rest}', data={"text": one} | nearly.data)
    counts = {"times": found.size, "lines": sum(row.count_ for row in found.rows), "files": found.total}
    said = (
        f"{units.counted(found.size, 'time')}, on {units.counted(counts['lines'], 'line')} in "
        f"{units.counted(found.total, 'file')}"
    )
    return Text(
        said if found.size else f'No line has "{text}"', counts, joined(*gaps(context, found, hidden=not found.total))
    )


def _looser(text: str) -> str:
    """A log says ERROR where people say errors or error messages, and "none" would be a false all-clear."""
    if text == "warning":
        return "warn"
    if re.fullmatch(r"(?:\w+ )?[a-z]{4,}(?<![sui])(?<!ie)s", text):
        return text[:-1]
    described = re.fullmatch(rf"(\w+) (?:{_SORTS_OF_LINE})", text)
    return described[1] if described else ""


def _searched(context: Context, files: Selector) -> Selector:
    files = within(files)
    if files.limit:  # "in the newest log"
        ranked = select(context, files).rows
        if not ranked:
            raise Failed("nothing_matched", "No file matches, so there is nothing to search.")
        files = Selector(paths=tuple(context.cwd / row.path for row in ranked))
    return anchored(context, replace(files, paths=tuple(nearby(context, path).resolve() for path in files.paths)))
