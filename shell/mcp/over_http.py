"""MCP at /mcp. It keeps no session of the protocol's, so a client that has gone leaves nothing behind."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.routing import BaseRoute, Route

from dwim.shell.http.site import Site
from dwim.shell.mcp.server import server_for

PRINCIPAL = "mcp:api"


@asynccontextmanager
async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]:
    manager = StreamableHTTPSessionManager(server_for(PRINCIPAL, site.reception), stateless=True)
    async with manager.run():
        yield [Route("/mcp", StreamableHTTPASGIApp(manager), name="mcp")]
