"""The one interface to the programs that do the isolating, and the choice among them."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.limits import Limits
from dwim.services.sandbox.view import View


@dataclass(frozen=True)
class Job:
    box: Box
    view: View
    words: Sequence[str]
    env: Mapping[str, str]
    limits: Limits
    network: bool
    """Whether it shares the host's."""
    interactive: bool
    streams: Mapping[str, Any]
    """For Popen."""


@dataclass(frozen=True)
class Started:
    """A sandbox that is set up, with its command held back until `release`."""

    process: "subprocess.Popen[bytes]"
    pid: int | None
    """The first process inside; none if it never came to that."""
    release: Callable[[], None]
    kill: Callable[[], None]
    ran: Callable[[], bool]
    """Once it has ended: whether the status and the output are the command's, and not the back end's own."""
    remarks: Callable[[], str] = str
    """What the back end itself said, where it can keep that apart from the output."""


class Backend(Protocol):
    name: str

    def obstacle(self, caller: Caller) -> str | None:
        """Why it cannot work here, as far as is known without trying, and how to get it."""

    def start(self, caller: Caller, job: Job) -> Started: ...

    def advice(self, complaint: str) -> str:
        """What to do about what it said when it failed to start."""

    def refused_overlay(self, complaint: str, view: View) -> Path | None: ...

    def isolation(self, box: Box) -> tuple[str, str]:
        """What it isolates, and what it does not."""


def backends(wanted: str) -> list[Backend]:
    from dwim.services.sandbox.bubblewrap import Bubblewrap
    from dwim.services.sandbox.podman import Podman

    every: list[Backend] = [Bubblewrap(), Podman()]
    return [backend for backend in every if wanted in ("auto", backend.name)]


def unavailable(reasons: Sequence[str]) -> Failed:
    return Failed(
        "no_sandbox", f"Nothing was run, since no sandbox could be started. {' '.join(reasons)}", "unavailable"
    )
