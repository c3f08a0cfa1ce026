"""How the changing verbs pick their files. No capabilities here."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from dwim import Context, Failed, Selector, Trash, select
from dwim.intents.catalog.listing import gaps
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast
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


def choose(context: Context, files: Selector, nearest: bool, sparing: Path | None = None, whole: bool = True) -> Chosen:
    """With `nearest`, subfolders count only if nothing matches at the top: "move the PDFs" must not strip them.

    With `whole`, a folder stands for all that is in it.
    """
    files = replace(files, paths=tuple(nearby(context, path, exact=True) for path in files.paths))
    if sparing and not files.paths:
        files = replace(files, exclude=(*files.exclude, Selector(paths=(sparing,))))
    everything = not replace(files, exclude=(), hidden=None).narrows
    found = select(context, files, keep=MAX_EFFECTS + 1, whole=whole)
    said = gaps(context, found, hidden=everything or not found.rows)
    rows, notes = found.rows, [f"{note[0].upper()}{note[1:]}." for note in said]
    tops = (*(files.where or (() if files.paths else (context.cwd,))), *(path.parent for path in files.paths))
    if (
        files.depth is None
        and not files.listed
        and (not (files.takes_folders or files.paths) if everything else nearest)
    ):
        if files.limit and (near := select(context, replace(files, depth=1), whole=True).rows):
            rows = near
        elif (near := [row for row in rows if Path(row.path).parent in tops]) and len(near) < len(rows):
            notes.append(f'{len(rows) - len(near):,} more in subfolders are left alone (add "including subfolders").')
            rows = near
    named = {row.path for row in rows if whole}
    paths = [path for path in dict.fromkeys(Path(row.path) for row in rows) if named.isdisjoint(map(str, path.parents))]
    if not paths:
        notes = _elsewhere(context, files) or notes
        raise Failed("nothing_matched", " ".join(["No file matches, so there is nothing to do.", *notes]))
    if files.one and len(paths) > 1:
        message = f'Which one? {len(paths):,} match. Pick one, or ask again with "all".'
        raise Failed("needs_answer", message, retryable=True, alternatives=tuple(map(context.show, paths[:9])))
    kinds = {row.type == "folder" for row in rows}
    noun = "item" if len(kinds) > 1 else "folder" if True in kinds else "file"
    label = context.show(paths[0]) if len(paths) == 1 else units.counted(len(paths), noun)
    return Chosen(paths, label, notes, tops if everything and (files.takes_folders or files.paths) else ())


def _elsewhere(context: Context, files: Selector) -> list[str]:
    """A change never looks further by itself, but it can say where to."""
    if files.where or files.paths or not (files.kinds or files.names) or context.home not in context.cwd.parents:
        return []
    rows = select(context, replace(files, where=(context.home,), depth=2)).rows
    folders = [context.show(folder) for folder, _ in Counter(Path(row.path).parent for row in rows).most_common(2)]
    return [f'There are some in {" and ".join(folders)}: add "in {folders[0]}".'] if folders else []


def clear_the_way(context: Context, forecast: Forecast, target: Path, overwrite: bool, insist: bool) -> list[Effect]:
    occupant = forecast.find(target)
    if occupant and overwrite and occupant.real == target:
        forecast.play(Trash(target))
        return [Trash(target)]
    if occupant and insist:
        message = f'{context.show(target)} already exists. Choose another name, or add "overwrite".'
        raise Failed("exists", message, "conflict")
    return []
