"""The status line."""

from rich.cells import cell_len
from rich.segment import Segment

from dwim.services.capability.view import printable
from dwim.widgets.text import ACCENT, DIM, Line, clip, keys_line, width_of


def status_line(place: str, branch: str, download: float | None, keys: list[tuple[str, str]], width: int) -> Line:
    middle: Line = []
    if download is not None:
        filled = round(download * 10)
        middle = [Segment("model ", DIM), Segment("█" * filled, ACCENT), Segment("·" * (10 - filled), DIM)]
        middle.append(Segment(f" {download:.0%}   ", DIM))
    while keys[1:] and width - width_of(middle + keys_line(*keys)) < 20:
        keys = keys[:-1]
    right = middle + keys_line(*keys)
    room = max(0, width - width_of(right) - 3)
    branch = f"  {clip(printable(branch), room // 2)}" if branch else ""
    left = clip(printable(place), max(0, room - cell_len(branch)), keep_end=True)
    gap = " " * (room + 2 - cell_len(left + branch))
    return [Segment(left), Segment(branch, ACCENT), Segment(gap), *right]
