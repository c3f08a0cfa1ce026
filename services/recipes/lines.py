"""A `do:` line with its values. It is routed with stand-ins, and the values then take their place in the arguments."""

import glob
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Context
from dwim.services.config.folders import in_home
from dwim.services.failure import Failed
from dwim.services.files.selector import Selector
from dwim.services.recipes.commands import PLAIN
from dwim.services.recipes.values import substitute

_CODE = ("command", "other", "line", "sql", "calls", "rules", "task")
"""Parameters whose text is itself run or obeyed."""


def call_for(context: Context, template: str, text_of: Callable[[str], str]) -> tuple[str, dict[str, Any]]:
    """For a line that is a command, the arguments are no use: that is for `commands`."""
    values: dict[str, str] = {}

    def stand_in(reference: str, match: re.Match[str]) -> str:
        if re.fullmatch(r"\d{1,12}(?:\.\d{1,6})?", value := text_of(reference)):
            return value
        word, before, after = f"dwimvalue{len(values)}x", template[: match.start()], template[match.end() :]
        is_alone = not (before[-1:].strip() or after[:1].strip() or before.count('"') % 2)
        if is_alone:
            word = f"https://{word}.example" if re.match(r"https?://", value) else f'"{word}"'
        values[word] = values[word.strip('"')] = value
        return word

    name, arguments = context.staff.read_line(substitute(template, stand_in), context)
    if not values or name == "run_command":
        return name, dict(arguments)
    if lost := [value for word, value in values.items() if word.strip('"') not in repr(arguments)]:
        raise Failed("not_understood", f'{name} has no place for "{lost[0][:40]}". Write the line as a slash command.')
    pattern = re.compile("|".join(map(re.escape, values)))
    for key in _CODE:
        if not all(PLAIN.fullmatch(values[word]) for word in pattern.findall(str(arguments.get(key, "")))):
            raise Failed("unsafe_value", f"{name} would take a value as code. Use a `run:` or an `agent:` step.")
    return name, {key: _filled(context, value, pattern, values) for key, value in arguments.items()}


def _filled(context: Context, part: Any, pattern: re.Pattern[str], values: Mapping[str, str]) -> Any:
    if not pattern.search(repr(part)):
        return part
    if isinstance(part, str):
        return pattern.sub(lambda match: values[match[0]], part)
    if isinstance(part, Path):
        if not all(values[word].strip() for word in pattern.findall(str(part))):
            raise Failed("bad_value", "A value that stands for a file is empty.")
        typed = part.relative_to(context.cwd) if part.is_relative_to(context.cwd) else part
        return in_home(_filled(context, str(typed), pattern, values), context.env, context.cwd)
    if isinstance(part, Selector):  # a value is one name, and no pattern or thing to look for
        names = _filled(context, part.names, pattern, {word: glob.escape(value) for word, value in values.items()})
        files = tuple(each for each in part.where if _filled(context, each, pattern, values).is_file())
        paths, where = part.paths + files, tuple(each for each in part.where if each not in files)
        is_listed = part.listed or bool(pattern.search(repr(part.paths)))
        part = replace(part, names=names, paths=paths, where=where, listed=is_listed)
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{f.name: _filled(context, getattr(part, f.name), pattern, values) for f in fields(part)})
    return type(part)(_filled(context, each, pattern, values) for each in part)
