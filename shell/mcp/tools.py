"""The tools: eight broad ones, and the capabilities, which can be called whether or not they are listed."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from mcp import types
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dwim.services.agent.relevance import FOUND
from dwim.services.agent.toolbox import lean_schema
from dwim.services.capability.declaration import Capability
from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.remote.awaiting import answered, at_work
from dwim.shell.remote.guest import Guest
from dwim.shell.remote.pending import Report
from dwim.shell.remote.reception import Reception
from dwim.shell.remote.reply import Reply


class _Broad(BaseModel):
    """A subclass's docstring is its tool's description."""

    model_config = ConfigDict(extra="forbid")


class _Placed(_Broad):
    cwd: str = Field(default="", description="The folder to work in")


class Do(_Placed):
    """Do one job on this machine, said in plain English or as a shell command: files, text, git, processes, the
    network. It answers in milliseconds with data. A change comes back as a plan, which the user approves."""

    text: str = Field(description='Such as "find the PDFs from last month" or "trash logs older than 30 days"')
    dry_run: bool = Field(default=False, description="Give the plan, and do not ask the user")


class Try(_Placed):
    """Run a shell command in a sandbox, to see its output and which files it would change. Nothing is changed."""

    command: str


class Undo(_Broad):
    """Take back the latest change that was made through these tools, or the one with this number."""

    change: int | None = None


class Recall(_Broad):
    """Find the user's earlier commands, notes and fixes, by meaning, date, folder or failure."""

    question: str


class QueryMemory(_Broad):
    """Read the user's history with one SQLite SELECT over the view `history`: kind, text, time, folder, status,
    output."""

    sql: str


class FindTools(_Broad):
    """Search some 200 further tools, and those of the user's other MCP servers. It gives their schemas, for `call`."""

    job: str = Field(description="What is to be done, in a few words")


class Call(_Placed):
    """Call a tool that `find_tools` gave, with exact arguments."""

    name: str
    arguments: dict[str, Any] = {}
    dry_run: bool = False


class Wait(_Broad):
    """Wait for the user's answer to a request that needs approval, and get what came of it."""

    request: int
    seconds: float = Field(default=50, ge=0, le=600)


def _hints(only_reads: bool, reaches_out: bool = False, destroys: bool = True) -> types.ToolAnnotations:
    return types.ToolAnnotations(
        read_only_hint=only_reads,
        destructive_hint=destroys and not only_reads,
        idempotent_hint=only_reads,
        open_world_hint=reaches_out,
    )


BROAD: dict[str, tuple[type[_Broad], types.ToolAnnotations]] = {
    "do": (Do, _hints(False, True)),
    "try": (Try, _hints(True)),
    "undo": (Undo, _hints(False)),
    "recall": (Recall, _hints(True)),
    "query_memory": (QueryMemory, _hints(True)),
    "find_tools": (FindTools, _hints(True)),
    "call": (Call, _hints(False, True)),
    "wait": (Wait, _hints(True)),
}


def broad_tools() -> list[types.Tool]:
    tools = []
    for name, (shape, hints) in BROAD.items():
        schema = shape.model_json_schema()
        about = " ".join(schema.pop("description").split())
        tools.append(types.Tool(name=name, description=about, input_schema=schema, annotations=hints))
    return tools


def tool_of(capability: Capability) -> types.Tool:
    hints = _hints(capability.only_reads, capability.reaches_out, capability.changes)
    about = capability.about
    return types.Tool(name=capability.name, description=about, input_schema=capability.schema(), annotations=hints)


async def use(
    reception: Reception, guest_in: Callable[[str], Guest], name: str, arguments: Mapping[str, Any], report: Report
) -> types.CallToolResult:
    """It raises Failed at bad arguments."""
    try:
        asked = BROAD[name][0].model_validate(arguments) if name in BROAD else Call(name=name, arguments={**arguments})
    except ValidationError as error:
        first = error.errors()[0]
        raise Failed("bad_argument", f"{name}: `{'.'.join(map(str, first['loc']))}`: {first['msg']}.") from error
    guest = guest_in(getattr(asked, "cwd", ""))
    match asked:
        case FindTools(job=job):
            nearest = (await in_thread(lambda: reception.nearest(job)))[:FOUND]
            found = (tool_of(each).model_copy(update={"input_schema": lean_schema(each)}) for each in nearest)
            data = {"tools": [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in found]}
            return types.CallToolResult(content=[types.TextContent(text=json.dumps(data))], structured_content=data)
        case Wait(request=number, seconds=seconds):
            reply = await answered(reception.pending, guest.principal, number, seconds, report)
        case Do(text=text, dry_run=dry_run):
            reply = await at_work(lambda line: guest.say(text, dry_run, line), report)
        case Call(name=called, arguments=given, dry_run=dry_run):
            reply = await at_work(lambda line: guest.call(called, given, dry_run, line), report)
        case _:
            given = asked.model_dump(exclude={"cwd"})
            reply = await at_work(lambda line: guest.call(name, given, name == "try", line), report)
    return await in_thread(lambda: _result(reply))


def _result(reply: Reply) -> types.CallToolResult:
    advice = f"\nTo learn the answer, call `wait` with request {reply.request.number}." if reply.request else ""
    advice += "\nTo answer, call `do` with one of those numbers." * bool(reply.options)
    content = types.TextContent(text=reply.text() + advice)
    return types.CallToolResult(content=[content], structured_content=reply.excerpt(), is_error=not reply.outcome.ok)
