"""Git branches: listing, switching, making and deleting."""

import difflib
import re
import shlex
from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Any, Literal

from dwim import Column, Context, Failed, Name, Offer, Plan, Table, capability
from dwim.intents.catalog.listing import joined
from dwim.intents.catalog.uncommitted import at_top, effect, listed
from dwim.services.capability.slots import Slot, asking, choice, flag, written
from dwim.services.effects.effect import Git
from dwim.services.failure import Lacking
from dwim.services.system import git, programs, units, worktree

Branch = Annotated[str, asking("Which branch?", "word")]
Merged = Annotated[Literal["yes", "no"], choice(no="unmerged|(?:not|never|[a-z]+n'?t) (?:yet |been )*merged")]


def _after(lead: str) -> Slot:
    """A branch that is named after those words."""
    pattern = rf"\b(?:{lead}) (?:the )?(?:branch )?(?!(?:{_THIS_ONE})(?!\S))([\w./-]+)(?: branch)?"
    pattern += "(?= (?:called|named|as|start|make|create) |$)"

    def find(line: str, now: datetime) -> tuple[str, int, int] | None:
        found = re.search(pattern, line)
        return found and (found[1], *found.span())

    return written(find)


_THIS_ONE = "here|this|it|mine|my|current|head|branch|one|now|already|yet|the|repo|git|project|scratch|me|in"
Start = Annotated[str, _after("off(?: of)?|from|based on")]
Stay = Annotated[
    bool,
    flag(
        r"(?:, )?(?:(?:but |and )?(?:stay|remain)(?:ing)? (?:here|put|where i am|on (?:this|the current) branch|on \S+)"
        r"|(?:without|(?:but |and )?(?:don'?t|do not)) (?:switch(?:ing)?(?: to it)?|check(?:ing)? it out))$"
    ),
]
Into = Annotated[str, _after("into|(?<=merged )(?:in|to|with)|(?<=landed )(?:in|on)")]

_COLUMNS = (
    Column("current", label=""), Column("branch", label=""), Column("time", "time", ""), Column("subject", label=""),
)  # fmt: skip
_FIELDS = "%(HEAD) %(refname:lstrip=2) %(symref) %(worktreepath) %(committerdate:unix) %(upstream:track) %(subject)"


def _branches(context: Context, *which: str) -> dict[str, dict[str, Any]]:
    fields = f"--format={_FIELDS.replace(' ', '%00')}"
    return {
        name: {"current": head == "*", "branch": name, "time": int(when), "subject": f"{track} {subject}".strip()}
        | ({"worktree": place} if place else {})
        for head, name, alias, place, when, track, subject in git.records(
            context, "for-each-ref", "--sort=-committerdate", fields, *which
        )
        if not alias
    }


@capability("which branch am i on", shell="git branch[ --all{remote=yes}]", live=True)
def git_branches(context: Context, remote: Annotated[bool, flag("remotes?|origin")] = False) -> Table:
    """List this repository's branches, the latest first."""
    rows = list(_branches(context, *("refs/heads", "refs/remotes")[: 1 + remote]).values())
    current = git.current_branch(context)
    note = joined(f"on {current}" if current else "not on a branch", units.counted(len(rows), "branch", "branches"))
    return Table(_COLUMNS, rows, note)


@capability("which branches are already merged", shell="git branch[ --merged{merged=yes}][ --no-merged{merged=no}]")
def git_merged(context: Context, merged: Merged = "yes", into: Into = "") -> Table:
    """List the branches that are merged into this one or another, or those that are not."""
    into, rows = _others(context, "--merged" if merged == "yes" else "--no-merged", into)
    how = "merged" if merged == "yes" else "not merged"
    count = units.counted(len(rows), "branch", "branches") if rows else "No branches"
    return Table(_COLUMNS[1:], rows, f"{count} {how} into {into}")


def _others(context: Context, test: str, said: str) -> tuple[str, list[dict[str, Any]]]:
    """The branch that they are held against, and those that pass the test."""
    name, ref = _with_its_ref(at_top(context), said) if said else (git.current_branch(context) or "HEAD", "HEAD")
    found = _branches(context, f"{test}={ref}", "refs/heads") if git.has_commits(context) else {}
    return name, [row for row in found.values() if row["branch"] != name]


def _with_its_ref(top: Context, said: str) -> tuple[str, str]:
    if said in _branches(top, "refs/remotes"):
        return said, f"refs/remotes/{said}"
    name, remote = _meant(top, said)
    return remote or name, f"refs/remotes/{remote}" if remote else f"refs/heads/{name}"


