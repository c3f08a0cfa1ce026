"""One run of a recipe, from the user's look to its end. It pauses and is taken on as an agent's task is."""

import contextlib
import os
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from dwim.services.capability import fence, results
from dwim.services.capability.context import Context
from dwim.services.capability.outcome import Outcome
from dwim.services.effects.effect import Plan
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, failure_from
from dwim.services.recipes import record as records
from dwim.services.recipes import simulation
from dwim.services.recipes.desk import Asking, Desk
from dwim.services.recipes.flow import Flow, Interrupted
from dwim.services.recipes.prospects import Prospect
from dwim.services.recipes.recipe import every_step, parse_recipe
from dwim.services.recipes.record import Given, Record, TaskRecord, Unfinished
from dwim.services.recipes.simulation import Foreseen
from dwim.services.recipes.values import Mark, Values
from dwim.services.sandbox.confined import NO_WALLS, missing_walls
from dwim.services.system import git, units, worktree
from dwim.services.system.checkout import checkout_of
from dwim.services.tasks import review
from dwim.services.tasks.repository import here
from dwim.services.tasks.task import Task


class Run:
    def __init__(
        self,
        context: Context,
        given: Given,
        earlier: Unfinished | None = None,
        interrupted: Interrupted = "ask",
        in_place: bool = False,
        merge: bool = True,
        remark: str = "",
    ) -> None:
        recipe = parse_recipe(given.recipe.encode(), given.file)
        if secret := next((name for name, text in given.inputs.items() if redact(text, context.env) != text), None):
            raise Failed("bad_argument", f"The input `{secret}` looks like a secret, and a run's record would keep it.")
        self.id, self.name, self.task = secrets.token_hex(8), "recipe", recipe.name
        self.employer, self.is_paused = context.principal, False
        self.key = given.key(context.principal, os.path.realpath(context.cwd))
        self._given, self._earlier, self._interrupted = given, earlier, interrupted
        self._in_place, self._merge = in_place or recipe.worktree is False, merge
        self._desk = Desk(context, recipe, Values(given.inputs), self.key, context.cwd)
        self._work, self._note, self._remark = self._run(), "", remark

    def advance(self, context: Context) -> Outcome:
        desk, runs = self._desk, cast("dict[str, Any]", context.staff.runs)
        for twin in [run for run in runs.values() if run is not self and vars(run).get("key") == self.key]:
            if twin.is_paused and not context.dry_run:  # it holds the record, and this one asks its question again
                twin.stop()
        desk.context = replace(context, cwd=desk.context.cwd, env=desk.context.env, private=desk.context.private)
        self.is_paused, runs[self.id] = False, self
        try:
            with fence.around(None):  # each of its calls has its own
                pause = next(self._work)
        except StopIteration as end:
            outcome: Outcome = end.value
        except Exception as error:
            outcome = replace(self._applied(), failure=failure_from(error))
        else:
            self.is_paused = True
            return replace(pause.outcome, said=desk.said(paused=self.id, advice=pause.advice))
        runs.pop(self.id)
        return replace(outcome, said=outcome.said or desk.said(note=self._note))

    def stop(self) -> None:
        """From any thread. Its record stays, to go on from."""
        if not self.is_paused:
            self._desk.context.cancel.set()
            return
        self.is_paused = False
        self._desk.context.staff.runs.pop(self.id, None)
        with fence.around(None):
            self._work.close()

    def _run(self) -> Asking[Outcome]:
        desk, earlier = self._desk, self._earlier
        foreseen = simulation.foresee(desk, earlier.marks if earlier else {})
        if desk.context.dry_run:
            return simulation.simulate(desk, foreseen, self._remarks(foreseen))
        self._refuse_what_must_fail(foreseen)
        seen = {place: each for place, each in foreseen.items() if isinstance(each, Prospect)}
        if is_looked_at := desk.is_attended and any(each.needs_leave for each in seen.values()):
            title = f"{'Go on with' if earlier else 'Run'} the recipe {self.task} in {desk.context.show(desk.cwd)}"
            shown = [*simulation.listing(desk, foreseen, earlier.marks if earlier else {})]
            advice = "Nothing was changed. Add --yes to run it."
            yield from desk.ask(title, " ".join(self._remarks(foreseen)), advice, shown)
        if self._remark:
            desk.parts.append(results.Step(self._remark))
        with contextlib.closing(self._open(foreseen)) as record:
            yield from self._follow(record, seen if is_looked_at else {})
            if not isinstance(record, TaskRecord):
                return self._applied()
            if record.work.drop_if_empty():
                desk.facts, self._note = {}, "It changed no files."
                return Outcome()
            if ignored := record.work.ignored():
                left = f"git ignores {', '.join(ignored[:3])}, which no merge brings along."
                self._note = f"{left} To build in your checkout, give the recipe `worktree: false`."
        return self._hand_in(record.work.task)

    def _follow(self, record: Record, seen: dict[str, Prospect]) -> Asking[None]:
        desk, task = self._desk, record.work and record.work.task
        desk.cwd, desk.facts = record.cwd, {"task": task.name, "branch": task.branch} if task else {}
        try:
            yield from Flow(desk, record, seen, self._interrupted).in_turn(desk.recipe.steps)
        except Failed as error:
            if error.failure.category != "cancelled" and Mark("started") not in record.marks.values():
                record.end(str(error))
            self._note = "/recipe_resume goes on from here."
            if error.failure.category != "cancelled" and desk.is_attended:
                self._note = "/recipe_resume goes on from here, with any edits to the steps that are left."
                if task:
                    self._note += f" It works on {task.branch}, without what is not committed (see `worktree: false`)."
            raise
        record.end("")

    def _refuse_what_must_fail(self, foreseen: Foreseen) -> None:
        """Better before the first step than after some."""
        steps = dict(every_step(self._desk.recipe.steps))
        for place, each in foreseen.items():
            around = [steps[place[:at]] for at in range(1, len(place) + 1) if (place + ".")[at] in ".f"]
            if any(step.when or step.fallback or step.continue_on_error for step in around):
                continue
            try:
                if isinstance(each, Prospect) and each.decision.verdict == "deny":
                    text = each.case.command or each.case.arguments_text
                    self._desk.context.oversight.note(each.case, "call", each.decision, text)
                elif isinstance(each, Failed) and (each.failure.code != "not_understood" or place == "1"):
                    raise each  # a line may be about a file that an earlier step makes
            except Failed as error:
                where = f"{self._given.file}, line {steps[place].line}: `{steps[place].kind}`"
                error.failure = replace(error.failure, message=f"{where}: {error} Nothing was run.")
                raise

    def _is_a_task(self, foreseen: Foreseen) -> bool:
        context = self._desk.context
        if self._earlier:
            return bool(self._earlier.task)
        changes = any(isinstance(each, Failed) or each.changes for each in foreseen.values())
        if self._in_place or self._keeps_to_the_checkout(foreseen):
            return False
        if not (changes and checkout_of(context.cwd, context.home) and git.resolve(context, "HEAD")):
            return False
        return not os.path.realpath(context.cwd).startswith(f"{here(context).worktrees}/")

    def _keeps_to_the_checkout(self, foreseen: Foreseen) -> bool:
        """On a task's branch, its commits, tags and pushes would be of dwim's records and not of the user's work."""
        uses_git = any(isinstance(each, Prospect) and each.changes_git for each in foreseen.values())
        return uses_git and self._desk.recipe.worktree is None

    def _remarks(self, foreseen: Foreseen) -> list[str]:
        context, earlier, remarks = self._desk.context, self._earlier, [self._remark] * bool(self._remark)
        if earlier:
            done = units.counted(earlier.done, "step")
            remarks.append(f"It stopped {units.age(earlier.time, context.now)}, with {done} done.")
        elif self._is_a_task(foreseen):
            top = replace(context, cwd=here(context).checkout)
            left = [name for name in worktree.names(worktree.changes(top)) if not self._is_its_file(top.cwd / name)]
            without = f", without your {units.counted(len(left), 'uncommitted file')}" * bool(left)
            remarks.append(f"It works on a branch of its own, from your last commit{without}.")
        elif not self._in_place and self._keeps_to_the_checkout(foreseen) and checkout_of(context.cwd, context.home):
            remarks.append("It works in your checkout, since it makes changes with git.")
        return remarks + [NO_WALLS] * bool(missing_walls(context))

    def _is_its_file(self, path: Path) -> bool:
        return self._desk.context.show(path) == self._given.file

    def _open(self, foreseen: Foreseen) -> Record:
        desk = self._desk
        if self._earlier:
            record = records.reopen(desk.context, self._earlier)
            return record if self._given == self._earlier.given else record.amended(desk.context, self._given)
        records.supersede(desk.context, self._given)
        if not self._is_a_task(foreseen):
            return Record(desk.context, self._given)
        worker = desk.deputy().caller.principal
        inputs = " ".join(f"{name}={value}" for name, value in self._given.inputs.items())
        title = f"Recipe {self.task}" + f" with {inputs}" * bool(inputs)
        return records.begin_task(desk.context, title, worker, self._given, desk.recipe.slug)

    def _applied(self) -> Outcome:
        """All that was done to the user's files, as one plan."""
        desk = self._desk
        plans = [each.plan for each in desk.changes if each.plan and desk.cwd == desk.context.cwd]
        if not plans:
            return Outcome()
        numbers = ", ".join(str(each.change) for each in desk.changes)
        notes = [f'Each step is a change of its own ({numbers}), and "undo" takes back one.'] * (len(plans) > 1)
        plan = Plan(f"Ran {self.task}", [effect for plan in plans for effect in plan.effects], notes)
        return Outcome(plan=plan, change=desk.changes[-1].change)

    def _hand_in(self, task: Task) -> Outcome:
        """The review: its commits and its diff, as the plan that would merge them."""
        desk = self._desk
        desk.cwd = desk.context.cwd
        if not (self._merge and desk.is_attended) or task.tip.tree == task.commits[0].tree:
            return Outcome(result=review.summary(desk.context, task))
        self._note = f"{self._note} {review.meanwhile(task)}".strip()
        return desk.deputy().for_the_employer("task_merge", name=task.name)
