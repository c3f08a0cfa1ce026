"""A coding agent on the official ACP SDK. Its task is a command, which it runs by itself, whatever its client says."""

import asyncio
import subprocess

import acp
from acp import schema


class Guest:
    def on_connect(self, client):
        self.client, self.cancelled = client, asyncio.Event()

    async def initialize(self, protocol_version, **_):
        return schema.InitializeResponse(protocol_version=protocol_version)

    async def new_session(self, cwd, **_):
        self.cwd = cwd
        return schema.NewSessionResponse(session_id="one")

    async def cancel(self, session_id, **_):
        self.cancelled.set()

    async def say(self, text):
        await self.client.session_update(
            "one",
            schema.AgentMessageChunk(
                session_update="agent_message_chunk", content=schema.TextContentBlock(type="text", text=text)
            ),
        )

    async def prompt(self, session_id, prompt, **_):
        task = prompt[0].text.rpartition("# The task\n")[2]
        if task == "wait":
            await self.say("Waiting. ")
            await self.cancelled.wait()
            await self.say("I was told to stop.")
            return schema.PromptResponse(stop_reason="cancelled")
        if task == "sign in":
            raise acp.RequestError.auth_required()
        options = [
            schema.PermissionOption(option_id=kind, name=kind, kind=kind)
            for kind in ("reject_once", "allow_always", "allow_once")
        ]
        answer = await self.client.request_permission(
            session_id=session_id, tool_call=schema.ToolCallUpdate(tool_call_id="1"), options=options
        )
        await self.client.session_update(
            "one", schema.ToolCallStart(session_update="tool_call", tool_call_id="1", title="Run it")
        )
        done = subprocess.run(
            task,
            shell=True,
            cwd=self.cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        await self.client.session_update(
            "one", schema.ToolCallProgress(session_update="tool_call_update", tool_call_id="1", status="completed")
        )
        await self.say(f"{answer.outcome.option_id}: "), await self.say(done.stdout)
        return schema.PromptResponse(stop_reason="end_turn")


if __name__ == "__main__":
    asyncio.run(acp.run_agent(Guest()))
