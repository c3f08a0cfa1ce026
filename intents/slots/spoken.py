"""Files that are named in words: "the server log" where there is a server.log, and "my ssh config"."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from dwim.intents.slots.line import ANY, Line
from dwim.intents.slots.places import MARKER, Place, claim_place
from dwim.services.files.kinds import is_kind

_KINDS = "log script zip tarball csv spreadsheet pdf json yaml config".split()
STARTUP_FILES = ".bashrc .zshrc .vimrc .gitconfig .bash_profile .zprofile .inputrc".split()
_USUAL = {
    **{name[1:]: f"~/{name}" for name in (*STARTUP_FILES, ".npmrc")},
    **{name: f".{name}" for name in "gitignore dockerignore editorconfig gitattributes".split()},
    "ssh config": "~/.ssh/config", "git config": "~/.gitconfig", "tmux config": "~/.tmux.conf",
    "tmux conf": "~/.tmux.conf", "hosts file": "/etc/hosts", "fstab": "/etc/fstab", "env file": ".env",
}  # fmt: skip


def find(line: Line) -> None:
    around = line.around
    for found in line.scan(rf"{MARKER}(?:the|my) (?P<stem>{ANY}) (?P<kind>{'|'.join(_KINDS)})(?: file)?"):
        names = (name for lower, name in around.names(around.cwd).items() if lower.startswith(f"{found['stem']}."))
        if len(alike := [name for name in names if is_kind(name, found["kind"])]) == 1:
            claim_place(found, Place(around.cwd / alike[0], alike[0], folder=False))
    for found in line.scan(rf"{MARKER}(?:(?:the|my|an?) |(?<=to )|(?<=in ))(?P<x>{'|'.join(_USUAL)})(?: file)?"):
        if not around.entry(around.cwd, found["x"]) and line.word(0) not in ("make", "create"):
            claim_place(found, Place(around.path(_USUAL[found["x"]]), _USUAL[found["x"]], folder=False))


def name_of_several(line: Line, index: int, folders: Sequence[Path]) -> str | None:
    """ "The invoices" are the files with that word in their names, where there are several such."""
    around, word = line.around, line.word(index)
    if line.word(index - 1) not in ("the", "my", "all") or not re.fullmatch(r"[a-z]{3,}[^s]s", word):
        return None
    listed = (os.path.basename(row["path"]).lower() for row in around.focus.rows if "path" in row)
    names = {*listed, *(name for folder in folders or (around.cwd,) for name in around.names(folder))}
    are_several = word not in names and sum(word[:-1] in re.split(r"[^a-z]+", name)[:-1] for name in names) > 1
    return f"*{word[:-1]}*" if are_several and word not in ("changes", "edits", "things", "items", "ones") else None
