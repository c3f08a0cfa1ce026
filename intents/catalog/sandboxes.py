"""Sandboxes that last: make one, work in it, and take or drop what changed."""

import os
import re
import shlex
import sys
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

from dwim import Column, Context, Failed, Name, Plan, Table, Text, Trash, capability
from dwim.intents.catalog.trying import quoted
from dwim.services.capability.context import USER
from dwim.services.capability.results import Diff, Launch
from dwim.services.capability.slots import Reach, Sandboxed, asking, choice, flag, written
from dwim.services.system import programs, units

if TYPE_CHECKING:
    from dwim.services.sandbox.box import Box

_HOST = r"(?:\*\.)?(?:[a-z0-9-]+\.)+[a-z0-9]+(?::\d+)?|localhost:\d+"
_GRANTS = re.compile(
    r"(?:(?:with|and|that has) )?(?:(?:network )?access to|(?:that|which) (?:can|may) (?:only )?(?:reach"
    r"|access|talk to)"
    rf"|allow(?:ing|ed)?|grant(?:ed)?)(?: only)? ((?:{_HOST})(?:(?: and| ,)? (?:{_HOST}))*)(?: only)?"
)
_TIED = re.compile(
    r"(?:tied to|bound to|linked to|for|on) (?:(?:this|the current|my) (?:git )?branch"
    r"|(?:the )?(?:git )?branch (\S+)|the (\S+) branch)"
)


def _hosts(text: str, now: datetime) -> tuple[tuple[str, ...], int, int] | None:
    match = _GRANTS.search(text)
    return match and (tuple(re.findall(_HOST, match[1])), *match.span())


def _branch(text: str, now: datetime) -> tuple[str, int, int] | None:
    match = _TIED.search(text)
    return match and (match[1] or match[2] or "HEAD", *match.span())


Sandbox = Annotated[str, asking("Which sandbox?", "word")]
Backend = Annotated[Literal["bubblewrap", "podman"], choice(bubblewrap="bubblewrap|bwrap", podman="podman")]


def _named(context: Context, name: str) -> "Box":
    from dwim.services.sandbox.box import Boxes

    return Boxes(context).get(name)


_SKIPPING = r"(?:but )?(?:without|except|skip(?:ping)?|leav(?:e|ing) out) (?:\w+ ){0,3}?conflict\w*"


@capability("create a sandbox called {experiment}", words="using", leaves_traces=True)
def sandbox_create(
    context: Context,
    name: Sandbox = "",
    hosts: Annotated[tuple[str, ...], written(_hosts), Reach("host")] = (),
    branch: Annotated[str, written(_branch)] = "",
    backend: Backend | None = None,
    image: str | None = None,
    runtime: Annotated[str | None, Reach("personal")] = None,
    credentials: Annotated[tuple[str, ...], Reach("personal")] = (),
) -> Table:
    """Make a sandbox over your home and this folder."""
    from dwim.services.sandbox.keeping import create

    box = create(context, name, hosts, branch, backend, image, runtime, credentials)
    return _details(context, box, f'"run COMMAND in sandbox {box.name}", or "open a shell in sandbox {box.name}"')


@capability("list my sandboxes", live=True)
def sandboxes(context: Context) -> Table:
    """List the sandboxes, with their state, branch, changes and use of resources."""
    from dwim.services.sandbox.box import Boxes
    from dwim.services.sandbox.keeping import status

    rows = [status(context, box) for box in Boxes(context).all()]
    shown = [Column("name", "whole"), Column("state"), Column("branch"), Column("changes"), Column("disk", "size")]
    shown += [Column("memory", "size"), Column("processes", "number", "procs"), Column("cpu")]
    columns = [column for column in shown if any(row[column.key] not in (None, "") for row in rows)]
    return Table(columns, rows, "" if rows else 'No sandboxes. "create a sandbox" makes one')


@capability("what does sandbox {experiment} isolate")
def sandbox_details(context: Context, name: Sandbox = "") -> Table:
    """Say what a sandbox isolates, what it does not, and what its limits are."""
    return _details(context, _named(context, name))


def _details(context: Context, box: "Box", note: str = "") -> Table:
    from dwim.services.sandbox.keeping import details

    rows = [{"about": about, "value": value} for about, value in details(context, box).items() if value]
    return Table((Column("about", "whole", ""), Column("value", "prose", "")), rows, note)


_IN_SANDBOX = r"in(?:side)? (?:the |my )?"


@capability(
    "run make test in sandbox experiment",
    opens=rf"(?=(?:sandbox_run |{_IN_SANDBOX}sandbox |.* {_IN_SANDBOX}sandbox (?=\S+$)"
    rf"|.* {_IN_SANDBOX}(?=\S+ sandbox$))"
    rf"(?P<name>(?!(?:the|my|an?|run) )[\w.@-]+)|.* {_IN_SANDBOX}sandbox$)"
    rf"(?:sandbox_run \S+ (?:-- )?|{_IN_SANDBOX}sandbox \S+ run |(?P<last>(?:run|execute|try) )){quoted('command')}"
    rf"(?(last) {_IN_SANDBOX}(?:sandbox(?: \S+)?|\S+ sandbox))",
    leaves_traces=True,
)
def sandbox_run(
    context: Context, command: Sandboxed, name: Sandbox = "", hosts: Annotated[tuple[str, ...], Reach("host")] = ()
) -> Text:
    """Run a command in a sandbox. What it changes stays there."""
    from dwim.services.sandbox import keeping, preview, running

    with keeping.granting(_named(context, name), hosts) as box:
        ran = running.run(context, box, command)
    if ran.stopped:
        raise preview.stopped(ran, f"What it had changed is still in {box.name}.")
    summary = _summary(context, box)
    data = {
        "command": command,
        "status": ran.status,
        "output": ran.output,
        "walls": list(ran.walls),
        "summary": summary,
    }
    notes = [*(f"{wall}." for wall in ran.walls.values()), f"{box.name}: {summary}"]
    return Text(ran.output.rstrip("\n"), data, " ".join(notes), ran.status)


