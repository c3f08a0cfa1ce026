"""New folders, files and links, and making a file executable."""

import os
import stat
from pathlib import Path
from typing import Annotated

from dwim import Context, Destination, Failed, File, Folder, Link, Plan, Selector, SetMode, Write, capability
from dwim.intents.catalog.choosing import choose
from dwim.services.capability.slots import Names, flag
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast
from dwim.services.files import search


def _new_paths(context: Context, names: tuple[str, ...], inside: Path | None) -> list[Path]:
    parent = search.folder(context, inside)
    paths = [Path(os.path.normpath(context.home / n[2:] if n.startswith("~/") else parent / n)) for n in names]
    if taken := next((path for path in paths if os.path.lexists(path)), None):
        raise Failed("exists", f"{context.show(taken)} already exists. Choose another name.", "conflict")
    return list(dict.fromkeys(paths))


@capability(
    """make a folder called {drafts} | create a directory named {output} | new folder {invoices} | make a new folder
    create a folder called {2024} in documents | add a subfolder named {icons} to assets | make a {reports} folder
    i need a new directory called {scratch} | create the folder ~/work/new | make folders called {a}, {b} and {c}
    set up a directory named {data} under src | make me a dir called {tmp} | new directory in lib called {core}
    can you create a folder named "Tax Returns" on my desktop | create an empty folder called {inbox}
    new dir {cache} | add a {vendor} directory here | i need a directory for {invoices}
    start a {trip} folder in pictures""",
    words="spin gimme mkdir directories subdirectory fresh give",
    changes=True,
)
def new_folder(context: Context, names: Names, inside: Folder | None = None) -> Plan:
    """Make a folder."""
    paths, forecast = _new_paths(context, names, inside), Forecast()
    effects = [effect for path in paths for effect in forecast.missing_folders(path)]
    return Plan(f"Make the folder {', '.join(map(context.show, paths))}", effects)


@capability(
    """create an empty file called todo.txt | make a new file named notes.md | new file app.py | create main.go in src
    add a blank file called .gitkeep to assets | touch a file named {done} | make an empty config.json | create a file
    i need a new file called ideas.txt on my desktop | start a new file plan.md | create files a.txt and b.txt
    make a text file called list.txt | give me an empty index.html in dist
    add a .gitkeep to lib | i need an empty CHANGELOG.md | blank __init__.py in src | gimme a fresh scratch.txt""",
    words="placeholder stub drop fresh put python markdown",
    changes=True,
)
def new_file(context: Context, names: Names, inside: Folder | None = None) -> Plan:
    """Make an empty file."""
    paths, forecast = _new_paths(context, names, inside), Forecast()
    effects: list[Effect] = []
    for path in paths:
        effects += [*forecast.missing_folders(path.parent), Write(path, *context.store.add(lambda file: None))]
    return Plan(f"Make the file {', '.join(map(context.show, paths))}", effects)


@capability(
    """make run.sh executable | mark build.py as executable | give setup.sh execute permission
    make the scripts runnable
    set the executable bit on install.sh | let me run start.sh as a program | add exec permissions to tool.py
    make all the shell scripts in lib executable | allow backup.sh to be executed | chmod test.sh so i can run it
    turn on the execute flag for go.sh | run.sh needs to be executable
    add execute permission to a.py | +x on run.sh | make run.sh runnable | grant run rights on go.sh""",
    words="flip +x x rights perms mark able fix",
    changes=True,
)
def make_executable(context: Context, files: Selector, executable: Annotated[bool, flag("executable")] = True) -> Plan:
    """Let a file be run as a program."""
    chosen = choose(context, files, nearest=True)
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in (path.resolve() for path in chosen.paths)}
    # Whoever may read it may run it.
    wanted = {path: mode | (mode & 0o444) >> 2 if executable else mode & ~0o111 for path, mode in modes.items()}
    effects = [SetMode(path, mode) for path, mode in wanted.items() if mode != modes[path]]
    if not effects:
        raise Failed("nothing_matched", f"{chosen.label}: nothing to change.")
    return Plan(f"Make {chosen.label} {'' if executable else 'not '}executable", effects, chosen.notes)


@capability(
    """make a link to notes.txt on my desktop | symlink config.yaml to ~/config.yaml | link src into ~/work
    create a symbolic link to data.csv called latest.csv | make a symlink named {current} pointing to dist
    create a shortcut to the lib folder in documents | soft link run.sh as {start} | add a symlink for main.py in lib
    symlink ~/dotfiles/vimrc here | put a link to report.pdf in downloads | create a symlink that points at assets
    soft link called {latest} pointing at app.zip | shortcut for cv.pdf in documents""",
    words="goes softlink point new",
    changes=True,
)
def link(context: Context, target: File, at: Destination | None = None) -> Plan:
    """Make a symbolic link."""
    target, path = search.existing(context, target), context.cwd / (at or context.cwd)
    if path.is_dir():
        path /= target.name
    if os.path.lexists(path):
        message = f'{context.show(path)} already exists. Name the link: "link to {target.name} called NAME".'
        raise Failed("exists", message, "conflict")
    text = os.path.relpath(target.parent.resolve() / target.name, path.parent.resolve())
    return Plan(f"Link {context.show(path)} to {context.show(target)}", [Link(path, text)])
