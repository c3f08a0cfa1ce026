"""New names, for one file or for many."""

import os
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from dwim import Context, Failed, Move, Name, Plan, Selector, Words, capability
from dwim.intents.catalog.choosing import choose, clear_the_way
from dwim.intents.catalog.listing import within
from dwim.intents.catalog.moving import Overwrite
from dwim.intents.lexicon import CHARACTERS, natural
from dwim.services.capability.slots import choice
from dwim.services.effects.forecast import Forecast, split_suffix
from dwim.services.failure import Lacking
from dwim.services.files.kinds import KINDS
from dwim.services.system import units

How = Annotated[
    Literal["replace", "lower", "upper", "prefix", "suffix", "number", "date", "extension", "lower_extension"],
    choice(
        lower_extension=r"lower[- ]?case (?:(?:the|all|their|file) )*extensions?|extensions? (?:to )?lower[- ]?case",
        lower="(?<!from )lower[- ]?case|lower", upper="(?<!from )upper[- ]?case|upper", prefix="^(?:please )?prefix",
        suffix="^(?:please )?suffix", number="^(?:please )?number", date="^please date", extension="^please extension",
    ),
]  # fmt: skip


_FORMATS = {"markdown": ".md"} | {name: f".{name}" for name in "md txt csv json yaml yml html jpg jpeg png".split()}
"""As a new name, one of these is a new extension."""


@capability("rename notes.txt to <ideas.txt>", changes=True, shell="mv -n{overwrite=no} {files} {to}")
def rename(context: Context, files: Selector, to: Name, overwrite: Overwrite = False) -> Plan:
    """Give a file or folder a new name.

    Use it to change the name of one file, or call it something else.
    """
    if files.kinds and (re.fullmatch(r"\*?\.\w+", to) or any(to in known for known in KINDS.values())):
        return _rename_each(context, files, "extension", "", to)
    (source,) = choose(context, replace(files, one=True), nearest=True).paths
    if to in ("", ".", "..") or "*" in to:
        raise Failed("bad_path", f'"{to}" cannot be a name. Choose another.')
    to = _FORMATS.get(to, to) if source.suffix and source.is_file() else to
    if to[0] == "." and source.suffix and source.is_file() and any(to[1:] in known for known in KINDS.values()):
        target = source.with_suffix(to)
    elif "/" in to.rstrip("/"):
        target = Path(os.path.normpath(context.home / to[2:] if to.startswith("~/") else context.cwd / to))
    else:
        suffix = "" if "." in to or source.is_dir() or to == source.stem else split_suffix(source.name)[1]
        target = source.with_name(to.rstrip("/") + suffix)
    if target == source:
        raise Failed("nothing_matched", f"It is already called {source.name}.")
    steps = clear_the_way(context, Forecast(), target, overwrite, insist=True)
    return Plan(f"Rename {context.show(source)} to {context.show(target)}", [*steps, Move(source, target)])


@capability(
    "replace {spaces} with <underscores> in the file names",
    words="suffix prefix before after beginning ending today's",
    changes=True,
    never=r"^add .*\bextension to (?!them|those|everything)\S+$"
    r"|(?<= to )(?!\*(?:\.\w+)+$)\S*\*\S*$"
    r"|\b(?:start|begin)\w* with \S+ to (?:start|begin) with\b",
)
def rename_all(
    context: Context, files: Selector = Selector(), how: How = "replace", old: Words = "", new: Name = ""
) -> Plan:
    """Rename many files: replace text, change case or extension, or add a prefix, suffix, number or date.

    Use it to lowercase, number or strip part of all the file names in bulk.
    """
    if how == "replace" and not old:
        raise Lacking("old", "Which text in the names should change?")
    if how in ("prefix", "suffix", "extension") and not new:
        raise Lacking("new", f"Which {how}?")
    if (old and how not in ("replace", "extension")) or (new and how in ("lower", "upper", "date")):
        raise Failed("not_understood", f'I cannot rename by "{new or old}". /help shows the ways to rename many files.')
    old, new = (CHARACTERS.get(text.lower().removesuffix("s"), text) for text in (old, new))
    if how == "extension" and old:
        files = replace(files, kinds=(f".{old.lstrip('*.').lower()}",))
    return _rename_each(context, files, how, old, new)


def _rename_each(context: Context, files: Selector, how: str, old: str, new: str) -> Plan:
    files = within(files) if files.type != "folder" else files
    chosen = choose(context, replace(files, type=files.type or (None if files.listed else "file")), nearest=True)
    paths = chosen.paths if files.order else sorted(chosen.paths, key=lambda path: natural(str(path)))
    digits = max(2, len(str(len(paths))))
    names = {path: _new_name(path, how, old, new, f"{number:0{digits}}") for number, path in enumerate(paths, 1)}
    if (
        wrong := next((name for name in names.values() if "/" in name or name in ("", ".", "..")), None)
        or "" in names.values()
    ):
        raise Failed("bad_path", f'That would give a file the name "{wrong}". Choose other text.')
    moves = {path: path.with_name(name) for path, name in names.items() if name != path.name}
    if not moves:
        raise Failed("nothing_matched", f"No name would change, among {chosen.label}.")
    effects, forecast = [], Forecast()
    for source, target in sorted(
        moves.items(), key=lambda move: move[1] in moves
    ):  # a name must be left before it is taken
        if forecast.find(target):
            message = (
                f"{context.show(source)} would become {target.name}, which is taken. Rename or leave out one of them."
            )
            raise Failed("exists", message, "conflict")
        effects.append(Move(source, target))
        forecast.play(effects[-1])
    return Plan(f"Rename {units.counted(len(effects), 'file')}", effects, chosen.notes)


def _new_name(path: Path, how: str, old: str, new: str, number: str) -> str:
    stem, suffix = (path.name, "") if path.is_dir() else split_suffix(path.name)
    match how:
        case "lower" | "upper":
            return path.name.lower() if how == "lower" else path.name.upper()
        case "lower_extension":
            return stem + suffix.lower()
        case "prefix":
            return new + path.name
        case "suffix":
            return path.name + new if re.fullmatch(r"\.(?:bak|old|orig|backup|disabled)", new) else stem + new + suffix
        case "number":
            return f"{new}{number}{suffix}" if new else f"{number}-{path.name}"
        case "date":
            day = f"{datetime.fromtimestamp(path.lstat().st_mtime):%Y-%m-%d}"
            return path.name if path.name.startswith(day) else f"{day}-{path.name}"
        case "extension":
            return f"{path.stem}.{new.lstrip('*.')}"
    return path.name.replace(old, new) if "." in old[:1] or old not in stem else stem.replace(old, new) + suffix
