"""A model server that says what a test tells it to: for faults, and for tool calls, which the real model is too small for."""

import contextlib
import json
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml

from support import put


@dataclass
class Refusal:
    status: int
    body: str = '{"error": {"message": "no"}}'
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """The body as it is. Then the connection closes, or with `hangs`, stays open until the client leaves."""

    body: str
    hangs: bool = False
    kind: str = "text/event-stream"


def call(name, /, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


def run(command, **more):
    return call("run", command=command, **more)


def events(*each):
    return "".join(f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in each)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def streamed(reply, usage=(100, 10)):
    """Text, a call, or a list of both, in pieces as OpenAI sends them."""
    pieces = []
    for index, part in enumerate(reply if isinstance(reply, list) else [reply]):
        if isinstance(part, str):
            pieces += [delta(content=part[at : at + 7]) for at in range(0, len(part), 7)]
            continue
        written, start = part["arguments"], {"name": part["name"], "arguments": ""}
        pieces.append(
            delta(tool_calls=[{"index": index, "id": f"call_{index}", "type": "function", "function": start}])
        )
        pieces += [
            delta(tool_calls=[{"index": index, "function": {"arguments": half}}]) for half in (written[:5], written[5:])
        ]
    counts = {"choices": [], "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]}}
    return events(*pieces, delta("stop"), counts) + "data: [DONE]\n\n"


class Scripted(ThreadingHTTPServer):
    """Each chat gets the script's next reply, and the last one again once it runs out. A function is given the request."""

    daemon_threads = True

    def __init__(self, *script, pages=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.pages, self.requests, self.headers, self.left = (
            list(script),
            pages or {},
            [],
            [],
            threading.Event(),
        )
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def entry(self, **more):
        return {"url": self.url, "model": "scripted", **more}

    @property
    def results(self):
        """What the tools have returned, as the model last saw it."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    @property
    def offered(self):
        return [tool["function"]["name"] for tool in self.requests[-1].get("tools", ())]

    @property
    def heard(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def handle_error(self, request, client_address):
        pass


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(Refusal(404) if page is None else Raw(json.dumps(page), kind="application/json"))

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in server.pages:
            return self.do_GET()
        server.requests.append(request), server.headers.append(self.headers)
        reply = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        reply = reply(request) if callable(reply) else reply
        return self._send(reply if isinstance(reply, Raw | Refusal) else Raw(streamed(reply)))

    def _send(self, reply):
        self.send_response(getattr(reply, "status", 200))
        for name, value in getattr(reply, "headers", {"Content-Type": getattr(reply, "kind", "")}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())
        if getattr(reply, "hangs", False):
            with contextlib.suppress(OSError):
                select.select([self.connection], [], [], 120)
            self.server.left.set()

    def log_message(self, *arguments):
        pass


def set_models(home, models, **more):
    put(home / ".config/dwim/models.yaml", yaml.safe_dump({"models": models, **more}, sort_keys=False))
