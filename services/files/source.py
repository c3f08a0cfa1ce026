"""Scans of source code, by pattern and with no parser: TODO comments, and where a name is defined."""

import mmap
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from dwim.services.files.matching import mapped_text
from dwim.services.files.selector import Selector
from dwim.services.files.walk import GLIMPSE, Found, walk

VENDORED = (
    "node_modules", "bower_components", "vendor", "third_party", "site-packages", "venv", "__pycache__", "Pods",
)  # fmt: skip
LONGEST_LINE = 500
"""A longer one is generated or minified."""

_TODO = re.compile(
    r"(?:^\s*|(?:#|//|/\*|<!--|\s[-;%]+\s|^\s*(?:[-*;%]|\"\"\")).*?)\b(?P<text>(?:TODO|FIXME|XXX|HACK)\b.*)"
)
_TYPED = (
    r"^\s*(?!(?:return|new|else|throw|await|case|goto|delete|yield|assert|using|import|package)\b)"
    r"\w[\w:<>,.?\[\]*& ]*[\s*&:](?<!: )"
)
_LANGUAGES = {
    "py pyi": r"^\s*(?:(?:async\s+)?def|class|type)\s+NAME|^NAME\s*(?::[^=]+)?=(?!=)",
    "js jsx mjs cjs ts tsx mts cts vue svelte": (
        r"^\s*(?:(?:export|default|declare|abstract|async|const)\s+)*"
        r"(?:function[\s*]+|(?:class|interface|type|enum|namespace|const|let|var)\s+)NAME"
        r"|^\s*(?:(?:public|private|protected|static|async|override|get|set)\s+)*NAME(?:<.*>)?\([^()]*\)(?::.+)?\s*\{"
        r"|^\s*(?:[\w.]+\.)?NAME\s*[:=]\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)|\w+)\s*=>)"
    ),
    "go": (
        r"^func\s+(?:\([^)]*\)\s*)?NAME|^\s*(?:type|const|var)\s+NAME"
        r"|^\t(?=[A-Z])NAME(?:\s+[\w.]+)?\s+=\s|^\tNAME\s+(?:struct|interface)\b"
    ),
    "rs": (
        r'^\s*(?:(?:pub(?:\([^)]*\))?|async|unsafe|const|extern(?:\s+"\w+")?)\s+)*'
        r"(?:fn|struct|enum|union|trait|type|mod|const|static(?:\s+mut)?|macro_rules!)\s+NAME"
    ),
    "java cs": (
        r"^\s*(?:\w+\s+)*(?:class|@?interface|enum|record|struct)\s+NAME"
        rf"|{_TYPED}NAME\s*\(|^\s*(?:\w+\s+)*(?:static|const)\s[^=(]*\sNAME\s*="
    ),
    "c h cc cpp cxx hh hpp": (
        r"^\s*#\s*define\s+NAME|^\s*(?:typedef\s+)?(?:struct|union|enum|class|namespace)\s+NAME\s*(?:[{:]|$)"
        r"|^\s*(?:typedef\b.*[\s*]|\}\s*)NAME\s*;|^\s*using\s+NAME\s*="
        rf"|(?:{_TYPED}|^)NAME\s*\([^;]*(?:$|\{{)|^\w[\w\s*]*[\s*]NAME(?:\[\w*\])?\s*="
    ),
    "kt kts swift scala": (
        r"^\s*(?:\w+\s+)*(?:fun|func|def|class|struct|enum|interface|protocol|object|trait|val|let)\s+NAME"
    ),
    "rb rake": r"^\s*(?:def\s+(?:self\.)?|(?:class|module)\s+(?:\w+::)*)NAME|^\s*(?=[A-Z])NAME\s*=(?![=~])",
    "php": r"^\s*(?:\w+\s+)*(?:function|class|interface|trait|enum|const)\s+NAME",
    "lua pl pm ex exs": r"^\s*(?:local\s+)?(?:function|sub|defp?|defmodule|defmacro)\s+(?:[\w.]+[.:])?NAME",
    "sh bash zsh fish": r"^\s*function\s+NAME(?!-)|^\s*NAME\s*\(\)|^(?:(?:export|readonly|declare(?: -\w+)?)\s+)?NAME=",
}
_FORMS = {f".{ending}": form for endings, form in _LANGUAGES.items() for ending in endings.split()}
_INTERPRETERS = {b"python": ".py", b"node": ".js", b"ruby": ".rb", b"perl": ".pl", b"sh": ".sh"}


class Place(NamedTuple):
    path: str
    line: int
    text: str


def todos(selector: Selector, keep: int) -> Iterator[Found[Place]]:
    return _scan(selector, re.compile(rb"TODO|FIXME|XXX|HACK"), lambda path: _TODO, keep)


def definitions(selector: Selector, name: str, keep: int) -> Iterator[Found[Place]]:
    """In its exact spelling; or, if that is nowhere, in any letter case."""
    for flags in (re.NOFLAG, re.IGNORECASE):
        clue = re.compile(re.escape(os.fsencode(name)), flags)
        for found in _scan(selector, clue, partial(_definition_in, name, flags), keep):
            yield found
        if found.total:
            return


def _definition_in(name: str, flags: re.RegexFlag, path: str) -> re.Pattern[str] | None:
    ending = os.path.splitext(path)[1].lower()
    if not ending:
        with mapped_text(path) as data:
            first = data[:100].partition(b"\n")[0] if data[:2] == b"#!" else b""
        ending = next((known for program, known in _INTERPRETERS.items() if program in first), "")
    return _compiled(_FORMS[ending], name, flags) if ending in _FORMS else None


@cache
def _compiled(form: str, name: str, flags: re.RegexFlag) -> re.Pattern[str]:
    return re.compile(form.replace("NAME", rf"(?{'i' if flags else ''}:{re.escape(name)})(?![\w$])"))


def _scan(
    selector: Selector, clue: re.Pattern[bytes], form_in: Callable[[str], re.Pattern[str] | None], keep: int
) -> Iterator[Found[Place]]:
    """The cheap `clue` picks the lines that the file's own form is tried on."""
    found: Found[Place] = Found()
    for item in walk(selector, found):
        try:
            if item and (form := form_in(item.path)):
                with mapped_text(item.path) as data:
                    for number, line in _lines(data, clue):
                        if match := form.search(line):
                            found.total += 1
                            if len(found.rows) < keep:
                                found.rows.append(Place(item.path, number, match.groupdict().get("text", line).strip()))
        except OSError:
            found.cannot_read(item.path if item else "")
        if found.due():
            yield replace(found, rows=found.rows[:GLIMPSE])
    found.rows.sort()
    yield found


def _lines(data: bytes | mmap.mmap, clue: re.Pattern[bytes]) -> Iterator[tuple[int, str]]:
    position, counted, number = 0, 0, 1
    while match := clue.search(data, position):
        start, end = data.rfind(b"\n", 0, match.start()) + 1, data.find(b"\n", match.end())
        end = len(data) if end < 0 else end
        number += sum(data[at : min(start, at + (1 << 24))].count(b"\n") for at in range(counted, start, 1 << 24))
        if end - start <= LONGEST_LINE:
            yield number, data[start:end].decode("utf-8-sig", errors="replace").rstrip()
        position, counted = end + 1, start
