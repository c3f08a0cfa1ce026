"""New recipes, from what the user has typed: the latest lines, or those that keep coming together."""

import itertools
import os
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import yaml

from dwim.services.capability.context import USER, Context
from dwim.services.commands.glance import expand_aliases, programs_in
from dwim.services.events.redact import MASK
from dwim.services.memory.entry import TYPED, Entry, Scope
from dwim.services.memory.profile import A_HABIT, COUNTED, TRIVIAL, program_of
from dwim.services.recipes.recipe import slug_of
from dwim.services.terminal import syntax

MOST_LINES, LONGEST_HABIT = 20, 6
_PAUSE_SECONDS = 1800
_INTERACTIVE = frozenset("vi vim nvim nano emacs less more man top htop btop fg bg tmux dwim".split())
_SETTINGS = ("variable_assignment", "variable_assignments", "declaration_command", "unset_command")
_ONLY_LOOKING = (TRIVIAL - {"echo", "cat", "cd"}) | _INTERACTIVE


@dataclass(frozen=True)
class Habit:
    lines: Sequence[Entry]
    times: int


def latest_lines(context: Context, count: int | None) -> list[Entry]:
    """With no count: this session's, back to the last long pause or the last recipe that was saved."""
    context.memory.save()
    scope = Scope(session=context.session) if context.conversing else Scope(folder=str(context.cwd))
    found, since = list[Entry](), context.now.timestamp()
    for entry in _typed(context, 200, scope):
        is_before = since - entry.time > _PAUSE_SECONDS or (entry.intent == "recipe_save" and not entry.failed)
        if found and not count and is_before:
            break
        since = entry.time
        found += [entry] * (_is_a_step(context, entry) and not (found and found[-1].text == entry.text))
    return found[: min(count or MOST_LINES // 2, MOST_LINES)][::-1]


def habits(context: Context) -> list[Habit]:
    """Runs of lines that were typed in a row several times, those that would save the most first."""
    entries = [each for each in _typed(context, COUNTED, Scope())[::-1] if _is_a_step(context, each)]
    counts, samples = Counter[tuple[str, ...]](), dict[tuple[str, ...], Sequence[Entry]]()
    for _, session in itertools.groupby(sorted(entries, key=lambda each: each.session), lambda each: each.session):
        lines = [next(same) for _, same in itertools.groupby(session, lambda each: each.text)]
        for start, length in itertools.product(range(len(lines)), range(2, LONGEST_HABIT + 1)):
            run = lines[start : start + length]
            texts = tuple(each.text for each in run)
            if len({*texts}) == length and all(b.time - a.time < _PAUSE_SECONDS for a, b in itertools.pairwise(run)):
                counts[texts] += 1
                samples.setdefault(texts, run)
    found: list[Habit] = []
    for texts in sorted((each for each in counts if counts[each] >= A_HABIT), key=lambda t: -counts[t] * len(t)):
        if all(len({*texts} & {line.text for line in habit.lines}) < 2 for habit in found):  # or it is a part of one
            found.append(Habit(samples[texts], counts[texts]))
    return found


def name_for(lines: Sequence[Entry]) -> str:
    words = (each.intent or "-".join(w for w in each.text.split()[:2] if w.isalpha()) for each in lines)
    return slug_of("-".join(list(dict.fromkeys("-".join(words).replace("_", "-").split("-")))[:4]))


def text_of(context: Context, name: str, lines: Sequence[Entry]) -> bytes:
    """It works in the checkout, as the lines did when they were typed."""
    recipe = {"name": name, "worktree": False, "steps": _steps(context, lines)}
    return yaml.dump(recipe, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000).encode()


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _steps(context: Context, lines: Sequence[Entry]) -> list[dict[str, str]]:
    """A variable lasts for one step, so the lines after one that sets it are a script with that."""
    folders = [each.folder or str(context.cwd) for each in lines]
    start = str(context.cwd) if str(context.cwd) in folders else folders[0]
    steps, settings, script = list[dict[str, str]](), list[tuple[str, str]](), list[tuple[str, str]]()

    def close() -> None:
        if script:
            steps.append({"run": _script(start, script)})
            script.clear()

    for each, folder in zip(lines, folders, strict=True):
        text = each.text.replace("{{", "{{ '{{' }}")
        if each.kind != "command":
            close()
            steps.append({"do": text})
            continue
        line = (folder, expand_aliases(text, context.habits.aliases))
        script += [line] if script else [*settings, line]
        settings += [line] * _sets_up(each.text)
        if not settings or programs_in(each.text) & {"cd", "pushd", "popd"}:
            close()
    close()
    return steps


def _script(start: str, lines: Sequence[tuple[str, str]]) -> str:
    """Of folders and commands."""
    parts = []
    for folder, command in lines:
        parts += [f"cd {shlex.quote(os.path.relpath(folder, start))}"] * (folder != start) + [command]
        start = folder
    return "\n".join(parts)


def _sets_up(command: str) -> bool:
    """Whether all that it does is for the lines after it: `export A=b`, `N=3`, `source venv/bin/activate`."""
    statements = syntax.parse(command).named_children
    return bool(statements) and all(
        each.type in _SETTINGS or (each.type == "command" and (each.text or b"").split()[0] in (b"source", b"."))
        for each in statements
    )


def _typed(context: Context, most: int, scope: Scope) -> list[Entry]:
    return [each for each in context.memory.library.latest(most, replace(scope, kinds=TYPED)) if each.principal == USER]


def _is_a_step(context: Context, entry: Entry) -> bool:
    if entry.status or MASK in entry.text:
        return False
    if entry.kind == "command" and _sets_up(entry.text):
        return True
    if entry.kind == "command":
        return program_of(entry.text) not in _ONLY_LOOKING and programs_in(entry.text) != {"cd"}
    capability = context.registry.get(entry.intent)
    is_own = entry.intent.startswith(("recipe", "task")) or entry.intent in ("undo", "redo", "help")
    return bool(capability and not (is_own or capability.personal or capability.is_for_viewports or capability.assists))
