"""The order of steps: conditions, retries, fallbacks, parallel groups, and what an earlier run had done."""

import contextlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

from dwim.services.capability import results
from dwim.services.failure import Failed, failure_of_status
from dwim.services.recipes.attempt import Attempt, StepFailed
from dwim.services.recipes.conditions import Condition
from dwim.services.recipes.desk import Asking, Desk, Pause
from dwim.services.recipes.prospects import Prospect, prospect_of
from dwim.services.recipes.recipe import Step, numbered
from dwim.services.recipes.record import Record
from dwim.services.recipes.values import LONGEST_VALUE, PREVIOUS, Mark
from dwim.services.sandbox.confined import missing_walls

MOST_AT_ONCE = 8
Interrupted = Literal["ask", "repeat", "skip"]


class Flow:
    def __init__(self, desk: Desk, record: Record, seen: Mapping[str, Prospect], interrupted: Interrupted) -> None:
        self._desk, self._record, self._seen, self._interrupted = desk, record, seen, interrupted
        self._earlier = dict(record.marks)

    def in_turn(self, steps: Sequence[Step], within: str = "") -> Asking[Mark]:
        """The result of the last."""
        mark = Mark("ok")
        for place, step in numbered(steps, within):
            self._desk.context.pulse()
            mark = yield from self._step(place, step)
            if "." not in within:  # the members of a group have no order
                self._desk.values.results[PREVIOUS] = mark
        return mark

    def _step(self, place: str, step: Step) -> Asking[Mark]:
        results, mark = self._desk.values.results, self._earlier.get(place, Mark("pending"))
        if mark.is_finished and not step.parallel:
            self._tell(place, step, mark, "done earlier")
        elif step.when and not self._holds(place, step):
            mark = self._finish(place, step, Mark("skipped"))
            results |= {member.key: mark for member in step.parallel}
        else:
            try:
                mark = yield from (self._together(place, step) if step.parallel else self._alone(place, step, mark))
                self._finish(place, step, mark)
            except Failed as error:
                mark = self._failed(place, step, error)
        results[step.key] = mark
        if mark.state == "failed" and step.fallback:
            try:
                results[step.key] = mark = yield from self.in_turn(step.fallback, f"{place}f")
            except StepFailed:
                if not step.continue_on_error:
                    raise
        return mark

    def _holds(self, place: str, step: Step) -> bool:
        try:
            return Condition(step.when).holds(self._desk.values)
        except Failed as error:
            raise Failed(error.failure.code, f"Step {place} failed. {error}") from error

    def _failed(self, place: str, step: Step, error: Failed) -> Mark:
        """Raises unless the recipe says what comes next."""
        if error.failure.category == "cancelled":
            raise error
        mark = error.mark if isinstance(error, StepFailed) else Mark("failed", status=1)
        if step.fallback or step.continue_on_error:
            return self._finish(place, step, mark, str(error))
        if step.parallel:
            raise error
        if isinstance(error, StepFailed):  # it came to an end, so resuming may try it again
            self._record.put(place, Mark("pending"))
        self._tell(place, step, mark, trouble="failed")
        raise StepFailed(replace(error.failure, message=f"Step {place} failed. {error}"), mark) from error

    def _finish(self, place: str, step: Step, mark: Mark, trouble: str = "") -> Mark:
        if not step.parallel:  # a group's members are its record
            self._record.put(place, _bounded(mark), step.name or step.shown)
            self._tell(place, step, mark, "skipped" * (mark.state == "skipped"), trouble)
        return mark

    def _tell(self, place: str, step: Step, mark: Mark, remark: str = "", trouble: str = "") -> None:
        desk, title = self._desk, _title(place, step)
        desk.parts.append(results.Step(title + f" ({remark})" * bool(remark), trouble, mark.output * (not remark)))
        facts = {"state": mark.state, "status": mark.status, "output": mark.output, "earlier": remark == "done earlier"}
        desk.rows.append({"step": place, "id": step.key or None, "kind": step.kind, "text": step.text, **facts})
        desk.show("Working")

    def _alone(self, place: str, step: Step, earlier: Mark) -> Asking[Mark]:
        desk = self._desk
        if step.approve:
            question = "Go on?" if step.text.lower() in ("true", "yes") else desk.values.fill(step.text)
            yield from desk.ask(question, f"Step {place} waits for a yes.", "")
            return Mark("ok")
        entry = desk.context.oversight.approvals.entry(earlier.request)
        if entry and (entry.state in ("waiting", "declined") or entry.result):
            yield from desk.answer_to(entry, is_delicate=bool(step.agent))
            if failure := failure_of_status(earlier.status):
                raise StepFailed(failure, earlier)
            return replace(earlier, state="ok", request=0)
        if earlier.state != "pending" and not self._can_repeat(place, step):
            if self._interrupted == "skip":
                return Mark("skipped")
            if self._interrupted == "ask":
                reason = f"Step {place} was interrupted, and may have done some or all of its work."
                advice = f"{reason} Add --repeat to run it again, or --skip to go on after it."
                yield from desk.ask(f"Run step {place} again", reason, advice, [f" {step.shown}"], is_delicate=True)
        return (yield from self._with_retries(place, step))

    def _with_retries(self, place: str, step: Step) -> Asking[Mark]:
        desk, tries = self._desk, 0
        while True:
            tries += 1
            desk.show(_title(place, step))
            attempt = Attempt(
                desk, step, prospect_of(desk, step), self._seen.get(place), lambda mark: self._note(place, mark)
            )
            try:
                return (yield from attempt.make())
            except StepFailed as error:
                if tries == step.attempts or error.failure.category == "denied":
                    raise
                desk.parts.append(results.Step(_title(place, step), f"{error} Trying again.", error.mark.output))
                desk.show(f"Waiting for try {tries + 1} of {step.attempts}")
                desk.wait(step.delay)

    def _note(self, place: str, mark: Mark) -> None:
        if self._record.marks.get(place) != mark:
            self._record.put(place, _bounded(mark), f"Step {place}: {mark.state}")

    def _can_repeat(self, place: str, step: Step) -> bool:
        """Whether it only reads, or all that it can have done was dropped with the worktree's changes."""
        if step.safe_to_repeat:
            return True
        now, work = prospect_of(self._desk, step), self._record.work
        if now.hosts or now.is_outside or now.case.cost:
            return False
        if not now.changes:
            return True
        group = place.rpartition(".")[0]
        if not work or (group and any(at.startswith(f"{group}.") and m.is_finished for at, m in self._earlier.items())):
            return False  # another member's commit may hold a part of its work
        elsewhere = [path for path in now.places if not path.is_relative_to(work.task.worktree)]
        commands = [act for act in now.case.acts if act.kind == "command"]
        if not (commands or step.agent):
            return not elsewhere and not self._desk.context.registry[now.case.name].outside
        is_spelt_out = commands and all(act.is_spelt_out or not act.change for act in commands)
        return not elsewhere and bool(is_spelt_out or not missing_walls(self._desk.context))

    def _together(self, place: str, group: Step) -> Asking[Mark]:
        """All run until each is done or has a question. The questions are then put one by one."""
        marks: dict[str, Mark] = {}
        errors: list[Failed] = []

        def member(at: str, step: Step) -> Asking[None]:
            try:
                marks[at] = yield from self._step(at, step)
            except Failed as error:
                errors.append(error)

        members = numbered(group.parallel, f"{place}.")
        with contextlib.ExitStack() as closing, ThreadPoolExecutor(MOST_AT_ONCE) as pool:
            going = [closing.enter_context(contextlib.closing(member(*each))) for each in members]
            while going:
                pauses: list[Pause | None] = list(pool.map(lambda work: next(work, None), going))
                going = [work for work, pause in zip(going, pauses, strict=True) if pause]
                yield from filter(None, pauses)
        self._desk.context.pulse()
        if errors:
            raise errors[0]
        return Mark("ok", "\n".join(filter(None, (marks[at].output for at, _ in members))))


def _title(place: str, step: Step) -> str:
    return f"{place} {(' '.join(step.name.split()) or step.in_one_line)[:300]}"


def _bounded(mark: Mark) -> Mark:
    """Enough to tell that it is too long to be a value."""
    output, data = (
        text.encode(errors="replace")[: LONGEST_VALUE + 4].decode(errors="ignore") for text in (mark.output, mark.data)
    )
    return replace(mark, output=output, data=data)
