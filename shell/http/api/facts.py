"""Routes that tell of this dwim, and do nothing."""

import time
from typing import Any

from fastapi import APIRouter, Request, Response

from dwim import __version__
from dwim.services.config.folders import host_name
from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.http.responses import Json
from dwim.shell.http.site import Site


def routes(site: Site) -> APIRouter:
    router, runtime, started = APIRouter(), site.reception.runtime, time.monotonic()

    @router.get("/health")
    async def health() -> dict[str, Any]:
        """The one route that needs no token."""
        return {"ok": True, "version": __version__}

    @router.get("/status", response_model=dict[str, Any])
    async def status(request: Request) -> Response:
        """Who the token is, whether English is ready, and how much waits for the user."""
        waiting = await in_thread(runtime.gate.oversight.requests.waiting)
        return Json(
            {
                "version": __version__,
                "host": host_name(),
                "principal": request.state.principal,
                "cwd": str(site.reception.cwd),
                "english": runtime.kernel.loaded,
                "waiting": len(waiting),
                "at_work": site.workers.busy,
                "seconds": round(time.monotonic() - started),
            }
        )

    @router.get("/capabilities", response_model=list[dict[str, Any]])
    async def capabilities() -> Response:
        """Those that a client can call, each with the JSON Schema of its arguments."""
        return Json(await in_thread(lambda: [each.data() for each in site.reception.offered()]))

    @router.get("/capabilities/{name}", response_model=dict[str, Any])
    async def capability(name: str) -> Response:
        """One of them."""
        if found := runtime.registry.get(name):
            return Json(found.data())
        raise Failed("unknown_capability", "There is no such capability. /api/capabilities lists them.")

    return router
