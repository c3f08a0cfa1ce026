"""Routes that ask for work, as the token's principal."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from dwim.shell.background import in_thread
from dwim.shell.http.api.shapes import ASKING, Called, Noted, Number, Said, Setting
from dwim.shell.http.responses import Json, replied
from dwim.shell.http.site import Site
from dwim.shell.remote.awaiting import answered
from dwim.shell.remote.guest import Guest

LONGEST_WAIT = 300


def routes(site: Site) -> APIRouter:
    router, reception = APIRouter(), site.reception

    def guest_for(request: Request, how: Setting) -> Guest:
        if how.session:
            return reception.guest(request.state.principal, how.session, how.cwd)
        return reception.passer_by(request.state.principal, how.cwd)

    async def call(request: Request, name: str, arguments: Mapping[str, Any], how: Setting | None = None) -> Response:
        how = how or Setting()
        guest = guest_for(request, how)
        return replied(await site.workers.run(request, lambda line: guest.call(name, arguments, how.dry_run, line)))

    @router.post("/requests", **ASKING)
    async def say(said: Said, request: Request) -> Response:
        """Handle one line, as the prompt would."""
        guest = guest_for(request, said)
        return replied(await site.workers.run(request, lambda line: guest.say(said.text, said.dry_run, line)))

    @router.get("/requests/{number}", **ASKING)
    async def follow(
        number: Number, request: Request, wait: Annotated[float, Query(ge=0, le=LONGEST_WAIT)] = 0
    ) -> Response:
        """What came of a request. `wait` is how many seconds to wait for the user's answer."""
        return replied(await answered(reception.pending, request.state.principal, number, wait))

    @router.delete("/requests/{number}", status_code=204)
    async def withdraw(number: Number, request: Request) -> None:
        """Take a request out of the user's queue."""
        await in_thread(lambda: reception.pending.withdraw(request.state.principal, number))

    @router.post("/capabilities/{name}", **ASKING)
    async def call_by_name(name: str, request: Request, called: Called | None = None) -> Response:
        """Call a capability, such as undo, with no English in between."""
        return await call(request, name, called.arguments if called else {}, called)

    @router.get("/config", **ASKING)
    async def config(request: Request) -> Response:
        """The settings in force. Only the user changes them."""
        return await call(request, "config", {})

    @router.get("/memory", **ASKING)
    async def recall(request: Request, q: str = "", count: Annotated[int, Query(ge=1, le=1000)] = 10) -> Response:
        """Find commands, requests and notes, the best first; with no `q`, the latest."""
        return await call(request, "recall", {"question": q, "count": count})

    @router.post("/memory", **ASKING)
    async def remember(noted: Noted, request: Request) -> Response:
        """Keep a note."""
        return await call(request, "remember", {"note": noted.text}, noted)

    @router.get("/sessions", response_model=list[dict[str, str]])
    async def sessions(request: Request) -> Response:
        """This token's sessions, those that it has named first."""
        guests = reception.guests(request.state.principal)
        return Json([{"session": guest.session, "cwd": str(guest.cwd)} for guest in guests])

    @router.post("/webhooks/{daemon}", **ASKING)
    async def webhook(daemon: str, request: Request) -> Response:
        """Start a daemon whose schedule is `webhook`. It observes the body, of any type, as text."""
        message = (await request.body()).decode(errors="replace")
        return await call(request, "daemon_poke", {"name": daemon, "message": message})

    return router
