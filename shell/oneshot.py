"""`dwim do` and its kin: one request, its question if there is a terminal to ask on, and its outcome."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from dwim.intents.exchange import Exchange, Turn, answer_in
from dwim.intents.expansion import without_private
from dwim.intents.route import Route
from dwim.services.capability.context import USER, Caller
from dwim.services.capability.outcome import Answer, Outcome
from dwim.services.capability.results import Launch, Offer, Result, Text, Visit
from dwim.services.commands.glance import glance
from dwim.services.commands.habits import Habits
from dwim.services.daemons import starting
from dwim.services.failure import Failed, Failure, failure_from, failure_of_status
from dwim.services.memory.entry import OUTPUT_READ
from dwim.services.terminal.dialect import choose_dialect
from dwim.shell import standing_in
from dwim.shell.narrating import Narrator
from dwim.shell.printing import print_answer, say
from dwim.shell.wiring import Runtime, current_directory

DONE, FAILED, NEEDS_ANSWER = 0, 1, 3


@dataclass(frozen=True)
class Flags:
    json: bool = False
    yes: bool = False
    dry_run: bool = False
    wait: bool = False
    """For another principal: until the user has answered."""
    answer: Answer = "once"
    """What yes means to a request."""
    prints_data: bool = False
    """The JSON has the result's own keys at its top."""


def handle(runtime: Runtime, request: str | Route, flags: Flags) -> int:
    started, request = time.perf_counter(), without_private(request) if isinstance(request, str) else request
    caller = replace(runtime.user(current_directory()), private=isinstance(request, str) and request.startswith(" "))
    for report in filter(
        None, [*runtime.recover(caller), runtime.policy.current().problem] if caller.principal == USER else ()
    ):
        say(report)
    steps: list[dict[str, Any]] = []
    while True:
        route = runtime.kernel.route(request, runtime.surroundings(caller.cwd)) if isinstance(request, str) else request
        narrator = Narrator()
        route, feed = standing_in.with_input(route, runtime, caller) if isinstance(request, str) else (route, None)
        caller = replace(caller, feed=feed, report=caller.report if flags.json else narrator.follow)
        if steps and route.kind == "shell":  # where the line was split is a guess, so this is only shown
            turn, plan_shown = Turn(Outcome("shell", result=Offer(route.text, note="This step was not run"))), False
        elif route.kind == "shell" and caller.principal != USER:
            route = replace(route, kind="slash", intent="run_command", arguments={"command": route.text})
            turn, plan_shown = _converse(runtime, route, replace(caller, feed=standing_in.own_input()), flags, narrator)
        elif route.kind == "shell":
            turn, plan_shown = Turn(_run_command(runtime, route, caller, flags)), False
        else:
            turn, plan_shown = _converse(runtime, route, caller, flags, narrator)
        outcome = replace(turn.outcome, ms=(time.perf_counter() - started) * 1000)
        if not (flags.json or flags.dry_run) and caller.principal != USER and route.intent == "run_command":
            standing_in.print_as_the_command(outcome)
        elif not flags.json and (route.kind != "shell" or flags.dry_run or steps):
            exchange = Exchange("", replace(turn, outcome=outcome), understood=outcome.understood)
            print_answer(exchange, caller, plan_shown and outcome.applied and not outcome.request, narrator)
        caller = _carry_out(outcome.result, caller, flags)
        steps.append(outcome.data())
        if not (request := turn.then):
            break
    if flags.json:
        whole = {
            "effects": [e for step in steps for e in step["effects"]],
            "applied": any(s["applied"] for s in steps),
            "steps": steps,
        }
        own = steps[-1]["result"] if flags.prints_data and outcome.ok else {}
        print(
            json.dumps(
                own | steps[-1] | (whole if len(steps) > 1 else {}) | ({"then": route.then} if route.then else {})
            )
        )
    elif route.then:
        say(f'The next step, "{route.then}", is planned only once this one is done.')
    _save_memory(runtime, caller)
    runtime.staff.close()
    starting.wake(caller)
    if outcome.failure:
        return NEEDS_ANSWER if outcome.failure.code in ("needs_answer", "needs_approval") else FAILED
    return DONE


