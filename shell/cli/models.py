"""`dwim models` and `dwim tools`: their arguments, as calls of the capabilities."""

import argparse
import shlex
from functools import partial
from typing import Any

from dwim.shell.cli.arguments import AddCommand, text_or_input


class _Attachment(argparse.Action):
    """dwim's own flags may stand anywhere before --."""

    def __call__(self, parser: argparse.ArgumentParser, options: Any, values: Any, _option: Any = None) -> None:
        own = values[: values.index("--")] if "--" in values else values
        options.json, options.dry_run = (
            vars(options).get("json") or "--json" in own,
            options.dry_run or bool({"-n", "--dry-run"} & {*own}),
        )
        values = [word for word in own if word not in ("--json", "-y", "--yes", "-n", "--dry-run")] + values[len(own) :]
        if not values:
            parser.error(f"say what to attach: {self.help}")
        is_json = len(values) == 1 and (values[0] == "-" or values[0].lstrip().startswith("{"))
        options.what = text_or_input(values[0]) if is_json else shlex.join(values)


def add_commands(call: AddCommand) -> None:
    def edit(verb: str, about: str, capability: str, under: Any) -> argparse.ArgumentParser:
        """Its plan is just what was typed, and can be undone, so it needs no --yes."""
        parser = call(verb, about, capability, plans=True, under=under)
        parser.set_defaults(yes=True)
        return parser

    verbs = call("models", "list the language models, or set them up", "models").add_subparsers(metavar="VERB")
    call("list", "list them, and those that were found running", "models", under=verbs)
    add = partial(edit, under=verbs)
    new = add("add", "add a model, and make it usable", "models_add")
    new.add_argument("subject", metavar="NAME", help="yours for it; alone, one that `dwim models` found")
    new.add_argument("--url", help="of its server, if that is not the usual one for its kind")
    new.add_argument("--model", metavar="ID", help="as its server knows it")
    new.add_argument("--kind", help="ollama, anthropic, transformers, openrouter, …; the default is OpenAI-compatible")
    new.add_argument("--key", metavar="KEY_NAME", help="the name of a variable, or of a key from `dwim keys set`")
    new.add_argument("--window", type=int, metavar="TOKENS", help="its context")
    for way in ("input", "output"):
        new.add_argument(f"--{way}-price", type=float, metavar="DOLLARS", help="for a million tokens")
    add("remove", "take one off the list", "models_remove").add_argument("subject", metavar="NAME")
    add("allow", "let tasks go to one that is not on this machine", "models_allow").add_argument(
        "subject", metavar="NAME"
    )
    add("stance", "local-only, local-first, cloud-first or cloud-only", "models_stance").add_argument("stance")

    verbs = call("tools", "list the MCP servers, or attach one", "mcp").add_subparsers(metavar="VERB")
    attach = edit("attach", "attach MCP servers", "mcp_attach", verbs)
    about = "NAME -- COMMAND…, NAME URL, a JSON file, or - for JSON on stdin"
    attach.add_argument("what", nargs=argparse.REMAINDER, action=_Attachment, metavar="SERVER", help=about)
    edit("detach", "detach one", "mcp_detach", verbs).add_argument("subject", metavar="NAME")
