"""A failed run goes on with the edits that were made to its file, as long as they leave the past as it was."""

from dwim.services.capability.context import USER, Context
from dwim.services.config.yaml_file import encoding_of
from dwim.services.failure import Failed
from dwim.services.recipes import shelf
from dwim.services.recipes.recipe import Recipe, every_step, parse_recipe
from dwim.services.recipes.record import Given, Unfinished


def to_go_on_with(context: Context, earlier: Unfinished) -> tuple[Given, str]:
    """And what to say of it, if the file has changed."""
    old = earlier.given
    try:
        source, file = shelf.read(context, old.file)
    except (Failed, OSError):
        return old, ""
    if context.principal != USER or file != old.file:
        return old, ""
    if source.decode(encoding_of(source), errors="replace") == old.recipe:
        return old, ""
    as_begun = f"It goes on as it began, without the edits to {file}"
    if not earlier.has_failed:
        return old, f"{as_begun}."
    before, after = parse_recipe(old.recipe.encode(), file), parse_recipe(source, file)
    chosen = {
        name: value
        for name, value in old.inputs.items()
        if name in after.declared and value != before.declared[name].default
    }
    new = Given(source.decode(encoding_of(source)), file, after.inputs_from(chosen))
    if after.name != before.name or (earlier.task and after.worktree is False):
        return old, f"{as_begun}: those take a new run."
    for place, mark in earlier.marks.items():
        if mark.state != "pending" and _meaning(before, old, place) != _meaning(after, new, place):
            return old, f"{as_begun}: they change step {place}, which has run. Running the recipe begins anew."
    return new, f"It goes on with the edits to {file}."


def _meaning(recipe: Recipe, given: Given, place: str) -> object:
    if not (step := dict(every_step(recipe.steps)).get(place)):
        return None
    used = {name: value for name, value in given.inputs.items() if name in f"{step.text} {step.when}"}
    return step.kind, step.text, step.when, used
