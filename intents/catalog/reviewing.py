"""The review of a task: look at it, and then merge it, propose it as a pull request, or discard it."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dwim import Context, Diff, Failed, Plan, capability
from dwim.intents.catalog.tasks import NAME, opening
from dwim.intents.catalog.uncommitted import capped, effect, listed
from dwim.services.capability import fence
from dwim.services.capability.context import USER
from dwim.services.effects.effect import Effect, Git, Propose
from dwim.services.system import git, programs, units, worktree

if TYPE_CHECKING:
    from dwim.services.tasks.task import Task

_COMMITS_IN_A_PLAN = 3
_FORWARD = (
    "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures",
)  # fmt: skip


@capability(
    "review the task port-tests",
    opens=opening(
        "task_review",
        "review|diff|what did|(?:show(?: me)? )?the (?:diff|changes) (?:of|in|for|from)",
        "show(?: me)?|look at",
    )
    + r"(?: (?:do|change)\??)?",
)
def task_review(context: Context, name: str = "") -> Diff:
    """Show a task's commits and its diff."""
    from dwim.services.tasks import merging, review, working
    from dwim.services.tasks.task import find

    with fence.around(None):
        task = find(context, name)
        if (state := task.state) != "at work" and context.principal == USER:
            task = working.with_edits(context, task)
        own, commits, name = task.repository.at(context), review.commits_of(task), task.name
        diff = capped(review.diff_between(own, review.fork_of(context, task), task.tip.id))
        head = git.resolve(own, "HEAD")
        conflicts = merging.unresolved(context, task) or (head and merging.merged(context, task, head).conflicts) or []
        data = review.facts_of(context, task) | {"title": task.title, "state": state, "conflicts": conflicts}
    said = (task.ending or {}).get("said", "")
    data |= {"commits": [{"id": each.id, "subject": each.subject} for each in commits], "said": said, "diff": diff}
    first = f"/task_merge {name} merges it"
    if conflicts:
        first = f"It has conflicts in {listed(conflicts)}: /task_resolve {name} lets you resolve them"
    ways = f"{first}, /task_send_back {name} COMMENT asks for more, and /task_discard {name} drops it."
    note = "\n".join(filter(None, (said, _unfinished(task), ways)))
    return Diff(f"{task.title}\n{_commit_lines(task)}\n{diff}", note, data)


@capability(
    "merge the task port-tests",
    changes=True,
    opens=r"(?:(?P<slash>task_merge)|merge|accept) (?:(?P<every>all)(?: of)?(?: the| my)?(?: ready| finished)?"
    r"(?:(?<=task_merge all)| tasks)|(?:the |my |that )?(?:task|(?P<first>(?<=task_merge )(?:tasks? )?|tasks? )?"
    rf"(?P<name>{NAME}(?:(?:,? and|,|(?(slash)|,)) {NAME})*)(?(first)| task)))",
)
def task_merge(context: Context, name: str = "", every: bool = False) -> Plan:
    """Merge tasks in turn into the branch that you are on, each as one commit. Uncommitted work stays as it is."""
    from dwim.services.tasks import merging, review, working

    with fence.around(None):
        tasks = _chosen(context, name, every or name == "all")
        top = _top(context, tasks[0])
        worktree.require_settled(top)
        if not (start := git.resolve(top, "HEAD")):
            raise Failed("no_commit", "The branch that you are on has no commit to merge into. Switch to another.")
        head, taken, refused = start, list["Task"](), dict[str, Failed]()
        for task in tasks:
            try:
                task = working.with_edits(context, task) if context.principal == USER else _at_rest(task)
                if tree := _tree_with(top, task, start, head, taken):
                    head = merging.as_one_commit(context, task, tree, head)
                taken.append(task)
            except Failed as error:
                if error.failure.category != "conflict" or not (every or name == "all"):
                    raise
                refused[task.name] = error
        if not taken:
            raise next(iter(refused.values()))
        closing = [each for task in taken for each in _closing(top, task)]
        names, onto = listed([task.name for task in taken]), git.current_branch(top)
        notes = [*map(_left_out, refused, refused.values()), *filter(None, map(_unfinished, taken))]
        if head == start:
            return Plan(f"Close {names}: {onto or 'HEAD'} has all of it", closing, notes)
        notes += [
            f"{t.name} was begun on {t.onto}. Only its own changes come." for t in taken if t.onto not in (onto, "")
        ]
        notes += ["You are not on a branch, so no branch will have the commit."] * (not onto)
        notes += ["Your pre-commit hook has not checked it."] * _has_hook(top, "pre-commit")
        commits = _commit_lines(taken[0], _COMMITS_IN_A_PLAN) * (len(taken) == 1)
        diff = commits + capped(review.diff_between(top, start, head))
        return Plan(
            f"Merge {names} into {onto or 'HEAD'}, and close {'them' if taken[1:] else 'it'}",
            [_advance(top, start, head, onto), *closing],
            notes,
            diff=diff,
        )


