import asyncio

import acp
import pytest
from acp import schema

from serving import approve
from support import DWIM, PATIENCE, environment, put, run_json


class Editor:
    def __init__(self):
        self.text, self.calls = "", asyncio.Queue()

    async def session_update(self, session_id, update, **_):
        if isinstance(update, schema.AgentMessageChunk):
            self.text += update.content.text
        elif isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            self.calls.put_nowait(update)

    async def next_call(self):
        return await asyncio.wait_for(self.calls.get(), PATIENCE)


@pytest.mark.usefixtures("walls")
async def test_the_official_client(home, kernel):
    def say(text, *more):
        return asyncio.ensure_future(
            agent.prompt(session_id=session, prompt=[schema.TextContentBlock(text=text), *more])
        )

    old, editor = put(home / "project/my old.log", "```\n"), Editor()
    async with acp.spawn_agent_process(editor, DWIM, "acp", env=environment(home), cwd=home) as (agent, process):
        assert (await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)).agent_info.name == "dwim"
        with pytest.raises(acp.RequestError):
            await agent.new_session(cwd="/no/such", mcp_servers=[])
        session = (await agent.new_session(cwd=str(old.parent), mcp_servers=[])).session_id
        link = schema.ResourceContentBlock(name=old.name, uri=old.as_uri())
        await say("cat ", link)
        assert editor.text == "````text\n```\n````\n"

        turn = say("trash ", link)
        asked = await editor.next_call()
        assert (asked.status, asked.locations[0].path, turn.done()) == ("pending", str(old), False)
        assert "dwim approve 1" in editor.text and old.exists()
        approve(home, 1)
        assert ((await turn).stop_reason, (await editor.next_call()).status, old.exists()) == (
            "end_turn",
            "completed",
            False,
        )
        await say("undo that")
        assert old.exists()

        turn = say("trash the log files")
        await editor.next_call()
        await agent.cancel(session_id=session)
        assert (await turn).stop_reason == "cancelled" and run_json(home, "approvals")[1]["result"] == []
    assert process.returncode == 0
