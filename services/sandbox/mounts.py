"""The mount table, as far as overlays care."""

import contextlib
import os
import re
from pathlib import Path
from typing import NamedTuple

_NEVER_OVERLAID = frozenset("proc sysfs devtmpfs devpts cgroup cgroup2 autofs vfat exfat msdos fuse".split())
_NEVER_UPPER = frozenset("nfs nfs4 cifs smb3 ecryptfs overlay 9p virtiofs fuseblk ceph lustre".split())


class Mount(NamedTuple):
    type: str
    writable: bool

    @property
    def can_be_overlaid(self) -> bool:
        return self.writable and self.type.partition(".")[0] not in _NEVER_OVERLAID

    @property
    def can_hold_changes(self) -> bool:
        return self.can_be_overlaid and self.type not in _NEVER_UPPER


def mount_table() -> dict[Path, Mount]:
    table = {Path("/"): Mount("", True)}
    with contextlib.suppress(FileNotFoundError):
        for line in Path("/proc/self/mountinfo").read_bytes().splitlines():
            fields = line.split(b" ")
            point = os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), fields[4]))
            table[Path(point)] = Mount(fields[fields.index(b"-") + 1].decode(), fields[5].startswith(b"rw"))
    return table


def mount_of(path: Path, table: dict[Path, Mount]) -> Mount:
    return next(table[folder] for folder in (path, *path.parents) if folder in table)
