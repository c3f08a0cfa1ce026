"""A file of JSON lines in which each holds the hash of the one before, and a head file that names the last.

A line ends in `,"hash":"…"}`: the SHA-256 of the hash before it and of all that stands before that ending. Lines of
format 1 had no hash; the first chained line starts from the hash of all of them together.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

VERSION = 2
_CHAINED = re.compile(rb'(\{"v":\d+,"n":(\d+),.*),"hash":"([0-9a-f]{64})"\}\n')
_HEAD = re.compile(rb"(\d+) +([0-9a-f]{64}) +(\d+) *\n")
_TAIL_BYTES = 1 << 16


class Link(NamedTuple):
    number: int
    hash: str
    size: int
    """Of the file, up to its end."""


@dataclass(frozen=True)
class Soundness:
    lines: int
    head: str
    fault: str = ""
    """The first, as a sentence."""


class Chain:
    def __init__(self, path: Path) -> None:
        self.path, self.head_path = path, path.with_suffix(".head")

    def append(self, facts: Mapping[str, object]) -> None:
        """It reads only the head and the tail, so its cost does not grow with the file."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _opened(self.path, os.O_RDWR | os.O_CREAT | os.O_APPEND) as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            with _opened(self.head_path, os.O_RDWR | os.O_CREAT) as head:
                last, remark = _continuation(log, _read_head(head))
                start = os.fstat(log).st_size
                if not os.fstat(head).st_size:  # first, so that no line is ever without a head
                    _write_head(head, last)
                body = json.dumps({"v": VERSION, "n": last.number + 1, **facts, **remark}, separators=(",", ":"))
                digest = _hash(last.hash, body[:-1].encode())
                is_torn = start and os.pread(log, 1, start - 1) != b"\n"
                line = b"\n" * is_torn + f'{body[:-1]},"hash":"{digest}"}}\n'.encode()
                try:
                    written = os.write(log, line)
                    os.write(log, line[written:])  # after a short write, this raises the cause
                except OSError:
                    os.ftruncate(log, start)
                    raise
                _write_head(head, Link(last.number + 1, digest, start + len(line)))

    def verify(self, check: Callable[[dict[str, Any]], str], pulse: Callable[[], None]) -> Soundness:
        """`check` says what else is wrong with a line, if anything."""
        head, size = self._snapshot()
        unchained, last, place = hashlib.sha256(), Link(0, "", 0), 0
        reached = head is not None and head.number == 0

        def fault(what: str) -> Soundness:
            return Soundness(last.number, last.hash, what)

        for place, line in enumerate(self._lines(size), 1):
            pulse()
            if not (match := _CHAINED.fullmatch(line)):
                if last.number or line.startswith(b'{"v":2'):
                    return fault(f"Line {place:,} was edited: it is no line of the log.")
                unchained.update(line)
                continue
            number = int(match[2])
            if number != last.number + 1:
                return fault(
                    f"Line {place:,} is event {number:,}, where {last.number + 1:,} belongs: lines were "
                    f"dropped or reordered."
                )
            if _hash(last.hash or unchained.hexdigest(), match[1]) != match[3].decode():
                return fault(f"Line {place:,} was edited{'' if last.number or place == 1 else ', or one before it'}.")
            event = json.loads(line)
            if wrong := ("the head file was missing when it was written" if "headless" in event else check(event)):
                return fault(f"At line {place:,}, {wrong}.")
            last = Link(number, match[3].decode(), 0)
            reached |= head is not None and head[:2] == last[:2]
        if head is None:
            return fault(f"{self.head_path.name} is missing, so the log may have been cut short." * bool(last.number))
        if head.number > last.number:
            return fault(f"The log was cut short: it ends at event {last.number:,}, of {head.number:,}.")
        return fault(
            "" if reached else f"Event {head.number:,} is not the one that was written: the log was rewritten."
        )

    def _snapshot(self) -> tuple[Link | None, int]:
        with contextlib.ExitStack() as stack:
            head, size = None, 0
            with contextlib.suppress(FileNotFoundError):
                log = stack.enter_context(_opened(self.path, os.O_RDONLY))
                fcntl.flock(log, fcntl.LOCK_SH)
                size = os.fstat(log).st_size
            with contextlib.suppress(FileNotFoundError):
                head = _read_head(stack.enter_context(_opened(self.head_path, os.O_RDONLY)))
            return head, size

    def _lines(self, size: int) -> Iterator[bytes]:
        with self.path.open("rb") if size else contextlib.nullcontext() as file:
            while file and (line := file.readline(min(_TAIL_BYTES, size - file.tell()))):
                yield line


def _continuation(log: int, head: Link | None) -> tuple[Link, dict[str, bool]]:
    """What the next line follows. After damage that is still the head, so that the damage stays to be found."""
    size = os.fstat(log).st_size
    if head and size <= head.size:
        return head, {}
    *_, whole, torn = (b"\n" + os.pread(log, _TAIL_BYTES, max(0, size - _TAIL_BYTES))).split(b"\n")
    if head and torn and size - len(torn) >= head.size:  # its writer died in the middle of it
        os.ftruncate(log, size := size - len(torn))
    match = _CHAINED.fullmatch(whole + b"\n")
    tail = match and Link(int(match[2]), match[3].decode(), size)
    if head:  # a writer that died between its line and the head has left the log ahead
        return tail if tail and tail.number > head.number else head, {}
    if tail:
        return tail, {"headless": True}
    with open(log, "rb", closefd=False) as file:
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256")
    digest.update(b"\n" * bool(torn))
    os.write(log, b"\n" * bool(torn))
    return Link(0, digest.hexdigest(), size + bool(torn)), {}


def _hash(before: str, body: bytes) -> str:
    return hashlib.sha256(before.encode() + body).hexdigest()


def _read_head(head: int) -> Link | None:
    match = _HEAD.fullmatch(os.pread(head, 200, 0))
    return match and Link(int(match[1]), match[2].decode(), int(match[3]))


def _write_head(head: int, link: Link) -> None:
    """In place and at one length, which needs no free space."""
    os.pwrite(head, f"{link.number:<16} {link.hash} {link.size:<16}\n".encode(), 0)


@contextlib.contextmanager
def _opened(path: Path, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
