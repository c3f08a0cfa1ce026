import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings

from dwim.services.daemons.standing import Standings
from dwim.shell.remote.reception import Reception
from dwim.shell.wiring import Runtime
from serving import approve, bearer, serving
from support import DWIM, PATIENCE, environment, put, run_dwim


@pytest.fixture
def served(reception):
    with serving(reception) as served:
        yield served


def events(client, **query):
    lines = client.get("/api/events", params={"follow": False, **query}).text.splitlines()
    return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]


def test_the_command_serves_a_change_that_the_terminal_approves(home, kernel):
    old, env = put(home / "old.log", "x"), environment(home, DWIM_TOKEN="a-token-of-mine")
    command = [DWIM, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=env, cwd=home, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            api = httpx2.Client(base_url=url, headers=bearer("a-token-of-mine"), trust_env=False, timeout=PATIENCE)
            asked = api.post("/api/requests", json={"text": "trash old.log"})
            assert (asked.status_code, api.get(asked.headers["location"]).status_code, old.exists()) == (202, 202, True)
            approve(home, 1)
            assert api.get(asked.headers["location"]).json()["applied"] and not old.exists()
            assert api.post("/api/capabilities/undo").json()["applied"] and old.exists()
            assert [api.get(path).status_code for path in ("/", "/.well-known/agent-card.json")] == [200, 200]
            taken = run_dwim(home, "serve", "--port", url.rpartition(":")[2])
            assert taken.returncode == 1 and "is in use" in taken.stderr
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.wait(PATIENCE), server.stderr.read()) == (0, b"")


def test_facts_memory_and_sessions(served, user, home):
    api = served.api
    assert api.get("/api/status").json()["principal"] == "http:api"
    assert {"key": "theme", "value": "auto"}.items() <= next(
        r for r in api.get("/api/config").json()["result"] if r["key"] == "theme"
    ).items()
    names = {each["name"] for each in api.get("/api/capabilities").json()}
    assert {"find", "stop_process", "undo"} <= names and not {"review", "config_set"} & names
    assert "files" in api.get("/api/capabilities/find").json()["parameters"]["properties"]
    assert api.post("/api/memory", json={"text": "staging is on port 2222"}).status_code == 202
    user.done("/review 1")
    assert "2222" in api.get("/api/memory", params={"q": "staging port"}).json()["result"][0]["text"]
    put(home / "sub/a.txt")
    api.post("/api/requests", json={"text": "go to sub", "session": "s"})
    assert api.get("/api/sessions").json()[0] == {"session": "s", "cwd": str(home / "sub")}
    api.post("/api/requests", json={"text": "go to sub"})
    assert api.post("/api/capabilities/where").json()["cwd"] == str(home)


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        ("/api/requests", {}, 422, "bad_argument"),
        ("/api/requests", {"text": "ls", "cwd": "/no/such"}, 404, "not_found"),
        ("/api/requests", {"text": "trash x", "yes": True}, 422, "bad_argument"),
        ("/api/requests", {"text": "cat ~/.ssh/id_rsa"}, 403, "denied"),
        ("/api/capabilities/review", {}, 403, "denied"),
        ("/api/capabilities/nothing", {}, 404, "unknown_capability"),
        ("/api/nowhere", {}, 404, "not_found"),
    ],
)
def test_a_failure_is_an_outcome_with_a_fitting_status(served, path, body, status, code):
    response = served.api.post(path, json=body)
    assert (response.status_code, response.json()["failure"]["code"]) == (status, code)


def test_only_the_page_answers_and_never_for_itself(served, home):
    files = [put(home / f"{name}.log") for name in "ab"]
    for client, file in zip((served.api, served.page), files, strict=True):
        client.post("/api/requests", json={"text": f"trash {file.name}"})
    assert [len(client.get("/api/approvals").json()["result"]) for client in (served.api, served.page)] == [1, 2]

    def yes(client, number):
        shown = served.page.get(f"/api/approvals/{number}").json()["approval"]
        return client.post(f"/api/approvals/{number}", json={"yes": True, "approval": shown}).status_code

    assert (yes(served.api, 1), yes(served.api, 2), yes(served.page, 2)) == (403, 403, 403)
    assert all(file.exists() for file in files)
    assert yes(served.page, 1) == 200 and not files[0].exists()
    assert served.api.delete("/api/requests/2").status_code == 404
    assert served.page.delete("/api/requests/2").status_code == 204
    assert served.page.get("/api/approvals").json()["result"] == []


