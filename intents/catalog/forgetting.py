"""Forgetting, and keeping nothing in the first place."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, cast

from dwim import Context, Failed, Plan, capability
from dwim.intents.catalog.noting import ID
from dwim.intents.catalog.teaching import forget_phrase
from dwim.intents.learning.sayings import key_of, read_sayings
from dwim.intents.patterns import lazily
from dwim.services.capability.results import Privacy
from dwim.services.capability.slots import Sentence, flag
from dwim.services.config.folders import Folders
from dwim.services.effects.effect import Forget
from dwim.services.memory.book import Book
from dwim.services.memory.entry import ANYTHING, SAID, Entry, Scope, storable
from dwim.services.memory.library import SET_ASIDE, project_of
from dwim.services.system import units

MOST_LISTED = 20_000
_ERASE = r"(?:delete|remove|erase|wipe|purge|scrub|drop|clear|get rid of)"
_NOT_MEMORY = (
    r"(?:about )?(?:it\b|(?:that|this)[,;]|.* phrase(?:$|,)|(?!every|any|all|command|note)[a-z]+ at (?!\d)"
    r"|(?:the |my |that )?(?:custom |taught )?(?:phrase|correction|saying) )"
)
_FRAME = lazily(
    rf"(?i)\b(?:{_ERASE}|forget|unremember|scratch|take|out of|pretend|never|please|pls|oops|can you|could you|i want"
    r"|(?:(?:from|in) )?(?:your|ur|my|the|dwim's) (?:whole |entire )?(?:memory|memories|history|records?)"
    r"|(?:any |all |every )?(?:record|trace|mention)s? of|you (?:recorded|saved|kept|stored|have|know|remember)"
    r"|remembered|history)\b"
)
_EVERYTHING = lazily(
    r"(?i)(?:\W*(?:absolutely )?(?:everything|all)(?: of it)?(?: +about me)?\W*)"
    r"|.*(?:your|ur|dwim's) (?:\w+ )?memor\w+\W*"
)
_THE_LATEST = lazily(r"(?i)\b(?:that|this|just|last|previous|latest)\b")


@capability(
    "forget the note about staging",
    changes=True,
    personal=True,
    off_record=True,
    opens=rf"(?:please |(?:can|could) you |i (?:want|need) you to )?"
    rf"(?:(?:forget|unremember) (?!{_NOT_MEMORY}|about \w+ing )(?:about )?"
    rf"|{_ERASE} (?=.+ from (?:your |my |dwim's )?memory\W*$|(?:the|my|that) (?:\w+ )?note (?:about|on|that|saying) "
    r"|(?:all )?(?:your|dwim's) (?:whole |entire )?memor(?:y|ies)|(?:what|everything|anything) you (?:know|remember)))"
    r"(?P<what>.+?)(?: from (?:your |my |dwim's )?memory)?(?:,? please)?[.!]?",
)
def forget(context: Context, what: Sentence) -> Plan:
    """Erase memories for good: by their words, a date or an id, or everything."""
    from dwim.services.memory import erasing

    library, folders = context.memory.library, Folders.of(context.env)
    if key_of(what) in read_sayings(folders.config):
        return cast(Plan, forget_phrase.function(context, what))
    entries, scope, words = _chosen(context, what.strip())
    if entries is None:
        effects = library.gather(lambda book: [Forget(book.path, about=_contents(book))])
        return Plan("Forget everything", [*effects, Forget(about="all text in the logs")], _unreached(context))
    effects = [_forgetting(context, entry, scope) for entry in entries]
    literal = [Forget(text=words)] if words else []
    if count := erasing.traces(library, folders.state, erasing.Sieve(literal)) if literal else 0:
        effects.append(Forget(text=words, about=f"in {units.counted(count, 'line')} of logs, output or names"))
    notes = _unreached(context)
    if not effects:
        raise _nothing(context, words)
    title = f"Forget {units.counted(len(entries), 'memory', 'memories')}" if entries else "Forget those words"
    return Plan(title, effects, notes)


def _chosen(context: Context, what: str) -> tuple[list[Entry] | None, Scope, str]:
    """The memories, or None for all; the period of their uses; and words to erase wherever they stand."""
    from dwim.intents.catalog import consulting
    from dwim.services.memory.erasing import holding

    library, bare = context.memory.library, " ".join(_FRAME.sub(" ", what).split())
    if re.fullmatch(ID, what) and what.rpartition(":")[0] in library.names():
        return _with_copies(context, [library.entry(what)]), ANYTHING, ""
    if exact := library.gather(lambda book: book.entries(book.numbers("text = ?", storable(what)))):
        return _with_copies(context, exact), ANYTHING, ""
    if _EVERYTHING.fullmatch(bare or what):
        return None, ANYTHING, ""
    asked = consulting.recollection(context, bare)
    is_bounded = replace(asked.scope, kinds=()) != ANYTHING
    if not (asked.subject or is_bounded) and _THE_LATEST.search(bare):
        session = context.session if context.conversing and asked.scope.kinds != SAID else ""
        latest = library.latest(asked.count or 1, replace(asked.scope, session=session))
        return consulting.distinct(latest), Scope(after=min((entry.time for entry in latest), default=None)), ""
    if not asked.subject and asked.scope == ANYTHING:
        raise Failed("bad_argument", 'Say what to forget, as in "forget the note about staging" or "forget today".')
    if not asked.subject:
        uses = _within_limit(library.latest(MOST_LISTED, asked.scope))
        return list({entry.id: entry for entry in uses}.values()), asked.scope, ""
    # As they were typed first: "the demo is on Friday" names no period.
    typed = re.sub(r"(?i)^(?:that|everything|anything|all)(?: you know)?(?: about)? ", "", what).strip("\"'`")
    if found := holding(library, typed, ANYTHING, MOST_LISTED):
        return _with_copies(context, _within_limit(found)), ANYTHING, typed
    if re.search(r"(?i)\b(?:except|but|other than|apart from|besides)\b", bare):
        raise Failed("bad_argument", "forget takes no exceptions. Say what to forget, and press e to leave some out.")
    found = _within_limit(holding(library, asked.subject, asked.scope, MOST_LISTED))
    if is_bounded:
        return found, asked.scope, ""
    return _with_copies(context, found), ANYTHING, "" if found and asked.scope.kinds else asked.subject


def _contents(book: Book) -> str:
    notes, kept = len(book.numbers("kind IN (?, ?)", *SAID)), book.count("memories")
    return f"{project_of(book.name)}: {units.counted(kept, 'memory', 'memories')}, {notes:,} of them notes"


def _within_limit(entries: list[Entry]) -> list[Entry]:
    if len(entries) >= MOST_LISTED:
        raise Failed("too_large", f'That is over {MOST_LISTED:,} memories. Narrow it, or say "forget everything".')
    return entries


def _with_copies(context: Context, entries: Sequence[Entry]) -> list[Entry]:
    """The same text in other projects, and whatever quotes one of the notes."""
    from dwim.services.memory.erasing import Sieve, holding

    library, found = context.memory.library, list(entries)
    for entry in entries[:200]:
        sieve = Sieve([Forget(sort=entry.kind, text=entry.text)])
        others = holding(library, entry.text, ANYTHING, 200, anywhere=False)
        found += [other for other in others if other.text == entry.text or (entry.kind in SAID and sieve(other.text))]
    return list({entry.id: entry for entry in found}.values())


def _forgetting(context: Context, entry: Entry, scope: Scope) -> Forget:
    library = context.memory.library
    outside = [Scope(before=scope.after)] * bool(scope.after) + [Scope(after=scope.before)] * bool(scope.before)
    stays = any(library.use(entry.book, lambda book: book.entries([entry.number], each)) for each in outside)  # noqa: B023
    about = f"{entry.kind}, {units.age(entry.time, context.now)}" if entry.time else entry.kind
    path = library.path_of(entry.book)
    return Forget(path, entry.number, scope.after, scope.before, entry.kind, not stays, entry.text, about)


def _nothing(context: Context, words: str) -> Failed:
    """What only means the same is a guess, and this cannot be undone."""
    from dwim.intents.catalog import consulting

    hits = consulting.searcher(context)[0].search(words, most=1) if words else []
    if not (hits and hits[0].is_close):
        return Failed("nothing_matched", "I remember nothing like that.")
    entry = hits[0].entry
    message = f'No memory holds those words. The nearest is "{entry.text[:200]}". To erase that: forget {entry.id}'
    return Failed("nothing_matched", message, alternatives=(f"forget {entry.id}",))


def _unreached(context: Context) -> list[str]:
    """Raises if a book could not be read, since what is asked for may be in it."""
    library = context.memory.library
    for trouble in library.troubles():
        if trouble.code != "memory_damaged":
            raise Failed(trouble.code, f"Nothing was forgotten. {trouble.message}", trouble.category, trouble.retryable)
    aside = [context.show(path) for path in library.folder.glob(f"*{SET_ASIDE}*")]
    places = ["backups and exports", "your shell's own history", "saved copies of files", "other windows' screens"]
    return [f"Out of reach: {', '.join([*places, *aside])}."]


_MODE = r"(?:private|incognito)(?: mode)?"
_RECORDING = r"(?:recording|remembering)(?: (?:my |what i |any)?\w+)?(?: for (?:now|a while|a bit))?(?: again)?"


@capability(
    "go private",
    personal=True,
    off_record=True,
    opens=rf"private|(?P<off>private off|{_MODE} off|(?:leave|exit|end|stop|disable|turn off) {_MODE}"
    rf"|(?:start|resume) {_RECORDING})"
    rf"|(?P<on>{_MODE} on|(?:private|incognito) mode|(?:go|enter|enable|turn on|switch to) {_MODE}"
    rf"|(?:stop|pause) {_RECORDING}"
    r"|(?:go )?off the record|(?:don'?t|do not) (?:record|remember) (?:anything|what i do)(?: \w+){0,3})",
)
def private(
    context: Context, on: Annotated[bool, flag("incognito")] = False, off: Annotated[bool, flag("private off")] = False
) -> Privacy:
    """Keep nothing of this session from now on; or start keeping again."""
    if not context.conversing:
        raise Failed("no_session", "/private is for the shell. To keep nothing of one line, start it with a space.")
    return Privacy(on if on != off else None)
