"""A full disk, and many copies at once."""

import contextlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import put, run_dwim, run_json


@pytest.fixture
def small_home(home):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=60m", "none", home], capture_output=True).returncode:
        pytest.skip("it cannot mount a small volume")
    yield home
    subprocess.run(["umount", "--lazy", home], check=True)


def test_a_full_disk_is_not_taken_for_damage_and_the_undo_store_can_be_emptied(small_home):
    put(small_home / "old", bytes(30 << 20))
    run_dwim(small_home, "do", "rm old")
    with contextlib.suppress(OSError):
        put(small_home / "big", bytes(60 << 20))
    checks = {row["name"]: row for row in run_json(small_home, "doctor")[1]["result"]}
    assert not checks["disk"]["ok"] and not any(row["fixable"] for row in checks.values())
    assert run_json(small_home, "do", "--yes", "/free_space")[0] == 0
    assert os.statvfs(small_home).f_bavail * 4096 > 25 << 20


def test_twelve_first_starts_at_once_lose_nothing(home):
    def work(number):
        return run_json(home, "do", "--yes", f"/trash {put(home / f'{number}.log').name}")[1]["result"]["change"]

    with ThreadPoolExecutor(12) as pool:
        assert sorted(pool.map(work, range(12))) == [*range(1, 13)]
    assert run_json(home, "audit", "verify")[0] == 0
    assert (
        len(run_json(home, "memory", "query", "select text from history where text like '%trash%'")[1]["result"]) == 12
    )
