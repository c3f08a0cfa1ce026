"""What is piped to another principal's command."""

import os
import select
import tempfile
from collections.abc import Callable
from typing import IO

from dwim.services.failure import Failed

MOST_SHOWN = 1 << 20
_FIRST_BYTE_SECONDS = 1
"""Callers often leave a pipe open with nothing to say."""


class Feed:
    def __init__(self, pipe: IO[bytes]) -> None:
        self.stream = pipe
        self._content: bytes | None = None

    def settle(self, pulse: Callable[[], None]) -> bytes:
        """All of it, for the user to see. From then on the command gets just this."""
        if self._content is None:
            content, descriptor = b"", self.stream.fileno()
            while (is_ready := bool(select.select([descriptor], [], [], _FIRST_BYTE_SECONDS)[0])) or content:
                pulse()
                if is_ready and not (chunk := os.read(descriptor, 1 << 16)):
                    break
                content += chunk if is_ready else b""
                if len(content) > MOST_SHOWN:
                    raise Failed("too_large", "Its input is over 1 MB, too much to ask about. Put it in a file.")
            self._content, self.stream = content, tempfile.TemporaryFile()  # noqa: SIM115
            os.pwrite(self.stream.fileno(), content, 0)
        return self._content