def _save_memory(runtime: Runtime, caller: Caller) -> None:
    """The answer is out by now, and stands whatever comes of this."""
    sys.stdout.flush()
    try:
        runtime.memory.save()
        messages = [trouble.message for trouble in runtime.memory.library.troubles()]
    except (Failed, OSError) as error:
        messages = [f"That is not remembered. {failure_from(error).message}"]
    for message in messages if caller.principal == USER else ():
        say(message)


def _carry_out(result: Result | None, caller: Caller, flags: Flags) -> Caller:
    """What the shell's session would do with a result."""
    if caller.principal != USER:
        return caller
    if isinstance(result, Launch) and _can_ask(flags) and not flags.dry_run:
        subprocess.run(result.command, shell=True, cwd=caller.cwd, check=False)
    if not isinstance(result, Visit):
        return caller
    if note := caller.env.get("DWIM_VISIT"):  # see `dwim hook`
        Path(note).write_bytes(os.fsencode(result.path))
    return replace(caller, cwd=result.path)


def _can_ask(flags: Flags) -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not flags.json


def _converse(runtime: Runtime, route: Route, caller: Caller, flags: Flags, narrator: Narrator) -> tuple[Turn, bool]:
    """The last turn, and whether its plan was shown to ask about it."""
    conversation, plan_shown = runtime.conversation, False
    # A signal stops the work at its next safe point, where a plan is rolled back.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: caller.cancel.set())
    turn = conversation.take(route, caller, flags.dry_run)
    if caller.principal != USER:
        return _await_answers(runtime, turn, caller, flags), False
    can_ask = _can_ask(flags)
    while turn.outcome.approval or (can_ask and not flags.yes and _is_a_question(turn, runtime)):
        request, said = turn.outcome.request, turn.outcome.said
        yes = request.number_of(flags.answer) if request else 1
        if runtime.dialogue.question:
            answer_route = runtime.kernel.route_quickly(
                _read_line(turn, caller, "❯ ") or "", runtime.surroundings(caller.cwd)
            )
            if not (answer_route and answer_route.intent):
                return _cancelled(route), False
            turn = conversation.take(answer_route, caller, flags.dry_run)
            continue
        must_be_seen = request.is_delicate if request else turn.paused  # as leave for a cloud model must
        if turn.outcome.approval and flags.yes and not must_be_seen:
            turn = conversation.answer(turn, yes, caller)
            continue
        if not can_ask:
            conversation.answer(turn, 0, caller)
            failure = Failure("needs_approval", "input", _how_to_approve(turn), True)
            return Turn(replace(turn.outcome, approval=None, failure=failure)), False
        if said:
            narrator.finish(said)
        shown = replace(
            turn, outcome=replace(turn.outcome, said=None, understood="" if said else turn.outcome.understood)
        )
        answer, plan_shown = _ask(shown, caller, yes), bool(turn.outcome.approval) and not turn.paused
        turn = conversation.answer(turn, answer, caller, flags.dry_run)
        if not answer:
            return _cancelled(route), False
    return turn, plan_shown


def _how_to_approve(turn: Turn) -> str:
    if turn.outcome.said and turn.outcome.said.advice:
        return turn.outcome.said.advice
    if turn.paused and not turn.outcome.request:
        return "Nothing was sent. To agree to this, run it in a terminal, or use `dwim models allow` or `add`."
    if not (turn.outcome.said and (request := turn.outcome.request)):
        return "Nothing was changed. Add --yes to apply this plan."
    if turn.paused and request.is_delicate:
        return f"The agent had to stop. {request.reason} That takes a terminal to ask on, or a rule in policy.yaml."
    return f"Nothing was changed. To see this plan again and answer it: dwim approve {request.number}"


