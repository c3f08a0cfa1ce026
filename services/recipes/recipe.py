"""The shape of a recipe's file."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar

from dwim.services.config.yaml_file import parse_yaml
from dwim.services.failure import Failed
from dwim.services.recipes import values
from dwim.services.recipes.commands import command_of
from dwim.services.recipes.conditions import Condition
from dwim.services.system import units

KINDS = ("run", "do", "agent", "approve", "parallel")
MOST_STEPS, MOST_RETRIES, LONGEST_STEP = 200, 100, 20_000
Shape = TypeVar("Shape")
_MISREAD_COMMAND = re.compile(
    r"near `(?:- +)?(?:(?:run|do|agent|approve|if|when): |(?<=- )(?!\w+:))(?!.*not tabs)"
    r"|: `\w[^`]* [^`]*` is not a setting"
)
_QUOTING = "Text that has `: ` in it, or starts with [ or {, needs quotes, or a line of its own under `run: |`."


def _also_spelt(**spellings: str) -> Callable[[type[Shape]], type[Shape]]:
    """Further keys for each field, since people bring their words from other tools, and `if` can name no field."""
    meant = {other: own for own, others in spellings.items() for other in others.split()}

    def add(shape: Any) -> Any:
        def make(self: Shape, /, **given: Any) -> None:
            keys = {meant.get(key, key): key for key in given}
            if twice := next((key for key in given if key not in keys.values()), None):
                raise ValueError(f"{twice}: it means the same as `{keys[meant.get(twice, twice)]}`. Keep one")
            try:
                plain(self, **{own: given[key] for own, key in keys.items()})
            except ValueError as error:
                own, _, message = str(error).partition(": ")
                raise ValueError(f"{keys.get(own, own)}: {message}") from error

        plain, shape.__init__ = shape.__init__, make
        shape.__annotations__ |= {other: shape.__annotations__[own] for other, own in meant.items()}
        return shape

    return add


def _checked(key: str, check: Callable[[str], object], text: str) -> None:
    try:
        if text:
            check(text)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from error


@dataclass(frozen=True)
class Input:
    name: str = ""
    default: str | None = None
    description: str = ""
    required: bool = False
    type: str = ""
    """For the reader: every value is text."""

    @staticmethod
    def shorthand(text: str) -> str:
        return "default"


@dataclass(frozen=True)
class ListedInput(Input):
    @staticmethod
    def shorthand(text: str) -> str:
        return "name"


@_also_spelt(times="count max", delay="backoff wait")
@dataclass(frozen=True)
class Retries:
    times: int = 0
    attempts: int = 0
    delay: str = ""

    def __post_init__(self) -> None:
        _checked("delay", units.seconds_in, self.delay)

    @staticmethod
    def shorthand(text: str) -> str:
        return "times"


@_also_spelt(
    when="if condition",
    timeout="time_out",
    retries="retry",
    fallback="fallbacks on_failure on_error",
    safe_to_repeat="repeatable idempotent safe",
    continue_on_error="ignore_errors",
)
@dataclass(frozen=True)
class Step:
    advice: ClassVar[dict[str, str]] = {
        **dict.fromkeys(("cmd", "command", "script", "shell", "bash", "sh"), "A command goes under `run`."),
        **dict.fromkeys(("env", "environment"), "Set it in the command, as in: NAME=value make"),
        **dict.fromkeys(("cwd", "dir", "working_directory"), "Go there in the command, as in: cd web && make"),
        **dict.fromkeys(("needs", "depends_on"), "Steps run in their order, and `if` can test an earlier one."),
    }

    run: str = ""
    do: str = ""
    agent: str = ""
    approve: str = ""
    parallel: "list[Step]" = field(default_factory=list)
    id: str = ""
    name: str = ""
    description: str = ""
    when: str = ""
    timeout: str = ""
    retries: Retries = field(default_factory=Retries)
    retry_delay: str = ""
    fallback: "list[Step]" = field(default_factory=list)
    continue_on_error: bool = False
    safe_to_repeat: bool = False
    hosts: list[str] = field(default_factory=list)
    sandbox: bool | None = None
    line: int = 0

    def __post_init__(self) -> None:
        given = [kind for kind in KINDS if str(getattr(self, kind) or "").strip()]
        if len(given) != 1:
            raise ValueError(f"{given[1] if given else 'run'}: a step has just one of {', '.join(KINDS)}")
        if len(self.text) > LONGEST_STEP or "\0" in self.text:
            raise ValueError(f"{self.kind}: it must be text of at most {LONGEST_STEP:,} characters")
        if self.id and not re.fullmatch(values.NAME, self.id):
            raise ValueError("id: use letters, digits, dashes and underscores, with a letter first")
        if not 0 < self.attempts <= MOST_RETRIES + 1:
            raise ValueError(f"retries: it must be from 0 to {MOST_RETRIES}")
        if self.parallel and (self.timeout or self.attempts > 1):
            raise ValueError(f"{'timeout' if self.timeout else 'retries'}: put it on the steps inside the group")
        _checked("timeout", units.seconds_in, self.timeout)
        _checked("retry_delay", units.seconds_in, self.retry_delay)
        _checked("when", Condition, self.when)
        _checked("run", command_of, self.run)

    @staticmethod
    def shorthand(text: str) -> str:
        return "run"

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def text(self) -> str:
        return (self.run or self.do or self.agent or self.approve).strip()

    @property
    def key(self) -> str:
        """What later steps call it."""
        return self.id or re.sub(r"[^\w-]+", "_", self.name)

    @property
    def shown(self) -> str:
        return {"run": "$ ", "do": "", "parallel": "side by side:"}.get(self.kind, f"{self.kind}: ") + self.text

    @property
    def in_one_line(self) -> str:
        return " ↵ ".join(" ".join(line.split()) for line in self.shown.splitlines() if line.strip())

    @property
    def attempts(self) -> int:
        return self.retries.attempts or self.retries.times + 1

    @property
    def delay(self) -> float:
        return units.seconds_in(self.retry_delay or self.retries.delay or "1")


@dataclass(frozen=True)
class Recipe:
    advice: ClassVar[dict[str, str]] = dict.fromkeys(KINDS, "Put it in a list under `steps`.")

    name: str = ""
    description: str = ""
    inputs: dict[str, Input] | list[ListedInput] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    worktree: bool | None = None
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("name: it is missing. A recipe has a name and steps")
        if not 0 < len(list(every_step(self.steps))) <= MOST_STEPS:
            raise ValueError(f"steps: a recipe has from 1 to {MOST_STEPS} of them")
        if (odd := next((name for name in self.declared if not re.fullmatch(values.NAME, name)), None)) is not None:
            raise ValueError(f'inputs: "{odd}" cannot name one. Use letters, digits, dashes and underscores')

    @property
    def declared(self) -> Mapping[str, Input]:
        return self.inputs if isinstance(self.inputs, dict) else {each.name: each for each in self.inputs}

    @property
    def slug(self) -> str:
        return slug_of(self.name)

    def inputs_from(self, given: Mapping[str, str]) -> dict[str, str]:
        if unknown := next((name for name in given if name not in self.declared), None):
            known = ", ".join(self.declared) or "none"
            raise Failed("bad_argument", f"{self.name} has no input `{unknown}`. It has: {known}.")
        inputs = {name: given.get(name, each.default) for name, each in self.declared.items()}
        if missing := [name for name, value in inputs.items() if value is None]:
            about = "; ".join(f"{name}: {text}" for name in missing if (text := self.declared[name].description))
            wanted = " ".join(f"{name}=…" for name in missing) + f" ({about})" * bool(about)
            raise Failed("bad_argument", f"{self.name} needs an input. Add {wanted}")
        return {name: value or "" for name, value in inputs.items()}


def slug_of(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower())[:40].strip("-") or "recipe"


def numbered(steps: Sequence[Step], within: str = "") -> list[tuple[str, Step]]:
    """With their places: 2, then 2.1 in its group, and 2f1 in its fallback."""
    return [(f"{within}{number}", step) for number, step in enumerate(steps, 1)]


def every_step(steps: Sequence[Step], within: str = "") -> Iterator[tuple[str, Step]]:
    for place, step in numbered(steps, within):
        yield place, step
        yield from every_step(step.parallel, f"{place}.")
        yield from every_step(step.fallback, f"{place}f")


def parse_recipe(source: bytes, file: str) -> Recipe:
    try:
        recipe = parse_yaml(source, file, Recipe)
    except Failed as error:
        if _MISREAD_COMMAND.search(str(error)):
            fault = str(error).partition(" The keys are ")[0]
            raise Failed("bad_config", f"{fault} {_QUOTING}") from error
        # The reader has no line for a file with nothing in it.
        if not isinstance(error.__cause__, ValueError) or ", line " in str(error) or ": " not in str(error.__cause__):
            raise
        raise Failed("bad_config", f"{file}, line 1: `name` and `steps` are missing.") from error

    def problem(step: Step, keys: str, message: object) -> Failed:
        lines = enumerate(source.decode(errors="replace").splitlines()[step.line - 1 :], step.line)
        found = ((line, match[1]) for line, text in lines if (match := re.search(rf"\b({keys}) *:", text)))
        line, key = next(found, (step.line, keys))
        return Failed("bad_config", f"{file}, line {line}: `{key}`: {message}.")

    def check(step: Step, earlier: list[str]) -> list[str]:
        """Returns the names that later steps can use."""
        conditions = Condition(step.when).references if step.when else []
        for keys, references in (("when|if|condition", conditions), (step.kind, values.references_in(step.text))):
            for reference in references:
                try:
                    values.check(reference, recipe.declared, earlier)
                except ValueError as error:
                    advice = ". Text needs quotes" if references is conditions else ". For two braces, write {{ '{{' }}"
                    raise problem(step, keys, f"{error}{advice * ('.' not in reference)}") from error
        own = [name for member in step.parallel for name in check(member, earlier)] + [step.key] * bool(step.key)
        if twice := next((name for name in own if name in earlier or own.count(name) > 1), None):
            raise problem(step, "id|name", f"another step is called {twice}")
        return own + in_turn(step.fallback, list(dict.fromkeys([*earlier, *own, values.PREVIOUS])))

    def in_turn(steps: Sequence[Step], earlier: list[str]) -> list[str]:
        added: list[str] = []
        for at, step in enumerate(steps):
            added += check(step, list(dict.fromkeys([*earlier, *added, *[values.PREVIOUS] * bool(at)])))
        return added

    in_turn(recipe.steps, [])
    return recipe
