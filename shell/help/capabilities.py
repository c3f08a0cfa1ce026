"""A capability's guide, from its declaration alone."""

import json
import shlex
from collections.abc import Iterator

from dwim.intents.questions import example
from dwim.intents.slash import complete
from dwim.services.capability import results
from dwim.services.capability.declaration import Capability
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.registry import Registry
from dwim.services.effects.effect import Plan
from dwim.services.failure import Failed
from dwim.services.policy.ledger import dollars
from dwim.shell.help.guide import Guide

_RESULTS = {
    results.Table: "`result` is a list of rows, with absolute paths, bytes, and seconds since the epoch.",
    results.Tree: "`result` is a tree of `name` and `children`.",
    results.Text: "`result` is text, or data where there is something more exact.",
    results.Diff: "`result` is a unified diff.",
    results.Offer: "`result.command` is a command for the user. It is not run.",
    results.Launch: "`result.command` starts a viewer or an editor, where there is a terminal.",
    results.Visit: "`result.path` is the folder that the session goes to.",
    results.Review: "`effects` is the request's plan.",
    Plan: "`effects` is the plan, and `applied` says whether it was carried out.",
    Outcome: "`result` has the steps, `effects` the plan at the end, and `applied` whether that was carried out.",
}


def guide_to(name: str, registry: Registry) -> Guide:
    if not (capability := registry.get(name.lstrip("/").replace("-", "_").lower())):
        near = " or ".join(each.name for each in complete(name, registry)[:3])
        raise Failed(
            "unknown_capability", f"There is no capability called {name}. Try {near or '`dwim capabilities`'}."
        )
    kin = [
        each.name
        for each in registry
        if each.function.__module__ == capability.function.__module__
        and each.is_for_programs
        and each is not capability
    ]
    line = shlex.quote(example(capability))
    return Guide(
        capability.name,
        capability.description,
        [f"arguments: {json.dumps(capability.schema())}"],
        [
            capability.about,
            f"When the user would say: {example(capability)}",
            *[f"It is like: {capability.shell}"] * bool(capability.shell),
        ],
        [*returns(capability)],
        [*costs(capability)],
        [*mistakes(capability)],
        [*["undo"] * capability.changes, *kin],
        [f"dwim do --json {'--dry-run ' * capability.changes}{line}"],
    )


def returns(capability: Capability) -> Iterator[str]:
    kinds = [kind for kind in capability.returns if isinstance(kind, type)]
    return (text for shape, text in _RESULTS.items() if any(issubclass(kind, shape) for kind in kinds))


def costs(capability: Capability) -> Iterator[str]:
    if capability.cost:
        yield f"{dollars(capability.cost)} a call, from the policy's budgets."
    elif capability.delegates:
        yield "What its language model charges, if it calls one, within the policy's budgets."
    else:
        yield "No money."
    if capability.changes:
        yield "The user's attention, unless the policy allows the change."
    if capability.reaches_out:
        yield "It may use the network, as the policy allows."


def mistakes(capability: Capability) -> Iterator[str]:
    if capability.personal:
        yield "Calling it as another principal: it is for the user alone, and no rule opens it."
    elif capability.changes:
        yield "Asking again after `needs_approval`: the user's yes applies the plan. Wait for it."
    if "files" in capability.readers:
        yield "Listing files and then passing their names: one selector takes the kind, size, age and content."
    if not (capability.personal or capability.changes):
        yield "Reading the text that is printed: `--json` has the same as data."
