"""The throw-away home in which the evaluation phrases are routed."""

import os
from pathlib import Path

from dwim.intents.surroundings import Surroundings
from dwim.services.config.folders import Folders
from dwim.shell.wiring import Runtime

FILES = "README.md notes.txt report.pdf config.yaml deploy.sh data.csv photo.jpg backup.zip release.tar.gz"
FOLDERS = ".git src docs logs build tests old"


def make_world(home: Path) -> tuple[Runtime, Surroundings]:
    project = home / "project"
    for name in "Downloads Documents Desktop Pictures Music Videos".split():
        (home / name).mkdir(parents=True)
    for name in FOLDERS.split():
        (project / name).mkdir(parents=True)
    for name in (*FILES.split(), "src/main.py", "src/utils.py"):
        (project / name).touch()
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "HF_HUB_CACHE": str(Folders.of(os.environ).hub)}
    return Runtime(env), Surroundings(project, env)
