"""How a `Git` effect is sealed, performed, reversed, and taken back when its plan does not finish."""

import contextlib
from dataclasses import replace

from dwim.services.capability.context import Caller
from dwim.services.effects import git_state
from dwim.services.effects.effect import Git
from dwim.services.effects.git_state import FINGERPRINTS
from dwim.services.failure import Failed
from dwim.services.system import git

KEPT_VARIABLES = (
    "PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
    *git.WHICH_REPOSITORY,
)  # fmt: skip


def sealed(effect: Git) -> Git:
    return replace(effect, found=_state(effect))


def perform(effect: Git, caller: Caller) -> None:
    env = {name: value for name, value in caller.env.items() if name not in git.WHICH_REPOSITORY}
    caller = replace(caller, cwd=effect.path, env={**effect.env, **env})
    for command in effect.commands:
        git.write(caller, *command)
    if effect.opposite and not _took_effect(effect):
        raise Failed("nothing_matched", "Git found nothing to change. See git status.")
    if effect.restores:
        git_state.put_back(caller, effect.restores)


def opposite(effect: Git) -> Git:
    """Where no working file changed, the state alone leads there and back: a redo gives the very same commit."""
    back = replace(effect, commands=effect.opposite, opposite=effect.commands, restores=effect.found, found=None)
    if effect.opposite:
        return back
    return replace(back, opposite=(), watches=[part for part in effect.watches if part not in FINGERPRINTS])


def obstacle(effect: Git) -> str:
    """Why a stored reversal no longer fits its repository; or nothing."""
    try:
        reason = git_state.difference(effect.found, _state(effect)) if effect.found else "its state is not known"
    except Failed as error:
        return str(error)
    return reason and f"The repository has moved on: {reason}."


def warning(effect: Git) -> str:
    """What the user should know before a stored reversal takes a commit off its branch."""
    now, then = effect.found or {}, effect.restores or {}
    if not now.get("commit") or now["HEAD"] != then.get("HEAD") or now["commit"] == then["commit"]:
        return ""
    caller = _own_caller(effect)
    if then["commit"] and not git.read(caller, "rev-list", "-1", f"{then['commit']}..{now['commit']}", check=False):
        return ""
    remote = git.pushed_to(caller, now["commit"])
    return remote and f"The commit is already pushed to {remote}, and stays there."


def revert(effect: Git, crashed: bool) -> None:
    """Spares what could be the user's own work: any commit, and after a crash all but staging and deletions."""
    found, caller = effect.found or {}, _own_caller(effect)
    if effect.opposite and not crashed and _took_effect(effect):
        for command in effect.opposite:
            with contextlib.suppress(Failed):  # the hook that failed will fail again; the state tells what matters
                git.write(caller, *command)
    now = _state(effect)
    moved = {part for part in found if found[part] != now[part] and (effect.opposite or part not in FINGERPRINTS)}
    if crashed:
        deleted = {part for part in moved if part.startswith(("branch ", "config ")) and not now[part]}
        ours = moved - deleted <= {"index"} and git_state.restaged(found, now) <= set(effect.files)
    else:
        ours = "commit" not in moved or now["commit"] == (effect.restores or {}).get("commit")
    if ours and moved:
        git_state.put_back(caller, found)
    if not ours or not moved.isdisjoint(FINGERPRINTS):
        raise Failed("changed_since", "git had gone further, so it is left as it is: see git status and git log")


def _took_effect(effect: Git) -> bool:
    witness = effect.watches[0]
    return git_state.take(_own_caller(effect), [witness], effect.files)[witness] != (effect.found or {})[witness]


def _state(effect: Git) -> dict[str, str]:
    caller = _own_caller(effect)
    git.root(caller)  # a repository that is gone must not pass for an empty one
    return git_state.take(caller, effect.watches, effect.files)


def _own_caller(effect: Git) -> Caller:
    """Sealing and recovery have no caller, and a rollback must go on after the caller has asked to stop."""
    return Caller(principal="", session="", cwd=effect.path, env=effect.env)
