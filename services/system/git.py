"""Reads and changes repositories through `git` itself, which opens every format that the user's own git does."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import programs

# Reading takes no lock, refreshes no index, and starts no monitor that the repository's configuration names.
_READ_ONLY = (
    "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false",
    "-c", "diff.autoRefreshIndex=false", "-c", "log.showSignature=false", "-c", "color.ui=never",
)  # fmt: skip
PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
WHICH_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_FILTERING = frozenset("status diff diff-files diff-index ls-files blame describe".split())
_KNOWN_FILTER = re.compile(r'"?(?:/(?:usr|opt)/[\w/]+/)?git-(?:lfs|crypt)"? (?:clean|filter-process)(?: -- %f)?')
_PATHS_AT_ONCE = 500
_LAST_LINES = 20


def read(caller: Caller, *arguments: str, check: bool = True, feed: str = "") -> str:
    """Without `check`, a git that fails has answered nothing."""
    filters = _own_filters_off(caller) if _FILTERING.intersection(arguments[:3]) else {}
    done = _run(caller, (*_READ_ONLY, *arguments), {**caller.env, "LC_ALL": "C", **filters}, feed)
    if "not a git repository" in done.errors.lower() and done.status:
        message = f"{caller.show(caller.cwd)} is not in a git repository. Go to one, or run git init."
        raise Failed("not_a_repository", message)
    if done.status and check:
        raise Failed("git_error", f"git says: {done.errors.removeprefix('fatal: ')}", "system")
    return "" if done.status else done.output


def _own_filters_off(caller: Caller) -> dict[str, str]:
    """An unpacked repository's own config could otherwise run a program as soon as the status line looks at it."""
    said = read(caller, "config", "-z", "--show-scope", "--get-regexp", r"^filter\..*\.(clean|process)$", check=False)
    fields = said.split("\0")
    entries = [
        entry.partition("\n")
        for scope, entry in zip(fields[::2], fields[1::2], strict=False)
        if scope in ("local", "worktree")
    ]
    names = {key.rpartition(".")[0] for key, _, value in entries if not _KNOWN_FILTER.fullmatch(value)}
    return configured(caller.env, {f"{name}.{key}": "" for name in names for key in ("clean", "process", "required")})


