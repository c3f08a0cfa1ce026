"""Sorting a folder's loose files into subfolders."""

import os
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from dwim import Context, Failed, Folder, Move, Plan, Selector, Text, capability, select
from dwim.services.capability.slots import choice
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast, split_suffix
from dwim.services.effects.sealing import MAX_EFFECTS
from dwim.services.files import search
from dwim.services.files.kinds import KINDS, is_kind
from dwim.services.files.walk import Entry
from dwim.services.system import units

_FOLDERS = {
    "image": "Images", "video": "Videos", "audio": "Audio", "document": "Documents", "spreadsheet": "Spreadsheets",
    "presentation": "Presentations", "archive": "Archives", "installer": "Installers", "font": "Fonts",
    "code": "Code", "data": "Data",
}  # fmt: skip
_STILL_ARRIVING = tuple(f".{extension}" for extension in KINDS["unfinished"])
_BY = r"(?:by|per|according to|based on|for each) (?:the |their )?(?:file |modification |modified )?"

Scheme = Annotated[
    Literal["kind", "extension", "month", "year"],
    choice(
        month=rf"{_BY}(?:year (?:and|then) month|dates?|months?)|(?:monthly|dated|date|month)(?= (?:sub)?folders)",
        year=rf"{_BY}years?|(?:yearly|year)(?= (?:sub)?folders)",
        extension=rf"{_BY}extensions?",
        kind=rf"{_BY}(?:file ?)?(?:kinds?|types?|category|categories|format)(?: of file)?",
    ),
]


@capability(
    "organize my downloads",
    words="folder folders subfolder subfolders sub-folders subdirs dirs directories subdirectories group one",
    changes=True,
    never=r"\b(?:git )?(?:repo(?:sitory)?|codebase|imports|code(?= ?$| in ))\b"
    r"|^sort\b(?=(?! out)(?!.*folders).* by (?:date|time|name|age)$| (?:them|those|these) by \w+$)",
)
def organize(
    context: Context, folder: Folder | None = None, by: Scheme = "kind", files: Selector = Selector()
) -> Plan | Text:
    """Sort a folder's loose files into subfolders, by kind or by date."""
    if len(files.paths) == 1 and files.paths[0].is_dir():
        files = replace(files, paths=(), where=files.paths, listed=False, one=False)
    places = {*files.where, *(path.parent for path in files.paths), *filter(None, [folder])}
    if len(places) > 1:
        raise Failed("ambiguous", "It organizes one folder at a time. Name the first.")
    root = search.folder(context, next(iter(places), None))
    which = files if files.paths else replace(files, where=(root,), type="file", depth=1)
    found = select(context, which, keep=MAX_EFFECTS + 1)
    names = {row.path for row in found.rows}
    arriving = {row.path for row in found.rows if row.path.lower().endswith(_STILL_ARRIVING)}
    arriving |= {os.path.splitext(path)[0] for path in arriving} & names  # Firefox's empty stand-in
    loose = [row for row in found.rows if row.type == "file" and row.path not in arriving]
    if not loose:
        return Text(f"{context.show(root)} has no loose files to organize.")
    if _are_source(context, root, loose):
        message = f"{context.show(root)} holds a project's code, which would break if it were sorted into folders."
        raise Failed("not_understood", message, alternatives=("clean the caches", "run the linter"))
    forecast = Forecast()
    effects: list[Effect] = []
    homes = {name.lower(): root / name for name in os.listdir(root) if (root / name).is_dir()}
    for row in sorted(loose, key=lambda row: _group(row, by)):
        group = _group(row, by)
        if group.lower() not in homes:
            homes[group.lower()] = forecast.free_name(root / group)
            effects += forecast.missing_folders(homes[group.lower()])
        effects.append(Move(Path(row.path), forecast.free_name(homes[group.lower()] / Path(row.path).name)))
        forecast.play(effects[-1])
    notes = []
    if stay := len(found.rows) - len(loose):
        notes.append(
            f"{units.counted(stay, 'link or unfinished download', 'links or unfinished downloads')} left in place."
        )
    if (root / ".git").exists():
        notes.append("This is a git repository: moving its files may break it.")
    return Plan(f"Organize {units.counted(len(loose), 'file')} in {context.show(root)} by {by}", effects, notes)


def _group(entry: Entry, by: str) -> str:
    name = os.path.basename(entry.path)
    if by == "kind":
        return next((folder for kind, folder in _FOLDERS.items() if is_kind(name, kind)), "Other")
    if by == "extension":
        return split_suffix(name)[1].lower().strip(".") or "Other"
    return datetime.fromtimestamp(entry.modified).strftime("%Y-%m" if by == "month" else "%Y")


def _are_source(context: Context, root: Path, files: list[Entry]) -> bool:
    """A repository of dotfiles makes no project of the whole home."""
    below_home = (folder for folder in (root, *root.parents) if not context.home.is_relative_to(folder))
    return any(is_kind(row.path, "code") for row in files) and any((top / ".git").exists() for top in below_home)
