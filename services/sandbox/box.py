"""A sandbox on disk: one folder, with `sandbox.json` and a layer of changes for each folder that it overlays."""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from dwim.services.capability.context import HOUSEKEEPER, USER, Caller
from dwim.services.config.folders import Folders, make_private
from dwim.services.effects import transfer
from dwim.services.effects.store import ABANDONED_SECONDS
from dwim.services.failure import Failed
from dwim.services.sandbox.mounts import mount_of, mount_table
from dwim.services.system import programs

FORMAT, FORSAKEN_DAYS = 1, 7
_FILE = "sandbox.json"
_NAME = re.compile(r"\w[\w.-]{0,63}")


@dataclass(frozen=True)
class Tie:
    """The git branch that a sandbox lives as long as."""

    repository: str
    branch: str
    commit: str
    """Where the branch stood at first. Until it has moved, it has nothing to be merged."""


@dataclass
class Box:
    folder: Path
    backend: str
    cwd: str
    home: str
    created: float
    image: str | None = None
    runtime: str | None = None
    hosts: list[str] = field(default_factory=list)
    credentials: list[str] = field(default_factory=list)
    tie: Tie | None = None
    layers: list[str] = field(default_factory=list)
    """The folders that have been overlaid so far."""
    started: int = 0
    """When its latest command began, by the file system's clock in nanoseconds."""
    since: dict[str, int] = field(default_factory=dict)
    """For what earlier commands touched: from when on a change outside is a conflict."""
    stamps: dict[str, str] = field(default_factory=dict)
    """Of the real files under its changes. One that is as it was, as after an undo, is no conflict."""
    offered: tuple[str, int] | None = None
    """The title of the plan that would apply it all, and the journal's latest change when that was made."""
    principal: str = USER
    """Who made it. The user sees every sandbox, and others only their own."""
    read_only: bool = False
    sees_the_host: bool = False
    """For a read-only one: whether the host's processes and network tables can be read."""
    purpose: str = ""
    """The task that an agent made it for. It then goes once its plan is answered."""
    ignored: list[str] = field(default_factory=list)
    """Folders, by name or by path, in which what is written is no part of its plan."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_snapshot(self) -> bool:
        return "@" in self.name

    @property
    def is_forsaken(self) -> bool:
        """Whether an agent left it, and it has not been used since for a long time."""
        return bool(self.purpose) and max(self.created, self.started / 1e9) < time.time() - FORSAKEN_DAYS * 86400

    def layer(self, path: Path | str) -> Path:
        return self.folder / "layers" / hashlib.sha256(os.fsencode(path)).hexdigest()[:12]

    def save(self) -> None:
        data = {"version": FORMAT, **vars(self), "tie": self.tie and asdict(self.tie)}
        del data["folder"]
        part = self.folder / f"{_FILE}.part"
        part.write_text(json.dumps(data))
        part.replace(self.folder / _FILE)

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """An overlay's changes can be mounted only once at a time."""
        with (self.folder / "lock").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                message = f"The sandbox {self.name} is running something. Wait for it, or leave its shell."
                raise Failed("sandbox_busy", message, "conflict", retryable=True) from error
            yield

    def note_process(self, pid: int | None) -> None:
        (self.folder / "pid").write_text(str(pid or ""))

    def process(self) -> int | None:
        """The first one inside it, while a command runs."""
        with contextlib.suppress(OSError, ValueError):
            pid = int((self.folder / "pid").read_text())
            try:
                with self.held():
                    return None  # its dwim was killed
            except Failed:
                return pid
        return None


