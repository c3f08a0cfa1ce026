"""Making a backup: its plan, and what the executor does for it."""

import contextlib
import fcntl
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.backup import contents, layout
from dwim.services.backup.repository import Repository
from dwim.services.capability import fence
from dwim.services.capability.context import USER, Caller, Context
from dwim.services.config.folders import Folders, host_name, write_whole
from dwim.services.effects.effect import BackUp, Plan
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.memory.library import Library
from dwim.services.system import git, units

_HOST = re.compile(r"(?:\w[\w+]*://)?(?:[^/]*@)?([\w.-]+)(?::(?!//)|/)")


def plan(context: Context, folder: Path, push: bool) -> Plan:
    repository = Repository(folder, context)
    with fence.around(None):  # nothing that is read here goes to the caller
        repository.require_fit()
        address, is_own = repository.address() if push else "", repository.is_own
    if ":" in address and (host := _HOST.match(address)):
        context.oversight.require_host(context, host[1])
    is_first_push = push and not repository.was_pushed()
    notes = ["This repository holds other things. Only the backup's own files are committed."] * (not is_own)
    notes += ["Whoever can read the remote can read your commands and notes."] * is_first_push
    notes += told(contents.settings_of(context).left_out) if context.principal == USER else []
    effect = BackUp(folder, address, is_own and not is_first_push)
    return Plan(f"Back up dwim to {context.show(folder)}", [effect], notes)


def told(left_out: Sequence[str]) -> list[str]:
    more = f"; and {len(left_out) - 8:,} more, as {layout.MANIFEST} lists" * (len(left_out) > 8)
    return [f"Not in the backup: {'; '.join(left_out[:8])}{more}."] * bool(left_out)


def save(effect: BackUp, caller: Caller) -> str:
    """The plan may be hours old, so its checks are made again."""
    repository, library = Repository(effect.path, caller), Library(Folders.of(caller.env).memory, caller.home)
    effect.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _alone_in(effect.path, caller):
        repository.require_fit()
        if (effect.is_routine and not repository.is_own) or (effect.remote and effect.remote != repository.address()):
            raise Failed("stale_plan", f"{effect.path} has changed since the plan was made.", "conflict", True)
        found = contents.everything_of(caller, library)
        if not repository.exists:
            git.write(repository.caller, "init", "--quiet", "--initial-branch=main")
        with _explained("The backup is written, but not committed.", caller):
            said = _commit(repository, _write(repository, found))
        if effect.remote:
            with _explained("The backup is committed, but not pushed.", caller):
                git.write(repository.caller, "push", "--quiet", "--set-upstream", repository.remote(), "HEAD")
    return " ".join([said, *(trouble.message for trouble in library.troubles())])


def _write(repository: Repository, found: contents.Contents) -> list[str]:
    """Returns the names to stage."""
    folder = repository.folder
    with repository.unfinished.open("a") as file:
        file.writelines(f"{hashlib.sha256(content).hexdigest()}\n" for content in found.files.values())
    for path in layout.files_in(folder):
        if str(path.relative_to(folder)) not in found.files:
            path.unlink()
    for name, content in found.files.items():
        if not (path := folder / name).is_file() or path.read_bytes() != content:
            write_whole(path, content, durable=True)
        path.chmod(0o700 if name in found.programs else 0o600)
    return repository.uncommitted()


def _commit(repository: Repository, names: Sequence[str]) -> str:
    """Whatever else the user has staged stays staged."""
    identity = {"user.name": "dwim", "user.email": f"dwim@{host_name()}"}
    lacking = {key: value for key, value in identity.items() if not repository.read("config", "--get", key)}
    env = repository.caller.env
    caller = replace(repository.caller, env={**env, **git.configured(env, lacking)})
    if names:
        git.write(caller, "update-index", "--add", "--remove", "-z", "--stdin", feed="\0".join(names) + "\0")
    staged = git.read(caller, "diff", "--cached", "--name-only", "--no-renames", "-z", "--", *layout.PARTS)
    if changed := staged.split("\0")[:-1]:
        parts = sorted({name.partition("/")[0] for name in changed})
        git.write(caller, "commit", "--quiet", "--message", f"Back up dwim on {host_name()}", "--", *parts)
    repository.unfinished.unlink()
    commit = repository.read("rev-parse", "--short", "HEAD")
    if not changed:
        return f"Nothing has changed since commit {commit}."
    gone = sum(not (repository.folder / name).exists() for name in changed)
    kept = f" Earlier commits still have the {gone:,} that this home lacks." * bool(gone)
    return f"Commit {commit} changes {units.counted(len(changed), 'file')}.{kept}"


@contextlib.contextmanager
def _explained(state: str, caller: Caller) -> Iterator[None]:
    try:
        yield
    except Failed as error:
        failure, cause = error.failure, redact(str(error), caller.env).partition("\nMend that")[0]
        raise Failed(failure.code, f"{state} {cause}\n", failure.category, failure.retryable) from error


@contextlib.contextmanager
def _alone_in(folder: Path, caller: Caller) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            caller.cancel.wait(0.1)
            caller.pulse()
        yield
    finally:
        os.close(descriptor)
