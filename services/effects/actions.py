"""How each effect is performed, and how it is taken back when its plan does not finish."""

import contextlib
import os
import signal
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.effects import git_actions, memory_actions, transfer, trash
from dwim.services.effects.effect import (
    BackUp,
    ClosePane,
    Copy,
    Create,
    Effect,
    Erase,
    Execute,
    Forget,
    Git,
    Guard,
    Import,
    Learn,
    Link,
    Merge,
    Move,
    Propose,
    Remember,
    Remove,
    Restore,
    Retract,
    Revise,
    Run,
    Send,
    SetMode,
    SetOwner,
    SetTime,
    Signal,
    Trash,
    Trial,
    Write,
)
from dwim.services.effects.stamp import take_stamp
from dwim.services.effects.store import Store, hash_of
from dwim.services.effects.transfer import Pulse, scratch
from dwim.services.failure import Failed
from dwim.services.system import tmux

EXIT_GRACE_SECONDS = 2


def perform(effect: Effect, store: Store, caller: Caller) -> str | Trial | None:
    """Returns a note if the user should know more than "done"."""
    pulse = caller.pulse
    match effect:
        case Create(path, mode):
            _make_folder(path, mode)
        case Remove(path):
            path.rmdir()
        case Link(path, target, True):
            os.link(target, path, follow_symlinks=False)
        case Link(path, target):
            path.symlink_to(target)
        case SetTime(path, nanoseconds):
            _set_time(path, nanoseconds)
        case SetOwner(path, owner):
            _set_owner(path, owner)
        case Guard() | Forget():
            pass  # the executor does these for the whole plan at once
        case Remember() | Retract() | Revise() | Import() | Merge() | Learn():
            return memory_actions.perform(effect, caller)
        case BackUp():
            from dwim.services.backup.saving import save

            return save(effect, caller)
        case Write(path, source=Path() as source):
            transfer.clone(source, scratch(path), source.lstat(), pulse)
            transfer.rename(scratch(path), path)
        case SetMode(path, mode):
            path.chmod(mode)
        case Move(path, to):
            transfer.move(path, to, pulse)
        case Copy(path, to):
            transfer.copy_tree(path, scratch(to), pulse)
            transfer.rename(scratch(to), to)
        case Write():
            _write(effect, store, pulse)
        case Trash(path, Path() as slot):
            trash.reserve(slot, path)
            transfer.move(path, slot, pulse)
        case Restore(path, slot):
            transfer.move(slot, path, pulse)
            trash.reconcile(slot, path)
        case Erase(slot):
            transfer.erase(slot)
            trash.reconcile(slot, slot)
        case Git():
            git_actions.perform(effect, caller)
        case Propose():
            from dwim.services.effects.pull_requests import propose

            return propose(effect, caller)
        case Signal():
            return _send(effect)
        case Execute(command, folder):
            from dwim.services.sandbox.unconfined import run_line

            ran = run_line(replace(caller, cwd=Path(folder)), command)
            last = ran.output.strip().rpartition("\n")[2] if effect.must_succeed else ""
            if effect.must_succeed and ran.status:
                raise Failed("command_failed", last or f"It ended with status {ran.status}.", "system")
            return Trial(command, ran.status, ran.output * (not last), (), last or "Ran with no sandbox")
        case Run():
            tmux.run(effect)
        case Send():
            tmux.send(effect)
        case ClosePane():
            tmux.close(effect)
        case _:
            raise TypeError(f"no action for {effect}")
    return None


