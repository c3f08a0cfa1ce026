"""Notes, and memory's way in and out."""

import os
import re
from dataclasses import asdict, replace
from pathlib import Path

from dwim import Context, Failed, Plan, Trash, Write, capability
from dwim.services.capability.slots import Sentence
from dwim.services.config.folders import in_home
from dwim.services.effects.effect import Import, Remember, Revise
from dwim.services.effects.forecast import Forecast
from dwim.services.memory.entry import LONGEST_TEXT, Entry, Kind
from dwim.services.system import units

_KEEP = (
    r"(?:(?:ok|so|hey|also|and|please|pls|just|(?:can|could|will) you|i (?:want|need) you to),? )*"
    r"(?:remember|memori[sz]e|(?:keep|bear) in mind|(?:make|take|save|add|keep|store) (?:a |this )?note(?= that|[:,])"
    r"|note to self|note down|note(?=:)|(?:(?<!please )note|memo|(?:do not|don'?t) forget)(?= that|[:,]| -)"
    r"|(?:jot|write)(?: this| that)? down(?= that|[:,]| -)"
    r"|for (?:the record|future reference)|(?:save|store|keep) (?:this|that) for later(?=:))"
    r"(?: (?:this|that|it)(?: for (?:me|later))?(?=[:,]| -))?(?:[:,]| -)?"
)
_ASKS = (
    r"(?:when|what|how|where|which|who|why|if|whether)\b(?![^,?]*,)|(?:that|this|it|me)\W*$"
    r"|(?:that|the) .* i (?:ran|used)\b.*\?$"
)
_PREFERS = re.compile(r"(?i)\b(?:i(?:'d| would)? (?:\w+ly )?(?:prefer|rather|always|never|like|hate)|from now on)\b")
ID = r"[\w.-]+:\d+"


@capability(
    "remember that staging is on port 2222",
    words="""remember memorise memorize note noting jot save store keep record memo mind forget write log hang hold know
        aware future later someday always never prefer preference rather default usually generally rule habit now today
        forward henceforth fyi down away pin learn bookmark stash retain lose file you me""",
    changes=True,
    opens=rf"(?:{_KEEP} (?!{_ASKS})(?:that )?|(?=i prefer [^,]+ (?:over|to) [^,]+$))(?P<note>.+)",
    off_record=True,
    outside=True,
)
def remember(context: Context, note: Sentence) -> Plan:
    """Keep a note."""
    return noting(context, "preference" if _PREFERS.search(note[:40]) else "note", note)


def noting(context: Context, kind: Kind, text: str) -> Plan:
    if context.private:
        raise Failed(
            "private", "A private line keeps nothing. Say it without the leading space, or after /private off."
        )
    entry = _checked(context, kind, text)
    book = context.memory.library.path_of(context.memory.library.name_for(context.cwd))
    is_masked = entry.text.count("[redacted]") > text.count("[redacted]")
    notes = ["What looked like a secret was left out. `dwim keys set NAME` stores one."] * is_masked
    return Plan("Remember", [Remember(book, asdict(entry))], notes)


def _checked(context: Context, kind: Kind, text: str) -> Entry:
    if len(text) > LONGEST_TEXT:
        raise Failed("too_long", f"A note can have at most {LONGEST_TEXT:,} characters. Put this in a file.")
    if not (entry := context.memory.entry(context, kind, text.replace("\r\n", "\n"))).text:
        raise Failed("bad_argument", "The note is empty. Say what to remember.")
    return entry


@capability("/pin general:12", changes=True, personal=True, off_record=True, opens=rf"pin (?P<memory>{ID})")
def pin(context: Context, memory: str) -> Plan:
    """Pin a memory, so that it ranks higher and stays at the top of the pane; or unpin it."""
    entry = context.memory.library.entry(memory)
    return _revising(context, "Unpin" if entry.pinned else "Pin", entry, replace(entry, pinned=not entry.pinned))


@capability(
    "/edit_memory general:12 staging is on port 2223",
    changes=True,
    personal=True,
    off_record=True,
    opens=rf"edit_memory (?P<memory>{ID}) (?P<note>.+)",
)
def edit_memory(context: Context, memory: str, note: str) -> Plan:
    """Reword a memory."""
    entry = context.memory.library.entry(memory)
    return _revising(context, "Reword", entry, replace(entry, text=_checked(context, entry.kind, note).text))


def _revising(context: Context, verb: str, old: Entry, new: Entry) -> Plan:
    book = context.memory.library.path_of(old.book)
    return Plan(f"{verb} a memory", [Revise(book, old.number, (new.text, new.pinned), (old.text, old.pinned))])


@capability(
    "import my shell history",
    changes=True,
    personal=True,
    off_record=True,
    opens=r"(?:import_memory|import (?:my |the )?(?:(?:shell|bash|zsh|fish|atuin) )?(?:history|memory|memories))"
    r"(?: (?:from )?(?:atuin|(?P<source>.+)))?",
)
def import_memory(context: Context, source: str = "") -> Plan:
    """Take in an export, or the history of bash, zsh, fish or atuin; with no file, each that is found."""
    from dwim.services.memory import importing

    paths = [in_home(source, context.env, context.cwd)] if source else importing.sources(context.env)
    effects = []
    for path in paths:
        if not path.is_file():
            raise Failed("not_found", f"{context.show(path)} is not a file. Check the name.")
        effects.append(Import(path, importing.count(path, context)))
    if not (total := sum(effect.count for effect in effects)):
        raise Failed("nothing_matched", "I found nothing to import. Name a history file, or an export.")
    return Plan(f"Import {units.counted(total, 'entry', 'entries')}", [effect for effect in effects if effect.count])


@capability(
    "export my memory to memory.yaml",
    changes=True,
    personal=True,
    off_record=True,
    opens=r"(?:export_memory|export (?:my |your |the )?(?:memory|memories))(?: (?:to |as |into )?(?P<file>.+))?",
)
def export_memory(context: Context, file: str = "memory.yaml") -> Plan:
    """Write all of memory to a YAML file."""
    from dwim.services.memory import portable

    path = Path(os.path.normpath(in_home(file, context.env, context.cwd)))
    if path.is_dir():
        raise Failed("exists", f"{context.show(path)} is a folder. Name a file, such as memory.yaml.")
    stored = context.store.add(lambda into: portable.write(context.memory.library, into))
    making = [*Forecast().missing_folders(path.parent), *[Trash(path)] * os.path.lexists(path)]
    return Plan("Export memory", [*making, Write(path, *stored, 0o600)])
