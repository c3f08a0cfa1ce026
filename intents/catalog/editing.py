"""Changing what files hold."""

import codecs
import os
import re
from dataclasses import replace as changed
from pathlib import Path
from typing import Annotated, Literal

from dwim import Context, Failed, File, Plan, Selector, Words, capability, select
from dwim.intents.catalog.choosing import choose
from dwim.intents.catalog.listing import within
from dwim.intents.catalog.rewriting import rewrite
from dwim.intents.catalog.searching import At
from dwim.intents.catalog.settings_files import key_for, with_value
from dwim.intents.lexicon import natural
from dwim.intents.slots.spoken import STARTUP_FILES
from dwim.services.capability.slots import Answer, Slot, Span, asking, choice, flag
from dwim.services.failure import Lacking
from dwim.services.files import sheets
from dwim.services.files import text as texts
from dwim.services.files.kinds import is_kind
from dwim.services.files.search import nearby
from dwim.services.system import units

IntoFile = Annotated[Path, Slot("destination", question="To which file?")]
Which = Annotated[
    Literal["matching", "blank", "repeated"],
    choice(
        blank="(?:blank|empty)(?: lines?| rows?)?",
        repeated="(?:duplicated?|repeated) (?:lines?|rows?)|^please repeated",
    ),
]
_KEEPING = r"(?:only |just )?(?:keep|retain|preserve|leave(?= only| just))(?: only| just)?"
_LACKING = (
    r"(?:(?:that |which )?do(?:es)?(?:n'?t| not)|not)(?: (?:contain|mention|have|match|includ|say)\w*)?|without|lacking"
)
KeepThem = Annotated[
    bool,
    flag(
        rf"(?:^|(?<=^please )|(?<=\.\w\w\w )|(?<=\.\w\w\w , )){_KEEPING}"
        rf"(?!.* (?:{_LACKING}|except|but|first|last|rest) )(?=.* \x00)"
        rf"|(?:(?<=lines )|(?<=line )|(?<=rows )|(?<=row ))(?:{_LACKING})(?=(?: \S+){{0,3}} \x00)"
    ),
]
_NOT_JOINED = {
    "pdf": "pdfunite", "video": "ffmpeg", "jpeg": "ImageMagick", "png": "ImageMagick", "json": "jq -s",
    "zip": "zipmerge", **dict.fromkeys(("word", "excel", "presentation"), "their own program"),
}  # fmt: skip
_BLANKS = {"tab": "\t", "space": " ", "nothing": "", "comma": ",", "semicolon": ";", "underscore": "_", "pipe": "|"}


@capability(
    "replace {localhost} with <127.0.0.1> in config.yaml",
    words="in",
    changes=True,
    never=r"^(?:swap|exchange|switch)(?= \S+ and \S+)",
)
def replace(
    context: Context,
    old: Words,
    new: Annotated[str, asking("With what?", "name")],
    files: Selector = Selector(),
    whole_words: Annotated[bool, flag(r"the word(?= \x00)|whole[- ]words?(?: only)?")] = False,
) -> Plan:
    """Replace text inside files, exactly as it is spelt.

    Use it to change, swap or substitute every occurrence of one word with another. Like sed.
    """
    if {old.removesuffix("s"), new.removesuffix("s")} <= {*_BLANKS}:
        old, new = (_BLANKS[name.removesuffix("s")] for name in (old, new))
        new *= 4 if (old, new) == ("\t", " ") else 1
    new, files = "" if new == "nothing" else new, within(files)
    documents = _documents(context, files if files.paths else changed(files, content=files.content or old))
    old = next((key_for(path, each.text, old) for path, each in documents.items() if len(documents) == 1), old)
    pattern = re.compile(rf"(?<!\w){re.escape(old)}(?!\w)" if whole_words else re.escape(old))
    counts = {path: len(pattern.findall(document.text)) for path, document in documents.items()}
    if not (times := sum(counts.values())):
        raise Failed(
            "nothing_matched", f'"{old}" is not there, with those capitals. Search for it to see how it is spelt.'
        )
    for path, document in documents.items() if len(documents) == 1 and new else ():
        if (text := with_value(path, document.text, old, new)) is not None:
            return rewrite(context, f"Set {old} to {new} in {context.show(path)}", {path: document.encoded(text)})
    as_a_key = sum(len(re.findall(rf"{pattern.pattern}[\"']? ?[:=]", document.text)) for document in documents.values())
    if as_a_key == times and re.fullmatch(r"true|false|null|yes|no|on|off|[\d.]+", new.lower()):
        raise Failed(
            "not_understood", f'"{old}" is a setting there. To change its value, quote the old text and the new.'
        )
    contents = {
        path: document.encoded(pattern.sub(lambda _: new, document.text))
        for path, document in documents.items()
        if counts[path]
    }
    where = context.show(next(iter(contents))) if len(contents) == 1 else units.counted(len(contents), "file")
    title = f"Replace {units.counted(times, 'match', 'matches')} in {where}"
    return rewrite(context, title, contents, [] if files.paths or files.hidden else _hidden_with(context, files, old))


