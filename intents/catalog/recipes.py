"""Recipes: run, simulate, resume and list them, and make new ones from what was typed."""

import contextlib
import shlex
import textwrap
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.intents.catalog.rewriting import rewrite
from dwim.services.capability import fence
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.slots import Reach, flag
from dwim.services.config.yaml_file import encoding_of
from dwim.services.effects.effect import Execute, Trash
from dwim.services.failure import failure_from
from dwim.services.system import units

if TYPE_CHECKING:
    from dwim.services.recipes.record import Given, Unfinished

Inputs = dict[str, str] | list[str] | str
"""By name, or as words of the form name=value."""
Interrupted = Literal["ask", "repeat", "skip"]

_NAMED = r"""(?P<q>["'])?(?P<recipe>(?(q)[^"']+|(?!(?:the|my|an?|that|this|last) )[\w./~-]+))(?(q)(?P=q))"""
_WITH = r"(?: (?:with |(?=[\w-]+=))(?P<inputs>.+?))?"
_SHOWN_HABITS, _LONGEST_ABOUT = 5, 90


def _opening(slash: str, verbs: str) -> str:
    """After the slash command, the word "recipe" has been said."""
    first = rf"(?P<first>(?<={slash} )|recipe (?:called |named )?)?"
    return rf"(?:{slash}|{verbs}) (?:the |my )?{first}{_NAMED}(?(first)| recipe)"


@capability(
    "run the recipe fetch-value",
    changes=True,
    opens=_opening("recipe_run", "(?:re-?)?run|start|execute|launch|do|use")
    + rf"{_WITH}(?P<in_place> in place)?(?P<restart> (?:afresh|over|from the (?:start|beginning)))?(?: again)?",
)
def recipe_run(
    context: Context,
    recipe: str,
    inputs: Inputs = "",
    restart: Annotated[bool, flag("afresh|from the (?:start|beginning)")] = False,
    interrupted: Interrupted = "ask",
    in_place: Annotated[bool, flag("in place")] = False,
    keep: bool = False,
) -> Outcome:
    """Run a recipe, by its file or its name. One that was interrupted goes on from where it was."""
    from dwim.services.recipes.record import unfinished
    from dwim.services.recipes.run import Run

    given = _given(context, recipe, inputs)
    with fence.around(None):
        others = unfinished(context)
        same = [each for each in others if each.given.key() == given.key()][:1]
        earlier = next((each for each in same if not (each.has_failed or restart or context.dry_run)), None)
        remark = "" if earlier or restart else _repeating(given, others)
        run = Run(context, given, earlier, interrupted, in_place, not keep, remark)
    return run.advance(context)


def _repeating(given: "Given", others: "list[Unfinished]") -> str:
    same = (each for each in others if (each.given.file, each.given.inputs) == (given.file, given.inputs))
    if not (done := next((each.done for each in same), 0)):
        return ""
    return f"This begins anew, and repeats the {units.counted(done, 'step')} that its last run had done."


@capability(
    "simulate the recipe fetch-value",
    changes=True,
    opens=_opening("recipe_simulate", "simulate|check|validate|preview|dry[- ]run|what would")
    + rf"{_WITH}(?: (?:do|cost|change)\??)?",
)
def recipe_simulate(context: Context, recipe: str, inputs: Inputs = "") -> Outcome:
    """Say what a recipe would need leave for, cost and change, and do none of it."""
    return recipe_run.function(replace(context, dry_run=True), recipe, inputs)  # type: ignore[return-value]


@capability(
    "resume the recipe",
    changes=True,
    opens=r"(?:recipe_resume|(?:resume|continue|finish|retry|go on with)(?= .*recipe)(?: the| my| that)?"
    r"(?: last| interrupted)?)(?: recipe)?(?: (?!recipe\b|skip\b|repeat\b|--)(?P<name>[\w./~-]+)(?: recipe)?)?"
    r"(?:,?(?: and)? (?:--)?(?P<interrupted>skip|repeat)(?: (?:that|the)(?: interrupted)? step)?)?",
)
def recipe_resume(context: Context, name: str = "", interrupted: Interrupted = "ask", keep: bool = False) -> Outcome:
    """Go on with a recipe that was interrupted or failed, here or in a task. Its file is not needed."""
    from dwim.services.recipes.mending import to_go_on_with
    from dwim.services.recipes.run import Run

    with fence.around(None):
        context, earlier = _unfinished_run(context, name)
        given, remark = to_go_on_with(context, earlier)
        return Run(context, given, earlier, interrupted, merge=not keep, remark=remark).advance(context)


