"""How a `Propose` effect is performed. Neither git nor gh gets a terminal, so neither can ask for a password."""

from dataclasses import replace

from dwim.services.capability.context import Caller
from dwim.services.effects.effect import Propose
from dwim.services.failure import Failed
from dwim.services.system import git, programs


def propose(effect: Propose, caller: Caller) -> str:
    """Says where the pull request is."""
    caller, head = replace(caller, cwd=effect.path), f"--head={effect.branch}"
    git.write(caller, "push", "--quiet", effect.remote, f"{effect.commit}:refs/heads/{effect.branch}")
    if address := _gh(caller, "list", head, "--json=url", "--jq=.[].url"):
        return f"Its pull request is up to date: {address}"
    base = [f"--base={effect.onto}"] * bool(effect.onto)
    address = _gh(caller, "create", "--draft", head, *base, f"--title={effect.title}", f"--body={effect.body}")
    return f"The draft pull request is at {address}"


def _gh(caller: Caller, *arguments: str) -> str:
    done = programs.run(caller, "gh", "pr", *arguments, seconds=120)
    if done.status:
        raise Failed("gh_error", f"The branch is pushed, but gh says: {done.errors}", "system", retryable=True)
    return done.output.strip().rpartition("\n")[2]