def revert(effect: Effect, crashed: bool) -> None:
    """Takes back an effect that may have run in whole, in part or not at all. Safe to repeat.

    It needs no free space, and erases a new file only while that still equals what it was made from.
    """
    match effect:
        case Create(path):
            with contextlib.suppress(OSError):  # never made, or someone has put a file in it
                path.rmdir()
        case Remove(path, mode):
            with contextlib.suppress(FileExistsError):
                path.mkdir()
            if mode is not None:
                path.chmod(mode)
        case Link(path, target, True):
            with contextlib.suppress(FileNotFoundError):
                if os.path.samestat(path.lstat(), os.lstat(target)):
                    path.unlink()
        case SetTime(path, _, int() as was) if os.path.lexists(path) and path.lstat().st_mtime_ns != was:
            _set_time(path, was)
        case SetOwner(path, _, [_, _] as was) if os.path.lexists(path):
            _set_owner(path, was)
        case Write(path, content, source=Path()):
            transfer.erase(scratch(path))
            if os.path.lexists(path) and take_stamp(path).digest == content:
                path.unlink()
        case Link(path, target) if path.is_symlink() and os.readlink(path) == target:
            path.unlink()
        case SetMode(path, _, int() as was) if path.exists() and path.stat().st_mode & 0o7777 != was:
            path.chmod(was)
        case Move(path, to):
            _move_back(path, to)
        case Copy(path, to):
            transfer.erase(scratch(to))
            if os.path.lexists(to) and os.path.lexists(path) and take_stamp(to).matches(take_stamp(path)):
                transfer.rename(to, scratch(to))
                transfer.erase(scratch(to))
        case Write(path, content):
            transfer.erase(scratch(path))
            if path.is_file() and not path.is_symlink() and hash_of(path) == content:
                path.unlink()
        case Trash(path, Path() as slot):
            _move_back(path, slot)
            trash.reconcile(slot, path)
        case Restore(path, slot):
            _move_back(slot, path)
            trash.reconcile(slot, path)
        case Git():
            git_actions.revert(effect, crashed)
        case Remember() | Retract() | Revise() | Merge() | Learn():
            memory_actions.revert(effect)


def _move_back(source: Path, target: Path) -> None:
    transfer.settle(source, target)
    transfer.settle(target, source)
    if os.path.lexists(target) and not os.path.lexists(source):
        transfer.move(target, source, lambda: None)


def _set_time(path: Path, nanoseconds: int) -> None:
    os.utime(path, ns=(path.lstat().st_atime_ns, nanoseconds), follow_symlinks=False)


def _set_owner(path: Path, owner: Sequence[int]) -> None:
    status = path.lstat()
    if [status.st_uid, status.st_gid] != list(owner):
        os.lchown(path, owner[0], owner[1])
        if not path.is_symlink():
            path.chmod(status.st_mode & 0o7777)  # the set-id bits went with the owner


def _make_folder(path: Path, mode: int | None) -> None:
    path.mkdir()
    if mode is not None:
        path.chmod(mode)


def _write(effect: Write, store: Store, pulse: Pulse) -> None:
    content, part = store.folder / effect.content, scratch(effect.path)
    if not content.exists():
        raise Failed("stale_plan", "The plan is too old to apply. Ask again for a new one.", "conflict", True)
    transfer.copy_bytes(content, part, pulse, mode=0o666 if effect.mode is None else effect.mode)
    if effect.owner and effect.mode is not None:
        with contextlib.suppress(PermissionError):  # only root may give a file away
            os.chown(part, effect.owner[0], effect.owner[1])
        part.chmod(effect.mode)
    if effect.modified is not None:
        os.utime(part, (effect.modified, effect.modified))
    transfer.rename(part, effect.path)


def _send(effect: Signal) -> str | None:
    import psutil

    try:
        process = psutil.Process(effect.pid)
        if abs(process.create_time() - effect.started) > 1:
            raise psutil.NoSuchProcess(effect.pid)
        process.send_signal(signal.Signals[effect.signal])
    except psutil.NoSuchProcess:
        return f"{effect.name} ({effect.pid}) had already ended."
    except psutil.AccessDenied as error:
        message = f"{effect.name} ({effect.pid}) belongs to another user. Try: sudo kill {effect.pid}"
        raise Failed("permission_denied", message, "system") from error
    deadline = time.monotonic() + EXIT_GRACE_SECONDS
    with contextlib.suppress(psutil.NoSuchProcess):
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return f'{effect.name} is still running. "force kill {effect.pid}" ends it at once.'
            time.sleep(0.02)
    return None
