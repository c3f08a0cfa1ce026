"""Text files, read so that what is not changed can be written back byte for byte."""

import codecs
import difflib
import io
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dwim.services.failure import Failed
from dwim.services.system import units

MAX_BYTES = 100 << 20
"""Of a file that is held whole: to sort it, to edit it or to parse it."""
_MOST_COMPARED_LINES = 20_000


@dataclass(frozen=True)
class Document:
    text: str
    encoding: str

    @cached_property
    def ended_lines(self) -> list[str]:
        return re.findall(r".*\n|.+", self.text)

    @property
    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in self.ended_lines]

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def encoded(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")


def read(path: Path) -> Document:
    encoding = _encoding(path)
    if (size := path.stat().st_size) > MAX_BYTES:
        message = (
            f"{path.name} is {units.size(size)}, and dwim holds at most {units.size(MAX_BYTES)}. Use a shell command."
        )
        raise Failed("too_large", message)
    return Document(path.read_bytes().decode(encoding, "surrogateescape"), encoding)


def lines(path: Path, pulse: Callable[[], None], last_bytes: int = 0) -> Iterator[str]:
    """Of a file of any size. With `last_bytes`, only the whole lines among those."""
    encoding = _encoding(path)
    with path.open("rb") as file:
        if last_bytes and (start := path.stat().st_size - last_bytes) > 0:
            file.seek(start)
            file.readline(last_bytes // 2)
        with io.TextIOWrapper(file, encoding, "replace") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_BYTES), "")):
                if not number % 4096:
                    pulse()
                yield line.removesuffix("\n")


def _encoding(path: Path) -> str:
    if not stat.S_ISREG(path.stat().st_mode):
        raise Failed("special_file", f"{path.name} is a folder, a device or a FIFO. Name a plain file.")
    with path.open("rb") as file:
        start = file.read(8192)
    if b"\0" in start or start.startswith(b"%PDF"):
        is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        advice = "It is UTF-16: save it as UTF-8." if is_wide else "Open it with a program for its kind."
        raise Failed("binary_file", f"{path.name} is not plain text. {advice}")
    return "utf-8-sig" if start.startswith(codecs.BOM_UTF8) else "utf-8"


def diff(old_name: str, old: Sequence[str], new_name: str, new: Sequence[str], context: int = 3) -> str:
    # difflib is quadratic at worst, so it gets only what lies between the equal start and the equal end.
    same = sum(1 for _ in _equal(old, new))
    ending = sum(1 for _ in _equal(old[same:][::-1], new[same:][::-1]))
    skipped, dropped = max(0, same - context), max(0, ending - context)
    old, new = old[skipped : len(old) - dropped], new[skipped : len(new) - dropped]
    if len(old) + len(new) > 2 * _MOST_COMPARED_LINES and old and new:
        raise Failed(
            "too_large", f"Over {_MOST_COMPARED_LINES:,} lines lie between the first and the last difference. Use diff."
        )

    def renumbered(line: str) -> str:
        return (
            re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
            if line.startswith("@@")
            else line
        )

    return "".join(
        f"{renumbered(line)}\n" for line in difflib.unified_diff(old, new, old_name, new_name, n=context, lineterm="")
    )


def _equal(first: Sequence[str], second: Sequence[str]) -> Iterator[None]:
    for left, right in zip(first, second, strict=False):
        if left != right:
            return
        yield None


def preview(name: str, path: Path, content: bytes) -> str:
    """How `path` would change, or nothing where that cannot be shown as lines."""
    try:
        old = read(path).lines if path.exists() else []
        new = Document(content.decode("utf-8-sig", "surrogateescape"), "utf-8").lines
        return (
            ""
            if b"\0" in content[:8192]
            else f"diff --git a/{name} b/{name}\n" + diff(f"a/{name}", old, f"b/{name}", new, 1)
        )
    except Failed:
        return ""
