"""Changes to the files inside a `.git` folder, made as one unit: see `Guard`."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.effects.effect import Effect, Guard
from dwim.services.failure import Failed
from dwim.services.system import git

STATE = ("HEAD", "packed-refs", "refs", "reftable")
"""With the index, what says where a repository stands."""


def guard_for(folder: Path, env: Mapping[str, str]) -> Guard:
    return Guard(folder, {name: env[name] for name in ("PATH", "HOME") if name in env})


def sealed(guard: Guard) -> Guard:
    digest = hashlib.sha256(os.fsencode(staged(guard, guard.path / "index")))
    for top in (guard.path / name for name in STATE):
        for path in (top, *sorted(top.rglob("*"))):
            if path.is_file() and path.suffix != ".lock":
                digest.update(os.fsencode(path) + b"\0" + path.read_bytes())
    return replace(guard, found=digest.hexdigest())


def staged(guard: Guard, index: Path) -> str:
    """What an index holds. Its bytes say nothing, since any `git status` may rewrite them."""
    caller = Caller(principal="", session="", cwd=Path("/"), env={**guard.env, "GIT_INDEX_FILE": str(index)})
    try:
        return git.read(caller, f"--git-dir={guard.path}", "ls-files", "--stage", "-z", check=False)
    except Failed:
        return ""


def has_moved(guard: Guard) -> bool:
    return sealed(guard).found != guard.found


def moved(guard: Guard) -> Failed:
    message = f"The plan is out of date: the refs or the index of {guard.path.parent} have moved."
    return Failed("stale_plan", f"{message} Ask again for a new plan.", "conflict", retryable=True)


def covers(guard: Guard, effect: Effect) -> bool:
    return str(getattr(effect, "path", "")).startswith(f"{guard.path}/") or effect == guard


def indexes(effects: Sequence[Effect]) -> set[Path]:
    """The files that a guard answers for, in place of their own stamps."""
    return {effect.path / "index" for effect in effects if isinstance(effect, Guard)}


def lock(effects: Sequence[Effect], run: str) -> None:
    """A link is made in one step and names its run, so recovery takes away no lock but its own."""
    for path in _locks(effects):
        try:
            path.symlink_to(f"dwim-{run}")
        except FileExistsError as error:
            message = f"git is at work there: {path} exists. Wait for it, and ask again."
            raise Failed("repository_busy", message, "conflict", retryable=True) from error
        except (FileNotFoundError, NotADirectoryError):  # the plan makes its folder
            continue
    for guard in (effect for effect in effects if isinstance(effect, Guard) and has_moved(effect)):
        raise moved(guard)


def unlock(effects: Sequence[Effect], run: str) -> None:
    for path in _locks(effects):
        with contextlib.suppress(OSError):
            if os.readlink(path) == f"dwim-{run}":
                path.unlink()


def _locks(effects: Sequence[Effect]) -> Iterator[Path]:
    for guard in (effect for effect in effects if isinstance(effect, Guard)):
        going = {effect.needs for effect in effects}
        touched = {path for effect in effects for path in (effect.needs, effect.makes) if path}
        refs = [path for path in touched if path.is_relative_to(guard.path / "refs") and going.isdisjoint(path.parents)]
        for path in (*(guard.path / name for name in ("index", "HEAD", "packed-refs")), *refs):
            yield path.with_name(f"{path.name}.lock")
