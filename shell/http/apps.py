"""Plug-ins' apps, each under /apps/NAME and behind the guard."""

import traceback
from collections.abc import Iterator, Mapping
from typing import Any

from starlette.routing import BaseRoute, Mount
from starlette.types import ASGIApp, Receive, Scope, Send

from dwim.shell.http.site import Site
from dwim.shell.printing import say


def mounts(site: Site) -> Iterator[BaseRoute]:
    for name, make in site.reception.runtime.registry.apps.items():
        try:
            yield Mount(f"/apps/{name}", _lending(site, make()), name=f"app_{name}")
        except (Exception, SystemExit) as error:
            say(f"The app of the plug-in {name} was skipped. {type(error).__name__}: {error}")


def _lending(site: Site, app: ASGIApp) -> ASGIApp:
    async def lent(scope: Scope, receive: Receive, send: Send) -> None:
        def call(name: str, arguments: Mapping[str, Any] | None = None) -> dict[str, Any]:
            return site.reception.guest(scope["state"]["principal"]).call(name, arguments or {}).data()

        scope["state"]["call"] = call
        try:
            await app(scope, receive, send)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            say(f"{scope['path']} failed at {place.filename}, line {place.lineno}. {type(error).__name__}: {error}")
            raise

    return lent
