"""Writes the reference page of intents from the registry: `make reference`."""

import itertools
from importlib import import_module

from dwim.intents.questions import example
from dwim.services.capability.declaration import Capability, Parameter
from dwim.services.capability.registry import Registry, is_built_in

_HEAD = """# Intents

Generated from the registry by `make reference`. Each intent is also a slash command, such as `/disk_usage src`.

A slot with `?` is optional, and `a/b` lists a choice, the default first. `files` is
[the selector](english.md#choosing-files). A plan is shown first, and applied only on Enter. An offer is a command that
goes to the prompt.
"""


def page(registry: Registry) -> str:
    parts = [_HEAD]
    for module, group in itertools.groupby(filter(is_built_in, _by_module(registry)), _module):
        about = (import_module(module).__doc__ or "").partition("\n")[0].partition(". ")[0].rstrip(".")
        rows = "".join(map(_row, group))
        parts.append(f"## {about}\n\n| Intent | Does | Say | Slots | Acts by |\n|---|---|---|---|---|\n{rows}")
    return "\n".join(parts)


def _module(capability: Capability) -> str:
    return capability.function.__module__


def _by_module(registry: Registry) -> list[Capability]:
    return sorted(registry, key=lambda capability: (_module(capability), capability.function.__code__.co_firstlineno))


def _row(capability: Capability) -> str:
    slots = ", ".join(_slot(capability, parameter) for parameter in capability.parameters)
    acts = "plan" if capability.changes else "offer" if capability.careful else ""
    return f"| `{capability.name}` | {capability.description} | {example(capability)} | {slots} | {acts} |\n"


def _slot(capability: Capability, parameter: Parameter) -> str:
    if parameter.slot.reader != "choice":
        return parameter.name + "?" * (not parameter.required)
    schema = capability.schema()["properties"][parameter.name]
    values = schema.get("anyOf", [schema])[0]["enum"]
    return "/".join(sorted(values, key=lambda value: value != parameter.default))
