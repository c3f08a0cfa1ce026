"""dwim as users get it: built from the committed files and installed far from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from support import git, picture, put, run_json

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(source, tmp_path, home, kernel):
    clone, venv = tmp_path / "clone", tmp_path / "venv"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    shutil.copytree(ROOT, clone, symlinks=True, ignore=ignored)
    git(clone, "init"), git(clone, "add", "."), git(clone, "commit", "-m", "All")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    target = f"git+file://{clone}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-o", tmp_path / "dist", clone], check=True, capture_output=True)
        target = next((tmp_path / "dist").glob("*.whl"))
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--quiet", "--no-deps", target]
    subprocess.run(pip, check=True, capture_output=True)
    shutil.rmtree(clone)
    site = next(venv.glob("lib/*/site-packages"))
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"dwim", "dwim_shell"}
    put(site / "dependencies.pth", sysconfig.get_path("purelib"))  # the libraries, but not the editable dwim

    def do(*arguments):
        status, outcome = run_json(home, *arguments, program=str(venv / "bin/dwim"))
        assert status == 0, outcome
        return outcome

    last_month = (datetime.now().replace(day=1) - timedelta(days=10)).timestamp()
    os.utime(put(home / "Downloads/invoice.pdf"), (last_month, last_month))
    put(home / "Downloads/old.pdf", days_old=300), put(home / "Videos/film.mp4", os.urandom(3 << 20))
    before = picture(home)
    assert [row["path"] for row in do("do", "find the PDF from last month")["result"]] == [
        f"{home}/Downloads/invoice.pdf"
    ]
    assert do("do", "show me what's eating disk space")["result"][0]["path"] == f"{home}/Videos"
    assert do("do", "--yes", "organize my downloads")["applied"] and picture(home) != before
    assert do("undo")["applied"] and picture(home) == before
    assert (site / "dwim/services/terminal/scripts/hooks.bash").exists() and not (
        home / ".cache/dwim/head.npz"
    ).exists()
