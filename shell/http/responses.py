"""Replies and refusals as JSON, each with the status that a script would expect."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse

from dwim.services.capability.outcome import Outcome
from dwim.services.failure import Category, Failure
from dwim.shell.remote.reply import Reply

_BY_CODE = {
    "not_found": 404,
    "unknown_capability": 404,
    "too_large": 413,
    "too_long": 413,
    "rate_limited": 429,
    "budget_exhausted": 429,
    "limit_reached": 429,
}
_BY_CATEGORY: dict[Category, int] = {
    "denied": 403,
    "conflict": 409,
    "cancelled": 409,
    "input": 422,
    "system": 424,
    "unavailable": 424,
    "internal": 500,
}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """In ASCII, which can spell a file name that is not UTF-8. JSON has no infinity, so that becomes null."""
        try:
            return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()
        except ValueError:
            return self.render(json.loads(json.dumps(content), parse_constant=lambda name: None))


def status_of(failure: Failure | None) -> int:
    return _BY_CODE.get(failure.code) or _BY_CATEGORY[failure.category] if failure else 200


def replied(reply: Reply) -> Json:
    if (request := reply.request) and not request.is_under_review:
        return Json(reply.data(), 202, {"Location": f"/api/requests/{request.number}"})
    return Json(reply.data(), status_of(reply.outcome.failure))


def refused(failure: Failure, status: int | None = None, headers: Mapping[str, str] | None = None) -> Json:
    return Json(Outcome(failure=failure).data() | {"route": None}, status or status_of(failure), headers)
