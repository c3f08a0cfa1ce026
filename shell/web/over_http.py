"""The page's files, which hold no data, and its routes, which take the page's token."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import resources
from pathlib import Path

from fastapi import APIRouter, Depends, Request, Response
from starlette.routing import BaseRoute

from dwim.services.capability.context import USER, short_path
from dwim.services.capability.results import Resumed, Table
from dwim.services.config.folders import home_of, host_name
from dwim.services.failure import Failed
from dwim.services.reports.document import styles
from dwim.shell.background import in_thread
from dwim.shell.http.api.answering import steward_for
from dwim.shell.http.api.shapes import Answered, Number, Said, Setting
from dwim.shell.http.responses import Json
from dwim.shell.http.site import PAGE, Site
from dwim.shell.remote.reply import Reply
from dwim.shell.web import fragments

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)
_DASHBOARD = {"Daemons": "daemons", "Sandboxes": "sandboxes", "Tasks": "tasks", "Left to spend": "budget", "GPU": "gpu"}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_SESSIONS_OFFERED = 3


@asynccontextmanager
async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]:
    router = APIRouter()
    router.include_router(_files())
    router.include_router(_talk(site))
    yield router.routes


def _files() -> APIRouter:
    router = APIRouter()
    files = {file.name: file.read_text("utf-8") for file in resources.files(__package__).joinpath("static").iterdir()}
    files["results.css"] = styles()

    @router.get("/page/static/{name}")
    async def file(name: str) -> Response:
        if name not in files:
            raise Failed("not_found", "The page has no such file.")
        headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
        return Response(files[name], headers=headers, media_type=_TYPES[name.rpartition(".")[2]])

    @router.get("/")
    async def page() -> Response:
        return await file("index.html")

    return router


def _talk(site: Site) -> APIRouter:
    async def only_the_page(request: Request) -> None:
        steward_for(site, request)

    router, reception = APIRouter(prefix="/page", dependencies=[Depends(only_the_page)]), site.reception

    def shown(reply: Reply) -> Json:
        waits = reply.request and reply.request.number
        return Json({"html": fragments.answer(reply), "waits": waits, "place": place(reply.caller.cwd)})

    def place(cwd: Path) -> str:
        return f"{host_name()}:{short_path(str(cwd), '-', str(home_of(reception.runtime.env)))}"

    @router.post("/say")
    async def say(said: Said, request: Request) -> Response:
        guest = reception.guest(PAGE, said.session, said.cwd)
        return await site.workers.run(request, lambda line: shown(guest.say(said.text, said.dry_run, line)))

    @router.get("/requests/{number}")
    def follow(number: Number) -> Response:
        return shown(reception.pending.latest(PAGE, number))

    @router.post("/changes/{change}/undo")
    def undo(change: Number, setting: Setting) -> Response:
        if (steward := reception.steward(PAGE)).can_undo(change):
            return Json({"html": fragments.under_review(steward.undo(change))})
        return shown(reception.guest(PAGE, setting.session).call("undo", {"change": change}))

    @router.get("/approvals/{number}")
    def review(number: Number) -> Response:
        return Json({"html": fragments.under_review(reception.steward(PAGE).review(number))})

    @router.post("/approvals/{number}")
    def answer(number: Number, answered: Answered) -> Response:
        reply = reception.steward(PAGE).answer(number, answered.approval, answered.yes)
        return Json({"html": fragments.under_review(reply)})

    @router.get("/dashboard")
    def dashboard() -> Response:
        views = {title: reception.steward(PAGE).look(name) for title, name in _DASHBOARD.items()}
        return Json({"html": fragments.dashboard(views)})

    @router.get("/sessions")
    async def sessions() -> Response:
        reply = await in_thread(lambda: reception.steward(PAGE).look("sessions", {"count": 8, "shells_only": True}))
        rows = reply.outcome.result.rows if isinstance(reply.outcome.result, Table) else ()
        own = [row for row in rows if row["principal"] == USER and row["last line"]][:_SESSIONS_OFFERED]
        return Json({"html": fragments.sessions(own, fragments.view_of(reply)), "place": place(reception.cwd)})

    @router.post("/sessions/{session}")
    def go_on(session: str) -> Response:
        """Its lines and its folder come along. Its shell stays in the terminal."""
        reply = reception.steward(PAGE).look("resume", {"session": session})
        if not isinstance(resumed := reply.outcome.result, Resumed):
            return Json({"html": fragments.under_review(reply)})
        guest = reception.guest(PAGE, session)
        with contextlib.suppress(Failed):  # the folder has gone
            reception.guest(PAGE, session, resumed.folder)
        return Json({"html": fragments.earlier_blocks(resumed.rows), "place": place(guest.cwd)})

    return router
