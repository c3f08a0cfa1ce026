"""`dwim do` and its kin: one request, its question if there is a terminal to ask on, and its outcome."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

from dwim.intents.exchange import Exchange, Turn, answer_in
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Text, Visit
from dwim.services.failure import Failure
from dwim.services.terminal.dialect import choose_dialect
from dwim.shell.printing import print_answer, say
from dwim.shell.wiring import Runtime, current_directory

DONE, FAILED, NEEDS_ANSWER = 0, 1, 3


@dataclass(frozen=True)
class Flags:
    json: bool = False
    yes: bool = False
    dry_run: bool = False


def handle(runtime: Runtime, request: str | Route, flags: Flags) -> int:
    started = time.perf_counter()
    caller = replace(runtime.user(current_directory()), private=isinstance(request, str) and request.startswith(" "))
    for report in runtime.gate.recover(caller):
        say(report)
    route = runtime.kernel.route(request, Surroundings(caller.cwd, caller.env)) if isinstance(request, str) else request
    if route.kind == "shell":
        turn, plan_shown = Turn(_run_command(runtime, route, caller, flags)), False
    else:
        turn, plan_shown = _converse(runtime, route, caller, flags)
    outcome = replace(turn.outcome, ms=(time.perf_counter() - started) * 1000)
    if isinstance(outcome.result, Visit) and (note := caller.env.get("DWIM_VISIT")):  # see `dwim hook`
        Path(note).write_bytes(os.fsencode(outcome.result.path))
    if flags.json:
        print(json.dumps(outcome.data()))
    elif route.kind != "shell" or flags.dry_run:
        exchange = Exchange("", replace(turn, outcome=outcome), understood=outcome.understood)
        print_answer(exchange, caller, last_line_only=plan_shown and outcome.applied)
    if outcome.failure:
        return NEEDS_ANSWER if outcome.failure.code in ("needs_answer", "needs_approval") else FAILED
    return DONE


def _converse(runtime: Runtime, route: Route, caller: Caller, flags: Flags) -> tuple[Turn, bool]:
    """The last turn, and whether its plan was shown to ask about it."""
    conversation, plan_shown = runtime.conversation, False
    # A signal stops the work at its next safe point, where a plan is rolled back.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: caller.cancel.set())
    turn = conversation.take(route, caller, flags.dry_run)
    can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not flags.json
    while turn.outcome.approval or (turn.options and turn.outcome.route == "clarify" and can_ask and not flags.yes):
        if turn.outcome.approval and flags.yes:
            return conversation.answer(turn, 1, caller), False
        if not can_ask:
            conversation.answer(turn, 0, caller)
            failure = Failure("needs_approval", "input", "Nothing was changed. Add --yes to apply this plan.", True)
            return Turn(replace(turn.outcome, approval=None, failure=failure)), False
        answer, plan_shown = _ask(turn, caller), bool(turn.outcome.approval)
        turn = conversation.answer(turn, answer, caller, flags.dry_run)
        if not answer:
            return Turn(Outcome(route.kind, failure=Failure("cancelled", "cancelled", "Nothing was changed."))), False
    return turn, plan_shown


def _ask(turn: Turn, caller: Caller) -> int:
    print_answer(Exchange("", turn, understood=turn.outcome.understood), caller)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        said = input("Apply? [Y/n] " if turn.outcome.approval else "Which? ")
    except (EOFError, KeyboardInterrupt):
        print()
        return 0
    finally:
        signal.signal(signal.SIGINT, handler)
    return int(bool(turn.outcome.approval)) if not said.strip() else answer_in(said, turn) or 0


def _run_command(runtime: Runtime, route: Route, caller: Caller, flags: Flags) -> Outcome:
    """A command is the user's own, and is not questioned. It runs with no rc file, as in a script."""
    if flags.dry_run:
        return Outcome("shell", result=Text(f"Would run: {route.text}", {"command": route.text}))
    runtime.conversation.record(route, caller)
    program = choose_dialect(runtime.settings.shell, caller.env).program
    done = subprocess.run([program, "-c", route.text], capture_output=flags.json, check=False)
    status = done.returncode if done.returncode >= 0 else 128 - done.returncode
    runtime.log.record(caller, "exit", status=status)
    output, errors = (os.fsdecode(data or b"") for data in (done.stdout, done.stderr))
    result = Text(output, {"command": route.text, "status": status, "stdout": output, "stderr": errors})
    failure = Failure("command_failed", "system", f"The command ended with status {status}.") if status else None
    return Outcome("shell", result=result, failure=failure)
