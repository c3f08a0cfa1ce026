"""Packing and unpacking zip and tar. Both only fill the content store; the plan does the rest."""

import bz2
import gzip
import lzma
import os
import shutil
import stat
import sys
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal

from dwim.services.capability.context import Caller
from dwim.services.effects.sealing import MAX_EFFECTS
from dwim.services.effects.store import Store
from dwim.services.effects.transfer import Pulse
from dwim.services.failure import Failed
from dwim.services.system import programs

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMATS = {
    ".zip": "zip", ".tar.gz": "gz", ".tgz": "gz", ".tar.bz2": "bz2", ".tbz2": "bz2", ".tar.xz": "xz",
    ".txz": "xz", ".tar": "", ".tar.zst": "zst", ".tzst": "zst", ".7z": "7zip", ".rar": "rar", ".jar": "zip",
    ".whl": "zip",
}  # fmt: skip
STREAMS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_DAMAGED = (
    zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zstd.ZstdError,
)  # fmt: skip


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    type: Literal["file", "folder", "link"]
    content: str = ""
    """A hash in the store, or a link's target."""
    size: int = 0
    mode: int | None = None
    modified: float | None = None


def suffix_of(name: str) -> str | None:
    return next((suffix for suffix in FORMATS if name.lower().endswith(suffix)), None)


class _Watched:
    """A file that checks in at each read, so that one huge member can be stopped too."""

    def __init__(self, file: IO[bytes], check: Pulse) -> None:
        self._file, self._check = file, check

    def read(self, size: int = -1) -> bytes:
        self._check()
        return self._file.read(size)


def compress(caller: Caller, path: Path, suffix: str, into: IO[bytes]) -> None:
    with path.open("rb") as file, STREAMS[suffix](into, "wb") as packed:
        shutil.copyfileobj(_Watched(file, caller.pulse), packed, 1 << 20)


def pack(caller: Caller, paths: Sequence[Path], base: Path, suffix: str, into: IO[bytes]) -> None:
    members, format = [(path, str(path.relative_to(base))) for top in paths for path in _tree(top)], FORMATS[suffix]
    if format == "zip":
        _pack_zip(members, into, caller.pulse)
    elif format == "7zip":
        with tempfile.NamedTemporaryFile() as tar:
            _pack_tar(members, tar, caller.pulse)
            tar.flush()
            with _converted(caller, Path(tar.name), format) as converted, converted.open("rb") as file:
                shutil.copyfileobj(file, into)
    elif format == "rar":
        raise Failed("bad_archive", "Only the rar program can write a .rar. Ask for a zip or a 7z.")
    else:
        with ExitStack() as stack:
            _pack_tar(members, stack.enter_context(STREAMS[f".{format}"](into, "wb")) if format else into, caller.pulse)


@contextmanager
def _converted(caller: Caller, path: Path, format: str) -> Iterator[Path]:
    """7z and rar go through bsdtar, from one archive straight to another: it unpacks nothing itself."""
    if not programs.installed(caller, "bsdtar"):
        raise Failed("missing_program", '7z and rar need bsdtar. Try "install libarchive-tools".', "unavailable")
    with tempfile.TemporaryDirectory() as scratch:
        words = ("--format", format, "-cf", f"{scratch}/converted", f"@{path}")
        done = programs.run(caller, "bsdtar", *words, seconds=None, env={"LC_ALL": "C.UTF-8"})
        if done.status:
            raise Failed("bad_archive", f"{path.name} cannot be converted. {done.errors.splitlines()[0]}")
        yield Path(scratch, "converted")


@contextmanager
def _tar(caller: Caller, path: Path) -> Iterator[tarfile.TarFile | None]:
    format = FORMATS.get(suffix_of(path.name) or "")
    with ExitStack() as stack:
        if format in ("7zip", "rar"):
            path = stack.enter_context(_converted(caller, path, "pax"))
        if format == "zst":
            yield stack.enter_context(tarfile.open(fileobj=stack.enter_context(zstd.open(path))))
        else:
            yield stack.enter_context(tarfile.open(path)) if tarfile.is_tarfile(path) else None


def _pack_tar(members: Sequence[tuple[Path, str]], into: IO[bytes], pulse: Pulse) -> None:
    with tarfile.open(fileobj=into, mode="w") as archive:
        for path, name in members:
            pulse()
            info = archive.gettarinfo(path, name)
            if info and info.isreg():
                with path.open("rb") as file:
                    archive.addfile(info, _Watched(file, pulse))
            elif info:
                archive.addfile(info)