def _chosen(context: Context, names: str, is_all: bool) -> "list[Task]":
    from dwim.services.tasks.repository import here
    from dwim.services.tasks.task import every, find

    if is_all:
        repository = here(context)
        ready = [task for task in every(context) if task.repository == repository and task.state == "ready"]
        if not ready:
            raise Failed("nothing_matched", "No task of this repository is ready. /tasks shows how each stands.")
        return sorted(ready, key=lambda task: task.commits[0].time)
    found = [find(context, name) for name in re.split(r"(?:,? +and +|[, ]+)", names.strip(", "))]
    if len({task.repository for task in found}) > 1:
        raise Failed("bad_argument", "Those tasks are in different repositories. Merge them one by one.")
    return list({task.name: task for task in found}.values())


def _tree_with(top: Context, task: "Task", start: str, head: str, earlier: "Sequence[Task]") -> str:
    """What `head` is with the task's changes; or nothing, if it has them all."""
    from dwim.services.tasks import merging, review

    name = task.name
    tree, conflicts = merging.merged(top, task, head)
    if files := tuple(merging.unresolved(top, task) or conflicts):
        ways: tuple[str, ...] = (f"/task_send_back {name}", f"/task_resolve {name}", f"/task_discard {name}")
        message = f"The task {name} has conflicts in {listed(files)}. "
        message += f"{ways[0]} has an agent resolve them, and {ways[1]} lets you."
        if head != start and not (merging.unresolved(top, task) or merging.merged(top, task, start).conflicts):
            others = " ".join(each.name for each in earlier)
            message = f"Once {listed([each.name for each in earlier])} is merged: {message}"
            ways = (f"/task_merge {others}", *ways)
        raise Failed("merge_conflict", message, "conflict", alternatives=ways, files=files)
    if files := tuple(merging.in_the_way(top, start, tree)):
        message = f"The task {name} would overwrite your uncommitted {listed(files)}. Commit, stash or move that first."
        ways = ("commit my changes", "stash my changes", f"/task_discard {name}")
        raise Failed("would_overwrite", message, "conflict", alternatives=ways, files=files)
    return tree if review.files_between(top, head, tree) else ""


def _left_out(name: str, error: Failed) -> str:
    if not error.failure.files:
        return f"{name} is left out. {error}"
    why = "has conflicts in" if error.failure.code == "merge_conflict" else "would overwrite your"
    return f"{name} is left out: it {why} {listed(error.failure.files)}."


def _advance(top: Context, old: str, new: str, onto: str) -> Git:
    """Both ways, git changes only the files that differ, so that what else is staged or edited stays."""
    from dwim.services.tasks import review

    files, forward = review.files_between(top, old, new), list[Sequence[str]]([(*_FORWARD, new)])
    if git.read(top, "config", "--type=bool", "commit.gpgSign", check=False).strip() == "true":
        forward.append(("commit", "--quiet", "--amend", "--only", "--no-edit", "--no-verify"))
    back = [
        ("update-index", "-q", "--unmerged", "--refresh"),
        ("read-tree", "-m", "-u", new, old),
        ("update-ref", "-m", "dwim: take back a merge", "HEAD", old),
    ]
    about = f"{onto or 'HEAD'}: {listed(files, 50)}"
    return effect(top, about, *forward, watches=["commit", "HEAD", "files"], files=files, opposite=back)


@capability(
    "discard the task port-tests",
    changes=True,
    opens=opening("task_discard", "discard|abandon|reject|throw away", "delete|remove|drop"),
)
def task_discard(context: Context, name: str = "") -> Plan:
    """Delete a task's branch, with its worktree and sandboxes."""
    from dwim.services.tasks import review
    from dwim.services.tasks.task import find

    with fence.around(None):
        task = _at_rest(find(context, name))
        files = review.facts_of(context, task)["files"]
        notes = [f"Its changes to {listed(files)} are not merged."] if files else []
        return Plan(f"Discard the task {task.name}", _closing(_top(context, task), task), notes)


