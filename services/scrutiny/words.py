"""A word of a line, as the words that bash would make of it.

The text is scanned here and not taken from the parse tree, since the parser and bash differ in places. The tree is
asked only where an expansion ends; if it has none where bash would see one, the line is unreadable.
"""

import fnmatch
import os
import re
from collections.abc import Callable, Iterator, Sequence

from dwim.services.scrutiny.findings import ANY, NAME, Unreadable, is_known

MOST_ENTRIES, MOST_WORDS = 20_000, 2_000
"""For one line's globs, and for one word. Past either, the word counts as unknown."""

Expand = Callable[[int, bool], tuple[str, int]]
"""From where an expansion starts, and whether it is in quotes: its value, and where it ends."""

_PLAIN = re.compile(rb"""[^\\'"$`\s;&|()<>]+""")
_QUOTED = re.compile(rb"""[^\\"$`]+""")
_EXPANSION = re.compile(rb"`|\$[\w({\[@*#?$!-]")
_ANSI_C = re.compile(rb"\$'((?:[^'\\]|\\[tnr\\'])*)'")
_SPECIAL = re.compile(r"[\\*?\[\]{},~]")
_BRACES = re.compile(r"(?<!\\)\{((?:[^{}\\]|\\.)*)\}")
_RANGE = re.compile(r"\d+\.\.\d+|[a-z]\.\.[a-z]|[A-Z]\.\.[A-Z]")
_GLOB = re.compile(r"[*?]|\[.+\]")


def pattern_of(source: bytes, start: int, end: int, expand: Expand) -> tuple[str, bool]:
    """With a backslash before each special character that was quoted; and whether it may become more words."""
    pieces, at, quoted, splits = [], start, False, False
    while at < end:
        if plain := (_QUOTED if quoted else _PLAIN).match(source, at, end):
            text, at = os.fsdecode(plain[0]), plain.end()
            pieces.append(_protected(text) if quoted else text)
        elif _EXPANSION.match(source, at, end) or (not quoted and source[at : at + 2] in (b"<(", b">(")):
            value, at = expand(at, quoted)
            if value != NAME and (value == ANY + ANY or (not quoted and re.search(rf"[\s*?\[{ANY}]|^$", value))):
                value, splits = ANY, True
            pieces.append(_protected(value))
        elif source[at] == ord('"'):
            quoted, at = not quoted, at + 1
            pieces.append("\\\2")  # so that "" is a word, and "~" no home
        elif source[at] == ord("\\"):
            following = source[at + 1 : min(at + 2, end)]
            stays = quoted and following not in (b"$", b"`", b'"', b"\\", b"\n")
            if stays or not following.isascii():
                pieces.append("\\\\" * stays)
                at += 1
            else:
                pieces.append("" if following == b"\n" else f"\\{os.fsdecode(following) or chr(92)}")
                at += 2
        elif not quoted and (ansi := _ANSI_C.match(source, at, end)):
            meanings = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\", "'": "'"}
            pieces.append(_protected(re.sub(r"\\(.)", lambda m, m_=meanings: m_[m[1]], os.fsdecode(ansi[1]))))  # type: ignore[misc]
            at = ansi.end()
        elif source[at] == ord("$") and (quoted or source[at + 1 : at + 2] not in (b"'", b'"')):
            pieces.append("$")
            at += 1
        elif source[at] == ord("'") and (close := source.find(b"'", at + 1, end)) > 0:
            pieces.append("\\\2" + _protected(os.fsdecode(source[at + 1 : close])))
            at = close + 1
        else:
            raise Unreadable("dwim cannot read its quoting")
    if quoted or at > end:
        raise Unreadable("dwim cannot read its quoting")
    return "".join(pieces), splits


