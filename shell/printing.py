"""Prints the same lines that the full-screen shell draws."""

import shutil
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.intents.exchange import Exchange
from dwim.services.capability.context import Caller
from dwim.services.capability.results import Verdicts

if TYPE_CHECKING:
    from dwim.shell.narrating import Narrator
    from dwim.widgets.text import Line

_PIPED_WIDTH = 100_000


def say(message: str) -> None:
    """On stderr, so that stdout holds the answer alone."""
    from dwim.services.capability.view import printable

    print(f"dwim: {printable(message)}", file=sys.stderr)


def print_lines(lines: "list[Line]", to_stderr: bool = False) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments

    segments = [segment for line in lines for segment in (*line, Segment("\n"))]
    Console(stderr=to_stderr).print(Segments(segments), end="", crop=False)


def print_answer(
    exchange: Exchange, caller: Caller, last_line_only: bool = False, narrator: "Narrator | None" = None
) -> None:
    from dwim.services.capability.view import View
    from dwim.widgets.answer import answer_lines

    turn, exchange = exchange.turn, replace(exchange, waiting=False)
    if turn and turn.outcome.said and narrator:
        narrator.finish(turn.outcome.said)
        turn = replace(turn, outcome=replace(turn.outcome, said=None))
        exchange = replace(exchange, turn=turn, understood="")
    if turn and turn.outcome.plan and turn.outcome.failure and turn.outcome.failure.code == "needs_approval":
        print_answer(replace(exchange, turn=replace(turn, outcome=replace(turn.outcome, failure=None))), caller)
        exchange = replace(exchange, understood="")
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    lines = answer_lines(exchange, View(width, str(caller.cwd), str(caller.home), caller.now))
    print_lines(
        lines[-1:] if last_line_only else lines,
        to_stderr=bool(turn and turn.outcome.failure and not isinstance(turn.outcome.result, Verdicts)),
    )
