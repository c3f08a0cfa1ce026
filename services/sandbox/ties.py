"""Sandboxes that are tied to a git branch, and go when it is merged or deleted."""

import contextlib
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.effects.effect import Plan, Trash
from dwim.services.effects.sealing import seal
from dwim.services.failure import Failed
from dwim.services.sandbox.box import Box, Boxes, Tie
from dwim.services.system import git


def tie_to(caller: Caller, branch: str) -> Tie:
    """HEAD is the current branch. English loses letter case, so that counts only where it must."""
    names = git.read(caller, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    branch = git.current_branch(caller) if branch == "HEAD" else branch
    branch = branch if branch in names else next((name for name in names if name.lower() == branch), branch)
    if not (branch and (commit := git.resolve(caller, f"refs/heads/{branch}"))):
        raise Failed("not_found", f"There is no branch {branch or 'checked out'} to tie it to. Make the branch first.")
    return Tie(str(git.root(caller)), branch, commit)


def outlived(caller: Caller) -> list[Plan]:
    """For each sandbox whose branch or task is over, the plan that takes it away."""
    plans = []
    for box in Boxes(caller).all():
        with contextlib.suppress(Failed):  # a repository that cannot be read says nothing about the branch
            if box.is_forsaken and not box.process():
                plans.append(_removal(box, f"The sandbox {box.name} went, as it was left over from an agent's task"))
            elif box.tie and not box.process() and (fate := _fate(caller, box.tie)):
                plans.append(_removal(box, f"The sandbox {box.name} went, as {box.tie.branch} was {fate}"))
    return plans


def _fate(caller: Caller, tie: Tie) -> str | None:
    caller = replace(caller, cwd=Path(tie.repository))
    git.root(caller)
    if not (tip := git.resolve(caller, f"refs/heads/{tie.branch}")):
        return "deleted"
    holders = git.read(caller, "for-each-ref", f"--contains={tip}", "--format=%(refname)").split()
    mainlines = {name for name in holders if name.rpartition("/")[2] in ("main", "master", "trunk", "develop", "HEAD")}
    is_a_mainline = f"refs/heads/{tie.branch}" in mainlines
    return "merged" if mainlines and not is_a_mainline and tip != tie.commit else None


def _removal(box: Box, title: str) -> Plan:
    return Plan(title, seal([Trash(box.folder, stored=True)]))
