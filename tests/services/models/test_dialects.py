"""Tool calls in Ollama's and Anthropic's streams, which the real model is too small to make. The events follow their SDKs' types."""

import json

import pytest

from dwim.services.failure import Failed
from dwim.services.models.chat import Message, Question, Tool
from scripted import Raw, events

TOOLS = [Tool("run", "Runs", {"type": "object"})]
OLLAMA = {"/api/show": {"capabilities": ["completion", "tools"]}, "/api/ps": {}, "/api/tags": {}}


def lines(*each):
    return Raw("".join(f"{json.dumps(event)}\n" for event in each), kind="application/x-ndjson")


def with_results(asker, reply):
    messages = [Message("user", "Go"), Message("assistant", reply.text, reply.calls, reply.thoughts)]
    asker.ask(question=Question("", [*messages, *(Message("tool", "ok", [call]) for call in reply.calls)], tools=TOOLS))


def test_ollamas_calls_have_objects_and_may_have_no_ids(asker, scripted):
    message = {
        "content": "",
        "tool_calls": [{"function": {"name": "run", "arguments": {"command": each}}} for each in "ab"],
    }
    server = scripted(lines({"message": message}, {"done": True, "eval_count": 3}), pages=OLLAMA)
    asker.has({"a": server.entry(kind="ollama")})
    reply = asker.ask(tools=TOOLS).reply
    assert [call.arguments["command"] for call in reply.calls] == ["a", "b"] and len(
        {call.id for call in reply.calls}
    ) == 2
    with_results(asker, reply)
    request = server.requests[1]
    assert (request["truncate"], request["shift"], request["options"]["num_ctx"]) == (False, False, 16384)
    assert (
        request["messages"][2]["tool_calls"][0]["function"]["arguments"] == {"command": "a"}
        and request["messages"][3]["tool_name"] == "run"
    )


def test_ollama_fails_in_mid_stream_under_status_200(asker, scripted):
    asker.has(
        {
            "a": scripted(lines({"message": {"content": "Half"}}, {"error": "the runner died"}), pages=OLLAMA).entry(
                kind="ollama"
            )
        }
    )
    with pytest.raises(Failed, match="the runner died"):
        asker.ask()


def test_anthropics_thinking_goes_back_signed_and_its_results_in_one_turn(asker, scripted):
    def block(index, start, *deltas):
        return [
            {"type": "content_block_start", "index": index, "content_block": start},
            *({"type": "content_block_delta", "index": index, "delta": each} for each in deltas),
        ]

    stream = events(
        {"type": "message_start", "message": {"usage": {"input_tokens": 5, "cache_read_input_tokens": 20}}}, {"type": "ping"},
        *block(0, {"type": "thinking", "thinking": ""}, {"thinking": "hm"}, {"signature": "sig"}),
        *block(1, {"type": "tool_use", "id": "t1", "name": "run", "input": {}}, {"partial_json": '{"comm'}, {"partial_json": 'and": "a"}'}),
        *block(2, {"type": "tool_use", "id": "t2", "name": "run", "input": {}}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}}, {"type": "message_stop"},
    )  # fmt: skip
    asker.env["OWN_KEY"] = "the-own-key"
    asker.has({"a": (server := scripted(Raw(stream))).entry(kind="anthropic", key="OWN_KEY")})
    reply = asker.ask(tools=TOOLS).reply
    assert ([call.arguments for call in reply.calls], reply.tokens_in, reply.tokens_out) == (
        [{"command": "a"}, {}],
        25,
        9,
    )
    with_results(asker, reply)
    _, assistant, results = server.requests[1]["messages"]
    assert assistant["content"][0] == {"type": "thinking", "thinking": "hm", "signature": "sig"}
    assert [each["tool_use_id"] for each in results["content"]] == ["t1", "t2"] and server.headers[0][
        "x-api-key"
    ] == "the-own-key"
