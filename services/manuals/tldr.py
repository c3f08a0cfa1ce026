"""The tldr pages (CC BY 4.0, the tldr-pages contributors), read straight from their release zip."""

import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dwim.services.failure import Failed
from dwim.services.manuals.text import clean

RELEASE_URL = "https://github.com/tldr-pages/tldr/releases/latest/download/tldr-pages.en.zip"
FILE = "tldr-pages.zip"
MAX_PAGES = 30_000
MAX_PAGE_BYTES = 16 << 10
PLATFORM = {"darwin": "osx"}.get(sys.platform, sys.platform.rstrip("0123456789"))

# The English zip has platforms at its top; the one with every language has them under pages/ or pages.en/.
_MEMBER = re.compile(r"(?:(?:[^/]+/)?pages(?:\.en)?/)?(common|linux|osx|freebsd|netbsd|openbsd)/([^/]+)\.md")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
_CHOICE = re.compile(r"\{\{\[([^|{}]+)\|([^{}]+?)\]\}\}")


@dataclass(frozen=True)
class Example:
    description: str  # `[c]reate` marks the letter of an option
    command: str  # with tldr's own {{placeholders}}


@dataclass(frozen=True)
class Page:
    name: str  # as typed: `git rebase`
    platform: str
    summary: str
    examples: tuple[Example, ...]
    program: str  # `git` for `git rebase`, but `git-abort` for an add-on


def check(path: Path) -> int:
    """The number of pages, each of which has been read."""
    count = sum(1 for page in pages(path) if page.examples)
    if not count:
        raise Failed("not_tldr", f"{path} holds no tldr pages. Use the zip from {RELEASE_URL}.")
    return count


def pages(path: Path) -> Iterator[Page]:
    with _opened(path) as archive:
        for platform, _, member in _members(archive):
            yield _read(archive, member, platform)


class Shelf:
    """Pages by name, for this platform before any other. Empty when the zip is missing or damaged."""

    def __init__(self, path: Path) -> None:
        self._archive: zipfile.ZipFile | None = None
        self._named: dict[str, tuple[zipfile.ZipInfo, str]] = {}
        try:
            self._archive = zipfile.ZipFile(path) if path.is_file() else None
        except _DAMAGE:
            return
        members = _members(self._archive) if self._archive else []
        for platform, name, member in sorted(members, key=lambda found: (found[0] == PLATFORM, found[0] == "common")):
            self._named[name] = member, platform

    def find(self, name: str) -> Page | None:
        try:
            return _read(self._archive, *self._named[name]) if self._archive and name in self._named else None
        except _DAMAGE:
            return None

    def close(self) -> None:
        if self._archive:
            self._archive.close()


def spelled(command: str, long: bool = False) -> str:
    """Settles each `{{[-s|--long]}}`. The short option works on BSD too; the long subcommand reads better."""
    return _CHOICE.sub(lambda choice: choice[2 if long or choice[1][0] != "-" else 1].split("|")[-1], command)


def pairs(command: str) -> list[tuple[str, str]]:
    """From `{{[-zv|--compress --verbose]}}`: each letter's flag, with its long form."""
    found = []
    for short, long in _CHOICE.findall(command):
        if re.fullmatch(r"-\w\w+", short) and " --" in long:
            longs = re.split(r" (?=--)", long, maxsplit=len(short) - 2)  # the last letter may stand for two
            found += [(f"-{letter}", flag) for letter, flag in zip(short[1:], longs, strict=False)]
    return found


def prose(description: str) -> str:
    return re.sub(r"\[(\w{1,4})\]", r"\1", description).replace("`", "")


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    if not path.is_file():
        raise Failed("not_found", f"There is no file at {path}. Check the name, or get it from {RELEASE_URL}.")
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except PermissionError as error:
        raise Failed("permission_denied", f"{path} cannot be read. Check its mode with ls -l.", "system") from error
    except _DAMAGE as error:
        raise Failed("not_tldr", f"{path} is damaged or is no zip. Get it again from {RELEASE_URL}.") from error


def _members(archive: zipfile.ZipFile) -> list[tuple[str, str, zipfile.ZipInfo]]:
    matches = ((_MEMBER.fullmatch(member.filename), member) for member in archive.infolist())
    return [(match[1], match[2], member) for match, member in matches if match][:MAX_PAGES]


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, platform: str) -> Page:
    with archive.open(member) as stream:
        lines = stream.read(MAX_PAGE_BYTES).decode(errors="replace").split("\n")
    name = summary = description = ""
    examples = []
    for line in map(clean, filter(None, lines)):
        if line.startswith("# "):
            name = name or line[2:]
        elif line.startswith("> "):
            summary = summary or line[2:]
        elif line.startswith("- "):
            description = line[2:].rstrip(":")
        elif name and description and len(line) > 2 and line[0] == line[-1] == "`":
            examples.append(Example(description, line[1:-1]))
    is_add_on = any(re.match(r"> Part of `\w+-extras`", line) for line in lines)
    program = name.replace(" ", "-") if is_add_on else name.partition(" ")[0]
    return Page(name, platform, prose(summary), tuple(examples), program)
