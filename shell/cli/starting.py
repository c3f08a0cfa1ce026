"""The runtime of one command."""

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dwim.shell.wiring import Runtime


def start(principal: str | None = None, is_mending: bool = False) -> "Runtime":
    """For a command, a broken config.yaml is an error: a script must not run on settings that nobody chose."""
    from dwim.services.capability.context import PRINCIPAL_VARIABLE
    from dwim.services.failure import Failed
    from dwim.shell.printing import say
    from dwim.shell.wiring import Runtime

    def on_download(share: float) -> None:
        if sys.stderr.isatty():
            print(f"\rFetching the 23 MB model, once: {share:.0%}", end="\n" * (share == 1), file=sys.stderr)

    runtime = Runtime({PRINCIPAL_VARIABLE: principal, **os.environ} if principal else os.environ)
    if is_mending:  # it says what is wrong by itself
        return runtime
    if problem := runtime.settings_problem:
        raise Failed(problem.code, f"{problem.message} `dwim doctor` can help.")
    for message in runtime.registry.problems:
        say(message)

    def on_learning(share: float) -> None:
        if sys.stderr.isatty():
            print(f"\rLearning English with this encoder, once: {share:.0%}", end="\r", file=sys.stderr)

    runtime.on_download, runtime.kernel.on_learning = on_download, on_learning
    runtime.kernel.sayings.expand("")
    if problem := runtime.kernel.sayings.problem:
        say(f"{problem.message} Until it is mended, your phrases are off.")
    return runtime
