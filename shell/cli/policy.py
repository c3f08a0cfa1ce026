"""`dwim policy`, `approvals`, `audit`, `replay` and `keys`: their arguments, mostly as calls of the capabilities."""

import argparse
import json
import os
import sys
from functools import partial

from dwim.shell.cli.arguments import AddCommand, add_principal, text_or_input


def add_commands(command: AddCommand, call: AddCommand) -> None:
    policy = call("policy", "say what agents may do, and judge commands", "allowance")
    add_principal(policy, "for this principal, such as tidy or daemon:backup", "who")
    add = partial(call, under=policy.add_subparsers(metavar="VERB"))
    check = add("check", "judge a command as if an agent had asked; nothing is run", "policy_check")
    check.add_argument("words", nargs=argparse.REMAINDER, metavar="COMMAND", help="one shell string, or words")
    check.set_defaults(prints_data=True, parser=check)
    add_principal(check, "for this principal", "who")
    simulate = add("simulate", "say what would come of a list of calls", "simulate")
    simulate.add_argument(
        "calls", metavar="JSON", type=text_or_input, help='["COMMAND", {"capability": …, "arguments": …}], or -'
    )
    simulate.set_defaults(principal="agent")
    add_principal(simulate, "for this principal")
    add_principal(add("budget", "show what is left of the budgets", "budget"), "for this principal", "who")
    add("revoke", "take back all that was allowed for a session", "revoke")
    add("trust", "show each principal's record", "trust")

    call("approvals", "list the requests that wait for you", "approvals")
    approve = call("approve", "show a request, and answer it", "review", plans=True)
    approve.add_argument("number", nargs="?", type=int, metavar="N", help="with none, the one that has waited longest")
    approve.set_defaults(parser=approve)
    scopes = approve.add_mutually_exclusive_group()
    scopes.add_argument(
        "--session", dest="answer", action="store_const", const="session", help="and its like, in its session"
    )
    scopes.add_argument("--always", dest="answer", action="store_const", const="always", help="and write a rule for it")
    which = call("decline", "say no to a request", "decline").add_mutually_exclusive_group(required=True)
    which.add_argument("number", nargs="?", type=int, metavar="N")
    which.add_argument("--all", dest="every", action="store_true", help="to all that wait")

    audit = call("audit", "list what was asked, decided and changed", "audit")
    audit.add_argument("-n", "--count", type=int, metavar="N")
    add = partial(call, under=audit.add_subparsers(metavar="VERB"))
    add("verify", "check that the log is whole", "audit_verify")
    add("why", "say what was last refused, and by which rule", "why_blocked")
    call("sessions", "list the sessions in the log", "sessions")
    call("replay", "show a past session from its log; nothing is run", "replay").add_argument(
        "session", nargs="?", metavar="ID"
    )

    keys = command("keys", _keys, "list the stored keys, or set or remove one")
    keys.add_argument("verb", nargs="?", choices=("list", "set", "remove"), default="list")
    keys.add_argument(
        "key", nargs="?", metavar="NAME", help="such as OPENAI_API_KEY; its value is asked for, or read from stdin"
    )
    keys.add_argument("--file", action="store_true", help="in the private file, even if there is a keyring")
    keys.set_defaults(parser=keys)


def check_usage(options: argparse.Namespace) -> None:
    if options.name == "check":
        words = options.words
        if words[-1:] == ["--json"] and len(words) == 2:  # after a command that is given as one string
            options.json, words = True, words[:-1]
        options.words = words[words[:1] == ["--"] :]
        if not "".join(options.words).strip():
            options.parser.error("give a command, as in: dwim policy check 'git push'")
    if options.name == "approve" and options.yes and options.number is None:
        options.parser.error("--yes needs the request's number, so that it approves the one that you saw")


def _keys(options: argparse.Namespace) -> int:
    import getpass

    from dwim.services.capability.context import USER
    from dwim.services.capability.outcome import Outcome
    from dwim.services.capability.results import Text
    from dwim.services.config.keys import IN_KEYRING, Keys
    from dwim.services.failure import Failed
    from dwim.shell.wiring import Runtime, current_directory

    runtime, keys, name = Runtime(os.environ), Keys(os.environ), options.key
    if (user := runtime.user(current_directory())).principal != USER:
        raise Failed("denied", "Keys are for the user alone.", "denied", rule="user-only")
    if options.verb == "list":
        places = {
            key: "environment" if os.environ.get(key) else "keyring" if value == IN_KEYRING else "file"
            for key, value in keys.stored().items()
        }
        lines = "\n".join(f"{key}  {place}" for key, place in places.items())
        result = Text(lines or "No keys are stored. To store one: dwim keys set NAME", places)
    elif not name:
        options.parser.error(f"name the key, as in: dwim keys {options.verb} OPENAI_API_KEY")
    elif options.verb == "set":
        value = getpass.getpass(f"{name}: ") if sys.stdin.isatty() else text_or_input("-")
        result = Text(f"{name} is in {keys.set(name, value.strip(), options.file)}.")
    else:
        keys.remove(name)
        result = Text(f"{name} is removed.")
    if options.verb != "list":
        runtime.log.record(user, "key", f"{options.verb} {name}")
    print(json.dumps(Outcome("slash", result=result).data()) if options.json else result.text)
    return 0