def _await_answers(runtime: Runtime, turn: Turn, caller: Caller, flags: Flags) -> Turn:
    """Another principal never answers for itself."""
    while (request := turn.outcome.request) and turn.outcome.approval:
        message = f"{request.reason} It waits for the user (dwim approve {request.number})"
        if not flags.wait:
            is_leave = turn.outcome.plan and turn.outcome.plan.effects[0].kind == "call"
            advice = "Once it is approved, run it again" if is_leave else "Approving applies it, so do not run it again"
            told = (turn.outcome.said and turn.outcome.said.advice) or f"{message}. {advice}."
            failure = Failure("needs_approval", "input", told, bool(is_leave), ("use --wait",))
            return Turn(replace(turn.outcome, approval=None, failure=failure))
        say(message)
        if turn.paused:
            turn = runtime.conversation.go_on(turn, caller)
        else:
            turn = replace(turn, outcome=runtime.gate.wait(turn.outcome, caller))
    return turn


def _is_a_question(turn: Turn, runtime: Runtime) -> bool:
    asks = turn.outcome.failure and turn.outcome.failure.code == "needs_answer"
    return bool(asks and (turn.options or runtime.dialogue.question))


def _cancelled(route: Route) -> Turn:
    return Turn(Outcome(route.kind, failure=Failure("cancelled", "cancelled", "Nothing was changed.")))


def _ask(turn: Turn, caller: Caller, yes: int) -> int:
    prompt = f"Which? [{yes}] " if turn.outcome.request else "Apply? [Y/n] " if turn.outcome.approval else "Which? "
    said = _read_line(turn, caller, prompt)
    return 0 if said is None else yes * bool(turn.outcome.approval) if not said.strip() else answer_in(said, turn) or 0


def _read_line(turn: Turn, caller: Caller, prompt: str) -> str | None:
    print_answer(Exchange("", turn, understood=turn.outcome.understood), caller)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return input(prompt)
    except (EOFError, KeyboardInterrupt):
        print()
        return None
    finally:
        signal.signal(signal.SIGINT, handler)


def _run_command(runtime: Runtime, route: Route, caller: Caller, flags: Flags) -> Outcome:
    """A command is the user's own, and is not questioned. It runs with no rc file, as in a script."""
    if flags.dry_run:
        return Outcome("shell", result=Text(f"Would run: {route.text}", {"command": route.text}))
    runtime.conversation.record(route, caller)
    program = choose_dialect(runtime.settings.shell, caller.env).program
    protected, verdict = None, None
    if runtime.settings.protect and glance(route.text):
        protected = runtime.protector.before(
            replace(caller, habits=Habits(program), cancel=threading.Event()), route.text
        )
        if protected.saved.warning:
            say(protected.saved.warning)
    began = time.monotonic()
    done = subprocess.run([program, "-c", route.text], capture_output=flags.json, check=False)
    status = done.returncode if done.returncode >= 0 else 128 - done.returncode
    notes, seconds = [], time.monotonic() - began
    if protected:
        verdict, let_go = runtime.protector.after(protected, status)
        notes = list(filter(None, (str(verdict or ""), let_go)))
    for note in notes if not flags.json and (sys.stderr.isatty() or (verdict and verdict.why)) else ():
        say(note)
    runtime.log.record(caller, "exit", status=status)
    output, errors = (os.fsdecode(data or b"") for data in (done.stdout, done.stderr))
    printed = (output + errors)[-OUTPUT_READ:]
    runtime.memory.keep(caller, runtime.memory.command(caller, route.text, status, seconds, printed))
    data = {"command": route.text, "status": status, "stdout": output, "stderr": errors}
    result = Text(output, data | {"protection": verdict and asdict(verdict)}, " ".join(notes))
    return Outcome("shell", result=result, failure=failure_of_status(status))
