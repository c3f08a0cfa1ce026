"""Everything that dwim says to one request, as lines."""

from dataclasses import replace

from rich.segment import Segment

from dwim.intents.exchange import Exchange, Turn
from dwim.services.capability.outcome import Outcome, Request
from dwim.services.capability.results import Diff, Launch, Offer, Result, Table, Text, Visit
from dwim.services.capability.view import View, printable
from dwim.services.failure import Failure, Record
from dwim.widgets import plan as plans
from dwim.widgets.results import result_lines
from dwim.widgets.text import ACCENT, BAD, BOLD, DIM, GOOD, Line, clip, keys_line, paragraph, width_of, wrap

CALM = ("needs_answer", "no_language_model", "cancelled", "nothing_matched", "not_an_order")


def answer_lines(exchange: Exchange, view: View, most: int | None = None) -> list[Line]:
    """With `most`, long tables and plans are folded to about that many rows."""
    turn, progress = exchange.turn, exchange.progress
    outcome = turn.outcome if turn else Outcome()
    if exchange.text is None and isinstance(outcome.result, Text):
        return paragraph(outcome.result.text, view.width)
    most = None if exchange.expanded else most
    said = progress.said if progress else outcome.said
    if not said:
        return _answer(exchange, outcome, view, most)
    from dwim.widgets.said import footer_lines, part_lines

    name = exchange.understood if exchange.understood.startswith("agent ") else ""
    lines = [*(paragraph(name, view.width, DIM) if name else ()), *part_lines(said, view.width, bool(most))]
    if not (progress or said.paused):
        lines += footer_lines(said, view.width)
        lines += [keys_line(("Tab", "puts the command in the prompt"))] * bool(said.offer and most)
    rest = _answer(replace(exchange, understood=""), outcome, view, most and max(8, most - min(len(lines), most // 2)))
    return [*lines, *[[]] * bool(lines and rest and outcome.plan and not progress), *rest]


def _answer(exchange: Exchange, outcome: Outcome, view: View, most: int | None) -> list[Line]:
    turn, progress = exchange.turn, exchange.progress
    if outcome.request and turn and not (progress or outcome.failure) and outcome.request.is_under_review:
        return _request(exchange, turn, outcome.request, view, most)
    lines = paragraph(exchange.understood, view.width, DIM) if exchange.understood and not outcome.applied else []
    if progress and progress.partial:
        lines += result_lines(progress.partial, view, most)[0]
    if progress and not (outcome.failure and outcome.failure.code == "cancelled"):
        keys = keys_line(
            *[("Esc", "stop")] * (not exchange.is_backstage), *[("Ctrl+Z", "background")] * bool(progress.said)
        )
        doing = clip(printable(progress.text or "Working"), max(8, view.width - width_of(keys) - 4))
        return [*lines, [Segment(f"{doing}{'…' * (not doing.endswith('…'))}   ", DIM), *keys]]
    if isinstance(offer := outcome.result, Offer):
        lines += [] if offer.others or outcome.failure else _offer(offer, view, bool(most), not (turn and turn.draft))
    elif outcome.result and not isinstance(outcome.result, (Visit, Launch) if most else ()):
        lines += _result(outcome.result, view, most)
    if outcome.plan and not outcome.failure:
        lines += _plan(exchange, outcome, view, most)
    if outcome.failure:
        lines += _failure(outcome.failure, view) + _record(
            outcome.failure.record if outcome.failure.retryable else None, view
        )
    for number, option in enumerate(turn.options if turn else (), 1):
        lines.append([Segment(f"{number} ", ACCENT), Segment(clip(printable(option.label), view.width - 2))])
        lines += [[Segment("  " + clip(printable(option.about), view.width - 2), DIM)]] * bool(option.about)
    if isinstance(offer, Offer) and offer.note:
        lines += paragraph(offer.note, view.width, DIM)
    return lines


def _request(exchange: Exchange, turn: Turn, request: Request, view: View, most: int | None) -> list[Line]:
    outcome = turn.outcome
    if isinstance(result := outcome.result, Text):  # it has been answered
        done = _plan(exchange, outcome, view, most) if outcome.plan else []
        said = [paragraph(text, view.width, style) for text, style in ((result.text, None), (result.note, DIM)) if text]
        return [*(done if most else done[-1:]), *(line for lines in said for line in lines)]
    if most and not exchange.waiting:
        return [[Segment(f"Request {request.number} still waits   ", DIM), *keys_line(("/review", "opens it"))]]
    verb = "proposes" if request.is_proposal else "asks"
    head = [
        Segment(printable(request.asker), ACCENT),
        Segment(f" {verb} (request {request.number})"),
    ]
    scope = f"2 and 3 would also allow: {'; '.join(request.rules)}"
    tail = paragraph(scope, view.width, DIM) if request.rules and turn.options else []
    names = {"once": "Enter", "session": "2", "always": "3", "no": "n"}
    keys = [
        (names[answer], option.label.lower()) for answer, option in zip(request.answers, turn.options, strict=False)
    ]
    tail += wrap(keys_line(*keys, *[("Esc", "later")] * bool(most)), view.width) if keys else []
    body = _plan(replace(exchange, waiting=True), outcome, view, most and max(4, most - len(tail) - 2))[:-1]
    command = paragraph(f"$ {outcome.plan.trial.command}", view.width) if outcome.plan and outcome.plan.trial else []
    reason = paragraph(request.reason, view.width) if request.reason else []
    if not request.is_delicate and outcome.route == "agent":  # the plan says it all
        return [*body, *tail]
    return [*wrap(head, view.width), *reason, *command, *body, *tail]


def _offer(offer: Offer, view: View, in_the_shell: bool, waits_for_tab: bool) -> list[Line]:
    about = paragraph(offer.about, view.width, DIM) if offer.about else []
    keys = [keys_line(("Tab", "puts it in the prompt") if waits_for_tab else ("Enter", "runs it"))] * in_the_shell
    return [*wrap([Segment(printable(offer.command), BOLD)], view.width), *about, *keys]


def _folded(count: int) -> Line:
    return [Segment(f"… {count:,} more   ", DIM), *keys_line(("Ctrl+O", "show all"))]


def _result(result: Result, view: View, most: int | None) -> list[Line]:
    lines, hidden = result_lines(result, view, most)
    note = paragraph(result.note, view.width, DIM if lines else None) if result.note else []
    offer = [keys_line(("Tab", "puts the first in the prompt"))] * bool(
        most and isinstance(result, Table) and result.offer
    )
    return [*lines, *[_folded(hidden)] * bool(hidden), *note, *offer]


def _plan(exchange: Exchange, outcome: Outcome, view: View, most: int | None) -> list[Line]:
    plan = outcome.plan
    assert plan
    notes = plans.note_lines(plan, view, outcome.applied)
    head = [*plans.title_lines(plan, view), *plans.summary_lines(plan, view)]
    if plan.trial and (most or not outcome.applied):
        head = [*_output(plan.trial.output, view, most and (2 if outcome.applied else max(3, most // 3))), *head]
    room = most and (max(3, most - len(head) - len(notes)) if exchange.waiting else min(most, 5))
    rows, hidden = plans.effect_lines(plan, view, room, exchange.picked, exchange.left_out)
    changes = result_lines(Diff(plan.diff), view)[0] if not outcome.applied and exchange.picked is None else []
    if len(rows) == 1 and plan.diff.count("diff --git") == 1 and ".git/" not in plan.diff.partition("\n")[0]:
        changes = changes[1:]  # its name is just above
    kept = len(changes) if room is None else max(4, room - len(rows))
    kept += not hidden and len(changes) == kept + 1  # to say that one line is folded takes a line
    hidden += max(0, len(changes) - kept)
    lines = [*head, *rows, *changes[:kept], *[_folded(hidden)] * bool(hidden), *notes]
    if outcome.applied:
        undone = plan.reverses and plan.reverses.action == "undo"
        back = (
            keys_line(("redo", "applies it again") if undone else ("undo", "takes it back")) if plan.reversible else []
        )
        return [*lines, [Segment(f"✓ {'Undone' if undone else 'Done'}   ", GOOD), *back]]
    if exchange.picked is not None:
        return [*lines, keys_line(("↑↓", "move"), ("Space", "leave out"), ("Enter", "apply"), ("Esc", "back"))]
    if exchange.waiting:
        edit = [("e", "edit")] if len(rows) > 1 and not plan.reverses else []
        return [*lines, keys_line(("Enter", "apply"), *edit, ("Esc", "cancel"))]
    return (
        lines
        if most is None and not exchange.expanded
        else [*plans.title_lines(plan, view)[:1], [Segment("Not applied", DIM)]]
    )


def _output(output: str, view: View, most: int | None) -> list[Line]:
    """Of a long one, the end."""
    rows = output.rstrip("\n").split("\n") if output.strip() else []
    if most is None:
        return [line for row in rows for line in wrap([Segment(printable(row.expandtabs()))], view.width)]
    shown = rows if len(rows) <= most + 1 else rows[-most:]
    earlier = [_folded(len(rows) - len(shown))] * (len(shown) < len(rows))
    return [*earlier, *([Segment(clip(printable(row.expandtabs()), view.width))] for row in shown)]


def _failure(failure: Failure, view: View) -> list[Line]:
    if failure.code in CALM:
        return paragraph(failure.message, view.width)
    first, *rest = paragraph(failure.message, view.width - 2)
    return [[Segment("✗ ", BAD), *first], *([Segment("  "), *line] for line in rest)]


def _record(record: Record | None, view: View) -> list[Line]:
    if record and record.worked:
        return paragraph(f"After this, before, this worked: {record.worked[0]}", view.width, DIM)
    said = (
        record
        and record.retries_worked
        and f"Trying again has worked {record.retries_worked} of {record.retries} times"
    )
    return paragraph(said, view.width, DIM) if said else []
