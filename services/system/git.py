"""Reads repositories through `git` itself, which opens every format that the user's own git does."""

import contextlib
import shutil
import subprocess

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed

# Reading takes no lock, and starts no helper that the repository's configuration names.
_READ_ONLY = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")


def read(caller: Caller, *arguments: str) -> str:
    program = shutil.which("git", path=caller.env.get("PATH"))
    if program is None:
        raise Failed("missing_program", "git is not installed. Install it and try again.", "unavailable")
    with subprocess.Popen(
        [program, *_READ_ONLY, "-C", caller.cwd, *arguments],
        env={**caller.env, "LC_ALL": "C"},
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
    ) as git:
        try:
            while True:
                caller.pulse()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    output, errors = git.communicate(timeout=0.05)
                    break
        finally:
            git.kill()
    if git.returncode:
        reason = errors.decode(errors="replace").strip().removeprefix("fatal: ")
        if "not a git repository" in reason.lower():
            message = f"{caller.show(caller.cwd)} is not in a git repository. Go to one, or run git init."
            raise Failed("not_a_repository", message)
        raise Failed("git_error", f"git says: {reason}", "system")
    return output.decode(errors="surrogateescape")


def has_commits(caller: Caller) -> bool:
    read(caller, "rev-parse", "--git-dir")
    try:
        return bool(read(caller, "rev-parse", "--quiet", "--verify", "HEAD"))
    except Failed:
        return False


def branch_summary(caller: Caller) -> str:
    """`main`, `main*` with uncommitted changes, or nothing outside a repository."""
    if not any((folder / ".git").exists() for folder in (caller.cwd, *caller.cwd.parents)):
        return ""
    lines = read(caller, "status", "--porcelain=v2", "--branch", "--untracked-files=no").splitlines()
    facts = dict(line.split(" ", 2)[1:] for line in lines if line.startswith("# "))
    name = facts["branch.oid"][:7] if facts["branch.head"] == "(detached)" else facts["branch.head"]
    return name + "*" * (len(lines) > len(facts))
