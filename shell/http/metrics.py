"""Prometheus metrics: every response, those that the guard refuses among them, and what waits."""

import time

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client import generate_latest as exposition
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dwim.shell.http.site import Site


class Metrics:
    def __init__(self, site: Site) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._seconds = Histogram(
            "dwim_http_request_seconds", "Time to a response's head", ("route", "status"), registry=registry
        )
        runtime = site.reception.runtime
        gauges = {
            "dwim_requests_at_work": ("Requests in progress", lambda: site.workers.busy),
            "dwim_approvals_waiting": (
                "Requests that wait for the user",
                lambda: len(runtime.gate.oversight.approvals.waiting()),
            ),
            "dwim_spent_dollars": ("What this server has spent on models", lambda: runtime.staff.spent),
        }
        for name, (about, measure) in gauges.items():
            Gauge(name, about, registry=registry).set_function(measure)

    def page(self, request: Request) -> Response:
        return Response(exposition(self._registry), media_type=CONTENT_TYPE_LATEST)

    def around(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            async def noting(message: Message) -> None:
                if message["type"] == "http.response.start":
                    route = getattr(scope.get("route"), "name", "other")  # never the path, which a client chooses
                    self._seconds.labels(route, message["status"]).observe(time.perf_counter() - started)
                await send(message)

            started = time.perf_counter()
            await app(scope, receive, noting)

        return measured
