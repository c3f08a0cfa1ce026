"""A repository's remotes. Whatever reaches them is offered as a command, since it may ask for a password."""

import re
import shlex
from typing import Annotated, Literal

from dwim import Column, Context, Failed, Offer, Table, capability
from dwim.services.capability.slots import choice
from dwim.services.system import git, programs

Action = Annotated[Literal["pull", "push", "fetch"], choice(pull="pull", push="push", fetch="fetch")]


@capability("where does this repo push to", shell="git remote -v")
def git_remotes(context: Context) -> Table:
    """List this repository's remotes."""
    rows = []
    for name in git.read(context, "remote").split():
        fetch, push = (_address(context, *options, "--", name) for options in ((), ("--push",)))
        rows.append({"remote": name, "url": fetch})
        if push != fetch:
            rows.append({"remote": f"{name} (push)", "url": push})
    return Table((Column("remote", label=""), Column("url", label="")), rows, "" if rows else "No remotes")


def _address(context: Context, *arguments: str) -> str:
    """Without the password or token that it may hold."""
    return re.sub(r"^(https?://)[^/]*@", r"\1***@", git.read(context, "remote", "get-url", *arguments).strip())


@capability("pull the latest changes", never=r"^pull\b.*\bwithout merging\b")
def git_sync(context: Context, action: Action = "pull") -> Offer:
    """Pull from, push to or fetch from the remote.

    Use it to send your commits to origin, or get the latest from upstream.
    """
    remotes, branch = git.read(context, "remote").split(), git.current_branch(context)
    if not remotes:
        raise Failed("not_found", "This repository has no remote. Add one with: git remote add origin URL")
    if action == "fetch":
        return Offer("git fetch" + " --all" * (len(remotes) > 1), f"Fetch from {', '.join(remotes)}")
    if not branch:
        raise Failed("detached", f"You are not on a branch, so there is nothing to {action}. Switch to one first.")
    verb = "Pull from" if action == "pull" else "Push to"
    if upstream := git.read(context, "for-each-ref", "--format=%(upstream:short)", f"refs/heads/{branch}").strip():
        return Offer(f"git {action}", f"{verb} {upstream}")
    words = ["git", "pull"] if action == "pull" else ["git", "push", "--set-upstream"]
    first, *others = (
        Offer(shlex.join([*words, programs.operand(remote), programs.operand(branch)]), f"{verb} {remote}/{branch}")
        for remote in (["origin"] if "origin" in remotes else remotes)
    )
    return Offer(first.command, first.about, others, f"{branch} has no upstream yet")
