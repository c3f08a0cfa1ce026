"""Random plans on random trees across two volumes, stopped at random points."""

import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from dwim.services.capability.context import Caller
from dwim.services.effects import trash
from dwim.services.effects.effect import Copy, Create, Link, Move, Plan, Remove, Reverses, SetMode, Trash, Write
from dwim.services.effects.executor import Executor
from dwim.services.effects.journal import Journal
from dwim.services.effects.reversal import Adaptation
from dwim.services.effects.sealing import seal
from dwim.services.effects.store import Store
from dwim.services.effects.undo_store import UndoStore
from dwim.services.failure import Failed
from support import picture, put

NAMES = ["a", "b", "c.txt", "-rf", "*", "$(x)", "two\nlines", "日本語", os.fsdecode(b"\xff\xfe"), ".hidden", "x y"]


class World:
    def __init__(self, top, other_volume, seed):
        self.random = random.Random(seed)
        self.top, self.roots = top, [top / "tree", other_volume]
        self.caller = Caller(principal="user", session="s", cwd=top, env={"HOME": str(top)})
        self.store = Store(top / "state/content")
        self.roots[0].mkdir()
        self.known, self.folders = [], list(self.roots)
        for _ in range(self.random.randint(4, 16)):
            self.grow(self.random.choice(self.folders) / self.random.choice(NAMES))

    def grow(self, path):
        if os.path.lexists(path):
            return
        kind = self.random.choice(["file", "file", "folder", "link"])
        if kind == "link":
            path.symlink_to(self.random.choice(["nowhere", path.name]))
        elif kind == "folder":
            path.mkdir(self.random.choice([0o700, 0o755, 0o750]))
            self.folders.append(path)
        else:
            path.write_bytes(self.random.randbytes(self.random.randint(0, 300)))
            path.chmod(self.random.choice([0o600, 0o644, 0o755, 0o400]))
        self.known.append(path)

    def plan(self):
        effects, choose = [], self.random.choice
        for _ in range(self.random.randint(3, 25)):
            old, new = choose(self.known), choose(self.folders) / choose(NAMES)
            content = self.store.add(lambda file: file.write(self.random.randbytes(50)))
            effect = choose([
                Move(old, new), Move(old, new), Copy(old, new), Trash(old), Create(new), Remove(old),
                Write(new, *content), Link(new, "nowhere"), SetMode(old, choose([0o700, 0o751])),
            ])  # fmt: skip
            made_link = any(isinstance(earlier, Link) for earlier in effects) and isinstance(effect, SetMode)
            try:
                seal([*effects, effect])
            except Failed:
                continue
            if not made_link:
                effects.append(effect)
                self.known.append(new)
                self.folders.append(new)
        return Plan("random", seal(effects))

    def picture(self):
        return [picture(root) for root in self.roots]

    def in_child(self, work, lines=None):
        """Runs `work` in a process that dies, with no clean-up, after so many lines. True if it got to the end."""

        def trace(frame, event, argument):
            nonlocal lines
            if not frame.f_code.co_filename.endswith(("executor.py", "actions.py", "transfer.py", "trash.py")):
                return None
            lines -= 1
            if lines < 0:
                os._exit(9)
            return trace

        if (pid := os.fork()) == 0:
            try:
                journal = Journal(self.top / "state")
                executor = Executor(journal, self.store, UndoStore(journal))
                sys.settrace(None if lines is None else trace)
                work(executor, journal)
            except BaseException:
                sys.excepthook(*sys.exc_info())
                os._exit(1)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 9)
        return status == 0

    def crash_and_recover(self, work):
        if not self.in_child(work, self.random.randint(0, 500)):
            self.in_child(lambda executor, _: executor.recover(), self.random.randint(0, 200))
            self.in_child(lambda executor, _: executor.recover())

    def flip(self, state):
        def work(executor, journal):
            if change := journal.latest(state, "user"):
                fitted = Adaptation(journal.reversal(change), lambda: None)
                assert not fitted.surprises
                reverses = Reverses(change.id, "undo", change.revision, False)
                executor.apply(Plan("flip", seal(fitted.effects), (), reverses), self.caller)

        return work


@pytest.fixture
def other_volume(tmp_path, monkeypatch):
    folder = Path(tempfile.mkdtemp(dir="/dev/shm" if os.path.isdir("/dev/shm") else tmp_path))
    monkeypatch.setattr(trash, "_volume_trash", lambda folder: None)  # leave nothing in the real /dev/shm
    yield folder
    shutil.rmtree(folder)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", range(120))
def test_a_plan_stopped_anywhere_and_then_undone_leaves_the_same_tree(tmp_path, other_volume, seed):
    world = World(tmp_path, other_volume, seed)
    start, plan = world.picture(), world.plan()

    def apply(executor, journal):
        if not journal.changes(1):
            executor.apply(plan, world.caller)

    world.crash_and_recover(apply)
    after_crash = world.picture()
    world.in_child(apply)
    applied = world.picture()
    assert after_crash in (start, applied)

    world.crash_and_recover(world.flip("applied"))
    assert world.picture() in (start, applied)
    world.in_child(world.flip("applied"))
    assert world.picture() == start

    world.crash_and_recover(world.flip("undone"))
    world.in_child(world.flip("undone"))
    assert world.picture() == applied
    world.in_child(world.flip("applied"))
    assert world.picture() == start

    bin_ = tmp_path / ".local/share/Trash"
    assert {f"{p.name}.trashinfo" for p in bin_.glob("files/*")} == {p.name for p in bin_.glob("info/*")}


def test_two_plans_at_once_never_pick_the_same_place_in_the_trash(tmp_path):
    caller = Caller(principal="user", session="s", cwd=tmp_path, env={"HOME": str(tmp_path)})

    def trash_notes_in(folder, on_step=lambda step: None):
        put(tmp_path / folder / "notes", folder)
        journal = Journal(tmp_path / "state")
        executor = Executor(journal, Store(tmp_path / "state/content"), UndoStore(journal))
        executor.apply(Plan("trash", seal([Trash(tmp_path / folder / "notes")])), caller, on_step)

    trash_notes_in("first", on_step=lambda step: trash_notes_in("second"))
    trashed = {item.original.parent.name: item.slot.read_text() for item in trash.contents(caller.env, tmp_path)}
    assert trashed == {"first": "first", "second": "second"}
