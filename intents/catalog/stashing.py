"""Getting uncommitted changes out of the way: into the stash and back, or into the trash."""

import os
import stat
from pathlib import Path
from typing import Annotated

from dwim import Column, Context, Failed, Link, Plan, Selector, Table, Trash, Write, capability
from dwim.intents.catalog.uncommitted import STAGING, at_top, chosen, effect, label, left_alone, listed, preview
from dwim.services.capability.slots import flag
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast
from dwim.services.system import git, worktree

_LINK, _EXECUTABLE, _SUBMODULE = "120000", "100755", "160000"
KeepStaged = Annotated[bool, flag(r"(?<!and )(?:only |just )?(?:the |my )?unstaged(?! and)")]


@capability("what have i stashed", shell="git stash list")
def git_stashes(context: Context) -> Table:
    """List the stashes, the latest first."""
    found = git.records(context, "stash", "list", "--format=%ct%x00%gs")
    rows = [{"stash": f"stash@{{{n}}}", "time": int(when), "subject": what} for n, (when, what) in enumerate(found)]
    columns = (Column("stash", label=""), Column("time", "time", ""), Column("subject", label=""))
    return Table(columns, rows, "" if rows else "Nothing is stashed")


@capability("put my changes aside", shell="git stash", changes=True, never=r"^save (?:all )?my (?:work|changes)$")
def git_stash(context: Context) -> Plan:
    """Stash the changes to tracked files.

    Use it to shelve or set aside uncommitted work for later.
    """
    top = at_top(context)
    worktree.require_settled(top)
    if not git.has_commits(top):
        raise Failed("nothing_matched", "Git cannot stash before the first commit. Commit first.")
    changes = worktree.changes(top)
    tracked = [change for change in changes if not change.untracked]
    if not tracked:
        advice = " To stash untracked files, use: git stash --include-untracked" * bool(changes)
        raise Failed("nothing_matched", f"No tracked file has changed, so there is nothing to stash.{advice}")
    names, watches = worktree.names(tracked), ("stash", *STAGING, "changes")
    stash = effect(top, listed(names), ("stash", "push"), watches=watches, opposite=[("stash", "pop", "--index")])
    return Plan(f"Stash the changes to {label(tracked)}", [stash], left_alone(changes))


@capability("bring back my stashed changes", shell="git stash pop", changes=True)
def git_unstash(context: Context) -> Plan:
    """Bring the latest stash back, and drop it from the list."""
    top = at_top(context)
    worktree.require_settled(top)
    stash = git.resolve(top, "refs/stash")
    if not stash:
        raise Failed("nothing_matched", "Nothing is stashed.")
    names, changes, committed = _stashed(top, stash), worktree.changes(top), worktree.committed(top)
    old, new = [name for name in names if name in committed], [name for name in names if name not in committed]
    blocked = set(worktree.names(changes)).intersection(names) | {n for n in new if os.path.lexists(top.cwd / n)}
    if blocked:
        message = f"The stash would overwrite your changes to {listed(sorted(blocked))}. Commit or discard them first."
        raise Failed("would_overwrite", message, "conflict")
    # Git can stage again what was staged only if nothing else is.
    pop = ("stash", "pop", *([] if any(change.staged for change in changes) else ["--index"]))
    back = [
        ("rm", "--cached", "--force", "--quiet", "--ignore-unmatch", "--", *new),
        ("clean", "--force", "-x", "--quiet", "--", *new),
        ("restore", "--source=HEAD", "--staged", "--worktree", "--", *old),
    ]
    popping = effect(top, listed(names), pop, watches=("files", *STAGING, "stash"), files=names, opposite=back)
    subject = git.read(top, "stash", "list", "-1", "--format=%gs").strip()
    return Plan(f'Bring back the stash "{subject}"', [popping], diff=preview(top, names, f"{stash}^", stash))


