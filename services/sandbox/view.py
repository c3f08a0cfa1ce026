"""What a command sees of the files: which folders are overlaid, which are read-only, and which are hidden."""

import contextlib
import os
import re
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.effects import transfer
from dwim.services.failure import Failed
from dwim.services.sandbox import secrets
from dwim.services.sandbox.box import Box
from dwim.services.sandbox.mounts import Mount, mount_of, mount_table

TMP, RUN = Path("/tmp"), Path("/run")
_STAND_IN_BYTES = 32 << 20


@dataclass(frozen=True)
class Layer:
    path: Path
    lower: Path
    upper: Path
    work: Path


@dataclass
class View:
    cwd: Path
    scratch: Path
    """What it has for /tmp."""
    blank: Path
    """An empty file, to lay over a hidden one."""
    hidden: list[Path]
    layers: list[Layer] = field(default_factory=list)
    read_only: list[Path] = field(default_factory=list)
    """Mounts in the home or the working directory that cannot be overlaid."""
    lent: list[Path] = field(default_factory=list)
    """What it needs of the host's /tmp and /run, where it otherwise sees nothing."""

    def is_writable(self, path: Path) -> bool:
        places = {TMP: True} | dict.fromkeys(self.lent, False) | {layer.path: True for layer in self.layers}
        places |= dict.fromkeys([*self.read_only, *self.hidden], False)
        return next((places[folder] for folder in (path, *path.parents) if folder in places), False)

    def left_in_scratch(self) -> list[Path]:
        stubs = {path.parts[2] for path in (*self.lent, *(x.path for x in self.layers)) if TMP in path.parents}
        return [TMP / name for name in sorted(os.listdir(self.scratch)) if name not in stubs]


def prepare(context: Context, box: Box, command: str, refused: Collection[Path] = ()) -> View:
    """`refused` are the folders that the kernel would not overlay."""
    roots, table = {Path(box.home), Path(box.cwd)}, mount_table()
    cwd = Path(os.path.realpath(context.cwd))
    cwd = cwd if any(map(cwd.is_relative_to, roots)) else Path(box.cwd)
    hidden = {*secrets.hidden_paths(context.env, context.settings), box.folder.parent.parent}
    view = View(cwd, box.folder / "tmp", box.folder / "blank", _outermost(hidden))
    if not cwd.is_dir() or any(map(cwd.is_relative_to, hidden)):
        state = "is hidden from sandboxes" if cwd.is_dir() else "no longer exists"
        raise Failed("bad_path", f"{context.show(cwd)} {state}. Go to another folder.")
    view.scratch.mkdir(exist_ok=True)
    view.blank.touch()
    view.read_only += [root for root in roots if root == root.parent]
    for root in _outermost({root for root in roots if root != root.parent and root.is_dir()}):
        _overlay(root, box, view, table, refused)
    view.lent = _outermost(set(_needed_from_scratch(context, command, roots)) - {x.path for x in view.layers})
    box.layers = list(dict.fromkeys([*box.layers, *(str(layer.path) for layer in view.layers)]))
    return view


def root_mode(path: Path) -> int:
    """The top of an overlay belongs to the user, so it must not allow more than the real folder does."""
    status = path.stat()
    mine = os.geteuid() in (0, status.st_uid) or os.access(path, os.W_OK)
    return stat.S_IMODE(status.st_mode) if mine else 0o555


def _overlay(path: Path, box: Box, view: View, table: dict[Path, Mount], refused: Collection[Path]) -> None:
    if path in view.hidden:
        return
    if (
        box.read_only
        or path in refused
        or not mount_of(path, table).can_be_overlaid
        or not os.access(path, os.R_OK | os.X_OK)
    ):
        view.read_only.append(path)
        return
    folder = box.layer(path)
    has_mounts = any(path in point.parents for point in table)
    layer = Layer(path, folder / "stand-in" if has_mounts else path, folder / "upper", folder / "work")
    layer.work.mkdir(parents=True, exist_ok=True)
    if not layer.upper.exists():
        layer.upper.mkdir()
        with contextlib.suppress(OSError):
            os.chown(layer.upper, path.stat().st_uid, path.stat().st_gid)
        layer.upper.chmod(root_mode(path))
    view.layers.append(layer)
    if has_mounts:
        for inner in _stand_in(layer, view, table):
            _overlay(inner, box, view, table, refused)


def _stand_in(layer: Layer, view: View, table: dict[Path, Mount]) -> Iterator[Path]:
    """The kernel overlays no folder with a mount below it. So its files are copied, and its folders yielded."""
    transfer.erase(layer.lower)
    layer.lower.mkdir()
    room = _STAND_IN_BYTES
    for entry in sorted(os.scandir(layer.path), key=lambda entry: entry.name):
        path, twin = Path(entry.path), layer.lower / entry.name
        if entry.is_dir(follow_symlinks=False):
            twin.mkdir()
            yield path
            continue
        with contextlib.suppress(OSError):
            if path not in table and path not in view.hidden:
                room -= transfer.clone(path, twin, path.lstat(), lambda: None, room)
                continue
        twin.touch()
        view.read_only += [path] * (entry.is_file(follow_symlinks=False) and path not in view.hidden)


def _needed_from_scratch(context: Context, command: str, roots: set[Path]) -> Iterator[Path]:
    named = map(Path, re.findall(r"(?<![\w/.])/tmp/[^\s/'\"`;&|<>()]+", command))
    searched = map(Path, context.env.get("PATH", "").split(os.pathsep))
    resolver = Path(os.path.realpath("/etc/resolv.conf"))
    for path in (*roots, *named, *searched, resolver, RUN / "current-system"):
        if TMP in path.parents and ".." not in path.parts and not any(map(TMP.is_relative_to, roots)):
            path = Path(*path.parts[:3])
        elif RUN not in path.parents:
            continue
        if os.path.isdir(path) or os.path.isfile(path):
            yield path


def _outermost(paths: set[Path]) -> list[Path]:
    return sorted(path for path in paths if paths.isdisjoint(path.parents))
