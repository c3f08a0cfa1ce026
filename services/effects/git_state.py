"""The parts of a repository that a `Git` effect watches: how each is read, and how it is put back.

A part is named `HEAD` (the branch that is checked out), `commit`, `index`, `stash`, `branch NAME`, `config NAME`
(that branch's settings), `files` (the effect's own) or `changes` (every tracked file that differs). The last two
are fingerprints only: they can be compared, but not put back.
"""

import hashlib
import os
import stat
from collections.abc import Iterable, Mapping, Sequence

from dwim.services.capability.context import Caller
from dwim.services.effects.store import hash_of
from dwim.services.failure import Failed
from dwim.services.system import git, worktree

State = Mapping[str, str]
FINGERPRINTS = ("files", "changes")

_READ_WHOLE = 16 << 20
_INTENDED = "intent to add"
_DIFFERENCES = {
    "HEAD": "another branch is checked out",
    "commit": "the latest commit is another one",
    "index": "what is staged has changed",
    "stash": "the list of stashes has changed",
    "branch": "the branch {} has changed",
    "config": "the settings of the branch {} have changed",
    "files": "the files have changed",
    "changes": "the files have changed",
}


def take(caller: Caller, parts: Iterable[str], files: Sequence[str] = ()) -> dict[str, str]:
    """It writes nothing."""
    return {part: _read(caller, part, files) for part in parts}


def difference(one: State, other: State) -> str:
    """The first way in which two states differ, in words; or nothing."""
    kind, _, name = next((part for part in one if one[part] != other.get(part)), "").partition(" ")
    return kind and _DIFFERENCES[kind].format(name)


def restaged(one: State, other: State) -> set[str]:
    """The files that are staged differently."""
    first, second = (set(state.get("index", "").split("\0")) for state in (one, other))
    return {entry.partition("\t")[2] for entry in first ^ second if entry}


def put_back(caller: Caller, wanted: State) -> None:
    """Touches no working file. The index goes first, since its lock is the likeliest to be taken."""

    def differs(part: str) -> bool:
        return part in wanted and _read(caller, part) != wanted[part]

    _require_objects(caller, wanted)
    if "index" in wanted:
        _put_index(caller, wanted["commit"], wanted["index"])
    branches = {part: part.partition(" ")[2] for part in wanted if part.startswith("branch ")}
    for part, name in branches.items():
        if wanted[part] and differs(part):
            git.write(caller, "branch", "--no-track", name, wanted[part])
    if differs("HEAD"):
        attach = ("symbolic-ref", "-m", "dwim: put back", "HEAD", wanted["HEAD"])
        git.write(caller, *(attach if wanted["HEAD"] else ("update-ref", "--no-deref", "HEAD", wanted["commit"])))
    if differs("commit"):
        move = ("HEAD", wanted["commit"]) if wanted["commit"] else ("-d", "HEAD")
        git.write(caller, "update-ref", "-m", "dwim: put back", *move)
    for part, name in branches.items():
        if not wanted[part] and differs(part):
            git.write(caller, "branch", "-D", name)
        if differs(f"config {name}"):
            _put_config(caller, name, wanted[f"config {name}"])
    if differs("stash"):
        _put_stashes(caller, wanted["stash"].split("\0")[:-1])


def _read(caller: Caller, part: str, files: Sequence[str] = ()) -> str:
    match part.split(" ", 1):
        case ["HEAD"]:
            return git.read(caller, "symbolic-ref", "--quiet", "HEAD", check=False).strip()
        case ["commit"]:
            return git.resolve(caller, "HEAD")
        case ["branch", name]:
            return git.resolve(caller, f"refs/heads/{name}")
        case ["config", name]:
            settings = git.read(caller, "config", "--local", "--list", "-z").split("\0")
            return "".join(f"{s}\0" for s in settings if s.partition("\n")[0].rpartition(".")[0] == f"branch.{name}")
        case ["stash"]:
            return git.read(caller, "stash", "list", "-z", "--format=%H %gs")
        case ["index"]:
            return _index(caller)
        case ["changes"]:
            files = worktree.names(worktree.changes(caller, untracked=False))
    return _fingerprint(caller, files)


