"""Previews and protection where it takes mounting: several real volumes, and gVisor."""

import os
import shutil
import subprocess
from dataclasses import replace

import pytest
from scenes import bare, build, sandboxing, tree

from dwim.services.commands.habits import Habits
from support import needs, put

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount")


@pytest.fixture
def mount():
    points = []

    def mounted(point, *source):
        point.mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", *source, point], check=True)
        points.append(point)
        return point

    yield mounted
    for point in reversed(points):
        subprocess.run(["umount", "--lazy", point], check=True)


def typed(dwim, command):
    protected = dwim.runtime.protector.before(
        replace(dwim.runtime.user(dwim.cwd, "test"), habits=Habits("bash")), command
    )
    return protected.saved.warning, dwim.runtime.protector.after(protected, bare(dwim.cwd, command).returncode)[0]


def test_a_mount_below_the_home_is_overlaid_and_one_that_cannot_be_is_named(home, mount):
    needs("bwrap")
    dwim = sandboxing(home)
    put(dwim.cwd / "beside", "x"), put(home / "top", "x")
    volume = build(mount(dwim.cwd / "volume", "-t", "tmpfs", "none"))
    mount(dwim.cwd / "frozen", "-t", "tmpfs", "-o", "ro", "none")
    start = tree(dwim.cwd)
    outcome = dwim.call("try", command="rm -r volume/dir ~/top; mv beside volume/; touch frozen/x")
    assert outcome.applied and "frozen" in " ".join(outcome.plan.notes)
    assert (volume / "beside").exists() and not (volume / "dir").exists() and not (home / "top").exists()
    assert dwim.plan("undo").applied
    assert {name: facts for name, facts in tree(dwim.cwd).items() if ".dwim-undo" not in name} == start


def test_files_are_saved_on_their_own_volume_and_a_move_between_volumes_comes_back(home, mount):
    dwim = sandboxing(home)
    volume = mount(home / "volume", "-t", "tmpfs", "none")
    starts = [tree(build(top)) for top in (volume / "data", dwim.cwd)]
    inode = (volume / "data/file").stat().st_ino
    assert typed(dwim, "rm ~/volume/data/file; mv dir ~/volume/data/hollow")[1].state == "can be undone"
    assert [path.stat().st_ino for path in volume.glob(".dwim-undo-0/*/*")] == [inode]
    assert dwim.plan("undo").applied and [tree(top) for top in (volume / "data", dwim.cwd)] == starts


def test_on_a_nearly_full_volume_a_deletion_frees_its_space(home, mount):
    dwim = sandboxing(home)
    mount(dwim.cwd, "-t", "tmpfs", "-o", "size=10m", "none")
    put(dwim.cwd / "big", bytes(9_800_000))
    warning, verdict = typed(dwim, "rm big")
    assert "keeps nothing" in warning and str(verdict) == "not protected: the volume is nearly full"
    assert shutil.disk_usage(dwim.cwd).used < 100_000


def test_a_reflink_saves_what_is_too_large_to_copy(home, mount, tmp_path):
    needs("mkfs.xfs")
    dwim = sandboxing(home, "protect_copy_mb: 1")
    bare(tmp_path, "truncate -s 400M disk && PATH=$PATH:/usr/sbin mkfs.xfs -q disk")
    mount(dwim.cwd, "-o", "loop", tmp_path / "disk")
    big = put(dwim.cwd / "big", content := os.urandom(8 << 20))
    assert typed(dwim, "dd if=/dev/zero of=big bs=1k count=1 conv=notrunc")[1].state == "can be undone"
    assert dwim.plan("undo").applied and big.read_bytes() == content


def test_gvisor_can_be_named_as_the_runtime(home):
    needs("podman"), needs("runsc")
    dwim = sandboxing(home, "sandbox_runtime: runsc")
    put(home / ".ssh/key", "hunter2"), put(dwim.cwd / "old/file")
    outcome = dwim.plan("try", command="dmesg; cat ~/.ssh/key; echo x >made; rm -r old")
    assert "gVisor" in outcome.plan.trial.output and "hunter2" not in outcome.plan.trial.output
    assert (
        os.listdir(dwim.cwd) == ["old"]
        and dwim.runtime.gate.approve(outcome, dwim.runtime.user(dwim.cwd)).applied
        and os.listdir(dwim.cwd) == ["made"]
    )
    assert dwim.call("sandbox_create", hosts=["127.0.0.1:9"]).failure.code == "no_proxy"
