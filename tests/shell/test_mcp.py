import json
import os
import sys

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from dwim.shell.mcp.server import server_for
from dwim.shell.remote.reception import Reception
from dwim.shell.wiring import Runtime
from serving import approve, bearer, serving
from support import DWIM, environment, picture, put, until


async def a_change_and_back(client, home, principal):
    old = put(home / "old.log", "x")
    found = await client.call_tool("do", {"text": "find the log files"})
    assert found.structured_content["result"][0]["path"] == str(old) and "old.log" in found.content[0].text
    asked = await client.call_tool("do", {"text": "trash those"})
    request = asked.structured_content["request"]
    assert (asked.is_error, asked.structured_content["failure"]["code"], request["asker"]) == (
        True,
        "needs_approval",
        principal,
    )
    assert (await client.call_tool("review", {"number": request["number"]})).is_error
    assert (await client.call_tool("wait", {"request": request["number"], "seconds": 0})).is_error and old.exists()
    approve(home, request["number"])
    assert (await client.call_tool("wait", {"request": request["number"]})).structured_content[
        "applied"
    ] and not old.exists()
    assert not (await client.call_tool("undo", {})).is_error and old.read_text() == "x"


async def test_the_official_client_on_stdio(home, kernel):
    program = StdioServerParameters(command=DWIM, args=["mcp", "--as", "coder"], env=environment(home), cwd=home)
    async with Client(stdio_client(program)) as client:
        await a_change_and_back(client, home, "mcp:coder")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_over_http(reception, home, mode):
    with serving(reception, "dwim.shell.mcp.over_http") as served:
        async with httpx2.AsyncClient(headers=bearer(served.tokens.api), trust_env=False, timeout=60) as http:
            async with Client(streamable_http_client(f"{served.url}/mcp", http_client=http), mode=mode) as client:
                await a_change_and_back(client, home, "mcp:api")
            async with Client(streamable_http_client(f"{served.url}/mcp?all", http_client=http), mode=mode) as client:
                assert len((await client.list_tools()).tools) > 200


async def test_a_few_tools_are_listed_and_the_rest_are_found(reception):
    async with Client(server_for("mcp:client", reception)) as client:
        listed = await client.list_tools()
        assert len(listed.tools) == 8 and len(listed.model_dump_json(exclude_none=True)) < 6000
        found = (await client.call_tool("find_tools", {"job": "who holds a tcp port"})).structured_content["tools"]
        assert "port" in [tool["name"] for tool in found]
        assert (await client.call_tool("call", {"name": "where"})).structured_content["ok"]
        assert (await client.call_tool("query_memory", {"sql": "select 1 as one"})).structured_content["result"] == [
            {"one": 1}
        ]
        wrong = await client.call_tool("do", {"txt": "ls"})
        assert wrong.is_error and "`text`" in wrong.content[0].text


@pytest.mark.usefixtures("walls")
async def test_annotations_are_true(reception, home):
    async with Client(server_for("mcp:client", reception, lists_all=True)) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        told = {
            name: (each.read_only_hint, each.destructive_hint, each.open_world_hint) for name, each in hints.items()
        }
        assert [told[name] for name in ("find", "trash", "notice", "headers", "run_command")] == [
            (True, False, False), (False, True, False), (False, False, False), (True, False, True), (False, True, True)
        ]  # fmt: skip
        put(home / "a.txt", "a")
        before = picture(home)
        tried = (await client.call_tool("try", {"command": "rm a.txt"})).structured_content
        assert [effect["path"] for effect in tried["effects"]] == [str(home / "a.txt")] and told["try"][0]
        assert picture(home) == before and not reception.runtime.gate.oversight.requests.waiting()


async def test_a_large_or_odd_answer_is_bounded_and_valid(reception, home):
    for number in range(500):
        put(home / os.fsdecode(b"%d\xff.log" % number))
    async with Client(server_for("mcp:client", reception)) as client:
        found = await client.call_tool("do", {"text": "find the log files"})
        assert len(found.structured_content["result"]) == 200 and "And 300 more" in found.content[0].text
        assert found.model_dump_json() and "\\xff.log" in found.content[0].text
        printed = await client.call_tool("do", {"text": "seq 100000"})
        assert len(printed.model_dump_json()) < 150_000 and "excerpt" in printed.content[0].text


async def test_resources(reception, user):
    user.done("remember that staging is on port 2222")
    async with Client(server_for("mcp:client", reception)) as client:
        texts = {
            str(each.uri): (await client.read_resource(each.uri)).contents[0].text
            for each in (await client.list_resources()).resources
        }
        assert "2222" in texts["dwim://memory"] and "reading, except for secrets" in texts["dwim://policy"]
        assert texts["dwim://docs/policy.md"].startswith("# Policy")
        assert "class Gate" in (await client.read_resource("dwim://source/services/gate/__init__.py")).contents[0].text
        with pytest.raises(MCPError, match="no such resource"):
            await client.read_resource("dwim://source/../pyproject.toml")


async def test_an_attached_server_is_offered_under_the_policy(home, kernel):
    servers = {"time": {"command": sys.executable, "args": ["-m", "mcp_server_time"]}}
    put(home / ".config/dwim/mcp.json", json.dumps({"mcpServers": servers}))
    reception = Reception(Runtime(environment(home)), home)
    try:
        reception.warm_up()
        async with Client(server_for("mcp:client", reception)) as client:
            until(lambda: any(each.server for each in reception.offered()))
            found = (await client.call_tool("find_tools", {"job": "get current time in a timezone"})).structured_content
            assert "mcp_time_get_current_time" in [tool["name"] for tool in found["tools"]]
            assert (await client.call_tool("mcp_time_get_current_time", {"timezone": "Asia/Tokyo"})).is_error
            approve(home, 1)
            assert "+09:00" in (await client.call_tool("wait", {"request": 1})).content[0].text
    finally:
        reception.close()
