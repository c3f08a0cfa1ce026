"""The tools that a model is offered, and their outcomes in words that it can use."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from dwim.services.agent.relevance import FOUND, ranked
from dwim.services.capability.context import Context
from dwim.services.capability.declaration import Capability
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.registry import is_built_in
from dwim.services.capability.results import Diff, Table, Text, result_data
from dwim.services.failure import Failed
from dwim.services.models.chat import Tool
from dwim.services.models.fitting import excerpt
from dwim.services.policy.patterns import names_capability

LONGEST_RESULT = 8000
FIND_TOOLS = "find_tools"
_RELEVANT, _FEW_SERVED, _FEW_NAMED, _MOST_ROWS = 0.3, 8, 30, 60
_OF_A_SELECTOR = ("paths", "where", "names", "type", "content", "min_size", "depth", "order", "limit")
"""The fields that explain themselves. For the rest, a model knows `find`."""
_ABOUT_ITSELF = ("attempts", "budget")


def _tool(name: str, description: str, *required: str, **parameters: Mapping[str, Any]) -> Tool:
    properties = {name: {"type": "string", **schema} for name, schema in parameters.items()}
    return Tool(name, description, {"type": "object", "properties": properties, "required": [*required]})


OWN = (
    _tool(
        "run",
        "Run a bash command in the folder. It has no terminal, and no network unless you name hosts.",
        "command",
        command={},
        hosts={"type": "array", "items": {"type": "string"}, "description": "Hosts it must reach; the user is asked"},
    ),
    _tool("read", "Read a text file.", "path", path={}, line={"type": "integer", "description": "The first line"}),
    _tool(
        "edit",
        "Replace the one place where `old` stands in a file. With no `old`, write the whole file.",
        "path",
        "new",
        path={},
        old={},
        new={},
    ),
    _tool(FIND_TOOLS, "Get more tools: for the system, git, the network, memory and attached servers.", "job", job={}),
)


class Toolbox:
    def __init__(self, patterns: Sequence[str] | None, has_walls: bool, may_leave: bool) -> None:
        """`may_leave`: whether a tool may send something off the machine."""
        self._patterns, self._has_walls, self._may_leave = patterns, has_walls, may_leave
        self.offered = {tool.name: tool for tool in OWN if self._is_named(tool.name)}

    def stock(self, context: Context, task: str) -> None:
        usable = [capability for capability in context.registry if self._is_worth_offering(capability)]
        served = [capability for capability in usable if capability.server]
        always = [capability for capability in usable if capability.name in _ABOUT_ITSELF]
        self._offer(always + served * (len(served) <= _FEW_SERVED))
        if self._patterns is not None:
            self._offer([each for each in usable if len(usable) <= _FEW_NAMED or each.name in self._patterns])
        if self._patterns is None or len(usable) > _FEW_NAMED:
            self.offered |= {tool.name: tool for tool in OWN if tool.name == FIND_TOOLS}
            self.find(context, task)

    def find(self, context: Context, job: str) -> list[str]:
        """Offers the most relevant, and returns their names."""
        usable, encoder = [each for each in context.registry if self._is_worth_offering(each)], None
        with contextlib.suppress(Failed):
            encoder = context.memory.encoder()
        nearest = ranked(job, usable, encoder, context.staff.folders.cache)[:FOUND]
        self._offer(best := [capability for score, capability in nearest if score > _RELEVANT * bool(encoder)])
        return [capability.name for capability in best]

    def admits(self, capability: Capability) -> bool:
        """What is not offered may still be called: the gate is the wall, and not this list."""
        stays_here = self._may_leave or not capability.server or not capability.server.host
        return self._is_named(capability.name) and stays_here and not capability.delegates

    def _is_named(self, name: str) -> bool:
        return self._patterns is None or names_capability(self._patterns, name)

    def _is_worth_offering(self, capability: Capability) -> bool:
        if capability.personal or not self.admits(capability):
            return False
        if self._patterns is not None or not is_built_in(capability):
            return True
        # Its own tools change files inside the sandbox, where the catalogue's would change the real ones.
        is_beside = capability.changes and self._has_walls and not capability.outside
        return not (is_beside or capability.is_for_viewports or capability.name.startswith("sandbox"))

    def _offer(self, capabilities: Sequence[Capability]) -> None:
        for each in capabilities:
            self.offered[each.name] = Tool(each.name, each.about, lean_schema(each))


def lean_schema(capability: Capability) -> dict[str, Any]:
    schema = capability.schema()
    return schema if capability.server else dict(_lean(schema, schema))


def _lean(part: Any, whole: Mapping[str, Any]) -> Any:
    """Without what costs a small model tokens and tells it nothing, and without what some servers cannot follow."""
    if not isinstance(part, dict):
        return [_lean(each, whole) for each in part] if isinstance(part, list) else part
    if reference := part.get("$ref"):
        others = {**whole["$defs"]}  # one that holds its like is spelt out once
        return _lean(others.pop(reference.rpartition("/")[2], {"type": "object"}), {"$defs": others})
    if len(options := [each for each in part.get("anyOf", ()) if each != {"type": "null"}]) == 1:
        return _lean(options[0], whole)
    left_out = ("title", "default", "$defs", "format", "additionalProperties", "prefixItems")
    lean = {key: _lean(value, whole) for key, value in part.items() if key not in (*left_out, "properties")}
    if "properties" in part:
        lean["properties"] = {
            name: _lean(value, whole)
            for name, value in part["properties"].items()
            if part.get("title") != "Selector" or name in _OF_A_SELECTOR
        }
    return lean | ({"items": {}} if "prefixItems" in part else {})


def in_words(outcome: Outcome) -> str:
    result, plan, failure = outcome.result, outcome.plan, outcome.failure
    lines = [plan.trial.output] if plan and plan.trial else []
    if isinstance(result, Text | Diff):
        lines += [result.text]
    elif isinstance(result, Table):
        lines += [json.dumps(row, ensure_ascii=False, default=str) for row in result.rows[:_MOST_ROWS]]
        lines += [f"[This is an excerpt: {_MOST_ROWS} rows of {len(result.rows):,}.]"] * (len(result.rows) > _MOST_ROWS)
    elif result:
        lines += [json.dumps(result_data(result), ensure_ascii=False, default=str)]
    ending = [result.note] if result else []
    if plan and not failure:
        ending += [f"Done: {plan.title}" if outcome.applied else f"Not done, as this is a dry run: {plan.title}"]
    if failure:
        instead = f" Instead: {'; '.join(failure.alternatives)}." * bool(failure.alternatives)
        ending += [f"Failed ({failure.code}): {failure.message}{instead}"]
    return "\n".join(filter(None, (excerpt("\n".join(lines), LONGEST_RESULT), *ending))) or "It printed nothing."
