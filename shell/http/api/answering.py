"""The approval queue. The API token sees its own requests, and only the page's can answer."""

from fastapi import APIRouter, Request, Response

from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.http.api.shapes import Answered, Number, Outcome
from dwim.shell.http.responses import Json, replied, status_of
from dwim.shell.http.site import PAGE, Site
from dwim.shell.remote.steward import Steward


def steward_for(site: Site, request: Request) -> Steward:
    if request.state.principal != PAGE:
        message = "The API token can ask, but not answer. The user does, with `dwim approve` or on the page."
        raise Failed("denied", message, "denied", rule="user-only")
    return site.reception.steward(PAGE)


def routes(site: Site) -> APIRouter:
    router = APIRouter(prefix="/approvals")

    @router.get("", response_model=Outcome)
    async def waiting(request: Request) -> Response:
        """The requests that wait: all for the page's token, and else the token's own."""
        if request.state.principal == PAGE:
            return replied(await in_thread(lambda: steward_for(site, request).look("approvals")))
        guest = site.reception.guest(request.state.principal)
        return replied(await in_thread(lambda: guest.call("approvals", {})))

    @router.get("/{number}", response_model=Outcome)
    async def review(number: Number, request: Request) -> Response:
        """A request's plan, and the `approval` that an answer must bring back. For the page's token."""
        reply = await in_thread(lambda: steward_for(site, request).review(number))
        return Json(reply.data() | {"approval": reply.outcome.approval}, status_of(reply.outcome.failure))

    @router.post("/{number}", response_model=Outcome)
    async def answer(number: Number, answered: Answered, request: Request) -> Response:
        """Approve once, or decline. For the page's token, which cannot approve its own."""
        steward = steward_for(site, request)
        return replied(await in_thread(lambda: steward.answer(number, answered.approval, answered.yes)))

    return router