def _summary(context: Context, box: "Box") -> str:
    from dwim.services.sandbox import preview
    from dwim.services.sandbox.changes import changes_of

    with box.held():
        effects = changes_of(context, box).effects
        box.save()  # with the stamps of what lies under them
    return preview.summary(effects)


@capability("open a shell in sandbox {experiment}", personal=True)
def sandbox_shell(context: Context, name: Sandbox = "", on_this_terminal: bool = False) -> Launch | Text:
    """Open your shell in a sandbox."""
    box = _named(context, name)
    if not on_this_terminal:
        is_on_the_path = os.path.realpath(programs.locate(context, "dwim") or "") == os.path.realpath(sys.argv[0])
        own = ["dwim"] if is_on_the_path else [sys.executable, "-P", "-m", "dwim"]
        return Launch(shlex.join([*own, "sandbox", "shell", box.name]))
    from dwim.services.sandbox import preview, running
    from dwim.services.sandbox.output import Relayed

    ran = running.run(context, box, None, streams=Relayed)
    if ran.stopped:
        raise preview.stopped(ran, f"What it had changed is still in {box.name}.")
    return Text(f"Left the sandbox {box.name}: {_summary(context, box)}")


@capability("what changed in sandbox {experiment}")
def sandbox_diff(context: Context, name: Sandbox = "") -> Diff | Text:
    """Show how a sandbox's files differ from the real ones."""
    from dwim.services.sandbox import preview
    from dwim.services.sandbox.changes import changes_of

    box = _named(context, name)
    changes = changes_of(context, box)
    verbs = preview.verbs_of(changes.effects) | dict.fromkeys(changes.conflicts, "conflict")
    if not verbs:
        return Text(f"Nothing has changed in {box.name}.")
    listing = "".join(f"{verb:<9}{context.show(path)}\n" for path, verb in sorted(verbs.items()))
    note = f'"apply sandbox {box.name}{" without the conflicts" * bool(changes.conflicts)}" makes it so'
    return Diff(listing + preview.diff_of(context, changes.effects), note * bool(changes.effects))


@capability("take a snapshot of sandbox {experiment}", leaves_traces=True)
def sandbox_snapshot(context: Context, name: Sandbox = "") -> Text:
    """Keep a sandbox as it is now, to fork or apply later."""
    from dwim.services.sandbox.box import Boxes

    box, boxes = _named(context, name), Boxes(context)
    twin = boxes.copy(box, boxes.free_name(box.name.partition("@")[0], "@"))
    return Text(f'Kept as {twin.name}. "fork sandbox {twin.name}" goes on from there.', {"name": twin.name})


@capability("fork sandbox {experiment} as <second>", leaves_traces=True)
def sandbox_fork(context: Context, name: Sandbox = "", to: Name = "") -> Text:
    """Make a new sandbox that starts with another's changes."""
    from dwim.services.sandbox.box import Boxes, checked_name

    box, boxes = _named(context, name), Boxes(context)
    twin = boxes.copy(box, checked_name(to) if to else boxes.free_name(box.name.partition("@")[0]))
    return Text(f"{twin.name} is a fork of {box.name}.", {"name": twin.name})


@capability("apply sandbox {experiment}", changes=True)
def sandbox_apply(
    context: Context,
    name: Sandbox = "",
    without_conflicts: Annotated[bool, flag(_SKIPPING)] = False,
) -> Plan:
    """Make a sandbox's changes to the real files."""
    from dwim.services.sandbox import preview
    from dwim.services.sandbox.changes import changes_of

    box = _named(context, name)
    with box.held():
        changes = changes_of(context, box)
        title = f"{box.purpose or f'Apply the sandbox {box.name}'}: {preview.summary(changes.effects)}"
        if changes.effects and not (changes.conflicts or box.is_snapshot):
            box.offered = title, max((change.id for change in context.journal.changes(1)), default=0)
        box.save()
    if changes.conflicts and not (without_conflicts and changes.effects):
        advice = f'"apply sandbox {box.name} without the conflicts" takes the rest.'
        raise preview.conflict(context, changes, advice if changes.effects else "There is nothing else to apply.")
    if not changes.effects:
        raise Failed("nothing_matched", f"Nothing has changed in {box.name}.")
    notes = [f"It leaves out {units.counted(len(changes.conflicts), 'conflict')}."] * bool(changes.conflicts)
    is_spent = box.purpose and context.principal != USER
    return replace(preview.plan_of(context, title, changes, notes), scratch=box.folder if is_spent else None)


@capability("destroy sandbox {experiment}", changes=True, never=r"^keep\b")
def sandbox_destroy(
    context: Context, name: Sandbox = "", every: Annotated[bool, flag("(?<!with )(?<!and )all|every|both")] = False
) -> Plan:
    """Take a sandbox away, with its snapshots and whatever has not been applied."""
    from dwim.services.sandbox.box import Boxes

    boxes = Boxes(context).all()
    if name or not (every and boxes):
        name = _named(context, name).name
        boxes = [box for box in boxes if name in (box.name, box.name.partition("@")[0])]
    for box in boxes:
        with box.held():  # fails while it is running something
            pass
    title = f"Destroy the sandbox {name}" if name else f"Destroy {units.counted(len(boxes), 'sandbox', 'sandboxes')}"
    return Plan(title, [Trash(box.folder, stored=True) for box in boxes])
