"""Forgetting: takes text out of the books, and out of every other store in which dwim may have put it."""

import contextlib
import hashlib
import json
import math
import re
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise
from pathlib import Path

from dwim.services.config.folders import Folders
from dwim.services.database import Database
from dwim.services.effects.effect import Effect, Forget
from dwim.services.events.log import EventLog
from dwim.services.memory import corrected, words
from dwim.services.memory.book import AMONG, Book
from dwim.services.memory.entry import TYPED, Entry, Scope, storable
from dwim.services.memory.library import GENERAL, Library

HANDOFF = "handoff.md"
BELL = "forgotten.bell"
"""Touched at each forgetting, for the other shells' hot tiers."""
FORGOTTEN = "(forgotten)"
_DISTINCT = 12
"""A shorter text, such as `ls`, is erased where it is a whole line, and not from every line that holds it."""
_INSIDE_A_WORD = 6
_CUT = 100
"""Titles and the handoff keep only the start of a long text."""
_NO_UNDO = "reversal = NULL, caveat = CAST('it was forgotten' AS BLOB)"
_STORES = {
    "payloads.db": ("payloads", "holds(text)", "DELETE FROM payloads WHERE holds(text)"),
    "history.db": ("lines", "holds(text)", "DELETE FROM lines WHERE holds(text)"),
    corrected.FILE: ("corrections", "holds(text)", "DELETE FROM corrections WHERE holds(text) OR holds(meant)"),
    "visits.db": ("visits", "holds(path)", "DELETE FROM visits WHERE holds(path)"),
    "journal.db": (
        "changes",
        "holds(title)",
        f"UPDATE changes SET title = CAST('{FORGOTTEN}' AS BLOB) WHERE holds(title);"
        f"UPDATE changes SET {_NO_UNDO} WHERE instr(reversal, '\"book\": ') AND holds(reversal)",
    ),
    "approvals.db": (
        "approvals",
        "holds(shown)",
        "UPDATE approvals SET state = iif(state = 'waiting', 'expired', state), matter = NULL, shown = NULL, "
        "result = NULL, rules = NULL WHERE holds(matter) OR holds(shown) OR holds(result) OR holds(rules)",
    ),
}


class Sieve:
    """Knows a text again however it was quoted, escaped, wrapped or cut short on its way into a store."""

    def __init__(self, effects: Iterable[Effect]) -> None:
        forgotten = [effect for effect in effects if isinstance(effect, Forget) and effect.wholly]
        self._takes_all = any(not (effect.book or effect.text) for effect in forgotten)
        self._whole, self._by_start = set[str](), dict[tuple[str, ...], list[str]]()
        for effect in forgotten:
            if text := _bare(effect.text):
                self._whole.add(text[:_CUT])
                if len(text) >= _DISTINCT or effect.sort not in TYPED:
                    self._by_start.setdefault(tuple(text.split()[:2]), []).append(f" {text} ")

    def __call__(self, stored: object) -> bool:
        if not stored or not isinstance(stored, str | bytes):
            return False
        text = _bare(stored if isinstance(stored, str) else stored.decode(errors="backslashreplace"))
        each, padded = text.split(), f" {text} "
        starts = self._by_start.keys() & chain(zip(each), pairwise(each))
        is_held = any(needle in padded for start in starts for needle in self._by_start[start])
        return self._takes_all or is_held or text[:_CUT] in self._whole


