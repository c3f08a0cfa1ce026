"""A command's guide: from its parser, its capability, and what notes.yaml says of its group."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import resources

from dwim.services.capability.registry import Registry
from dwim.services.config.yaml_file import parse_yaml
from dwim.shell.help import capabilities
from dwim.shell.help.guide import Guide

_OUTCOME = (
    "With --json, one outcome: `ok`, `result`, `effects`, `applied` and `failure`. docs/failures.md has the codes."
)
_EXITS = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 needs an answer."


@dataclass(frozen=True)
class Note:
    when: str
    mistakes: list[str]
    combines: list[str]
    examples: list[str]
    """In order, they run in a fresh home. One that does not end with 0 says so: `# exits with 3`."""
    returns: str = ""
    costs: str = ""


@dataclass(frozen=True)
class _Notes:
    commands: dict[str, Note] = field(default_factory=dict)


@cache
def notes() -> dict[str, Note]:
    return parse_yaml(resources.files(__package__).joinpath("notes.yaml").read_bytes(), "notes.yaml", _Notes).commands


def every_command(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    yield parser
    for below in _verbs(parser).values():
        yield from every_command(below)


def _verbs(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    return next((action.choices for action in parser._actions if isinstance(action, argparse._SubParsersAction)), {})


def guide_to(parser: argparse.ArgumentParser, registry: Registry) -> Guide:
    words, flags = parser.prog.split(), {flag for action in parser._actions for flag in action.option_strings}
    note, capability = notes()[words[:2][-1]], registry.get(parser.get_default("capability") or "")
    is_a_verb = len(words) > 2
    shown = (action for action in parser._actions if action.help not in (None, argparse.SUPPRESS))
    usage = [" ".join(parser.format_usage().split()[1:])]
    usage += [
        f"{(a.option_strings or [str(a.metavar or a.dest)])[-1]}: {a.help}"
        for a in shown
        if a.dest not in ("help", "agent_help", "json")
    ]
    usage += [f"{verb}: {below.description}" for verb, below in _verbs(parser).items()]
    mistakes = [*note.mistakes]
    if capability and capability.personal:
        mistakes += capabilities.mistakes(capability)
    if "--yes" in flags and not parser.get_default("yes"):
        mistakes.append("Leaving out --yes where there is no terminal: the plan is shown, and the exit code is 3.")
    examples = [each for each in note.examples if parser.prog in each] if is_a_verb else note.examples
    return Guide(
        parser.prog,
        (parser.description or "").rstrip("."),
        usage,
        [*[f"{capability.description}."] * is_a_verb, note.when] if capability else [note.when],
        [_OUTCOME, *capabilities.returns(capability), _EXITS] if capability else [note.returns or _OUTCOME, _EXITS],
        [*capabilities.costs(capability), *filter(None, [note.costs])] if capability else [note.costs or "No money."],
        mistakes,
        [f"dwim {name}" for name in note.combines],
        examples or note.examples,
    )
