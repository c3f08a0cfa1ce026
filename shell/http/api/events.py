"""The event log as server-sent events. An event's id is its number in the log, so a stream can be resumed."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse

from dwim.services.events.following import Follower
from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.http.site import PAGE, Site

_POLL_SECONDS = 0.1
_STREAM = "text/event-stream"


def routes(site: Site) -> APIRouter:
    router, limits, path = APIRouter(), site.limits, site.reception.runtime.log.path
    followers: set[Follower] = set()

    async def stream(follower: Follower, whose: str | None, follows: bool) -> AsyncIterator[str]:
        followers.add(follower)
        try:
            yield f"id: {follower.number}\nretry: 1000\n\n"  # so that a break before the first event loses none
            spoke = time.monotonic()
            while (events := await in_thread(follower.read) if follower.has_news else []) or follows:
                seen = (event for event in events if not whose or whose in (event["principal"], event.get("asker")))
                text = "".join(f"id: {event['n']}\ndata: {json.dumps(event)}\n\n" for event in seen)
                if text or time.monotonic() - spoke > limits.heartbeat_seconds:
                    spoke = time.monotonic()
                    yield text or ":\n\n"
                await asyncio.sleep(0 if events else _POLL_SECONDS)
        finally:
            followers.discard(follower)

    @router.get("/events", response_class=Response, responses={200: {"content": {_STREAM: {}}}})
    async def events(
        request: Request,
        after: Annotated[int | None, Query(ge=0)] = None,
        last_event_id: Annotated[int | None, Header(ge=0)] = None,
        follow: bool = True,
    ) -> Response:
        """The token's own events, or for the page's, all: from now, or after an id. `follow=false` ends at the last."""
        if len(followers) >= limits.streams:
            raise Failed("rate_limited", f"{limits.streams} streams are open. Close one.", "denied", True)
        follower = await in_thread(lambda: Follower(path, after if last_event_id is None else last_event_id))
        principal = request.state.principal
        whose = None if principal == PAGE else site.reception.guest(principal).principal
        return StreamingResponse(stream(follower, whose, follow), media_type=_STREAM)

    return router
