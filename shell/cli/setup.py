"""`dwim init`, `status`, `doctor`, `validate`, `config`, `schema`, `completions` and `update`."""

import argparse
import json
from functools import partial
from typing import Any

from dwim.shell.cli.arguments import AddCommand

SCHEMAS = ("config", "policy", "models", "phrases", "keys", "slack", "daemon", "agent", "recipe")


class _Fixing(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, options: Any, *_: Any) -> None:
        options.capability, options.then = "doctor_fix", "/doctor"


class _Probing(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from dwim.shell.probing import faults

        print(json.dumps(faults()))
        parser.exit()


def add_commands(command: AddCommand, call: AddCommand) -> None:
    call("init", "find what this machine has, and write a commented config; it is optional", "init", plans=True)
    call("status", "sum up this dwim", "status")
    doctor = call("doctor", "check dwim, and say how to mend what is wrong", "doctor", plans=True)
    doctor.add_argument("--fix", action=_Fixing, nargs=0, help="show a plan that mends what it can, then check again")
    validate = call("validate", "check the files that you write for dwim", "validate_config")
    validate.add_argument("files", nargs="*", metavar="FILE", help="with none, all in the config folder")
    validate.add_argument(
        "--kind", choices=(*SCHEMAS, "mcp", "plugin", "policy-script"), help="if its place and keys do not tell"
    )
    config = call("config", "show or change settings; alone, it lists them", "config")
    add = partial(call, under=config.add_subparsers(metavar="VERB"))
    add("get", "print one", "config").add_argument("key", nargs="?", metavar="KEY")
    setting = add("set", "change one, and keep the file's comments", "config_set", plans=True)
    setting.set_defaults(yes=True)  # its plan is just what was typed, and can be undone
    setting.add_argument("key", metavar="KEY")
    setting.add_argument("value", metavar="VALUE", help="as in YAML, so '[a, b]' is a list")
    command("schema", _schema, "print a kind of file's JSON Schema, for editors").add_argument("kind", choices=SCHEMAS)
    completions = command("completions", _completions, "print the script that completes dwim's commands")
    completions.add_argument("shell", choices=("bash", "zsh", "fish"))
    update = call("update", "upgrade dwim from where it came; one that fails is rolled back", "update", plans=True)
    update.add_argument("--probe", action=_Probing, nargs=0, help=argparse.SUPPRESS)
    for parser in (doctor, validate, setting, update):
        parser.set_defaults(is_mending=True)


def _schema(options: argparse.Namespace) -> int:
    from dwim.services.doctor.schemas import FOLDER

    print((FOLDER / f"{options.kind}.json").read_text("utf-8"), end="")
    return 0


def _completions(options: argparse.Namespace) -> int:
    import shtab

    from dwim.services.config.settings import Settings
    from dwim.shell.cli import make_parser
    from dwim.shell.help.commands import every_command

    root = make_parser()
    for action in (action for parser in every_command(root) for action in parser._actions):
        if named := next((kind for kind in ("FILE", "DIR") if str(action.metavar).startswith(kind)), None):
            action.complete = getattr(shtab, named)  # type: ignore[attr-defined]
        elif action.dest == "key" and action.metavar == "KEY":
            action.choices = [*Settings.__dataclass_fields__]
    print(shtab.complete(root, options.shell))
    return 0