def _hidden_with(context: Context, files: Selector, text: str) -> list[str]:
    """ "Everywhere" passes over .env, which is worth knowing."""
    rows = select(context, changed(files, content=text, hidden="only", depth=1)).rows
    names = ", ".join(context.show(row.path) for row in rows[:5])
    return [f'It is also in {names}, which is left alone (add "including hidden").'] * bool(rows)


def _documents(context: Context, files: Selector) -> dict[Path, texts.Document]:
    """Files that were not named outright are passed over if they are not text."""
    documents = {}
    for path in choose(context, changed(files, type=None if files.paths else "file"), nearest=False).paths:
        context.pulse()
        try:
            if path in files.paths or not path.is_symlink():
                documents[path] = texts.read(path)
        except Failed as error:
            if error.failure.code == "too_large" or len(files.paths) == 1:
                raise
    return documents


@capability(
    "remove the lines containing {DEBUG} from app.log",
    changes=True,
    never=r"^(?:find|show|list|count|any)\b(?!.*\b(?:delete|remove|drop|strip|get rid)\b)"
    r"|^(?:un)?comment (?:out|line)\b|^(?:add|insert|change|replace)\b"
    r"|\b(?:lines?|rows?) (?:before|after|above|below|preceding|following)\b"
    r"(?! (?:the \w+ |line |row )?(?:\d|line|row))"
    r"|\b(?:first|second|third|last)(?= (?:line|row) (?:containing|with|that)| (?!\d)\S+ (?:line|row)\b)"
    r"|\bnon-?(?:blank|empty)\b"
    r"|\b(?:first|last|extra|excess|double|trailing|leading|consecutive) (?=(?:blank|empty) )"
    r"|\b(?:blank|empty|missing) (?:cells?|fields?|values?|columns?)\b",
)
def delete_lines(
    context: Context,
    file: File,
    which: Which = "matching",
    text: Words = "",
    span: Span | None = None,
    at: At = "anywhere",
    all_but: KeepThem = False,
) -> Plan:
    """Remove lines from a file: by their text or their number, or the blank or repeated ones.

    Use it to drop or strip the lines that contain a word.
    """
    if which == "matching" and not (text or span):
        raise Lacking("text", "Those containing what text?")
    path = nearby(context, file, exact=True)
    document, seen, kept = texts.read(path), set(), []
    pattern = re.compile(
        "^" * (at == "start") + r"\s*" * (at == "start") + re.escape(text) + r"\s*$" * (at == "end"),
        re.IGNORECASE * text.islower(),
    )
    first, last = (edge + (len(document.ended_lines) + 1) * (edge < 0) for edge in span or (1, -1))
    has_a_header = all_but and path.suffix.lower() in sheets.SUFFIXES and sheets.read(path).has_header
    first += has_a_header and not span
    for number, line in enumerate(document.ended_lines, 1):
        bare = line.rstrip("\r\n")
        goes = {"blank": not bare.strip(), "repeated": bool(bare.strip()) and bare in seen}.get(which, True)
        kept += [] if goes and bool(pattern.search(bare)) != all_but and first <= number <= last else [line]
        seen.add(bare)
    if not (gone := len(document.ended_lines) - len(kept)):
        raise Failed("nothing_matched", f"{context.show(path)} has no such line.")
    if all_but and not any(map(pattern.search, kept)):
        raise Failed("nothing_matched", f'No line has "{text}", so nothing of {context.show(path)} would be left.')
    if path.suffix == ".json" and not "".join(kept).strip():
        raise Failed("bad_argument", f"{context.show(path)} is all on that line, so nothing would be left. Open it.")
    return rewrite(
        context,
        f"Remove {units.counted(gone, 'line')} from {context.show(path)}",
        {path: document.encoded("".join(kept))},
        ["Rows are counted as lines here, so the header is the first."]
        * (bool(span) and path.suffix in sheets.SUFFIXES),
    )


