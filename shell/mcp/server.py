"""The official SDK's server, with dwim's handlers. The SDK settles which revision a client speaks."""

import asyncio
import itertools
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.server.stdio import stdio_server

from dwim import __version__
from dwim.services.capability.context import Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.mcp import resources, tools
from dwim.shell.remote.guest import Guest
from dwim.shell.remote.reception import Reception

_INSTRUCTIONS = (
    "dwim is the user's shell. Say a job to `do`, one job a call. Reading is answered at once. A change is a plan that "
    "waits for the user in their terminal: tell them its number, call `wait`, and do not ask again. `try` previews any "
    "command, and `undo` takes a change back. dwim://docs/for-agents.md says more."
)
_Request = ServerRequestContext[Any]


def server_for(principal: str, reception: Reception, lists_all: bool = False) -> Server[Any]:
    async def list_tools(request: _Request, params: object) -> types.ListToolsResult:
        def others() -> list[types.Tool]:
            return [tools.tool_of(each) for each in reception.offered() if each.name not in tools.BROAD]

        wants_all = lists_all or (request.request and "all" in request.request.query_params)
        return types.ListToolsResult(tools=tools.broad_tools() + (await in_thread(others) if wants_all else []))

    async def call_tool(request: _Request, params: types.CallToolRequestParams) -> types.CallToolResult:
        def report(progress: Progress) -> None:
            told = request.session.report_progress(next(steps), message=progress.text.encode(errors="replace").decode())
            asyncio.run_coroutine_threadsafe(told, loop)

        def guest_in(cwd: str) -> Guest:
            """Over HTTP the protocol tells no client from another, so one's folder must not be left for the next."""
            if not request.request:
                return reception.guest(principal, cwd=cwd)
            session = request.request.query_params.get("session", "")
            return reception.guest(principal, session, cwd or (None if session else reception.cwd))

        loop, steps = asyncio.get_running_loop(), itertools.count(1)
        try:
            return await tools.use(reception, guest_in, params.name, params.arguments or {}, report)
        except Failed as error:
            data = Outcome(failure=error.failure).data()
            return types.CallToolResult(
                content=[types.TextContent(text=str(error))], structured_content=data, is_error=True
            )

    async def list_resources(request: _Request, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=resources.listed())

    async def list_templates(request: _Request, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[resources.SOURCE])

    async def read_resource(request: _Request, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        try:
            content = await in_thread(lambda: resources.read(reception.guest(principal), str(params.uri)))
        except Failed as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from error
        return types.ReadResourceResult(contents=[content])

    return Server(
        "dwim",
        version=__version__,
        instructions=_INSTRUCTIONS,
        get_tool_input_schema=lambda name: None,  # no argument is sent as a header
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )


async def serve_on_stdio(principal: str, reception: Reception, lists_all: bool) -> None:
    server = server_for(principal, reception, lists_all)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
