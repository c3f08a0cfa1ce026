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

MOST_LINES, LONGEST_HABIT = 20, 6
_PAUSE_SECONDS = 1800
_INTERACTIVE = frozenset("vi vim nvim nano emacs less more man top htop btop fg bg tmux dwim".split())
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
    steps, folders = [], [each.folder or str(context.cwd) for each in lines]
    start = context.cwd if str(context.cwd) in folders else folders[0]
    for each, folder in zip(lines, (os.path.relpath(folder, start) for folder in folders), strict=True):
        text, going = each.text.replace("{{", "{{ '{{' }}"), f"cd {shlex.quote(folder)} && " * (folder != ".")
        is_a_command = each.kind == "command"
        steps.append({"run": going + expand_aliases(text, context.habits.aliases)} if is_a_command else {"do": text})
    is_about_git = any("git" in programs_in(step.get("run", "")) for step in steps)
    is_about_git |= any(each.intent.startswith("git_") for each in lines)
    recipe = {"name": name} | ({"worktree": False} if is_about_git else {}) | {"steps": steps}
    return yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True, width=1000).encode()


def _typed(context: Context, most: int, scope: Scope) -> list[Entry]:
    return [each for each in context.memory.library.latest(most, replace(scope, kinds=TYPED)) if each.principal == USER]


def _is_a_step(context: Context, entry: Entry) -> bool:
    if entry.status or MASK in entry.text:
        return False
    if entry.kind == "command":
        return program_of(entry.text) not in _ONLY_LOOKING and programs_in(entry.text) != {"cd"}
    capability = context.registry.get(entry.intent)
    is_own = entry.intent.startswith("recipe") or entry.intent in ("undo", "redo", "help")
    return bool(capability and not (is_own or capability.personal or capability.is_for_viewports or capability.assists))
