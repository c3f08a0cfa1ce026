"""Keeps a call to the files and hosts that its principal may read, whatever its arguments said.

A search can meet a secret that no argument named, and a server can redirect. Python's audit hook sees each file that
is opened and each name that is looked up, so no capability has to remember to ask. It is no wall against a
plug-in that means harm: that is the user's own code.
"""

import contextlib
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from typing import Any, Protocol


class Fence(Protocol):
    """Each raises Refused. It can be pickled, to go with a scan into its process."""

    def check_path(self, path: str, is_folder: bool) -> None: ...
    def check_host(self, host: str) -> None: ...


_fence: ContextVar[Fence | None] = ContextVar("fence", default=None)
current = _fence.get


@contextlib.contextmanager
def around(fence: Fence | None) -> Iterator[None]:
    if fence:
        _install()
    token = _fence.set(fence)
    try:
        yield
    finally:
        _fence.reset(token)


@cache
def _install() -> None:
    """Only once another principal has called, since a hook cannot be taken away."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.scandir", "os.listdir", "socket.getaddrinfo") or not (fence := _fence.get()):
        return
    if isinstance(subject := arguments[0], str | bytes | os.PathLike):
        with around(None):
            if event == "socket.getaddrinfo":
                fence.check_host(os.fsdecode(subject))
            else:
                fence.check_path(
                    os.path.abspath(os.fsdecode(subject)) if ".." not in str(subject) else os.fsdecode(subject),
                    event != "open",
                )