@capability("merge {fix-login} into <main>", words="branch")
def git_merge(context: Context, branch: Branch = "", into: Name = "") -> Offer:
    """Merge a branch into this one, or this one into another."""
    current = git.current_branch(context)
    if not (branch or into):
        raise Lacking("branch", "Which branch?")
    source, target = (_meant(at_top(context), name)[0] if name else current for name in (branch, into))
    if source == target or not source:
        raise Failed("nothing_matched", "Name another branch to merge, or to merge into.")
    switch = f"git switch {shlex.quote(target)} && " * (target != current)
    return Offer(f"{switch}git merge {shlex.quote(source)}", f"Merge {source} into {target}")


@capability("switch to the {develop} branch", shell="git switch {branch}", changes=True)
def git_switch(context: Context, branch: Branch) -> Plan:
    """Switch to a branch that exists, here or on a remote.

    Use it to check out main or any other branch.
    """
    top = at_top(context)
    worktree.require_settled(top)
    if branch in ("previous", "last", "-") and not git.resolve(top, f"refs/heads/{branch}"):
        branch = git.read(top, "rev-parse", "--abbrev-ref", "@{-1}").strip()
    name, remote = _meant(top, branch)
    if name == git.current_branch(top):
        raise Failed("nothing_matched", f"You are already on {name}.")
    target = git.resolve(top, f"refs/remotes/{remote}" if remote else f"refs/heads/{name}")
    return _switching(top, f"Switch to {name}", name, target, is_new=bool(remote), remote=remote)


def _switching(top: Context, title: str, name: str, target: str, is_new: bool, remote: str = "") -> Plan:
    current, commit = git.current_branch(top), git.resolve(top, "HEAD")
    switch = ("switch", "--quiet", "--no-guess", "--no-overwrite-ignore")
    dirty = worktree.changes(top)
    differing = git.read(top, "diff", "--name-only", "--no-renames", "-z", git.tree_of(top, commit), target, "--")
    if blocked := sorted(set(worktree.names(dirty)).intersection(differing.split("\0"))):
        message = f"Switching to {name} would overwrite your changes to {listed(blocked)}. Commit or stash them first."
        raise Failed("would_overwrite", message, "conflict", alternatives=("stash my changes",))
    commands: list[tuple[str, ...]] = [(*switch, "--create", name, target) if is_new else (*switch, name)]
    watches, notes = [*_position(current), f"branch {name}"], []
    if remote:
        commands.append(("branch", f"--set-upstream-to=refs/remotes/{remote}", name))
        watches.append(f"config {name}")
        notes.append(f"{name} is new here, and will follow {remote}.")
    if carried := [change.name for change in dirty if not change.untracked]:
        notes.append(f"Your uncommitted changes come along: {listed(carried)}.")
    if not current and not git.read(top, "for-each-ref", "--count=1", "--contains=HEAD"):
        notes.append(f"The commit {commit[:7]} is on no branch, and is left behind.")
    back = ("--detach", commit) if not current else (current,) if commit else ("--orphan", current)
    about = f"{current or commit[:7]} → {name}"
    return Plan(title, [effect(top, about, *commands, watches=watches, opposite=[switch + back])], notes)


def _position(current: str) -> list[str]:
    return ["HEAD", "commit", *([f"branch {current}"] if current else [])]


def _meant(top: Context, said: str) -> tuple[str, str]:
    """The local name; and the remote branch to make it from, if it is not here yet."""
    local, remote = _branches(top, "refs/heads"), _branches(top, "refs/remotes")
    known = [(name, "") for name in local]
    known += [(short, name) for name in remote if (short := name.partition("/")[2]) and short not in local]
    if said in remote and said not in local:
        short = programs.operand(said.partition("/")[2])
        return short, "" if short in local else said
    for found in (
        [pair for pair in known if pair[0] == said],
        [pair for pair in known if said and said.lower() in pair[0].lower()],
    ):
        if len(found) == 1:
            return programs.operand(found[0][0]), found[0][1]
        if found:
            names = tuple(source or name for name, source in found)
            raise Failed("needs_answer", f"Which one? {listed(names, 200)}", retryable=True, alternatives=names[:5])
    raise _unknown(said, {name for name, _ in known})


def _unknown(said: str, names: Collection[str]) -> Failed:
    spellings = {name.rpartition("/")[2]: name for name in names} | {name: name for name in names}
    near = [spellings[spelling] for spelling in difflib.get_close_matches(said, spellings, 3)]
    close = list(dict.fromkeys(near + [name for name in names if said and said in name]))[:2]
    advice = f"Did you mean {' or '.join(close)}?" if close else '"list the branches" shows those that there are.'
    return Failed("not_found", f"There is no branch {said}. {advice}")


