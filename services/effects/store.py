"""Content that a plan will write, kept by hash until the plan is applied or dropped."""

import contextlib
import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

from dwim.services.effects.effect import Effect, Write

ABANDONED_SECONDS = 24 * 3600


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, produce: Callable[[IO[bytes]], object]) -> tuple[str, int]:
        """Keeps what `produce` writes to the file it is given. Returns the hash and the size."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, scratch = tempfile.mkstemp(dir=self.folder)
        try:
            with open(descriptor, "wb") as file:
                produce(file)
            digest, size = hash_of(Path(scratch)), os.path.getsize(scratch)
            os.replace(scratch, self.folder / digest)
        finally:
            Path(scratch).unlink(missing_ok=True)
        return digest, size

    def release(self, effects: Iterable[Effect], is_held: Callable[[str], bool] = lambda digest: False) -> None:
        """What another plan still holds stays."""
        hashes = {effect.content for effect in effects if isinstance(effect, Write) and not effect.source}
        self.drop(digest for digest in hashes if not is_held(digest))

    def drop(self, hashes: Iterable[str]) -> None:
        for digest in hashes:
            with contextlib.suppress(OSError):
                (self.folder / digest).unlink()

    def sweep(self) -> None:
        """Drops what a dwim that was killed left behind."""
        with contextlib.suppress(OSError):
            for path in self.folder.iterdir():
                if path.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    path.unlink()


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
