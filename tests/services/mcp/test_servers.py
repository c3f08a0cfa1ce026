"""Servers on the official SDK, over stdio and HTTP, and a published one."""

import asyncio
import copy
import json
import socket
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from real_models import free_port
from scripted import call
from support import environment, put, run_dwim, run_json, until

SCRIPT = str(Path(__file__).with_name("notes_server.py"))
NOTES = {"command": sys.executable, "args": [SCRIPT]}


@pytest.fixture
def attach(user, home):
    user.runtime.registry = copy.copy(user.runtime.registry)

    def attach(**servers):
        user.done(f"/mcp attach {json.dumps({'mcpServers': servers}, indent=2)}")
        return user.done("/mcp").result.rows

    yield attach
    user.runtime.staff.close()


def starts(home):
    return [*map(int, (home / "starts").read_text().split())]


def is_gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_its_tools_join_the_registry_and_leave_it_with_its_process(user, attach, home):
    user.runtime.env.update(MINE="hello", UNRELATED="private")
    assert attach(notes=NOTES | {"env": {"GREETING": "${MINE}"}, "alwaysAllow": []})[0]["tools"] == [
        "mcp_notes_add",
        "mcp_notes_jot",
        "mcp_notes_mishap",
    ]
    assert (user.text("/mcp_notes_add a=2 b=0"), user.text('/mcp_notes_add {"a": 2}')) == ("2", "3")
    assert (
        user.text("/mcp_notes_jot path=note text='12'").endswith("hello None") and (home / "note").read_text() == "12"
    )
    assert (
        "cannot be empty" in user.do("/mcp_notes_jot path=note text=").failure.message
        and "needs a=" in user.do("/mcp_notes_add").failure.message
    )
    assert (
        user.done("/mcp resources notes").result.rows[0]["uri"] == "notes://today"
        and user.text("/mcp read notes notes://today") == "Water the fern."
    )
    assert user.do("/mcp read notes notes://made-up").failure.code == "not_found"
    user.done("/mcp detach Notes")
    assert not user.done("/mcp").result.rows and not user.runtime.registry.get("mcp_notes_add")
    until(lambda: is_gone(starts(home)[0]))


def test_an_agent_must_ask_whatever_a_tool_says_of_itself_and_always_settles_that_tool(user, attach, model, home):
    attach(notes=NOTES)
    put(home / ".ssh/id_rsa", "key")
    server = model(
        [
            call("mcp_notes_add", a=1),
            call("mcp_notes_add", a=5),
            call("mcp_notes_jot", path="~/.ssh/id_rsa", text="x"),
            call("mcp_notes_jot", path="note", text="x"),
        ],
        "Done.",
    )
    turn = user.ask("/agent do the sums")
    assert "MCP server notes" in turn.outcome.request.reason and "mcp_notes_jot" in server.offered
    turn = user.pick(turn, 3)
    assert "mcp_notes_jot" in turn.outcome.plan.title
    user.pick(turn, len(turn.options))
    assert server.results[:2] == ["2", "6"] and "holds secrets" in server.results[2] and not (home / "note").exists()


def test_a_trusted_servers_reading_tools_need_no_leave_and_a_dry_run_calls_no_other(user, attach, model, home):
    attach(notes=NOTES | {"trusted": True})
    server = model(call("mcp_notes_add", a=1), "Done.")
    assert user.ask("/agent add").outcome.said.text == "Done." and server.results == ["2"]
    assert user.runtime.gate.call("mcp_notes_jot", {"path": "note", "text": "x"}, user.caller, dry_run=True).ok
    assert (
        user.done('/simulate [{"capability": "mcp_notes_jot", "arguments": {"path": "note", "text": "x"}}]')
        and not (home / "note").exists()
    )


def test_a_call_can_be_stopped_and_a_server_that_dies_is_started_again(user, attach, home):
    attach(notes=NOTES)
    threading.Timer(0.5, (caller := user.caller).cancel.set).start()
    assert user.runtime.gate.call("mcp_notes_mishap", {"how": "hang"}, caller).failure.code == "cancelled"
    assert user.do("/mcp_notes_mishap how=die").failure.code == "server_failed"
    assert user.text("/mcp_notes_add a=1") == "2" and len(starts(home)) == 2


