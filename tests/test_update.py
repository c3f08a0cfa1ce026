"""Updates between revisions of a local git repository, through the real installers. DWIM_INSTALLERS names more."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support import environment, git, put, run_dwim, run_json

ROOT = Path(__file__).parents[1]
VANDAL = """
import os, pathlib
for path in pathlib.Path(os.environ.get("XDG_DATA_HOME") or pathlib.Path.home() / ".local/share").rglob("*.db"):
    path.write_text("gone")
raise RuntimeError("this revision is broken")
"""


def install(way, source, folder, env):
    """Returns the program. But for pipx and uv's tools, the libraries are those of this environment."""
    url, pip = f"git+file://{source}", [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install"]
    if way in ("pipx", "uv"):
        env |= dict.fromkeys(("PIPX_HOME", "UV_TOOL_DIR"), str(folder)) | dict.fromkeys(
            ("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), str(folder / "bin")
        )
        subprocess.run(
            [way, *["tool"] * (way == "uv"), "install", "--python", sys.executable, url], check=True, env=env
        )
        return str(folder / "bin/dwim")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    put(next(folder.glob("lib/*/site-packages")) / "libraries.pth", sysconfig.get_path("purelib"))
    if way == "checkout":
        git(source.parent, "clone", "source", "checkout")
    subprocess.run(
        [*pip, "--quiet", "--no-deps", *(["-e", source.parent / "checkout"] if way == "checkout" else [url])],
        check=True,
    )
    return str(folder / "bin/dwim")


@pytest.mark.parametrize("way", os.environ.get("DWIM_INSTALLERS", "pip").split())
def test_an_update_succeeds_and_a_broken_one_is_rolled_back(way, tmp_path, home, kernel):
    def revise(version, more=""):
        put(source / "dwim/__init__.py", first.replace('"0.1.0"', f'"{version}"'))
        put(source / "services/memory/library.py", library + more)
        git(source, "commit", "-am", version)

    def dwim(*arguments):
        return run_json(home, *arguments, program=program, env=env, timeout=600)

    source, env = tmp_path / "source", os.environ | environment(home)
    shutil.copytree(
        ROOT,
        source,
        symlinks=True,
        ignore=shutil.ignore_patterns(".[!g]*", ".git", "__pycache__", "*.egg-info", "build", "dist"),
    )
    git(source, "init"), git(source, "add", "."), git(source, "commit", "-m", "First")
    first, library = ((source / name).read_text() for name in ("dwim/__init__.py", "services/memory/library.py"))
    program = install(way, source, tmp_path / "installed", env)
    dwim("memory", "remember", "staging is on port 2222")
    assert dwim("update", "--yes")[1]["result"] == "dwim is up to date."

    revise("0.1.0", "\nNEW = 'second'\n")
    assert dwim("update")[0] == 3
    status, outcome = dwim("update", "--yes")
    assert (status, outcome["applied"]) == (0, True), outcome["failure"]
    assert dwim("update", "--yes")[1]["result"] == "dwim is up to date."
    assert (home / ".local/share/dwim/before-update/data/dwim/memory/general.db").exists()

    revise("0.3.0", VANDAL)
    status, outcome = dwim("update", "--yes")
    assert status == 1 and all(
        text in outcome["failure"]["message"] for text in ("rolled back", "this revision is broken")
    )
    assert run_dwim(home, "--version", program=program).stdout == "dwim 0.1.0\n"
    python = Path(program).resolve().with_name("python")
    subprocess.run([python, "-P", "-c", "from dwim.services.memory.library import NEW"], check=True, cwd="/")
    assert "2222" in dwim("memory", "recall", "staging port")[1]["result"][0]["text"]


def test_it_never_installs_by_name(user, monkeypatch):
    monkeypatch.setattr("dwim.services.updates.planning.source_of", lambda package: None)
    assert user.do("/update").failure.code == "no_source"
