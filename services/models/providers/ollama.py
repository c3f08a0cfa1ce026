"""Ollama's own API. Its OpenAI-compatible one cannot set the window, and drops what does not fit without a word."""

import json
from typing import Any

from dwim.services.models.chat import Message, Question, Reply, ToolCall, Traits
from dwim.services.models.providers import Link, wire
from dwim.services.models.providers.openai import as_function, bearing

WINDOW = 16384
"""At most, unless `context` says more: every token of it takes memory."""


def traits(link: Link) -> Traits:
    """Asked each time, since a name can be pointed at a cloud model at any moment."""
    shown = wire.fetch(link, "/api/show", bearing(link), {"model": link.model.model})
    own = (value for name, value in shown.get("model_info", {}).items() if name.endswith(".context_length"))
    window = min(link.model.context or WINDOW, next(own, 1 << 30))
    return Traits(window, "tools" in shown.get("capabilities", ["tools"]), shown.get("remote_host", ""))


def installed(link: Link) -> list[dict[str, Any]]:
    return list(wire.fetch(link, "/api/tags", bearing(link)).get("models") or ())


def loaded(link: Link) -> list[dict[str, Any]]:
    return list(wire.fetch(link, "/api/ps", bearing(link)).get("models") or ())


def unload(link: Link) -> None:
    wire.fetch(link, "/api/generate", bearing(link), {"model": link.model.model, "keep_alive": 0, "stream": False})


def full_name(model: str) -> str:
    return model + ":latest" * (":" not in model.rpartition("/")[2])


def ask(link: Link, question: Question, traits: Traits, reply: Reply) -> None:
    options = {"num_ctx": traits.window, "num_predict": question.most_tokens}
    body: dict[str, Any] = {
        "model": link.model.model,
        "messages": [{"role": "system", "content": question.system}, *map(as_turn, question.messages)],
        "tools": [*map(as_function, question.tools)],
        "options": options,
        "truncate": False,
        "shift": False,
    }
    if question.schema:
        body |= {"format": question.schema, "logprobs": True, "think": False, "options": options | {"temperature": 0}}

    def take(event: dict[str, Any]) -> None:
        message = event.get("message", {}) if event.get("done") else event["message"]
        reply.add(message.get("content") or "", message.get("thinking") or "")
        for call in message.get("tool_calls") or ():
            written = json.dumps(call["function"].get("arguments") or {})
            reply.calls.append(ToolCall(str(call.get("id", "")), str(call["function"]["name"]), written))
            reply.add(unseen=written)
        reply.odds += [(each["token"], each["logprob"]) for each in event.get("logprobs") or ()]
        if event.get("done"):
            reply.ending = "length" if event.get("done_reason") == "length" else "done"
            reply.tokens_in, reply.tokens_out = int(event.get("prompt_eval_count", 0)), int(event.get("eval_count", 0))

    wire.stream(link, "/api/chat", bearing(link), body, take)


def as_turn(message: Message) -> dict[str, Any]:
    data: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        return data | {"tool_name": message.calls[0].name, "tool_call_id": message.calls[0].id}
    calls = [{"id": c.id, "function": {"name": c.name, "arguments": c.arguments or {}}} for c in message.calls]
    return data | ({"tool_calls": calls} if calls else {})
