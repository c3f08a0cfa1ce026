"""One task, from its start to its plan. Where it needs the user's answer it pauses, and a later call takes it on."""

import contextlib
import secrets
import threading
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from dwim.services.agent import attempts
from dwim.services.agent.profile import Profile
from dwim.services.agent.transcript import Transcript, command_in
from dwim.services.agent.workspace import Workspace
from dwim.services.capability import fence
from dwim.services.capability.context import USER, Context
from dwim.services.capability.feed import Feed
from dwim.services.capability.outcome import Outcome
from dwim.services.effects.effect import Call, Execute
from dwim.services.events.redact import redact
from dwim.services.extras import needing
from dwim.services.failure import Failed, failure_from
from dwim.services.models.errand import Tab

if TYPE_CHECKING:
    from collections.abc import Callable

    from dwim.services.gate.deputy import Deputy

LONGEST_TASK = 100_000
_IN_A_TITLE = 60


class Worker(Protocol):
    def prepare(self, context: Context, deputy: "Deputy", task: str) -> None: ...

    def work(self, context: Context, deputy: "Deputy") -> Outcome | None:
        """None once it is done; else what the user must answer before it can go on."""


class Run:
    def __init__(
        self, context: Context, name: str, profile: Profile, task: str, sandbox: str = "", more: str = ""
    ) -> None:
        """`more` is for the agent alone: the task is also the title of its plan."""
        if len(task) > LONGEST_TASK:
            raise Failed("too_long", f"A task can have at most {LONGEST_TASK:,} characters. Put the rest in a file.")
        self.id, self.name, self.task = secrets.token_hex(8), name, redact(task.strip(), context.env, may_be_code=True)
        self.employer, self.is_paused = context.principal, False
        self.when_done: Callable[[Context, Outcome], None] = lambda context, outcome: None
        self._profile, self._context, self._is_prepared = profile, context, False
        line = "A private task" if context.private else self.task.partition("\n")[0]
        purpose = line[:_IN_A_TITLE] + "…" * (len(line) > _IN_A_TITLE)
        self._leave = 0
        """The latest request for a call that only this run would make."""
        self._transcript = Transcript(Tab(profile.spend))
        self._workspace = Workspace(context, purpose, profile.ignore, sandbox)
        self._worker = self._hire(*_with_input(context, f"{self.task}\n{more}".strip()))

    def advance(self, context: Context) -> Outcome:
        context = replace(context, private=self._context.private, cwd=self._context.cwd, dry_run=self._context.dry_run)
        deputy, transcript, staff = context.deputy(context, self.name), self._transcript, context.staff
        self._context, self.is_paused, staff.runs[self.id], spent = context, False, self, transcript.tab.spent
        transcript.start(context.report)
        transcript.show("Thinking")
        with fence.around(None):  # each of its calls has its own
            try:
                waiting = self._work(context, deputy)
                outcome = waiting or deputy.hand_in(self._workspace.hand_in(deputy))
            except Exception as error:
                waiting, outcome = None, Outcome(failure=failure_from(error))
            transcript.pause()
            staff.spent += transcript.tab.spent - spent
            outcome = _marked(context, outcome)
            if waiting and waiting.approval:
                self.is_paused, is_a_call = True, waiting.plan and isinstance(waiting.plan.effects[0], Call)
                self._leave = waiting.request.number if waiting.request and is_a_call else 0
                return replace(outcome, said=transcript.said(paused=self.id))
            return self._end(context, deputy, outcome)

    def stop(self) -> None:
        """From any thread."""
        if not self.is_paused:
            self._context.cancel.set()
            return
        self.is_paused, context = False, replace(self._context, cancel=threading.Event(), deadline=None)
        failure = Failed("cancelled", "It was left waiting for an answer.", "cancelled").failure
        self._end(context, context.deputy(context, self.name), Outcome(failure=failure))

    def _hire(self, task: str, feed: Feed | None) -> Worker:
        if self._profile.url:
            with needing("a2a"):
                from dwim.services.agent.a2a import Peer

            return Peer(self.name, self._profile, task, self._transcript)
        if self._profile.command:
            from dwim.services.agent.acp import Guest

            return Guest(self._profile, task, self._workspace, self._transcript)
        from dwim.services.agent.loop import Loop

        return Loop(self._profile, task, self._workspace, self._transcript, feed)

    def _work(self, context: Context, deputy: "Deputy") -> Outcome | None:
        if not self._is_prepared:
            if not (self._profile.is_outside or context.staff.router.roster().models):
                return _offer_a_model(context, deputy)
            self._worker.prepare(context, deputy, self.task)
            self._is_prepared = True
        return self._worker.work(context, deputy)

    def _end(self, context: Context, deputy: "Deputy", outcome: Outcome) -> Outcome:
        context.staff.runs.pop(self.id, None)
        if self._leave:
            context.oversight.requests.withdraw(self._leave)
        calm = replace(context, cancel=threading.Event(), deadline=None)  # a stop must not stop the clearing up
        with contextlib.suppress(Failed, OSError):
            if outcome.failure and (kept := self._workspace.leave(calm, deputy.caller)):
                self._transcript.notes[kept] = None
        said = self._transcript.said()
        outcome = replace(outcome, said=replace(said, offer="" if outcome.plan else command_in(said.text)))
        if said.parts:
            attempts.record(calm, deputy.caller, self.task, outcome)
        self.when_done(calm, outcome)
        return outcome


def _with_input(context: Context, task: str) -> tuple[str, Feed | None]:
    """The task with what was piped to it; and all of that for its commands, if it is too long to show."""
    from dwim.services.agent.toolbox import LONGEST_RESULT
    from dwim.services.models.fitting import excerpt

    if not context.feed:
        return f"# The task\n{task}", None
    text, is_whole = context.feed.gathered(context.pulse)
    if "\0" in text[:8192]:
        raise Failed("binary_file", "What was piped in is not text. Pipe it through a program that makes it so.")
    shown = redact(excerpt(text, 4 * LONGEST_RESULT), context.env, may_be_code=True)
    is_cut = len(text) > 4 * LONGEST_RESULT
    about = " Only its start was read." * (not is_whole) + " Your commands get it as their standard input." * is_cut
    piped = f"# The input\nThe user piped this to you.{about}\n<input>\n{shown}\n</input>\n\n" * bool(text)
    return f"{piped}# The task\n{task}", context.feed if is_cut else None


def _offer_a_model(context: Context, deputy: "Deputy") -> Outcome:
    from dwim.services.models.discovery import running

    if not (context.principal == USER and (found := running(context))):
        message = "That takes a language model, and none is set up. /models shows how to add one."
        message += f" These agents need none: {', '.join(able)}." if (able := context.staff.able()) else ""
        raise Failed("no_language_model", message, "unavailable")
    return deputy.for_the_employer("models_add", name=next(iter(found)))


def _marked(context: Context, outcome: Outcome) -> Outcome:
    """Says which requests must be seen to be answered: those with no preview, and those that would run as the user."""
    if not (outcome.request and outcome.plan):
        return outcome
    places, effects = context.oversight.places(context), outcome.plan.effects
    is_delicate = any(isinstance(effect, Call | Execute) or not effect.reversible for effect in effects) or any(
        places.is_starting(str(path)) for effect in effects for path in (effect.needs, effect.makes) if path
    )
    return replace(outcome, request=replace(outcome.request, is_delicate=is_delicate))
