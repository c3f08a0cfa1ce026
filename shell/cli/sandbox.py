"""`dwim try` and `dwim sandbox`: their arguments, as calls of the capabilities."""

import argparse
import shlex
from collections.abc import Sequence
from typing import Any

from dwim.shell.cli.arguments import AddCommand

_ON_ONE = {
    "show": ("sandbox_details", "say what it isolates, and what it does not"),
    "shell": ("sandbox_shell", "open your shell in it"),
    "diff": ("sandbox_diff", "show what has changed in it"),
    "snapshot": ("sandbox_snapshot", "keep it as it is now, as NAME@1"),
    "fork": ("sandbox_fork", "make another that starts with its changes"),
    "apply": ("sandbox_apply", "make its changes to the real files"),
    "destroy": ("sandbox_destroy", "take it away"),
}
_COMMAND = "one shell string, or words; put -- before it"


def add_try(add: AddCommand) -> None:
    parser = add("try", "show what a command would do to your files, as a plan", "try", plans=True)
    parser.add_argument("--network", action="store_true", help="let it reach the network, which cannot be undone")
    parser.add_argument("words", nargs="+", metavar="COMMAND", help=_COMMAND)


def add_verbs(add: AddCommand) -> None:
    create = add("create", "make a sandbox over your home and this folder", "sandbox_create")
    create.add_argument("subject", nargs="?", metavar="NAME")
    create.add_argument("--backend", choices=("bubblewrap", "podman"))
    create.add_argument("--image", help="for podman: one that it already has")
    create.add_argument("--runtime", help="for podman, such as runsc")
    create.add_argument("--host", dest="hosts", action="append", metavar="HOST", help="one that it may reach")
    create.add_argument("--credential", dest="credentials", action="append", metavar="NAME", help="from config.yaml")
    create.add_argument("--branch", help="it goes when this git branch is merged or deleted")
    add("list", "list them, with their state and changes", "sandboxes")
    run = add("run", "run a command in it", "sandbox_run")
    run.add_argument("subject", metavar="NAME")
    run.add_argument("words", nargs="+", metavar="COMMAND", help=_COMMAND)
    verbs = {
        verb: add(verb, about, name, plans=verb in ("apply", "destroy")) for verb, (name, about) in _ON_ONE.items()
    }
    for parser in verbs.values():
        parser.add_argument("subject", nargs="?", metavar="NAME", help="not needed if there is only one")
    verbs["shell"].set_defaults(on_this_terminal=True)
    verbs["fork"].add_argument("to", nargs="?", metavar="NEW")
    verbs["apply"].add_argument("--without-conflicts", action="store_true", help="leave out what changed outside too")
    verbs["destroy"].add_argument("--all", dest="every", action="store_true")


def arguments_of(options: argparse.Namespace, parameters: Sequence[str]) -> dict[str, Any]:
    words = getattr(options, "words", [""])
    given = vars(options) | {
        "name": getattr(options, "subject", None),
        "command": words[0] if len(words) == 1 else shlex.join(words),
    }
    return {name: given[name] for name in parameters if given.get(name) or type(given.get(name)) in (int, float)}