@capability(
    "open a pull request for the task port-tests",
    changes=True,
    personal=True,
    opens=opening(
        "task_pull_request", "(?:open|make|create|update)(?: an?| the)?(?: draft)? (?:pull request|pr) (?:for|from|of)"
    ),
)
def task_pull_request(context: Context, name: str = "") -> Plan:
    """Push a task's changes, and open a draft pull request with gh."""
    from dwim.services.tasks import merging, review, working
    from dwim.services.tasks.task import find

    task = working.with_edits(context, find(context, name))
    top, fork = _top(context, task), review.fork_of(context, task)
    if not (remotes := git.read(top, "remote").split()):
        raise Failed("not_found", "This repository has no remote. Add one with: git remote add origin URL")
    if not programs.installed(context, "gh"):
        raise Failed("missing_program", "A pull request takes gh, GitHub's command. Install it.", "unavailable")
    if files := tuple(merging.unresolved(context, task)):
        raise Failed("merge_conflict", f"Resolve its conflicts in {listed(files)} first.", "conflict", files=files)
    if not (diff := review.diff_between(top, fork, task.tip.id)):
        raise Failed("nothing_matched", f"The task {task.name} has changed nothing.")
    followed = git.read(top, "config", f"branch.{task.onto}.remote", check=False).strip()
    remote = programs.operand(next(each for each in (followed, "origin", remotes[0]) if each in remotes))
    branch = f"{task.branch}-{task.commits[0].id[:6]}"  # a later task may get the same name
    commit = git.resolve(top, f"refs/remotes/{remote}/{branch}")
    parents = [*[commit] * bool(commit), *[fork] * (not (commit and review.contains(top, commit, fork)))]
    if parents != [commit] or review.files_between(top, commit, task.tip.id):
        commit = merging.as_one_commit(context, task, task.tip.tree, *parents)
    notes = [*filter(None, [_unfinished(task)])]
    if count := int(git.read(top, "rev-list", "--count", fork, "--not", f"--remotes={remote}")):
        notes.append(f"It also pushes {units.counted(count, 'commit')} of yours that {remote} lacks.")
    onto = task.onto if git.resolve(top, f"refs/remotes/{remote}/{task.onto}") else ""
    proposal = Propose(top.cwd, remote, commit, branch, onto, task.title, merging.description(task))
    return Plan(f"Push {task.name}, as a draft pull request", [proposal], notes, diff=capped(diff))


def _top(context: Context, task: "Task") -> Context:
    """Unlike dwim's bookkeeping, what is done to the user's checkout runs their hooks."""
    env = {name: value for name, value in context.env.items() if name not in git.WHICH_REPOSITORY}
    return replace(context, cwd=task.repository.checkout, env=env)


def _at_rest(task: "Task") -> "Task":
    from dwim.services.tasks.repository import busy

    if task.state == "at work":
        raise busy(task.name)
    return task


def _closing(top: Context, task: "Task") -> list[Effect]:
    from dwim.services.tasks.remains import removal

    if place := git.read(top, "for-each-ref", "--format=%(worktreepath)", f"refs/heads/{task.branch}").strip():
        message = f"{task.branch} is checked out in {top.show(place)}. Switch to another branch there."
        raise Failed("in_use", message, "conflict", retryable=True)
    about, watches = f"{task.branch}, with its worktree", [f"branch {task.branch}", f"config {task.branch}"]
    return [
        *removal(top, task.repository, task.name),
        effect(top, about, ("branch", "-D", task.branch), watches=watches),
    ]


def _commit_lines(task: "Task", most: int | None = None) -> str:
    from dwim.services.tasks import review

    commits = review.commits_of(task)
    shown = commits if most is None or len(commits) <= most else commits[: most - 1]
    more = [f"… and {len(commits) - len(shown):,} more commits\n"] * (shown != commits)
    return "".join([*(f"{each.id[:7]} {each.subject}\n" for each in shown), *more])


def _unfinished(task: "Task") -> str:
    if task.ending:
        return task.ending["failure"] and f"{task.name} did not finish: {task.ending['failure']}"
    return f"{task.name} is still at work." if task.state == "at work" else f"{task.name} was interrupted."


def _has_hook(top: Context, name: str) -> bool:
    return os.access(top.cwd / git.read(top, "rev-parse", "--git-path", f"hooks/{name}").removesuffix("\n"), os.X_OK)
