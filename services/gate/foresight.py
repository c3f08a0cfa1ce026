"""What would come of some calls, and what a principal may do: with nothing applied, spent or asked."""

import difflib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dwim.services.capability import fence
from dwim.services.capability.context import USER, Context
from dwim.services.capability.outcome import Outcome
from dwim.services.effects.effect import Plan
from dwim.services.effects.sealing import seal
from dwim.services.failure import Failed, failure_from
from dwim.services.gate.oversight import Case
from dwim.services.policy import ledger, widening
from dwim.services.policy.judging import Decision, Rulebook
from dwim.services.policy.patterns import names_capability
from dwim.services.policy.rules import Rule

MOST_CALLS = 100


def simulate(context: Context, calls: Sequence[tuple[str, Mapping[str, Any]]]) -> Iterator[dict[str, Any]]:
    """Each is planned against the files as they are now. Their costs add up against the budgets."""
    if len(calls) > MOST_CALLS:
        raise Failed("too_large", f"At most {MOST_CALLS} calls can be simulated at once.")
    oversight, total, count = context.oversight, 0.0, 0
    measures = oversight.ledger.measures(oversight.policy.current().policy, context)
    for name, arguments in calls:
        context.pulse()
        call = arguments.get("command", "") if name == "run_command" else name
        row: dict[str, Any] = {"capability": name, "call": call, "cost": 0, "effects": None, "failure": None}
        decision = Decision("deny", "")
        try:
            if (capability := context.registry.get(name)) is None:
                raise Failed("unknown_capability", f"There is no capability called {name}.")
            with fence.around(None):
                case = oversight.case(capability, capability.validate(arguments), context)
                case = replace(case, inner=replace(case.inner, deadline=context.deadline))
                row["cost"], decision = case.cost, oversight.of_call(case)
                if decision.verdict != "deny":
                    ledger.require_room(measures, total + case.cost if case.cost else 0, count + 1)
                    total, count = total + case.cost, count + 1
                if capability.plans and not capability.personal and _is_free_to_plan(case, decision):
                    with oversight.lent(case) as lent:
                        made = capability.function(lent, **case.arguments)
                    row["effects"], decision = (
                        _planned(context, case, made) if isinstance(made, Plan) else ([], decision)
                    )
        except Exception as error:
            context.pulse()
            failure = failure_from(error)
            verdict = "deny" if failure.category == "denied" else decision.verdict
            is_added_up = failure.code == "budget_exhausted" and total
            reason = "It would fail. " * (verdict != "deny") + failure.message
            reason += " That counts the calls before it." * bool(is_added_up)
            row["failure"], decision = failure.code, Decision(verdict, failure.rule, reason)
        yield row | {"decision": decision.verdict, "rule": decision.rule, "reason": decision.reason}


def _is_free_to_plan(case: Case, decision: Decision) -> bool:
    """Planning must cost nothing, send nothing, and need no leave. A command that only reads has no plan."""
    commands = [act for act in case.acts if act.kind == "command"]
    only_reads = commands and not any(act.change or act.use == "write" for act in case.acts)
    sends = any(act.kind == "host" for act in case.acts)
    return not (case.cost or sends or only_reads) and (decision.verdict == "allow" or decision.can_wait)


def _planned(context: Context, case: Case, plan: Plan) -> tuple[list[dict[str, Any]], Decision]:
    try:
        plan = replace(plan, effects=seal(plan.effects, context.pulse))
        return Outcome(plan=plan).data()["effects"], context.oversight.of_plan(case, plan)
    finally:
        context.oversight.requests.release(plan)


def allowance(context: Context, principal: str) -> Iterator[tuple[str, str]]:
    """Headings and sentences."""
    from dwim.services.sandbox.confined import NO_WALLS, missing_walls

    oversight, book = context.oversight, context.oversight.policy.current()
    if book.problem:
        yield (
            "broken",
            book.problem if context.principal == USER else "policy.yaml is broken, and the user has been told.",
        )
    is_for_all = context.principal == USER and principal == "agent"
    rules = book.policy.rules if is_for_all else book.rules_for(principal)
    granted = oversight.approvals.granted(
        None if is_for_all else principal, None if context.principal == USER else context.session
    )
    for rule in rules if context.principal == USER else ():
        yield from (("doubt", f"{doubt} ({rule.label})") for doubt in _doubts(context, book, rule))
    yield "allow", "reading, except for secrets"
    for verdict in ("allow", "ask", "deny"):
        for rule in (rule for rule in (*rules, *granted) if rule.decision == verdict):
            whom = f"{', '.join(rule.principal)}: " * bool(rule.principal and is_for_all)
            yield verdict, f"{whom}{widening.in_words(rule)} ({rule.label})"
        if verdict == "ask":
            yield verdict, "other changes, programs and hosts"
            yield verdict, "always: files like .env, git hooks and config, rc files"
    yield "deny", "always: your keys, your terminal, dwim's policy and log"
    if (oversight.policy.path.with_suffix(".py")).exists():
        yield "and", "policy.py is asked about each call and plan"
    if (seconds := ledger.seconds_for(book.policy, principal)) is not None:
        yield "time", f"{seconds:g} seconds a call"
    why = missing_walls(context)
    yield "walls", f"{NO_WALLS} {why}" if why else "commands run in a sandbox"


def _doubts(context: Context, book: Rulebook, rule: Rule) -> Iterator[str]:
    """Values that match nothing now. They are no error: a plug-in or a folder may come later."""
    names = [capability.name for capability in context.registry]
    for pattern in rule.capability:
        if not any(names_capability([pattern], name) for name in names):
            close = "".join(f"; did you mean {name}?" for name in difflib.get_close_matches(pattern, names, 1))
            yield f"there is no capability {pattern}{close}"
    for pattern in (*rule.path, *rule.within):
        if (stems := book.path(pattern).stems) and not any(map(os.path.lexists, stems)):
            yield f"{pattern} does not exist"