@capability(
    "abandon the unfinished run of fetch-value",
    changes=True,
    personal=True,
    opens=r"(?:recipe_abandon|(?:abandon|cancel|drop|discard|give up(?: on)?) (?:the |that |my )?"
    r"(?:(?:unfinished|failed|interrupted) recipe(?: run)?|unfinished run(?: of(?: the recipe)?)?|recipe run))"
    r"(?: (?P<name>[\w./~-]+))?",
)
def recipe_abandon(context: Context, name: str = "") -> Plan | Text:
    """Give up a recipe's run that was interrupted or failed. What its steps did stays."""
    from dwim.services.recipes.record import reopen

    context, earlier = _unfinished_run(context, name)
    if earlier.task:
        plan = context.registry["task_discard"].function(context, earlier.task.name)
        assert isinstance(plan, Plan)
        return plan
    if context.dry_run:
        return Text(f"The run of {earlier.name} would be given up.")
    with contextlib.closing(reopen(context, earlier)) as record:
        record.give_up()
    return Text(f"Gave up the run of {earlier.name}. What its steps did stays.")


def _unfinished_run(context: Context, name: str) -> "tuple[Context, Unfinished]":
    """The latest of that name, and the context of its folder."""
    from dwim.services.recipes.recipe import parse_recipe, slug_of
    from dwim.services.recipes.record import unfinished
    from dwim.services.tasks.task import every

    if task := next((each for each in every(context) if each.name == name), None) if name else None:
        context = replace(context, cwd=task.repository.checkout / task.inside)
    for each in unfinished(context):
        names = (parse_recipe(each.given.recipe.encode(), each.given.file).name, Path(each.given.file).stem)
        is_named = not name or {slug_of(name), slug_of(Path(name).stem)} & {*map(slug_of, names)}
        if (each.task and each.task.name == name) or (is_named and not (task and each.task)):
            return context, each
    raise Failed("nothing_matched", f"No run of {name or 'a recipe'} is unfinished in {context.show(context.cwd)}.")


def _given(context: Context, named: str, inputs: Inputs) -> "Given":
    from dwim.services.recipes import shelf
    from dwim.services.recipes.recipe import parse_recipe
    from dwim.services.recipes.record import Given

    source, file = shelf.read(context, named)
    recipe = parse_recipe(source, file)
    if not isinstance(inputs, dict):
        try:
            words = _pairs_in(inputs, recipe.declared) if isinstance(inputs, str) else inputs
            inputs = dict(word.split("=", 1) for word in words)
        except ValueError as error:
            known = f"{recipe.name} has: {', '.join(recipe.declared) or 'none'}."
            message = f"Write each input as name=value, with quotes around spaces. {known}"
            raise Failed("bad_argument", message) from error
    return Given(source.decode(encoding_of(source)), file, recipe.inputs_from(inputs))


def _pairs_in(text: str, names: Collection[str]) -> list[str]:
    """Also from "version 2 and env set to prod"."""
    words, pairs = [word for word in shlex.split(text) if word != "and"], []
    while words:
        if (word := words.pop(0)) in names and words:
            while words[1:] and words[0] in ("=", "set", "to", "as"):
                words.pop(0)
            word += f"={words.pop(0)}"
        pairs.append(word)
    return pairs


@capability(
    "show me the recipe fetch-value",
    personal=True,
    opens=_opening("recipe_show", "show(?: me)?|print|view|where(?: is|'s)|what(?: is|'s) in") + r"\??",
)
def recipe_show(context: Context, recipe: str) -> Text:
    """Show a recipe's file, and say where it is."""
    from dwim.services.recipes import shelf

    source, file = shelf.read(context, recipe)
    text = source.decode(encoding_of(source), errors="replace")
    return Text("\n".join(text.splitlines()), {"file": file, "text": text}, f"It is in {file}")


@capability(
    "delete the recipe release-notes",
    changes=True,
    personal=True,
    opens=_opening("recipe_remove", "delete|remove|trash|get rid of"),
)
def recipe_remove(context: Context, recipe: str) -> Plan:
    """Take one of your saved recipes away."""
    from dwim.services.recipes import shelf

    shelved = shelf.shelved(context)
    if not (path := shelved.get(recipe.lower().removesuffix(".yaml").removesuffix(".yml"))):
        raise Failed("not_found", f"There is no saved recipe called {recipe}. There are: {', '.join(shelved)}.")
    if path.parent == shelf.EXAMPLES:
        raise Failed("bad_argument", f"{path.stem} comes with dwim. A recipe of your own by that name hides it.")
    return Plan(f"Remove the recipe {path.stem}", [Trash(path)])


@capability("/run_outside docker ps", changes=True, personal=True, opens=r"run_outside (?P<command>.+)")
def run_outside(context: Context, command: Annotated[str, Reach("command")]) -> Plan:
    """Run a command in plain bash with no sandbox, as a recipe's step that needs the real machine does."""
    return Plan(f"Run in {context.show(context.cwd)}: {command}", [Execute(command, str(context.cwd))])


