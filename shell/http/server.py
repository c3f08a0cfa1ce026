"""The server: one socket on loopback, one guard, and everything that is mounted behind it."""

import errno
import socket
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module

import uvicorn
from fastapi import FastAPI

from dwim import __version__
from dwim.services.failure import Failed
from dwim.shell.http.api import add_api
from dwim.shell.http.apps import mounts
from dwim.shell.http.connection import Connection
from dwim.shell.http.guard import Guard
from dwim.shell.http.metrics import Metrics
from dwim.shell.http.site import Limits, Site
from dwim.shell.http.tokens import Tokens
from dwim.shell.http.working import Workers
from dwim.shell.remote.reception import Reception

BUILT_IN = (
    "dwim.shell.mcp.over_http",
    "dwim.shell.a2a.over_http",
    "dwim.shell.web.over_http",
)
_GRACE_SECONDS = 1


class Server:
    """It holds its port from the moment that it is made."""

    def __init__(
        self,
        reception: Reception,
        tokens: Tokens,
        port: int = 0,
        built_in: Sequence[str] = BUILT_IN,
        limits: Limits = Limits(),  # noqa: B008
    ) -> None:
        self._socket, self._built_in = _listen(port), built_in
        url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.site = Site(reception, url, limits, Workers(limits.at_work))
        self.ready = threading.Event()
        self.on_ready: Callable[[], None] = lambda: None
        self.app = FastAPI(
            title="dwim", version=__version__, lifespan=self._mounted, openapi_url=None, redirect_slashes=False
        )
        add_api(self.app, self.site)
        metrics = Metrics(self.site)
        self.app.add_route("/metrics", metrics.page)
        config = uvicorn.Config(
            metrics.around(Guard(self.app, tokens, limits)),
            http=Connection,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=limits.patience_seconds,  # type: ignore[arg-type]
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop`; on the main thread, also until SIGINT or SIGTERM, which is then raised again."""
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    @asynccontextmanager
    async def _mounted(self, app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for name in self._built_in:
                try:
                    app.router.routes.extend(await stack.enter_async_context(import_module(name).routes(self.site)))
                except ModuleNotFoundError:  # its extra is not installed
                    continue
            app.router.routes.extend(mounts(self.site))
            self.on_ready()
            self.ready.set()
            yield


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=2048)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise Failed("port_taken", f"Port {port} {cause}. Choose another with --port, or 0 for any.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each body waits 40 ms behind its head
    return listener
