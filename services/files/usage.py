"""Disk usage, counted as `du -x` counts it: allocated blocks, hard links once, one volume."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dwim.services.files.walk import Found


@dataclass
class Usage:
    path: str
    folder: bool
    size: int = 0
    apparent: int = 0
    files: int = 0


def measure(root: str) -> Iterator[Found[Usage]]:
    """One row for each entry of `root`, the largest first."""
    found: Found[Usage] = Found()
    device, linked = os.stat(root).st_dev, set()
    pending: list[tuple[str, Usage | None]] = [(root, None)]

    def summary() -> Found[Usage]:
        rows = sorted(found.rows, key=lambda usage: (-usage.size, -usage.apparent, usage.path))
        return replace(found, rows=rows, total=len(rows), size=sum(usage.size for usage in rows))

    while pending:
        folder, owner = pending.pop()
        items = found.listing(folder)
        for item in items:
            try:
                status = item.stat(follow_symlinks=False)
            except OSError:
                found.cannot_read(item.path)
                continue
            is_folder = stat.S_ISDIR(status.st_mode)
            if is_folder and status.st_dev != device:
                continue
            usage = owner or Usage(item.path, is_folder)
            if owner is None:
                found.rows.append(usage)
            if is_folder:
                pending.append((item.path, usage))
            else:
                usage.files += 1
                if status.st_nlink > 1:
                    if status.st_ino in linked:
                        continue
                    linked.add(status.st_ino)
            usage.size += status.st_blocks * 512
            usage.apparent += status.st_size
        if found.due():
            yield summary()
    yield summary()
