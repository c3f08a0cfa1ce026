"""Reading a git repository: its state and its history."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

from dwim import Bars, Column, Context, Count, Diff, Failed, File, Table, capability
from dwim.intents.catalog.listing import joined
from dwim.intents.catalog.uncommitted import capped
from dwim.services.capability.slots import Period, Person, Span, asking, choice
from dwim.services.files.search import MAX_ROWS, nearby
from dwim.services.system import git, programs, units, worktree

COMMITS = 15
MATCHES = 100
_STATES = {
    "M": "modified", "A": "added", "D": "deleted", "R": "renamed", "C": "copied", "T": "retyped", "?": "untracked",
}  # fmt: skip
_COMMIT = (Column("commit", label=""), Column("time", "time", ""), Column("author", label=""))
_LOG = (*_COMMIT, Column("subject", label=""))
_BLAMED = re.compile(r"^(\w+) \d+ (\d+).*\nauthor (.*)\n.*\nauthor-time (-?\d+)\n(?:[^\t].*\n)*\t(.*)", re.MULTILINE)

Changes = Annotated[
    Literal["all", "staged", "unstaged"],
    choice(unstaged="unstaged|(?:not|[a-z]+n't) (?:yet |been )*staged", staged="staged|cached"),
]


def _paths(context: Context, path: Path | None) -> list[str]:
    """A bare name may be further down; or it may be deleted, and still known to git."""
    if path is None:
        return []
    path = context.cwd / path
    try:
        return [str(nearby(context, path))]
    except Failed:
        if not git.read(context, "log", "-1", "--format=%h", "--", str(path), check=False):
            raise
        return [str(path)]


def _commits(context: Context, *options: str) -> list[dict[str, Any]]:
    fields = git.records(context, "log", "--format=%h%x00%ct%x00%aN%x00%s", *options)
    return [{"commit": commit, "time": int(when), "author": who, "subject": what} for commit, when, who, what in fields]


@capability("what have i not committed", shell="git status", live=True)
def git_status(context: Context) -> Table:
    """Show what is changed, staged and untracked in this repository.

    Use it for which files are modified, or whether the working tree is clean or dirty.
    """
    root, (branch, changes), rows = git.root(context), worktree.status(context), []
    for change in changes:
        if change.conflicted:
            state = "conflict"
        elif change.staged:
            state = f"{_STATES[change.code[0]]}, {'partly staged' if change.unstaged else 'staged'}"
        else:
            state = _STATES[change.code[1]]
        rows.append({"state": state, "path": str(root / change.name)})
    note = joined(branch, _against_the_trunk(context), "" if rows else "nothing to commit")
    return Table((Column("state", label=""), Column("path", "path", "")), rows, note)


def _against_the_trunk(context: Context) -> str:
    trunk = next((name for name in ("main", "master") if git.resolve(context, f"refs/heads/{name}")), "")
    counts = trunk and git.read(context, "rev-list", "--left-right", "--count", f"HEAD...heads/{trunk}", check=False)
    sides = [
        f"{count} {side}" for count, side in zip(counts.split(), ("ahead of", "behind"), strict=False) if int(count)
    ]
    return f"{' and '.join(sides)} {trunk}" * bool(sides)


@capability(
    "show me my changes",
    words="since",
    shell="git diff[ HEAD{changes=all}][ --cached{changes=staged}][ -- {file}]",
    never=r"^(?:show )?(?:the )?diff of the (?:last|latest) commit$|\bin the (?:last|latest) commit$",
)
def git_diff(context: Context, file: File | None = None, changes: Changes = "all") -> Diff:
    """Show uncommitted changes, or how your files differ from a branch.

    Use it to see what exactly you have changed or staged since the last commit, line by line.
    """
    name = context.show(file) if file and not file.exists() and not context.show(file).startswith("-") else ""
    if other := name and git.resolve(context, name):  # "against main"
        return Diff(git.read(context, "diff", other, *git.PLAIN_DIFF, "--"), f"Your files against {name}")
    base = git.tree_of(context, git.resolve(context, "HEAD"))
    sides = {"all": [base], "staged": ["--cached"], "unstaged": []}[changes]
    text = git.read(context, "diff", *sides, *git.PLAIN_DIFF, "--", *_paths(context, file))
    return Diff(text, "" if text else "No changes to tracked files" if changes == "all" else f"No {changes} changes")


@capability(
    "show the recent commits",
    shell="git log[ -n {count}][ --author={author}][ -- {file}]",
    live=True,
    never=r"^commit \S+\.\w+$|\b(?:on|in) (?:the )?(?:main|master|develop)\b(?!\.)|\bmerge commits\b"
    r"|(?:n't|not) (?:been |yet )?pushed\b|\bsince the last (?:release|tag)\b",
)
def git_log(
    context: Context,
    file: File | None = None,
    count: Count | None = None,
    period: Period | None = None,
    author: Person | None = None,
) -> Table:
    """Show the latest commits.

    Use it for the recent commit history, of the repository, an author or a file.
    """
    if not git.has_commits(context):
        return Table(_LOG, [], "No commits yet")
    options = [f"--max-count={min(count or (MAX_ROWS if period else COMMITS), MAX_ROWS)}"]
    options += [
        f"--{side}=@{edge:.0f} +0000" for side, edge in zip(("since", "until"), period or (), strict=False) if edge
    ]
    if author is not None:
        author = author or git.read(context, "config", "user.email", check=False).strip()
        if not author:
            raise Failed("needs_answer", "Git has no user.email to know you by. Name the author.", retryable=True)
        options += ["-i", "-F", f"--author={author}"]
    paths = _paths(context, file)
    follow = ["--follow"] if paths and not Path(paths[0]).is_dir() else []
    rows = _commits(context, *options, *follow, "--", *paths)
    return Table(_LOG, rows, "" if rows else "No commit matches")


@capability(
    "what did the last commit change",
    shell="git show[ {commit}]",
    never=r"\b(?:first|oldest|initial) commit\b|\bbefore last\b",
)
def git_show(context: Context, commit: Annotated[str, asking("Which commit?", "word")] | None = None) -> Diff:
    """Show what one commit changed."""
    found = git.resolve(context, programs.operand(commit or "HEAD"))
    if commit and not found:  # "the cart commit"
        found = git.read(context, "log", "-1", "--format=%H", "-i", "-F", f"--grep={commit}", check=False).strip()
    if not found:
        message = f"There is no commit {commit}. Look for it in git log." if commit else "There are no commits yet."
        raise Failed("not_found", message)
    (facts,) = _commits(context, "-1", found, "--")
    text = git.read(context, "show", "--format=", "-m", "--first-parent", *git.PLAIN_DIFF, found, "--")
    about = (f"{facts['commit']} {facts['subject']}", facts["author"], units.age(facts["time"], context.now))
    return Diff(capped(text), joined(*about))


@capability("which commits mention {timeout}", shell="git log -S {text}")
def git_search(context: Context, text: Annotated[str, asking("What text?")]) -> Table:
    """Find the commits that mention some text, or that added or removed it."""
    if not text:
        raise Failed("needs_answer", "What text? Give a word to look for.", retryable=True)
    found: dict[str, dict[str, Any]] = {}
    options = (f"--max-count={MATCHES}", "--no-textconv", *["-i"] * (text == text.lower()))
    for where, test in (("message", ("-F", f"--grep={text}")), ("change", (f"-S{text}",))):
        for row in _commits(context, *options, *test) if git.has_commits(context) else ():
            found[row["commit"]] = row | {"in": "both" if row["commit"] in found else where}
    rows = sorted(found.values(), key=lambda row: -row["time"])[:MATCHES]
    note = "No commit on this branch mentions it" if not rows else f"the latest {MATCHES}" * (len(rows) == MATCHES)
    return Table((*_COMMIT, Column("in", label=""), _LOG[-1]), rows, note)


@capability("who wrote line 42 of main.py", shell="git blame {file}")
def git_blame(context: Context, file: File, span: Span | None = None) -> Table:
    """Show who last changed each line of a file."""
    path = nearby(context, context.cwd / file)
    if path.is_dir():
        raise Failed("not_a_file", f"{context.show(path)} is a folder. Name a file, or ask for its history.")
    if not git.has_commits(context) or not git.read(context, "ls-files", "--", str(path)):
        advice = f"git add {shlex.quote(context.show(path))}"
        raise Failed("not_found", f"{context.show(path)} has no history in git. It would start with: {advice}")
    lines = [f"-L{span[0]},{span[1]}"] if span else []
    blamed = _BLAMED.findall(git.read(context, "blame", "--line-porcelain", "--no-textconv", *lines, "--", str(path)))
    rows = [
        {"path": str(path), "line": int(line), "text": text.rstrip().expandtabs(4)}
        | ({"commit": commit[:7], "author": who, "time": int(when)} if commit.strip("0") else {"author": "uncommitted"})
        for commit, line, who, when, text in blamed[:MAX_ROWS]
    ]
    note = "The file is empty" if not rows else f"the first {MAX_ROWS:,} lines" * (len(blamed) > MAX_ROWS)
    return Table((*_COMMIT, Column("line", "number", ""), Column("text", label="")), rows, note)


@capability("who has contributed to this repo", shell="git shortlog -sn HEAD")
def git_authors(context: Context) -> Bars:
    """Show who made this branch's commits."""
    lines = git.read(context, "shortlog", "-sn", "HEAD", "--").split("\n")[:-1] if git.has_commits(context) else []
    counts = [(name, int(count)) for count, name in (line.split("\t", 1) for line in lines)]
    total = sum(count for _, count in counts)
    rows = [{"author": name, "commits": count, "share": count / total} for name, count in counts]
    note = f"{units.counted(total, 'commit')} by {units.counted(len(rows), 'author')}" if rows else "No commits yet"
    return Bars((Column("author", label=""), Column("commits", "number", "")), rows, note)


@capability("which tags are there", shell="git tag")
def git_tags(context: Context) -> Table:
    """List this repository's tags, the latest first."""
    fields = "--format=%(refname:lstrip=2)%00%(creatordate:unix)%00%(subject)"
    found = git.records(context, "for-each-ref", "--sort=-version:refname", "--sort=-creatordate", fields, "refs/tags")
    rows = [{"tag": tag, "time": int(when) if when else None, "subject": subject} for tag, when, subject in found]
    return Table((Column("tag", label=""), _LOG[1], _LOG[-1]), rows, "" if rows else "No tags")
