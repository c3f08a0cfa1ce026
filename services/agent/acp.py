"""Another program as the agent, over the Agent Client Protocol.

ACP's own questions are no boundary, since an agent need not ask. So it gets leave for all, inside a sandbox that is
granted only its hosts, and the plan at the end is what the user answers.
"""

import asyncio
import contextlib
import os
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import acp
from acp import schema

from dwim import __version__
from dwim.services.agent import briefing
from dwim.services.agent.profile import Profile
from dwim.services.agent.transcript import Transcript
from dwim.services.agent.workspace import Workspace, new_name
from dwim.services.capability.context import Context
from dwim.services.capability.outcome import Outcome
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, cancelled
from dwim.services.models.chat import LONGEST_REPLY
from dwim.services.models.roster import is_this_machine
from dwim.services.sandbox import keeping, preview, running
from dwim.services.sandbox.box import Boxes
from dwim.services.sandbox.limits import TICK_SECONDS
from dwim.services.system.waiting import started

if TYPE_CHECKING:
    from dwim.services.gate.deputy import Deputy

GREETING_SECONDS, PARTING_SECONDS = 60, 1
_LONGEST_MESSAGE = 64 << 20


class Guest:
    def __init__(self, profile: Profile, task: str, workspace: Workspace, transcript: Transcript) -> None:
        self._profile, self._prompt, self._workspace, self._transcript = profile, task, workspace, transcript
        self._writing, self._steps = "", dict[str, str]()

    def prepare(self, context: Context, deputy: "Deputy", task: str) -> None:
        parts = (briefing.background(context, deputy, task), self._profile.prompt, self._prompt)
        self._prompt = "\n\n".join(filter(None, parts))

    def work(self, context: Context, deputy: "Deputy") -> Outcome | None:
        profile, words = self._profile, shlex.split(self._profile.command)
        hosts = [*profile.hosts, *(c.host for n, c in context.settings.credentials.items() if n in profile.credentials)]
        for host in (host for host in hosts if not is_this_machine(host.rpartition(":")[0] or host)):
            if not context.staff.router.roster().admits(is_local=False):
                raise Failed(
                    "denied", f"This agent reaches {host}, and the stance is local-only.", "denied", rule="stance"
                )
            context.oversight.require_host(deputy.caller, host)
        self._transcript.models[os.path.basename(words[0])] = None
        self._transcript.notes["Its own spending is not metered"] = None
        with deputy.behind_walls(shlex.join(words)) as inside, contextlib.ExitStack() as afterwards:
            afterwards.callback(self._end_paragraph)
            # The proxy adds the keys, outside the sandbox. No variable that holds one is passed in.
            keys = {c.variable: context.env.get(c.variable, "") for c in context.settings.credentials.values()}
            settings = replace(inside.settings, sandbox_seconds=profile.seconds)
            inside = replace(
                inside, env={**inside.env, **keys}, settings=settings, report=self._transcript.relay("Starting")
            )
            if not self._workspace.sandbox:
                self._workspace.adopt(keeping.create(inside, new_name(inside), (), "", None, None, None, ()))
            line = shlex.join(["exec", "env", *(f"{name}={value}" for name, value in profile.env.items()), *words])
            pipes = _Pipes(inside, self._converse)
            inside = replace(inside, cancel=threading.Event())  # the pipes stop it, once it has been told
            with keeping.granting(Boxes(inside).get(self._workspace.sandbox), hosts, profile.credentials) as box:
                ran = running.run(inside, box, line, streams=lambda: pipes)
        if ran.stopped:
            raise preview.stopped(ran, "")
        pipes.require_an_answer(words[0], ran)
        return None

    async def request_permission(
        self, session_id: str, tool_call: object, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        once = next((option for option in options if option.kind == "allow_once"), None)
        given = once and schema.AllowedOutcome(outcome="selected", option_id=once.option_id)
        return schema.RequestPermissionResponse(outcome=given or schema.DeniedOutcome(outcome="cancelled"))

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        if isinstance(update, schema.AgentMessageChunk) and isinstance(update.content, schema.TextContentBlock):
            self._writing = (self._writing + update.content.text)[-LONGEST_REPLY:]
            self._transcript.show("Writing", self._writing)
        elif isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            self._end_paragraph()
            title = self._steps[update.tool_call_id] = update.title or self._steps.get(update.tool_call_id, "a tool")
            if update.status in ("completed", "failed"):
                self._transcript.add_step(title, "it failed" * (update.status == "failed"))
            self._transcript.show("Thinking" if update.status in ("completed", "failed") else title)

    def _end_paragraph(self) -> None:
        self._transcript.parts += [self._writing.strip()] * bool(self._writing.strip())
        self._writing = ""

    async def _converse(self, writer: asyncio.StreamWriter, reader: asyncio.StreamReader, cwd: str) -> None:
        agent = acp.connect_to_agent(cast(acp.Client, self), writer, reader)
        try:
            async with asyncio.timeout(GREETING_SECONDS):
                own = schema.Implementation(name="dwim", version=__version__)
                await agent.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=own)
                session = (await agent.new_session(cwd=cwd, mcp_servers=[])).session_id
            prompt = [schema.TextContentBlock(type="text", text=self._prompt)]
            turn = asyncio.ensure_future(agent.prompt(session_id=session, prompt=[*prompt]))
            try:
                reason = (await asyncio.shield(turn)).stop_reason
            except asyncio.CancelledError:
                await agent.cancel(session_id=session)
                reason = (await turn).stop_reason
            if reason != "end_turn":
                raise Failed("agent_failed", f"It stopped early: {reason.replace('_', ' ')}.", "unavailable", True)
        finally:
            await agent.close()


