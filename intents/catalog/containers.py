"""Containers and images, of Docker or Podman."""

from typing import Annotated, Literal

from dwim import Column, Context, Failed, Offer, Table, Text, capability
from dwim.intents.catalog.controlling import container_offer
from dwim.intents.catalog.listing import joined
from dwim.services.capability.slots import asking, choice, flag
from dwim.services.system import engines

LINES = 100

Container = Annotated[str, asking("Which container?", "word")]
Action = Annotated[
    Literal["stop", "start", "restart", "remove", "shell"],
    choice(stop="stop", start="start(?! a shell)", restart="restart|bounce", remove="remove|delete|rm",
           shell="shell|exec into"),
]  # fmt: skip
Stopped = Annotated[bool, flag("stopped|exited")]


@capability("which containers are running", live=True)
def containers(context: Context, all: Stopped = False) -> Table:
    """List the running containers, or the stopped ones too."""
    found = engines.containers(context)
    rows = [container._asdict() for container in found if all or container.running]
    empty = "No container is running" if found else "There are no containers"
    stopped = f"{len(found) - len(rows)} stopped" * (len(rows) < len(found))
    columns = (Column("name"), Column("image"), Column("status"), Column("ports"))
    return Table(columns, rows, joined("" if rows else empty, stopped))


@capability("list my docker images")
def container_images(context: Context) -> Table:
    """List the container images."""
    rows = engines.images(context)
    columns = (Column("name"), Column("id"), Column("size", "size"), Column("created"))
    return Table(columns, rows, "" if rows else "There are no images")


@capability("show the logs of the {web} container")
def container_logs(context: Context, name: Container) -> Text:
    """Show the end of a container's log."""
    found = engines.find(context, name)
    text = engines.log(context, found, LINES)
    note = f"the last {LINES} lines of {found.name}" if text.count("\n") >= LINES else f"from {found.name}"
    return Text(text, note=note if text else f"{found.name} has logged nothing")


@capability("stop the {web} container")
def container(context: Context, name: Container, action: Action = "stop") -> Offer:
    """Stop, start, restart or remove a container, or get a shell in it."""
    found = engines.find(context, name)
    if action == "shell" and not found.running:
        message = f"{found.name} is not running. Start it first."
        raise Failed("not_running", message, "conflict", alternatives=(f"start the {found.name} container",))
    return container_offer(context, found, action)
