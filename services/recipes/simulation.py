"""What a recipe would do: for the user's one look, and with previews, for a simulation."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from dwim.services.capability import results
from dwim.services.capability.outcome import Outcome
from dwim.services.effects.effect import Effect, Plan
from dwim.services.failure import Failed
from dwim.services.policy.ledger import dollars
from dwim.services.recipes.desk import Desk
from dwim.services.recipes.prospects import Prospect, prospect_of
from dwim.services.recipes.recipe import Step, every_step
from dwim.services.recipes.values import Mark, references_in
from dwim.services.sandbox import preview

PREVIEW_SECONDS, _MOST_NAMED = 10, 3
_VERDICTS = {"allow": "allowed", "ask": "needs your leave", "deny": "denied"}
Foreseen = Mapping[str, Prospect | Failed]


def foresee(desk: Desk, marks: Mapping[str, Mark]) -> Foreseen:
    """For each step that makes a call and is still to come."""
    found: dict[str, Prospect | Failed] = {}
    for place, step in every_step(desk.recipe.steps):
        if not (step.parallel or step.approve or (place in marks and marks[place].is_finished)):
            try:
                found[place] = prospect_of(desk, step, is_now=False)
            except Failed as error:
                desk.context.pulse()
                found[place] = error
    return found


def listing(desk: Desk, foreseen: Foreseen, marks: Mapping[str, Mark]) -> Iterator[str]:
    """As the unchanged lines of a diff."""
    yield from (f" {name} = {json.dumps(value, ensure_ascii=False)}" for name, value in desk.values.inputs.items())
    for place, step in every_step(desk.recipe.steps):
        if not (place in marks and marks[place].is_finished):
            first, *rest = step.shown.split("\n")
            yield from (f" {place} {first}", *(f"     {line}" for line in rest))
            if remarks := [*_circumstances(place, step), *_warnings(foreseen.get(place))]:
                yield f"     ({'; '.join(remarks)})"


def simulate(desk: Desk, foreseen: Foreseen, notes: list[str]) -> Outcome:
    effects: list[Effect] = []
    for place, step in every_step(desk.recipe.steps):
        row: dict[str, Any] = {"step": place, "id": step.key or None, "kind": step.kind, "text": step.text}
        row |= {"decision": "ask" if step.approve else "allow", "reason": "", "cost": 0, "hosts": [], "effects": []}
        remarks = [*_circumstances(place, step), *_warnings(prospect := foreseen.get(place))]
        if isinstance(prospect, Failed):
            row |= {"decision": "deny" if prospect.failure.category == "denied" else None, "reason": str(prospect)}
        elif prospect:
            desk.show(f"Previewing step {place}")
            planned, remark = _preview(desk, step, prospect)
            verdict = (
                "ask" if prospect.needs_leave and prospect.decision.verdict == "allow" else prospect.decision.verdict
            )
            row |= {"decision": verdict, "reason": prospect.decision.reason, "hosts": sorted(prospect.hosts)}
            if planned and planned.failure and planned.failure.category == "denied":
                row |= {"decision": "deny", "reason": planned.failure.message}
            row |= {
                "cost": None if step.agent else prospect.case.cost,
                "effects": planned and planned.data()["effects"],
            }
            effects += planned.plan.effects if planned and planned.plan and "f" not in place else ()
            remarks.append(remark)
        about = " · ".join(filter(None, (_VERDICTS.get(row["decision"]) if not step.parallel else "", *remarks)))
        desk.rows.append(row)
        desk.parts.append(results.Step(f"{place} {step.in_one_line}", output=about))
    desk.facts["cost"] = cost = sum(row["cost"] or 0 for row in desk.rows)
    costs = f"It would cost {dollars(cost) if cost else '$0'}" + ", and what its agents spend" * any(
        row["cost"] is None for row in desk.rows
    )
    note = " ".join([f"{costs}.", *notes, "Each step was previewed against the files as they are now."])
    plan = Plan(f"What {desk.recipe.name} would change", effects) if effects else None
    return Outcome(plan=plan, said=desk.said(note=note))


def _preview(desk: Desk, step: Step, prospect: Prospect) -> tuple[Outcome | None, str]:
    """None where it cannot be known without doing it."""
    if prospect.decision.verdict == "deny" or not prospect.changes:
        return Outcome(), "changes no files" * (prospect.decision.verdict != "deny")
    is_known = all(name.removeprefix("inputs.") in desk.values.inputs for name in references_in(step.text))
    if step.agent or prospect.hosts or prospect.is_outside or prospect.case.cost or not is_known:
        return None, "its effects show only when it runs"
    deputy = desk.deputy(prospect.variables, cancel=desk.leash(PREVIEW_SECONDS))
    command = prospect.case.command
    outcome = (
        deputy.glance("try", command=command) if command else deputy.glance(prospect.case.name, **prospect.arguments)
    )
    desk.context.pulse()
    if outcome.failure:
        is_slow, is_denied = outcome.failure.code == "cancelled", outcome.failure.category == "denied"
        why = f"it takes over {PREVIEW_SECONDS} seconds." if is_slow else outcome.failure.message
        return outcome if is_denied else None, f"no preview: {why}"
    if not outcome.plan:
        return Outcome(), "changes no files"
    verbs = preview.verbs_of(outcome.plan.effects)
    named = ", ".join(f"{desk.context.show(path)} {verb}" for path, verb in verbs.items())
    return outcome, named if 0 < len(verbs) <= _MOST_NAMED else preview.summary(outcome.plan.effects)


def _circumstances(place: str, step: Step) -> list[str]:
    fallback = [f"if {place.rpartition('f')[0]} fails"] * ("f" in place)
    return [*fallback, *[f"if {step.when}"] * bool(step.when), *[f"up to {step.attempts} tries"] * (step.attempts > 1)]


def _warnings(prospect: Prospect | Failed | None) -> list[str]:
    if not isinstance(prospect, Prospect):
        return [str(prospect)] if prospect else []
    decision, hosts = prospect.decision, ", ".join(sorted(prospect.hosts)).replace("*", "any host")
    warnings = {
        f"reaches {hosts}": hosts,
        "runs as you, with no sandbox and no undo": prospect.is_outside,
        f"costs {dollars(prospect.case.cost)}": prospect.case.cost,
        decision.reason: decision.verdict != "allow" and not decision.is_default,
    }
    return [text for text, holds in warnings.items() if holds]
