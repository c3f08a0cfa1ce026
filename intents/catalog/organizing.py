"""Sorting a folder's loose files into subfolders."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from dwim import Context, Folder, Move, Plan, Selector, Text, capability, select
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


@capability("organize my downloads", changes=True)
def organize(context: Context, folder: Folder | None = None, by: Scheme = "kind") -> Plan | Text:
    """Sort a folder's loose files into subfolders, by kind or by date."""
    root = search.folder(context, folder)
    found = select(context, Selector(where=(root,), type="file", depth=1), keep=MAX_EFFECTS + 1)
    names = {row.path for row in found.rows}
    arriving = {row.path for row in found.rows if row.path.lower().endswith(_STILL_ARRIVING)}
    arriving |= {os.path.splitext(path)[0] for path in arriving} & names  # Firefox's empty stand-in
    loose = [row for row in found.rows if row.type == "file" and row.path not in arriving]
    if not loose:
        return Text(f"{context.show(root)} has no loose files to organize.")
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
