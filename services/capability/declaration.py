"""`@capability`: the one declaration from which the intent, the slash command and the docs derive."""

import inspect
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dwim.services.capability.results import Result
from dwim.services.capability.slots import Slot
from dwim.services.effects.effect import Plan
from dwim.services.failure import Failed

if TYPE_CHECKING:
    from pydantic import BaseModel

Function = Callable[..., Result | Plan]


@dataclass(frozen=True)
class Parameter:
    name: str
    slot: Slot
    required: bool


@dataclass(frozen=True)
class Capability:
    name: str
    description: str
    function: Function
    changes: bool
    phrases: tuple[str, ...]
    words: tuple[str, ...]
    family: str
    live: bool

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(name, _slot_of(kind) or Slot(name), default is ...)
            for name, (kind, default) in self._fields.items()
        )

    def schema(self) -> dict[str, Any]:
        return self._model.model_json_schema()

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        from pydantic import ValidationError

        try:
            return dict(self._model.model_validate(arguments))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise Failed("bad_argument", f"{self.name}: `{where}`: {first['msg']}.") from error

    @cached_property
    def _fields(self) -> dict[str, Any]:
        hints = typing.get_type_hints(self.function, include_extras=True)
        _context, *parameters = inspect.signature(self.function).parameters.values()
        return {p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters}

    @cached_property
    def _model(self) -> "type[BaseModel]":
        from pydantic import ConfigDict, create_model

        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **self._fields)


def capability(
    phrases: str = "", *, words: str = "", changes: bool = False, name: str = "", family: str = "", live: bool = False
) -> Callable[[Function], Capability]:
    """Declares a function `(context, **slots)`, whose docstring's first line describes it.

    `phrases` are things that people would type, one a line or between bars; the first is the example shown.
    `words` are further words that add nothing to its meaning; a word in neither is "not understood".
    `changes` must be true if it returns a plan.
    Capabilities of one `family` give the same answer from the same slots, so dwim never asks between them.
    A `live` one is cheap to repeat, and can fill a pane.
    """

    def declare(function: Function) -> Capability:
        description = (inspect.getdoc(function) or "").partition("\n")[0].rstrip(".")
        lines = tuple(filter(None, (phrase.strip() for phrase in phrases.replace("|", "\n").splitlines())))
        own = name or function.__name__
        return Capability(own, description, function, changes, lines, tuple(words.split()), family or own, live)

    return declare


def _slot_of(kind: Any) -> Slot | None:
    if isinstance(kind, Slot):
        return kind
    if isinstance(own := getattr(kind, "slot", None), Slot):
        return own
    return next(filter(None, map(_slot_of, typing.get_args(kind))), None)
