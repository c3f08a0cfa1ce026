"""The memory pane: a list with one row picked, and that row in full below it."""

from rich.segment import Segment

from dwim.services.capability.results import Memories
from dwim.services.system import units
from dwim.widgets.results import result_lines
from dwim.widgets.text import DIM, REVERSE, Line, View, clip, paragraph, printable

_DETAIL_ROWS, _TEXT_ROWS = 7, 3


def memory_lines(memories: Memories, picked: int, view: View, height: int) -> list[Line]:
    head = paragraph(memories.note, view.width, DIM) if memories.note else []
    if not memories.rows:
        return head or [[Segment("Nothing matches", DIM)]]
    room = max(1, height - len(head) - _DETAIL_ROWS - 1)
    first, row = max(0, picked - room + 1), memories.rows[picked]
    listed = result_lines(memories, view)[0][first : first + room]
    listed[picked - first] = list(Segment.apply_style(listed[picked - first], REVERSE))
    facts = (
        row["folder"] and view.path(row["folder"]),
        printable(row["branch"]),
        row["seconds"] and units.duration(row["seconds"]),
        printable(row["id"]),
    )
    details = paragraph(row["shown"], view.width)[:_TEXT_ROWS]
    details.append([Segment(clip(" · ".join(filter(None, facts)), view.width), DIM)])
    output = row["output"].splitlines()[len(details) - _DETAIL_ROWS :]
    return [*head, *listed, [], *details, *([Segment(clip(printable(each), view.width), DIM)] for each in output)]
