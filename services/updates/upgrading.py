"""Carries an update out. It is run as a script and imports nothing of dwim, whose files it replaces.

The new version is tried on a copy of the user's data, so one that is broken never touches the real data. The
installation is saved by hard links, which is sound since installers unlink a file and write a new one.
"""

import contextlib
import fcntl
import filecmp
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_REWRITTEN_IN_PLACE = 1 << 14
"""Files smaller than this at the top of an environment, such as pipx's record, are copied."""


class Stopped(Exception):
    pass


def say(text: str) -> None:
    with contextlib.suppress(OSError):  # whoever asked may have left
        os.write(1, os.fsencode(f"{text}\n"))


def run(command: Sequence[str], **options: Any) -> str:
    quiet = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "errors": "replace"}
    done = subprocess.run(command, **quiet, **options)  # type: ignore[call-overload]
    if done.returncode:
        raise Stopped(" ".join((done.stderr or done.stdout).strip().splitlines()[-2:]) or f"{command[0]} failed")
    return str(done.stdout)


def back_up(job: dict[str, Any]) -> Path:
    """Laid out as XDG folders. The earlier backup goes once this one is whole."""
    backup, state = Path(job["backup"]), Path(job["state"])
    new = backup.with_name(f"{backup.name}.new")
    shutil.rmtree(new, ignore_errors=True)
    new.mkdir(mode=0o700, parents=True)
    if os.path.isdir(job["config"]):
        shutil.copytree(job["config"], new / "config/dwim", ignore_dangling_symlinks=True)
    for source, target in ((state, new / "state/dwim" / state.name), (Path(job["memory"]), new / "data/dwim/memory")):
        target.mkdir(mode=0o700, parents=True)
        for path in source.glob("*.db"):
            try:
                with (
                    contextlib.closing(sqlite3.connect(path)) as old,
                    contextlib.closing(sqlite3.connect(target / path.name)) as copy,
                ):
                    old.backup(copy)
            except sqlite3.DatabaseError:  # a damaged one is kept as it is
                shutil.copy2(path, target)
        for path in source.glob("events.*"):
            shutil.copy2(path, target)
    shutil.rmtree(backup, ignore_errors=True)
    return new.rename(backup)


def faults(backup: Path, job: dict[str, Any]) -> dict[str, str]:
    """What the installed version cannot do with a copy of the data."""
    with tempfile.TemporaryDirectory(dir=job["cache"]) as scratch:
        copy = shutil.copytree(backup, Path(scratch, "copy"))
        places = {f"XDG_{name.upper()}_HOME": str(copy / name) for name in ("config", "state", "data")}
        env = {**os.environ, **places, "HF_HUB_CACHE": job["hub"]}
        said = run([sys.executable, "-P", "-m", "dwim", "update", "--probe"], env=env, cwd="/", timeout=600)
    try:
        return dict(json.loads(said.splitlines()[-1]))
    except (ValueError, IndexError, TypeError):
        raise Stopped("It did not answer.") from None


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)


def save(installed: Path, saved: Path) -> None:
    def keep(source: str, target: str) -> None:
        is_a_record = Path(source).parent == installed and os.path.getsize(source) < _REWRITTEN_IN_PLACE
        (shutil.copy2 if is_a_record else link_or_copy)(source, target)

    shutil.copytree(installed, saved, symlinks=True, copy_function=keep)


def put_back(saved: Path, installed: Path) -> None:
    """Touches only what differs."""
    installed.mkdir(exist_ok=True)
    for name in {*os.listdir(saved), *os.listdir(installed)}:
        old, new = saved / name, installed / name
        is_folder, was_folder = (path.is_dir() and not path.is_symlink() for path in (new, old))
        if old.is_symlink() or new.is_symlink():
            is_same = old.is_symlink() and new.is_symlink() and old.readlink() == new.readlink()
        else:
            is_same = (is_folder and was_folder) or (old.is_file() and new.is_file() and filecmp.cmp(old, new))
        if not is_same and os.path.lexists(new):
            shutil.rmtree(new) if is_folder else new.unlink()
        if was_folder:
            put_back(old, new)
        elif not is_same and os.path.lexists(old):
            link_or_copy(old, new)


def update(job: dict[str, Any], scratch: Path) -> int:
    installed, git = Path(job["installed"]), ["git", "-C", job["checkout"]]
    say("Backing up")
    backup = back_up(job)
    before, commit = faults(backup, job), job["checkout"] and run([*git, "rev-parse", "HEAD"]).strip()
    save(installed, scratch / "installed")
    try:
        say("Installing")
        for command in [[*git, "pull", "--ff-only"]] * bool(commit) + job["commands"]:
            run(command, env={**os.environ, "GIT_TERMINAL_PROMPT": "0"})
        say("Checking the new version")
        if new := [f"{name}: {fault}" for name, fault in faults(backup, job).items() if name not in before]:
            raise Stopped(" ".join(new[:3]))
    except (Stopped, OSError, subprocess.TimeoutExpired) as error:
        put_back(scratch / "installed", installed)
        if commit:
            run([*git, "reset", "--keep", commit])
        say(f"The update failed, and was rolled back. Your data was not touched. {error}")
        return 1
    with contextlib.suppress(Stopped):  # whoever asked starts the new one
        run([sys.executable, "-P", "-m", "dwim", "daemon", "stop"])
    say("dwim is updated. Start again those copies that are open.")
    return 0


def main(job: dict[str, Any]) -> int:
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.setsid()  # Ctrl+C or a dropped connection must not leave it half done
    try:
        os.makedirs(job["cache"], exist_ok=True)
        with (
            open(Path(job["cache"], "update.lock"), "w") as lock,
            tempfile.TemporaryDirectory(dir=job["cache"]) as scratch,
        ):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return update(job, Path(scratch))
    except BlockingIOError:
        say("Another update is running. Wait for it.")
    except (Stopped, OSError, subprocess.TimeoutExpired) as error:
        say(f"The update could not go on: {' '.join(str(error).split())}")
    return 1


if __name__ == "__main__":
    sys.exit(main(json.loads(sys.argv[1])))