def _protected(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def plain(pattern: str) -> str:
    return re.sub(r"\\(.)", r"\1", pattern, flags=re.DOTALL).replace("\2", "") if "\\" in pattern else pattern


class Expander:
    """Braces, then `~`, then globs against the files as they are."""

    def __init__(self, home: str) -> None:
        self._home, self._entries = home, 0

    def words(self, pattern: str, folders: Sequence[str]) -> list[str]:
        """`folders` are those that the line may be in."""
        if not _SPECIAL.search(pattern):
            return [pattern]
        words: list[str] = []
        try:
            for each in _braces(pattern):
                words += self._globbed(self.with_home(each), folders)
                if len(words) > MOST_WORDS:
                    raise OverflowError
        except OverflowError:
            stem = plain(re.split(r"(?<!\\)[*?\[{]", self.with_home(pattern))[0])
            return [stem + (NAME if stem or self._has_no_dashes(pattern, folders) else ANY)] * 2
        return words

    def with_home(self, pattern: str) -> str:
        if not (tilde := re.match(r"(\w+=)?~([\w.+-]*)(?=/|$)", pattern)):
            return pattern
        home = os.path.expanduser(f"~{tilde[2]}") if tilde[2] else self._home
        return (tilde[1] or "") + (NAME if home.startswith("~") else _protected(home)) + pattern[tilde.end() :]

    def _has_no_dashes(self, pattern: str, folders: Sequence[str]) -> bool:
        listings = (os.listdir(folder) if os.access(folder, os.R_OK) else ["-"] for folder in folders)
        return "{" not in pattern and not any(name.startswith("-") for listing in listings for name in listing)

    def _globbed(self, pattern: str, folders: Sequence[str]) -> list[str]:
        if not _is_glob(pattern):
            return [plain(pattern)]
        if not is_known(pattern) or not all(map(is_known, folders)):
            return [plain(pattern) if pattern[0] not in "*?[" else ANY] * 2
        first, *rest = re.split(r"\\?/", pattern)
        found = [
            path
            for folder in folders
            for path in (self._below(folder, "", [first, *rest]) if first else self._below("", "/", rest))
        ]
        return sorted({*found}) or [plain(pattern)]

    def _below(self, folder: str, typed: str, patterns: Sequence[str]) -> Iterator[str]:
        place, (pattern, *rest) = os.path.join(folder, typed), patterns
        names = [plain(pattern)]
        if _is_glob(pattern):
            try:
                names = os.listdir(place)
            except (OSError, ValueError):
                return
            self._entries += len(names)
            if self._entries > MOST_ENTRIES:
                raise OverflowError
            # Any bracket is taken for any one character, which errs on the side of more names.
            loose = re.sub(r"\\(.)|\[.+\]", lambda m: f"[{m[1]}]" if m[1] in ("*", "?", "[") else m[1] or "*", pattern)
            names = fnmatch.filter(names, loose.replace("\2", ""))
            names = [name for name in names if name[0] != "." or plain(pattern)[0] == "."]
        for name in names:
            if rest:
                yield from self._below(folder, f"{typed}{name}/", rest)
            elif os.path.lexists(os.path.join(place, name)):
                yield typed + name


def _is_glob(pattern: str) -> bool:
    return bool(_GLOB.search(re.sub(r"\\.", "x", pattern, flags=re.DOTALL)))


def _braces(pattern: str, depth: int = 0) -> Iterator[str]:
    for found in _BRACES.finditer(pattern) if "{" in pattern else ():
        options = re.split(r"(?<!\\),", found[1])
        if _RANGE.fullmatch(found[1]) and found[1][0].isalpha():
            options = list(map(chr, range(min(map(ord, found[1][::3])), max(map(ord, found[1][::3])) + 1)))
        elif _RANGE.fullmatch(found[1]):
            options = found[1].split("..")  # numbers are no options, so the two ends stand for all
        elif len(options) == 1:
            if re.fullmatch(r"-?\w+(?:\.\.-?\w+){1,2}", found[1]):
                raise OverflowError
            continue
        if depth > 10:
            raise OverflowError
        for option in options:
            yield from _braces(pattern[: found.start()] + option + pattern[found.end() :], depth + 1)
        return
    if re.search(r"(?<!\\)\{.*(?<!\\),.*(?<!\\)\}", pattern, re.DOTALL):  # braces within braces
        raise OverflowError
    yield pattern
