"""Moving and copying."""

from pathlib import Path
from typing import Annotated

from dwim import Context, Copy, Destination, Failed, Move, Plan, Selector, capability
from dwim.intents.catalog.choosing import choose, clear_the_way
from dwim.services.capability.slots import flag
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast, split_suffix
from dwim.services.failure import Lacking

_IF_TAKEN = (
    r"if (?:(?:it |one )?(?:already )?exists(?: already)?|there is one|it's (?:already )?there"
    r"|needed|necessary|need be|present)"
)
_NO_DESTINATION = (
    r"\bnext to \S+\.\w+"
    r"|(?<!\.zip)(?<!\.gz) into \S+\.(?:zip|tar|tgz|tar\.\w+)$"
    r"| (?:in|from|on) (?:my |the )?(?:downloads|desktop|documents|pictures|[~/]"
    r"|(?!last|this|today|may)[a-z]+ (?:in)?to ).*"
    r"\ban? (?:\w+ )?(?:sub-?folder|subdirectory|folder there)\b"
)
"""Beside a file, into an archive, or into a subfolder of another place: a destination says none of these."""
Overwrite = Annotated[
    bool,
    flag(
        rf"{_IF_TAKEN}(?: ,)?(?: then)? (?:overwrite|replace)(?: it| them)?"
        r"|(?:(?:with|you (?:may|can|have my permission to)|feel free to|(?:it's )?(?:fine|ok|okay) to) )?"
        r"(?:overwrit(?:e|ing)|clobber(?:ing)?|replacing|superseding|replace(?= (?:the |any )?existing))(?: of)?"
        r"(?: (?:it|them|any|the|what(?:ever)?(?: is|'s)))?(?: (?:existing|old|earlier|current))?"
        r"(?: (?:files?|ones?|copy|copies|versions?|destination))?(?: (?:of|with) (?:that|the same) name)?"
        rf"(?: (?:that's |that is )?(?:already )?there)?(?: {_IF_TAKEN})?"
    ),
]


@capability(
    "move the PDFs to <documents>",
    words="belong belongs",
    changes=True,
    shell="mv -[f{overwrite=yes}][n{overwrite=no}] {files} {to}",
    never=rf"\bkeep(?:ing)? the originals?\b|{_NO_DESTINATION}",
)
def move(context: Context, files: Selector, to: Destination, overwrite: Overwrite = False) -> Plan:
    """Move files and folders.

    Use it to put, drop or relocate files into another folder or directory. Like mv.
    """
    return _transfer(context, Move, files, to, overwrite)


@capability(
    "copy notes.txt to <documents>",
    words="another even",
    changes=True,
    shell="cp -a[n{overwrite=no}][{overwrite=yes}] {files} {to}",
    never=rf"{_NO_DESTINATION}|^move\b.* but\b"
    r"|(?<=^copy )(?:the|its|their) (?:full |absolute )?(?:paths?|(?:file ?)?names?|list(?= of))(?= of |$| to )"
    r"|(?<=^copy )the (?:contents?|text)(?= of \S+\.\w+$)",
)
def copy(context: Context, files: Selector, to: Destination | None = None, overwrite: Overwrite = False) -> Plan:
    """Copy files and folders.

    Use it to duplicate a file, or put a copy of it into another folder or directory. Like cp.
    """
    if to is None:
        if not (files.one or files.limit == 1) and (len(files.paths) != 1 or files.narrows):
            raise Lacking("to", "Where to?")
        (source,) = choose(context, files, nearest=True).paths
        if not source.is_relative_to(context.cwd):  # "copy config.yaml from the backup"
            raise Lacking("to", "Where to?")
        target = Forecast().free_name(source, "copy")
        return Plan(f"Copy {context.show(source)} to {context.show(target)}", [Copy(source, target)])
    return _transfer(context, Copy, files, to, overwrite)


def _transfer(context: Context, verb: type[Move | Copy], files: Selector, to: Path, overwrite: bool) -> Plan:
    to = context.cwd / to
    chosen = choose(context, files, nearest=True, sparing=None if to in (files.where or (context.cwd,)) else to)
    first, forecast = chosen.paths[0], Forecast()
    if first.is_dir() and not to.exists():
        is_new_name = verb is Copy or first.name in to.name
    else:
        is_new_name = not to.is_dir() and (bool(to.suffix.strip(".0123456789")) or to.exists() or first.name in to.name)
    as_one = (
        len(chosen.paths) == 1
        and bool(first.name in (path.name for path in files.paths) or files.limit or files.one)
        and is_new_name
    )
    if not as_one and to.exists() and not to.is_dir():
        raise Failed("not_a_folder", f"{context.show(to)} is a file, so {chosen.label} cannot go in it.")
    effects, notes = forecast.missing_folders(to.parent if as_one else to), chosen.notes
    renamed, is_split = 0, verb is Copy and len(files.paths) == 1 and chosen.tops and not to.exists()
    for source in chosen.paths:
        place = chosen.place_of(source)
        if is_split and place.parts[1:]:  # "copy src to src2 except x": src2 is the copy
            place = Path(*place.parts[1:])
        target = to if as_one else to / place
        if target == source and verb is Move:
            continue
        effects += forecast.missing_folders(target.parent)
        steps = clear_the_way(context, forecast, target, overwrite and target != source, insist=as_one)
        free = forecast.free_name(target)
        renamed += free != target
        forecast.play(verb(source, free))
        effects += [*steps, verb(source, free)]
    if not effects:
        raise Failed("nothing_matched", f"{chosen.label} is already in {context.show(to)}.")
    if renamed:
        notes.append(f'{renamed:,} would clash, so both are kept (add "overwrite" to replace).')
    return Plan(f"{verb.kind.title()} {chosen.label} to {context.show(to)}", effects, notes)


@capability("back up notes.txt", words="with today's date", changes=True)
def back_up(context: Context, files: Selector, to: Destination | None = None) -> Plan:
    """Make a dated copy of files or folders.

    Use it to back up a file, or keep a .bak safety copy before editing it.
    """
    chosen, forecast = choose(context, files, nearest=True, sparing=to), Forecast()
    effects: list[Effect] = (
        forecast.missing_folders(to) if (to and not to.suffix.strip(".0123456789")) or (to and to.is_dir()) else []
    )
    if to and not (to.is_dir() or effects):
        return _transfer(context, Copy, files, to, overwrite=False)
    for source in chosen.paths:
        stem, suffix = (source.name, "") if source.is_dir() else split_suffix(source.name)
        effects.append(
            Copy(source, forecast.free_name((to or source.parent) / f"{stem}.{context.now:%Y-%m-%d}{suffix}"))
        )
        forecast.play(effects[-1])
    return Plan(f"Back up {chosen.label}" + (f" to {context.show(to)}" if to else ""), effects, chosen.notes)
