"""Recipes: run, simulate, resume and list them, and make new ones from what was typed."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from dwim import Column, Context, Failed, Plan, Table, capability
from dwim.intents.catalog.rewriting import rewrite
from dwim.services.capability import fence
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.slots import Reach
from dwim.services.effects.effect import Execute
from dwim.services.failure import failure_from

if TYPE_CHECKING:
    from dwim.services.recipes.record import Given

Inputs = dict[str, str] | list[str] | str
"""By name, or as words of the form name=value."""
Interrupted = Literal["ask", "repeat", "skip"]

_NAMED = r"""(?P<q>["'])?(?P<recipe>(?(q)[^"']+|(?!(?:the|my|an?|that|this|last) )[\w./~-]+))(?(q)(?P=q))"""
_WITH = r"(?: (?:with )?(?P<inputs>[\w-]+=.*?))?"
_SHOWN_HABITS = 5


def _opening(slash: str, verbs: str) -> str:
    """After the slash command, the word "recipe" has been said."""
    first = rf"(?P<first>(?<={slash} )|recipe (?:called |named )?)?"
    return rf"(?:{slash}|{verbs}) (?:the |my )?{first}{_NAMED}(?(first)| recipe)"


@capability(
    "run the recipe fetch-value",
    changes=True,
    opens=_opening("recipe_run", "run|start|execute|launch|do|use")
    + rf"{_WITH}(?P<restart> (?:afresh|from the (?:start|beginning)))?",
)
def recipe_run(
    context: Context,
    recipe: str,
    inputs: Inputs = "",
    restart: bool = False,
    interrupted: Interrupted = "ask",
    in_place: bool = False,
    keep: bool = False,
) -> Outcome:
    """Run a recipe, by its file or its name. One that was interrupted goes on from where it was."""
    from dwim.services.recipes.record import unfinished
    from dwim.services.recipes.run import Run

    given = _given(context, recipe, inputs)
    with fence.around(None):
        same = [each for each in unfinished(context) if each.given.key() == given.key()][:1]
        earlier = next((each for each in same if not (each.has_failed or restart or context.dry_run)), None)
        run = Run(context, given, earlier, interrupted, in_place, not keep)
    return run.advance(context)


@capability(
    "simulate the recipe fetch-value",
    changes=True,
    opens=_opening("recipe_simulate", "simulate|preview|dry[- ]run|what would")
    + rf"{_WITH}(?: (?:do|cost|change)\??)?",
)
def recipe_simulate(context: Context, recipe: str, inputs: Inputs = "") -> Outcome:
    """Say what a recipe would need leave for, cost and change, and do none of it."""
    return recipe_run.function(replace(context, dry_run=True), recipe, inputs)  # type: ignore[return-value]


@capability(
    "resume the recipe",
    changes=True,
    opens=r"(?:recipe_resume|(?:resume|continue|finish|go on with)(?= .*recipe)(?: the| my| that)?"
    r"(?: last| interrupted)?)(?: recipe)?(?: (?!recipe\b|skip\b|repeat\b|--)(?P<name>[\w./~-]+)(?: recipe)?)?"
    r"(?:,?(?: and)? (?:--)?(?P<interrupted>skip|repeat)(?: (?:that|the)(?: interrupted)? step)?)?",
)
def recipe_resume(context: Context, name: str = "", interrupted: Interrupted = "ask", keep: bool = False) -> Outcome:
    """Go on with a recipe that was interrupted or failed, here or in a task. Its file is not needed."""
    from dwim.services.recipes.recipe import parse_recipe, slug_of
    from dwim.services.recipes.record import unfinished
    from dwim.services.recipes.run import Run
    from dwim.services.tasks.task import every

    with fence.around(None):
        if task := next((each for each in every(context) if each.name == name), None) if name else None:
            context = replace(context, cwd=task.repository.checkout / task.inside)
        for each in unfinished(context):
            names = (parse_recipe(each.given.recipe.encode(), each.given.file).name, Path(each.given.file).stem)
            is_named = not name or {slug_of(name), slug_of(Path(name).stem)} & {*map(slug_of, names)}
            if (each.task and each.task.name == name) or (is_named and not (task and each.task)):
                return Run(context, each.given, each, interrupted, merge=not keep).advance(context)
    raise Failed("nothing_matched", f"No run of {name or 'a recipe'} is unfinished in {context.show(context.cwd)}.")


def _given(context: Context, named: str, inputs: Inputs) -> "Given":
    from dwim.services.recipes import shelf
    from dwim.services.recipes.recipe import parse_recipe
    from dwim.services.recipes.record import Given

    source, file = shelf.read(context, named)
    recipe = parse_recipe(source, file)
    if not isinstance(inputs, dict):
        try:
            words = [word for word in shlex.split(inputs) if word != "and"] if isinstance(inputs, str) else inputs
            inputs = dict(word.split("=", 1) for word in words)
        except ValueError as error:
            raise Failed("bad_argument", "Write each input as name=value, with quotes around spaces.") from error
    text = source.decode("utf-16" if source[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    return Given(text, file, recipe.inputs_from(inputs))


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
            about = recipe.description or " → ".join(step.name or step.shown for step in recipe.steps)[:200]
            rows.append({"name": name, "state": "example" * (path.parent == shelf.EXAMPLES), "about": about})
        except (Failed, OSError) as error:
            rows.append({"name": name, "state": "broken", "about": failure_from(error).message})
    with fence.around(None):
        for each in unfinished(context):
            done = sum(mark.is_finished for mark in each.marks.values())
            about = f"{done} done; /recipe_resume goes on"
            rows.append(
                {"name": each.given.file, "state": "failed" if each.has_failed else "unfinished", "about": about}
            )
    columns = (Column("name", "whole", ""), Column("state", "whole", ""), Column("about", "prose", ""))
    folder = context.show(context.staff.folders.config / shelf.FOLDER)
    return Table(columns, rows, f'"save that as a recipe" makes one in {folder}')


@capability(
    "save that as a recipe",
    changes=True,
    personal=True,
    opens=r"(?:recipe_save|(?:save|turn|make|store|keep|record) "
    r"(?:(?:all )?(?:that|this|it|those|these|them|what i (?:just )?(?:did|ran|typed))(?: (?:commands|steps|lines))?"
    r"|habit (?P<habit>\d+)|(?:the|my) (?:last|latest|recent)(?: (?P<count>\d+|two|three|four|five|six))? \w+)"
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