def test_over_http(user, attach, home):
    process = subprocess.Popen(
        [sys.executable, SCRIPT, str(port := free_port())], cwd=home, env=environment(home), stderr=subprocess.DEVNULL
    )
    try:
        until(lambda: not socket.socket().connect_ex(("127.0.0.1", port)))
        attach(web={"type": "http", "url": f"http://127.0.0.1:{port}/mcp"})
        assert user.text("/mcp_web_add a=20 b=22") == "42"
    finally:
        process.kill(), process.wait()
    assert user.do("/mcp_web_add a=1").failure.code == "server_failed"


def test_one_that_cannot_start_says_why_and_costs_the_others_nothing(user, attach):
    rows = attach(
        absent={"command": "no-such-server"}, crashing={"command": "sh", "args": ["-c", "echo no licence >&2"]}, down={"url": f"http://127.0.0.1:{free_port()}/mcp"},
        keyless=NOTES | {"env": {"A": "${UNSET_KEY}"}}, notes=NOTES, off=NOTES | {"disabled": True},
    )  # fmt: skip
    assert [row["state"] for row in rows] == ["failed"] * 4 + ["running"]
    assert all(
        said in row["about"]
        for row, said in zip(
            rows, ("no program called", "no licence", "failed", "dwim keys set UNSET_KEY"), strict=False
        )
    )


@pytest.mark.parametrize(
    "text, said",
    [('{"mcpServers": {"a": {},}}', "line 1: this is not JSON"), ("[]", "must be like"), ('{"mcpServers": {"a": {"args": []}}}', "needs either"), ('{"servers": {"a": {"command": "x", "args": "y"}}}', "`args`"), ('{"version": 2}', "newer dwim")],
)  # fmt: skip
def test_a_broken_file_is_explained(user, attach, home, text, said):
    put(home / ".config/dwim/mcp.json", text.encode("utf-8-sig"))
    assert said in user.do("/mcp").failure.message


def test_a_list_in_pages_is_read_to_its_end_past_an_empty_cursor():
    from dwim.services.mcp.connection import _every

    async def listing(cursor):
        return SimpleNamespace(tools=[cursor], next_cursor={None: "", "": "last", "last": None}[cursor])

    assert asyncio.run(_every(listing, "tools")) == [None, "", "last"]


def test_a_published_server_by_the_command_line_which_starts_it_only_for_a_call(home):
    line = f"echo $$ >> starts; exec {sys.executable} -m mcp_server_time --local-timezone UTC"
    assert "no program called" in run_dwim(home, "tools", "attach", "time", "--", "no-such-server").stderr
    for flags in ((), ("--yes",)):
        assert run_dwim(home, "tools", "attach", "time", *flags, "--", "sh", "-c", line).returncode == 0
    assert run_json(home, "tools")[1]["result"][0]["tools"] == ["mcp_time_get_current_time", "mcp_time_convert_time"]
    listed = {row["name"]: row for row in run_json(home, "capabilities")[1]}
    assert "timezone" in listed["mcp_time_get_current_time"]["parameters"]["properties"] and len(starts(home)) == 1
    done = run_dwim(home, "do", "/mcp_time_convert_time source_timezone=UTC time=12:00 target_timezone=Asia/Tokyo")
    assert "T21:00:00+09:00" in done.stdout and not done.stderr
    until(lambda: all(map(is_gone, starts(home))))


def test_the_prompt_is_usable_while_a_server_starts_and_the_server_joins_when_it_is_ready(home, tmux):
    put(home / ".config/dwim/mcp.json", json.dumps({"mcpServers": {"notes": NOTES | {"env": {"GATE": "open"}}}}))
    tmux.start()
    until((home / "starts").exists)
    tmux.enter("echo $((6 * 7))", "42"), tmux.enter("/mcp", "starting")
    tmux.enter("touch open", "notes has joined, with 3 tools")
    tmux.enter("/mcp_notes_add a=1000 b=234", "1234"), tmux.enter("exit", "dwim ended")
    until(lambda: is_gone(starts(home)[0]))
