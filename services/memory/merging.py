"""Joins one book's export with the memory that is here: nothing twice, and nothing that was forgotten."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from dwim.services.capability.context import Caller, Progress
from dwim.services.config.keys import IN_KEYRING, Keys
from dwim.services.effects.effect import Merge
from dwim.services.effects.store import hash_of
from dwim.services.events.redact import MASK, SHORTEST, is_secret_name
from dwim.services.failure import Failed
from dwim.services.memory import erasing, portable
from dwim.services.memory.book import Book
from dwim.services.memory.entry import SAID, Entry
from dwim.services.memory.library import Library, project_of

_BATCH = 500
"""Other shells wait while a book is written."""


def keyless(env: Mapping[str, str]) -> Callable[[Entry], Entry]:
    """Memory is redacted as it is written, but a key may have become known since."""
    values = [*Keys(env).stored().values(), *(value for name, value in env.items() if is_secret_name(name))]
    keys = {value for value in values if len(value) >= SHORTEST and value != IN_KEYRING and value[0] != "/"}
    longest_first = sorted(keys, key=len, reverse=True)

    def masked(entry: Entry) -> Entry:
        for key in longest_first:
            if key in entry.text or key in entry.output or key in entry.error:
                text, output, error = (each.replace(key, MASK) for each in (entry.text, entry.output, entry.error))
                entry = replace(entry, text=text, output=output, error=error)
        return entry

    return masked


def lacking(library: Library, source: Path, caller: Caller) -> tuple[list[Entry], int]:
    """What the project's books lack of the export, and how many more of its entries were forgotten here."""
    masked, is_buried = keyless(caller.env), erasing.buried(library)
    theirs = {_identity(entry): entry for entry in map(masked, _heeding(portable.read(source), caller))}
    ours = [
        masked(entry)
        for name in library.names()
        if project_of(name) == project_of(source.stem)
        for entry in library.use(name, lambda book: list(book.everything()))
    ]
    known, texts = set(map(_identity, ours)), {(entry.kind, entry.text) for entry in ours}
    reworded = {(e.time, e.session) for e in ours if e.kind in SAID and e.time and _identity(e) not in theirs}
    new = [
        replace(entry, pinned=False) if entry.pinned and (entry.kind, entry.text) in texts else entry
        for identity, entry in theirs.items()
        if identity not in known and not (entry.kind in SAID and (entry.time, entry.session) in reworded)
    ]
    kept = [e for e in new if not (is_buried(erasing.use_of(e)) or (e.kind == "command" and is_buried(e.text)))]
    return kept, len(new) - len(kept)


def merge(library: Library, effect: Merge, caller: Caller) -> None:
    if not effect.source.is_file() or hash_of(effect.source) != effect.digest:
        message = f"{caller.show(effect.source)} has changed since the plan was made. Restore anew."
        raise Failed("stale_plan", message, "conflict", retryable=True)
    old, new = effect.home.rstrip("/"), str(caller.home)
    entries = [
        replace(e, folder=new + e.folder.removeprefix(old)) if old and f"{e.folder}/".startswith(f"{old}/") else e
        for e in lacking(library, effect.source, caller)[0]
    ]
    for at in range(0, len(entries), _BATCH):
        caller.pulse()
        caller.report(Progress(f"{effect.book.stem}: {at:,} of {len(entries):,}"))
        library.use(effect.book.stem, partial(Book.add, entries=entries[at : at + _BATCH], mark=f"{effect.mark} {at}"))


def _identity(entry: Entry) -> tuple[object, ...]:
    return entry.kind, entry.text, round(entry.time, 6), entry.session


def _heeding(entries: Iterable[Entry], caller: Caller) -> Iterator[Entry]:
    for entry in entries:
        caller.pulse()
        yield entry
