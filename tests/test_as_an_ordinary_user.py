"""Root passes through file modes and needs no user namespace. So under root, these tests run again without it."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

NOBODY = 65534
REPOSITORY = Path(__file__).parents[1]


def _opening(scratch):
    """Shell lines that, in a mount namespace, let anyone reach a Python that is installed in a private folder."""
    needed = {Path(path).resolve() for path in (sys.prefix, sys.base_prefix, REPOSITORY)}
    shut = {path: [p for p in path.parents if not p.stat().st_mode & 0o001] for path in needed}
    hidden = {f"{scratch}/{number}": shlex.quote(str(path)) for number, path in enumerate(needed) if shut[path]}
    yield from (f"mkdir {aside} && mount --bind {path} {aside}" for aside, path in hidden.items())
    yield from {f"mount -t tmpfs -o mode=755 none {shlex.quote(str(tops[-1]))}" for tops in shut.values() if tops}
    yield from (f"mkdir -p {path} && mount --bind {aside} {path}" for aside, path in hidden.items())


@pytest.mark.skipif(os.geteuid() != 0, reason="they have just run as an ordinary user")
@pytest.mark.xdist_group("nobody")  # in turn, since the end of each ends the process that podman keeps for all
@pytest.mark.parametrize("folder", ["sandbox", "protection", "policy/test_walls.py"])
def test_previews_protection_and_walls_hold_for_an_ordinary_user(folder):
    with tempfile.TemporaryDirectory() as scratch:
        os.chown(scratch, NOBODY, NOBODY)
        user = f"setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups env HOME={scratch} USER=nobody LOGNAME=nobody"
        tests = f"{sys.executable} -m pytest -q --fail-on-skip -p no:cacheprovider --basetemp {scratch}/t"
        ending = f"trap '{user} podman system migrate || true' EXIT"  # that ends the process it keeps for each user
        script = "\n".join([*_opening(scratch), f"cd {REPOSITORY}", ending, f"{user} {tests} tests/services/{folder}"])
        done = subprocess.run(["unshare", "--mount", "sh", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20000:] + done.stderr
