"""For each program that destroys or overwrites files: which ones, by its arguments. Too many is harmless."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from dwim.services.commands.stake import Arguments, How, Places, Stake

Destroyer = Callable[[Sequence[str], Places], Iterator[Stake]]
_RSYNC_VALUED = "-e -f --rsh --exclude --include --filter --exclude-from --files-from --chmod --chown --link-dest"


def _rm(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words)
    is_recursive = given.has("-r -R --recursive")
    for word in (word for word in given.operands if os.path.basename(word.rstrip("/")) not in ("", ".", "..")):
        path = places.entry(word)
        yield Stake(path, "unlink" if is_recursive or not os.path.isdir(path) or os.path.islink(path) else "folder")


def _folders(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words, "-m --mode")
    for path in map(Path, given.operands):
        for each in (path, *path.parents[:-1]) if given.has("-p --parents") else (path,):
            yield Stake(places.entry(str(each)), "folder")


def _mkdir(words: Sequence[str], places: Places) -> Iterator[Stake]:
    for stake in _folders(words, places):
        if not os.path.lexists(stake.path):
            places.coming.add(stake.path)
            yield stake


def _pairs(given: Arguments, places: Places) -> Iterator[tuple[str, Path]]:
    """Each source, with the path that it gets."""
    *sources, last = [*given.operands, *given.values("-t --target-directory")[:1]] or [""]
    is_folder = places.is_folder(last) or len(sources) > 1 or given.has("-t --target-directory")
    if last.endswith("/") and sources and not places.is_folder(sources[0]):
        is_folder = True
    for source in sources:
        name = source.lstrip("/") if given.has("--parents") else os.path.basename(source.rstrip("/"))
        is_inside = is_folder and not given.has("-T --no-target-directory")
        yield source, places.entry(os.path.join(last, name) if is_inside else last.rstrip("/"))


def _backups(given: Arguments, path: Path) -> Iterator[Stake]:
    if given.has("-b --backup -S --suffix"):
        yield Stake(Path(f"{path}{[*given.values('-S --suffix'), '~'][0]}"), "write")


def _mv(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words, "-t -S --target-directory --suffix")
    for source, target in _pairs(given, places):
        yield Stake(places.entry(source.rstrip("/") or "/"), "move", target)
        yield from _backups(given, target)


def _overlaid(source: Path, target: Path, places: Places) -> Iterator[Stake]:
    """What a copy lands on. Of a folder that is there already, the rest is not at stake."""
    pending = [(source, target)]
    while pending:
        source, target = pending.pop()
        if os.path.isdir(source) and os.path.isdir(target) and os.access(source, os.R_OK):
            yield Stake(real := places.target(target), "attributes")
            inner = [(source / name, real / name) for name in os.listdir(source)]
            pending += [pair for pair in inner if not os.path.islink(pair[0])]
            yield from (Stake(twin, "write") for own, twin in inner if os.path.islink(own))
        else:
            yield Stake(target, "write")
            yield from [Stake(places.target(target), "write")] * (os.path.islink(target) and os.path.isfile(target))


def _cp(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words, "-t -S --target-directory --suffix")
    for source, target in _pairs(given, places):
        yield from _overlaid(places.target(source), target, places)
        yield from _backups(given, target)


def _install(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words, "-t -S -m -o -g --target-directory --suffix --mode --owner --group")
    yield from () if given.has("-d --directory") else (Stake(path, "write") for _, path in _pairs(given, places))


def _ln(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words, "-t -S --target-directory --suffix")
    given.operands += ["."] * (len(given.operands) == 1 and not given.has("-t --target-directory"))
    yield from (Stake(path, "write") for _, path in _pairs(given, places))
    yield from (Stake(path, "write") for path in map(places.entry, given.operands[-1:]) if os.path.islink(path))


def _rsync(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words, _RSYNC_VALUED)
    *sources, last = given.operands or [""]
    remote = re.compile(r"[^/]*:")
    if given.has("-n --dry-run --list-only"):
        return
    for source in sources:
        if given.has("--remove-source-files") and not remote.match(source):
            yield Stake(places.target(source), "unlink")
        if remote.match(last):
            continue
        is_inside = places.is_folder(last) or last.endswith("/") or places.is_folder(source) or len(sources) > 1
        target = places.target(os.path.join(last, os.path.basename(source.rpartition(":")[2])) if is_inside else last)
        if remote.match(source) or any(word.startswith("--del") for word in words):
            yield Stake(target, "write")
        else:
            yield from _overlaid(places.target(source), target, places)


def _each(how: How, valued: str = "", skipped_with: str = "") -> Destroyer:
    def operands(words: Sequence[str], places: Places) -> Iterator[Stake]:
        given = Arguments(words, valued)
        return (Stake(places.target(word), how) for word in given.operands if not given.has(skipped_with))

    return operands


def _output(options: str, valued: str = "") -> Destroyer:
    def named(words: Sequence[str], places: Places) -> Iterator[Stake]:
        values = Arguments(words, f"{options} {valued}").values(options)
        return (Stake(places.target(word), "write") for word in values if word != "-")

    return named


def _curl(words: Sequence[str], places: Places) -> Iterator[Stake]:
    valued = "-H -d -u -X -A -F -T -e -b -c -w"
    yield from _output("-o --output", valued)(words, places)
    if (given := Arguments(words, f"{valued} -o --output")).has("-O --remote-name"):
        names = (os.path.basename(urlsplit(word).path) for word in given.operands)
        yield from (Stake(places.target(name), "write") for name in names if name)


def _dd(words: Sequence[str], places: Places) -> Iterator[Stake]:
    return (Stake(places.target(word[3:]), "write") for word in words if word.startswith("of="))


def _in_place(words: Sequence[str], places: Places) -> Iterator[Stake]:
    """sed and perl. Their script is told from their files by being no file."""
    suffixes = [
        m[1] for word in words if (m := re.fullmatch(r"(?:-[0-9A-Za-z]*?i|--in-place=)([.~_-][^/]*|bak)", word))
    ]
    for word in (word for word in words if os.path.isfile(places.cwd / word)):
        yield from (Stake(path, "write") for path in {places.entry(word), places.target(word)})
        yield from (Stake(places.entry(word + suffix), "write") for suffix in suffixes)


def _attributes(words: Sequence[str], places: Places) -> Iterator[Stake]:
    given = Arguments(words)
    how: How = "all attributes" if given.has("-R --recursive") else "attributes"
    return (Stake(path, how) for word in given.operands for path in {places.entry(word), places.target(word)})


DESTROYERS: dict[str, Destroyer] = {
    ">": lambda words, places: (Stake(places.target(word), "write") for word in words),
    "rm": _rm,
    "unlink": _rm,
    "rmdir": _folders,
    "mkdir": _mkdir,
    "mv": _mv,
    "cp": _cp,
    "install": _install,
    "ln": _ln,
    "rsync": _rsync,
    "tee": _each("write", skipped_with="-a --append"),
    "truncate": _each("write", "-s -r --size --reference"),
    "shred": _each("shred", "-n -s --iterations --size"),
    "dd": _dd,
    "sed": _in_place,
    "perl": _in_place,
    "sort": _output("-o --output", "-k -t -S -T"),
    "curl": _curl,
    "wget": _output("-O --output-document"),
    "chmod": _attributes,
    "chown": _attributes,
    "chgrp": _attributes,
}
