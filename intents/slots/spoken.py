"""Files that are named in words: "the server log" where there is a server.log, and "my ssh config"."""

import re
from collections.abc import Callable, Sequence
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
    for found in line.scan(rf"{MARKER}(?:the|my) (?P<x>[a-z]{{3,}} [a-z]{{3,}})(?=$| (?:to|into|in|and|,)(?!\S))"):
        words = found["x"].split()
        if len(alike := _at_hand(line, (), words[0], {*words}.__eq__)) == 1:
            claim_place(found, Place(alike[0], alike[0].name, folder=False))  # Boarding Pass.pdf, resume_old.pdf
    for found in line.scan(rf"{MARKER}(?:the|my) (?P<stem>{ANY}) (?P<kind>{'|'.join(_KINDS)})(?: file)?"):
        names = (name for lower, name in around.names(around.cwd).items() if lower.startswith(f"{found['stem']}."))
        if len(named := [name for name in names if is_kind(name, found["kind"])]) == 1:
            claim_place(found, Place(around.cwd / named[0], named[0], folder=False))
    for found in line.scan(rf"{MARKER}(?:(?:the|my|an?) |(?<=to )|(?<=in ))(?P<x>{'|'.join(_USUAL)})(?: file)?"):
        if not around.entry(around.cwd, found["x"]) and line.word(0) not in ("make", "create"):
            claim_place(found, Place(around.path(_USUAL[found["x"]]), _USUAL[found["x"]], folder=False))


def name_of_several(line: Line, index: int, folders: Sequence[Path], least: int = 2) -> str | None:
    """ "The invoices" are the files with that word in their names, where there are at `least` so many."""
    word = line.word(index)
    one = word.removesuffix("s") if not word.endswith("ss") else word
    if line.word(index - 1) not in ("the", "my", "all") or not one.isalpha() or (least > 1 and one == word):
        return None
    if len(one) < 4 or one in ("change", "edit", "thing", "item", "rest", "file", "folder", "original", "copy"):
        return None
    are_enough = len(_at_hand(line, folders, one, lambda words: one in words)) >= least
    return f"*{one}*" if are_enough and not line.around.entry(line.around.cwd, word) else None


def _at_hand(line: Line, folders: Sequence[Path], first: str, fits: Callable[[set[str]], bool]) -> list[Path]:
    """The files on the screen, and in those folders or here, whose names have the `first` word and words that fit."""
    around = line.around
    listed = (Path(path) for row in around.focus.rows if first in (path := str(row.get("path", ""))).lower())
    inside = (
        folder / name
        for folder in folders or (around.cwd,)
        for lower, name in around.names(folder).items()
        if first in lower
    )
    return [
        path for path in {*listed, *inside} if path.suffix and fits({*re.findall(r"[a-z]+|\d+", path.stem.lower())})
    ]
