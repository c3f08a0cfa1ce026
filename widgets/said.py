"""An agent's or a recipe's words and steps, as lines."""

from rich.segment import Segment

from dwim.services.capability.results import Said, Step
from dwim.services.capability.view import printable
from dwim.services.policy.ledger import dollars
from dwim.widgets.markdown import markdown_lines
from dwim.widgets.text import BAD, DIM, Line, clip, keys_line, paragraph, wrap

_STEPS_IN_A_ROW, _ROWS_FOLDED, _MOST_ROWS = 4, 5, 2000


def part_lines(said: Said, width: int, folded: bool) -> list[Line]:
    """Folded, a long run of steps shows its last, and those that failed."""
    lines: list[Line] = []
    hidden = 0
    for place, part in enumerate(said.parts):
        if isinstance(part, str):
            lines += [[]] * bool(lines) + markdown_lines(part, width) + [[]] * (place < len(said.parts) - 1)
            continue
        following = said.parts[place + 1 : place + 1 + _STEPS_IN_A_ROW]
        if folded and not part.trouble and sum(isinstance(each, Step) for each in following) == _STEPS_IN_A_ROW:
            hidden += 1
            continue
        lines += [
            [
                Segment(f"… {hidden} earlier {'steps' if hidden > 1 else 'step'}   ", DIM),
                *keys_line(("Ctrl+O", "show all")),
            ]
        ] * bool(hidden)
        lines += step_lines(part, width) + _output_lines(part.output, width, folded)
        hidden = 0
    return lines


def step_lines(step: Step, width: int) -> list[Line]:
    if not step.trouble:
        return [[Segment(clip(printable(f"· {step.title}"), width), DIM)]]
    first, *rest = paragraph(f"{clip(step.title, width // 2)}: {clip(step.trouble, 2 * width)}", width - 2, DIM)
    return [[Segment("✗ ", BAD), *first], *([Segment("  "), *line] for line in rest)]


def _output_lines(output: str, width: int, folded: bool) -> list[Line]:
    rows = [printable(row.expandtabs()) for row in output.split("\n")[-_MOST_ROWS:]] if output else []
    if not folded:
        return [[Segment("  "), *line] for row in rows for line in wrap([Segment(row)], width - 2)]
    hidden = max(0, len(rows) - _ROWS_FOLDED)
    more = [[Segment(f"  … {hidden:,} more   ", DIM), *keys_line(("Ctrl+O", "show all"))]] * bool(hidden)
    return [*more, *([Segment(clip(f"  {row}", width))] for row in rows[hidden:])]


def footer_lines(said: Said, width: int) -> list[Line]:
    cost = f"{'about ' * said.cost_is_estimate}{dollars(said.cost)}" if said.cost else "$0"
    figures = f"{said.model} · {said.seconds:.1f} s · {cost}" * bool(said.model)
    return [line for text in filter(None, (figures, said.note)) for line in paragraph(text, width, DIM)]
