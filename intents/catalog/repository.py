"""Reading a git repository."""

from pathlib import Path
from typing import Annotated, Literal

from dwim import Column, Context, Count, Diff, Failed, File, Folder, Table, capability
from dwim.intents.catalog.listing import joined
from dwim.services.capability.slots import Period, Person, choice, flag
from dwim.services.files.search import MAX_ROWS, nearby
from dwim.services.system import git, units

COMMITS = 15
_STATES = {
    "M": "modified",
    "A": "added",
    "D": "deleted",
    "R": "renamed",
    "C": "copied",
    "T": "retyped",
    "?": "untracked",
}


Changes = Annotated[
    Literal["all", "staged", "unstaged", "committed"],
    choice(staged="staged|cached", unstaged="unstaged", committed="(?:in|of|from) (?:the|my) (?:last|latest) commit"),
]


def _paths(context: Context, *paths: Path | None) -> list[str]:
    """A bare name may be further down; or it may be deleted, and still known to git."""
    found = []
    for path in filter(None, paths):
        try:
            found.append(str(nearby(context, path)))
        except Failed:
            if not git.read(context, "log", "-1", "--format=%h", "--", str(path)):
                raise
            found.append(str(path))
    return found


@capability(
    """what's the git status | what have i not committed | which files are modified in git | any uncommitted changes
    is the working tree clean | show untracked files | what's staged | state of the repo | is the repo dirty
    do i have anything to commit | repo status | which files have i changed since the last commit
    am i ahead of origin | list the unstaged files | what needs committing | are there pending changes in git
    do i have anything to push | any merge conflicts | where do things stand in git
    did i forget to add any files | do i have stuff to commit""",
    words="not since last yet behind remote haven't directory copy work local outstanding merge conflicts",
    live=True,
)
def git_status(context: Context) -> Table:
    """Show what is changed, staged and untracked in this repository."""
    root = git.read(context, "rev-parse", "--show-toplevel").rstrip("\n")
    records = iter(git.read(context, "status", "--porcelain", "--branch", "-z").split("\0")[:-1])
    branch, rows = next(records)[3:], []
    for record in records:
        staged, unstaged, name = record[0], record[1], record[3:]
        if "R" in record[:2] or "C" in record[:2]:
            next(records)  # the name that it had before
        if "U" in record[:2] or record[:2] in ("AA", "DD"):
            state = "conflict"
        elif staged in " ?":
            state = _STATES[unstaged]
        else:
            state = f"{_STATES[staged]}, {'staged' if unstaged == ' ' else 'partly staged'}"
        rows.append({"state": state, "path": f"{root}/{name}"})
    note = joined(branch, "" if rows else "nothing to commit")
    return Table((Column("state", label=""), Column("path", "path", "")), rows, note)


@capability(
    """show me the diff | what did i change | show my changes | diff of main.py | what changed in app.js
    show the staged changes | let me see the uncommitted edits | what lines did i modify | git diff for src
    compare my work with the last commit | review my changes | what's different from head | show the patch
    what am i about to commit | show the unstaged diff | how does my working copy differ from the commit
    what changed in the last commit | diff of the latest commit
    show the unstaged changes | additions and deletions in src | uncommitted hunks | what have i altered""",
    words="""last since against local tree code modifications differences added removed committed committing version
    before""",
)
def git_diff(
    context: Context, file: File | None = None, folder: Folder | None = None, changes: Changes = "all"
) -> Diff:
    """Show uncommitted changes, or those of the last commit."""
    commands = {"staged": ("diff", "--cached"), "unstaged": ("diff",), "committed": ("show", "--format=%h %s", "HEAD")}
    command = commands.get(changes) or ("diff", "HEAD" if git.has_commits(context) else "--cached")
    options = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
    text = git.read(context, *command, *options, "--", *_paths(context, file, folder))
    return Diff(text, "" if text else "No changes to tracked files" if changes == "all" else f"No {changes} changes")


@capability(
    """show the recent commits | git history | last 5 commits | what was the last commit | commit log | show the git log
    what did i commit yesterday | commits from last week | history of main.py | who committed recently
    commits by {alice} | list the latest commits | what has been committed today | show me the commit messages
    what happened in this repo lately | which commits touched src | log of the repository | my commits this month
    who changed main.py | who wrote app.js | who last edited a.txt
    hash of the latest commit | commit graph | when was main.py last committed | the previous ten check-ins""",
    words="when time someone per line last newest most few branch made landed author previous past file",
    live=True,
)
def git_log(
    context: Context,
    file: File | None = None,
    count: Count | None = None,
    period: Period | None = None,
    author: Person | None = None,
) -> Table:
    """Show the latest commits."""
    columns = (
        Column("commit", label=""),
        Column("time", "time", ""),
        Column("author", label=""),
        Column("subject", label=""),
    )
    if not git.has_commits(context):
        return Table(columns, [], "No commits yet")
    options = [f"--max-count={count or (MAX_ROWS if period else COMMITS)}", "--format=%h%x00%ct%x00%an%x00%s"]
    options += [
        f"--{side}=@{edge:.0f} +0000" for side, edge in zip(("since", "until"), period or (), strict=False) if edge
    ]
    if author is not None:
        options += ["-i", "-F", f"--author={author or git.read(context, 'config', 'user.email').strip()}"]
    lines = git.read(context, "log", "--no-show-signature", *options, "--", *_paths(context, file))
    fields = (line.split("\0") for line in lines.split("\n") if line)
    rows = [{"commit": commit, "time": int(when), "author": who, "subject": what} for commit, when, who, what in fields]
    return Table(columns, rows, "" if rows else "No commit matches")


@capability(
    """which branch am i on | list the branches | show git branches | what branches are there | current branch
    show remote branches too | what's the name of this branch | all my local branches | recent branches
    how many branches does this repo have | which branch is checked out | branch list
    am i on {main} | do we have a {develop} branch | what could i check out | branches""",
    words="including active latest most activity",
)
def git_branches(context: Context, remote: Annotated[bool, flag("remotes?|origin")] = False) -> Table:
    """List this repository's branches, the latest first."""
    fields = "%(HEAD)%00%(refname:short)%00%(committerdate:unix)%00%(upstream:track) %(subject)"
    places = ("refs/heads", "refs/remotes")[: 1 + remote]
    lines = git.read(context, "for-each-ref", "--sort=-committerdate", f"--format={fields}", *places)
    rows = [
        {"current": head == "*", "branch": name, "time": int(when), "subject": subject.strip()}
        for head, name, when, subject in (line.split("\0") for line in lines.split("\n") if line)
    ]
    current = git.read(context, "branch", "--show-current").strip()
    note = joined(f"on {current}" if current else "not on a branch", units.counted(len(rows), "branch", "branches"))
    columns = (
        Column("current", label=""),
        Column("branch", label=""),
        Column("time", "time", ""),
        Column("subject", label=""),
    )
    return Table(columns, rows, note)
