"""What is asked of a language model and what comes back, in no provider's terms."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from dwim.services.failure import Failed

LONGEST_REPLY = 1 << 20
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_WRAPPED = re.compile(r"```[\w-]*[ \t]*\r?\n?(.*?)```|<tool_call>(.*?)</tool_call>", re.DOTALL)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    written: str = ""
    """Its arguments, as the model wrote them."""

    @property
    def arguments(self) -> dict[str, Any] | None:
        """None unless they are a JSON object."""
        value = json_in(self.written or "{}")
        return value if isinstance(value, dict) else None


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: Sequence[ToolCall] = ()
    """The assistant's; for a tool, the one that it answers."""
    thoughts: Sequence[Mapping[str, Any]] = ()
    """Signed blocks that Anthropic wants back with the results of the calls."""


@dataclass(frozen=True)
class Question:
    system: str
    messages: Sequence[Message]
    """The first is the user's."""
    background: str = ""
    """It goes before the first message. Where room is short, its end is left out."""
    tools: Sequence[Tool] = ()
    """Where room is short, the last go first."""
    schema: Mapping[str, Any] | None = None
    most_tokens: int = 1 << 20


@dataclass(frozen=True)
class Traits:
    window: int
    calls_tools: bool = True
    remote_host: str = ""
    """Where a local server would relay the question."""


@dataclass
class Reply:
    """A provider fills it in as the stream arrives."""

    on_text: Callable[[str], None] = field(default=lambda text: None, repr=False)
    written: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    thoughts: list[dict[str, Any]] = field(default_factory=list)
    odds: list[tuple[str, float]] = field(default_factory=list)
    """Of a constrained answer: each token with its log-probability, where the server gives them."""
    size: int = 0
    """Of all that has arrived, thinking included."""
    ending: Literal["", "done", "length"] = ""
    tokens_in: int | None = None
    tokens_out: int | None = None
    billed: float | None = None
    """In dollars, where the server says."""

    @property
    def text(self) -> str:
        return _THINKING.sub("", self.written).strip()

    def add(self, text: str = "", unseen: str = "") -> None:
        self.size += len(text) + len(unseen)
        if self.size > LONGEST_REPLY:
            raise Fault("nonsense", "its answer passed 1 MB")
        if text:
            self.written += text
            self.on_text(self.text)


class Fault(Failed):
    """One model could not answer. The message completes "NAME: …"."""

    def __init__(self, code: str, message: str, retryable: bool = False, wait: float | None = None) -> None:
        super().__init__(code, message, "unavailable", retryable)
        self.wait = wait
        """Seconds that the server asked for."""


def json_in(text: str) -> Any:
    """The JSON that a text is, or that it wraps in a fence; else None."""
    for candidate in (text, *(match[1] or match[2] or "" for match in _WRAPPED.finditer(text))):
        try:
            return json.loads(candidate, strict=False)
        except (ValueError, RecursionError):
            continue
    return None


def take_written_calls(reply: Reply, tools: Sequence[Tool]) -> None:
    """Small models write a call into their text, bare or wrapped, where their server expects it elsewhere."""
    wrapped = [match[0] for match in _WRAPPED.finditer(reply.text)]
    for written in () if reply.calls else wrapped or [reply.text]:
        value = json_in(written)
        if isinstance(value, dict) and any(tool.name == value.get("name") for tool in tools):
            arguments = value.get("arguments", value.get("parameters"))
            if arguments is not None:
                text = arguments if isinstance(arguments, str) else json.dumps(arguments)
                reply.calls.append(ToolCall("", value["name"], text))
                reply.written = reply.written.replace(written, "")
