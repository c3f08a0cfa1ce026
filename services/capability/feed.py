"""What is piped to another principal's command, or to an agent."""

import contextlib
import os
import select
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from dwim.services.failure import Failed

MOST_SHOWN, MOST_GATHERED = 1 << 20, 64 << 20
_FIRST_BYTE_SECONDS, _TICK_SECONDS = 1, 0.1
"""Callers often leave a pipe open with nothing to say."""


class Feed:
    def __init__(self, pipe: IO[bytes]) -> None:
        self.stream = pipe
        self._content: bytes | None = None

    def settle(self, pulse: Callable[[], None]) -> bytes:
        """All of it, for the user to see. From then on the command gets just this."""
        if len(content := self._read(pulse, MOST_SHOWN)) > MOST_SHOWN:
            raise Failed("too_large", "Its input is over 1 MB, too much to ask about. Put it in a file.")
        return content

    def gathered(self, pulse: Callable[[], None]) -> tuple[str, bool]:
        """As text, and whether that is all of it."""
        content = self._read(pulse, MOST_GATHERED)
        return content.decode("utf-8-sig", "replace"), len(content) <= MOST_GATHERED

    def rewound(self) -> "Feed":
        """For one that is in a file by now."""
        self.stream.flush()
        os.lseek(self.stream.fileno(), 0, os.SEEK_SET)
        return self

    def _read(self, pulse: Callable[[], None], most: int) -> bytes:
        if self._content is None:
            content, descriptor = bytearray(), self.stream.fileno()
            is_coming: object = select.select([descriptor], [], [], _FIRST_BYTE_SECONDS)[0] or _is_a_pipeline(
                descriptor
            )
            while is_coming and len(content) <= most:
                pulse()
                if select.select([descriptor], [], [], _TICK_SECONDS)[0]:
                    content += (is_coming := os.read(descriptor, 1 << 16))
            self._content, self.stream = bytes(content), tempfile.TemporaryFile()  # noqa: SIM115
            os.pwrite(self.stream.fileno(), content, 0)
        return self._content


def _is_a_pipeline(descriptor: int) -> bool:
    """Whether the pipe is some program's output. Then it is worth waiting for, however slow that is."""
    for output in Path("/proc").glob("[0-9]*/fd"):
        with contextlib.suppress(OSError):
            if os.readlink(output / "1") == f"pipe:[{os.fstat(descriptor).st_ino}]":
                return True
    return False
