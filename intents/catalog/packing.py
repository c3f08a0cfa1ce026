"""Making and opening archives."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from dwim import Context, Destination, Failed, Link, Plan, Selector, Write, capability
from dwim.intents.catalog.choosing import choose
from dwim.intents.catalog.listing import within
from dwim.services.capability.context import Progress
from dwim.services.capability.slots import choice
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast, split_suffix
from dwim.services.files import archives

_AS = r"(?:(?:as|into|in|to) )?(?:an? |one )?"
_FILE = r"(?: file| archive)?"
Format = Annotated[
    Literal["zip", "tar.gz", "tar.xz", "tar.bz2"],
    choice(
        **{
            "tar.xz": rf"{_AS}(?:\.?tar\.xz|xz){_FILE}",
            "tar.bz2": rf"{_AS}(?:\.?tar\.bz2|bzip2){_FILE}",
            "tar.gz": rf"{_AS}(?:\.?tar\.gz|tgz|(?:gzipped )?(?:tarball|tar)){_FILE}",
            "zip": rf"{_AS}zip{_FILE}",
        }
    ),
]


@capability(
    """zip the src folder | compress the logs | make a tarball of lib | zip up the photos into trip.zip
    archive the pdfs from last year | pack assets into assets.tar.gz | create a zip of this folder | tar up dist
    bundle a.txt and b.txt into a zip | put all the csv files in a zip called {data} | compress report.docx
    make an archive of my documents | zip everything in vendor except the images | compress lib as a tar.gz
    can you zip notes.txt | archive the dist folder to ~/backups | package the scripts into one archive
    turn src into a zip file | create backup.zip from the lib folder | squash the log files into a tarball
    squash lib into a tgz | put my desktop in an archive called desk.zip | roll the photos into a zip""",
    words="wrap compressed together single contents new",
    changes=True,
)
def archive(context: Context, files: Selector, to: Destination | None = None, format: Format = "zip") -> Plan:
    """Pack files into a zip or a tarball."""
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
        if target.suffix.lower() in (".rar", ".7z", ".zst", ".gz"):
            raise Failed("bad_archive", f"dwim cannot write {target.suffix}. Ask for a zip or a tar.gz.")
        target = target.with_name(f"{target.name}.{format}")
    if os.path.lexists(target):
        raise Failed("exists", f"{context.show(target)} already exists. Choose another name.", "conflict")
    context.report(Progress(f"Packing {chosen.label}"))
    suffix = archives.suffix_of(target.name) or ".zip"
    content = context.store.add(lambda into: archives.pack(chosen.paths, base, suffix, into, context.pulse))
    effects = [*forecast.missing_folders(target.parent), Write(target, *content)]
    return Plan(f"Pack {chosen.label} into {context.show(target)}", effects, chosen.notes)


@capability(
    """extract photos.zip | unzip site.zip into dist | unpack release.tar.gz | untar src.tgz to /tmp/out
    decompress logs.tar.xz | extract the zip in downloads | unzip the latest zip | extract backup.tar here
    open up data.zip into a folder called {data} | unpack all the archives | uncompress dump.sql.gz
    get the files out of bundle.zip | expand fonts.zip to my desktop | can you unzip the archive
    extract the contents of app.tar.bz2 into lib | pull everything out of stuff.zip | unarchive old.zip
    unzip the latest download | explode the tarball | crack open site.zip | untar app.tgz into dist""",
    words="new dump inflate put",
    changes=True,
)
def extract(context: Context, files: Selector, to: Destination | None = None) -> Plan:
    """Unpack a zip, a tarball or a compressed file."""
    files = within(files)
    files = Selector(paths=files.paths) if files.paths else replace(files, kinds=files.kinds or ("archive",))
    chosen, forecast = choose(context, files, nearest=True), Forecast()
    effects: list[Effect] = []
    for path in chosen.paths:
        context.report(Progress(f"Reading {context.show(path)}"))
        members = archives.unpack(path, context.store, context.pulse)
        folder = context.cwd / to if to else path.parent
        if not to and len({member.path.parts[0] for member in members}) != 1:
            folder = forecast.free_name(folder / split_suffix(path.name)[0])
        effects += _unpacking(members, folder, forecast)
    return Plan(f"Extract {chosen.label}", effects, chosen.notes)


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