def _fingerprint(caller: Caller, files: Iterable[str]) -> str:
    """By content where that is cheap, since git gives a file a new time whenever it puts one back."""
    hasher = hashlib.sha256()
    for name in sorted(files):
        caller.pulse()
        path, mark = caller.cwd / name, "gone"
        if path.is_symlink():
            mark = f">{os.readlink(path)}"
        elif path.is_file():
            status = path.stat()
            content = hash_of(path) if status.st_size < _READ_WHOLE else (status.st_size, status.st_mtime_ns)
            mark = f"{status.st_mode & stat.S_IXUSR} {content}"
        hasher.update(os.fsencode(f"{name}\0{mark}\0"))
    return hasher.hexdigest()[:24]


def _against(caller: Caller, commit: str, *options: str) -> dict[str, list[str]]:
    """Where the index differs from a commit: the commit's mode, the index's, their two objects, and a letter."""
    command = ("diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=none", *options)
    fields = git.read(caller, *command, git.tree_of(caller, commit), "--").split("\0")[:-1]
    return {name: facts[1:].split() for facts, name in zip(fields[::2], fields[1::2], strict=True)}


def _index(caller: Caller) -> str:
    """Only the entries that differ from the last commit, as `git update-index --index-info` takes them."""
    commit = git.resolve(caller, "HEAD")
    staged, real = _against(caller, commit), _against(caller, commit, "--ita-invisible-in-index")
    entries = [
        f"{facts[1]} {facts[3]} 0\t{name}\0" if real.get(name) == facts else f"{_INTENDED}\t{name}\0"
        for name, facts in staged.items()
        if facts[4] != "U"
    ]
    return "".join(entries) + git.read(caller, "ls-files", "--unmerged", "-z")


def _put_index(caller: Caller, commit: str, index: str) -> None:
    entries = [entry.split("\t", 1) for entry in index.split("\0")[:-1]]
    special = {name for _, name in entries}
    now = _against(caller, commit)
    plain = [[f"{facts[0]} {facts[2]} 0", name] for name, facts in now.items() if name not in special]
    nothing = "0" * len(git.tree_of(caller, commit))
    lines = [f"0 {nothing} 0\t{name}\0" for name in {*now, *special}]
    lines += [f"{facts}\t{name}\0" for facts, name in plain + entries if not facts.startswith(("000000", _INTENDED))]
    if lines:
        git.write(caller, "update-index", "-z", "--index-info", feed="".join(lines))
    intended = (name for facts, name in entries if facts == _INTENDED and os.path.lexists(caller.cwd / name))
    git.write(caller, "add", "--intent-to-add", "--force", "--", *intended)


def _put_config(caller: Caller, branch: str, settings: str) -> None:
    if _read(caller, f"config {branch}"):
        git.write(caller, "config", "--local", "--remove-section", f"branch.{branch}")
    for key, _, value in (setting.partition("\n") for setting in settings.split("\0")[:-1]):
        git.write(caller, "config", "--local", "--add", key, value)


def _put_stashes(caller: Caller, wanted: list[str]) -> None:
    now = _read(caller, "stash").split("\0")[:-1]
    while now and now != wanted[-len(now) :]:
        git.write(caller, "stash", "drop", "--quiet")
        del now[0]
    for commit, _, message in (entry.partition(" ") for entry in reversed(wanted[: len(wanted) - len(now)])):
        git.write(caller, "stash", "store", f"--message={message}", commit)


def _require_objects(caller: Caller, wanted: State) -> None:
    """Git would take an index that names objects which it has pruned, and fail at every later commit."""
    objects = [value for part, value in wanted.items() if value and part.startswith(("commit", "branch "))]
    objects += [entry.split()[0] for entry in wanted.get("stash", "").split("\0")[:-1]]
    objects += [entry.split()[1] for entry in wanted.get("index", "").split("\0") if entry.startswith(("10", "12"))]
    if objects and " missing" in git.read(caller, "cat-file", "--batch-check", feed="\n".join(objects) + "\n"):
        raise Failed("pruned", "Git has since pruned what this would bring back, so it cannot be done.", "conflict")
