"""Finds this machine's man pages for programs, and reads them."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import subprocess
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Caller
from dwim.services.manuals import roff
from dwim.services.manuals.text import sentence

MAX_PAGE_BYTES = 2 << 20
MAX_FAMILY = 400  # a cloud client can bring 16,000 pages; of such a family only the top level is listed

_SECTIONS = ("man1", "man8")
_FILE = re.compile(r"(.+)\.[18][a-z]*(?:\.(?:gz|bz2|xz))?")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Page:
    name: str  # as typed: `git commit`, but `ssh-keygen`
    summary: str
    usage: str  # the first form in the synopsis, after the name
    paragraphs: list[roff.Paragraph]


def folders(caller: Caller) -> list[Path]:
    """The section folders, in the order in which `man` searches them."""
    roots = _ask_man(caller) or caller.env.get("MANPATH") or "/usr/local/share/man:/usr/share/man"
    found = (caller.cwd / root / section for root in roots.split(":") if root for section in _SECTIONS)
    return list(dict.fromkeys(Path(os.path.realpath(folder)) for folder in found if os.path.isdir(folder)))


def files(sections: list[Path]) -> dict[str, str]:
    """Each page's name and path."""
    found: dict[str, str] = {}
    for folder in sections:
        with suppress(OSError):
            for name in sorted(os.listdir(folder)):
                if match := _FILE.fullmatch(name):
                    found.setdefault(match[1], f"{folder}/{name}")
    return found


def worth_listing(names: list[str]) -> list[str]:
    parts = {name: re.split("[-_]", name) for name in names}
    families = Counter(words[0] for words in parts.values())
    return [name for name, words in parts.items() if len(words) <= 2 or families[words[0]] <= MAX_FAMILY]


def read(name: str, path: str, limit: int = MAX_PAGE_BYTES) -> Page | None:
    """Nothing for a page that is damaged or unreadable: there are always a few."""
    source = _source(Path(path), limit)
    if len(source) < 1000 and (link := re.search(r"^\.so (man\w+/[^/\s]+)", source, re.M)):
        targets = (Path(path).parent.parent / (link[1] + suffix) for suffix in ("", *_OPENERS))
        source = next(filter(None, (_source(target, limit) for target in targets)), "")
    paragraphs = roff.paragraphs(source)
    heading = " ".join(paragraph.text for paragraph in paragraphs if paragraph.section == "NAME")
    if not heading:
        return None
    forms = [paragraph.text for paragraph in paragraphs if paragraph.section == "SYNOPSIS"][:8]
    synopsis = re.sub(r"\n(?=[-\[<{])", " ", "\n".join(forms))
    spaced = re.search(r"(?<![\w-])" + "[-_ ]".join(map(re.escape, re.split("[-_]", name))) + r"(?![\w-])", synopsis)
    usage = synopsis[spaced.end() :].split("\n")[0].split(f" {spaced[0].split()[0]} ")[0] if spaced else ""
    summary = re.split(r" ?(?:—|--? )", heading, maxsplit=1)[-1]
    return Page(spaced[0] if spaced else name, sentence(summary), usage, paragraphs)


def _source(path: Path, limit: int) -> str:
    with suppress(OSError, EOFError, zlib.error, lzma.LZMAError):
        if path.is_file():
            with _OPENERS.get(path.suffix, open)(path, "rb") as stream:
                return str(stream.read(limit), errors="replace")
    return ""


def _ask_man(caller: Caller) -> str:
    """Only `man` knows how its configuration, PATH and MANPATH combine."""
    program = shutil.which("man", path=caller.env.get("PATH", os.defpath))
    if program is None:
        return ""
    env = {**caller.env, "LC_ALL": "C", "MANOPT": ""}
    try:
        done = subprocess.run([program, "-w"], env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    answer = os.fsdecode(done.stdout).strip()
    return answer if "/" in answer and "\n" not in answer else ""  # a minimised system's `man` prints an apology
