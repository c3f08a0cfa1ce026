"""A server's tools as capabilities."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dwim.services.capability.context import Context
from dwim.services.capability.declaration import Capability, Origin, Parameter, capability
from dwim.services.capability.results import Text
from dwim.services.capability.slots import Slot
from dwim.services.failure import Failed
from dwim.services.mcp.servers import Server

_TYPED = "as_typed"
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1000


@dataclass(frozen=True, eq=False)
class ServedTool(Capability):
    given_schema: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (Parameter(_TYPED, Slot("given"), ""),)

    def schema(self) -> dict[str, Any]:
        return {"properties": {}, **self.given_schema, "type": "object"}

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The server checks the rest: its schema could name others, to be fetched from anywhere."""
        given = self._read(str(arguments[_TYPED])) if [*arguments] == [_TYPED] else dict(arguments)
        if missing := [name for name in self.given_schema.get("required", ()) if name not in given]:
            raise Failed("bad_argument", f"{self.name} needs {' '.join(f'{name}=…' for name in missing)}")
        return given

    def _read(self, typed: str) -> dict[str, Any]:
        def value_of(name: str, text: str) -> Any:
            try:
                return text if self.schema()["properties"].get(name, {}).get("type") == "string" else json.loads(text)
            except ValueError:
                return text

        try:
            if typed.startswith("{"):
                return dict(json.loads(typed))
            return {name: value_of(name, text) for name, text in (word.split("=", 1) for word in shlex.split(typed))}
        except (ValueError, RecursionError):
            names = " ".join(f"{name}=…" for name in self.schema()["properties"])
            raise Failed("bad_argument", f"Give /{self.name} JSON, or words like: {names}") from None


def capabilities_of(name: str, server: Server, tools: Iterable[Mapping[str, Any]]) -> Iterator[Capability]:
    return (_capability(name, server, tool) for tool in tools)


def _capability(name: str, server: Server, tool: Mapping[str, Any]) -> Capability:
    def call(context: Context, /, **arguments: Any) -> Text:
        text, data, has_failed = context.staff.servers.use(
            context, name, lambda connection, client: connection.call(client, tool["name"], arguments)
        )
        if has_failed:
            raise Failed("tool_failed", f"{name} says: {text[:2000]}", "unavailable")
        return Text(text, data)

    own = re.sub(r"[^a-z0-9]+", "_", f"mcp {name} {tool['name']}".lower()).strip("_")[:_LONGEST_NAME]
    only_reads = server.trusted and tool.get("annotations", {}).get("readOnlyHint") is True
    declared = capability(name=own, changes=not only_reads, opens=rf"{own}(?: (?P<{_TYPED}>.+))?")(call)
    description = " ".join(str(tool.get("description", tool["name"])).split())[:_LONGEST_DESCRIPTION].rstrip(".")
    more = {"description": description, "server": Origin(name, server.host), "given_schema": tool["inputSchema"]}
    return ServedTool(**vars(declared) | more)
