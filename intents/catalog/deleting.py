"""Deleting, and the trash."""

import itertools
import os
from dataclasses import replace
from pathlib import Path

from dwim import Column, Context, Failed, Folder, Plan, Selector, Table, Trash, Words, capability
from dwim.intents.catalog.choosing import choose
from dwim.intents.catalog.listing import within
from dwim.intents.catalog.own import reverse
from dwim.services.effects import trash as system_trash
from dwim.services.effects.effect import Erase, Restore
from dwim.services.effects.forecast import Forecast
from dwim.services.files import contents, search
from dwim.services.files.matching import Named, compile_exclusion
from dwim.services.system import units

CACHES = """__pycache__ .pytest_cache .mypy_cache .ruff_cache .pyre .pytype .ipynb_checkpoints .sass-cache .eslintcache
.parcel-cache .turbo .DS_Store Thumbs.db *.pyc *.pyo""".split()
NOT_OURS = ("node_modules", ".venv", "venv", "site-packages", ".local", ".Trash*")


@capability(
    "trash logs older than 30 days",
    words="force forcibly garbage rubbish",
    changes=True,
    shell="rm -r {files}",
    never=r"\.(?:sh|py) (?:to|in|into) (?:my )?bin$|\bfrom git$|(?<=the )(?:copy|duplicate|backup)(?= of \S+\.\w+)"
    r"|^(?:remove|drop|take) (?!all|every).* from (?:the |this |that )?(?:repo|repository|list|results)$",
)
def trash(context: Context, files: Selector) -> Plan:
    """Move files and folders to the trash.

    Use it to delete, remove or get rid of any files: logs, images, old or large ones. Like rm.
    """
    chosen = choose(context, files, nearest=False)
    return Plan(f"Trash {chosen.label}", [Trash(path) for path in chosen.paths], chosen.notes)


@capability("delete the duplicates in downloads", words="one", changes=True)
def trash_duplicates(context: Context, files: Selector = Selector()) -> Plan:
    """Trash all but one of each set of identical files.

    Use it to dedupe: to delete or remove the duplicates, and keep one copy.
    """
    ranked = next((exception for exception in files.exclude if exception.order), None)  # "but keep the newest"
    if ranked and (ranked.order not in ("newest", "oldest") or ranked.limit != 1):
        raise Failed(
            "not_understood", "Of each set one copy stays: the newest, the oldest, or the shortest name. Say which."
        )
    # What is excepted stays, and so counts as the copy that is kept.
    spared = [exception for exception in files.exclude if exception is not ranked]
    files = search.anchored(context, within(replace(files, exclude=())))
    places = tuple(path for exception in spared for path in (*exception.where, *exception.paths) if path.is_dir())
    wider = replace(files, where=tuple(dict.fromkeys(files.where + places)), exclude=(Selector(names=NOT_OURS),))
    tests, roots, effects, in_projects = (
        list(map(compile_exclusion, spared)),
        {*files.where, *files.paths},
        list[Trash](),
        0,
    )
    for twins in search.follow(context, None, contents.duplicates, wider).rows:
        paths = sorted(twins.paths, key=os.path.getmtime, reverse=ranked.order == "newest") if ranked else twins.paths
        loose = [p for p in map(Path, paths) if not _is_in_a_project(p, roots)]
        in_projects += len(loose) < len(paths)
        free = [
            path
            for path in loose
            if not roots.isdisjoint((path, *path.parents))
            and not any(map(path.is_relative_to, places))
            and not any(test(Named(str(path))) for test in tests)
        ]
        effects += map(Trash, free[len(free) == len(loose) :])
    notes = [f"Of each set, the {ranked.order if ranked else 'shortest name'} stays."] * (not spared)
    notes += ["Files in repositories are left alone."] * bool(in_projects)
    if not effects:
        raise Failed("nothing_matched", "There are no duplicates" + (" outside repositories." if in_projects else "."))
    return Plan(f"Trash {units.counted(len(effects), 'duplicate')}", effects, notes)


