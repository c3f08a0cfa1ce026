"""A throw-away home for the benchmarks."""

import os
from pathlib import Path

from dwim.intents.imaginary import Imaginary
from dwim.intents.surroundings import Surroundings
from dwim.services.config.folders import Folders
from dwim.shell.wiring import Runtime


def environment(home: Path) -> dict[str, str]:
    hub = str(Folders.of(os.environ).hub)
    return {"HOME": str(home), "PATH": os.environ["PATH"], "HF_HUB_CACHE": hub, "DWIM_MODEL_SERVERS": ""}


def make_world(home: Path) -> tuple[Runtime, Surroundings]:
    """On disk, the files that the phrases were written for."""
    imaginary = Imaginary()
    for folder in imaginary.below(imaginary.home):
        real = home / folder.relative_to(imaginary.home)
        real.mkdir(parents=True, exist_ok=True)
        for name in imaginary.names(folder).values():
            (real / name).mkdir(exist_ok=True) if imaginary.is_folder(folder / name) else (real / name).touch()
    runtime = Runtime(environment(home))
    return runtime, runtime.surroundings(home / "project")
