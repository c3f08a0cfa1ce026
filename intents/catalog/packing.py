"""Making and opening archives."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from dwim import Context, Destination, Failed, Link, Plan, Selector, Trash, Write, capability
from dwim.intents.catalog.choosing import choose
from dwim.intents.catalog.listing import within
from dwim.services.capability.context import Progress
from dwim.services.capability.slots import choice
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast, split_suffix
from dwim.services.files import archives
from dwim.services.files.kinds import is_kind

_AS = r"(?:(?:as|into|in|to) )?(?:an? |one )?"
_FILE = r"(?: file| archive)?"
Format = Annotated[
    Literal["zip", "tar", "tar.gz", "tar.xz", "tar.bz2", "tar.zst", "7z"],
    choice(
        **{
            "tar.xz": rf"{_AS}(?:\.?tar\.xz|t?xz){_FILE}",
            "tar.bz2": rf"{_AS}(?:\.?tar\.bz2|bzip2|bz2){_FILE}",
            "tar.zst": rf"{_AS}(?:\.?tar\.zst|zstd?|zstandard){_FILE}",
            "7z": rf"{_AS}(?:\.?7z|7-?zip){_FILE}",
            "tar": rf"{_AS}(?:(?:plain|uncompressed) tar(?:ball)?|\.tar){_FILE}",
            "tar.gz": rf"{_AS}(?:\.?tar\.gz|tgz|(?:gzipped )?(?:tar ?ball|tar)){_FILE}",
            "zip": rf"{_AS}zip{_FILE}",
        }
    ),
]
_MEDIA, _HARDLY_SMALLER = ("image", "video", "audio", "pdf"), 0.9
Codec = Annotated[
    Literal["gz", "xz", "bz2", "zst"], choice(xz="xz|lzma", bz2="bzip2?|bz2", zst="zstd?|zstandard", gz="gzip|gz")
]


@capability(
    "zip the src folder",
    words="compressed archive from",
    changes=True,
    shell="[zip -r{format=zip}][tar -caf{format=tar.gz}] {to} {files}",
    never=r"\b(?:separately|individually)\b|\beach\b(?! other| of .* (?:in|into|to) (?:one|\S+\.\w+))"
    r"|^(?:convert|turn) \S+\.(?:zip|gz|tgz|tar|7z)\b",
)
def archive(context: Context, files: Selector, to: Destination | None = None, format: Format = "zip") -> Plan:
    """Pack files into a zip or a tarball.

    Use it to zip up, tar or bundle a folder or several files into one archive.
    """
    if to is None and (named := [p for p in files.paths if archives.suffix_of(p.name) and not p.exists()]):
        to, files = named[0], replace(files, paths=tuple(p for p in files.paths if p != named[0]))  # "make a.zip of b"
    chosen, forecast = choose(context, files, nearest=False), Forecast()
    base = Path(os.path.commonpath([path.parent for path in chosen.paths]))
    only = chosen.paths[0]
    name = (only.name if only.is_dir() else only.stem) if len(chosen.paths) == 1 else base.name or "archive"
    target = context.cwd / to if to else only.parent if only == context.cwd else context.cwd
    if target.is_dir():
        target = forecast.free_name(target / f"{name}.{format}")
    elif not archives.suffix_of(target.name):
        if target.suffix.lower() in (".rar", *archives.STREAMS):
            raise Failed("bad_archive", f"An archive cannot be a {target.suffix} here. Ask for a zip or a tar.gz.")
        target = target.with_name(f"{target.name}.{format}")
    if os.path.lexists(target):
        raise Failed("exists", f"{context.show(target)} already exists. Choose another name.", "conflict")
    context.report(Progress(f"Packing {chosen.label}"))
    suffix = archives.suffix_of(target.name) or ".zip"
    content = context.store.add(lambda into: archives.pack(context, chosen.paths, base, suffix, into))
    effects = [*forecast.missing_folders(target.parent), Write(target, *content)]
    return Plan(f"Pack {chosen.label} into {context.show(target)}", effects, chosen.notes, sources=chosen.paths)


@capability(
    "compress app.log with gzip",
    changes=True,
    shell="[gzip{format=gz}][xz{format=xz}][bzip2{format=bz2}][zstd --rm{format=zst}] {files}",
)
def compress(context: Context, files: Selector, format: Codec = "gz") -> Plan:
    """Compress each file by itself, in place of the original.

    Use it to gzip, bzip2 or xz files, such as old logs.
    """
    chosen = choose(context, replace(within(files), type="file"), nearest=False)
    effects: list[Effect] = []
    for path in (path for path in chosen.paths if path.suffix not in archives.STREAMS and path.is_file()):
        context.report(Progress(f"Compressing {context.show(path)}"))
        content, status = context.store.add(partial(archives.compress, context, path, f".{format}")), path.stat()
        packed = Write(path.with_name(f"{path.name}.{format}"), *content, status.st_mode & 0o777, status.st_mtime)
        if packed.size > _HARDLY_SMALLER * status.st_size and any(is_kind(path.name, kind) for kind in _MEDIA):
            message = f"{path.name} is compressed already, and as .{format} it would no longer open."
            raise Failed("bad_argument", f"{message} ImageMagick, ffmpeg or gs can make it smaller; zip can pack it.")
        effects += [packed, Trash(path)]
    if not effects:
        raise Failed("nothing_matched", f"{chosen.label}: already compressed.")
    return Plan(f"Compress {chosen.label}", effects, [*chosen.notes, "The space comes back once the trash is emptied."])


@capability(
    "extract backup.zip",
    words="in",
    changes=True,
    shell="bsdtar -xf {files}[ -C {to}]",
    never=r"(?<=\w )\S+\.(?:txt|md|json|ya?ml|py|js|csv|pdf|sh|conf|log|html|sql) (?:from|out of)(?= \S+\.\w)"
    r"|\b(?:the (?!whole|entire)\S+ (?:folder|directory)|just \S+) from(?= \S+\.\w)",
)
def extract(context: Context, files: Selector, to: Destination | None = None) -> Plan:
    """Unpack a zip, a tarball or a compressed file."""
    files = within(files)
    if files.listed and (packed := tuple(path for path in files.paths if is_kind(path.name, "archive"))):
        files = replace(files, paths=tuple(p for p in packed if any(is_kind(p.name, k) for k in files.kinds)) or packed)
    files = Selector(paths=files.paths) if files.paths else replace(files, kinds=files.kinds or ("archive",))
    chosen, forecast = choose(context, files, nearest=True), Forecast()
    effects: list[Effect] = []
    for path in chosen.paths:
        context.report(Progress(f"Reading {context.show(path)}"))
        members = archives.unpack(context, path, context.store)
        folder = context.cwd / to if to else path.parent
        if not to and len({member.path.parts[0] for member in members}) != 1:
            folder = forecast.free_name(folder / split_suffix(path.name)[0])
        effects += _unpacking(members, folder, forecast)
    return Plan(f"Extract {chosen.label}", effects, chosen.notes, sources=chosen.paths)


def _unpacking(members: list[archives.Member], folder: Path, forecast: Forecast) -> list[Effect]:
    """Each top-level entry gets a free name, so nothing merges with, or is written through, what is there."""
    effects = forecast.missing_folders(folder)
    tops: dict[str, Path] = {}
    for member in members:
        top, *rest = member.path.parts
        if top not in tops:
            tops[top] = forecast.free_name(folder / top)
        path = tops[top] / PurePosixPath(*rest)
        effects += forecast.missing_folders(path if member.type == "folder" else path.parent)
        if member.type != "folder":
            file = Write(path, member.content, member.size, member.mode, member.modified)
            effects.append(Link(path, member.content) if member.type == "link" else file)
            forecast.play(effects[-1])
    return effects
