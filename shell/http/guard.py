"""What stands before every route: Host, Origin, token, rate, and the size and pace of the body."""

import asyncio
import math
import re
import time

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dwim.services.failure import Failure
from dwim.shell.http.responses import refused
from dwim.shell.http.site import API, PAGE, Limits
from dwim.shell.http.tokens import Tokens

_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::[0-9]{1,5})?", re.IGNORECASE)
_OPEN = re.compile(r"/|/api/health|/page/static(?:/\w[\w.-]*)+")
_FOR_THE_PAGE = ("/api/", "/apps/", "/page/")
"""Elsewhere it would ask under another name, and could then approve its own request."""
_SAFEGUARDS = {b"x-content-type-options": b"nosniff", b"cache-control": b"no-store"}
_HANG_UP = {"Connection": "close"}


class _Bucket:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._level, self._time = limits, float(limits.burst), time.monotonic()

    def take(self) -> float:
        """0, or else how many seconds to wait."""
        rate, now = self._limits.requests_per_second, time.monotonic()
        self._level, self._time = min(self._limits.burst, self._level + (now - self._time) * rate), now
        if self._level < 1:
            return (1 - self._level) / rate
        self._level -= 1
        return 0


class Guard:
    def __init__(self, app: ASGIApp, tokens: Tokens, limits: Limits) -> None:
        self._app, self._tokens, self._limits = app, tokens, limits
        self._buckets = {principal: _Bucket(limits) for principal in (API, PAGE, None)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def safeguarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                names = {name.lower() for name, _ in own}
                message["headers"] = own + [header for header in _SAFEGUARDS.items() if header[0] not in names]
            await send(message)

        async def replayed() -> Message:
            return unread.pop() if unread else await receive()

        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        try:
            body = self._refusal(scope) or await self._body(Request(scope, receive))
        except ClientDisconnect:
            return None
        if isinstance(body, Response):
            return await body(scope, receive, safeguarded)
        unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]
        return await self._app(scope, replayed, safeguarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return _denied(
                "foreign_host", "Ask for this server as 127.0.0.1 or localhost; from afar, by an SSH tunnel."
            )
        if any(origin.lower() != f"http://{host.lower()}" for origin in headers.getlist("origin")):
            return _denied("foreign_origin", "Only pages of this server itself may call it.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        principal = self._tokens.principal_of(token.strip().encode("latin-1")) if scheme.lower() == "bearer" else None
        if not principal and scope["method"] in ("GET", "HEAD") and _OPEN.fullmatch(scope["path"]):
            return None
        if seconds := math.ceil(self._buckets[principal].take()):
            failure = Failure("rate_limited", "denied", f"Too many requests. Try again in {seconds} s.", True)
            return refused(failure, 429, {"Retry-After": str(seconds)})
        if not principal:
            message = "Send the token that `dwim serve` names, in the header Authorization, after the word Bearer."
            return refused(Failure("unauthorized", "denied", message), 401, {"WWW-Authenticate": "Bearer"})
        if principal == PAGE and not (scope["path"].startswith(_FOR_THE_PAGE) or scope["path"] == "/"):
            return _denied("denied", "The page's token does not open this path. Use the API token.")
        scope.setdefault("state", {})["principal"] = principal
        return None

    async def _body(self, request: Request) -> bytes | Response:
        """All of it, before any app begins to act on a part."""
        most, seconds, body = self._limits.body_bytes, self._limits.patience_seconds, bytearray()
        if (size := int(request.headers.get("content-length", 0))) <= most:
            try:
                async with asyncio.timeout(seconds):
                    async for chunk in request.stream():
                        if (size := len(body) + len(chunk)) > most:
                            break
                        body += chunk
            except TimeoutError:
                message = f"The body did not come within {seconds:g} seconds. Send it in one go."
                return refused(Failure("timed_out", "input", message, True), 408, _HANG_UP)
        if size > most:
            return refused(Failure("too_large", "input", f"A body can have at most {most:,} bytes. Send less."))
        return bytes(body)


def _denied(code: str, message: str) -> Response:
    return refused(Failure(code, "denied", message))