def configured(env: Mapping[str, str], settings: Mapping[str, str]) -> dict[str, str]:
    """Variables that give every git these settings, after those that `env` gives it."""
    first = int(count) if (count := env.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def records(caller: Caller, *arguments: str) -> list[list[str]]:
    """Lines of fields with a NUL between them."""
    return [line.split("\0") for line in read(caller, *arguments).split("\n") if line]


def write(caller: Caller, *arguments: str, feed: str = "") -> None:
    """For the executor, and for a task's own branch.

    Hooks and signing apply, but get no terminal. What follows `--` is exact paths.
    """
    env = {name: value for name, value in caller.env.items() if name != "GPG_TTY"}
    env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": ":"}
    for batch in _batches(arguments):
        done = _run(caller, batch, env, feed)
        if done.status:
            lines = f"{done.output}\n{done.errors}".strip().splitlines()
            telling = [line for line in lines if line.startswith("CONFLICT")] or lines[-_LAST_LINES:]
            said = "\n".join(telling) or f"It ended with status {done.status}; a hook may have refused."
            advice = f"Mend that and ask again, or run git {arguments[0]} yourself if it needs your help."
            raise Failed("git_error", f"git {arguments[0]} failed:\n{said}\n{advice}", "system", retryable=True)


def commit_tree(caller: Caller, tree: str, parents: Sequence[str], message: str) -> str:
    """A new commit that no branch has yet."""
    options = [word for parent in parents for word in ("-p", parent)]
    return read(caller, "-c", "i18n.commitEncoding=UTF-8", "commit-tree", *options, tree, feed=message).strip()


def merge_trees(caller: Caller, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The tree that a merge would give, and its files with conflicts. No index or working file is touched."""
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    done = _run(caller, (*_READ_ONLY, "merge-tree", *options, ours, theirs), {**caller.env, "LC_ALL": "C"}, "")
    tree, *conflicts = done.output.split("\0")
    if done.status not in (0, 1) or not tree:
        message = f"git cannot work out the merge, which takes git 2.38 or later. It says: {done.errors}"
        raise Failed("git_error", message, "system")
    return tree, list(dict.fromkeys(filter(None, conflicts)))


def _batches(arguments: Sequence[str]) -> list[Sequence[str]]:
    """Each path is marked, since hooks would inherit --literal-pathspecs and their own patterns would fail."""
    if "--" not in arguments:
        return [arguments]
    start = arguments.index("--") + 1
    paths = [f":(literal){path}" for path in arguments[start:]]
    return [(*arguments[:start], *paths[at : at + _PATHS_AT_ONCE]) for at in range(0, len(paths), _PATHS_AT_ONCE)]


def _run(caller: Caller, arguments: Sequence[str], env: Mapping[str, str], feed: str) -> programs.Finished:
    """Unlike other programs, git is asked to stop before it is killed, so that it takes its lock files away."""
    program = programs.locate(caller, "git")
    if program is None:
        raise Failed("missing_program", "git is not installed. Install it and try again.", "unavailable")
    with _input(feed) as stdin:
        git = subprocess.Popen(
            [program, "-C", caller.cwd, *arguments],
            env=env,
            cwd="/",
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    with git:
        try:
            output, errors = _wait(caller, git)
        finally:
            for ending in (signal.SIGTERM, signal.SIGKILL):
                if git.poll() is None:
                    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                        os.killpg(git.pid, ending)
                        git.wait(2)
    return programs.Finished(git.returncode, os.fsdecode(output), errors.decode(errors="replace").strip())


@contextlib.contextmanager
def _input(feed: str) -> Iterator[int]:
    if not feed:
        yield subprocess.DEVNULL
        return
    with tempfile.TemporaryFile() as file:
        file.write(os.fsencode(feed))
        file.seek(0)
        yield file.fileno()


def _wait(caller: Caller, git: "subprocess.Popen[bytes]") -> tuple[bytes, bytes]:
    while True:
        caller.pulse()
        ended = git.poll() is not None
        try:
            return git.communicate(timeout=0.5 if ended else 0.05)
        except subprocess.TimeoutExpired as waiting:
            if ended:  # a hook has left something running that holds the pipes
                return waiting.stdout or b"", waiting.stderr or b""


def root(caller: Caller) -> Path:
    return Path(read(caller, "rev-parse", "--show-toplevel").removesuffix("\n"))


def resolve(caller: Caller, name: str) -> str:
    """The commit that a name stands for, or nothing."""
    return read(caller, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", check=False).strip()


def has_commits(caller: Caller) -> bool:
    return bool(resolve(caller, "HEAD"))


def tree_of(caller: Caller, commit: str) -> str:
    """Something to compare with: before the first commit, the empty tree."""
    return commit or read(caller, "hash-object", "-t", "tree", "--stdin").strip()


def current_branch(caller: Caller) -> str:
    return read(caller, "branch", "--show-current").strip()


def pushed_to(caller: Caller, commit: str) -> str:
    """A remote branch that is known to have the commit, or nothing."""
    found = records(caller, "for-each-ref", f"--contains={commit}", "--format=%(refname:lstrip=2)", "refs/remotes")
    return next((name for (name,) in found if not name.endswith("/HEAD")), "")


def branch_summary(caller: Caller) -> str:
    """`main`, `main*` with uncommitted changes, or nothing outside a repository."""
    if not any((folder / ".git").exists() for folder in (caller.cwd, *caller.cwd.parents)):
        return ""
    lines = read(
        caller, "status", "--porcelain=v2", "--branch", "--untracked-files=no", "--ignore-submodules=dirty"
    ).splitlines()
    facts = dict(line.split(" ", 2)[1:] for line in lines if line.startswith("# "))
    name = facts["branch.oid"][:7] if facts["branch.head"] == "(detached)" else facts["branch.head"]
    return name + "*" * (len(lines) > len(facts))