@capability(
    "add {buy milk} to <todo.txt>",
    changes=True,
    shell="echo {text} >> {to}",
    never=r"\bto the (?:file ?)?names? of\b|(?<=^add )\.(?:bak|old|orig|txt)(?= to \S*\w\.\w+$)"
    r"|(?<=^add )(?:an? (?:new ?|blank |empty )line|the date|today's date|line numbers)"
    r"(?= (?:to|at) (?:the \w+ of )?[^\s:]+$)"
    r"|\b(?:before|after|above|below) \S+(?= in \S+$)"
    r"|\b(?:as|on|at) (?:the (?:second|third|fourth|fifth|\d+(?:nd|rd|th)) line|line (?!1\b)\d+) (?:of|in) \S+$",
)
def append(
    context: Context,
    text: Words,
    to: IntoFile,
    at_the_top: Annotated[bool, flag("top|start|begin(?:ning)?|front|prepend|first line")] = False,
) -> Plan:
    """Add a line, or a like file's lines, to the end or the top of a file.

    Use it to put, stick or prepend some text at the bottom or the start of notes or a list.
    """
    path, source = _one_file(context, to), context.cwd / text
    document = texts.read(path) if path.exists() else texts.Document("", "utf-8")
    if path.suffix == ".json" and document.text.strip():
        raise Failed("bad_argument", f"A line added to {context.show(path)} would break its JSON. Open it instead.")
    is_a_file = source.suffix == path.suffix != "" and os.path.isfile(source)
    lines = re.split(r",? and |, ", text) if path.name.endswith("ignore") and text[:1] != "#" else [text]
    added = "".join(line + document.newline for line in (texts.read(source).lines if is_a_file else lines))
    unended = bool(document.text) and not document.text.endswith("\n")
    content = added + document.text if at_the_top else document.text + document.newline * unended + added
    what = text if is_a_file else "a line" if len(lines) == 1 else units.counted(len(lines), "line")
    notes = [f"There is no {context.show(path)} yet, so this makes it."] * (not path.exists())
    return rewrite(context, f"Add {what} to {context.show(path)}", {path: document.encoded(content)}, notes)


@capability("write {hello world} to a file called <hello.txt>", changes=True, shell="echo {text} > {to}")
def write(context: Context, text: Words, to: IntoFile) -> Plan:
    """Make a file that holds some text.

    Use it to create a file containing or saying something, or to overwrite one with it.
    """
    return _written(context, to, f"{text}\n".encode(errors="surrogateescape"))


@capability("save that to <results.txt>", changes=True)
def save(context: Context, answer: Answer, to: IntoFile) -> Plan:
    """Save the previous answer to a file."""
    if to.suffix.lower() == ".csv" and "\t" in answer.partition("\n")[0]:
        answer = sheets.as_csv(line.split("\t") for line in answer.split("\n"))
    return _written(context, to, f"{answer}\n".encode(errors="surrogateescape"))


@capability("join notes.txt and todo.txt into <all.txt>", changes=True, shell="cat {files} > {to}")
def concatenate(context: Context, files: Selector, to: IntoFile) -> Plan:
    """Join files into one.

    Use it to merge or combine several files' contents.
    """
    paths = choose(context, changed(within(files), type="file"), nearest=True, sparing=to).paths
    order = {path.name: place for place, path in enumerate(files.paths)}
    paths.sort(key=lambda path: (order.get(path.name, len(order)), () if files.order else natural(str(path))))
    if sum(path.stat().st_size for path in paths) > texts.MAX_BYTES or not all(map(Path.is_file, paths)):
        raise Failed(
            "too_large", f"Only plain files of up to {units.size(texts.MAX_BYTES)} in all can be joined here. Use cat."
        )
    for kind, way in _NOT_JOINED.items() if paths[1:] else ():
        if whole := next((path for path in paths if is_kind(path.name, kind)), None):
            raise Failed("bad_argument", f"Joined end to end, {whole.suffix} files would no longer open. Use {way}.")
    is_added_to = (context.cwd / to).is_file() and context.cwd / to not in paths  # "merge a into b" keeps what b holds
    parts = [path.read_bytes() for path in [context.cwd / to] * is_added_to + paths]
    if all(path.suffix.lower() in sheets.SUFFIXES for path in paths):
        parts = _under_one_header(parts)
    is_text = not any(b"\0" in part[:8192] for part in parts)
    return _written(context, to, b"".join(part + b"\n" * (is_text and part[-1:] not in (b"", b"\n")) for part in parts))


