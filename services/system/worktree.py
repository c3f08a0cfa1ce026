"""What is uncommitted in a repository. The caller stands at its top, and names are relative to that."""

from collections.abc import Iterable
from typing import NamedTuple

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import git

_UNDER_WAY = {
    "rebase-merge": "rebase", "rebase-apply": "rebase", "MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}  # fmt: skip


class Change(NamedTuple):
    code: str
    """Two letters, as in `git status --short`."""
    name: str
    was: str = ""
    """The name before a rename."""

    @property
    def untracked(self) -> bool:
        return self.code == "??"

    @property
    def conflicted(self) -> bool:
        return "U" in self.code or self.code in ("AA", "DD")

    @property
    def staged(self) -> bool:
        return self.code[0] not in " ?" and not self.conflicted

    @property
    def unstaged(self) -> bool:
        return self.code[1] != " "


def status(caller: Caller, *options: str) -> tuple[str, list[Change]]:
    """How the branch stands, in git's words; and the changes."""
    records = iter(git.read(caller, "status", "--porcelain", "--branch", "-z", *options).split("\0")[:-1])
    branch, found = next(records)[3:], []
    for record in records:
        code = record[:2]
        source = next(records) if "R" in code or "C" in code else ""
        found.append(Change(code, record[3:], source if "R" in code else ""))
    return branch, found


def changes(caller: Caller, untracked: bool = True) -> list[Change]:
    """File by file. What happens inside a submodule is that repository's own affair."""
    return status(caller, f"--untracked-files={'all' if untracked else 'no'}", "--ignore-submodules=dirty")[1]


def names(found: Iterable[Change]) -> list[str]:
    return list(dict.fromkeys(name for change in found for name in (change.name, change.was) if name))


def names_since_staging(found: Iterable[Change]) -> list[str]:
    """The old name of a rename that is already staged is in neither the index nor the folder."""
    return names(change._replace(was="") if change.code[0] == "R" else change for change in found)


def committed(caller: Caller) -> dict[str, tuple[str, str]]:
    """The mode and the object of each file in the last commit."""
    listing = git.read(caller, "ls-tree", "-r", "-z", "HEAD") if git.has_commits(caller) else ""
    entries = (record.split("\t", 1) for record in listing.split("\0")[:-1])
    return {name: (facts.split()[0], facts.split()[2]) for facts, name in entries}


def indexed(caller: Caller, found: Iterable[Change]) -> dict[str, tuple[str, str]]:
    """The same for what is staged. A file among `found` that is only meant to be added is not."""
    entries = (record.split("\t", 1) for record in git.read(caller, "ls-files", "--stage", "-z").split("\0")[:-1])
    meant = {change.name for change in found if change.code[1] in "AR"}
    return {name: (facts.split()[0], facts.split()[1]) for facts, name in entries if name not in meant}


def require_settled(caller: Caller) -> None:
    """Git keeps more state in the middle of a merge or its like than an undo could put back."""
    folder = caller.cwd / git.read(caller, "rev-parse", "--git-dir").removesuffix("\n")
    for sign, work in _UNDER_WAY.items():
        if (folder / sign).exists():
            ways = (f"git {work} --continue", f"git {work} --abort")
            message = f"A {work} is under way. End it first, with {' or '.join(ways)}."
            raise Failed("under_way", message, "conflict", alternatives=ways)
    if git.read(caller, "ls-files", "--unmerged"):
        raise Failed("under_way", "Some files have conflicts. Resolve and stage them first.", "conflict")