@capability(
    "list my recipes",
    opens=r"(?:(?:list|show|see)(?: me)?(?: all)?(?: my| the)? )?(?:saved )?recipes"
    r"|(?:what|which) recipes (?:are there|do i have|can i run|exist)\??|do i have any recipes\??",
)
def recipes(context: Context) -> Table:
    """List the recipes, and the runs that are unfinished in this folder."""
    from dwim.services.recipes import shelf
    from dwim.services.recipes.recipe import parse_recipe
    from dwim.services.recipes.record import unfinished

    rows = []
    for name, path in sorted(shelf.shelved(context).items()):
        try:
            recipe = parse_recipe(*shelf.read(context, str(path)))
            about = recipe.description or " → ".join(step.name or step.in_one_line for step in recipe.steps)
            about = textwrap.shorten(about, _LONGEST_ABOUT, placeholder="…")
            rows.append({"name": name, "state": "example" * (path.parent == shelf.EXAMPLES), "about": about})
        except (Failed, OSError) as error:
            rows.append({"name": name, "state": "broken", "about": failure_from(error).message})
    with fence.around(None):
        for each in unfinished(context):
            inputs = "".join(f"{name}={value[:_LONGEST_ABOUT]}, " for name, value in each.given.inputs.items())
            about = f"{inputs}{units.counted(each.done, 'step')} done; /recipe_resume or /recipe_abandon"
            rows.append({"name": each.name, "state": "failed" if each.has_failed else "unfinished", "about": about})
    columns = (Column("name", "whole", ""), Column("state", "whole", ""), Column("about", "prose", ""))
    folder = context.show(context.staff.folders.config / shelf.FOLDER)
    return Table(columns, rows, f'"save that as a recipe" makes one in {folder}')


@capability(
    "save that as a recipe",
    changes=True,
    personal=True,
    opens=r"(?:recipe_save|(?:save|turn|make|store|keep|record) "
    r"(?:(?:all )?(?:that|this|it|those|these|them|what i (?:just )?(?:did|ran|typed))(?: (?:commands|steps|lines))?"
    r"|habit (?P<habit>\d+)|(?:(?:the|my) (?:last|latest|recent)|those|these)"
    r"(?: (?P<count>\d+|two|three|four|five|six))? \w+)"
    r" (?:as |into |in |to )?an? (?:new )?recipe|(?:make|create|save) an? (?:new )?recipe"
    r"(?: (?:from|of|out of) (?:that|this|it|those|these|what i (?:just )?did))?)"
    r"""(?:,? (?:(?:called|named|as|and call it) |(?<=recipe_save ))["']?(?P<name>[\w. -]+?)["']?)?""",
)
def recipe_save(context: Context, name: str = "", count: int | str = 0, habit: int = 0) -> Plan:
    """Make a recipe from your latest commands and requests, or from one of your habits."""
    from dwim.services.recipes import drafts, shelf
    from dwim.services.recipes.recipe import slug_of

    if habit:
        lines = [line for each in drafts.habits(context)[habit - 1 : habit] for line in each.lines]
    else:
        spelt = {word: number for number, word in enumerate(("two", "three", "four", "five", "six"), 2)}
        lines = drafts.latest_lines(context, int(count) if str(count).isdecimal() else spelt.get(str(count).lower()))
    if not lines:
        why = f'There is no habit {habit}. "what do I keep repeating?" lists them.'
        raise Failed("nothing_matched", why if habit else "There is nothing to save yet. Run the commands first.")
    folder, slug = context.staff.folders.config / shelf.FOLDER, slug_of(name or drafts.name_for(lines))
    taken = {stem for stem, path in shelf.shelved(context).items() if path.parent == folder}
    if name and slug in taken:
        raise Failed("exists", f"There is already a recipe called {slug}. Choose another name.", "conflict")
    slug = next(each for each in (slug, *(f"{slug}-{n}" for n in range(2, len(taken) + 3))) if each not in taken)
    return rewrite(context, f"Save the recipe {slug}", {folder / f"{slug}.yaml": drafts.text_of(context, slug, lines)})


@capability(
    "what do i keep repeating?",
    personal=True,
    off_record=True,
    opens=r"recipe_ideas|what(?: commands| things| steps)? (?:do|am) i (?:keep (?:on )?|always |often )?"
    r"(?:repeat(?:ing)?|retyping|(?:do|doing|typ(?:e|ing)|run(?:ning)?) (?:over and over|again and again|repeatedly))"
    r"(?: (?:a lot|the most|most|often|all the time))?\??|what do i keep (?:doing|typing|running)\??"
    r"|what (?:could|should|can) i automate\??|(?:suggest|propose)(?: me)?(?: some| a| any)? recipes?(?: .*history)?",
)
def recipe_ideas(context: Context) -> Table:
    """Propose recipes: the runs of lines that you have typed several times."""
    from dwim.services.memory.profile import A_HABIT
    from dwim.services.recipes import drafts

    rows = [
        {"habit": number, "times": each.times, "steps": (steps := [line.text for line in each.lines])}
        | {"shown": f"{each.times} times", "text": " → ".join(steps)}
        for number, each in enumerate(drafts.habits(context)[:_SHOWN_HABITS], 1)
    ]
    if not rows:
        return Table((), rows, f"Nothing yet. It takes two or more lines that you have typed in a row {A_HABIT} times")
    columns = (Column("habit", "number", ""), Column("shown", "whole", ""), Column("text", "prose", ""))
    return Table(columns, rows, '"save habit 1 as a recipe" makes one', "save habit 1 as a recipe")
