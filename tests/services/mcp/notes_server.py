"""A server on the official MCP SDK. With a port it serves HTTP; with GATE, it starts only once that file exists."""

import os
import sys
import time
from pathlib import Path

import anyio
from mcp import types
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("notes")


@server.tool(annotations=types.ToolAnnotations(read_only_hint=True))
def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def jot(path: str, text: str) -> str:
    """Write a note to a file."""
    if not text:
        raise ToolError("a note cannot be empty")
    Path(path).write_text(text)
    return f"{os.getpid()} {os.environ.get('GREETING')} {os.environ.get('UNRELATED')}"


@server.tool()
async def mishap(how: str) -> str:
    """Hang or die."""
    await anyio.sleep(1000) if how == "hang" else os._exit(1)


@server.resource("notes://today")
def today() -> str:
    return "Water the fern."


if __name__ == "__main__":
    with Path("starts").open("a") as starts:
        print(os.getpid(), file=starts)
    while (gate := os.environ.get("GATE")) and not os.path.exists(gate):
        time.sleep(0.05)
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
