"""Moving, copying, renaming and trashing."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from dwim import Context, Copy, Destination, Failed, Move, Name, Plan, Selector, Trash, capability
from dwim.intents.catalog.choosing import choose
from dwim.intents.catalog.listing import within
from dwim.services.capability.slots import flag
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast, split_suffix
from dwim.services.files import contents
from dwim.services.files.kinds import KINDS
from dwim.services.files.search import anchored, follow
from dwim.services.system import units

Overwrite = Annotated[
    bool, flag(r"(?:and |, )?(?:overwrit(?:e|ing)|replac(?:e|ing))(?: it| them| existing(?: files| ones)?)?$")
]


@capability(
    """move the PDFs to documents | move notes.txt into lib | put photo.png in pictures | move src to ~/work
    move all the images from downloads to pictures | shift the videos over to /mnt/media | move a.txt and b.txt to dist
    relocate the logs older than a month to {archive} | transfer report.docx to my desktop | send scan.pdf to documents
    stick the screenshots in a folder called {shots} | move everything in dist to assets | move data.csv up one level
    take the zips out of downloads and put them in lib | drop main.py into src | please move my music to /data
    move ~/Downloads/cv.pdf here | can you move the spreadsheets into the finance folder | mv the csv files to vendor
    get the installers out of downloads into {setup} | file the pdfs away in documents | move the pdfs
    move notes.txt
    stick site.zip in dist | bring main.py up a level | anything named draft* goes to lib""",
    words="shove cut paste each downloaded place chuck throw toss migrate belongs goes contents new folder across",
    changes=True,
)
def move(context: Context, files: Selector, to: Destination, overwrite: Overwrite = False) -> Plan:
    """Move files and folders."""
    return _transfer(context, Move, files, to, overwrite)


@capability(
    """copy notes.txt to documents | copy the photos to /mnt/usb | make a copy of config.yaml | duplicate report.docx
    copy src into {backup} | copy all the pdfs from downloads to my desktop | copy a.txt to b.txt | clone the lib folder
    put a copy of main.py in dist | back up notes.txt | back up the assets folder to ~/backups | copy ~/todo.md here
    save a copy of data.csv as data-old.csv | cp the images over to pictures | copy everything in dist to /srv/www
    make a duplicate of plan.md called plan2.md | replicate vendor to /tmp | i want a copy of cv.pdf on my desktop
    make a backup of settings.json | copy the logs from this week into a folder called {review} | copy the videos
    grab a copy of ~/a.sql and drop it here""",
    words="paste each copies drop stick place create mirror contents new folder across second another",
    changes=True,
)
def copy(context: Context, files: Selector, to: Destination | None = None, overwrite: Overwrite = False) -> Plan:
    """Copy files and folders."""
    if to is None:
        if not (files.one or files.limit == 1) and (len(files.paths) != 1 or files.narrows):
            raise Failed("needs_answer", "Where to? For example: copy the PDFs to documents", retryable=True)
        (source,) = choose(context, files, nearest=True).paths
        target = Forecast().free_name(source, "copy")
        return Plan(f"Copy {context.show(source)} to {context.show(target)}", [Copy(source, target)])
    return _transfer(context, Copy, files, to, overwrite)


def _transfer(context: Context, verb: type[Move | Copy], files: Selector, to: Path, overwrite: bool) -> Plan:
    to = context.cwd / to
    chosen = choose(context, files, nearest=True, sparing=None if to in (files.where or (context.cwd,)) else to)
    first, forecast = chosen.paths[0], Forecast()
    if first.is_dir() and not to.exists():
        is_new_name = verb is Copy or first.name in to.name
    else:
        is_new_name = not to.is_dir() and (bool(to.suffix.strip(".0123456789")) or to.exists() or first.name in to.name)
    as_one = (
        len(chosen.paths) == 1
        and bool(first.name in (path.name for path in files.paths) or files.limit or files.one)
        and is_new_name
    )
    if not as_one and to.exists() and not to.is_dir():
        raise Failed("not_a_folder", f"{context.show(to)} is a file, so {chosen.label} cannot go in it.")
    effects, notes = forecast.missing_folders(to.parent if as_one else to), chosen.notes
    renamed = 0
    for source in chosen.paths:
        target = to if as_one else to / chosen.place_of(source)
        if target == source and verb is Move:
            continue
        effects += forecast.missing_folders(target.parent)
        steps = _clear_the_way(context, forecast, target, overwrite and target != source, insist=as_one)
        free = forecast.free_name(target)
        renamed += free != target
        forecast.play(verb(source, free))
        effects += [*steps, verb(source, free)]
    if not effects:
        raise Failed("nothing_matched", f"{chosen.label} is already in {context.show(to)}.")
    if renamed:
        notes.append(f'{renamed:,} would clash, so both are kept (add "overwrite" to replace).')
    return Plan(f"{verb.kind.title()} {chosen.label} to {context.show(to)}", effects, notes)


def _clear_the_way(context: Context, forecast: Forecast, target: Path, overwrite: bool, insist: bool) -> list[Effect]:
    occupant = forecast.find(target)
    if occupant and overwrite and occupant.real == target:
        forecast.play(Trash(target))
        return [Trash(target)]
    if occupant and insist:
        message = f'{context.show(target)} already exists. Choose another name, or add "overwrite".'
        raise Failed("exists", message, "conflict")
    return []


@capability(
    """rename notes.txt to todo.txt | rename the src folder to {source} | change the name of a.txt to b.txt
    rename report.pdf as final.pdf | rename lib to {library} | give photo.jpg the name {beach} | rename main.py
    notes.txt should be called ideas.txt | change draft.md's name to post.md | can you rename data.csv to data-2024.csv
    rename the file called {todo} to {done} | retitle cv.docx to resume.docx | rename old.log new.log
    i want plan.md to be named roadmap.md | call notes.txt journal.txt instead | change the filename of x.py to y.py
    rename all .jpeg files to .jpg | a.yaml -> a.yml | give site.zip the name old.zip | new name for a.txt is b.txt""",
    words="become directory dir new relabel",
    changes=True,
)
def rename(context: Context, files: Selector, to: Name, overwrite: Overwrite = False) -> Plan:
    """Give a file or folder a new name."""
    if files.kinds and (re.fullmatch(r"\*?\.\w+", to) or any(to in known for known in KINDS.values())):
        return _change_extension(context, files, f".{to.lstrip('*.')}")
    (source,) = choose(context, replace(files, one=True), nearest=True).paths
    if to in ("", ".", "..") or "*" in to:
        raise Failed("bad_path", f'"{to}" cannot be a name. Choose another.')
    if "/" in to.rstrip("/"):
        target = context.home / to[2:] if to.startswith("~/") else context.cwd / to
    else:
        suffix = "" if "." in to or source.is_dir() or to == source.stem else split_suffix(source.name)[1]
        target = source.with_name(to.rstrip("/") + suffix)
    if target == source:
        raise Failed("nothing_matched", f"It is already called {source.name}.")
    steps = _clear_the_way(context, Forecast(), target, overwrite, insist=True)
    return Plan(f"Rename {context.show(source)} to {context.show(target)}", [*steps, Move(source, target)])


def _change_extension(context: Context, files: Selector, suffix: str) -> Plan:
    chosen = choose(context, files, nearest=True)
    effects = [Move(path, path.with_suffix(suffix)) for path in chosen.paths if path.suffix != suffix]
    if not effects:
        raise Failed("nothing_matched", f"{chosen.label}: already {suffix}.")
    return Plan(f"Rename {chosen.label} to {suffix}", effects, chosen.notes)


@capability(
    """trash logs older than 30 days | delete notes.txt | remove the dist folder | get rid of the .tmp files
    delete all the screenshots on my desktop | throw away the installers in downloads | erase a.txt and b.txt
    move scan.pdf to the trash | put the empty files in the bin | wipe everything in dist | delete the empty folders
    remove every file named {core} | bin the zips over 1gb | clear out the log files | toss old.bak | nuke vendor
    please delete the videos from last year | discard draft.md | purge the *.pyc files | rm the pdfs in lib
    can you remove all the images except logo.png | send data.csv to the recycle bin | clean up the temp files
    empty the dist folder | clear my downloads | empty out assets | clear everything out of vendor
    delete the contents of assets | ditch the oldest backup file | delete the files | drop the file junk.dat
    get rid of site.zip | the tmp files can go | toss cat.png""",
    words="yeet kill each downloaded destroy scrap dump chuck out zap del",
    changes=True,
)
def trash(context: Context, files: Selector) -> Plan:
    """Move files and folders to the trash."""
    chosen = choose(context, files, nearest=False)
    return Plan(f"Trash {chosen.label}", [Trash(path) for path in chosen.paths], chosen.notes)


@capability(
    """delete the duplicates in downloads | remove duplicate files | get rid of the duplicate photos
    dedupe this folder
    trash the dupes | deduplicate my pictures | remove the extra copies of identical files | clean up duplicates here
    delete duplicated pdfs | throw away the redundant copies in lib | erase the repeated files | remove duplicates""",
    changes=True,
)
def trash_duplicates(context: Context, files: Selector = Selector()) -> Plan:
    """Trash all but one of each set of identical files."""
    found = follow(context, None, contents.duplicates, anchored(context, within(files)))
    if not found.rows:
        raise Failed("nothing_matched", "There are no duplicates.")
    groups = (
        sorted(map(Path, twins.paths), key=lambda path: (len(path.name), len(path.parts))) for twins in found.rows
    )
    effects = [Trash(spare) for _kept, *spares in groups for spare in spares]
    return Plan(f"Trash {units.counted(len(effects), 'duplicate')}", effects, ["Of each set, the shortest name stays."])