def _stashed(top: Context, stash: str) -> list[str]:
    """Every file that applying a stash can touch, under its present name too."""

    def fields(*arguments: str) -> list[str]:
        return git.read(top, *arguments).split("\0")[:-1]

    differing = ("diff", "--name-only", "--no-renames", "-z", f"{stash}^")
    names = {*fields(*differing, stash, "--"), *fields(*differing, f"{stash}^2", "--")}
    renames = fields("diff", "--name-status", "--find-renames", "--diff-filter=R", "-z", f"{stash}^", "HEAD", "--")
    names |= {now for was, now in zip(renames[1::3], renames[2::3], strict=True) if was in names}
    if untracked := git.resolve(top, f"{stash}^3"):
        names.update(fields("ls-tree", "-r", "--name-only", "-z", untracked))
    return sorted(names)


@capability(
    "throw away my changes to main.py",
    words="in to",
    shell="git [reset --hard{keep_staged=no}][restore :/{keep_staged=yes}]",
    changes=True,
    never=r"^(?:discard|drop|scrap|throw away|revert) (?:the|my) (?:last|latest|previous) (?:commit|change)$",
)
def git_discard(context: Context, files: Selector = Selector(), keep_staged: KeepStaged = False) -> Plan:
    """Put files back as they were in the last commit. What they hold now goes to the trash.

    Use it to revert, reset or throw away your local edits to a file.
    """
    top = at_top(context)
    worktree.require_settled(top)
    picked = [change for change in chosen(context, top, files) if change.unstaged or not keep_staged]
    committed = worktree.indexed(top, picked) if keep_staged else worktree.committed(top)
    modules = {name for name, (mode, _) in committed.items() if mode == _SUBMODULE}
    modules |= {change.name for change in picked if os.path.lexists(top.cwd / change.name / ".git")}
    changes = [change for change in picked if not change.untracked and change.name not in modules]
    names = worktree.names_since_staging(changes) if keep_staged else worktree.names(changes)
    notes = left_alone([change for change in picked if change.name not in names])
    if skipped := [change.name for change in picked if change.name in modules and not change.untracked]:
        notes.append(f"Submodules are left alone: {listed(skipped)}.")
    if not changes:
        raise Failed("nothing_matched", " ".join(["There are no changes to discard.", *notes]))
    effects: list[Effect] = []
    to_unstage = (change for change in changes if (change.staged and not keep_staged) or change.code[1] in "AR")
    if staged := worktree.names(to_unstage):
        reset = ("reset", "--quiet", "--", *staged)
        effects.append(effect(top, f"the staging of {listed(staged, 44)}", reset, watches=STAGING, files=staged))
    forecast = Forecast()
    for name in sorted(names):
        context.pulse()
        effects += _as_committed(top, top.cwd / name, committed.get(name), forecast)
    side = [] if keep_staged else [git.tree_of(top, git.resolve(top, "HEAD"))]
    diff = preview(top, names, "-R", "--src-prefix=b/", "--dst-prefix=a/", *side)
    return Plan(f"Discard the {'unstaged ' * keep_staged}changes to {label(changes)}", effects, notes, diff=diff)


def _as_committed(top: Context, path: Path, entry: tuple[str, str] | None, forecast: Forecast) -> list[Effect]:
    folder = forecast.find(path.parent)
    if folder and folder.real and path.parent.resolve() != path.parent:
        message = f"A link has taken the place of a folder above {top.show(path)}. Move the link away first."
        raise Failed("would_overwrite", message, "conflict")
    status = path.lstat() if forecast.find(path) else None
    effects: list[Effect] = []
    if status:
        effects.append(Trash(path))
        forecast.play(effects[0])
    if entry is None:
        return effects
    effects += forecast.missing_folders(path.parent)
    if entry[0] == _LINK:
        effects.append(Link(path, git.read(top, "cat-file", "blob", entry[1])))
    else:
        text = git.read(top, "cat-file", "--filters", f"--path={path.relative_to(top.cwd)}", entry[1])
        content, size = top.store.add(lambda file: file.write(os.fsencode(text)))
        executable = entry[0] == _EXECUTABLE
        mode, owner = 0o777 if executable else 0o666, None
        if status and stat.S_ISREG(status.st_mode):
            mode, owner = stat.S_IMODE(status.st_mode), (status.st_uid, status.st_gid)
            if executable != bool(mode & stat.S_IXUSR):
                mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
        effects.append(Write(path, content, size, mode, owner=owner))
    forecast.play(effects[-1])
    return effects