@capability(
    "start a new branch called {fix-login}",
    shell="git [switch -c{stay=no}][branch{stay=yes}] {branch}[ {start}]",
    changes=True,
)
def git_new_branch(
    context: Context, branch: Annotated[str, asking("Called what?", "word")], start: Start = "", stay: Stay = False
) -> Plan:
    """Make a branch from here or from another, and switch to it.

    Use it to create or start a new feature branch.
    """
    top = at_top(context)
    worktree.require_settled(top)
    if git.read(top, "check-ref-format", "--branch", programs.operand(branch), check=False).strip() != branch:
        raise Failed("bad_argument", f"Git does not allow a branch called {branch}. Use letters, digits, - and /.")
    current = git.current_branch(top)
    for other in (current, *_branches(top, "refs/heads")):
        if f"{branch}/".startswith(f"{other}/") or other.startswith(f"{branch}/"):
            raise Failed("exists", f"There is already a branch {other}. Switch to it, or choose another name.")
    if stay:
        target = git.resolve(top, _with_its_ref(top, start)[1] if start else "HEAD")
        if not target:
            raise Failed("nothing_matched", "A second branch needs a commit to start from. Commit first.")
        made = effect(top, branch, ("branch", branch, target), watches=[f"branch {branch}"])
        return Plan(f"Make the branch {branch}{f' from {start}' * bool(start)}, and stay here", [made])
    if start:
        start, ref = _with_its_ref(top, start)
        title = f"Make the branch {branch} from {start}, and switch to it"
        return _switching(top, title, branch, git.resolve(top, ref), is_new=True)
    about = f"{current or git.resolve(top, 'HEAD')[:7]} → {branch}"
    made = effect(top, about, ("switch", "--create", branch), watches=[*_position(current), f"branch {branch}"])
    return Plan(f"Make the branch {branch}, and switch to it", [made])


@capability("delete the branch {old-login}", shell="git branch -D {branch}", changes=True)
def git_delete_branch(context: Context, branch: Branch) -> Plan:
    """Delete a local branch."""
    top = at_top(context)
    local = _branches(top, "refs/heads")
    if branch not in local:
        if branch in _branches(top, "refs/remotes"):
            raise Failed("not_found", f"{branch} is a remote's branch. Delete it there, with git push --delete.")
        raise _unknown(branch, local)
    if place := local[branch].get("worktree"):
        where = "here" if local[branch]["current"] else f"in {context.show(place)}"
        raise Failed("in_use", f"{branch} is checked out {where}. Switch to another branch first.", "conflict")
    elsewhere = ("--not", f"--exclude={branch}", "--branches", "--remotes", "--tags")
    alone = int(git.read(top, "rev-list", "--count", f"refs/heads/{branch}", *elsewhere, "--"))
    notes = [f"It is not merged: it has {units.counted(alone, 'commit')} that no other branch has."] if alone else []
    return Plan(f"Delete the branch {branch}", [_deletion(top, branch)], notes)


@capability("delete all the merged branches", changes=True, never=r"(?:\bun|\bnon-|not |n't |n't been )merged\b")
def git_delete_merged(context: Context, into: Into = "") -> Plan:
    """Delete the local branches that are merged into this one, but never the default branch."""
    top = at_top(context)
    spared, (into, merged) = _defaults(top), _others(top, "--merged", into)
    names = [row["branch"] for row in merged if row["branch"] not in spared and "worktree" not in row]
    kept = [row["branch"] for row in merged if row["branch"] not in names]
    notes = [f"Kept, as the default branch or as checked out: {listed(kept)}."] if kept else []
    if not names:
        raise Failed("nothing_matched", " ".join([f"No branch to delete is merged into {into}.", *notes]))
    title = f"Delete {units.counted(len(names), 'branch', 'branches')} merged into {into}"
    return Plan(title, [_deletion(top, name) for name in names], notes)


def _defaults(top: Context) -> set[str]:
    """What each remote calls its default, and the usual names, since a repository need not record its own."""
    heads = git.read(top, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD").split()
    return {*heads, git.read(top, "config", "init.defaultBranch", check=False).strip(), "main", "master", "trunk"}


def _deletion(top: Context, name: str) -> Git:
    command = ("branch", "-D", programs.operand(name))
    return effect(top, name, command, watches=[f"branch {name}", f"config {name}"])
