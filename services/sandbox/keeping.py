"""Makes named sandboxes, and describes them."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Context
from dwim.services.effects import transfer
from dwim.services.failure import Failed
from dwim.services.sandbox import limits, preview, running, ties
from dwim.services.sandbox.backend import backends
from dwim.services.sandbox.box import Box, Boxes, checked_name
from dwim.services.sandbox.changes import changes_of
from dwim.services.sandbox.trial import configured
from dwim.services.system import units


def create(
    context: Context,
    name: str,
    hosts: Sequence[str],
    branch: str,
    backend: str | None,
    image: str | None,
    runtime: str | None,
    credentials: Sequence[str],
) -> Box:
    """It gets its name only once a command has been seen to run in it."""
    from dwim.services.sandbox.proxy import credential_called

    if backend == "bubblewrap" and (image or runtime):
        raise Failed("bad_argument", "Only podman takes an image or a runtime. Leave the back end out.")
    boxes, tie = Boxes(context), ties.tie_to(context, branch) if branch else None
    stem = tie.branch.replace("/", "-") if tie else "box"
    name = checked_name(name or boxes.free_name(stem))
    grants = checked_grants([*hosts, *(credential_called(context, each).host for each in credentials)])
    box = configured(context)
    box.backend, box.tie, box.hosts, box.credentials = backend or box.backend, tie, grants, list(credentials)
    if image or runtime:
        box.backend = "podman"
    box.image, box.runtime = (image or box.image, runtime or box.runtime) if box.backend == "podman" else (None, None)
    try:
        running.run(context, box, ":")
        return boxes.christen(box, name)
    finally:
        transfer.erase(box.folder)


def checked_grants(hosts: Sequence[str]) -> list[str]:
    from dwim.services.sandbox.proxy import checked_grant

    return list(dict.fromkeys(map(checked_grant, hosts)))


@contextlib.contextmanager
def granting(box: Box, hosts: Sequence[str], credentials: Sequence[str] = ()) -> Iterator[Box]:
    """For one command."""
    before = box.hosts, box.credentials
    box.hosts, box.credentials = checked_grants([*box.hosts, *hosts]), [*box.credentials, *credentials]
    try:
        yield box
    finally:
        box.hosts, box.credentials = before
        if hosts:
            box.save()


def status(context: Context, box: Box) -> dict[str, Any]:
    pid = box.process()
    used = limits.usage(pid) if pid else None
    try:
        changes = changes_of(context, box)
        conflicts = [units.counted(len(changes.conflicts), "conflict")] * bool(changes.conflicts)
        summary = ", ".join([preview.summary(changes.effects)] * bool(changes.effects or not conflicts) + conflicts)
    except OSError:
        summary = "changing"
    return {
        "name": box.name,
        "state": "running" if pid else "snapshot" if box.is_snapshot else "idle",
        "backend": box.backend,
        "branch": box.tie and box.tie.branch,
        "changes": summary,
        "disk": limits.disk_use(box.folder),
        "memory": used and used.memory,
        "processes": used and used.processes,
        "cpu": used and units.duration(used.cpu_seconds),
    }


def details(context: Context, box: Box) -> dict[str, str]:
    isolated, shared = backends(box.backend)[0].isolation(box)
    folders = sorted({box.home, box.cwd})
    return {
        "sandbox": ", ".join(filter(None, (box.name, box.backend, box.image, box.runtime))),
        "overlays": ", ".join(
            context.show(f) for f in folders if not any(o in map(str, Path(f).parents) for o in folders)
        ),
        "isolates": isolated,
        "does not": shared,
        "may reach": ", ".join(box.hosts),
        "credentials": ", ".join(box.credentials),
        "goes with": f"the branch {box.tie.branch}" if box.tie else "",
        "limits": ", ".join(limits.Limits.of(context.settings).describe().values()),
    }