class Boxes:
    def __init__(self, caller: Caller) -> None:
        self._caller, self.root = caller, _root(caller)

    def all(self) -> list[Box]:
        boxes = sorted(map(_load, self.root.glob(f"named/[!.]*/{_FILE}")), key=lambda box: box.created)
        return [box for box in boxes if self._caller.principal in (USER, HOUSEKEEPER, box.principal)]

    def get(self, name: str) -> Box:
        """With no name, the only one."""
        boxes = self.all()
        meant = [box for box in boxes if box.name.lower() == name.lower() or not (name or box.is_snapshot)]
        if len(meant) == 1:
            return meant[0]
        if not boxes:
            raise Failed("not_found", 'There are no sandboxes. "create a sandbox" makes one.')
        names = ", ".join(box.name for box in boxes)
        if name:
            raise Failed("not_found", f"There is no sandbox called {name}. There are: {names}.")
        raise Failed("needs_answer", f"Which sandbox? There are: {names}.", retryable=True, alternatives=("name=",))

    def free_name(self, stem: str, joint: str = "-") -> str:
        taken = self._taken()
        numbered = (f"{stem}{joint}{number}" for number in range(1 + (joint == "-"), len(taken) + 3))
        return next(name for name in (*[stem] * (joint == "-"), *numbered) if name.lower() not in taken)

    def draft(self, backend: str, kind: str = "named") -> Box:
        """One that has no name yet. What a killed dwim left of these goes after a day."""
        (self.root / kind).mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in self.root.glob("*/.*"):
            with contextlib.suppress(OSError):
                if old.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    transfer.erase(old)
        folder = self.root / kind / f".{secrets.token_hex(6)}"
        folder.mkdir(mode=0o700)
        cwd, home = (os.path.realpath(path) for path in (self._caller.cwd, self._caller.home))
        return Box(folder, backend, cwd, home, time.time(), principal=self._caller.principal)

    def christen(self, draft: Box, name: str) -> Box:
        draft.save()
        try:
            if name.lower() in self._taken():
                raise Failed("exists", f"There is already a sandbox called {name}. Choose another name.", "conflict")
            transfer.rename(draft.folder, draft.folder.with_name(name))
        except BaseException:
            transfer.erase(draft.folder)
            raise
        return replace(draft, folder=draft.folder.with_name(name))

    def copy(self, box: Box, name: str) -> Box:
        with box.held():
            twin = replace(_load(box.folder / _FILE), folder=self.draft(box.backend).folder, created=time.time())
            for path in (path for path in box.layers if (box.layer(path) / "upper").exists()):
                twin.layer(path).mkdir(parents=True)
                source, target = (str(each.layer(path) / "upper") for each in (box, twin))
                done = programs.run(self._caller, "cp", "-a", "--reflink=auto", source, target, seconds=None)
                if done.status:
                    transfer.erase(twin.folder)
                    raise Failed("system_error", f"{box.name} could not be copied. {done.errors}", "system")
        return self.christen(twin, name)

    def _taken(self) -> set[str]:
        return {folder.name.lower() for folder in self.root.glob("named/[!.]*")}


def has_ties(caller: Caller) -> bool:
    with contextlib.suppress(Failed, OSError):
        return any(box.tie or box.is_forsaken for box in Boxes(caller).all())
    return False


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise Failed("bad_argument", f'"{name}" cannot name a sandbox. Use up to 64 letters, digits, dots and dashes.')
    return name


def _load(path: Path) -> Box:
    try:
        data = json.loads(path.read_text())
        if data.pop("version") > FORMAT:
            raise Failed("newer_format", f"{path} was written by a newer dwim. Upgrade dwim to use it.", "unavailable")
        return Box(path.parent, **data | {"tie": data["tie"] and Tie(**data["tie"])})
    except (ValueError, KeyError, TypeError) as error:
        raise Failed("bad_sandbox", f"{path} is damaged. Move its folder aside.", "system") from error


def _root(caller: Caller) -> Path:
    """With dwim's state, unless that is on a volume that cannot hold an overlay's changes, such as NFS."""
    own, table = Path(os.path.realpath(Folders.of(caller.env).state)) / "sandboxes", mount_table()
    if mount_of(own, table).can_hold_changes:
        return own
    for parent in (Path("/var/tmp"), Path("/dev/shm")):
        root = parent / f"dwim-{os.getuid()}-{hashlib.sha256(os.fsencode(own)).hexdigest()[:8]}"
        if mount_of(parent, table).can_hold_changes and make_private(root):
            return root
    return own
