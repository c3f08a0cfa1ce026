"""Anthropic's Messages API."""

import itertools
from collections.abc import Iterator
from typing import Any

from dwim.services.models.chat import Message, Question, Reply, ToolCall, Traits
from dwim.services.models.providers import Link, wire

_WINDOW = 200_000
_COUNTED_IN = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def traits(link: Link) -> Traits:
    return Traits(link.model.context or _WINDOW)


def ask(link: Link, question: Question, traits: Traits, reply: Reply) -> None:
    turns = itertools.groupby(question.messages, lambda message: "assistant" if message.role == "assistant" else "user")
    body: dict[str, Any] = {
        "model": link.model.model,
        "system": question.system,
        "messages": [{"role": role, "content": [b for m in group for b in _blocks(m)]} for role, group in turns],
        "max_tokens": question.most_tokens,
        "stream": True,
    }
    if question.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in question.tools
        ]
    if question.schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": question.schema}}
    calls: dict[int, ToolCall] = {}

    def take(event: dict[str, Any]) -> None:
        kind, block, delta = event["type"], event.get("content_block", {}), event.get("delta", {})
        if kind == "message_start":
            reply.tokens_in = sum(int(event["message"]["usage"].get(name) or 0) for name in _COUNTED_IN)
        elif block.get("type") == "tool_use":
            reply.calls.append(calls.setdefault(event["index"], ToolCall(str(block["id"]), str(block["name"]))))
        elif block.get("type") in ("thinking", "redacted_thinking"):
            reply.thoughts.append(block)
        elif kind == "content_block_delta":
            reply.add(delta.get("text", ""), delta.get("partial_json", "") + delta.get("thinking", ""))
            if "partial_json" in delta:
                calls[event["index"]].written += delta["partial_json"]
            for part in {"thinking", "signature"} & delta.keys():
                reply.thoughts[-1][part] = reply.thoughts[-1].get(part, "") + delta[part]
        elif kind == "message_delta":
            is_cut = delta.get("stop_reason") in ("max_tokens", "model_context_window_exceeded")
            reply.ending, reply.tokens_out = "length" if is_cut else "done", int(event["usage"]["output_tokens"])

    wire.stream(link, "/v1/messages", {"x-api-key": link.key, "anthropic-version": "2023-06-01"}, body, take)


def _blocks(message: Message) -> Iterator[dict[str, Any]]:
    if message.role == "tool":
        yield {"type": "tool_result", "tool_use_id": message.calls[0].id, "content": message.text}
        return
    yield from map(dict, message.thoughts)
    if message.text:  # an empty block is refused
        yield {"type": "text", "text": message.text}
    for call in message.calls:
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments or {}}
