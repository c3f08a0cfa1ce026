"""Who owns files, and who may do what with them."""

import os
import shlex
import stat
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from dwim import Column, Context, Failed, Offer, Plan, Selector, SetMode, Table, capability, select
from dwim.intents.catalog.choosing import choose
from dwim.intents.catalog.listing import gaps, joined, named_or_below
from dwim.services.capability.slots import Slot, asking, choice
from dwim.services.files.modes import changed_mode, group_name, user_name
from dwim.services.system import programs

MOST_OFFERED = 200


@capability(
    "what are the permissions on deploy.sh",
    words="""to executable writable readable read-only belong belongs owned permission permissions perms owner group
    groups""",
    family="details",
    shell="ls -ld {files}",
)
def permissions(context: Context, files: Selector = Selector()) -> Table:
    """Show the mode, owner and group of files.

    Use it for who owns a file, and who can read, write or execute it.
    """
    found, rows = select(context, named_or_below(context, files)), []
    for entry in found.rows:
        status = os.lstat(entry.path)
        facts = {"permissions": stat.filemode(status.st_mode), "mode": f"{stat.S_IMODE(status.st_mode):o}"}
        rows.append(
            {
                "path": entry.path,
                "type": entry.type,
                **facts,
                "owner": user_name(status.st_uid),
                "group": group_name(status.st_gid),
            }
        )
    columns = (
        Column("permissions", label=""),
        Column("mode"),
        Column("owner"),
        Column("group"),
        Column("path", "path", ""),
    )
    return Table(columns, rows, joined("" if rows else "Nothing matches", *gaps(context, found, hidden=not rows)))


@capability(
    "make deploy.sh executable",
    words="to executable permission permissions perms",
    changes=True,
    shell="chmod +x {files}",
)
def make_executable(context: Context, files: Selector) -> Plan:
    """Let a file be run as a program.

    Use it to make a script executable or runnable. Like chmod +x.
    """
    are_open_folders = all((path := context.cwd / each).is_dir() and os.access(path, os.X_OK) for each in files.paths)
    if files.paths and are_open_folders and files == Selector(paths=files.paths):  # "make the scripts executable"
        files = Selector(where=files.paths, kinds=("script",))
    return _set_modes(context, files, "+x", "Make {} executable")


@capability(
    "make notes.txt <read-only>",
    words="in to away permission permissions perms",
    changes=True,
    shell="chmod {mode} {files}",
    never=r"^(?:let|allow|give|grant) (?!(?:me|us|it|them|those|these|that|all|others?|people|every\w+|any\w+|group"
    r"|owner|world|users?|read|write|full|only|just|no|nobody|myself) )"
    r"[a-z][\w-]*(?= (?:to )?(?:read|write|edit|run|execute)\b"
    r"(?!.* (?:for|to) (?:me|the|all|every)))"
    r"|\b(?:the|this|my) repo(?:sitory)? (?:private|public)$"
    r"|\band (?:all )?(?:of )?its sub-?(?:directories|folders) to\b",
)
def set_mode(context: Context, files: Selector, mode: Annotated[str, Slot("mode")]) -> Plan:
    """Change the permissions of files.

    Use it to make a file read-only, private or writable, or to set a mode such as 644. Like chmod.
    """
    return _set_modes(context, files, mode, f"Set the mode of {{}} to {mode}")


def _set_modes(context: Context, files: Selector, change: str, title: str) -> Plan:
    chosen = choose(context, _with_contents(files), nearest=change == "+x", whole=False)
    real = dict.fromkeys(path.resolve() for path in chosen.paths if not path.is_symlink() or path in files.paths)
    modes = {path: path.stat().st_mode for path in real}
    effects = [
        SetMode(path, new) for path, mode in modes.items() if (new := changed_mode(mode, change)) != stat.S_IMODE(mode)
    ]
    if not effects:
        raise Failed("nothing_matched", f"{chosen.label}: nothing to change.")
    effects.sort(
        key=lambda effect: len(effect.path.parts) * (1 if effect.mode & stat.S_IXUSR else -1)
    )  # enter, then close
    shut = [effect for effect in effects if effect.path.is_dir() and not effect.mode & stat.S_IXUSR]
    notes = [f"Without x, {context.show(shut[0].path)} can no longer be entered."] if shut else []
    return Plan(title.format(chosen.label), effects, chosen.notes + notes)


def _with_contents(files: Selector) -> Selector:
    """ "Recursively" adds what a named folder holds."""
    folders = tuple(filter(Path.is_dir, files.paths))
    return (
        replace(files, where=folders, type="any", hidden="include")
        if files.depth == 0 and folders and not files.where
        else files
    )


@capability("change the owner of notes.txt to <alice>", words="owned belong belongs owner group user to")
def set_owner(
    context: Context,
    files: Selector,
    owner: Annotated[str, asking("To whom?", "name")],
    what: Annotated[
        Literal["user", "group", "both"],
        choice(both="(?:owner|user)(?:ship)? and group(?: ownership)?", group="chgrp|^please group"),
    ] = "user",
) -> Offer:
    """Offer the command that gives files to another user or group.

    Use it to change a file's owner, or hand over its ownership. Like chown.
    """
    chosen = choose(context, files, nearest=False, whole=bool(files.paths))
    if len(chosen.paths) > MOST_OFFERED:
        raise Failed(
            "too_large", f"That is over {MOST_OFFERED} files, too many for one line. Name their folder instead."
        )
    who = user_name(os.getuid()) if owner.lower() in ("me", "myself", "mine") else programs.operand(owner)
    who = f"{who}:{who}" if what == "both" and ":" not in who else who
    words = [
        "chown" if what == "user" or ":" in who else "chgrp",
        *["-R"] * (files.depth == 0 and bool(files.paths)),
        who,
        "--",
    ]
    names = (
        os.path.relpath(path, context.cwd) if path.is_relative_to(context.cwd) else str(path) for path in chosen.paths
    )
    return Offer(f"{programs.as_root(context, *words)} {shlex.join(names)}", note="dwim cannot undo this")
