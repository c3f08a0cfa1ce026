"""Inputs and the results of earlier steps, and the `{{ references }}` to them."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from dwim.services.failure import Failed

LONGEST_VALUE = 100_000
"""In bytes. Linux takes no longer variable."""
NAME = r"[A-Za-z_][\w-]*"
REFERENCE = rf"{NAME}(?:\.[\w-]+|\[\d+\])*"
PREVIOUS = "previous"
_PLACEHOLDER = re.compile(
    rf"\$?\{{\{{\s*(?:(?P<braced>{REFERENCE})|'\{{\{{')\s*\}}\}}|\$\{{(?P<plain>(?:inputs|steps)\.{REFERENCE})\}}"
)
_FIELDS = {
    **dict.fromkeys(("output", "stdout", "result", "text"), "output"),
    **dict.fromkeys(("status", "exit_code", "code"), "status"),
    **dict.fromkeys(("ok", "success", "succeeded"), "ok"),
    **dict.fromkeys(("json", "data"), "json"),
    "failed": "failed",
    "skipped": "skipped",
}


@dataclass(frozen=True)
class Mark:
    """How far one step has come."""

    state: Literal["pending", "started", "waiting", "ok", "failed", "skipped"]
    output: str = ""
    status: int = 0
    data: str = ""
    """As JSON, where a result has more than its text."""
    request: int = 0
    """While it is waiting: the one that holds its plan."""

    @property
    def is_finished(self) -> bool:
        return self.state in ("ok", "failed", "skipped")


class Unknown(Failed):
    def __init__(self, step: str) -> None:
        super().__init__("no_value", f"The step `{step}` has not run, so it has no result.")


@dataclass(frozen=True)
class Values:
    inputs: Mapping[str, str]
    results: dict[str, Mark] = field(default_factory=dict)

    def text(self, reference: str) -> str:
        name, part, path = _parts(reference, self.inputs)
        if not part:
            return self.inputs[name]
        if (mark := self.results.get(name)) is None:
            raise Unknown(name)
        if part in ("ok", "failed", "skipped"):
            return json.dumps(mark.state == part)
        if part == "status":
            return str(mark.status)
        whole = mark.data or mark.output if part == "json" else mark.output
        if len(whole.encode(errors="replace")) > LONGEST_VALUE or "\0" in whole:
            raise Failed("too_large", f"`{reference}` is over 100 KB, or is not text. Pass it on in a file.")
        return _within(whole, path, reference) if part == "json" else whole

    def fill(self, template: str) -> str:
        """For text that is only shown or compared."""
        return substitute(template, lambda reference, _: self.text(reference))


def substitute(template: str, stand_in: Callable[[str, re.Match[str]], str]) -> str:
    def replace(match: re.Match[str]) -> str:
        return stand_in(reference, match) if (reference := match["braced"] or match["plain"]) else "{{"

    return _PLACEHOLDER.sub(replace, template)


def references_in(template: str) -> list[str]:
    return [name for match in _PLACEHOLDER.finditer(template) if (name := match["braced"] or match["plain"])]


def check(reference: str, inputs: Collection[str], earlier: Collection[str]) -> None:
    """Raises ValueError unless it will have a value."""
    name, part, _ = _parts(reference, inputs)
    if name not in (earlier if part else inputs):
        known = ", ".join([*inputs, *earlier]) or "none"
        raise ValueError(f"`{reference}` is no input and no earlier step (there are: {known})")


def _parts(reference: str, inputs: Collection[str]) -> tuple[str, str, list[str]]:
    """The name; for a step, which of its fields; and the path within that."""
    words = re.findall(r"[\w-]+", reference)
    kind = words.pop(0) if words[0] in ("inputs", "steps") and words[1:] else ""
    name, *rest = words
    if not rest and (kind == "inputs" or (not kind and name in inputs)):
        return name, "", []
    part = _FIELDS.get(rest[0] if rest else "output")
    if kind == "inputs" or not part or (rest[1:] and part != "json"):
        raise ValueError(f"`{reference}` has no meaning. A step has output, status, ok, failed, skipped and json")
    return name, part, rest[1:]


def _within(text: str, path: list[str], reference: str) -> str:
    try:
        value: Any = json.loads(text)
        for key in path:
            value = value[int(key) if isinstance(value, list) else key]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise Failed("no_value", f"`{reference}` is not in that result, which begins: {text[:80]}") from error
    return value if isinstance(value, str) else json.dumps(value)