def _under_one_header(tables: list[bytes]) -> list[bytes]:
    """If all start with the same line, that is their header."""
    split = [table.removeprefix(codecs.BOM_UTF8).partition(b"\n") for table in tables]
    are_alike = len({first.strip().lower() for first, _, _ in split}) == 1
    return [tables[0], *(rest for _, _, rest in split[1:])] if are_alike else tables


def _written(context: Context, to: Path, content: bytes) -> Plan:
    path = context.cwd / to
    if path.is_dir():
        raise Failed("bad_path", f"{context.show(path)} is a folder. Name a file.")
    is_lost = path.is_file() and not content.startswith(path.read_bytes()[: texts.MAX_BYTES])
    notes = [f"This replaces all that {context.show(path)} holds."] * is_lost
    return rewrite(context, f"Write {context.show(path)}", {path: content}, notes)


def _one_file(context: Context, path: Path) -> Path:
    """ "My todo" is todo.txt, and "app.py" is src/app.py, if there is just one such file."""
    path = context.cwd / path
    if path.exists() or not path.parent.is_dir():
        return path
    alike = [p for p in path.parent.iterdir() if not path.suffix and p.stem.lower().lstrip(".") == path.name.lower()]
    if len(alike) == 1:
        return alike[0]
    if path.parent == context.cwd and path.name in STARTUP_FILES:
        return context.home / path.name
    is_each_folders_own = path.name[0] == "." or path.name in ("README.md", "__init__.py")
    try:
        return path if is_each_folders_own else nearby(context, path, exact=bool(path.suffix))
    except Failed as error:
        if error.failure.code != "not_found":
            raise
        return path


@capability(
    "empty app.log but keep the file",
    words="but keep in empty blank zero bytes size of 0 length zero-length",
    changes=True,
    shell="truncate -s 0 {files}",
    never=r"^(?:clean|tidy)(?: up)?(?= \S+\.(?!log\b)\w+$)"
    r"|\b(?:blank|empty) lines?\b|(?<=everything )(?:but|except)(?= the \w+ (?:from|in) \S+\.\w+$)"
    r"|(?:(?<=^remove )|(?<=^delete ))(?!everything|all|contents?|text|data|it)\w+(?= from \S+$)",
)
def truncate(context: Context, files: Selector) -> Plan:
    """Empty files, and keep them.

    Use it to clear out, wipe or blank a file's contents, to zero bytes.
    """
    chosen = choose(context, changed(within(files), type=None if files.paths else "file"), nearest=False)
    return rewrite(context, f"Empty {chosen.label}", dict.fromkeys(chosen.paths, b""), chosen.notes)


@capability(
    "convert deploy.sh to unix line endings",
    words="in",
    changes=True,
    shell="[dos2unix{to=unix}][unix2dos{to=windows}] {files}",
)
def line_endings(
    context: Context,
    files: Selector,
    to: Annotated[
        Literal["unix", "windows"],
        choice(windows="to (?:windows|dos|crlf)|unix2dos|^please windows", unix="to (?:unix|linux|lf)|dos2unix"),
    ] = "unix",
) -> Plan:
    """Give files Unix or Windows line endings.

    Use it to convert CRLF to LF, or back. Like dos2unix.
    """
    ending = "\n" if to == "unix" else "\r\n"
    contents = {
        path: document.encoded(re.sub(r"\r?\n", ending, document.text))
        for path, document in _documents(context, within(files)).items()
    }
    return changed(rewrite(context, f"Use {to.title()} line endings", contents), diff="")
