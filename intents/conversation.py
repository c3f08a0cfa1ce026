"""Takes a route to the gate, and a question's answer after it; and keeps what the next line may refer to."""

import contextlib
import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from dwim.intents.arguments import paths_in, with_path
from dwim.intents.describe import describe_call
from dwim.intents.dialogue import Dialogue, Focus, Question
from dwim.intents.equivalents import shell_equivalent
from dwim.intents.exchange import Turn
from dwim.intents.focusing import focus_after
from dwim.intents.handing import A_QUESTION
from dwim.intents.learning.corrections import Corrections
from dwim.intents.picking import picked
from dwim.intents.route import Correction, Option, Route
from dwim.intents.surroundings import Surroundings
from dwim.services.agent.staff import Staff
from dwim.services.capability.context import USER, Caller
from dwim.services.capability.declaration import Capability
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.registry import Registry
from dwim.services.capability.results import Heard, Offer, Shown, Table
from dwim.services.events.log import EventLog
from dwim.services.failure import Failed
from dwim.services.gate import Gate
from dwim.services.memory.entry import SAID, Scope
from dwim.services.memory.keeping import Memory

_ASKS_A_FACT = re.compile(r"(?i)wh(?:at|o|en|ere|ich)")
_SURE = 0.9


class Conversation:
    def __init__(
        self,
        gate: Gate,
        log: EventLog,
        registry: Registry,
        memory: Memory,
        staff: Staff,
        corrections: Callable[[], Corrections],
    ) -> None:
        self.dialogue, self._memory, self._staff = Dialogue(), memory, staff
        self._gate, self._log, self._registry, self._corrections = gate, log, registry, corrections

    def record(self, route: Route, caller: Caller) -> None:
        facts = {"route": route.kind, "intent": route.intent, "confidence": round(route.confidence, 3)}
        facts |= {"in_shell": True} if caller.conversing else {}
        capability = self._registry.get(route.intent or "")
        caller = replace(caller, private=caller.private or bool(capability and capability.off_record))
        self._log.record(caller, "request", route.text, bool(capability and not capability.changes), **facts)

    def take(self, route: Route, caller: Caller, dry_run: bool = False) -> Turn:
        """For every route but the shell's, which is the viewport's own."""
        route = picked(route, self._registry, self._staff, caller)
        self.record(route, caller)
        self._learn(route.teaches, caller)
        self.dialogue = replace(self.dialogue, question=route.question, previous=route, is_unapplied=False)
        if route.problem or route.intent is None:
            turn = Turn(
                Outcome(route.kind, route.intent, route.understood, failure=route.problem), route.options, route=route
            )
            if not route.problem or route.problem.code != "needs_answer":
                self.dialogue = replace(self.dialogue, focus=self.dialogue.focus if route.options else Focus())
            if (
                route.kind == "clarify"
                and _ASKS_A_FACT.match(route.text)
                and (noted := self._from_notes(route, caller))
            ):
                self.dialogue = replace(self.dialogue, question=None)
                return replace(noted, options=tuple(each for each in route.options if each.arguments is not None))
            return (
                self._from_notes(route, caller) or self._with_a_model(self._look_up(turn, route, caller), caller)
                if route.problem and route.problem.code == "no_language_model"
                else turn
            )
        if route.kind == "agent" and not caller.feed and (noted := self._from_notes(route, caller)):
            return replace(noted, options=(Option(route.intent, f"ask the {route.understood}", route.arguments),))
        outcome = self._gate.call(route.intent, route.arguments, replace(caller, shown=self.dialogue.shown), dry_run)
        outcome = outcome if dry_run else self._remembered(outcome, route, caller)
        kind = "agent" if outcome.said and not outcome.said.facts else route.kind
        turn = self._turn(replace(outcome, route=kind, understood=route.understood), route, caller)
        return self._beside_a_note(turn, route, caller)

    def go_on(self, turn: Turn, caller: Caller) -> Turn:
        """With an agent's task or a recipe that has paused. This waits until its request is answered."""
        assert turn.route and self._assistant
        outcome = self._gate.call(self._assistant.name, {"resume": turn.paused}, caller)
        outcome = replace(
            outcome, route=turn.outcome.route, intent=turn.outcome.intent, understood=turn.outcome.understood
        )
        return self._turn(self._remembered(outcome, turn.route, caller), turn.route, caller)

    def answer(self, turn: Turn, number: int, caller: Caller, dry_run: bool = False) -> Turn:
        """Option `number`, counted from 1; for a plan, anything but 0 applies it."""
        if not number:
            if turn.outcome.approval:
                self._gate.decline(turn.outcome, caller)
            self._give_up(turn)
            return Turn(replace(turn.outcome, approval=None))
        assert turn.route
        if turn.outcome.approval:
            answer = turn.outcome.request.answers[number - 1] if turn.outcome.request else "once"
            outcome = self._gate.approve(turn.outcome, caller, answer)
            if turn.paused and (outcome.ok or outcome.request):
                return self.go_on(turn, caller)
            self._give_up(turn)
            return self._turn(self._remembered(outcome, turn.route, caller), turn.route, caller)
        option = turn.options[number - 1]
        if option.arguments is None:
            return Turn(turn.outcome, draft=option.text, equivalent=turn.equivalent)
        capability, around = self._registry[option.intent], Surroundings(caller.cwd, caller.env, caller.now)
        understood = capability.title if capability.assists else describe_call(capability, option.arguments, around)
        chosen = Route(
            "intent",
            turn.route.text,
            option.intent,
            option.arguments,
            understood,
            then=turn.route.then,
            teaches=option.teaches,
        )
        return self.take(chosen, caller, dry_run)

    def leave_out(self, turn: Turn, effects: Collection[int], caller: Caller) -> Turn:
        return replace(turn, outcome=self._gate.amend(turn.outcome, effects, caller))

    @property
    def _assistant(self) -> Capability | None:
        return next((capability for capability in self._registry if capability.assists), None)

    def _give_up(self, turn: Turn) -> None:
        if run := self._staff.runs.get(turn.paused):
            run.stop()

    def _with_a_model(self, turn: Turn, caller: Caller) -> Turn:
        """One that is running on this machine is offered, with the task."""
        from dwim.services.models.discovery import running

        if not (turn.route and self._assistant and caller.principal == USER and (found := running(caller))):
            return turn
        name, model = next(iter(found.items()))
        label = f"add {name}, which {model.kind} has on this machine, and ask it"
        option = Option(self._assistant.name, label, {"task": turn.route.text})
        failure = turn.outcome.failure
        assert failure
        failure = replace(failure, alternatives=(*failure.alternatives, f"dwim models add {name}"))
        return replace(turn, options=(*turn.options, option), outcome=replace(turn.outcome, failure=failure))

    def _remembered(self, outcome: Outcome, route: Route, caller: Caller) -> Outcome:
        """Once it is settled. A failure comes back with its record."""
        capability = self._registry.get(route.intent or "")
        if outcome.approval or not capability or capability.off_record:
            return outcome
        return self._memory.request(caller, route.text, replace(outcome, understood=route.understood))

    def _turn(self, outcome: Outcome, route: Route, caller: Caller) -> Turn:
        focus = focus_after(self.dialogue.focus, route.arguments, outcome, caller.cwd, route.then)
        self.dialogue = replace(self.dialogue, focus=focus, is_unapplied=not outcome.applied)
        if outcome.ok and (outcome.said or (isinstance(outcome.result, Shown) and not outcome.plan)):
            self.dialogue = replace(self.dialogue, shown=(_own_step(route), outcome))
        capability, around = self._registry[route.intent or ""], Surroundings(caller.cwd, caller.env, caller.now)
        if outcome.failure and (lacking := next((a for a in outcome.failure.alternatives if a.endswith("=")), None)):
            self.dialogue = replace(
                self.dialogue, question=Question(capability.name, lacking[:-1], route.arguments, route.then)
            )
        turn = Turn(
            outcome,
            _which_one(route, outcome, around) or _answers(outcome, caller),
            route=route,
            equivalent=shell_equivalent(capability, route.arguments, around) or "",
        )
        if isinstance(outcome.result, Heard):
            return replace(turn, draft=outcome.result.text)
        if isinstance(offer := outcome.result, Offer):
            if offer.others:
                return replace(turn, options=_offered(offer, capability.name))
            return replace(turn, equivalent=offer.command, draft="" if capability.guides else offer.command)
        return turn

    def _beside_a_note(self, turn: Turn, route: Route, caller: Caller) -> Turn:
        """ "What port is staging on?" reads as an intent. A note may be the answer, but never hides a live one."""
        is_asked = route.kind == "intent" and caller.principal == USER and _ASKS_A_FACT.match(route.text)
        if not is_asked or turn.waits or turn.outcome.said or self._registry[route.intent or ""].off_record:
            return turn
        if not self._memory.library.latest(1, Scope(kinds=SAID)):
            return turn
        if not (noted := self._from_notes(route, caller, every_word=route.confidence >= _SURE)):
            return turn
        if not turn.outcome.ok:
            return noted
        assert isinstance(noted.outcome.result, Table)
        understood = f"{route.understood} · your note: {noted.outcome.result.rows[0]['shown']}"
        return replace(turn, outcome=replace(turn.outcome, understood=understood))

    def _from_notes(self, route: Route, caller: Caller, every_word: bool = False) -> Turn | None:
        recall = next((capability for capability in self._registry if capability.recalls), None)
        if not (recall and A_QUESTION.match(route.text)):
            return None
        outcome = self._gate.call(
            recall.name, {"question": route.text, "unasked": True, "every_word": every_word}, caller
        )
        return Turn(outcome, route=route) if isinstance(outcome.result, Table) and outcome.result.rows else None

    def _look_up(self, turn: Turn, route: Route, caller: Caller) -> Turn:
        """What no intent covers, the manuals may."""
        guide = next((capability for capability in self._registry if capability.guides), None)
        found = self._gate.call(guide.name, {"question": route.text}, caller).result if guide else None
        if not (guide and isinstance(found, Offer) and route.problem):
            return turn
        options = (*_offered(found, guide.name), *(option for option in turn.options if option.arguments is not None))
        cause = route.problem.message.partition(" That takes")[0]
        message = f"{cause} These are from the manuals; the one you pick goes to the prompt."
        failure = replace(
            route.problem, message=message, alternatives=tuple(option.text or option.label for option in options)
        )
        return replace(turn, outcome=replace(turn.outcome, failure=failure, result=found), options=options)

    def _learn(self, correction: Correction | None, caller: Caller) -> None:
        if correction and caller.principal == USER and not caller.private:
            with contextlib.suppress(Failed, OSError):  # the request itself matters more
                self._corrections().add(correction, caller.env)


