"""The routes under /api."""

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel

from dwim import __version__
from dwim.services.failure import Failed, failure_from
from dwim.shell.http.guard import Limits
from dwim.shell.http.responses import refused, replied
from dwim.shell.http.site import Site
from dwim.shell.http.working import Workers


class Said(BaseModel):
    text: str
    session: str = ""
    cwd: str | None = None
    dry_run: bool = False


def add_api(app: FastAPI, site: Site, limits: Limits) -> None:
    router, workers = APIRouter(prefix="/api"), Workers(limits.at_work)

    @router.get("/health")
    async def health() -> dict[str, object]:
        return {"ok": True, "version": __version__}

    @router.post("/requests")
    async def say(said: Said, request: Request) -> Response:
        guest = site.reception.guest(request.state.principal, said.session, said.cwd)
        return replied(await workers.run(request, lambda line: guest.say(said.text, said.dry_run, line)))

    app.include_router(router)
    app.add_exception_handler(Failed, lambda request, error: refused(failure_from(error)))
