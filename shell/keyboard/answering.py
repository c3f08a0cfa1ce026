"""One key answers a question or a plan, while the prompt is empty. Leave for another principal always takes Enter."""

from dwim.intents.exchange import Exchange
from dwim.shell.keys import Press
from dwim.shell.requests import Requests
from dwim.widgets.editor import Editor

_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, " ": 1}


def answers(press: Press, exchange: Exchange, requests: Requests, editor: Editor) -> bool:
    from dwim.widgets.plan import listed

    assert exchange.turn
    plan, options = exchange.turn.outcome.plan, exchange.turn.options
    is_editing = not options and (press.name == "e" or exchange.picked is not None)
    rows = listed(plan) if plan and not plan.reverses and is_editing else []
    if exchange.picked is not None:
        return _edits_plan(press, exchange, rows, requests, editor)
    if press.name == "enter" and plan:
        requests.answer(1)
    elif press.name == "e" and len(rows) > 1:
        exchange.picked, exchange.expanded = rows[0], False
    elif press.name in [str(number + 1) for number in range(len(options))] and not exchange.turn.outcome.request:
        requests.answer(int(press.name))
    else:
        return False
    return True


def _edits_plan(press: Press, exchange: Exchange, rows: list[int], requests: Requests, editor: Editor) -> bool:
    assert exchange.picked is not None
    place = rows.index(exchange.picked)
    if press.name == " ":
        exchange.left_out ^= {exchange.picked}
    if press.name in _STEPS:
        exchange.picked = rows[max(0, min(len(rows) - 1, place + _STEPS[press.name]))]
    elif press.name == "enter":
        requests.answer(int(len(exchange.left_out) < len(rows)))
    elif press.name == "escape":
        exchange.picked, exchange.left_out = None, frozenset()
    elif press.text and not place and not exchange.left_out:  # that "e" was the start of "echo"
        exchange.picked = None
        editor.insert("e")
        return False
    else:
        return press.name != "ctrl+c"
    return True
