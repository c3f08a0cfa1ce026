import socket

import pytest

from dwim.services.failure import Failed
from dwim.shell.http.tokens import Tokens
from dwim.shell.wiring import Runtime
from serving import bearer, serving
from support import PATIENCE, environment, until


def raw(served, head=""):
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    client.settimeout(PATIENCE)
    client.connect(("127.0.0.1", int(served.url.rpartition(":")[2])))
    client.sendall(head.replace("TOKEN", f"Host: localhost\r\nAuthorization: Bearer {served.tokens.api}").encode())
    return client


def test_every_route_but_health_takes_a_token(reception):
    with serving(reception, "dwim.shell.web.over_http") as served:
        paths = [
            *served.api.get("/openapi.json").json()["paths"],
            "/openapi.json",
            "/metrics",
            "/mcp",
            "/page/dashboard",
        ]
        for headers in ({}, bearer("wrong"), {"Authorization": served.tokens.api}):
            assert [path for path in paths if served.stranger.get(path, headers=headers).status_code != 401] == [
                "/api/health"
            ]
        assert served.api.get("/page/dashboard").status_code == served.page.post("/mcp").status_code == 403


def test_a_foreign_host_or_origin_is_refused_and_a_tunnel_is_not(reception):
    with serving(reception) as served:
        for headers in (
            {"Host": "evil.example"},
            {"Host": "localhost.evil.example"},
            {"Origin": "https://evil.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
        ):
            assert served.api.get("/api/status", headers=headers).status_code == 403, headers
        assert (
            served.api.get("/api/status", headers={"Host": "localhost:9", "Origin": "http://localhost:9"}).status_code
            == 200
        )


def test_a_body_or_a_rate_past_its_limit_is_refused(reception):
    with serving(reception, body_bytes=100, burst=4, requests_per_second=0.01) as served:
        assert served.api.post("/api/requests", json={"text": "/uptime"}).status_code == 200
        assert served.api.post("/api/requests", content=b"x" * 101).status_code == 413
        assert served.api.post("/api/requests", content=iter([b"x" * 60] * 2)).status_code == 413
        for _ in range(9):
            served.stranger.get("/api/status")  # which uses up nothing of the token's
        assert served.api.get("/api/status").status_code == 200
        refused = served.api.get("/api/status")
        assert refused.status_code == 429 and int(refused.headers["retry-after"]) > 0


def test_a_client_that_stalls_is_dropped(reception):
    with serving(reception, patience_seconds=0.3) as served:
        with raw(served, "GET /api/sta") as client:
            assert client.recv(100) == b""
        with raw(served, "POST /api/requests HTTP/1.1\r\nTOKEN\r\nContent-Length: 9\r\n\r\n{") as client:
            assert b" 408 " in client.recv(100)


def test_a_client_that_stops_reading_gives_its_stream_up(reception):
    line = '{"n":%d,"principal":"http:api","padding":"' + "x" * 1000 + '"}\n'
    reception.runtime.log.path.parent.mkdir(parents=True, exist_ok=True)
    reception.runtime.log.path.write_text("".join(line % number for number in range(1, 20_000)))
    with (
        serving(reception, patience_seconds=1, streams=1) as served,
        raw(served, "GET /api/events?after=0 HTTP/1.1\r\nTOKEN\r\n\r\n") as deaf,
    ):
        until(lambda: b"data" in deaf.recv(2000))
        assert served.api.get("/api/events?follow=false").status_code == 429
        until(lambda: served.api.get("/api/events?follow=false").status_code == 200)


def test_tokens_are_kept_for_the_user_alone(home):
    runtime = Runtime(environment(home))
    assert Tokens.of(runtime) == Tokens.of(runtime)
    for env, cause in (({"DWIM_TOKEN": ""}, "is empty"), ({"DWIM_PRINCIPAL": "x"}, "An agent may not")):
        with pytest.raises(Failed, match=cause):
            Tokens.of(Runtime(environment(home, **env)))
    (runtime.folders.state / "api.token").chmod(0o644)
    with pytest.raises(Failed, match="Other users"):
        Tokens.of(runtime)
