"""Changing what files hold."""

import re
from dataclasses import replace as changed
from pathlib import Path
from typing import Annotated, Literal

from dwim import Context, Failed, File, Name, Plan, Selector, Words, capability
from dwim.intents.catalog.choosing import choose
from dwim.intents.catalog.listing import within
from dwim.intents.catalog.rewriting import rewrite
from dwim.intents.catalog.searching import At
from dwim.intents.lexicon import natural
from dwim.services.capability.slots import Answer, Slot, Span, choice
from dwim.services.failure import Lacking
from dwim.services.files import text as texts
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
_BLANKS = {"tab": "\t", "space": " ", "nothing": "", "comma": ",", "semicolon": ";", "underscore": "_", "pipe": "|"}


@capability("replace {localhost} with <127.0.0.1> in config.yaml", words="in", changes=True)
def replace(
    context: Context,
    old: Words,
    new: Annotated[Name, Slot("name", question="With what?")],
    files: Selector = Selector(),
) -> Plan:
    """Replace text inside files, exactly as it is spelt."""
    files = within(files)
    documents = _documents(
        context, files if files.paths else changed(files, content=files.content or _spelt(old, None))
    )
    old, new = (
        _spelt(old, documents),
        _BLANKS.get(new.removesuffix("s"), new) if new == "nothing" or _spelt(old, documents) != old else new,
    )
    times = sum(document.text.count(old) for document in documents.values())
    if not times:
        raise Failed(
            "nothing_matched", f'"{old}" is not there, with those capitals. Search for it to see how it is spelt.'
        )
    contents = {
        path: document.encoded(document.text.replace(old, new))
        for path, document in documents.items()
        if old in document.text
    }
    where = context.show(next(iter(contents))) if len(contents) == 1 else units.counted(len(contents), "file")
    return rewrite(context, f"Replace {units.counted(times, 'match', 'matches')} in {where}", contents)


def _spelt(old: str, documents: dict[Path, texts.Document] | None) -> str:
    """ "Tabs" are tab characters, unless the text has that very word."""
    character = _BLANKS.get(old.removesuffix("s")) if old.endswith("s") else None
    return character if character and not any(old in document.text for document in (documents or {}).values()) else old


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


@capability("remove the lines containing {DEBUG} from app.log", changes=True)
def delete_lines(
    context: Context,
    file: File,
    which: Which = "matching",
    text: Words = "",
    span: Span | None = None,
    at: At = "anywhere",
) -> Plan:
    """Remove lines from a file: by their text or their number, or the blank or repeated ones."""
    if which == "matching" and not (text or span):
        raise Lacking("text", "Those containing what text?")
    path = nearby(context, file, exact=True)
    document, seen, kept = texts.read(path), set(), []
    pattern = re.compile(
        "^" * (at == "start") + r"\s*" * (at == "start") + re.escape(text) + r"\s*$" * (at == "end"),
        re.IGNORECASE * text.islower(),
    )
    for number, line in enumerate(document.ended_lines, 1):
        bare = line.rstrip("\r\n")
        goes = {"blank": not bare.strip(), "repeated": bool(bare.strip()) and bare in seen}.get(which, True)
        kept += [] if goes and pattern.search(bare) and (not span or span[0] <= number <= span[1]) else [line]
        seen.add(bare)
    if not (gone := len(document.ended_lines) - len(kept)):
        raise Failed("nothing_matched", f"{context.show(path)} has no such line.")
    return rewrite(
        context,
        f"Remove {units.counted(gone, 'line')} from {context.show(path)}",
        {path: document.encoded("".join(kept))},
    )


@capability("add {buy milk} to <todo.txt>", changes=True, shell="echo {text} >> {to}")
def append(context: Context, text: Words, to: IntoFile) -> Plan:
    """Add a line to the end of a file."""
    path = _one_file(context, to)
    document = texts.read(path) if path.exists() else texts.Document("", "utf-8")
    unended = document.text and not document.text.endswith("\n")
    content = document.encoded(document.text + document.newline * bool(unended) + text + document.newline)
    return rewrite(context, f"Add a line to {context.show(path)}", {path: content})


@capability("write {hello world} to a file called <hello.txt>", changes=True, shell="echo {text} > {to}")
def write(context: Context, text: Words, to: IntoFile) -> Plan:
    """Make a file that holds some text."""
    return _written(context, to, f"{text}\n".encode(errors="surrogateescape"))


@capability("save that to <results.txt>", changes=True)
def save(context: Context, answer: Answer, to: IntoFile) -> Plan:
    """Save the previous answer to a file."""
    return _written(context, to, f"{answer}\n".encode(errors="surrogateescape"))


@capability("join notes.txt and todo.txt into <all.txt>", changes=True, shell="cat {files} > {to}")
def concatenate(context: Context, files: Selector, to: IntoFile) -> Plan:
    """Join files into one."""
    paths = choose(context, changed(within(files), type="file"), nearest=True, sparing=to).paths
    order = {path.name: place for place, path in enumerate(files.paths)}
    paths.sort(key=lambda path: (order.get(path.name, len(order)), () if files.order else natural(str(path))))
    if sum(path.stat().st_size for path in paths) > texts.MAX_BYTES or not all(map(Path.is_file, paths)):
        raise Failed(
            "too_large", f"Only plain files of up to {units.size(texts.MAX_BYTES)} in all can be joined here. Use cat."
        )
    parts = [path.read_bytes() for path in paths]
    is_text = not any(b"\0" in part[:8192] for part in parts)
    return _written(context, to, b"".join(part + b"\n" * (is_text and part[-1:] not in (b"", b"\n")) for part in parts))


def _written(context: Context, to: Path, content: bytes) -> Plan:
    path = context.cwd / to
    if path.is_dir():
        raise Failed("bad_path", f"{context.show(path)} is a folder. Name a file.")
    notes = [f"This replaces all that {context.show(path)} holds."] * path.exists()
    return rewrite(context, f"Write {context.show(path)}", {path: content}, notes)


def _one_file(context: Context, path: Path) -> Path:
    """ "My todo" is todo.txt, if there is just one such file."""
    path = context.cwd / path
    alike = (
        []
        if path.exists() or path.suffix
        else [p for p in path.parent.iterdir() if p.stem.lower() == path.name.lower()]
    )
    return alike[0] if len(alike) == 1 else path


@capability(
    "empty app.log but keep the file",
    words="but keep in empty blank zero bytes size of 0 length zero-length",
    changes=True,
    shell="truncate -s 0 {files}",
)
def truncate(context: Context, files: Selector) -> Plan:
    """Empty files, and keep them."""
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
    """Give files Unix or Windows line endings."""
    ending = "\n" if to == "unix" else "\r\n"
    contents = {
        path: document.encoded(re.sub(r"\r?\n", ending, document.text))
        for path, document in _documents(context, within(files)).items()
    }
    return changed(rewrite(context, f"Use {to.title()} line endings", contents), diff="")
