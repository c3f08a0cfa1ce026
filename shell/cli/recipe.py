"""`dwim recipe`: its arguments, as calls of the capabilities."""

import argparse
from functools import partial
from typing import Any

from dwim.shell.cli.arguments import AddCommand, add_principal


def add_commands(command: AddCommand, call: AddCommand) -> None:
    recipe = call("recipe", "run, simulate and save recipes; alone, it lists them", "recipes")
    add = partial(call, under=recipe.add_subparsers(metavar="VERB", parser_class=_InputsAnywhere))
    run = add("run", "run a recipe, or go on with it if it was interrupted", "recipe_run", plans=True)
    simulate = add("simulate", "say what it would need leave for, cost and change", "recipe_simulate")
    resume = add("resume", "go on with one that was interrupted or failed here", "recipe_resume", plans=True)
    resume.add_argument("subject", nargs="?", metavar="NAME", help="with none, the latest")
    for parser in (run, simulate):
        parser.add_argument("recipe", metavar="FILE", help="or the name of one in the config folder's recipes/")
        parser.add_argument("inputs", nargs="*", action="extend", type=_input, metavar="NAME=VALUE")
        parser.add_argument("-i", "--input", dest="inputs", action="append", type=_input, metavar="NAME=VALUE")
        add_principal(parser, "as an agent or a daemon of this name; --yes then approves nothing")
    for parser in (run, resume):
        either = partial(parser.add_mutually_exclusive_group().add_argument, dest="interrupted", action="store_const")
        either("--repeat", const="repeat", help="run an interrupted step again")
        either("--skip", const="skip", help="go on after an interrupted step")
        parser.add_argument("--keep", action="store_true", help="leave its branch to be reviewed later")
    run.add_argument("--restart", action="store_true", help="begin anew, even if it was interrupted")
    run.add_argument("--in-place", action="store_true", help="in a repository: work in the checkout, with no branch")
    abandon = add("abandon", "give up one that was interrupted or failed here", "recipe_abandon", plans=True)
    abandon.add_argument("subject", nargs="?", metavar="NAME", help="with none, the latest")
    add("show", "print one, and say where it is", "recipe_show").add_argument("recipe", metavar="NAME")
    add("remove", "take a saved one away", "recipe_remove", plans=True).add_argument("recipe", metavar="NAME")
    add("list", "list them", "recipes")
    add("ideas", "propose some, from what you keep repeating", "recipe_ideas")
    save = add("save", "make one from your latest lines in this folder", "recipe_save", plans=True)
    save.add_argument("subject", nargs="?", metavar="NAME")
    save.add_argument("--last", dest="count", type=int, metavar="N", help="so many lines")
    save.add_argument("--habit", type=int, metavar="N", help="one from `dwim recipe ideas`")


class _InputsAnywhere(argparse.ArgumentParser):
    """argparse itself takes no NAME=VALUE after an option, as in `run FILE --yes v=2`."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        options, rest = super().parse_known_args(args, namespace)
        late = [word for word in rest if "=" in word and not word.startswith("-") and "inputs" in options]
        if late:
            options.inputs = [*(options.inputs or ()), *late]
        return options, [word for word in rest if word not in late]


def _input(text: str) -> str:
    if "=" not in text:
        raise argparse.ArgumentTypeError(f"write `{text}` as name=value")
    return text