def _tree(top: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    yield top
    if top.is_dir() and not top.is_symlink():
        for folder, folders, files in os.walk(top, onerror=fail):
            folders.sort()
            yield from (Path(folder, name) for name in sorted(folders + files))


def _pack_zip(members: Sequence[tuple[Path, str]], into: IO[bytes], pulse: Pulse) -> None:
    with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path, name in members:
            pulse()
            mode = path.lstat().st_mode
            if name.encode(errors="ignore").decode() != name or stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
                raise Failed("bad_archive", f"A zip cannot hold {path}. Ask for a tar.gz instead.")
            if stat.S_ISLNK(mode):
                info = zipfile.ZipInfo(name)
                info.external_attr = mode << 16
                archive.writestr(info, os.fsencode(os.readlink(path)))
            elif stat.S_ISDIR(mode):
                archive.write(path, name)
            else:
                info = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
                info.compress_type = zipfile.ZIP_DEFLATED
                with path.open("rb") as file, archive.open(info, "w") as member:
                    shutil.copyfileobj(_Watched(file, pulse), member, 1 << 20)


def unpack(caller: Caller, path: Path, store: Store) -> list[Member]:
    """The members, with their content in the store. One that would land outside its folder fails it all."""

    def keep(file: IO[bytes]) -> tuple[str, int]:
        return store.add(lambda into: shutil.copyfileobj(_Watched(file, leave_room), into, 1 << 20))

    def leave_room() -> None:
        caller.pulse()
        if shutil.disk_usage(store.folder).free < free // 2:  # it is written twice: here, then in place
            raise Failed("disk_full", f"{path.name} unpacks to more than half of the free space.", "system")

    store.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    free = shutil.disk_usage(store.folder).free
    members: dict[PurePosixPath, Member] = {}
    try:
        for member in _members(caller, path, keep):
            caller.pulse()
            if member.path.is_absolute() or ".." in member.path.parts:
                raise Failed("bad_archive", f"{path.name} would write outside its folder ({member.path}).")
            if len(members) > MAX_EFFECTS:
                raise Failed("too_large", f"{path.name} has over {MAX_EFFECTS:,} entries. Use tar or unzip.")
            if member.path.parts:
                members[member.path] = member
        leaves = {name for name, member in members.items() if member.type != "folder"}
        if through := next((name for name in members if not leaves.isdisjoint(name.parents)), None):
            raise Failed("bad_archive", f"{path.name} would write through a link or a file ({through}).")
    except BaseException as error:
        store.drop(member.content for member in members.values() if member.type == "file")
        if isinstance(error, _DAMAGED):
            message = f"{path.name} is damaged, or is not an archive. Check it with file."
            raise Failed("bad_archive", message) from error
        raise
    return list(members.values())


Keep = Callable[[IO[bytes]], tuple[str, int]]


def _members(caller: Caller, path: Path, keep: Keep) -> Iterator[Member]:
    if not path.is_file():
        raise Failed("bad_archive", f"{path.name} is not a file. Name an archive.")
    with _tar(caller, path) as archive:
        if archive:
            yield from _tar_members(path, archive, keep)
        elif opener := STREAMS.get(path.suffix.lower()):
            with opener(path) as file:
                yield Member(PurePosixPath(path.stem), "file", *keep(file))
        else:
            yield from _zip_members(path, keep)


def _tar_members(path: Path, archive: tarfile.TarFile, keep: Keep) -> Iterator[Member]:
    for info in archive:
        name = PurePosixPath(info.name)
        if info.isdir():
            yield Member(name, "folder")
        elif info.issym():
            yield Member(name, "link", info.linkname)
        elif file := archive.extractfile(info):
            yield Member(name, "file", *keep(file), info.mode & 0o777, info.mtime)
        else:
            raise Failed("bad_archive", f"{path.name} holds a device or a FIFO ({name}). Use tar.")


def _zip_members(path: Path, keep: Keep) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            name, mode = PurePosixPath(info.filename.replace("\\", "/")), info.external_attr >> 16
            if info.flag_bits & 1:
                raise Failed("bad_archive", f"{path.name} needs a password. Use unzip, which asks for it.")
            if info.filename.endswith(("/", "\\")):
                yield Member(name, "folder")
                continue
            with archive.open(info) as file:
                if stat.S_ISLNK(mode):
                    yield Member(name, "link", os.fsdecode(file.read(4096)))
                else:
                    modified = time.mktime((*info.date_time, 0, 0, -1))
                    yield Member(name, "file", *keep(file), mode & 0o777 or None, modified)


def listing(caller: Caller, path: Path) -> Iterator[tuple[str, int]]:
    """Each file's name and size."""
    try:
        with _tar(caller, path) as tar:
            if tar:
                yield from ((info.name, info.size) for info in tar if not info.isdir())
                return
        with zipfile.ZipFile(path) as archive:
            yield from ((info.filename, info.file_size) for info in archive.infolist() if not info.is_dir())
    except _DAMAGED as error:
        raise Failed("bad_archive", f"{path.name} is damaged, or is not an archive. Check it with file.") from error
