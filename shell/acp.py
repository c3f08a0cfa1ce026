"""dwim as an editor's agent, over the Agent Client Protocol.

The editor is not asked for permission: it made the request, and no client approves its own. The turn stays open until
the user answers in a terminal, and to cancel the turn withdraws the request.
"""

import asyncio
import re
import secrets
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import acp
from acp import schema

from dwim import __version__
from dwim.services.capability.view import fenced, printable
from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.remote.awaiting import answered, at_work
from dwim.shell.remote.guest import Guest
from dwim.shell.remote.reception import Reception
from dwim.shell.remote.reply import Reply

_WIDTH = 100
_COMMANDS = ("undo", "redo", "try", "history", "recall", "remember", "agent", "help")


class Agent:
    def __init__(self, principal: str, reception: Reception) -> None:
        self._principal, self._reception = principal, reception
        self._sessions: set[str] = set()
        self._turns: dict[str, asyncio.Task[None]] = {}

    def on_connect(self, editor: acp.Client) -> None:
        self._editor = editor

    async def initialize(self, protocol_version: int, **_: Any) -> schema.InitializeResponse:
        own = schema.Implementation(name="dwim", version=__version__)
        return schema.InitializeResponse(protocol_version=acp.PROTOCOL_VERSION, agent_info=own)

    async def new_session(self, cwd: str, **_: Any) -> schema.NewSessionResponse:
        """The editor's MCP servers are not attached: only the user adds a program that dwim starts."""
        try:
            session = self._reception.guest(self._principal, secrets.token_hex(6), cwd).session
        except Failed as error:
            raise acp.RequestError.invalid_params({"details": str(error)}) from error
        self._sessions.add(session)
        return schema.NewSessionResponse(session_id=session)

    async def prompt(self, session_id: str, prompt: Sequence[Any], **_: Any) -> schema.PromptResponse:
        if session_id not in self._sessions or session_id in self._turns:
            raise acp.RequestError.invalid_params({"details": "That session is unknown, or has a turn open."})
        guest = self._reception.guest(self._principal, session_id)
        turn = self._turns[session_id] = asyncio.ensure_future(self._turn(guest, "".join(map(_words, prompt))))
        try:
            await asyncio.wait([turn])
        finally:
            self._turns.pop(session_id).cancel()
        if turn.cancelled():
            return schema.PromptResponse(stop_reason="cancelled")
        turn.result()
        return schema.PromptResponse(stop_reason="end_turn")

    async def cancel(self, session_id: str, **_: Any) -> None:
        if turn := self._turns.get(session_id):
            turn.cancel()

    async def _turn(self, guest: Guest, text: str) -> None:
        registry, pending = self._reception.runtime.registry, self._reception.pending
        commands = [schema.AvailableCommand(name=name, description=registry[name].description) for name in _COMMANDS]
        await self._tell(guest, schema.AvailableCommandsUpdate(available_commands=commands))
        reply = await at_work(lambda line: guest.say(text.strip(), line=line))
        while request := reply.request:
            call, plan = f"request-{request.number}", reply.outcome.plan
            paths = dict.fromkeys(effect.needs or effect.makes for effect in plan.effects[:100]) if plan else {}
            start = schema.ToolCallStart(
                tool_call_id=call,
                title=f"Waits for: dwim approve {request.number}",
                kind="edit",
                status="pending",
                locations=[schema.ToolCallLocation(path=printable(str(path))) for path in paths if path],
                raw_output=reply.excerpt(),
            )
            try:
                await self._show(guest, reply)
                await self._tell(guest, start)
                reply = await answered(pending, guest.principal, request.number)
            except asyncio.CancelledError:
                pending.withdraw(guest.principal, request.number)
                raise
            done = schema.ToolCallProgress(
                tool_call_id=call,
                title=printable(plan.title) if plan else None,
                status="completed" if reply.outcome.ok or reply.request else "failed",
                raw_output=reply.excerpt(),
            )
            await self._tell(guest, done)
        await self._show(guest, reply)

    async def _show(self, guest: Guest, reply: Reply) -> None:
        content = schema.TextContentBlock(type="text", text=fenced(await in_thread(lambda: reply.text(_WIDTH))))
        await self._tell(guest, schema.AgentMessageChunk(content=content))

    async def _tell(self, guest: Guest, update: Any) -> None:
        await self._editor.session_update(session_id=guest.session, update=update)


def _words(block: Any) -> str:
    """A file that the user has mentioned stands as its path."""
    if not isinstance(block, schema.ResourceContentBlock):
        return str(getattr(block, "text", ""))
    link = urlsplit(block.uri)
    name = unquote(link.path) if link.scheme == "file" else block.uri
    return name if re.fullmatch(r"[\w./:~-]+", name) else "'" + name.replace("'", "'\\''") + "'"


async def serve_on_stdio(principal: str, reception: Reception) -> None:
    await acp.run_agent(cast(acp.Agent, Agent(principal, reception)))
