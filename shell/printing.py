"""Prints the same lines that the full-screen shell draws."""

import sys
from dataclasses import replace

from dwim.intents.exchange import Exchange
from dwim.services.capability.context import Caller

_PIPED_WIDTH = 100_000


def say(message: str) -> None:
    """On stderr, so that stdout holds the answer alone."""
    from dwim.widgets.text import printable

    print(f"dwim: {printable(message)}", file=sys.stderr)


def print_answer(exchange: Exchange, caller: Caller) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments

    from dwim.widgets.answer import answer_lines
    from dwim.widgets.text import View

    turn = exchange.turn
    if turn and turn.outcome.plan and turn.outcome.failure and turn.outcome.failure.code == "needs_approval":
        print_answer(replace(exchange, turn=replace(turn, outcome=replace(turn.outcome, failure=None))), caller)
        exchange = replace(exchange, understood="")
    console = Console(stderr=bool(turn and turn.outcome.failure))
    view = View(console.width if console.is_terminal else _PIPED_WIDTH, str(caller.cwd), str(caller.home), caller.now)
    lines = answer_lines(exchange, view)
    console.print(Segments([segment for line in lines for segment in (*line, Segment("\n"))]), end="", crop=False)