def _is_in_a_project(path: Path, roots: set[Path]) -> bool:
    """One below the place that was asked about: there, a second copy is often needed."""
    below = itertools.takewhile(lambda folder: folder not in roots, path.parents)
    return any((folder / ".git").exists() for folder in below)


@capability("clean the caches in this project", changes=True)
def clean_caches(context: Context, folder: Folder | None = None) -> Plan:
    """Trash the caches that tools make again by themselves, such as __pycache__."""
    root = search.folder(context, folder)
    caches = Selector(where=(root,), names=tuple(CACHES), hidden="include", exclude=(Selector(names=NOT_OURS),))
    try:
        chosen = choose(context, replace(caches, depth=0), nearest=False)
    except Failed as error:
        if error.failure.code != "nothing_matched":
            raise
        raise Failed("nothing_matched", f"There are no caches in {context.show(root)}.") from error
    return Plan(
        f"Trash {units.counted(len(chosen.paths), 'cache')}",
        [Trash(path) for path in chosen.paths],
        ['~/.cache is left alone: "empty ~/.cache" takes that.'] * (root == context.home),
    )


@capability("what's in the trash", shell="gio trash --list")
def show_trash(context: Context) -> Table:
    """List what is in the trash, the latest first."""
    items = system_trash.contents(context.env, context.cwd)
    rows = [{"was": str(item.original or item.slot), "deleted": item.deleted} for item in items[: search.MAX_ROWS]]
    note = f'{units.counted(len(items), "item")} · "restore NAME" brings one back' if items else "The trash is empty"
    return Table((Column("was", "path", ""), Column("deleted", "time", "")), rows, note)


@capability("restore {draft.md} from the trash", changes=True)
def restore(context: Context, name: Words) -> Plan:
    """Bring a file back out of the trash.

    Use it to recover or undelete a file that was deleted.
    """
    wanted, items = name.lower().rstrip("/"), system_trash.contents(context.env, context.cwd)
    known = [(item, str(item.original or item.slot).lower()) for item in items]
    matches = [item for item, path in known if path.endswith(f"/{wanted.removeprefix('~/').lstrip('/')}")]
    matches = matches or [item for item, path in known if all(word in Path(path).name for word in wanted.split())]
    for change, _ in reversed(context.undo_store.held()) if not matches else ():
        saved = (effect.path for effect in context.journal.reversal(change) if isinstance(effect, Restore))
        if change.state == "applied" and any(
            str(path).lower().endswith(f"/{wanted.removeprefix('~/')}") for path in saved
        ):
            return reverse(context, "undo", change.id, f"{name} is in the undo store, so this undoes that command.")
    if not matches:
        raise Failed("not_found", f'Nothing in the trash is called {name}. "what\'s in the trash" lists it.')
    latest, forecast = matches[0], Forecast()
    path = forecast.free_name(latest.original or context.cwd / latest.slot.name, "restored")
    notes = [f"It is the latest of {len(matches):,} in the trash that fit."] * (len(matches) > 1)
    return Plan(
        f"Restore {context.show(path)}", [*forecast.missing_folders(path.parent), Restore(path, latest.slot)], notes
    )


@capability(
    "empty the trash",
    changes=True,
    shell="gio trash --empty",
    never=r"\band undo\b|\b(?:skip|bypass|without|instead of)\w* (?:\w+ ){0,2}the (?:trash|bin)\b",
)
def empty_trash(context: Context) -> Plan:
    """Erase everything in the trash for good."""
    items = system_trash.contents(context.env, context.cwd)
    if not items:
        raise Failed("nothing_matched", "The trash is empty.")
    note = "Earlier changes that trashed or replaced these can then no longer be undone."
    return Plan(f"Erase {units.counted(len(items), 'item')} for good", [Erase(item.slot) for item in items], [note])
