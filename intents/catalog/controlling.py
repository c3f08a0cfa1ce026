"""How the catalogue offers to control a service or a container by name. No capabilities here."""

import contextlib

from dwim import Context, Failed, Offer
from dwim.services.system import engines, init


def service_offer(context: Context, service: init.Service, action: str) -> Offer:
    return Offer(init.command(context, service, action), f"{action.capitalize()} the {service.name} service")


def container_offer(context: Context, container: engines.Container, action: str) -> Offer:
    verb = "Open a shell in" if action == "shell" else action.capitalize()
    note = "It is running, so this stops it first." * (action == "remove" and container.running)
    return Offer(engines.command(container, action), f"{verb} the container {container.name}", note=note)


def container_called(context: Context, name: str) -> engines.Container | None:
    """For a name that may be anything: only that very name counts, and an engine that is down has none."""
    with contextlib.suppress(Failed):
        return next((found for found in engines.containers(context, seconds=3) if found.name == name), None)
    context.pulse()
    return None


def offer_by_name(context: Context, name: str, action: str) -> Offer | None:
    if service := init.find(context, name):
        return service_offer(context, service, action)
    if action in ("start", "stop", "restart") and (container := container_called(context, name)):
        return container_offer(context, container, action)
    return None
