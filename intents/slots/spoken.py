"""Files that are named in words: "the server log" where there is a server.log, and "my ssh config"."""

from dwim.intents.slots.line import ANY, Line
from dwim.intents.slots.places import MARKER, Place, claim_place
from dwim.services.files.kinds import is_kind

_KINDS = "log script zip tarball csv spreadsheet pdf json yaml config".split()
_USUAL = {
    **{name: f"~/.{name}" for name in "bashrc zshrc vimrc gitconfig bash_profile zprofile inputrc npmrc".split()},
    **{name: f".{name}" for name in "gitignore dockerignore editorconfig gitattributes".split()},
    "ssh config": "~/.ssh/config", "git config": "~/.gitconfig", "tmux config": "~/.tmux.conf",
    "tmux conf": "~/.tmux.conf", "hosts file": "/etc/hosts", "fstab": "/etc/fstab",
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
