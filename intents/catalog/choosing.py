"""How the changing verbs pick their files. No capabilities here."""

from dataclasses import dataclass, replace
from pathlib import Path

from dwim import Context, Failed, Selector, select
from dwim.intents.catalog.listing import gaps
from dwim.services.effects.sealing import MAX_EFFECTS
from dwim.services.system import units


@dataclass(frozen=True)
class Chosen:
    paths: list[Path]
    label: str
    notes: list[str]


def choose(context: Context, files: Selector, nearest: bool, sparing: Path | None = None) -> Chosen:
    """With `nearest`, subfolders count only if nothing matches at the top: "move the PDFs" must not strip them."""
    if sparing:
        files = replace(files, exclude=(*files.exclude, Selector(paths=(sparing,))))
    whole_folders = not replace(files, exclude=(), hidden=None).narrows and not files.paths
    found = select(context, files, keep=MAX_EFFECTS + 1, whole=True)
    rows, notes = found.rows, [f"{note[0].upper()}{note[1:]}." for note in gaps(context, found, whole_folders)]
    if files.depth is None and (nearest or whole_folders):
        tops = {*(files.where or (context.cwd,)), *(path.parent for path in files.paths)}
        if files.limit and (near := select(context, replace(files, depth=1), whole=True).rows):
            rows = near
        elif (near := [row for row in rows if Path(row.path).parent in tops]) and len(near) < len(rows):
            notes.append(f'{len(rows) - len(near):,} more in subfolders are left alone (add "including subfolders").')
            rows = near
    named = {row.path for row in rows}
    paths = [path for path in dict.fromkeys(Path(row.path) for row in rows) if named.isdisjoint(map(str, path.parents))]
    if not paths:
        raise Failed("nothing_matched", " ".join(["No file matches, so there is nothing to do.", *notes]))
    kinds = {row.type == "folder" for row in rows}
    noun = "item" if len(kinds) > 1 else "folder" if True in kinds else "file"
    return Chosen(paths, context.show(paths[0]) if len(paths) == 1 else units.counted(len(paths), noun), notes)
