"""MCP servers: attach other people's tools, and read their resources."""

import json
import shlex
from typing import Any

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.intents.catalog.rewriting import set_file
from dwim.services.capability.context import Progress
from dwim.services.config.folders import in_home
from dwim.services.system import programs

_HOW = "/mcp attach NAME COMMAND, /mcp attach NAME URL, or /mcp attach with a JSON file or the JSON itself"

_PATIENCE_SECONDS = 60


@capability(
    "list the mcp servers", personal=True, opens=r"mcp|(?:(?:list|show)(?: me)?(?: my| the)? )?mcp (?:servers|tools)"
)
def mcp(context: Context) -> Table:
    """List the MCP servers that are attached, and their tools."""
    hub, rows = context.staff.servers, list[dict[str, Any]]()
    context.staff.follow_servers()
    if not context.conversing:  # there, they join in the background
        hub.settled(context, lambda doing: context.report(Progress(doing)), _PATIENCE_SECONDS)
    for name, each in sorted(hub.attached.items()):
        tools = [
            capability.name for capability in context.registry if capability.server and capability.server.name == name
        ]
        about = each.trouble or " ".join(f"/{tool}" for tool in tools[:12]) + f" and {len(tools) - 12} more" * (
            len(tools) > 12
        )
        rows.append({"name": name, "state": each.state, "tools": tools, "about": about})
    if hub.problems and not rows:
        raise Failed("bad_config", " ".join(hub.problems))
    columns = (Column("name", "whole", ""), Column("state", "whole", ""), Column("about", "prose", ""))
    return Table(columns, rows, " ".join(hub.problems) or ("" if rows else f"None is attached. To attach one: {_HOW}"))


@capability("/mcp attach time uvx mcp-server-time", changes=True, personal=True, opens=r"mcp_attach (?P<what>.+)")
def mcp_attach(context: Context, what: str) -> Plan | Text:
    """Attach MCP servers: one by its name and its command or URL, or all those of some `mcpServers` JSON."""
    from dwim.services.config.yaml_file import read_bounded
    from dwim.services.mcp import servers

    try:
        name, *words = [""] if what.lstrip().startswith("{") else shlex.split(what)
    except ValueError:
        raise Failed("bad_argument", f"A quote is not closed. Say: {_HOW}.") from None
    if words := words[words[:1] == ["--"] :]:
        new = {name: {"url": words[0]} if "://" in words[0] and not words[1:] else _command(context, words)}
    elif not name:
        new = servers.parse(what.encode(errors="replace"), "That JSON")[servers.KEY]
    elif (path := in_home(name, context.env, context.cwd)).is_file():
        new = servers.parse(read_bounded(path), context.show(path))[servers.KEY]
    else:
        raise Failed("bad_argument", f"{name} is not a file. Say: {_HOW}.")
    checked = [servers.server_from(name, entry) for name, entry in new.items()]
    document = servers.read_document(context.staff.servers.path)
    document[servers.KEY] |= new
    notes = ["It runs as you, outside any sandbox."] * any(server.command for server in checked)
    return _writing(context, f"Attach {', '.join(new)}", document, [*notes, "An agent asks before it calls a tool."])


@capability("/mcp detach time", changes=True, personal=True, opens=r"mcp_detach (?P<name>.+)")
def mcp_detach(context: Context, name: str) -> Plan | Text:
    """Detach an MCP server."""
    from dwim.services.config.editing import key_in
    from dwim.services.mcp import servers

    document = servers.read_document(context.staff.servers.path)
    if document[servers.KEY].pop(key_in(document[servers.KEY], name), None) is None:
        raise Failed("not_found", f"No MCP server called {name} is attached. /mcp lists them.")
    return _writing(context, f"Detach {name}", document, [])


@capability("/mcp resources docs", opens=r"mcp_resources (?P<server>.+)")
def mcp_resources(context: Context, server: str) -> Table:
    """List the resources of an MCP server."""
    rows = context.staff.servers.use(context, server, lambda connection, client: connection.resources(client))
    return Table((Column("uri", "whole", ""), Column("about", "prose", "")), rows, "" if rows else "It has none")


@capability("/mcp read docs file:///guide.md", opens=r"mcp_read (?P<server>\S+) (?P<uri>.+)")
def mcp_read(context: Context, server: str, uri: str) -> Text:
    """Read one of the resources that an MCP server lists."""
    hub = context.staff.servers
    # It needs no leave, so an address of its caller's own making could carry something out.
    if uri not in (
        row["uri"] for row in hub.use(context, server, lambda connection, client: connection.resources(client))
    ):
        raise Failed("not_found", f"{server} lists no such resource. /mcp resources {server} shows them.")
    return Text(hub.use(context, server, lambda connection, client: connection.read(client, uri)))


def _command(context: Context, words: list[str]) -> dict[str, Any]:
    """A server starts in the home, so the files of this folder are named in full."""
    program, *arguments = [
        str(context.cwd / word) if ("/" in word or (place and "." in word)) and (context.cwd / word).exists() else word
        for place, word in enumerate(words)
    ]
    if not programs.locate(context, program):
        raise Failed("missing_program", f"There is no program called {program}. Install it, or check the name.")
    return {"command": program, "args": arguments}


def _writing(context: Context, title: str, document: dict[str, Any], notes: list[str]) -> Plan | Text:
    return set_file(context, title, context.staff.servers.path, f"{json.dumps(document, indent=2)}\n".encode(), notes)
