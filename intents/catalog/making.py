"""New folders, files and links."""

import os
from pathlib import Path

from dwim import Context, Destination, Failed, File, Folder, Link, Plan, Write, capability
from dwim.services.capability.slots import Names
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast
from dwim.services.files import search


def _new_paths(context: Context, names: tuple[str, ...], inside: Path | None) -> tuple[list[Path], list[str]]:
    parent = search.folder(context, inside)
    paths = [Path(os.path.normpath(context.home / n[2:] if n.startswith("~/") else parent / n)) for n in names]
    if all(map(os.path.lexists, paths)):
        raise Failed("exists", f"{context.show(paths[0])} already exists. Choose another name.", "conflict")
    notes = [f"{context.show(path)} is there already." for path in paths if os.path.lexists(path)]
    return [path for path in dict.fromkeys(paths) if not os.path.lexists(path)], notes


@capability("make a folder called {drafts}", changes=True, shell="mkdir -p {names}")
def new_folder(context: Context, names: Names, inside: Folder | None = None) -> Plan:
    """Make a folder.

    Use it to create a new directory with a name. Like mkdir.
    """
    (paths, notes), forecast = _new_paths(context, names, inside), Forecast()
    effects = [effect for path in paths for effect in forecast.missing_folders(path)]
    return Plan(f"Make the folder {', '.join(map(context.show, paths))}", effects, notes)


@capability("create an empty file called {ideas.txt}", changes=True, shell="touch {names}")
def new_file(context: Context, names: Names, inside: Folder | None = None) -> Plan:
    """Make an empty file.

    Use it to create a new, blank file with a name. Like touch.
    """
    (paths, notes), forecast = _new_paths(context, names, inside), Forecast()
    effects: list[Effect] = []
    for path in paths:
        effects += [*forecast.missing_folders(path.parent), Write(path, *context.store.add(lambda file: None))]
    return Plan(f"Make the file {', '.join(map(context.show, paths))}", effects, notes)


@capability("make a link to notes.txt on my <desktop>", changes=True, shell="ln -sr {file}[ {at}]")
def link(context: Context, file: File, at: Destination | None = None) -> Plan:
    """Make a symbolic link."""
    target, path = search.nearby(context, file), context.cwd / (at or context.cwd)
    if path.is_dir():
        path /= target.name
    if os.path.lexists(path):
        message = f'{context.show(path)} already exists. Name the link: "link to {target.name} called NAME".'
        raise Failed("exists", message, "conflict")
    text = os.path.relpath(target.parent.resolve() / target.name, path.parent.resolve())
    return Plan(f"Link {context.show(path)} to {context.show(target)}", [Link(path, text)])
