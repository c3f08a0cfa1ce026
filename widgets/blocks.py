"""Each block as a numbered run of lines, any one of which can be had without building the others."""

import signal
from collections.abc import Callable
from dataclasses import dataclass

from rich.segment import Segment

from dwim.intents.exchange import Exchange
from dwim.services.capability.view import View, printable
from dwim.services.system import units
from dwim.services.terminal.block import CommandBlock
from dwim.widgets import ansi
from dwim.widgets.text import ACCENT, BAD, BOLD, DIM, REVERSE, WARNING, Line, restyle

Block = CommandBlock | Exchange
SLOW_SECONDS = 1
INDENT = 2


@dataclass(frozen=True)
class Lines:
    count: int
    get: Callable[[int], Line]
    gap: range = range(0)
    """Numbers that have no line any more. They keep their place, so that a position in the block holds still."""


def heading(text: str | None) -> list[Line]:
    rows = [] if text is None else [printable(row.expandtabs(4)) for row in text.strip().split("\n")]
    return [[], *([Segment("  " if index else "❯ ", ACCENT), Segment(row, BOLD)] for index, row in enumerate(rows))]


def exchange_lines(exchange: Exchange, view: View, most: int) -> Lines:
    from dwim.widgets.answer import answer_lines

    body = answer_lines(exchange, view, most)
    head, margin = heading(exchange.text), Segment(" " * INDENT)
    return Lines(len(head) + len(body), lambda n: head[n] if n < len(head) else [margin, *body[n - len(head)]])


def block_heading(block: CommandBlock) -> list[Line]:
    just_cleared = block.clears and block.seconds is not None and not block.output.count
    return [] if just_cleared else heading(block.command)


def command_lines(block: CommandBlock) -> Lines:
    head = block_heading(block)
    if block.folded:
        lines = [*head, [Segment(f"… {units.counted(block.output.count, 'line')} folded", DIM)], *footer(block)]
        return Lines(len(lines), lines.__getitem__)
    output, live, cursor, foot = block.output, block.live, block.cursor, footer(block)
    first, frozen = output.first, output.count

    def get(number: int) -> Line:
        if number < len(head):
            return head[number]
        number -= len(head)
        if number < first:
            return [Segment(f"… {first:,} earlier lines are past the spool's cap (spool_mb)", DIM)]
        if number < frozen:
            return ansi.segments(output.line(number))
        return (
            live_line(live, cursor, number - frozen)
            if number - frozen < len(live)
            else foot[number - frozen - len(live)]
        )

    return Lines(len(head) + frozen + len(live) + len(foot), get, range(len(head) + 1, len(head) + first))


def live_line(rows: list[bytes], cursor: tuple[int, int] | None, y: int) -> Line:
    line = ansi.segments(rows[y])
    if not cursor or cursor[1] != y:
        return line
    x = cursor[0]
    wide = Segment.divide([*line, Segment(" " * (x + 2))], [x, x + 2])
    under = "".join(segment.text for segment in list(wide)[1])
    return restyle(line, x, x + (2 if len(under) == 1 else 1), REVERSE)


def footer(block: CommandBlock) -> list[Line]:
    lines = _ending(block)
    if verdict := block.verdict:
        lines.append([Segment(printable(str(verdict)), DIM if verdict.state == "can be undone" else WARNING)])
    if lesson := block.lesson:
        fix = [Segment("   Tab ", ACCENT), Segment(printable(lesson.fix.strip()), BOLD)] if lesson.fix else []
        lines.append([Segment(printable(lesson.cause)), *fix])
    return lines


def _ending(block: CommandBlock) -> list[Line]:
    if block.seconds is None or block.command == "/terminal" or (not block.status and block.seconds < SLOW_SECONDS):
        return []
    took = Segment(units.duration(block.seconds), DIM)
    if not block.status:
        return [[Segment("✓ ", DIM), took]]
    names = {signal.SIGINT: "interrupted", signal.SIGTSTP: "suspended, fg resumes it", signal.SIGKILL: "killed"}
    cause = next((f" ({name})" for number, name in names.items() if block.status == 128 + number), "")
    return [[Segment(f"✗ exit {block.status}{cause}", BAD), Segment(" · ", DIM), took]]
