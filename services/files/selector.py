"""The one way to choose files, shared by every file verb."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

from dwim.services.capability.slots import Slot

Order = Literal["largest", "smallest", "newest", "oldest", "name"]


@dataclass(frozen=True)
class Selector:
    """A file is chosen if it meets every field that is set, and any one value within a field."""

    slot: ClassVar[Slot] = Slot("files")

    paths: tuple[Path, ...] = ()
    """Files and folders named outright. Alone they must meet the conditions; beside `where` they are added."""
    where: tuple[Path, ...] = ()
    """Folders to look in. With neither this nor `paths`, the current one."""
    type: Literal["file", "folder", "link", "any", "both", "socket", "fifo", "block", "character"] | None = None
    """With "both", a folder is judged by its own ending and times too, as "files and folders from today" asks."""
    kinds: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """Shell patterns, in any letter case."""
    min_size: int | None = None
    max_size: int | None = None
    after: float | None = None
    before: float | None = None
    clock: Literal["modified", "accessed", "changed"] = "modified"
    """ "Changed" is the last change of any kind, to the mode or the owner too."""
    newer: Path | None = None
    older: Path | None = None
    content: str | None = None
    owner: str | None = None
    group: str | None = None
    mode: int | None = None
    permits: tuple[str, ...] = ()
    """Bits that must all be set, or clear, as chmod spells them: o+w, u-w."""
    broken: bool = False
    executable: bool = False
    empty: bool = False
    hidden: Literal["include", "only", "skip"] | None = None
    """By default hidden entries are skipped, unless a name asks for them."""
    depth: int | None = None
    """1 is the folder's own entries; 0 or none is every level."""
    exclude: tuple["Selector", ...] = ()
    order: Order | None = None
    limit: int | None = None
    one: bool = False
    """It was said in the singular, so a change must ask if several match."""
    listed: bool = False
    """`paths` are an earlier answer's: each stands for itself, and none is a name to look for or a place to look in."""

    @property
    def narrows(self) -> bool:
        """Whether it has any condition, beyond a place and a type."""
        return (
            replace(self, paths=(), where=(), type=None, depth=None, order=None, one=False, listed=False) != Selector()
        )

    @property
    def takes_folders(self) -> bool:
        """Size, age and kind are asked of files unless folders are asked for: an old folder has new files."""
        ranked = self.order not in (None, "name") or any(exception.limit for exception in self.exclude)
        about_files = self.kinds or self.content or self.executable or ranked
        limits = (self.min_size, self.max_size, self.after, self.before, self.newer, self.older)
        if self.type == "both":
            return not (self.content or self.executable or self.min_size or self.max_size is not None)
        if self.type == "any" or (self.type is None and (self.names or self.listed)):
            return not about_files and all(limit is None for limit in limits)
        return self.type == "folder"
