"""How the changing verbs pick their files. No capabilities here."""

from dataclasses import dataclass, replace
from pathlib import Path

from dwim import Context, Failed, Selector, select
from dwim.intents.catalog.listing import gaps
from dwim.services.effects.sealing import MAX_EFFECTS
from dwim.services.files.search import nearby
from dwim.services.system import units


@dataclass(frozen=True)
class Chosen:
    paths: list[Path]
    label: str
    notes: list[str]
    tops: tuple[Path, ...] = ()
    """The folders below which the paths keep their layout, where an exception has split a folder."""

    def place_of(self, path: Path) -> Path:
        top = next((parent for parent in path.parents if parent in self.tops), path.parent)
        return path.relative_to(top)


def choose(context: Context, files: Selector, nearest: bool, sparing: Path | None = None) -> Chosen:
    """With `nearest`, subfolders count only if nothing matches at the top: "move the PDFs" must not strip them."""
    files = replace(files, paths=tuple(nearby(context, path, exact=True) for path in files.paths))
    if sparing and not files.paths:
        files = replace(files, exclude=(*files.exclude, Selector(paths=(sparing,))))
    everything = not replace(files, exclude=(), hidden=None).narrows
    found = select(context, files, keep=MAX_EFFECTS + 1, whole=True)
    said = gaps(context, found, hidden=everything or not found.rows)
    rows, notes = found.rows, [f"{note[0].upper()}{note[1:]}." for note in said]
    tops = (*(files.where or (() if files.paths else (context.cwd,))), *(path.parent for path in files.paths))
    if files.depth is None and (not (files.takes_folders or files.paths) if everything else nearest):
        if files.limit and (near := select(context, replace(files, depth=1), whole=True).rows):
            rows = near
        elif (near := [row for row in rows if Path(row.path).parent in tops]) and len(near) < len(rows):
            notes.append(f'{len(rows) - len(near):,} more in subfolders are left alone (add "including subfolders").')
            rows = near
    named = {row.path for row in rows}
    paths = [path for path in dict.fromkeys(Path(row.path) for row in rows) if named.isdisjoint(map(str, path.parents))]
    if not paths:
        raise Failed("nothing_matched", " ".join(["No file matches, so there is nothing to do.", *notes]))
    if files.one and len(paths) > 1:
        choices = tuple(map(context.show, paths[:5]))
        message = (
            f'Which one? {len(paths):,} match: {", ".join(choices)}{" …" * (len(paths) > 5)}. Name it, or say "all".'
        )
        raise Failed("needs_answer", message, retryable=True, alternatives=choices)
    kinds = {row.type == "folder" for row in rows}
    noun = "item" if len(kinds) > 1 else "folder" if True in kinds else "file"
    label = context.show(paths[0]) if len(paths) == 1 else units.counted(len(paths), noun)
    return Chosen(paths, label, notes, tops if everything and (files.takes_folders or files.paths) else ())
