"""One command in a sandbox that lasts only until its plan is applied or dropped."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from dwim.services.capability.context import Context
from dwim.services.capability.results import Text
from dwim.services.effects import transfer
from dwim.services.effects.effect import Plan, Trial
from dwim.services.events.redact import title_for
from dwim.services.failure import Failed
from dwim.services.sandbox import preview, running
from dwim.services.sandbox.box import Box, Boxes
from dwim.services.sandbox.changes import by_products, changes_of

_SENT = "It had the network. Whatever it sent has been sent, and cannot be undone."


def configured(context: Context, kind: str = "named") -> Box:
    settings = context.settings
    box = Boxes(context).draft(settings.sandbox, kind)
    if settings.sandbox_image or settings.sandbox_runtime:
        box.backend = "podman" if box.backend == "auto" else box.backend
    if box.backend == "podman":
        box.image, box.runtime = settings.sandbox_image, settings.sandbox_runtime
    return box


def try_command(context: Context, command: str, network: bool, hosts: Sequence[str] = ()) -> Plan | Text:
    box, plan = replace(configured(context, "trials"), hosts=list(hosts)), None
    box.ignored = by_products(context) if context.oversight.worktree_of(context) else []
    try:
        ran = running.run(context, box, command, network)
        if ran.stopped:
            raise preview.stopped(ran, "Nothing was changed.")
        changes, notes = changes_of(context, box), [*preview.notes_on(ran), *[_SENT] * bool(network or hosts)]
        if changes.conflicts:
            raise preview.conflict(context, changes, "Try it again.")
        trial = Trial(command, ran.status, ran.output, list(ran.walls), preview.summary(changes.effects))
        if not changes.effects:
            return Text(ran.output.rstrip("\n"), asdict(trial), " ".join(["It would change no files.", *notes]))
        title = title_for(command, context)
        plan = replace(preview.plan_of(context, title, changes, notes), trial=trial, scratch=box.folder)
        return plan
    except TimeoutError as error:
        raise Failed("timed_out", "Your shell took too long to expand this line. Try again.", "system", True) from error
    finally:
        if plan is None:
            transfer.erase(box.folder)
