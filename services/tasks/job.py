"""An agent at work on a task. Each of its calls is a step, and all that it is told of earlier ones is on the branch."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from dwim.services.agent.profile import Profile
from dwim.services.agent.run import Run
from dwim.services.capability import fence
from dwim.services.capability.context import USER, Context
from dwim.services.capability.outcome import Outcome
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, Failure, failure_from
from dwim.services.models.fitting import excerpt
from dwim.services.tasks import background, merging, review
from dwim.services.tasks.task import Task, one_line
from dwim.services.tasks.working import Work

if TYPE_CHECKING:
    from dwim.services.gate.deputy import Deputy

Ending = Literal["review", "keep", "notice"]

_KEPT_OF_A_RESULT, _KEPT_OF_ITS_WORDS, _TOLD_OF_THE_PAST = 500, 20_000, 16_000
_RULES = "You are in a git worktree of your own. dwim commits after each of your steps, so leave git's state alone."
_CONFLICTS = """The user's later commits have been merged in, and these files had conflicts: {files}. Resolve each so \
that it does what both sides meant, and leave no markers. In one with no markers, see that the right side was kept."""


class Job(Run):
    def __init__(self, context: Context, work: Work, name: str, profile: Profile, ending: Ending) -> None:
        """It closes `work` when it ends."""
        with contextlib.ExitStack() as held:
            task, self._on, self._ending, self._from = held.enter_context(work).task, work, ending, context.cwd
            job = task.given.get("job") or f"{task.title} has made changes here. Take them further."
            more = "\n\n".join(_briefing(context, task))
            for step in task.running:
                work.abandon(step)
            super().__init__(replace(context, cwd=work.cwd, feed=None), name, profile, job, more=more)
            self._workspace.has_walls = False  # the worktree takes the place of a lasting sandbox
            self._transcript.before_call, self._transcript.after_call = self._start_step, self._finish_step
            self._agent, self._step = context.deputy(context, name).caller, ""
            if self._agent.principal != task.worker:  # a recipe's, which was sent back
                held.enter_context(context.oversight.lending(task.worktree, self._agent.principal))
            held.enter_context(background.stoppable(task, self.stop))
            self._held = held.pop_all()

    def see_through(self, context: Context) -> Outcome:
        """With nobody at hand: a request waits in the queue, and the work goes on once that is answered."""
        outcome = self.advance(context)
        while self.is_paused and outcome.request:
            outcome = self.advance(context)
        if self.is_paused:  # leave for a cloud model, which only the user's own dwim can ask for
            need = f"It needs your yes: {outcome.plan.title if outcome.plan else 'to a plan'}."
            failure = Failure("needs_approval", "input", need, True)
            return self._end(context, context.deputy(context, self.name), Outcome(failure=failure))
        return outcome

    def _start_step(self, title: str) -> None:
        if not self._step:  # a call that has waited for an answer comes again
            self._step = f"call {len(self._on.task.finished) + 1}: {one_line(self._redacted(title))}"
            self._on.start(self._step)

    def _finish_step(self, title: str, result: str) -> None:
        kept = "" if title.startswith("read ") else self._redacted(excerpt(result, _KEPT_OF_A_RESULT))
        self._on.finish(self._step, kept, self._redacted(title))
        self._step = ""

    def _redacted(self, text: str) -> str:
        return redact(text, self._context.env, may_be_code=True)

    def _end(self, context: Context, deputy: "Deputy", outcome: Outcome) -> Outcome:
        outcome = super()._end(context, deputy, outcome)
        context, said = replace(context, cwd=self._from), outcome.said
        assert said
        try:
            with fence.around(None), self._held:
                is_dropped = self._close(outcome)
                task = self._on.task
                facts = {} if is_dropped else review.facts_of(task.repository.at(context), task)
        except Failed as error:  # such as a branch that was deleted meanwhile
            outcome, is_dropped, facts = replace(outcome, failure=failure_from(error)), True, {}
        if self._ending == "notice":
            self._tell(context, outcome)
        if is_dropped:
            return outcome
        name, is_reviewed = task.name, self._ending == "review" and context.principal == USER and facts["files"]
        note = review.meanwhile(task) if is_reviewed else f"/task_review {name} shows it."
        if outcome.failure:
            note = f"Its steps so far are on {task.branch}. /task_resume {name} goes on from there."
        said = replace(said, note=" · ".join(filter(None, (said.note, note))), facts=said.data() | facts)
        if outcome.approval:
            return replace(outcome, said=said)
        if outcome.failure or not is_reviewed:
            return Outcome(failure=outcome.failure, said=said)
        return replace(context.deputy(context, self.name).for_the_employer("task_merge", name=name), said=said)

    def _close(self, outcome: Outcome) -> bool:
        """Whether nothing was left of it that is worth a branch."""
        work, failure = self._on, outcome.failure
        if work.task.running:  # a later run is told which call was cut short
            return work.task.name not in work.task.repository.branches(self._context)
        words = self._redacted(outcome.said.text[:_KEPT_OF_ITS_WORDS]) if outcome.said else ""
        work.end(self._redacted(failure.message) if failure else "", words)
        is_wanted = self._ending == "notice" or outcome.approval or work.task.comments
        return not (is_wanted or (failure and work.task.finished)) and work.drop_if_empty()

    def _tell(self, context: Context, outcome: Outcome) -> None:
        name, failure = self._on.task.name, outcome.failure
        if not failure:
            context.staff.notify(self._agent, f"The task {name} is ready. /task_review {name} shows it.")
        elif failure.category != "cancelled":
            context.staff.notify(self._agent, f"The task {name} failed. {failure.message} /task_resume {name} goes on.")


def _briefing(context: Context, task: Task) -> Iterator[str]:
    yield f"\n{_RULES}"
    if past := "\n".join(_past(task)):
        yield f"# Done so far\nThis is in the files already. Do not repeat it.\n{excerpt(past, _TOLD_OF_THE_PAST)}"
    for step in task.running:
        yield f"This was interrupted, and what it changed in the worktree is undone: {step.partition(': ')[2]}"
    for comment in filter(None, task.comments[-1:]):
        yield f"# The user has reviewed it, and sent it back\n{comment}"
    turns = [each.record for each in task.commits if each.record.get("event") in ("begin", "merge", "end")]
    if files := dict.fromkeys([*turns[-1].get("conflicts", ()), *merging.unresolved(context, task)]):
        yield _CONFLICTS.format(files=", ".join(str(task.worktree / name) for name in files))


def _past(task: Task) -> Iterator[str]:
    for each in task.commits[1:]:
        record = each.record
        if "step" in record:
            result = record["result"]
            yield f"- {each.subject}" + (
                f"\n<result>\n{result}\n</result>" if result and isinstance(result, str) else ""
            )
        elif record.get("said"):
            yield f"You said: {record['said']}"
        elif record.get("comment"):
            yield f"The user said: {record['comment']}"
        elif not record:
            yield f"- By the user: {each.subject}"
