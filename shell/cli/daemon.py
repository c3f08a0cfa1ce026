"""`dwim daemon`: its arguments, mostly as calls of the capabilities."""

import argparse
import json
import os
from functools import partial

from dwim.shell.cli.arguments import AddCommand, Joined, text_or_input

_ON_ONE = {
    "run": ("daemon_run", "do one cycle now"),
    "enable": ("daemon_enable", "switch one on, or resume it after a pause"),
    "resume": ("daemon_enable", "the same as enable"),
    "pause": ("daemon_pause", "keep one from running on this host"),
    "remove": ("daemon_remove", "take its file away"),
    "autonomy": ("daemon_autonomy", "set how far it may go by itself"),
    "poke": ("daemon_poke", "start one whose schedule is a webhook"),
}


def add_commands(command: AddCommand, call: AddCommand) -> None:
    verbs = call("daemon", "work on a schedule; alone, it lists the daemons", "daemons").add_subparsers(metavar="VERB")
    add = partial(call, under=verbs)
    add("list", "list them, with the next run and the last result", "daemons")
    create = add("create", "make one from a sentence", "daemon_create", plans=True)
    create.add_argument("order", nargs="+", action=Joined, metavar="TEXT")
    on_one = {verb: add(verb, about, name, plans=verb != "pause") for verb, (name, about) in _ON_ONE.items()}
    for parser in on_one.values():
        parser.add_argument("subject", metavar="NAME")
    on_one["autonomy"].add_argument("autonomy", choices=("report", "suggest", "act"))
    on_one["poke"].add_argument("message", nargs="?", type=text_or_input, metavar="MESSAGE", help="or - for stdin")
    log = add("log", "list what each cycle observed, decided and did", "daemon_log")
    log.add_argument("subject", nargs="?", metavar="NAME")
    log.add_argument("-n", "--count", type=int, metavar="N")
    add("install", "have systemd or launchd start the background process", "daemon_install", plans=True)
    command("serve", _serve, "be the background process; dwim starts it when it is needed", under=verbs)
    command("stop", _stop, "end the background process, until dwim next starts", under=verbs)
    call("notices", "read what daemons and recipes have left for you", "notices")


def _require_user() -> None:
    from dwim.services.capability.context import PRINCIPAL_VARIABLE
    from dwim.services.failure import Failed

    if PRINCIPAL_VARIABLE in os.environ:
        raise Failed("denied", "The background process is for the user alone.", "denied", rule="user-only")


def _serve(options: argparse.Namespace) -> int:
    import signal
    import threading

    from dwim.services.daemons.scheduler import Scheduler

    _require_user()
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return _say(options, "It has ended." if Scheduler(os.environ).serve(stop) else "It is already running.")


def _stop(options: argparse.Namespace) -> int:
    from dwim.services.config.folders import Folders
    from dwim.services.daemons.starting import stop

    _require_user()
    was_running = stop(Folders.of(os.environ).state)
    return _say(
        options, "It has ended. The next start of dwim starts it again." if was_running else "It is not running."
    )


def _say(options: argparse.Namespace, text: str) -> int:
    from dwim.services.capability.outcome import Outcome
    from dwim.services.capability.results import Text

    print(json.dumps(Outcome("slash", result=Text(text)).data()) if options.json else text)
    return 0