def test_a_name_that_is_not_utf8_comes_as_in_python(served, home):
    odd = put(home / os.fsdecode(b"caf\xe9.log"))
    assert served.api.post("/api/requests", json={"text": "find the log files"}).json()["result"][0]["path"] == str(odd)


def test_a_webhook_makes_its_daemon_due(served, user, home):
    put(home / ".config/dwim/daemons/deploy.yaml", "schedule: webhook\nobserve: [uptime]\n")
    for message in (b"v2 failed", b"v3 is out"):
        assert served.api.post("/api/webhooks/deploy", content=message).status_code == 200
    assert Standings(user.runtime.folders.state).of("deploy").message == "webhook\nv2 failed\nv3 is out"
    assert not served.api.post("/api/webhooks/other").json()["ok"]


def test_a_plug_in_mounts_an_app_behind_the_guard(home):
    plugin = """
def http_app():
    from fastapi import FastAPI, Request
    app = FastAPI()
    @app.get("/where")
    def where(request: Request):
        return request.state.call("where")
    return app
"""
    put(home / ".config/dwim/plugins/mine.py", plugin)
    put(home / ".config/dwim/plugins/broken.py", "def http_app(): raise ValueError")
    with serving(Reception(Runtime(environment(home)), home)) as served:
        assert served.api.get("/apps/mine/where").json()["ok"]
        assert served.stranger.get("/apps/mine/where").status_code == 401


def test_metrics_count_refusals_too(served):
    served.stranger.get("/api/status"), served.api.get("/api/status")
    page = served.api.get("/metrics").text
    assert 'dwim_http_request_seconds_count{route="other",status="401"} 1.0' in page
    assert 'dwim_http_request_seconds_count{route="status",status="200"} 1.0' in page


def test_events_are_resumed_and_are_the_token_s_own(served, user):
    user.done("/uptime")
    for _ in range(3):
        served.api.post("/api/capabilities/uptime")
    own, every = events(served.api, after=0), events(served.page, after=0)
    assert {event["principal"] for event in own} == {"http:api"} and len(own) == 9
    assert [event["n"] for event in every] == list(range(1, len(every) + 1)) and len(every) > 9
    for event in every:
        assert events(served.page, after=event["n"]) == every[event["n"] :]
    assert events(served.page) == []


def test_fifty_clients_at_once_lose_no_event_though_each_reconnects(served):
    count, all_listen = 50, threading.Barrier(50)

    def client(_):
        seen, last = [], None
        with httpx2.Client(
            base_url=served.url, headers=served.api.headers, trust_env=False, verify=False, timeout=2 * PATIENCE
        ) as http:
            for enough in (20, 3 * count):
                with http.stream("GET", "/api/events", headers={"Last-Event-ID": last} if last else {}) as stream:
                    for line in stream.iter_lines():
                        if line.startswith("id: "):
                            if last is None:
                                all_listen.wait(PATIENCE)
                                assert http.post("/api/capabilities/uptime").status_code == 200
                            last = line[4:]
                        seen += [json.loads(line[6:])["n"]] if line.startswith("data: ") else []
                        if len(seen) == enough:
                            break
        return seen

    with ThreadPoolExecutor(count) as pool:
        assert list(pool.map(client, range(count))) == [list(range(1, 3 * count + 1))] * count


def test_schemathesis_finds_no_server_error(served, home):
    schema = schemathesis.openapi.from_dict(served.api.get("/openapi.json").json())
    checks = [
        schemathesis.checks.not_a_server_error,
        schemathesis.checks.status_code_conformance,
        schemathesis.checks.response_schema_conformance,
    ]
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) == 17
    put(home / ".config/dwim/policy.yaml", "rules: [{decision: deny, command: '*'}]")  # random text is never run
    for operation in operations:
        for mode in schemathesis.GenerationMode:

            @settings(max_examples=12, suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(generation_mode=mode))
            def probe(case):
                if case.path == "/api/events":
                    case.query = {**(case.query or {}), "follow": "false"}
                case.call_and_validate(
                    base_url=served.url, headers=bearer(served.tokens.page), checks=checks, proxies={"http": ""}
                )

            if (
                mode is schemathesis.GenerationMode.POSITIVE
                or "parameters" in operation.definition.raw
                or operation.body
            ):
                probe()