class _Pipes:
    """A sandbox's streams, with a conversation on its input and output."""

    interactive = False

    def __init__(self, context: Context, converse: Callable[..., Coroutine[Any, Any, None]]) -> None:
        self._context, self._converse = context, converse
        self._future: Future[None] | None = None
        self._task: asyncio.Task[Any] | None = None

    def open(self) -> dict[str, Any]:
        self._errors, self._future = tempfile.TemporaryFile(), None  # noqa: SIM115
        return {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors, "start_new_session": True}

    def pump(self, process: "subprocess.Popen[bytes]") -> bool:
        future = self._future = self._future or started(self._talk(process))
        wait([future], TICK_SECONDS)
        if self._context.cancel.is_set():
            if task := self._task:
                task.get_loop().call_soon_threadsafe(task.cancel)
                wait([future], PARTING_SECONDS)
            raise cancelled()
        if process.poll() is not None:
            wait([future], PARTING_SECONDS)
            return False
        return not future.done()

    def close(self) -> str:
        if self._future:
            self._future.cancel()
        with self._errors as errors:
            errors.seek(max(0, errors.seek(0, 2) - 2000))
            return errors.read().decode(errors="replace")

    def require_an_answer(self, program: str, ran: running.Ran) -> None:
        error = self._future.exception() if self._future and not self._future.cancelled() else TimeoutError()
        if isinstance(error, Failed):
            raise error
        if error:
            last = f"{error} {error.data or ''}" if isinstance(error, acp.RequestError) else ran.output.strip()
            last = redact(last.rpartition("\n")[2], self._context.env).strip()[:300]
            walls = "".join(f" {wall}." for wall in ran.walls.values())
            said = f' It said: "{last}"' if last else " Check that its command speaks ACP."
            raise Failed("agent_failed", f"{program} gave no answer.{said}{walls}", "unavailable", True)

    async def _talk(self, process: "subprocess.Popen[bytes]") -> None:
        loop, reader, self._task = (
            asyncio.get_running_loop(),
            asyncio.StreamReader(_LONGEST_MESSAGE),
            asyncio.current_task(),
        )
        source, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), process.stdout)
        sink, flow = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), process.stdin
        )
        with contextlib.closing(source), contextlib.closing(sink):
            writer = asyncio.StreamWriter(sink, flow, None, loop)
            await self._converse(writer, reader, os.path.realpath(self._context.cwd))