def _offered(offer: Offer, intent: str) -> tuple[Option, ...]:
    return tuple(Option(intent, each.command, None, each.command, about=each.about) for each in (offer, *offer.others))


def _answers(outcome: Outcome, caller: Caller) -> tuple[Option, ...]:
    if not ((request := outcome.request) and outcome.approval and caller.principal == USER):
        return ()
    yes = "Add it" if request.is_proposal else "Once" if request.rules else "Yes"
    labels = {"once": yes, "session": "For its session", "always": "Always", "no": "No"}
    return tuple(Option(outcome.intent or "", labels[answer]) for answer in request.answers)


def _which_one(route: Route, outcome: Outcome, around: Surroundings) -> tuple[Option, ...]:
    """Where a capability found several files for one name, or a near miss, each is an answer."""
    if not (outcome.failure and outcome.failure.code in ("needs_answer", "not_found") and route.intent):
        return ()
    said: Path | None = next((path for path in paths_in(route.arguments) if not os.path.lexists(path)), None)
    paths = {label: around.path(label) for label in outcome.failure.alternatives}
    return tuple(
        Option(route.intent, label, with_path(route.arguments, said, path))
        for label, path in paths.items()
        if os.path.lexists(path)
    )


def _own_step(route: Route) -> str:
    """Of "X, then Y", X."""
    return re.sub(r"(?i)[,;]?(?: and)?(?: then)? *$", "", route.text.removesuffix(route.then))
