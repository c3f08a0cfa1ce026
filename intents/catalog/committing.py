"""Staging and committing, and taking either back."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from dwim import Context, Failed, Plan, Selector, capability
from dwim.intents.catalog.uncommitted import STAGING, at_top, chosen, effect, label, left_alone, listed, preview
from dwim.services.capability.slots import asking, choice
from dwim.services.system import git, units, worktree
from dwim.services.system.worktree import Change

_A_FILE = r"[\w./-]*\.[a-z]\w*"
_FILES = rf"{_A_FILE}(?:(?:,| and|, and)? {_A_FILE})*"
Message = Annotated[str, asking("With what message?")]
What = Annotated[Literal["staged", "all"], choice(all="everything|all", staged="staged")]
Only = Annotated[
    Literal["any", "new", "tracked"],
    choice(
        new=r"(?:(?<=^stage )|(?<=^please stage ))(?:only |just |all )?(?:the |my )?(?:new|untracked)(?= files$)",
        tracked=r"(?:only|just) (?:the |my )?(?:modified|tracked)(?= files$)",
    ),
]


def _addable(changes: Sequence[Change]) -> tuple[list[Change], list[str]]:
    """Those that staging would take, and what to say about the ones that are new to git."""
    nested = [change.name for change in changes if change.name.endswith("/")]
    taken = [change for change in changes if change.unstaged and not change.name.endswith("/")]
    new = [change.name for change in taken if change.untracked]
    notes = [f"New to git: {listed(new, 600)}."] if new else []
    return taken, notes + ([f"Left out, as repositories of their own: {listed(nested)}."] if nested else [])


def _adding(changes: Sequence[Change]) -> list[str]:
    names = worktree.names_since_staging(changes)
    return ["add", "--all", "--force", "--", *names]  # a tracked file may lie in an ignored folder


@capability("stage all my changes", words="in to", shell="git add --all", changes=True)
def git_stage(context: Context, files: Selector = Selector(), only: Only = "any") -> Plan:
    """Stage the changes to some files, or to all."""
    top = at_top(context)
    picked = chosen(context, top, files)
    changes, notes = _addable([each for each in picked if only in ("any", "new" if each.untracked else "tracked")])
    if not changes:
        reason = "There is nothing to stage: the files are unchanged, already staged, or ignored by git."
        raise Failed("nothing_matched", " ".join([reason, *notes]))
    if conflicts := [change.name for change in changes if change.conflicted]:
        notes.append(f"This marks the conflicts as resolved in {listed(conflicts)}.")
    names = worktree.names(changes)
    staging = effect(top, listed(names), _adding(changes), watches=(*STAGING, "files"), files=names)
    tracked = worktree.names(change for change in changes if not change.untracked)
    return Plan(f"Stage {label(changes)}", [staging], notes, diff=preview(top, tracked))


@capability(
    "unstage everything",
    words="in to",
    shell="git reset",
    changes=True,
    never=r"^discard\b|(?:(?<=of )|(?<=from ))(?:the|my) (?:last|latest|previous) commit\b",
)
def git_unstage(context: Context, files: Selector = Selector()) -> Plan:
    """Take changes out of the next commit, and keep them in the files.

    Use it to unstage a file, or remove it from the index or the staging area.
    """
    top = at_top(context)
    changes = [change for change in chosen(context, top, files) if change.staged or change.code == " A"]
    if not changes:
        raise Failed("nothing_matched", "Nothing is staged" + " in those files" * (files != Selector()) + ".")
    names = worktree.names(changes)
    unstaging = effect(top, listed(names), ("reset", "--quiet", "--", *names), watches=STAGING, files=names)
    return Plan(f"Unstage {label(changes)}", [unstaging])


@capability(
    "commit with the message {fix the login bug}",
    shell="[git add --all && {what=all}]git commit -m {message}",
    changes=True,
    never=r"(?<=^commit )(?:(?:this|it|that|everything) )?(?:to|on|into) \S+$|\bthe same message\b"
    r"|^commit (?:(?!message|saying|as )\w+ ){0,4}"
    r"(?:(?:to|on|onto|into) (?:an? |the )?(?:new )?branch|except|but not)\b"
    r"|(?<=^commit )(?:all )?(?:the |my )?(?:unstaged|untracked)(?! and)"
    r"|(?<=^commit )(?:just|only) (?!the staged|staged|what|with)\w+"
    r"|(?<=^commit )(?:and push$|the (?!changes|work|lot)\w+$|\S+\.[a-z]\w*(?=$| (?:with|as|and)\b))",
)
def git_commit(context: Context, message: Message, what: What | None = None) -> Plan:
    """Commit what is staged, or everything.

    Use it to make a new commit of the changes, with a message.
    """
    if not message.strip():
        raise Failed("needs_answer", "With what message? A commit needs one.", retryable=True)
    top = at_top(context)
    worktree.require_settled(top)
    changes = worktree.changes(top)
    staged = [change for change in changes if change.staged]
    adding: list[Change] = []
    if what == "all":
        adding, notes = _addable(changes)
    elif staged:
        rest = [change.name for change in changes if change.unstaged]
        notes = [f"Not staged, and left out: {listed(rest)}."] if rest else []
    elif what == "staged":
        raise Failed("nothing_matched", 'Nothing is staged. Stage something first, or say "commit everything".')
    else:
        adding = [change for change in changes if not change.untracked]
        notes = ["Nothing is staged, so this commits every change to tracked files.", *left_alone(changes)]
    taken = list({change.name: change for change in staged + adding}.values())
    if not taken:
        advice = ' Only untracked files are here: stage them, or say "commit everything".'
        raise Failed("nothing_matched", "There is nothing to commit." + advice * bool(changes and what != "all"))
    branch, names = git.current_branch(top), worktree.names(taken)
    if not branch:
        notes.append("You are not on a branch, so the commit will be on none.")
    commands = (_adding(adding), ("commit", "--quiet", f"--message={message}"))
    commit = effect(top, listed(names), *commands, watches=(*STAGING, "files"), files=worktree.names(adding))
    side = git.tree_of(top, git.resolve(top, "HEAD")) if adding else "--cached"
    return Plan(_title(branch, taken, message), [commit], notes, diff=preview(top, names, side))


@capability(
    "commit only app.py with the message fix the login bug",
    changes=True,
    opens=rf"commit (?:only |just )?(?P<names>the (?:readme|makefile|changelog)|{_FILES})"
    r"(?: only| alone)?,? (?:(?:with (?:the |a )?)?(?:message|msg):?|-m|as(?! (?:well|is|it is)\b)|saying) "
    r"""(?P<quote>["']|(?!["']|.* (?:and push|then)\b))(?P<message>.+)(?P=quote)""",
)
def git_commit_files(context: Context, names: str, message: str) -> Plan:
    """Commit the changes to the files named, and leave whatever else is staged."""
    top = at_top(context)
    worktree.require_settled(top)
    said = [name for name in re.split(r",? +", names) if name != "and"]
    files = Selector(paths=tuple(context.cwd / name for name in said))
    taken = chosen(context, top, Selector(names=(f"{said[1]}*",), one=True) if said[0].lower() == "the" else files)
    if not taken:
        raise Failed("nothing_matched", f"There is nothing to commit in {names}.")
    adding, notes = _addable(taken)
    paths = worktree.names(taken)
    if rest := [change.name for change in worktree.changes(top) if change.staged and change not in taken]:
        notes.append(f"Staged, and left for the next commit: {listed(rest)}.")
    commands = (_adding(adding), ("commit", "--quiet", f"--message={message}", "--only", "--", *paths))
    commit = effect(top, listed(paths), *commands, watches=(*STAGING, "files"), files=paths)
    diff = preview(top, paths, git.tree_of(top, git.resolve(top, "HEAD")))
    return Plan(_title(git.current_branch(top), taken, message), [commit], notes, diff=diff)


def _title(branch: str, taken: Sequence[Change], message: str) -> str:
    subject = "".join(message.strip().splitlines()[:1])
    return f'Commit {label(taken)} to {branch or "HEAD"}: "{subject}"'


@capability(
    "take back my last commit",
    words="without losing",
    shell="git reset --soft HEAD~",
    changes=True,
    never=r"\b(?:first|initial|oldest|earliest|second|third|other|earlier|older)(?= commit\b)",
)
def git_uncommit(context: Context) -> Plan:
    """Take back the last commit, and keep its changes staged."""
    top = at_top(context)
    worktree.require_settled(top)
    if not git.has_commits(top):
        raise Failed("nothing_matched", "There are no commits yet.")
    ((commit, parents, subject),) = git.records(top, "log", "-1", "--format=%H%x00%P%x00%s")
    parent, *merged = parents.split() or [""]
    if not parent and "\nparent " in git.read(top, "cat-file", "commit", commit).partition("\n\n")[0]:
        raise Failed("shallow", "This clone lacks the commit before it. Get that first: git fetch --deepen=1")
    if not parent and not git.current_branch(top):
        raise Failed("detached", "This is the first commit, and you are not on a branch. Switch to one first.")
    notes = [f"It is a merge of {units.counted(len(merged) + 1, 'parent')}, which git will forget."] if merged else []
    if remote := git.pushed_to(top, commit):
        notes.append(f"It is already pushed to {remote}, so your next push would need force. git revert would not.")
    names = git.read(top, "diff", "--name-only", "-z", git.tree_of(top, parent), commit, "--").split("\0")[:-1]
    command = ("reset", "--soft", parent) if parent else ("update-ref", "-d", "HEAD", commit)
    reset = effect(top, listed(names) or "no files", command, watches=("HEAD", "commit"))
    return Plan(f'Take back the commit "{subject}", and keep its changes', [reset], notes)
