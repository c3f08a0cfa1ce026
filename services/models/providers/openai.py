"""Chat completions, as OpenAI, llama.cpp, vLLM, LM Studio, OpenRouter and many others serve them."""

import json
from dataclasses import asdict
from typing import Any

from dwim.services.models.chat import Message, Question, Reply, Tool, ToolCall, Traits
from dwim.services.models.providers import Link, wire

_WINDOWS = {True: 8192, False: 100_000}
"""Where none is given, by whether the model is local. A server that has less says so, and is asked again."""


def traits(link: Link) -> Traits:
    return Traits(link.model.context or _WINDOWS[link.model.is_local])


def listed(link: Link) -> dict[str, int | None]:
    """The server's models, with their windows where it says."""

    def window(entry: dict[str, Any]) -> int | None:
        stated = entry.get("max_model_len") or entry.get("context_length") or entry.get("meta", {}).get("n_ctx")
        return stated if isinstance(stated, int) else None

    return {str(entry["id"]): window(entry) for entry in wire.fetch(link, "/models", bearing(link)).get("data", ())}


def ask(link: Link, question: Question, traits: Traits, reply: Reply) -> None:
    model, places = link.model, dict[object, ToolCall]()
    body: dict[str, Any] = {
        "model": model.model,
        "messages": [{"role": "system", "content": question.system}, *map(_message, question.messages)],
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_completion_tokens" if model.host == "api.openai.com" else "max_tokens": question.most_tokens,
    }
    if question.tools:
        body["tools"] = [*map(as_function, question.tools)]
    if question.schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": question.schema}}
        body |= {"temperature": 0, "logprobs": True} if model.is_local else {}  # hosted reasoning models refuse both

    def take_call(part: dict[str, Any]) -> None:
        """Some servers number no call, or every call 0; then a new id starts the next."""
        call, function = places.get(part.get("index")), part.get("function") or {}
        if call is None or (part.get("id") and call.id and part["id"] != call.id):
            reply.calls.append(call := ToolCall())
            places[part.get("index")] = call
        written = function.get("arguments") or ""
        written = written if isinstance(written, str) else json.dumps(written)
        call.id, call.name = str(part.get("id") or call.id), str(function.get("name") or call.name)
        call.written += written
        reply.add(unseen=written or call.name)

    def take(event: dict[str, Any]) -> None:
        if usage := event.get("usage"):
            reply.tokens_in, reply.tokens_out = int(usage["prompt_tokens"]), int(usage["completion_tokens"])
            reply.billed = float(usage["cost"]) if isinstance(usage.get("cost"), int | float) else None
        for choice in (event.get("choices") or ()) if usage else event["choices"]:
            delta = choice.get("delta") or choice.get("message") or {}
            reply.add(delta.get("content") or "", delta.get("reasoning_content") or delta.get("reasoning") or "")
            for part in delta.get("tool_calls") or ():
                take_call(part)
            reply.odds += [(t["token"], t["logprob"]) for t in (choice.get("logprobs") or {}).get("content") or ()]
            if (reason := choice.get("finish_reason")) or "message" in choice:
                reply.ending = "length" if reason == "length" else "done"

    wire.stream(link, "/chat/completions", bearing(link), body, take)


def as_function(tool: Tool) -> dict[str, Any]:
    return {"type": "function", "function": asdict(tool)}


def bearing(link: Link) -> dict[str, str]:
    return {"Authorization": f"Bearer {link.key}"} if link.key else {}


def _message(message: Message) -> dict[str, Any]:
    data: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        return data | {"tool_call_id": message.calls[0].id}
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments or {})},
        }
        for call in message.calls
    ]
    return data | ({"tool_calls": calls} if calls else {})
