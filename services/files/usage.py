"""Disk usage, counted as `du -x` counts it: allocated blocks, hard links once, one volume."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from dwim.services.files.selector import Selector
from dwim.services.files.walk import Found, walk


@dataclass(slots=True)
class Usage:
    path: str
    folder: bool
    size: int = 0
    files: int = 0


def measure(root: str) -> Iterator[Found[Usage]]:
    """One row for each entry of `root`, the largest first."""
    found: Found[Usage] = Found()
    device, linked = os.stat(root).st_dev, set()
    pending: list[tuple[str, Usage | None]] = [(root, None)]

    def summary() -> Found[Usage]:
        rows = sorted(found.rows, key=lambda usage: (-usage.size, usage.path))
        return replace(found, rows=rows, total=len(rows), size=sum(usage.size for usage in rows))

    while pending:
        folder, owner = pending.pop()
        for name, status in _statuses(folder, found):
            is_folder = stat.S_ISDIR(status.st_mode)
            if is_folder and status.st_dev != device:
                continue
            usage = owner or Usage(os.path.join(folder, name), is_folder)
            if owner is None:
                found.rows.append(usage)
            if is_folder:
                pending.append((os.path.join(folder, name), usage))
            else:
                usage.files += 1
                if status.st_nlink > 1:
                    if status.st_ino in linked:
                        continue
                    linked.add(status.st_ino)
            usage.size += status.st_blocks * 512
        if found.due():
            yield summary()
    yield summary()


def _statuses(folder: str, found: Found[Usage]) -> list[tuple[str, os.stat_result]]:
    """Asked for by name within the open folder, which spares the kernel the whole path each time."""
    statuses = []
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        found.cannot_read(folder)
        return []
    try:
        for name in os.listdir(descriptor):
            try:
                statuses.append((name, os.lstat(name, dir_fd=descriptor)))
            except OSError:
                found.cannot_read(os.path.join(folder, name))
    finally:
        os.close(descriptor)
    found.scanned += len(statuses)
    return statuses


class Share(NamedTuple):
    extension: str
    files: int
    size: int


def by_extension(selector: Selector) -> Iterator[Found[Share]]:
    found: Found[Share] = Found()
    files, sizes = Counter[str](), Counter[str]()
    for item in walk(selector, found):
        try:
            if item:
                extension = os.path.splitext(item.name)[1].lower() or "(none)"
                sizes[extension] += item.stat(follow_symlinks=False).st_size
                files[extension] += 1
            elif found.due():
                yield found
        except OSError:
            found.cannot_read(item.path if item else "")
    rows = [Share(extension, files[extension], size) for extension, size in sizes.most_common()]
    yield replace(found, rows=rows, total=files.total(), size=sizes.total())
