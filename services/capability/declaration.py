"""`@capability`: the one declaration from which the intent, the slash command and the docs derive."""

import inspect
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Launch, Offer, OpenTerminal, Privacy, Result, Resumed, Text, Visit, Watch
from dwim.services.capability.slots import Reach, Slot
from dwim.services.effects.effect import Plan
from dwim.services.failure import Failed

if TYPE_CHECKING:
    from pydantic import BaseModel

Function = Callable[..., Result | Plan | Outcome]
Mark = TypeVar("Mark", Slot, Reach)


@dataclass(frozen=True)
class Parameter:
    name: str
    slot: Slot
    default: Any
    reach: str = ""

    @property
    def required(self) -> bool:
        return self.default is ...


@dataclass(frozen=True)
class Origin:
    """The MCP server that a tool is from."""

    name: str
    host: str
    """Empty on this machine."""


@dataclass(frozen=True, eq=False)
class Capability:
    name: str
    description: str
    function: Function
    changes: bool
    phrases: tuple[str, ...]
    words: tuple[str, ...]
    family: str
    live: bool
    shell: str
    opens: str
    guides: bool
    recalls: bool
    selects: bool
    personal: bool
    cost: float
    off_record: bool
    assists: bool
    outside: bool
    leaves_traces: bool
    never: str = ""
    server: Origin | None = None

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @cached_property
    def about(self) -> str:
        """For a model: the description, and the rest of the docstring."""
        rest = "" if self.server else (inspect.getdoc(self.function) or "").partition("\n")[2]
        return " ".join(f"{self.description}. {rest}".split())

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(
                name, _mark(kind, Slot) or Slot("given"), default, reach.kind if (reach := _mark(kind, Reach)) else ""
            )
            for name, (kind, default) in self._fields.items()
        )

    @cached_property
    def readers(self) -> frozenset[str]:
        return frozenset(parameter.slot.reader for parameter in self.parameters)

    @cached_property
    def careful(self) -> bool:
        """Whether it changes something, or offers a command that does. Then every word must be understood."""
        return self.changes or self._hints.get("return") in (Offer, Privacy)

    @property
    def delegates(self) -> bool:
        """Whether it has an agent make calls, and returns what came of those."""
        return self._hints.get("return") is Outcome

    @property
    def plans(self) -> bool:
        """Whether calling it only says what it would do."""
        return self.changes and not (self.server or self.delegates)

    @property
    def is_for_viewports(self) -> bool:
        """Whether what it takes or gives means something only in a conversation with the user."""
        return bool(self.returns & {Launch, Offer, OpenTerminal, Resumed, Visit, Watch}) or "answer" in self.readers

    @property
    def is_for_programs(self) -> bool:
        """Whether to offer it to a client that calls by name."""
        needs_a_screen = self.returns <= {Launch, OpenTerminal, Resumed, Watch} or "answer" in self.readers
        return not (self.personal or needs_a_screen)

    @property
    def only_reads(self) -> bool:
        return not (self.changes or self.leaves_traces)

    @property
    def reaches_out(self) -> bool:
        """Whether it may deal with more than this machine."""
        reaches = {parameter.reach for parameter in self.parameters}
        return bool(self.server or self.delegates or reaches & {"host", "network", "command"})

    @cached_property
    def returns(self) -> frozenset[type]:
        return frozenset(typing.get_args(hint := self._hints.get("return", Text)) or (hint,))

    def data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "parameters": self.schema(),
            "changes": self.changes,
        }

    def schema(self) -> dict[str, Any]:
        return self._model.model_json_schema()

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if not (arguments or any(parameter.required for parameter in self.parameters)):
            return {parameter.name: parameter.default for parameter in self.parameters}  # pydantic takes 60 ms to load
        from pydantic import ValidationError

        selectors = {parameter.name for parameter in self.parameters if parameter.slot.reader == "files"}
        names = {
            key: [value] if isinstance(value, str) else value for key, value in arguments.items() if key in selectors
        }
        as_paths = {key: {"paths": value} for key, value in names.items() if isinstance(value, list)}
        try:
            return dict(self._model.model_validate({**arguments, **as_paths}))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise Failed("bad_argument", f"{self.name}: `{where}`: {first['msg']}.") from error

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return typing.get_type_hints(self.function, include_extras=True)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        _context, *parameters = inspect.signature(self.function).parameters.values()
        return {p.name: (self._hints[p.name], ... if p.default is p.empty else p.default) for p in parameters}

    @cached_property
    def _model(self) -> "type[BaseModel]":
        from pydantic import ConfigDict, create_model

        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **self._fields)


def capability(
    phrases: str = "",
    *,
    words: str = "",
    changes: bool = False,
    name: str = "",
    family: str = "",
    live: bool = False,
    shell: str = "",
    opens: str = "",
    guides: bool = False,
    recalls: bool = False,
    selects: bool = False,
    personal: bool = False,
    cost: float = 0,
    off_record: bool = False,
    assists: bool = False,
    outside: bool = False,
    leaves_traces: bool = False,
    never: str = "",
) -> Callable[[Function], Capability]:
    """Declares a function `(context, **slots)`, whose docstring's first line describes it, and whose rest
    tells a model when to pick it.

    `phrases` are things that people would type, one a line or between bars; the first is the example shown. More
    can stand in a file beside the module, `NAME.phrases`.
    `words` are further words that add nothing to its meaning.
    `changes` must be true if it returns a plan.
    Capabilities of one `family` give the same answer from the same slots, so dwim never asks between them.
    A `live` one is cheap to repeat, and can fill a pane.
    `shell` is the plain command that does the same, such as `git log[ -n {count}][ --all{remote=yes}]`. A part in
    brackets stands only if its slots are filled, or have the value given; for text, that can be `lowercase`.
    A line that matches the pattern `opens` needs no model: the pattern's groups are the arguments, as typed.
    A line in which the pattern `never` is found, outside quotes, only looks like this one's and is not taken for it.
    The one that `guides` is asked about "how do I" questions, and about lines that no other covers.
    The one that `recalls` is asked before it, in case a note has the answer.
    One that `selects` only lists what its selector chooses, so "X and delete them" can be one request.
    A `personal` one is for the user alone: no policy opens it to another principal.
    `cost` is what one call takes from the policy's budgets, in dollars.
    The user's calls of an `off_record` one are not remembered, and are logged without their text.
    The one that `assists` gets the lines that no other covers, once there is a language model.
    What one changes `outside`, such as a process, no sandbox can; so it is offered to an agent that has one.
    One that `leaves_traces` has no plan, and yet changes something of dwim's own, such as a sandbox or a notice.
    """
    if not 0 <= cost <= 1e6:
        raise ValueError("cost must be from 0 to a million")

    def declare(function: Function) -> Capability:
        description = (inspect.getdoc(function) or "").partition("\n")[0].rstrip(".")
        lines = tuple(filter(None, (phrase.strip() for phrase in phrases.replace("|", "\n").splitlines())))
        own = name or function.__name__
        return Capability(
            own,
            description,
            function,
            changes,
            lines,
            tuple(words.split()),
            family or own,
            live,
            shell,
            opens,
            guides,
            recalls,
            selects,
            personal,
            cost,
            off_record,
            assists,
            outside,
            leaves_traces,
            never,
        )

    return declare


def _mark(kind: Any, wanted: type[Mark]) -> Mark | None:
    """From anywhere in a parameter's type."""
    own = next((each for each in (kind, getattr(kind, "slot", None)) if isinstance(each, wanted)), None)
    return own or next(filter(None, (_mark(inner, wanted) for inner in typing.get_args(kind))), None)
