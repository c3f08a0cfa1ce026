"""The command line. Each command imports what it needs, so that the others start no slower for it."""

import argparse
import atexit
import gc
import json
import os
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dwim import __version__
from dwim.shell.cli import (
    backup,
    daemon,
    memory,
    models,
    policy,
    recipe,
    sandbox,
    setup,
    task,
    viewport,
)
from dwim.shell.cli.arguments import add_principal
from dwim.shell.cli.starting import start

_FEW_COLLECTIONS = 50_000
"""Objects between collections. Imports make much that lasts, and little garbage."""
_FOR_AGENTS = "say when to use it, what it returns and costs, and what goes wrong"


class _AgentHelp(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from dwim.shell.help.commands import guide_to

        guide = guide_to(parser, start(is_mending=True).registry)
        print(json.dumps(vars(guide)) if "--json" in sys.argv else guide.text())
        parser.exit()


def make_parser(wanted: str = "") -> argparse.ArgumentParser:
    """For the commands that scripts call most, it leaves out the hundred others."""
    parser = argparse.ArgumentParser(
        prog="dwim",
        description="A shell that takes commands and plain English. With no command, it opens the shell.",
        epilog="Exit codes: 0 done, 1 failed, 2 wrong usage, 3 needs an answer.",
    )
    parser.add_argument("--version", action="version", version=f"dwim {__version__}")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    parser.add_argument("-c", dest="command", help=argparse.SUPPRESS)
    parser.add_argument("--agent-help", action=_AgentHelp, nargs=0, help=_FOR_AGENTS)
    parser.set_defaults(run=_shell)
    commands = parser.add_subparsers(metavar="COMMAND")

    def command(
        name: str, run: object, about: str, plans: bool = False, under: Any = commands
    ) -> argparse.ArgumentParser:
        sub: argparse.ArgumentParser = under.add_parser(name, help=about, description=about)
        sub.set_defaults(run=run, name=name)
        sub.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON alone")
        sub.add_argument("--agent-help", action=_AgentHelp, nargs=0, help=_FOR_AGENTS)
        if plans:
            sub.add_argument("-y", "--yes", action="store_true", help="approve the plan; it never picks among guesses")
            sub.add_argument("-n", "--dry-run", action="store_true", help="show the plan, and change nothing")
        return sub

    def call(
        name: str, about: str, capability: str, plans: bool = False, under: Any = commands
    ) -> argparse.ArgumentParser:
        sub = command(name, _call, about, plans, under)
        sub.set_defaults(capability=capability, yes=False, dry_run=False)
        return sub

    do = command("do", _do, "handle one line", plans=True)
    do.add_argument("text", nargs="+", metavar="TEXT")
    add_principal(do, "as an agent of this name, under the policy; --yes then approves nothing")
    do.add_argument("--wait", action="store_true", help="with --as: wait for the user's answer")
    route = command("route", _route, "say where a line would go, and run nothing")
    route.add_argument("text", nargs="+", metavar="TEXT", help="the line, or - to read lines from stdin")
    for name, about in (("undo", "take back the latest change"), ("redo", "apply again what was last undone")):
        command(name, _reverse, about, plans=True).add_argument("id", nargs="?", type=int, help="as in /history")
    sandbox.add_try(call)
    if wanted in commands.choices:
        return parser
    verbs = call("sandbox", "work in sandboxes; alone, it lists them", "sandboxes").add_subparsers(metavar="VERB")
    sandbox.add_verbs(partial(call, under=verbs))
    for group in (setup, policy, memory, recipe, task, daemon, backup):
        group.add_commands(command, call)
    models.add_commands(call)
    viewport.add_commands(command, call)
    resume = command("resume", _shell, "open the shell with an earlier session's blocks and folder")
    resume.add_argument(
        "resumed", nargs="?", default="", metavar="ID", help="from `dwim sessions`; the default is the last"
    )
    command("line", _line, "the same shell on a plain scrolling terminal")
    attach = command("attach", _attach, "start or rejoin a tmux workspace, which outlives the connection")
    attach.add_argument("workspace", nargs="?", default="dwim", metavar="NAME")
    command("pane", _pane, "show one live view alone, such as processes").add_argument("pane", metavar="NAME")
    hook = command("hook", _hook, "print what binds Ctrl+G in your own prompt, to hand its line to dwim")
    hook.add_argument("shell", choices=("bash", "zsh", "fish"))
    listing = command("capabilities", _capabilities, "list what dwim can do, or explain one capability")
    listing.add_argument("subject", nargs="?", metavar="NAME")
    judge = command("eval", _eval, "measure how well English is understood, or how well a model does tasks")
    judge.add_argument(
        "file",
        nargs="?",
        metavar="FILE.jsonl|agent|tools",
        help="your own labelled phrases; a model's tasks; or tools' descriptions",
    )
    judge.add_argument("--model", default="", metavar="NAME", help="for agent and tools: one from `dwim models`")
    judge.add_argument("--task", action="append", default=[], metavar="NAME", help="for agent: only this one")
    judge.add_argument("--split", choices=("test", "validation"), default="test")
    judge.add_argument("--misses", action="store_true", help="list the misses; not for the test split")
    train = command("train", _train, "fine-tune the encoder, and adopt it if it scores better")
    train.add_argument("--steps", type=int, metavar="N", help="of training; the default suits the machine")
    train.add_argument("--reset", action="store_true", help="go back to the encoder as it came")
    tldr = command("tldr", _tldr, "fetch the tldr pages, for what no intent covers", plans=True)
    tldr.add_argument("zip", nargs="?", metavar="FILE.zip", help="a local copy, in place of the download")
    command("snapshot", _snapshot, "turn a Textual SVG capture into YAML").add_argument("file", metavar="FILE.svg")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    is_the_program, arguments = arguments is None, sys.argv[1:] if arguments is None else arguments
    # The shell itself starts without the milliseconds that the parser takes to build.
    bare = argparse.Namespace(run=_shell, json=False, command=None)
    options = make_parser(arguments[0]).parse_args(arguments) if arguments else bare
    if is_the_program:
        gc.set_threshold(_FEW_COLLECTIONS)
        atexit.register(gc.freeze)  # or Python searches all that was imported for garbage, several times, as it ends
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 1
    except Exception as error:
        from dwim.services.capability.outcome import Outcome
        from dwim.services.failure import failure_from
        from dwim.shell.printing import say

        failure = failure_from(error)
        if options.json:
            print(json.dumps(Outcome(failure=failure).data() | {"route": None}))
        say(failure.message)
        return 1
    return status


def _has_terminal() -> bool:
    if not (found := sys.stdin.isatty() and sys.stdout.isatty()):
        print('dwim: this needs a terminal. In a script, use: dwim do "TEXT"', file=sys.stderr)
    return found


def _shell(options: argparse.Namespace) -> int:
    if options.command is not None:  # tmux, ssh and editors call $SHELL -c, and $SHELL may be dwim
        os.execv("/bin/sh", ["sh", "-c", options.command])
    if os.environ.get("TERM", "dumb") == "dumb":
        return _line(options)
    if not _has_terminal():
        return 2
    gc.disable()  # imports make much that lasts and little garbage; the app turns it on again
    from dwim.shell.app import run_app

    return run_app(f"/resume {options.resumed}".strip() if "resumed" in options else "")


def _line(options: argparse.Namespace) -> int:
    if not _has_terminal():
        return 2
    from dwim.shell.line import run_line_mode

    return run_line_mode()


def _attach(options: argparse.Namespace) -> int:
    from dwim.shell.integration import attach

    return attach(options.workspace) if _has_terminal() else 2


def _pane(options: argparse.Namespace) -> int:
    from dwim.shell.pane import run_pane

    return run_pane(start(), options.pane) if _has_terminal() else 2


def _hook(options: argparse.Namespace) -> int:
    from dwim.shell.integration import hook_script

    print(hook_script(options.shell))
    return 0


def _do(options: argparse.Namespace) -> int:
    from dwim.shell.oneshot import Flags, handle

    flags = Flags(options.json, options.yes, options.dry_run, options.wait)
    return handle(start(vars(options).get("principal")), " ".join(options.text), flags)


def _reverse(options: argparse.Namespace) -> int:
    from dwim.intents.route import Route
    from dwim.shell.oneshot import Flags, handle

    route = Route("slash", f"/{options.name}", options.name, {"change": options.id})
    return handle(start(), route, Flags(options.json, options.yes, options.dry_run))


def _call(options: argparse.Namespace) -> int:
    from dataclasses import replace

    from dwim.intents.route import Route
    from dwim.shell.oneshot import Flags, handle

    if options.name == "shell" and not _has_terminal():
        return 2
    policy.check_usage(options)
    given = vars(options)
    runtime, name = start(given.get("principal"), given.get("is_mending", False)), options.capability
    arguments = sandbox.arguments_of(options, [parameter.name for parameter in runtime.registry[name].parameters])
    subject = arguments.get("command") or arguments.get("number") or ""
    route = Route("slash", f"/{name} {subject}".strip(), name, arguments, then=given.get("then", ""))
    flags = Flags(options.json, options.yes, options.dry_run, answer=given.get("answer") or "once")
    return handle(runtime, route, replace(flags, prints_data=given.get("prints_data", False)))


def _route(options: argparse.Namespace) -> int:
    from dwim.shell.wiring import current_directory

    runtime, cwd = start(), current_directory()
    piped = (line.decode("utf-8-sig", "surrogateescape").rstrip("\r\n") for line in sys.stdin.buffer)
    for text in piped if options.text == ["-"] else [" ".join(options.text)]:
        started = time.perf_counter()
        route = runtime.kernel.route(text, runtime.surroundings(cwd))
        data = {"text": text, **route.data(), "ms": round((time.perf_counter() - started) * 1000, 3)}
        if options.json:
            print(json.dumps(data), flush=True)
        else:
            from dwim.services.capability.view import printable

            print(printable(f"{route.kind}  {route.understood or data['message'] or ''}".rstrip()), flush=True)
    return 0


def _capabilities(options: argparse.Namespace) -> int:
    registry = start().registry
    if options.subject:
        from dwim.shell.help.capabilities import guide_to

        guide = guide_to(options.subject, registry)
        print(json.dumps(vars(guide)) if options.json else guide.text())
    elif options.json:
        print(json.dumps([capability.data() for capability in registry]))
    else:
        width = max(len(capability.name) for capability in registry)
        for capability in registry:
            print(f"{capability.name:<{width}}  {capability.description}{' (changes)' * capability.changes}")
    return 0


def _eval(options: argparse.Namespace) -> int:
    if options.file == "agent":
        from dwim.shell.examining import examine

        return examine(start(), options.model, options.task, options.json)
    if options.file == "tools":
        from dwim.shell.help.picking import evaluate_tools

        return evaluate_tools(start(), options.split, options.model, options.misses, options.json)
    from dwim.shell.coaching import evaluate

    return evaluate(start(), Path(options.file) if options.file else options.split, options.misses, options.json)


def _train(options: argparse.Namespace) -> int:
    from dwim.shell.coaching import train

    return train(start(), options.steps, options.reset, options.json)


def _tldr(options: argparse.Namespace) -> int:
    from dwim.intents.route import Route
    from dwim.shell.oneshot import Flags, handle

    route = Route("slash", "/fetch_tldr", "fetch_tldr", {"source": options.zip})
    return handle(start(), route, Flags(options.json, options.yes, options.dry_run))


def _snapshot(options: argparse.Namespace) -> int:
    import yaml

    from dwim.services.failure import Failed
    from dwim.shell.snapshot import MAX_BYTES, svg_to_yaml

    if Path(options.file).stat().st_size > MAX_BYTES:
        raise Failed("too_large", f"{options.file} is over {MAX_BYTES >> 20} MB, so it is no screen capture.")
    text = svg_to_yaml(Path(options.file).read_bytes())
    print(json.dumps(yaml.safe_load(text)) if options.json else text.rstrip("\n"))
    return 0
