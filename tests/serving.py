"""A real `dwim serve` on a free port, in a thread of this process.

with serving(reception, "dwim.shell.mcp.over_http") as served:
    served.api.post("/api/requests", json={"text": "list the files"})
"""

import contextlib
import threading
from dataclasses import dataclass

import httpx2

from dwim.shell.http.server import Server
from dwim.shell.http.site import Limits
from dwim.shell.http.tokens import Tokens
from support import PATIENCE, run_dwim


@dataclass(frozen=True)
class Served:
    server: Server
    url: str
    tokens: Tokens
    api: httpx2.Client
    page: httpx2.Client
    stranger: httpx2.Client
    """With no token."""


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextlib.contextmanager
def serving(reception, *built_in, port=0, **limits):
    """Only the built-in apps that are named are mounted, since each takes a while to import."""
    tokens = Tokens.of(reception.runtime)
    server = Server(reception, tokens, port, built_in, Limits(**limits))
    thread, url = threading.Thread(target=server.run, daemon=True), server.site.url
    thread.start()
    options = {"base_url": url, "timeout": PATIENCE, "trust_env": False, "verify": False}
    clients = [httpx2.Client(headers=each, **options) for each in (bearer(tokens.api), bearer(tokens.page), {})]
    try:
        assert server.ready.wait(PATIENCE)
        yield Served(server, url, tokens, *clients)
    finally:
        for client in clients:
            client.close()
        server.stop()
        thread.join(PATIENCE)
        assert not thread.is_alive()


def approve(home, number):
    """As the user does, in a terminal."""
    done = run_dwim(home, "approve", str(number), "--yes")
    assert done.returncode == 0, done.stderr
