"""What the steps of one run share: its caller, its values, what it has shown so far, and its way to ask."""

import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from dwim.services.capability.context import USER, Context, Progress
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Result, Said, Step
from dwim.services.effects.effect import Call, Plan
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.gate.approvals import Entry, Matter
from dwim.services.gate.requests import declined, request_of
from dwim.services.recipes.recipe import Recipe
from dwim.services.recipes.values import Values

if TYPE_CHECKING:
    from dwim.services.gate.deputy import Deputy

_POLL_SECONDS = 0.05
Value = TypeVar("Value")


@dataclass(frozen=True)
class Pause:
    outcome: Outcome
    advice: str
    """What to say where there is nobody to ask."""


Asking = Generator[Pause, None, Value]
"""Work that stops at each question, and is taken on once that may have been answered."""


class Leash(threading.Event):
    """Ends one attempt: at its time-out, or when the user stops the run."""

    def __init__(self, is_stopped: Callable[[], bool], seconds: float) -> None:
        super().__init__()
        self._is_stopped, self._seconds = is_stopped, seconds
        self.restart()

    def restart(self) -> None:
        """The user's time to answer is not the step's."""
        self._until = time.monotonic() + self._seconds

    def is_set(self) -> bool:
        return super().is_set() or self._is_stopped() or time.monotonic() > self._until


@dataclass
class Desk:
    context: Context
    """That of the latest call which took the run on."""
    recipe: Recipe
    values: Values
    key: str
    """The same for each run of this recipe, here, with these inputs."""
    cwd: Path
    parts: list[Step] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    changes: list[Outcome] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def is_attended(self) -> bool:
        return self.context.principal == USER

    def deputy(self, variables: Mapping[str, str] = {}, **how: Any) -> "Deputy":
        employer = replace(self.context, cwd=self.cwd, env={**self.context.env, **variables}, feed=None, **how)
        return self.context.deputy(employer, f"recipe:{self.recipe.slug}")

    def leash(self, seconds: float) -> Leash:
        return Leash(lambda: self.context.cancel.is_set(), seconds)

    def said(self, **more: Any) -> Said:
        facts = {"recipe": self.recipe.name, "steps": [*self.rows], **self.facts}
        return Said([*self.parts], "", 0, 0, False, facts=facts, **more)

    def show(self, doing: str, partial: Result | None = None) -> None:
        self.context.report(Progress(doing, partial, self.said()))

    def wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.context.cancel.wait(min(left, _POLL_SECONDS))
            self.context.pulse()

    def ask(
        self, title: str, reason: str, advice: str, shown: Sequence[str] = (), is_delicate: bool = False
    ) -> Asking[None]:
        """Returns on a yes. One that was given to the same question since an earlier run counts, once."""
        oversight, asker, env = self.context.oversight, self.deputy().caller, self.context.env
        title, listing = redact(title, env), redact("".join(f"{line}\n" for line in shown), env, may_be_code=True)
        plan = Plan(title, [Call("recipe_run", f"{self.key} {title}\n{listing}", str(self.cwd))], diff=listing)
        while not oversight.approvals.spend(plan.digest(), asker.principal):
            matter = Matter(title[:300], reason, "recipe_run", str(self.cwd))
            yield from self.answer_to(
                oversight.requests.submit(asker, matter, plan, plan.digest(), ()), advice, is_delicate
            )

    def answer_to(self, entry: Entry, advice: str = "", is_delicate: bool = False) -> Asking[int | None]:
        """The number of the change, if the request was for a plan. Raises unless it is approved."""
        requests, number = self.context.oversight.requests, entry.number
        if entry.state != "waiting":
            return self._answered(entry)
        plan = requests.plan(entry, self.context.pulse)
        request = replace(request_of(entry), is_under_review=self.is_attended, is_delicate=is_delicate)
        # The user's next run asks again, unless work has gone into the request.
        stays = not (self.is_attended and isinstance(plan.effects[0], Call))
        if stays:
            advice = f"{request.reason} It waits for the user (dwim approve {number}). Then run the recipe again."
        try:
            agree = f"{request.reason} To agree, run it again with --yes, or in a terminal."
            yield Pause(Outcome(plan=plan, approval=entry.id, request=request), advice or agree)
            return self._answered(entry)
        finally:
            if not stays:
                requests.withdraw(number)

    def _answered(self, entry: Entry) -> int | None:
        approvals = self.context.oversight.approvals
        while (now := approvals.entry(entry.number)) and now.state in ("waiting", "approved", "spent"):
            if now.result and (failure := now.result.get("failure")):
                raise Failed(failure["code"], failure["message"], failure["category"])
            if now.result:
                return int(now.result["change"] or 0) or None
            self.wait(_POLL_SECONDS)
        if approvals.tell_of_no(entry.principal, number=entry.number):
            raise declined(entry.number)
        raise Failed("stale_plan", f"Request {entry.number} was not answered in time.", "conflict")
