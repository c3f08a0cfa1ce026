"""One conversation of a principal that is not the user."""

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dwim.intents.exchange import Turn, answer_in
from dwim.intents.lexicon import NO, YES
from dwim.intents.route import Route
from dwim.services.capability.context import Caller
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Offer, Text, Visit
from dwim.services.effects.effect import Call, Plan
from dwim.services.failure import Failed, failure_from
from dwim.services.gate.approvals import Entry
from dwim.services.gate.requests import request_of
from dwim.shell.remote.pending import Line, Pending
from dwim.shell.remote.reply import Reply
from dwim.shell.wiring import Runtime

_CD = re.compile(r"cd(?: +([^;&|$`<>]+))?")
_UNASKED = "No question is open in this session. A plan is approved only by the user, with `dwim approve`."


class Guest:
    """No method raises: a failure is in the reply. One that waits for the user is followed through `Pending`."""

    def __init__(
        self, runtime: Runtime, pending: Pending, settled: Callable[[], None], principal: str, session: str, cwd: Path
    ) -> None:
        self.principal, self.session, self.cwd = principal, session, cwd
        self._runtime, self._pending, self._settled = runtime, pending, settled
        self._conversation = runtime.new_conversation()
        self._question: Turn | None = None
        self._changes: list[int] = []

    @property
    def is_asked(self) -> bool:
        """Whether a number would pick an option."""
        return self._question is not None

    def say(self, text: str, dry_run: bool = False, line: Line | None = None) -> Reply:
        """A line as the prompt takes it. A command is judged by the policy, and never reaches the user's shell."""

        def work(caller: Caller) -> Turn:
            if question and (number := answer_in(text, question)) is not None:
                turn = self._conversation.answer(question, number, caller, dry_run)
                if turn.draft:
                    return Turn(Outcome(result=Offer(turn.draft)))
                return turn if number else Turn(Outcome(result=Text("Nothing was changed.")))
            route = self._route(text, caller)
            if route.kind == "shell" and (text.strip().isdecimal() or text.strip().lower() in YES | NO):
                self._question = question
                raise Failed("needs_answer", f"Pick from 1 to {len(question.options)}." if question else _UNASKED)
            if route.kind == "shell" and (cd := _CD.fullmatch(route.text.strip())):  # no shell lasts between lines
                route = self._route(f"/go {cd[1] or '~'}", caller)
            elif route.kind == "shell":
                route = replace(route, kind="slash", intent="run_command", arguments={"command": route.text.strip()})
            return self._take(route, caller, dry_run)

        question, self._question = self._question, None
        return self._reply(work, line, dry_run)

    def call(self, name: str, arguments: Mapping[str, Any], dry_run: bool = False, line: Line | None = None) -> Reply:
        """A capability by its name."""

        def work(caller: Caller) -> Turn:
            self._runtime.staff.follow_servers()
            if not (capability := self._runtime.registry.get(name)):
                return Turn(self._runtime.gate.call(name, arguments, caller))
            given = {
                key: value
                for key, value in capability.validate(arguments).items()
                if key in arguments or capability.server
            }
            return self._take(Route("slash", f"/{name}", name, given), caller, dry_run)

        return self._reply(work, line, dry_run)

    def take_up(self, entry: Entry) -> None:
        """A request from before this process began. The queue forgets its plan once that is answered."""
        plan = self._runtime.gate.oversight.approvals.plan(entry) or Plan(f"Request {entry.number}", [])
        first = plan.effects[0] if plan.effects else None
        arguments = json.loads(first.arguments) if isinstance(first, Call) else {}
        waiting = Outcome(
            "slash", entry.matter.capability or None, "", None, plan, entry.id, request_of(entry), arguments
        )
        self.cwd = Path(entry.matter.cwd or self.cwd)
        self._reply(lambda caller: Turn(waiting), None)

    def _route(self, text: str, caller: Caller) -> Route:
        around = replace(self._runtime.surroundings(caller.cwd), dialogue=self._conversation.dialogue)
        return self._runtime.kernel.route(text, around)

    def _take(self, route: Route, caller: Caller, dry_run: bool) -> Turn:
        if route.intent == "undo" and not any(route.arguments.values()):
            self._pending.catch_up(self.principal)
            if self._changes:  # other sessions share the principal
                route = replace(route, arguments={"change": self._changes[-1]})
        return self._conversation.take(route, caller, dry_run)

    def _reply(
        self, work: Callable[[Caller], Turn], line: Line | None, dry_run: bool = False, earlier: tuple[Reply, ...] = ()
    ) -> Reply:
        line, started = line or Line(), time.perf_counter()
        who = {"principal": self.principal, "session": self.session, "cwd": self.cwd}
        caller = Caller(**who, env=self._runtime.env, cancel=line.cancel, report=line.report)  # type: ignore[arg-type]
        try:
            turn = work(caller)
        except Exception as error:
            turn = Turn(Outcome(failure=failure_from(error)))
        self._note(turn)
        outcome = replace(turn.outcome, ms=(time.perf_counter() - started) * 1000)
        reply = Reply(replace(turn, outcome=outcome), replace(caller, cwd=self.cwd), earlier)
        if reply.request:
            self._pending.keep(reply, partial(self._reply, partial(self._awaited, turn), earlier=earlier))
        elif turn.then:
            step = partial(self._next_step, turn.then, dry_run)
            return self._reply(step, line, dry_run, (*earlier, replace(reply, earlier=())))
        self._settled()
        return reply

    def _note(self, turn: Turn) -> None:
        outcome = turn.outcome
        if turn.options and not outcome.approval:
            self._question = turn
        if isinstance(outcome.result, Visit):
            self.cwd = outcome.result.path
        if outcome.change and outcome.plan:
            reverses = outcome.plan.reverses
            change = reverses.change if reverses else outcome.change
            is_undone = reverses and reverses.action == "undo"
            self._changes = [each for each in self._changes[-100:] if each != change] + [change] * (not is_undone)

    def _awaited(self, turn: Turn, caller: Caller) -> Turn:
        if turn.paused:
            return self._conversation.go_on(turn, caller)
        return replace(turn, outcome=self._runtime.gate.wait(turn.outcome, caller))

    def _next_step(self, text: str, dry_run: bool, caller: Caller) -> Turn:
        route = self._route(text, caller)
        if route.kind == "shell":  # where the line was split is a guess
            return Turn(Outcome("shell", result=Offer(route.text, note="This step was not run")))
        return self._take(route, caller, dry_run)