def _bare(text: str) -> str:
    """JSON's escapes, of any depth, are read as well."""
    unescaped = re.sub(r"\\+u([0-9a-f]{4})|\\+[ntrbf]", lambda match: chr(int(match[1] or "20", 16)), text)
    paired = unescaped.replace("\\", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(re.findall(r"[^\W_]+|[^\0-\x7f\s]", paired.casefold()))


def holding(library: Library, text: str, scope: Scope, most: int, anywhere: bool = True) -> list[Entry]:
    """The memories whose own text has all of its words; or has it `anywhere`, even inside a word."""

    def found(book: Book) -> list[Entry]:
        numbers = words.holding_all(book, terms, scope, most, columns="text") if terms else []
        if anywhere and len(text) >= _INSIDE_A_WORD:
            numbers += book.numbers("instr(lower(text), lower(?)) LIMIT ?", storable(text), most)
        return book.entries(set(numbers), scope)

    terms = words.terms_of(text)
    return sorted(library.gather(found), key=lambda entry: -entry.time)


def traces(library: Library, state: Path, sieve: Sieve) -> int:
    """How many lines of the log, the history and the journal hold it, and how many excerpts of output."""
    count = len(library.gather(lambda book: book.quoting(sieve)))
    for name, (table, holds, _) in _STORES.items():
        if store := _opened(state / name, sieve):
            count += store.read(f"SELECT count(*) FROM {table} WHERE {holds}")[0][0]
    return count


def erase(effects: Sequence[Forget], folders: Folders, home: Path) -> None:
    """The books come last, so that what a crash leaves half forgotten can be found and forgotten again."""
    library, sieve = Library(folders.memory, home), Sieve(effects)
    _erase_from_the_log([effect for effect in effects if not effect.wholly], folders.state)
    gone = [row.text for row in corrected.rows(folders.state) if sieve(row.text) or sieve(row.meant)]
    for name, (_, _, statement) in _STORES.items():
        if store := _opened(folders.state / name, sieve):
            store.write(statement)
            store.purge()
    with contextlib.suppress(FileNotFoundError):
        lines = (handoff := folders.memory / HANDOFF).read_text(errors="replace").splitlines(keepends=True)
        handoff.write_text("".join(line for line in lines if not any(map(sieve, line.split("`")))))
    gone += [effect.text for effect in effects if effect.sort == "command" and effect.wholly]
    whole = [effect.book.stem for effect in effects if effect.book and not effect.number]
    gone += library.gather(lambda book: (e.text for e in book.everything() if e.kind == "command"), whole)
    gone += library.gather(lambda book: (use_of(e) for each in _chosen(book, effects) for e in book.uses(*each)))
    if gone:
        library.use(GENERAL, lambda book: _bury(book, gone))
    for name in library.names():
        own = [effect for effect in effects if effect.book and effect.book.stem == name]
        library.use(name, lambda book: _erase_in(book, own, sieve))  # noqa: B023 - it is called at once
    with contextlib.suppress(FileNotFoundError):
        (folders.memory / BELL).touch()


def _erase_from_the_log(effects: Sequence[Forget], state: Path) -> None:
    """Of texts that are still remembered from other times, the lines within the period."""
    if effects and (store := _opened(state / "payloads.db", Sieve(replace(each, wholly=True) for each in effects))):
        since, until = effects[0].since or 0, effects[0].until or math.inf
        events = [event.id for event in EventLog(state).latest_first(lambda: None, since=since) if event.time < until]
        store.write(f"DELETE FROM payloads WHERE event {AMONG} AND holds(text)", json.dumps(events))


def _chosen(book: Book, effects: Sequence[Forget]) -> Iterator[tuple[list[int], Scope]]:
    own = (effect for effect in effects if effect.book and effect.book.stem == book.name)
    for (since, until), group in groupby(own, lambda effect: (effect.since, effect.until)):
        numbers = [effect.number for effect in group]
        yield book.numbers("1") if 0 in numbers else numbers, Scope(since, until)


def _erase_in(book: Book, effects: Sequence[Forget], sieve: Callable[..., bool]) -> None:
    """What a command printed, or the name of its folder or branch, may hold what is forgotten."""
    for numbers, scope in _chosen(book, effects):
        book.remove(numbers, scope)
    if quoting := book.quoting(sieve):
        book.wipe(quoting, sieve)
    with book.database.connected() as connection:
        connection.create_scalar_function("holds", sieve, 1)
        left = connection.execute("DELETE FROM sessions WHERE holds(folder) RETURNING id").fetchall()
    if quoting or effects or left:
        book.database.write("INSERT INTO words (words) VALUES ('optimize')")  # until then it keeps what was deleted
        book.database.purge()


def _opened(path: Path, sieve: Callable[..., bool]) -> Database | None:
    if not path.exists():
        return None
    with (store := Database(path)).connected() as connection:
        connection.create_scalar_function("holds", sieve, 1)
    return store


def use_of(entry: Entry) -> str:
    """What one use is buried as. The same words, said anew, are another use."""
    return f"{entry.time:.3f} {entry.text}"


def _bury(book: Book, texts: Collection[str]) -> None:
    """The shell's own history or a backup still has them, and they must not come back from there."""
    with book.database.transaction(durable=True) as connection:
        connection.execute("INSERT OR IGNORE INTO about VALUES ('salt', ?)", (secrets.token_hex(16),))
        salt = book.fact("salt")
        connection.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(_hash(salt, t),) for t in texts])


def buried(library: Library) -> Callable[[str], bool]:
    """Tells whether a command, a correction or the `use_of` a memory has been forgotten."""
    hashes = set(library.gather(lambda book: (r[0] for r in book.database.read("SELECT * FROM forgotten")), [GENERAL]))
    salt = library.use(GENERAL, lambda book: book.fact("salt")) if hashes else ""
    return lambda line: bool(hashes) and _hash(salt, line) in hashes


def _hash(salt: str, line: str) -> str:
    return hashlib.sha256(f"{salt}{storable(line.strip())}".encode()).hexdigest()[:24]
