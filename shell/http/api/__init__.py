"""The API: `asking` for work, `answering` for it, `facts` about this dwim, and its `events`, in these `shapes`."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from dwim.services.failure import Failed, Failure, failure_from
from dwim.shell.http.api import answering, asking, events, facts
from dwim.shell.http.api.shapes import REFUSALS
from dwim.shell.http.responses import Json, refused
from dwim.shell.http.site import Site


def add_api(app: FastAPI, site: Site) -> None:
    for part in (facts, asking, answering, events):
        app.include_router(part.routes(site), prefix="/api", responses=REFUSALS)
    described = app.openapi()
    described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    described["security"], described["paths"]["/api/health"]["get"]["security"] = [{"token": []}], []
    app.add_route("/openapi.json", lambda request: Json(described))
    for kind in (Failed, OSError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refusal)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"`{'.'.join(map(str, first['loc']))[:200]}`: {first['msg']}. /openapi.json has the shapes."
        return refused(Failure("bad_argument", "input", message))
    if isinstance(error, HTTPException):
        code = "not_found" if error.status_code == 404 else "bad_argument"
        failure = Failure(code, "input", f"{error.detail}. /openapi.json lists the routes.")
        return refused(failure, error.status_code, error.headers)
    return refused(failure_from(error))
