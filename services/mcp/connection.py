"""One MCP server while it runs. The SDK takes over a second to import, so this is imported only to connect."""

import asyncio
import contextlib
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import httpx2 as httpx
from mcp import Client, types
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from dwim import __version__
from dwim.services.config.folders import home_of, in_home
from dwim.services.mcp.servers import Server
from dwim.services.system import web

MOST_LISTED = 2000
_PASSED_ON = ("HOME", "PATH", "LANG", "TZ", "SSL_CERT_FILE", "http_proxy", "https_proxy", "no_proxy")
logging.getLogger("mcp").addHandler(logging.NullHandler())  # its tracebacks would land on the user's screen
logging.getLogger("client").addHandler(logging.NullHandler())


async def hold(
    server: Server, env: Mapping[str, str], errors: Path, ready: Future[Client], on_tools: Callable[[list[Any]], None]
) -> None:
    """Until it is cancelled. `on_tools` gets the list at the start, and whenever the server says that it changed."""
    changed = asyncio.Event()

    async def hear(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    own = types.Implementation(name="dwim", version=__version__)
    async with (
        _transport(server, env, errors) as way,
        Client(way, client_info=own, message_handler=hear, cache=None) as client,
    ):
        while True:
            tools = await _every(client.list_tools, "tools") if client.server_capabilities.tools else []
            on_tools([tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools])
            if not ready.done():
                ready.set_result(client)
            await changed.wait()
            changed.clear()


async def call(client: Client, tool: str, arguments: Mapping[str, Any]) -> tuple[str, Any, bool]:
    """Its text, its data if it has any, and whether it failed."""
    result = await client.call_tool(tool, dict(arguments))
    text = "\n".join(map(_text_of, result.content))
    data = result.structured_content
    return text or (json.dumps(data) if data else ""), data, result.is_error


async def resources(client: Client) -> list[dict[str, Any]]:
    listed = await _every(client.list_resources, "resources") if client.server_capabilities.resources else []
    return [{"uri": str(each.uri), "about": each.description or each.name} for each in listed]


async def read(client: Client, uri: str) -> str:
    return "\n".join(map(_text_of, (await client.read_resource(uri)).contents))


def has_hung_up(error: BaseException) -> bool:
    """Any other error is the answer of a server that is still there."""
    from mcp import MCPError

    return not isinstance(error, MCPError) or error.code == types.CONNECTION_CLOSED


@contextlib.asynccontextmanager
async def _transport(server: Server, env: Mapping[str, str], errors: Path) -> AsyncIterator[Any]:
    if server.command:
        given = {name: env[name] for each in _PASSED_ON for name in (each, each.upper()) if name in env}
        command = str(in_home(server.command, env)) if server.command.startswith("~/") else server.command
        # Not the folder of whichever dwim starts it: a repository's own files must never be loaded as code.
        cwd = in_home(server.cwd, env) if server.cwd else home_of(env)
        errors.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with errors.open("w") as log:
            parameters = StdioServerParameters(command=command, args=server.args, env=given | server.env, cwd=cwd)
            yield stdio_client(parameters, log)
    elif server.type.lower() == "sse":
        yield sse_client(server.url, server.headers)
    else:
        proxy = web.proxy_for(env, httpx.URL(server.url)) if server.host else None
        trust, timeout = web.trusting(*web.certificates_in(env)), httpx.Timeout(30, read=None)
        async with httpx.AsyncClient(
            headers=server.headers, proxy=proxy, verify=trust, trust_env=False, timeout=timeout
        ) as http:
            yield streamable_http_client(server.url, http_client=http)


async def _every(listing: Callable[..., Awaitable[Any]], name: str) -> list[Any]:
    """An empty cursor is one like any other."""
    found: list[Any] = []
    cursor = None
    for _ in range(MOST_LISTED):
        page = await listing(cursor=cursor)
        found, cursor = found + getattr(page, name), page.next_cursor
        if cursor is None or len(found) >= MOST_LISTED:
            break
    return found[:MOST_LISTED]


def _text_of(content: Any) -> str:
    inner = getattr(content, "resource", content)
    if (text := getattr(inner, "text", None)) is not None:
        return str(text)
    return f"[{' '.join(filter(None, (getattr(inner, 'mime_type', ''), str(getattr(inner, 'uri', '')))))}: not text]"
