"""Replies as pieces of the page. A button says in its `data-` attributes what the script is to ask for."""

from collections.abc import Iterable, Mapping
from typing import Any

from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Offer, Text
from dwim.services.capability.view import View
from dwim.services.effects.effect import Plan
from dwim.services.models.fitting import excerpt
from dwim.services.reports.markup import Html, aside, diff_html, joined, result_html, said_html, tag
from dwim.services.system import units
from dwim.shell.remote.reply import Reply
from dwim.widgets import plan as plans
from dwim.widgets.answer import CALM
from dwim.widgets.text import BAD, GOOD, Line

MOST_ROWS, LONGEST_TEXT = 500, 100_000
_WIDE, _EARLIER, _A_SHORT_NAME = 2000, 30, 16


def view_of(reply: Reply) -> View:
    return View(_WIDE, str(reply.caller.cwd), str(reply.caller.home), reply.caller.now)


def button(label: str, action: str, is_main: bool = False, **data: object) -> Html:
    named = {f"data_{key}": value for key, value in data.items()}
    return tag("button", label, kind="main" * is_main, data_do=action, **named)


def answer(reply: Reply) -> Html:
    """To a line of the page's own."""
    outcome, ending = reply.turn.outcome, list[str]()
    if request := reply.request:
        command = tag("code", f"dwim approve {request.number}")
        ending += [tag("p", "The page cannot approve its own request. In a terminal: ", command, kind="waits")]
        ending += [button("Withdraw", "withdraw", number=request.number)]
    options = enumerate(reply.options, 1)
    ending += [button(label, "pick", text=number) for number, label in options]
    return joined(map(answer, reply.earlier), _outcome(outcome, view_of(reply)), ending)


def under_review(reply: Reply) -> Html:
    """Another principal's request."""
    outcome = reply.turn.outcome
    if not (request := reply.request):
        return _outcome(outcome, view_of(reply))
    who = tag("p", tag("span", request.asker, kind="accent"), f" asks (request {request.number}). {request.reason}")
    facts = {"number": request.number, "approval": outcome.approval}
    yes = (
        aside(f"A rule is added only in a terminal: dwim approve {request.number}")
        if request.is_proposal
        else button("Approve", "approve", True, **facts)
    )
    return joined(who, _outcome(outcome, view_of(reply)), yes, button("Decline", "decline", False, **facts))


def dashboard(views: Mapping[str, Reply]) -> Html:
    return joined(
        tag("section", tag("h2", title), _outcome(reply.outcome, view_of(reply))) for title, reply in views.items()
    )


def sessions(rows: Iterable[Mapping[str, Any]], view: View) -> Html:
    labels = {row["session"]: f"{units.age(row['time'], view.now)}: {row['last line'][:60]}" for row in rows}
    buttons = [button(label, "continue", session=session) for session, label in labels.items()]
    return joined(aside("Or go on from the terminal:"), buttons) if buttons else Html()


def earlier_blocks(rows: Iterable[Mapping[str, Any]]) -> Html:
    return joined(
        tag(
            "article",
            tag("p", row["text"], kind="line"),
            tag("pre", row["output"] or "", kind="dim"),
            aside(row["mark"], "bad") if row["status"] else "",
        )
        for row in [*rows][-_EARLIER:]
    )


def _outcome(outcome: Outcome, view: View) -> Html:
    result, failure = outcome.result, outcome.failure
    if isinstance(result, Text):
        result = Text(excerpt(result.text, LONGEST_TEXT), note=result.note)
    parts = [aside(outcome.understood * (not outcome.applied)), said_html(outcome.said) if outcome.said else ""]
    if result and not (isinstance(result, Offer) and result.others):
        parts.append(result_html(result, view, MOST_ROWS))
    if outcome.plan and not failure:
        parts.append(_plan(outcome.plan, view, outcome.applied))
    if outcome.plan and outcome.change:
        is_undone = outcome.plan.reverses and outcome.plan.reverses.action == "undo"
        parts.append(aside("✓ Undone" if is_undone else "✓ Done", "good"))
        parts += [button("Undo", "undo", change=outcome.change)] * (
            outcome.plan.reversible and not outcome.plan.reverses
        )
    if failure:
        parts.append(aside(failure.message, "") if failure.code in CALM else aside(f"✗ {failure.message}", "bad"))
    return joined(parts)


def _plan(plan: Plan, view: View, is_applied: bool) -> Html:
    def plain(lines: list[Line]) -> str:
        return "\n".join("".join(segment.text for segment in line) for line in lines)

    listed, kinds = plans.listed(plan), {GOOD: "good", BAD: "bad"}
    rows = (
        tag(
            "tr",
            tag("td", sign, kind=kinds.get(style, "accent")),
            tag("td", what, kind="path"),
            tag("td", detail.strip().replace("  ", "\n" if len(what) > _A_SHORT_NAME else " · "), kind="detail"),
        )
        for sign, style, what, detail in plans.effect_rows(plan, view, listed[:MOST_ROWS])
    )
    more = len(listed) - MOST_ROWS
    return joined(
        tag("pre", f"$ {plan.trial.command}\n{excerpt(plan.trial.output, LONGEST_TEXT)}") if plan.trial else "",
        tag("h3", plain(plans.title_lines(plan, view))),
        aside(plain(plans.summary_lines(plan, view))),
        tag("div", tag("table", rows), kind="wide"),
        aside(f"And {more:,} more" * (more > 0)),
        "" if is_applied else diff_html(excerpt(plan.diff, LONGEST_TEXT)),
        tag("pre", notes, kind="warning") if (notes := plain(plans.note_lines(plan, view, is_applied))) else "",
    )
