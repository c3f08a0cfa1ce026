"""Checks of the files that the user writes, and of who can reach them."""

import re
import stat
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.config import keys, settings
from dwim.services.doctor.finding import Finding, fine
from dwim.services.effects.effect import Move, SetMode
from dwim.services.failure import Failed
from dwim.services.system import units


def config(context: Context) -> Finding:
    from dwim.services.config.yaml_file import read_bounded

    path = context.staff.folders.config / settings.FILE
    try:
        settings.load_settings(path.parent)
    except Failed as error:
        mended = path.stat().st_size < 1 << 20 and _without_faulty_lines(read_bounded(path), path)
        cost, remedy = "The shell runs on its defaults, and the other commands refuse to run.", "Mend that line."
        return Finding("fail", str(error), cost, remedy, contents={path.resolve(): mended} if mended else {})
    return fine(context.show(path) if path.exists() else "the defaults; `dwim init` writes a commented file")


def _without_faulty_lines(source: bytes, path: Path) -> bytes | None:
    """They become comments. One that was meant to hide or protect something is left for the user."""
    from dwim.services.config.yaml_file import parse_yaml

    lines = source.splitlines(keepends=True)
    while True:
        try:
            parse_yaml(b"".join(lines), path.name, settings.Settings)
            return b"".join(lines)
        except Failed as error:
            place = int(match[1]) - 1 if (match := re.search(r", line (\d+):", str(error))) else len(lines)
            if place >= len(lines) or re.match(rb"[\s#-]|\xef\xbb\xbf|.*(?:hid|cred)", lines[place].lower()):
                return None
            lines[place] = b"# " + lines[place]


def policy(context: Context) -> Finding:
    file = context.oversight.policy
    if not (book := file.current()).problem:
        return fine(units.counted(len(book.policy.rules), "rule") if file.path.exists() else "the defaults")
    contents = {} if book.is_lost else {file.path.resolve(): file.last_good.read_bytes()}
    remedy = "Mend that line" + ", or go back to the last good policy" * bool(contents) + "."
    return Finding("fail", book.problem, "Your latest rules do not hold.", remedy, contents=contents)


def files(context: Context) -> Finding:
    from dwim.services.doctor import kinds

    folder = context.staff.folders.config
    listed = [each for each in kinds.files_in(folder) if each[0] not in ("config", "policy", "plugin", "keys")]
    strays = kinds.strays_in(folder)
    unread = [f"dwim reads {name}, and not {path.name}." for path, name in strays.items()]
    free = {name: path for path, name in strays.items() if not (folder / name).exists() and ".y" in path.name.lower()}
    moves = [Move(path, folder / name) for name, path in free.items()]
    if faults := [fault for each in listed if (fault := kinds.fault_of(context, *each))]:
        found = " ".join([faults[0], *[f"And {len(faults) - 1} more."] * (len(faults) > 1), *unread])
        return Finding(
            "fail", found, "What such a file sets up is skipped.", "Mend it. `dwim validate` lists all.", moves
        )
    if unread:
        return Finding("warn", " ".join(unread), "What it holds has no effect.", "Rename it.", moves)
    return fine(f"{units.counted(len(listed), 'file')} of daemons, recipes, agents, models and the like")


def plugins(context: Context) -> Finding:
    if problems := context.registry.problems:
        return Finding("fail", " ".join(problems), "Its capabilities are missing.", "Mend or remove it.")
    return fine(f"{len([*context.registry])} capabilities are loaded")


def permissions(context: Context) -> Finding:
    folders = context.staff.folders
    private = [folders.config / keys.FILE, folders.state, *folders.state.glob("*.token"), folders.memory]
    trusted = [folders.config, *folders.config.glob("*.*"), *folders.config.glob("*/"), *folders.config.glob("*/*")]
    masks = dict.fromkeys(trusted, 0o002) | dict.fromkeys(private, 0o077)
    modes = {path.resolve(): (stat.S_IMODE(path.stat().st_mode), mask) for path, mask in masks.items() if path.exists()}
    if not (effects := [SetMode(path, mode & ~(mask | 0o020)) for path, (mode, mask) in modes.items() if mode & mask]):
        return fine("keys, tokens, history and settings are yours alone")
    names = ", ".join(context.show(effect.path) for effect in effects[:3]) + ", …" * (len(effects) > 3)
    cost = "They could read your keys and history, or change what dwim runs. dwim uses no key that is open."
    return Finding("fail", f"Other users can reach {names}.", cost, "Close them with chmod.", effects)


def stored_keys(context: Context) -> Finding:
    store = keys.Keys(context.env)
    try:
        names = store.stored()
    except Failed as error:
        return Finding("fail", str(error), "Models and servers that need a stored key fail.", "Do as that says.")
    try:
        missing = [name for name in names if not store.get(name)]
    except Failed as error:
        return Finding("warn", str(error), "What needs that key fails.", "Or store it with: dwim keys set NAME --file")
    if missing:
        remedy = f"Store it again: dwim keys set {missing[0]}"
        return Finding("fail", f"The keyring no longer has {missing[0]}.", "What needs it fails.", remedy)
    return fine(f"{len(names)} stored")
