"""Policy: what a principal may do, before it tries."""

import json
from dataclasses import replace
from typing import Annotated, Any

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.intents.catalog.trying import quoted
from dwim.services.capability import fence
from dwim.services.capability.context import USER, another
from dwim.services.capability.slots import asking, flag
from dwim.services.system import programs

Who = Annotated[str, asking("Which agent or daemon?", "word")]
_AN_AGENT = r"(?:an? |the |my )?(?:agents?|daemons?)"
_MAY = rf"(?:(?:may|can|could) {_AN_AGENT}|(?:is|are|would) {_AN_AGENT} (?:be )?allowed to)"
_DOING = {"read": "cat ", "change": "touch ", "edit": "touch ", "write to": "touch ", "delete": "rm -r "}


def _as(context: Context, who: str) -> Context:
    """The user may look through another's eyes. Others have only their own."""
    return replace(context, principal=another(who or "agent")) if context.principal == USER else context


@capability(
    "may an agent run git push",
    opens=rf"(?:policy[ _]check:?|(?:does|would) (?:the|my) policy allow|{_MAY}(?: (?P<who>[\w.-]+))?? "
    rf"(?:run|(?P<verb>{'|'.join(_DOING)}))) (?(verb)(?P<path>[^\s?]+)|{quoted('command')})\??",
)
def policy_check(context: Context, command: str = "", who: str = "", verb: str = "", path: str = "") -> Text:
    """Judge a command as if an agent had asked for it. Nothing is run."""
    oversight, asker = context.oversight, _as(context, who)
    if not (line := command or (_DOING.get(verb.lower(), "") + path)):
        raise Failed("bad_argument", "Give a command, as in: /policy_check git push")
    with fence.around(None):
        case = oversight.case(context.registry["run_command"], {"command": line}, asker)
        decision = oversight.of_call(case)
    problem = case.judge.book.problem * (context.principal == USER)
    data = {"decision": decision.verdict, "reason": f"{decision.reason} {problem}".strip(), "rule": decision.rule}
    note = "" if decision.is_default else f"Rule: {decision.rule}"
    if decision.can_wait and case.judge.book.rules_for(asker.principal):
        note = "Its effects would be judged first, and a rule may settle those: `dwim policy simulate` shows them"
    return Text(f"{decision.verdict}  {decision.reason}", data | {"alternatives": list(decision.alternatives)}, note)


@capability(
    "always let agents run make test",
    personal=True,
    changes=True,
    opens=rf"(?:(?:add_rule|(?P<never>never|don'?t|do not)(?: ever)? (?:let|allow) {_AN_AGENT}(?: to)? run"
    rf"|(?:always )?(?:let|allow) {_AN_AGENT}(?: to)? run|always allow|stop asking(?: me)? about)) {quoted('command')}"
    r"(?: without asking(?: me)?)?",
)
def add_rule(context: Context, command: str, never: Annotated[bool, flag("never")] = False) -> Plan:
    """Add a rule to policy.yaml: that agents may run a command in this project, or never anywhere."""
    from dwim.services.policy.rules import Rule
    from dwim.services.policy.widening import spelt

    project = spelt(context.oversight.bare_case("", context).judge.project, str(context.home))
    try:
        rule = Rule("deny", command=[command]) if never else Rule("allow", command=[command], within=[project])
    except ValueError as error:
        raise Failed("bad_argument", f"That cannot be a rule: {str(error).partition(': ')[2]}.") from None
    if not programs.locate(context, program := command.split()[0]) and "/" not in program:
        raise Failed("bad_argument", f'There is no program called {program}. Name a command, as in "make test".')
    with fence.around(None):
        return context.oversight.requests.policy_plan([rule], f"{context.now:%F}: you asked for it")


@capability("what may agents do without asking", words="without")
def allowance(context: Context, who: Who = "") -> Table:
    """Say what a principal may do, must ask for and may not do, and what is left of its budgets."""
    from dwim.services.gate import foresight

    asker = _as(context, who)
    with fence.around(None):
        rows = [{"about": about, "value": value} for about, value in foresight.allowance(context, asker.principal)]
    rows += [{"about": "left", "value": row["state"], **row} for row in _left(asker)]
    note = f"Rules go in {context.show(context.oversight.policy.path)}" * (context.principal == USER)
    return Table((Column("about", "whole", ""), Column("value", "prose", "")), rows, note)


@capability("how much of the budget is left", live=True)
def budget(context: Context, who: str = "") -> Table:
    """Show what is left of each budget, and of each limit on calls."""
    return Table(
        (Column("state", label=""), Column("rule", label="")),
        _left(_as(context, who) if who else context),
        "That is what is left",
    )


def _left(context: Context) -> list[dict[str, Any]]:
    return [
        {
            "state": f"{each.amount(max(0, each.most - each.used))} of {each.amount(each.most)} {each.name}",
            "name": each.name,
            "left": each.left,
            "rule": each.rule,
        }
        for each in context.oversight.ledger.measures(context.oversight.policy.current().policy, context)
    ]


@capability('/simulate ["git status", "rm notes.txt"]', opens=r'simulate (?P<calls>\[\s*[{"].*\])')
def simulate(context: Context, calls: list[dict[str, Any] | str] | str) -> Table:
    """Say of each of some calls whether it would be allowed, what it costs and what it would change."""
    from dwim.services.gate import foresight
    from dwim.services.policy.ledger import dollars

    try:
        listed = json.loads(calls) if isinstance(calls, str) else calls
        pairs = [_call_of(each) for each in (listed if isinstance(listed, list) else [listed])]
    except (ValueError, KeyError, TypeError, RecursionError):
        advice = 'Give a JSON list, of commands or of calls like {"capability": …, "arguments": {…}}.'
        raise Failed("bad_argument", advice) from None
    rows = list(foresight.simulate(context, pairs))
    total = sum(row["cost"] for row in rows if row["decision"] != "deny")
    columns = (Column("decision", "whole", ""), Column("call", label=""), Column("reason", "prose", ""))
    return Table(columns, rows, f"It would cost {dollars(total)}. Nothing was changed")


def _call_of(entry: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(entry, str):
        return "run_command", {"command": entry}
    return str(entry["capability"]), dict(entry.get("arguments") or {})


@capability(
    "/propose_policy decision: allow, command: make test because it is run after each edit",
    opens=r"propose_policy (?P<rules>.+?)(?: because (?P<reason>.+))?",
    leaves_traces=True,
)
def propose_policy(context: Context, rules: str, reason: str = "") -> Text:
    """Propose rules for policy.yaml, in YAML. The user sees them as a diff, and only the user applies it."""
    oversight, rules = context.oversight, rules.strip("\r\n")
    if "\n" not in rules and not rules.lstrip().startswith(("{", "[", "-")):
        rules = f"{{{rules}}}"
    source = "rules:\n" + "".join(f"  {line}\n" for line in rules.splitlines() if line.strip() != "rules:")
    proposed = oversight.policy.parse(source.encode(errors="replace"), "The proposal").policy.rules
    if not 0 < len(proposed) <= 10:
        raise Failed(
            "bad_argument", "A proposal has from one to ten rules, such as {decision: allow, command: make test}."
        )
    own = [context.principal] * (context.principal != USER)
    with fence.around(None):
        entry = oversight.requests.propose(
            context, [replace(rule, principal=rule.principal or own) for rule in proposed], reason
        )
    return Text(
        f"It waits for the user as request {entry.number}. Until then, nothing has changed.", {"request": entry.number}
    )
