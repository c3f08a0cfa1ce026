import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_data_parts, new_text_message
from a2a.utils.errors import UnsupportedOperationError

from dwim.shell.wiring import Runtime
from serving import approve, bearer, serving
from support import PATIENCE, environment, put, until

State = types.TaskState


@pytest.fixture
def served(reception):
    with serving(reception, "dwim.shell.a2a.over_http") as served:
        yield served


@pytest.fixture
async def client(served):
    async with httpx.AsyncClient(headers=bearer(served.tokens.api), trust_env=False, timeout=PATIENCE) as http:
        yield await create_client(served.url, ClientConfig(streaming=False, httpx_client=http))


async def say(client, text, task=None):
    message = new_text_message(text, context_id="talk", task_id=task and task.id, role=types.Role.ROLE_USER)
    return [each async for each in client.send_message(types.SendMessageRequest(message=message))][-1].task


async def ended(client, task):
    async with asyncio.timeout(PATIENCE):
        while task.status.state == State.TASK_STATE_AUTH_REQUIRED:
            await asyncio.sleep(0.05)
            task = await client.get_task(types.GetTaskRequest(id=task.id))
    return task


async def test_the_official_client(client, home):
    old = put(home / "old.log", "x")
    task = await say(client, "trash old.log")
    (asked,) = get_data_parts(task.status.message.parts)
    assert (task.status.state, asked["effects"][0]["path"], old.exists()) == (
        State.TASK_STATE_AUTH_REQUIRED,
        str(old),
        True,
    )
    approve(home, 1)
    task = await ended(client, task)
    assert task.status.state == State.TASK_STATE_COMPLETED and get_data_parts(task.artifacts[0].parts)[0]["applied"]
    assert not old.exists()
    assert (await say(client, "undo that")).status.state == State.TASK_STATE_COMPLETED and old.read_text() == "x"


async def test_a_question_a_denial_and_a_cancelled_task(client, user, home):
    put(home / "a/notes.txt", "first"), put(home / "b/notes.txt", "first"), put(home / "old.log")
    task = await say(client, "show the contents of notes.txt")
    assert task.status.state == State.TASK_STATE_INPUT_REQUIRED
    assert "first" in (await say(client, "1", task)).artifacts[0].parts[0].text
    assert (await say(client, "cat ~/.ssh/id_rsa")).status.state == State.TASK_STATE_REJECTED
    assert (await say(client, "")).status.state == State.TASK_STATE_INPUT_REQUIRED
    task = await say(client, "trash old.log")
    with pytest.raises(UnsupportedOperationError, match="Only the user"):
        await say(client, "yes", task)
    task = await client.cancel_task(types.CancelTaskRequest(id=task.id))
    assert task.status.state == State.TASK_STATE_CANCELED and user.done("/approvals").result.rows == []


def test_a_client_of_the_older_revision_and_one_behind_a_tunnel(served):
    message = {"messageId": "1", "role": "user", "kind": "message", "parts": [{"kind": "text", "text": "/uptime"}]}
    call = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    assert served.api.post("/a2a", json=call).json()["result"]["status"]["state"] == "completed"
    card = served.api.get("/.well-known/agent-card.json", headers={"Host": "localhost:9"}).json()
    assert card["supportedInterfaces"][0]["url"] == "http://localhost:9/a2a"


@pytest.fixture
def hand_over(served, tmp_path):
    """From a second dwim, with a home of its own."""
    other = tmp_path / "other"
    put(other / ".config/dwim/agents/far.yaml", f"url: {served.url}\nkey: FAR_TOKEN\n")

    def hand(task, token=served.tokens.api, **how):
        runtime = Runtime(environment(other, FAR_TOKEN=token))
        return runtime.gate.call("agent", {"name": "far", "task": task}, replace(runtime.user(other, "s"), **how))

    return hand


def test_a_request_is_handed_to_another_agent(hand_over, user, home):
    put(home / "a/notes.txt", "first"), put(home / "b/notes.txt", "first")
    old = put(home / "old.log")
    assert "old.log" in hand_over("find the log files").said.text
    with ThreadPoolExecutor() as pool:
        handed = pool.submit(hand_over, "trash those")
        until(user.runtime.gate.oversight.requests.waiting)
        user.done("/review 1")
        assert "Done" in handed.result(PATIENCE).said.text and not old.exists()
    assert hand_over("show the contents of notes.txt").failure.code == "needs_answer"
    assert "first" in hand_over("1").said.text


def test_to_stop_a_handed_task_cancels_it_there(hand_over, user, home):
    put(home / "old.log")
    stop, waiting = threading.Event(), user.runtime.gate.oversight.requests.waiting
    with ThreadPoolExecutor() as pool:
        handed = pool.submit(hand_over, "trash old.log", cancel=stop)
        until(waiting)
        stop.set()
        assert handed.result(PATIENCE).failure.code == "cancelled"
    until(lambda: not waiting())


def test_a_wrong_key_is_named_and_an_agent_cannot_hand_on(hand_over, tmp_path):
    assert "401" in hand_over("/uptime", "wrong").failure.message
    assert hand_over("/uptime", principal="mcp:client").failure.code == "denied"
    put(tmp_path / "other/.config/dwim/policy.yaml", "rules: [{decision: allow, host: 127.0.0.1}]")
    assert hand_over("/uptime", principal="mcp:client").ok
